"""What a workbook keeps outside its cells, and words struck out within one."""

import re
import struct
from pathlib import Path

import pytest
from sheets.workbooks import build, edit, on_layer, png, read

from dd_agents.extraction.formats.sheets import biff, ods, xls, xlsb, xlsx
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler
from dd_agents.extraction.formats.sheets.sheet import Sheet

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NS = f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}"'


def link(kind, target, mode="Internal", id="rId1"):
    return f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}" TargetMode="{mode}"/>'


def links(*entries):
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(entries)}</Relationships>'


def staff(workbook, sheet):
    sheet.add_table("A1:B4", {"name": "Staff", "data": [["Clerk", 1], ["Director", 91000.5], ["Porter", 3]]})
    workbook.add_worksheet("Cleared")
    workbook.define_name("Whole", "=Debtors!$A$1:$B$4")
    workbook.define_name("Lost", "=#REF!$A$1:$B$4")


def with_part(kind, target, parts):
    added = link(kind, target, id="rId99") + "</Relationships>"
    return edit(
        build(staff), {"xl/_rels/workbook.xml.rels": lambda text: text.replace("</Relationships>", added), **parts}
    )


def pivot(source, records='<r><x v="1"/><n v="91000.5"/></r><r><x v="0"/><m/></r>'):
    return with_part(
        "pivotCacheDefinition",
        "pivotCache/pivotCacheDefinition1.xml",
        {
            "xl/pivotCache/pivotCacheDefinition1.xml": f'<pivotCacheDefinition {NS} r:id="rId1" recordCount="2">'
            f'<cacheSource type="worksheet"><worksheetSource {source}/></cacheSource><cacheFields>'
            '<cacheField name="Role"><sharedItems><s v="Clerk"/><s v="Director"/></sharedItems></cacheField>'
            '<cacheField name="Bonus" formula="Pay*2" databaseField="0"/>'
            '<cacheField name="Pay"><sharedItems containsNumber="1"/></cacheField>'
            "</cacheFields></pivotCacheDefinition>",
            "xl/pivotCache/_rels/pivotCacheDefinition1.xml.rels": links(link("pivotCacheRecords", "records.xml")),
            "xl/pivotCache/records.xml": f'<pivotCacheRecords {NS} count="2">{records}</pivotCacheRecords>',
        },
    )


def linked(
    cells='<row r="7"><cell r="B7" t="str"><v>Walk-away price</v></cell><cell r="C7"><v>4200000</v></cell></row>',
):
    return with_part(
        "externalLink",
        "externalLinks/externalLink1.xml",
        {
            "xl/workbook.xml": lambda text: text.replace(
                "</sheets>", '</sheets><externalReferences><externalReference r:id="rId99"/></externalReferences>'
            ),
            "xl/worksheets/sheet2.xml": lambda text: text.replace(
                "<sheetData/>", '<sheetData><row r="1"><c r="A1"><f>[1]Bids!C7</f><v>4200000</v></c></row></sheetData>'
            ),
            "xl/externalLinks/externalLink1.xml": f'<externalLink {NS}><externalBook r:id="rId1"><sheetNames>'
            '<sheetName val="Cover"/><sheetName val="Bids"/></sheetNames><sheetDataSet><sheetData sheetId="0"/>'
            f'<sheetData sheetId="1">{cells}</sheetData></sheetDataSet></externalBook></externalLink>',
            "xl/externalLinks/_rels/externalLink1.xml.rels": links(
                link("externalLinkPath", "file:///C:/Deal/Board%20pack.xlsx", "External")
            ),
        },
    )


def shared(
    log='<rcc rId="1" sId="1"><oc r="B2"><v>900</v></oc><nc r="B2"><v>1</v></nc></rcc>'
    '<rrc rId="2" sId="1" ref="A5:XFD5" action="deleteRow"><rcc rId="0" sId="1">'
    '<nc r="A5" t="inlineStr"><is><t>Dismissed</t></is></nc></rcc></rrc>'
    '<rcc rId="3" sId="1"><nc r="B3"><v>2</v></nc></rcc>',
):
    return with_part(
        "revisionHeaders",
        "revisions/revisionHeaders.xml",
        {
            "xl/revisions/revisionHeaders.xml": f'<headers {NS} guid="{{11111111-1111-1111-1111-111111111111}}">'
            '<header guid="{11111111-1111-1111-1111-111111111111}" dateTime="2030-03-20T10:00:00" maxSheetId="3" '
            'userName="Finance" r:id="rId1" minRId="1" maxRId="3"><sheetIdMap count="2"><sheetId val="1"/>'
            '<sheetId val="2"/></sheetIdMap></header></headers>',
            "xl/revisions/_rels/revisionHeaders.xml.rels": links(link("revisionLog", "revisionLog1.xml")),
            "xl/revisions/revisionLog1.xml": f"<revisions {NS}>{log}</revisions>",
        },
    )


