import io
import random
import re

import openpyxl
import pytest
from sheets.workbooks import build, debtors, edit, on_layer, png, read

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets import xlsx, xlsx_cells

SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
DEBTORS = build(debtors)


def with_rows(rows):
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'
    return edit(build(lambda *_: None), {SHEET: sheet})


def prefixed(xml):
    return re.sub(r"<(/?)(?=\w+[ />])", r"<\1x:", xml).replace('xmlns="', 'xmlns:x="', 1)


def cells(page):
    return {
        f"{letters}{number}": text
        for table in page.tables
        for number, row in zip(table.row_numbers, table.rows, strict=False)
        for letters, text in zip(table.column_letters, row, strict=True)
        if text
    }


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r'<dimension ref="[^"]*"', '<dimension ref="A1"', xml),
        lambda xml: re.sub(r'<dimension ref="[^"]*"', '<dimension ref="A1:XFD1048576"', xml),
        prefixed,
        lambda xml: xml.replace("><", ">\n  <"),
        lambda xml: re.sub(r'="([^"]*)"', r"='\1'", xml),
        lambda xml: re.sub(r'<c (r="\w+") ([^>/]*)>', r"<c \2 \1>", xml),
        lambda xml: re.sub(r'<row (r="\w+") ([^>/]*)>', r"<row \2 \1>", xml),
        lambda xml: re.sub(r"<([vt])>([^<&]*)<", r"<\1><![CDATA[\2]]><", xml),
        lambda xml: xml.replace("</row>", '<!-- <c r="Z9"><v>1</v></c> --></row>'),
        lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda xml: xml.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda xml: "\ufeff" + xml.replace(MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"),
    ],
)
def test_the_same_cells_in_other_xml_read_the_same(tmp_path, change):
    changed = read(xlsx, edit(DEBTORS, {SHEET: change, STRINGS: change}), tmp_path)
    assert changed == read(xlsx, DEBTORS, tmp_path)


@pytest.mark.parametrize("inline", [False, True])
def test_random_cells_agree_with_openpyxl_wherever_the_pieces_are_cut(tmp_path, monkeypatch, inline):
    monkeypatch.setattr(xlsx_cells, "_PIECE_CHARS", 97)
    chance = random.Random(3)
    values = [0, 70, -1.25, 0.001, 123456789012, "a<b>&amp;c", "two\nlines", "契約", '</row><c r="A1">', "1/2"]

    def fill(_, sheet):
        for row in sorted(chance.sample(range(400), 120)):
            for column in chance.sample(range(40), 4):
                sheet.write(row, column, chance.choice(values))

    data = build(fill, constant_memory=inline, in_memory=not inline)
    rows = openpyxl.load_workbook(io.BytesIO(data)).active.rows
    expected = {cell.coordinate: str(cell.value) for row in rows for cell in row if cell.value is not None}
    assert cells(read(xlsx, data, tmp_path).pages[0]) == expected


def test_cells_without_addresses_rich_text_and_iso_dates(tmp_path):
    rich = "<r><t>Net </t></r><r><t>debt_x000D__x000A_x</t></r><rPh><t>ruby</t></rPh>"
    data = with_rows(f'<row><c/><c t="inlineStr"><is>{rich}</is></c></row><row><c t="e"><v>#REF!</v></c></row>')
    assert cells(read(xlsx, data, tmp_path).pages[0]) == {"B1": "Net debt\nx", "A2": "#REF!"}
    dated = edit(DEBTORS, {SHEET: lambda xml: xml.replace("><v>47562<", ' t="d"><v>2031-05-06T00:00:00Z<')})
    assert cells(read(xlsx, dated, tmp_path).pages[0])["E5"] == "06/05/2031"


@pytest.mark.parametrize("rest", ["><f>A1*2</f>", "><f>A1*2</f><v></v>", "><f>A1*2</f><v/>", ' t="str"><f>A1*2</f>'])
def test_a_formula_without_its_result_is_a_gap(tmp_path, rest):
    reading = read(xlsx, with_rows(f'<row r="1"><c r="A1"><v>1</v></c><c r="B1"{rest}</c></row>'), tmp_path)
    assert [(gap.code, gap.pages, "cell B1" in gap.reason) for gap in reading.gaps] == [
        ("formula_without_result", [1], True)
    ]
    assert cells(reading.pages[0])["B1"] == "=A1*2"


def test_the_zero_that_a_library_saves_for_every_formula_is_no_result(tmp_path):
    data = build(lambda _, sheet: sheet.write_column("A1", [5, 7, "=SUM(A1:A2)"]))
    reading = read(xlsx, data, tmp_path)
    assert ([gap.code for gap in reading.gaps], cells(reading.pages[0])["A3"]) == (
        ["formula_without_result"],
        "=SUM(A1:A2)",
    )
    calculated = read(xlsx, edit(data, {"xl/workbook.xml": lambda xml: xml.replace("fullCalcOnLoad", "x")}), tmp_path)
    assert (calculated.gaps, cells(calculated.pages[0])["A3"]) == ([], "0")


def test_an_empty_string_is_a_result(tmp_path):
    assert not read(xlsx, with_rows('<row r="1"><c r="A1" t="str"><f>""</f><v></v></c></row>'), tmp_path).gaps


