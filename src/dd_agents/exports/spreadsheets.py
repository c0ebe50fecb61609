"""Untrusted text in CSV and xlsx files, written so that no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, BinaryIO, NamedTuple

from dd_agents.model import Merge
from dd_agents.model.amounts import CURRENCY_SIGNS, GROUP_MARKS

CellValue = str | int | float | bool | None

_FORMULA = re.compile(r"[\s\x00-\x1f\u200b\ufeff]*[-=+@＝＋－＠]|[\t\r]")
# Far narrower than an amount may be, since nothing that it lets through may run as a formula.
_NUMBER = re.compile(
    rf"[-+]?[{CURRENCY_SIGNS}]? ?[0-9][0-9{GROUP_MARKS} \xa0\u202f]*(?:[Ee][-+]?[0-9]+)?[%{CURRENCY_SIGNS}]?|-+"
)
# Where Excel divides at semicolons, each one starts a cell, whatever the quoting.
_AFTER_SEMICOLON = re.compile(r';(?="*[-=+@])')

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_CHARS = 32_767
_MAX_NAME_CHARS = 31
_UNFITTED_WIDTH = 18  # characters
_CUT_NOTICE = " [cut: the rest does not fit in a cell]"


class Worksheet(NamedTuple):
    name: str  # made legal and distinct when written
    rows: Iterable[Sequence[CellValue]]
    merged: Sequence[Merge] = ()
    header: bool = False  # the first row is bold, stays in view and has filters


def csv_cell(value: CellValue) -> str:
    """Text that a spreadsheet would run gets an apostrophe before it. Signed numbers stay as they are."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        value = "'" + value
    return _AFTER_SEMICOLON.sub(";'", value) if ";" in value else value


def write_csv(rows: Iterable[Sequence[CellValue]], out: BinaryIO) -> None:
    """UTF-8 with a byte order mark, without which Excel reads it as a legacy code page."""
    text = io.TextIOWrapper(out, "utf-8-sig", "replace", newline="")
    try:
        csv.writer(text).writerows(map(csv_cell, row) for row in rows)
    finally:
        text.detach()


def write_xlsx(sheets: Iterable[Worksheet], out: BinaryIO, scratch: str | None = None) -> None:
    """Strings are stored as strings, unchanged. What is past Excel's last row or column goes on further sheets.

    With a `scratch` folder the rows wait there and not in memory, but columns cannot be fitted to them.
    """
    import xlsxwriter

    holding = {"constant_memory": True, "tmpdir": scratch} if scratch else {"in_memory": True}
    with xlsxwriter.Workbook(out, {**holding, "nan_inf_to_errors": True, "use_zip64": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        taken = {"history"}  # Excel reserves it

        def add(name: str) -> Any:
            return workbook.add_worksheet(_sheet_name(name, taken))

        for sheet in sheets:
            first = add(sheet.name)
            _merge(first, sheet.merged)
            _write_rows(sheet.rows, first, partial(add, sheet.name))
            if sheet.header:
                first.set_row(0, None, bold)
                first.freeze_panes(1, 0)
                first.autofilter(0, 0, first.dim_rowmax, first.dim_colmax)
                first.set_column(0, first.dim_colmax, None, wrapped)
        for target in workbook.worksheets():
            if scratch:
                target.set_column(0, target.dim_colmax or 0, _UNFITTED_WIDTH)
            else:
                target.autofit(400)


def _write_rows(rows: Iterable[Sequence[CellValue]], first: Any, add_worksheet: Callable[[], Any]) -> None:
    side_by_side = [first]
    for number, values in enumerate(rows):
        row = number % _MAX_ROWS
        if number and not row:
            side_by_side = [add_worksheet()]
        while len(values) > len(side_by_side) * _MAX_COLUMNS:
            side_by_side.append(add_worksheet())
        for column, value in enumerate(values):
            write_cell(side_by_side[column // _MAX_COLUMNS], row, column % _MAX_COLUMNS, value)


def _sheet_name(wanted: str, taken: set[str]) -> str:
    stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", wanted).strip() or "Sheet"
    suffixes = chain([""], (f" ({number})" for number in count(2)))
    names = (stem[: _MAX_NAME_CHARS - len(suffix)] + suffix for suffix in suffixes)
    name = next(name for name in names if name.lower() not in taken)
    taken.add(name.lower())
    return name


def _merge(target: Any, merges: Sequence[Merge]) -> None:
    from xlsxwriter.exceptions import OverlappingRange

    for merge in merges:
        if merge.rows * merge.columns > 1:
            try:
                target.merge_range(
                    merge.row, merge.column, merge.row + merge.rows - 1, merge.column + merge.columns - 1, ""
                )
            except OverlappingRange:
                continue  # Excel refuses a file that has one; the cells keep their text


def write_cell(target: Any, row: int, column: int, value: CellValue, look: Any = None) -> None:
    """Text stays text. `look` is a format of the workbook."""
    if not isinstance(value, str):
        target.write(row, column, value, look)
        return
    if len(value) > _MAX_CELL_CHARS:
        value = value[: _MAX_CELL_CHARS - len(_CUT_NOTICE)] + _CUT_NOTICE
    if value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as XML.
        target.write_rich_string(row, column, value[0], value[1], value[2:], *filter(None, [look]))
    elif value:
        target.write_string(row, column, value, look)
    elif look:
        target.write_blank(row, column, None, look)
