"""What formatting means, decided once for every format.

A run is a stretch of text that is formatted alike. A reader works out how the run looks, whether that is set directly,
by a style or by CSS, and says so in a `Look`. `run_text` then gives its characters, and `run_layer` its layer.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from dd_agents.extraction.symbol_fonts import is_symbol_font, symbol_text
from dd_agents.model.superscripts import raised_run

Colour = int
"""0xRRGGBB."""

WHITE, BLACK = 0xFFFFFF, 0x000000

_UNREADABLE_POINTS = 2.0  # print of this size or less is a row of dots
_SAME_COLOUR = 10  # of 255, in each of red, green and blue; the palest grey that Office offers is 13 from white
_USUAL_POINTS = 11.0
_LEAST_RISE = 0.15  # of the type size; less only lines a run up with its neighbours
_MARK = re.compile(r"\W*\d{1,3}\W*|\W*\d{1,2}(?:\W+\d{1,2})+\W*")  # `3`, `(12)` or `1, 2`, but not `1,500`


class Revision(NamedTuple):
    """A tracked change that nobody has accepted yet."""

    author: str | None = None
    date: str | None = None


class Look(NamedTuple):
    """A run's resolved properties. A reader leaves at its default what it does not know."""

    font: str = ""
    size: float | None = None  # in points
    superscript: bool = False
    rise: float = 0.0  # in points above the rest of its line, by a shift that is not called superscript
    struck: bool = False
    hidden: bool = False  # the format's own switch, or anything else that keeps it from being drawn
    colour: Colour | None = None  # None is automatic, which always stands out
    background: Colour | None = None  # None wherever a picture, a shape or an unknown fill may lie behind the text
    inserted: Revision | None = None
    deleted: Revision | None = None


def run_text(text: str, look: Look) -> str:
    """The characters that the run prints: `≤` for Symbol's `£`, and a raised `1` as `¹`."""
    if look.font:
        text = symbol_text(look.font, text)
    # Any text may be shifted to line it up, so a shift counts only for what could be a note's mark.
    is_shifted = look.rise >= _LEAST_RISE * (look.size or _USUAL_POINTS) and _MARK.fullmatch(text)
    return raised_run(text) if look.superscript or is_shifted else text


def run_layer(look: Look) -> Literal["body", "hidden", "deleted"]:
    """`body` means the layer of the text around the run. An insertion stays there, and its block lists it."""
    if look.deleted or look.struck:
        return "deleted"
    is_tiny = look.size is not None and look.size <= _UNREADABLE_POINTS
    return "hidden" if look.hidden or is_tiny or _blends_in(look.colour, look.background) else "body"


@lru_cache(maxsize=4096)
def is_notable(look: Look) -> bool:
    """Whether a run with these properties may be other than ordinary text. Most runs need not be resolved at all."""
    is_marked = look.superscript or look.rise > 0 or look.inserted is not None or is_symbol_font(look.font)
    return is_marked or look.background not in (None, WHITE) or run_layer(look._replace(background=WHITE)) != "body"


def hex_colour(text: str | None) -> Colour | None:
    """From `RRGGBB`, `#RRGGBB` or Excel's `AARRGGBB`. Anything else, such as `auto`, is None."""
    match = re.fullmatch(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", text or "", re.I)
    return int(match[1], 16) if match else None


def colour_from_bgr(packed: int) -> Colour:
    """From the form in which Windows programs save a colour, whose lowest byte is the red."""
    return int.from_bytes((packed & 0xFFFFFF).to_bytes(3, "little"), "big")


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None:
        return False
    return all(abs((colour >> bits & 0xFF) - (background >> bits & 0xFF)) <= _SAME_COLOUR for bits in (0, 8, 16))
