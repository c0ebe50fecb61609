"""Whether a font's glyphs look like the characters it claims they are.

A wrong Unicode map copies as printable letters, in any language. But an "e" that rises as high as a "d", or a "7"
with a hole in it, is not what it says.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from dd_agents.model import Box, enclose
from dd_agents.model.geometry import bounds

_SHORT = frozenset("acemnorsuvwxzgqyавгежзиклмнопстхчшъыьэюяруαεικνοπστυω")
_TALL = frozenset("bdfhklбйδθλ")
_DESCENDING = frozenset("gjpqyруηρμ")
_SITTING = frozenset("abcdehiklmnorstuvwxABCDEFHIKLMNOPRSTUVWXабвгежийклмнопстхчшъыьэюя")
_FLAT = frozenset("-–—_=~.")
_RAISED = frozenset("\"'`^‘’”")
_LOW = frozenset(".,_")
_WITH_HOLE = frozenset("08ABDOPQR")
_WITHOUT_HOLE = frozenset("12357CEFHIKLMNTUVWXZ")
COUNTED_BY_HOLES = _WITH_HOLE | _WITHOUT_HOLE
_ACCENT_ABOVE = re.compile("[a-z][\u0300-\u030c]")

_MIN_MISFITS = 4  # any face may have an odd glyph or three
_MIN_MISFIT_SHARE = 0.3  # script faces reach a fifth; a shuffled alphabet passes a half
_MIN_TESTED = 8  # glyphs, before a font is believed
_MAX_SOUND_MISFIT_SHARE = 1 / 8  # one odd glyph among so few


class Ink(NamedTuple):
    """How far a glyph reaches above its baseline, as a share of the font size."""

    low: float
    high: float


class Fit(NamedTuple):
    """How many of a font's glyphs could be tested, and how many of them failed. It may be neither wrong nor right."""

    tested: int
    misfits: int

    @property
    def wrong(self) -> bool:
        return self.misfits >= _MIN_MISFITS and self.misfits >= _MIN_MISFIT_SHARE * self.tested

    @property
    def right(self) -> bool:
        return self.tested >= _MIN_TESTED and self.misfits <= _MAX_SOUND_MISFIT_SHARE * self.tested


_MARK_WEIGHT = 2  # a misplaced mark counts double: no typeface has any freedom there
_LOWEST_ACCENT = 0.57  # of the font size: a glyph that ends lower is a small letter with nothing above it


def fit_heights(inks: Mapping[str, Ink]) -> Fit:
    """Count the glyphs whose height no ordinary typeface gives to their character."""
    x_height = _x_height(inks)
    tested = misfits = 0
    for character, ink in inks.items():
        if character in _FLAT or character in _RAISED or character in _LOW:
            tested += 1
            misfits += _MARK_WEIGHT * _mark_misfits(character, ink)
        elif _ACCENT_ABOVE.match(unicodedata.normalize("NFD", character)):
            tested += 1
            misfits += ink.high < _LOWEST_ACCENT  # Cyrillic passed off as Western European, say
        elif character.isalnum() and (character.isascii() or x_height):
            verdict = _letter_misfits(character, ink, x_height)
            tested += verdict is not None
            misfits += bool(verdict)
    return Fit(tested, misfits)


_MIN_SAMPLE = 3  # letters, for a typical height
_SAME_HEIGHT = 1.1  # the tallest letter against the shortest: round ones overshoot a little
_DESCENDER = 0.1  # of the font size, below the baseline


def _x_height(inks: Mapping[str, Ink]) -> float | None:
    """How high the font's short letters reach; None if that is not known, or tells nothing."""
    short = [ink.high for character, ink in inks.items() if character in _SHORT]
    if len(short) < _MIN_SAMPLE:
        return None
    # In a face of capitals or small capitals, the lower case neither rises nor descends.
    lower = [ink.high for character, ink in inks.items() if character.islower() and character.isascii()]
    all_one_height = len(lower) >= _MIN_SAMPLE and max(lower) < _SAME_HEIGHT * min(lower)
    if all_one_height and not any(inks[character].low < -_DESCENDER for character in inks.keys() & _SITTING):
        return None
    return median(short)


# Shares of the font size.
_TALLEST_FLAT_MARK = 0.42  # a taller dash is as tall as a small letter
_LOWEST_RAISED_MARK = 0.1  # a quotation mark hangs clear of the baseline
_HIGHEST_LOW_MARK = 0.4  # a full stop or comma stays below the top of the small letters


def _mark_misfits(character: str, ink: Ink) -> bool:
    return (
        (character in _FLAT and ink.high - ink.low > _TALLEST_FLAT_MARK)
        or (character in _RAISED and ink.low < _LOWEST_RAISED_MARK)
        or (character in _LOW and ink.high > _HIGHEST_LOW_MARK)
    )


