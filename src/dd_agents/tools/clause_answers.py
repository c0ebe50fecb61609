"""What the outline, clause and definition tools return."""

from typing import TypedDict

from dd_agents.citations.answers import GapNote


class OutlineEntry(TypedDict):
    clause: str | None  # None for a part, and for a heading without a number
    part: str | None
    heading: str | None
    page_number: int
    level: int  # from 1


class DocumentOutline(TypedDict):
    source_path: str
    clauses: list[OutlineEntry]
    total: int
    next_offset: int | None
    gaps: list[GapNote]
    source_changed: bool | None


class Excerpt(TypedDict):
    clause: str | None
    part: str | None
    label: str
    page_number: int
    text: str  # verifies as it stands; empty where the reply had no room for it
    is_whole: bool


class DefinedTerm(Excerpt):
    term: str


class ReferredClause(Excerpt):
    mention: str  # as the clause words it
    heading: str | None


class ClauseText(TypedDict):
    source_path: str
    clause: str | None
    part: str | None
    heading: str | None
    label: str
    page_number: int
    end_page_number: int
    lead_in: str | None  # the words of the clauses above that lead into this one
    text: str
    next_offset: int | None
    doubtful: bool
    omissions: list[str]  # what is redacted or blank in it, or named in it and not in the room
    definitions: list[DefinedTerm]  # of the terms in `text`
    references: list[ReferredClause]
    external_references: list[str]  # to laws and other agreements
    unresolved_references: list[str]  # to clauses and attachments that were not found in the document
    referred_to_by: list[Excerpt]  # the sentences that mention it or a part of it
    note: str | None
    gaps: list[GapNote]
    source_changed: bool | None


class TermDefinitions(TypedDict):
    source_path: str
    term: str
    definitions: list[DefinedTerm]
    note: str | None
    gaps: list[GapNote]
    source_changed: bool | None
