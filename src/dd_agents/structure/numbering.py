"""The nesting that best explains all of a document's markers together.

A reading takes each marker to go on with an open list, to start a new one, or to be no clause at all. It gains the
evidence of each marker that it accepts, and pays for whatever is out of turn or out of style. The few best readings are
carried along, so that what comes later decides what was doubtful: whether `(i)` was a letter, or `3.` an inner list.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dd_agents.structure.lines import INDENT_POINTS
from dd_agents.structure.markers import Marker
from dd_agents.structure.numerals import Series, Value

_READINGS_KEPT = 5
_MOST_POINTS_BEHIND = 3.9  # a reading further behind the best is dropped
_DEEPEST = 9  # levels, as many as Word has

# What a reading pays, in the points of a marker's evidence.
_SKIPPED_NUMBER = 1.5  # the first; each further one costs a third of that
_LONGEST_JUMP = 3.0
_STEP_BACK = 4.0
_REPEATED_NUMBER = 2.0
_MISSING_PARENT = 0.3  # 4.1 without a heading 4
_SLIP = 1.0
_OTHER_FORM = 1.2  # "b)" after "(a)"
_OTHER_WORD = 2.5  # "Section 2" after "Article 1"
_OTHER_INDENT = 0.7
_OTHER_POSITION = 0.6  # within a sentence, where the item before it was not
_OTHER_CAPTION = 0.3
_OTHER_LEVEL = 2.0  # by the file's own automatic numbering
_NEW_LIST = 0.5
_LATE_START = 2.5  # at the most, for a file whose first number is not 1
_LIST_OF_ONE = 0.6  # paid when it is closed
_SAME_STYLE_INSIDE = 1.2  # half after a colon, and twice where it is set just as the outer one is
_GRANDER_INSIDE = 3.0  # an Article within "(c)"
_SECOND_LIST = 1.2  # in one clause
_NEW_NUMBERING = 2.5  # in one part, unless a heading announces it
_NO_BREAK, _HEADING, _TERMS_BEGIN = 0.0, 0.5, 3.0  # for an inner list, by what stands between it and its parent
_UNANNOUNCED_QUOTATION = 2.6
_UNDER_A_LETTER = 0.08  # for each marker below a "1." within an outermost "D." or "(d)", which may be a recital
_WITHIN_QUOTATION = 0.15  # for each marker, so that a quotation does not swallow the rest

_RANKS = {"group": 0, "article": 1, "report": 1, "section": 2, "clause": 2}
_PLAIN_RANK, _ITEM_RANK = 3, 4


class Entry(NamedTuple):
    """A marker as one reading takes it."""

    marker: Marker
    series: Series
    numbers: tuple[int, ...]
    parent: "Entry | None"
    first: Marker  # of its list
    depth: int
    is_quoted: bool = False  # it numbers a clause of another agreement
    inner_before: "Entry | None" = None  # the last child of its elder sibling, whose numbering may run on


class Break(NamedTuple):
    """A line at which numbering may start again."""

    line: int
    evidence: float | None = None  # that it opens an attachment; None for a heading or a signature
    begins_terms: bool = False  # as "It is agreed" does after the recitals


class _Reading(NamedTuple):
    points: float
    open: Entry | None  # the innermost
    accepted: "tuple[Entry | Break, _Reading] | None"


def choose(events: Sequence[Marker | Break]) -> list[Entry | Break]:
    """The markers and the attachments that the best reading accepts, in order."""
    readings = [_Reading(0.0, None, None)]
    after_break = _NO_BREAK
    for event in events:
        if isinstance(event, Marker):
            readings = _best([*readings, *(new for old in readings for new in _accepting(old, event, after_break))])
            after_break = after_break if event.offset else _NO_BREAK
        elif event.evidence is None:
            after_break = max(after_break, _TERMS_BEGIN if event.begins_terms else _HEADING)
        else:
            readings = _best([*readings, _Reading(readings[0].points + event.evidence, None, (event, readings[0]))])
    chosen, reading = [], readings[0]
    while reading.accepted:
        step, reading = reading.accepted
        chosen.append(step)
    return chosen[::-1]


def _best(readings: list[_Reading]) -> list[_Reading]:
    """Best first. Of readings that have the same lists open, only the better can win."""
    readings.sort(key=lambda reading: -reading.points)
    least = readings[0].points - _MOST_POINTS_BEHIND
    kept: dict[object, _Reading] = {}
    for reading in readings:
        if reading.points < least or len(kept) == _READINGS_KEPT:
            break
        entry = reading.open
        kept.setdefault(
            entry and (entry.series, entry.numbers, entry.depth, entry.parent and entry.parent.numbers), reading
        )
    return list(kept.values())


def _accepting(reading: _Reading, marker: Marker, after_break: float) -> Iterator[_Reading]:
    for value in marker.values:
        gain = marker.evidence - _SLIP * value.is_slip
        for cost, entry in _places(reading.open, marker, value, after_break):
            if reading.open is None:  # a file may be an extract, but an attachment starts at its beginning
                cost = 2 * cost if reading.accepted else min(cost, _LATE_START)
            if cost < gain + _MOST_POINTS_BEHIND:
                points = reading.points + gain - cost - _WITHIN_QUOTATION * entry.is_quoted
                points -= _UNDER_A_LETTER * _is_under_a_letter(entry)
                yield _Reading(points, entry, (entry, reading))


def _is_under_a_letter(entry: Entry) -> bool:
    while entry.parent and entry.parent.parent:
        entry = entry.parent
    root = entry.parent
    return root is not None and not is_item(entry) and not root.marker.word and (root.series == "A" or is_item(root))


def _places(innermost: Entry | None, marker: Marker, value: Value, after_break: float) -> Iterator[tuple[float, Entry]]:
    """Where the marker could stand among the open lists, and what each place costs."""
    series, numbers = value.series, value.numbers
    is_decimal, rank = len(numbers) > 1, _rank(marker, series)
    unused = _gap(sum(numbers) - len(numbers)) + _MISSING_PARENT * is_decimal
    closing, other = 0.0, innermost
    while other:
        if is_decimal or len(other.numbers) > 1:
            if (found := _decimal_place(other, marker, value)) is not None:
                yield found[0] + closing, found[1]
        elif other.series == series or (marker.word and marker.form == other.marker.form):
            cost = _step(other.numbers[0], numbers[0], marker.label[-1].isalpha() and series == "1")
            if cost <= _LONGEST_JUMP or not other.depth:
                inner = _child_of(other, innermost)
                entry = Entry(marker, series, numbers, other.parent, other.first, other.depth, other.is_quoted, inner)
                yield cost + _mismatch(other.marker, marker) + closing, entry
        if other.parent and other.series == series and numbers == (1,):
            yield _SECOND_LIST + _mismatch(other.marker, marker) + closing, _first(marker, value, other.parent)
        closing += _LIST_OF_ONE * (other.first is other.marker)
        other = other.parent
    if innermost is None:
        if marker.offset and rank == _ITEM_RANK:
            return
        yield _NEW_LIST + unused, _first(marker, value, None)
        return
    if not marker.offset and (rank < _ITEM_RANK or after_break) and unused < _LONGEST_JUMP:
        yield (_NEW_LIST if after_break else _NEW_NUMBERING) + unused + closing, _first(marker, value, None)
    if innermost.depth + 1 < _DEEPEST:
        yield from _places_inside(innermost, marker, value, unused, after_break)


def _places_inside(
    parent: Entry, marker: Marker, value: Value, unused: float, after_break: float
) -> Iterator[tuple[float, Entry]]:
    entry = _first(marker, value, parent)
    if marker.is_restated and after_break < _TERMS_BEGIN:
        yield 0.0, entry._replace(is_quoted=True)
        return
    if marker.after_colon and unused and not marker.offset:
        yield _UNANNOUNCED_QUOTATION, entry._replace(is_quoted=True)
    before = parent.inner_before
    if before and before.series == value.series and _rank(marker, value.series) < _ITEM_RANK:
        unused = min(unused, _step(before.numbers[0], value.numbers[0], False)) if not before.numbers[1:] else unused
    if unused >= _LONGEST_JUMP:
        return
    cost, rank = _NEW_LIST + unused + after_break, _rank(marker, value.series)
    if before and before.marker.form == marker.form and marker.word:  # as the division before it had
        cost = unused
    other: Entry | None = parent
    while other:
        if (other.series, other.marker.form, len(other.numbers)) == (value.series, marker.form, len(value.numbers)):
            is_twin = marker.caption and not _mismatch(other.marker, marker)
            cost += _SAME_STYLE_INSIDE * (0.5 if marker.after_colon else 2 if is_twin else 1)
            break
        other = other.parent
    parent_rank = _rank(parent.marker, parent.series)
    if rank < parent_rank and (rank < _PLAIN_RANK or (marker.caption and not marker.after_colon)):
        cost += _GRANDER_INSIDE
    if value.numbers[1:] and parent.marker.form != "group":
        cost += _SAME_STYLE_INSIDE
    if marker.left is not None and parent.marker.left is not None and not parent.marker.word:
        cost += _OTHER_INDENT * (marker.left < parent.marker.left - INDENT_POINTS)
    yield cost, entry


def _decimal_place(other: Entry, marker: Marker, value: Value) -> tuple[float, Entry] | None:
    """The place of a number such as 8.2 or 9 after `other`: under it, beside it, or at the start of a later clause."""
    before, numbers = other.numbers, value.numbers
    if value.series != "1" and not marker.word:
        return None
    if not _takes_decimals(other):
        return None
    if numbers[:-1] == before or numbers[: len(before)] == before != numbers:
        cost = _gap(sum(numbers[len(before) :]) - len(numbers[len(before) :]))
        return cost + _MISSING_PARENT * (len(numbers) - len(before) - 1), _first(marker, value, other)
    if len(before) == len(numbers) > 1 and numbers[:-1] != before[:-1] and numbers[-1] == before[-1] + 1 > 2:
        # 11.7 by a slip, between 12.6 and 12.8
        return _SLIP + _SKIPPED_NUMBER, other._replace(marker=marker, numbers=(*before[:-1], numbers[-1]))
    parent = other.parent
    if parent and _takes_decimals(parent) and before[1:]:
        depth = len(parent.numbers)
        if before[:depth] == parent.numbers and (numbers[:depth] != parent.numbers or len(numbers) == depth):
            return None  # its place is beside the parent
    if len(numbers) == 1 and _rank(marker, value.series) == _ITEM_RANK:
        return None
    shared = next(
        (i for i, (one, two) in enumerate(zip(before, numbers, strict=False)) if one != two), len(numbers) - 1
    )
    rest = numbers[shared + 1 :]
    cost = _step(before[shared], numbers[shared], marker.label[-1].isalpha())
    cost = min(cost + _gap(sum(rest) - len(rest)), max(cost, _LONGEST_JUMP)) + _MISSING_PARENT * len(rest)
    if len(before) == len(numbers):
        cost += _mismatch(other.marker, marker) / 2  # a decimal's own digits say where it belongs
    return cost, other._replace(marker=marker, series=value.series, numbers=numbers)


def _takes_decimals(entry: Entry) -> bool:
    """Whether its number could be the first part of another, as 8 and Article VIII are of 8.2."""
    return entry.series in "1I" and entry.marker.form != "group" and not (entry.depth and is_item(entry))


def _first(marker: Marker, value: Value, parent: Entry | None) -> Entry:
    depth, is_quoted = (parent.depth + 1, parent.is_quoted) if parent else (0, False)
    return Entry(marker, value.series, value.numbers, parent, marker, depth, is_quoted)


def _child_of(parent: Entry, innermost: Entry | None) -> Entry | None:
    while innermost and innermost.parent is not parent:
        innermost = innermost.parent
    return innermost or parent.inner_before


def _rank(marker: Marker, series: Series) -> int:
    """How grand a division its style suggests. The grandest is 0."""
    if marker.word:
        return _RANKS[marker.form]
    return _PLAIN_RANK if marker.form in (".", "") and series in "1IA" else _ITEM_RANK


def _gap(skipped: int) -> float:
    return 0.0 if skipped <= 0 else min(_SKIPPED_NUMBER * (2 + skipped) / 3, _LONGEST_JUMP)


def _step(before: int, number: int, is_inserted: bool) -> float:
    """The cost of going from one number to another. An inserted clause, such as 5A, repeats its number."""
    if number == before:
        return 0.0 if is_inserted else _REPEATED_NUMBER
    return _gap(number - before - 1) if number > before else _STEP_BACK


def _mismatch(sibling: Marker, marker: Marker) -> float:
    """The cost of the ways in which two markers of one list are set differently."""
    cost = _OTHER_CAPTION * ((sibling.caption is None) != (marker.caption is None))
    cost += _OTHER_POSITION * (marker.is_run_in and not sibling.is_run_in)
    if sibling.form != marker.form:
        cost += (
            _OTHER_WORD
            if "article" in (sibling.form, marker.form) or "group" in (sibling.form, marker.form)
            else _OTHER_FORM
        )
    if sibling.left is not None and marker.left is not None and not marker.word:
        cost += _OTHER_INDENT * (abs(sibling.left - marker.left) > INDENT_POINTS)
    if sibling.level and marker.level and sibling.level != marker.level:
        cost += _OTHER_LEVEL
    return cost


def is_item(entry: Entry) -> bool:
    """Whether it is numbered as the items of a list are, such as `(a)` or `1)`, and not as clauses are."""
    return _rank(entry.marker, entry.series) == _ITEM_RANK
