"""Columns, from the white channels that run down between the pieces of a table's lines."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dd_agents.extraction.layout.lines import Line, WordRun
from dd_agents.extraction.layout.markers import MARKER
from dd_agents.extraction.layout.tables.pieces import PREFIX, SUFFIX, is_amount, slice_run
from dd_agents.extraction.layout.tolerances import WIDER_THAN_SPACE

_EDGE = 1.0  # points by which the pieces of two columns may touch


class PlacedPiece(NamedTuple):
    """A piece, and the first and last column that it lies in."""

    first: int
    last: int
    run: WordRun


class _Valley(NamedTuple):
    """A stretch across the table that few pieces cross, and so may part two columns."""

    crossings: int
    x: float
    width: float


def find_boundaries(lines: Sequence[Line], ruled: Sequence[float] = ()) -> list[float]:
    """Where one column ends and the next begins. `ruled` are the boundaries that are drawn."""
    boundaries = list(ruled)
    gaps = [
        (a, b) for line in lines for a, b in pairwise(line.runs) if not _holds(boundaries, a.x1 - _EDGE, b.x0 + _EDGE)
    ]
    if not gaps:
        return boundaries
    opens, closes = sorted([a.x1 - _EDGE for a, _ in gaps]), sorted([b.x0 + _EDGE for _, b in gaps])

    def promise(valley: _Valley) -> tuple[int, int, float]:
        """Best first: crossed by the fewest pieces, inside the most gaps, and widest."""
        gaps_around = bisect_right(opens, valley.x) - bisect_left(closes, valley.x)
        return valley.crossings, -gaps_around, -valley.width

    for valley in sorted(_valleys(lines), key=promise):
        x = valley.x
        support = [(a, b) for a, b in gaps if a.x1 - _EDGE <= x <= b.x0 + _EDGE]
        if not support and not valley.crossings and not ruled:
            insort(boundaries, x)
        elif _is_boundary(support, valley.crossings, len(lines), bool(ruled)):
            insort(boundaries, x)
            gaps = [(a, b) for a, b in gaps if not a.x1 - _EDGE <= x <= b.x0 + _EDGE]
    return _without_idle(boundaries, lines, ruled)


def place(line: Line, boundaries: Sequence[float]) -> list[PlacedPiece]:
    """The line's pieces with their columns. One that is really several cells is cut."""
    placed = []
    for run in line.runs:
        first, last = _columns(run, boundaries)
        if first == last:
            placed.append(PlacedPiece(first, last, run))
        else:
            placed += [PlacedPiece(*_columns(part, boundaries), part) for part in _part_at(run, boundaries[first:last])]
    return placed


_OVERHANG = 0.5  # line heights, about a letter, by which a piece may reach into the next column


def _columns(run: WordRun, boundaries: Sequence[float]) -> tuple[int, int]:
    """The first and last column that the piece lies in."""
    overhang = min(_OVERHANG * (run.bottom - run.top), (run.x1 - run.x0) / 2)
    return bisect_left(boundaries, run.x0 + overhang), bisect_left(boundaries, run.x1 - overhang)


# In line heights.
_NARROWEST_SPACE = 0.1  # a smaller gap is inside a word
_USUAL_SPACE = 0.25  # for a run with no second gap to compare
_NARROWEST_CELL_GAP = 0.33  # a smaller gap is a space, however narrow the others are
_WIDEST_SPACE = 0.6  # a larger gap is none, however wide the others are
_BOUNDARY_REACH = 0.7  # from a gap to the boundary that it stands for


