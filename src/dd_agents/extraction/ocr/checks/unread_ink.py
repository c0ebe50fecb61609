"""Find the ink in a page's text that gave no word, or only a guess: a spoilt cell, a blot, or handwriting."""

from collections.abc import Sequence

import numpy as np

from dd_agents.extraction.ocr.checks.handwriting import with_handwriting
from dd_agents.extraction.ocr.checks.reread_words import DIGIT
from dd_agents.extraction.ocr.checks.wordless import unread_mark, word_beside
from dd_agents.extraction.ocr.image.blobs import Boxes
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import box_of, holds_centre
from dd_agents.model.placeholders import ILLEGIBLE
from dd_agents.model.words import Word

# In units.
_LOWEST, _TALLEST = 0.8, 7  # between a speck and a picture
_PATCH_GAP = 2  # between two blobs of one patch

_FAINTEST = 70  # a shade; print that shows through from the back of the sheet is fainter


def with_marks(page: PageImage, words: list[Word]) -> list[Word]:
    """The words with a doubtful mark for such ink. Logos, stains and doodles away from the text leave none."""
    if all(word.doubtful or word.turned for word in words):
        return words
    in_lines = [blob for strip in page.strips for blob in strip.line.letters + strip.line.attached]
    blobs = np.vstack([np.array(in_lines, np.int32).reshape(-1, 4), page.drawn])
    heights = (blobs[:, 3] - blobs[:, 1]) / page.unit
    blobs = blobs[(heights > _LOWEST) & (heights < _TALLEST)]
    words = with_handwriting(page, blobs, words)
    for patch in _patches(blobs[~_are_covered(blobs, [word for word in words if not _is_junk(word)])], page):
        if mark := _mark_for(patch, words):
            words = [word for word in words if not (_is_junk(word) and holds_centre(patch, word))] + [mark]
    return words


def _is_junk(word: Word) -> bool:
    """Whether a word is a guess with no figure in it, and more signs than letters. A mark has no confidence."""
    is_guess = word.doubtful and bool(word.confidence) and not DIGIT.search(word.text)
    return is_guess and len(word.text) > 2 and sum(map(str.isalpha, word.text)) <= len(word.text) / 2


def _are_covered(blobs: Boxes, words: Sequence[Word]) -> np.ndarray:
    """Which blobs have their middle in a word."""
    x0, top, x1, bottom = np.array([box_of(word) for word in words], np.float32).T
    xs, ys = ((blobs[:, :2] + blobs[:, 2:]) / 2).T
    covered = np.zeros(len(blobs), np.bool_)
    for row_top, row_bottom in set(zip(top.tolist(), bottom.tolist(), strict=True)):
        row, own = np.flatnonzero((ys > row_top) & (ys < row_bottom)), top == row_top
        covered[row] |= ((xs[row, None] >= x0[own] - 1) & (xs[row, None] <= x1[own] + 1)).any(axis=1)
    return covered


def _patches(blobs: Boxes, page: PageImage) -> list[Box]:
    """Gather the blobs that lie side by side, and are dark enough to be on this side of the sheet."""
    patches: list[Box] = []
    for x0, top, x1, bottom in sorted(blobs.tolist()):
        if page.ink[top:bottom, x0:x1].max() < _FAINTEST:
            continue
        for index, patch in enumerate(patches):
            if x0 - patch[2] < _PATCH_GAP * page.unit and patch[1] < (top + bottom) / 2 < patch[3]:
                patches[index] = enclose([patch, (x0, top, x1, bottom)])
                break
        else:
            patches.append((x0, top, x1, bottom))
    return patches


# In heights of a line.
_NARROWEST = 0.35  # a sliver is what is left of a rule
_TALLEST_PATCH = 2  # taller is a logo or a seal
_BESIDE, _AFTER_LABEL = 3, 6  # from a patch to the next word of its line, and to a word that ends in a colon
_COLUMN_REACH = 6  # up and down, to other figures of a column

_FEWEST_IN_COLUMN = 2


def _mark_for(patch: Box, words: list[Word]) -> Word | None:
    """The mark for ink that lies between words, after a label or in a column of figures."""
    x0, top, x1, bottom = patch
    row = [word for word in words if top < (word.top + word.bottom) / 2 < bottom and not _is_junk(word)]
    beside = word_beside(patch, [word for word in row if not word.doubtful])
    if not beside or any(word.x0 < (x0 + x1) / 2 < word.x1 for word in row):
        return None
    height = beside.bottom - beside.top
    if x1 - x0 < _NARROWEST * height or bottom - top > _TALLEST_PATCH * height:
        return None
    if _is_in_line(patch, row, height) or _is_in_column(patch, words, height):
        return unread_mark(ILLEGIBLE, patch, beside.top, beside.bottom)
    return None


def _is_in_line(patch: Box, row: list[Word], height: float) -> bool:
    x0, _, x1, _ = patch
    before, after = [word for word in row if word.x0 < x0], [word for word in row if word.x1 > x1]
    if any(word.text.endswith(":") and x0 - word.x1 < _AFTER_LABEL * height for word in before):
        return True
    reach = _BESIDE * height
    return any(x0 - word.x1 < reach for word in before) and any(word.x0 - x1 < reach for word in after)


def _is_in_column(patch: Box, words: list[Word], height: float) -> bool:
    x0, top, x1, _ = patch
    near = (word for word in words if word.x0 < x1 and x0 < word.x1 and abs(word.top - top) < _COLUMN_REACH * height)
    column = [word for word in near if word.confidence and any(map(str.isalnum, word.text))]
    return sum(bool(DIGIT.search(word.text)) for word in column) >= max(_FEWEST_IN_COLUMN, len(column) / 2)