def test_scattered_cells_take_memory_in_proportion(tmp_path):
    def fill(workbook, sheet):
        rounded = workbook.add_format({"num_format": "0"})
        for step in range(2000):
            sheet.write(step * 500, step * 8, step + 0.25, rounded)

    [page] = read(xlsx, build(fill), tmp_path).pages
    assert len(cells(page)) == sum(len(table.exact_values) for table in page.tables) == 2000
    assert sum(len(table.rows) * len(table.rows[0]) for table in page.tables) <= 20 * 2000


def test_a_long_sheet_is_one_table_in_blocks_of_moderate_size(tmp_path):
    [page] = read(xlsx, build(lambda _, sheet: sheet.write_column("C1", range(2500))), tmp_path).pages
    assert [(block.place, block.first_row) for block in page.blocks[1:]] == [
        ("C1:C1000", 0),
        ("C1001:C2000", 1000),
        ("C2001:C2500", 2000),
    ]


def test_a_thread_is_read_once_with_its_replies(tmp_path):
    def link(target, kind):
        entry = f'<Relationship Id="x" Type="http://schemas.microsoft.com/{kind}" Target="{target}"/>'
        return lambda xml: xml.replace("</Relationships>", f"{entry}</Relationships>")

    thread = (
        '<ThreadedComments><threadedComment ref="C5" id="1" personId="p" dT="2030-01-02T03:04:05"><text>Paid?</text>'
        '</threadedComment><threadedComment id="2" parentId="1" personId="q"><text>No</text></threadedComment>'
        "</ThreadedComments>"
    )
    changes = {
        "xl/thread.xml": thread,
        "xl/people.xml": '<l><person id="p" displayName="Buyer"/><person id="q" displayName="Seller"/></l>',
        "xl/_rels/workbook.xml.rels": link("people.xml", "person"),
        "xl/worksheets/_rels/sheet1.xml.rels": link("../thread.xml", "threadedComment"),
    }
    blocks = read(xlsx, edit(DEBTORS, changes), tmp_path).pages[0].blocks
    assert [(b.place, b.author, b.date, b.text) for b in blocks if b.layer == "comment"] == [
        ("C5", "Buyer", "2030-01-02T03:04:05", "Paid?"),
        ("C5", "Seller", None, "No"),
    ]


def test_prompts_struck_cells_and_chart_sheets(tmp_path):
    def fill(workbook, sheet):
        sheet.write("A1", "Lost contract", workbook.add_format({"font_strikeout": True}))
        sheet.data_validation("B1", {"validate": "any", "input_message": "Leave out the claim"})
        chart = workbook.add_chart({"type": "line"})
        chart.add_series({"values": "=Debtors!$B$1:$B$2"})
        chart.set_title({"name": "Churn doubles"})
        workbook.add_chartsheet("Trend").set_chart(chart)

    reading = read(xlsx, build(fill), tmp_path)
    assert on_layer(reading.pages[0], "deleted") == [("A1", "Lost contract")]
    assert on_layer(reading.pages[0], "note") == [("B1", "Leave out the claim")]
    assert "Churn doubles" in reading.pages[1].text
    assert not reading.gaps


def test_pictures_in_the_print_header_and_the_background_are_furniture(tmp_path):
    def fill(_, sheet):
        sheet.set_header("&C&G", {"image_center": "a.png", "image_data_center": io.BytesIO(png())})
        sheet.set_background(io.BytesIO(png("red")))

    pictures = read(xlsx, build(fill), tmp_path).pictures
    assert [(each.data, each.layer) for each in pictures] == [(png("red"), "furniture"), (png(), "furniture")]


def test_a_tick_box_says_whether_it_is_ticked(tmp_path):
    def as_tick_box(vml):
        return vml.replace('"Button">', '"Checkbox"><x:Checked>1</x:Checked>').replace("</font>", "<br></font>")

    data = build(lambda _, sheet: sheet.insert_button("C3", {"caption": "Consent given"}))
    [page] = read(xlsx, edit(data, {"xl/drawings/vmlDrawing1.vml": as_tick_box}), tmp_path).pages
    assert on_layer(page, "form") == [("C3", "☒ Consent given")]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({SHEET: lambda xml: xml[: xml.index('<row r="6"')]}, "damaged_page"),
        ({SHEET: None}, "damaged_page"),
        ({SHEET: "<html/>"}, "damaged_page"),
        ({SHEET: lambda xml: xml.replace('t="s"><v>0<', 't="s"><v>99<')}, "damaged_page"),
        ({SHEET: lambda xml: xml.replace('t="s"><v>0<', 't="s"><v>-1<')}, "damaged_page"),
        ({SHEET: lambda xml: xml.replace('t="s"><v>0<', 't="e" vm="1"><v>#VALUE!<')}, "unread_content"),
        ({"xl/comments1.xml": None}, "unread_content"),
        ({"xl/drawings/drawing1.xml": "<broken"}, "unread_content"),
        ({"xl/media/image1.png": None}, "unread_content"),
    ],
)
def test_what_cannot_be_read_is_a_gap_that_costs_no_other_sheet(tmp_path, changes, code):
    reading = read(xlsx, edit(DEBTORS, changes), tmp_path)
    assert [(gap.code, gap.pages) for gap in reading.gaps] == [(code, [1])]
    assert "Unbooked claim" in reading.pages[1].text


def test_entities_are_refused(tmp_path):
    def with_entity(xml):
        return xml.replace("<sst", '<!DOCTYPE sst [<!ENTITY a "aaaa">]><sst').replace("Owed", "&a;")

    with pytest.raises(ReadError, match="entities"):
        read(xlsx, edit(DEBTORS, {STRINGS: with_entity}), tmp_path)
