"""Which documents belong together: an agreement with its amendments, and the versions of one text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, islice, product

from dd_agents.facts.likeness import is_same_text
from dd_agents.facts.parties import is_same_party, party_key
from dd_agents.facts.record import Facts

_FILLERS = frozenset("the a an of and to for form certain".split())  # noqa: SIM905
_RESTATED = frozenset("amended restated first second third fourth".split())  # noqa: SIM905
_INDEXED_HASHES = 4  # of a sketch. Two versions share the smallest of these almost surely.
_MOST_COMPARED = 50  # documents for each one, so that a thousand orders on one form stay quick


def title_words(title: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", title.casefold().replace("licence", "license"))) - _FILLERS


class Families:
    def __init__(self, by_path: Mapping[str, Facts]) -> None:
        self._facts = by_path
        # Agreements by the first word of each party: alone, with the words of the title, and with the date.
        self._agreements: dict[tuple[str, frozenset[str] | str | None], list[str]] = defaultdict(list)
        for path, facts in by_path.items():
            if facts.title and facts.kind in ("contract", "constitution"):
                title, date = title_words(facts.title.value) - _RESTATED, facts.date.value if facts.date else ""
                for key in product(["", *_first_words(facts)], (None, title, date)):
                    self._agreements[key].append(path)

    @cached_property
    def bases(self) -> dict[str, str]:
        """For each amendment, the agreement that it is to, if that is in the room."""
        return {path: base for path, facts in self._facts.items() if (base := self._base_of(facts))}

    def _base_of(self, facts: Facts) -> str | None:
        if not facts.amends:
            return None
        wanted = title_words(facts.amends.title) - _RESTATED
        keys = [*product(sorted(_first_words(facts)), (wanted, facts.amends.date or None, None)), ("", wanted)]
        # The shortest lists are the counterparty's, since the target is on every agreement.
        lists = sorted((self._agreements.get(key, []) for key in keys), key=len)
        candidates = dict.fromkeys(islice(chain.from_iterable(lists), _MOST_COMPARED))
        ranked = [(rank, other) for other in candidates if (rank := self._fit(facts, wanted, self._facts[other]))]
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
            own = [buckets[value, _first_words(facts)] for value in facts.sketch[:_INDEXED_HASHES]]
            earlier = dict.fromkeys(other for bucket in own for other in bucket[-_MOST_COMPARED:])
            matches = [other for other in earlier if self._are_versions(other, path)]
            links += [(other, path) for other in matches]
            for bucket in own:
                if not set(matches).intersection(bucket):  # one version stands for all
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
        links += self.bases.items()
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
