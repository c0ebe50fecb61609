"""Tick boxes that are only drawn, as a word processor's are, and those of a flattened form."""

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap

_LABEL_REACH = 30  # points from a box to the words on either side that may be its label
_CLEARANCE = 1  # point by which a sign is narrower than its box on each side, so that it never touches its label
_WHITE = 0xFFFFFF
_MOST_SQUARES = 200  # more are the points of a chart


def spell_out(words: PageWords, drawing: Drawing) -> None:
    """Put a ☒ or a ☐ beside each box's label. Where no box is ticked, they may be a chart's key, and tell nothing."""
    if not drawing.art or not 0 < len(drawing.squares) <= _MOST_SQUARES:
        return
    marks = [shape.box for shape in drawing.art if shape.alpha and shape.colour != _WHITE]
    ticked = {square for square in drawing.squares if any(_is_tick(mark, square) for mark in marks)}
    if not ticked:
        return
    nearby = Nearby(token for token in words.tokens if token.layer == "body" and not token.turned)
    signs: dict[int, list[PdfToken]] = {}
    for square in sorted(drawing.squares):
        x0, top, x1, bottom = square
        near = nearby.under((x0 - _LABEL_REACH, top, x1 + _LABEL_REACH, bottom))
        if not near or any(holds_centre(square, token) for token in near):
            continue
        if square in ticked or _is_empty(square, words, drawing):
            label = min(near, key=lambda token: (token.x0 < x0, abs(token.x0 - x0)))
            inner = grow(square, -_CLEARANCE)
            sign = replace(label, text="☒" if square in ticked else "☐", x0=inner[0], x1=inner[2], superscript=False)
            signs.setdefault(id(label), []).append(sign)
    tokens: list[PdfToken] = []
    for token in words.tokens:
        tokens += sorted((token, *signs.get(id(token), ())), key=box_of)
    words.tokens = tokens


_TICK_FILLS = 0.15  # of the box's area: less is a speck
_TICK_INSIDE = 0.4  # of the mark's area: a tick may overshoot its box, but larger artwork only passes over it


def _is_tick(mark: Box, square: Box) -> bool:
    inside = area(overlap(mark, square))
    return inside > _TICK_FILLS * area(square) and inside > _TICK_INSIDE * area(mark)


def _is_empty(square: Box, words: PageWords, drawing: Drawing) -> bool:
    """Whether a box is surely empty: no annotation, picture or blot may be ticking it."""
    blots = (shape.box for shape in (*drawing.pictures, *drawing.fills) if shape.colour != _WHITE)
    return not words.text.page.annotation_count and not any(_is_tick(box, square) for box in blots)
