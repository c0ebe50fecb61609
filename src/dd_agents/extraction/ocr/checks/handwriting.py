"""Notice handwriting among print. What was read of it is doubtful, and what was not leaves a mark."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dd_agents.extraction.ocr.checks.reread_words import DISPUTED
from dd_agents.extraction.ocr.checks.wordless import unread_mark, word_beside
from dd_agents.extraction.ocr.image.blobs import FLOURISH_HEIGHT, Boxes
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import holds_centre
from dd_agents.model.placeholders import HANDWRITING
from dd_agents.model.words import Word

# In units.
_SHORTEST_BLANK = 2.6  # for the day of a month
_HOVER, _TAIL, _RISE = 1.0, 2.0, 0.8  # writing may float above its rule and hang below it, and rises above it
_IN_LINE = 0.13  # by which the heads or feet of printed letters differ
_LEAST_WRITING = 1.5  # its width
_WIDEST_LETTER = 3  # a reading with fewer letters than this allows is of a part only
_LABEL_BESIDE, _LABEL_BELOW = 6, 2  # from a blank to the words that say what it is for
_OVERRUN = 2  # a word that reaches further out of a blank has print in it

_FLOURISH_SHAPE = 1.7  # width over height; no single letter of a heading is so wide
_PRINTED_SHARE = 0.7  # of the ink's width stands in line
_PEN_FILL = 0.3  # the most of its box that the line of a pen covers
_LEGIBLE = 0.8  # the confidence of every word of an entry, for its reading to be kept


class _Entry(NamedTuple):
    """Something that was written in by hand."""

    box: Box
    blank: Box  # the room that was left for it
    rule: float | None  # the y of the rule that it stands on


def with_handwriting(page: PageImage, blobs: Boxes, words: list[Word]) -> list[Word]:
    """The words, after those that were read from handwriting have been doubted or replaced."""
    for entry in _entries(page, blobs):
        own = [word for word in words if holds_centre(entry.blank if word.doubtful else entry.box, word)]
        others = [word for word in words if not any(word is one for one in own)]
        mark = _mark(entry, others, page.unit)
        if mark and _is_guess(own, entry, page.unit):
            words = [*others, mark]
        else:
            for word in own:
                word.confidence, word.doubtful = min(word.confidence or 0, DISPUTED), True
    return words


def _entries(page: PageImage, blobs: Boxes) -> Iterator[_Entry]:
    """The handwriting on each rule, and then each flourish that stands on none."""
    unit, (x0, top, x1, bottom) = page.unit, blobs.T
    free = _are_flourishes(blobs, unit)
    for rule in (rule for rule in page.across if rule.length > _SHORTEST_BLANK * unit):
        standing = ((x0 + x1) / 2 > rule.start) & ((x0 + x1) / 2 < rule.end) & (top < rule.near - _RISE * unit)
        standing &= (bottom > rule.near - _HOVER * unit) & (bottom < rule.far + _TAIL * unit)
        if _is_handwritten(blobs[standing], page):
            free &= ~standing
            box = enclose(blobs[standing].tolist())
            yield _Entry(box, (min(rule.start, box[0]), box[1], max(rule.end, box[2]), box[3]), rule.middle)
    for blob in blobs[free]:
        if _is_handwritten(blob[None], page):
            box = enclose([blob.tolist()])
            yield _Entry(box, box, None)


def _are_flourishes(blobs: Boxes, unit: float) -> np.ndarray:
    widths, heights = (blobs[:, 2:] - blobs[:, :2]).T
    return np.asarray((widths > _FLOURISH_SHAPE * heights) & (heights > FLOURISH_HEIGHT * unit))


def _is_handwritten(blobs: Boxes, page: PageImage) -> bool:
    """Whether these blobs are thin strokes that keep to no line, or run on in a flourish."""
    x0, top, x1, bottom = blobs.T
    widths, play = x1 - x0, max(1, _IN_LINE * page.unit)
    if widths.sum() < _LEAST_WRITING * page.unit:
        return False
    level = np.abs(bottom[:, None] - bottom) <= play
    standing = level[(level @ widths).argmax()]
    hanging = (np.abs(top[:, None] - top[standing]) <= play).any(axis=1) & (bottom > bottom[standing].max())
    if widths[(standing | hanging) & ~_are_flourishes(blobs, page.unit)].sum() > _PRINTED_SHARE * widths.sum():
        return False
    patches = [page.ink[b:d, a:c] for a, b, c, d in blobs.tolist()]
    inked = sum(np.count_nonzero(patch > patch.max() / 2) for patch in patches)
    return bool(inked < _PEN_FILL * (widths * (bottom - top)).sum())


def _mark(entry: _Entry, words: list[Word], unit: float) -> Word | None:
    """The mark for an entry that has print in its row or under its rule. A doodle or a logo has neither."""
    x0, _, x1, _ = entry.blank
    near = [word for word in words if word.x1 > x0 - _LABEL_BESIDE * unit and word.x0 < x1 + _LABEL_BESIDE * unit]
    if beside := word_beside(entry.box, [word for word in near if not word.doubtful]):
        return unread_mark(HANDWRITING, entry.box, beside.top, beside.bottom)
    for word in near:
        if entry.rule is not None and -unit < word.top - entry.rule < _LABEL_BELOW * unit and not word.turned:
            return unread_mark(HANDWRITING, entry.box, entry.rule - (word.bottom - word.top), entry.rule)
    return None


def _is_guess(words: list[Word], entry: _Entry, unit: float) -> bool:
    """Whether nothing would be lost with these words."""
    if any(word.x0 < entry.blank[0] - _OVERRUN * unit or word.x1 > entry.blank[2] + _OVERRUN * unit for word in words):
        return False
    is_partial = sum(len(word.text) for word in words) * _WIDEST_LETTER * unit < entry.box[2] - entry.box[0]
    return is_partial or any((word.confidence or 0) < _LEGIBLE for word in words) or not words
