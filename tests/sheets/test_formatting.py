"""What a cell's font, fill and conditional formats make it say, in every format that can hold them."""

import contextlib
import io
import random
import re
import zipfile
from pathlib import Path

import pytest
from sheets.formatted_xlsb import formatted_xlsb
from sheets.workbooks import build, edit, formatted, on_layer, png, read

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets import ods, xls, xlsb, xlsx, xlsx_fallback
from dd_agents.extraction.formats.single_file_xml.excel_2003 import to_xlsx
from dd_agents.extraction.formats.single_file_xml.excel_2003_styles import a1_formula
from dd_agents.extraction.packages.zip_package import parse_xml
from dd_agents.model import Change

HERE = Path(__file__).parent
ODS = (HERE / "formatted.ods").read_bytes()


def without_libreoffices_rules(xml):
    return re.sub("<calcext:conditional-formats>.*</calcext:conditional-formats>", "", xml)


FILES = {
    "xlsx": (xlsx, build(formatted)),
    "openpyxl": (xlsx_fallback, build(formatted)),
    "xlsb": (xlsb, formatted_xlsb()),
    "xls": (xls, (HERE / "formatted.xls").read_bytes()),
    "ods": (ods, ODS),
    "standard ods": (ods, edit(ODS, {"content.xml": without_libreoffices_rules})),
    "xml": (xlsx, to_xlsx(parse_xml((HERE / "formatted.xml").read_bytes()))),
}


@pytest.fixture(params=FILES)
def format(request):
    return request.param


@pytest.fixture
def reading(format, tmp_path):
    reading = read(*FILES[format], tmp_path)
    assert not reading.gaps
    return reading


def cells(page):
    [table] = page.tables
    rows = zip(table.row_numbers, table.rows, strict=True)
    return {f"{c}{r}": text for r, row in rows for c, text in zip(table.column_letters, row, strict=True) if text}


def test_a_raised_mark_is_no_digit_of_the_amount(reading, format):
    shown = cells(reading.pages[0])
    assert (shown["A1"], shown["C1"]) == ("Net debt 1,771,600¹", "1500")
    assert shown["B1"] == ("2" if format in ("xls", "ods", "standard ods") else "²")  # LibreOffice raises no whole cell


def test_symbol_fonts_read_as_they_print(reading):
    assert reading.pages[0].tables[0].rows[1] == ["Leverage ≤ 3.5", "✓", "✗"]


def test_struck_words_and_cells_are_not_live(reading):
    page = reading.pages[0]
    assert cells(page)["A3"] == "Fee is due"
    assert sorted(on_layer(page, "deleted")) == [("A3", "not"), ("B3:C3", "Lost contract\t800"), ("C8", "closed")]
    assert "Lost" not in page.text
    position = page.blocks[1].text.index("due")
    assert page.blocks[1].changes == [Change("deletion", position, position, "not")]


def test_what_has_the_colour_of_its_background_is_hidden(reading):
    page = reading.pages[0]
    assert sorted(on_layer(page, "hidden")) == [
        ("A3", "unless waived"),
        ("A8:B8", "Leeds\t200"),
        ("B4:C4", "Side letter\t950"),
        ("C5", "-70"),
    ]
    assert [cells(page).get(cell) for cell in ("A4", "B4", "A7", "B7", "B9")] == ["Heading", None, "Leeds", "10", "30"]
    assert [flag.detail for flag in reading.flags] == ["blanked cells B4, C4, C5, A8, B8; hidden words in cell A3"]


def test_a_loss_that_is_only_red_has_a_minus(reading):
    assert cells(reading.pages[0])["B5"] == "-1,475,950"


def test_a_conditional_number_format_counts_where_it_holds(reading, format):
    # LibreOffice saves none in xls, and Excel 2003 XML cannot hold one, so that file has USD outright.
    assert reading.pages[0].tables[0].rows[5] == ["Price", "EUR 5,200" if format == "xls" else "USD 5,200", "EUR 6,100"]


def test_links_names_and_alt_text_are_kept_apart(reading, format):
    first, second = reading.pages
    # LibreOffice saves no description in xls, openpyxl reads none, and Excel 2003 XML has no pictures.
    described = [] if format in ("xls", "openpyxl", "xml") else [("E2 > alt text", "Map of the Leeds site")]
    assert sorted(on_layer(first, "unprinted")) == [
        ("A10 > link", "https://files.example/side-letter-7"),
        ("B10 > link", "https://files.example/lease"),
        *described,
        ("defined name", "Walk_away_price = 41000000"),
    ]
    assert next(block.anchor for block in first.blocks if block.place == "A10 > link") == "Terms"
    assert on_layer(second, "unprinted") == [("defined name", "Currency = Inputs!$B$1")]


