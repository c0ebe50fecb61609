"""A sheet as the readers fill it, and the page that it becomes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.damage import BAD_DATA
from dd_agents.extraction.reader import Picture, Reading
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Block, Flag, Gap, Merge, Page, Table, make_gap, rows_text

RowColumn = tuple[int, int]
"""Row and column, both from 1."""
Area = tuple[int, int, int, int]
"""Top, left, bottom and right, from 1 and inclusive."""
TextPieces = list[tuple[str, bool]]
"""The pieces of a cell's text, and whether each is struck out."""

_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")
MAX_COLUMNS = 16_384
_BLOCK_CELLS = 1000
# A grid may have this many slots, and beyond that only so many for each filled cell.
_FREE_SLOTS = 20_000
_SLOTS_PER_CELL = 20
_NAMED_IN_FULL = 8


@cache
def column_letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    return (column_number(letters[:-1]) * 26 if letters[1:] else 0) + ord(letters[-1].upper()) - ord("A") + 1


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def parse_area(reference: str) -> Area | None:
    """The area that a reference such as `B2:D4` or `B2` names; None for anything else."""
    corners = _ADDRESS.findall(reference)
    if not corners:
        return None
    (left, top), (right, bottom) = corners[0], corners[-1]
    return int(top), column_number(left), int(bottom), column_number(right)


@dataclass
class Sheet:
    name: str | None = None
    hidden: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)  # the filled cells as displayed, by row and column
    exact_values: dict[str, str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    blanked: dict[RowColumn, str] = field(default_factory=dict)  # values whose number format shows nothing
    struck: list[RowColumn] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    without_result: list[RowColumn] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # what is not in a cell: comments, text boxes, print headers
    tables: list[Table] = field(default_factory=list)  # those that `blocks` refer to
    pictures: list[Picture] = field(default_factory=list)  # their page and position are set later
    faults: list[ReadError] = field(default_factory=list)  # their reasons may hold "{pages}"

    def put(self, row: int, column: int, text: str) -> None:
        if text := text.strip():
            self.rows.setdefault(row, {})[column] = text

    def put_runs(self, cell: RowColumn, runs: TextPieces) -> None:
        """Fill a cell whose text is partly struck out.

        Words struck out of a cell are a deletion. A cell that is all struck out stays: it may only be ticked off.
        """
        live = re.sub(" +", " ", "".join(text for text, is_struck in runs if not is_struck)).strip()
        cuts = ["".join(text for text, _ in group) for is_struck, group in groupby(runs, itemgetter(1)) if is_struck]
        cuts = list(filter(None, map(str.strip, cuts)))
        self.put(*cell, live or " ".join(cuts))
        if live:
            self.blocks += [Block(text, layer="deleted", place=address(*cell), anchor=live) for text in cuts]
        elif cuts:
            self.struck.append(cell)

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(max(first, 1), min(last, MAX_COLUMNS) + 1))

    def comment(self, cell: RowColumn, text: str, author: str | None = None, date: str | None = None) -> None:
        """Add a cell's comment. Call it once the cells are in, so that the comment is tied to its cell's text."""
        if text := text.strip():
            anchor = self.rows.get(cell[0], {}).get(cell[1])
            self.blocks.append(
                Block(text, layer="comment", place=address(*cell), author=author or None, date=date, anchor=anchor)
            )

    def put_prompt(self, areas: str, text: str) -> None:
        """The note that pops up when a cell of `areas`, such as `B2:B9 D2`, is selected."""
        if text := text.strip():
            self.blocks.append(Block(text, layer="note", place=areas.partition(" ")[0] or None))

    def put_furniture(self, place: str, text: str) -> None:
        """Add a print header or footer once, though first, odd and even pages may each repeat it."""
        block = Block(text.strip(), layer="furniture", place=place)
        if block.text and block not in self.blocks:
            self.blocks.append(block)

    def put_control(self, cell: RowColumn | None, label: str, ticked: bool | None) -> None:
        box = "" if ticked is None else tick_box(ticked)
        if text := f"{box}{label}".strip():
            self.blocks.append(Block(text, layer="form", place=address(*cell) if cell else None))

    @contextmanager
    def reading(self, what: str, code: str = "unread_content") -> Iterator[None]:
        """Damage met inside the block costs only the rest of `what`."""
        try:
            yield
        except (ReadError, *BAD_DATA) as error:
            if isinstance(error, ReadError) and error.final:
                raise
            self.cannot_read(what, code)

    def cannot_read(self, what: str, code: str = "unread_content") -> None:
        self.faults.append(ReadError(f"{what} on {{pages}} could not be read", code))


def to_reading(sheets: Iterable[Sheet], method: str) -> Reading:
    """A page for each sheet. Sheets may be made one by one, and each is let go before the next."""
    reading = Reading()
    for number, sheet in enumerate(sheets, 1):
        page = _page(sheet, number, method)
        reading.pages.append(page)
        reading.pictures += [replace(each, page=number, position=len(page.blocks)) for each in sheet.pictures]
        reading.gaps += _gaps(sheet, number)
        if detail := _hidden_cells(sheet):
            reading.flags.append(Flag("hidden_cells", [number], detail))
        if detail := _name("struck-out cell", [address(*cell) for cell in sheet.struck]):
            reading.flags.append(Flag("tracked_changes", [number], detail))
    if not reading.pages:
        raise ReadError("the workbook has no sheets")
    return reading


