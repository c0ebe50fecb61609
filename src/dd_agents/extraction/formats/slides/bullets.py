"""The bullets and automatic numbers of a slide's paragraphs."""

from typing import NamedTuple

from dd_agents.extraction.flow.items import numbered
from dd_agents.extraction.flow.numbering import format_number, shown_bullet
from dd_agents.extraction.symbol_fonts import symbol_text

_FORMATS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_FORMATS |= {"circleNum": "decimalEnclosedCircle", "ea1Ch": "chineseCounting", "ea1JpnChs": "chineseCounting"}
_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


class Bullet(NamedTuple):
    character: str
    font: str


class AutoNumber(NamedTuple):
    scheme: str  # as pptx names it: "arabicPeriod", "alphaLcParenBoth"
    start: int


class ListLabels:
    """Give it the paragraphs of one shape that have text, in order."""

    def __init__(self) -> None:
        self._counts: dict[int, tuple[AutoNumber, int]] = {}

    def next(self, level: int, mark: Bullet | AutoNumber | None) -> str:
        """What goes before the paragraph's text. Levels count from 0, and only deeper paragraphs let a count go on."""
        last, count = self._counts.get(level, (None, 0))
        self._counts = {outer: each for outer, each in self._counts.items() if outer < level}
        if mark is None:
            return ""
        if isinstance(mark, Bullet):
            return numbered(shown_bullet(symbol_text(mark.font, mark.character)), level + 1)
        number = count + 1 if mark == last else mark.start
        self._counts[level] = mark, number
        format = next((name for start, name in _FORMATS.items() if mark.scheme.startswith(start)), "decimal")
        pattern = next((each for end, each in _PATTERNS.items() if mark.scheme.endswith(end)), "{}")
        return numbered(pattern.format(format_number(number, format)), level + 1)
