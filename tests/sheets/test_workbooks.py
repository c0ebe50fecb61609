"""The four workbook formats give the same reading."""

import contextlib
import io
import random
import struct
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from sheets.workbooks import build, debtors, edit, on_layer, png, read, record

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets import ods, xls, xlsb, xlsx
from dd_agents.model import Merge

HERE = Path(__file__).parent


def debtors_xlsb():
    """No free program writes the format, so the parts of the xlsx that hold cells are written again from [MS-XLSB]."""

    def row(number, hidden=False):
        return record(0, "IIHBB", number - 1, 0, 300, 0, 0x10 * hidden)

    def text(column, value):
        return record(6, "II", column, 0, texts=[value])

    codes = ["[$£-809]#,##0", "0.0%", "dd/mm/yyyy", ";;;"]
    styles = [record(44, "H", key, texts=[code]) for key, code in enumerate(codes, 164)]
    styles += [
        record(47, "3H2x", 0, 9, 0),
        record(617),
        *(record(47, "3H2x", 0, key, 0) for key in (0, *range(164, 168))),
    ]
    cells = [
        record(60, "4IH", 3, 3, 2000, 0, 1),
        *(row(2), record(7, "3I", 1, 0, 0)),
        *(row(4), text(1, "Customer"), *(record(17, "I", 0, texts=[name]) for name in ("Owed", "Margin", "Due"))),
        *(row(5), text(1, "Müller & Söhne"), record(5, "IId", 2, 1, 1234567.891)),
        *(record(2, "3I", 3, 2, 0x401A0001), record(2, "3I", 4, 3, 47562 << 2 | 2)),
        *(row(6, hidden=True), text(1, "Written off"), record(9, "IId", 2, 0, 700), record(4, "IIB", 3, 0, 1)),
        *(row(7), text(1, "Side letter"), record(5, "IId", 2, 4, 90000)),
        record(176, "4I", 1, 1, 1, 3),
        record(479, "H", 0, texts=["&LDraft && unaudited&RPage &P"]),
    ]
    parts = {
        "xl/workbook.xml": [
            record(156, "II", 0, 1, texts=["rId1", "Debtors"]),
            record(156, "II", 2, 2, texts=["rId2", "Claims"]),
        ],
        "xl/styles.xml": styles,
        "xl/sharedStrings.xml": [record(19, "B", 0, texts=["Aged debtors"])],
        "xl/worksheets/sheet1.xml": [*cells, record(130)],
        "xl/worksheets/sheet2.xml": [row(1), text(0, "Unbooked claim"), record(130)],
        "xl/comments1.xml": [
            record(632, texts=["Finance"]),
            record(635, "5I", 0, 4, 4, 2, 2),
            record(637, "B", 0, texts=["Disputed"]),
        ],
    }
    return edit(build(debtors), {name: b"".join(records) for name, records in parts.items()})


FILES = {
    xlsx: build(debtors),
    xlsb: debtors_xlsb(),
    xls: (HERE / "debtors.xls").read_bytes(),
    ods: (HERE / "debtors.ods").read_bytes(),
}


@pytest.fixture(params=FILES, ids=lambda module: module.METHOD)
def reading(request, tmp_path):
    return read(request.param, FILES[request.param], tmp_path)


def test_values_read_as_displayed_at_their_addresses(reading):
    [table] = reading.pages[0].tables
    assert table.rows == [
        ["Aged debtors", None, None, None],
        ["Customer", "Owed", "Margin", "Due"],
        ["Müller & Söhne", "£1,234,568", "6.5%", "20/03/2030"],
        ["Written off", "700", "TRUE", None],
        ["Side letter", None, None, None],
    ]
    assert (table.row_numbers, table.column_letters) == ([2, 4, 5, 6, 7], ["B", "C", "D", "E"])
    assert (table.exact_values, table.merged) == ({"C5": "1234567.891"}, [Merge(0, 0, 1, 3)])
    assert not reading.gaps


def test_what_is_hidden_is_kept_and_labelled(reading):
    first, second = reading.pages
    assert (first.hidden, second.hidden, second.text.split("\n\n")[:2]) == (False, True, ["Claims", "Unbooked claim"])
    assert [(block.place, block.text, block.anchor) for block in first.blocks if block.layer == "hidden"] == [
        ("B6:E6", "Written off\t700\tTRUE\t", None),
        ("C7", "90000", "Side letter"),
    ]
    assert first.tables[0].hidden_columns == [2]
    assert [(flag.code, flag.detail) for flag in reading.flags] == [
        ("hidden_cells", "hidden row 6; hidden column D; blanked cell C7")
    ]


