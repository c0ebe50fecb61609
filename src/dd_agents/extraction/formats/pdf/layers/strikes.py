"""Lines that strike words out: those that a program rules, and those that a pen draws."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, pairwise
from operator import attrgetter

from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing, DrawnLine, Figure
from dd_agents.extraction.formats.pdf.pdfium.textpage import MID_LETTER, PdfToken, luma
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import bounds, grow, holds_centre
from dd_agents.model.words import Rule

# Between these heights above the baseline, as shares of the font size, a line runs through the small letters.
_STRIKE_LOW, _STRIKE_HIGH = 0.14, 0.52
_TOUCH = 0.5  # points: a rule this near to a baseline, or this far into a word, does not cross it
_BASELINES_TRIED = 6  # below a rule: columns and raised marks each have their own
_STRIKE_REACH = 40  # points from a strike down to the baseline of the largest print


def label_strikes(words: PageWords, drawing: Drawing, nearby: Nearby, marked: Iterable[Rule]) -> bool:
    """Label words with a line through them as deleted, and take that line out of the rules. True if there are any.

    `marked` are the lines that annotations draw.
    """
    flat = [rule for rule in drawing.rules if rule.shade is None and rule.x1 - rule.x0 > rule.bottom - rule.top]
    flat += marked
    if not flat:
        return False
    lines = sorted({token.baseline: token.style.size for token in words.tokens}.items())
    struck: dict[int, PdfToken] = {}
    strikes: list[Rule] = []
    surroundings = _Surroundings(drawing)
    for rule in flat:
        y = (rule.top + rule.bottom) / 2
        below = bisect_left(lines, (y + _TOUCH,))
        if not any(
            _STRIKE_LOW * size < baseline - y < _STRIKE_HIGH * size
            for baseline, size in lines[below : below + _BASELINES_TRIED]
        ):
            continue
        crossed = [
            t
            for t in nearby.between(y, y + _STRIKE_REACH)
            if t.x0 < rule.x1 and t.x1 > rule.x0 and t.layer == "body" and not t.turned and _runs_through(rule, t)
        ]
        if crossed and _is_strike(rule, crossed, surroundings):
            struck.update((token.start, token) for token in crossed)
            strikes.append(rule)

    def label(glyphs: list[PdfToken]) -> None:
        near = [rule for rule in strikes if glyphs[0].top < rule.top < glyphs[0].bottom]
        for glyph in glyphs:
            middle = (glyph.x0 + glyph.x1) / 2
            if any(rule.x0 <= middle <= rule.x1 and _runs_through(rule, glyph) for rule in near):
                glyph.layer = "deleted"

    if strikes:
        words.relabel(struck.values(), label)
        used = set(map(id, strikes))
        drawing.rules = [rule for rule in drawing.rules if id(rule) not in used]
    return bool(strikes)


def _runs_through(rule: Rule, token: PdfToken) -> bool:
    rise = (token.baseline - (rule.top + rule.bottom) / 2) / (token.style.size or 1)
    return _STRIKE_LOW < rise < _STRIKE_HIGH and token.x0 < rule.x1 - _TOUCH and token.x1 > rule.x0 + _TOUCH


_JOINT = 2  # points within which two rules meet
_left = attrgetter("x0")


class _Surroundings:
    """A page's upright lines and fills, sorted from the left when first asked for. A plan has thousands."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing

    @cached_property
    def _uprights(self) -> list[Rule]:
        return sorted([r for r in self._drawing.rules if r.shade is None and r.bottom - r.top > r.x1 - r.x0], key=_left)

    @cached_property
    def _widest_upright(self) -> float:
        return max([rule.x1 - rule.x0 for rule in self._uprights], default=0)

    @cached_property
    def _fills(self) -> list[Box]:
        return sorted([fill.box for fill in self._drawing.fills])

    def has_upright_at(self, x: float, y: float) -> bool:
        start = bisect_left(self._uprights, x - _JOINT - self._widest_upright, key=_left)
        near = self._uprights[start : bisect_left(self._uprights, x + _JOINT, key=_left)]
        return any(x < rule.x1 + _JOINT and rule.top - _JOINT < y < rule.bottom + _JOINT for rule in near)

    def fills_between(self, left: float, right: float) -> list[Box]:
        near = self._fills[bisect_left(self._fills, (left,)) : bisect_left(self._fills, (right,))]
        return [box for box in near if left < box[0] and box[2] < right]


_STRUCK_INDENT = 4  # font sizes: a redline also strikes the tab after a clause number, and the indent
_INKED_SHARE = 0.4  # of the rest of the line: less is a rule that meets a few words on its way


