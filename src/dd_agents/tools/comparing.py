"""The edits between two documents of the room."""

from typing import Any, TypedDict

import msgspec

from dd_agents.citations.answers import clip
from dd_agents.errors import UsageError
from dd_agents.store.comparison import Comparison, compare_readings
from dd_agents.tools.budget import REPLY_BYTES, size_of
from dd_agents.tools.document_cache import Shelf

_OWN_BYTES = 400  # of a reply, beside its edits
_LONGEST_EDIT = 2_500  # characters of either side, so that one edit fits in a reply in any script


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
    edits = found.edits or []
    answer, room = Edits(total=len(edits), note=found.note, edits=[], next_offset=None), REPLY_BYTES - _OWN_BYTES
    for number, edit in enumerate(edits[offset:], offset):
        clipped = {"old": clip(edit.old, _LONGEST_EDIT), "new": clip(edit.new, _LONGEST_EDIT)}
        plain = msgspec.to_builtins(edit) | clipped
        if (room := room - size_of(plain) - 1) < 0 and answer["edits"]:
            answer["next_offset"] = number
            break
        answer["edits"].append(plain)
    return answer
