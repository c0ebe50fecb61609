"""Whether the text on the two sides of a gap is two columns, and not the cells of a table."""

from bisect import bisect_left
from itertools import pairwise

from dd_agents.extraction.layout.lines import Line, WordRun, middle_value
from dd_agents.extraction.layout.markers import MARKER, ends_clause
from dd_agents.extraction.layout.ruling import Ruling, covered
from dd_agents.extraction.layout.tolerances import MOST_NUMBER_WORDS, WIDEST_WORD

_PROSE_SHARE = 0.35  # of a column's lines wrap; the rest are headings and the ends of paragraphs
# Prose on one side only is weaker evidence, so more is asked.
_LONE_PROSE_SHARE = 0.5
_FEWEST_LONE_LINES = 4  # that wrap, and that stand beside them


def score_gutter(
    left: list[WordRun], right: list[WordRun], lines: list[Line], x: float, by_order: bool, ruling: Ruling
) -> float:
    """How many lines speak for a gutter at `x`. Zero unless the two sides are to be read one after the other."""
    orders = [[run.order for run in side] for side in (left, right)]
    is_native = left[0].words[0].confidence is None
    given_apart = is_native and (max(orders[0]) < min(orders[1]) or max(orders[1]) < min(orders[0]))
    if by_order:
        are_blocks = given_apart and (min(len(left), len(right)) > 1 or _are_stacked(left, right))
        return len(left) + len(right) if are_blocks else 0
    wraps = _count_wraps(left), _count_wraps(right)
    is_prose = [count >= max(1, _PROSE_SHARE * len(side)) for count, side in zip(wraps, (left, right), strict=True)]
    if all(is_prose) and (given_apart or not _is_tabular(lines, x)):
        return sum(wraps)
    # Prose beside something else, such as a table, a list or the labels of a chart.
    prose, other = (left, right) if wraps[0] > wraps[1] else (right, left)
    if max(wraps) < max(_FEWEST_LONE_LINES, _LONE_PROSE_SHARE * len(prose)):
        return 0
    if given_apart and len(other) >= _FEWEST_LONE_LINES:
        return max(wraps)
    are_apart = _are_out_of_step(prose, other, _is_ruled_off(left, right, ruling))
    return max(wraps) if are_apart else 0


def is_figure(run: WordRun) -> bool:
    """Whether the run is short and ends in no letters: a quick, loose test for what cannot start a line of prose."""
    return len(run.words) <= MOST_NUMBER_WORDS and not any(map(str.isalpha, run.words[-1].text))


_OVERHANGING = 8  # one line in this many may pass its column's edge
_NARROWEST_PROSE = 7.5  # line heights: narrower text is a label or a cell
_WIDEST_LEADING = 1.3  # line heights between the lines of a paragraph, which allows for double spacing
_RAGGED_EDGE = 2  # line heights by which a full line may fall short of the edge, besides the next word
_LONGEST_LABEL = 5  # words: a longer line may wrap before a capital or a digit


def _count_wraps(side: list[WordRun]) -> int:
    """How many of the runs fill their column and run on into the next."""
    edge = sorted([run.x1 for run in side])[-1 - len(side) // _OVERHANGING]
    count = 0
    for run, below in pairwise(side):
        size, width = run.bottom - run.top, run.x1 - run.x0
        if width < _NARROWEST_PROSE * size or below.top - run.bottom > _WIDEST_LEADING * size or below.x0 > run.x1:
            continue
        first, last = below.words[0], run.words[-1].text
        fits = run.x1 + min(first.x1 - first.x0, WIDEST_WORD * size) + _RAGGED_EDGE * size < edge
        goes_on = not (first.text[0].isupper() or first.text[0].isdigit()) or (
            len(run.words) > _LONGEST_LABEL and last[-1] != ")"
        )
        if not fits and goes_on and not ends_clause(last) and not is_figure(below):
            count += 1
    return count


_RULED_GUTTER = 0.8  # the share of a gutter's height, as a rule may stop short of the text


def _is_ruled_off(left: list[WordRun], right: list[WordRun], ruling: Ruling) -> bool:
    """Whether a line runs down the gutter, as it does beside the officers' names on a letterhead."""
    near, far = middle_value([run.x1 for run in left]), min(run.x0 for run in right)
    top, bottom = max(left[0].top, right[0].top), min(left[-1].bottom, right[-1].bottom)
    return covered([stroke for stroke in ruling.down if near < stroke.at < far], top, bottom) > _RULED_GUTTER


_WIDEST_SHORT_CELL = 4  # line heights: a word or a number
# The lines with a short cell that make a table, more than a stray word in prose would.
_TABULAR_SHARE = 0.25
_FEWEST_TABULAR = 3


def _is_tabular(lines: list[Line], x: float) -> bool:
    """Whether short cells, such as labels or amounts, stand in line with the prose."""
    short = sum(
        any(run.x1 - run.x0 < _WIDEST_SHORT_CELL * run.size and not MARKER.fullmatch(run.text) for run in line.runs)
        for line in lines
        if len(line.runs) > 2 and line.x0 < x < line.x1 and line.runs[0].words[0].text[0].isupper()
    )
    return short > _TABULAR_SHARE * len(lines) and short >= _FEWEST_TABULAR


_SAME_BASELINE = 0.15  # line heights, which allows for a change of font
_FEWEST_ASTRAY = 4  # lines: fewer may be cells that are centred in their rows
_SIDE_LENGTH = 0.5  # a side with under this share of the prose's lines may be its labels
# The share of a side's lines that are astray, and its width in line heights. With a rule down the gutter, less will do.
_ASTRAY_SHARE, _RULED_ASTRAY_SHARE = 0.5, 0.3
_NARROWEST_SIDE, _NARROWEST_RULED_SIDE = 12, 6


def _are_out_of_step(prose: list[WordRun], other: list[WordRun], ruled_off: bool) -> bool:
    """Whether the other side keeps baselines of its own, and so is no column of a table.

    In a table, the cells beside a paragraph start on its lines, or stand at its middle.
    """
    bottoms = [run.bottom for run in prose]
    astray = 0
    for run in other:
        index = bisect_left(bottoms, run.bottom - _SAME_BASELINE * run.size)
        if 0 < index < len(bottoms) and bottoms[index] > run.bottom + _SAME_BASELINE * run.size:
            astray += 1
    width = max(run.x1 for run in other) - min(run.x0 for run in other)
    share, narrowest = (_RULED_ASTRAY_SHARE, _NARROWEST_RULED_SIDE) if ruled_off else (_ASTRAY_SHARE, _NARROWEST_SIDE)
    return (
        astray >= max(_FEWEST_ASTRAY, share * len(other))
        and len(other) > _SIDE_LENGTH * len(prose)
        and width > narrowest * prose[0].size
    )


_STACK_SPACE = 0.5  # line heights between lines that belong together, as those of an address do
_STACK_DISTANCE = 1.5  # line heights to the run beside them: well over a space


def _are_stacked(left: list[WordRun], right: list[WordRun]) -> bool:
    """Whether one run stands well apart from a few close lines, which are not to be read around it."""
    stack = max(left, right, key=len)
    is_close = all(below.top - above.bottom < _STACK_SPACE * above.size for above, below in pairwise(stack))
    return (
        len(stack) > 1
        and is_close
        and min(r.x0 for r in right) - max(r.x1 for r in left) > _STACK_DISTANCE * stack[0].size
    )
