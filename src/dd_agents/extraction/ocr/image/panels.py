"""Turn light text on a dark fill, such as a table's heading row, into dark text on white.

Panels are sought on a coarse copy of the page, in whose pixels `coarse_unit` is the height of a small letter.
"""

import cv2
import numpy as np

from dd_agents.extraction.ocr.image.pixels import Pixels, enlarged, morph, pixels

COARSE = 4  # paper and fills change slowly, so they are measured on an image this many times smaller
PANEL_BRIGHTNESSES = (115, 200)  # dark fills first, so that a grey row beside one is judged alone

# In units.
_NARROWEST_PANEL = 3  # wider than any stroke of a letter
_LOWEST_PANEL = 1.7  # a line of text needs this much room
_LARGE_PANEL = 12  # each way; no type is this heavy
_TALLEST_LETTER = 2.4  # of body text, with its tail
_TALLEST_HEADING = 6

_ABOVE_WHITE = 265  # a letter's hole blurs with the fill, and so stays under halfway from the fill to this brightness


def with_panels_inverted(grey: Pixels, small: Pixels, brightness: int, unit: float) -> Pixels:
    """Invert the fills darker than `brightness` that hold light text. Returns `grey` itself when there is none."""
    coarse_unit = unit / COARSE
    dark = (small < brightness).view(np.uint8)
    if not morph(dark, cv2.MORPH_ERODE, _NARROWEST_PANEL * coarse_unit, 3).any():
        return grey
    # Light letters are holes in the fill. So are the white cells of a table, but those are far brighter.
    closed = morph(dark, cv2.MORPH_CLOSE, 3)
    _, holes, sizes, _ = cv2.connectedComponentsWithStats(1 - closed, connectivity=4)
    hole_brightness = np.bincount(holes.ravel(), small.ravel(), len(sizes)) / np.maximum(1, sizes[:, cv2.CC_STAT_AREA])
    is_low = sizes[:, cv2.CC_STAT_HEIGHT] < _TALLEST_LETTER * coarse_unit
    is_letter = is_low & (hole_brightness < (brightness + _ABOVE_WHITE) / 2)
    filled = closed | is_letter.take(np.asarray(holes, np.intp)).view(np.uint8)
    solid = morph(filled, cv2.MORPH_OPEN, max(3, _LOWEST_PANEL * coarse_unit))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    result = grey
    for label in range(1, count):
        x, y, width, height, _ = boxes[label]
        above, height = _rows_of_fill(dark[y : y + height, x : x + width], coarse_unit)
        if not height or min(grey.shape) < COARSE:
            continue
        y += above
        panel = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        area = np.s_[y * COARSE : (y + height) * COARSE, x * COARSE : (x + width) * COARSE]
        panel = _with_letters_filled(panel, _TALLEST_HEADING * coarse_unit)
        inverted = _inverted(grey[area], small[y : y + height, x : x + width], panel, coarse_unit)
        if inverted is not None:
            if result is grey:
                result = grey.copy()
            np.copyto(result[area], inverted, where=panel.repeat(COARSE, axis=0).repeat(COARSE, axis=1) > 0)
    return result


_CONTRAST = 45  # in brightness, between a fill and the text on it
_LEAST_CONTRAST = 25  # for dark text on a fill that is itself dark
_RULED_SHARE = 0.6  # a row or column with more of its pixels dark is a table's grid, and not dark text
_EVEN_SHARE = 0.55  # of a panel's pixels are close to its fill; a picture has fewer
_FILL_AROUND = 0.3  # the least share of the fill among the pixels around a stroke of light text
_LIGHT_OVER_DARK = 2.0  # times as many light pixels as dark ones; a shadow has dark text
_FEWEST_LIGHT = 4  # pixels for each of a coarse unit; fewer are noise
_TEXT_PERCENTILE = 80  # of the light pixels: the core of a stroke, which becomes black


