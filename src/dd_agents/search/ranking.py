"""The passages that answer a query, best first."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from dd_agents.search.candidates import Lookups, best_of
from dd_agents.search.catalog import Entry, Scope
from dd_agents.search.index import MARGINAL
from dd_agents.search.parsing import Query
from dd_agents.search.pool import Found, Numbers, Pool, Scores
from dd_agents.search.query import Sought, sought_in, word_or_phrase
from dd_agents.search.question import Clue, Question
from dd_agents.search.scoring import bm25, length_factors
from dd_agents.search.statements import statements
from dd_agents.search.subject import subject_of
from dd_agents.search.topical import Topical, topical
from dd_agents.store.records import StoredPassage

MOST_EXACT = 50_000  # passages that are counted and ranked. A common word is in nearly all of them.
_CLOSELY_RANKED = 80  # passages. Only so many can be related hits.

# Beside 1 for the passage whose words fit best.
_EXACT = 0.5
_STATEMENT = 0.8
_NAMED = 0.05  # the opening of a document that has the words only in its name
_MARGINAL = 0.4  # a factor, for a header or a table of contents
_SAME_PAGE = 0.7  # a factor, for each better hit on the page. A page that was shown is likely to be read.
_LEAST_NAME_WEIGHT = 0.1


class Ranking(NamedTuple):
    numbers: list[int]  # of passages in the scope's pool
    exact: Found
    weights: dict[Sought, float]  # what each word and phrase counts for, most first
    topical: Topical
    absent: list[Sought]  # what was asked for and is in no passage


def rank(scope: Scope, query: Query, question: Question, named: list[Entry], count: int) -> Ranking:
    """At least `count` passages if there are so many. `named` are the documents whose name fits."""
    pool, wanted = scope.pool, query.wanted
    assert wanted
    exact = pool.find(wanted.expression, MOST_EXACT * len(pool.ids) // max(1, pool.size) + 1)
    lookups = Lookups(pool, question.clues, {wanted.expression: exact})
    subject = subject_of(question, scope, lookups.by_clue)
    clues = [_as_sought(clue, subject.names) for clue in question.clues]
    rough = lookups.rough_scores(clues, subject.weights)
    has_words = rough > 0
    on_topic = topical(pool, question.topics, has_words)
    bonus = on_topic.worth.copy()
    for name, sureness in question.statements.items():
        bonus[(pool.traits & statements()[name].bit > 0) & has_words] += _STATEMENT * sureness
    bonus[exact.numbers] += _EXACT
    bonus[pool.openings(named)] += _NAMED
    numbers = exact.numbers if query.is_strict else np.flatnonzero(has_words | (bonus > 0))

    def combined(chosen: Numbers, fit: Scores) -> Scores:
        weight = subject.weights[pool.reading_of[chosen]] * np.where(pool.traits[chosen] & MARGINAL, _MARGINAL, 1)
        fit = fit * weight
        scores: Scores = fit / (fit.max(initial=0) or 1) + bonus[chosen] * weight
        return scores

    roughly = combined(numbers, rough[numbers] / np.sqrt(length_factors(pool, numbers)))
    passages = pool.read(best_of(numbers, roughly, _CLOSELY_RANKED).tolist())
    weights = _weights(clues, lookups)
    closely = combined(np.array(list(passages), np.int64), bm25(pool, passages, weights))
    ranked = _spread(pool, {number: passage for number, (_, passage) in passages.items()}, closely)
    if len(ranked) < count:
        rest = np.isin(numbers, exact.numbers) & ~np.isin(numbers, ranked)
        ranked += best_of(numbers[rest], roughly[rest], count - len(ranked)).tolist()
    return Ranking(ranked, exact, weights, on_topic, list(filter(lookups.is_absent, sought_in(wanted))))


def _as_sought(clue: Clue, names: dict[Sought, float]) -> Clue:
    """A company's name chooses its documents, and says little about which passage in them is meant."""
    return clue._replace(weight=clue.weight * max(_LEAST_NAME_WEIGHT, 1 - names.get(clue.sought, 0)))


def _weights(clues: list[Clue], lookups: Lookups) -> dict[Sought, float]:
    weights: dict[Sought, float] = defaultdict(float)
    for clue in clues:
        if clue.kind != "in a row":
            weights[clue.sought] = max(weights[clue.sought], clue.weight * lookups.rarity(clue.sought))
    for clue in clues:
        if clue.kind == "in a row":
            parts = [weights[part] for part in map(word_or_phrase, clue.sought.typed.split()) if part in weights]
            weights[clue.sought] += clue.weight * 2 * min(parts, default=1)
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def _spread(pool: Pool, passages: dict[int, StoredPassage], scores: Scores) -> list[int]:
    """Best first, but with a page's further passages held back."""
    seen: Counter[tuple[int, int]] = Counter()
    final = {}
    for score, number in sorted(zip((-scores).tolist(), passages, strict=True)):
        page = int(pool.reading_of[number]), passages[number].pieces[0].page
        final[number] = score * _SAME_PAGE ** min(seen[page], 2)
        seen[page] += 1
    return sorted(final, key=lambda number: (final[number], int(pool.reading_of[number]), number))
