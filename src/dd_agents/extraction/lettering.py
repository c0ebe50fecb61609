"""Estimate how much print a picture holds, in a few milliseconds and without OCR.

A line of print is a band of pixel rows that cross many strokes, between rows that cross few. A signature has no
such band, most of a logo lies outside its bands, and the texture of a photograph leaves no quiet rows.
"""

from statistics import median
from typing import NamedTuple

from PIL import Image, ImageChops

_STRIP = 128  # pixels: narrow enough that a line some degrees askew still leaves quiet rows
_INK_CONTRAST = 30  # of 255: a pixel that differs less from its surroundings is grain or shading
_INK = [0] * _INK_CONTRAST + [1] * (256 - _INK_CONTRAST)

# Counts of letters.
_SURELY_TEXT = 32  # more than a name or a brand
_TEXT_IN_A_PHOTOGRAPH = 80  # more than its texture gives by chance
_SHORT_LINE = 10
_SHORT_WORD = 3
_FEW_LABELS = 12
# Shares of a picture's strokes that lie in lines of print.
_MOSTLY_PRINT = 0.5
_ONLY_PRINT = 0.85
_PRINT_BY_CHANCE = 0.25  # texture makes a few bands too
_LINE_SHARE = 0.75  # a line leaves room for a frame or an underline
_WORD_SHARE = 0.8  # fewer letters are less proof, so less else may be there
_DIAGRAM_SHARE = 0.2  # most of a diagram is its boxes and arrows


class Lettering(NamedTuple):
    """How much print a picture seems to hold."""

    letters: float
    height: float  # of a typical line's ink, in pixels
    share: float  # how much of all its strokes are in those lines
    plain: bool  # most of the picture is one tone, as paper is

    @property
    def is_text(self) -> bool:
        return self.letters >= (_SURELY_TEXT if self.plain or self.share > _MOSTLY_PRINT else _TEXT_IN_A_PHOTOGRAPH)

    @property
    def is_photograph(self) -> bool:
        return not self.plain and self.letters < _SURELY_TEXT and self.share < _PRINT_BY_CHANCE

    @property
    def may_be_artwork(self) -> bool:
        """Whether it holds more than print on a plain ground. OCR then looks for a chart or a photograph."""
        return self.is_text and not (self.plain and self.share > _ONLY_PRINT)

    def is_few_words(self, tallest: float) -> bool:
        """A word or two with nothing else, such as an amount, or the labels of a small diagram."""
        if self.letters >= _SHORT_LINE and self.share > _LINE_SHARE:  # a line, whatever its size
            return self.plain
        alone = self.letters >= _SHORT_WORD and self.share > _WORD_SHARE
        labels = self.letters >= _FEW_LABELS and self.share > _DIAGRAM_SHARE
        return self.plain and self.height <= tallest and (alone or labels)


_PAPER_TONES = 20  # of 255, either side of the commonest tone: paper is not evenly lit
_PAPER_SHARE = 0.55  # of the pixels: a clear majority
_MID_GREY = 128
_LARGE_PRINT = 3  # how far a picture is reduced for a second look
_SURROUNDINGS = 12  # pixels over which the ground's tone is averaged: wider than a stroke
_CLEAR_WIN = 1.5  # times as many letters


def measure(image: Image.Image) -> Lettering:
    """Estimate the print in a grey image, where it is some 7 to 150 pixels high, upright or sideways."""
    tones = image.histogram()
    commonest = tones.index(max(tones))
    paper = sum(tones[max(0, commonest - _PAPER_TONES) : commonest + _PAPER_TONES + 1])
    plain = paper > _PAPER_SHARE * image.width * image.height
    best = Lettering(0, 0, 0, plain)
    for factor in (1, _LARGE_PRINT):
        small = image.reduce(factor)
        surroundings = small.reduce(_SURROUNDINGS).resize(small.size, Image.Resampling.BILINEAR)
        lighter_and_darker = [(surroundings, small)]
        if commonest < _MID_GREY:
            # Light print on a dark ground also shows by the gaps between its strokes, but less well.
            lighter_and_darker.append((small, surroundings))
        for lighter, darker in lighter_and_darker:
            ink = ImageChops.subtract(lighter, darker).point(_INK)
            for turned in (False, True):
                letters, height, share = _lines(ink.transpose(Image.Transpose.TRANSPOSE) if turned else ink)
                # A row of letters seen sideways is a pile of short bands, so that reading must win clearly.
                if letters > best.letters * (_CLEAR_WIN if turned or factor > 1 else 1):
                    best = Lettering(letters, height * factor, share, plain)
                if best.letters >= _TEXT_IN_A_PHOTOGRAPH:
                    return best
    return best


_STROKES_TO_A_LETTER = 1.9  # a row through most letters crosses two strokes, and through some only one
_BAND_HEIGHTS = range(3, 60)  # pixels: less is a rule, and more is left to the second look
_BAND_EDGE = 1 / 4  # of a band's busiest row: a row that crosses no more strokes ends it
_QUIET_ROW = 1 / 3  # of the same: the most that the rows on either side of a line cross
_MIN_STROKES = 4  # two letters
_MAX_RULES = 4  # upright rules in one strip
_EVEN_BAND = 0.85  # a band's median row against its busiest: letters vary more from row to row
_DENSE_BAND = 6  # strokes in a stretch as long as the band is high: letters are not so narrow


def _lines(ink: Image.Image) -> tuple[float, float, float]:
    """The letters in lines of print, the typical height of those lines, and their share of all strokes."""
    data, width = ink.tobytes(), ink.width
    letters = heights = 0.0
    inside = total = 0
    for left in range(0, width, _STRIP):
        span = min(_STRIP, width - left)
        # A stroke starts wherever ink follows paper, and `bytes.count` finds those at the speed of C.
        crossings = [data.count(b"\0\1", start, start + span) for start in range(left, len(data), width)]
        total += sum(crossings)
        peak = height = quiet = 0
        for row, count in enumerate((*crossings, 0)):
            # The rules of a table are crossed on every row, so quiet is measured from the row before the band.
            if count > quiet + 1 and count > _BAND_EDGE * peak:
                peak, height = max(peak, count), height + 1
                continue
            strokes = peak - max(quiet, count)
            if height in _BAND_HEIGHTS and strokes >= _MIN_STROKES and max(quiet, count) <= _QUIET_ROW * peak:
                band = crossings[row - height : row]
                # Hatching and bar codes cross the same strokes on every row.
                if median(band) < _EVEN_BAND * peak or peak * height < _DENSE_BAND * span:
                    letters += strokes / _STROKES_TO_A_LETTER
                    heights += height * strokes / _STROKES_TO_A_LETTER
                    inside += sum(band)
            peak, height, quiet = 0, 0, min(count, _MAX_RULES)
    return letters, heights / (letters or 1), inside / (total or 1)
