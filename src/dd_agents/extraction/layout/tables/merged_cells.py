"""Merged cells of a ruled table, from the rules that are missing."""

from dd_agents.extraction.layout.markers import is_unfinished
from dd_agents.extraction.layout.ruling import Stroke, covered
from dd_agents.extraction.layout.tables.grid import GridCell

# Shares of a cell's side that a rule must run along to close it.
_CLOSED_SIDE = 0.5
_CLOSED_TOP = 0.4  # less, since a rule may be only as wide as the number under it


class CellSpreader:
    """Lets each cell take the room that no rule and no other cell keeps it from."""

    def __init__(
        self, posts: dict[float, list[Stroke]], rails: dict[float, list[Stroke]], xs: list[float], ys: list[float]
    ) -> None:
        self._posts, self._rails, self._xs, self._ys = posts, rails, xs, ys
        self._owners: dict[tuple[int, int], GridCell] = {}

    def spread(self, cells: list[GridCell]) -> list[GridCell]:
        """The cells at their full size, less those that turn out to be the rest of the one above."""
        for cell in cells:
            self._claim(cell)
        for cell in cells:
            self._spread_sideways(cell)
        kept = []
        for cell in cells:
            if self._owners[cell.row, cell.column] is cell:
                self._spread_vertically(cell)
                kept.append(cell)
        return kept

    def _claim(self, cell: GridCell) -> None:
        for row in range(cell.row, cell.last_row + 1):
            for column in range(cell.column, cell.last_column + 1):
                self._owners[row, column] = cell

    def _is_open_left(self, row: int, column: int) -> bool:
        strokes = self._posts.get(self._xs[column])
        return 0 < column < len(self._xs) - 1 and not (
            strokes and covered(strokes, *self._ys[row : row + 2]) > _CLOSED_SIDE
        )

    def _is_open_above(self, row: int, cell: GridCell) -> bool:
        strokes = self._rails.get(self._ys[row])
        return (
            strokes is not None
            and covered(strokes, self._xs[cell.column], self._xs[cell.last_column + 1]) < _CLOSED_TOP
        )

    def _spread_sideways(self, cell: GridCell) -> None:
        first, last = cell.column, cell.last_column
        if cell.last_row > cell.row:
            return
        while self._is_open_left(cell.row, first):
            first -= 1
        while self._is_open_left(cell.row, last + 1):
            last += 1
        if (first, last) == (cell.column, cell.last_column):
            return
        is_ruled = any(x in self._posts for x in self._xs[first + 1 : last + 1])
        is_alone = all(self._owners.get((cell.row, column), cell) is cell for column in range(first, last + 1))
        if is_alone and (is_ruled or (cell.column > 0 and not cell.is_amount)):
            cell.column, cell.last_column = first, last
            self._claim(cell)

    def _spread_vertically(self, cell: GridCell) -> None:
        columns = range(cell.column, cell.last_column + 1)
        while self._is_open_above(cell.row, cell) and not any((cell.row - 1, c) in self._owners for c in columns):
            cell.row -= 1
        while self._is_open_above(cell.last_row + 1, cell):
            below = [self._owners[cell.last_row + 1, c] for c in columns if (cell.last_row + 1, c) in self._owners]
            if below:
                other = below[0]
                if (other.column, other.last_column) != (cell.column, cell.last_column) or not _wraps(cell, other):
                    break
                cell.lines += other.lines
            cell.last_row = below[0].last_row if below else cell.last_row + 1
        self._claim(cell)


# The space between two lines of one cell, in line heights.
_WRAPPED_SPACE = 1.0  # in a heading, or where the wording goes on
_TIGHT_SPACE = 0.15  # where nothing else shows it


def _wraps(cell: GridCell, below: GridCell) -> bool:
    """Whether text on both sides of a rule that stops short of it is one cell's."""
    upper, lower = cell.lines[-1][0], below.lines[0][0]
    if cell.is_amount and below.is_amount:
        return False
    goes_on = lower.words[0].text[0].islower() or is_unfinished(upper.words[-1].text)
    return lower.top - upper.bottom < (_WRAPPED_SPACE if goes_on or cell.row == 0 else _TIGHT_SPACE) * upper.size
