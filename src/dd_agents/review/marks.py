"""What is marked on a page: a quote, search hits and doubtful words, in its text and on its image."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from dd_agents.citations import labels
from dd_agents.citations.answers import Verification
from dd_agents.citations.document_text import Segment, Source
from dd_agents.model import Block, Box, Document, Page, Span, enclose
from dd_agents.search.locate import Haystack, phrase_pattern, whole_words
from dd_agents.search.query import parse

Kind = Literal["quote", "near", "hit", "doubt"]  # `near` is the passage closest to a quote that did not verify
Words = list[tuple[str, Box]]

_ORDERS: tuple[Callable[[tuple[str, Box]], float], ...] = (
    lambda word: 0,
    lambda word: word[1][0],
    lambda word: -word[1][0],
    lambda word: word[1][1],
    lambda word: -word[1][1],
)


class Mark(NamedTuple):
    block: int
    start: int
    end: int
    kind: Kind


def quote_marks(answer: Verification, page: int, kind: Kind) -> list[Mark]:
    return [Mark(one["block"], one["start"], one["end"], kind) for one in answer["segments"] if one["page"] == page]


def hit_marks(page: Page, query: str) -> list[Mark]:
    """The query's words in a row, or where the page does not have them so, each of them."""
    source = _source(page)
    haystack, parsed = Haystack(source, range(len(page.blocks))), parse(query)
    text = haystack.text.lower()
    in_a_row = set(whole_words(phrase_pattern(parsed.as_typed), text)) if parsed.as_typed else None
    spans = sorted(in_a_row or {span for one in parsed.phrases for span in whole_words(phrase_pattern(one), text)})
    segments = (segment for span in spans for segment in haystack.segments(*span))
    return [Mark(*segment, "hit") for segment in segments if source.layers[segment.block] != "deleted"]


def doubt_marks(page: Page) -> list[Mark]:
    return [
        Mark(index, span.start, span.end, "doubt")
        for index, block in enumerate(page.blocks)
        for span in block.spans
        if span.doubtful
    ]


def boxes_of(page: Page, marks: Iterable[Mark], words: Callable[[], Words]) -> list[Box]:
    """`words` is asked only when a mark covers part of a line of native text, which is stored with one box."""
    boxes: list[Box] = []
    for mark in marks:
        block = page.blocks[mark.block]
        spans = [span for span in block.spans if span.start < mark.end and mark.start < span.end]
        if spans:
            boxes += labels.joined(_trimmed(block, span, mark, words) for span in spans)
        else:
            found = labels.boxes(_source(page), [Segment(mark.block, mark.start, mark.end)])
            boxes += [(left, top, right, bottom) for left, top, right, bottom in (one["box"] for one in found)]
    return list(dict.fromkeys(boxes))


def _source(page: Page) -> Source:
    return Source(Document(path="", pages=[page]))


def _trimmed(block: Block, span: Span, mark: Mark, words: Callable[[], Words]) -> Box:
    """The marked words of a run. Unless the page's words spell out the run, the whole of it."""
    before, own = block.text[span.start : max(span.start, mark.start)], block.text[span.start : span.end]
    if (not before and span.end <= mark.end) or " " not in own:
        return span.box
    start, end = len(_letters(before)), len(_letters(block.text[span.start : min(span.end, mark.end)]))
    inside = [(_letters(text), box) for text, box in words() if _holds_centre(span.box, box)]
    for order in _ORDERS:
        line = sorted(inside, key=order)
        if "".join(text for text, _ in line).startswith(_letters(own)):  # a hyphen at the line's end may be gone
            ends = accumulate(len(text) for text, _ in line)
            chosen = [box for (text, box), to in zip(line, ends, strict=True) if to - len(text) < end and start < to]
            return enclose(chosen) if chosen else span.box
    return span.box


def _holds_centre(outer: Box, inner: Box) -> bool:
    return all(outer[axis] <= (inner[axis] + inner[axis + 2]) / 2 <= outer[axis + 2] for axis in (0, 1))


def _letters(text: str) -> str:
    return re.sub(r"\s+", "", unicodedata.normalize("NFKD", text))
