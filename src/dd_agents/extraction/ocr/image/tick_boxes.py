"""Find the tick boxes of a form, which the engines would read as `O`, `[]` or `&`."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.blobs import Blobs, Boxes
from dd_agents.extraction.ocr.image.pixels import Pixels, morph, pixels
from dd_agents.extraction.ocr.image.ruling import LARGEST_TICK_BOX
from dd_agents.extraction.ocr.image.text_lines import Blob

# In units.
_SMALLEST = 1.3  # the bowl of a small letter is less
_CLEARANCE = 0.4  # on both sides; the letters of a word stand closer

_MOST_OBLONG, _MOST_OBLONG_TICKED = 1.18, 1.5  # a box's long side over its short one, and with a tick that runs out
_LEAST_PIXELS = 13  # of a side; a smaller ring and a smaller square look alike
_FULL_ROW = 0.75  # of the usual row, as a side that leans leaves one that is not
_RIM = 0.18  # of a side: the stroke itself, and its blur
# Shares of the square.
_WHOLE, _RUN_OUT = 0.97, 0.12  # that its outline fills, and that may lie outside it: an O or a D fails one or other
_TICKED = 0.06


class TickBox(NamedTuple):
    box: Blob
    ticked: bool


def lift_tick_boxes(ink: Pixels, marks: Pixels, blobs: Blobs, unit: float) -> tuple[list[TickBox], Blobs]:
    """Erase the boxes with their ticks. Returns them, and the other blobs."""
    found, smallest = [], max(_LEAST_PIXELS, _SMALLEST * unit)
    for blob in _free_squares(blobs.letters, marks, smallest, unit):
        x0, top, x1, bottom = blob
        ticked = _is_ticked(marks[top:bottom, x0:x1], smallest)
        if ticked is not None:
            found.append(TickBox(blob, ticked))
            ink[max(0, top - 2) : bottom + 2, max(0, x0 - 2) : x1 + 2] = 0
            blobs = blobs._replace(letters=_outside(blobs.letters, blob), small=_outside(blobs.small, blob))
    return found, blobs


def _free_squares(letters: Boxes, marks: Pixels, smallest: float, unit: float) -> list[Blob]:
    """The blobs of about a box's size and shape that have paper on both sides."""
    sides = letters[:, 2:] - letters[:, :2]
    short, long = sides.min(axis=1), sides.max(axis=1)
    sized = (short >= smallest) & (short < LARGEST_TICK_BOX * unit)
    gap = max(2, round(_CLEARANCE * unit))
    return [
        [x0, top, x1, bottom]
        for x0, top, x1, bottom in letters[sized & (long < _MOST_OBLONG_TICKED * short)].tolist()
        if not (marks[top:bottom, x1 : x1 + gap].any() or marks[top:bottom, max(0, x0 - gap) : x0].any())
    ]


def _is_ticked(patch: Pixels, smallest: float) -> bool | None:
    """Whether the square in this patch holds a tick or a cross. None if there is no square."""
    outlines, _ = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = pixels(cv2.drawContours(np.zeros_like(patch), outlines, -1, (1,), cv2.FILLED))
    body = morph(np.pad(filled, 1), cv2.MORPH_OPEN, 3)[1:-1, 1:-1]  # without the thin end of a tick
    (top, bottom), (left, right) = _extent(body.sum(axis=1)), _extent(body.sum(axis=0))
    square = body[top:bottom, left:right]
    side = min(square.shape)
    if side < smallest or max(square.shape) > _MOST_OBLONG * side:
        return None
    if square.mean() < _WHOLE or body.sum() - square.sum() > _RUN_OUT * square.size:
        return None
    rim = round(_RIM * side)
    inside = patch[top + rim : bottom - rim, left + rim : right - rim] > 0
    if inside.all(axis=0).any() or inside.all(axis=1).any():  # no tick has such a stroke, and B and 田 have
        return None
    return bool(inside.mean() > _TICKED)


def _extent(counts: NDArray[np.uint64]) -> tuple[int, int]:
    """The start and the end of the rows or columns that are about as full as most."""
    full = np.flatnonzero(counts >= _FULL_ROW * np.median(counts))
    return int(full[0]), int(full[-1]) + 1


def _outside(boxes: Boxes, blob: Blob) -> Boxes:
    return boxes[(boxes[:, :2] < blob[:2]).any(axis=1) | (boxes[:, 2:] > blob[2:]).any(axis=1)]
