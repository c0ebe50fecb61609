"""The first, rough ranking: which passages have which clues, asked of the index within a budget.

In a large room the commonest words would take most of the time and say the least. They are looked up only in the
documents that lead without them.
"""

import math
from collections.abc import Iterator

import numpy as np

from dd_agents.search.keys import PROMINENT, english_key
from dd_agents.search.pool import Found, Numbers, Pool, Scores
from dd_agents.search.query import Phrase, Sought, Word
from dd_agents.search.question import Clue

_BUDGET = 30_000  # rows of the index, which take about 4 ms
_FIRST_LOOK = 100  # rows, from which the number of all is judged
_PHRASE_COST = 0.02  # rows for each passage of the pool. However rare a phrase is, its words may be common.
_LEADING_DOCUMENTS = 3
_MOST_IN_A_DOCUMENT = 1_000  # rows for each clue
_LEAST_WEIGHT = 0.4  # of a clue that is worth looking up in those
_PROMINENCE = 0.6  # what a word adds by being in a heading or repeated, beside 1 for being there
_SHARE_OF_RAREST = 1e-4  # a rarer word tells no more, and is as likely a misprint


class Lookups:
    def __init__(self, pool: Pool, clues: list[Clue], known: dict[str, Found]) -> None:
        """`known` is what the index has already said of some expressions."""
        self._pool = pool
        self._clues = [clue for clue in clues if clue.kind != "in a row"]
        self._found = {expression: found for expression, found in known.items() if found.is_whole}
        self._budget = _BUDGET
        wanted = list(dict.fromkeys(expression for clue in self._clues for expression, _ in _expressions(clue)))
        phrases = {clue.sought.expression for clue in self._clues if _is_costly(clue)}
        for expression in wanted:
            if expression not in phrases and expression not in self._found:
                self._found[expression] = pool.find(expression, _FIRST_LOOK)
        for expression, found in sorted(self._found.items(), key=lambda item: item[1].share):
            if not found.is_whole:
                self._look_up(expression, found.share)
        for expression in filter(phrases.__contains__, wanted):
            self._found[expression] = Found(np.empty(0, np.int64), False, 0)
            self._look_up(expression, _PHRASE_COST)

    def _look_up(self, expression: str, share: float) -> None:
        cost = round(share * len(self._pool.ids))
        if cost < self._budget:
            self._found[expression] = found = self._pool.find(expression, self._budget)
            self._budget -= max(cost, round(found.share * len(self._pool.ids)))

    @property
    def by_clue(self) -> dict[Sought, Found]:
        return {clue.sought: self._found[clue.sought.expression] for clue in self._clues}

    def rarity(self, sought: Sought) -> float:
        """BM25's inverse document frequency."""
        found = self._found[sought.expression]
        count = len(found.numbers) if found.is_whole else found.share * self._pool.size
        return math.log(1 + (self._pool.size + 1) / (max(count, _SHARE_OF_RAREST * self._pool.size) + 0.5))

    def is_absent(self, sought: Sought) -> bool:
        found = self._found.get(sought.expression)
        return found is not None and found.is_whole and not len(found.numbers)

    def rough_scores(self, clues: list[Clue], weights: Scores) -> Scores:
        """For each passage, the sum of the clues that it has. `weights` say how likely each document is meant."""
        telling = [clue for clue in clues if clue.kind != "in a row" and clue.weight >= _LEAST_WEIGHT]
        wanted = dict.fromkeys(clue.sought.expression for clue in telling)
        if left_out := [expression for expression in wanted if not self._found[expression].is_whole]:
            self._look_in_leading(left_out, self._scores(clues), weights)
        return self._scores(clues)

    def _look_in_leading(self, left_out: list[str], scores: Scores, weights: Scores) -> None:
        scored = np.flatnonzero(scores > 0)
        best = np.ones(len(weights), np.float32)
        np.maximum.at(best, self._pool.reading_of[scored], scores[scored])
        leading = np.argsort(-best * weights**2, kind="stable")[:_LEADING_DOCUMENTS]
        for expression in left_out:
            found = self._found[expression]
            parts = [self._pool.find(expression, _MOST_IN_A_DOCUMENT, self._pool.readings[n].numbers) for n in leading]
            share = found.share or sum(part.share for part in parts) / len(parts)
            self._found[expression] = Found(
                np.concatenate([found.numbers, *(one.numbers for one in parts)]), False, share
            )

    def _scores(self, clues: list[Clue]) -> Scores:
        scores = np.zeros(len(self._pool.ids), np.float32)
        for clue in clues:
            if clue.kind != "in a row":
                for expression, part in _expressions(clue):
                    scores[self._found[expression].numbers] += part * clue.weight * self.rarity(clue.sought)
        return scores


def best_of(numbers: Numbers, scores: Scores, count: int) -> Numbers:
    """Best first. Of equals, the first in the room."""
    if len(numbers) > count:
        kept = scores >= np.partition(scores, -count)[-count]
        numbers, scores = numbers[kept], scores[kept]
    return numbers[np.argsort(-scores, kind="stable")[:count]]


def _expressions(clue: Clue) -> Iterator[tuple[str, float]]:
    sought = clue.sought
    yield sought.expression, 1
    if isinstance(sought, Word):
        yield " OR ".join(f'"{PROMINENT}{key}"' for key in sought.keys), _PROMINENCE
    elif clue.kind == "typed" and (longest := max(sought.spellings[0], key=len)).isalpha():
        yield f'"{PROMINENT}{english_key(longest)}"', _PROMINENCE


def _is_costly(clue: Clue) -> bool:
    return clue.kind == "glossary" and isinstance(clue.sought, Phrase)
