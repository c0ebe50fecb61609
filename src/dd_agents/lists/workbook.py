"""A report as a workbook to work in: a sheet for each grid, with frozen headings, filters and wrapped text."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import xlsxwriter

from dd_agents.exports.captions import printable
from dd_agents.exports.spreadsheets import write_cell
from dd_agents.lists.report import Column, Field, Grid, Report, Tone

_FONT = {"font_name": "Calibri", "font_size": 10}
_CELL = {**_FONT, "text_wrap": True, "valign": "top", "border": 1, "border_color": "#D0D5DD", "num_format": "@"}
_HEADING = {**_CELL, "bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3864", "valign": "vcenter"}
_TONES: dict[Tone, dict[str, str]] = {
    "plain": {},
    "marked": {"bg_color": "#E8F0FB"},
    "faint": {"font_color": "#667085"},
    "warning": {"bg_color": "#FFF2CC"},
}
_HEADING_ROW = 2  # under the title and the notes
_LINE_POINTS = 13.5
_NOTES_WIDTH = 150  # characters: no more than a laptop shows at once
_PRINTED_WIDTH = 260  # characters: as many as stay legible across a page
_A4, _MARGIN_INCHES = 9, 0.4
_TALLEST_ROW = 409  # points, Excel's limit
_FILLED = 0.95  # of a column's width, since a line breaks before its last word


def write_workbook(report: Report, out: BinaryIO) -> None:
    with xlsxwriter.Workbook(out, {"in_memory": True, "use_zip64": True}) as workbook:
        writer = _Writer(workbook)
        for grid in report.grids:
            writer.add(grid, report.title, report.notes if grid is report.grids[0] else ())


def _height(fields: Sequence[Field], columns: Sequence[Column]) -> float:
    """Not every program fits a row to its wrapped text by itself."""

    def lines(field: Field, column: Column) -> int:
        text = "\n".join([field.text, *(part for quote in field.quotes for part in quote)])
        return sum(int(len(line) / (_FILLED * column.width)) + 1 for line in text.split("\n"))

    return min(_TALLEST_ROW, _LINE_POINTS * max(map(lines, fields, columns)) + 3)


class _Writer:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._cells = {tone: workbook.add_format(_CELL | look) for tone, look in _TONES.items()}
        self._heading = workbook.add_format(_HEADING)
        self._title = workbook.add_format({**_FONT, "bold": True, "font_size": 14})
        self._notes = workbook.add_format({**_FONT, "text_wrap": True, "valign": "top"})
        self._bold = workbook.add_format({**_FONT, "bold": True})
        self._place = workbook.add_format({**_FONT, "font_color": "#2353C4"})
        self._quote = workbook.add_format(_FONT)

    def add(self, grid: Grid, title: str, notes: Sequence[str]) -> None:
        sheet = self._workbook.add_worksheet(grid.name)
        write_cell(sheet, 0, 0, printable(title), self._title)
        self._add_notes(sheet, grid, printable(" ".join(notes)))
        sheet.set_row(_HEADING_ROW, 2 * _LINE_POINTS)
        for index, column in enumerate(grid.columns):
            sheet.set_column(index, index, column.width)
            write_cell(sheet, _HEADING_ROW, index, printable(column.title), self._heading)
        for row, fields in enumerate(grid.rows, _HEADING_ROW + 1):
            sheet.set_row(row, _height(fields, grid.columns))
            for index in range(len(grid.columns)):
                self._add_field(sheet, row, index, fields[index] if index < len(fields) else Field())
        sheet.freeze_panes(_HEADING_ROW + 1, 1)
        sheet.autofilter(_HEADING_ROW, 0, _HEADING_ROW + len(grid.rows), len(grid.columns) - 1)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_paper(_A4)
        sheet.set_margins(*[_MARGIN_INCHES] * 4)
        sheet.fit_to_pages(sum(column.width for column in grid.columns) // _PRINTED_WIDTH + 1, 0)
        sheet.repeat_columns(0)
        sheet.repeat_rows(_HEADING_ROW)

    def _add_notes(self, sheet: Any, grid: Grid, notes: str) -> None:
        """Over as many columns as are in sight. No program fits the height of merged cells by itself."""
        if not notes:
            return
        last, width = 1, grid.columns[0].width + grid.columns[1].width
        while last + 1 < len(grid.columns) and width + grid.columns[last + 1].width <= _NOTES_WIDTH:
            last += 1
            width += grid.columns[last].width
        sheet.merge_range(1, 0, 1, last, "", self._notes)
        write_cell(sheet, 1, 0, notes, self._notes)
        sheet.set_row(1, _LINE_POINTS * (len(notes) // width + 1) + 4)

    def _add_field(self, sheet: Any, row: int, column: int, field: Field) -> None:
        if not field.quotes:
            write_cell(sheet, row, column, printable(field.text), self._cells[field.tone])
            return
        runs = [self._bold, printable(field.text)] if field.text else []
        for place, text in field.quotes:
            runs += [self._place, "\n" * bool(runs) + printable(place), self._quote, f"\n{printable(text)}"]
        sheet.write_rich_string(row, column, *runs, self._cells[field.tone])