def _part_at(run: WordRun, boundaries: Sequence[float]) -> list[WordRun]:
    """Cuts a run that crosses boundaries into its cells.

    Cells of narrow columns come so close that they make one run. A heading that spans them has even spaces.
    """
    gaps = [right.x0 - left.x1 for left, right in pairwise(run.words)]
    size = run.size
    space = (
        min([gap for gap in gaps if gap > _NARROWEST_SPACE * size], default=0) if len(gaps) > 1 else _USUAL_SPACE * size
    )
    wide = min(max(WIDER_THAN_SPACE * space, _NARROWEST_CELL_GAP * size), _WIDEST_SPACE * size)
    reach = _BOUNDARY_REACH * size
    cuts = []
    for index, (left, right) in enumerate(pairwise(run.words), 1):
        numbers = left.text[-1].isdigit() and right.text[-1].isdigit() and not left.text[0].isalpha()
        is_wide = gaps[index - 1] > wide
        is_sign = PREFIX.fullmatch(left.text) or SUFFIX.fullmatch(right.text)
        if (is_wide or numbers) and not is_sign and _holds(boundaries, left.x1 - reach, right.x0 + reach):
            cuts.append(index)
    return slice_run(run, cuts)


def _holds(boundaries: Sequence[float], left: float, right: float) -> bool:
    return bisect_left(boundaries, left) < bisect_right(boundaries, right)


def _valleys(lines: Sequence[Line]) -> list[_Valley]:
    """The stretches that fewer pieces cross than cross those on either side."""
    runs = [run for line in lines if len(line.runs) > 1 for run in line.runs]
    edges = sorted(
        [(run.x0 + _EDGE, 1) for run in runs] + [(max(run.x1 - _EDGE, run.x0 + 2 * _EDGE), -1) for run in runs]
    )
    valleys, depth = [], 0
    for (left, step), (right, following) in pairwise(edges):
        depth += step
        if step < 0 < following:
            valleys.append(_Valley(depth, (left + right) / 2, right - left))
    return valleys


_GAPS_PER_CROSSING = 0.7  # under one, since headings may span a boundary more often than sparse rows show it
# Between drawn rules, a further column must show on many lines, as a count and as a share. Numbers are surer than text.
_FEWEST_AMOUNTS, _AMOUNT_SHARE = 2, 0.3
_FEWEST_GAPS, _GAP_SHARE = 4, 0.6


def _is_boundary(support: list[tuple[WordRun, WordRun]], crossings: int, lines: int, within_rules: bool) -> bool:
    """Whether enough gaps lie in a valley, against the pieces that cross it. `support` are the pieces beside each."""
    if not within_rules:
        return len(support) > _GAPS_PER_CROSSING * crossings and (len(support) > 1 or not crossings)
    support = [(left, right) for left, right in support if not MARKER.fullmatch(left.text) or is_amount(right)]
    amounts = sum(is_amount(right) for _, right in support)
    parts_amounts = amounts >= max(_FEWEST_AMOUNTS, _AMOUNT_SHARE * lines)
    parts_text = len(support) >= max(_FEWEST_GAPS, _GAP_SHARE * lines)
    return len(support) > max(crossings, 1) and (parts_amounts or parts_text)


def _without_idle(boundaries: list[float], lines: Sequence[Line], ruled: Sequence[float]) -> list[float]:
    """The boundaries, less those between two columns that are never both filled on one line.

    Such columns are one, as when a heading stands aside from its numbers.
    """
    filled: list[set[int]] = [set() for _ in range(len(boundaries) + 1)]
    extents: list[list[float]] = [[] for _ in filled]
    for index, line in enumerate(lines):
        for run in line.runs:
            column = bisect_left(boundaries, (run.x0 + run.x1) / 2)
            filled[column].add(index)
            extents[column].append((run.x0 + run.x1) / 2)
    while True:
        idle = [
            (min(extents[index + 1], default=x) - max(extents[index], default=x), index)
            for index, x in enumerate(boundaries)
            if x not in ruled and filled[index].isdisjoint(filled[index + 1])
        ]
        if not idle:
            return boundaries
        _, index = min(idle)
        del boundaries[index]
        filled[index] |= filled.pop(index + 1)
        extents[index] += extents.pop(index + 1)
