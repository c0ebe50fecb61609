"""Which of a table's lines make one row."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from dd_agents.extraction.layout.lines import Line, WordRun, middle_value
from dd_agents.extraction.layout.markers import BULLET, is_unfinished
from dd_agents.extraction.layout.ruling import Ruling, covered
from dd_agents.extraction.layout.tables.channels import PlacedPiece, place
from dd_agents.extraction.layout.tables.pieces import is_amount
from dd_agents.extraction.layout.tolerances import BLANK, HAIR, RULE_IN_LOWER, RULE_IN_UPPER

Extent = tuple[float, float]  # the left and right edge of a column's text


class TableLine(Struct, gc=False):
    """A line of a table, with its pieces placed in columns."""

    pieces: list[PlacedPiece]
    top: float
    bottom: float
    amounts: set[int]  # the columns after the first in which it has a number

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def label(self) -> WordRun | None:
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
    """How far the text of each column reaches. Pieces that span columns do not count."""
    columns: list[list[WordRun]] = [[] for _ in range(len(boundaries) + 1)]
    for line in lines:
        for first, last, run in line.pieces:
            if first == last:
                columns[first].append(run)
    edges = [boundaries[0], *boundaries, boundaries[-1]]
    return [
        (min([run.x0 for run in runs]), max([run.x1 for run in runs])) if runs else (edges[index], edges[index + 1])
        for index, runs in enumerate(columns)
    ]


_OVERLAP = 0.3  # line heights: more than the boxes of tightly set lines share


def overlap(above: TableLine, below: TableLine) -> bool:
    """Whether two lines share height, as a cell that is centred in its row does with the lines of a taller one."""
    return below.top < above.bottom - _OVERLAP * min(above.size, below.size)


def rule_between(above: TableLine, below: TableLine, ruling: Ruling, left: float, right: float) -> float:
    """How much of the stretch from `left` to `right` is ruled between two lines."""
    strokes = ruling.between(above.bottom - RULE_IN_UPPER * above.size, below.top + RULE_IN_LOWER * below.size)
    return covered(strokes, left, right) if strokes else 0.0


_ROW_RULE = 0.75  # the share of the table's width past which a rule parts rows, and does not underline a sum
_MEMORY = 6  # lines at each end of a very tall row that are looked at


def group_rows(lines: list[TableLine], extents: Sequence[Extent], ruling: Ruling) -> list[list[TableLine]]:
    """The lines of each row, from top to bottom."""
    if not lines:
        return []
    left = min([line.pieces[0].run.x0 for line in lines])
    right = max([line.pieces[-1].run.x1 for line in lines])
    is_ruled = [rule_between(above, below, ruling, left, right) > _ROW_RULE for above, below in pairwise(lines)]
    judge = _RowJudge(lines, extents, is_ruled)
    rows = [[lines[0]]]
    for index, line in enumerate(lines[1:], 1):
        following = lines[index + 1] if index + 1 < len(lines) and not is_ruled[index] else None
        row = rows[-1] if len(rows[-1]) < 2 * _MEMORY else rows[-1][:_MEMORY] + rows[-1][-_MEMORY:]
        if not is_ruled[index - 1] and judge.joins(row, line, following):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


_RULED_ROW_SHARE = 0.6  # of the rows: where more have a rule, the lack of one joins two lines
# The space between two lines, in line heights.
_WIDEST_IN_RULED_ROW = 1.5
_WIDEST_IN_ROW = 1.2  # more than an empty line
_CLOSER_THAN_ROWS = 0.2  # by this much under the usual space between rows, it is the spacing inside a cell
_FURTHER_THAN_ROWS = 0.1  # by this much over it, it is more than rounding
# A cell wraps only if it could have been full.
_FEWEST_WRAPPING_WORDS = 3
_NARROWEST_WRAPPING = 5  # line heights
_WORD_SPACE = 0.3  # line heights


class _RowJudge:
    """Tells whether a line belongs to the row above, from how wide the table's columns are and what parts its rows."""

    def __init__(self, lines: list[TableLine], extents: Sequence[Extent], is_ruled: list[bool]) -> None:
        self._extents = extents
        starts = [
            below.top - above.bottom
            for above, below in pairwise(lines)
            if (label := below.label) and not below.is_label_only and not goes_on(label)
        ]
        self._row_gap = middle_value(starts) if starts else 0.0
        self._is_given_by_cell = _is_given_by_cell(lines)
        self._rules_part_rows = sum(is_ruled) >= 2 and sum(is_ruled) > _RULED_ROW_SHARE * len(starts)

    def joins(self, row: list[TableLine], line: TableLine, following: TableLine | None) -> bool:
        """Whether the line belongs to the row.

        The surest signs come first: numbers, position, the file's order and rules. Then comes the wording.
        """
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
        is_inside = self._is_given_by_cell and gap < BLANK * size and _comes_inside(row, line)
        if is_inside and self._all_wrap(row, line.pieces[1:]):
            return True
        label, upper = line.label, next((earlier.label for earlier in reversed(row) if earlier.label), None)
        awaits_values = all(earlier.is_label_only for earlier in row)
        if label and upper and awaits_values and _is_heading(upper, label):
            return False
        if self._rules_part_rows and gap < _WIDEST_IN_RULED_ROW * size and not (label and upper and line.amounts):
            return True
        is_close = gap < self._row_gap - _CLOSER_THAN_ROWS * size
        is_further_than_rows = gap > BLANK * size and gap > self._row_gap + _FURTHER_THAN_ROWS * size
        if is_further_than_rows or gap > _WIDEST_IN_ROW * size:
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

    def _completes(self, upper: WordRun, label: WordRun, following: TableLine | None) -> bool:
        """Whether `label` is the rest of one that has no values yet, and not the first of a list under it."""
        next_label = following.label if following else None
        is_listed = label.x0 > upper.x0 + HAIR and next_label is not None and abs(next_label.x0 - label.x0) < HAIR
        is_full = len(upper.words) >= _FEWEST_WRAPPING_WORDS and self._is_full(0, upper, label)
        return goes_on(label) or (is_full and label.x0 > upper.x0 - HAIR and not is_listed)

    def _all_wrap(self, row: list[TableLine], pieces: list[PlacedPiece]) -> bool:
        return all(self._wraps_in(row, piece) for piece in pieces)

    def _fills_in(self, row: list[TableLine], line: TableLine, is_close: bool) -> bool:
        """Whether a line with nothing in the first column belongs to the row above it."""
        filled = {piece.first for earlier in row for piece in earlier.pieces}
        if line.amounts:
            return filled.isdisjoint(line.amounts) and not any(earlier.amounts for earlier in row)
        if is_close or BULLET.match(line.pieces[0].run.words[0].text):
            return True
        return any(self._wraps_in(row, piece) for piece in line.pieces) or len(line.pieces) < len(filled) - 1

    def _wraps_in(self, row: list[TableLine], piece: PlacedPiece) -> bool:
        """Whether the piece goes on with the row's cell in its column."""
        upper = next((p.run for line in reversed(row) for p in line.pieces if p.first == piece.first), None)
        if upper is None:
            return False
        if is_unfinished(upper.words[-1].text) or goes_on(piece.run):
            return True
        return len(upper.words) >= _FEWEST_WRAPPING_WORDS and self._is_full(piece.first, upper, piece.run)

    def _is_full(self, column: int, upper: WordRun, lower: WordRun) -> bool:
        """Whether the first word of `lower` would not have fitted after `upper`."""
        left, right = self._extents[column]
        word = lower.words[0]
        return (
            upper.x1 + (word.x1 - word.x0) + _WORD_SPACE * upper.size > right
            and right - left > _NARROWEST_WRAPPING * upper.size
        )


