"""Which documents count as contracts."""

from typing import Literal

from dd_agents.facts.record import AGREEMENTS, Kind
from dd_agents.search.catalog import Entry
from dd_agents.store.topics import Nature

Standing = Literal["contract", "perhaps", "other"]
TELLING_TOPICS = ("governing law", "assignment")  # a document with a strong find on each is taken to hold a contract

_FEWEST_WORDS = 200  # With fewer, a document has not shown what it is.
_MAY_HOLD_A_CONTRACT = (None, "letter", "mail", "report", "power of attorney")
_HIDING_NO_CONTRACT = ("audio_or_video", "forgotten", "member_unread", "formula_without_result", "unread_content")
_NO_PROSE = ("xlsx", "xls", "xlsb", "ods", "pptx", "ppt", "odp")


def standing_of(entry: Entry, kind: Kind | None, nature: Nature, has_clauses: bool) -> Standing:
    """`has_clauses` says that it has such as only contracts have, as a filing or a letter does that encloses one.

    `perhaps` is a file that could not be read far enough to tell, which must not drop out of a list unseen.
    """
    if kind in AGREEMENTS or (kind in _MAY_HOLD_A_CONTRACT and (nature.is_contractual or has_clauses)):
        return "contract"
    if kind is None and nature.languages[:1] == ["other"] and nature.words >= _FEWEST_WORDS:
        return "perhaps"
    if kind or entry.status == "complete":
        return "other"
    document = entry.document
    gaps = [gap for gap in document.gaps if gap.code not in _HIDING_NO_CONTRACT]
    is_unread = gaps and (nature.words < _FEWEST_WORDS or any(1 in gap.pages for gap in gaps))
    return "perhaps" if is_unread and document.format not in _NO_PROSE else "other"
