"""The image as it was given, and the way back to it from a sheet."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from PIL import Image

from dd_agents.config.limits import MAX_OCR_PIXELS
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.image.pixels import Pixels, resized
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.model.words import Rule, Word

_Placed = TypeVar("_Placed", Word, Rule)
_ASSUMED_DPI = 200.0
_LONGEST_SIDE = 20_000  # OpenCV warps nothing past 32,767 pixels, and turning a page lengthens it


class Source(NamedTuple):
    grey: Pixels  # with square pixels, and no more of them than the limit
    points: float  # in one of these pixels
    to_image: tuple[float, float]  # the given image's pixels in one of these, across and down

    def result(
        self, sheet: Sheet | None, words: list[Word], rules: list[Rule], steps: list[str], problems: list[Problem]
    ) -> OcrResult:
        """Words and rules come in the sheet's pixels, and leave in points."""
        k = float(self.points / (sheet.scale if sheet else 1))
        height, width = (sheet.grey if sheet else self.grey).shape
        matrix = (sheet.to_source if sheet else np.eye(2, 3)) * [1 / k, 1 / k, 1] * np.array(self.to_image)[:, None]
        return OcrResult(
            words=[_scaled(word, k) for word in words],
            rules=[_scaled(rule, k) for rule in rules],
            width=width * k,
            height=height * k,
            to_image=tuple(matrix.ravel().tolist()),
            method=f"ocr:{steps[0]}",
            steps=steps,
            problems=problems,
        )


def _scaled(item: _Placed, k: float) -> _Placed:
    return replace(item, **{edge: float(getattr(item, edge)) * k for edge in ("x0", "top", "x1", "bottom")})


def source_of(image: Image.Image, dpi: tuple[float, float] | None) -> Source:
    across, down = dpi if dpi and min(dpi) > 0 and max(dpi) < 8 * min(dpi) else (_ASSUMED_DPI, _ASSUMED_DPI)
    finer = max(across, down)
    width, height = image.width * finer / across, image.height * finer / down
    scale = min(1.0, math.sqrt(MAX_OCR_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    grey = _grey(image)
    if scale < 1 or min(across, down) < 0.98 * finer:
        grey = resized(grey, width * scale, height * scale)
    return Source(grey, 72 / finer / scale, (image.width / grey.shape[1], image.height / grey.shape[0]))


def _grey(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        deep = np.asarray(image, np.float32)
        return (np.maximum(deep, 0) * (255 / max(1e-6, float(deep.max())))).astype(np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "L" else image.convert("L"))
