"""Boxes, and the maps between a PDF's own space, the page as shown, and text turned upright."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from dd_agents.model import Box
from dd_agents.model.words import Word


class Transform(NamedTuple):
    """Maps (x, y) to (a*x + b*y + c, d*x + e*y + f)."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 0.0
    e: float = 1.0
    f: float = 0.0

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + b * y + c, d * x + e * y + f

    def box(self, box: Box) -> Box:
        """The upright box around the mapped one."""
        a, b, c, d, e, f = self
        x0, y0, x1, y1 = box
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        x, y = a * x + b * y + c, d * x + e * y + f
        across = (abs(a * (x1 - x0)) + abs(b * (y1 - y0))) / 2
        down = (abs(d * (x1 - x0)) + abs(e * (y1 - y0))) / 2
        return x - across, y - down, x + across, y + down

    def columns(self, x0: list[float], y0: list[float], x1: list[float], y1: list[float]) -> list[list[float]]:
        """`box` for many, given and returned as four columns, each box from low to high."""
        a, b, c, d, e, f = self
        if not (b or d):
            left, right = _scale(a, c, x0, x1)
            top, bottom = _scale(e, f, y0, y1)
        elif not (a or e):
            left, right = _scale(b, c, y0, y1)
            top, bottom = _scale(d, f, x0, x1)
        else:
            boxes = [self.box(box) for box in zip(x0, y0, x1, y1, strict=True)]
            return [[box[side] for box in boxes] for side in range(4)]
        return [left, top, right, bottom]

    def then(self, other: "Transform") -> "Transform":
        a, b, c, d, e, f = self
        g, h, i, j, k, m = other
        return Transform(
            g * a + h * d, g * b + h * e, g * c + h * f + i, j * a + k * d, j * b + k * e, j * c + k * f + m
        )

    def inverse(self) -> "Transform":
        a, b, c, d, e, f = self
        det = a * e - b * d
        return Transform(e / det, -b / det, (b * f - c * e) / det, -d / det, a / det, (c * d - a * f) / det)

    def angle(self, x: float = 1.0, y: float = 0.0) -> float:
        """The direction that (x, y) is given, in degrees."""
        return math.degrees(math.atan2(self.d * x + self.e * y, self.a * x + self.b * y))


def _scale(factor: float, shift: float, low: list[float], high: list[float]) -> tuple[list[float], list[float]]:
    if factor != 1 or shift:
        low, high = [factor * v + shift for v in low], [factor * v + shift for v in high]
    return (low, high) if factor >= 0 else (high, low)


def from_pdf(a: float, b: float, c: float, d: float, e: float, f: float) -> Transform:
    """PDF writes a matrix by columns."""
    return Transform(a, c, e, b, d, f)


class Frame(NamedTuple):
    """An area measured from its top left, and the way into it from another space."""

    into: Transform
    width: float
    height: float

    def turned(self, degrees: float) -> "Frame":
        """The frame in which text that runs `degrees` clockwise from the horizontal here is upright."""
        if not degrees:
            return self
        cos, sin = round(math.cos(math.radians(degrees)), 12), round(math.sin(math.radians(degrees)), 12)
        left, top, right, bottom = Transform(cos, sin, 0, -sin, cos, 0).box((0, 0, self.width, self.height))
        return Frame(self.into.then(Transform(cos, sin, -left, -sin, cos, -top)), right - left, bottom - top)


def box_of(word: Word) -> Box:
    return word.x0, word.top, word.x1, word.bottom


def rounded(x0: float, top: float, x1: float, bottom: float) -> Box:
    """A box to a tenth of a point. `round(x, 1)` goes by way of decimal digits, and takes three times as long."""
    return round(x0 * 10) / 10, round(top * 10) / 10, round(x1 * 10) / 10, round(bottom * 10) / 10


def bounds(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def area(box: Box) -> float:
    width, height = box[2] - box[0], box[3] - box[1]
    return width * height if width > 0 and height > 0 else 0.0


def overlap(one: Box, other: Box) -> Box:
    (a, b, c, d), (e, f, g, h) = one, other
    return e if e > a else a, f if f > b else b, g if g < c else c, h if h < d else d  # `max` and `min` are slower


def grow(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def holds_centre(box: Box, word: Word) -> bool:
    return box[0] <= (word.x0 + word.x1) / 2 <= box[2] and box[1] <= (word.top + word.bottom) / 2 <= box[3]
