"""Stored passages in their documents' text, for which only the pages that they are on are read."""

from typing import NamedTuple

from dd_agents.citations import labels
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.model import Page
from dd_agents.search.catalog import Entry
from dd_agents.store.reader import Store
from dd_agents.store.records import StoredPassage
from dd_agents.structure.outline import Division, Outline, Piece


class Excerpt(NamedTuple):
    source: DocumentText  # of the passage's pages and perhaps their neighbours
    segments: list[Segment]
    division: Division | None
    text: str


class Excerpts:
    """It keeps what it has read, so make one for each reply or document."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages: dict[tuple[int | None, int], list[Page]] = {}
        self._outlines: dict[int | None, Outline] = {}

    def of(self, entry: Entry, passage: StoredPassage) -> Excerpt | None:
        """None if the document was forgotten meanwhile."""
        source = self._source(entry, passage.pieces[0], passage.pieces[-1])
        if not source.blocks:
            return None
        segments = [Segment(source.block_of(page, block), start, end) for page, block, start, end in passage.pieces]
        return Excerpt(source, segments, labels.division_at(source, segments[passage.titles :]), source.text(segments))

    def _source(self, entry: Entry, start: Piece, end: Piece) -> DocumentText:
        document, first, last = entry.document, start.page, end.page
        document.pages = self._read(entry, range(first, last + 1))
        if any(map(labels.may_have_bates, document.pages)):  # a stamp that the pages beside it repeat is none
            document.pages = self._read(entry, range(first - 1, last + 2))
        # No passage runs from one piece of a long sheet into the next.
        document.pages = [self._store.with_blocks(entry.content_id, page, [start.block]) for page in document.pages]
        if entry.content_id not in self._outlines:
            self._outlines[entry.content_id] = self._store.outline(entry.content_id)
        return DocumentText(document, self._outlines[entry.content_id])

    def _read(self, entry: Entry, numbers: range) -> list[Page]:
        for number in numbers:
            if (entry.content_id, number) not in self._pages:
                self._pages[entry.content_id, number] = self._store.shells(entry.content_id, number, number)
        return [page for number in numbers for page in self._pages[entry.content_id, number]]
