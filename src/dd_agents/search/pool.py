"""The passages of a scope as arrays, and the index's answers about them.

An array has a place for each passage id from `ids.start`. Passages are named by that place, their number.
"""

import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.search.index import LENGTH_STEP
from dd_agents.store import derived
from dd_agents.store.records import StoredPassage

if TYPE_CHECKING:
    from dd_agents.search.catalog import Entry

Numbers = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]
_OUTSIDE = -1


class Reading(NamedTuple):
    """The passages that all files with the same bytes share."""

    entries: list["Entry"]
    numbers: range
    year: int | None


class Found(NamedTuple):
    numbers: Numbers  # ascending
    is_whole: bool
    share: float  # of the passages that were looked at


class Pool:
    def __init__(self, connection: sqlite3.Connection, entries: list["Entry"]) -> None:
        self.connection = connection
        copies: dict[int, list[Entry]] = {}
        for entry in entries:
            if entry.ids and entry.content_id:
                copies.setdefault(entry.content_id, []).append(entry)
        profiles = derived.read_profiles(connection, list(copies))
        ranges = [copies[content_id][0].ids for content_id in profiles] or [range(0)]
        self.ids = range(min(ids.start for ids in ranges), max(ids.stop for ids in ranges))
        self.size = sum(map(len, ranges))
        self.readings: list[Reading] = []
        self.reading_of = np.full(len(self.ids), _OUTSIDE, np.int32)
        lengths, traits = bytearray(len(self.ids)), bytearray(len(self.ids))
        for content_id in (key for key in copies if key in profiles):  # by path, which settles ties
            ids, profile = copies[content_id][0].ids, profiles[content_id]
            own = slice(ids.start - self.ids.start, ids.stop - self.ids.start)
            self.reading_of[own], lengths[own], traits[own] = len(self.readings), profile.lengths, profile.traits
            self.readings.append(Reading(copies[content_id], range(own.start, own.stop), profile.year))
        self.traits = np.frombuffer(traits, np.uint8)
        self._lengths = np.frombuffer(lengths, np.uint8)
        self.usual_length = max(1.0, LENGTH_STEP * int(self._lengths.sum()) / max(1, self.size))

    def lengths(self, numbers: Numbers) -> Scores:
        return self._lengths[numbers].astype(np.float32) * LENGTH_STEP

    def find(self, expression: str, limit: int | None = None, within: range | None = None) -> Found:
        """The passages that match. The index stops after `limit` rows, whether they are in scope or not."""
        within = range(len(self.ids)) if within is None else within
        ids = self.ids[within.start : within.stop]
        rows = np.fromstring(derived.matches(self.connection, expression, ids, limit or -1), np.int64, sep=",")
        is_whole = limit is None or len(rows) < limit
        looked_at = len(ids) if is_whole else int(rows[-1]) - ids.start + 1
        numbers = rows - self.ids.start
        return Found(numbers[self.reading_of[numbers] != _OUTSIDE], is_whole, len(rows) / max(1, looked_at))

    def read(self, numbers: list[int]) -> dict[int, tuple[str, StoredPassage]]:
        """The words and the record of each. One that was forgotten meanwhile is left out."""
        rows = derived.read_passages(self.connection, [self.ids[number] for number in numbers])
        return {number: rows[self.ids[number]] for number in numbers if self.ids[number] in rows}

    def reading(self, number: int) -> Reading:
        return self.readings[int(self.reading_of[number])]

    def openings(self, entries: Iterable["Entry"]) -> list[int]:
        """The first passage of each that has any."""
        return [entry.ids.start - self.ids.start for entry in entries if entry.ids and entry.ids.start in self.ids]

    def count_by_reading(self, numbers: Numbers) -> Numbers:
        return np.bincount(self.reading_of[numbers], minlength=len(self.readings))
