"""Which documents a question is about, by the company and the period that it names."""

from typing import NamedTuple

import numpy as np

from dd_agents.search.catalog import Scope
from dd_agents.search.keys import ON_COVER
from dd_agents.search.period import QUARTERS, Period, period_in
from dd_agents.search.pool import Found, Pool, Reading, Scores
from dd_agents.search.query import Phrase, Sought, Word
from dd_agents.search.question import Name, Question

# How surely a document is that of a name, beside 1 for having it in its path.
_ON_COVER = 0.8
_MOST_MENTIONS = 0.6
_ORDINARY_WORD = 0.25  # where it is not written as a name
_SHORTEST_START = 3  # letters of a name with which a longer word in a path starts

_LEAST_WEIGHT = 0.2  # of a document that is not the one named. It can still give a hit that is far better.
_MOST_DATED = 200  # documents whose period is looked at
# A report has the figures of the two years before its own, and the outlook for the next.
_BY_YEARS_LATER = {0: 1.0, 1: 0.6, 2: 0.5, -1: 0.6}
_OTHER_YEAR, _UNKNOWN_YEAR = 0.35, 0.7
_OTHER_QUARTER, _ONLY_A_QUARTER = 0.7, 0.8


class Subject(NamedTuple):
    weights: Scores  # for each reading of the pool, up to 1
    names: dict[Sought, float]  # how far each word has served to choose documents, and so is not sought in them


def subject_of(question: Question, scope: Scope, found: dict[Sought, Found]) -> Subject:
    pool = scope.pool
    fit, used = np.zeros(len(pool.readings), np.float32), {}
    if len(pool.readings) < 2:
        return Subject(fit + 1, {})
    for name in question.names:
        evidence = _evidence(name, scope, found.get(name.sought))
        fit += evidence
        used[name.sought] = float(evidence.max())
    sureness = min(1.0, float(fit.max()))
    weights = _LEAST_WEIGHT ** np.minimum(1, (fit.max() - fit) / max(1, float(fit.max())) * 1.5)
    if sureness or question.period.years:
        leading = np.argsort(-weights, kind="stable")[:_MOST_DATED]
        by_period = np.full(len(fit), _UNKNOWN_YEAR if question.period.years else 1, np.float32)
        by_period[leading] = [_period_fit(question.period, pool.readings[index]) for index in leading]
        weights *= by_period ** max(sureness, _ORDINARY_WORD)
    return Subject((weights / weights.max()).astype(np.float32), used)


def _evidence(name: Name, scope: Scope, mentions: Found | None) -> Scores:
    """From 0 to 1 for each reading. A word that fits most documents says little of any."""
    pool = scope.pool
    evidence = np.zeros(len(pool.readings), np.float32)
    if name.is_proper and mentions and mentions.is_whole and len(mentions.numbers):
        counts = pool.count_by_reading(mentions.numbers)
        on_cover = _on_cover(name.sought, pool)
        # A name is mentioned mostly in its own documents, and any other word everywhere.
        if on_cover.any():
            evidence = on_cover * np.float32(_ON_COVER * counts[on_cover].sum() / counts.sum())
        evidence = np.maximum(evidence, _MOST_MENTIONS * counts / counts.sum()).astype(np.float32)
    numbers = pool.openings(scope.entries[index] for index in _in_paths(name, scope))
    evidence[pool.reading_of[numbers]] = 1 if name.is_proper else _ORDINARY_WORD
    evidence -= evidence.min()
    return evidence


def _on_cover(sought: Sought, pool: Pool) -> "np.typing.NDArray[np.bool_]":
    terms = (sought.term,) if isinstance(sought, Word) else sought.spellings[0]
    return pool.count_by_reading(pool.find(" AND ".join(f'"{ON_COVER}{term}"' for term in terms)).numbers) > 0


def _in_paths(name: Name, scope: Scope) -> set[int]:
    """`Fenwold Marine` fits `fenwold_2031.pdf`, `FENWOLDMARINE.pdf` and `FENWOLDMARINEGROUP.pdf`."""
    for joined in name.joined[::-1]:
        is_start = name.is_proper and len(joined) >= _SHORTEST_START
        if holders := scope.names.holders(Phrase(((joined,),), is_start, joined)):
            return holders
    return scope.names.holders(name.sought) if isinstance(name.sought, Phrase) else set()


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
