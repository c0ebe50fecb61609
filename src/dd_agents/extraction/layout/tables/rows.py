"""Which of a table's lines make one row."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from dd_agents.extraction.layout.lines import Line, Run, middle_value
from dd_agents.extraction.layout.markers import BULLET, is_unfinished
from dd_agents.extraction.layout.rules import Ruling, covered
from dd_agents.extraction.layout.tables.channels import Placed, place
from dd_agents.extraction.layout.tables.pieces import is_amount

Extent = tuple[float, float]

_MEMORY = 6  # lines at each end of a very tall row that are looked at


class TableLine(Struct, gc=False):
    pieces: list[Placed]
    top: float
    bottom: float
    amounts: set[int]  # the columns after the first in which it has a number

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def label(self) -> Run | None:
        return self.pieces[0].run if self.pieces[0].first == 0 else None

    @property
    def is_label_only(self) -> bool:
        return self.pieces[-1].first == 0


def place_lines(lines: Sequence[Line], boundaries: Sequence[float]) -> list[TableLine]:
    placed = [place(line, boundaries) for line in lines]
    return [
        TableLine(
            pieces, line.top, line.bottom, {piece.first for piece in pieces if piece.first and is_amount(piece.run)}
        )
        for line, pieces in zip(lines, placed, strict=True)
    ]


def column_extents(lines: list[TableLine], boundaries: Sequence[float]) -> list[Extent]:
    columns: list[list[Run]] = [[] for _ in range(len(boundaries) + 1)]
    for line in lines:
        for first, last, run in line.pieces:
            if first == last:
                columns[first].append(run)
    edges = [boundaries[0], *boundaries, boundaries[-1]]
    return [
        (min([run.x0 for run in runs]), max([run.x1 for run in runs])) if runs else (edges[index], edges[index + 1])
        for index, runs in enumerate(columns)
    ]


def overlap(above: TableLine, below: TableLine) -> bool:
    """A cell that is centred in its row stands half a line below the first line of a taller one."""
    return below.top < above.bottom - 0.3 * min(above.size, below.size)


def rule_between(above: TableLine, below: TableLine, ruling: Ruling, left: float, right: float) -> float:
    """How much of the stretch from `left` to `right` is ruled between two lines."""
    strokes = ruling.between(above.bottom - 0.3 * above.size, below.top + 0.4 * below.size)
    return covered(strokes, left, right) if strokes else 0.0


def group_rows(lines: list[TableLine], extents: Sequence[Extent], ruling: Ruling) -> list[list[TableLine]]:
    if not lines:
        return []
    left = min([line.pieces[0].run.x0 for line in lines])
    right = max([line.pieces[-1].run.x1 for line in lines])
    walls = [rule_between(above, below, ruling, left, right) > 0.75 for above, below in pairwise(lines)]
    judge = _Judge(lines, extents, walls)
    rows = [[lines[0]]]
    for index, line in enumerate(lines[1:], 1):
        following = lines[index + 1] if index + 1 < len(lines) and not walls[index] else None
        row = rows[-1] if len(rows[-1]) < 2 * _MEMORY else rows[-1][:_MEMORY] + rows[-1][-_MEMORY:]
        if not walls[index - 1] and judge.joins(row, line, following):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


class _Judge:
    """Knows how the table is set: how wide its columns are, and what parts its rows."""

    def __init__(self, lines: list[TableLine], extents: Sequence[Extent], walls: list[bool]) -> None:
        self._extents = extents
        starts = [
            below.top - above.bottom
            for above, below in pairwise(lines)
            if (label := below.label) and not below.is_label_only and not goes_on(label)
        ]
        self._row_gap = middle_value(starts) if starts else 0.0
        self._is_given_by_cell = _is_given_by_cell(lines)
        self._rules_part_rows = sum(walls) >= 2 and sum(walls) > 0.6 * len(starts)

    def joins(self, row: list[TableLine], line: TableLine, following: TableLine | None) -> bool:
        """The surest signs come first: numbers, position, the file's order and rules. Then comes the wording."""
        above = row[-1]
        amounts = {column for earlier in row for column in earlier.amounts}
        if line.amounts & amounts:
            return False
        if overlap(above, line):
            return True
        if following and overlap(line, following) and following.amounts & amounts:
            return False
        gap, size = line.top - above.bottom, min(line.size, above.size)
        # Two stacks, of labels and of their values, are given in the same order as two cells that wrap.
        is_inside = self._is_given_by_cell and gap < 0.6 * size and _comes_inside(row, line)
        if is_inside and self._all_wrap(row, line.pieces[1:]):
            return True
        label, upper = line.label, next((earlier.label for earlier in reversed(row) if earlier.label), None)
        awaits_values = all(earlier.is_label_only for earlier in row)
        if label and upper and awaits_values and _is_heading(upper, label):
            return False
        if self._rules_part_rows and gap < 1.5 * size and not (label and upper and line.amounts):
            return True
        is_close = gap < self._row_gap - 0.2 * size
        if gap > max(0.6 * size, self._row_gap + 0.1 * size) or gap > 1.2 * size:
            return is_close and not label and not line.amounts
        if label is None or upper is None:
            return label is None and self._fills_in(row, line, is_close)
        if is_unfinished(upper.words[-1].text) and upper.words[-1].text[-1] != "-":
            return True
        if awaits_values:
            return is_close or self._completes(upper, label, following)
        if line.is_label_only:
            if label.words[-1].text[-1] == ":" or _starts_next(label, following):
                return False
            return goes_on(label) or (is_close and not _is_heading(label, upper))
        return is_close or (not line.amounts and goes_on(label) and self._all_wrap(row, line.pieces))

    def _completes(self, upper: Run, label: Run, following: TableLine | None) -> bool:
        """Whether `label` is the rest of one that has no values yet, and not the first of a list under it."""
        next_label = following.label if following else None
        is_listed = label.x0 > upper.x0 + 1 and next_label is not None and abs(next_label.x0 - label.x0) < 1
        is_full = len(upper.words) > 2 and self._is_full(0, upper, label)
        return goes_on(label) or (is_full and label.x0 > upper.x0 - 1 and not is_listed)

    def _all_wrap(self, row: list[TableLine], pieces: list[Placed]) -> bool:
        return all(self._wraps_in(row, piece) for piece in pieces)

    def _fills_in(self, row: list[TableLine], line: TableLine, is_close: bool) -> bool:
        """Whether a line with nothing in the first column belongs to the row above it."""
        filled = {piece.first for earlier in row for piece in earlier.pieces}
        if line.amounts:
            return filled.isdisjoint(line.amounts) and not any(earlier.amounts for earlier in row)
        if is_close or BULLET.match(line.pieces[0].run.words[0].text):
            return True
        return any(self._wraps_in(row, piece) for piece in line.pieces) or len(line.pieces) < len(filled) - 1

    def _wraps_in(self, row: list[TableLine], piece: Placed) -> bool:
        upper = next((p.run for line in reversed(row) for p in line.pieces if p.first == piece.first), None)
        if upper is None:
            return False
        if is_unfinished(upper.words[-1].text) or goes_on(piece.run):
            return True
        return len(upper.words) > 2 and self._is_full(piece.first, upper, piece.run)

    def _is_full(self, column: int, upper: Run, lower: Run) -> bool:
        left, right = self._extents[column]
        word = lower.words[0]
        return upper.x1 + (word.x1 - word.x0) + 0.3 * upper.size > right and right - left > 5 * upper.size


