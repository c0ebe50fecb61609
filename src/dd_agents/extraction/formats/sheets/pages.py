"""The page that a sheet becomes, with its tables, flags and gaps."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from typing import cast

from msgspec.structs import replace

from dd_agents.errors import ReadError
from dd_agents.extraction.flow.unprinted import link_aside
from dd_agents.extraction.formats.sheets.overflow import Overflow, PackedRows
from dd_agents.extraction.formats.sheets.sheet import (
    Area,
    RowColumn,
    SetAside,
    Sheet,
    address,
    column_letters,
    packed_if_many,
)
from dd_agents.extraction.reader import MoreRows, Reading
from dd_agents.model import Block, Change, Flag, Gap, Merge, Page, Table, make_gap, rows_text
from dd_agents.model.packing import pack
from dd_agents.model.pieces import SheetPiece, TableCutter, decode_piece, runs_of

BLOCK_CELLS = 1000
# A grid may have this many slots, and beyond that only so many for each filled cell.
_FREE_SLOTS = 20_000
_SLOTS_PER_CELL = 20
_NAMED_IN_FULL = 8

_Deletions = dict[int, dict[str, list[SetAside]]]
"""The words that are struck out of cells which keep others, by row number and column letters."""


def to_reading(sheets: Iterable[Sheet], method: str) -> Reading:
    """A page for each sheet. Sheets may be made one by one, and each is let go before the next."""
    reading, waiting = Reading(), Overflow()
    for sheet in packed_if_many(sheets):
        number = len(reading.pages) + 1
        page, more_rows = page_of(sheet, number, method, waiting=waiting)
        reading.pages.append(page)
        reading.more_rows |= {number: more_rows} if more_rows else {}
        reading.pictures += [replace(each, page=number, position=len(page.blocks)) for each in sheet.pictures]
        reading.gaps += _gaps(sheet, number)
        if detail := _hidden_cells(sheet):
            reading.flags.append(Flag("hidden_cells", [number], detail))
        del sheet
    if not reading.pages:
        raise ReadError("the workbook has no sheets")
    return reading


def page_of(
    sheet: Sheet, number: int, method: str, all_columns: list[int] | None = None, waiting: Overflow | None = None
) -> tuple[Page, MoreRows | None]:
    """The page of a packed sheet has only its first rows. The others are put in `waiting`."""
    page, more_rows = Page(number, "sheet", method, label=sheet.name, hidden=sheet.hidden), None
    if sheet.name:
        page.blocks.append(Block(sheet.name, "heading", level=1, place="sheet name"))
    deletions = _deletions(sheet)
    grids = [(list(sheet.rows), all_columns)] if all_columns and sheet.rows else list(_grids(sheet.rows))
    if len(grids) != 1 or not isinstance(sheet.rows, PackedRows):
        waiting = None
    for numbers, columns in grids:
        rows = _GridRows(sheet.rows, numbers, columns)
        table = Table(
            rows[:] if waiting is None else cast(list[list[str | None]], rows),
            merged=list(_merges(sheet.merged, numbers, columns)),
            row_numbers=numbers,
            column_letters=list(map(column_letters, columns)),
            hidden_columns=[index for index, column in enumerate(columns) if column in sheet.hidden_columns],
        )
        page.tables.append(table)
    exact_values = _ExactValues(sheet.exact_values)
    for index, table in enumerate(page.tables):
        blocks = _table_blocks(table, index, sheet.hidden_rows, deletions)
        if waiting is None:
            table.exact_values = exact_values.down_to(table.row_numbers[-1])
            page.blocks += blocks
        else:
            more_rows = _keep_first_piece(page, blocks, exact_values, waiting)
    page.blocks += _set_aside_blocks(sheet)
    for block in sheet.blocks:
        if block.table is not None:
            block.table += len(page.tables)
    page.blocks += [*sheet.blocks, *_link_blocks(sheet)]
    page.tables += sheet.tables
    return page, more_rows


@dataclass
class _GridRows:
    """The rows of a grid, each made when it is asked for."""

    cells: Mapping[int, dict[int, str]]
    numbers: list[int]
    columns: list[int]

    def __getitem__(self, rows: slice) -> list[list[str | None]]:
        cells, columns = self.cells, self.columns
        return [list(map(cells[number].get, columns)) for number in self.numbers[rows]]


class _ExactValues:
    """Gives out a sheet's exact values from the top, each once."""

    def __init__(self, by_row: Mapping[int, dict[str, str]]) -> None:
        self._by_row, self._rows, self._given = by_row, sorted(by_row), 0

    def down_to(self, last_row: int) -> dict[str, str]:
        start, self._given = self._given, bisect_right(self._rows, last_row)
        values: dict[str, str] = {}
        for row in self._rows[start : self._given]:
            values |= self._by_row[row]
        return values


