"""Where the words of a search stand in a text as it is written, to show them and to say which page they are on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from dd_agents.citations.document_text import Segment
from dd_agents.model.spacing import UNSPACED_LETTERS
from dd_agents.search.locate import SNIPPET_REACH
from dd_agents.search.parsing import parse
from dd_agents.search.query import Sought, phrase_of, sought_in
from dd_agents.search.stems import is_german
from dd_agents.search.terms import INNER_HYPHEN, terms_of
from dd_agents.search.wording import Wording

_MOST_WEIGHED = 200  # marks, of the weightiest words

# What stands between spaces, without the punctuation around it.
_INSIDE = rf"[^\s/{UNSPACED_LETTERS}]*[^\s!-/:-@\[-`{{-¿\u2000-\u206f\u3000-\u303f{UNSPACED_LETTERS}]"
_SPACED = rf"[^\W_{UNSPACED_LETTERS}](?:{_INSIDE})?"
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|{_SPACED}")
_UNBROKEN_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|{_SPACED}(?:[-‐‑\xad]\s(?:[0-9]{{1,3}}\n)?{_SPACED})?")
_PAGE_NUMBER = re.compile(r"\n[0-9]{1,3}(?=\n)")


class Mark(NamedTuple):
    start: int
    end: int
    sought: Sought


def marks_in(text: str, sought: Iterable[Sought], may_be_german: bool) -> list[Mark]:
    """In the order of the text, which is read both with its hyphens and without, as the index reads it."""
    readings = [[(term, *word.span()) for word in _WORD.finditer(text) for term in _terms(word[0])]]
    if INNER_HYPHEN.search(text):
        readings.append(list(_closed_up(text)))
    wording = Wording(([term for term, _, _ in reading] for reading in readings), may_be_german)
    places = [place for reading in readings for place in (*reading, ("", 0, 0))]
    marks = {Mark(places[start][1], places[end - 1][2], one) for one in sought for start, end in wording.find(one)}
    return sorted(marks, key=lambda mark: (mark.start, -mark.end, mark.sought.typed))


def best_mark(marks: list[Mark], weights: Mapping[Sought, float]) -> Mark | None:
    """That which has the most weight near it, and of those the weightiest and the first."""
    starts = [mark.start for mark in marks]

    def weight_near(mark: Mark) -> float:
        near = marks[bisect_left(starts, mark.start - SNIPPET_REACH) : bisect_right(starts, mark.end + SNIPPET_REACH)]
        return round(sum(weights[sought] for sought in {one.sought for one in near}), 3)

    weightiest = sorted(marks, key=lambda mark: -weights[mark.sought])[:_MOST_WEIGHED]
    return max(weightiest, key=weight_near, default=None)


def query_marks(text: str, typed: str) -> list[tuple[int, int]]:
    """What to highlight: a plain query's words in a row, or where the text does not have them so, each of them."""
    query, german = parse(typed), is_german(text, terms_of(text))
    in_a_row = phrase_of(typed) if len(query.words) > 1 else None
    marks = marks_in(text, [in_a_row], german) if in_a_row else []
    if not marks and query.wanted:
        marks = marks_in(text, sought_in(query.wanted), german)
    return sorted({(mark.start, mark.end) for mark in marks})


def part_of(segments: list[Segment], start: int, end: int) -> list[Segment]:
    """For offsets in the segments' joined text."""
    found, offset = [], 0
    for block, low, high in segments:
        if start < offset + high - low and offset < end:
            found.append(Segment(block, low + max(0, start - offset), min(high, low + end - offset)))
        offset += high - low + 1
    return found


def _closed_up(text: str) -> Iterator[tuple[str, int, int]]:
    for word in _UNBROKEN_WORD.finditer(text):
        closed = word[0] if word[0].isalnum() else INNER_HYPHEN.sub("", _PAGE_NUMBER.sub("", word[0]))
        yield from ((term, *word.span()) for term in _terms(closed))


_terms = lru_cache(maxsize=2**15)(terms_of)
