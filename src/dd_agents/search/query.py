"""What a search asks for, as a tree. Each node can say itself to the index and to the user.

Only folded terms reach SQLite, so no text is a syntax error there.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from dd_agents.model.amounts import YEAR, thousands
from dd_agents.search.keys import EVERY_PASSAGE, english_key, german_key
from dd_agents.search.terms import INNER_HYPHEN, terms_of
from dd_agents.search.wordlists import word_list

SHORTEST_PREFIX = 3
_SPACED_NUMBER = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\s\d{3})+(?!\d)")

Terms = tuple[str, ...]


@dataclass(frozen=True)
class Word:
    """A word in any of its forms, and in German also as a part of a compound."""

    term: str
    typed: str = field(compare=False)

    @property
    def keys(self) -> tuple[str, str]:
        return english_key(self.term), german_key(self.term)

    @property
    def expression(self) -> str:
        return '("{}" OR "{}")'.format(*self.keys)

    def __str__(self) -> str:
        return self.typed


@dataclass(frozen=True)
class Phrase:
    """Terms that stand in a row, in any of several spellings."""

    spellings: tuple[Terms, ...]
    is_prefix: bool
    typed: str = field(compare=False)

    @property
    def variants(self) -> list[str]:
        return [f'"{" ".join(terms)}"' + " *" * self.is_prefix for terms in self.spellings]

    @property
    def expression(self) -> str:
        return f"({' OR '.join(self.variants)})"

    def __str__(self) -> str:
        return self.typed if self.is_prefix and " " not in self.typed else f'"{self.typed}"'


@dataclass(frozen=True)
class Near:
    """In either order, and no more than `distance` words apart. Neighbours are one apart."""

    left: Phrase
    right: Phrase
    distance: int

    @property
    def expression(self) -> str:
        pairs = (f"{left} {right}" for left in self.left.variants for right in self.right.variants)
        return f"({' OR '.join(f'NEAR({pair}, {self.distance - 1})' for pair in pairs)})"

    def __str__(self) -> str:
        return f"{self.left} w/{self.distance} {self.right}"


@dataclass(frozen=True)
class AllOf:
    wanted: tuple["Node", ...]
    unwanted: tuple["Node", ...] = ()

    @property
    def expression(self) -> str:
        wanted = " AND ".join(one.expression for one in self.wanted) or f'"{EVERY_PASSAGE}"'
        if not self.unwanted:
            return f"({wanted})"
        return f"(({wanted}) NOT ({' OR '.join(one.expression for one in self.unwanted)}))"

    def __str__(self) -> str:
        return " AND ".join([*map(_bracketed, self.wanted), *(f"NOT {_bracketed(one)}" for one in self.unwanted)])


@dataclass(frozen=True)
class AnyOf:
    options: tuple["Node", ...]

    @property
    def expression(self) -> str:
        return f"({' OR '.join(one.expression for one in self.options)})"

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.options))


Sought = Word | Phrase
Node = Word | Phrase | Near | AllOf | AnyOf


def sought_in(node: Node) -> Iterator[Sought]:
    """The words and phrases that a hit may have. Those that it must not have are left out."""
    match node:
        case Near(left, right):
            yield from (left, right)
        case AllOf(children) | AnyOf(children):
            for child in children:
                yield from sought_in(child)
        case _:
            yield node


def word_or_phrase(text: str) -> Sought | None:
    """What was typed between spaces. Only a word of letters has other forms."""
    phrase = phrase_of(text)
    if phrase is None or phrase.is_prefix or len(phrase.spellings[0]) > 1:
        return phrase
    (term,) = phrase.spellings[0]
    return Word(term, text) if term.isalpha() and term not in word_list("fillers") else phrase


@lru_cache(maxsize=4096)
def phrase_of(text: str) -> Phrase | None:
    terms = tuple(terms_of(text))
    if not terms:
        return None
    closed = tuple(terms_of(_SPACED_NUMBER.sub(lambda number: "".join(number[0].split()), text)))
    spaced = tuple(group for term in closed for group in _spaced_groups(term))
    spellings = dict.fromkeys([terms, closed, spaced, tuple(terms_of(INNER_HYPHEN.sub("", text)))])
    is_prefix = text.endswith("*") and len(terms[-1]) >= SHORTEST_PREFIX
    return Phrase(tuple(spellings), is_prefix, text if is_prefix else text.rstrip("*"))


def _spaced_groups(term: str) -> list[str]:
    """`1 250 000`. The index closes up other separators, but a space may just as well divide two numbers."""
    if not re.fullmatch(r"[1-9][0-9]{3,14}", term) or re.fullmatch(YEAR, term):
        return [term]
    return thousands(int(term))


def _bracketed(node: Node) -> str:
    return str(node) if isinstance(node, Sought) else f"({node})"
