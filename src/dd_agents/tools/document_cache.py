"""What the tools keep from a store between calls."""

import threading
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from dd_agents.citations.verify import QuoteChecker
from dd_agents.errors import UsageError
from dd_agents.model import Document
from dd_agents.search.catalog import Catalog, spellings
from dd_agents.search.locate import Haystack
from dd_agents.store.pieces import PieceNote
from dd_agents.store.reader import Store
from dd_agents.store.records import decode_document
from dd_agents.structure.body import BodyText

if TYPE_CHECKING:  # their patterns take time to compile, which a search need not spend
    from dd_agents.structure.definitions import Definitions
    from dd_agents.structure.references import Reference

_DOCUMENTS_KEPT = 8


class Loaded(QuoteChecker):
    """A document ready to be verified against or searched. `sheet_views` fills in the pieces of its long sheets."""

    @cached_property
    def haystack(self) -> Haystack:
        return Haystack(self.source, range(len(self.source.blocks)))

    @cached_property
    def body(self) -> BodyText:
        return BodyText(self.source.document.pages)

    @cached_property
    def references(self) -> "list[Reference]":
        from dd_agents.structure.references import find_references

        return find_references(self.body, self.lookup)

    @cached_property
    def definitions(self) -> "Definitions":
        from dd_agents.structure.definitions import Definitions

        return Definitions(self.body, self.source.outline, self.references)


class Shelf:
    """Every call looks its document up afresh, so an ingest by another process shows at once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._local = threading.local()
        self._load = lru_cache(maxsize=_DOCUMENTS_KEPT)(self._read)

    @property
    def catalog(self) -> Catalog:
        catalog: Catalog | None = getattr(self._local, "catalog", None)
        if catalog is None or not catalog.is_current(self.store):
            catalog = self._local.catalog = Catalog(self.store)
        return catalog

    def find(self, path: str) -> tuple[Document, int | None]:
        """The document without its pages, and its content id."""
        record, content_id = self._row(path)
        return decode_document(record), content_id

    def load(self, path: str) -> Loaded:
        return self._load(self.store.identity, *self._row(path))

    def load_with_notes(self, path: str) -> tuple[Loaded, int | None, list[PieceNote]]:
        """With its content id, and the notes on the pieces of its long sheets."""
        record, content_id = self._row(path)
        return self._load(self.store.identity, record, content_id), content_id, self.store.piece_notes(content_id)

    def changed(self, path: str) -> bool | None:
        from dd_agents.ingestion.originals import source_changed

        return source_changed(self.store, path)

    def _row(self, path: str) -> tuple[bytes, int | None]:
        for spelling in spellings(path):
            if found := self.store.record(spelling):
                return found
        similar = self.catalog.similar_paths(path)
        hint = f"did you mean {' or '.join(map(repr, similar))}?" if similar else "list_documents gives the paths."
        raise UsageError(f"The room has no document {path[:300]!r}; {hint}")

    def _read(self, store_identity: str, record: bytes, content_id: int | None) -> Loaded:
        document = decode_document(record)
        document.pages = self.store.shells(content_id)
        return Loaded(document, self.store.outline(content_id))
