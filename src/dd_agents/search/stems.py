"""What the forms of a word have in common, in English and in German, and the parts of German compounds."""

from collections.abc import Iterable
from functools import cache, lru_cache

import Stemmer

from dd_agents.search.wordlists import word_list

SHORTEST_PART = 4  # letters. Shorter words turn up inside others by chance.
_LONGEST_WORD = 64  # letters. What is longer is no word, and has no parts.
_GERMAN_SHARE = 0.04  # of a text's words. German prose has about 0.2, and a page in two languages half of that.
_GERMAN_ENDINGS = ("ungen", "ungs", "keit", "schaft", "kosten", "steuer", "vertrag", "ß")
_WORDS_KEPT = 2**16


def stemmer_version() -> str:
    return str(Stemmer.version())


@lru_cache(maxsize=_WORDS_KEPT)
def english_stem(term: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(term))  # one for each call, since threads may not share it


@lru_cache(maxsize=_WORDS_KEPT)
def german_stem(term: str) -> str:
    """Folding has taken the term for English, and so has cut `Preis` to `prei` and turned `Kopie` into `kopy`."""
    stem: str = Stemmer.Stemmer("german", 0).stemWord(term[:-1] + "i" if term.endswith("y") else term)
    return stem.rstrip("s") or stem


def is_german(text: str, terms: list[str]) -> bool:
    """By its small words, or by its nouns, since a ledger or a list has no sentences."""
    common = word_list("german")
    if len(common.intersection(terms)) > 1 and sum(map(common.__contains__, terms)) >= _GERMAN_SHARE * len(terms):
        return True
    return any(ending in text for ending in _GERMAN_ENDINGS)


class Compounds:
    """Splits German words by the listed parts, and by the words that a document also uses on their own."""

    def __init__(self, own_words: Iterable[str] = ()) -> None:
        own = (word for word in own_words if len(word) > SHORTEST_PART and word not in word_list("fillers"))
        self._known = _listed_stems() | set(map(german_stem, own))
        self.parts = cache(self._parts)

    def _parts(self, word: str) -> tuple[str, ...]:
        """`kundigung` and `frist` for `kundigungsfrist`, with the parts of each. One known part is enough."""
        if len(word) > _LONGEST_WORD:
            return ()
        cuts = [(word[:at], word[at:]) for at in range(SHORTEST_PART - 1, len(word) - SHORTEST_PART + 1)]
        # The longest known end wins, so that no Ertrag is found in a Mietvertrag.
        ends = [cut for cut in cuts if self._is_known(cut[1])]
        found = [cut for cut in ends if self._is_known(cut[0])] or [cut for cut in ends if _may_be_word(cut[0])]
        found = found or [cut for cut in cuts[::-1] if self._is_known(cut[0]) and len(cut[1]) > SHORTEST_PART + 2]
        if not found:
            return ()
        first, last = found[0]
        first = first.removesuffix("s")  # which only links the two
        return first, last, *self.parts(first), *self.parts(last)

    def _is_known(self, part: str) -> bool:
        return len(part) >= SHORTEST_PART and german_stem(part.removesuffix("s")) in self._known


def listed_parts(word: str) -> tuple[str, ...]:
    """The parts of a word in a query, where there is no document to learn others from."""
    return Compounds().parts(word)


def _may_be_word(part: str) -> bool:
    """Three letters are more often a prefix, as in Verkauf, which is no kind of Kauf."""
    return len(part) >= SHORTEST_PART


@cache
def _listed_stems() -> frozenset[str]:
    return frozenset(map(german_stem, word_list("german_parts")))
