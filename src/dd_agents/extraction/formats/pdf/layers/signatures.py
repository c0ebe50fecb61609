"""Signatures that are drawn or pasted onto a typed page, whose text alone would show a blank line."""

from dd_agents.extraction.formats.pdf.layers.ink import is_signature
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Box, enclose
from dd_agents.model.geometry import area, grow, overlap
from dd_agents.model.placeholders import SIGNATURE

_SMALLEST = (25, 8)  # points across and down: a bullet, a tick or a rule is smaller
_SAME_HAND = 6  # points between the strokes of one signature
_MOST_SHAPES = 200  # with more, the page is a drawing


def signature_blocks(words: PageWords, drawing: Drawing, annotated: list[Box]) -> list[Block]:
    """A mark for each picture or piece of pen work that stands where the page asks for a signature."""
    shapes = [*annotated, *(shape.box for shape in (*drawing.pictures, *drawing.art))]
    shapes += [enclose((x, y, x, y) for x, y in stroke) for stroke in drawing.strokes if stroke]
    hands: list[Box] = []
    for box in shapes if len(shapes) <= _MOST_SHAPES else ():
        touching = [hand for hand in hands if area(overlap(grow(hand, _SAME_HAND), grow(box, _SAME_HAND)))]
        hands = [*(hand for hand in hands if hand not in touching), enclose([box, *touching])]
    large = (box for box in hands if box[2] - box[0] >= _SMALLEST[0] and box[3] - box[1] >= _SMALLEST[1])
    return [Block(SIGNATURE, layer="form", box=box) for box in large if is_signature(box, words)]
