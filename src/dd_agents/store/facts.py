"""The derived table of each reading's facts."""

import sqlite3

from dd_agents.model import Document
from dd_agents.store.records import decode_document

SCHEMA = "CREATE TABLE facts (content_id INTEGER PRIMARY KEY, facts BLOB NOT NULL)"


def read_facts(connection: sqlite3.Connection, content_id: int | None) -> bytes | None:
    row = connection.execute("SELECT facts FROM facts WHERE content_id = ?", (content_id,)).fetchone()
    return row[0] if row else None


def read_room_facts(connection: sqlite3.Connection) -> tuple[list[tuple[str, bytes | None]], list[Document]]:
    """Each document's path with its encoded facts, and the documents that have gaps."""
    records = connection.execute("SELECT path, facts FROM entries LEFT JOIN facts USING (content_id) ORDER BY path")
    unfinished = connection.execute("SELECT document FROM entries WHERE status != 'complete'")
    return records.fetchall(), [decode_document(data) for (data,) in unfinished]
