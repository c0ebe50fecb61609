"""Estimate how much print a picture holds, in a few milliseconds and without OCR.

A line of print is a band of pixel rows that cross many strokes, between rows that cross few. A signature has no
such band, a logo has one or two, and the texture of a photograph leaves no quiet rows.
"""

from typing import NamedTuple

from PIL import Image, ImageChops

_STRIP = 128  # pixels: narrow enough that a line some degrees askew still leaves quiet rows
_INK = [0] * 36 + [1] * 220  # by the difference from the surroundings
_STROKES_TO_A_LETTER = 1.9
_BAND_HEIGHTS = range(3, 72)
_SURELY_TEXT = 32  # letters: more than a name or a brand
_TEXT_IN_A_PHOTOGRAPH = 80


class Lettering(NamedTuple):
    letters: int
    height: float  # of a typical line's ink, in pixels
    plain: bool  # most of the picture is one tone, as paper is

    @property
    def is_text(self) -> bool:
        return self.letters >= (_SURELY_TEXT if self.plain else _TEXT_IN_A_PHOTOGRAPH)

    def is_small_print(self, tallest: float) -> bool:
        """A few words at the size of ordinary text, which may be an amount as well as a brand."""
        return self.plain and self.letters >= 3 and self.height <= tallest


def measure(image: Image.Image) -> Lettering:
    """For a grey image in which ordinary print is some 10 to 40 pixels high."""
    tones = image.histogram()
    commonest = tones.index(max(tones))
    plain = sum(tones[max(0, commonest - 20) : commonest + 21]) > 0.55 * image.width * image.height
    surroundings = image.reduce(12).resize(image.size, Image.Resampling.BILINEAR)
    darker, lighter = ImageChops.subtract(surroundings, image), ImageChops.subtract(image, surroundings)
    bands: list[tuple[float, int]] = []
    # Light print on a dark ground shows as well by the gaps between its strokes, except when it is sparse.
    for ink in (darker.point(_INK), *([lighter.point(_INK)] if commonest < 128 else [])):
        bands = max(bands, _bands(ink), key=_letters)
        if _letters(bands) < _TEXT_IN_A_PHOTOGRAPH:
            bands = max(bands, _bands(ink.transpose(Image.Transpose.TRANSPOSE)), key=_letters)
    letters = _letters(bands)
    return Lettering(round(letters), sum(count * height for count, height in bands) / (letters or 1), plain)


def _letters(bands: list[tuple[float, int]]) -> float:
    return sum(count for count, _ in bands)


def _bands(ink: Image.Image) -> list[tuple[float, int]]:
    """The letters and the height of each piece of a line."""
    data, width = ink.tobytes(), ink.width
    found = []
    for left in range(0, width, _STRIP):
        span = min(_STRIP, width - left)
        crossings = [data.count(b"\0\1", start, start + span) for start in range(left, len(data), width)]
        peak = height = quiet = 0
        for count in (*crossings, 0):
            # The rules of a table are crossed on every row, so quiet is measured from the row before the band.
            if count > quiet + 1 and count > peak / 4:
                peak, height = max(peak, count), height + 1
                continue
            strokes = peak - max(quiet, count)
            if height in _BAND_HEIGHTS and strokes >= 4 and max(quiet, count) <= peak / 3:
                found.append((strokes / _STROKES_TO_A_LETTER, height))
            peak, height, quiet = 0, 0, min(count, 4)
    return found
