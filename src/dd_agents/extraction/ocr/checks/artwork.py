"""Tell a chart, photograph or advert from a picture of a table or of terms, by its ink alone.

Artwork is worth only a quick reading, and what is doubtful in it is no gap. A wrong "complete" is worse than a false
alarm, so a picture counts as artwork only if it shows some, and has no table or body of text.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from dd_agents.extraction.ocr.checks import bar_charts, orient
from dd_agents.extraction.ocr.checks.wordless import word_beside
from dd_agents.extraction.ocr.engines.read_lines import LineReading, sureness
from dd_agents.extraction.ocr.engines.readers import Readers
from dd_agents.extraction.ocr.image.page_image import PageImage, take_apart
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.pose import Pose
from dd_agents.extraction.ocr.image.text_lines import SAME_ROW, InkLine, level_rows
from dd_agents.model import Box
from dd_agents.model.geometry import box_of
from dd_agents.model.placeholders import HANDWRITING, ILLEGIBLE, REDACTION_BAR
from dd_agents.model.words import Word

Row = list[InkLine]


class Artwork(NamedTuple):
    trial: orient.Trial  # the picture taken apart the right way up
    is_chart: bool  # it has bars or an axis, and so cannot be a small table on a coloured ground


def find_artwork(grey: Pixels, pose: Pose, readers: Readers) -> Artwork | None:
    """None if the picture must be read as a page is."""
    # Bars and turned labels make a chart look sideways, so it is tried as it stands too.
    upright = take_apart(grey, pose._replace(turns=0))
    plots = bar_charts.find_plots(upright)
    rows = level_rows([strip.line for strip in upright.strips if not any(_lies_in(strip.line, plot) for plot in plots)])
    if _has_table(rows) or _has_text(rows):
        return None
    if is_chart := bool(plots) or _has_axis(rows):
        upright.tick_boxes = []  # they are the swatches of its legend
    elif not (_has_fills(upright) or _has_plotted_lines(upright)):
        return None
    pages = [upright]
    if pose.turns % 2 and not plots:
        sideways = take_apart(grey, pose)
        rows = level_rows([strip.line for strip in sideways.strips])
        if _has_table(rows) or _has_text(rows):
            return None
        pages = [sideways, upright, take_apart(grey, pose.turned(2))]
    return Artwork(orient.best([orient.trial_in_each(page, readers) for page in pages]), is_chart)


def _lies_in(line: InkLine, plot: Box) -> bool:
    x0, top, x1, bottom = plot
    return x0 < (line.x0 + line.x1) / 2 < x1 and top < line.foot < bottom + SAME_ROW * line.size


def shows_table(page: PageImage) -> bool:
    return _has_table(level_rows([strip.line for strip in page.strips]))


_LEGIBLE = 0.7  # the share of a line's characters that are sure


def is_label(reading: LineReading) -> bool:
    """Whether a line of artwork is text. Hatching and the grain of a photograph give lines too."""
    return sureness([reading]) >= _LEGIBLE


_MARKS = (HANDWRITING, ILLEGIBLE, REDACTION_BAR)
_WIDEST_SPACE = 1.5  # heights of a word


def without_stray_marks(words: list[Word]) -> list[Word]:
    """Keep a mark for unread ink only in a line of print. Elsewhere that ink is the artwork itself."""
    printed = [word for word in words if sum(map(str.isalnum, word.text)) > 1 and word.text not in _MARKS]

    def is_in_line(mark: Word) -> bool:
        word = word_beside(box_of(mark), printed)
        if word is None:
            return False
        return 0 <= max(word.x0 - mark.x1, mark.x0 - word.x1) < _WIDEST_SPACE * (word.bottom - word.top)

    return [word for word in words if word.text not in _MARKS or is_in_line(word)]


# In sizes.
_ROW_PITCH, _TEXT_PITCH = 4.5, 3  # the most from one baseline to the next
_WIDE_LINE = 36  # a legend or a column of an advert is narrower, and a line of terms is wider
_CELL_WIDTH = 1.2  # less is a tick or a marker
_ALIGNED = 1  # between two edges, or two middles
# In rows.
_FEW_ROWS, _MORE_ROWS, _MANY_ROWS = 3, 5, 10


def _pitch(above: InkLine, below: InkLine) -> float:
    return (below.foot - above.foot) / max(above.size, below.size)


def _are_aligned(one: InkLine, other: InkLine) -> bool:
    left, right = one.x0 - other.x0, one.x1 - other.x1
    return min(abs(left), abs(right), abs(left + right) / 2) < _ALIGNED * one.size


def _has_table(rows: Sequence[Row]) -> bool:
    """Whether rows in succession have their cells under one another. Weaker evidence takes more rows."""
    cells = [[line for line in row if line.width > _CELL_WIDTH] for row in rows]  # blur makes one blob of a word
    spelt = [[cell for cell in row if len(cell.letters) > 1] for row in cells]
    return _aligned_rows(spelt, 3) >= _FEW_ROWS or max(_aligned_rows(spelt, 2), _aligned_rows(cells, 4)) >= _MORE_ROWS


def _aligned_rows(rows: Sequence[Row], columns: int) -> int:
    """The longest run of rows that share so many columns."""
    longest = run = 1
    for above, below in pairwise(row for row in rows if len(row) >= columns):
        aligned = sum(any(_are_aligned(cell, other) for other in above) for cell in below)
        run = run + 1 if aligned >= columns and _pitch(above[0], below[0]) < _ROW_PITCH else 1
        longest = max(longest, run)
    return longest


def _has_text(rows: Sequence[Row]) -> bool:
    """Whether there is a paragraph of wide lines, or a long run of narrow ones, as a receipt has."""
    printed = [line for row in rows for line in row if line.looks_printed]
    wide = [line for line in printed if line.width > _WIDE_LINE]
    return _longest_stack(wide) >= _FEW_ROWS or _longest_stack(printed) >= _MANY_ROWS


def _longest_stack(lines: Sequence[InkLine]) -> int:
    """The most lines that follow one another as those of a paragraph do. `lines` run down the page."""
    depths: dict[InkLine, int] = {}
    for line in lines:
        before = (one for one in depths if 1 < _pitch(one, line) < _TEXT_PITCH and _are_aligned(one, line))
        depths[line] = 1 + max((depths[one] for one in before), default=0)
    return max(depths.values(), default=0)


_PAPER_TONES = 25  # of 255, either side of the commonest tone
_FILL_WIDTH = 1.5  # units; no stroke of a letter is so wide
_FILLED_SHARE = 0.02  # of the picture


def _has_fills(page: PageImage) -> bool:
    """Whether it has bars, slices or a photograph."""
    paper = np.bincount(page.grey[::4, ::4].ravel()).argmax()
    painted = (np.abs(page.grey.astype(np.int16) - paper) > _PAPER_TONES).view(np.uint8)
    width = round(_FILL_WIDTH * page.unit)
    filled = cv2.morphologyEx(painted, cv2.MORPH_OPEN, np.ones((width, width), np.uint8))
    return bool(filled.mean() > _FILLED_SHARE)


_INKED = 40  # a shade
_SEGMENT, _DASH_GAP = 9, 0.4  # units; no stroke of a letter or a signature runs straight for so long
_SLANTS = 4, 75  # degrees; rules and rows of print are level or upright
_PLOTTED_SHARE = 0.3  # of the picture's width


def _has_plotted_lines(page: PageImage) -> bool:
    """Whether straight slanting strokes run across much of it."""
    ink = (page.ink > _INKED).view(np.uint8)
    for line in (strip.line for strip in page.strips if strip.line.looks_printed):
        ink[max(0, round(line.foot - line.above)) : round(line.foot + line.below), line.x0 : line.x1] = 0
    length = round(_SEGMENT * page.unit)
    found = cv2.HoughLinesP(ink, 1, np.pi / 180, length // 2, minLineLength=length, maxLineGap=_DASH_GAP * page.unit)
    crossed = np.zeros(ink.shape[1], bool)
    for x0, y0, x1, y1 in [] if found is None else found.reshape(-1, 4).tolist():
        if _SLANTS[0] < math.degrees(math.atan2(abs(y1 - y0), abs(x1 - x0))) < _SLANTS[1]:
            crossed[min(x0, x1) : max(x0, x1)] = True
    return bool(crossed.mean() > _PLOTTED_SHARE)


_TICK_WIDTH = 6  # sizes
_TICKS = 4
_EVEN = 0.1  # by which the steps between ticks may differ
_BARE_SHARE = 0.5  # of the ticks have nothing else in their row, where clause numbers have their clauses


def _has_axis(rows: Sequence[Row]) -> bool:
    """Whether short labels stand far apart and evenly down its left side."""
    starts = [(min(row, key=lambda line: line.x0), len(row)) for row in rows]
    short = [(line, count) for line, count in starts if line.width < _TICK_WIDTH]
    for first, _ in short:
        ticks = [(line, count) for line, count in short if abs(line.x1 - first.x1) < _ALIGNED * first.size]
        steps = [below.foot - above.foot for (above, _), (below, _) in pairwise(ticks)]
        if len(ticks) >= _TICKS and sum(count == 1 for _, count in ticks) >= _BARE_SHARE * len(ticks):
            step = median(steps)
            if step > _TEXT_PITCH * first.size and sum(abs(one - step) < _EVEN * step for one in steps) >= _TICKS - 1:
                return True
    return False
