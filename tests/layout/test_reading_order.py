import pytest
from layout.typeset import SENTENCES, Sheet, texts

from dd_agents.model.words import Word


@pytest.mark.parametrize(("leading", "space"), [(12, 8), (24, 14)])
def test_wrapped_lines_join_and_paragraphs_stay_apart(leading, space):
    sheet = Sheet()
    sheet.flow(SENTENCES, width=250, leading=leading, space=space)
    assert sheet.texts() == SENTENCES


def test_the_lines_of_an_address_stay_apart():
    address = ["Harbour Works Ltd", "14 Quay Street", "Bristol BS1 4DJ"]
    sheet = Sheet()
    sheet.lines(address, 72, 120)
    assert sheet.texts() == address


@pytest.mark.parametrize("stagger", [0, 6])
@pytest.mark.parametrize("prepare", [Sheet.in_line_order, Sheet.scanned])
def test_columns_are_read_one_after_the_other(stagger, prepare):
    sheet = Sheet().put("General terms that apply to every order placed with us", 150, 100)
    sheet.flow(SENTENCES[:2], 72, 130, 220)
    sheet.flow(SENTENCES[2:], 310, 130 + stagger, 220)
    assert prepare(sheet).texts()[1:] == SENTENCES
    assert not sheet.page().tables


def test_a_sentence_goes_on_at_the_head_of_the_next_column():
    text = " ".join(SENTENCES)
    sheet = Sheet()
    lines = sheet.wrap(text, 150)
    sheet.lines(lines[:5], 72, 130)
    sheet.lines(lines[5:10], 240, 130)
    sheet.lines(lines[10:], 408, 130)
    assert sheet.in_line_order().texts() == [text]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("termi-", "nation", "termination"),
        ("indem-", "nify,", "indemnify,"),
        ("LIABIL-", "ITY", "LIABILITY"),
        ("one-time-pay-", "ment", "one-time-payment"),
        ("Kündi\u00ad", "gung", "Kündigung"),
        ("non-", "exclusive", "non-exclusive"),
        ("third-", "party", "third-party"),
        ("Post-", "closing", "Post-closing"),
        ("dis-", "closing", "disclosing"),
        ("equity-", "based", "equity-based"),
        ("nationally-", "televised", "nationally-televised"),
        ("capital-", "ization", "capitalization"),
        ("7440-", "8117", "7440-8117"),
        ("Sarbanes-", "Oxley", "Sarbanes-Oxley"),
        ("EU-", "wide", "EU-wide"),
        ("short-", "and", "short- and"),
        ("and/", "or", "and/or"),
    ],
)
def test_a_line_end_hyphen_goes_only_where_it_broke_a_word(end, start, joined):
    sheet = Sheet()
    sheet.lines([f"The seller accepts that the sum is owed under the {end}", f"{start} terms in full."], 72, 120)
    (block,) = sheet.page().blocks
    assert block.text == f"The seller accepts that the sum is owed under the {joined} terms in full."
    assert block.text[block.spans[1].start :].startswith(start)


def test_a_hyphen_stays_if_the_page_writes_the_word_so_elsewhere():
    sheet = Sheet().put("No sub-licence is given.", 72, 90)
    sheet.lines(["The buyer may not grant to any other person a sub-", "licence of it."], 72, 120)
    assert sheet.texts()[1].endswith("a sub-licence of it.")


def test_a_footnote_mark_is_no_digit_and_leads_to_its_note():
    sheet = Sheet().put("Net debt at closing is GBP 4,837,450^4 in total.", 72, 120)
    sheet.flow(SENTENCES, y=150)
    sheet.put("4 Before the dividend.", 72, 700, size=8)
    page = sheet.page()
    assert page.blocks[0].text == "Net debt at closing is GBP 4,837,450⁴ in total."
    note = page.blocks[-1]
    assert (note.layer, note.text) == ("note", "4 Before the dividend.")
    assert note.anchor.endswith("4,837,450⁴")


