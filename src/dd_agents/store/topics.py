"""The derived tables of clause topics: how passages score, and what kind of text each reading is."""

import sqlite3
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

SCHEMA = (
    """CREATE TABLE topic_scores (passage_id INTEGER, topic TEXT, score REAL NOT NULL,
        start INTEGER NOT NULL, end INTEGER NOT NULL, PRIMARY KEY (passage_id, topic)) WITHOUT ROWID""",
    "CREATE INDEX topic_scores_by_topic ON topic_scores (topic, passage_id, score)",
    "CREATE TABLE natures (content_id INTEGER PRIMARY KEY, nature BLOB NOT NULL)",
)

Language = Literal["English", "German", "other"]


class Scored(NamedTuple):
    topic: str
    passage: int  # its index among those of the reading
    score: float  # from 0 up, the passage is taken to be on the topic
    start: int  # of the sentence that scores so, in the passage's text
    end: int


class Nature(Struct, array_like=True, gc=False):
    languages: list[Language] = []  # in which a fair part of it is written
    is_contractual: bool = False  # it is worded as contracts are
    words: int = 0


class Topics(NamedTuple):
    """Of one reading."""

    nature: Nature
    scores: list[Scored]


_decode_nature = msgspec.msgpack.Decoder(Nature).decode


def add(connection: sqlite3.Connection, content_id: int, ids: range, topics: Topics) -> None:
    """`ids` are those of the reading's passages."""
    connection.execute("INSERT INTO natures VALUES (?, ?)", (content_id, msgspec.msgpack.encode(topics.nature)))
    rows = ((ids[one.passage], one.topic, one.score, one.start, one.end) for one in topics.scores)
    connection.executemany("INSERT INTO topic_scores VALUES (?, ?, ?, ?, ?)", rows)


def remove(connection: sqlite3.Connection, content_id: int, ids: range) -> None:
    connection.execute("DELETE FROM natures WHERE content_id = ?", (content_id,))
    connection.execute("DELETE FROM topic_scores WHERE passage_id >= ? AND passage_id < ?", (ids.start, ids.stop))


def read_natures(connection: sqlite3.Connection) -> dict[int, Nature]:
    return {key: _decode_nature(nature) for key, nature in connection.execute("SELECT content_id, nature FROM natures")}


def read_scores(connection: sqlite3.Connection, topic: str, ids: range) -> str:
    """Ids and scores by turns, with commas between them. One text is many times faster to hand over than rows."""
    (found,) = connection.execute(
        """SELECT group_concat(passage_id || ',' || CAST(round(100 * score) AS INTEGER)) FROM topic_scores
        WHERE topic = ? AND passage_id >= ? AND passage_id < ?""",
        (topic, ids.start, ids.stop),
    ).fetchone()
    return found or ""


def read_sentence(connection: sqlite3.Connection, topic: str, passage_id: int) -> tuple[int, int] | None:
    select = "SELECT start, end FROM topic_scores WHERE passage_id = ? AND topic = ?"
    sentence: tuple[int, int] | None = connection.execute(select, (passage_id, topic)).fetchone()
    return sentence
