"""Reading order: the page cut into regions that are each read from top to bottom."""

from bisect import bisect_left
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from dd_agents.extraction.layout.lines import Line, Run, find_lines, middle_value
from dd_agents.extraction.layout.markers import MARKER, ends_clause, is_clause_number
from dd_agents.extraction.layout.rules import Ruling, covered
from dd_agents.model import Box

_DEEPEST = 8
_MOST_EDGES = 12  # the scattered names on a map would give thousands
_NARROWEST_PROSE = 7.5  # line heights
_DEEP_BLANK = 5  # line heights


class Obstacles(NamedTuple):
    """What no gutter runs through."""

    tables: list[Box]
    ruling: Ruling


class _Gutter(NamedTuple):
    score: float
    x: float
    start: int  # the lines that it runs through
    end: int


def find_regions(
    lines: list[Line], obstacles: Obstacles, leftwards: bool, *, by_order: bool = False, depth: int = 0
) -> Iterator[list[Line]]:
    """Columns are told by prose that wraps on both sides of a gutter.

    With `by_order`, any blocks that stand side by side count too, if the file gives all of one before the other.
    """
    gutter = max(_gutters(lines, obstacles, by_order), default=None) if depth < _DEEPEST else None
    if gutter is None:
        if lines:
            yield lines
        return
    runs = [run for line in lines[gutter.start : gutter.end] for run in line.runs]
    sides = [find_lines(r for r in runs if r.x0 < gutter.x), find_lines(r for r in runs if r.x0 >= gutter.x)]
    for part in (lines[: gutter.start], *(sides[::-1] if leftwards else sides), lines[gutter.end :]):
        yield from find_regions(part, obstacles, leftwards, by_order=by_order, depth=depth + 1)


def _gutters(lines: list[Line], obstacles: Obstacles, by_order: bool) -> Iterator[_Gutter]:
    fewest = 1 if by_order else 2
    for x in _left_edges(lines, fewest):
        for stretch in _clear_stretches(lines, x, obstacles):
            start, foot = _first_beside(lines, *stretch, x), stretch[1]
            ends = {foot, _end_of_turn(lines, start, foot, x), _end_of_band(lines, start, foot)} if by_order else {foot}
            for end in ends:
                if not by_order:
                    start, end = _without_margins(lines, start, end)
                left, right = _sides(lines[start:end], x)
                if (
                    min(len(left), len(right)) < fewest
                    or left[0].top > right[-1].bottom
                    or right[0].top > left[-1].bottom
                ):
                    continue
                if score := _score(left, right, lines[start:end], x, by_order, obstacles.ruling):
                    yield _Gutter(score, x, start, end)


def _end_of_turn(lines: list[Line], start: int, end: int, x: float) -> int:
    """The line, after a blank one, at which the file comes back to the left side from the right."""
    earliest = min([run.order for line in lines[start:end] for run in line.runs if run.x0 >= x], default=0)
    for index in range(start + 1, end):
        line = lines[index]
        if line.x0 < x and line.runs[0].order > earliest:
            return index if _space_above(lines, index) > 0.6 else end
    return end


def _end_of_band(lines: list[Line], start: int, end: int) -> int:
    """The line after a deep blank, such as a footer, which the file may give at any time."""
    return next((index for index in range(start + 2, end) if _space_above(lines, index) > _DEEP_BLANK), end)


def _left_edges(lines: list[Line], fewest: int) -> list[float]:
    """Just left of where runs start that have something to their left, on their own line or the one before or after."""
    starts = [
        run.x0
        for line in lines
        if len(line.runs) > 1
        for before, run in pairwise(line.runs)
        if not _is_amount(run) and not (len(before.words) < 3 and is_clause_number(before.text))
    ]
    for above, below in pairwise(lines):
        if below.x0 > above.x1 and below.top < above.bottom:
            starts.append(below.x0)
        elif above.x0 > below.x1 and below.top < above.bottom:
            starts.append(above.x0)
    if len(starts) < fewest:
        return []
    least = min([line.x0 for line in lines]) + 4 * lines[0].size
    starts.sort()
    edges: list[tuple[int, float]] = []
    for index, x in enumerate(starts):
        count = bisect_left(starts, x + 3, index) - index
        if x > least and (not edges or x > edges[-1][1] + 5) and count >= fewest:
            edges.append((count, x - 1))
    return [x for _, x in nlargest(_MOST_EDGES, edges)]


