"""The trained model: a logistic regression for each topic, on the features of one sentence."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dd_agents.search.topics.features import BUCKET_BITS, features_of
from dd_agents.search.topics.files import WEIGHTS

_AT_ONCE = 500  # sentences, so that a long document needs no more memory than a short one
_ROW_BITS = 16


class Model:
    def __init__(
        self,
        topics: NDArray[np.str_],
        buckets: NDArray[np.uint32],
        weights: NDArray[np.int8],
        scales: NDArray[np.float32],
        biases: NDArray[np.float32],
    ) -> None:
        """`weights` has a row for each of `buckets` and a column for each topic, in steps of that topic's scale."""
        self.topics: list[str] = topics.tolist()
        self._weights, self._scales, self._biases = weights, scales, biases
        self._rows = np.zeros(2**BUCKET_BITS, np.uint16)  # from 1. Most buckets have no weights.
        self._rows[buckets] = np.arange(1, len(buckets) + 1)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            return cls(**arrays)

    def score(self, sentences: Sequence[str], headings: Sequence[str]) -> NDArray[np.float32]:
        """A row for each sentence and a column for each topic. From 0 up, the sentence is taken to be on the topic."""
        sums = np.zeros((len(sentences), len(self.topics)), np.float32)
        for first in range(0, len(sentences), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            for features in features_of(sentences[some], headings[some]):
                rows = self._rows[features.buckets]
                known = np.sort((features.sentences << _ROW_BITS | rows)[rows > 0].astype(np.int32))
                known = known[np.diff(known, prepend=0) > 0]
                owners = known >> _ROW_BITS
                (starts,) = np.nonzero(np.diff(owners, prepend=-1))
                weights = self._weights.take((known & (2**_ROW_BITS - 1)) - 1, axis=0)
                totals = np.add.reduceat(weights, starts, dtype=np.int32)
                sums[first + owners[starts]] += totals * features.values[owners[starts], None]
        return sums * self._scales + self._biases


@cache
def shipped_model() -> Model:
    return Model.load(WEIGHTS)
