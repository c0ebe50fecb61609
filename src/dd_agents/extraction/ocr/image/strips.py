"""Cut a line out of the page for a reader, and put what it read back in place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.image.pixels import Pixels, pixels, resized, runs
from dd_agents.extraction.ocr.image.text_lines import Line

SURE = 0.8  # the probability from which a character is taken to be right
_HARD_EDGED = 0.5  # the share of ink that is solid black
_PUNCTUATION = frozenset(".,;:'\"‘’“”„«»")
_WIDEST_GAP = 0.9  # in sizes; networks invent characters in longer blanks


class Framing(NamedTuple):
    """Where a reader likes its text, in shares of its input's height."""

    ascent: float
    baseline: float
    stretch: float  # of the width; time is proportional to it
    margin: float


class Framed(NamedTuple):
    ink: Pixels
    origin: float  # the strip's x at the left edge
    pixel: float  # the strip's pixels in one of these

    def placed(self, characters: list[Character], start: int, step: int) -> list[Character]:
        """Characters seen in a line that began at step `start`, in the strip's own pixels."""
        origin, scale = self.origin - start * step * self.pixel, step * self.pixel
        return [Character(c[0], origin + c[1] * scale, c[2], c[3], c[4]) for c in characters]


@dataclass(slots=True)
class Token:
    """A word, placed by the page's x."""

    text: str
    x0: float
    x1: float
    confidence: float  # that of its least likely character
    sure: int  # how many of its characters are sure
    raised: bool = False
    lacks_point: bool = False  # its ink shows a decimal point that its text does not


