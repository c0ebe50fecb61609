"""What the tools for clause topics return."""

from typing import Literal, NotRequired, TypedDict

from dd_agents.tools.search_answers import Hit

Status = Literal["found", "not_found", "unknown"]


class ClauseHit(Hit):
    strength: Literal["strong", "weak"]


class ClauseHits(TypedDict):
    topic: str  # as it was understood
    about: str
    languages: list[str]  # in which it was looked for
    passages: int  # that seem to be on the topic
    documents: int  # that have any. Each copy of a file counts.
    hits: list[ClauseHit]
    next_offset: int | None
    note: str
    unread_documents: int  # that were not read in full


class BriefPassage(TypedDict):
    text: str  # the sentence that speaks most of the topic, which verifies as it stands
    page_number: int
    label: str
    strength: Literal["strong", "weak"]


class BriefCell(TypedDict):
    source_path: str
    topic: str
    status: Status
    passages: list[BriefPassage]
    reason: NotRequired[str]  # why it is unknown
    omissions: NotRequired[list[str]]  # what the seller withheld from the passages, or where there are none, at all
    more_passages: NotRequired[int]


class ClauseCells(TypedDict):
    contracts: int
    other_documents: int  # in scope, that were not taken for contracts
    counts: dict[str, dict[Status, int]]  # of contracts, by topic
    cells: list[BriefCell]
    next_offset: int | None
    note: str
