"""The room's index in replies of bounded size, and the omissions that touch a passage."""

from typing import TypedDict

from dd_agents.facts.omissions import describe
from dd_agents.facts.record import decode_facts
from dd_agents.facts.rows import IndexRow, index_row, of_party
from dd_agents.store.facts import read_facts
from dd_agents.structure.outline import Position
from dd_agents.tools.budget import REPLY_BYTES, size_of
from dd_agents.tools.document_cache import Shelf

_OWN_BYTES = 100  # of a reply, beside its documents
_MOST_LISTED = 20  # of one document's omissions and versions, where they would not fit in a reply


class RoomIndex(TypedDict):
    total: int
    documents: list[IndexRow]
    next_offset: int | None


def room_index(shelf: Shelf, path: str | None, party: str | None, offset: int) -> RoomIndex:
    catalog = shelf.catalog
    paths = of_party(catalog.facts, [entry.path for entry in catalog.scope(path).entries], party)
    answer, room = RoomIndex(total=len(paths), documents=[], next_offset=None), REPLY_BYTES - _OWN_BYTES
    for number in range(offset, len(paths)):
        row = _fitted(index_row(catalog.facts, paths[number]))
        if (room := room - size_of(row) - 1) < 0 and answer["documents"]:
            answer["next_offset"] = number
            break
        answer["documents"].append(row)
    return answer


def _fitted(row: IndexRow) -> IndexRow:
    if size_of(row) > REPLY_BYTES - _OWN_BYTES:
        counts = f"It has {len(row['omissions'])} omissions and {len(row['versions'])} other versions."
        row["note"] = " ".join(filter(None, [row["note"], counts, "`dd-agents index` lists them all."]))
        row["omissions"], row["versions"] = row["omissions"][:_MOST_LISTED], row["versions"][:_MOST_LISTED]
    return row


def omissions_within(shelf: Shelf, path: str, content_id: int | None, start: Position, end: Position) -> list[str]:
    """What is withheld from this stretch of a document, or named in it and not there."""
    record = read_facts(shelf.store.connection, content_id)
    touching = [one for one in decode_facts(record).omissions if one.touches(start, end)] if record else []
    # Whether an attachment is elsewhere takes the whole room's facts, which most passages do not need.
    if any(one.code != "redacted" for one in touching):
        touching = [one for one in touching if shelf.catalog.facts.stands(path, one)]
    return [describe(one) for one in touching]
