"""Estimate how much print a picture holds, in a few milliseconds and without OCR.

A line of print is a band of pixel rows that cross many strokes, between rows that cross few. A signature has no
such band, most of a logo lies outside its bands, and the texture of a photograph leaves no quiet rows.
"""

from statistics import median
from typing import NamedTuple

from PIL import Image, ImageChops

_STRIP = 128  # pixels: narrow enough that a line some degrees askew still leaves quiet rows
_INK = [0] * 30 + [1] * 226  # by the difference from the surroundings
_STROKES_TO_A_LETTER = 1.9
_BAND_HEIGHTS = range(3, 60)
_LARGE_PRINT = 3  # how far a picture is reduced for a second look
_SURELY_TEXT = 32  # letters: more than a name or a brand
_TEXT_IN_A_PHOTOGRAPH = 80


class Lettering(NamedTuple):
    letters: float
    height: float  # of a typical line's ink, in pixels
    share: float  # how much of all its strokes are in those lines
    plain: bool  # most of the picture is one tone, as paper is

    @property
    def is_text(self) -> bool:
        return self.letters >= (_SURELY_TEXT if self.plain or self.share > 0.5 else _TEXT_IN_A_PHOTOGRAPH)

    @property
    def is_photograph(self) -> bool:
        return not self.plain and self.letters < _SURELY_TEXT and self.share < 0.25

    def is_few_words(self, tallest: float) -> bool:
        """A word or two with nothing else, such as an amount, or the labels of a small diagram."""
        if self.letters >= 10 and self.share > 0.75:  # a line, whatever its size
            return self.plain
        alone = self.letters >= 3 and self.share > 0.8
        return self.plain and self.height <= tallest and (alone or (self.letters >= 12 and self.share > 0.2))


def measure(image: Image.Image) -> Lettering:
    """For a grey image in which print is some 7 to 150 pixels high."""
    tones = image.histogram()
    commonest = tones.index(max(tones))
    plain = sum(tones[max(0, commonest - 20) : commonest + 21]) > 0.55 * image.width * image.height
    best = Lettering(0, 0, 0, plain)
    for factor in (1, _LARGE_PRINT):
        small = image.reduce(factor)
        surroundings = small.reduce(12).resize(small.size, Image.Resampling.BILINEAR)
        # Light print on a dark ground also shows by the gaps between its strokes, but less well.
        for pair in [(surroundings, small), (small, surroundings)][: 1 + (commonest < 128)]:
            ink = ImageChops.subtract(*pair).point(_INK)
            for turned in (False, True):
                letters, height, share = _lines(ink.transpose(Image.Transpose.TRANSPOSE) if turned else ink)
                # A row of letters seen sideways is a pile of short bands, so that reading must win clearly.
                if letters > best.letters * (1.5 if turned or factor > 1 else 1):
                    best = Lettering(letters, height * factor, share, plain)
                if best.letters >= _TEXT_IN_A_PHOTOGRAPH:
                    return best
    return best


def _lines(ink: Image.Image) -> tuple[float, float, float]:
    data, width = ink.tobytes(), ink.width
    letters = heights = 0.0
    inside = total = 0
    for left in range(0, width, _STRIP):
        span = min(_STRIP, width - left)
        crossings = [data.count(b"\0\1", start, start + span) for start in range(left, len(data), width)]
        total += sum(crossings)
        peak = height = quiet = 0
        for row, count in enumerate((*crossings, 0)):
            # The rules of a table are crossed on every row, so quiet is measured from the row before the band.
            if count > quiet + 1 and count > peak / 4:
                peak, height = max(peak, count), height + 1
                continue
            strokes = peak - max(quiet, count)
            if height in _BAND_HEIGHTS and strokes >= 4 and max(quiet, count) <= peak / 3:
                band = crossings[row - height : row]
                # Hatching and bar codes cross the same strokes on every row.
                if median(band) < 0.85 * peak or peak * height < 6 * span:
                    letters += strokes / _STROKES_TO_A_LETTER
                    heights += height * strokes / _STROKES_TO_A_LETTER
                    inside += sum(band)
            peak, height, quiet = 0, 0, min(count, 4)
    return letters, heights / (letters or 1), inside / (total or 1)