def _is_strike(rule: Rule, crossed: list[PdfToken], surroundings: _Surroundings) -> bool:
    """Whether a rule strikes out the words it crosses. A strike ends about where they do; a border runs on."""
    size = crossed[0].style.size
    left, right = min(token.x0 for token in crossed), max(token.x1 for token in crossed)
    before, after = left - rule.x0, rule.x1 - right
    inked = sum(min(token.x1, rule.x1) - max(token.x0, rule.x0) for token in crossed)
    if min(before, after) > size or inked < _INKED_SHARE * (rule.x1 - rule.x0 - _STRUCK_INDENT * size):
        return False
    if isinstance(rule, DrawnLine) and _is_other_line(rule, crossed[0]):
        return False
    # A border, or a line of a drawing, leaves the words to join another line.
    ends = [x for x, past in ((rule.x0, before), (rule.x1, after)) if past > size]
    if any(surroundings.has_upright_at(x, rule.top) for x in ends):
        return False
    # A label set into a line is drawn on a patch that blots the line out.
    return not any(holds_centre(patch, crossed[0]) for patch in surroundings.fills_between(rule.x0, rule.x1))


_THICKEST_STRIKE = 0.3  # of the font size: a thicker line would blot the words out, so it lies behind them
_PALE_LINE = 200  # of 255: a line so light is a highlight or a guide, unless the words are as light
_SAME_TONE = 40  # of 255


def _is_other_line(rule: DrawnLine, token: PdfToken) -> bool:
    """Whether a line through a word is too thick or too pale to strike it, or is the side of some figure."""
    colour, alpha = rule.paint()
    tone = 255 - (255 - luma(colour)) * alpha / 255
    is_thick = max(rule.pen_width, rule.bottom - rule.top) > _THICKEST_STRIKE * token.style.size
    return is_thick or not rule.is_alone or (tone > _PALE_LINE and tone - luma(token.style.colour) > _SAME_TONE)


_MOST_PEN_STROKES = 150  # more make a chart or a drawing, whose lines run through its labels


def label_pen_strokes(words: PageWords, drawn: list[Figure], annotated: list[Figure]) -> bool:
    """Label as deleted the words that a pen has struck or crossed out. True if any stroke runs over the text.

    `drawn` are the page's own slanting and curved lines, and `annotated` those of its annotations.
    """
    figures = [*(drawn if len(drawn) <= _MOST_PEN_STROKES else ()), *annotated]
    if not figures:
        return False
    nearby = Nearby(words.tokens)
    level, slanting = [], []
    for figure in figures:
        if crossed := _crossed(figure, nearby):
            _, top, _, bottom = bounds(figure)
            if bottom - top < _TALLEST_LEVEL * crossed[0].style.size and _runs_along(figure, crossed):
                level.append((figure, crossed))
            elif _is_straight(figure) or _are_prose(crossed, nearby):
                slanting.append((figure, crossed))
    is_marked = any(_are_prose(crossed, nearby) for figure, crossed in slanting if _cuts_across(figure, crossed))
    for (one, crossed), (other, more) in combinations(slanting, 2):
        if _make_cross(one, other) and (_are_prose(crossed + more, nearby) or one in annotated):
            is_marked = True
            for token in _crossed_out(enclose(map(bounds, (one, other))), nearby):
                token.layer = "deleted"
    level = [(figure, crossed) for figure, crossed in level if figure in annotated or _are_prose(crossed, nearby)]

    def label(glyphs: list[PdfToken]) -> None:
        for left, top, right, bottom in (bounds(figure) for figure, _ in level):
            for glyph in glyphs:
                if left <= (glyph.x0 + glyph.x1) / 2 <= right and glyph.top < (top + bottom) / 2 < glyph.baseline:
                    glyph.layer = "deleted"

    words.relabel({token.start: token for _, crossed in level for token in crossed}.values(), label)
    return is_marked or bool(level)


# Shares of the font size.
_LETTERS_LOW, _LETTERS_HIGH = 0.08, 0.62  # over the baseline: a hand is less exact than a program
_TALLEST_LEVEL = 1.1  # a stroke that stays within one line


def _crossed(figure: Figure, nearby: Nearby) -> list[PdfToken]:
    """The words of the body through whose small letters a stroke passes."""
    left, top, right, bottom = bounds(figure)
    return [
        token
        for token in nearby.between(top, bottom + _STRIKE_REACH)
        if token.x0 < right and token.x1 > left and token.layer == "body" and not token.turned and not token.method
        if any(_passes(start, end, token) for start, end in pairwise(figure))
    ]


