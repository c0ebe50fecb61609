"""What a query gives the ranking to go by: its words, what they stand for, and the names and the period in it."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from dd_agents.config.glossary import GlossaryEntry, StatementName
from dd_agents.search.glossary import Glossary
from dd_agents.search.parsing import Query, bare, is_filler
from dd_agents.search.period import Period, is_period, period_in
from dd_agents.search.query import Sought, phrase_of, sought_in, word_or_phrase
from dd_agents.search.stems import SHORTEST_PART, listed_parts
from dd_agents.search.terms import terms_of
from dd_agents.search.topics.vocabulary import Asked, Vocabulary
from dd_agents.search.wordlists import word_list

_WHOLE_QUESTION = 6  # words. In fewer, each was chosen with care.
_MOST_CLUES = 32  # of each kind

# Weights, beside 1 for a word that was typed.
_ASKING = 0.25  # a word such as `calculate` or `information`
_PERIOD = 0.3
_PART = 0.5
_IN_A_ROW = 0.4
_GLOSSARY = 1.5  # shared among an entry's phrases, by the root of their number

_UNEXPLAINED = 0.5  # a factor, for a word beside a figure that the glossary does not know

# How surely the answer stands in a statement.
_BY_A_FIGURE = 0.4  # at the least, when one of its figures is named
_ASKS_WHY = 0.5  # a factor, since statements give no reasons

_POSSESSIVE = re.compile(r"['’]s?\W*$")


class Clue(NamedTuple):
    sought: Sought
    weight: float
    kind: Literal["typed", "glossary", "in a row"] = "typed"


class Name(NamedTuple):
    """A word that may say which document is meant."""

    sought: Sought
    is_proper: bool  # it is written as names are
    joined: list[str]  # run together with the words after it, as in a file's name


class Question(NamedTuple):
    clues: list[Clue]
    names: list[Name] = []  # noqa: RUF012
    period: Period = Period()
    topics: list[Asked] = []  # noqa: RUF012
    statements: dict[StatementName, float] = {}  # noqa: RUF012 - how surely the answer stands in each, up to 1


def question_of(query: Query, glossary: Glossary, vocabulary: Vocabulary) -> Question:
    if query.is_strict and query.wanted:
        return Question([Clue(sought, 1) for sought in dict.fromkeys(sought_in(query.wanted))])
    words = [(word, sought) for word in query.words if (sought := word_or_phrase(bare(word)))]
    telling = [(word, sought) for word, sought in words if not is_filler(sought)] or words
    terms = [term for _, sought in words for term in terms_of(sought.typed)]
    named = list(glossary.entries_in(terms))
    entries = list(dict.fromkeys(entry for _, entry in named))
    explained = {terms[index] for where, _ in named for index in where}
    is_whole = len(words) >= _WHOLE_QUESTION
    typed = [clue for _, sought in telling for clue in _typed_clues(sought, is_whole)]
    meant = [clue.sought for clue in typed if clue.weight == 1]
    statements = _statements(named, terms, meant, explained)
    if statements:  # a question about a figure is mostly talk: `roughly`, `improving`, `round to two decimals`
        typed = [_as_talk(clue, explained) for clue in typed if clue.weight != _ASKING]
    in_a_row = _in_a_row([sought for _, sought in words], set(meant))
    clues = [clue for kind in (typed, _glossary_clues(entries), in_a_row) for clue in _strongest(kind)]
    names = list(_names(telling, explained))
    return Question(clues, names, period_in(query.text), vocabulary.asked(query.text), statements)


def _typed_clues(sought: Sought, is_whole: bool) -> Iterator[Clue]:
    if is_whole and is_period(sought.typed):
        years = period_in(sought.typed).years
        yield from (Clue(year, _PERIOD) for year in map(phrase_of, map(str, years)) if year)
    elif is_whole and word_list("asking").issuperset(terms_of(sought.typed)):
        yield Clue(sought, _ASKING)
    else:
        yield Clue(sought, 1)
        parts = map(word_or_phrase, _parts(sought.typed))
        yield from (Clue(part, _PART) for part in parts if part and not is_filler(part))


def _parts(word: str) -> Iterable[str]:
    """Of a German compound, of a word with hyphens, or of a sentence in a script without spaces."""
    terms = terms_of(word)
    if len(terms) == 1:
        return () if word.isascii() and word.islower() else listed_parts(terms[0])
    if max(map(len, terms)) == 1 and not word.isascii():
        return map("".join, pairwise(terms))
    return (term for term in terms if term.isalpha() and len(term) >= SHORTEST_PART)


def _statements(
    named: list[tuple[range, GlossaryEntry]], terms: list[str], meant: list[Sought], explained: set[str]
) -> dict[StatementName, float]:
    """Surely in one that the question names. Else the more surely, the more of the question is about its figures."""
    is_explained = [explained.issuperset(terms_of(one.typed)) for one in meant if not one.typed[0].isupper()]
    sureness = _BY_A_FIGURE + (1 - _BY_A_FIGURE) * (sum(is_explained) + 1) / (len(is_explained) + 1)
    if not (word_list("why").isdisjoint(terms[:1]) and word_list("reasons").isdisjoint(terms)):
        sureness *= _ASKS_WHY
    by_figures = {name: sureness for _, entry in named for name in entry.statements}
    return by_figures | {name: 1 for _, entry in named for name in entry.statements if name in entry.names}


def _as_talk(clue: Clue, explained: set[str]) -> Clue:
    is_talk = clue.sought.typed.islower() and explained.isdisjoint(terms_of(clue.sought.typed))
    return clue._replace(weight=clue.weight * _UNEXPLAINED) if is_talk else clue


def _glossary_clues(entries: list[GlossaryEntry]) -> Iterator[Clue]:
    for entry in entries:
        for text in entry.look_for:
            if sought := phrase_of(text) if " " in text else word_or_phrase(text):
                yield Clue(sought, _GLOSSARY / len(entry.look_for) ** 0.5, "glossary")


def _in_a_row(words: list[Sought], telling: set[Sought]) -> Iterator[Clue]:
    """Each telling word with the next, and any fillers between them: `change of control`."""
    places = [index for index, word in enumerate(words) if not is_filler(word)]
    for first, last in pairwise(places):
        if words[first] in telling and words[last] in telling:
            yield from _as_typed(words[first : last + 1])
    if len(words) > 1 and len(places) != 2 and len(words) < 2 * _WHOLE_QUESTION:
        yield from _as_typed(words)


def _as_typed(words: list[Sought]) -> Iterator[Clue]:
    if phrase := phrase_of(" ".join(word.typed for word in words)):
        yield Clue(phrase, _IN_A_ROW, "in a row")


def _strongest(clues: Iterable[Clue]) -> list[Clue]:
    """Each once."""
    kept: dict[Sought, Clue] = {}
    for clue in sorted(clues, key=lambda clue: -clue.weight):
        kept.setdefault(clue.sought, clue)
    return list(kept.values())[:_MOST_CLUES]


def _names(words: list[tuple[str, Sought]], explained: set[str]) -> Iterator[Name]:
    """Capitals show a name only where other words have none."""
    has_lower_case = any(sought.typed.islower() or is_period(sought.typed) for _, sought in words)
    for index, (word, sought) in enumerate(words[:_MOST_CLUES]):
        terms = terms_of(sought.typed)
        if is_period(sought.typed) or sought.typed.isdecimal() or word_list("asking").issuperset(terms):
            continue
        is_capitalised = has_lower_case and sought.typed != sought.typed.lower()
        is_proper = bool(_POSSESSIVE.search(word)) or (is_capitalised and not explained.issuperset(terms))
        runs = ("".join(one.typed for _, one in words[index : index + length]) for length in (1, 2, 3))
        yield Name(sought, is_proper, ["".join(terms_of("".join(filter(str.isalnum, run)))) for run in runs])