def _keep_first_piece(page: Page, blocks: Iterator[Block], exact_values: _ExactValues, waiting: Overflow) -> MoreRows:
    """Of the page's one table. The other pieces wait compressed, while the rest of the workbook is read."""
    cutter = TableCutter(page.tables[0])

    def piece_of(run: list[Block]) -> SheetPiece:
        rows = cutter.rows_of(0, run)
        rows.table.exact_values = exact_values.down_to(rows.table.row_numbers[-1])
        return SheetPiece(0, run, [rows])

    first = piece_of(next(runs := runs_of(blocks)))
    page.blocks += first.blocks
    page.tables[0] = first.rows[0].table
    numbers = [waiting.add([zlib.compress(pack(piece_of(run)), level=1)]) for run in runs]
    return MoreRows(len(page.blocks), (decode_piece(zlib.decompress(waiting[number])) for number in numbers))


def _grids(rows: Mapping[int, dict[int, str]]) -> Iterator[tuple[list[int], list[int]]]:
    """The filled rows and columns: one grid, or several where cells are so scattered that one would be mostly air."""
    numbers = sorted(number for number, cells in rows.items() if cells)
    pending = [numbers] if numbers else []
    free_slots = _FREE_SLOTS
    while pending:
        numbers = pending.pop()
        columns, filled = set[int](), 0
        for cells in map(rows.__getitem__, numbers):
            columns.update(cells)
            filled += len(cells)
        if is_dense(len(numbers), len(columns), filled, free_slots):
            yield numbers, sorted(columns)
        else:
            free_slots = 0
            middle = len(numbers) // 2
            pending += [numbers[middle:], numbers[:middle]]


def is_dense(rows: int, columns: int, cells: int, free_slots: int = _FREE_SLOTS) -> bool:
    return rows * columns <= free_slots + _SLOTS_PER_CELL * cells


def _merges(areas: list[Area], numbers: list[int], columns: list[int]) -> Iterator[Merge]:
    """Merged areas in the terms of a grid that lacks the empty rows and columns."""
    for top, left, bottom, right in areas:
        row, column = bisect_left(numbers, top), bisect_left(columns, left)
        height, width = bisect_right(numbers, bottom) - row, bisect_right(columns, right) - column
        if min(height, width) > 0 and height * width > 1 and (numbers[row], columns[column]) == (top, left):
            yield Merge(row, column, height, width)


def _table_blocks(table: Table, index: int, hidden_rows: set[int], deletions: _Deletions) -> Iterator[Block]:
    step = max(1, BLOCK_CELLS // len(table.column_letters))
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
                changes=list(_changes(table, slice(first, stop), deletions)) if deletions else [],
            )
        start = end


def _deletions(sheet: Sheet) -> _Deletions:
    found: _Deletions = {}
    for (row, column), pieces in sheet.set_aside.items():
        if sheet.text_at((row, column)) and (struck := [each for each in pieces if each.layer == "deleted"]):
            found.setdefault(row, {})[column_letters(column)] = struck
    return found


