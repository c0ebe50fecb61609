"""From the words of a question to those of the documents: `capex` to `purchases of property and equipment`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from dd_agents.config.glossary import GlossaryEntry
from dd_agents.search.stems import english_stem
from dd_agents.search.terms import terms_of
from dd_agents.search.wordlists import read_data


class Glossary:
    def __init__(self, own: Iterable[GlossaryEntry] = ()) -> None:
        """The built-in entries, and the user's `own`."""
        self._entries: dict[tuple[str, ...], list[GlossaryEntry]] = {}
        for entry in (*_built_in(), *own):
            for name in entry.names:
                if stems := tuple(map(english_stem, terms_of(name))):
                    self._entries.setdefault(stems, []).append(entry)
        self._longest = max(map(len, self._entries))

    def entries_in(self, terms: list[str]) -> Iterator[tuple[range, GlossaryEntry]]:
        """The entries that these terms name, and where. `cost of sales` does not also name `sales`."""
        stems, reached = tuple(map(english_stem, terms)), 0
        for start in range(len(stems)):
            ends = range(min(len(stems), start + self._longest), max(start, reached), -1)
            if end := next((end for end in ends if stems[start:end] in self._entries), None):
                yield from ((range(start, end), entry) for entry in self._entries[stems[start:end]])
                reached = end


@lru_cache(maxsize=4)
def glossary_with(own: str) -> Glossary:
    """`own` is the user's entries, as the store keeps them."""
    return Glossary(msgspec.json.decode(own, type=list[GlossaryEntry]))


def _built_in() -> list[GlossaryEntry]:
    return msgspec.convert(read_data("glossary")["entries"], list[GlossaryEntry])
