"""A document's body as one text, so that a term or a reference is found wherever its lines and pages break."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from dd_agents.model import Page
from dd_agents.structure.lines import is_finished, lines_of
from dd_agents.structure.outline import Position

# A full stop after a short capitalised word, as in "Inc." or "No.", seldom ends a sentence.
_SENTENCE_END = re.compile(r"""(?:[a-zа-яß-ÿ]{4}|\b[a-z]{2,3}|[\d)”"]|[A-Z]{4})[.!?]["”)]? (?=["“(]?[^\W\d_a-z])|\n""")


class BodyText:
    """Lines are joined by a line break, or by a space where a sentence runs on."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.lines = lines_of(pages)
        self.text = "".join([line.text + ("\n" if is_finished(line) else " ") for line in self.lines])
        self.line_starts = list(accumulate((len(line.text) + 1 for line in self.lines), initial=0))

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.line_starts, offset), len(self.lines)) - 1

    def position(self, offset: int) -> Position:
        index = self.line_at(offset)
        return self.lines[index].at(min(offset - self.line_starts[index], len(self.lines[index].text)))

    def offset(self, position: Position) -> int:
        """Of the first character at or after the position."""
        index = bisect_right(self.lines, position, key=lambda line: line.start) - 1
        if index < 0:
            return 0
        line = self.lines[index]
        within = position[2] - line.start[2] if position[:2] == line.start[:2] else len(line.text) + 1
        return self.line_starts[index] + min(within, len(line.text) + 1)

    def sentence(self, start: int, end: int, reach: int) -> tuple[int, int]:
        """The sentence around these offsets, or as much of it as lies within `reach` characters of them."""
        low, high = max(0, start - reach), min(len(self.text), end + reach)
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text, low, start + 1) if found.end() <= start]
        following = _SENTENCE_END.search(self.text, max(start, end - 4), high)
        first = ends[-1] if ends else (low and self.text.find(" ", low, start) + 1) or low
        last = following.end() if following else max(end, self.text.rfind(" ", end, high))
        return first, first + len(self.text[first : max(last, end)].rstrip())
