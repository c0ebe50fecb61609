"""Connected patches of ink, and chains of them that stand side by side."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.pixels import Pixels, patches, runs

Boxes = NDArray[np.int32]  # a row for each blob: left, top, right, bottom


class Blobs(NamedTuple):
    letters: Boxes
    small: Boxes  # dots, dashes, accents
    specks: Boxes
    drawn: Boxes  # pictures, frames and signatures


_SPECKS_A_SQUARE = 80  # a blob so small that this many fit in a square unit is less than a full stop
_LEAST_AREA = 2  # pixels
LOWEST_LETTER = 0.5  # units; punctuation and accents are lower
_TALLEST_LETTER = 14  # units; taller is a picture
_LEAST_FILL = 0.07  # the share of its box that is ink; less is a frame or a signature
_FLATTEST = 30  # width over height; flatter is what is left of a rule
# A line of handwriting is taller than letters that touch, wider than one large letter, and thinner than either.
FLOURISH_HEIGHT = 2.2  # units
_FLOURISH_SHAPE, _FLOURISH_FILL = 2, 0.2


def find_blobs(marks: Pixels, unit: float) -> Blobs:
    """Sort the patches of ink by size."""
    stats = patches(marks)
    width, height, area = stats[:, 2:].T
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    speck = area < max(_LEAST_AREA, unit * unit / _SPECKS_A_SQUARE)
    small = ~speck & (height < LOWEST_LETTER * unit)
    drawn = (height > _TALLEST_LETTER * unit) | (area < _LEAST_FILL * width * height) | (width > _FLATTEST * height)
    is_long = (height > FLOURISH_HEIGHT * unit) & (width > _FLOURISH_SHAPE * height)
    drawn |= is_long & (area < _FLOURISH_FILL * width * height)
    return Blobs(boxes[~(speck | small | drawn)], boxes[small], boxes[speck], boxes[drawn & ~small & ~speck])


_BAND = 3  # rows in one bucket of the neighbour search
_CANDIDATES = 6  # blobs tried to the right of each
_COMMON_FOOT = 0.12  # of the taller's height; round letters dip a little under the baseline
_MOST_UNEQUAL = 2.3  # the taller's height over the shorter's, as of a bracket beside a small letter


def chains(boxes: Boxes, reach: float, aligned_reach: float) -> list[Boxes]:
    """Link each box to the nearest on its right such that each spans the other's middle. Chains run left to right.

    Letters of one line do, at any size, while a blob that joins two lines spans the middle of neither.
    Gaps are in heights; the wider one is for boxes with a common foot.
    """
    if not len(boxes):
        return []
    boxes = boxes[np.argsort(boxes[:, 0], kind="stable")]
    left, top, right, bottom = boxes.T.astype(np.int64)
    count, height, middle = len(boxes), bottom - top, (top + bottom) // 2
    # List each box in every band of rows that it covers. Its candidates follow it in the band of its middle.
    bands = (bottom - 1) // _BAND - top // _BAND + 1
    owners = np.repeat(np.arange(count), bands)
    band = top[owners] // _BAND + np.arange(len(owners)) - np.repeat(np.cumsum(bands) - bands, bands)
    keys = np.sort(band * count + owners)
    own = np.searchsorted(keys, middle // _BAND * count + np.arange(count), side="right")
    other = keys[np.minimum(own[:, None] + np.arange(_CANDIDATES), len(keys) - 1)] % count
    this = np.arange(count)[:, None]
    taller, shorter = np.maximum(height[this], height[other]), np.minimum(height[this], height[other])
    aligned = np.abs(bottom[this] - bottom[other]) <= _COMMON_FOOT * taller
    fits = (
        (other > this)
        & (np.abs(top[this] + bottom[this] - top[other] - bottom[other]) < shorter)
        & (taller <= _MOST_UNEQUAL * shorter)
        & (left[other] - right[this] <= np.where(aligned, aligned_reach, reach) * taller)
    )
    # Follow the links, twice as far each time, until each box knows the last of its chain.
    last = np.where(fits.any(axis=1), other[np.arange(count), fits.argmax(axis=1)], np.arange(count))
    while not np.array_equal(last, further := last[last]):
        last = further
    order = np.argsort(last, kind="stable")
    return np.split(boxes[order], np.flatnonzero(np.diff(last[order])) + 1)


_LEADER_DOTS = 5  # more than an ellipsis and a full stop
_LEADER_GAPS_A_UNIT = 3  # the reach of a chain of dots, in heights of a dot, is the unit over this
_FRINGE = 2  # pixels above and below a dot that its blur takes up
_CLEAR_ABOVE = 0.7  # units; a stop after a word has letters within this
_CLEAR_BELOW = 6  # pixels; an accent or the dot of an i has its letter within this
_DASH_SHAPE = 2  # width over height, from which a mark is a dash


def lift_leaders(ink: Pixels, marks: Pixels, small: Boxes, unit: float) -> tuple[Boxes, Boxes]:
    """Erase rows of dots or dashes with nothing among them. Returns the other small blobs, and the dashed rules."""
    padding = np.array([0, -_FRINGE, 0, _FRINGE], np.int32)
    reach = unit / _LEADER_GAPS_A_UNIT
    kept, dashed = [small[:0]], [small[:0]]
    for padded in chains(small + padding, reach, reach):
        dots = padded - padding
        keep = np.ones(len(dots), np.bool_)
        if len(dots) >= _LEADER_DOTS:
            for start, end in runs(_are_clear(dots, marks, unit)).tolist():
                row = dots[start : end + 1]
                if len(row) >= _LEADER_DOTS:
                    keep[start : end + 1] = False
                    if np.median(row[:, 2] - row[:, 0]) > _DASH_SHAPE * np.median(row[:, 3] - row[:, 1]):
                        dashed.append(np.hstack([row[:, :2].min(axis=0), row[:, 2:].max(axis=0)])[None])
            for x0, top, x1, bottom in dots[~keep].tolist():
                ink[max(0, top - _FRINGE) : bottom + _FRINGE, max(0, x0 - 1) : x1 + 1] = 0
        kept.append(dots[keep])
    return np.concatenate(kept), np.concatenate(dashed)


def _are_clear(dots: Boxes, marks: Pixels, unit: float) -> NDArray[np.bool_]:
    """For each dot but the last, whether there is no ink above or below from it to the next."""
    reach = int(_CLEAR_ABOVE * unit)
    clear = []
    for (x0, top, _, bottom), (_, _, x1, _) in pairwise(dots.tolist()):
        above = marks[max(0, top - reach) : max(0, top - _FRINGE), x0:x1]
        below = marks[bottom + _FRINGE : bottom + _CLEAR_BELOW, x0:x1]
        clear.append(not (above.any() or below.any()))
    return np.array(clear)
