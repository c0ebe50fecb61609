import pytest
from layout.typeset import SENTENCES, Sheet, document, texts

from dd_agents.extraction.layout.document import finish


def prose():
    sheet = Sheet()
    sheet.flow(SENTENCES, y=200)
    return sheet


def clauses(*paragraphs):
    sheet = Sheet()
    sheet.flow(paragraphs, y=150)
    return sheet


def test_running_headers_and_footers_are_furniture_and_give_the_page_its_label():
    sheets = [prose().put("Supply Agreement", 72, 50).put(f"Annual report {number}", 72, 750) for number in (7, 8, 9)]
    for page, number in zip(document(*sheets), "789", strict=True):
        assert texts(page) == SENTENCES
        assert texts(page, "furniture") == ["Supply Agreement", f"Annual report {number}"]
        assert page.label == number


@pytest.mark.parametrize(
    ("footer", "label"),
    [
        ("- 12 -", "12"),
        ("Page 3 of 10", "3"),
        ("Seite 2 von 4", "2"),
        ("iv", "iv"),
        ("A-1", "A-1"),
        ("ACME-0001234", None),
        ("CONFIDENTIAL", None),
    ],
)
def test_a_single_page_shows_its_footer_by_its_form(footer, label):
    (page,) = document(prose().put(footer, 290, 760))
    assert (texts(page, "furniture"), page.label) == ([footer], label)


@pytest.mark.parametrize(
    ("text", "y"),
    [("INV-0001234", 50), ("2025", 760), ("The fee is due on signing.", 760), ("See the terms on page 4.", 760)],
)
def test_text_in_the_margin_of_a_single_page_stays_body(text, y):
    (page,) = document(prose().put(text, 290, y))
    assert not texts(page, "furniture")


def test_the_label_that_the_file_gives_is_kept():
    page = prose().put("- 12 -", 290, 760).page()
    page.label = "xii"
    finish([page])
    assert page.label == "xii"


def test_a_sentence_that_is_all_of_every_page_stays_body():
    pages = document(*[Sheet().put("No transfer recorded", 72, 100) for _ in range(6)])
    assert [texts(page) for page in pages] == [["No transfer recorded"]] * 6


def test_what_every_signature_page_and_exhibit_starts_with_stays_body():
    pages = document(*[prose().put("Accepted and agreed:", 72, 60) for _ in range(4)])
    pages += document(*[prose().put(f"Exhibit {number} to the Agreement", 72, 60) for number in range(1, 5)])
    assert not any(texts(page, "furniture") for page in pages)


def test_articles_that_each_open_a_page_stay_headings():
    pages = document(*[prose().put(f"ARTICLE {number}", 280, 60) for number in range(1, 6)])
    assert {(page.blocks[0].layer, page.blocks[0].kind) for page in pages} == {("body", "heading")}


def test_headings_get_their_levels_from_size_weight_and_numbering():
    sheet = Sheet().put("Supply Agreement", 72, 120, size=18).put("1. Delivery", 72, 160, bold=True)
    sheet.put("1.1 Time and Place", 72, 185)
    y = sheet.flow(SENTENCES, y=210)
    sheet.put("2. PAYMENT", 72, y + 10).put("Late sums", 72, y + 35, bold=True)
    (page,) = document(sheet)
    assert [(block.level, block.text) for block in page.blocks if block.kind == "heading"] == [
        (1, "Supply Agreement"),
        (2, "1. Delivery"),
        (3, "1.1 Time and Place"),
        (2, "2. PAYMENT"),
        (3, "Late sums"),
    ]


def test_a_scan_has_headings_too():
    sheet = prose().put("Supply Agreement", 72, 110, size=18).put("ARTICLE 1", 280, 150).put("DELIVERY", 280, 165)
    (page,) = document(sheet.scanned())
    assert [(block.level, block.text) for block in page.blocks[:2]] == [
        (1, "Supply Agreement"),
        (2, "ARTICLE 1 DELIVERY"),
    ]


def test_a_tagged_heading_keeps_its_level():
    (page,) = document(prose().put("what we sell", 72, 170, heading=3))
    assert (page.blocks[0].kind, page.blocks[0].level) == ("heading", 3)


def test_the_names_under_a_signature_clause_are_no_headings():
    (page,) = document(clauses("IN WITNESS WHEREOF the parties have signed.", "HARBOUR WORKS LIMITED"))
    assert [block.kind for block in page.blocks] == ["paragraph", "paragraph"]


def test_bulleted_items_are_as_deep_as_their_indent():
    sheet = Sheet().put("• in cash", 100, 230).put("• in euros", 120, 250).put("• on time", 100, 270)
    assert [block.level for block in document(sheet)[0].blocks] == [1, 2, 1]


def test_a_number_that_a_wrap_brings_to_the_head_of_a_line_starts_no_paragraph():
    sheet = Sheet()
    sheet.lines(["3.1 The buyer shall pay the whole of the price within thirty", "(30) days."], 72, 150)
    assert [block.text[-17:] for block in document(sheet)[0].blocks] == ["thirty (30) days."]


def test_a_line_that_is_clipped_here_and_shown_on_the_next_page_is_no_hidden_text():
    first = prose().put("Other Terms", 72, 700, layer="hidden")
    second = prose().put("Other Terms", 72, 150).put("ninety days", 72, 700, layer="hidden")
    assert [texts(page, "hidden") for page in document(first, second, prose())] == [[], ["ninety days"], []]
