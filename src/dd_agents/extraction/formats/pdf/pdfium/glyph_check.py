"""Whether a font's glyphs look like the characters it claims they are.

A wrong Unicode map copies as printable letters, in any language. But an "e" that rises as high as a "d", or a "7"
with a hole in it, is not what it says.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from dd_agents.model import Box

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

_MIN_MISFITS = 4
_MIN_MISFIT_SHARE = 0.3  # script faces reach a fifth; a shuffled alphabet passes a half


class Ink(NamedTuple):
    """How far a glyph reaches above its baseline, as a share of the font size."""

    low: float
    high: float


class Fit(NamedTuple):
    tested: int
    misfits: int

    @property
    def wrong(self) -> bool:
        return self.misfits >= _MIN_MISFITS and self.misfits >= _MIN_MISFIT_SHARE * self.tested

    @property
    def right(self) -> bool:
        return self.tested >= 8 and self.misfits <= self.tested / 8


def fit_heights(inks: Mapping[str, Ink]) -> Fit:
    """Count the glyphs whose height no ordinary typeface gives to their character."""
    short = [ink.high for character, ink in inks.items() if character in _SHORT]
    x_height = median(short) if len(short) >= 3 else None
    lower = [ink.high for character, ink in inks.items() if character.islower() and character.isascii()]
    # In a face of capitals or small capitals, the lower case neither rises nor descends.
    if (
        len(lower) >= 3
        and max(lower) < 1.1 * min(lower)
        and not any(inks[c].low < -0.1 for c in inks.keys() & _SITTING)
    ):
        x_height = None
    tested = misfits = 0
    for character, ink in inks.items():
        if character in _FLAT or character in _RAISED or character in _LOW:
            tested += 1
            misfits += 2 * _mark_misfits(character, ink)  # no typeface has any freedom here
        elif _ACCENT_ABOVE.match(unicodedata.normalize("NFD", character)):
            tested += 1
            misfits += ink.high < 0.57  # no room for an accent: Cyrillic passed off as Western European, say
        elif character.isalnum() and (character.isascii() or x_height):
            verdict = _letter_misfits(character, ink, x_height)
            tested += verdict is not None
            misfits += bool(verdict)
    return Fit(tested, misfits)


def _mark_misfits(character: str, ink: Ink) -> bool:
    return (
        (character in _FLAT and ink.high - ink.low > 0.42)
        or (character in _RAISED and ink.low < 0.1)
        or (character in _LOW and ink.high > 0.4)
    )


def _letter_misfits(character: str, ink: Ink, x_height: float | None) -> bool | None:
    """None when nothing is known of how the character should look."""
    if ink.high - ink.low < 0.2 or (character in _SITTING and ink.low < -0.12):
        return True
    if x_height is None:
        return False if character in _SITTING else None
    if character in _DESCENDING and ink.low > -0.06:
        return True
    if character in _SHORT:
        return not 0.82 * x_height < ink.high < 1.22 * x_height
    if character in _TALL or character.isupper():
        return ink.high < 1.06 * x_height
    return None


def has_hole(contours: Sequence[Box]) -> bool:
    """Faces built from overlapping strokes have several contours, but none inside another."""
    return any(a[0] < b[0] and a[1] < b[1] and a[2] > b[2] and a[3] > b[3] for a in contours for b in contours)


def holes_misfit(holes: Mapping[str, bool]) -> bool:
    """Digits and capitals are all of one height, so holes tell them apart.

    A stencil face has no holes and an outline face has nothing else: only a mixture is evidence.
    """
    for group in (str.isdigit, str.isalpha):
        seen = {character: hole for character, hole in holes.items() if group(character)}
        lacking = sum(not hole for character, hole in seen.items() if character in _WITH_HOLE)
        extra = sum(hole for character, hole in seen.items() if character in _WITHOUT_HOLE)
        enough = 1 if group is str.isdigit else 3
        if len(set(seen.values())) == 2 and extra and lacking + extra >= max(enough, len(seen) / 6):
            return True
    return False
