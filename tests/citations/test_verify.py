"""Quotes across pages and layers, and what the answer says."""

import json

import pytest
from citations.made import aside, document, page, table_page, verifies

from dd_agents.citations.verify import verify_quote
from dd_agents.exports.markdown import page_markdown, to_markdown
from dd_agents.exports.text import render_text
from dd_agents.model import Block, Span, make_gap

ACROSS = document(
    ["The cap is", aside("1 See Annex B.", "note"), aside("ACME Confidential"), aside("Page 7")],
    ["ten per cent of fees.", aside("Supply Agreement"), aside("Page 8")],
)


@pytest.mark.parametrize(
    "between",
    ["", "Page 7", "1 See Annex B. Page 7 Supply Agreement", "Page 7\nACME Confidential", "1 See Annex B."],
)
def test_a_quote_crosses_pages_with_or_without_what_is_printed_between(between):
    answer = verify_quote(ACROSS, f"cap is {between} ten per cent of fees")
    assert (answer["found"], answer["page_number"], answer["end_page_number"]) == (True, 1, 2)
    assert answer["label"] == "msa.pdf, pp. 1-2"
    assert answer["segments"][-1] == {"page": 2, "block": 0, "start": 0, "end": 20}
    assert bool(answer["warnings"]) == bool(between)


@pytest.mark.parametrize("quote", ["cap is 7 ten per cent", "cap is Page 9 ten per cent", "The cap is 1"])
def test_a_header_or_note_cannot_be_worked_into_a_sentence(quote):
    assert not verify_quote(ACROSS, quote)["found"]


def test_single_lines_side_by_side_may_be_read_across_but_columns_of_prose_may_not():
    def printed(text, left, *tops):
        spans = [Span(0, len(text), (left, top, left + 100, top + 10)) for top in tops]
        return Block(text, box=(left, tops[0], left + 100, tops[-1] + 10), spans=spans)

    left = [printed("SELLER", 50, 100), printed("By: A", 50, 130)]
    assert verifies([*left, printed("BUYER", 300, 100)], "SELLER BUYER")
    assert not verifies([*left, printed("BUYER", 300, 115)], "SELLER BUYER")
    assert not verifies([*left, printed("shall pay", 300, 100, 112)], "SELLER shall pay")


def test_an_items_letter_may_be_left_out_but_not_changed():
    item = Block("(b) applies", "list_item")
    assert verify_quote(document(["If so:", item]), "If so: applies")["matched_text"] == "If so:\n(b) applies"
    assert not verifies(["If so:", item], "If so: (a) applies")
    assert not verifies(["Only clause 4", item], "Only clause 4 applies")


def test_a_word_may_be_broken_over_a_page_end():
    broken = document(["on termi-", aside("7")], "nation of it")
    assert verify_quote(broken, "on termination of it")["found"]
    assert not verify_quote(broken, "nation of it")["found"]


@pytest.mark.parametrize("layer", ["comment", "hidden", "deleted"])
def test_layers_do_not_run_together(layer):
    source = document(["The Seller shall", aside("not", layer), "be liable."])
    assert verify_quote(source, "The Seller shall be liable.")["found"]
    for quote in ("The Seller shall not be liable.", "shall\n\nnot", "not be liable", "shall ... not"):
        assert not verify_quote(source, quote)["found"]


def test_two_peoples_comments_do_not_run_together():
    source = [aside("We accept", "comment", author="Buyer"), aside("the lower cap", "comment", author="Seller")]
    assert not verifies(source, "We accept the lower cap")


def test_a_quote_cannot_bridge_a_page_that_was_not_read():
    gap = make_gap("ocr_off", "page 2 is a scan", [2])
    source = document("The Seller shall", [], "be liable.", gaps=[gap])
    answer = verify_quote(source, "shall be liable")
    assert not answer["found"]
    assert "page 2 (ocr_off)" in answer["reason"]
    assert not verify_quote(source, "shall ... liable")["found"]
    assert verify_quote(document("The Seller shall", [], "be liable."), "shall be liable")["found"]


def test_deleted_text_is_named_and_never_verifies():
    answer = verify_quote(document("x", ["The cap is $2m.", aside("The cap is $9m.", "deleted")]), "The cap is $9m.")
    assert not answer["found"]
    assert "deleted text (page 2)" in answer["reason"]


