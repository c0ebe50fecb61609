"""Lift ruling lines, underlines and strike-throughs off the page, so that they are not read as letters."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from dd_agents.extraction.ocr.image.pixels import Pixels, morph, runs

# Lengths, in units.
_SHORTEST = 2.6  # an em dash is about 2.2
_SHORTEST_STRIKE = 1.7  # two digits
_SURELY_A_RULE = 8.0  # longer than any run of touching serifs, or any stroke of a heading
LARGEST_TICK_BOX = 4.5

_RAGGED_EDGE = 2  # pixels beside a stroke that still belong to it
FEWEST_CROSSINGS = 2  # strokes of letters, for a strike-through; the bar of a t has one


class Stroke(NamedTuple):
    """A long, thin run of ink. `start` and `end` lie along it, and `near` and `far` across it."""

    start: int
    end: int
    near: int
    far: int
    body: Pixels
    touched: float = 0.0  # the share of its length along which other ink touches it; measured for horizontal ones
    crossings: int = 0  # how many strokes of letters pass through it; likewise

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.near + self.far) / 2


_middle = attrgetter("middle")


def lift_rules(ink: Pixels, marks: Pixels, unit: float) -> tuple[list[Stroke], list[Stroke]]:
    """Erase the rules from both images, and return the horizontal and the vertical ones."""
    across = [
        stroke
        for stroke in [_measured(found, marks, unit) for found in _strokes(marks, unit, _SHORTEST_STRIKE)]
        if (_is_rule(stroke, unit) or _strikes(stroke, marks, unit)) and not _is_side_of_square(stroke, marks, unit)
    ]
    met = sorted([stroke for stroke in across if stroke.length > _SHORTEST_MET * unit], key=_middle)
    down = [
        stroke
        for stroke in _strokes(marks.T, unit, _SHORTEST)
        if stroke.length > _SURELY_A_RULE * unit or _meets(stroke, met, unit)
    ]
    for stroke in down:
        _erase(ink.T, marks.T, stroke)
    for stroke in across:
        _erase(ink, marks, stroke)
    for stroke in down:  # again, for the stubs that were kept where two rules cross
        _erase(ink.T, marks.T, stroke)
    return across, down


_RULE_TOUCHED = 0.2  # of a short rule's length; a run of serifs is touched by more


def _is_rule(stroke: Stroke, unit: float) -> bool:
    if stroke.length > _SURELY_A_RULE * unit:
        return True
    return stroke.length >= _SHORTEST * unit and stroke.touched < _RULE_TOUCHED


_SQUARE_SHARE = 0.75  # of a box's width, for which its upright sides surely run


def _is_side_of_square(stroke: Stroke, marks: Pixels, unit: float) -> bool:
    """Whether a short stroke is the top or the bottom of a tick box."""
    if stroke.length > LARGEST_TICK_BOX * unit:
        return False
    side = round(_SQUARE_SHARE * stroke.length)
    ends = np.s_[stroke.start : stroke.start + 2 * _RAGGED_EDGE], np.s_[stroke.end - 2 * _RAGGED_EDGE : stroke.end]
    ways = np.s_[stroke.far : stroke.far + side], np.s_[max(0, stroke.near - side) : stroke.near]
    return any(all(np.count_nonzero(marks[rows, end].any(axis=1)) == side for end in ends) for rows in ways)


_CROSSINGS_A_UNIT = 0.5  # of its length; struck text has a stem at least this often
_STRIKE_TOUCHED = 0.7  # of its length; struck letters still have gaps between them
_FREE_LENGTH, _FREE_HEIGHT = 0.3, 0.45  # units of blank past a free end, and above and below it
_LONG_STRIKE = 3.5  # units; longer than two letters whose bars join, so one free end will do
_LETTER_ABOVE = 1.3  # units above a strike that its letters may reach
_INK_BELOW = 0.33  # the least share of the letters' height that lies under a strike


def _strikes(stroke: Stroke, marks: Pixels, unit: float) -> bool:
    """Whether a stroke that is too short for a rule strikes through letters."""
    if stroke.crossings < max(FEWEST_CROSSINGS, _CROSSINGS_A_UNIT * stroke.length / unit):
        return False
    if stroke.touched > _STRIKE_TOUCHED:
        return False
    # The bars of "ee" join up too, but inside a word.
    middle, gap, half = round(stroke.middle), round(_FREE_LENGTH * unit), round(_FREE_HEIGHT * unit)
    band = marks[max(0, middle - half) : middle + half]
    starts_free = not band[:, max(0, stroke.start - gap) : max(0, stroke.start - 1)].any()
    ends_free = not band[:, stroke.end + 1 : stroke.end + gap].any()
    is_free = (starts_free or ends_free) if stroke.length > _LONG_STRIKE * unit else (starts_free and ends_free)
    # Those of "44" do, but lower down.
    top = max(0, middle - round(_LETTER_ABOVE * unit))
    rows = runs(marks[top : middle + round(unit), stroke.start : stroke.end].max(axis=1) > 0) + top
    first, last = next(((a, b) for a, b in rows.tolist() if a <= middle <= b), (0, 0))
    return is_free and last - stroke.middle > _INK_BELOW * (last - first)


_SHORT_OF_SIDE, _SHORT_OF_END = 0.5, 0.25  # units by which a horizontal and a vertical rule may miss their corner
_SHORTEST_MET = 1.5 * _SHORTEST  # units; longer than the arm of a large letter


def _meets(stroke: Stroke, across: list[Stroke], unit: float) -> bool:
    """Whether a vertical stroke meets a horizontal rule, as the side of a table's cell does.

    `across` runs down the page, since a plan has thousands of them.
    """
    first = bisect_right(across, stroke.start - _SHORT_OF_END * unit, key=_middle)
    last = bisect_left(across, stroke.end + _SHORT_OF_END * unit, key=_middle)
    reach = _SHORT_OF_SIDE * unit
    return any(other.start - reach < stroke.middle < other.end + reach for other in across[first:last])


_SLENDER = 12  # the least length over thickness
_THICKEST = 0.9  # units; thicker is a bar or a fill
_STEM_RISE = 0.3  # units that a stem goes on past a stroke that it crosses
_SIEVE = 3  # every this many pixels are looked at, to find the rows that may hold a stroke


def _strokes(marks: Pixels, unit: float, shortest: float) -> list[Stroke]:
    """The horizontal strokes of at least `shortest` units."""
    length = int(shortest * unit)
    rows = _rows_with_long_runs(marks, length)
    if not len(rows):
        return []
    # Only those rows are searched, stacked with a blank row wherever some were left out.
    places = np.arange(len(rows)) + np.cumsum(np.diff(rows, prepend=rows[0]) > 1)
    stack = np.zeros((places[-1] + 1, marks.shape[1]), np.uint8)
    stack[places] = marks[rows]
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(morph(stack, cv2.MORPH_OPEN, length, 1))
    strokes = []
    for label in range(1, count):
        x, y, width, height, area = boxes[label].tolist()
        if width * width < _SLENDER * area or area > _THICKEST * unit * width:
            continue
        top = int(rows[np.searchsorted(places, y)])
        body = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        strokes.append(Stroke(x, x + width, top, top + height, body))
    return strokes


def _measured(stroke: Stroke, marks: Pixels, unit: float) -> Stroke:
    """The stroke with how other ink touches and crosses it."""
    touched = np.count_nonzero(np.logical_or(*_touching(marks, stroke))) / stroke.length
    # The arches of "rm" have ink just above them too, but no stem that rises further.
    above, below = _touching(marks, stroke, max(_RAGGED_EDGE, round(_STEM_RISE * unit)))
    return stroke._replace(touched=float(touched), crossings=len(runs(_crossed(above, below))))


def _rows_with_long_runs(marks: Pixels, length: int) -> np.ndarray:
    """The rows that may hold a run of this length, which covers several neighbours among the sieve's pixels."""
    covered, reach = marks[:, ::_SIEVE].copy(order="K"), 1  # packed, it is sifted several times faster
    while reach < length // _SIEVE:
        step = min(reach, length // _SIEVE - reach)
        covered, reach = covered[:, step:] & covered[:, :-step], reach + step
    return np.flatnonzero(covered.any(axis=1))


def _touching(marks: Pixels, stroke: Stroke, reach: int = _RAGGED_EDGE) -> tuple[np.ndarray, np.ndarray]:
    """For each column of a stroke, whether there is ink just above it and just below it, past its ragged edge."""
    columns = np.arange(stroke.start, stroke.end)
    first = stroke.body.argmax(axis=0) + (stroke.near - reach)
    last = (stroke.far - 1 + reach) - stroke.body[::-1].argmax(axis=0)
    if stroke.near >= reach and stroke.far + reach <= len(marks):  # as nearly always, and a plan has thousands
        return marks[first, columns] > 0, marks[last, columns] > 0
    above = (first >= 0) & (marks[np.maximum(first, 0), columns] > 0)
    return above, (last < len(marks)) & (marks[np.minimum(last, len(marks) - 1), columns] > 0)


def _crossed(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """The columns in which a stroke passes through, allowing it a slant."""
    crossed = above & below
    aslant = (above[1:] & below[:-1]) | (below[1:] & above[:-1])
    crossed[1:] |= aslant
    crossed[:-1] |= aslant
    return np.asarray(crossed)


def _erase(ink: Pixels, marks: Pixels, stroke: Stroke) -> None:
    """Erase a stroke, but not where a letter passes through it, nor its edge where a letter rests on it."""
    above, below = _touching(marks, stroke)
    top, bottom = max(0, stroke.near - _RAGGED_EDGE), min(len(ink), stroke.far + _RAGGED_EDGE)
    body = np.zeros((bottom - top, stroke.length), np.uint8)
    body[stroke.near - top : stroke.far - top] = stroke.body
    with_edges = morph(body, cv2.MORPH_DILATE, 1, 2 * _RAGGED_EDGE + 1)
    erased = np.where(above | below, body, with_edges).view(np.bool_) & ~_crossed(above, below)
    for image in (ink, marks):
        image[top:bottom, stroke.start : stroke.end][erased] = 0
