"""The runs of blocks whose letters and digits are those of a quote."""

from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.citations.source import Source
from dd_agents.model import Layer

# Printed on the page, so a copy of the page may hold them in mid-sentence.
ASIDES: tuple[Layer, ...] = ("furniture", "note", "form")
_ANCHOR_LENGTH = 12


class Path(NamedTuple):
    blocks: list[int]
    start: int  # in the first block's skeleton
    end: int  # in the last one's
    one_text: bool = True  # False when it only follows the blocks as they are listed, whatever their layers


def find_paths(source: Source, wanted: str, start: int, end: int) -> Iterator[Path]:
    """Every path that starts between these positions, in order."""
    for position in _openings(source, wanted, start, end):
        block = source.block_at(position)
        offset = position - source.positions[block]
        opening = source.skeletons[block][offset : offset + len(wanted)]
        if opening == wanted:
            yield Path([block], offset, offset + len(wanted))
        elif wanted.startswith(opening):
            rest = wanted[len(opening) :]
            if found := _through_text(source, block, rest):
                yield Path([block, *found[0]], offset, found[1])
            elif found := _as_listed(source, block, rest):
                yield Path([block, *found[0]], offset, found[1], one_text=False)


def _openings(source: Source, wanted: str, start: int, end: int) -> list[int]:
    anchor = wanted[:_ANCHOR_LENGTH]
    found = set(positions_of(anchor, source.skeleton, start, end + len(anchor) - 1))
    # A quote may leave its first block before the anchor is complete.
    stubs = tuple(anchor[:length] for length in range(1, len(anchor)))
    first, last = source.block_at(start), source.block_at(end)
    for block, letters in enumerate(source.skeletons[first : last + 1], first):
        if letters.endswith(stubs):
            found.update(source.positions[block + 1] - len(stub) for stub in stubs if letters.endswith(stub))
    return sorted(position for position in found if start <= position < end)


def positions_of(wanted: str, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    while (start := text.find(wanted, start, end)) >= 0:
        yield start
        start += 1


def _through_text(source: Source, block: int, rest: str) -> tuple[list[int], int] | None:
    """Follow one text, taking in any whole asides that the quote has at a break."""
    stack: list[tuple[int, int, list[int]]] = [(block, 0, [])]
    tried = set()
    while stack:
        block, done, taken = stack.pop()
        following = source.neighbour(block, 1)
        if following is None or (block, done) in tried:
            continue
        tried.add((block, done))
        for aside in _asides(source, block, following):
            letters = source.skeletons[aside]
            if letters and rest.startswith(letters, done) and aside not in taken and done + len(letters) < len(rest):
                stack.append((block, done + len(letters), [*taken, aside]))
        letters = source.skeletons[following]
        if len(letters) >= len(rest) - done:
            if letters.startswith(rest[done:]):
                return [*taken, following], len(rest) - done
        elif rest.startswith(letters, done):
            stack.append((following, done + len(letters), [*taken, following]))
    return None


def _asides(source: Source, block: int, following: int) -> list[int]:
    if source.layers[block] != "body":
        return []
    first, last = source.pages[block].number, source.pages[following].number
    # At a page end their order in print need not be their order in the list.
    nearby = range(block + 1, following) if first == last else source.on_pages(first, last)
    return [other for other in nearby if source.layers[other] in ASIDES]


def _as_listed(source: Source, block: int, rest: str) -> tuple[list[int], int] | None:
    taken: list[int] = []
    for following in range(block + 1, len(source.blocks)):
        if source.layers[following] == "deleted":
            continue
        if source.unread_between(taken[-1] if taken else block, following):
            break
        taken.append(following)
        letters = source.skeletons[following]
        if letters.startswith(rest):
            return taken, len(rest)
        if not rest.startswith(letters):
            break
        rest = rest[len(letters) :]
    return None
