"""How the text lies in an image, and the one warp that makes it level and of a convenient size."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.light import ink_of, marks_of, without_halftone
from dd_agents.extraction.ocr.image.pixels import Pixels, halved, morph, pixels

_SURVEY_PIXELS = 2_500_000
_MOST_ENLARGED_PIXELS = 7_000_000
_SURVEY_UNIT = 12  # a generous guess, before the text has been measured
_SAMPLE = 3000  # pixels of ink that the angle is measured on
_ORDERLY = 1.8
_MAX_SKEW = 45.0
_ENLARGED_UNIT = 12.0
_SMALLEST_UNIT, _LARGEST_UNIT = 9.0, 14.0  # text outside this range is scaled into it


class Pose(NamedTuple):
    skew: float  # degrees
    turns: int  # quarter turns; the ink's shape tells sideways from level, but only reading tells up from down
    units: tuple[float, float]  # the height of a small letter in pixels, if the text is level and if it is sideways
    mirrored: bool = False

    def turned(self, turns: int) -> "Pose":
        return self._replace(turns=(self.turns + turns) % 4)


class _Rows(NamedTuple):
    angle: float
    sharpness: float
    order: float  # how many times sharper than at an arbitrary angle


class Levelled(NamedTuple):
    grey: Pixels
    unit: float
    scale: float
    to_source: NDArray[np.float64]  # 2 by 3, from these pixels to those of the image before the warp


def survey(grey: Pixels, most_pixels: int = _SURVEY_PIXELS) -> Pose | None:
    """None for a blank page."""
    if min(grey.shape) < 6:
        return None
    small, factor = grey, 1
    while small.size > most_pixels:
        small, factor = halved(small), factor * 2
    for may_blur in (True, False):
        marks = marks_of(ink_of(small, _SURVEY_UNIT), _SURVEY_UNIT)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(marks)
        dots = boxes[boxes[:, 2:4].max(axis=1) <= 3]
        if not may_blur or (smooth := without_halftone(small, dots, _SURVEY_UNIT * 0.7)) is None:
            break
        small = smooth
    sides, areas = boxes[:, 2:4], boxes[:, 4]
    thin, long = sides.min(axis=1), sides.max(axis=1)
    letters = (thin >= 2) & (long >= 4) & (long < 15 * thin) & (areas > 0.12 * thin * long) & (thin < 200)
    letters[0] = False
    if not letters.any():
        return survey(grey, small.size * 4 + 4 * sum(grey.shape)) if factor > 2 else None
    # Weighed by length, since specks are many but short.
    typical = _quantile(thin[letters], np.minimum(long[letters], 40), 0.5)
    if typical < 5 and factor > 2:
        return survey(grey, small.size * 4 + 4 * sum(grey.shape))
    letters &= (thin < 5 * typical) & (long > 0.6 * typical)
    points = np.flatnonzero(marks.ravel() > 0)
    inked = len(points)
    points = points[np.random.default_rng(0).integers(len(points), size=4 * _SAMPLE)]
    points = points[letters[labels.ravel()[points]]][:_SAMPLE]
    y, x = (values.astype(np.float32) / max(1.0, typical / 3) for values in np.divmod(points, small.shape[1]))
    level, sideways = _sharpest(x, y), _sharpest(-y, x)
    # Columns of figures are sharp too, so the gaps count as well: those along a line are the narrower.
    along, across = (
        cv2.countNonZero(morph(marks, cv2.MORPH_CLOSE, *shape)) - inked + 1.0
        for shape in ((max(3, 0.6 * typical), 1), (1, max(3, 0.6 * typical)))
    )
    turns = int(sideways.sharpness * across > 1.2 * level.sharpness * along)
    few = np.count_nonzero(letters) < 5 and long[letters].sum() < 8 * typical
    heights = (_quantile(sides[letters, 1 - i], np.minimum(sides[letters, i], typical), 0.3) for i in (0, 1))
    upright, turned = (max(4.0, factor * (height - 0.5 * (factor > 1))) for height in heights)
    if few:
        return Pose(0.0, 0, (upright, turned))
    if max(level.order, sideways.order) < _ORDERLY:  # dust or a picture, whose grains are not letters
        return Pose(0.0, 0, (max(upright, _ENLARGED_UNIT), max(turned, _ENLARGED_UNIT)))
    return Pose((level, sideways)[turns].angle, turns, (upright, turned))


def _quantile(values: NDArray[np.integer], weights: NDArray[np.number], share: float) -> float:
    totals = np.cumsum(np.bincount(values, weights))
    return float(np.searchsorted(totals, share * totals[-1]))


def _sharpest(x: NDArray[np.float32], y: NDArray[np.float32]) -> _Rows:
    """The angle at which the ink falls into the most distinct rows, and how distinct they are."""
    if not len(x):
        return _Rows(0.0, 0.0, 0.0)

    def sharpness(angles: NDArray[np.floating]) -> NDArray[np.int64]:
        radians = np.radians(angles).astype(np.float32)[:, None]
        rows = y * np.cos(radians) - x * np.sin(radians)
        bins = (rows - rows.min(axis=1, keepdims=True)).astype(np.int32) + 2
        width = int(bins.max()) + 3
        bins += np.arange(len(angles), dtype=np.int32)[:, None] * width
        counts = np.bincount(bins.ravel(), minlength=len(angles) * width).reshape(-1, width)
        return np.asarray(((counts[:, 2:] - counts[:, :-2]) ** 2).sum(axis=1))

    coarse = np.concatenate([np.arange(-8, 8.1, 0.5), np.arange(9, _MAX_SKEW), -np.arange(9, _MAX_SKEW)])
    rough = sharpness(coarse)
    fine = np.append(coarse[rough.argmax()] + np.arange(-0.5, 0.51, 0.05), 0)
    scores = sharpness(fine)
    angle = 0.0 if scores[-1] > 0.93 * scores.max() else round(float(fine[scores.argmax()]), 2)
    return _Rows(angle, float(scores.max()), float(scores.max() / max(1, np.median(rough[np.abs(coarse) > 8]))))


def levelled(grey: Pixels, pose: Pose) -> Levelled:
    unit = pose.units[pose.turns % 2]
    scale = (_ENLARGED_UNIT if unit < _SMALLEST_UNIT else min(unit, _LARGEST_UNIT)) / unit
    if scale > 1:  # specks can pass for tiny letters, and must not make a page huge
        scale = max(1.0, min(scale, math.sqrt(_MOST_ENLARGED_PIXELS / grey.size)))
    elif unit < 60:  # small print beside large must survive, so a page that is quick to read stays as it is
        scale = max(scale, min(1.0, math.sqrt(_SURVEY_PIXELS / grey.size)))
    reduction = 1
    while scale * reduction <= 0.5:
        grey, reduction = halved(grey), reduction * 2
    matrix = cv2.getRotationMatrix2D((0, 0), pose.skew + 90 * pose.turns, scale * reduction)
    matrix[0] *= -1 if pose.mirrored else 1
    height, width = grey.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(axis=0)
    to_source = np.asarray(cv2.invertAffineTransform(matrix), np.float64) * reduction
    if pose.skew or pose.turns or pose.mirrored or scale * reduction != 1:
        size = np.maximum(1, np.rint(np.ptp(corners, axis=0))).astype(int).tolist()
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV measures from the centres of pixels
        smoothing = cv2.INTER_CUBIC if scale > 1.2 else cv2.INTER_LINEAR
        grey = pixels(cv2.warpAffine(grey, matrix, size, flags=smoothing, borderMode=cv2.BORDER_REPLICATE))
    return Levelled(grey, unit * scale, scale, to_source)
