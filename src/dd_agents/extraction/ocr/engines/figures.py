"""The figure reader: a small network of our own that names each digit and sign by its shape, and sees damage.

The other engines read whole lines, and guess from context what they cannot see. This one looks at little more than
one character at a time. It knows no letters but as "a letter". `scripts/ocr_networks` makes its weights.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.engines.runtime import Session
from dd_agents.extraction.ocr.image.pixels import Pixels, runs
from dd_agents.extraction.ocr.image.text_lines import InkLine

WEIGHTS = Path(__file__).with_name("figures-2.onnx")  # a new name makes stores read their scans again

FRACTIONS = "½¼¾⅓⅔⅛⅜⅝⅞"
LETTER, RAISED = "a", "^"  # any letter or other sign, and any character of a footnote mark
ALPHABET = ("", " ", LETTER, RAISED, *"0123456789,.$€£¥%()-/:;'+*<>=≤≥±§", *FRACTIONS)
"""The first stands for the edge between two characters."""
STATES = ("clean", "damaged", "struck")

# In pixels of the network's input.
HEIGHT, BASELINE, SIZE = 28, 21, 16
STEP = 2  # the width that gives one output
_GAP = 8  # between two stretches, which each have some context of their own at their ends
_BATCH_WIDTH = 2048  # whose activations stay in the processor's cache

_SEEN = 0.5  # the probability from which something is there
_BARE, _CRUMB = 0.01, 0.35  # the mean shade of paper and the least of a crumb, where ink is 1
_DIGIT_ROWS = slice(BASELINE - SIZE + 1, BASELINE - 1)  # clear of the rules above and below


class Stretch(NamedTuple):
    """A part of a line, between two of the page's xs."""

    line: InkLine
    contrast: int
    x0: float
    x1: float


class Glyph(NamedTuple):
    text: str
    x: float  # of its middle, on the page
    probability: float


class Sight(NamedTuple):
    """What the figure reader saw in a stretch."""

    glyphs: list[Glyph]
    xs: NDArray[np.float64]  # on the page, of each step along it
    damaged: NDArray[np.float32]  # the probability at each step
    struck: NDArray[np.float32]
    crumbs: NDArray[np.bool_]  # the steps with ink that is part of no character

    def between(self, x0: float, x1: float) -> "Sight":
        steps = slice(*np.searchsorted(self.xs, (x0, x1)))
        glyphs = [glyph for glyph in self.glyphs if x0 <= glyph.x <= x1]
        return Sight(glyphs, self.xs[steps], self.damaged[steps], self.struck[steps], self.crumbs[steps])

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @property
    def damage(self) -> float:
        """The probability that a blot, a smear or a stroke of a pen hides something here."""
        return float(self.damaged.max(initial=0))

    @property
    def clarity(self) -> float:
        """The mean probability of its glyphs."""
        return sum(glyph.probability for glyph in self.glyphs) / max(1, len(self.glyphs))

    def strikes(self, probability: float) -> list[tuple[float, float]]:
        """Where each part starts and ends that is struck out with at least this probability."""
        parts = [(start, end) for start, end in runs(self.struck > _SEEN) if self.struck[start:end].max() > probability]
        return [(float(self.xs[start]), float(self.xs[end - 1])) for start, end in parts]


@cache
def _session() -> Session:
    return Session(WEIGHTS.read_bytes())


def look_at(ink: Pixels, stretches: Sequence[Stretch]) -> list[Sight]:
    """Read these stretches of a page's ink."""
    framed = [_framed(ink, stretch) for stretch in stretches]
    sights: list[Sight] = []
    while len(sights) < len(framed):
        waiting = framed[len(sights) :]
        ends = list(accumulate(image.shape[1] for image in waiting))
        batch = waiting[: max(1, int(np.searchsorted(ends, _BATCH_WIDTH)))]
        ribbon = np.hstack(batch)
        characters, states = _session().run(ink=ribbon[None, None])
        inked = ribbon[_DIGIT_ROWS].max(axis=0).reshape(-1, STEP).max(axis=1) > _CRUMB
        states[0][:, is_bare(ribbon)] = 0
        for start, end in zip([0, *ends], ends[: len(batch)], strict=False):
            steps = slice(start // STEP, (end - _GAP) // STEP)
            sights.append(_sight(stretches[len(sights)], characters[0, :, steps], states[0, :, steps], inked[steps]))
    return sights


def is_bare(image: NDArray[np.float32]) -> NDArray[np.bool_]:
    """For each step, whether there is only paper. Harm that left none of the print cannot be told from a space."""
    shades = cv2.blur(image[BASELINE - SIZE : BASELINE].mean(axis=0)[None], (SIZE // 2, 1))
    return np.asarray(shades[0, ::STEP] < _BARE)


def _framed(ink: Pixels, stretch: Stretch) -> NDArray[np.float32]:
    """A stretch as the network takes it, from 0 for paper to 1, with a gap after it."""
    line, pixel = stretch.line, stretch.line.size / SIZE
    width = STEP * (1 + int((stretch.x1 - stretch.x0) / pixel / STEP))
    fineness = max(1, round(pixel))  # large print is averaged, or thin strokes would fall between samples
    step, top = pixel / fineness, line.baseline(stretch.x0) - BASELINE * pixel
    centre = (step - 1) / 2  # OpenCV measures from the centres of pixels
    shear = np.array([[step, 0, stretch.x0 + centre], [line.slope * step, step, top + centre]])
    image = cv2.warpAffine(
        ink, shear, (width * fineness, HEIGHT * fineness), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    framed = np.zeros((HEIGHT, width + _GAP), np.float32)
    framed[:, :width] = cv2.resize(image, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    return np.minimum(1, framed / stretch.contrast)


def _sight(
    stretch: Stretch, characters: NDArray[np.float32], states: NDArray[np.float32], inked: NDArray[np.bool_]
) -> Sight:
    """One glyph for each run of steps that lies inside a character."""
    step = STEP * stretch.line.size / SIZE
    xs = stretch.x0 + step * (np.arange(characters.shape[1]) + 0.5)
    printed = characters[ALPHABET.index(LETTER) :]
    glyphs = []
    for start, end in runs(printed.sum(axis=0) > _SEEN).tolist():
        votes = printed[:, start:end].sum(axis=1)
        best = int(votes.argmax())
        probability = min(votes[best] / votes.sum(), printed[best, start:end].max())
        text = ALPHABET[ALPHABET.index(LETTER) + best]
        glyphs.append(Glyph(text, float(xs[start] + xs[end - 1]) / 2, float(probability)))
    spaces = characters[ALPHABET.index(" ")]
    for start, end in runs(spaces > _SEEN).tolist():
        glyphs.append(Glyph(" ", float(xs[start] + xs[end - 1]) / 2, 1.0))
    glyphs.sort(key=lambda glyph: glyph.x)
    return Sight(glyphs, xs, states[STATES.index("damaged")], states[STATES.index("struck")], inked & (spaces > _SEEN))
