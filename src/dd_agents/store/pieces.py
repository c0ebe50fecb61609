"""The pieces of long sheets, and what is derived from each so that the right one is found without reading it."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dd_agents.model import Page
from dd_agents.model.packing import pack
from dd_agents.model.pieces import SheetPiece, decode_piece
from dd_agents.model.streamed import ANY_BLOCK

DERIVED_SCHEMA = (
    """CREATE TABLE piece_notes (content_id INTEGER, number INTEGER, first_block INTEGER,
        first_id INTEGER NOT NULL, count INTEGER NOT NULL, markdown_chars INTEGER NOT NULL, rows BLOB NOT NULL,
        PRIMARY KEY (content_id, number, first_block)) WITHOUT ROWID""",
    """CREATE TABLE piece_texts (content_id INTEGER, number INTEGER, first_block INTEGER,
        letters BLOB NOT NULL, keys BLOB NOT NULL, PRIMARY KEY (content_id, number, first_block))""",
    """CREATE TABLE piece_filters (content_id INTEGER, number INTEGER, first_block INTEGER,
        bits BLOB NOT NULL, PRIMARY KEY (content_id, number, first_block))""",
)


class StoredPiece(Struct, array_like=True, gc=False):
    number: int  # of the page
    first_block: int
    data: bytes


class PieceKey(NamedTuple):
    """Keys sort as the pieces stand in the document."""

    number: int
    first_block: int


class RowSpan(NamedTuple):
    """The rows of a table that a piece holds."""

    table: int
    first: int
    stop: int


class PieceNote(NamedTuple):
    key: PieceKey
    passage_ids: range
    markdown_chars: int
    packed_rows: bytes

    @property
    def rows(self) -> list[RowSpan]:
        return _decode_spans(self.packed_rows)


_decode_spans = msgspec.msgpack.Decoder(list[RowSpan]).decode


def stored(sheet: Page, pieces: Iterable[SheetPiece]) -> Iterator[StoredPiece]:
    return (StoredPiece(sheet.number, piece.first_block, pack(piece)) for piece in pieces)


def add(connection: sqlite3.Connection, content_id: int, pieces: Iterable[StoredPiece]) -> None:
    rows = ((content_id, piece.number, piece.first_block, piece.data) for piece in pieces)
    connection.executemany("INSERT INTO pieces VALUES (?, ?, ?, ?)", rows)


def read_all(connection: sqlite3.Connection, content_id: int | None, number: int, *blocks: int) -> Iterator[SheetPiece]:
    """One at a time, and none for a page that is stored whole. `blocks` bound those that they start with."""
    rows = connection.execute(
        "SELECT data FROM pieces WHERE content_id = ? AND number = ? AND first_block BETWEEN ? AND ?"
        " ORDER BY first_block",
        (content_id, number, *(blocks or ANY_BLOCK)),
    )
    return (decode_piece(data) for (data,) in rows)


def read_holding(
    connection: sqlite3.Connection, content_id: int | None, number: int, blocks: Iterable[int]
) -> list[SheetPiece]:
    """Those that hold these blocks, in order and each once."""
    select = "SELECT max(first_block) FROM pieces WHERE content_id = ? AND number = ? AND first_block <= ?"
    starts = {connection.execute(select, (content_id, number, block)).fetchone()[0] for block in blocks} - {None}
    return [piece for start in sorted(starts) for piece in read_all(connection, content_id, number, start, start)]


def read_notes(connection: sqlite3.Connection, content_id: int | None) -> list[PieceNote]:
    rows = connection.execute(
        """SELECT number, first_block, first_id, count, markdown_chars, rows FROM piece_notes
        WHERE content_id = ? ORDER BY number, first_block""",
        (content_id,),
    )
    return [
        PieceNote(PieceKey(number, block), range(first, first + count), chars, spans)
        for number, block, first, count, chars, spans in rows
    ]


def read_filters(connection: sqlite3.Connection, content_id: int | None) -> Iterator[tuple[int, int, bytes]]:
    """Each piece's key and its filter, in order."""
    select = "SELECT number, first_block, bits FROM piece_filters WHERE content_id = ? ORDER BY number, first_block"
    return connection.execute(select, (content_id,))


def read_letters(connection: sqlite3.Connection, content_id: int | None, key: PieceKey) -> bytes:
    select = "SELECT letters FROM piece_texts WHERE content_id = ? AND number = ? AND first_block = ?"
    row = connection.execute(select, (content_id, *key)).fetchone()
    return row[0] if row else b""