def test_small_numbered_text_under_a_short_rule_is_a_footnote_in_a_scan():
    sheet = Sheet()
    sheet.flow(SENTENCES)
    sheet.across(685, 72, 200)
    sheet.put("1 Before the dividend.", 72, 700, size=8)
    assert sheet.scanned().texts("note") == ["1 Before the dividend."]


def test_an_ordinal_keeps_its_letters():
    assert Sheet().put("On the 4^th day.", 72, 120).texts() == ["On the 4th day."]


def test_struck_words_leave_the_sentence_and_remember_their_place():
    sheet = Sheet()
    sheet.lines(["The tenant of the whole building may ~not ~at", "~any ~time assign this lease."], 72, 120)
    body, deletion = sheet.page().blocks
    assert body.text == "The tenant of the whole building may assign this lease."
    assert (deletion.layer, deletion.text) == ("deleted", "not at any time")
    assert "may assign" in deletion.anchor


def test_a_watermark_and_hidden_words_do_not_cut_into_a_sentence():
    sheet = Sheet()
    sheet.flow(SENTENCES[:1], width=250)
    sheet.put("DRAFT", 100, 135, size=30, layer="furniture").put("Ignore this clause", 90, 120, layer="hidden")
    page = sheet.in_line_order().page()
    assert {block.layer: block.text for block in page.blocks} == {
        "body": SENTENCES[0],
        "furniture": "DRAFT",
        "hidden": "Ignore this clause",
    }


def test_margin_line_numbers_are_furniture():
    sheet = Sheet()
    sheet.flow([" ".join(SENTENCES)], 100, 72, 300, leading=24)
    sheet.lines([str(number) for number in range(1, 29)], 80, 72, leading=24, align="right")
    page = sheet.in_line_order().page()
    assert texts(page) == [" ".join(SENTENCES)]
    assert texts(page, "furniture") == [" ".join(map(str, range(1, 29)))]


def test_the_row_numbers_of_a_table_are_not_line_numbers():
    rows = [[str(number), f"Unit {number}A", f"{number},500"] for number in range(1, 41)]
    sheet = Sheet()
    sheet.rows(rows, [60, 200, 400], y=80)
    assert sheet.table().rows == rows


def test_right_to_left_lines_come_in_logical_order_with_latin_names_unturned():
    sheet = Sheet().put(" ".join(["שקלים", "500", "תשלם", "Blue Sky", "החברה"]), 200, 120)
    assert sheet.texts() == ["החברה Blue Sky תשלם 500 שקלים"]


def test_a_right_to_left_name_inside_english_is_turned_alone():
    sheet = Sheet().put(" ".join(["The company that is called", "כחול", "ים", "pays the whole price."]), 72, 120)
    assert sheet.texts() == ["The company that is called ים כחול pays the whole price."]


def test_each_paragraph_of_a_bilingual_page_has_its_own_direction():
    sheet = Sheet()
    y = sheet.flow(SENTENCES[:2])
    sheet.put(" ".join(["5.3.2024", "יום", "עד", "Acme Ltd", "ישלם", "השוכר"]), 470, y, align="right")
    sheet.flow(SENTENCES[2:], y=y + 20)
    assert sheet.texts() == [*SENTENCES[:2], "השוכר ישלם Acme Ltd עד יום 5.3.2024", *SENTENCES[2:]]


def test_a_digit_struck_out_of_an_amount_leaves_no_space():
    sheet = Sheet().put("Pay $", 72, 120)
    for text in ("~5", "7,000 now"):
        sheet.put(text, sheet.words[-1].x1, 120)
    assert (sheet.texts(), sheet.texts("deleted")) == (["Pay $7,000 now"], ["5"])


def test_chinese_lines_join_without_spaces():
    lines = [
        "甲方应当在收到发票之日起三十日内向乙方支付全部",
        "货款并且承担因此产生的一切银行费用以及其他相关",
        "税费和保险费用但双方另有书面约定的情形不在此限",
        "除外。",
    ]
    sheet = Sheet()
    sheet.lines(lines, 72, 120)
    assert sheet.texts() == ["".join(lines)]


