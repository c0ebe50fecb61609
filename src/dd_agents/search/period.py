"""The years and the quarter that a question or a file's name speaks of."""

import re
from typing import NamedTuple

from dd_agents.model.amounts import YEAR

QUARTERS = ("first", "second", "third", "fourth")

_YEAR = re.compile(
    rf"(?<![0-9])(?<![0-9][,.])({YEAR})(?![0-9]|,[0-9]{{3}})|(?<![a-z])(?:[fc]y ?'?|q[1-4] ?')([0-9]{{2}})(?![0-9])"
)
_QUARTER = re.compile(
    rf"(?<![a-z])q([1-4])(?![0-9](?![0-9]{{3}}))|(?<![0-9])([1-4])q(?![a-z])|({'|'.join(QUARTERS)})[ _-]quarter"
)
_PERIOD_WORD = re.compile(rf"(?:[fc]y|q[1-4]|h[12]|{YEAR}|(?<=[y'])[0-9]{{2}}|['/–-])+")


class Period(NamedTuple):
    years: tuple[int, ...] = ()  # ascending
    quarter: int | None = None


def period_in(text: str) -> Period:
    text = text.lower().replace("’", "'")
    years = {int(whole or f"20{short}") for whole, short in _YEAR.findall(text)}
    found = _QUARTER.search(text)
    quarter = found and (QUARTERS.index(found[3]) + 1 if found[3] else int(found[1] or found[2]))
    return Period(tuple(sorted(years)), quarter)


def is_period(word: str) -> bool:
    """`2021`, `FY21`, `Q3` or `FY2020-FY2021`."""
    return bool(_PERIOD_WORD.fullmatch(word.lower().replace("’", "'")))
