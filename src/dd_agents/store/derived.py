"""The tables that are worked out from stored pages. Code of another version drops them and fills them again."""

import sqlite3
import zlib
from collections.abc import Generator, Iterable
from contextlib import closing

import msgspec

from dd_agents.store.records import Derived
from dd_agents.store.schema import KEPT_TABLES, read_meta, write_meta
from dd_agents.structure.outline import Outline

# The index holds no text, so a row can leave it only by being given again: `derived.terms` keeps each for that.
# The workers fold the text, so the writer needs only the cheapest tokenizer.
_SCHEMA = (
    "CREATE TABLE derived (content_id INTEGER PRIMARY KEY, terms BLOB NOT NULL)",
    "CREATE TABLE outlines (content_id INTEGER PRIMARY KEY, outline BLOB NOT NULL)",
    "CREATE VIRTUAL TABLE page_index USING fts5(headings, text, content='', tokenize='ascii')",
)
_WHOLE, _BEGUN = "derived", "deriving"  # keys of `meta`, whose value is a version
_FASTEST_COMPRESSION = 1

Terms = tuple[str, str]
"""A page's headings and its text, folded for search."""

_decode_outline = msgspec.msgpack.Decoder(Outline).decode
_decode_terms = msgspec.msgpack.Decoder(list[Terms]).decode


def pack_terms(pages: list[Terms]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(pages), _FASTEST_COMPRESSION)


def version_of(connection: sqlite3.Connection) -> str | None:
    """The version of the code that filled the tables. None until it has done so for every reading."""
    return read_meta(connection, _WHOLE)


def begin(connection: sqlite3.Connection, version: str) -> list[int]:
    """Empty the tables, unless this version had begun to fill them. Gives the readings that are still to be added."""
    if read_meta(connection, _BEGUN) != version:
        write_meta(connection, {_WHOLE: None, _BEGUN: version})
        for pattern in ("CREATE VIRTUAL%", "%"):  # a virtual table takes its own tables with it
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE ?"
            for name in {name for (name,) in connection.execute(tables, (pattern,))} - KEPT_TABLES:
                connection.execute(f'DROP TABLE "{name}"')
        for statement in _SCHEMA:
            connection.execute(statement)
    waiting = connection.execute("SELECT id FROM contents WHERE id NOT IN (SELECT content_id FROM derived) ORDER BY id")
    return [content_id for (content_id,) in waiting]


def end(connection: sqlite3.Connection, version: str) -> None:
    write_meta(connection, {_WHOLE: version, _BEGUN: None})


def add(connection: sqlite3.Connection, content_id: int, derived: Derived) -> None:
    connection.execute("INSERT INTO derived VALUES (?, ?)", (content_id, derived.terms))
    connection.execute("INSERT INTO outlines VALUES (?, ?)", (content_id, derived.outline))
    rows = _index_rows(connection, content_id, derived.terms)
    connection.executemany("INSERT INTO page_index(rowid, headings, text) VALUES (?, ?, ?)", rows)


def remove(connection: sqlite3.Connection, content_id: int) -> None:
    """Take a reading out, while its pages are still stored."""
    for (terms,) in connection.execute("SELECT terms FROM derived WHERE content_id = ?", (content_id,)).fetchall():
        rows = _index_rows(connection, content_id, terms)
        connection.executemany(
            "INSERT INTO page_index(page_index, rowid, headings, text) VALUES ('delete', ?, ?, ?)", rows
        )
    for table in ("derived", "outlines"):
        connection.execute(f"DELETE FROM {table} WHERE content_id = ?", (content_id,))


def read_outline(connection: sqlite3.Connection, content_id: int | None) -> Outline:
    row = connection.execute("SELECT outline FROM outlines WHERE content_id = ?", (content_id,)).fetchone()
    return _decode_outline(row[0]) if row else Outline()


def purge(connection: sqlite3.Connection) -> None:
    """Rewrite the index without the terms that `remove` only marks. VACUUM then frees the file."""
    connection.execute("INSERT INTO page_index(page_index) VALUES ('optimize')")


def matches(connection: sqlite3.Connection, expression: str, low: int, high: int) -> Generator[int]:
    """The ids from `low` to `high` of the pages that match an FTS5 expression, ascending."""
    select = "SELECT rowid FROM page_index WHERE page_index MATCH ? AND rowid BETWEEN ? AND ?"
    with closing(connection.execute(select, (expression, low, high))) as rows:
        for (page_id,) in rows:
            yield page_id


def scores(connection: sqlite3.Connection, expression: str, ids: list[int], heading_weight: float) -> dict[int, float]:
    """BM25 of those of these pages that match, of which the lowest is the best."""
    mask = bytearray(max(ids) + 1)  # SQLite tests a byte faster than it joins
    for page_id in ids:
        mask[page_id] = 1
    rows = connection.execute(
        "SELECT rowid, bm25(page_index, ?, 1) FROM page_index"
        " WHERE page_index MATCH ? AND rowid BETWEEN ? AND ? AND substr(?, rowid + 1, 1) = x'01'",
        (heading_weight, expression, min(ids), max(ids), mask),
    )
    return dict(rows)


def _index_rows(connection: sqlite3.Connection, content_id: int, terms: bytes) -> Iterable[tuple[int, str, str]]:
    ids = connection.execute("SELECT id FROM pages WHERE content_id = ? ORDER BY number", (content_id,)).fetchall()
    return [(page_id, *page) for (page_id,), page in zip(ids, _decode_terms(zlib.decompress(terms)), strict=True)]
