"""Find bar charts by the outlines of their bars, since hatching looks like rows of print or the cells of a table."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.ruling import Stroke
from dd_agents.model import Box, enclose

_LEVEL = 0.6  # units between the ends of two strokes
_FEWEST_HEIGHTS = 3  # a table with a spanning head has columns of two
_SHORT_BAR = 0.6  # of the tallest; the columns of a table differ only by the depth of its head


def find_plots(page: PageImage) -> list[Box]:
    """The box around each row of upright bars that stand on one line."""
    reach = _LEVEL * page.unit
    plots = []
    for sides in _with_one_foot(page.down, reach):
        bars = [
            (left.near, left.start, right.far, left.end)
            for left, right in pairwise(sides)
            if abs(left.start - right.start) < reach
        ]
        heights = sorted(bottom - top for _, top, _, bottom in bars)
        steps = sum(taller - shorter > reach for shorter, taller in pairwise(heights))
        if steps + 1 >= _FEWEST_HEIGHTS and heights[0] < _SHORT_BAR * heights[-1]:
            plot = enclose(bars)
            if not any(_runs_through(rule, plot, heights[0], reach) for rule in page.across):
                plots.append(plot)
    return plots


def _with_one_foot(strokes: Sequence[Stroke], reach: float) -> Iterator[list[Stroke]]:
    """Groups of upright strokes that end level, each from left to right."""
    groups: list[list[Stroke]] = []
    for stroke in sorted(strokes, key=lambda stroke: stroke.end):
        if not groups or stroke.end - groups[-1][-1].end > reach:
            groups.append([])
        groups[-1].append(stroke)
    return (sorted(group, key=lambda stroke: stroke.near) for group in groups)


def _runs_through(rule: Stroke, plot: Box, lowest: float, reach: float) -> bool:
    """Whether a rule crosses every bar, as one between a table's rows does. A chart's grid passes behind them."""
    x0, _, x1, foot = plot
    return rule.start < x0 + reach and rule.end > x1 - reach and foot - lowest + reach < rule.middle < foot - 2 * reach