@pytest.mark.parametrize("format", ["xlsx", "xlsb", "ods"])
def test_corrupted_formatting_gives_a_reading_or_our_own_error(tmp_path, format):
    module, data = FILES[format]
    chance = random.Random(4)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = {
            name: package.read(name)
            for name in package.namelist()
            if re.search("(styles|sheet1|book|content).xml$", name)
        }
    for _ in range(100):
        name = chance.choice(sorted(parts))
        content = bytearray(parts[name])
        content[chance.randrange(len(content))] = chance.choice(b"09Az-$(\xff")
        with contextlib.suppress(ReadError):
            assert read(module, edit(data, {name: bytes(content)}), tmp_path).pages


def white(workbook):
    return workbook.add_format({"font_color": "white"})


def in_a_table(workbook, sheet):
    sheet.add_table("A1:A3", {"columns": [{"header": "Seen", "header_format": white(workbook)}]})
    sheet.write("A2", "Unseen", white(workbook))


def on_a_picture(workbook, sheet):
    sheet.set_background(io.BytesIO(png()))
    sheet.write("A1", "Seen", white(workbook))


def on_a_colour_scale(workbook, sheet):
    sheet.write_column("A1", ["Seen", "Unseen"], white(workbook))
    sheet.conditional_format("A1", {"type": "2_color_scale"})


def by_theme_and_pattern(workbook, sheet):
    sheet.write("A1", "Seen", workbook.add_format({"font_color": "white", "pattern": 3}))
    sheet.write("A2", "Unseen", workbook.add_format({"bg_color": "black"}))


@pytest.mark.parametrize("module", [xlsx, xlsx_fallback])
@pytest.mark.parametrize("fill", [in_a_table, on_a_picture, on_a_colour_scale, by_theme_and_pattern])
def test_white_text_is_hidden_only_if_nothing_may_lie_behind_it(tmp_path, module, fill):
    if (module, fill) == (xlsx_fallback, on_a_picture):
        pytest.skip("openpyxl does not see a sheet's background")
    page = read(module, build(fill), tmp_path).pages[0]
    assert cells(page) == {"A1": "Seen"}
    assert on_layer(page, "hidden") == ([] if fill is on_a_picture else [("A2", "Unseen")])


@pytest.mark.parametrize(
    ("colour", "is_seen"),
    [('theme="0"', False), ('theme="0" tint="-0.25"', True), ('theme="4" tint="1"', False), ('indexed="9"', False)],
)
def test_theme_and_palette_colours_are_resolved(tmp_path, colour, is_seen):
    data = build(lambda workbook, sheet: sheet.write("A1", "Text", white(workbook)))
    data = edit(data, {"xl/styles.xml": lambda xml: xml.replace('rgb="FFFFFFFF"', colour)})
    assert bool(read(xlsx, data, tmp_path).pages[0].tables) == is_seen


def test_an_ods_cells_own_colour_outranks_an_automatic_one_that_it_inherits(tmp_path):
    data = edit(
        ODS, {"styles.xml": lambda xml: xml.replace('fo:color="#000000"', 'style:use-window-font-color="true"')}
    )
    assert ("B4:C4", "Side letter\t950") in on_layer(read(ods, data, tmp_path).pages[0], "hidden")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mark_in_cell", "1,771,600¹"),
        ("red_negative", "Result for the year\t-1,475,950"),
        ("symbol_font", "Loan from Marrholt Freight Limited\t✗\t✗"),
        ("currency_switch", "Price\tUSD 5,200"),
    ],
)
def test_files_that_are_easily_misread(tmp_path, name, text):
    reading = read(xlsx, (HERE / f"misreads/{name}.xlsx").read_bytes(), tmp_path)
    assert (text in reading.pages[0].text, reading.gaps) == (True, [])


def test_a_text_box_has_runs_too(tmp_path):
    data = build(lambda _, sheet: sheet.insert_textbox("B2", "Old terms"))
    data = edit(data, {"xl/drawings/drawing1.xml": lambda xml: xml.replace("<a:rPr ", '<a:rPr strike="sngStrike" ')})
    assert on_layer(read(xlsx, data, tmp_path).pages[0], "deleted") == [("B2", "Old terms")]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('RC[-1]&"RC"=R1C', 'B3&"RC"=C$1'),
        ("=SUM('R 1'!C2,R[1]:R9,ROUND(R2C2:RC,0))", "SUM('R 1'!$B:$B,4:$9,ROUND($B$2:C3,0))"),
    ],
)
def test_references_by_number_become_addresses(formula, expected):
    assert a1_formula(formula, (3, 3)) == expected
