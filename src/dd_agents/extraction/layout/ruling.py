"""Ruling lines, put together from the pieces in which files draw them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dd_agents.extraction.layout.lines import Line
from dd_agents.model.words import Rule

SNAP = 2.5  # points within which two rules are one, or touch
_SHORTEST = 5.0  # points: a shorter stroke is a dot or a corner
_SHORTEST_TYPED = 4  # dashes: fewer stand for a dash or a nil amount
_BEYOND_EDGE = 0.3  # points past the edge of a shaded area at which to look for more of its colour
_HIDDEN_EDGE = 0.5  # the share of an edge along which the colour must go on, for it to be no edge
_WHITE = 0xFFFFFF
_MOST_RULES = 20_000  # more make a map or a drawing


class Stroke(NamedTuple):
    """A horizontal line at the height `at`, or a vertical one at that distance from the left."""

    at: float
    start: float
    end: float


class Ruling:
    """The strokes of a page, worked out only if someone asks."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules if len(rules) <= _MOST_RULES else ()

    @cached_property
    def drawn(self) -> list[Stroke]:
        """The horizontal lines proper, without the edges of shading."""
        lines = [r for r in self._rules if r.shade is None and r.x1 - r.x0 > r.bottom - r.top]
        return _merge(Stroke((r.top + r.bottom) / 2, r.x0, r.x1) for r in lines)

    @cached_property
    def across(self) -> list[Stroke]:
        """The horizontal lines, and the top and bottom edges of shading."""
        return _merge([*self.drawn, *_shading_edges(self._shades)]) if self._shades else self.drawn

    @cached_property
    def down(self) -> list[Stroke]:
        """The vertical lines."""
        lines = [
            r for r in self._rules if r.shade is None and r.x1 - r.x0 <= r.bottom - r.top and not self._is_sliver(r)
        ]
        return _merge(Stroke((r.x0 + r.x1) / 2, r.top, r.bottom) for r in lines)

    @cached_property
    def _shades(self) -> list[Rule]:
        return [rule for rule in self._rules if rule.shade not in (None, _WHITE)]

    @cached_property
    def _shade_corners(self) -> set[tuple[int, int, int | None]]:
        return {(round(x), round(r.top), r.shade) for r in self._rules if r.shade is not None for x in (r.x0, r.x1)}

    def _is_sliver(self, rule: Rule) -> bool:
        """Whether it only carries on the shading beside it, as the narrow cells of a table made from HTML do."""
        corners = self._shade_corners
        return bool(corners) and any((round(x), round(rule.top), rule.colour) in corners for x in (rule.x0, rule.x1))

    def plus(self, rules: Sequence[Rule]) -> "Ruling":
        return Ruling([*self._rules, *rules]) if rules else self

    def between(self, top: float, bottom: float) -> list[Stroke]:
        """The horizontal strokes from one height to another."""
        strokes = self.across
        return strokes[bisect_left(strokes, (top,)) : bisect_right(strokes, (bottom,))]


def split_typed_rules(lines: list[Line]) -> tuple[list[Line], list[Rule]]:
    """The lines of text, and as rules the lines of dashes.

    A typewriter rules a table or underlines a word with dashes, which must not end up in a sentence.
    """
    kept, rules = [], []
    for line in lines:
        first = line.runs[0].words[0].text
        if first[0] in "-=" and len(first) >= _SHORTEST_TYPED and not any(word.text.strip("-=") for word in line.words):
            middle = (line.top + line.bottom) / 2
            rules += [Rule(word.x0, middle, word.x1, middle) for word in line.words]
        else:
            kept.append(line)
    return kept, rules


def covered(strokes: Iterable[Stroke], start: float, end: float) -> float:
    """The share of the stretch from `start` to `end` that the strokes run along."""
    length, reached = 0.0, start
    for low, high in sorted([(stroke.start, stroke.end) for stroke in strokes]):
        high = min(high, end)
        if high > reached and high > low:
            length += high - max(low, reached)
            reached = high
    return length / (end - start) if end > start else 0.0


def _merge(strokes: Iterable[Stroke]) -> list[Stroke]:
    """Strokes in order, with double lines made single and dashes joined."""
    bands: list[list[Stroke]] = []
    for stroke in sorted(strokes):
        if not bands or stroke.at - bands[-1][0].at > SNAP:
            bands.append([])
        bands[-1].append(stroke)
    merged = []
    for band in bands:
        at = (band[0].at + band[-1].at) / 2
        pieces = sorted([(stroke.start, stroke.end) for stroke in band])
        start, end = pieces[0]
        for low, high in pieces:
            if low > end + SNAP:
                merged.append(Stroke(at, start, end))
                start = low
            end = max(end, high)
        merged.append(Stroke(at, start, end))
    return [stroke for stroke in merged if stroke.end - stroke.start >= _SHORTEST]


def _shading_edges(shades: Iterable[Rule]) -> Iterator[Stroke]:
    """The edges of shaded areas, less those with the same colour beyond them: a cell is often shaded line by line."""
    by_colour: dict[int | None, list[tuple[float, float, float, float]]] = defaultdict(list)
    for shade in shades:
        by_colour[shade.shade].append((shade.top, shade.bottom, shade.x0, shade.x1))
    for same in by_colour.values():
        edges = sorted(
            [(top - _BEYOND_EDGE, top, start, end) for top, _, start, end in same]
            + [(bottom + _BEYOND_EDGE, bottom, start, end) for _, bottom, start, end in same]
        )
        waiting = sorted(same, reverse=True)
        active: list[tuple[float, float, float, float]] = []
        for beyond, at, start, end in edges:
            while waiting and waiting[-1][0] <= beyond:
                active.append(waiting.pop())
            active = [area for area in active if area[1] >= beyond]
            hiding = [Stroke(at, low, high) for _, _, low, high in active if low < end and high > start]
            if not hiding or covered(hiding, start, end) < _HIDDEN_EDGE:
                yield Stroke(at, start, end)