def _is_amount(run: Run) -> bool:
    return len(run.words) < 3 and not any(map(str.isalpha, run.words[-1].text))


def _clear_stretches(lines: list[Line], x: float, obstacles: Obstacles) -> Iterator[tuple[int, int]]:
    barriers = [(top + bottom) / 2 for left, top, right, bottom in obstacles.tables if left < x - 2 and x + 2 < right]
    rails = [rule.at for rule in obstacles.ruling.drawn if rule.start < x - 30 and x + 30 < rule.end]
    start = 0
    for index, line in enumerate(lines):
        crossed = False
        for run in line.runs:
            if run.x1 > x - 2:
                crossed = run.x0 < x
                break
        above = lines[index - 1].top
        if crossed or (barriers and index and any(above < y < line.top for y in barriers)):
            yield from _between_rails(lines, start, index, rails)
            start = index + crossed
    yield from _between_rails(lines, start, len(lines), rails)


def _between_rails(lines: list[Line], start: int, end: int, rails: list[float]) -> Iterator[tuple[int, int]]:
    """A rule across a gutter ends the columns. Several close together part the rows of a table."""
    cuts = [
        i for i in range(start + 1, end) if rails and any(lines[i - 1].top + 4 < y < lines[i].top + 4 for y in rails)
    ]
    if len(cuts) < 3 or end - start > 12 * len(cuts):
        yield from ((first, last) for first, last in pairwise([start, *cuts, end]) if last - first >= 2)


def _first_beside(lines: list[Line], start: int, end: int, x: float) -> int:
    """Leaves out the end of a wide paragraph above the columns, and what stands alone on the left before them."""
    if start and lines[start].x1 < x and lines[start].top - lines[start - 1].bottom < 0.3 * lines[start].size:
        start += 1
    first_right = next((index for index in range(start, end) if lines[index].x1 > x), start)
    return next((index for index in range(first_right, start, -1) if _space_above(lines, index) > 0.6), start)


def _without_margins(lines: list[Line], start: int, end: int) -> tuple[int, int]:
    """Leaves out a header or footer that stands off from the columns."""
    start = next((i for i in (start + 2, start + 1) if i + 2 < end and _space_above(lines, i) > 1.2), start)
    return start, next((i for i in (end - 2, end - 1) if i - 2 > start and _space_above(lines, i) > 1.2), end)


def _space_above(lines: list[Line], index: int) -> float:
    above, line = lines[index - 1], lines[index]
    return (line.top - above.bottom) / max(min(above.size, line.size), 1.0)


def _sides(lines: list[Line], x: float) -> tuple[list[Run], list[Run]]:
    """The runs next to the gutter, past any bullet or clause number."""
    left, right = [], []
    for line in lines:
        runs = line.runs
        index = 0
        while index < len(runs) and runs[index].x0 < x:
            index += 1
        if index:
            left.append(runs[index - 1])
        if index < len(runs):
            is_marker = index + 1 < len(runs) and len(runs[index].words) == 1 and MARKER.fullmatch(runs[index].text)
            right.append(runs[index + bool(is_marker)])
    return left, right


