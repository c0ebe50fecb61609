"""A list as its reader sees it, whatever the format. Every text in it may be the seller's."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "marked", "faint", "warning"]


class Quote(NamedTuple):
    place: str
    text: str


class Field(NamedTuple):
    """One cell of a table."""

    text: str = ""
    tone: Tone = "plain"
    quotes: Sequence[Quote] = ()  # shown under the text, where there is room


class Column(NamedTuple):
    title: str
    width: int  # in characters
    is_for_notes: bool = False  # it is empty, for the reader to fill in, and so only in a workbook. It comes last.


class Grid(NamedTuple):
    """A table, whose first column names the row."""

    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Field]]


class Report(NamedTuple):
    title: str
    notes: Sequence[str]  # what the reader must know before relying on it
    grids: Sequence[Grid]  # the main one first


REVIEWER_NOTE = Column("Reviewer's note", 36, is_for_notes=True)
