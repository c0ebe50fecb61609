"""PP-OCR, from the two models inside the rapidocr wheel. It is slow, and far better on poor print and photographs.

The models are run directly: rapidocr's own pipeline takes a second to import, and can download files.
"""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from dd_agents.errors import MissingToolError
from dd_agents.extraction.ocr.engines.compiled import compiled_line_model
from dd_agents.extraction.ocr.engines.ctc import Character, decode, placed
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.runtime import Session, as_three_channels
from dd_agents.extraction.ocr.image.pixels import Pixels, pixels, resized
from dd_agents.extraction.ocr.image.strips import Framing, Strip
from dd_agents.extraction.ocr.image.text_lines import InkLine
from dd_agents.extraction.ocr.installed import PP_OCR_SCRIPTS, pp_ocr_model

_HEIGHT, _STEP = 48, 8  # pixels: the height of the model's input, and the width that gives one output
_SOFTENING = 0.9  # pixels of blur, which joins the dots of broken print
NARROW = Framing(ascent=0.6, baseline=0.76, stretch=0.8, margin=0.08)
WIDE = Framing(ascent=0.52, baseline=0.73, stretch=1.15, margin=0.15)
FIRST_EAST_ASIAN = "\u2e80"


@cache
def _session(kind: str) -> Session:
    model = pp_ocr_model(kind)
    if model is None:
        raise MissingToolError("rapidocr's models are not installed (install them with: pip install rapidocr)")
    # These would keep hundreds of megabytes after one large page.
    return Session(compiled_line_model(model) if kind == "rec" else model, keeps_memory=False)


class PpOcrReader:
    """Reads only the letters of the given scripts, so that a smudge on an English page is never a Han character."""

    name = "pp_ocr"

    def __init__(self, scripts: frozenset[str] = PP_OCR_SCRIPTS) -> None:
        self.scripts = scripts & PP_OCR_SCRIPTS
        self.letters: frozenset[str] = frozenset()
        self.lexicon: Lexicon | None = None

    def read(self, strips: Sequence[Strip], again: bool = False) -> list[list[Character]]:
        """The characters of each strip. With `again` they are framed wider and softened, which suits broken print."""
        read = []
        for strip in strips:
            framed = strip.framed(_HEIGHT, WIDE if again else NARROW, _STEP)
            outputs, alphabet = _alphabet(self.scripts)
            ink = pixels(cv2.GaussianBlur(framed.ink, (0, 0), _SOFTENING)) if again else framed.ink
            [[steps]] = _session("rec").run(x=as_three_channels(255 - ink))
            read.append(placed(decode(steps[:, outputs], alphabet, 0), framed, 0, _STEP))
        return read


@cache
def _alphabet(scripts: frozenset[str]) -> tuple[np.ndarray, list[str]]:
    """The outputs to choose among, and their characters."""
    characters = ["", *_session("rec").metadata("character").removesuffix("\n").split("\n"), " "]

    def wanted(character: str) -> bool:
        if character >= FIRST_EAST_ASIAN or "\u2460" <= character < "\u2500":  # the latter are circled numbers
            return "Han" in scripts
        if "\u2150" <= character < "\u2190":  # Roman numerals as one character each, which no search would find
            return False
        return "Greek" in scripts or not ("\u0370" <= character < "\u0400")

    outputs = [index for index, character in enumerate(characters) if wanted(character)]
    return np.array(outputs), [characters[index] for index in outputs]


_DETECTION_UNIT = 8  # pixels; the height of a small letter that detection is run at
_DETECTION_PIXELS = 1_500_000  # bounds its time and memory
_SIDE_MULTIPLE = 32  # the model takes only such sides
_INSIDE, _SURE = 0.3, 0.55  # the probability of text at a pixel, and over a whole region
_SMALLEST_REGION = 8  # pixels; less is a speck
_SLOPING_SHAPE = 4  # width over height; a squarer region shows no slope
_UNSHRINK = 1.6  # times a core's area over its perimeter gives the margin that the model left off
# A line's measures, as shares of the full height of its region.
_BASELINE_UNDER_MIDDLE, _SIZE, _ABOVE, _BELOW = 0.3, 0.62, 0.76, 0.18


def detect_lines(grey: Pixels, unit: float) -> list[InkLine]:
    """Find lines with PP-OCR's detector, also those that our own finder misses: broken, faint or on a picture."""
    scale = min(_DETECTION_UNIT / unit, math.sqrt(_DETECTION_PIXELS / grey.size))
    height, width = (max(1, round(side * scale / _SIDE_MULTIPLE)) * _SIDE_MULTIPLE for side in grey.shape)
    [[[chance]]] = _session("det").run(x=as_three_channels(resized(grey, width, height)))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chance > _INSIDE).view(np.uint8))
    lines = []
    for label in range(1, count):
        x, y, columns, rows, area = boxes[label]
        region = labels[y : y + rows, x : x + columns] == label
        if area < _SMALLEST_REGION or chance[y : y + rows, x : x + columns][region].mean() < _SURE:
            continue
        ys, xs = np.nonzero(region)
        xs, ys = (xs + x + 0.5) * grey.shape[1] / width, (ys + y + 0.5) * grey.shape[0] / height
        slope = float(np.polyfit(xs, ys, 1)[0]) if columns > _SLOPING_SHAPE * rows else 0.0
        middle = float(np.mean(ys - slope * xs))
        # The model marks a line's core, shrunk by a margin that follows from the core's area and perimeter.
        core, length = (area / columns + 1) * grey.shape[0] / height, float(np.ptp(xs)) + 1
        margin = _UNSHRINK * core * length / (2 * (core + length))
        full = core + 2 * margin
        x0, x1 = max(0, round(xs.min() - margin)), min(grey.shape[1], round(xs.max() + margin))
        baseline = middle + _BASELINE_UNDER_MIDDLE * full
        lines.append(InkLine(x0, x1, baseline, slope, _SIZE * full, _ABOVE * full, _BELOW * full))
    return sorted(lines, key=lambda line: line.baseline(line.x0))
