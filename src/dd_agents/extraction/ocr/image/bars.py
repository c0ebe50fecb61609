"""Find the black bars that withhold words."""

from collections.abc import Iterator

import cv2
import numpy as np

from dd_agents.extraction.ocr.image.blobs import LOWEST_LETTER
from dd_agents.extraction.ocr.image.pixels import Pixels, halved, morph, patches, pixels, runs
from dd_agents.extraction.ocr.image.text_lines import Blob

# Brightnesses.
_BLACK, _MARGIN = 80, 12  # a grey fill is a table's shading or a chart's bar; black is well under the threshold
_PAPER = 150
# In units.
_LOWEST, _SHORTEST = 1.2, 2.4  # a bar hides two letters from head to foot; a heavy rule is lower
_STEP = 1.5  # the ends of two lines' bars differ by more, and those of a stroke of a marker pen by less
_GRID_LINE = 0.6  # the widest gap between the filled cells of a table's head
_TALLEST_LETTER = 6

_SQUAREST = 1.3  # width over height; squarer is a bullet, a swatch in a legend or a heavy letter
_SOLID_SHARE = 0.8  # of a patch lies in its oblongs, as a marker pen leaves ragged edges
_PAPER_SHARE = 0.6  # of its outline; the letters of its own line and of the next may touch it
_LEAST_LETTERING = 0.5  # square units of light in a fill: two letters
_FRINGE = 3  # pixels of blur around a bar


def find_bars(grey: Pixels, unit: float) -> list[Blob]:
    """The solid black oblongs that are high enough to hide print, but for the edge of a scan and fills behind text."""
    half, unit = halved(grey), unit / 2
    dark = (half < _BLACK).view(np.uint8)
    cores = morph(dark, cv2.MORPH_ERODE, _SHORTEST * unit, _LOWEST * unit)
    if not cores.any():
        return []
    solid = morph(cores, cv2.MORPH_DILATE, _SHORTEST * unit, _LOWEST * unit) & ~_lettered_fills(dark, unit)
    bars = []
    for x, y, width, height, size in patches(solid).tolist():
        if min(x, y, dark.shape[1] - x - width, dark.shape[0] - y - height) < unit:
            continue
        area = np.s_[y : y + height, x : x + width]
        oblongs = list(_oblongs(solid[area], unit))
        covered = sum(int(dark[area][top:bottom, x0:x1].sum()) for x0, top, x1, bottom in oblongs)
        if covered > _SOLID_SHARE * size and _lies_on_paper(half, solid, (x, y, width, height)):
            bars += [[2 * edge for edge in (x + x0, y + top, x + x1, y + bottom)] for x0, top, x1, bottom in oblongs]
    return bars


def _lies_on_paper(grey: Pixels, solid: Pixels, patch: tuple[int, int, int, int]) -> bool:
    """Whether a dark patch is black throughout and has paper around it, as the shadows of a picture have not."""
    x, y, width, height = patch
    area = np.s_[max(0, y - _FRINGE) : y + height + _FRINGE, max(0, x - _FRINGE) : x + width + _FRINGE]
    around = morph(solid[area], cv2.MORPH_DILATE, 2 * _FRINGE) > morph(solid[area], cv2.MORPH_DILATE, _FRINGE)
    lightest_inside = np.quantile(grey[area][solid[area] > 0], _SOLID_SHARE)
    return bool(lightest_inside < _BLACK - _MARGIN and np.mean(grey[area][around] > _PAPER) > _PAPER_SHARE)


def _lettered_fills(dark: Pixels, unit: float) -> Pixels:
    """Where the page is dark with light letters on it, which are holes in the dark."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(1 - dark, connectivity=4)
    heights = boxes[:, cv2.CC_STAT_HEIGHT]
    is_letter = (heights > LOWEST_LETTER * unit) & (heights < _TALLEST_LETTER * unit)
    is_letter[0] = False  # the dark itself
    letters = is_letter[np.asarray(labels, np.intp)]
    filled = morph(dark | letters, cv2.MORPH_OPEN, _SHORTEST * unit, _LOWEST * unit)
    count, fills = cv2.connectedComponents(morph(filled, cv2.MORPH_CLOSE, _GRID_LINE * unit, 1))
    lettered = np.bincount(fills[letters], minlength=count) > _LEAST_LETTERING * unit * unit
    return pixels(lettered[np.asarray(fills, np.intp)].view(np.uint8))


def _oblongs(solid: Pixels, unit: float) -> Iterator[Blob]:
    """Part the bars of successive lines, which often touch."""
    changes = np.count_nonzero(solid[1:] != solid[:-1], axis=1)
    for top, last in runs(changes < _STEP * unit).tolist():
        band = solid[top : last + 1]
        for x0, x1 in runs(band.mean(axis=0) > 1 / 2).tolist():
            if len(band) >= _LOWEST * unit - 1 and x1 - x0 > _SQUAREST * len(band):
                yield [x0, top, x1, last + 1]


def without_bars(grey: Pixels, bars: list[Blob]) -> Pixels:
    """The page with paper in their place, so that they are neither read nor taken for a part of a line."""
    if not bars:
        return grey
    bare, paper = grey.copy(), np.quantile(grey[::_FRINGE, ::_FRINGE], 3 / 4)
    for x0, top, x1, bottom in bars:
        bare[max(0, top - _FRINGE) : bottom + _FRINGE, max(0, x0 - _FRINGE) : x1 + _FRINGE] = paper
    return bare
