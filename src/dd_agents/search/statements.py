"""Which pages hold a primary financial statement, where an analyst looks for a figure before anywhere else."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from dd_agents.model import Page
from dd_agents.search.terms import terms_of
from dd_agents.search.wordlists import read_data

_FIRST_BIT = 4  # of a passage's traits
_MOST_BEFORE, _MOST_AFTER = 70, 130  # letters on a title's line: the company's name, and the period and the unit
_FEWEST_LINES = 4
_FEWEST_AMOUNTS = 8
_LONGEST_LOOK = 20_000  # characters of a page. A sheet may have millions.
_AMOUNT = re.compile(r"[0-9][0-9][0-9](?![0-9])(?<!19..)(?<!20..)")
# These are for squeezed text.
_CELL_END = re.compile(r"[\n\t]")
_ONLY_MENTIONED = re.compile(
    r"(?:the|our|locationon|locationin|elected|upplemental|off-?)(?:condened)?(?:conolidated)?$"
)
_ONLY_AN_EXTRACT = re.compile(r"data|information|detail|item|location|claification|[.,]$")


class Statement(NamedTuple):
    bit: int
    titles: list[str]  # squeezed
    lines: list[str]  # folded, with a space on each side


@cache
def statements() -> dict[str, Statement]:
    return {
        name: Statement(_FIRST_BIT << number, list(map(_squeezed, one["titles"])), list(map(_spaced, one["lines"])))
        for number, (name, one) in enumerate(read_data("statements").items())
    }


def statement_pages(pages: Sequence[Page]) -> dict[int, int]:
    """The bits of the statements on each page that has any."""
    return {page.number: bits for page in pages if (bits := _statements_on(page))}


def _statements_on(page: Page) -> int:
    text = f"{page.label or ''}\n{page.text[:_LONGEST_LOOK]}"
    if not (page.tables or page.has_ocr) and sum(map(text.count, "0123456789")) < len(text) / 20:
        return 0
    squeezed = _squeezed(text)
    titled = [one for one in statements().values() if any(_has_title(squeezed, title) for title in one.titles)]
    if not titled or len(_AMOUNT.findall(text)) < _FEWEST_AMOUNTS:
        return 0
    spaced = _spaced(text)
    return sum(one.bit for one in titled if sum(line in spaced for line in one.lines) >= _FEWEST_LINES)


def _has_title(text: str, title: str) -> bool:
    """As a line or a cell of its own, and not where a sentence or the title of an extract mentions it."""
    at = text.find(title)
    while at >= 0:
        before = _CELL_END.split(text[max(0, at - _MOST_BEFORE - 1) : at])[-1]
        after = _CELL_END.split(text[at + len(title) : at + len(title) + _MOST_AFTER + 1])[0]
        is_short = len(before) <= _MOST_BEFORE and len(after) <= _MOST_AFTER
        if is_short and not _ONLY_MENTIONED.search(before) and not _ONLY_AN_EXTRACT.match(after):
            return True
        at = text.find(title, at + 1)
    return False


def _squeezed(text: str) -> str:
    """Without spaces, since titles are often set with gaps inside a word, and without `s`, which makes plurals."""
    return text.lower().replace(" ", "").replace("s", "")


def _spaced(text: str) -> str:
    return f" {' '.join(terms_of(text))} "
