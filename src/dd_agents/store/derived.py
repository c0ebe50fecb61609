"""The tables that are worked out from stored pages. Code of another version drops them and fills them again."""

import json
import sqlite3
import zlib
from collections.abc import Iterable

import msgspec

from dd_agents.store import facts, topics
from dd_agents.store.records import Derived, IndexedPassage, Profile, StoredPassage
from dd_agents.store.schema import KEPT_TABLES, read_meta, write_meta
from dd_agents.structure.outline import Outline

# The index holds no text, so a row can leave it only by being given again: `derived.keys` is kept for that.
# The workers fold the text, so the writer needs only the cheapest tokenizer. A reading's passages have ids in a row.
_SCHEMA = (
    """CREATE TABLE derived (content_id INTEGER PRIMARY KEY,
        first_id INTEGER NOT NULL, count INTEGER NOT NULL, profile BLOB NOT NULL, keys BLOB NOT NULL)""",
    "CREATE TABLE outlines (content_id INTEGER PRIMARY KEY, outline BLOB NOT NULL)",
    facts.SCHEMA,
    "CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, words TEXT NOT NULL, passage BLOB NOT NULL)",
    "CREATE VIRTUAL TABLE passage_index USING fts5(words, keys, content='', columnsize=0, tokenize='ascii')",
    *topics.SCHEMA,
)
_WHOLE, _BEGUN = "derived", "deriving"  # keys of `meta`, whose value is a version
_FASTEST_COMPRESSION = 1

_encode = msgspec.msgpack.encode
_decode_outline = msgspec.msgpack.Decoder(Outline).decode
_decode_profile = msgspec.msgpack.Decoder(Profile).decode
_decode_passage = msgspec.msgpack.Decoder(StoredPassage).decode
_decode_keys = msgspec.msgpack.Decoder(list[str]).decode


def pack(
    outline: Outline, passages: list[IndexedPassage], profile: Profile, scored: topics.Topics, found: bytes
) -> Derived:
    keys = zlib.compress(_encode([one.keys for one in passages]), _FASTEST_COMPRESSION)
    rows = [(one.words, _encode(one.passage)) for one in passages]
    return Derived(_encode(outline), _encode(profile), rows, keys, scored, found)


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
    (last_id,) = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone() or (0,)
    ids = range(last_id + 1, last_id + 1 + len(derived.passages))
    connection.execute(
        "INSERT INTO derived VALUES (?, ?, ?, ?, ?)", (content_id, ids.start, len(ids), derived.profile, derived.keys)
    )
    connection.execute("INSERT INTO outlines VALUES (?, ?)", (content_id, derived.outline))
    connection.execute("INSERT INTO facts VALUES (?, ?)", (content_id, derived.facts))
    rows = ((passage_id, *row) for passage_id, row in zip(ids, derived.passages, strict=True))
    connection.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
    entries = _index_entries(ids, (words for words, _ in derived.passages), derived.keys)
    connection.executemany("INSERT INTO passage_index(rowid, words, keys) VALUES (?, ?, ?)", entries)
    topics.add(connection, content_id, ids, derived.topics)


def remove(connection: sqlite3.Connection, content_id: int) -> None:
    select = "SELECT first_id, count, keys FROM derived WHERE content_id = ?"
    for first_id, count, keys in connection.execute(select, (content_id,)).fetchall():
        ids = range(first_id, first_id + count)
        own = "FROM passages WHERE id >= ? AND id < ?"
        words = [row[0] for row in connection.execute(f"SELECT words {own} ORDER BY id", (ids.start, ids.stop))]
        connection.executemany(
            "INSERT INTO passage_index(passage_index, rowid, words, keys) VALUES ('delete', ?, ?, ?)",
            _index_entries(ids, words, keys),
        )
        connection.execute(f"DELETE {own}", (ids.start, ids.stop))
        topics.remove(connection, content_id, ids)
    for table in ("derived", "outlines", "facts"):
        connection.execute(f"DELETE FROM {table} WHERE content_id = ?", (content_id,))


def read_outline(connection: sqlite3.Connection, content_id: int | None) -> Outline:
    row = connection.execute("SELECT outline FROM outlines WHERE content_id = ?", (content_id,)).fetchone()
    return _decode_outline(row[0]) if row else Outline()


def purge(connection: sqlite3.Connection) -> None:
    """Rewrite the index without the terms that `remove` only marks. VACUUM then frees the file."""
    connection.execute("INSERT INTO passage_index(passage_index) VALUES ('optimize')")


def matches(connection: sqlite3.Connection, expression: str, ids: range, limit: int) -> str:
    """The first of these passages that match an FTS5 expression, as their ids with commas between them.

    One text is many times faster to hand over than a row for each.
    """
    (found,) = connection.execute(
        """SELECT group_concat(id) FROM (SELECT rowid AS id FROM passage_index
        WHERE passage_index MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid LIMIT ?)""",
        (expression, ids.start, ids.stop, limit),
    ).fetchone()
    return found or ""


def read_profiles(connection: sqlite3.Connection, content_ids: list[int]) -> dict[int, Profile]:
    select = "SELECT content_id, profile FROM derived WHERE content_id IN (SELECT value FROM json_each(?))"
    return {key: _decode_profile(profile) for key, profile in connection.execute(select, (json.dumps(content_ids),))}


def read_passages(connection: sqlite3.Connection, ids: list[int]) -> dict[int, tuple[str, StoredPassage]]:
    """The words and the record of each that is still stored."""
    select = "SELECT id, words, passage FROM passages WHERE id IN (SELECT value FROM json_each(?))"
    rows = connection.execute(select, (json.dumps(ids),))
    return {passage_id: (words, _decode_passage(passage)) for passage_id, words, passage in rows}


def _index_entries(ids: range, words: Iterable[str], keys: bytes) -> Iterable[tuple[int, str, str]]:
    return zip(ids, words, _decode_keys(zlib.decompress(keys)), strict=True)