def _page(sheet: Sheet, number: int, method: str) -> Page:
    page = Page(number, "sheet", method, label=sheet.name, hidden=sheet.hidden)
    if sheet.name:
        page.blocks.append(Block(sheet.name, "heading", level=1, place="sheet name"))
    for numbers, columns in _grids(sheet.rows):
        table = Table(
            [list(map(sheet.rows[row].get, columns)) for row in numbers],
            merged=list(_merges(sheet.merged, numbers, columns)),
            row_numbers=numbers,
            column_letters=list(map(column_letters, columns)),
            hidden_columns=[index for index, column in enumerate(columns) if column in sheet.hidden_columns],
        )
        page.blocks += _table_blocks(table, len(page.tables), sheet.hidden_rows)
        page.tables.append(table)
    _share_exact_values(sheet.exact_values, page.tables)
    for (row, column), value in sheet.blanked.items():
        row_title = next(iter(sheet.rows.get(row, {}).values()), None)
        page.blocks.append(Block(value, layer="hidden", place=address(row, column), anchor=row_title))
    for block in sheet.blocks:
        if block.table is not None:
            block.table += len(page.tables)
    page.blocks += sheet.blocks
    page.tables += sheet.tables
    return page


def _grids(rows: dict[int, dict[int, str]]) -> Iterator[tuple[list[int], list[int]]]:
    """The filled rows and columns: one grid, or several where cells are so scattered that one would be mostly air."""
    numbers = sorted(number for number, cells in rows.items() if cells)
    pending = [numbers] if numbers else []
    free_slots = _FREE_SLOTS
    while pending:
        numbers = pending.pop()
        cells = [rows[number] for number in numbers]
        columns = set[int]().union(*cells)
        if len(numbers) * len(columns) <= free_slots + _SLOTS_PER_CELL * sum(map(len, cells)):
            yield numbers, sorted(columns)
        else:
            free_slots = 0
            middle = len(numbers) // 2
            pending += [numbers[middle:], numbers[:middle]]


def _merges(areas: list[Area], numbers: list[int], columns: list[int]) -> Iterator[Merge]:
    """Merged areas in the terms of a grid that lacks the empty rows and columns."""
    for top, left, bottom, right in areas:
        row, column = bisect_left(numbers, top), bisect_left(columns, left)
        height, width = bisect_right(numbers, bottom) - row, bisect_right(columns, right) - column
        if min(height, width) > 0 and height * width > 1 and (numbers[row], columns[column]) == (top, left):
            yield Merge(row, column, height, width)


def _table_blocks(table: Table, index: int, hidden_rows: set[int]) -> Iterator[Block]:
    step = max(1, _BLOCK_CELLS // len(table.column_letters))
    left, right = table.column_letters[0], table.column_letters[-1]
    start = 0
    for hidden, run in groupby(table.row_numbers, hidden_rows.__contains__):
        end = start + len(list(run))
        for first in range(start, end, step):
            stop = min(first + step, end)
            yield Block(
                rows_text(table.rows[first:stop]),
                "table",
                "hidden" if hidden else "body",
                place=f"{left}{table.row_numbers[first]}:{right}{table.row_numbers[stop - 1]}",
                table=index,
                first_row=first,
            )
        start = end


def _share_exact_values(values: dict[str, str], tables: list[Table]) -> None:
    if len(tables) == 1:
        tables[0].exact_values = values
        return
    last_rows = [table.row_numbers[-1] for table in tables]
    for name, value in values.items():
        if area := parse_area(name):
            tables[bisect_left(last_rows, area[0])].exact_values[name] = value


def _gaps(sheet: Sheet, number: int) -> list[Gap]:
    faults = dict.fromkeys((fault.code, fault.reason) for fault in sheet.faults)
    gaps = [make_gap(code, reason, [number]) for code, reason in faults]
    if sheet.without_result:
        cells = _name("cell", [address(*cell) for cell in sheet.without_result])
        reason = f"no result was saved for the formula in {cells} on {{pages}}"
        gaps.append(make_gap("formula_without_result", reason, [number]))
    return gaps


def _hidden_cells(sheet: Sheet) -> str:
    """Which filled cells a reader of the sheet does not see."""
    rows = sorted(row for row in sheet.hidden_rows if sheet.rows.get(row))
    columns = sheet.hidden_columns and sheet.hidden_columns & set[int]().union(*sheet.rows.values())
    parts = [
        _name("hidden row", list(map(str, rows))),
        _name("hidden column", list(map(column_letters, sorted(columns)))),
        _name("blanked cell", [address(*cell) for cell in sheet.blanked]),
    ]
    return "; ".join(filter(None, parts))


def _name(noun: str, items: list[str]) -> str:
    if len(items) <= 1:
        return f"{noun} {items[0]}" if items else ""
    more = f" and {len(items) - _NAMED_IN_FULL:,} more" if len(items) > _NAMED_IN_FULL else ""
    return f"{noun}s {', '.join(items[:_NAMED_IN_FULL])}{more}"
