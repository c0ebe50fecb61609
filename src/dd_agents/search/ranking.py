"""Which pages match a query, best first."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from dd_agents.search.catalog import Scope
from dd_agents.search.query import Query
from dd_agents.store import derived

# Scoring costs microseconds a page, and a common word is on every page. Past this many, headings decide who is scored.
MOST_RANKED = 5_000
_HEADING_WEIGHT = 8

_MISSES_BEFORE_A_JUMP = 32
_SHORTEST_JUMP = 200  # page ids


def rank(connection: sqlite3.Connection, query: Query, scope: Scope, wanted: int) -> tuple[list[int], bool]:
    """At least `wanted` page ids if there are so many, and whether more pages match than were ranked."""
    ranked: dict[int, None] = {}
    for expression in filter(None, query.tiers):
        pages = list(islice(matching(connection, expression, scope), MOST_RANKED + 1))
        overflows = len(pages) > MOST_RANKED
        if overflows and query.ranking:
            headed = islice(matching(connection, f"headings : ({expression})", scope), MOST_RANKED)
            pages = list(dict.fromkeys([*headed, *pages]))
        pages = [page for page in pages[:MOST_RANKED] if page not in ranked]
        ranked.update(dict.fromkeys(_by_score(connection, query.ranking, pages)))
        if overflows or len(ranked) >= wanted:
            return list(ranked), overflows
    return list(ranked), False


def matching(connection: sqlite3.Connection, expression: str, scope: Scope) -> Iterator[int]:
    """The matching pages in scope, by id. After many in a row outside it, it is faster to ask again further on."""
    mask = scope.mask
    may_jump = "*" not in expression  # a prefix is expanded anew each time
    low = mask.find(1)
    while low >= 0:
        misses = 0
        with closing(derived.matches(connection, expression, low, len(mask) - 1)) as pages:
            for page in pages:
                if mask[page]:
                    misses = 0
                    yield page
                    continue
                misses += 1
                if may_jump and misses == _MISSES_BEFORE_A_JUMP and (low := mask.find(1, page)) > page + _SHORTEST_JUMP:
                    break
            else:
                return


def _by_score(connection: sqlite3.Connection, expression: str, pages: list[int]) -> list[int]:
    if len(pages) < 2 or not expression:
        return pages
    scores = derived.scores(connection, expression, pages, _HEADING_WEIGHT)
    return sorted(pages, key=lambda page: (scores.get(page, 0), page))
