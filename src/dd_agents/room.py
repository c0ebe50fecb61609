"""An ingested room, as programs and front ends use it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dd_agents.config.deal import DEFAULT_OUT
from dd_agents.config.settings import Settings
from dd_agents.facts.omissions import RoomFacts
from dd_agents.facts.rows import IndexRow, index_rows
from dd_agents.ingestion.opening import open_store
from dd_agents.model import Document
from dd_agents.store.comparison import Comparison
from dd_agents.store.reader import Store
from dd_agents.store.schema import store_errors
from dd_agents.tools.comparing import compare
from dd_agents.tools.definitions import Tools

if TYPE_CHECKING:
    from dd_agents.exports.coverage import Coverage
    from dd_agents.ingestion.summary import Summary
    from dd_agents.lists.clauses import ClauseTable
    from dd_agents.store.changes import Changes


class Room(Tools):
    """The documents of a store, and the tools that search and cite them. Safe to share between threads."""

    def __init__(self, store: Store, summary: "Summary | None" = None) -> None:
        super().__init__(store)
        self.store = store
        self.summary = summary  # of the ingest that returned this room

    @classmethod
    def open(cls, out: str | os.PathLike[str] = DEFAULT_OUT) -> Self:
        return cls(open_store(Path(out).expanduser()))

    @property
    def settings(self) -> Settings:
        """Those of the latest ingest."""
        return self.store.settings

    def document(self, path: str) -> Document:
        return self.store.document(path)

    def documents(self, *, pages: bool = True) -> Iterator[Document]:
        """Every file and every member, by path, one at a time."""
        return self.store.documents(pages=pages)

    def coverage(self, path: str | None = None) -> "Coverage":
        """What was read and what was not, in the room or in one file, folder or glob."""
        from dd_agents.exports.coverage import build_coverage

        with store_errors(self.store.file):
            documents = [entry.document for entry in self._shelf.catalog.scope(path).entries]
            return build_coverage(self.store, self._shelf.catalog.facts, documents, path)

    def index(self, path: str | None = None, party: str | None = None) -> list[IndexRow]:
        """What each document is and what was left out of it, all at once. `get_index` gives it a reply at a time."""
        with store_errors(self.store.file):
            catalog = self._shelf.catalog
            return list(index_rows(catalog.facts, [entry.path for entry in catalog.scope(path).entries], party))

    @property
    def facts(self) -> RoomFacts:
        """Those of every document, as the room is now."""
        return self._shelf.catalog.facts

    def clauses(self, topics: str | Iterable[str] | None = None, path: str | None = None) -> "ClauseTable":
        """The clause table. Going through it gives a cell for each contract and topic."""
        from dd_agents.lists.clauses import ClauseTable

        with store_errors(self.store.file):
            return ClauseTable(self.store, self._shelf.catalog, topics, path)

    def changes(
        self,
        since: int | str | None = None,
        until: int | str | None = None,
        *,
        path: str | None = None,
        text: bool = True,
    ) -> "Changes":
        """What differs between two runs, each named by number or date. `text` compares the words of replaced files.

        By default, from before the last run that changed anything until now.
        """
        from dd_agents.store.changes import find_changes

        with store_errors(self.store.file):
            return find_changes(self.store, since, until, path, text)

    def compare(self, old_path: str, new_path: str) -> Comparison:
        """Every edit between two documents of the room, in full."""
        with store_errors(self.store.file):
            return compare(self._shelf, old_path, new_path)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
