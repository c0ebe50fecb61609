"""What the clause topics that a plain query asks about add to its ranking."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.search.pool import Pool, Scores
from dd_agents.search.topics.finding import passages_on
from dd_agents.search.topics.vocabulary import Asked, Topic

_MOST_TOPICS = 3
_LEAST_SHARE = 0.15  # of a query's words. With fewer on the topic, it is about something else.
_FULL_SHARE = 0.6
_WORTH = 1.5  # of a passage that is only just on the topic, beside 1 for that whose words fit best
_WORTH_A_POINT = 0.5  # of the topic's score


class Topical(NamedTuple):
    topics: list[Topic]
    worth: Scores  # for each passage of the pool
    which: NDArray[np.int8]  # for each, an index into `topics`

    def topic_of(self, number: int) -> Topic | None:
        return self.topics[int(self.which[number])] if self.worth[number] else None


def topical(pool: Pool, asked: list[Asked], has_words: NDArray[np.bool_]) -> Topical:
    """A passage that only comes near to a topic counts if it also `has_words` of the query."""
    asked = [one for one in asked if one.share >= _LEAST_SHARE][:_MOST_TOPICS]
    worth, which = np.zeros(len(pool.ids), np.float32), np.zeros(len(pool.ids), np.int8)
    for index, one in enumerate(asked):
        numbers, scores = passages_on(pool, one.topic)
        own = one.weight * min(1, one.share / _FULL_SHARE) * (_WORTH + _WORTH_A_POINT * scores)
        is_better = (own > worth[numbers]) & ((scores >= 0) | has_words[numbers])
        worth[numbers[is_better]], which[numbers[is_better]] = own[is_better], index
    return Topical([one.topic for one in asked], worth, which)
