"""Where the words of a search stand in a text as it is written, to show them and to say which page they are on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from dd_agents.citations.document_text import Segment
from dd_agents.model.spacing import UNSPACED_LETTERS
from dd_agents.search.locate import SNIPPET_REACH
from dd_agents.search.parsing import parse
from dd_agents.search.query import Sought, phrase_of, sought_in
from dd_agents.search.stems import is_german
from dd_agents.search.terms import INNER_HYPHEN, closed_up, is_broken_off, terms_of
from dd_agents.search.wording import Wording

_MOST_WEIGHED = 12  # marks, of the weightiest words

# What stands between spaces, without the punctuation around it.
_INSIDE = rf"[^\s/{UNSPACED_LETTERS}]*[^\s!-/:-@\[-`{{-¿\u2000-\u206f\u3000-\u303f{UNSPACED_LETTERS}]"
_SPACED = rf"[^\W_{UNSPACED_LETTERS}](?:{_INSIDE})?"
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|{_SPACED}")
_UNBROKEN_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|{_SPACED}(?:[-‐‑\xad]\s(?:[0-9]{{1,3}}\n)?{_SPACED})?")


class Mark(NamedTuple):
    start: int
    end: int
    sought: Sought


def marks_in(text: str, sought: Iterable[Sought], may_be_german: bool) -> list[Mark]:
    """In the order of the text, which is read both with its hyphens and without, as the index reads it."""
    words = [(word[0], word.span()) for word in _WORD.finditer(text)]
    if is_broken_off(text):
        closed = [(closed_up(word[0]), word.span()) for word in _UNBROKEN_WORD.finditer(text)]
    else:
        closed = [(closed_up(word), span) for word, span in words if not word.isalnum() and INNER_HYPHEN.search(word)]
    terms = [_terms(word) for word, _ in words] + [[""]] + [_terms(word) for word, _ in closed]
    spans = [span for (_, span), own in zip([*words, ("", (0, 0)), *closed], terms, strict=True) for _ in own]
    found = Wording([list(chain.from_iterable(terms))], may_be_german).find_each(sought)
    marks = {
        Mark(spans[start][0], spans[end - 1][1], one) for one, stretches in found.items() for start, end in stretches
    }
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


_terms = lru_cache(maxsize=2**15)(terms_of)
