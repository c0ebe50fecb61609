"""The passages of a scope that are on a topic: by their stored scores, and by the topic's terms."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dd_agents.search.index import GERMAN, MARGINAL
from dd_agents.search.marks import marks_in
from dd_agents.search.parsing import parse
from dd_agents.search.pool import Numbers, Pool, Scores
from dd_agents.search.query import Node, sought_in
from dd_agents.search.topics.features import sentence_spans
from dd_agents.search.topics.vocabulary import Topic
from dd_agents.store import topics

STRONG = 1.5  # from this score up, nine in ten of the model's finds are right. Under it, about four in ten are.
_FIRST_TERM, _FURTHER_TERM = 0.5, 1.0  # what a passage scores for the terms that it has


class OnTopic(NamedTuple):
    """Best first. From 0 up, a passage is taken to be on the topic. Those under 0 are a document's nearest."""

    numbers: Numbers  # in the pool
    scores: Scores

    @property
    def found(self) -> "OnTopic":
        return self.taken(slice(int(np.count_nonzero(self.scores >= 0))))

    def taken(self, places: slice | Numbers) -> "OnTopic":
        return OnTopic(self.numbers[places], self.scores[places])


def passages_on(pool: Pool, topic: Topic) -> OnTopic:
    rows = np.fromstring(topics.read_scores(pool.connection, topic.name, pool.ids), np.int64, sep=",").reshape(-1, 2)
    numbers, scores = rows[:, 0] - pool.ids.start, rows[:, 1] / 100
    by_terms, counts = _with_terms(pool, topic)
    numbers = np.concatenate([numbers, by_terms])
    scores = np.concatenate([scores, _FIRST_TERM + _FURTHER_TERM * (counts - 1)]).astype(np.float32)
    readings = pool.reading_of[numbers]
    order = np.lexsort((numbers, readings, -scores))
    order = order[readings[order] >= 0]
    if len(by_terms):  # a passage that was found both ways keeps its better score
        order = order[np.sort(np.unique(numbers[order], return_index=True)[1])]
    return OnTopic(numbers, scores).taken(order)


def key_sentence(pool: Pool, topic: Topic, number: int, text: str) -> tuple[int, int]:
    """Where the sentence stands, in a passage's text, that the model went by or that has most of the topic's terms."""
    if scored := topics.read_sentence(pool.connection, topic.name, pool.ids[number]):
        return scored
    words = {sought for node in _parsed(topic.terms + topic.german) for sought in sought_in(node)}
    marks = marks_in(text, words, bool(pool.traits[number] & GERMAN))

    def terms_in(span: tuple[int, int]) -> int:
        return len({mark.sought for mark in marks if span[0] <= mark.start < span[1]})

    return max(sentence_spans(text), key=terms_in)


def _with_terms(pool: Pool, topic: Topic) -> tuple[Numbers, Numbers]:
    """The passages that have any of the topic's terms, and how many each has."""
    found = [pool.find(node.expression).numbers for node in _parsed(topic.terms)]
    if topic.german and len(german := np.flatnonzero(pool.traits & GERMAN)):
        within = range(int(german[0]), int(german[-1]) + 1)
        for node in _parsed(topic.german):
            numbers = pool.find(node.expression, within=within).numbers
            found.append(numbers[pool.traits[numbers] & GERMAN > 0])
    numbers = np.concatenate([np.zeros(0, np.int64), *found])
    return np.unique(numbers[pool.traits[numbers] & MARGINAL == 0], return_counts=True)


@lru_cache(maxsize=256)
def _parsed(terms: tuple[str, ...]) -> list[Node]:
    return [node for term in terms if (node := parse(term).wanted)]
