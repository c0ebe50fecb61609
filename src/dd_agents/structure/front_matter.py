"""The parts of a contract that have no heading of their own: the preamble, the recitals and the signatures."""

import re
from collections.abc import Sequence

from dd_agents.structure.lines import Line
from dd_agents.structure.outline import PREAMBLE, RECITALS
from dd_agents.structure.vocabulary import any_of

_RECITALS = re.compile(rf"(?:\(?\w[.)] )?{any_of('recitals')}")
_AGREED = re.compile(any_of("agreed"))
_AGREE_AS_FOLLOWS = re.compile(r"(?i)\b(?:part(?:y|ies)|it is|each|both)\b.*\bagreed?s?\b[^.]{0,60}:$|^follows:$")
_TAIL = 240  # characters
_SIGNING = re.compile(rf"[\[(<*\s-]*{any_of('signing')}")
_CONTRACT = re.compile(any_of("contract"))
_IN_WITNESS = "IN WITNESS WHEREOF"
_LONGEST_PREAMBLE = 8_000  # characters. With more, the text before the first number is terms in its own right.
_LONGEST_RECITALS = 20_000


def find_front_matter(lines: Sequence[Line], main_start: int | None, listed: set[int]) -> dict[int, str | None]:
    """The lines at which the preamble and the recitals start, and with None those at which they end.

    Empty for a document that is no contract. `listed` are the lines of its table of contents.
    """
    front = [index for index in range(main_start or 0) if index not in listed]
    if main_start is None or not any(_CONTRACT.search(lines[index].text) for index in front):
        return {}
    recitals = next((index for index in front if _RECITALS.match(lines[index].text)), main_start)
    agreed = next((index for index in front if index > recitals and begins_terms(lines[index])), main_start)
    starts: dict[int, str | None] = {}
    if _chars(lines, [index for index in front if index < recitals]) <= _LONGEST_PREAMBLE:
        starts[0] = PREAMBLE
    starts[recitals] = RECITALS if _chars(lines, range(recitals, agreed)) <= _LONGEST_RECITALS else None
    return starts | {agreed: None, main_start: None}


def begins_terms(line: Line) -> bool:
    """Whether these are the words between the recitals and the first clause."""
    return bool(_AGREED.match(line.text) or (line.text[-1] == ":" and _AGREE_AS_FOLLOWS.search(line.text[-_TAIL:])))


def signing_offset(line: Line) -> int | None:
    """Where in the line the terms end and the signatures begin, if they do."""
    if _SIGNING.match(line.text) and not line.text[0].islower():
        return 0
    return offset if (offset := line.text.find(_IN_WITNESS)) > 0 else None


def _chars(lines: Sequence[Line], indexes: Sequence[int]) -> int:
    return sum(len(lines[index].text) for index in indexes)