# Shares of the font size.
_FLATTEST_LETTER = 0.2  # anything flatter is a dash or a dot
_DEEPEST_OVERSHOOT = 0.12  # a letter that sits on the baseline dips no further
_SHALLOWEST_TAIL = 0.06  # and one with a tail dips at least so far
# Multiples of the x-height.
_SHORT_LOW, _SHORT_HIGH = 0.82, 1.22  # short letters differ a little among themselves
_TALL_LOW = 1.06  # tall ones rise above them


def _letter_misfits(character: str, ink: Ink, x_height: float | None) -> bool | None:
    """Whether a letter or digit has the wrong height. None when nothing is known of how it should look."""
    if ink.high - ink.low < _FLATTEST_LETTER or (character in _SITTING and ink.low < -_DEEPEST_OVERSHOOT):
        return True
    if x_height is None:
        return False if character in _SITTING else None
    if character in _DESCENDING and ink.low > -_SHALLOWEST_TAIL:
        return True
    if character in _SHORT:
        return not _SHORT_LOW * x_height < ink.high < _SHORT_HIGH * x_height
    if character in _TALL or character.isupper():
        return ink.high < _TALL_LOW * x_height
    return None


def has_hole(contours: Sequence[Box]) -> bool:
    """Whether one of a glyph's contours lies inside another. Overlapping strokes make several, but no hole."""
    return any(_is_hole(contour, contours) for contour in contours)


def _is_hole(box: Box, contours: Sequence[Box]) -> bool:
    return any(a[0] < box[0] and a[1] < box[1] and a[2] > box[2] and a[3] > box[3] for a in contours)


_MIN_WRONG_DIGITS, _MIN_WRONG_CAPITALS = 1, 3  # a wrong digit changes an amount, and faces take liberties with capitals
_MIN_WRONG_SHARE = 1 / 6  # of those seen, so that the odd ones of a whole alphabet do not add up to a verdict


def holes_misfit(holes: Mapping[str, bool]) -> bool:
    """Whether the wrong digits or capitals have holes. They are all of one height, so only holes tell them apart.

    A stencil face has no holes and an outline face has nothing else: only a mixture is evidence.
    """
    for group, enough in ((str.isdigit, _MIN_WRONG_DIGITS), (str.isalpha, _MIN_WRONG_CAPITALS)):
        seen = {character: hole for character, hole in holes.items() if group(character)}
        lacking = sum(not hole for character, hole in seen.items() if character in _WITH_HOLE)
        extra = sum(hole for character, hole in seen.items() if character in _WITHOUT_HOLE)
        mixed = any(seen.values()) and not all(seen.values())
        if mixed and extra and lacking + extra >= max(enough, _MIN_WRONG_SHARE * len(seen)):
            return True
    return False


Outline = list[list[tuple[float, float]]]
"""The points of each closed part of a glyph, with y rising."""

# Where a digit has ink at its right edge: in its upper bowl, and in its lower one. None is either.
_RIGHT_SIDE = {"2": (True, False), "3": (True, True), "5": (False, True), "7": (None, False)}
_HOLE_HEIGHTS = {"6": (0, 0.45), "9": (0.55, 1), "0": (0.4, 0.6)}  # of the middle of its one hole
COUNTED_BY_SHAPE = frozenset((*_RIGHT_SIDE, *_HOLE_HEIGHTS, "8"))
_UPPER_BOWL, _LOWER_BOWL = 0.72, 0.3  # of a digit's height
_SHORT_OF_EDGE, _AT_EDGE = 0.65, 0.85  # of its width; in between, faces differ
MIN_MISSHAPEN = 2  # digits: a map that is wrong for one of them is wrong for another, and a face may have an odd one


def is_misshapen(digit: str, outline: Outline) -> bool:
    """Whether an outline is plainly that of another digit, of the same height and as many holes or as few."""
    boxes = [bounds(contour) for contour in outline]
    left, low, right, high = enclose(boxes)
    if digit not in _RIGHT_SIDE:
        holes = [((box[1] + box[3]) / 2 - low) / (high - low) for box in boxes if _is_hole(box, boxes)]
        lowest, highest = _HOLE_HEIGHTS.get(digit, (0, 0))
        return not lowest < holes[0] < highest if len(holes) == 1 else len(holes) > 1 and digit != "8"
    for share, has_ink in zip((_UPPER_BOWL, _LOWER_BOWL), _RIGHT_SIDE[digit], strict=True):
        y = low + share * (high - low)
        sides = (side for contour in outline for side in pairwise([*contour, contour[0]]))
        xs = [x0 + (x1 - x0) * (y - y0) / (y1 - y0) for (x0, y0), (x1, y1) in sides if (y0 < y) != (y1 < y)]
        reach = (max(xs, default=left) - left) / ((right - left) or 1)
        if xs and has_ink is not None and (reach < _SHORT_OF_EDGE if has_ink else reach > _AT_EDGE):
            return True
    return False
