"""From a document's pages to its outline: who owns each stretch of the text."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dd_agents.model import Page
from dd_agents.structure.attachments import AttachmentHeading, find_attachment_headings, nest
from dd_agents.structure.contents import find_contents, promised
from dd_agents.structure.front_matter import begins_terms, find_front_matter, party_lines, signing_offset
from dd_agents.structure.lines import INDENT_POINTS, Line, is_finished, last_mark, lines_of
from dd_agents.structure.lists import Citation, PartLists
from dd_agents.structure.markers import SURE_EVIDENCE, Marker, find_markers, quoted_lines
from dd_agents.structure.numbering import Break, Entry, choose, is_item
from dd_agents.structure.outline import NOBODY, RECITALS, SIGNATURES, Division, DivisionKind, Outline, Position
from dd_agents.structure.vocabulary import any_of

_END: Position = (2**31, 0, 0)
_SET_OFF_EVIDENCE, _PLAIN_EVIDENCE = 3.0, 1.0  # for an attachment's heading, in the points of a marker's
_STARTS_AFRESH = re.compile(any_of("agreed", "signing", "recitals"))
_LONGEST_HEADING = 200  # characters that the outline keeps


def outline_of(pages: Sequence[Page]) -> Outline:
    lines = lines_of(pages)
    contents = find_contents(lines)
    skipped = {index for stretch in contents for index in stretch} | quoted_lines(lines) | party_lines(lines)
    is_deck = any(page.kind == "slide" for page in pages)  # its numbered points are no clauses
    headings = {} if is_deck else {one.line: one for one in find_attachment_headings(lines, skipped)}
    markers = [] if is_deck else find_markers(lines, skipped | headings.keys(), promised(lines, contents))
    chosen = choose(_events(lines, markers, headings))
    attachments = [headings[step.line] for step in chosen if isinstance(step, Break)]
    entries = [step for step in chosen if isinstance(step, Entry)]
    builder = _Builder(lines, markers, entries, contents)
    bounds = pairwise([0, *(heading.line for heading in attachments), len(lines)])
    for (start, stop), heading, name in zip(bounds, [None, *attachments], [None, *nest(attachments)], strict=True):
        builder.add_part(range(start, stop), name, heading)
    return builder.finish()


def _events(lines: list[Line], markers: list[Marker], headings: dict[int, AttachmentHeading]) -> list[Marker | Break]:
    numbered = {marker.line for marker in markers if not marker.offset}
    breaks = [Break(line, _SET_OFF_EVIDENCE if one.is_set_off else _PLAIN_EVIDENCE) for line, one in headings.items()]
    first_clause = next(
        (
            one.line
            for one in markers
            if one.values[0].series in "1I" and one.form not in ("()", ")") and not one.offset
        ),
        0,
    )
    for index, line in enumerate(lines):
        if index not in numbered:
            # Further on, "the parties agree as follows:" leads into a clause's own list.
            is_fresh = bool(_STARTS_AFRESH.match(line.text)) or (index < first_clause and begins_terms(line))
            if is_fresh or line.kind == "heading":
                breaks.append(Break(index, begins_terms=is_fresh))
    events: list[Marker | Break] = [*breaks, *markers]
    return sorted(events, key=lambda event: event.line)


class _Open(NamedTuple):
    """A division whose end is not yet known."""

    division: int  # an index into the outline
    entry: Entry | None = None
    heading_level: int = 0  # of its first line, if that is set as a heading


class _Builder:
    """Walks the lines once. What stays unsure goes to the innermost division that surely holds it."""

    def __init__(self, lines: list[Line], markers: list[Marker], entries: list[Entry], contents: list[range]) -> None:
        self._lines, self._entries, self._contents = lines, entries, contents
        self._outline = Outline()
        self._open: list[_Open] = []
        self._roomy_lists: set[int] = set()  # in which an item has several paragraphs
        accepted = {id(entry.marker) for entry in entries}
        self._out_of_turn = {
            marker.line
            for marker in markers
            if marker.evidence >= SURE_EVIDENCE and marker.values[0].numbers[1:] and id(marker) not in accepted
        }

    def finish(self) -> Outline:
        self._close(0, _END)
        for stretch in sorted(self._contents, key=lambda stretch: stretch.start):
            last = self._lines[stretch[-1]]
            self._outline.contents.append((self._lines[stretch.start].start, last.at(len(last.text))))
        return self._outline

    def add_part(self, stretch: range, name: str | None, heading: AttachmentHeading | None) -> None:
        lines = self._lines
        entries = [entry for entry in self._entries if entry.marker.line in stretch]
        lists = PartLists(entries, lines, stretch)
        self._contents += lists.contents
        listed = {index for one in self._contents for index in one}
        front = {} if name else find_front_matter(lines, lists.main_start, listed)
        if name and heading:
            self._close(1 if "," in name else 0, lines[stretch.start].start)
            self._start("part", lines[stretch.start].start, name, heading=heading.title)
        floor = len(self._open)
        waiting = entries[::-1]
        for index in stretch[1 if name else 0 :]:
            line = lines[index]
            if index in front:
                self._close(0, line.start)
                if front[index]:
                    self._start("part", line.start, front[index])
            in_front = lists.main_start is not None and index < lists.main_start
            coming = waiting[-1] if waiting else None
            if index in listed:
                self._close(max(floor, self._parts_open()), line.start)
            elif not (coming and coming.marker.line == index and not coming.marker.offset):
                self._unnumbered(index, coming if coming and _is_cited(coming, lists) else None, floor)
            while waiting and waiting[-1].marker.line == index:
                entry = waiting.pop()
                self._numbered(entry, lists, floor, in_front and bool(front))
            if (front or name) and not in_front and not (waiting and self._protected(waiting[-1]) > floor):
                self._end_at_signatures(line, floor)

    def _numbered(self, entry: Entry, lists: PartLists, floor: int, in_front: bool) -> None:
        marker = entry.marker
        line = self._lines[marker.line]
        position, citation = line.at(marker.offset), lists.citations.get(id(marker))
        part = self._division(self._open[0]).part if self._open else None
        if in_front and part == RECITALS and not entry.depth and not marker.offset:
            citation = Citation(marker.label, "clause")
        above = next((n + 1 for n, one in enumerate(self._open) if entry.parent and one.entry is entry.parent), None)
        if citation is None:
            # Its words are those of the clause that holds its list.
            if above:
                self._close(above, position)
            elif not entry.depth:
                self._close(self._first_clause(), position)
            return
        self._close(above or (self._parts_open() if in_front else floor), position)
        outer = self._division(self._open[self._parts_open() - 1]).part if self._parts_open() else None
        part = ", ".join(filter(None, [outer, citation.group])) or None
        level = line.level if line.kind == "heading" and not marker.offset else 0
        if citation.clause:
            self._start("clause", position, part, citation.clause, citation.word, marker.caption, entry, level)
        else:
            title = " ".join(filter(None, [marker.word, marker.label, marker.caption]))
            self._start("heading", position, part, heading=title, entry=entry, level=level)

    def _unnumbered(self, index: int, coming: Entry | None, floor: int) -> None:
        """A line without a number stays with the open clause, or belongs to one further out, or starts a heading."""
        line, before = self._lines[index], self._lines[index - 1] if index else None
        protected = max(floor, self._parts_open(), self._protected(coming))
        innermost = self._open[-1].entry if self._open else None
        if line.after_unread:  # any clause may have begun on the missing pages
            self._close(max(floor, protected - 1), line.start)
        elif index in self._out_of_turn:
            self._close(max(floor, min(self._first_clause() + 1, len(self._open) - 1)), line.start)
        elif before and innermost and _carries_on(line, before, innermost, index):
            return
        elif line.kind == "heading":
            self._heading(index, coming, protected, floor)
        else:
            while len(self._open) > protected and not self._holds_paragraph(self._open[-1].entry, line, before):
                self._close(len(self._open) - 1, line.start)
            if self._open and (entry := self._open[-1].entry):
                self._roomy_lists.add(id(entry.first))

    def _heading(self, index: int, coming: Entry | None, protected: int, floor: int) -> None:
        line = self._lines[index]
        level = max(line.level, 1)
        if coming and coming.marker.line == index + 1 and not coming.depth and not coming.marker.offset:
            protected = self._parts_open()  # it stands over the clauses that follow
        if self._open and self._division(self._open[-1]).part == SIGNATURES and line.opens_page:
            protected = floor
        keep = len(self._open)
        while keep > protected and not 0 < self._open[keep - 1].heading_level < level:
            keep -= 1
        self._close(keep, line.start)
        above = self._division(self._open[-1]) if self._open else None
        if above is None:
            self._start("heading", line.start, None, heading=line.text, level=level)
        elif self._open[-1].heading_level or (above.is_attachment and above.heading != line.text):
            self._start("heading", line.start, above.part, above.clause, above.word, line.text, level=level)

    def _holds_paragraph(self, entry: Entry | None, line: Line, before: Line | None) -> bool:
        """Whether a paragraph after the last item of a list is still that item's, and not its parent's."""
        if entry is None or (before and last_mark(before.text) == ":"):
            return True
        marker = entry.marker
        if marker.left is not None and line.left is not None and line.left > marker.left + INDENT_POINTS:
            return True
        if marker.caption and not (line.text[0].islower() and is_item(entry)):
            return True
        if is_item(entry) or marker.is_fragment:
            return False
        return bool(marker.word or entry.numbers[1:]) or id(entry.first) in self._roomy_lists

    def _end_at_signatures(self, line: Line, floor: int) -> None:
        innermost = self._division(self._open[-1]) if self._open else None
        if (innermost and innermost.part == SIGNATURES) or (offset := signing_offset(line)) is None:
            return
        if line.at(offset) <= max(self._outline.starts[-1:], default=line.start) and innermost and innermost.clause:
            return
        self._close(floor, line.at(offset))
        if not floor:
            self._start("part", line.at(offset), SIGNATURES)

    def _protected(self, coming: Entry | None) -> int:
        """How many of the open divisions the next clause shows to be still open: its parents, and its elder sibling."""
        for depth in range(len(self._open), 0, -1):
            entry, other = self._open[depth - 1].entry, coming
            while entry and other:
                if entry is other or entry.first is other.first:
                    return depth
                other = other.parent
        return 0

    def _parts_open(self) -> int:
        return sum(self._division(one).kind == "part" for one in self._open[:2])

    def _first_clause(self) -> int:
        return next((depth for depth, one in enumerate(self._open) if one.entry), len(self._open))

    def _division(self, one: _Open) -> Division:
        return self._outline.divisions[one.division]

    def _start(
        self,
        kind: DivisionKind,
        position: Position,
        part: str | None,
        clause: str | None = None,
        word: str = "clause",
        heading: str | None = None,
        entry: Entry | None = None,
        level: int = 0,
    ) -> None:
        parent = self._open[-1].division if self._open else NOBODY
        heading = heading and " ".join(heading[:_LONGEST_HEADING].split())
        self._open.append(_Open(len(self._outline.divisions), entry, level))
        self._outline.divisions.append(Division(kind, position, _END, parent, part, clause, word, heading))
        self._hand_over(position)

    def _close(self, keep: int, position: Position) -> None:
        if len(self._open) > keep:
            for one in reversed(self._open[keep:]):
                self._division(one).end = position
                if self._division(one).start == position:  # it has no text
                    self._outline.divisions.pop()
            del self._open[keep:]
            self._hand_over(position)

    def _hand_over(self, position: Position) -> None:
        starts, owners = self._outline.starts, self._outline.owners
        if starts and starts[-1] >= position:
            position, _ = starts.pop(), owners.pop()
        starts.append(position)
        owners.append(self._open[-1].division if self._open else NOBODY)


def _is_cited(entry: Entry, lists: PartLists) -> bool:
    """Whether it, or a clause that holds it, has a number that can be cited."""
    other: Entry | None = entry
    while other and id(other.marker) not in lists.citations:
        other = other.parent
    return other is not None


def _carries_on(line: Line, before: Line, entry: Entry, index: int) -> bool:
    """Whether the line is the rest of the sentence before it, or the title of a number that stands alone."""
    if entry.marker.line == index - 1 and len(before.text) <= entry.marker.end + 1:
        return True
    if before.text[-1] == "," and entry.marker.is_fragment and not line.opens_page:
        return False
    return not is_finished(before) and (line.kind != "heading" or before.text.isupper())
