import pytest
from layout.typeset import SENTENCES, Sheet, document, merges

from dd_agents.model.words import Rule

XS = [72, 360, 440, 520]
STATEMENT = [
    [None, "2025", "2024", "2023"],
    ["Revenue", "12,480", "11,020", "9,870"],
    ["Cost of sales", "(7,115)", "(6,402)", "(5,990)"],
    ["Disposals", None, "—", "214"],
    ["Gross profit", "5,365", "4,618", "4,094"],
]


@pytest.mark.parametrize("prepare", [lambda sheet: sheet, Sheet.scanned])
def test_a_borderless_statement_between_paragraphs(prepare):
    sheet = Sheet()
    sheet.flow(SENTENCES[:1], width=450)
    sheet.flow(SENTENCES[1:2], y=sheet.rows(STATEMENT, XS, y=160) + 10, width=450)
    page = prepare(sheet).page()
    assert [block.kind for block in page.blocks] == ["paragraph", "table", "paragraph"]
    (table,) = page.tables
    assert table.rows == STATEMENT
    assert page.blocks[1].text.split("\n")[3] == "Disposals\t\t—\t214"
    assert table.cell_boxes[3][1] is None
    assert table.cell_boxes[1][1][2] == pytest.approx(360, abs=1)


def test_tables_can_be_turned_off_and_rows_still_keep_their_lines():
    sheet = Sheet()
    sheet.rows(STATEMENT, XS)
    page = sheet.page(tables=False)
    assert not page.tables
    assert "Cost of sales (7,115) (6,402) (5,990)" in [block.text for block in page.blocks]


def test_signs_that_are_set_apart_stay_with_their_number():
    sheet = Sheet()
    for y, (label, first, second) in zip(
        (200, 214), [("Sales", "1,204", "980"), ("Loss", "(1,234", "17")], strict=True
    ):
        sheet.put(label, 72, y).put("$", 300, y).put(first, 360, y, align="right")
        sheet.put("$", 366, y).put(second, 440, y, align="right")
    sheet.put(")", 361, 214).put("Margin", 72, 228).put("4.5", 350, 228, align="right").put("%", 354, 228)
    sheet.put("3.1", 440, 228, align="right").put("%", 450, 228)
    assert sheet.in_line_order().table().rows == [
        ["Sales", "$1,204", "$980"],
        ["Loss", "$(1,234)", "$17"],
        ["Margin", "4.5%", "3.1%"],
    ]


def test_continental_numbers_keep_their_spaces_and_their_sign():
    rows = [["Umsatz", "1 204 000 €", "980 000 €"], ["Kosten", "-17 500 €", "-9 100 €"]]
    sheet = Sheet()
    sheet.rows(rows, [72, 360, 460])
    assert sheet.table().rows == rows


def test_a_heading_spans_the_columns_under_it_and_stacked_headings_join():
    sheet = Sheet().put("Year ended 31 December", 385, 172, align="centre")
    sheet.across(176, 320, 445)
    sheet.rows([[None, None, None, "Change in"], [None, "2025", "2024", "per cent"], *STATEMENT[1:]], XS, y=186)
    table = sheet.table()
    assert table.rows[:2] == [
        [None, "Year ended 31 December", None, "Change in per cent"],
        [None, "2025", "2024", None],
    ]
    assert merges(table) == [(0, 1, 1, 2), (0, 3, 2, 1)]


def test_wrapped_labels_join_and_section_labels_do_not():
    sheet = Sheet()
    rows = [
        [None, "2025", "2024"],
        ["Current assets:", None, None],
        ["Cash", "120", "95"],
        ["Receivables, net of", None, None],
        ["Allowances", "310", "288"],
        ["Prepaid costs and", "12", "10"],
        ["other assets", None, None],
        ["Total", "442", "393"],
    ]
    sheet.rows(rows, XS[:3], leading=12)
    assert [row[:2] for row in sheet.table().rows[1:]] == [
        ["Current assets:", None],
        ["Cash", "120"],
        ["Receivables, net of Allowances", "310"],
        ["Prepaid costs and other assets", "12"],
        ["Total", "442"],
    ]


