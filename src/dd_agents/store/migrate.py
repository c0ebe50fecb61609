"""Bringing a store of an earlier release to the current format, with nothing lost."""

import re
import sqlite3

import msgspec

from dd_agents.model.packing import pack
from dd_agents.model.pieces import LONG_SHEET_CHARS, cut, is_long_sheet, shell_of
from dd_agents.store import pieces
from dd_agents.store.records import decode_page
from dd_agents.store.schema import FORMAT_VERSION, PIECES, RECOGNISED, format_of

# What format 1 put after a block's clause path, or in its stead.
_OWN_PLACE = re.compile(
    r"(?:table|line) \d+|(?:footnote|endnote)(?: \S+)?|(?:[a-z -]+ )?(?:header|footer)"
    r"|text box|chart|diagram|picture|object|embedded file|merged cell|resolved|other version of the body"
)
# Format 1 gives `eng`, its default, where no language was named. That must not be remembered as the user's choice.
_DEFAULT_LANGUAGES = """
UPDATE meta SET value = replace(value, '"ocr_languages":["eng"]', '"ocr_languages":["auto"]') WHERE key = 'settings';
"""


def migrate(connection: sqlite3.Connection) -> None:
    """Each step is one transaction, so an interruption leaves a whole store of some format.

    A new field of a record needs no step, since the records that lack it take its default.
    """
    for version in range(format_of(connection), FORMAT_VERSION):
        with connection:
            connection.execute("BEGIN")
            _STEPS[version](connection)
            connection.execute(f"PRAGMA user_version = {version + 1}")


def _from_format_1(connection: sqlite3.Connection) -> None:
    """OCR results get a table, long sheets are cut up, and clause paths leave the blocks, since they are derived."""
    connection.execute(RECOGNISED)
    connection.execute(PIECES)
    _cut_long_sheets(connection)
    connection.execute("DELETE FROM parts")  # unfinished work of the old readers, which today's would not take up
    connection.execute(_DEFAULT_LANGUAGES)
    connection.create_function("without_clause_paths", 1, _without_clause_paths)
    connection.execute("UPDATE pages SET data = without_clause_paths(data)")


def _cut_long_sheets(connection: sqlite3.Connection) -> None:
    long = connection.execute("SELECT id, content_id FROM pages WHERE length(data) > ?", (LONG_SHEET_CHARS,))
    for page_id, content_id in long.fetchall():
        page = decode_page(connection.execute("SELECT data FROM pages WHERE id = ?", (page_id,)).fetchone()[0])
        if is_long_sheet(page):
            pieces.add(connection, content_id, pieces.stored(page, cut(page)))
            connection.execute("UPDATE pages SET data = ? WHERE id = ?", (pack(shell_of(page)), page_id))


def _without_clause_paths(data: bytes) -> bytes:
    page = msgspec.msgpack.decode(data)
    if page["kind"] not in ("page", "section"):
        return data
    for block in page["blocks"]:
        steps = (block["place"] or "").split(" > ")
        is_mail_header = block["text"].startswith(f"{block['place']}: ") and steps[0].isalpha() and not block["level"]
        if not is_mail_header:
            block["place"] = " > ".join(filter(_OWN_PLACE.fullmatch, steps)) or None
    return msgspec.msgpack.encode(page)


_STEPS = {1: _from_format_1}