def test_comments_and_hidden_text_say_what_they_are_and_yield_to_the_body():
    source = document([aside("Too high", "comment", author="Counsel")], page(2, "Side deal", hidden=True), "Too high")
    assert verify_quote(source, "too high")["page_number"] == 3
    comment, hidden = verify_quote(source, "too high", 1), verify_quote(source, "side deal")
    assert (comment["layer"], comment["label"]) == ("comment", "msa.pdf, p. 1, comment by Counsel")
    assert hidden["layer"] == "hidden"
    assert "comment" in comment["warnings"][0]
    assert "hidden" in hidden["warnings"][0]


def test_a_wrong_page_says_where_the_quote_is():
    source = document("Fees are due.", "Other.", "Fees are due.")
    wrong = verify_quote(source, "Fees are due", 2)
    assert (wrong["found"], wrong["page_number"]) == (False, None)
    assert "It is on pages 1, 3" in wrong["reason"]
    assert [one["page_number"] for one in wrong["occurrences"]] == [1, 3]
    assert verify_quote(source, "Fees are due", 3)["page_number"] == 3
    assert not any(verify_quote(source, "Fees are due", number)["found"] for number in (0, -1, 99))


def test_the_asked_page_is_found_past_a_thousand_earlier_occurrences():
    answer = verify_quote(document("fee " * 1_100, "other", "one fee"), "fee", 3)
    assert (answer["page_number"], answer["occurrence_count"], len(answer["occurrences"])) == (3, 1_000, 25)


def test_an_ellipsis_shows_what_it_leaves_out():
    source = document("The Seller is a company. The Seller shall, at law, be liable.")
    for dots in ("...", "…", ". . .", "[...]", "[…]"):
        answer = verify_quote(source, f"The Seller {dots} be liable.")
        assert answer["matched_text"] == "The Seller … be liable."
        assert answer["omitted"] == ["shall, at law,"]
        assert "leaves out part of a sentence" in answer["warnings"][0]


def test_each_piece_of_an_ellipsis_is_held_to_the_rules():
    source = document("A non-exclusive right costs 1,500,000 a year.", "filler " * 2_000, "It ends.")
    assert "in this order" in verify_quote(source, "a year ... right costs")["reason"]
    assert "10,000 letters" in verify_quote(source, "a year ... It ends")["reason"]
    assert "Piece 2" in verify_quote(source, "right costs ... a month")["reason"]
    for quote in ("A ... exclusive right", "costs ... 500,000", "costs ... $ ... a year", "costs ... costs"):
        assert not verify_quote(source, quote)["found"]


def test_a_quote_that_stops_short_of_a_negation_carries_a_warning():
    source = document("The Seller shall not be liable unless it lied.")
    assert "leaves out “not”, “unless”" in verify_quote(source, "be liable")["warnings"][0]
    assert verify_quote(source, "shall not be liable unless it lied.")["warnings"] == []


@pytest.mark.parametrize(
    ("quote", "differences"),
    [
        ("The Buyer shall pay $2,500 within thirty days of the invoice", [("$2,500", "$1,500")]),
        ("The Buyer shall not pay $1,500 within thirty days", [("not", "")]),
        ("Buyer may pay $1,500 within thirty days of the invoice date", [("may", "shall")]),
        ("shall pay $1,500 within days", [("", "thirty")]),
        ("within thirty months", [("months", "days")]),
        ("pay $1,500 with- in thirty days of the order date", [("order", "invoice")]),
        ("pay $1,500, within thirty days.", [("$1,500,", "$1,500")]),
        ("500", [("500", "$1,500")]),
    ],
)
def test_a_miss_gives_the_nearest_passage_and_the_difference(quote, differences):
    source = document("The Buyer is a company.", "The Buyer shall pay $1,500 within thirty days of the invoice date.")
    nearest = verify_quote(source, quote)["nearest"]
    assert nearest["page_number"] == 2
    assert [(one["quote"], one["source"]) for one in nearest["differences"]] == differences
    assert verify_quote(source, nearest["text"])["found"]


def test_an_invented_quote_has_no_nearest_passage():
    assert verify_quote(document("The Buyer shall pay."), "Quick zebras vex jumping frogs")["nearest"] is None