def test_a_long_label_does_not_swallow_the_number_under_its_end():
    sheet = Sheet()
    label = "Depreciation of property and equipment, software and websites, and"
    sheet.rows([*STATEMENT[:3], [label, None, None, None], ["other amortisation", "61", "58", "44"]], XS)
    assert sheet.table().rows[3] == [f"{label} other amortisation", "61", "58", "44"]


def test_dot_leaders_part_a_label_from_its_number():
    sheet = Sheet("Courier")
    sheet.lines(["Revenue ............ 1,204", "Costs.............. (980)", "Profit . . . . . . .   224"], 72, 200)
    assert sheet.table().rows == [["Revenue", "1,204"], ["Costs", "(980)"], ["Profit", "224"]]


def test_definitions_that_wrap_on_both_sides_read_cell_by_cell():
    terms = [["Effective", "Date"], ["Goods"], ["Notice", "Period"]]
    sheet, y = Sheet(), 120
    for term, meaning in zip(terms, SENTENCES, strict=False):
        sheet.lines(term, 72, y, bold=True)
        y = sheet.flow([meaning], 170, y, 300)
    expected = [[" ".join(term), meaning] for term, meaning in zip(terms, SENTENCES, strict=False)]
    assert sheet.table().rows == expected
    assert sheet.scanned().table().rows == expected


def test_a_ruled_table_has_merged_and_multi_line_cells():
    sheet = Sheet()
    for y in (100, 140, 200):
        sheet.across(y, 70, 400)
    sheet.across(120, 180, 400)
    sheet.across(170, 180, 400)
    for x in (70, 180, 400):
        sheet.down(x, 100, 200)
    sheet.down(290, 120, 200)
    sheet.put("Site", 75, 124).put("Lease", 275, 114).put("Landlord", 185, 134).put("Rent", 295, 134)
    sheet.put("Bristol", 75, 174).lines(["Harbour Works", "Limited"], 185, 152)
    sheet.put("48,000", 295, 152).put("Quay Estates", 185, 184)
    table = sheet.table()
    assert table.rows == [
        ["Site", "Lease", None],
        [None, "Landlord", "Rent"],
        ["Bristol", "Harbour Works Limited", "48,000"],
        [None, "Quay Estates", None],
    ]
    assert merges(table) == [(0, 0, 2, 1), (0, 1, 1, 2), (2, 0, 2, 1)]
    assert table.box == (70, 100, 400, 200)


def test_rules_between_columns_only_leave_the_rows_to_the_text():
    sheet = Sheet()
    sheet.grid([70, 300, 370, 450, 530], [188, 204, 262])
    sheet.rows(STATEMENT, XS)
    assert sheet.table().rows == STATEMENT


def test_a_ruled_table_is_read_in_its_place():
    sheet = Sheet()
    sheet.flow(SENTENCES[:1])
    sheet.flow(SENTENCES[1:2], y=300)
    sheet.grid([70, 300, 370, 450, 530], range(189, 260, 14))
    sheet.rows(STATEMENT, XS)
    assert [block.kind for block in sheet.page().blocks] == ["paragraph", "table", "paragraph"]


def test_slivers_of_striped_shading_are_not_rules():
    sheet = Sheet()
    sheet.rows(STATEMENT, XS)
    for top, colour in ((203, 0xCCEEFF), (217, 0xFFFFFF), (231, 0xCCEEFF)):
        sheet.rules += [Rule(70, top, 362, top + 14, colour), Rule(363.5, top, 525, top + 14, colour)]
        sheet.rules.append(Rule(362, top, 363.5, top + 14, colour=colour))
    assert sheet.table().rows == STATEMENT


def test_a_struck_number_is_not_in_its_cell():
    sheet = Sheet()
    sheet.rows([*STATEMENT[:2], ["Fee", "~900 750", "600", "500"]], XS)
    assert sheet.table().rows[2] == ["Fee", "750", "600", "500"]
    assert sheet.texts("deleted") == ["900"]


