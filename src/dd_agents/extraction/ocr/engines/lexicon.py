"""A pack's word list, used to settle a doubtful letter. It never touches a word that holds a digit."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import prod
from pathlib import Path

from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.traineddata import read_word_graph

_LAST_EDGE, _WORD_END, _FLAG_BITS = 1, 4, 3
_CERTAIN = 0.98  # a word read this surely is not looked up
# How likely another spelling must be beside the one that was read. A name is often in no list.
_ODDS_WORD, _ODDS_NAME = 0.02, 0.25
_SETTLED = 0.86  # the probability given to a letter that the list settles
_SHORTEST_WORD = 3  # letters; too many shorter strings are words for the list to tell
_LETTERS_TRIED = 4  # the weakest of a word, alone and in pairs
_CACHED_NODES = _CACHED_WORDS = 20_000
_UNLISTED = 0.8  # scales the probability of the weakest letter of an ordinary word that the list lacks


class Lexicon:
    """The words of a pack, which keeps them as a graph with a letter on each edge."""

    def __init__(self, pack: Path) -> None:
        self._edges, self._letters, self._letter_bits = read_word_graph(pack)
        self._branches = lru_cache(maxsize=_CACHED_NODES)(self._read_branches)
        self._has = lru_cache(maxsize=_CACHED_WORDS)(self._look_up)  # several checks ask about each word

    def _read_branches(self, node: int) -> dict[str, tuple[int, bool]]:
        """For each letter that may follow a node: the next node, and whether a word may end there."""
        branches: dict[str, tuple[int, bool]] = {}
        for index in range(node, len(self._edges)):
            flags, letter = divmod(int(self._edges[index]), 1 << self._letter_bits)
            if letter < len(self._letters):
                branches.setdefault(self._letters[letter], (flags >> _FLAG_BITS, bool(flags & _WORD_END)))
            if flags & _LAST_EDGE:
                break
        return branches

    def _look_up(self, word: str) -> bool:
        node, ends = 0, False
        for index, letter in enumerate(word):
            if (index and not node) or (branch := self._branches(node).get(letter)) is None:
                return False
            node, ends = branch
        return ends

    def __contains__(self, word: str) -> bool:
        return self._has(word) or ((word.istitle() or word.isupper()) and self._has(word.lower()))

    def settled(self, word: Sequence[Character]) -> Sequence[Character]:
        """The word with up to two letters changed to the network's second choice, if that gives a listed word."""
        if not len(self._edges) or min([character.probability for character in word]) >= _CERTAIN:
            return word
        text = _core(word)
        if len(text) < _SHORTEST_WORD or not text.isalpha() or text in self:
            return word
        odds = {i: c.rival_probability / c.probability for i, c in enumerate(word) if c.probability < _CERTAIN}
        weakest = sorted(odds, key=lambda index: -odds[index])[:_LETTERS_TRIED]
        changes = [*combinations(weakest, 1), *combinations(weakest, 2)]
        for change in sorted(changes, key=lambda change: -prod(odds[index] for index in change)):
            if prod(odds[index] for index in change) < (_ODDS_NAME if text[0].isupper() else _ODDS_WORD):
                break
            other = [Character(c.rival, c.x, _SETTLED) if i in change else c for i, c in enumerate(word)]
            spelling = _core(other)
            if len(spelling) >= _SHORTEST_WORD and spelling.isalpha() and spelling in self:
                return [character for character in other if character.text]
        if text.istitle() or text.isupper():
            return word
        return [c._replace(probability=c.probability * _UNLISTED) if i == weakest[0] else c for i, c in enumerate(word)]


def _core(word: Sequence[Character]) -> str:
    """The word without the punctuation around it."""
    return "".join([character.text for character in word]).strip(".,;:()'\"‘’“”„«»")
