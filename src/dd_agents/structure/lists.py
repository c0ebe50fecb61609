"""Which of the lists that `numbering` found can be cited, and by what numbers. A wrong number is worse than none."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dd_agents.structure.lines import Line
from dd_agents.structure.numbering import Entry, is_item
from dd_agents.structure.numerals import as_meant

_DEFINES = re.compile(r"""\[?["“„«]|.{2,60}? means?\b""")
_TITLE_ONLY_CHARS = 90  # for each entry. A list with less text only names the clauses that come later.
_FEWEST_LISTED = 4
_MAIN_SHARE = 0.3  # of a part's text, which a list of mere items must span to count as its clauses


class Citation(NamedTuple):
    clause: str | None  # None for a division that only groups clauses
    word: str
    group: str | None = None  # "Part 2", where the numbering starts again in each


class PartLists:
    """The lists of one part, which has the lines `stretch`."""

    def __init__(self, entries: Sequence[Entry], lines: Sequence[Line], stretch: range) -> None:
        self._lines, self._stretch = lines, stretch
        self._entries = entries
        self._lists: dict[int, list[Entry]] = defaultdict(list)  # by the identity of the first marker
        for entry in entries:
            self._lists[id(entry.first)].append(entry)
        self.contents: list[range] = []  # tables of contents that have no page numbers
        self.main_start: int | None = None  # the line of the first operative clause
        self.citations: dict[int, Citation] = {}  # by the identity of the marker
        self._cite(self._unsure_outer_lists() | self._unsure_inner_lists())

    def _unsure_outer_lists(self) -> set[int]:
        starts = [index for index, entry in enumerate(self._entries) if not entry.depth and entry.first is entry.marker]
        families = [self._entries[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=False)]
        if not families:
            return set()
        sizes = [self._chars(family[0].marker.line, family[-1].marker.line + 1) for family in families]
        main = sizes.index(max(sizes))
        whole = self._chars(self._stretch.start, self._stretch.stop)
        unsure = set()
        for position, (family, size) in enumerate(zip(families, sizes, strict=True)):
            first = family[0]
            members = self._lists[id(first.marker)]
            is_alone = len(family) == 1 and not (first.marker.caption or first.numbers[1:])
            is_alone |= position < main and first.numbers[0] > 1 and len(members) < _FEWEST_LISTED
            is_only_titles = len(family) >= _FEWEST_LISTED and size < _TITLE_ONLY_CHARS * len(family)
            if position < main and is_only_titles and _captions(family) & _captions(families[main]):
                self.contents.append(range(first.marker.line, family[-1].marker.line + 1))
                unsure.add(id(first.marker))
            elif (
                is_alone or _is_run_in(members) or (is_item(first) and (position != main or size < _MAIN_SHARE * whole))
            ):
                unsure.add(id(first.marker))
            elif position == main:
                self.main_start = first.marker.line
        return unsure

    def _unsure_inner_lists(self) -> set[int]:
        inner = {key: members for key, members in self._lists.items() if members[0].parent}
        unsure = {
            key
            for key, members in inner.items()
            if members[0].is_quoted or _is_run_in(members) or _is_stray(members) or self._is_in_definition(members[0])
        }
        # Two lists in one clause would give two passages the same number.
        kept = {key: members for key, members in inner.items() if key not in unsure and len(members[0].numbers) == 1}
        counts = Counter(_address(members[0]) for members in kept.values())
        return unsure | {key for key, members in kept.items() if counts[_address(members[0])] > 1}

    def _is_in_definition(self, first: Entry) -> bool:
        """Whether the list belongs to one of a clause's unnumbered definitions, and not to the clause."""
        assert first.parent
        lead_in = first.marker.line - (not first.marker.offset)
        if len(first.numbers) > 1 or lead_in <= first.parent.marker.line:
            return False
        return bool(_DEFINES.match(self._lines[lead_in].text))

    def _cite(self, unsure: set[int]) -> None:
        runs_on = self._is_numbered_throughout()
        for entry in self._entries:
            marker, parent = entry.marker, entry.parent
            above = self.citations.get(id(parent.marker)) if parent else None
            if id(entry.first) in unsure or (parent and not above):
                continue
            group, label = above.group if above else None, as_meant(marker.label, entry.series)
            if marker.form == "group":
                name = None if runs_on else f"{(marker.word or '').capitalize()} {marker.label}"
                self.citations[id(marker)] = Citation(None, "", ", ".join(filter(None, [group, name])) or None)
            elif parent and above and marker.word and not (parent.marker.word or parent.series == "1" or runs_on):
                # "§ 2" under "III." keeps its own name, by which the document refers to it.
                self.citations[id(marker)] = Citation(label, _word(marker.word, marker.form), above.clause)
            elif parent and above and above.clause and not _stands_alone(entry, parent, runs_on):
                self.citations[id(marker)] = Citation(f"{above.clause}({label})", above.word, group)
            else:
                label = f"({label})" if is_item(entry) and entry.series != "1" else label
                self.citations[id(marker)] = Citation(label, _word(marker.word, marker.form), group)

    def _is_numbered_throughout(self) -> bool:
        """Whether the numbers of the second level run on from one division of the first to the next."""
        second = [one for one in self._entries if one.depth == 1 and not is_item(one) and not one.is_quoted]
        has_several = len({id(entry.parent) for entry in second}) > 1
        restarts = sum(entry.numbers == (1,) for entry in second)
        return restarts <= 1 and (
            has_several or all(entry.parent and entry.parent.marker.form == "group" for entry in second)
        )

    def _chars(self, first: int, stop: int) -> int:
        return sum([len(line.text) for line in self._lines[first:stop]])


def _stands_alone(entry: Entry, parent: Entry, runs_on: bool) -> bool:
    """Whether its own number names it, without those of the clauses above."""
    if len(entry.numbers) > 1:
        return True
    is_grouped = parent.series != "1" or bool(parent.marker.word)
    return runs_on and entry.depth == 1 and entry.series == "1" and is_grouped and not is_item(entry)


def _is_run_in(members: Sequence[Entry]) -> bool:
    """A list within a sentence is part of that sentence, even where a line happens to start with one of its items."""
    return 2 * sum(entry.marker.is_run_in for entry in members) > len(members)


def _is_stray(members: Sequence[Entry]) -> bool:
    """A single `(a)` is more often a line of a sentence's own list than a sub-clause."""
    marker = members[0].marker
    is_unmarked = marker.offset or (marker.is_fragment and marker.left is not None and not marker.after_colon)
    return len(members) == 1 and len(members[0].numbers) == 1 and bool(is_unmarked)


def _address(entry: Entry) -> tuple[int, str, tuple[int, ...]]:
    return id(entry.parent), entry.series, entry.numbers


def _captions(entries: Sequence[Entry]) -> set[str]:
    return {entry.marker.caption.lower() for entry in entries if entry.marker.caption}


def _word(printed: str | None, form: str) -> str:
    if printed == "§":
        return printed
    if printed and form == "report":
        return printed.capitalize()
    return {"article": "Article", "section": "Section"}.get(form, "clause")
