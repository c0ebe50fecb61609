"""The room's index and the clause table, over the same functions as the commands and the tools."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice

from flask import Response, request

from dd_agents.exports.coverage import room_name
from dd_agents.facts.rows import IndexRow
from dd_agents.lists.clause_report import clause_report
from dd_agents.lists.clauses import ClauseTable
from dd_agents.lists.index_report import in_family_order, index_report, relation
from dd_agents.lists.workbook import write_workbook
from dd_agents.model.ordering import natural_order
from dd_agents.review.addresses import number_argument, text_argument
from dd_agents.review.screens import Stage, workbook

_CONTRACTS = 25  # at a time
_SORTED_BY: dict[str, Callable[[IndexRow], str | None]] = {
    "Document": lambda row: row["source_path"],
    "Kind": lambda row: row["kind"],
    "Parties": lambda row: " ".join(row["parties"] or ()),
    "Date": lambda row: row["date"],
    "Law": lambda row: row["governing_law"],
    "Signed": lambda row: row["signed"],
    "Left out": lambda row: str(len(row["omissions"]) or ""),
}


class ListScreens:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def index(self) -> str:
        rows = self._index_rows()
        return self._stage.render(
            "room_index.html",
            node=self._stage.tree.node(text_argument("path")),
            rows=_sorted(_filtered(rows), text_argument("sort"), bool(text_argument("down"))),
            kinds=Counter(row["kind"] for row in rows if row["kind"]).most_common(),
            lacking=sum(bool(row["omissions"]) for row in rows),
            total=len(rows),
            chosen={name: text_argument(name) for name in ("path", "party", "only", "sort", "down")},
            columns=list(_SORTED_BY),
            relation=relation,
        )

    def index_xlsx(self) -> Response:
        report = index_report(_filtered(self._index_rows()), room_name(self._stage.room.store))
        return workbook(partial(write_workbook, report))

    def clauses(self) -> str:
        table, first = self._clause_table(), number_argument("offset") or 0
        return self._stage.render(
            "clauses.html",
            node=self._stage.tree.node(text_argument("path")),
            table=table,
            rows=list(islice(table.rows(first=first), _CONTRACTS)),
            asked=request.args.getlist("topic"),
            known=sorted({*self._stage.shelf.catalog.topics.topics} - {one.name for one in table.topics.values()}),
            step=_CONTRACTS,
        )

    def clauses_xlsx(self) -> Response:
        return workbook(partial(write_workbook, clause_report(self._clause_table())))

    def _index_rows(self) -> list[IndexRow]:
        return self._stage.tree.index(text_argument("path") or None, text_argument("party").strip() or None)

    def _clause_table(self) -> ClauseTable:
        return self._stage.room.clauses(request.args.getlist("topic") or None, text_argument("path") or None)


def _filtered(rows: list[IndexRow]) -> list[IndexRow]:
    """`only` is a kind of document, or `omissions`."""
    only = text_argument("only")
    return [row for row in rows if only in ("", row["kind"]) or (only == "omissions" and row["omissions"])]


def _sorted(rows: list[IndexRow], column: str, is_down: bool) -> list[IndexRow]:
    """Families stay together unless a column is chosen. What is not known comes last, either way."""
    rows = in_family_order(rows)
    if (value := _SORTED_BY.get(column)) is None:
        return rows
    known = sorted(filter(value, rows), key=lambda row: natural_order(value(row) or ""), reverse=is_down)
    return known + [row for row in rows if not value(row)]
