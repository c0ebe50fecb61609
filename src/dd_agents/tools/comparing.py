"""The edits between two documents of the room."""

from typing import Any, TypedDict

import msgspec

from dd_agents.errors import UsageError
from dd_agents.store.comparison import Comparison, compare_readings
from dd_agents.tools.document_cache import Shelf

_MOST_EDITS = 100  # about as many short ones as fit in a reply


class Edits(TypedDict):
    total: int
    note: str | None
    edits: list[dict[str, Any]]
    next_offset: int | None


def compare(shelf: Shelf, old_path: str, new_path: str) -> Comparison:
    found = compare_readings(shelf.store, shelf.find(old_path)[1], shelf.find(new_path)[1])
    if found.edits is None:
        raise UsageError(found.note or "Neither has text of its own. Name the files inside them.")
    return found


def edits_from(found: Comparison, offset: int) -> Edits:
    edits, stop = found.edits or [], offset + _MOST_EDITS
    shown = msgspec.to_builtins(edits[offset:stop])
    return Edits(total=len(edits), note=found.note, edits=shown, next_offset=stop if stop < len(edits) else None)