def _wraps(side: list[Run]) -> int:
    """How many of the runs fill their column and run on into the next."""
    edge = sorted([run.x1 for run in side])[-1 - len(side) // 8]
    count = 0
    for run, below in pairwise(side):
        size, width = run.bottom - run.top, run.x1 - run.x0
        if width < _NARROWEST_PROSE * size or below.top - run.bottom > 1.3 * size or below.x0 > run.x1:
            continue
        first, last = below.words[0], run.words[-1].text
        fits = run.x1 + min(first.x1 - first.x0, 6 * size) + 2 * size < edge
        goes_on = not (first.text[0].isupper() or first.text[0].isdigit()) or (len(run.words) > 5 and last[-1] != ")")
        count += not fits and goes_on and not ends_clause(last) and not _is_amount(below)
    return count


def _score(left: list[Run], right: list[Run], lines: list[Line], x: float, by_order: bool, ruling: Ruling) -> float:
    """Zero unless the two sides are to be read one after the other."""
    orders = [[run.order for run in side] for side in (left, right)]
    is_native = left[0].words[0].confidence is None
    given_apart = is_native and (max(orders[0]) < min(orders[1]) or max(orders[1]) < min(orders[0]))
    if by_order:
        return (
            len(left) + len(right)
            if given_apart and (min(len(left), len(right)) > 1 or _are_stacked(left, right))
            else 0
        )
    wraps = _wraps(left), _wraps(right)
    is_prose = [count >= max(1, 0.35 * len(side)) for count, side in zip(wraps, (left, right), strict=True)]
    if all(is_prose) and (given_apart or not _is_tabular(lines, x)):
        return sum(wraps)
    # Prose beside something else, such as a table, a list or the labels of a chart.
    prose, other = (left, right) if wraps[0] > wraps[1] else (right, left)
    if max(wraps) < max(4, 0.5 * len(prose)):
        return 0
    are_apart = (given_apart and len(other) > 3) or _are_out_of_step(prose, other, _is_ruled_off(left, right, ruling))
    return max(wraps) if are_apart else 0


def _is_ruled_off(left: list[Run], right: list[Run], ruling: Ruling) -> bool:
    """Whether a line runs down the gutter, as it does beside the officers' names on a letterhead."""
    near, far = middle_value([run.x1 for run in left]), min(run.x0 for run in right)
    top, bottom = max(left[0].top, right[0].top), min(left[-1].bottom, right[-1].bottom)
    return covered([stroke for stroke in ruling.down if near < stroke.at < far], top, bottom) > 0.8


def _is_tabular(lines: list[Line], x: float) -> bool:
    """Whether short cells, such as labels or amounts, stand in line with the prose."""
    short = sum(
        any(run.x1 - run.x0 < 4 * run.size and not MARKER.fullmatch(run.text) for run in line.runs)
        for line in lines
        if len(line.runs) > 2 and line.x0 < x < line.x1 and line.runs[0].words[0].text[0].isupper()
    )
    return short > 0.25 * len(lines) and short >= 3


def _are_out_of_step(prose: list[Run], other: list[Run], ruled_off: bool) -> bool:
    """In a table, the cells beside a paragraph start on its lines, or stand at its middle."""
    bottoms = [run.bottom for run in prose]
    astray = 0
    for run in other:
        index = bisect_left(bottoms, run.bottom - 0.15 * run.size)
        astray += 0 < index < len(bottoms) and bottoms[index] > run.bottom + 0.15 * run.size
    width = max(run.x1 for run in other) - min(run.x0 for run in other)
    share, narrowest = (0.3, 6) if ruled_off else (0.5, 12)
    return astray >= max(4, share * len(other)) and len(other) > 0.5 * len(prose) and width > narrowest * prose[0].size


def _are_stacked(left: list[Run], right: list[Run]) -> bool:
    """Whether one run stands well apart from a few close lines, which are not to be read around it."""
    stack = max(left, right, key=len)
    is_close = all(below.top - above.bottom < 0.5 * above.size for above, below in pairwise(stack))
    return len(stack) > 1 and is_close and min(r.x0 for r in right) - max(r.x1 for r in left) > 1.5 * stack[0].size
