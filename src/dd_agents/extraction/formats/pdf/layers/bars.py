"""Black bars that stand for words: each leaves a mark in its line, so that the text does not close up over it.

A bar is told from a rule by its height, from a chart's bar by its neighbours, and from a table's dark head or a logo
by drawing it: it is black all over.
"""

from collections.abc import Iterator
from statistics import median

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.raster import draw, fitting_scale
from dd_agents.extraction.formats.pdf.pdfium.textpage import ASCENT, DESCENT, MID_LETTER, PdfToken
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.amounts import AMOUNT
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap
from dd_agents.model.placeholders import REDACTION_BAR

_BLACK = 60  # of 255, in each of red, green and blue: a darker navy or grey passes for black
_MOST_SHAPES = 400  # more make a bar code or a drawing
_TALLEST_PICTURE = 30  # points: a picture of a bar is one line high
_LOWEST = 4  # points: the height of the smallest print


def mark_redactions(words: PageWords, drawing: Drawing, patches: list[Box]) -> None:
    """Put a `REDACTION_BAR` among the words for each bar. `patches` are annotations that may be opaque."""
    boxes = [shape.box for shape in drawing.fills if shape.is_opaque and _is_black(shape.colour)]
    boxes += [shape.box for shape in drawing.pictures if _LOWEST < _height(shape.box) < _TALLEST_PICTURE]
    boxes += patches
    if not 0 < len(boxes) <= _MOST_SHAPES:
        return
    body = [token for token in words.tokens if token.layer in ("body", "deleted") and not token.turned]
    if not body:
        return
    nearby = Nearby(body)
    areas = _joined(boxes)
    bare = [box for box in areas if min(_height(box), box[2] - box[0]) > _LOWEST]
    bare = [box for box in bare if not any(holds_centre(box, t) for t in nearby.under(box))]
    bare = [box for box in bare if not _is_in_margin(box, words) and not _is_in_chart(box, areas, nearby)]
    if not bare:
        return
    usual = median(token.style.size for token in body)
    extent = enclose(map(box_of, body))
    for box in bare:
        mark = _mark_in_line(box, nearby, usual) or _mark_between_lines(box, body, extent, usual)
        if mark and _is_black_all_over(box, words, annotations=bool(patches)):
            words.tokens.insert(_position(mark, words.tokens), mark)
            drawing.rules = [
                rule for rule in drawing.rules if not _lies_in(box, rule.x0, rule.top, rule.x1, rule.bottom)
            ]


def _is_black(colour: int | None) -> bool:
    return colour is not None and max(colour.to_bytes(3)) < _BLACK


_MARGIN = 0.07  # of the page's height, at its head and foot, where a band is part of the stationery


def _is_in_margin(box: Box, words: PageWords) -> bool:
    return box[3] < _MARGIN * words.frame.height or box[1] > (1 - _MARGIN) * words.frame.height


def _height(box: Box) -> float:
    return box[3] - box[1]


_PLAY = 1.5  # points within which two edges are at one place


def _lies_in(box: Box, *other: float) -> bool:
    left, top, right, bottom = grow(box, _PLAY)
    return left <= other[0] and top <= other[1] and other[2] <= right and other[3] <= bottom


def _joined(boxes: list[Box]) -> list[Box]:
    """The boxes from the top down, with those made one that continue each other along a line."""
    joined: list[Box] = []
    for box in sorted(boxes):
        for index, other in enumerate(joined):
            if box[0] < other[2] + _PLAY and max(abs(box[1] - other[1]), abs(box[3] - other[3])) < _PLAY:
                joined[index] = enclose((other, box))
                break
        else:
            joined.append(box)
    return sorted(joined, key=lambda box: box[1])


def _beside(box: Box, nearby: Nearby) -> tuple[list[PdfToken], list[PdfToken]]:
    """The words to the left and to the right of a box, the nearest first."""
    level = nearby.under((-float("inf"), box[1], float("inf"), box[3]))
    left = sorted((token for token in level if token.x0 < box[0]), key=lambda token: -token.x1)
    return left, sorted((token for token in level if token.x0 >= box[0]), key=lambda token: token.x0)


_FEWEST_CHARTED = 3  # bars from one axis
_CHART_SPREAD = 1.3  # the longest against the shortest: blacked-out cells are more alike
_CHART_REACH = 12  # times a bar's thickness, to the others of its chart
_LONGEST_VALUE = 2  # words after a chart's bar: a figure and its unit


def _is_in_chart(box: Box, areas: list[Box], nearby: Nearby) -> bool:
    """Whether it is one of several bars of one thickness and many lengths, which start at an axis."""
    left, top, right, bottom = box
    upright = [
        _height(other)
        for other in areas
        if abs(other[3] - bottom) < _PLAY
        and abs(other[2] - other[0] - right + left) < _PLAY
        and abs(other[0] - left) < _CHART_REACH * (right - left)
    ]
    if max(upright) > _CHART_SPREAD * min(upright):
        return True
    lying = [
        other
        for other in areas
        if abs(other[0] - left) < _PLAY
        and abs(_height(other) - bottom + top) < _PLAY
        and abs(other[1] - top) < _CHART_REACH * (bottom - top)
    ]
    lengths = [other[2] - other[0] for other in lying]
    if max(lengths) < _CHART_SPREAD * min(lengths):
        return False
    sides = [_beside(other, nearby) for other in lying]
    if not all(label and not label[0].text.endswith(":") and len(value) <= _LONGEST_VALUE for label, value in sides):
        return False
    values = [bool(AMOUNT.fullmatch(value[0].text)) for _, value in sides if value]
    return all(values) and (len(lying) >= _FEWEST_CHARTED or len(values) == len(lying))


