"""Which documents count as contracts."""

from typing import Literal

from dd_agents.search.catalog import Entry
from dd_agents.store.topics import Nature

Standing = Literal["contract", "perhaps", "other"]

_FEWEST_WORDS = 200  # With fewer, a document that has gaps has not shown what it is.
_NEVER_CONTRACTS = ("audio_or_video", "forgotten", "member_unread", "formula_without_result", "unread_content")
_NO_PROSE = ("xlsx", "xls", "xlsb", "ods", "pptx", "ppt", "odp")


def standing_of(entry: Entry, nature: Nature) -> Standing:
    """`perhaps` is a file that could not be read far enough to tell, which must not drop out of a list unseen."""
    if nature.is_contract:
        return "contract"
    if entry.status == "complete":
        return "other"
    document = entry.document
    gaps = [gap for gap in document.gaps if gap.code not in _NEVER_CONTRACTS]
    is_opening_unread = any(1 in gap.pages for gap in gaps)
    is_unread = gaps and (nature.words < _FEWEST_WORDS or is_opening_unread)
    return "perhaps" if is_unread and document.format not in _NO_PROSE else "other"
