"""Borderless tables that stand side by side on the same lines, and so seem to be one."""

import re
from collections import Counter
from itertools import pairwise

from dd_agents.extraction.layout.tables.grid import Grid, GridCell
from dd_agents.extraction.layout.tables.pieces import is_year

_FEWEST_COLUMNS = 2  # of each table
_FEWEST_ROWS = 2  # of each table, with more than one cell


def find_divide(grid: Grid) -> float | None:
    """The distance from the left at which a second table begins, if the grid holds two."""
    width = 1 + max(cell.last_column for cell in grid.cells)
    if width < 2 * _FEWEST_COLUMNS:
        return None
    columns: list[list[GridCell]] = [[] for _ in range(width)]
    for cell in grid.cells:
        columns[cell.column].append(cell)
    for start in range(_FEWEST_COLUMNS, width - _FEWEST_COLUMNS + 1):
        left, right = ([cell for column in side for cell in column] for side in (columns[:start], columns[start:]))
        if (
            sum(not cell.is_amount for cell in columns[start]) < _FEWEST_ROWS
            or _holds_amounts(columns[start])
            or not left
        ):
            continue
        end, begin = max(run.x1 for cell in left for run in cell.runs), min(run.x0 for c in right for run in c.runs)
        if end < begin and _are_two(columns, start, left, right, begin - end):
            return (end + begin) / 2
    return None


def _holds_amounts(column: list[GridCell]) -> bool:
    return 2 * sum(cell.is_amount for cell in column) > len(column)


_GUTTER_WIDTH = 1.5  # times the widest space between other columns


def _are_two(
    columns: list[list[GridCell]], start: int, left: list[GridCell], right: list[GridCell], gutter: float
) -> bool:
    """Whether the cells on the two sides of a column of labels belong to different tables."""
    if min(_count_full_rows(left), _count_full_rows(right)) < _FEWEST_ROWS:
        return False
    shape = [_holds_amounts(column) for column in columns]
    # A file may give one table in two goes, but its halves are then seldom built alike.
    are_alike = (shape[start - 1] and shape[-1]) or (not any(shape) and 2 * start == len(columns))
    if are_alike and _are_given_apart(left, right):
        return True
    # Failing that, both must be labels with amounts. One table of records may be so too, so more must speak for two.
    if shape[0] or not all(shape[1:start]) or not all(shape[start + 1 :]):
        return False
    spaces = [_space(before, after) for before, after in pairwise(columns)]
    del spaces[start - 1]
    return gutter > _GUTTER_WIDTH * max(spaces) or _end_in_totals(left, right) or _repeat_headings(columns, start)


def _count_full_rows(cells: list[GridCell]) -> int:
    return sum(count > 1 for count in Counter(cell.row for cell in cells).values())


def _are_given_apart(left: list[GridCell], right: list[GridCell]) -> bool:
    """Whether the file gives one side row by row, and then the other. Some give one table column by column."""
    if left[0].runs[0].words[0].confidence is not None:
        return False
    sides = [sorted(side, key=lambda cell: cell.runs[0].order) for side in (left, right)]
    (_, first_end), (second_start, _) = sorted((side[0].runs[0].order, side[-1].runs[0].order) for side in sides)
    returns = [sum(after.column < before.column for before, after in pairwise(side)) for side in sides]
    return first_end < second_start and all(returns)


def _space(before: list[GridCell], after: list[GridCell]) -> float:
    return min(run.x0 for cell in after for run in cell.runs) - max(run.x1 for cell in before for run in cell.runs)


def _text(cell: GridCell) -> str:
    return " ".join(run.text for run in cell.runs)


_TOTAL = re.compile(r"(?i)total|summe|gesamt|bilanzsumme")


def _end_in_totals(*sides: list[GridCell]) -> bool:
    return all(_TOTAL.match(_text(max(side, key=lambda cell: (cell.row, -cell.column)))) for side in sides)


def _repeat_headings(columns: list[list[GridCell]], start: int) -> bool:
    """Whether both sides have the same headings, or the same years over their amounts."""
    tops = [min(column, key=lambda cell: cell.row) for column in columns]
    texts = list(map(_text, tops))
    are_years = all(is_year(cell.runs[0]) for cell in tops[1:start])
    return texts[1:start] == texts[start + 1 :] and (are_years or texts[0] == texts[start])
