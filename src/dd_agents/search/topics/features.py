"""What the model sees of a sentence: its words, the concepts that they stand for, and the headings above it.

Training and scoring share this code. All the sentences of a call are worked on together, as arrays.
"""

import re
import tomllib
import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.model.folding import SOFT_HYPHEN
from dd_agents.search.topics.files import CONCEPTS

BUCKET_BITS = 20  # features are hashed into so many bits
_STEM_LETTERS = 6
_NEAR, _FAR = 8, 24  # a concept is paired with those that follow it: with near ones in order, with far ones in any
_SHORTEST_SENTENCE = 50  # characters. What is shorter is a caption, and is read with what follows.
_WORDS_KEPT = 100_000
_SHORTEST_START, _LONGEST_START = 3, 20  # letters before the star of an entry such as `terminat*`
# How much each kind of feature counts, as chosen by cross-validation.
_WORD_WEIGHT, _HEADING_WEIGHT, _NEAR_WEIGHT, _FURTHER_WEIGHT, _CONCEPT_WEIGHT = 1.3, 0.4, 1.0, 0.5, 0.15
_DAMPING = 10  # is added to a sentence's count of features, so that a very short one does not weigh most

_SENTENCE_END = re.compile(r"""\.(?<=[a-zA-Z)"”\]]{2}\.)(?<!Inc\.)(?<!Ltd\.)(?<!No\.)\s+(?=[A-Z("“\d])""")
_ONLY_WORDS = bytes(
    ord("0") if chr(code).isdigit() else code if chr(code).isalpha() or code in b"$%" else ord(" ")
    for code in range(256)
)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

Integers = NDArray[np.int64]


class Features(NamedTuple):
    """Of one kind. A feature that a sentence has twice is listed twice, and counts once."""

    sentences: Integers
    buckets: Integers
    values: NDArray[np.float64]  # for each sentence, what one of its features counts: less in a long one


def sentence_spans(text: str) -> list[tuple[int, int]]:
    starts = [0]
    for end in _SENTENCE_END.finditer(text):
        if end.end() - starts[-1] > _SHORTEST_SENTENCE:
            starts.append(end.end())
    return list(pairwise([*starts, len(text)]))


def features_of(sentences: Sequence[str], headings: Sequence[str]) -> list[Features]:
    """`headings` has an entry for each sentence."""
    lexicon = _lexicon()
    owners, stems, concepts = lexicon.read(sentences)
    heading_owners, heading_stems, _ = lexicon.read(headings)
    told, concepts = owners[concepts > 0], concepts[concepts > 0]
    count, near, far = len(sentences), range(1, _NEAR + 1), range(_NEAR + 1, _FAR + 1)
    far_owners, firsts, seconds = _apart(told, concepts, far)
    in_one = told[2:] == told[:-2]
    triples = _pair(concepts[:-2] << 8 | concepts[1:-1], concepts[2:])
    kinds = [
        (_WORD_WEIGHT, *_with_pairs(owners, stems, range(1, 2))),
        (_HEADING_WEIGHT, *_with_pairs(heading_owners, heading_stems, range(1, 2))),
        (_NEAR_WEIGHT, *_with_pairs(told, concepts, near)),
        (_FURTHER_WEIGHT, far_owners, _pair(np.minimum(firsts, seconds), np.maximum(firsts, seconds))),
        (_FURTHER_WEIGHT, told[2:][in_one], triples[in_one]),
    ]
    return [
        Features(own, _bucket(keys, kind), weight / np.sqrt(np.bincount(own, minlength=count) + _DAMPING))
        for kind, (weight, own, keys) in enumerate(kinds)
    ] + [Features(told, _bucket(concepts, len(kinds)), np.full(count, _CONCEPT_WEIGHT))]


def _with_pairs(owners: Integers, items: Integers, distances: range) -> tuple[Integers, Integers]:
    pair_owners, firsts, seconds = _apart(owners, items, distances)
    return np.concatenate([owners, pair_owners]), np.concatenate([items, _pair(firsts, seconds)])


def _apart(owners: Integers, items: Integers, distances: range) -> tuple[Integers, Integers, Integers]:
    """For each two items of one sentence that are so far apart: the sentence, the first and the second."""
    places = [np.flatnonzero(owners[step:] == owners[:-step]) for step in distances]
    firsts = np.concatenate(places)
    seconds = firsts + np.repeat(distances, list(map(len, places)))
    return owners[firsts], items[firsts], items[seconds]


def _pair(first: Integers, second: Integers) -> Integers:
    return first << 30 | second


def _bucket(keys: Integers, kind: int) -> Integers:
    return ((keys << 3 | kind).view(np.uint64) * _GOLDEN >> np.uint64(64 - BUCKET_BITS)).view(np.int64)


class _Lexicon(dict[bytes, int]):
    """Each word's stem and concept, as one number that is worked out when the word is first met."""

    def __init__(self, concepts: dict[str, str]) -> None:
        self._single: dict[bytes, int] = {}
        pairs = {}
        for concept, entries in enumerate(concepts.values(), 1):
            for entry in entries.encode().split(b","):
                first, *second = entry.split()
                if second:
                    pairs[_stem(first) << 30 | _stem(second[0].rstrip(b"*"))] = concept
                else:
                    self._single[_singular(first)] = concept
        self._openings = {entry[:_SHORTEST_START] for entry in self._single if entry.endswith(b"*")}
        self._pairs, self._pair_concepts = np.array(sorted(pairs.items())).T.copy()

    def __missing__(self, word: bytes) -> int:
        if len(self) > _WORDS_KEPT:
            self.clear()
        concept = self._single.get(_singular(word), 0)
        if not concept and word[:_SHORTEST_START] in self._openings:
            lengths = range(min(len(word), _LONGEST_START), _SHORTEST_START - 1, -1)
            concept = next(filter(None, (self._single.get(word[:length] + b"*") for length in lengths)), 0)
        code = self[word] = _stem(word) << 8 | concept
        return code

    def read(self, texts: Sequence[str]) -> tuple[Integers, Integers, Integers]:
        """For each word: the text that it is in, its stem, and its concept or 0."""
        words = list(map(_words, texts))
        codes = np.fromiter(map(self.__getitem__, chain.from_iterable(words)), np.int64)
        owners = np.repeat(np.arange(len(texts)), list(map(len, words)))
        stems, concepts = codes >> 8, codes & 0xFF
        pairs = _pair(stems[:-1], stems[1:])
        nearest = np.searchsorted(self._pairs[:-1], pairs)
        (listed,) = np.nonzero((self._pairs[nearest] == pairs) & (owners[:-1] == owners[1:]))
        concepts[listed + 1] = 0
        concepts[listed] = self._pair_concepts[nearest[listed]]
        return owners, stems, concepts


def _words(text: str) -> list[bytes]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace(SOFT_HYPHEN, "").replace("€", "$").replace("£", "$")
    plain = text.encode("ascii", "replace").lower().translate(_ONLY_WORDS)
    return plain.replace(b"$", b" $ ").replace(b"%", b" % ").split()


def _singular(word: bytes) -> bytes:
    if word.startswith(b"0"):
        return b"0"
    return word[:-1] if len(word) > 3 and word.endswith(b"s") and not word.endswith(b"ss") else word


def _stem(word: bytes) -> int:
    """In 30 bits."""
    return zlib.crc32(_singular(word)[:_STEM_LETTERS]) >> 2


@cache
def _lexicon() -> _Lexicon:
    return _Lexicon(tomllib.loads(CONCEPTS.read_text(encoding="utf-8")))
