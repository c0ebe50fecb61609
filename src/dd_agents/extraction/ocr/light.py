"""Tell ink from paper, whatever the light, the shading or the polarity.

`unit` is everywhere the height of a small letter, in pixels.
"""

import cv2
import numpy as np

from dd_agents.extraction.ocr.pixels import Pixels, enlarged, halved, morph, pixels

_COARSE = 4  # paper changes slowly, so it is measured on an image this many times smaller
_PANEL_SHADES = (115, 200)  # dark fills first, so that a grey row beside one is judged alone
_CONTRAST = 45  # between a fill and the text on it
_DARKEST_PAPER = 70  # below this, dividing by the paper only amplifies noise
_FAINTEST_INK = 34


def ink_of(grey: Pixels, unit: float) -> Pixels:
    """0 where there is paper and up to 255 where there is ink."""
    small = halved(halved(grey))
    for shade in _PANEL_SHADES:
        if (turned := _with_panels_inverted(grey, small, shade, unit)) is not grey:
            grey, small = turned, halved(halved(turned))
    paper = enlarged(morph(small, cv2.MORPH_CLOSE, max(3, 2 * unit / _COARSE)), _COARSE, grey.shape)
    darker = cv2.subtract(paper, grey)
    if small.size and np.percentile(paper[::16, ::16], 1) < 215:
        darker = cv2.divide(darker, np.maximum(paper, _DARKEST_PAPER), scale=255)
    # Most of any page is paper, so a middling pixel shows how rough the paper is.
    middle, upper = np.percentile(darker[3::11, 3::11], (35, 65)) if min(grey.shape) > 3 else (0, 0)
    return pixels(cv2.subtract(darker, np.array([min(40.0, middle + 2.5 * (upper - middle))])))


def _with_panels_inverted(grey: Pixels, small: Pixels, shade: int, unit: float) -> Pixels:
    """Turn light text on a fill darker than `shade` into dark text on white."""
    cell = unit / _COARSE
    dark = (small < shade).view(np.uint8)
    if not morph(dark, cv2.MORPH_ERODE, 3 * cell, 1).any():
        return grey
    solid = morph(morph(dark, cv2.MORPH_CLOSE, max(3, 0.9 * cell)), cv2.MORPH_OPEN, max(3, 1.7 * cell))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    result = grey
    for label in range(1, count):
        x, y, width, height, _ = boxes[label]
        panel = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        area = np.s_[y * _COARSE : (y + height) * _COARSE, x * _COARSE : (x + width) * _COARSE]
        if min(grey.shape) < _COARSE or not _is_fill(dark[y : y + height, x : x + width], cell):
            continue
        panel = _with_letters_filled(panel, 6 * cell)
        inner = cv2.erode(panel, np.ones((3, 3), np.uint8), borderValue=(0,))
        values = grey[area][::2, ::2][inner.repeat(2, axis=0).repeat(2, axis=1) > 0]
        if not values.size:
            continue
        fill = int(np.median(values))
        lighter, darker = values[values > fill + _CONTRAST], values[values < fill - _CONTRAST]
        even = np.count_nonzero(np.abs(values.astype(np.int16) - fill) < _CONTRAST / 2) > 0.55 * values.size
        if even and lighter.size > max(2 * darker.size, unit):
            shades = np.clip(255 - (np.arange(256) - fill) * 255 / (np.percentile(lighter, 80) - fill), 0, 255)
            result = grey.copy() if result is grey else result
            inside = panel.repeat(_COARSE, axis=0).repeat(_COARSE, axis=1) > 0
            np.copyto(result[area], pixels(cv2.LUT(grey[area], shades.astype(np.uint8))), where=inside)
    return result


def _is_fill(dark: Pixels, cell: float) -> bool:
    """A fill is large, or runs unbroken both above and below its text. Heavy black type does neither."""
    height, width = dark.shape
    unbroken = dark.mean(axis=1) > 0.9
    framed = unbroken[: (height + 2) // 3].any() and unbroken[2 * height // 3 :].any()
    return min(height, width) > 12 * cell or bool(framed and width > 1.5 * height)


def _with_letters_filled(panel: Pixels, tallest: float) -> Pixels:
    """Large letters leave holes in a fill. A sheet of paper on a dark desk leaves a far larger one."""
    outlines, nesting = cv2.findContours(panel, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        outline
        for outline, (*_, parent) in zip(outlines, nesting[0], strict=True)
        if parent >= 0 and cv2.boundingRect(outline)[3] < tallest
    ]
    return pixels(cv2.drawContours(panel.copy(), holes, -1, (1,), cv2.FILLED))


def marks_of(ink: Pixels, unit: float) -> Pixels:
    """255 where the ink is strong beside its neighbours, so that grey print counts and a tint behind black does not."""
    peaks = np.ascontiguousarray(morph(ink, cv2.MORPH_DILATE, 3)[1::_COARSE, 1::_COARSE]) if min(ink.shape) > 1 else ink
    peaks = morph(peaks, cv2.MORPH_DILATE, 2.5 * unit / _COARSE)
    threshold = np.maximum(_FAINTEST_INK, peaks * np.float32(0.34)).astype(np.uint8)
    return pixels(cv2.compare(ink, enlarged(threshold, _COARSE, ink.shape), cv2.CMP_GT))
