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
_PLACE_AND_DATE = re.compile(r"[^\W\d][^\d,]{2,25}, (?:(?:den|am|le) [\d_.]|\d\d?\. ?\w+\.? ?\d{4}(?:$|\t))")
_CONTRACT = re.compile(any_of("contract"))
_IN_WITNESS = "IN WITNESS WHEREOF"
_OPENS_PARTIES = re.compile(rf"(?:{any_of('between')}|^{any_of('parties')})[\s:]*$")
_PARTY_NUMBER = re.compile(r"\((\d\d?)\)\s|(\d\d?)[.)]\s")
_PARTIES_WITHIN = 200  # lines, which leaves room for a cover and a table of contents
_LINES_OF_A_PARTY = 6  # its name, its address, who acts for it, and "and"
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


def party_lines(lines: Sequence[Line]) -> set[int]:
    """The lines that number the parties, as English and German contracts do. Those numbers open no clause."""
    found: set[int] = set()
    for index, line in enumerate(lines[:_PARTIES_WITHIN]):
        is_plain = not (line.text[0].isdigit() or line.text[0] == "(")
        if is_plain and _OPENS_PARTIES.search(line.text[-_TAIL:]):
            found.update(_numbered_from(lines, index + 1))
        elif not is_plain and index not in found and len(line.text) > _TAIL:
            break  # the terms have begun
    return found


def _numbered_from(lines: Sequence[Line], first: int) -> list[int]:
    numbered: list[int] = []
    forms: set[int | None] = set()
    for index in range(first, len(lines)):
        number = _PARTY_NUMBER.match(lines[index].text)
        if number and int(number[1] or number[2]) == len(numbered) + 1 and len(forms | {number.lastindex}) == 1:
            numbered.append(index)
            forms.add(number.lastindex)
        elif number or not numbered or index > numbered[-1] + _LINES_OF_A_PARTY or _RECITALS.match(lines[index].text):
            break
    return numbered if len(numbered) > 1 else []


def begins_terms(line: Line) -> bool:
    """Whether these are the words between the recitals and the first clause."""
    return bool(_AGREED.match(line.text) or (line.text[-1] == ":" and _AGREE_AS_FOLLOWS.search(line.text[-_TAIL:])))


def signing_offset(line: Line) -> int | None:
    """Where in the line the terms end and the signatures begin, if they do."""
    if (_SIGNING.match(line.text) or _PLACE_AND_DATE.match(line.text)) and not line.text[0].islower():
        return 0
    return offset if (offset := line.text.find(_IN_WITNESS)) > 0 else None


def _chars(lines: Sequence[Line], indexes: Sequence[int]) -> int:
    return sum(len(lines[index].text) for index in indexes)
