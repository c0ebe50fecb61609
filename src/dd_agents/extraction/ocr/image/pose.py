"""How the text lies in an image, and the one warp that makes it level and of a convenient size."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.light import ink_of, marks_of, without_halftone
from dd_agents.extraction.ocr.image.pixels import Pixels, halved, morph, pixels

_SURVEY_PIXELS = 2_500_000  # a larger image is halved before it is measured
_SMALLEST_UNIT, _LARGEST_UNIT = 9.0, 14.0  # pixels; text outside this range is scaled into it
_ENLARGED_UNIT = 12.0  # pixels; what smaller text is brought up to


class Pose(NamedTuple):
    """How the text lies in an image."""

    skew: float  # degrees
    turns: int  # quarter turns; the ink's shape tells sideways from level, but only reading tells up from down
    units: tuple[float, float]  # the height of a small letter in pixels, if the text is level and if it is sideways
    mirrored: bool = False

    def turned(self, turns: int) -> "Pose":
        return self._replace(turns=(self.turns + turns) % 4)


class _Alignment(NamedTuple):
    """How distinctly ink falls into rows, at the angle where it does so best."""

    angle: float
    sharpness: float
    order: float  # how many times sharper than at an arbitrary angle


class Levelled(NamedTuple):
    """An image after the warp."""

    grey: Pixels
    unit: float
    scale: float
    to_given: NDArray[np.float64]  # 2 by 3, from these pixels to those of the image before the warp


_NARROWEST_IMAGE = 6  # pixels; nothing narrower holds a letter
_THINNEST_TYPICAL = 5  # pixels; thinner letters were halved too often to be measured
_MOST_WEIGHT = 40  # pixels of length that one blob counts for, so that a rule does not outvote the letters
# In thicknesses of the typical letter. Thicker blobs are pictures, and shorter ones punctuation.
_THICKEST_KEPT, _SHORTEST_KEPT = 5, 0.6
_FEW_LETTERS, _FEW_LENGTH = 5, 8  # a count, and typical thicknesses in all; less ink than both shows no angle
_SMALL_LETTER_QUANTILE = 0.3  # of the heights; above it come capitals and letters with stems
_LEAST_UNIT = 4.0  # pixels; nothing smaller can be read
_HALVING_BLUR = 0.5  # pixels that halving adds to a letter's height
_SIDEWAYS_LEAD = 1.2  # times the evidence for level text, which is the more usual
_ORDERLY = 1.8  # the least `order` of lines of text


def survey(grey: Pixels, most_pixels: int = _SURVEY_PIXELS) -> Pose | None:
    """Measure how the text lies from the shapes of the ink alone. None for a blank page."""
    if min(grey.shape) < _NARROWEST_IMAGE:
        return None
    small, factor = grey, 1
    while small.size > most_pixels:
        small, factor = halved(small), factor * 2
    marks, labels, boxes = _survey_blobs(small)
    sides = boxes[:, 2:4]
    thin, long = sides.min(axis=1), sides.max(axis=1)
    letters = _are_letter_shaped(thin, long, boxes[:, cv2.CC_STAT_AREA])
    letters[0] = False  # the background
    # Weighed by length, since specks are many but short.
    typical = _median(thin[letters], np.minimum(long[letters], _MOST_WEIGHT)) if letters.any() else 0
    if typical < _THINNEST_TYPICAL and factor > 2:
        with_one_halving_less = small.size * 4 + 4 * sum(grey.shape)
        return survey(grey, with_one_halving_less)
    if not letters.any():
        return None
    letters &= (thin < _THICKEST_KEPT * typical) & (long > _SHORTEST_KEPT * typical)

    def unit_of(widths: NDArray[np.int32], heights: NDArray[np.int32]) -> float:
        height = _quantile(heights, np.minimum(widths, typical), _SMALL_LETTER_QUANTILE)
        return max(_LEAST_UNIT, factor * (height - _HALVING_BLUR if factor > 1 else height))

    widths, heights = sides[letters].T
    upright, turned = unit_of(widths, heights), unit_of(heights, widths)
    if np.count_nonzero(letters) < _FEW_LETTERS and long[letters].sum() < _FEW_LENGTH * typical:
        return Pose(0.0, 0, (upright, turned))
    x, y = _sample_of_ink(marks, labels, letters, typical)
    level, sideways = _sharpest(x, y), _sharpest(-y, x)
    if max(level.order, sideways.order) < _ORDERLY:  # dust or a picture, whose grains are not letters
        return Pose(0.0, 0, (max(upright, _ENLARGED_UNIT), max(turned, _ENLARGED_UNIT)))
    # Columns of figures are sharp too, so the gaps count as well: those along a line are the narrower.
    along, across = _narrow_gaps(marks, typical)
    if sideways.sharpness * across > _SIDEWAYS_LEAD * level.sharpness * along:
        return Pose(sideways.angle, 1, (upright, turned))
    return Pose(level.angle, 0, (upright, turned))


_SURVEY_UNIT = 12  # pixels; a generous guess, before the text has been measured
_HALFTONE_UNIT = _SURVEY_UNIT * 0.7  # a less generous one, as the blur must spare small print
_LARGEST_DOT = 3  # pixels each way, of a dithered tint


def _survey_blobs(grey: Pixels) -> tuple[Pixels, np.ndarray, np.ndarray]:
    """The marks of an image whose text is not yet measured, each pixel's blob, and OpenCV's statistics of each blob."""
    for may_blur in (True, False):
        marks = marks_of(ink_of(grey, _SURVEY_UNIT), _SURVEY_UNIT)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(marks)
        dots = boxes[boxes[:, 2:4].max(axis=1) <= _LARGEST_DOT]
        smooth = without_halftone(grey, dots, _HALFTONE_UNIT) if may_blur else None
        if smooth is None:
            break
        grey = smooth
    return marks, labels, boxes


_THINNEST_LETTER, _SHORTEST_LETTER = 2, 4  # pixels; less is a speck
_THICKEST_LETTER = 200  # pixels; more is a picture
_MOST_SLENDER = 15  # length over thickness; more is a rule
_LEAST_FILL = 0.12  # the share of its box that is ink; less is a frame


def _are_letter_shaped(thin: np.ndarray, long: np.ndarray, areas: np.ndarray) -> NDArray[np.bool_]:
    """Which blobs may be letters, whichever way they are turned."""
    sized = (thin >= _THINNEST_LETTER) & (long >= _SHORTEST_LETTER) & (thin < _THICKEST_LETTER)
    return np.asarray(sized & (long < _MOST_SLENDER * thin) & (areas > _LEAST_FILL * thin * long))


_SAMPLE = 3000  # pixels of ink that the angle is measured on
_DRAWN = 4 * _SAMPLE  # more are drawn, since not all ink belongs to letters
_BINS_A_LETTER = 3  # rows are counted in bins that are fine enough to part a line from the gap below it


def _sample_of_ink(
    marks: Pixels, labels: np.ndarray, letters: NDArray[np.bool_], typical: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The x and y, in bins, of some pixels of the letters. The same image always gives the same ones."""
    points = np.flatnonzero(marks.ravel() > 0)
    points = points[np.random.default_rng(0).integers(len(points), size=_DRAWN)]
    points = points[letters[labels.ravel()[points]]][:_SAMPLE]
    y, x = np.divmod(points, marks.shape[1])
    bin_size = max(1.0, typical / _BINS_A_LETTER)
    return x.astype(np.float32) / bin_size, y.astype(np.float32) / bin_size


