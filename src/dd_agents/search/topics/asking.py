"""Which topics a query asks about, by their names or in other words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from dd_agents.errors import UsageError
from dd_agents.search.terms import terms_of
from dd_agents.search.wordlists import word_list

_NAME_WORTH = 1.45  # of each telling word in a topic's name, beside 1 for each part of a pattern
_FURTHER_WORD_WORTH = 0.2  # of each other word that speaks of the topic
_CLOSE_SECOND = 0.85  # a topic that fits this well, beside 1 for the best, may be meant too

_Choice = tuple[str, ...]
"""Folded words in a row. One that ends in * is the start of a word."""


class Fit(NamedTuple):
    name: str
    weight: float  # 1 for the topic that fits best
    words: frozenset[int]  # the terms of the query that speak of it, by their index


class _Pattern(NamedTuple):
    topic: str
    parts: list[str]  # the query must have a choice of each, and in different words
    worth: float


class Patterns:
    def __init__(self, groups: Mapping[str, str]) -> None:
        self._groups = groups
        self._patterns: list[_Pattern] = []
        self._by_opening: dict[str, list[tuple[_Choice, str]]] = defaultdict(list)
        self._parts: set[str] = set()

    def add(self, topic: str, names: Iterable[str], asks: Iterable[str]) -> None:
        for terms in filter(None, map(terms_of, names)):
            telling = [term for term in terms if term not in word_list("fillers")] or terms
            self._add(_Pattern(topic, [" ".join(terms)], _NAME_WORTH * len(telling)))
        for ask in asks:
            parts = [part.strip() for part in ask.split("+")]
            self._add(_Pattern(topic, parts, len(parts)))

    def fits(self, terms: list[str]) -> list[Fit]:
        """The best first. The more of a query a topic's wording takes in, the better it fits."""
        places = self._places(terms)
        worths: dict[str, float] = defaultdict(float)
        words: dict[str, set[int]] = defaultdict(set)
        for topic, parts, worth in self._patterns:
            if all(map(places.__contains__, parts)) and _are_apart([places[part] for part in parts], set()):
                worths[topic] = max(worths[topic], worth)
                words[topic].update(index for part in parts for place in places[part] for index in place)
        scores = {topic: worth + _FURTHER_WORD_WORTH * len(words[topic]) for topic, worth in worths.items()}
        best = max(scores.values(), default=0)
        fits = (Fit(topic, score / best, frozenset(words[topic])) for topic, score in scores.items())
        return sorted((fit for fit in fits if fit.weight >= _CLOSE_SECOND), key=lambda fit: -fit.weight)

    def _add(self, pattern: _Pattern) -> None:
        self._patterns.append(pattern)
        for part in set(pattern.parts) - self._parts:
            self._parts.add(part)
            for choice in self._choices(part):
                self._by_opening[choice[0]].append((choice, part))

    def _choices(self, part: str) -> Iterator[_Choice]:
        for text in map(str.strip, part.split("|")):
            if not text.startswith("@"):
                yield from filter(None, [_fold(text)])
            elif text[1:] in self._groups:
                yield from self._choices(self._groups[text[1:]])
            else:
                raise UsageError(f"a topic asks for {text}, which is none of the groups {', '.join(self._groups)}")

    def _places(self, terms: list[str]) -> dict[str, set[range]]:
        """Where the query has a choice of each part."""
        places: dict[str, set[range]] = defaultdict(set)
        for start, term in enumerate(terms):
            for opening in (term, *(term[:length] + "*" for length in range(1, len(term) + 1))):
                for choice, part in self._by_opening.get(opening, ()):
                    following = terms[start : start + len(choice)]
                    if len(following) == len(choice) and all(map(_is_form, following, choice)):
                        places[part].add(range(start, start + len(choice)))
        return places


@cache
def _fold(text: str) -> _Choice:
    terms: list[str] = []
    for word in text.split():
        terms += terms_of(word)
        if word.endswith("*") and terms:
            terms[-1] += "*"
    return tuple(terms)


def _is_form(term: str, word: str) -> bool:
    return term.startswith(word[:-1]) if word.endswith("*") else term == word


def _are_apart(parts: list[set[range]], taken: set[int]) -> bool:
    """Whether each part can have words of its own."""
    if not parts:
        return True
    free = [place for place in parts[0] if taken.isdisjoint(place)][: len(parts)]  # more would only repeat these
    return any(_are_apart(parts[1:], taken.union(place)) for place in free)
