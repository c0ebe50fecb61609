"""The column headings of a table whose rules do not show them."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.layout.lines import WordRun
from dd_agents.extraction.layout.ruling import Ruling, covered
from dd_agents.extraction.layout.tables.channels import PlacedPiece
from dd_agents.extraction.layout.tables.grid import GridCell, row_cells
from dd_agents.extraction.layout.tables.pieces import is_year, slice_run
from dd_agents.extraction.layout.tables.row_grouping import Extent, TableLine, goes_on, overlap, rule_between
from dd_agents.extraction.layout.tables.stretches import lines_up
from dd_agents.extraction.layout.tolerances import IN_LINE, RULE_IN_LOWER, RULE_IN_UPPER
from dd_agents.model.amounts import CURRENCY_SIGNS
from dd_agents.model.words import Word

_AROUND_UNIT = "()'’ s" + CURRENCY_SIGNS  # as in "($'000s)"
_MOST_LINES = 9  # of headings: a few levels, each of which may wrap
_HEAD_RULE = 0.85  # the share of the table's width past which a rule ends the headings, and does not group some


def has_values(line: TableLine) -> bool:
    """Whether it has numbers other than the years, units and note marks that stand in headings."""
    return any(
        piece.first in line.amounts and not is_year(piece.run) and piece.run.text.strip(_AROUND_UNIT) not in ("000", "")
        for piece in line.pieces
    )


def count_head_lines(lines: list[TableLine], ruling: Ruling, left: float, right: float) -> int:
    """How many of the table's lines are headings.

    They end at the first rule across the table, or else before the first numbers, or with the bold type.
    """
    top = lines[: _MOST_LINES + 1]
    valued = [index for index, line in enumerate(top) if has_values(line)]
    labelled = (index for index in valued if top[index].label or (index and overlap(top[index - 1], top[index])))
    values = next(labelled, valued[0] if valued else None)
    ruled = (
        index
        for index, (above, below) in enumerate(pairwise(top), 1)
        if rule_between(above, below, ruling, left, right) > _HEAD_RULE
        and any(len(line.pieces) > 1 for line in top[:index])
    )
    count = next(ruled, None)
    has_one_label = sum(line.label is not None for line in top[:count]) < 2 and not has_values(top[0])
    if count is not None and (values is None or count <= values or has_one_label):
        while values is not None and count < values and top[count].label is None:
            count += 1
    elif values is None:
        count = next((index for index, line in enumerate(top) if not _is_bold(line)), 0)
    else:
        count = _before_text_rows(top[:values])
    while count and top[count - 1].is_label_only and not goes_on(top[count - 1].pieces[0].run):
        count -= 1
    return count


def _is_bold(line: TableLine) -> bool:
    return all(piece.run.words[0].bold for piece in line.pieces)


_ROW_SPACE = 0.5  # line heights: more than parts the lines of one heading
_MOST_LABEL_LINES = 3  # of the heading over the labels


def _before_text_rows(lines: list[TableLine]) -> int:
    """How many of the lines above the first number are headings, as rows of text may come between."""
    labelled = [index for index, line in enumerate(lines) if line.label and not line.is_label_only]
    for above, below in pairwise(labelled):
        upper, lower = lines[above], lines[below]
        is_apart = lower.top - upper.bottom > _ROW_SPACE * upper.size
        if not _is_bold(lower) and (is_apart or _is_bold(upper) or len(labelled) > _MOST_LABEL_LINES):
            return below
    return len(lines)


def head_cells(lines: list[TableLine], extents: Sequence[Extent], ruling: Ruling) -> list[GridCell]:
    """The cells of the headings, with a row for each level. `extents` are those of the columns below."""
    cells: list[GridCell] = []
    latest: dict[int, GridCell] = {}  # the lowest cell so far in each column
    for index, line in enumerate(lines):
        pieces = [part for piece in line.pieces for part in _by_column(piece, extents)]
        line_cells = row_cells(0, [replace(line, pieces=pieces)])
        for cell in line_cells:
            if index and index == len(lines) - 1 and _heads_all(line, lines[index - 1], extents):
                cell.column, cell.last_column = 1, len(extents) - 1
            elif cell.column:
                _widen(cell, line_cells, latest.get(cell.column), lines[index + 1 :], extents, ruling)
            columns = range(cell.column, cell.last_column + 1)
            above = latest.get(cell.column)
            if above and _is_stacked(above, cell, ruling):
                above.lines += cell.lines
                continue
            cell.row = cell.last_row = max(
                [latest[column].row + 1 for column in columns if column in latest], default=0
            )
            cells.append(cell)
            latest.update(dict.fromkeys(columns, cell))
    depth = max([cell.row for cell in cells], default=0)
    for cell in cells:
        if all(latest[column] is cell for column in range(cell.column, cell.last_column + 1)):
            cell.last_row = depth
    return cells


def _by_column(piece: PlacedPiece, extents: Sequence[Extent]) -> list[PlacedPiece]:
    """Cuts a piece into a heading for each column that it spans, if they all line up with their columns alike.

    The headings of narrow columns may be only a space apart.
    """
    run, span = piece.run, range(piece.first, piece.last + 1)
    if len(span) == 1:
        return [piece]
    columns = [_column_under(word, span, extents) for word in run.words]
    parts = slice_run(run, [index for index, (a, b) in enumerate(pairwise(columns), 1) if a != b])
    if len(parts) != len(span):
        return [piece]
    offsets = [
        (abs(part.x0 - left), abs(part.x1 - right), abs(part.x0 + part.x1 - left - right) / 2)
        for part, (left, right) in zip(parts, extents[piece.first :], strict=False)
    ]
    worst_by_alignment = [max(alignment) for alignment in zip(*offsets, strict=True)]  # left, right and centred
    if min(worst_by_alignment) > IN_LINE * run.size:
        return [piece]
    return [PlacedPiece(column, column, part) for column, part in zip(span, parts, strict=True)]


def _column_under(word: Word, columns: range, extents: Sequence[Extent]) -> int:
    """The column with which the word shares the most width."""
    shared = [(min(word.x1, extents[column][1]) - max(word.x0, extents[column][0]), column) for column in columns]
    return max(shared)[1]


# In line heights.
_NOTE_SPACE = 0.2  # a closer line is the rest of the heading above it
_NOTE_OFF_CENTRE = 1.5  # loose, since the numbers do not fill their columns


def _heads_all(line: TableLine, above: TableLine, extents: Sequence[Extent]) -> bool:
    """Whether it is a note such as "(In millions)", centred under all the headings."""
    if len(line.pieces) > 1 or line.label or len(above.pieces) < 2:
        return False
    run = line.pieces[0].run
    is_apart = run.words[0].text[0] == "(" or line.top - above.bottom > _NOTE_SPACE * line.size
    return is_apart and abs(run.x0 + run.x1 - extents[1][0] - extents[-1][1]) < 2 * _NOTE_OFF_CENTRE * line.size


_WIDEST_IN_HEADING = 1.2  # line heights between two of its lines: more than an empty line
_UNDERLINED = 0.8  # the share of the lower line's width past which a rule parts the two


def _is_stacked(above: GridCell, cell: GridCell, ruling: Ruling) -> bool:
    """Whether the cell is the next line of the heading above it."""
    upper, lower = above.lines[-1][0], cell.lines[0][0]
    if (above.column, above.last_column) != (cell.column, cell.last_column):
        return False
    strokes = ruling.between(upper.bottom - RULE_IN_UPPER * upper.size, lower.top + RULE_IN_LOWER * lower.size)
    return (
        lower.top - upper.bottom < _WIDEST_IN_HEADING * upper.size
        and covered(strokes, lower.x0, lower.x1) < _UNDERLINED
    )


_RULE_REACH = 2.2  # line heights under a heading, whose second line may come before its rule
_RULE_INDENT = 5  # points: a rule that starts nearer to the table's left edge is the whole table's


def _widen(
    cell: GridCell,
    beside: list[GridCell],
    parent: GridCell | None,
    below: list[TableLine],
    extents: Sequence[Extent],
    ruling: Ruling,
) -> None:
    """Makes a heading span the columns that its rule runs under, or else those that it is centred over."""
    run = cell.lines[0][0]
    low = max([other.last_column + 1 for other in beside if other.column < cell.column], default=1)
    high = min([other.column - 1 for other in beside if other.column > cell.column], default=len(extents) - 1)
    if parent and parent.column < parent.last_column and cell.last_column <= parent.last_column:
        low, high = max(low, parent.column), min(high, parent.last_column)
    if (low, high) == (cell.column, cell.last_column):
        return
    neighbours = [(other.lines[0][0].x0 + other.lines[0][0].x1) / 2 for other in beside if other is not cell]
    for stroke in ruling.between(run.bottom - RULE_IN_UPPER * run.size, run.bottom + _RULE_REACH * run.size):
        is_own = (
            not any(stroke.start < centre < stroke.end for centre in neighbours)
            and stroke.start > extents[0][0] + _RULE_INDENT
        )
        if stroke.start < run.x0 + run.size and stroke.end > run.x1 - run.size and is_own:
            under = [c for c in range(low, high + 1) if stroke.start < sum(extents[c]) / 2 < stroke.end]
            groups_columns = stroke.at < below[-1].top + RULE_IN_LOWER * run.size if below else len(beside) == 1
            if under and groups_columns:
                cell.column, cell.last_column = min(under[0], cell.column), max(under[-1], cell.last_column)
                return
    if below:
        cell.column, cell.last_column = _centred_over(run, cell, low, high, below, extents)


_OFF_CENTRE = 1.2  # line heights: loose, since the numbers do not fill their columns


def _centred_over(
    run: WordRun, cell: GridCell, low: int, high: int, below: list[TableLine], extents: Sequence[Extent]
) -> tuple[int, int]:
    """The widest range of columns, from `low` to `high` at most, over whose middle the heading stands."""
    own = cell.column, cell.last_column
    centre = (run.x0 + run.x1) / 2
    headings = {piece.first: piece.run for line in below for piece in line.pieces}
    spans = [
        (first, last)
        for first in range(low, cell.column + 1)
        for last in range(cell.last_column, high + 1)
        if first in headings and last in headings
        if abs((extents[first][0] + extents[last][1]) / 2 - centre) < _OFF_CENTRE * run.size
    ]
    if own[0] == own[1] and own[0] in headings and lines_up(run, headings[own[0]]):
        # It may be the first line of its own column's heading, as "After" is over "2023".
        spans = [span for span in spans if _is_group(span, headings, len(extents))]
    return max(spans, key=lambda span: span[1] - span[0], default=own)


def _is_group(span: tuple[int, int], headings: dict[int, WordRun], width: int) -> bool:
    """Whether these columns are all the table's years, or one of several sets with the same headings."""
    first, count = span[0], span[1] - span[0] + 1

    def texts(start: int) -> list[str | None]:
        return [headings[column].text if column in headings else None for column in range(start, start + count)]

    if span == (1, width - 1):
        return is_year(headings[first]) and is_year(headings[span[1]])
    return (width - first) % count == 0 and texts(first) in (texts(first - count), texts(first + count))
