"""The full-text index: one row for each stored page, whose rowid is the page's id."""

import re
import sqlite3
from collections.abc import Iterable

from dd_agents.model import Block, Page
from dd_agents.search.terms import closed_compounds, fold

# Contentless, since the pages hold the text. The workers fold it, so the writer needs only the cheapest tokenizer.
SCHEMA = """
CREATE VIRTUAL TABLE IF NOT EXISTS page_index USING fts5(headings, text, content='', tokenize='ascii');
"""

_COLUMN_BREAK = "\n"
_RUN_IN_HEADING = re.compile(r"\S{1,12}\s+([^\sa-z][^.:;]{2,60})[.:]")


def entry(page: Page) -> str:
    """What `add` needs for a page. It is computed in the worker that read the page."""
    headings = fold(" ".join(filter(None, map(_heading, page.blocks))))
    text = fold(page.text)
    return " ".join([headings.replace(_COLUMN_BREAK, " ") + _COLUMN_BREAK, text, *closed_compounds(text)])


def add(connection: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> None:
    """Index pages, given as their id and their `entry`."""
    connection.executemany(
        "INSERT INTO page_index(rowid, headings, text) VALUES (?, ?, ?)",
        ((page_id, *text.split(_COLUMN_BREAK, 1)) for page_id, text in rows),
    )


def remove(connection: sqlite3.Connection, rows: Iterable[tuple[int, Page]]) -> None:
    """Take pages out. Each must be exactly the page whose `entry` was added under that id."""
    connection.executemany(
        "INSERT INTO page_index(page_index, rowid, headings, text) VALUES ('delete', ?, ?, ?)",
        ((page_id, *entry(page).split(_COLUMN_BREAK, 1)) for page_id, page in rows),
    )


def purge(connection: sqlite3.Connection) -> None:
    """Rewrite the index without the terms of removed pages, which `remove` only marks. VACUUM then frees the file."""
    connection.execute("INSERT INTO page_index(page_index) VALUES ('optimize')")


def _heading(block: Block) -> str | None:
    if block.layer != "body":
        return None
    if block.kind == "heading":
        return block.text
    caption = _RUN_IN_HEADING.match(block.text) if block.kind == "list_item" else None
    return caption[1] if caption else None