def _passes(start: tuple[float, float], end: tuple[float, float], token: PdfToken) -> bool:
    (x0, y0), (x1, y1) = sorted((start, end))
    left, right = max(x0, token.x0 + _TOUCH), min(x1, token.x1 - _TOUCH)
    if left > right:
        return False
    heights = [y0 + (y1 - y0) * (x - x0) / (x1 - x0) for x in (left, right)] if x1 > x0 else [y0, y1]
    size = token.style.size
    return min(heights) < token.baseline - _LETTERS_LOW * size and max(heights) > token.baseline - _LETTERS_HIGH * size


_SHORTEST_PEN_STRIKE = 2  # times its height: a shorter stroke may be part of a written letter


def _runs_along(figure: Figure, crossed: list[PdfToken]) -> bool:
    """Whether a stroke keeps to the middle of its words, as an underline and a ring around them do not."""
    left, top, right, bottom = bounds(figure)
    size, baseline = crossed[0].style.size, crossed[0].baseline
    inked = sum(min(token.x1, right) - max(token.x0, left) for token in crossed)
    is_closed = abs(figure[0][0] - figure[-1][0]) < (right - left) / 2 and bottom - top > _LETTERS_HIGH * size
    return (
        _STRIKE_LOW * size < baseline - (top + bottom) / 2 < _STRIKE_HIGH * size
        and right - left > max(_SHORTEST_PEN_STRIKE * (bottom - top), size)
        and inked > _INKED_SHARE * (right - left)
        and not is_closed
    )


_STRAIGHT = 1.15  # a stroke's length against the distance between its ends


def _is_straight(figure: Figure) -> bool:
    return sum(math.dist(*pair) for pair in pairwise(figure)) < _STRAIGHT * math.dist(figure[0], figure[-1])


def _cuts_across(figure: Figure, crossed: list[PdfToken]) -> bool:
    """Whether a stroke is a slash or a Z over several lines, and not a frame, a bracket or a signature's loop."""
    left, top, right, bottom = bounds(figure)
    is_wide = right - left > _STRUCK_INDENT * crossed[0].style.size
    return is_wide and any(
        abs(a[0] - b[0]) > (right - left) / 2 and abs(a[1] - b[1]) > (bottom - top) / 2
        for a, b in ([(figure[0], figure[-1])] if _is_straight(figure) else pairwise(figure))
    )


_PROSE_WORDS = 4  # in one run of a line: fewer are the label of a chart or a name under a signature


def _are_prose(crossed: list[PdfToken], nearby: Nearby) -> bool:
    return any(sum(word.text.isalpha() for word in _run_of(token, nearby)) >= _PROSE_WORDS for token in crossed)


_RUN_GAP = 2.5  # font sizes: a tab after a clause number, but not the gap between two columns of a table


def _run_of(token: PdfToken, nearby: Nearby) -> list[PdfToken]:
    """The words of the line on which a word stands, as far as they go without a wide gap."""
    reach = MID_LETTER * token.style.size
    run: list[PdfToken] = []
    for word in sorted(nearby.between(token.baseline - reach, token.baseline + reach), key=lambda word: word.x0):
        if run and word.x0 - run[-1].x1 > _RUN_GAP * token.style.size:
            if word.x0 > token.x0:
                break
            run = []
        run.append(word)
    return run


_CROSS_PLAY = 0.3  # of a cross's width and height, by which its two strokes may differ at each side


def _make_cross(one: Figure, other: Figure) -> bool:
    slopes = [(figure[-1][0] - figure[0][0]) * (figure[-1][1] - figure[0][1]) for figure in (one, other)]
    if slopes[0] * slopes[1] >= 0 or not (_is_straight(one) and _is_straight(other)):
        return False
    first, second = bounds(one), bounds(other)
    sides = [first[2] - first[0], first[3] - first[1]] * 2
    return all(abs(a - b) < _CROSS_PLAY * side for a, b, side in zip(first, second, sides, strict=True))


_MOST_OF_LINE = 0.5  # a cross over more of a line than this is meant for all of it


def _crossed_out(cross: Box, nearby: Nearby) -> Iterator[PdfToken]:
    within = [token for token in nearby.under(cross) if token.layer == "body" and not token.turned]
    is_passage = len({round(token.baseline) for token in within}) > 1
    for token in within:
        run = _run_of(token, nearby)
        if is_passage and cross[2] - cross[0] > _MOST_OF_LINE * (run[-1].x1 - run[0].x0):
            yield from (word for word in run if word.layer == "body")
        elif holds_centre(grow(cross, _TOUCH), token):
            yield token
