"""Tables of contents. Their entries open no clause, but they vouch for the clauses that they list."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dd_agents.structure.lines import Line
from dd_agents.structure.vocabulary import words

_TITLES = words("contents")
_ENTRY_END = re.compile(r"[^\W\d][.)\]’”]?(?:[ \t.…_]+)(?:Page )?(?:[0-9]{1,3}|[ivx]{1,4}|[A-Z]-[0-9]{1,2})$")
_ENTRY = re.compile(r"(\d{1,3}(?:\.\d{1,3})*|\b[IVXL]{1,7})\.?[\s:–—-]+([^\W\d_]{3,})")
_LEADER = "........"  # layout may have taken the numbers after it for a column of their own
_TAIL = 40  # characters in which an entry's leaders and page number are looked for
_LONGEST_ENTRY = 200  # characters
_FEWEST_ENTRIES = 4  # fewer lines that end in a number may be chance
_MOST_LINES_BETWEEN = 4  # an article's title, a wrapped entry, the word "Page"
_PAGE_NUMBER = re.compile(r"[0-9]+$")
_RISING_SHARE = 0.8  # of the page numbers; a price list's figures do not rise


def find_contents(lines: Sequence[Line]) -> list[range]:
    """The stretches of lines that are tables of contents with page numbers."""
    runs: list[list[int]] = []
    is_open = False
    for index, line in enumerate(lines):
        text = line.text
        has_page = (text[-1].isdigit() or text[-1] in "ivx") and _ENTRY_END.search(text, max(0, len(text) - _TAIL))
        if has_page or (text[0].isalnum() and _LEADER in text[-_TAIL:] and _ENTRY.search(text)):
            if not is_open or index - runs[-1][-1] > _MOST_LINES_BETWEEN + 1:
                runs.append([])
            runs[-1].append(index)
            is_open = True
        elif len(text) > _LONGEST_ENTRY:
            is_open = False
    return [range(_start(lines, run[0]), run[-1] + 1) for run in runs if _is_contents(lines, run)]


def _is_contents(lines: Sequence[Line], run: list[int]) -> bool:
    pages = [int(found[0]) for index in run if (found := _PAGE_NUMBER.search(lines[index].text[-_TAIL:]))]
    rising = sum(before <= after for before, after in pairwise(pages))
    # "Article 1", "Article 2" rise as well, but nothing stands between the word and the number.
    titled = sum(
        len(lines[index].text.split()) > 2 or "\t" in lines[index].text or ".." in lines[index].text for index in run
    )
    return titled >= _FEWEST_ENTRIES and rising >= _RISING_SHARE * (len(pages) - 1)


def _start(lines: Sequence[Line], first: int) -> int:
    """Its title, if that stands just above the first entry."""
    above = range(max(0, first - _MOST_LINES_BETWEEN), first)
    return next((index for index in above if lines[index].text.lower() in _TITLES), first)


def promised(lines: Sequence[Line], contents: Sequence[range]) -> set[tuple[str, str]]:
    """Each listed clause's number, and the first word of its title in lower case."""
    entries = (entry for stretch in contents for index in stretch for entry in _ENTRY.findall(lines[index].text))
    return {(number, word.lower()) for number, word in entries}
