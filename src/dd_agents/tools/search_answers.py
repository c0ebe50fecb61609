"""What the search tools return."""

from typing import Literal, TypedDict

from dd_agents.citations.answers import GapNote, InClause
from dd_agents.model import Layer


class Hit(InClause):
    source_path: str
    page_number: int  # where the matching words are
    label: str
    match: Literal["exact", "related"]  # whether it has all that the query asks for
    heading: str | None  # the innermost under which it stands
    text: str  # the passage, which verifies as it stands
    snippet: str  # the matching words with a few around them, which verifies too
    layer: Layer
    method: str
    doubtful: bool
    source_changed: bool | None
    omissions: list[str]  # what is redacted or blank in the passage, or named in it and not in the room
    copies: int  # how many other paths have the same bytes
    also_in: list[str]  # the first of those


class ExactCount(TypedDict):
    passages: int
    documents: int  # each copy of a file counts
    at_least: bool  # there were too many to count them all


class Named(TypedDict):
    documents: int
    paths: list[str]  # the first few


class Unread(TypedDict):
    documents: int  # that were not read in full. `get_coverage` lists their gaps.
    gaps: list[GapNote]  # only where one document was searched


class SearchResults(TypedDict):
    query: str
    understood: str  # what an exact hit must have, and what else was looked for
    exact: ExactCount
    hits: list[Hit]
    next_offset: int | None
    named: Named  # documents whose file and folder names have what the query asks for
    note: str | None
    unread: Unread


class FileMatch(InClause):
    page_number: int
    label: str
    matched_text: str
    snippet: str
    layer: Layer
    method: str
    doubtful: bool


class FileMatches(TypedDict):
    source_path: str
    query: str
    total_matches: int
    matches: list[FileMatch]
    next_offset: int | None
    note: str | None
    gaps: list[GapNote]
    source_changed: bool | None