@dataclass(eq=False)
class Strip:
    line: Line
    ink: Pixels  # straightened, at full contrast, and with long blanks shortened
    baseline: float
    columns: NDArray[np.intp]  # the page's x for each column
    inked: NDArray[np.bool_]  # for each column
    contrast: int
    breaks: tuple[float, ...] = ()  # page xs at which a word must end

    @property
    def inked_width(self) -> float:
        """In sizes. Latin print has about 1.6 characters to one."""
        return np.count_nonzero(self.inked) / self.line.size

    def framed(self, height: int, framing: Framing, multiple: int) -> Framed:
        rows, columns = self.ink.shape
        scale = framing.ascent * height / self.line.size
        scale = min(scale, (framing.baseline * height + 1) / max(1, self.baseline))
        text = resized(self.ink, columns * scale * framing.stretch, rows * scale)
        margin = round(framing.margin * height)
        canvas = np.zeros((height, -(-(text.shape[1] + 2 * margin) // multiple) * multiple), np.uint8)
        top = round(framing.baseline * height - self.baseline * len(text) / rows)
        shown = text[max(0, -top) : height - top]
        canvas[max(0, top) : max(0, top) + len(shown), margin : margin + text.shape[1]] = shown
        pixel = columns / text.shape[1]
        return Framed(canvas, -margin * pixel, pixel)

    def part(self, x0: float, x1: float) -> "Strip":
        start, end = np.searchsorted(self.columns, (x0 - 2, x1 + 2))
        part = np.s_[min(start, len(self.columns) - 1) : max(end, start + 1)]
        return replace(self, ink=self.ink[:, part], columns=self.columns[part], inked=self.inked[part])

    def start(self, sizes: float) -> "Strip":
        """About this many sizes of the line, ending in a gap."""
        length = int(sizes * self.line.size)
        gaps = np.flatnonzero(~self.inked[length : 2 * length])
        return self.part(0, self.columns[min(length + (gaps[0] if len(gaps) else 0), len(self.columns) - 1)] - 1)

    def tokens(self, characters: list[Character], lexicon: Lexicon | None) -> list[Token]:
        """Group characters into words, and move each word's ends to the gaps in the ink."""
        size, width = self.line.size, len(self.columns)
        blanks = runs(~self.inked)
        starts, ends = blanks.T
        widths = self.columns[np.minimum(ends, width - 1)] - self.columns[starts]
        forced = np.searchsorted(self.columns, self.breaks).tolist()
        breaks = sorted(((starts + ends)[widths > 1.2 * size] / 2).tolist() + forced)

        def has_gap(x: float) -> bool:
            return bool(widths[(ends > x - 0.6 * size) & (starts < x + 0.6 * size)].max(initial=0) > 0.2 * size)

        words: list[list[Character]] = [[]]
        for character in characters:
            while breaks and breaks[0] < character.x:
                del breaks[0]
                words.append([])
            if character.text.isspace():
                # A hesitant space needs a gap. A sure one may have none, since italics lean over it.
                if character.probability > 0.9 or has_gap(character.x):
                    words.append([])
            else:
                words[-1].append(character)
        words = [word for word in words if any(character.text for character in word)]
        if not words or not self.inked.any():
            return []
        # Between two words, the widest blank near the characters on either side.
        low = np.array([word[-1].x for word in words[:-1]])[:, None]
        high = np.array([word[0].x for word in words[1:]])[:, None]
        scores = np.where((ends > low - 0.1 * size) & (starts < high + 0.1 * size), widths + 1.0, 0)
        scores = np.hstack([np.full((len(low), 1), 0.5), scores])
        chosen = scores.argmax(axis=1)
        halfway = np.clip((low + high)[:, 0] / 2, 0, width - 1).astype(np.intp)
        inked = np.flatnonzero(self.inked)
        first, last = inked[0], inked[-1]
        lefts = np.append(first, np.where(chosen, np.append(0, ends)[chosen], halfway))
        rights = np.append(np.where(chosen, np.append(0, starts)[chosen] - 1, halfway), last)
        x0s, x1s = (self.columns[np.clip(edge, 0, width - 1)].tolist() for edge in (lefts, rights))
        return [
            _token(lexicon.settled(word) if lexicon else word, x0, max(x0, x1) + 1)
            for word, x0, x1 in zip(words, x0s, x1s, strict=True)
        ]


def _token(characters: Sequence[Character], x0: float, x1: float) -> Token:
    letters, _, chances, _, _ = zip(*characters, strict=True)
    text = "".join(letters)
    if text[0] in _PUNCTUATION or text[-1] in _PUNCTUATION:
        # Whether a word ends in a comma or a full stop, or which quotation mark it has, is no doubt about the word.
        core = [index for index, letter in enumerate(letters) if letter not in _PUNCTUATION]
        opens_number = text[0] in ".," and text[1:2].isdigit()
        chances = chances[0 if opens_number else core[0] : core[-1] + 1] if core else chances
    confidence = min(chances)
    unsure = 0 if confidence >= SURE else sum(chance < SURE for chance in chances)
    return Token(text, x0, x1, confidence, max(0, len(text) - unsure))


def cut(ink: Pixels, line: Line, contrast: int | None = None) -> Strip:
    x0, x1 = max(0, line.x0 - 2), min(ink.shape[1], line.x1 + 2)
    above = round(line.above + 1.5)
    rows = above + round(max(0, line.below) + 1.5)
    shear = np.array([[1, 0, x0], [line.slope, 1, line.baseline(x0) - above]], np.float32)
    strip = pixels(cv2.warpAffine(ink, shear, (max(1, x1 - x0), rows), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP))
    peaks = strip.max(axis=0)
    contrast = contrast or max(30, int(np.partition(peaks, rank := int(0.8 * len(peaks)))[rank]), int(peaks.max()) // 2)
    inked = peaks > 0.35 * contrast
    keep = np.ones(len(inked), np.bool_)
    half = round(_WIDEST_GAP * line.size / 2)
    blanks = runs(~inked)
    for start, end in blanks[blanks[:, 1] - blanks[:, 0] > 2 * half].tolist():
        keep[start + half : end - half] = False
    if inked.any():
        keep[: max(0, inked.argmax() - 2)] = keep[len(inked) + 2 - inked[::-1].argmax() :] = False
    strip = pixels(cv2.convertScaleAbs(strip if keep.all() else strip[:, keep], alpha=255 / contrast))
    # The ragged edges of black-and-white scans turn an l into a t. Softening them mends a quarter of the errors.
    if np.count_nonzero(strip > 220) > _HARD_EDGED * np.count_nonzero(strip > 40):
        strip = pixels(cv2.GaussianBlur(strip, (3, 3), 0.8))
    return Strip(line, strip, above, x0 + np.flatnonzero(keep), inked[keep], contrast)