def test_what_lies_beside_the_cells_is_read(reading):
    page = reading.pages[0]
    assert [(b.place, b.text, b.anchor) for b in page.blocks if b.layer == "comment"] == [
        ("C5", "Disputed", "£1,234,568")
    ]
    assert on_layer(page, "body") == [("sheet name", "Debtors"), ("G2", "Excludes the Leeds site")]
    assert on_layer(page, "furniture") == [("header", "Draft & unaudited"), ("header", "Page [page]")]
    [picture] = reading.pictures
    assert (Image.open(io.BytesIO(picture.data)).size, picture.page, picture.place) == ((40, 20), 1, "G12 > picture")


def ods_with(row):
    def change(xml):
        return xml.replace("<table:table-row", f"{row}<table:table-row", 1)

    return edit(FILES[ods], {"content.xml": change})


def test_an_ods_formula_without_its_result_is_a_gap(tmp_path):
    reading = read(
        ods, ods_with('<table:table-row><table:table-cell table:formula="of:=1+1"/></table:table-row>'), tmp_path
    )
    assert ([gap.code for gap in reading.gaps], reading.pages[0].tables[0].rows[0][0]) == (
        ["formula_without_result"],
        "=1+1",
    )


def test_the_picture_behind_an_ods_page_is_read(tmp_path):
    def change(xml):
        image = '<style:background-image xlink:href="draft.png"/>'
        return xml.replace("<style:header-style>", f"<style:header-style>{image}")

    reading = read(ods, edit(FILES[ods], {"styles.xml": change, "draft.png": png("red")}), tmp_path)
    assert (png("red"), "furniture", 1) in [(each.data, each.layer, each.page) for each in reading.pictures]


def test_an_input_prompt_in_xlsb(tmp_path):
    prompt = record(64, "6I", 0, 1, 2, 2, 1, 1, texts=["", "", "Rate", "Net of tax"])
    data = edit(FILES[xlsb], {"xl/worksheets/sheet2.xml": prompt + record(130)})
    assert on_layer(read(xlsb, data, tmp_path).pages[1], "note") == [("B3", "Rate\nNet of tax")]


def test_an_ods_cell_repeated_without_end_is_refused(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="16384"><text:p>x</text:p></table:table-cell>'
    with pytest.raises(ReadError) as error:
        read(ods, ods_with(f'<table:table-row table:number-rows-repeated="1048576">{cell}</table:table-row>'), tmp_path)
    assert (error.value.code, error.value.final) == ("limit_exceeded", True)


def test_an_xls_formula_that_was_never_calculated_is_a_gap(tmp_path):
    unsigned = FILES[xls].replace(struct.pack("<HHH", 0x1C1, 8, 0x1C1), struct.pack("<HHH", 0x7777, 8, 0))
    assert not read(xls, unsigned, tmp_path).gaps
    results = (struct.pack("<d", 700), b"\x01\0\x01\0\0\0\xff\xff")  # LibreOffice saves TRUE as a formula
    reading = read(xls, unsigned.replace(results[0], bytes(8)).replace(results[1], bytes(8)), tmp_path)
    assert [gap.code for gap in reading.gaps] == ["formula_without_result"]


@pytest.mark.parametrize("module", [xlsx, xlsb, ods], ids=lambda module: module.METHOD)
def test_a_corrupted_part_gives_a_reading_or_our_own_error(tmp_path, module):
    chance = random.Random(9)
    with zipfile.ZipFile(io.BytesIO(FILES[module])) as package:
        parts = {name: package.read(name) for name in package.namelist() if name.startswith(("xl/", "content"))}
    for _ in range(120):
        name = chance.choice(sorted(parts))
        content = bytearray(parts[name])
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.choice(b'09Az"<\x00\xff')
        with contextlib.suppress(ReadError):
            assert read(module, edit(FILES[module], {name: bytes(content)}), tmp_path).pages


def test_a_corrupted_xls_gives_a_reading_or_our_own_error(tmp_path):
    chance = random.Random(9)
    for _ in range(120):
        content = bytearray(FILES[xls])
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.randrange(256)
        with contextlib.suppress(ReadError):
            assert read(xls, bytes(content), tmp_path).pages
