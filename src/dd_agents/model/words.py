"""What layout works on. Native text and OCR both arrive in this form."""

from msgspec import Struct

from dd_agents.model import Layer


class Word(Struct, gc=False):
    """A word on an upright page, measured in points from the top left."""

    text: str  # in logical order; a hyphen at a line end is a plain "-"
    x0: float
    top: float  # top and bottom span the line's height (ascent to descent), not the word's ink
    x1: float
    bottom: float
    bold: bool = False
    layer: Layer = "body"  # the reader sets what only it can see: watermarks, struck-out and invisible words
    superscript: bool = False
    confidence: float | None = None  # OCR only, from 0 to 1
    doubtful: bool = False
    method: str | None = None  # set for OCR words within a native page
    heading: int = 0  # the heading level that the file's own tags give it
    turned: bool = False  # it runs up, down or aslant; such words are read in the order in which they are given
    inserted: bool = False  # a redline shows it as new


class Rule(Struct, gc=False):
    """A horizontal or vertical ruling line, or a whole shaded rectangle, in the same space as the words."""

    x0: float
    top: float
    x1: float
    bottom: float
    shade: int | None = None  # the colour of a shaded rectangle, as 0xRRGGBB; None for a line
    colour: int | None = None  # of a line that is a thin filled rectangle, which may be only a sliver of shading