# In font sizes.
_THINNEST, _THICKEST = 0.65, 2.2  # from the height of a capital to that of a table's row
_SHORTEST_IN_SENTENCE = 0.9  # two digits
_SHORTEST = 2.5  # with no words before it, a shorter one is a bullet or the key of a chart
_WORD_REACH = 1.5  # to the word before or after it in a sentence
_TITLE_TYPE = 1.4  # times the usual size: a band beside larger type is an ornament


def _mark_in_line(box: Box, nearby: Nearby, usual: float) -> PdfToken | None:
    """The mark for a bar that has words on its line."""
    left, right = _beside(box, nearby)
    gaps = [(box[0] - token.x1, token) for token in left[:1]] + [(token.x0 - box[2], token) for token in right[:1]]
    if not gaps:
        return None
    _, neighbour = min(gaps, key=lambda pair: (pair[1].superscript, pair[0]))
    size = neighbour.style.size
    is_in_sentence = bool(left) and max(gap for gap, _ in gaps) < _WORD_REACH * size and left[0].text[-1] != "?"
    is_square = box[2] - box[0] < _height(box) + _PLAY
    shortest = _SHORTEST_IN_SENTENCE if is_in_sentence and not (is_square and _starts_label(right)) else _SHORTEST
    if not _THINNEST * size < _height(box) < _THICKEST * size or box[2] - box[0] < shortest * size:
        return None
    if size > _TITLE_TYPE * usual and len(gaps) == 1:
        return None
    return _mark(neighbour, box, neighbour.baseline)


def _starts_label(words: list[PdfToken]) -> bool:
    return not words or words[0].text[0].isupper()


# In font sizes.
_THINNEST_ALONE = 0.85  # with no words beside it, a thinner one is a heavy rule
_SHORTEST_ALONE = 4
_TEXT_REACH = 3  # to the text above or below
_OVERHANG = 1.5  # past the left edge of the text
_PAGE_EDGE = 30  # points: a band that runs so far out is part of the page's design


def _mark_between_lines(box: Box, body: list[PdfToken], extent: Box, usual: float) -> PdfToken | None:
    """The mark for a bar that takes up whole lines of the text."""
    left, top, right, bottom = box
    if _height(box) < _THINNEST_ALONE * usual or right - left < max(_SHORTEST_ALONE * usual, _height(box)):
        return None
    if left < max(extent[0] - _OVERHANG * usual, _PAGE_EDGE) or top < extent[1]:
        return None
    around = (left - _TEXT_REACH * usual, top - _TEXT_REACH * usual, right, bottom + _TEXT_REACH * usual)
    near = [token for token in body if area(overlap(around, box_of(token))) and token.style.size < _TITLE_TYPE * usual]
    if not near:
        return None
    middle = top + min(_height(box), (ASCENT + DESCENT) * usual) / 2
    mark = _mark(near[0], box, middle + MID_LETTER * near[0].style.size)
    body.append(mark)  # the next line may be a bar too
    return mark


_CLEARANCE = 0.15  # of the font size, by which a mark is narrower than its bar so that it touches no word


def _mark(neighbour: PdfToken, box: Box, baseline: float) -> PdfToken:
    """A word in the type of its neighbour, with no characters of its own in the text page."""
    inset, shift = _CLEARANCE * neighbour.style.size, baseline - neighbour.baseline
    return replace(
        neighbour,
        text=REDACTION_BAR,
        x0=box[0] + inset,
        x1=box[2] - inset,
        top=neighbour.top + shift,
        bottom=neighbour.bottom + shift,
        baseline=baseline,
        layer="body",
        superscript=False,
        end=neighbour.start,
    )


def _position(mark: PdfToken, tokens: list[PdfToken]) -> int:
    """Where among the words it comes: beside the nearest on its line, or else after the last that is over it."""

    def places() -> Iterator[tuple[float, float, int]]:
        for index, token in enumerate(tokens):
            if token.layer in ("body", "deleted") and (drop := mark.baseline - token.baseline) > -_PLAY:
                aside = max(token.x0 - mark.x1, mark.x0 - token.x1, 0)
                if drop < _PLAY:
                    yield 0, aside, -index - (token.x0 < mark.x0)
                else:
                    yield 1 + bool(aside), round(drop), -index - 1

    return -min(places(), default=(0, 0, 0))[2]


_SCALE, _MAX_PIXELS = 2.0, 100_000  # pixels to the point, and in all: enough to show a stroke of white print
_EDGE = 0.2  # of a bar's height, where its corners may be round


def _is_black_all_over(box: Box, words: PageWords, annotations: bool) -> bool:
    inner = overlap(grow(box, -_EDGE * min(_height(box), box[2] - box[0], _TALLEST_PICTURE)), words.bounds)
    scale = fitting_scale(inner, _SCALE, _MAX_PIXELS)
    return max(draw(words.text.page, words.turn, inner, scale, annotations=annotations).data) < _BLACK
