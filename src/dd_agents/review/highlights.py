"""What is highlighted on a page: a quote, search hits and doubtful words, in its text and on its image."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from dd_agents.citations import labels
from dd_agents.citations.answers import TextSpan
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.model import Block, Box, Document, Page, Span, enclose
from dd_agents.model.pieces import block_number
from dd_agents.search.marks import part_of, query_marks
from dd_agents.structure.outline import Position

# `near` is the passage closest to a quote that did not verify, and `spot` is the place that a link leads to.
HighlightKind = Literal["quote", "near", "spot", "hit", "doubt", "term", "reference", "file"]
SOUGHT: tuple[HighlightKind, ...] = ("quote", "near", "spot", "hit")  # the view opens at these
LEADING: tuple[HighlightKind, ...] = ("term", "reference", "file")  # these have an address
BoxedWords = list[tuple[str, Box]]

_READING_ORDERS: tuple[Callable[[tuple[str, Box]], float], ...] = (
    lambda word: 0,
    lambda word: word[1][0],
    lambda word: -word[1][0],
    lambda word: word[1][1],
    lambda word: -word[1][1],
)


class Highlight(NamedTuple):
    """`text[start:end]` of the block with this index in `page.blocks`."""

    block: int
    start: int
    end: int
    kind: HighlightKind
    address: str = ""
    box: Box | None = None


def quote_highlights(spans: list[TextSpan], page: Page, kind: HighlightKind) -> list[Highlight]:
    indexes = _indexes(page) if spans else {}
    own = (one for one in spans if one["page"] == page.number and one["block"] in indexes)
    return [Highlight(indexes[one["block"]], one["start"], one["end"], kind) for one in own]


def hit_highlights(page: Page, query: str) -> list[Highlight]:
    """The query's words in a row, or where the page does not have them so, each of them."""
    texts = {number: block.text for number, block in enumerate(page.blocks) if block.layer != "deleted"}
    blocks = [Segment(number, 0, len(text)) for number, text in texts.items()]
    marks = query_marks("\n".join(texts.values()), query)
    return [Highlight(*segment, "hit") for start, end in marks for segment in part_of(blocks, start, end)]


def stretch_highlights(page: Page, ends: list[Position]) -> list[Highlight]:
    """From one place to another, on the layer of the first. One place alone is marked to the end of its line."""
    indexes = _indexes(page) if ends else {}
    if not ends or ends[0][0] != page.number or ends[0][1] not in indexes:
        return []
    _, first, start = ends[0]
    opening = page.blocks[indexes[first]]
    end = ends[1] if ends[1:] else (page.number, first, (opening.text + "\n").find("\n", start))
    found = []
    for number, index in indexes.items():
        if first <= number and (page.number, number) <= end[:2] and page.blocks[index].layer == opening.layer:
            stop = end[2] if (page.number, number) == end[:2] else len(page.blocks[index].text)
            found.append(Highlight(index, start if number == first else 0, stop, "spot"))
    return found


def text_highlights(page: Page, text: str) -> list[Highlight]:
    """The first place that has exactly this text, such as a line of a search hit."""
    starts = ((index, block.text.find(text)) for index, block in enumerate(page.blocks if text else ()))
    return [Highlight(index, start, start + len(text), "spot") for index, start in starts if start >= 0][:1]


def doubt_highlights(page: Page) -> list[Highlight]:
    return [
        Highlight(index, span.start, span.end, "doubt", box=span.box)
        for index, block in enumerate(page.blocks)
        for span in block.spans
        if span.doubtful
    ]


def boxes_of(page: Page, highlights: Iterable[Highlight], words: Callable[[], BoxedWords]) -> list[Box]:
    """`words` is asked only when a highlight covers part of a line of native text, which is stored with one box."""
    boxes: list[Box] = []
    for highlight in highlights:
        block = page.blocks[highlight.block]
        spans = [span for span in block.spans if span.start < highlight.end and highlight.start < span.end]
        if spans:
            trimmed = [_trimmed(block, span, highlight, words) for span in spans]
            # Words are joined into lines. Lines are not joined, since the box around two would take in all of both.
            are_lines = any(" " in block.text[span.start : span.end] for span in spans)
            boxes += trimmed if are_lines else labels.joined(trimmed)
        else:
            found = labels.boxes(_text_of(page), [Segment(highlight.block, highlight.start, highlight.end)])
            boxes += [(left, top, right, bottom) for left, top, right, bottom in (one["box"] for one in found)]
    return list(dict.fromkeys(boxes))


def _indexes(page: Page) -> dict[int, int]:
    """By the numbers that answers and links give the blocks. A part of a long sheet has only some of them."""
    return {block_number(page, index): index for index in range(len(page.blocks))}


def _text_of(page: Page) -> DocumentText:
    return DocumentText(Document(path="", pages=[page]))


def _trimmed(block: Block, span: Span, highlight: Highlight, words: Callable[[], BoxedWords]) -> Box:
    """The highlighted words of a run. Unless the page's words spell out the run, the whole of it."""
    before, own = block.text[span.start : max(span.start, highlight.start)], block.text[span.start : span.end]
    if (not before and span.end <= highlight.end) or " " not in own:
        return span.box
    start, end = len(_letters(before)), len(_letters(block.text[span.start : min(span.end, highlight.end)]))
    inside = [(_letters(text), box) for text, box in words() if _holds_centre(span.box, box)]
    for order in _READING_ORDERS:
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
