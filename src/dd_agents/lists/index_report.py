"""The room's index as people read it: the documents by family, what was left out, and the quote for each fact."""

from collections.abc import Iterator, Sequence
from typing import cast

from dd_agents.facts.omissions import OMISSIONS
from dd_agents.facts.rows import IndexRow, Quoted
from dd_agents.lists.report import REVIEWER_NOTE, Column, Field, Grid, Report
from dd_agents.model import name_pages
from dd_agents.model.ordering import natural_order

_DOCUMENT = Column("Document", 34)
_FACT_COLUMNS = (
    Column("Kind", 12),
    Column("Title", 28),
    Column("Parties", 30),
    Column("Date", 13),
    Column("Governing law", 14),
    Column("Signed", 9),
    Column("Family", 28),
    Column("Left out or unread", 44),
)
_WHERE, _QUOTE = Column("Where", 24), Column("Quote", 90)
_NOTE = (
    "For the deal team, not for the seller. Rules drafted this list, and a fact that they were not sure of is empty. "
    "Each fact rests on a quote: read it before you rely on the fact."
)


def index_report(rows: Sequence[IndexRow], room: str) -> Report:
    rows = in_family_order(rows)
    documents = Grid("Index", [_DOCUMENT, *_FACT_COLUMNS, REVIEWER_NOTE], list(map(_document, rows)))
    omissions = Grid(
        "Omissions",
        [_DOCUMENT, Column("Kind", 22), Column("What is left out", 40), _WHERE, _QUOTE, REVIEWER_NOTE],
        [fields for row in rows for fields in _omissions(row)],
    )
    evidence = Grid(
        "Evidence",
        [_DOCUMENT, Column("Fact", 14), _WHERE, _QUOTE],
        [fields for row in rows for fields in _evidence(row)],
    )
    return Report(f"Index: {room}", [_NOTE], [documents, omissions, evidence])


def in_family_order(rows: Sequence[IndexRow]) -> list[IndexRow]:
    """By path, but with each family together under its main agreement, oldest first."""

    def key(row: IndexRow) -> tuple[list[str | int], bool, bool, str, list[str | int]]:
        path, head = row["source_path"], row["family"] or row["source_path"]
        return natural_order(head), path != head, not row["date"], row["date"] or "", natural_order(path)

    return sorted(rows, key=key)


def relation(row: IndexRow) -> str | None:
    """How the document stands to the main one of its family."""
    if row["amends"]:
        return f"Amends {row['amends']}"
    return f"Version of {row['family']}" if row["family"] not in (None, row["source_path"]) else None


def _document(row: IndexRow) -> list[Field]:
    facts = row["kind"], row["title"], "\n".join(row["parties"] or ()), row["date"], row["governing_law"], row["signed"]
    left_out = "\n".join(filter(None, [*(one["detail"] for one in row["omissions"]), row["note"]]))
    plain = (Field(text or "") for text in (row["source_path"], *facts, relation(row)))
    return [*plain, Field(left_out, "warning" if left_out else "plain")]


def _omissions(row: IndexRow) -> Iterator[list[Field]]:
    for one in row["omissions"]:
        quote = one["evidence"]["quote"] if one["evidence"] else ""
        texts = row["source_path"], OMISSIONS[one["code"]], one["detail"], name_pages(one["pages"]), quote
        yield list(map(Field, texts))


def _evidence(row: IndexRow) -> Iterator[list[Field]]:
    path = row["source_path"]
    for fact, found in row["evidence"].items():
        for one in cast("list[Quoted]", found if isinstance(found, list) else [found]):
            place = one["label"].removeprefix(path).removeprefix(", ")
            yield list(map(Field, (path, fact.replace("_", " ").capitalize(), place, one["quote"])))