_LETTER_GAP = 0.6  # typical thicknesses; this bridges letters, and not lines


def _narrow_gaps(marks: Pixels, typical: float) -> tuple[float, float]:
    """How many pixels, plus one, lie in narrow gaps between ink: from side to side, and from top to bottom."""
    reach, inked = max(3, _LETTER_GAP * typical), cv2.countNonZero(marks)
    along = cv2.countNonZero(morph(marks, cv2.MORPH_CLOSE, reach, 1))
    across = cv2.countNonZero(morph(marks, cv2.MORPH_CLOSE, 1, reach))
    return along - inked + 1.0, across - inked + 1.0


def _median(values: NDArray[np.integer], weights: NDArray[np.number]) -> float:
    return _quantile(values, weights, 1 / 2)


def _quantile(values: NDArray[np.integer], weights: NDArray[np.number], share: float) -> float:
    totals = np.cumsum(np.bincount(values, weights))
    return float(np.searchsorted(totals, share * totals[-1]))


# In degrees. A scanner skews a page a little, and only a camera skews it more.
_USUAL_SKEW, _MAX_SKEW = 8, 45.0
_STEEP_ANGLES = np.arange(_USUAL_SKEW + 1, _MAX_SKEW)
_COARSE_ANGLES = np.concatenate([np.arange(-_USUAL_SKEW, _USUAL_SKEW + 0.1, 0.5), _STEEP_ANGLES, -_STEEP_ANGLES])
_FINE_OFFSETS = np.arange(-0.5, 0.51, 0.05)
_LEVEL_ENOUGH = 0.93  # of the best sharpness; a page that has this much as it lies is spared the blur of a warp


