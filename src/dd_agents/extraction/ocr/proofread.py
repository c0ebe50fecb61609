"""Hold another program's reading of a page to the print, at a fraction of the cost of reading the page."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from dd_agents.extraction.ocr.checks.figure_sights import NUMBER, refitted, stretch_around
from dd_agents.extraction.ocr.checks.slanted import slanted_heaps
from dd_agents.extraction.ocr.engines.figures import LETTER, Sight, look_at
from dd_agents.extraction.ocr.image.bars import find_bars
from dd_agents.extraction.ocr.image.blobs import find_blobs
from dd_agents.extraction.ocr.image.light import ink_of, marks_of
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.strips import contrast_of
from dd_agents.extraction.ocr.image.text_lines import InkLine, find_lines
from dd_agents.extraction.ocr.image.tick_boxes import lift_tick_boxes
from dd_agents.model.amounts import CURRENCY_SIGNS

_UNIT_OF_SIZE = 0.72  # the height of a small letter over that of a capital
_SMALLEST_SIZE = 6  # pixels; nothing smaller shows its shape
# In sizes.
_ABOVE, _BELOW = 1.4, 0.5  # the baseline, to the ends of a word's ink
_PLAY = 0.7  # by which another program's box may miss its word

# The figure reader's probabilities.
_HARMED = 0.5
_PLAINLY = 0.9


class Claim(NamedTuple):
    """A word that the page is said to show, in its pixels."""

    text: str
    x0: float
    x1: float
    baseline: float
    size: float  # from the baseline to the top of a capital


class Proof(NamedTuple):
    shown: dict[int, bool]  # for the index of each claim that has a number, whether the print bears it out
    is_whole: bool  # the print has no figure, stamp, tick box or black bar that the claims leave out


def proofread(image: Image.Image, claims: Sequence[Claim]) -> Proof:
    """Check the numbers among the words that are said to be on a level page."""
    grey = np.asarray(image.convert("L"))
    unit = _UNIT_OF_SIZE * max(_SMALLEST_SIZE, median(claim.size for claim in claims))
    ink = ink_of(grey, unit)
    numbers = {index: claim for index, claim in enumerate(claims) if NUMBER.search(claim.text)}
    sights = _sights(ink, [_line_of(claim) for claim in numbers.values()])
    shown = {index: _shows(sight, claim) for (index, claim), sight in zip(numbers.items(), sights, strict=True)}
    return Proof(shown, not find_bars(grey, unit) and not _shows_more(ink, claims, unit))


def _line_of(claim: Claim) -> InkLine:
    size = max(_SMALLEST_SIZE, claim.size)
    return InkLine(round(claim.x0), round(claim.x1), claim.baseline, 0.0, size, size, 0.0)


def _area(line: InkLine, play: float = 0.0) -> tuple[slice, slice]:
    top, bottom = line.foot - _ABOVE * line.size, line.foot + _BELOW * line.size
    edges = [max(0, round(edge)) for edge in (top, bottom, line.x0 - play * line.size, line.x1 + play * line.size)]
    return slice(*edges[:2]), slice(*edges[2:])


def _sights(ink: Pixels, lines: list[InkLine]) -> list[Sight]:
    """Another program's type size says little of the print's, so each line is measured on its ink."""
    stretches = []
    for line in lines:
        contrast = contrast_of(np.append(ink[_area(line)].max(axis=0, initial=0), np.uint8(0)))
        fitted = refitted(ink, line, contrast, line.x0, line.x1) or line
        stretches.append(stretch_around(fitted, contrast, line.x0 - _PLAY * line.size, line.x1 + _PLAY * line.size))
    return look_at(ink, stretches)


def _shows(sight: Sight, claim: Claim) -> bool:
    """Whether every number of the word is printed there, whole and unharmed."""
    near = sight.between(claim.x0 - _PLAY * claim.size, claim.x1 + _PLAY * claim.size)
    is_plain = near.damage < _HARMED and not near.strikes(_PLAINLY)
    return is_plain and _numbers(claim.text) <= _numbers(sight.text) & _numbers(near.text)


def _numbers(text: str) -> set[str]:
    """Without the signs that may be a word of their own in one reading and not in the other."""
    return {number.strip(CURRENCY_SIGNS + "%") for number in NUMBER.findall(text)}


def _shows_more(ink: Pixels, claims: Sequence[Claim], unit: float) -> bool:
    """Whether there is a tick box, or ink outside the words that is a slanted stamp or a number."""
    marks = marks_of(ink, unit)
    boxes, blobs = lift_tick_boxes(ink, marks, find_blobs(marks, unit), unit)
    claimed = np.zeros(ink.shape, np.bool_)
    for claim in claims:
        claimed[_area(_line_of(claim), _PLAY)] = True
    xs, ys = ((blobs.letters[:, :2] + blobs.letters[:, 2:]) // 2).T
    rest = blobs.letters[~claimed[ys, xs]]
    if boxes or slanted_heaps(rest.tolist(), ink.shape, unit):
        return True
    lines, _ = find_lines(blobs._replace(letters=rest, small=rest[:0]))
    for sight in _sights(ink, [line for line in lines if len(line.letters) > 1 and line.size > unit]):
        digits = sum(glyph.text.isdigit() and glyph.probability > _PLAINLY for glyph in sight.glyphs)
        if digits > 1 + sight.text.count(LETTER):
            return True
    return False
