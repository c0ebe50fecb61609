"""Lift ruling lines, underlines and strike-throughs off the page, so that they are not read as letters."""

from typing import NamedTuple

import cv2
import numpy as np

from dd_agents.extraction.ocr.image.pixels import Pixels, morph, runs

# Lengths, in heights of a small letter.
_SHORTEST = 2.6  # an em dash is about 2.2
_SHORTEST_STRIKE = 1.7  # two digits
_SURELY_A_RULE = 8.0  # longer than any run of touching serifs, or any stroke of a heading
_SLENDER = 12  # length over thickness


class Stroke(NamedTuple):
    """Along and across are x and y for a horizontal stroke, and y and x for a vertical one."""

    start: int
    end: int
    near: int
    far: int
    body: Pixels
    touched: float  # the share of its length along which other ink touches it
    crossings: int  # how many strokes of letters pass through it

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.near + self.far) / 2


def lift_rules(ink: Pixels, marks: Pixels, unit: float) -> tuple[list[Stroke], list[Stroke]]:
    """Erase the rules from both images, and return the horizontal and the vertical ones."""
    across = [
        stroke
        for stroke in _strokes(marks, unit, _SHORTEST_STRIKE)
        if _is_rule(stroke, unit) or _strikes(stroke, marks, unit)
    ]
    down = [
        stroke
        for stroke in _strokes(marks.T, unit, _SHORTEST)
        if stroke.length > _SURELY_A_RULE * unit or _meets(stroke, across, unit)
    ]
    for stroke in down:
        _erase(ink.T, marks.T, stroke)
    for stroke in across:
        _erase(ink, marks, stroke)
    for stroke in down:  # again, for the stubs that were kept where two rules cross
        _erase(ink.T, marks.T, stroke)
    return across, down


def _is_rule(stroke: Stroke, unit: float) -> bool:
    return stroke.length > _SURELY_A_RULE * unit or (stroke.length >= _SHORTEST * unit and stroke.touched < 0.2)


def _strikes(stroke: Stroke, marks: Pixels, unit: float) -> bool:
    if stroke.crossings < max(2, 0.5 * stroke.length / unit) or stroke.touched > 0.7:
        return False
    middle, gap = round(stroke.middle), round(0.3 * unit)
    band = marks[max(0, middle - round(0.45 * unit)) : middle + round(0.45 * unit)]
    free = (not band[:, max(0, stroke.start - gap) : max(0, stroke.start - 1)].any()) + (
        not band[:, stroke.end + 1 : stroke.end + gap].any()
    )
    # The bars of "ee" join up too, but inside a word; those of "44" do, but lower down.
    top = max(0, middle - round(1.3 * unit))
    rows = runs(marks[top : middle + round(unit), stroke.start : stroke.end].max(axis=1) > 0) + top
    first, last = next(((a, b) for a, b in rows.tolist() if a <= middle <= b), (0, 0))
    return free >= (1 if stroke.length > 3.5 * unit else 2) and last - stroke.middle > 0.33 * (last - first)


def _meets(stroke: Stroke, others: list[Stroke], reach: float) -> bool:
    return any(
        other.start - reach / 2 < stroke.middle < other.end + reach / 2
        and stroke.start - reach / 4 < other.middle < stroke.end + reach / 4
        and other.length > 1.5 * _SHORTEST * reach
        for other in others
    )


def _strokes(marks: Pixels, unit: float, shortest: float) -> list[Stroke]:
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
        if width * width < _SLENDER * area or area > 0.9 * unit * width:
            continue
        top = int(rows[np.searchsorted(places, y)])
        body = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        touched = np.logical_or(*_touching(marks, x, top, body)).mean()
        # The arches of "rm" have ink just above them too, but no stem that rises further.
        crossings = len(runs(_crossed(*_touching(marks, x, top, body, max(2, round(0.3 * unit))))))
        strokes.append(Stroke(x, x + width, top, top + height, body, float(touched), crossings))
    return strokes


def _rows_with_long_runs(marks: Pixels, length: int) -> np.ndarray:
    """A quick sieve: a long run covers several neighbours among every third pixel."""
    sparse = marks[:, ::3]
    covered, reach = sparse, 1
    while reach < length // 3:
        step = min(reach, length // 3 - reach)
        covered, reach = covered[:, step:] & covered[:, :-step], reach + step
    return np.flatnonzero(covered.any(axis=1))


def _touching(marks: Pixels, x: int, top: int, body: Pixels, reach: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """For each column of a stroke, whether there is ink just above it and just below it, past its ragged edge."""
    columns = np.arange(x, x + body.shape[1])
    first = top + body.argmax(axis=0) - reach
    last = top + len(body) - body[::-1].argmax(axis=0) - 1 + reach
    above = (first >= 0) & (marks[np.maximum(first, 0), columns] > 0)
    return above, (last < len(marks)) & (marks[np.minimum(last, len(marks) - 1), columns] > 0)


def _crossed(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """The columns in which a stroke passes through, allowing it a slant."""
    near_above, near_below = (np.convolve(side, np.ones(3), "same") > 0 for side in (above, below))
    return np.asarray((above & near_below) | (below & near_above))


def _erase(ink: Pixels, marks: Pixels, stroke: Stroke) -> None:
    """Keep the columns in which a letter passes through, and only trim those in which one rests on it."""
    above, below = _touching(marks, stroke.start, stroke.near, stroke.body)
    top, bottom = max(0, stroke.near - 2), min(len(ink), stroke.far + 2)
    body = np.zeros((bottom - top, stroke.length), np.uint8)
    body[stroke.near - top : stroke.far - top] = stroke.body
    erased = np.where(above | below, body, morph(body, cv2.MORPH_DILATE, 1, 5)).view(np.bool_) & ~_crossed(above, below)
    for image in (ink, marks):
        image[top:bottom, stroke.start : stroke.end][erased] = 0
