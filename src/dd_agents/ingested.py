"""An ingested room, as programs and front ends use it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dd_agents.citations.tools import Tools
from dd_agents.config.deal import DEFAULT_OUT
from dd_agents.config.settings import Settings
from dd_agents.model import Document
from dd_agents.room.store import Store

if TYPE_CHECKING:
    from dd_agents.room.summary import Summary


class Room(Tools):
    """The documents of a store, and the tools that search and cite them. Safe to share between threads."""

    def __init__(self, store: Store, summary: "Summary | None" = None) -> None:
        super().__init__(store)
        self.store = store
        self.summary = summary  # of the ingest that returned this room

    @classmethod
    def open(cls, out: str | os.PathLike[str] = DEFAULT_OUT) -> Self:
        return cls(Store(Path(out).expanduser()))

    @property
    def settings(self) -> Settings:
        """Those of the latest ingest."""
        return self.store.settings

    def document(self, path: str) -> Document:
        return self.store.document(path)

    def documents(self, *, pages: bool = True) -> Iterator[Document]:
        """Every file and every member, by path, one at a time."""
        return self.store.documents(pages=pages)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
