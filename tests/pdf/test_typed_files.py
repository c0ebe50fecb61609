"""Small invented PDFs, each with one thing that is easily misread."""

import pytest
from pdf.making import gaps, layer
from rooms import PROJECT, extract

FILES = PROJECT / "tests/fixtures/typed"


@pytest.mark.parametrize(
    ("name", "layer_name", "text"),
    [
        ("blacked_out", "body", "may terminate [redacted] by giving notice."),
        ("close_numbers", "body", "28 29 30 31 32 33 34 35 36 37 38 39"),
        ("link", "unprinted", "https://files.example/side-letter-7"),
        ("lone_glyph_without_unicode", "body", "the bank ✓ and of Thornmere Marine Limited ✗ as at"),
        ("loose_accents", "body", "Société Velholt"),
        ("reprinted", "body", "Orrin Mills may cancel every open order"),
        ("rupee_font", "body", "₹3,018,850"),
        ("text_on_thick_line", "body", "The break fee is EUR 2,280,350. Claims are capped at EUR 3,382,000."),
        ("tight_numbers", "body", "7.3 Jurisdiction."),
        ("two_column_headings", "body", "Catalogue Errors Misprints do not bind the seller."),
    ],
)
def test_the_text_is_as_printed(name, layer_name, text):
    document = extract(FILES / f"{name}.pdf")
    assert text in layer(document, layer_name)
    assert document.status == "complete"


def test_an_amount_that_is_amended_in_ink_is_deleted_and_a_gap():
    document = extract(FILES / "ink_amendment.pdf")
    assert "90,000" in layer(document, "deleted")
    assert gaps(document) == [("unread_content", [1])]


def test_receipts_on_a_statements_last_page_stay_in_their_column():
    (table,) = extract(FILES / "bank_statement.pdf").pages[1].tables
    assert table.rows[-1] == ["07/03", "Customer", None, "750.00", "17,700.00"]


def test_an_attachment_with_only_a_unicode_name_is_read():
    (member,) = extract(FILES / "attachment_uf_only.pdf").members
    assert "caps claims at EUR 2,749,500" in member.text