def _changes(table: Table, rows: slice, deletions: _Deletions) -> Iterator[Change]:
    """Where in the text of these rows the deletions stood."""
    offset = 0
    for number, cells in zip(table.row_numbers[rows], table.rows[rows], strict=True):
        in_row = deletions.get(number, {})
        for letters, cell in zip(table.column_letters, cells, strict=True):
            length = len(rows_text([[cell]]))
            for each in in_row.get(letters, ()):
                start = offset + min(each.position, length)
                yield Change("deletion", start, start, each.text)
            offset += length + 1


def _set_aside_blocks(sheet: Sheet) -> Iterator[Block]:
    """Whole cells that are side by side on one layer make one block, so that a struck-out row still reads as a row."""
    rows: list[list[tuple[RowColumn, SetAside]]] = []
    for cell, pieces in sorted(sheet.set_aside.items()):
        if (rest := sheet.text_at(cell)) or len(pieces) > 1:
            yield from (Block(each.text, layer=each.layer, place=address(*cell), anchor=rest) for each in pieces)
        elif rows and rows[-1][-1][0] == (cell[0], cell[1] - 1) and rows[-1][-1][1].layer == pieces[0].layer:
            rows[-1].append((cell, pieces[0]))
        else:
            rows.append([(cell, pieces[0])])
    for row in rows:
        (first, piece), (last, _) = row[0], row[-1]
        in_sight = sheet.rows.get(first[0])
        yield Block(
            rows_text([[each.text for _, each in row]]),
            layer=piece.layer,
            place=address(*first) if first == last else f"{address(*first)}:{address(*last)}",
            anchor=in_sight[min(in_sight)] if in_sight else None,
        )


def _link_blocks(sheet: Sheet) -> Iterator[Block]:
    for cell, text in dict.fromkeys(sheet.links):
        anchor = sheet.text_at(cell) if cell else None
        if link_aside(text, anchor or ""):
            yield Block(text, layer="unprinted", place=f"{address(*cell)} > link" if cell else "link", anchor=anchor)


def _gaps(sheet: Sheet, number: int) -> list[Gap]:
    faults = dict.fromkeys((fault.code, fault.reason) for fault in sheet.faults)
    gaps = [make_gap(code, reason, [number]) for code, reason in faults]
    if sheet.without_result:
        cells = _name("cell", [address(*cell) for cell in sheet.without_result])
        reason = f"no result was saved for the formula in {cells} on {{pages}}"
        gaps.append(make_gap("formula_without_result", reason, [number]))
    if sheet.undecided:
        cells = _name("cell", [address(*cell) for cell in sheet.undecided])
        reason = f"a conditional format that could not be worked out may change how {{pages}} shows {cells}"
        gaps.append(make_gap("unread_content", reason, [number]))
    return gaps


def _hidden_cells(sheet: Sheet) -> str:
    """Which filled cells a reader of the sheet does not see."""
    rows = sorted(row for row in sheet.hidden_rows if sheet.rows.get(row))
    columns = sheet.hidden_columns and sheet.hidden_columns.intersection(chain.from_iterable(sheet.rows.values()))
    unseen = sorted(cell for cell, pieces in sheet.set_aside.items() if any(each.layer == "hidden" for each in pieces))
    parts = [
        _name("hidden row", list(map(str, rows))),
        _name("hidden column", list(map(column_letters, sorted(columns)))),
        _name("blanked cell", [address(*cell) for cell in unseen if not sheet.text_at(cell)]),
        _name("hidden words in cell", [address(*cell) for cell in unseen if sheet.text_at(cell)]),
    ]
    return "; ".join(filter(None, parts))


def _name(noun: str, items: list[str]) -> str:
    if len(items) <= 1:
        return f"{noun} {items[0]}" if items else ""
    more = f" and {len(items) - _NAMED_IN_FULL:,} more" if len(items) > _NAMED_IN_FULL else ""
    return f"{noun}s {', '.join(items[:_NAMED_IN_FULL])}{more}"
