"""Which pages match a query, best first."""

import sqlite3
from collections.abc import Sequence

from dd_agents.citations.catalog import Scope
from dd_agents.citations.query import Query

# Scoring costs microseconds a page, and a common word is on every page. Past this many, headings decide who is scored.
MOST_RANKED = 2_000
_HEADING_WEIGHT = 8

_IN_MASK = "rowid BETWEEN ? AND ? AND substr(?, rowid + 1, 1) = x'01'"


def rank(connection: sqlite3.Connection, query: Query, scope: Scope, wanted: int) -> tuple[list[int], bool]:
    """At least `wanted` page ids if there are so many, and whether more pages match than were ranked."""
    # A prefix is expanded anew for every range, which costs more than the holes do.
    expands = any(phrase.is_prefix for phrase in query.phrases)
    ranges = [(scope.ranges[0][0], scope.ranges[-1][1])] if expands and scope.ranges else scope.ranges
    ranked: dict[int, None] = {}
    for expression in query.tiers:
        pages = matching(connection, expression, ranges, scope.mask, MOST_RANKED + 1)
        overflows = len(pages) > MOST_RANKED
        if overflows and query.ranking:
            headed = matching(connection, f"headings : ({expression})", ranges, scope.mask, MOST_RANKED)
            pages = list(dict.fromkeys(headed + pages))
        pages = [page for page in pages[:MOST_RANKED] if page not in ranked]
        ranked.update(dict.fromkeys(_by_score(connection, query.ranking, pages)))
        if overflows or len(ranked) >= wanted:
            return list(ranked), overflows
    return list(ranked), False


def matching(
    connection: sqlite3.Connection, expression: str, ranges: Sequence[tuple[int, int]], mask: bytes, limit: int
) -> list[int]:
    pages: list[int] = []
    for low, high in ranges:
        rows = connection.execute(
            f"SELECT rowid FROM page_index WHERE page_index MATCH ? AND {_IN_MASK} LIMIT ?",
            (expression, low, high, mask, limit - len(pages)),
        )
        pages += [page for (page,) in rows]
        if len(pages) >= limit:
            break
    return pages


def _by_score(connection: sqlite3.Connection, expression: str, pages: list[int]) -> list[int]:
    if len(pages) < 2 or not expression:
        return pages
    mask = bytearray(max(pages) + 1)
    for page in pages:
        mask[page] = 1
    scores = dict(
        connection.execute(
            f"SELECT rowid, bm25(page_index, {_HEADING_WEIGHT}, 1) FROM page_index"
            f" WHERE page_index MATCH ? AND {_IN_MASK}",
            (expression, min(pages), max(pages), mask),
        )
    )
    return sorted(pages, key=lambda page: (scores.get(page, 0), page))
