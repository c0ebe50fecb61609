"""The tables that are worked out from stored pages. Code of another version drops them and fills them again."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import msgspec

from dd_agents.store import facts, pieces, topics
from dd_agents.store.records import Derived, DerivedPiece, IndexedPassage, Profile, StoredPassage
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
    *pieces.DERIVED_SCHEMA,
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
    return Derived(_encode(outline), _encode(profile), *pack_passages(passages), scored, found)


def pack_passages(passages: list[IndexedPassage]) -> tuple[list[tuple[str, bytes]], bytes]:
    keys = zlib.compress(_encode([one.keys for one in passages]), _FASTEST_COMPRESSION)
    return [(one.words, _encode(one.passage)) for one in passages], keys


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


def add(connection: sqlite3.Connection, content_id: int, derived: Derived, more: Iterable[DerivedPiece] = ()) -> None:
    """The passages of the pieces of long sheets come after all the others."""
    (last_id,) = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone() or (0,)
    ids = last = _add_passages(connection, last_id + 1, derived.passages, derived.keys)
    profiles = [_decode_profile(derived.profile)]
    filters = pieces.FilterWriter(connection, content_id)
    for piece in more:
        last = _add_passages(connection, last.stop, piece.passages, piece.keys)
        key = content_id, piece.number, piece.first_block
        note = last.start, len(last), piece.markdown_chars, piece.rows
        connection.execute("INSERT INTO piece_notes VALUES (?, ?, ?, ?, ?, ?, ?)", (*key, *note))
        connection.execute("INSERT INTO piece_texts VALUES (?, ?, ?, ?, ?)", (*key, piece.letters, piece.keys))
        filters.add(piece.filter)
        profiles.append(piece.profile)
    filters.flush()
    years = Counter(one.year for one in profiles if one.year)
    profile = Profile(
        b"".join([one.lengths for one in profiles]),
        b"".join([one.traits for one in profiles]),
        max(years, key=years.__getitem__, default=None),
    )
    row = content_id, ids.start, last.stop - ids.start, _encode(profile), derived.keys
    connection.execute("INSERT INTO derived VALUES (?, ?, ?, ?, ?)", row)
    connection.execute("INSERT INTO outlines VALUES (?, ?)", (content_id, derived.outline))
    connection.execute("INSERT INTO facts VALUES (?, ?)", (content_id, derived.facts))
    topics.add(connection, content_id, ids, derived.topics)


def _add_passages(
    connection: sqlite3.Connection, first_id: int, passages: list[tuple[str, bytes]], keys: bytes
) -> range:
    ids = range(first_id, first_id + len(passages))
    rows = ((passage_id, *row) for passage_id, row in zip(ids, passages, strict=True))
    connection.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
    entries = zip(ids, (words for words, _ in passages), _unpacked(keys), strict=True)
    connection.executemany("INSERT INTO passage_index(rowid, words, keys) VALUES (?, ?, ?)", entries)
    return ids


def remove(connection: sqlite3.Connection, content_id: int) -> None:
    select = "SELECT first_id, count, keys FROM derived WHERE content_id = ?"
    for first_id, count, own_keys in connection.execute(select, (content_id,)).fetchall():
        ids = range(first_id, first_id + count)
        own = "FROM passages WHERE id >= ? AND id < ?"
        words = (row[0] for row in connection.execute(f"SELECT words {own} ORDER BY id", (ids.start, ids.stop)))
        of_pieces = "SELECT keys FROM piece_texts WHERE content_id = ? ORDER BY number, first_block"
        packed = chain([own_keys], (row[0] for row in connection.execute(of_pieces, (content_id,))))
        connection.executemany(
            "INSERT INTO passage_index(passage_index, rowid, words, keys) VALUES ('delete', ?, ?, ?)",
            zip(ids, words, chain.from_iterable(map(_unpacked, packed)), strict=True),
        )
        connection.execute(f"DELETE {own}", (ids.start, ids.stop))
        topics.remove(connection, content_id, ids)
    for table in ("derived", "outlines", "facts", "piece_notes", "piece_texts", "piece_filters"):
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


def _unpacked(keys: bytes) -> list[str]:
    return _decode_keys(zlib.decompress(keys))