def test_the_first_column_of_a_right_to_left_table_is_the_rightmost():
    sheet = Sheet()
    sheet.rows([["120", "הכנסות"], ["95", "הוצאות"], ["25", "רווח"]], [200, 400])
    sheet.grid([190, 300, 410], [189, 203, 217, 231])
    assert sheet.table().rows == [["הכנסות", "120"], ["הוצאות", "95"], ["רווח", "25"]]


@pytest.mark.parametrize(
    "numbers", ["1.1 1.2 1.3 1.4", "1 2 3 4", "(a) (b) (c) (d)", "• • • •", "\uf0b7 \uf0b7 \uf0b7 \uf0b7"]
)
def test_numbered_clauses_are_list_items_and_not_a_table(numbers):
    sheet, y = Sheet(), 120
    for number, sentence in zip(numbers.split(), SENTENCES, strict=True):
        sheet.put(number, 72, y)
        y = sheet.flow([sentence], 110, y, 300, space=0)
    page = sheet.page()
    assert [(block.kind, block.text) for block in page.blocks] == [
        ("list_item", f"{number} {sentence}") for number, sentence in zip(numbers.split(), SENTENCES, strict=True)
    ]


@pytest.mark.parametrize("prepare", [lambda sheet: sheet, Sheet.scanned])
def test_justified_typewriting_is_not_a_table(prepare):
    sheet, text = Sheet("Courier"), " ".join(SENTENCES)
    lines = sheet.wrap(text, 330)
    sheet.lines([line.replace(" ", "  ", 58 - len(line)) for line in lines[:-1]] + lines[-1:], 72, 120)
    assert prepare(sheet).texts() == [text]


def test_a_box_around_prose_and_the_grid_of_a_chart_are_not_tables():
    sheet = Sheet()
    sheet.grid([60, 500], [100, 230])
    sheet.flow(SENTENCES)
    sheet.grid(range(100, 401, 50), range(300, 501, 40))
    for step, value in enumerate(["12", "31", "48", "60"]):
        sheet.put(value, 110 + 50 * step, 480 - 40 * step)
    assert not sheet.page().tables


def test_a_few_rows_of_doubtful_words_are_text_and_not_a_table():
    sheet = Sheet()
    sheet.rows([["0%.", "272", "m07"], ["40%-", "26.7", "10g"], ["à", "1", "2"]], XS[:3], confidence=0.4, doubtful=True)
    assert not sheet.page().tables
    assert sheet.texts()[1] == "40%- 26.7 10g"


def statement_page(rows, xs=XS, before=()):
    sheet = Sheet()
    sheet.rows(rows, xs, y=sheet.flow(before) + 20)
    return sheet


def test_a_table_that_goes_on_over_the_page_is_linked():
    first = statement_page(STATEMENT).put("Page 1", 290, 760)
    pages = document(first, statement_page(STATEMENT[1:]), statement_page(STATEMENT, before=["Results (continued)"]))
    assert [page.tables[0].continues for page in pages] == [False, True, True]


def test_another_table_on_the_next_page_is_not_linked():
    pages = document(
        statement_page(STATEMENT),
        statement_page(STATEMENT, before=SENTENCES[:1]),
        statement_page([row[:3] for row in STATEMENT], XS[:3]),
    )
    assert [page.tables[0].continues for page in pages] == [False, False, False]


@pytest.mark.parametrize(("currency", "written"), [("CAD", "CAD "), ("₪", "₪")])
def test_any_currency_that_is_set_apart_stays_with_its_number(currency, written):
    sheet = Sheet()
    for y, (label, amount) in zip((200, 214), [("Sales", "1,204"), ("Costs", "980")], strict=True):
        sheet.put(label, 72, y).put(currency, 300, y).put(amount, 380, y, align="right")
    assert sheet.table().rows == [["Sales", f"{written}1,204"], ["Costs", f"{written}980"]]
