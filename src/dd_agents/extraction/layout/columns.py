"""Reading order: the page cut into regions that are each read from top to bottom."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from dd_agents.extraction.layout.gutter_score import is_figure, score_gutter
from dd_agents.extraction.layout.lines import Line, WordRun, find_lines
from dd_agents.extraction.layout.markers import MARKER, is_clause_number
from dd_agents.extraction.layout.ruling import Ruling
from dd_agents.extraction.layout.tolerances import BLANK, HAIR, MOST_NUMBER_WORDS, SMALLEST_SIZE
from dd_agents.model import Box

_DEEPEST = 8  # cuts within cuts, which bounds the work on a page of scattered text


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
    """The lines in groups, in reading order. Columns are told by prose that wraps on both sides of a gutter.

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
    """Every place at which the lines could be cut into a left and a right side."""
    fewest = 1 if by_order else 2
    for x in _left_edges(lines, fewest):
        for stretch in _clear_stretches(lines, x, obstacles):
            start, foot = _first_beside(lines, *stretch, x), stretch[1]
            ends = {foot, _end_of_turn(lines, start, foot, x), _end_of_band(lines, start, foot)} if by_order else {foot}
            for end in ends:
                if not by_order:
                    start, end = _without_margins(lines, start, end, x)
                left, right = _sides(lines[start:end], x)
                if (
                    min(len(left), len(right)) < fewest
                    or left[0].top > right[-1].bottom
                    or right[0].top > left[-1].bottom
                ):
                    continue
                if score := score_gutter(left, right, lines[start:end], x, by_order, obstacles.ruling):
                    yield _Gutter(score, x, start, end)


def _end_of_turn(lines: list[Line], start: int, end: int, x: float) -> int:
    """The line, after a blank one, at which the file comes back to the left side from the right."""
    earliest = min([run.order for line in lines[start:end] for run in line.runs if run.x0 >= x], default=0)
    for index in range(start + 1, end):
        line = lines[index]
        if line.x0 < x and line.runs[0].order > earliest:
            return index if _space_above(lines, index) > BLANK else end
    return end


_DEEP_BLANK = 5  # line heights: more than parts two paragraphs


def _end_of_band(lines: list[Line], start: int, end: int) -> int:
    """The line after a deep blank, such as a footer, which the file may give at any time."""
    return next((index for index in range(start + 2, end) if _space_above(lines, index) > _DEEP_BLANK), end)


_NARROWEST_COLUMN = 4  # line heights: less is the room for a hanging number
_EDGE_SPREAD = 3  # points within which the lines of one column start
_EDGE_SPACING = 5  # points: nearer edges would give the same gutter
_MOST_EDGES = 12  # the scattered names on a map would give thousands


def _left_edges(lines: list[Line], fewest: int) -> list[float]:
    """Where a column may begin: just left of runs that have text to their left, on their own line or one beside it."""
    starts = [
        run.x0
        for line in lines
        if len(line.runs) > 1
        for before, run in pairwise(line.runs)
        if not is_figure(run) and not (len(before.words) <= MOST_NUMBER_WORDS and is_clause_number(before.text))
    ]
    for above, below in pairwise(lines):
        if below.x0 > above.x1 and below.top < above.bottom:
            starts.append(below.x0)
        elif above.x0 > below.x1 and below.top < above.bottom:
            starts.append(above.x0)
    if len(starts) < fewest:
        return []
    least = min([line.x0 for line in lines]) + _NARROWEST_COLUMN * lines[0].size
    starts.sort()
    edges: list[tuple[int, float]] = []
    for index, x in enumerate(starts):
        count = bisect_left(starts, x + _EDGE_SPREAD, index) - index
        if x > least and (not edges or x > edges[-1][1] + _EDGE_SPACING) and count >= fewest:
            edges.append((count, x - HAIR))
    return [x for _, x in nlargest(_MOST_EDGES, edges)]


_CLEARANCE = 2  # points that a gutter keeps free
_RAIL_REACH = 30  # points by which a rule must pass a gutter on both sides, as an underline does not


