"""Cut a line out of the page, and frame it as an engine likes it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.image.pixels import Pixels, pixels, resized, runs
from dd_agents.extraction.ocr.image.text_lines import InkLine

SOLID = 128  # the shade from which a strip's pixel is more ink than paper
_FRINGE = 2  # pixels beside a letter that its blur takes up


class Framing(NamedTuple):
    """Where a reader likes its text, in shares of its input's height."""

    ascent: float
    baseline: float
    stretch: float  # of the width; time is proportional to it
    margin: float


class Framed(NamedTuple):
    """A strip as an engine's input, with the way back to the strip's own pixels."""

    ink: Pixels
    origin: float  # the strip's x at the left edge
    pixel: float  # the strip's pixels in one of these


@dataclass(eq=False)
class Strip:
    """The ink of one line, cut out of the page."""

    line: InkLine
    ink: Pixels  # straightened, at full contrast, and with long blanks shortened
    baseline: float
    columns: NDArray[np.intp]  # the page's x for each column
    inked: NDArray[np.bool_]  # for each column
    contrast: int
    breaks: tuple[float, ...] = ()  # page xs at which a word must end

    @property
    def inked_width(self) -> float:
        """The width of its ink in sizes, without the gaps. Latin print has about 1.6 characters to one."""
        return np.count_nonzero(self.inked) / self.line.size

    @property
    def gaps(self) -> NDArray[np.intp]:
        """The page's xs at the two ends of each gap in its ink, a row for each."""
        return self.columns.take(runs(~self.inked), mode="clip")

    def framed(self, height: int, framing: Framing, multiple: int) -> Framed:
        """Scale the ink onto a canvas of this height, whose width is a multiple of `multiple`."""
        rows, columns = self.ink.shape
        scale = framing.ascent * height / self.line.size
        scale = min(scale, (framing.baseline * height + 1) / max(1, self.baseline))
        text = resized(self.ink, columns * scale * framing.stretch, rows * scale)
        margin = round(framing.margin * height)
        width = math.ceil((text.shape[1] + 2 * margin) / multiple) * multiple
        canvas = np.zeros((height, width), np.uint8)
        top = round(framing.baseline * height - self.baseline * len(text) / rows)
        shown = text[max(0, -top) : height - top]
        canvas[max(0, top) : max(0, top) + len(shown), margin : margin + text.shape[1]] = shown
        pixel = columns / text.shape[1]
        return Framed(canvas, -margin * pixel, pixel)

    def part(self, x0: float, x1: float) -> "Strip":
        """The stretch between two of the page's xs."""
        start, end = np.searchsorted(self.columns, (x0 - _FRINGE, x1 + _FRINGE))
        part = np.s_[min(start, len(self.columns) - 1) : max(end, start + 1)]
        return replace(self, ink=self.ink[:, part], columns=self.columns[part], inked=self.inked[part])

    def start(self, sizes: float) -> "Strip":
        """About this many sizes of the line, ending in a gap."""
        length = int(sizes * self.line.size)
        gaps = np.flatnonzero(~self.inked[length : 2 * length])
        end = length + gaps[0] if len(gaps) else length
        return self.part(0, self.columns[min(end, len(self.columns) - 1)] - 1)


_HEADROOM = 1.5  # pixels above and below the line's ink, for its blur
_INKED_SHARE = 0.35  # of the contrast; a column with no darker pixel is blank
_HARD_EDGED = 0.5  # the share of ink that is black, from which the scan is taken to be black-and-white
_BLACK, _TINTED = 220, 40  # the shades from which a pixel is black, and is ink at all
_SOFTENING = 0.8  # pixels of blur


def cut(ink: Pixels, line: InkLine, contrast: int | None = None) -> Strip:
    """Cut a line out of the page. `contrast` is the shade of its ink, where that is known already."""
    x0, x1 = max(0, line.x0 - _FRINGE), min(ink.shape[1], line.x1 + _FRINGE)
    above = round(line.above + _HEADROOM)
    rows = above + round(max(0, line.below) + _HEADROOM)
    shear = np.array([[1, 0, x0], [line.slope, 1, line.baseline(x0) - above]], np.float32)
    strip = pixels(cv2.warpAffine(ink, shear, (max(1, x1 - x0), rows), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP))
    peaks = strip.max(axis=0)
    contrast = contrast or contrast_of(peaks)
    inked = peaks > _INKED_SHARE * contrast
    keep = _kept_columns(inked, line.size)
    strip = pixels(cv2.convertScaleAbs(strip if keep.all() else strip[:, keep], alpha=255 / contrast))
    # The ragged edges of black-and-white scans turn an l into a t. Softening them mends a quarter of the errors.
    if np.count_nonzero(strip > _BLACK) > _HARD_EDGED * np.count_nonzero(strip > _TINTED):
        strip = pixels(cv2.GaussianBlur(strip, (3, 3), _SOFTENING))
    return Strip(line, strip, above, x0 + np.flatnonzero(keep), inked[keep], contrast)


_CONTRAST_QUANTILE = 0.8  # of the columns: those through stems, but not the one blot
_LEAST_CONTRAST = 30  # a shade; stretching a fainter one would make ink of the paper's grain


def contrast_of(peaks: Pixels) -> int:
    """The shade of a line's ink, from the darkest pixel of each column."""
    rank = int(_CONTRAST_QUANTILE * len(peaks))
    return max(_LEAST_CONTRAST, int(np.partition(peaks, rank)[rank]), int(peaks.max()) // 2)


_WIDEST_GAP = 0.9  # sizes; networks invent characters in longer blanks


def _kept_columns(inked: NDArray[np.bool_], size: float) -> NDArray[np.bool_]:
    """All but the blank ends, and the middles of long blanks."""
    keep = np.ones(len(inked), np.bool_)
    half = round(_WIDEST_GAP * size / 2)
    blanks = runs(~inked)
    for start, end in blanks[blanks[:, 1] - blanks[:, 0] > 2 * half].tolist():
        keep[start + half : end - half] = False
    if inked.any():
        first, end = inked.argmax(), len(inked) - inked[::-1].argmax()
        keep[: max(0, first - _FRINGE)] = False
        keep[end + _FRINGE :] = False
    return keep