def goes_on(run: Run) -> bool:
    text = run.words[0].text
    return text[0].islower() or (text[0] == "(" and (len(text) > 4 or text[-1] != ")"))


def _is_heading(upper: Run, lower: Run) -> bool:
    """Whether a label without values heads the rows below it."""
    return upper.words[-1].text[-1] == ":" or (upper.words[0].bold and not lower.words[0].bold and not goes_on(lower))


def _starts_next(label: Run, following: TableLine | None) -> bool:
    """Whether it is the first part of the label on the following line."""
    if following is None or following.label is None or following.is_label_only:
        return False
    return goes_on(following.label) and not goes_on(label)


def _is_given_by_cell(lines: list[TableLine]) -> bool:
    """Whether the file gives the table row by row, and not column by column or in an order that means nothing."""
    if lines[0].pieces[0].run.words[0].confidence is not None:
        return False
    latest = fresh = labelled = 0
    for line in lines:
        if line.label and not line.is_label_only:
            labelled += 1
            fresh += line.label.order >= latest
        latest = max(latest, *[piece.run.order for piece in line.pieces])
    return fresh >= max(2, 0.4 * labelled)


def _comes_inside(row: list[TableLine], line: TableLine) -> bool:
    """Whether the line's first piece is given straight after the one above it, before a cell further right."""
    first = line.pieces[0]
    pieces = [piece for earlier in row for piece in earlier.pieces]
    follows = any(p.first == first.first and p.run.order + len(p.run.words) == first.run.order for p in pieces)
    return follows and any(p.first > first.first and p.run.order > first.run.order for p in pieces)
