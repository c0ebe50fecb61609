"""Read access to an ingested room."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from dd_agents.config.settings import Settings
from dd_agents.errors import StoreError, UsageError
from dd_agents.model import Document, Page
from dd_agents.model.pieces import join, may_be_shell, whole
from dd_agents.model.streamed import streamed
from dd_agents.store import derived, pieces
from dd_agents.store.location import is_on_network
from dd_agents.store.records import decode_document, decode_page
from dd_agents.store.schema import (
    BUSY_SECONDS,
    FORMAT_VERSION,
    STORE_NAME,
    check_format,
    format_of,
    read_meta,
    sqlite_uri,
    store_errors,
)
from dd_agents.structure.cited import cite_blocks
from dd_agents.structure.outline import Outline

if TYPE_CHECKING:
    from dd_agents.sources.source import Source

LAST_PAGE = 2**62


class OutdatedStoreError(StoreError):
    """The store is of an earlier format, or other code derived its index. `ingestion.opening` mends both."""


class Listed(NamedTuple):
    """A document of the room as it is now."""

    path: str
    status: str
    record: bytes  # the Document, without its pages
    content_id: int | None
    passage_ids: range


class _Connection(sqlite3.Connection):
    file_id: tuple[int, int]  # device and inode, which no other file can get while this one is open
    identity: str

    def __del__(self) -> None:  # with its thread or its store, which no caller could arrange
        self.close()


class Store:
    """Safe to share between threads, and to use while an ingest writes or the store is deleted and made again.

    `derived_version` is that of the code which will use the derived tables.
    """

    def __init__(self, folder: Path, derived_version: str, source: "Source | None" = None) -> None:
        self.folder = folder.absolute()
        self.file = self.folder / STORE_NAME
        self.source = source  # known only to the process that ingested, since it may hold credentials
        self._derived_version = derived_version
        self._local = threading.local()
        with store_errors(self.file):
            self.check_derived()

    @property
    def connection(self) -> _Connection:
        """This thread's read-only connection to the file that is at the store's path now."""
        try:
            status = self.file.stat()
        except (FileNotFoundError, NotADirectoryError):
            self._local.connection = None
            message = f"there is no store in {self.folder}: run `dd-agents ingest` first, or name one with --out"
            raise StoreError(message) from None
        if os.access(f"{self.file}-wal", os.F_OK) and self._is_on_network:
            raise StoreError(
                f"{self.folder} is on a network share, and its last ingest has not ended: "
                "let that finish on the machine whose disk it is, or use the store there"
            )
        connection: _Connection | None = getattr(self._local, "connection", None)
        if connection is None or connection.file_id != (status.st_dev, status.st_ino):
            self._local.connection = None
            connection = self._local.connection = self._connect((status.st_dev, status.st_ino))
        return connection

    @cached_property
    def _is_on_network(self) -> bool:
        return is_on_network(self.folder)

    def _connect(self, file_id: tuple[int, int]) -> _Connection:
        # Not mode=ro: after a killed ingest, SQLite may have to recover the journal before it can read.
        uri = sqlite_uri(self.file, "rw")
        connection = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False, factory=_Connection)
        connection.execute("PRAGMA query_only = ON")
        check_format(connection, self.file)
        if format_of(connection) < FORMAT_VERSION:
            raise OutdatedStoreError(f"{self.file} is now of an earlier release: open it again")
        connection.file_id, connection.identity = file_id, read_meta(connection, "identity") or ""
        return connection

    def check_derived(self) -> None:
        """Refuse an index that other code made, in which a search would miss without a word."""
        if derived.version_of(self.connection) != self._derived_version:
            raise OutdatedStoreError(f"another version of dd-agents has rebuilt {self.file}: open it again")

    def close(self) -> None:
        self._local = threading.local()  # each connection closes with its last reference

    @property
    def identity(self) -> str:
        """Differs when the store is made again. Together with it, a content id never changes its meaning."""
        return self.connection.identity

    @property
    def data_version(self) -> int:
        """Differs, for this thread's connection, after any other has written."""
        return int(self.connection.execute("PRAGMA data_version").fetchone()[0])

    def meta(self, key: str) -> str | None:
        """`room` is the source's identity, `config` the path of the deal config, if one was used."""
        return read_meta(self.connection, key)

    @property
    def settings(self) -> Settings:
        """Those of the latest ingest."""
        return msgspec.json.decode(self.meta("settings") or "{}", type=Settings)

    @property
    def ingested_at(self) -> str | None:
        """When the latest run ended. None if it has not."""
        row = self.connection.execute("SELECT finished_at FROM runs ORDER BY id DESC").fetchone()
        return row[0] if row else None

    def record(self, path: str) -> tuple[bytes, int | None] | None:
        """The encoded document at exactly this path, without its pages, and its content id."""
        key = path.encode(errors="replace").decode()
        row = self.connection.execute("SELECT document, content_id FROM entries WHERE path = ?", (key,)).fetchone()
        return (row[0], row[1]) if row else None

    def find(self, path: str) -> tuple[Document, int | None] | None:
        """The document at exactly this path, without its pages, and its content id."""
        found = self.record(path)
        return (decode_document(found[0]), found[1]) if found else None

    def root_of(self, path: str) -> tuple[str, str | None] | None:
        """The path and the stamp of the room's own file that is, or holds, this document."""
        row = self.connection.execute(
            "SELECT root.path, root.stamp FROM entries AS own JOIN entries AS root ON root.path = own.root"
            " WHERE own.path = ?",
            (path,),
        ).fetchone()
        return (row[0], row[1]) if row else None

    def listing(self) -> list[Listed]:
        """Every file and every member, by path."""
        rows = self.connection.execute(
            """SELECT path, status, document, content_id, coalesce(first_id, 0), coalesce(count, 0) FROM entries
            LEFT JOIN derived USING (content_id) ORDER BY path"""
        )
        return [
            Listed(path, status, record, content_id, range(first, first + count))
            for path, status, record, content_id, first, count in rows
        ]

    def document(self, path: str, *, pages: bool = True) -> Document:
        document, content_id = self._named(path)
        if pages:
            document.pages = self.cited_pages(content_id)
        return document

    def streamed_document(self, path: str) -> Document:
        """The same, for a caller that only goes through each long sheet in order."""
        document, content_id = self._named(path)
        document.pages = self._streamed_pages(content_id)
        return document

    def _named(self, path: str) -> tuple[Document, int | None]:
        found = self.find(path)
        if found is None:
            raise UsageError(f"the room has no document {path!r}")
        return found

    def documents(self, *, pages: bool = True) -> Iterator[Document]:
        """Every file and every member, by path, one at a time."""
        connection = self.connection
        for data, content_id in connection.execute("SELECT document, content_id FROM entries ORDER BY path"):
            document = decode_document(data)
            if pages:
                document.pages = read_pages(connection, content_id)
                cite_blocks(document.pages, derived.read_outline(connection, content_id))
            yield document

    def streamed_documents(self) -> Iterator[Document]:
        """The same, for a caller that only goes through each long sheet in order."""
        for data, content_id in self.connection.execute("SELECT document, content_id FROM entries ORDER BY path"):
            document = decode_document(data)
            document.pages = self._streamed_pages(content_id)
            yield document

    def _streamed_pages(self, content_id: int | None) -> list[Page]:
        shells = self.shells(content_id)
        cite_blocks(shells, derived.read_outline(self.connection, content_id))
        return stream_sheets(self.connection, content_id, shells)

    def pages(self, content_id: int | None, first: int = 1, last: int = LAST_PAGE) -> list[Page]:
        return read_pages(self.connection, content_id, first, last)

    def shells(self, content_id: int | None, first: int = 1, last: int = LAST_PAGE) -> list[Page]:
        """The pages, but each long sheet without its blocks and tables."""
        return read_shells(self.connection, content_id, first, last)

    def with_blocks(self, content_id: int | None, page: Page, blocks: Iterable[int]) -> Page:
        """One of the `shells`, with at least these of its blocks."""
        found = may_be_shell(page) and pieces.read_holding(self.connection, content_id, page.number, blocks)
        return join(page, found) if found else page

    def piece_notes(self, content_id: int | None) -> list[pieces.PieceNote]:
        self.check_derived()
        return pieces.read_notes(self.connection, content_id)

    def cited_pages(self, content_id: int | None, first: int = 1, last: int = LAST_PAGE) -> list[Page]:
        """The pages as users get them, with each block's clause and part."""
        pages = self.pages(content_id, first, last)
        cite_blocks(pages, self.outline(content_id))
        return pages

    def outline(self, content_id: int | None) -> Outline:
        self.check_derived()
        return derived.read_outline(self.connection, content_id)

    def page_records(self, path: str) -> Iterator[bytes]:
        """A document's encoded pages, for a caller that decodes only some of their fields."""
        select = "SELECT data FROM pages JOIN entries USING (content_id) WHERE path = ? ORDER BY number"
        return (data for (data,) in self.connection.execute(select, (path,)))


def read_pages(
    connection: sqlite3.Connection, content_id: int | None, first: int = 1, last: int = LAST_PAGE
) -> list[Page]:
    return [
        whole(page, pieces.read_all(connection, content_id, page.number)) if may_be_shell(page) else page
        for page in read_shells(connection, content_id, first, last)
    ]


def stream_sheets(connection: sqlite3.Connection, content_id: int | None, shells: list[Page]) -> list[Page]:
    read = partial(pieces.read_all, connection, content_id)
    return [streamed(page, partial(read, page.number)) if may_be_shell(page) else page for page in shells]


def read_shells(
    connection: sqlite3.Connection, content_id: int | None, first: int = 1, last: int = LAST_PAGE
) -> list[Page]:
    rows = connection.execute(
        "SELECT data FROM pages WHERE content_id = ? AND number BETWEEN ? AND ? ORDER BY number",
        (content_id, min(first, LAST_PAGE), min(last, LAST_PAGE)),
    )
    return [decode_page(data) for (data,) in rows]
