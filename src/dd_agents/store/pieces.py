"""The pieces of long sheets, and what is derived from each so that the right one is found without reading it."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import compress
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
    """CREATE TABLE piece_filters (content_id INTEGER, first_piece INTEGER, first_byte INTEGER,
        stripe BLOB NOT NULL, PRIMARY KEY (content_id, first_piece, first_byte))""",
)
# A stripe has the same few bytes of many pieces' filters, so that testing a bit does not mean reading them all.
_PIECES_A_STRIPE, _STRIPE_BYTES = 250, 16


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


class FilterWriter:
    """Takes the filters of a reading's pieces, in order."""

    def __init__(self, connection: sqlite3.Connection, content_id: int) -> None:
        self._connection, self._content_id = connection, content_id
        self._written = 0
        self._waiting: list[bytes] = []

    def add(self, bits: bytes) -> None:
        self._waiting.append(bits)
        if len(self._waiting) == _PIECES_A_STRIPE:
            self.flush()

    def flush(self) -> None:
        filters, self._waiting = self._waiting, []
        for start in range(0, len(filters[0]) if filters else 0, _STRIPE_BYTES):
            stripe = b"".join([bits[start : start + _STRIPE_BYTES] for bits in filters])
            row = self._content_id, self._written, start, stripe
            self._connection.execute("INSERT INTO piece_filters VALUES (?, ?, ?, ?)", row)
        self._written += len(filters)


def with_bits(connection: sqlite3.Connection, content_id: int | None, count: int, places: list[int]) -> list[int]:
    """Which of a reading's `count` pieces have all these bits set in their filters."""
    select = "SELECT stripe FROM piece_filters WHERE content_id = ? AND first_piece = ? AND first_byte = ?"
    found: list[int] = []
    for first in range(0, count, _PIECES_A_STRIPE):
        group = range(first, min(first + _PIECES_A_STRIPE, count))
        passing = int.from_bytes(b"\1" * len(group))  # a byte for each piece
        for place in places:
            byte, bit = divmod(place, 8)
            (stripe,) = connection.execute(select, (content_id, first, byte - byte % _STRIPE_BYTES)).fetchone()
            passing &= int.from_bytes(stripe[byte % _STRIPE_BYTES :: _STRIPE_BYTES]) >> bit
            if not passing:
                break
        found += compress(group, passing.to_bytes(len(group)))
    return found


def has_as_typed(connection: sqlite3.Connection, content_id: int | None, key: PieceKey, text: str) -> bool:
    select = "SELECT data FROM pieces WHERE content_id = ? AND number = ? AND first_block = ?"
    return text.encode(errors="replace") in connection.execute(select, (content_id, *key)).fetchone()[0]


def read_letters(connection: sqlite3.Connection, content_id: int | None, key: PieceKey) -> bytes:
    select = "SELECT letters FROM piece_texts WHERE content_id = ? AND number = ? AND first_block = ?"
    row = connection.execute(select, (content_id, *key)).fetchone()
    return row[0] if row else b""
