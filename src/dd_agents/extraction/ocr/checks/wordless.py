"""Leave a mark where the page shows something in its text that gave no word, so that the words do not close up."""

from collections.abc import Sequence
from statistics import median

from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.text_lines import Blob
from dd_agents.model import Box
from dd_agents.model.placeholders import REDACTION_BAR
from dd_agents.model.words import Word

# In heights of a line.
_TALLEST_IN_LINE = 1.6  # a taller bar covers several lines
_NEXT_LINE = 1.5  # the widest gap between two paragraphs


def tick_boxes(page: PageImage, words: Sequence[Word]) -> list[Word]:
    """A sign for each tick box that has words in its row."""
    return [
        Word("☑" if ticked else "☐", box[0], beside.top, box[2], beside.bottom)
        for box, ticked in page.tick_boxes
        if (beside := word_beside(box, words))
    ]


def unread_mark(text: str, ink: Box, top: float, bottom: float) -> Word:
    """A placeholder as wide as the ink, in a line of this height."""
    return Word(text, ink[0], top, ink[2], bottom, confidence=0.0, doubtful=True)


def word_beside(box: Sequence[float], words: Sequence[Word]) -> Word | None:
    """The nearest word in the same row, whose line a mark joins."""
    x0, top, x1, bottom = box
    row = (word for word in words if top < (word.top + word.bottom) / 2 < bottom and not word.turned)
    return min(row, key=lambda word: max(word.x0 - x1, x0 - word.x1) + abs(word.bottom - bottom), default=None)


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


def _bar_mark(bar: Blob, words: list[Word], marks: list[Word], height: float) -> Word | None:
    x0, top, x1, bottom = bar
    if bottom - top < _TALLEST_IN_LINE * height and (beside := word_beside(bar, words)):
        return Word(REDACTION_BAR, x0, beside.top, x1, beside.bottom)
    left = min(word.x0 for word in words) - height
    above = (word for word in (*words, *marks) if word.x0 < x1 and x0 < word.x1)
    if x0 > left and any(-height < top - word.bottom < _NEXT_LINE * height for word in above):
        return Word(REDACTION_BAR, x0, top, x1, bottom)
    return None
