"""The runs of blocks whose letters and digits are those of a quote."""

import re
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from typing import NamedTuple

from dd_agents.citations.document_text import DocumentText
from dd_agents.model import Block, Box, Layer

# Printed on the page, so a copy of the page may hold them in mid-sentence.
INTERRUPTING_LAYERS: tuple[Layer, ...] = ("furniture", "note", "form")
_ANCHOR_LENGTH = 12
_MOST_WORK = 2_000_000  # letters compared closely
_STEP_WORK = 5
_ITEM_LETTER = re.compile(r"\(([a-z]|[ivx]{2,5})\)\s+(?=\w)")
_ENDS_CLAUSE = re.compile(r"(?:[.:;]|[,;] (?:and|or))$")


class TooRepetitiveError(Exception):
    """The quote nearly fits in so many places that trying them all would take minutes."""


class WorkBudget:
    """Stops a search that has compared too much."""

    def __init__(self) -> None:
        self._left = _MOST_WORK

    def spend(self, letters: int) -> None:
        self._left -= letters
        if self._left < 0:
            raise TooRepetitiveError


class BlockRun(NamedTuple):
    """Blocks whose skeletons, end to end, spell out a piece of a quote."""

    blocks: list[int]
    start: int  # in the first block's skeleton
    end: int  # in the last one's
    unlettered: tuple[int, ...] = ()  # list items whose `(a)` the quote leaves out
    one_text: bool = True  # False when it only follows the blocks as they are listed, whatever their layers


def find_runs(source: DocumentText, wanted: str, start: int, end: int, budget: WorkBudget) -> Iterator[BlockRun]:
    """Every run that starts between these positions, in order."""
    for position in _openings(source, wanted, start, end):
        block = source.block_at(position)
        offset = position - source.positions[block]
        opening = source.skeletons[block][offset : offset + len(wanted)]
        if opening == wanted:
            yield BlockRun([block], offset, offset + len(wanted))
        elif wanted.startswith(opening):
            rest = wanted[len(opening) :]
            opened = BlockRun([block], offset, 0)
            yield from filter(None, (follow(source, opened, rest, budget) for follow in (_through_text, _as_listed)))


def _openings(source: DocumentText, wanted: str, start: int, end: int) -> Iterator[int]:
    anchor = wanted[:_ANCHOR_LENGTH]
    # A quote may leave its first block before the anchor is complete.
    stubs = tuple(anchor[:length] for length in range(len(anchor) - 1, 0, -1))
    first, last = source.block_at(start), source.block_at(end)
    at_block_ends = (
        source.positions[block + 1] - len(stub)
        for block, letters in enumerate(source.skeletons[first : last + 1], first)
        if letters.endswith(stubs)
        for stub in stubs
        if letters.endswith(stub)
    )
    found = merge(positions_of(anchor, source.skeleton, start, end + len(anchor) - 1), at_block_ends)
    return (position for position, _ in groupby(found) if start <= position < end)


def positions_of(wanted: str, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    while (start := text.find(wanted, start, end)) >= 0:
        yield start
        start += 1


def _through_text(source: DocumentText, opened: BlockRun, rest: str, budget: WorkBudget) -> BlockRun | None:
    """Follow one text, taking in any whole headers, notes or form fields that the quote has at a break."""
    stack = [(opened.blocks[0], 0, opened)]
    tried = set()
    while stack:
        block, done, run = stack.pop()
        if (block, done) in tried:
            continue
        tried.add((block, done))
        budget.spend(_STEP_WORK + len(run.blocks) // 100)
        below = source.neighbour(block, 1)
        for interruption in _interruptions(source, block, below) if below is not None else ():
            letters = source.skeletons[interruption]
            if (
                interruption not in run.blocks
                and 0 < len(letters) < len(rest) - done
                and rest.startswith(letters, done)
            ):
                stack.append((block, done + len(letters), run._replace(blocks=[*run.blocks, interruption])))
        for following, skipped in _entrances(source, block, below):
            letters = source.skeletons[following][skipped:]
            ends = letters.startswith(rest[done:])
            if ends or rest.startswith(letters, done):
                unlettered = (*run.unlettered, following) if skipped else run.unlettered
                longer = BlockRun([*run.blocks, following], run.start, skipped + len(rest) - done, unlettered)
                if ends:
                    return longer
                stack.append((following, done + len(letters), longer))
    return None


def _entrances(source: DocumentText, block: int, below: int | None) -> Iterator[tuple[int, int]]:
    """The blocks that may come next, each with the letters at its start that are passed over."""
    if below is not None:
        yield below, 0
        # Like a bullet, an item's letter is layout. After an unfinished clause it may be a wrapped cross-reference.
        letter = item_letter(source.blocks[below])
        if letter and _ENDS_CLAUSE.search(source.blocks[block].text[-8:]):
            yield below, len(letter[1])
    if (beside := _beside(source, block)) is not None and beside != below:
        yield beside, 0


def item_letter(block: Block) -> re.Match[str] | None:
    return _ITEM_LETTER.match(block.text) if block.kind == "list_item" else None


def _beside(source: DocumentText, block: int) -> int | None:
    """The next block to the right, where each is a single line and they share it.

    Signature blocks, and labels with their values, are listed column by column, but a reader may as well read across.
    """
    if source.layers[block] != "body" or not (own := _only_line(source.blocks[block])):
        return None
    number = source.pages[block].number
    on_line = [
        (box[0], other)
        for other in source.on_pages(number, number)
        if source.layers[other] == "body"
        and (box := source.blocks[other].box)
        and box[0] >= own[2]
        and box[1] < (own[1] + own[3]) / 2 < box[3]
    ]
    nearest = min(on_line)[1] if on_line else block
    return nearest if nearest > block and _only_line(source.blocks[nearest]) else None


def _only_line(block: Block) -> Box | None:
    spans = block.spans
    return block.box if spans and (spans[-1].box[1] + spans[-1].box[3]) / 2 < spans[0].box[3] else None


def _interruptions(source: DocumentText, block: int, following: int) -> list[int]:
    if source.layers[block] != "body":
        return []
    first, last = source.pages[block].number, source.pages[following].number
    # At a page end their order in print need not be their order in the list.
    nearby = range(block + 1, following) if first == last else source.on_pages(first, last)
    return [other for other in nearby if source.layers[other] in INTERRUPTING_LAYERS]


def _as_listed(source: DocumentText, opened: BlockRun, rest: str, budget: WorkBudget) -> BlockRun | None:
    taken = list(opened.blocks)
    for following in range(taken[0] + 1, len(source.blocks)):
        if source.layers[following] == "deleted":
            continue
        if source.unread_between(taken[-1], following):
            break
        taken.append(following)
        budget.spend(_STEP_WORK)
        letters = source.skeletons[following]
        if letters.startswith(rest):
            return BlockRun(taken, opened.start, len(rest), one_text=False)
        if not rest.startswith(letters):
            break
        rest = rest[len(letters) :]
    return None
