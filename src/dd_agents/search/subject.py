"""Which documents a question is about, by the company and the period that it names."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dd_agents.search.catalog import Scope
from dd_agents.search.keys import ON_COVER
from dd_agents.search.period import QUARTERS, Period, period_in
from dd_agents.search.pool import Found, Numbers, Reading, Scores
from dd_agents.search.query import Phrase, Sought, Word
from dd_agents.search.question import Name, Question

# How surely a document is that of a name, beside 1 for having it in its path.
_ON_COVER = 0.9
_MENTIONED = 0.6
_ORDINARY_WORD = 0.2  # in its path, but neither written as a name nor peculiar to it
_SURE = 0.5  # from here on, weaker kinds of evidence only break ties
_TIE_BREAK = 0.2
_SHORTEST_START = 3  # letters of a name with which a longer word in a path starts

_LEAST_WEIGHT = 0.2  # of a document that is not the one named. It can still give a hit that is far better.
_FAR_BEHIND = 2 / 3  # of the best evidence. A document that lacks so much of it has the least weight.
_PERIOD_ALONE = 0.2  # how much a year counts without a name, when it may as well be a date in a clause
_MOST_DATED = 200  # documents whose period is looked at
# A report has the figures of the two years before its own, and the outlook for the next.
_BY_YEARS_LATER = {0: 1.0, 1: 0.6, 2: 0.5, -1: 0.6}
_OTHER_YEAR, _UNKNOWN_YEAR = 0.35, 0.7
_OTHER_QUARTER, _ONLY_A_QUARTER = 0.7, 0.8


class Subject(NamedTuple):
    weights: Scores  # for each reading of the pool, up to 1
    names: dict[Sought, float]  # how far each word has served to choose documents, and so is not sought in them


def subject_of(question: Question, scope: Scope, found: dict[Sought, Found]) -> Subject:
    readings = scope.pool.readings
    if len(readings) < 2:
        return Subject(np.ones(len(readings)), {})
    fit, used = _name_fits(question, scope, found)
    best = float(fit.max())
    weights = _LEAST_WEIGHT ** np.minimum(1, (best - fit) / max(1, best) / _FAR_BEHIND)
    if best or question.period.years:
        leading = np.argsort(-weights, kind="stable")[:_MOST_DATED]
        by_period = np.full(len(fit), _UNKNOWN_YEAR if question.period.years else 1, np.float32)
        by_period[leading] = [_period_fit(question.period, readings[index]) for index in leading]
        weights *= by_period ** min(1, max(best, _PERIOD_ALONE))
    return Subject((weights / weights.max()).astype(np.float32), used)


def _name_fits(question: Question, scope: Scope, found: dict[Sought, Found]) -> tuple[Scores, dict[Sought, float]]:
    """The evidence for each reading, and the most that each name gave."""
    pool = scope.pool
    fit, used = np.zeros(len(pool.readings)), dict[Sought, float]()
    mentions = {
        name.sought: pool.count_by_reading(found[name.sought].numbers)
        for name in question.names
        if name.sought in found and found[name.sought].is_whole
    }
    for kind in (_by_path, _by_cover, _by_mentions):
        part = _TIE_BREAK if fit.max() >= _SURE else 1
        for name in question.names:
            if used.get(name.sought, 0) < _SURE:
                evidence = kind(name, scope, mentions.get(name.sought))
                evidence = part * (evidence - evidence.min())  # what fits all documents says nothing of any
                fit += evidence
                if kind is not _by_mentions:
                    used[name.sought] = max(used.get(name.sought, 0), float(evidence.max()))
    for name, following in pairwise(question.names):
        if used[name.sought] >= _SURE and _is_one_name(name, scope):
            used[following.sought] = used[name.sought]
    return fit, used


def _by_path(name: Name, scope: Scope, mentions: Numbers | None) -> Scores:
    """`Fenwold Marine` fits `fenwold_2031.pdf` and `FENWOLDMARINEGROUP.pdf`. `FM` and `FEMA` fit what they shorten."""
    pool, names = scope.pool, scope.names

    def having(holders: set[int]) -> Scores:
        evidence = np.zeros(len(pool.readings))
        evidence[pool.reading_of[pool.openings(scope.entries[index] for index in holders)]] = 1
        return evidence

    spellings = [Phrase(((joined,),), False, joined) for joined in name.joined[::-1]]
    for phrase in [*spellings, name.sought] if isinstance(name.sought, Phrase) else spellings:
        if holders := names.holders(phrase):
            evidence = having(holders)
            is_name = name.is_proper or phrase in spellings[:-1]
            return evidence if is_name else evidence * max(_ORDINARY_WORD, _peculiarity(evidence, mentions) ** 2)
    if name.is_proper:
        for phrase in spellings:
            if len(phrase.typed) >= _SHORTEST_START and (holders := names.holders(replace(phrase, is_prefix=True))):
                evidence = having(holders)
                return evidence * _peculiarity(evidence, mentions) if phrase is spellings[-1] else evidence
        if len(initials := "".join(filter(str.isupper, name.sought.typed)).lower()) > 1:
            evidence = having(names.with_initials(initials))
            if not evidence.any() and mentions is not None and mentions.any():
                evidence = having(names.with_letters(name.joined[0]))
            return evidence * _peculiarity(evidence, mentions)
    return having(set())


def _is_one_name(name: Name, scope: Scope) -> bool:
    """Whether a path has this word and the next run together."""
    return bool(scope.names.holders(Phrase(((name.joined[1],),), True, name.joined[1])))


def _by_cover(name: Name, scope: Scope, mentions: Numbers | None) -> Scores:
    if not (name.is_proper if mentions is None else mentions.any()):
        return np.zeros(len(scope.pool.readings))
    terms = (name.sought.term,) if isinstance(name.sought, Word) else name.sought.spellings[0]
    found = scope.pool.find(" AND ".join(f'"{ON_COVER}{term}"' for term in terms))
    evidence: Scores = np.minimum(1.0, scope.pool.count_by_reading(found.numbers))
    return evidence * _ON_COVER * _peculiarity(evidence, mentions) ** (1 if name.is_proper else 2)


def _by_mentions(name: Name, scope: Scope, mentions: Numbers | None) -> Scores:
    if not name.is_proper or mentions is None or not mentions.any():
        return np.zeros(len(scope.pool.readings))
    evidence: Scores = _MENTIONED * mentions / mentions.sum()
    return evidence


def _peculiarity(documents: Scores, mentions: Numbers | None) -> float:
    """The share of a word's mentions that these documents have: most for their name, and few for any other word."""
    if mentions is None:  # too many to count
        return _SURE * (1 - float(documents.mean()))
    return float(mentions @ documents / mentions.sum()) if mentions.any() else 1


def _period_fit(asked: Period, reading: Reading) -> float:
    """A document's period is that in its name, or else the year that it mentions most."""
    own = period_in(reading.entries[0].path.rpartition("/")[2])
    years = own.years or ((reading.year,) if reading.year else ())
    fit = 1.0
    if asked.years:
        fits = (_BY_YEARS_LATER.get(year - asked.years[-1], _OTHER_YEAR) for year in years)
        fit = max(fits, default=_UNKNOWN_YEAR)
    if asked.quarter and own.quarter != asked.quarter:
        return fit * _OTHER_QUARTER
    is_part_of_a_year = own.quarter is not None and own.quarter < len(QUARTERS)
    return fit * _ONLY_A_QUARTER if is_part_of_a_year and not asked.quarter else fit
