"""A document's blocks, prepared for finding text, and how each runs on into the next."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.citations.words import WordSpans, skeleton
from dd_agents.model import Block, Document, Layer, Page
from dd_agents.model.pieces import PartOfSheet, block_index, block_number, may_be_shell
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS, raised
from dd_agents.structure.outline import Outline, Position

_NOTE_NUMBER = re.compile(rf"\W{{0,2}}([0-9{SUPERSCRIPT_DIGITS}]{{1,4}})")


class Segment(NamedTuple):
    """`text[start:end]` of the block with this number in the document."""

    block: int
    start: int
    end: int


class DocumentText:
    """The text that quotes are checked against, and that search hits are cut from.

    Blocks are numbered through the whole document. A position is an offset in all their skeletons, end to end.
    """

    def __init__(self, document: Document, outline: Outline | None = None) -> None:
        """With the whole document's `outline`, the document may hold only some of its pages."""
        self._outline = outline
        self.document = document
        self.pages: list[Page] = [page for page in document.pages for _ in page.blocks]
        self.blocks: list[Block] = [block for page in document.pages for block in page.blocks]
        self.layers: list[Layer] = [page.layer_of(block) for page in document.pages for block in page.blocks]
        self._words: dict[int, WordSpans] = {}

    @cached_property
    def outline(self) -> Outline:
        if self._outline is not None:
            return self._outline
        from dd_agents.structure.tree import outline_of

        return outline_of(self.document.pages)

    @cached_property
    def skeletons(self) -> list[str]:
        return [skeleton(block.text) for block in self.blocks]

    @cached_property
    def skeleton(self) -> str:
        return "".join(self.skeletons)

    @cached_property
    def positions(self) -> list[int]:
        return list(accumulate(map(len, self.skeletons), initial=0))

    def block_at(self, position: int) -> int:
        return bisect_right(self.positions, position) - 1

    def words(self, block: int) -> WordSpans:
        if block not in self._words:
            self._words[block] = WordSpans(self.blocks[block].text)
        return self._words[block]

    def on_pages(self, first: int, last: int) -> range:
        """The blocks of these pages."""
        return range(bisect_left(self.pages, first, key=_page_number), bisect_right(self.pages, last, key=_page_number))

    def locate(self, block: int, offset: int) -> Position:
        """The place as the outline names it."""
        page = self.pages[block]
        return page.number, block_number(page, block - self.on_pages(page.number, page.number).start), offset

    def block_of(self, page: int, number: int) -> int:
        """The reverse of `locate`."""
        first = self.on_pages(page, page).start
        return first + block_index(self.pages[first], number)

    def bounds(self, segments: list[Segment]) -> tuple[Position, Position]:
        return self.locate(segments[0].block, segments[0].start), self.locate(segments[-1].block, segments[-1].end)

    def stretch(self, start: Position, end: Position) -> list[Segment]:
        """The body text from one place of the outline to another, without furniture, notes or comments."""
        segments = []
        first = self.on_pages(start[0], start[0])
        for number in range(min(first.start + start[1], first.stop), len(self.blocks)):
            block, here = self.blocks[number], self.locate(number, 0)
            if here >= end:
                break
            low = start[2] if here[:2] == start[:2] else 0
            text = block.text[low : end[2] if here[:2] == end[:2] else None]
            if block.layer == "body" and text.strip():
                segments.append(Segment(number, low, low + len(text.rstrip())))
        return segments

    def prose(self, segments: list[Segment]) -> str:
        """The text as a person reads it: a line for each paragraph, also where one runs over a page end."""
        pieces = []
        for (block, start, end), following in zip(segments, [*segments[1:], None], strict=False):
            text = self.blocks[block].text[start:end]
            runs_on = following and self.blocks[following.block].text[following.start].islower() and text[-1].isalpha()
            pieces += [text, " " if runs_on and self.blocks[block].kind != "table" else "\n"]
        return "".join(pieces[:-1])

    def neighbour(self, block: int, step: int) -> int | None:
        """The block that carries on the same text, forward (1) or back (-1).

        Body text and notes run past other layers and over page ends, but never over a page that was not read.
        """
        layer, number = self.layers[block], self.pages[block].number
        if layer == "unprinted":  # each link or description stands alone
            return None
        for other in range(block + step, len(self.blocks) if step > 0 else -1, step):
            distance = abs(self.pages[other].number - number)
            if layer != "body" and distance > (layer in ("note", "hidden")):
                return None
            if self.layers[other] == layer:
                same_voice = layer == "body" or self.blocks[other].author == self.blocks[block].author
                return other if same_voice and not self.unread_between(block, other) else None
            if layer not in ("body", "note") and self.layers[other] != "unprinted":
                return None
        return None

    def unread_between(self, block: int, other: int) -> bool:
        if any(min(block, other) < start <= max(block, other) for start in self._after_left_out):
            return True
        low, high = sorted((self.pages[block].number, self.pages[other].number))
        return any(number not in self._read_pages for number in range(low + 1, high))

    def text(self, segments: Iterable[Segment], separator: str = "\n") -> str:
        return separator.join([self.blocks[block].text[start:end] for block, start, end in segments])

    def whole(self, block: int) -> Segment:
        return Segment(block, 0, len(self.blocks[block].text))

    def before(self, segment: Segment, length: int) -> list[Segment]:
        """Up to `length` characters of the text that leads to the segment."""
        found = [Segment(segment.block, max(0, segment.start - length), segment.start)]
        while (length := length - (found[-1].end - found[-1].start) - 1) > 0:
            if (block := self.neighbour(found[-1].block, -1)) is None:
                break
            size = len(self.blocks[block].text)
            found.append(Segment(block, max(0, size - length), size))
        return found[::-1]

    def after(self, segment: Segment, length: int) -> list[Segment]:
        found = [Segment(segment.block, segment.end, min(segment.end + length, self.whole(segment.block).end))]
        while (length := length - (found[-1].end - found[-1].start) - 1) > 0:
            if (block := self.neighbour(found[-1].block, 1)) is None:
                break
            found.append(Segment(block, 0, min(length, self.whole(block).end)))
        return found

    def between(self, first: Segment, second: Segment) -> list[Segment]:
        """The text of the first segment's layer that lies between the two."""
        if first.block == second.block:
            return [Segment(first.block, first.end, second.start)]
        layer = self.layers[first.block]
        inner = [self.whole(block) for block in range(first.block + 1, second.block) if self.layers[block] == layer]
        return [self.whole(first.block)._replace(start=first.end), *inner, Segment(second.block, 0, second.start)]

    def footnotes(self, first: int, last: int) -> set[str]:
        """The numbers of the notes on these blocks' pages, raised."""
        pages = range(self.pages[first].number, self.pages[last].number + 1)
        return {number for page in pages for number in self._note_numbers.get(page, ())}

    @cached_property
    def _note_numbers(self) -> dict[int, set[str]]:
        numbers: dict[int, set[str]] = {}
        for page, block in zip(self.pages, self.blocks, strict=True):
            if block.layer == "note" and (number := _NOTE_NUMBER.match(block.text)):
                numbers.setdefault(page.number, set()).add(raised(number[1]))
        return numbers

    @cached_property
    def _after_left_out(self) -> list[int]:
        """The blocks before which some pieces of a long sheet are not at hand, or may not be."""
        found = []
        for page in self.document.pages:
            if isinstance(page, PartOfSheet):
                blocks = self.on_pages(page.number, page.number)
                found += [blocks[n] for n, (a, b) in enumerate(pairwise(page.block_numbers), 1) if b - a > 1]
                found.append(blocks.stop)
            elif may_be_shell(page):
                found.append(self.on_pages(page.number, page.number).start)
        return found

    @cached_property
    def _read_pages(self) -> set[int]:
        in_gaps = {number for gap in self.document.gaps for number in gap.pages}
        return {page.number for page in self.document.pages} - in_gaps


def without_hidden_columns(document: Document) -> Document | None:
    """The sheets as Excel shows them, if that differs. Hidden cells become spaces, so every offset still holds."""
    if not any(table.hidden_columns for page in document.pages for table in page.tables):
        return None
    pages = [replace(page, blocks=[_as_shown(page, block) for block in page.blocks]) for page in document.pages]
    return replace(document, pages=pages) if pages != document.pages else None


def _as_shown(page: Page, block: Block) -> Block:
    if block.table is None or not (hidden := set(page.tables[block.table].hidden_columns)):
        return block
    rows = (enumerate(line.split("\t")) for line in block.text.split("\n"))
    lines = ("\t".join([" " * len(cell) if column in hidden else cell for column, cell in row]) for row in rows)
    return replace(block, text="\n".join(lines))


def _page_number(page: Page) -> int:
    return page.number
