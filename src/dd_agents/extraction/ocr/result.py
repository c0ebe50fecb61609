"""What OCR returns for one image."""

from msgspec import Struct

from dd_agents.model.words import Rule, Word

Affine = tuple[float, float, float, float, float, float]
"""(a, b, c, d, e, f) maps (x, y) to (a*x + b*y + c, d*x + e*y + f)."""


class Problem(Struct, frozen=True):
    """Why the reading is not the whole truth. It becomes a gap on the page."""

    code: str
    reason: str  # with "{pages}" where the page is to be named
    remedy: str | None = None


class OcrResult(Struct, kw_only=True):
    """Words and rules are on the page turned upright and deskewed, in points, ready for layout."""

    words: list[Word] = []
    rules: list[Rule] = []
    width: float
    height: float
    to_image: Affine  # from that upright space back to the pixels of the image that was given
    method: str  # "ocr:<backend>"
    steps: list[str] = []  # the engines that ran, in order, a failed one with why
    problems: list[Problem] = []
    disputed_numbers: int = 0  # numbers on which a generative model and the fast reader disagree
    is_artwork: bool = False  # a chart or photograph, whose doubt is no gap
    is_chart: bool = False  # artwork whose labels stand in rows and columns, and are no table
    model_failure: str | None = None  # why the model did not answer; such a result is not kept
