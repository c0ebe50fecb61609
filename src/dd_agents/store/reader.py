"""Read access to an ingested room."""

import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from dd_agents.config.settings import Settings
from dd_agents.errors import StoreError, UsageError
from dd_agents.model import Document, Page
from dd_agents.store.schema import BUSY_SECONDS, STORE_NAME, check_format, store_errors

if TYPE_CHECKING:
    from dd_agents.sources.source import Source

LAST_PAGE = 2**62
decode_page = msgspec.msgpack.Decoder(Page).decode
decode_document = msgspec.msgpack.Decoder(Document).decode


class _Reader(sqlite3.Connection):
    def __del__(self) -> None:  # with its thread or its store, which no caller could arrange
        self.close()


class Store:
    """Safe to share between threads, and to use while an ingest writes. A content id never changes its meaning."""

    def __init__(self, folder: Path, source: "Source | None" = None) -> None:
        self.folder = folder.absolute()
        self.file = self.folder / STORE_NAME
        self.source = source  # known only to the process that ingested, since it may hold credentials
        self._local = threading.local()
        if not self.file.is_file():
            raise StoreError(f"there is no store in {folder}: run `dd-agents ingest` first, or name one with --out")
        with store_errors(self.file):
            check_format(self.connection, self.file)

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's read-only connection."""
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            # Not mode=ro: after a killed ingest, SQLite may have to recover the journal before it can read.
            connection = sqlite3.connect(
                f"{self.file.as_uri()}?mode=rw",
                uri=True,
                timeout=BUSY_SECONDS,
                check_same_thread=False,
                factory=_Reader,
            )
            connection.execute("PRAGMA query_only = ON")
            self._local.connection = connection
        return connection

    def close(self) -> None:
        self._local = threading.local()  # each connection closes with its last reference

    def meta(self, key: str) -> str | None:
        """`room` is the source's identity, `config` the path of the deal config, if one was used."""
        return read_meta(self.connection, key)

    @property
    def settings(self) -> Settings:
        """Those of the latest ingest."""
        return msgspec.json.decode(self.meta("settings") or "{}", type=Settings)

    def find(self, path: str) -> tuple[Document, int | None] | None:
        """The document at exactly this path, without its pages, and its content id."""
        key = path.encode(errors="replace").decode()
        row = self.connection.execute("SELECT document, content_id FROM entries WHERE path = ?", (key,)).fetchone()
        return (decode_document(row[0]), row[1]) if row else None

    def document(self, path: str, *, pages: bool = True) -> Document:
        found = self.find(path)
        if found is None:
            raise UsageError(f"the room has no document {path!r}")
        document, content_id = found
        if pages:
            document.pages = self.pages(content_id)
        return document

    def documents(self, *, pages: bool = True) -> Iterator[Document]:
        """Every file and every member, by path, one at a time."""
        for data, content_id in self.connection.execute("SELECT document, content_id FROM entries ORDER BY path"):
            document = decode_document(data)
            if pages:
                document.pages = self.pages(content_id)
            yield document

    def pages(self, content_id: int | None, first: int = 1, last: int = LAST_PAGE) -> list[Page]:
        return read_pages(self.connection, content_id, first, last)


def read_meta(connection: sqlite3.Connection, key: str) -> str | None:
    row = connection.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def read_pages(
    connection: sqlite3.Connection, content_id: int | None, first: int = 1, last: int = LAST_PAGE
) -> list[Page]:
    rows = connection.execute(
        "SELECT data FROM pages WHERE content_id = ? AND number BETWEEN ? AND ? ORDER BY number",
        (content_id, min(first, LAST_PAGE), min(last, LAST_PAGE)),
    )
    return [decode_page(data) for (data,) in rows]
