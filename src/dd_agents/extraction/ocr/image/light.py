"""Tell ink from paper, whatever the light, the shading or the polarity.

`unit` is everywhere the height of a small letter, in pixels.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.pixels import Pixels, enlarged, halved, morph, pixels

_COARSE = 4  # paper changes slowly, so it is measured on an image this many times smaller
_PANEL_SHADES = (115, 200)  # dark fills first, so that a grey row beside one is judged alone
_LARGE_PANEL = 12  # small letters each way
_CONTRAST = 45  # between a fill and the text on it
_DARKEST_PAPER = 70  # below this, dividing by the paper only amplifies noise
_HALFTONE_DOTS = 9  # in a square two small letters high
_FAINTEST_INK = 34


def ink_of(grey: Pixels, unit: float) -> Pixels:
    """0 where there is paper and up to 255 where there is ink."""
    small = halved(halved(grey))
    for shade in _PANEL_SHADES:
        if (turned := _with_panels_inverted(grey, small, shade, unit)) is not grey:
            grey, small = turned, halved(halved(turned))
    closed = morph(small, cv2.MORPH_CLOSE, max(3, 2 * unit / _COARSE))
    # Shade is taken to reach a little further than it does, or its edge would be left as a line of ink.
    paper = enlarged(morph(closed, cv2.MORPH_ERODE, 3), _COARSE, grey.shape)
    darker = cv2.subtract(paper, grey)
    if np.count_nonzero(closed < 215) > unit:
        darker = cv2.divide(darker, np.maximum(paper, _DARKEST_PAPER), scale=255)
    # Most of any page is paper, so a middling pixel shows how rough the paper is.
    middle, upper = np.percentile(darker[3::11, 3::11], (35, 65)) if min(grey.shape) > 3 else (0, 0)
    return pixels(cv2.subtract(darker, np.array([min(40.0, middle + 2.5 * (upper - middle))])))


def _with_panels_inverted(grey: Pixels, small: Pixels, shade: int, unit: float) -> Pixels:
    """Turn light text on a fill darker than `shade` into dark text on white."""
    cell = unit / _COARSE
    dark = (small < shade).view(np.uint8)
    if not morph(dark, cv2.MORPH_ERODE, 3 * cell, 3).any():
        return grey
    # Light letters are holes in the fill. So are the white cells of a table, but those are far brighter.
    closed = morph(dark, cv2.MORPH_CLOSE, 3)
    _, holes, sizes, _ = cv2.connectedComponentsWithStats(1 - closed, connectivity=4)
    brightness = np.bincount(holes.ravel(), small.ravel(), len(sizes)) / np.maximum(1, sizes[:, 4])
    letters = (sizes[:, 3] < 2.4 * cell) & (brightness < (shade + 265) / 2)
    solid = morph(closed | letters.take(np.asarray(holes, np.intp)).view(np.uint8), cv2.MORPH_OPEN, max(3, 1.7 * cell))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    result = grey
    for label in range(1, count):
        x, y, width, height, _ = boxes[label]
        above, height = _rows_of_fill(dark[y : y + height, x : x + width], cell)
        if not height or min(grey.shape) < _COARSE:
            continue
        y += above
        panel = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        area = np.s_[y * _COARSE : (y + height) * _COARSE, x * _COARSE : (x + width) * _COARSE]
        panel = _with_letters_filled(panel, 6 * cell)
        if (inverted := _inverted(grey[area], small[y : y + height, x : x + width], panel, cell)) is not None:
            result = grey.copy() if result is grey else result
            np.copyto(result[area], inverted, where=panel.repeat(_COARSE, axis=0).repeat(_COARSE, axis=1) > 0)
    return result


def _inverted(grey: Pixels, small: Pixels, panel: Pixels, cell: float) -> Pixels | None:
    """None unless the panel is an even fill with light text on it. A shadow has dark text, and a picture is uneven."""
    inner = cv2.erode(panel, np.ones((3, 3), np.uint8), borderValue=(0,)) > 0
    if not inner.any():
        return None
    if min(panel.shape) > _LARGE_PANEL * cell:  # its shade may vary
        fill = pixels(cv2.medianBlur(small, min(int(8 * cell), 100) | 1))
    else:
        fill = np.full_like(small, np.percentile(small[inner], 40))
    inside = inner.repeat(2, axis=0).repeat(2, axis=1)
    shade = fill.repeat(2, axis=0).repeat(2, axis=1).astype(np.int16)
    change = grey[::2, ::2] - shade
    dark = change < -np.clip(shade // 2, 25, _CONTRAST)
    ruled = (dark.mean(axis=1) > 0.6)[:, None] | (dark.mean(axis=0) > 0.6)  # a table's grid is not dark text
    change = change[inside]
    lighter, darker = change[change > _CONTRAST], np.count_nonzero(dark & inside & ~ruled)
    if np.mean(np.abs(change) < _CONTRAST / 2) < 0.55 or len(lighter) < max(2.0 * int(darker), 4 * cell):
        return None
    light = cv2.subtract(grey, enlarged(fill, _COARSE, grey.shape))
    return pixels(255 - cv2.convertScaleAbs(light, alpha=255 / float(np.percentile(lighter, 80))))


def _rows_of_fill(dark: Pixels, cell: float) -> tuple[int, int]:
    """The first row and the height, which is 0 for heavy black type: a fill is large, or unbroken above and below."""
    height, width = dark.shape
    if min(height, width) > _LARGE_PANEL * cell:
        return 0, height
    unbroken = np.flatnonzero(dark.mean(axis=1) > 0.9)
    span = int(np.ptp(unbroken)) + 1 if len(unbroken) else 0
    if span < 1.7 * cell or width < 1.5 * span:
        return 0, 0
    # A skewed fill has ragged rows beyond those.
    first = max(0, int(unbroken[0]) - 1)
    return first, min(height, int(unbroken[-1]) + 2) - first


def _with_letters_filled(panel: Pixels, tallest: float) -> Pixels:
    """Large letters leave holes in a fill. A sheet of paper on a dark desk leaves a far larger one."""
    outlines, nesting = cv2.findContours(panel, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        outline
        for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True)
        if parent >= 0 and cv2.boundingRect(outline)[3] < tallest
    ]
    return pixels(cv2.drawContours(panel.copy(), holes, -1, (1,), cv2.FILLED))


def marks_of(ink: Pixels, unit: float) -> Pixels:
    """255 where the ink is strong beside its neighbours, so that grey print counts and a tint behind black does not."""
    peaks = np.ascontiguousarray(morph(ink, cv2.MORPH_DILATE, 3)[1::_COARSE, 1::_COARSE]) if min(ink.shape) > 1 else ink
    peaks = morph(peaks, cv2.MORPH_DILATE, 2.5 * unit / _COARSE)
    threshold = np.maximum(_FAINTEST_INK, peaks * np.float32(0.34)).astype(np.uint8)
    return pixels(cv2.compare(ink, enlarged(threshold, _COARSE, ink.shape), cv2.CMP_GT))


def without_halftone(grey: Pixels, dots: NDArray[np.int32], unit: float) -> Pixels | None:
    """Blur the areas where dots crowd, which turns a dithered tint back into shade. None when there is no such area."""
    side = round(2 * unit)
    counts = np.zeros((grey.shape[0] // side + 1, grey.shape[1] // side + 1), np.int32)
    np.add.at(counts, (dots[:, 1] // side, dots[:, 0] // side), 1)
    crowded = (counts >= _HALFTONE_DOTS).view(np.uint8)
    if np.count_nonzero(crowded) < 8:
        return None
    area = morph(crowded, cv2.MORPH_DILATE, 5, 3).repeat(side, axis=0).repeat(side, axis=1)
    blurred = pixels(cv2.GaussianBlur(grey, (0, 0), unit / 10))
    return np.where(area[: grey.shape[0], : grey.shape[1]], blurred, grey)
