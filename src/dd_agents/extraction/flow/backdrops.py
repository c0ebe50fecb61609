"""Where something may lie behind a word processor's text, so that white words there may well be seen."""

from bisect import bisect_left
from collections.abc import Iterable

_PAGE_PARAGRAPHS = 40


class Backdrops:
    """The paragraphs that hold a floating shape or picture, counted from 0.

    Where on its page the shape lies, and where the page ends, is known only to a word processor. So it may be behind
    any text that is less than a page away. A shape in a header counts as the first paragraph's: it may be a cover.
    """

    def __init__(self, paragraphs: Iterable[int]) -> None:
        self._paragraphs = sorted(paragraphs)

    def are_near(self, paragraph: int) -> bool:
        first = bisect_left(self._paragraphs, paragraph - _PAGE_PARAGRAPHS)
        return first < len(self._paragraphs) and self._paragraphs[first] <= paragraph + _PAGE_PARAGRAPHS