_LONGEST_ITEM_MARK = 4  # characters, as in "(iv)"


def goes_on(run: WordRun) -> bool:
    """Whether it starts like the rest of a phrase: in lower case, or with a bracket that numbers no item."""
    text = run.words[0].text
    return text[0].islower() or (text[0] == "(" and (len(text) > _LONGEST_ITEM_MARK or text[-1] != ")"))


def _is_heading(upper: WordRun, lower: WordRun) -> bool:
    """Whether a label without values heads the rows below it."""
    return upper.words[-1].text[-1] == ":" or (upper.words[0].bold and not lower.words[0].bold and not goes_on(lower))


def _starts_next(label: WordRun, following: TableLine | None) -> bool:
    """Whether it is the first part of the label on the following line."""
    if following is None or following.label is None or following.is_label_only:
        return False
    return goes_on(following.label) and not goes_on(label)


_IN_ORDER_SHARE = 0.4  # of the labels come after all the lines above; the later lines of a label do not


def _is_given_by_cell(lines: list[TableLine]) -> bool:
    """Whether the file gives the table row by row, and not column by column or in an order that means nothing."""
    if lines[0].pieces[0].run.words[0].confidence is not None:
        return False
    latest = fresh = labelled = 0
    for line in lines:
        if line.label and not line.is_label_only:
            labelled += 1
            if line.label.order >= latest:
                fresh += 1
        latest = max(latest, *[piece.run.order for piece in line.pieces])
    return fresh >= max(2, _IN_ORDER_SHARE * labelled)


def _comes_inside(row: list[TableLine], line: TableLine) -> bool:
    """Whether the line's first piece is given straight after the one above it, before a cell further right."""
    first = line.pieces[0]
    pieces = [piece for earlier in row for piece in earlier.pieces]
    follows = any(p.first == first.first and p.run.order + len(p.run.words) == first.run.order for p in pieces)
    return follows and any(p.first > first.first and p.run.order > first.run.order for p in pieces)
