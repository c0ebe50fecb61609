"""Find the words at a place on the page without looking at them all."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

from dd_agents.extraction.formats.pdf.pdfium.textpage import MID_LETTER, PdfToken
from dd_agents.model import Box

_baseline = attrgetter("baseline")
_BASELINE_REACH = 12  # points below a box: the baseline of large print that it still crosses
_TOUCH = 1  # point: a box that reaches no further into a word only touches it


class Nearby:
    """Words by their place. They are sorted only when first asked for, which on many pages is never."""

    def __init__(self, tokens: Iterable[PdfToken]) -> None:
        self._given = list(tokens)

    @cached_property
    def _tokens(self) -> list[PdfToken]:
        return sorted(self._given, key=_baseline)

    @cached_property
    def _baselines(self) -> list[float]:
        return list(map(_baseline, self._tokens))

    def between(self, top: float, bottom: float) -> list[PdfToken]:
        """The words whose baseline lies in this band."""
        return self._tokens[bisect_left(self._baselines, top) : bisect_right(self._baselines, bottom)]

    def under(self, box: Box) -> list[PdfToken]:
        """The words that the box reaches into, at the middle of their small letters."""
        x0, top, x1, bottom = box
        return [
            token
            for token in self.between(top, bottom + _BASELINE_REACH)
            if token.x0 < x1 - _TOUCH
            and token.x1 > x0 + _TOUCH
            and top < token.baseline - MID_LETTER * token.style.size < bottom
        ]