def redlined(workbook, sheet):
    struck = workbook.add_format({"font_strikeout": True})
    sheet.write("A1", "Fee")
    sheet.data_validation("A1", {"validate": "length", "criteria": ">", "value": 1, "input_message": "Before tax"})
    sheet.write_rich_string("A2", "Capped at ", struck, "5%", " 9%")
    sheet.write("A3", "Sent", struck)


@pytest.mark.parametrize(
    "source",
    ['sheet="Payroll" ref="A1:B3"', 'sheet="Cleared" ref="A1:B3"', 'sheet="Debtors" r:id="rId2"', 'name="Lost"'],
)
def test_a_pivot_table_whose_source_is_gone_gives_its_records(tmp_path, source):
    reading = read(xlsx, pivot(source), tmp_path)
    page = reading.pages[2]
    assert (page.label, page.hidden, reading.gaps) == ("Pivot table data 1", True, [])
    assert page.tables[0].rows == [["Role", "Pay"], ["Director", "91000.5"], ["Clerk", None]]


@pytest.mark.parametrize(
    "data", [pivot('sheet="Debtors" ref="A1:B3"'), pivot('name="Staff"'), pivot('name="Whole"'), linked(""), shared("")]
)
def test_a_copy_of_the_sheets_or_an_empty_store_adds_nothing(tmp_path, data):
    reading = read(xlsx, data, tmp_path)
    assert (len(reading.pages), reading.gaps, on_layer(reading.pages[0], "deleted")) == (2, [], [])


@pytest.mark.parametrize(("part", "value"), [("sharedStrings", "Director"), ("worksheets/sheet1", "91000.5")])
def test_a_pivot_table_gives_its_records_if_its_source_was_overwritten(tmp_path, part, value):
    data = edit(pivot('name="Staff"'), {f"xl/{part}.xml": lambda text: text.replace(value, "0")})
    assert read(xlsx, data, tmp_path).pages[2].tables[0].rows[1] == ["Director", "91000.5"]


def test_values_of_a_linked_workbook_keep_their_addresses(tmp_path):
    page = read(xlsx, linked(), tmp_path).pages[2]
    assert (page.label, page.hidden) == ("Linked data: [Board pack.xlsx]Bids", True)
    assert (page.blocks[1].place, page.tables[0].rows) == ("B7:C7", [["Walk-away price", "4200000"]])


def test_tracked_changes_give_the_former_values_as_deleted(tmp_path):
    page = read(xlsx, shared(), tmp_path).pages[0]
    assert on_layer(page, "deleted") == [("B2", "900"), ("A5", "Dismissed")]
    former = next(block for block in page.blocks if block.text == "900")
    assert (former.author, former.date, former.anchor) == ("Finance", "2030-03-20T10:00:00", "1")
    assert "900" not in page.text


@pytest.mark.parametrize(
    "data",
    [pivot('name="Lost"', "<r><x"), linked("<row"), shared("<rcc"), edit(build(staff), {"xl/model/item.data": "x"})],
)
def test_stored_data_that_cannot_be_read_is_a_gap(tmp_path, data):
    reading = read(xlsx, data, tmp_path)
    assert [gap.code for gap in reading.gaps] == ["unread_content"]
    assert "Porter" in reading.pages[0].text


@pytest.mark.parametrize(("source", "gaps"), [("Debtors", []), ("[1]Bids", ["unread_content"])])
def test_a_chart_without_saved_values_is_a_gap_only_if_they_are_elsewhere(tmp_path, source, gaps):
    def fill(workbook, sheet):
        chart = workbook.add_chart({"type": "column"})
        chart.add_series({"values": "=Debtors!$A$1:$A$2"})
        sheet.insert_chart("C1", chart)

    def without_values(text):
        return re.sub("<c:numCache>.*</c:numCache>", "", text).replace("Debtors", source)

    reading = read(xlsx, edit(build(fill), {"xl/charts/chart1.xml": without_values}), tmp_path)
    assert [gap.code for gap in reading.gaps] == gaps


def test_words_struck_out_of_an_inline_string_are_not_live(tmp_path):
    cell = '<c r="A1" t="inlineStr"><is><r><rPr><strike/></rPr><t>5%</t></r><r><t>9%</t></r></is></c>'
    row = f'<sheetData><row r="1">{cell}</row></sheetData>'
    data = edit(build(staff), {"xl/worksheets/sheet2.xml": lambda text: text.replace("<sheetData/>", row)})
    page = read(xlsx, data, tmp_path).pages[1]
    assert (page.tables[0].rows, on_layer(page, "deleted")) == ([["9%"]], [("A1", "5%")])


