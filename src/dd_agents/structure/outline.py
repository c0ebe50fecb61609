"""The tree of a document's parts, clauses and headings, and which of them owns each stretch of its text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from dd_agents.structure.vocabulary import words

Position = tuple[int, int, int]
"""A page's number, an index into that page's blocks, and an offset in that block's text."""

DivisionKind = Literal["part", "clause", "heading"]
PREAMBLE, RECITALS, SIGNATURES = "Preamble", "Recitals", "Signatures"
NOBODY = -1


class Piece(NamedTuple):
    """`text[start:end]` of a block, which is named by its page's number and its index on that page."""

    page: int
    block: int
    start: int
    end: int


class Division(Struct, array_like=True, gc=False):
    """A part, a clause, or what stands under an unnumbered heading."""

    kind: DivisionKind
    start: Position
    end: Position  # past its last sub-clause, and the words that follow those
    parent: int = NOBODY  # an index into the outline's divisions
    part: str | None = None  # "Exhibit A", "Attachment 6, Appendix A" or "Recitals"; None in the main terms
    clause: str | None = None  # "8.2(b)"
    word: str = "clause"  # what the document calls it: "Article", "Section" or "§"
    heading: str | None = None

    @property
    def name(self) -> str:
        """`Exhibit A, clause 8.2(b)`. Empty for a heading in the main terms."""
        if self.clause and self.part == RECITALS:
            return f"recital {self.clause}"
        return ", ".join(filter(None, [self.part, self.clause and f"{self.word} {self.clause}"]))

    @property
    def attachment(self) -> str | None:
        """The outermost exhibit or schedule that it is, or lies in."""
        outermost = (self.part or "").partition(",")[0]
        return outermost if outermost.partition(" ")[0].lower() in words("attachment") else None

    @property
    def is_attachment(self) -> bool:
        return self.kind == "part" and self.attachment is not None

    def holds(self, position: Position) -> bool:
        return self.start <= position < self.end


class Outline(Struct, array_like=True):
    divisions: list[Division] = []  # in the order of the text
    # From each of `starts` to the next, the text is that of the division whose index stands in `owners`, or NOBODY's.
    starts: list[Position] = []
    owners: list[int] = []
    contents: list[tuple[Position, Position]] = []  # where its tables of contents start and end

    def at(self, position: Position) -> Division | None:
        """The innermost division to which the text there surely belongs."""
        index = bisect_right(self.starts, position) - 1
        return None if index < 0 or self.owners[index] == NOBODY else self.divisions[self.owners[index]]

    def around(self, first: Position, last: Position) -> Division | None:
        """The innermost division that holds both. If none does, that of the first."""
        start = self.at(first)
        shared = (one for one in self.lineage(start) if one.holds(last) and (one.clause or one is start))
        return next(shared, start)

    def lineage(self, division: Division | None) -> Iterator[Division]:
        """The division, and then each that holds it."""
        while division:
            yield division
            division = None if division.parent == NOBODY else self.divisions[division.parent]

    def depth(self, division: Division) -> int:
        """From 1."""
        return sum(1 for _ in self.lineage(division))

    def is_contents(self, position: Position) -> bool:
        return any(start <= position < end for start, end in self.contents)


@lru_cache(maxsize=1024)
def part_key(name: str | None) -> tuple[str, ...]:
    """The same for all ways of typing a part's name."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?i)\b(?:no|nr)\b|№", "", name or "").casefold()))