def _clear_stretches(lines: list[Line], x: float, obstacles: Obstacles) -> Iterator[tuple[int, int]]:
    """The ranges of lines in which no text, table or rule crosses `x`."""
    barriers = [
        (top + bottom) / 2
        for left, top, right, bottom in obstacles.tables
        if left < x - _CLEARANCE and x + _CLEARANCE < right
    ]
    before, after = x - _RAIL_REACH, x + _RAIL_REACH
    rails = [at for at, start, end in obstacles.ruling.drawn if start < before and after < end]  # from the top down
    start = 0
    for index, line in enumerate(lines):
        crossed = False
        for run in line.runs:
            if run.x1 > x - _CLEARANCE:
                crossed = run.x0 < x
                break
        above = lines[index - 1].top
        if crossed or (barriers and index and any(above < y < line.top for y in barriers)):
            yield from _between_rails(lines, start, index, rails)
            start = index + 1 if crossed else index
    yield from _between_rails(lines, start, len(lines), rails)


_RAIL_DROP = 4  # points under the top of a line's box within which a rule is still above its letters
_FEWEST_ROW_RULES = 3  # one or two may frame the columns
_TALLEST_ROW = 12  # lines to a rule, on average, in a table


def _between_rails(lines: list[Line], start: int, end: int, rails: list[float]) -> Iterator[tuple[int, int]]:
    """The ranges of lines between the rules that cross a gutter. There are none if the rules part a table's rows."""
    cuts = [
        i
        for i in range(start + 1, end)
        if rails and bisect_right(rails, lines[i - 1].top + _RAIL_DROP) < bisect_left(rails, lines[i].top + _RAIL_DROP)
    ]
    if len(cuts) < _FEWEST_ROW_RULES or end - start > _TALLEST_ROW * len(cuts):
        yield from ((first, last) for first, last in pairwise([start, *cuts, end]) if last - first >= 2)


_WRAPPED_SPACE = 0.3  # line heights: a line this close under another is the rest of its paragraph


def _first_beside(lines: list[Line], start: int, end: int, x: float) -> int:
    """The line at which the columns start: past the end of a wide paragraph, and what stands alone on the left."""
    if (
        start
        and lines[start].x1 < x
        and lines[start].top - lines[start - 1].bottom < _WRAPPED_SPACE * lines[start].size
    ):
        start += 1
    first_right = next((index for index in range(start, end) if lines[index].x1 > x), start)
    return next((index for index in range(first_right, start, -1) if _space_above(lines, index) > BLANK), start)


_MARGIN_SPACE = 1.2  # line heights: more than an empty line
_MARGIN_LINES = 2  # the most that a header or footer has
_OFF_CENTRE = 3  # line heights by which the room on the two sides of a centred heading may differ
_SHORTEST_COLUMN = 3  # lines that must be left


def _without_margins(lines: list[Line], start: int, end: int, x: float) -> tuple[int, int]:
    """The range of lines without a header or footer that stands off from the columns."""
    for first in range(start + _MARGIN_LINES, start, -1):
        if end - first >= _SHORTEST_COLUMN and _space_above(lines, first) > _MARGIN_SPACE:
            if _heads_columns(lines[first - 1], lines[first:end], x):
                continue
            start = first
            break
    for footer in range(end - _MARGIN_LINES, end):
        if footer - start >= _SHORTEST_COLUMN and _space_above(lines, footer) > _MARGIN_SPACE:
            return start, footer
    return start, end


def _heads_columns(line: Line, below: list[Line], x: float) -> bool:
    """Whether a line has a heading for each column, flush with it or centred. A header keeps to the page's edges."""
    for is_right in (False, True):
        own = [run for run in line.runs if (run.x0 >= x) == is_right]
        column = [run for other in below for run in other.runs if (run.x0 >= x) == is_right]
        if not (own and column):
            return False
        left, right = min(run.x0 for run in column), max(run.x1 for run in column)
        is_centred = abs(own[0].x0 + own[-1].x1 - left - right) < _OFF_CENTRE * line.size
        is_heading = not (is_figure(own[-1]) or own[0].words[0].text[0].islower())
        if not is_heading or not (is_centred or abs(own[0].x0 - left) < _EDGE_SPREAD):
            return False
    return True


def _space_above(lines: list[Line], index: int) -> float:
    """The space between a line and the one before, in line heights."""
    above, line = lines[index - 1], lines[index]
    return (line.top - above.bottom) / max(min(above.size, line.size), SMALLEST_SIZE)


def _sides(lines: list[Line], x: float) -> tuple[list[WordRun], list[WordRun]]:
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
            right.append(runs[index + 1] if is_marker else runs[index])
    return left, right