def test_the_answer_has_the_sources_own_text_place_and_reading():
    words = [Span(0, 3, (10, 20, 30, 30)), Span(4, 7, (32, 20, 50, 30)), Span(8, 11, (52, 20, 70, 30))]
    words += [Span(12, 19, (10, 32, 60, 42), 0.4, doubtful=True), Span(20, 24, (62, 32, 80, 42))]
    blocks = [
        "8.2 Limits. These apply:",
        Block("(b) The Cap “$5,000” net.", spans=words),
        aside("ACME-000123"),
    ]
    source = document(page(12, *blocks, label="iv", method="ocr:tesseract"))
    answer = verify_quote(source, 'the cap "$5,000"')
    assert json.loads(json.dumps(answer)) == answer
    assert answer["matched_text"] == "The Cap “$5,000”"
    assert (answer["context_before"], answer["context_after"]) == ("8.2 Limits. These apply:\n(b) ", " net.")
    assert answer["label"] == "msa.pdf, p. 12 (printed iv), clause 8.2(b), Bates ACME-000123"
    assert [one["box"] for one in answer["boxes"]] == [[32, 20, 70, 30], [10, 32, 60, 42]]
    assert (answer["method"], answer["doubtful"], answer["sha256"]) == ("ocr:tesseract", True, "ab" * 32)
    assert not verify_quote(source, "The Cap")["doubtful"]


@pytest.mark.parametrize(
    ("shown", "label"),
    [
        (page(1, "ARTICLE IV", "4.1 Rent. Read the words."), "msa.pdf, p. 1, clause 4.1"),
        (page(1, "19.3 (a) Read the words.", "(b) More.", kind="section"), "msa.pdf, clause 19.3(a)"),
        (page(1, Block("Fees", "heading"), "the words", kind="section"), "msa.pdf, under “Fees”"),
        (page(4, "the words", kind="slide"), "msa.pdf, slide 4"),
        (page(1, "the words", aside("Austin TX 78701"), aside("VAT GB123456789")), "msa.pdf, p. 1"),
    ],
)
def test_a_label_names_the_place_as_its_format_does(shown, label):
    assert verify_quote(document(shown), "the words")["label"] == label


def test_a_number_stamped_on_every_page_is_no_bates_number():
    source = document(*(["the words", aside("REG 01234567"), aside(f"CONFIDENTIAL ATL_000{n}")] for n in (41, 42)))
    assert verify_quote(source, "the words", 2)["label"] == "msa.pdf, p. 2, Bates ATL_00042"


SHEET = document(
    table_page(
        1,
        [["Name", "2024", "2025", "Note"], ["Acme", "12", "34", None], ["Bolt", "-", "1,235k", "at risk"]],
        kind="sheet",
        label="Sales",
        row_numbers=[4, 5, 7],
        column_letters=["B", "C", "D", "F"],
        hidden_columns=[3],
        exact_values={"D7": "1234567.891"},
    ),
    path="model.xlsx",
)


def test_cells_are_cited_by_address_and_never_run_together():
    assert verify_quote(SHEET, "Acme | 12 | 34")["label"] == "model.xlsx, sheet “Sales”, cells B5 to D5"
    rounded = verify_quote(SHEET, "1,235k")
    assert rounded["label"] == "model.xlsx, sheet “Sales”, cell D7"
    assert "D7 holds 1234567.891" in rounded["warnings"][0]
    assert verify_quote(SHEET, "at risk")["layer"] == "hidden"
    for quote in ("Acme 1234", "Acme 12.34", "Bolt -1,235k", "Bolt 1,235k"):
        assert not verify_quote(SHEET, quote)["found"]


def test_a_sheets_markdown_verifies_only_with_the_right_row_numbers():
    assert verify_quote(SHEET, page_markdown(SHEET.pages[0]))["found"]
    assert verify_quote(SHEET, "| 5 | Acme | 12 | 34 |")["found"]
    assert not verify_quote(SHEET, "| 6 | Acme | 12 | 34 |")["found"]


def test_our_own_exports_verify():
    items = [Block(text, "list_item", level=1) for text in ("• 5 * [***] units", "2. Fee <net> of", "2.1 TAX is")]
    source = document(
        [Block("1. Terms", "heading", level=1), *items, aside("1 A_note_.", "note", place="footnote 1"), aside("7")],
        table_page(2, [["Year", "a|b"], ["2025", "(1,204)"]], label="ii"),
    )
    assert verify_quote(source, source.text)["found"]
    assert verify_quote(source, to_markdown(source).split("\n", 1)[1])["found"]
    assert verify_quote(source, "".join(list(render_text(source))[1:]))["found"]