def _sharpest(x: NDArray[np.float32], y: NDArray[np.float32]) -> _Alignment:
    """The angle at which the ink falls into the most distinct rows, and how distinct they are."""
    if not len(x):
        return _Alignment(0.0, 0.0, 0.0)

    def sharpness(angles: NDArray[np.floating]) -> NDArray[np.int64]:
        radians = np.radians(angles).astype(np.float32)[:, None]
        rows = y * np.cos(radians) - x * np.sin(radians)
        bins = (rows - rows.min(axis=1, keepdims=True)).astype(np.int32) + 2
        width = int(bins.max()) + 3
        bins += np.arange(len(angles), dtype=np.int32)[:, None] * width
        counts = np.bincount(bins.ravel(), minlength=len(angles) * width).reshape(-1, width)
        return np.asarray(((counts[:, 2:] - counts[:, :-2]) ** 2).sum(axis=1))

    rough = sharpness(_COARSE_ANGLES)
    fine = np.append(_COARSE_ANGLES[rough.argmax()] + _FINE_OFFSETS, 0)
    scores = sharpness(fine)
    angle = 0.0 if scores[-1] > _LEVEL_ENOUGH * scores.max() else round(float(fine[scores.argmax()]), 2)
    arbitrary = np.median(rough[np.abs(_COARSE_ANGLES) > _USUAL_SKEW])
    return _Alignment(angle, float(scores.max()), float(scores.max() / max(1, arbitrary)))


_MOST_ENLARGED_PIXELS = 7_000_000
_HUGE_UNIT = 60  # pixels; larger letters are shrunk however small the image
_CUBIC_SCALE = 1.2  # enlarged further, letters need the slower and sharper interpolation


def levelled(grey: Pixels, pose: Pose) -> Levelled:
    """Turn, straighten and scale an image in one warp, so that it is blurred only once."""
    unit = pose.units[pose.turns % 2]
    scale = (_ENLARGED_UNIT if unit < _SMALLEST_UNIT else min(unit, _LARGEST_UNIT)) / unit
    if scale > 1:  # specks can pass for tiny letters, and must not make a page huge
        scale = max(1.0, min(scale, math.sqrt(_MOST_ENLARGED_PIXELS / grey.size)))
    elif unit < _HUGE_UNIT:  # small print beside large must survive, so a page that is quick to read stays as it is
        scale = max(scale, min(1.0, math.sqrt(_SURVEY_PIXELS / grey.size)))
    reduction = 1
    while scale * reduction <= 1 / 2:
        grey, reduction = halved(grey), reduction * 2
    matrix = cv2.getRotationMatrix2D((0, 0), pose.skew + 90 * pose.turns, scale * reduction)
    if pose.mirrored:
        matrix[0] *= -1
    height, width = grey.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(axis=0)
    to_given = np.asarray(cv2.invertAffineTransform(matrix), np.float64) * reduction
    if pose.skew or pose.turns or pose.mirrored or scale * reduction != 1:
        size = np.maximum(1, np.rint(np.ptp(corners, axis=0))).astype(int).tolist()
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV measures from the centres of pixels
        smoothing = cv2.INTER_CUBIC if scale > _CUBIC_SCALE else cv2.INTER_LINEAR
        grey = pixels(cv2.warpAffine(grey, matrix, size, flags=smoothing, borderMode=cv2.BORDER_REPLICATE))
    return Levelled(grey, unit * scale, scale, to_given)
