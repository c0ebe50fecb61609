"""Text that shares lines or pages with other text: continued tables, tables side by side, columns and margin notes."""

import pytest
from layout.typeset import SENTENCES, Sheet, document, texts

XS = (60, 150, 360, 440, 520)
HEAD = ("Date", "Details", "Paid out", "Paid in", "Balance")
OUT, IN = ("01/03", "Rent", "1,200.00", None, "8,800.00"), ("02/03", "Customer", None, "750.00", "17,700.00")


def statement(rows, shift=0, y=100):
    sheet = Sheet()
    for row in rows:
        for column, (text, x) in enumerate(zip(row, XS, strict=True)):
            if text:
                sheet.put(text, x + shift, y, align="right" if column > 1 else "left")
        y += 14
    return sheet


def assert_in_step(page):
    """Each span still covers the text of a cell."""
    (block,) = [block for block in page.blocks if block.table is not None]
    assert [block.text[span.start : span.end] for span in block.spans] == block.text.split()


@pytest.mark.parametrize("shift", [0, 18])
@pytest.mark.parametrize("rows", [[IN] * 3, [OUT] * 2, [IN, OUT, IN], [IN]])
def test_a_later_page_keeps_the_columns_of_the_first(rows, shift):
    _, last = document(statement([HEAD, OUT, IN, OUT]), statement(rows, shift))
    (table,) = last.tables
    assert (table.rows, table.continues) == (list(map(list, rows)), True)
    assert [[box is None for box in row] for row in table.cell_boxes] == [[c is None for c in row] for row in rows]
    assert_in_step(last)


def test_columns_are_kept_over_several_pages_and_past_a_caption():
    second = statement([IN] * 3).put("Account 4471, sheet two", 60, 75)
    pages = document(statement([HEAD, OUT, IN, OUT]), second, statement([OUT] * 3))
    assert [page.tables[0].rows[-1] for page in pages] == [list(OUT), list(IN), list(OUT)]


def test_a_table_with_headings_of_its_own_keeps_its_own_columns():
    other = [("Day", "Item", None, "Fee", "Tax"), IN, IN]
    _, last = document(statement([HEAD, OUT, IN, OUT]), statement(other))
    assert (len(last.tables[0].rows[0]), last.tables[0].continues) == (4, False)


ASSETS = [["Assets", "2025"], ["Cash", "1,200"], ["Stock", "340"], ["Debtors", "95"]]
DEBTS = [["Liabilities", "2025"], ["Loans", "800"], ["Creditors", "410"]]


def two_tables(left, right, x=300, y=200):
    sheet = Sheet()
    sheet.rows(left, (72, 250))
    sheet.rows(right, (x, x + 180), y=y)
    return sheet


@pytest.mark.parametrize("prepare", [lambda sheet: sheet, Sheet.in_line_order, Sheet.scanned])
def test_tables_side_by_side_stay_apart(prepare):
    assert [table.rows for table in prepare(two_tables(ASSETS, DEBTS)).page().tables] == [ASSETS, DEBTS]


@pytest.mark.parametrize("y", [200, 205])
def test_unlike_tables_stay_apart_if_the_file_gives_one_after_the_other(y):
    staff = [["Site", "Staff"], ["Leeds", "40"], ["Hull", "12"], ["York", "7"]]
    assert [table.rows for table in two_tables(ASSETS, staff, y=y).page().tables] == [ASSETS, staff]


def test_records_with_text_between_their_amounts_are_one_table():
    left = [["Buyer", "Share"], ["Norva", "40%"], ["Pell", "35%"], ["Quay", "25%"]]
    right = [["Seller", "Share"], ["Marsh", "10%"], ["Holt", "70%"], ["Wick", "20%"]]
    assert len(two_tables(left, right).in_line_order().table().rows[0]) == 4


@pytest.mark.parametrize("prepare", [lambda sheet: sheet, Sheet.in_line_order])
@pytest.mark.parametrize(("top", "align", "space"), [(50, "left", 30), (200, "left", 45), (200, "centre", 30)])
def test_each_heading_stays_above_its_own_column(top, align, space, prepare):
    sheet = Sheet()
    for x, heading, paragraphs in ((50, "Delivery", SENTENCES[:2]), (320, "Payment", SENTENCES[2:])):
        sheet.put(heading, x + 110 * (align == "centre"), top, align=align)
        sheet.flow(paragraphs, x=x, y=top + space, width=220)
    assert prepare(sheet).texts() == ["Delivery", *SENTENCES[:2], "Payment", *SENTENCES[2:]]


PARAGRAPHS = [" ".join(SENTENCES[:2]), " ".join(SENTENCES[2:])]


def with_notes(x, size, drop, notes):
    sheet, y = Sheet(), 200
    for paragraph, note in zip(PARAGRAPHS, notes, strict=True):
        sheet.lines(note, x, y + drop, leading=1.2 * size, size=size)
        y = sheet.flow([paragraph], x=150, y=y, width=310, space=14)
    return sheet


@pytest.mark.parametrize("prepare", [lambda sheet: sheet, Sheet.in_line_order])
@pytest.mark.parametrize("drop", [0, 12])
@pytest.mark.parametrize("x", [60, 485])
def test_small_notes_in_the_margin_stay_out_of_the_sentences(x, drop, prepare):
    page = prepare(with_notes(x, 8, drop, [["Risk and", "secrecy"], ["Notice and", "late payment"]])).page()
    assert (texts(page), texts(page, "note")) == (PARAGRAPHS, ["Risk and secrecy", "Notice and late payment"])
    assert [block.layer for block in page.blocks] == (["note", "body"] if x < 150 else ["body", "note"]) * 2


@pytest.mark.parametrize("x", [60, 485])
def test_a_note_in_the_texts_own_type_does_so_too(x):
    page = with_notes(x, 10, 12, [["Check with", "counsel"], []]).in_line_order().page()
    assert sorted(texts(page)) == sorted([*PARAGRAPHS, "Check with counsel"])


@pytest.mark.parametrize("x", [60, 485])
def test_two_notes_beside_one_paragraph_keep_their_order(x):
    sheet = with_notes(x, 8, 0, [["First note"], []]).put("Second note", x, 224, size=8)
    assert sheet.texts("note") == ["First note", "Second note"]
