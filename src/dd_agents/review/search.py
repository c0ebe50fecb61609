"""Search results: counted, grouped by document, and with the folders that they can be narrowed to."""

from collections import defaultdict
from functools import partial

from flask import Response

from dd_agents.exports.coverage import room_name
from dd_agents.lists.report import REVIEWER_NOTE, Column, Field, Grid, Report
from dd_agents.lists.workbook import write_workbook
from dd_agents.model import Block, Page
from dd_agents.review.addresses import number_argument, text_argument
from dd_agents.review.highlights import hit_highlights
from dd_agents.review.screens import Stage, workbook
from dd_agents.review.text_pane import Fragment, fragments_of
from dd_agents.review.tree import Node
from dd_agents.tools.search_answers import Hit, SearchResults

_HITS = 30  # at a time
_HITS_DOWNLOADED = 500
_COLUMNS = Column("Document", 36), Column("Where", 26), Column("Match", 10), Column("Text", 100), REVIEWER_NOTE


class SearchScreen:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def search(self) -> str:
        tree, query, path = self._stage.tree, text_argument("q").strip(), text_argument("path")
        offset, near = number_argument("offset") or 0, text_argument("near")
        results = self._results(query, path, offset, _HITS) if query else None
        groups: dict[str, list[Hit]] = defaultdict(list)
        for hit in results["hits"] if results else ():
            groups[hit["source_path"]].append(hit)
        scope = tree.node(path) if path in tree else tree.root
        return self._stage.render(
            "search.html",
            query=query,
            path=path,
            near=near,
            results=results,
            groups=groups,
            named=[] if offset else tree.named(query, scope),
            scopes=self._scopes(scope, near, list(groups)),
            step=_HITS,
            highlighted=_highlighted,
        )

    def search_xlsx(self) -> Response:
        query, path = text_argument("q").strip(), text_argument("path")
        results = self._results(query, path, 0, _HITS_DOWNLOADED)
        rows = [
            [Field(text) for text in (hit["source_path"], _place(hit), hit["match"], hit["text"].replace("\t", " | "))]
            for hit in results["hits"]
        ]
        notes = [
            f"In {path or room_name(self._stage.room.store)}.",
            results["next_offset"] and f"These are the best {len(rows)} hits.",
            results["unread"]["documents"] and "What could not be read was not searched.",
        ]
        report = Report(f"Search: {query}", [str(note) for note in notes if note], [Grid("Hits", _COLUMNS, rows)])
        return workbook(partial(write_workbook, report))

    def _results(self, query: str, path: str, offset: int, count: int) -> SearchResults:
        """So many hits, although one reply of the tool may hold fewer."""
        search = partial(self._stage.room.search, query, path or None)
        results = search(count, offset)
        while (start := results["next_offset"]) and start < offset + count:
            more = search(offset + count - start, start)
            results["hits"], results["next_offset"] = results["hits"] + more["hits"], more["next_offset"]
        return results

    def _scopes(self, scope: Node, near: str, found: list[str]) -> list[Node]:
        """The way down to where the search began, and then the folders below the scope that have hits."""
        tree = self._stage.tree
        start = tree.node(near) if near in tree else scope
        below = (node for path in found if path in tree for node in tree.node(path).ancestors if node.parent is scope)
        return list(dict.fromkeys([*scope.ancestors, scope, *start.ancestors, start, *below]))


def _place(hit: Hit) -> str:
    return hit["label"].removeprefix(hit["source_path"]).removeprefix(", ")


def _highlighted(text: str, query: str) -> list[Fragment]:
    return fragments_of(text, hit_highlights(Page(1, blocks=[Block(text)]), query))