def _inverted(grey: Pixels, small: Pixels, panel: Pixels, coarse_unit: float) -> Pixels | None:
    """A panel as dark text on white, or None unless it is an even fill with light text on it."""
    inner = cv2.erode(panel, np.ones((3, 3), np.uint8), borderValue=(0,)) > 0
    if not inner.any():
        return None
    fill = _fill_of(small, inner, coarse_unit)
    # Compared at half the full resolution, at which strokes still show.
    inside = inner.repeat(2, axis=0).repeat(2, axis=1)
    ground = fill.repeat(2, axis=0).repeat(2, axis=1).astype(np.int16)
    change = grey[::2, ::2] - ground
    dark = change < -np.clip(ground // 2, _LEAST_CONTRAST, _CONTRAST)
    ruled = (dark.mean(axis=1) > _RULED_SHARE)[:, None] | (dark.mean(axis=0) > _RULED_SHARE)
    # Dark print beside a fill can be taken into its outline, and the paper around that print for light letters.
    window = int(2 * _LOWEST_PANEL * coarse_unit) | 1
    amid_fill = cv2.blur((np.abs(change) < _CONTRAST / 2).astype(np.float32), (window, window)) > _FILL_AROUND
    is_light = inside & (change > _CONTRAST)
    if np.count_nonzero(is_light & amid_fill) < np.count_nonzero(is_light) / 2:
        return None
    change = change[inside]
    lighter, darker = change[change > _CONTRAST], int(np.count_nonzero(dark & inside & ~ruled))
    is_uneven = np.mean(np.abs(change) < _CONTRAST / 2) < _EVEN_SHARE
    if is_uneven or len(lighter) < max(_LIGHT_OVER_DARK * darker, _FEWEST_LIGHT * coarse_unit):
        return None
    light = cv2.subtract(grey, enlarged(fill, COARSE, grey.shape))
    return pixels(255 - cv2.convertScaleAbs(light, alpha=255 / float(np.percentile(lighter, _TEXT_PERCENTILE))))


_FILL_WINDOW = 8  # units; wide enough that most of it is fill
_WIDEST_WINDOW = 100  # coarse pixels, however large the letters
_FILL_PERCENTILE = 40  # under the median, since light text raises that


def _fill_of(small: Pixels, inner: np.ndarray, coarse_unit: float) -> Pixels:
    """The brightness of a panel's fill at each pixel. Over a large panel it may vary."""
    if min(inner.shape) > _LARGE_PANEL * coarse_unit:
        return pixels(cv2.medianBlur(small, min(int(_FILL_WINDOW * coarse_unit), _WIDEST_WINDOW) | 1))
    return np.full_like(small, np.percentile(small[inner], _FILL_PERCENTILE))


_UNBROKEN_SHARE = 0.9  # of a row is dark where it runs above or below the text
_SQUAREST_PANEL = 1.5  # width over height; a heavy letter is squarer


def _rows_of_fill(dark: Pixels, coarse_unit: float) -> tuple[int, int]:
    """The first row of a fill and its height, which is 0 for heavy type: a fill is large, or unbroken at both edges."""
    height, width = dark.shape
    if min(height, width) > _LARGE_PANEL * coarse_unit:
        return 0, height
    unbroken = np.flatnonzero(dark.mean(axis=1) > _UNBROKEN_SHARE)
    span = int(np.ptp(unbroken)) + 1 if len(unbroken) else 0
    if span < _LOWEST_PANEL * coarse_unit or width < _SQUAREST_PANEL * span:
        return 0, 0
    # A skewed fill has a ragged row beyond those on each side.
    first = max(0, int(unbroken[0]) - 1)
    return first, min(height, int(unbroken[-1]) + 2) - first


def _with_letters_filled(panel: Pixels, tallest: float) -> Pixels:
    """Close the holes that large letters leave in a fill. A sheet of paper on a dark desk leaves a far larger one."""
    outlines, nesting = cv2.findContours(panel, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        outline
        for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True)
        if parent >= 0 and cv2.boundingRect(outline)[3] < tallest
    ]
    return pixels(cv2.drawContours(panel.copy(), holes, -1, (1,), cv2.FILLED))
