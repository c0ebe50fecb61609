"""The room's index a part at a time, and the omissions that touch a passage."""

from typing import TypedDict

from dd_agents.facts.omissions import describe
from dd_agents.facts.record import decode_facts
from dd_agents.facts.rows import IndexRow, index_row, of_party
from dd_agents.store.facts import read_facts
from dd_agents.structure.outline import Position
from dd_agents.tools.document_cache import Shelf

_MOST_DOCUMENTS = 100  # more than fit in a reply, unless they have few facts


class RoomIndex(TypedDict):
    total: int
    documents: list[IndexRow]
    next_offset: int | None


def room_index(shelf: Shelf, path: str | None, party: str | None, offset: int) -> RoomIndex:
    catalog = shelf.catalog
    paths = of_party(catalog.facts, [entry.path for entry in catalog.scope(path).entries], party)
    stop = offset + _MOST_DOCUMENTS
    rows = [index_row(catalog.facts, one) for one in paths[offset:stop]]
    return RoomIndex(total=len(paths), documents=rows, next_offset=stop if stop < len(paths) else None)


def omissions_within(shelf: Shelf, path: str, content_id: int | None, start: Position, end: Position) -> list[str]:
    """What is withheld from this stretch of a document, or named in it and not there."""
    record = read_facts(shelf.store.connection, content_id)
    touching = [one for one in decode_facts(record).omissions if one.touches(start, end)] if record else []
    # Whether an attachment is elsewhere takes the whole room's facts, which most passages do not need.
    if any(one.code != "redacted" for one in touching):
        touching = [one for one in touching if shelf.catalog.facts.stands(path, one)]
    return [describe(one) for one in touching]