def records(*entries):
    """One part of an xls stream."""
    return b"".join(struct.pack("<HH", kind, len(body)) + body for kind, body in [(0x809, b""), *entries, (0x0A, b"")])


@pytest.mark.parametrize(("source", "is_gone"), [(b"\x02Data", False), (b"\x02Lost", True), (b"\x01[b]Data", True)])
def test_xls_knows_a_pivot_table_without_its_source(source, is_gone):
    sheet, area = bytes(6) + b"\x04\0Data", bytes(6) + struct.pack("<HB", len(source), 0) + source
    assert biff.BiffStream(records((0x85, sheet), (0x51, area)), None).has_pivot_without_source() is is_gone


def test_xls_gives_the_picture_in_a_print_header():
    def art(options, kind, body):
        return struct.pack("<HHI", options, kind, len(body)) + body

    store = art(15, 0xF000, art(15, 0xF001, art(2, 0xF007, bytes(36) + art(0x6E00, 0xF01E, bytes(17) + png()))))
    shape = art(15, 0xF002, art(15, 0xF004, art(0x13, 0xF00B, struct.pack("<HI", 0x4104, 1))))
    common, sheet = records((0x866, bytes(14) + store[:50]), (0x866, bytes(14) + store[50:])), Sheet()
    stream = biff.BiffStream(common + records((0x866, bytes(14) + shape)), None)
    stream.read_rest(biff.SheetEntry("Data", False, 0, len(common)), sheet, Decompiler(False), {})
    assert [(picture.data, picture.layer) for picture in sheet.pictures] == [(png(), "furniture")]


def test_xlsb_gives_linked_values_and_names_what_it_cannot_read(tmp_path):
    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def part(*entries):
        return b"".join(bytes([kind & 127 | 128, kind >> 7, len(body)]) + body for kind, body in entries)

    kinds = {"externalLink": "link.bin", "pivotCacheDefinition": "pivot.bin", "revisionHeaders": "log.bin"}
    one = struct.pack("<I", 1)
    cells = (359, one + string("Bids")), (363, bytes(5)), (366, one), (368, one + struct.pack("<d", 4.5))
    parts = {
        "xl/workbook.xml": part((156, bytes(8) + string("") + string("Data"))),
        "xl/_rels/workbook.xml.rels": links(*(link(kind, name, id=kind) for kind, name in kinds.items())),
        "xl/link.bin": part(*cells, (371, bytes(4) + string("Price"))),
        "xl/pivot.bin": part((187, b"\0\0\x02" + string("Lost"))),
        "xl/_rels/pivot.bin.rels": links(link("pivotCacheRecords", "log.bin")),
        "xl/log.bin": b"",
    }
    reading = read(xlsb, edit(build(staff), parts), tmp_path)
    assert (reading.pages[1].blocks[1].place, reading.pages[1].tables[0].rows) == ("A2:B2", [["Price", "4.5"]])
    assert [gap.reason.removesuffix(" could not be read") for gap in reading.gaps] == [
        "the workbook's tracked changes",
        "the data behind a pivot table",
    ]


def resaved(name):
    """The workbook that the function of that name builds, as LibreOffice saves it."""
    return (Path(__file__).parent / name).read_bytes()


def test_older_formats_give_linked_values_and_changes_or_a_gap(tmp_path):
    page = read(xls, resaved("linked.xls"), tmp_path).pages[2]
    assert (page.label, page.tables[0].rows) == ("Linked data: [Board pack.xlsx]Bids", [["4200000"]])
    assert [gap.code for gap in read(xls, resaved("shared.xls"), tmp_path).gaps] == ["unread_content"]
    assert on_layer(read(ods, resaved("shared.ods"), tmp_path).pages[0], "deleted") == [("B2", "900")]


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_struck_words_are_not_live_and_prompts_are_kept(tmp_path, format):
    data = build(redlined) if format == "xlsx" else resaved(f"redlined.{format}")
    reading = read({"xlsx": xlsx, "xls": xls, "ods": ods}[format], data, tmp_path)
    page = reading.pages[0]
    assert not reading.gaps
    assert on_layer(page, "note") == [("A1", "Before tax")]
    assert page.tables[0].rows == [["Fee"], ["Capped at 9%"]]
    assert on_layer(page, "deleted") == [("A2", "5%"), ("A3", "Sent")]
