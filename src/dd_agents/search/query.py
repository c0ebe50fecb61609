"""A search as typed, made into FTS5 expressions. Only folded terms reach SQLite, so no text is a syntax error."""

import re
from typing import NamedTuple

from dd_agents.errors import UsageError
from dd_agents.model.amounts import YEAR, thousands
from dd_agents.search.terms import fold, split

MAX_QUERY_CHARS = 2_000

_PART = re.compile(r"""["“„«]([^"“”„«»]*)["”“»]|(\d{1,3}(?:\s\d{3})+(?!\S)|\S+)""")
_SPACED_NUMBER = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\s\d{3})+(?!\d)")
_HYPHENATED = re.compile(r"[^\W\d_]+[-‐‑][^\W\d_]+\W*")
_SHORTEST_PREFIX = 3
_FILLERS = frozenset(
    split(fold("a an and any are as at be by for from in is it not of on or shall such that the this to will with"))
)

Terms = tuple[str, ...]


class Phrase(NamedTuple):
    """Terms that stand in a row, in any of several spellings."""

    spellings: tuple[Terms, ...]
    is_prefix: bool = False

    @property
    def expression(self) -> str:
        star = " *" if self.is_prefix else ""
        return "(" + " OR ".join(f'"{" ".join(terms)}"{star}' for terms in self.spellings) + ")"


class Query(NamedTuple):
    """A page matches when it has every phrase of one alternative."""

    alternatives: list[list[Phrase]]
    as_typed: Phrase | None  # all the words in a row, which ranks first

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for phrases in self.alternatives for phrase in phrases]

    @property
    def tiers(self) -> list[str]:
        """What to match, best first. A page may match more than one."""
        anywhere = " OR ".join(f"({' AND '.join(one.expression for one in all_of)})" for all_of in self.alternatives)
        return [self.as_typed.expression, anywhere] if self.as_typed else [anywhere]

    @property
    def ranking(self) -> str:
        """The terms to score by. As phrases they would cost a second pass over every position in the index."""
        terms = [
            f'"{term}"' + (" *" if phrase.is_prefix and term == spelling[-1] else "")
            for phrase in self.phrases
            for spelling in phrase.spellings
            for term in spelling
            if term not in _FILLERS
        ]
        return " OR ".join(sorted(dict.fromkeys(terms), key=len, reverse=True)[:8])


def parse(text: str) -> Query:
    """Words must all be on the page. `"..."` is a phrase, `word*` a prefix, and `OR` divides alternatives."""
    check_length(text)
    alternatives: list[list[Phrase]] = [[]]
    for part in _PART.finditer(text):
        if part[0] == "OR" and alternatives[-1] and text[part.end() :].strip():
            alternatives.append([])
        elif (part[0] != "AND" or text.strip() == "AND") and (phrase := phrase_of(part[1] or part[0])):
            alternatives[-1].append(phrase)
    alternatives = [phrases for phrases in alternatives if phrases]
    as_typed = phrase_of(text) if len(alternatives) == 1 and len(alternatives[0]) > 1 else None
    return Query([_without_fillers(phrases) for phrases in alternatives], as_typed)


def check_length(text: str) -> None:
    if len(text) > MAX_QUERY_CHARS:
        raise UsageError(f"the query is longer than {MAX_QUERY_CHARS:,} characters: search for a part of it")


def phrase_of(text: str) -> Phrase | None:
    terms = tuple(split(fold(text)))
    if not terms:
        return None
    closed = tuple(split(fold(_SPACED_NUMBER.sub(lambda number: "".join(number[0].split()), text))))
    spellings = [terms, closed, tuple(group for term in closed for group in _spaced_groups(term))]
    if _HYPHENATED.fullmatch(text):
        spellings.append(("".join(terms),))
    is_prefix = text.endswith("*") and len(terms[-1]) >= _SHORTEST_PREFIX
    return Phrase(tuple(dict.fromkeys(spellings)), is_prefix)


def _spaced_groups(term: str) -> list[str]:
    """`1 250 000`. The index closes up other separators, but a space may just as well divide two numbers."""
    if not re.fullmatch(r"[1-9][0-9]{3,14}", term) or re.fullmatch(YEAR, term):
        return [term]
    return thousands(int(term))


def _without_fillers(phrases: list[Phrase]) -> list[Phrase]:
    telling = [one for one in phrases if len(one.spellings[0]) > 1 or one.spellings[0][0] not in _FILLERS]
    return list(dict.fromkeys(telling or phrases))
