"""Connected patches of ink, and chains of them that stand side by side."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.pixels import Pixels, patches, runs

Boxes = NDArray[np.int32]  # a row for each blob: left, top, right, bottom
_BAND = 3  # rows in one bucket of the neighbour search
_CANDIDATES = 6  # blobs tried to the right of each
_LEADER_DOTS = 5


class Blobs(NamedTuple):
    letters: Boxes
    small: Boxes  # dots, dashes, accents
    specks: Boxes


def find_blobs(marks: Pixels, unit: float) -> Blobs:
    stats = patches(marks)
    width, height, area = stats[:, 2:].T
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    speck = area < max(2, unit * unit / 80)
    small = ~speck & (height < 0.5 * unit)
    # Pictures, frames and signatures.
    large = ~small & ((height > 14 * unit) | (area < 0.07 * width * height) | (width > 30 * height))
    return Blobs(boxes[~(speck | small | large)], boxes[small], boxes[speck])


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
    bands = (bottom - 1) // _BAND - top // _BAND + 1
    owners = np.repeat(np.arange(count), bands)
    band = top[owners] // _BAND + np.arange(len(owners)) - np.repeat(np.cumsum(bands) - bands, bands)
    keys = np.sort(band * count + owners)
    own = np.searchsorted(keys, middle // _BAND * count + np.arange(count), side="right")
    other = keys[np.minimum(own[:, None] + np.arange(_CANDIDATES), len(keys) - 1)] % count
    this = np.arange(count)[:, None]
    taller, shorter = np.maximum(height[this], height[other]), np.minimum(height[this], height[other])
    aligned = np.abs(bottom[this] - bottom[other]) <= 0.12 * taller
    fits = (
        (other > this)
        & (np.abs(top[this] + bottom[this] - top[other] - bottom[other]) < shorter)
        & (taller <= 2.3 * shorter)
        & (left[other] - right[this] <= np.where(aligned, aligned_reach, reach) * taller)
    )
    last = np.where(fits.any(axis=1), other[np.arange(count), fits.argmax(axis=1)], np.arange(count))
    while not np.array_equal(last, further := last[last]):
        last = further
    order = np.argsort(last, kind="stable")
    return np.split(boxes[order], np.flatnonzero(np.diff(last[order])) + 1)


def lift_leaders(ink: Pixels, marks: Pixels, small: Boxes, unit: float) -> tuple[Boxes, Boxes]:
    """Erase rows of dots or dashes with nothing among them. Returns the other small blobs, and the dashed rules."""
    reach = int(0.7 * unit)
    padding = np.array([0, -2, 0, 2], np.int32)
    kept, dashed = [small[:0]], [small[:0]]
    for padded in chains(small + padding, unit / 3, unit / 3):
        dots = padded - padding
        keep = np.ones(len(dots), np.bool_)
        if len(dots) >= _LEADER_DOTS:
            alone = [
                not (marks[max(0, top - reach) : max(0, top - 2), x0:x1].any() or marks[low + 2 : low + 6, x0:x1].any())
                for (x0, top, _, low), (_, _, x1, _) in zip(dots.tolist(), dots[1:].tolist(), strict=False)
            ]
            for start, end in runs(np.array(alone)).tolist():
                if end + 1 - start >= _LEADER_DOTS:
                    keep[start : end + 1] = False
                    row = dots[start : end + 1]
                    if np.median(row[:, 2] - row[:, 0]) > 2 * np.median(row[:, 3] - row[:, 1]):
                        dashed.append(np.hstack([row[:, :2].min(axis=0), row[:, 2:].max(axis=0)])[None])
            for x0, top, x1, bottom in dots[~keep].tolist():
                ink[max(0, top - 2) : bottom + 2, max(0, x0 - 1) : x1 + 1] = 0
        kept.append(dots[keep])
    return np.concatenate(kept), np.concatenate(dashed)
