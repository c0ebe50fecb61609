"""Untrusted text in CSV and xlsx files, written so that no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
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


def write_xlsx(sheets: Iterable[Worksheet], out: BinaryIO) -> None:
    """Strings are stored as strings, unchanged. What is past Excel's last row or column goes on further sheets."""
    import xlsxwriter

    with xlsxwriter.Workbook(out, {"in_memory": True, "nan_inf_to_errors": True, "use_zip64": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        taken = {"history"}  # Excel reserves it
        for sheet in sheets:
            rows = iter(sheet.rows)
            first = list(islice(rows, _MAX_ROWS))
            for part in chain([first], iter(lambda: list(islice(rows, _MAX_ROWS)), [])):  # noqa: B023
                for left in range(0, max(map(len, part), default=0) or 1, _MAX_COLUMNS):
                    target = workbook.add_worksheet(_sheet_name(sheet.name, taken))
                    if part is first and not left:
                        _merge(target, sheet.merged)
                    if part is first and sheet.header:
                        target.set_row(0, None, bold)
                        target.freeze_panes(1, 0)
                        target.autofilter(0, 0, len(part) - 1, len(part[0]) - 1)
                        target.set_column(0, len(part[0]) - 1, None, wrapped)
                    for row, values in enumerate(part):
                        for column, value in enumerate(values[left : left + _MAX_COLUMNS]):
                            write_cell(target, row, column, value)
                    target.autofit(400)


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
