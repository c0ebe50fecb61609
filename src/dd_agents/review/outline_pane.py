"""The outline beside a document: its main divisions, opened up around the text that is in view."""

from collections.abc import Callable
from typing import NamedTuple

from dd_agents.structure.outline import NOBODY, Division, Outline, Position

_ALWAYS_SHOWN = 150  # entries, for which whole levels are opened
_MOST_ENTRIES = 1_500


class OutlineEntry(NamedTuple):
    number: str
    title: str
    start: Position
    level: int  # from 1
    is_in_view: bool
    is_reached: bool  # it starts no later than the place at which the view opens


def outline_entries(
    outline: Outline, opens_at: Position, blocks: range, opening_words: Callable[[Division], str]
) -> list[OutlineEntry]:
    """`blocks` are those in view on the page. A clause without a heading goes by its `opening_words`."""
    divisions, first, stop = outline.divisions, (opens_at[0], blocks.start, 0), (opens_at[0], blocks.stop, 0)
    levels = [outline.depth(one) for one in divisions]
    in_view = [one.start < stop and first < one.end for one in divisions]
    open_to = 2 if sum(level <= 2 for level in levels) <= _ALWAYS_SHOWN else 1
    shown = [
        index
        for index, one in enumerate(divisions)
        if levels[index] <= open_to or (one.parent != NOBODY and in_view[one.parent])
    ]
    while len(shown) > _MOST_ENTRIES and (deepest := max(levels[index] for index in shown)) > 1:
        shown = [index for index in shown if levels[index] < deepest]
    return [
        OutlineEntry(
            _number(one), _title(one, opening_words), one.start, levels[index], in_view[index], one.start <= opens_at
        )
        for index in shown
        for one in [divisions[index]]
    ]


def _number(division: Division) -> str:
    if division.kind == "part":
        return (division.part or "").rpartition(", ")[2]
    return division.clause or "" if division.kind == "clause" else ""


def _title(division: Division, opening_words: Callable[[Division], str]) -> str:
    return division.heading or (opening_words(division) if division.kind == "clause" else "")
