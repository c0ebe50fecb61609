"""Finding a clause or a part by its number or name, however that is typed."""

import re
from collections import defaultdict
from functools import lru_cache

from dd_agents.structure.numerals import clause_key
from dd_agents.structure.outline import RECITALS, Division, Outline, part_key

_PART_WORD = re.compile(r"\W*[^\W\d]{4}")


class Lookup:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._clauses: dict[tuple[str, ...], list[Division]] = defaultdict(list)
        self._below: dict[tuple[str, ...], list[Division]] = defaultdict(list)  # 4.1 and 4.2, where no heading says 4
        for division in outline.divisions:
            if division.kind == "clause" and division.clause:
                key = clause_key(division.clause)
                self._clauses[key].append(division)
                self._below[key[:-1]].append(division)
        self.parts = [division for division in outline.divisions if division.kind == "part"]

    def part(self, name: str, within: str | None = None) -> Division | None:
        """`Schedule 1` also finds `Exhibit B, Schedule 1`, best from `within` that exhibit."""
        wanted = _numbered_key(name)
        if not (wanted and _PART_WORD.match(name)):  # a bare "1" or "A" is a clause, whatever the schedules are called
            return None
        named = [one for one in self.parts if _numbered_key(one.part)[-len(wanted) :] == wanted]
        outer = (within or "").partition(",")[0]
        nearest = [one for one in named if outer and (one.part or "").startswith(f"{outer},")]
        exact = [one for one in named if _numbered_key(one.part) == wanted]
        return next(iter(nearest or exact or named), None)

    def clauses(self, number: str, part: str | None = None) -> list[Division]:
        """Those with this number in this part, or in the main terms. A document may number twice."""
        key = clause_key(number)
        if found := _in_part(self._clauses.get(key, []), part):
            return sorted(found, key=lambda one: one.clause != number)
        children = _in_part(self._below.get(key, []), part) if key else []
        return [_spanning(children, number)] if children and "(" not in (children[0].clause or "") else []

    def anywhere(self, number: str) -> list[Division]:
        return self._clauses.get(clause_key(number), [])

    def nearest(self, number: str, part: str | None = None) -> Division | None:
        """The clause, or else the one within whose sentences its last letters may stand: 8.2 for 8.2(b)."""
        while not (found := self.clauses(number, part)):
            number, count = re.subn(r"\s*\(\w+\)$", "", number)
            if not count or not number:
                return None
        return found[0]


def _in_part(divisions: list[Division], part: str | None) -> list[Division]:
    """Also those of its groups and inner attachments, if it has no such clause of its own."""
    wanted = part_key(part)
    if own := [one for one in divisions if part_key(one.part) == wanted]:
        return own
    if wanted:
        return [one for one in divisions if part_key(one.part)[: len(wanted)] == wanted]
    return [one for one in divisions if one.part != RECITALS and not one.attachment]


def _spanning(children: list[Division], number: str) -> Division:
    first = children[0]
    return Division("clause", first.start, children[-1].end, first.parent, first.part, number, first.word)


@lru_cache(maxsize=1024)
def _numbered_key(name: str | None) -> tuple[str, ...]:
    """`Annex II` is `Annex 2`."""
    return tuple(clause_key(word)[0] if word in _ROMAN else word for word in part_key(name))


_ROMAN = frozenset("ii iii iv vi vii viii ix xi xii".split())  # noqa: SIM905  alone, I, V and X may be letters
