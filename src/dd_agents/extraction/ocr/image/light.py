"""Tell ink from paper, whatever the light, the shading or the polarity.

`unit` is everywhere the height of a small letter, in pixels.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.panels import COARSE, PANEL_BRIGHTNESSES, with_panels_inverted
from dd_agents.extraction.ocr.image.pixels import Pixels, enlarged, halved, morph, pixels

_PAPER_REACH = 2  # units; wider than any stroke, so that closing over it leaves only paper
_WHITE_PAPER = 215  # brightness; ink on darker paper has less contrast, which dividing by the paper restores
_DARKEST_PAPER = 70  # below this, dividing by the paper only amplifies noise


def ink_of(grey: Pixels, unit: float) -> Pixels:
    """The shade of the ink at each pixel: 0 where there is paper, and up to 255."""
    small = halved(halved(grey))
    for brightness in PANEL_BRIGHTNESSES:
        turned = with_panels_inverted(grey, small, brightness, unit)
        if turned is not grey:
            grey, small = turned, halved(halved(turned))
    closed = morph(small, cv2.MORPH_CLOSE, max(3, _PAPER_REACH * unit / COARSE))
    # Shade is taken to reach a little further than it does, or its edge would be left as a line of ink.
    paper = enlarged(morph(closed, cv2.MORPH_ERODE, 3), COARSE, grey.shape)
    darker = cv2.subtract(paper, grey)
    if np.count_nonzero(closed < _WHITE_PAPER) > unit:
        darker = cv2.divide(darker, cv2.max(paper, _DARKEST_PAPER), scale=255)
    return pixels(cv2.subtract(darker, np.full_like(darker, round(_grain(pixels(darker))))))


_GRAIN_START, _GRAIN_STEP = 3, 11  # pixels; a sparse sample is enough
_GRAIN_PERCENTILES = (35, 65)  # most of any page is paper, so middling pixels show how rough the paper is
_GRAIN_SPREAD = 2.5  # times the distance between those two, to take in nearly all of the paper
_ROUGHEST_GRAIN = 40.0  # a shade; taking off more would take faint print with it


def _grain(darker: Pixels) -> float:
    """The shade up to which a pixel is only the roughness of the paper."""
    sample = darker[_GRAIN_START::_GRAIN_STEP, _GRAIN_START::_GRAIN_STEP]
    if not sample.size:
        return 0.0
    lower, upper = np.percentile(sample, _GRAIN_PERCENTILES)
    return float(min(_ROUGHEST_GRAIN, lower + _GRAIN_SPREAD * (upper - lower)))


_NEIGHBOURHOOD = 2.5  # units; a pixel is judged beside the darkest ink of the letters around it
_MARK_SHARE = 0.34  # of that darkest ink; a tint behind black print is fainter
_FAINTEST_INK = 34  # a shade; on bare paper there is no darker ink to judge by


def marks_of(ink: Pixels, unit: float) -> Pixels:
    """The ink in black and white: 255 where it is strong beside its neighbours, so that grey print counts too."""
    peaks = ink
    if min(ink.shape) > 1:
        peaks = np.ascontiguousarray(morph(ink, cv2.MORPH_DILATE, 3)[1::COARSE, 1::COARSE])
    peaks = morph(peaks, cv2.MORPH_DILATE, _NEIGHBOURHOOD * unit / COARSE)
    threshold = np.maximum(_FAINTEST_INK, peaks * np.float32(_MARK_SHARE)).astype(np.uint8)
    return pixels(cv2.compare(ink, enlarged(threshold, COARSE, ink.shape), cv2.CMP_GT))


_SQUARE_SIDE = 2  # units; dots are counted square by square
_HALFTONE_DOTS = 9  # in a square; punctuation and accents give fewer
_HALFTONE_SQUARES = 8  # fewer crowded squares are dirt, and not worth a second pass
_HALFTONE_SPREAD = (5, 3)  # squares across and down, to take in those where letters hide the dots
_BLURS_A_UNIT = 10  # a blur this much smaller than a letter melts the dots and spares the letter


def without_halftone(grey: Pixels, dots: NDArray[np.int32], unit: float) -> Pixels | None:
    """Blur the areas where dots crowd, which turns a dithered tint back into shade. None when there is no such area."""
    side = round(_SQUARE_SIDE * unit)
    counts = np.zeros((grey.shape[0] // side + 1, grey.shape[1] // side + 1), np.int32)
    np.add.at(counts, (dots[:, 1] // side, dots[:, 0] // side), 1)
    crowded = (counts >= _HALFTONE_DOTS).view(np.uint8)
    if np.count_nonzero(crowded) < _HALFTONE_SQUARES:
        return None
    area = morph(crowded, cv2.MORPH_DILATE, *_HALFTONE_SPREAD).repeat(side, axis=0).repeat(side, axis=1)
    blurred = pixels(cv2.GaussianBlur(grey, (0, 0), unit / _BLURS_A_UNIT))
    return np.where(area[: grey.shape[0], : grey.shape[1]], blurred, grey)
