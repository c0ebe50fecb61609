"""The image as it was given, and the way back to it from the levelled page."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from PIL import Image

from dd_agents.config.limits import MAX_OCR_PIXELS
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.pixels import Pixels, resized
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.model.words import Rule, Word

_Placed = TypeVar("_Placed", Word, Rule)
_POINTS_AN_INCH = 72
_ASSUMED_DPI = 200.0
_MOST_OBLONG = 8  # a pixel's long side over its short one; a fax has 2, and a file that claims this much is wrong
_NEARLY_SQUARE = 0.98  # a pixel's short side over its long one, from which resampling is not worth its blur
_LONGEST_SIDE = 20_000  # OpenCV warps nothing past 32,767 pixels, and turning a page lengthens it
_TINY = 1e-6  # keeps a black image from dividing by zero


class GivenImage(NamedTuple):
    """The image that OCR starts from, with the measures that lead back to the caller's."""

    grey: Pixels  # with square pixels, and no more of them than the limit
    points: float  # in one of these pixels
    to_image: tuple[float, float]  # the caller's pixels in one of these, across and down

    def result(
        self, page: PageImage | None, words: list[Word], rules: list[Rule], steps: list[str], problems: list[Problem]
    ) -> OcrResult:
        """Convert what was read from the page's pixels to points. A blank image has no page."""
        points = float(self.points / (page.scale if page else 1))
        height, width = (page.grey if page else self.grey).shape
        to_given = page.to_given if page else np.eye(2, 3)
        matrix = to_given * [1 / points, 1 / points, 1] * np.array(self.to_image)[:, None]
        return OcrResult(
            words=[_scaled(word, points) for word in words],
            rules=[_scaled(rule, points) for rule in rules],
            width=width * points,
            height=height * points,
            to_image=tuple(matrix.ravel().tolist()),
            method=f"ocr:{steps[0]}",
            steps=steps,
            problems=problems,
        )


def _scaled(item: _Placed, factor: float) -> _Placed:
    return replace(item, **{edge: float(getattr(item, edge)) * factor for edge in ("x0", "top", "x1", "bottom")})


def given_image_of(image: Image.Image, dpi: tuple[float, float] | None) -> GivenImage:
    """Prepare an image of any mode and resolution for OCR."""
    if not (dpi and min(dpi) > 0 and max(dpi) < _MOST_OBLONG * min(dpi)):
        dpi = _ASSUMED_DPI, _ASSUMED_DPI
    across, down = dpi
    finer = max(across, down)
    width, height = image.width * finer / across, image.height * finer / down
    scale = min(1.0, math.sqrt(MAX_OCR_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    grey = _grey(image)
    if scale < 1 or min(across, down) < _NEARLY_SQUARE * finer:
        grey = resized(grey, width * scale, height * scale)
    to_image = image.width / grey.shape[1], image.height / grey.shape[0]
    return GivenImage(grey, _POINTS_AN_INCH / finer / scale, to_image)


def _grey(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        deep = np.asarray(image, np.float32)
        return (np.maximum(deep, 0) * (255 / max(_TINY, float(deep.max())))).astype(np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "L" else image.convert("L"))