def test_native_text_has_a_span_for_a_line_and_a_scan_one_for_a_word():
    sheet = Sheet()
    sheet.flow(SENTENCES[:1], width=250)
    (block,) = sheet.page().blocks
    assert [block.text[span.start : span.end] for span in block.spans] == sheet.wrap(SENTENCES[0], 250)
    assert [span.box[1] for span in block.spans] == [111, 123]
    (block,) = sheet.scanned().page().blocks
    assert [(block.text[s.start : s.end], s.confidence) for s in block.spans] == [(w, 0.9) for w in block.text.split()]


def test_turned_words_keep_their_order_and_stay_out_of_the_lines_beside_them():
    sheet = Sheet()
    sheet.flow(SENTENCES[:1], width=250)
    sheet.words += [Word("Registered", 50, 130, 61, 180, turned=True), Word("copy", 50, 104, 61, 127, turned=True)]
    assert sheet.texts() == [SENTENCES[0], "Registered copy"]


def test_typed_underlining_does_not_end_up_in_a_sentence():
    sheet = Sheet("Courier")
    sheet.lines(["The Term begins on the day of signing and", "    ----", "runs for five years."], 72, 120)
    assert sheet.texts() == ["The Term begins on the day of signing and runs for five years."]


def test_parties_that_sign_side_by_side_are_read_one_after_the_other():
    left, right = (
        ["By: /s/ A. Signer", "Name: A. Signer", "Title: Director"],
        ["By: ________", "Name: B. Signer", "Title: Secretary"],
    )
    sheet = Sheet()
    sheet.rows(list(zip(left, right, strict=True)), [72, 330], align="left")
    assert sheet.texts() == left + right
    assert not sheet.page().tables


def test_english_lines_after_a_right_to_left_paragraph_are_not_turned():
    sheet = Sheet().put(" ".join(["שקלים", "500", "תשלם", "החברה"]), 540, 120, align="right")
    sheet.put("☒ Exclusive ☐ Shared", 72, 150)
    assert sheet.texts()[1] == "☒ Exclusive ☐ Shared"
    sheet = Sheet().put(" ".join(["שקלים", "500", "תשלם", "החברה"]), 540, 120, align="right")
    sheet.put(" ".join(["The company called", "כחול", "ים", "is the seller."]), 540, 150, align="right")
    assert sheet.texts()[1] == "The company called ים כחול is the seller."


def test_the_two_sides_of_a_caption_stay_apart_though_the_footer_is_given_first():
    left = ["HARBOUR WORKS LIMITED,", "Plaintiff,", "v.", "QUAY HOLDINGS LLC,", "Defendant."]
    right = ["Case No. 24-113", "ORDER GRANTING", "THE APPLICATION", "FOR AN INJUNCTION"]
    sheet = Sheet().put("Proposed order", 480, 700)
    sheet.lines(left, 72, 300, leading=24)
    sheet.lines(right, 340, 300, leading=24)
    assert " ".join(sheet.texts()) == " ".join([*left, *right, "Proposed order"])


def test_a_list_ruled_off_beside_a_scanned_letter_stays_out_of_its_sentences():
    sheet = Sheet()
    offices = [f"{name} Branch Office {number}" for number in range(1, 5) for name in ("North", "South", "West")]
    sheet.lines(offices, 60, 130, leading=10.5, size=9)
    sheet.flow([" ".join(SENTENCES)], 180, 130, 200)
    sheet.down(165, 115, 300)
    assert sheet.scanned().texts()[-1] == " ".join(SENTENCES)


def test_a_bold_header_does_not_start_the_sentence_that_runs_on_beneath_it():
    sheet = Sheet().put("Terms of supply, 2026 edition", 72, 110, bold=True)
    rest = f"shall be paid on demand. {SENTENCES[0]} {SENTENCES[1]}"
    sheet.flow([rest], y=132, width=250)
    assert sheet.texts() == ["Terms of supply, 2026 edition", rest]
