"""Small operations on 8-bit images."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

# Pages are read in parallel, by a process for each core. Threads within one would only compete with the others.
cv2.setNumThreads(1)


def pixels(image: Any) -> Pixels:
    """Tell the type checker that an image is 8-bit. OpenCV's results are typed as arrays of any number."""
    return cast(Pixels, image)


def morph(image: Pixels, operation: int, width: float, height: float | None = None) -> Pixels:
    """Morphology with a rectangle, made odd each way so that nothing shifts."""
    shape = (int(width if height is None else height) | 1, int(width) | 1)
    return pixels(cv2.morphologyEx(image, operation, np.ones(shape, np.uint8)))


# Shrunk below these shares of its height or width, an image is averaged, or thin strokes would fall between samples.
_AVERAGED_HEIGHT, _AVERAGED_WIDTH = 0.7, 0.6


def resized(image: Pixels, width: float, height: float) -> Pixels:
    size = max(1, round(width)), max(1, round(height))
    shrinks = size[1] < _AVERAGED_HEIGHT * image.shape[0] or size[0] < _AVERAGED_WIDTH * image.shape[1]
    return pixels(cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC))


def halved(image: Pixels) -> Pixels:
    """The image at half its size. An exact half is many times quicker than any other reduction."""
    height, width = max(1, image.shape[0] // 2), max(1, image.shape[1] // 2)
    return pixels(cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA))


def enlarged(small: Pixels, factor: int, shape: tuple[int, ...]) -> Pixels:
    """Undo `halved`, once or more, giving back the odd rows and columns that it left off."""
    padded = cv2.copyMakeBorder(small, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    large = pixels(cv2.resize(padded, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR))
    return large[: shape[0], : shape[1]]


def patches(marks: Pixels) -> NDArray[np.int32]:
    """The left, top, width, height and area of each connected patch. Blank rows and margins are not searched."""
    inked = marks.max(axis=1) > 0
    rows = np.flatnonzero(inked | np.roll(inked, 1))
    if not len(rows):
        return np.zeros((0, 5), np.int32)
    packed = marks[rows]
    columns = np.flatnonzero(packed.max(axis=0))
    stats = cv2.connectedComponentsWithStats(packed[:, columns[0] : columns[-1] + 1])[2][1:].astype(np.int32)
    stats[:, 0] += columns[0]
    stats[:, 1] = rows[stats[:, 1]]
    return stats


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and end of each run of true values, a row for each."""
    padded = np.zeros(len(flags) + 2, np.bool_)
    padded[1:-1] = flags
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
