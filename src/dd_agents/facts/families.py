"""Which documents belong together: an agreement with its amendments, and the versions of one text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from dd_agents.facts.likeness import is_same_text
from dd_agents.facts.parties import is_same_party, party_key
from dd_agents.facts.record import Facts

_FILLERS = frozenset("the a an of and to for form certain".split())  # noqa: SIM905
_RESTATED = frozenset("amended restated first second third fourth".split())  # noqa: SIM905
_INDEXED_HASHES = 4  # of a sketch. Two versions share the smallest of these almost surely.
_MOST_COMPARED = 50  # documents with one hash and party, so that a thousand orders on one form stay quick


def title_words(title: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", title.casefold().replace("licence", "license"))) - _FILLERS


class Families:
    def __init__(self, by_path: Mapping[str, Facts]) -> None:
        self._facts = by_path
        self._by_party: dict[str, list[str]] = defaultdict(list)  # agreements, by the first word of each party
        self._by_title: dict[frozenset[str], list[str]] = defaultdict(list)
        for path, facts in by_path.items():
            if facts.title and facts.kind in ("contract", "constitution"):
                self._by_title[title_words(facts.title.value) - _RESTATED].append(path)
                for word in _first_words(facts):
                    self._by_party[word].append(path)

    def base_of(self, path: str) -> str | None:
        """The agreement in the room that this amendment is to."""
        facts = self._facts[path]
        if not facts.amends:
            return None
        wanted = title_words(facts.amends.title) - _RESTATED
        # The party with the fewest agreements is the counterparty, and the target is on all of them.
        of_party = min(filter(None, map(self._by_party.get, _first_words(facts))), key=len, default=[])
        ranked = [
            (rank, other)
            for other in dict.fromkeys([*of_party, *self._by_title.get(wanted, [])[:_MOST_COMPARED]])
            if (rank := self._fit(facts, wanted, self._facts[other]))
        ]
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _fit(self, amendment: Facts, wanted: frozenset[str], other: Facts) -> tuple[bool, int, bool] | None:
        """How well another agreement fits what the amendment says of its own. None if it cannot be that one."""
        assert amendment.amends
        assert other.title
        words, date = title_words(other.title.value) - _RESTATED, amendment.amends.date
        shared = sum(any(is_same_party(one.name, two.name) for two in other.parties) for one in amendment.parties)
        is_dated_alike = bool(date and other.date and other.date.value == date)
        has_same_parties = shared >= min(2, len(amendment.parties), len(other.parties))
        if not (words <= wanted or wanted <= words or (is_dated_alike and shared > 1)):
            return None
        # A party may have been renamed or replaced since, and the date then decides.
        if not (has_same_parties or (is_dated_alike and shared)) or (words != wanted and not shared):
            return None
        if date and other.date and date[:4] != other.date.value[:4]:
            return None
        return is_dated_alike, shared, bool(other.signed and other.signed.value == "yes")

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        """For each document, the others with nearly its words and the same parties: drafts, copies and scans."""
        buckets: dict[tuple[int, frozenset[str]], list[str]] = defaultdict(list)
        links: list[tuple[str, str]] = []
        for path, facts in self._facts.items():
            seen: set[str] = set()
            for value in facts.sketch[:_INDEXED_HASHES]:
                bucket = buckets[value, _first_words(facts)]
                links += [
                    (other, path)
                    for other in bucket[-_MOST_COMPARED:]
                    if other not in seen and self._are_versions(other, path)
                ]
                seen.update(bucket[-_MOST_COMPARED:])
                bucket.append(path)
        return {path: [other for other in group if other != path] for group in _groups(links) for path in group}

    def _are_versions(self, one: str, other: str) -> bool:
        first, second = self._facts[one], self._facts[other]
        if first.kind != second.kind or not is_same_text(first.sketch, second.sketch):
            return False
        numbers = [re.findall(r"\d+", facts.title.value) if facts.title else [] for facts in (first, second)]
        # Two invoices on one form, or two signed renewals, are different documents with the same words.
        is_final = not first.parties or all(one.signed and one.signed.value == "yes" for one in (first, second))
        differ_in_date = first.date and second.date and first.date.value != second.date.value
        return numbers[0] == numbers[1] and not (is_final and differ_in_date)

    @cached_property
    def heads(self) -> dict[str, str]:
        """For each document in a family, the path of its main one: the agreement itself, signed if one is."""
        links = [(path, other) for path, others in self.versions.items() for other in others[:1] + others[-1:]]
        links += [(path, base) for path in self._facts if (base := self.base_of(path))]
        return {path: min(group, key=self._precedence) for group in _groups(links) for path in group}

    def _precedence(self, path: str) -> tuple[bool, bool, str]:
        facts = self._facts[path]
        return facts.amends is not None, not (facts.signed and facts.signed.value == "yes"), path


def _first_words(facts: Facts) -> frozenset[str]:
    return frozenset(party_key(party.name)[0] for party in facts.parties)


def _groups(links: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The sets of paths that the links join, each in order."""
    groups: dict[str, set[str]] = {}
    for one, other in links:
        smaller, larger = sorted((groups.setdefault(path, {path}) for path in (one, other)), key=len)
        if smaller is not larger:
            larger |= smaller
            groups.update(dict.fromkeys(smaller, larger))
    return [sorted(group) for group in {id(group): group for group in groups.values()}.values()]
