"""The colours that a number format can name, which are those of Excel's standard palette."""

import re

from dd_agents.extraction.runs import Colour, hex_colour

_PALETTE = """
000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 800000 008000 000080 808000 800080 008080 C0C0C0 808080
9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF
00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696
003366 339966 003300 333300 993300 993366 333399 333333
"""
PALETTE = tuple(int(colour, 16) for colour in _PALETTE.split())

_NAMES = ("[black]", "[white]", "[red]", "[green]", "[blue]", "[yellow]", "[magenta]", "[cyan]")
_NUMBERED = re.compile(r"\[color ?([0-9]{1,2})\]")


def named_colour(token: str) -> Colour | None:
    """The colour of `[Red]` or `[Color10]`, or of the `[#FF0000]` that stands for an ods file's; else None."""
    token = token.lower()
    if token.startswith("[#"):
        return hex_colour(token[1:-1])
    if numbered := _NUMBERED.fullmatch(token):
        return PALETTE[(int(numbered[1]) - 1) % len(PALETTE)]
    return PALETTE[_NAMES.index(token)] if token in _NAMES else None
