"""Leave a mark where the page shows something in its text that gave no word, so that the words do not close up."""

from collections.abc import Sequence
from statistics import median

from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.model.placeholders import REDACTION_BAR
from dd_agents.model.words import Word

# In heights of a line.
_TALLEST_IN_LINE = 1.6  # a taller bar covers several lines
_NEXT_LINE = 1.5  # the widest gap between two paragraphs


def redactions(page: PageImage, words: Sequence[Word]) -> list[Word]:
    """A word for each bar that stands in the text. One that stands apart, as a letterhead's band does, gives none."""
    level = [word for word in words if not word.turned]
    if not page.bars or not level:
        return []
    height = median(word.bottom - word.top for word in level)
    marks: list[Word] = []
    for bar in sorted(page.bars, key=lambda bar: bar[1]):  # each may vouch for the bar on the next line
        if mark := _bar_mark(bar, level, marks, height):
            marks.append(mark)
    for mark in marks:  # layout would take a tall word for a heading
        if mark.bottom - mark.top > _TALLEST_IN_LINE * height:
            mark.bottom = mark.top + height
    return marks


def _bar_mark(bar: list[int], words: list[Word], marks: list[Word], height: float) -> Word | None:
    x0, top, x1, bottom = bar
    row = [word for word in words if top < (word.top + word.bottom) / 2 < bottom]
    if row and bottom - top < _TALLEST_IN_LINE * height:
        beside = min(row, key=lambda word: max(word.x0 - x1, x0 - word.x1))
        return Word(REDACTION_BAR, x0, beside.top, x1, beside.bottom)
    left = min(word.x0 for word in words) - height
    above = (word for word in (*words, *marks) if word.x0 < x1 and x0 < word.x1)
    if x0 > left and any(-height < top - word.bottom < _NEXT_LINE * height for word in above):
        return Word(REDACTION_BAR, x0, top, x1, bottom)
    return None
