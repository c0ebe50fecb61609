"""Finding one's way in a sheet: a cell by its address, the cell that a comment is on, and the columns' headings."""

import re
from bisect import bisect_right
from typing import NamedTuple

from dd_agents.model import Block, Page, Table
from dd_agents.review.highlights import Highlight

_ADDRESS = re.compile(r"(?:row\s*)?\$?([A-Z]{0,3})\$?([0-9]{1,7})(?::.*)?", re.IGNORECASE)
_HEADING_WITHIN = 10  # rows from the top of a table


class GridPlace(NamedTuple):
    block: int
    row: int  # of the block's table
    column: int | None  # None when no column was named, or the grid leaves it out as empty
    is_exact: bool


class Grid:
    """The blocks of a sheet by the rows that they hold."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._starts = sorted(
            (page.tables[block.table].row_numbers[block.first_row], index, page.tables[block.table])
            for index, block in enumerate(page.blocks)
            if block.table is not None and page.tables[block.table].row_numbers
        )

    def find(self, address: str) -> GridPlace | None:
        """For `D5` or `5`. An empty row is not in the grid, so the one above it stands in."""
        found = _ADDRESS.fullmatch(address)
        if not (found and self._starts):
            return None
        letter, number = found[1].upper(), int(found[2])
        _, index, table = self._starts[max(bisect_right(self._starts, number, key=lambda start: start[0]) - 1, 0)]
        block = self._page.blocks[index]
        stop = block.first_row + block.text.count("\n") + 1
        row = max(bisect_right(table.row_numbers, number, block.first_row, stop) - 1, block.first_row)
        column = table.column_letters.index(letter) if letter in table.column_letters else None
        return GridPlace(index, row, column, table.row_numbers[row] == number and (column is not None or not letter))

    def notes(self) -> dict[int, GridPlace]:
        """The comments, notes and set-aside words that belong to a cell, by their blocks."""
        places = (
            (index, self.find(block.place))
            for index, block in enumerate(self._page.blocks if self._starts else ())
            if block.place and row_of_note(block)
        )
        return {index: place for index, place in places if place}


def row_of(address: str) -> int | None:
    found = _ADDRESS.fullmatch(address)
    return int(found[2]) if found else None


def row_of_note(block: Block) -> int | None:
    """None unless the block is a comment, a note or set-aside words of a cell."""
    return row_of(block.place or "") if block.table is None and block.layer != "body" else None


def cell_highlights(page: Page, address: str) -> tuple[list[Highlight], bool]:
    """The cell or row, and whether it holds anything. If not, the nearest row is marked."""
    if (place := Grid(page).find(address)) is None:
        return [], False
    block = page.blocks[place.block]
    lines = block.text.split("\n")[: place.row - block.first_row + 1]
    start, cells = sum(len(line) + 1 for line in lines[:-1]), lines[-1].split("\t")
    if place.column is None or not any(cells[place.column : place.column + 1]):
        return [Highlight(place.block, start, start + len(lines[-1]), "spot")], place.is_exact and place.column is None
    start += sum(len(cell) + 1 for cell in cells[: place.column])
    return [Highlight(place.block, start, start + len(cells[place.column]), "spot")], place.is_exact


def column_headings(table: Table) -> list[str]:
    """The first row that is about as full as any near the top, which passes over a title."""
    top = table.rows[:_HEADING_WITHIN] if table.column_letters else []
    fullest = max((sum(map(bool, row)) for row in top), default=0)
    return next(([cell or "" for cell in row] for row in top if 2 * sum(map(bool, row)) > fullest), [])
