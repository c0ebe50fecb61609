"""The store's format: one SQLite file, with the model's records held as MessagePack."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath

from dd_agents.errors import StoreError

FORMAT_VERSION = 2
STORE_NAME = "room.sqlite"
BUSY_SECONDS = 30
UNHASHED = "unhashed:"
"""With the file's stamp after it, this stands in `versions` for the hash of a file that was seen and not read."""

RECOGNISED = """
-- What OCR saw in a file's images. `key` hashes the pixels and the engines; `code` is the version of our OCR code.
CREATE TABLE recognised (
    sha256 TEXT NOT NULL, key TEXT NOT NULL, code TEXT NOT NULL, result BLOB NOT NULL, PRIMARY KEY (sha256, key));
"""

PIECES = """
-- The blocks and rows of a long sheet, whose own record in `pages` has none.
CREATE TABLE pieces (content_id INTEGER NOT NULL, number INTEGER NOT NULL, first_block INTEGER NOT NULL,
    data BLOB NOT NULL, PRIMARY KEY (content_id, number, first_block));
"""

SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE runs (id INTEGER PRIMARY KEY, started_at TEXT NOT NULL, finished_at TEXT, summary TEXT);

-- One reading of some bytes. `recipe` holds the settings and engine versions that it depended on.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 TEXT NOT NULL, run_id INTEGER NOT NULL,
    reusable INTEGER NOT NULL, recipe TEXT NOT NULL, document BLOB NOT NULL, members BLOB NOT NULL);
CREATE INDEX contents_by_hash ON contents (sha256);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, content_id INTEGER NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL);
CREATE UNIQUE INDEX pages_by_content ON pages (content_id, number);

-- The room as it is now. `root` is the path of the outermost file; only roots have a stamp and a recipe.
CREATE TABLE entries (
    path TEXT PRIMARY KEY, root TEXT NOT NULL, content_id INTEGER, sha256 TEXT, status TEXT NOT NULL,
    stamp TEXT, recipe TEXT, document BLOB NOT NULL);
CREATE INDEX entries_by_root ON entries (root);
CREATE INDEX entries_by_content ON entries (content_id);

-- A row for each run in which a path got other bytes. No hash means that it was removed; see also UNHASHED.
CREATE TABLE versions (
    path TEXT NOT NULL, run_id INTEGER NOT NULL, root TEXT NOT NULL, sha256 TEXT, content_id INTEGER,
    PRIMARY KEY (path, run_id));
CREATE INDEX versions_by_root ON versions (root);

-- Finished tasks of a file that is not yet whole.
CREATE TABLE parts (sha256 TEXT NOT NULL, key TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (sha256, key));

CREATE TABLE usage (
    run_id INTEGER NOT NULL, path TEXT NOT NULL, status TEXT NOT NULL,
    text_pages INTEGER NOT NULL, ocr_pages INTEGER NOT NULL, seconds REAL NOT NULL);

-- Bytes that `forget` erased. They are never read into this store again.
CREATE TABLE forgotten (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;
{RECOGNISED}{PIECES}"""

KEPT_TABLES = {*re.findall(r"CREATE TABLE (\w+)", SCHEMA), "sqlite_sequence"}
"""The tables of the format. Any other is derived."""

_MAY_BE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC", "SQLITE_IOERR_SHMSIZE")


def sqlite_uri(file: PurePath, mode: str) -> str:
    """SQLite takes no host, so the server of a Windows share goes into the path."""
    return f"{re.sub('^file://(?!/)', 'file:////', file.as_uri())}?mode={mode}"


@contextmanager
def store_errors(file: Path | str) -> Iterator[None]:
    """Turn SQLite's errors into ours."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        if error.sqlite_errorname in _MAY_BE_FULL:
            raise StoreError(
                f"cannot write to {file} ({error}). Is the disk full? Finished work is kept: free space and run again."
            ) from error
        if error.sqlite_errorname.startswith("SQLITE_IOERR"):
            raise StoreError(f"the disk of {file} failed ({error.sqlite_errorname}). Is it still connected?") from error
        if re.match("no such (module: fts5|table: json_each)", str(error)):
            raise StoreError(f"this Python's SQLite lacks FTS5 or JSON ({error}): use another Python") from error
        raise StoreError(f"cannot use the store {file}: {error}") from error


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def check_format(connection: sqlite3.Connection, file: Path | str) -> None:
    """Refuse a file that is no store of this release or of an earlier one."""
    version = format_of(connection)
    if version > FORMAT_VERSION:
        raise StoreError(f"{file} has store format {version}, and this release knows {FORMAT_VERSION}: upgrade it")
    if version < 1:
        raise StoreError(f"{file} holds no ingested room: run `dd-agents ingest` first")


def read_meta(connection: sqlite3.Connection, key: str) -> str | None:
    row = connection.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def write_meta(connection: sqlite3.Connection, values: Mapping[str, str | None]) -> None:
    """None removes a key."""
    for key, value in values.items():
        connection.execute("DELETE FROM meta WHERE key = ?", (key,))
        if value is not None:
            connection.execute("INSERT INTO meta VALUES (?, ?)", (key, value))
