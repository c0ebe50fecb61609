"""Write underscores for a rule that was left to be filled in and is still empty, as a typed page has them."""

import re
from collections.abc import Sequence

import numpy as np

from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.ruling import Stroke
from dd_agents.model.amounts import YEAR
from dd_agents.model.words import Word

BLANK = "______"
_AMOUNT = re.compile(rf"(?!{YEAR}\b)\W?\d[\d.,]*%?\)?")

# In heights of a line.
_LOWEST, _HIGHEST = 0.05, -0.3  # from the foot of a word's box to a rule on its baseline
_WIDEST_SPACE = 0.6  # between a word and its blank; the rule of a table's next cell is further off
_CLEAR = 0.6  # above the rule
_EDGE = 0.15  # at its ends and along it, where its own blur and the letters beside it are

_INKED = 90  # a shade
_STRAY_SHARE = 0.03  # of its length may have specks above it


def blanks(page: PageImage, words: Sequence[Word]) -> list[Word]:
    """A word for each empty rule that carries on a line of print."""
    found = []
    upright = [word for word in words if not word.turned]
    tops, feet = np.array([(word.top, word.bottom) for word in upright]).reshape(-1, 2).T
    highest, lowest = _HIGHEST * (feet - tops), _LOWEST * (feet - tops)
    for rule in page.across:  # a plan has thousands
        row = [
            upright[index] for index in np.flatnonzero((highest < rule.middle - feet) & (rule.middle - feet < lowest))
        ]
        word = next((word for word in row if word.confidence and not word.doubtful and _adjoins(rule, word)), None)
        if word and _is_empty(rule, word.bottom - word.top, page) and not _is_of_table(rule, row, page):
            found.append(Word(BLANK, rule.start, word.top, rule.end, word.bottom))
    return found


def _adjoins(rule: Stroke, word: Word) -> bool:
    height = word.bottom - word.top
    return -_EDGE * height < max(rule.start - word.x1, word.x0 - rule.end) < _WIDEST_SPACE * height


def _is_empty(rule: Stroke, height: float, page: PageImage) -> bool:
    edge = round(_EDGE * height)
    rows = np.s_[max(0, round(rule.near - _CLEAR * height)) : max(1, rule.near - edge)]
    above = page.whole_ink[rows, rule.start + edge : rule.end - edge] > _INKED
    is_barred = any(
        x0 < rule.end and rule.start < x1 and top < rule.near < low + height for x0, top, x1, low in page.bars
    )
    return bool(above.size and above.any(axis=0).mean() < _STRAY_SHARE and not is_barred)


def _is_of_table(rule: Stroke, row: list[Word], page: PageImage) -> bool:
    """Whether an amount comes just before or after it, it leads into a heading, or the side of a cell meets it."""
    before = max((word for word in row if word.x0 < rule.start), key=lambda word: word.x0, default=None)
    after = min((word for word in row if word.x0 > rule.start), key=lambda word: word.x0, default=None)
    if after and not before and after.text[0].isupper():
        return True
    reach = page.unit
    return any(word and _AMOUNT.fullmatch(word.text) for word in (before, after)) or any(
        rule.start - reach < side.middle < rule.end + reach and side.start - reach < rule.middle < side.end + reach
        for side in page.down
    )
