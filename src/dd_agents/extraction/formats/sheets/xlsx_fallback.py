"""An xlsx workbook as openpyxl sees it, for when our own reader fails.

openpyxl holds every cell in memory and is many times slower, but it shares no parser with `xlsx`.
"""

import io
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import write_stylesheet
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.book import Book, DefinedName, StoredCell, put_names
from dd_agents.extraction.formats.sheets.colours import Colours, package_colours
from dd_agents.extraction.formats.sheets.conditional import Rule, apply_rules, backdrop
from dd_agents.extraction.formats.sheets.display import (
    UNKNOWN_FORMULA,
    CellValue,
    ErrorValue,
    put_print_text,
    put_value,
)
from dd_agents.extraction.formats.sheets.drawings import put_picture
from dd_agents.extraction.formats.sheets.pages import to_reading
from dd_agents.extraction.formats.sheets.sheet import Sheet, ShownCell, link_of
from dd_agents.extraction.formats.sheets.xlsx_cells import resolve_controls
from dd_agents.extraction.formats.sheets.xlsx_styles import XlsxStyles, painted_areas
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Reading, Request

METHOD = "openpyxl"


def read(request: Request) -> Reading:
    data = request.path.read_bytes()
    with Package(request.path) as package, warnings.catch_warnings(action="ignore"):  # they quote the file
        # openpyxl gives a formula or its result, never both.
        results, formulas = _load(data, data_only=True, rich_text=True), _load(data, read_only=True).wb
        if not results.wb.sheetnames:  # as in every Strict OOXML file, which the next step may read
            raise ReadError("openpyxl finds no sheets")
        names = _defined_names(results.wb)
        reading = to_reading(_sheets(results, formulas, names, _styles(results.wb, package_colours(package))), METHOD)
        put_names(reading.pages, names)
        reading.metadata = package.metadata()  # openpyxl makes up an author and dates where the file has none
    return reading


def _load(data: bytes, **options: bool) -> Any:
    """Open a workbook. What `load_workbook` does, but the reader also lists the sheets that it left out."""
    reader = ExcelReader(io.BytesIO(data), keep_links=False, **options)
    reader.read()
    return reader


def _defined_names(workbook: Any) -> list[DefinedName]:
    holders = [(None, workbook), *((each.title, each) for each in workbook.worksheets)]
    return [
        DefinedName(name, each.attr_text or "", sheet, each.comment or "")
        for sheet, holder in holders
        for name, each in holder.defined_names.items()
    ]


def _styles(workbook: Any, colours: Colours) -> XlsxStyles:
    """What the styles mean is decided in one place, so openpyxl writes out again those that it has parsed."""
    return XlsxStyles(write_stylesheet(workbook), colours, workbook.epoch.year == 1904)


def _sheets(results: Any, formulas: Any, names: list[DefinedName], styles: XlsxStyles) -> Iterator[Sheet]:
    book = Book({each.title: partial(_stored_cells, each, styles) for each in results.wb.worksheets}, names)
    for entry in results.parser.sheets:
        sheet = Sheet(resolve_controls(entry.name), entry.state != "visible")
        if entry.name not in results.wb:
            sheet.cannot_read("the cells", "damaged_page")
        elif isinstance(source := results.wb[entry.name], Worksheet):
            for cell in _stored_cells(source, styles):
                put_value(sheet, *cell)
            _put_formulas(sheet, source, formulas[entry.name])
            apply_rules(sheet, _rules(source, styles), book, styles.cells.values())
            _put_layout(sheet, source)
            _put_attached(sheet, source)
        yield sheet


def _stored_cells(source: Any, styles: XlsxStyles) -> Iterator[StoredCell]:
    for (row, column), cell in source._cells.items():  # `iter_rows` would make every empty cell between them
        if cell.value is not None:
            yield row, column, _value(cell, styles), styles.cells[cell.style_id]


def _value(cell: Any, styles: XlsxStyles) -> CellValue:
    value = cell.value
    if isinstance(value, CellRichText):
        return styles.runs(value.to_tree())
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return ErrorValue(value) if cell.data_type == "e" else resolve_controls(value)
    return float(to_excel(value, cell.parent.parent.epoch) if isinstance(value, date | time | timedelta) else value)


def _rules(source: Any, styles: XlsxStyles) -> list[Rule]:
    tables = [each.to_tree() for each in (*source.tables.values(), *source._pivots)]
    rules = styles.rules(group.to_tree() for group in source.conditional_formatting)
    return rules + [backdrop(painted_areas(table)) for table in tables]


def _put_formulas(sheet: Sheet, results: Any, source: Any) -> None:
    """Their links, and those that have no result."""
    source.reset_dimensions()  # the size that a sheet states may be wrong
    formulas = [cell for row in source.iter_rows() for cell in row if cell.data_type == "f"]
    saved = [results.cell(cell.row, cell.column) for cell in formulas]
    # Programs that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
    calculation = results.parent.calculation
    is_uncalculated = calculation and calculation.fullCalcOnLoad and all(cell.value in (0, None) for cell in saved)
    for formula, result in zip(formulas, saved, strict=True):
        place, text = (
            (formula.row, formula.column),
            formula.value if isinstance(formula.value, str) else UNKNOWN_FORMULA,
        )
        sheet.put_link(place, link_of(text[1:]))
        is_empty_text = result.value is None and result.data_type == "str"
        if not is_empty_text and (result.value is None or is_uncalculated):
            sheet.without_result.append(place)
            sheet.put_shown(place, ShownCell(text, None, []))


def _put_layout(sheet: Sheet, source: Any) -> None:
    sheet.hidden_rows = {number for number, row in source.row_dimensions.items() if row.hidden or row.height == 0}
    for columns in source.column_dimensions.values():
        if columns.hidden or columns.width == 0:
            sheet.hide_columns(columns.min, columns.max)
    sheet.merged = sorted((each.min_row, each.min_col, each.max_row, each.max_col) for each in source.merged_cells)


def _put_attached(sheet: Sheet, source: Any) -> None:
    """What is not in a cell: input prompts, print headers, links, comments and pictures."""
    for rule in source.data_validations.dataValidation:
        if rule.prompt:
            sheet.put_prompt(str(rule.sqref), resolve_controls(f"{rule.promptTitle or ''}\n{rule.prompt}"))
    for pages in ("odd", "even", "first"):
        for place in ("Header", "Footer"):
            put_print_text(sheet, place.lower(), resolve_controls(str(getattr(source, pages + place) or "")))
    for position, cell in source._cells.items():
        if link := cell.hyperlink:
            place = f"#{link.location}" if link.location else ""
            sheet.put_link(position, (link.target or "") + place, link.tooltip or "")
        if cell.comment:
            sheet.comment(position, resolve_controls(cell.comment.text), cell.comment.author)
    for image in source._images:
        corner = getattr(image.anchor, "_from", None)  # a picture may be fixed to the page, and not to a cell
        put_picture(sheet, image._data(), (corner.row + 1, corner.col + 1) if corner else None)
