"""Which pages hold a primary financial statement, where an analyst looks for a figure before anywhere else."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from dd_agents.model import Page
from dd_agents.search.terms import terms_of
from dd_agents.search.wordlists import read_data

_FIRST_BIT = 4  # of a passage's traits
_TOP_LINES = 10
_LONGEST_TITLE = 130  # characters, with the company's name and the unit
_MOST_WORDS_BEFORE = 7  # such as "Fenwold AG and Subsidiaries Condensed Consolidated"
_FEWEST_LINES = 4
_FEWEST_NUMBERS = 0.15  # of the page's terms


class Statement(NamedTuple):
    bit: int
    titles: list[str]  # folded, with a space on each side
    lines: list[str]


@cache
def statements() -> dict[str, Statement]:
    return {
        name: Statement(_FIRST_BIT << number, list(map(_spaced, one["titles"])), list(map(_spaced, one["lines"])))
        for number, (name, one) in enumerate(read_data("statements").items())
    }


def statement_pages(pages: Sequence[Page]) -> dict[int, int]:
    """The bits of the statements on each page that has any."""
    return {page.number: bits for page in pages if (bits := _statements_on(page))}


def _statements_on(page: Page) -> int:
    titles = [_spaced(line) for line in islice(_lines(page), _TOP_LINES) if len(line) <= _LONGEST_TITLE]
    titled = [one for one in statements().values() if any(_is_title(line, one) for line in titles)]
    if not titled:
        return 0
    text = _spaced(page.text)
    terms = text.split()
    if sum(map(str.isdecimal, terms)) < _FEWEST_NUMBERS * len(terms):
        return 0
    return sum(one.bit for one in titled if sum(line in text for line in one.lines) >= _FEWEST_LINES)


def _lines(page: Page) -> Iterator[str]:
    yield page.label or ""
    for block in page.blocks:
        yield from block.text.split("\n", _TOP_LINES)[:_TOP_LINES]


def _is_title(line: str, statement: Statement) -> bool:
    starts = (line.find(title) for title in statement.titles)
    return any(start >= 0 and line.count(" ", 0, start) <= _MOST_WORDS_BEFORE for start in starts)


def _spaced(text: str) -> str:
    return f" {' '.join(terms_of(text))} "
