"""Where words and phrases stand in some folded texts: passages that are ranked, names, or a hit that is marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, count, islice, takewhile

from dd_agents.search.query import AllOf, AnyOf, Near, Node, Phrase, Sought, Word
from dd_agents.search.stems import SHORTEST_PART, english_stem, german_stem

Stretch = tuple[int, int]
"""From one position in all the terms to past another."""


class Wording:
    def __init__(self, texts: Iterable[list[str]], may_be_german: bool) -> None:
        self._may_be_german = may_be_german
        self._terms: list[str] = []
        self._starts: list[int] = []
        for terms in texts:
            self._starts.append(len(self._terms))
            self._terms += terms
            self._terms.append("")  # so that no phrase runs from one text into the next
        self._known = set(self._terms)
        self._positions: dict[str, list[int]] = {}

    def text_at(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def find(self, sought: Sought) -> list[Stretch]:
        return self.find_each([sought])[sought]

    def find_each(self, sought: Iterable[Sought]) -> dict[Sought, list[Stretch]]:
        """One pass over the terms serves them all."""
        patterns = {one: list(self._patterns(one)) for one in sought}
        self._locate(terms[anchor] for some in patterns.values() for terms, anchor in some)
        return {
            one: [
                (start, start + len(terms))
                for terms, anchor in some
                for position in self._positions[terms[anchor]]
                if (start := position - anchor) >= 0 and self._terms[start : start + len(terms)] == terms
            ]
            for one, some in patterns.items()
        }

    def find_near(self, near: Near) -> list[Stretch]:
        """Each side where the other is near it."""
        rights = sorted(self.find(near.right))
        longest = max((end - start for start, end in rights), default=0)
        found = []
        for left in self.find(near.left):
            low = bisect_left(rights, (left[0] - near.distance - longest, 0))
            for right in rights[low : bisect_left(rights, (left[1] + near.distance, 0))]:
                if left[0] - right[1] < near.distance and self.text_at(left[0]) == self.text_at(right[0]):
                    found += [left, right]
        return found

    def holders(self, node: Node) -> set[int]:
        """The texts that have what the node asks for."""
        match node:
            case AnyOf(options):
                return set().union(*map(self.holders, options))
            case AllOf(wanted, unwanted):
                kept = set.intersection(*map(self.holders, wanted)) if wanted else set(range(len(self._starts)))
                return kept.difference(*map(self.holders, unwanted))
        stretches = self.find_near(node) if isinstance(node, Near) else self.find(node)
        return {self.text_at(start) for start, _ in stretches}

    def with_initials(self, letters: str) -> set[int]:
        """The texts in which words in a row start with these letters."""
        starts = (start for start, _ in self.find(Phrase(((letters[0],),), True, letters)))
        return {
            self.text_at(start)
            for start in starts
            if "".join([term[:1] for term in self._terms[start : start + len(letters)]]) == letters
        }

    def with_letters(self, letters: str) -> set[int]:
        """The texts with a word that starts as these letters do, and has the rest of them in their order."""
        pattern = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, letters)))
        words = tuple((term,) for term in self._starting_with(letters[:2]) if pattern.match(term))
        return self.holders(Phrase(words, False, letters))

    def _starting_with(self, prefix: str) -> Iterator[str]:
        following = islice(self._vocabulary, bisect_left(self._vocabulary, prefix), None)
        return takewhile(lambda term: term.startswith(prefix), following)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self._known)

    def _forms(self, word: Word) -> set[str]:
        stem = english_stem(word.term)
        alike = self._starting_with(stem[: max(2, len(stem) - 2)])  # stemming changes the last letters of some
        forms = {term for term in alike if english_stem(term) == stem} | ({word.term} & self._known)
        if self._may_be_german:
            stem = german_stem(word.term)
            forms.update(term for term in self._starting_with(stem[:2]) if german_stem(term) == stem)
            if len(stem) >= SHORTEST_PART - 1:
                forms.update(term for term in self._long_terms if stem in term and len(term) > len(stem) + 3)
        return forms

    @cached_property
    def _long_terms(self) -> list[str]:
        return [term for term in self._vocabulary if len(term) >= 2 * SHORTEST_PART]

    def _patterns(self, sought: Sought) -> Iterator[tuple[list[str], int]]:
        """Each row of terms that could stand for it here, and which of them to look for: the longest, as the rarest."""
        if isinstance(sought, Word):
            yield from (([form], 0) for form in self._forms(sought))
            return
        for *before, last in sought.spellings:
            for ending in self._starting_with(last) if sought.is_prefix else [last]:
                if self._known.issuperset(terms := [*before, ending]):
                    yield terms, terms.index(max(terms, key=len))

    def _locate(self, terms: Iterable[str]) -> None:
        if new := set(terms) - self._positions.keys():
            self._positions |= {term: [] for term in new}
            for position in compress(count(), map(new.__contains__, self._terms)):
                self._positions[self._terms[position]].append(position)
