"""openpyxl fills a sheet as our own reader does."""

import io
from datetime import datetime

import pytest
from sheets.workbooks import build, debtors, edit, png, read

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets import xlsx, xlsx_fallback


def assorted(workbook, sheet):
    struck = workbook.add_format({"font_strikeout": True})
    sheet.write_rich_string("A1", "Fee is ", struck, "not ", "due")
    sheet.write("A2", "Paid", struck)
    sheet.write("A3", True)
    sheet.write("A4", datetime(2030, 3, 20, 9, 30), workbook.add_format({"num_format": 14}))
    sheet.write("A5", 1.5, workbook.add_format({"num_format": "[h]:mm"}))
    sheet.write_formula("A6", "=1/0", value="#DIV/0!")
    sheet.write("XFD9000", "Far\rout")
    sheet.data_validation("B2:B4", {"validate": "any", "input_title": "Rate", "input_message": "Net of tax"})
    sheet.insert_image("C3", "scan.png", {"image_data": io.BytesIO(png())})


def uncalculated(workbook, sheet):
    sheet.write_row("A1", [2, "=A1*2"])


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
@pytest.mark.parametrize("fill", [debtors, assorted, uncalculated])
def test_openpyxl_gives_the_same_pages_but_for_text_boxes(tmp_path, fill, options):
    data = build(fill, **options)
    own, fallback = read(xlsx, data, tmp_path), read(xlsx_fallback, data, tmp_path)
    for page in fallback.pages:
        assert page.method == "openpyxl"
        page.method = "xlsx"
    own.pages[0].blocks = [block for block in own.pages[0].blocks if block.text != "Excludes the Leeds site"]
    assert (fallback.pages, fallback.flags, fallback.gaps) == (own.pages, own.flags, own.gaps)
    assert [(each.place, each.data) for each in fallback.pictures] == [(each.place, each.data) for each in own.pictures]


def test_a_missing_sheet_keeps_its_page_and_is_a_gap(tmp_path):
    data = edit(build(debtors), {"xl/worksheets/sheet1.xml": None})
    reading = read(xlsx_fallback, data, tmp_path)
    assert len(reading.pages) == len(read(xlsx, data, tmp_path).pages)
    assert (reading.gaps[0].code, reading.gaps[0].pages) == ("damaged_page", [1])


def test_a_workbook_in_which_openpyxl_finds_no_sheet_is_left_to_the_next_step(tmp_path):
    with pytest.raises(ReadError):
        read(xlsx_fallback, edit(build(uncalculated), {"xl/worksheets/sheet1.xml": None}), tmp_path)
