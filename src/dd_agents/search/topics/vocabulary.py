"""The topics that a room knows: those of `data/topics.toml`, and the user's own."""

import difflib
import tomllib
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from dd_agents.config.topics import OwnTopic
from dd_agents.errors import UsageError
from dd_agents.search.parsing import check_length, parse
from dd_agents.search.terms import terms_of
from dd_agents.search.topics.asking import Patterns
from dd_agents.search.topics.files import VOCABULARY
from dd_agents.search.wordlists import word_list
from dd_agents.store.topics import Language

_LISTS = ("names", "asks", "terms", "german")


class Topic(OwnTopic, frozen=True):
    cuad: tuple[str, ...] = ()  # the categories on which the model was trained. Without any, it has no model.

    @property
    def languages(self) -> set[Language]:
        """Those in which it is looked for."""
        covered: dict[Language, object] = {"English": self.cuad or self.terms, "German": self.german}
        return {language for language, means in covered.items() if means}


class Asked(NamedTuple):
    topic: Topic
    weight: float  # 1 for the topic that fits the query best
    share: float  # of the query's telling words, those that speak of the topic


class Vocabulary:
    def __init__(self, own: Iterable[OwnTopic] = ()) -> None:
        built_in = tomllib.loads(VOCABULARY.read_text(encoding="utf-8"))
        self._groups = built_in.pop("groups")
        self.topics: dict[str, Topic] = {}
        self._names: dict[str, str] = {}
        for name, values in built_in.items():
            self._add(msgspec.convert({"name": name, **values}, Topic))
        for topic in own:
            self._add(self._merged(topic))

    def named(self, text: str) -> Topic:
        """The topic with this name, or else the one that these words ask about."""
        check_length(text)
        if name := self._names.get(_key(text)):
            return self.topics[name]
        asked = self.asked(text)
        if asked:
            return asked[0].topic
        near = difflib.get_close_matches(_key(text), self._names, 1, 0.8)
        hint = f"did you mean {self._names[near[0]]!r}?" if near else f"the topics are {', '.join(self.topics)}."
        raise UsageError(f"{text[:200]!r} is no topic that is known: {hint} A deal config can add topics.")

    def asked(self, query: str) -> list[Asked]:
        """The topics that a plain query may be about, the likeliest first."""
        if name := self._names.get(_key(query)):
            return [Asked(self.topics[name], 1, 1)]
        terms = terms_of(query)
        telling = {index for index, term in enumerate(terms) if term not in word_list("fillers")}
        return [
            Asked(self.topics[name], weight, len(words & telling) / max(1, len(telling)))
            for name, weight, words in self.patterns.fits(terms)
        ]

    @cached_property
    def patterns(self) -> Patterns:
        patterns = Patterns(self._groups)
        for topic in self.topics.values():
            patterns.add(topic.name, (topic.name, *topic.names), topic.asks)
        return patterns

    def _add(self, topic: Topic) -> None:
        self.topics[topic.name] = topic
        self._names.update(dict.fromkeys(map(_key, (topic.name, *topic.names)), topic.name))

    def _merged(self, own: OwnTopic) -> Topic:
        if known := self.topics.get(self._names.get(_key(own.name), "")):
            lists = {field: getattr(known, field) + getattr(own, field) for field in _LISTS}
            return replace(known, about=own.about or known.about, **lists)
        if not (own.terms or own.german):
            raise UsageError(f"the topic {own.name!r} needs `terms` or `german`: the searches that find it")
        return Topic(**asdict(own))


@lru_cache(maxsize=4)
def vocabulary_with(own: str) -> Vocabulary:
    """`own` is the user's topics, as the store keeps them."""
    return Vocabulary(msgspec.json.decode(own, type=list[OwnTopic]))


def check_topics(own: Iterable[OwnTopic]) -> None:
    """Refuse a topic that could never be found, before it is kept in a store."""
    for topic in own:
        for term in topic.terms + topic.german:
            try:
                if parse(term).wanted is None:
                    raise UsageError("it has no word")
            except UsageError as error:
                raise UsageError(f"the topic {topic.name!r} cannot look for {term[:200]!r}: {error}") from None
    Vocabulary(own).patterns.fits([])


def _key(name: str) -> str:
    """The same with or without hyphens and spaces."""
    return "".join(terms_of(name))
