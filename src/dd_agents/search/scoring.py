"""The second, close ranking: BM25 over the words and headings of the passages that the first one chose."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from dd_agents.search.index import GERMAN
from dd_agents.search.pool import Numbers, Pool, Scores
from dd_agents.search.query import Sought
from dd_agents.search.terms import terms_of
from dd_agents.search.wording import Wording
from dd_agents.store.records import StoredPassage

_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.5  # BM25's b
_HEADING = 2.0  # times that a word in a heading counts


def length_factors(pool: Pool, numbers: Numbers) -> Scores:
    """1 for a passage of the usual length, and more for a longer one."""
    return 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * pool.lengths(numbers) / np.float32(pool.usual_length)


def bm25(pool: Pool, passages: dict[int, tuple[str, StoredPassage]], weights: Mapping[Sought, float]) -> Scores:
    numbers = np.array(list(passages), np.int64)
    texts = [words.split() for words, _ in passages.values()]
    headings = [_heading_terms(tuple(passage.headings)) for _, passage in passages.values()]
    wording = Wording(texts + headings, may_be_german=bool((pool.traits[numbers] & GERMAN).any()))
    factors, scores = length_factors(pool, numbers), np.zeros(len(numbers), np.float32)
    for sought, stretches in wording.find_each(weights).items():
        if holders := [wording.text_at(start) for start, _ in stretches]:
            in_text, in_headings = np.bincount(holders, minlength=2 * len(numbers)).reshape(2, -1)
            count = in_text / factors + _HEADING * (in_headings > 0)
            scores += weights[sought] * count * (_SATURATION + 1) / (count + _SATURATION)
    return scores


@lru_cache(maxsize=1024)
def _heading_terms(headings: tuple[str, ...]) -> list[str]:
    return terms_of(" ".join(headings))
