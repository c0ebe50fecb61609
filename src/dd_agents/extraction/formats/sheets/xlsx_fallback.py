"""An xlsx workbook as openpyxl sees it, for when our own reader fails.

openpyxl holds every cell in memory and is many times slower, but it shares no parsing with `xlsx`.
"""

import io
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.display import (
    BOOLEANS,
    UNKNOWN_FORMULA,
    CellStyle,
    put_print_text,
    put_value,
)
from dd_agents.extraction.formats.sheets.drawings import put_picture
from dd_agents.extraction.formats.sheets.sheet import Sheet, to_reading
from dd_agents.extraction.formats.sheets.xlsx_cells import resolve_controls
from dd_agents.extraction.number_format.codes import BUILT_IN, compile_format
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Reading, Request

METHOD = "openpyxl"


def read(request: Request) -> Reading:
    with warnings.catch_warnings(action="ignore"):  # openpyxl's warnings quote the file
        reading = to_reading(_sheets(request.path.read_bytes()), METHOD)
    with Package(request.path) as package:
        reading.metadata = package.metadata()  # openpyxl makes up an author and dates where the file has none
    return reading


def _load(data: bytes, **options: bool) -> Any:
    """Open a workbook. What `load_workbook` does, but the reader also lists the sheets that it left out."""
    reader = ExcelReader(io.BytesIO(data), keep_links=False, **options)
    reader.read()
    return reader


def _sheets(data: bytes) -> Iterator[Sheet]:
    # openpyxl gives a formula or its result, never both.
    results, formulas = _load(data, data_only=True, rich_text=True), _load(data, read_only=True).wb
    if not results.wb.sheetnames:  # as in every Strict OOXML file, which the next step may read
        raise ReadError("openpyxl finds no sheets")
    for entry in results.parser.sheets:
        sheet = Sheet(resolve_controls(entry.name), entry.state != "visible")
        if entry.name not in results.wb:
            sheet.cannot_read("the cells", "damaged_page")
        elif isinstance(source := results.wb[entry.name], Worksheet):
            _put_cells(sheet, source)
            _put_formulas_without_result(sheet, source, formulas[entry.name])
            _put_layout(sheet, source)
            _put_attached(sheet, source)
        yield sheet


def _put_cells(sheet: Sheet, source: Any) -> None:
    epoch = source.parent.epoch
    styles: dict[int, CellStyle] = {}
    for (row, column), cell in source._cells.items():  # `iter_rows` would make every empty cell between them
        value = cell.value
        if value is None:
            continue
        if cell.style_id not in styles:
            styles[cell.style_id] = _style(cell, date1904=epoch.year == 1904)
        style = styles[cell.style_id]
        if isinstance(value, CellRichText):
            sheet.put_runs((row, column), [_run(piece, style) for piece in value])
        elif isinstance(value, bool):
            sheet.put(row, column, BOOLEANS[value])
        elif isinstance(value, str):
            put_value(sheet, row, column, resolve_controls(value), style)
        else:
            number = to_excel(value, epoch) if isinstance(value, date | time | timedelta) else value
            put_value(sheet, row, column, float(number), style)


def _style(cell: Any, date1904: bool) -> CellStyle:
    """How a cell is shown. A built-in format is looked up by its number, since openpyxl has only the American ones."""
    code = BUILT_IN.get(cell._style.numFmtId, cell.number_format)
    return CellStyle(compile_format(code, date1904), bool(cell.font.strike))


def _run(piece: Any, style: CellStyle) -> tuple[str, bool]:
    is_struck = bool(piece.font and piece.font.strike) if isinstance(piece, TextBlock) else style.struck
    return resolve_controls(str(piece)), is_struck


def _put_formulas_without_result(sheet: Sheet, results: Any, source: Any) -> None:
    source.reset_dimensions()  # the size that a sheet states may be wrong
    formulas = [cell for row in source.iter_rows() for cell in row if cell.data_type == "f"]
    saved = [results.cell(cell.row, cell.column) for cell in formulas]
    # Programs that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
    calculation = results.parent.calculation
    is_uncalculated = calculation and calculation.fullCalcOnLoad and all(cell.value in (0, None) for cell in saved)
    for formula, result in zip(formulas, saved, strict=True):
        is_empty_text = result.value is None and result.data_type == "str"
        if not is_empty_text and (result.value is None or is_uncalculated):
            sheet.without_result.append((formula.row, formula.column))
            sheet.put(formula.row, formula.column, formula.value if isinstance(formula.value, str) else UNKNOWN_FORMULA)


def _put_layout(sheet: Sheet, source: Any) -> None:
    sheet.hidden_rows = {number for number, row in source.row_dimensions.items() if row.hidden or row.height == 0}
    for columns in source.column_dimensions.values():
        if columns.hidden or columns.width == 0:
            sheet.hide_columns(columns.min, columns.max)
    sheet.merged = sorted((each.min_row, each.min_col, each.max_row, each.max_col) for each in source.merged_cells)


def _put_attached(sheet: Sheet, source: Any) -> None:
    """What is not in a cell: input prompts, print headers, comments and pictures."""
    for rule in source.data_validations.dataValidation:
        if rule.prompt:
            sheet.put_prompt(str(rule.sqref), resolve_controls(f"{rule.promptTitle or ''}\n{rule.prompt}"))
    for pages in ("odd", "even", "first"):
        for place in ("Header", "Footer"):
            put_print_text(sheet, place.lower(), resolve_controls(str(getattr(source, pages + place) or "")))
    for position, cell in source._cells.items():
        if cell.comment:
            sheet.comment(position, resolve_controls(cell.comment.text), cell.comment.author)
    for image in source._images:
        corner = getattr(image.anchor, "_from", None)  # a picture may be fixed to the page, and not to a cell
        put_picture(sheet, image._data(), (corner.row + 1, corner.col + 1) if corner else None)
