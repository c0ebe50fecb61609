"""The ways in which Excel names a colour: outright, by its place in a palette, or as a tint of a theme's."""

import colorsys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.number_format.colours import PALETTE
from dd_agents.extraction.packages.zip_package import Element, Package
from dd_agents.extraction.runs import BLACK, WHITE, Colour, hex_colour

STANDARD_PALETTE = (*PALETTE[:8], *PALETTE)  # the first eight are there twice
# The colours of the window. Excel's automatic text is black even on black.
AUTOMATIC = 0x40
_SYSTEM = {AUTOMATIC: BLACK, 0x41: WHITE, 0x7FFF: BLACK}
_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")


class Colours(NamedTuple):
    """Those of one workbook. A colour that it does not define is None."""

    palette: Sequence[Colour | None] = STANDARD_PALETTE
    theme: Sequence[Colour | None] = (WHITE, BLACK)

    def indexed(self, index: int, tint: float = 0) -> Colour | None:
        return tinted(
            self.palette[index] if 0 <= index < min(len(self.palette), AUTOMATIC) else _SYSTEM.get(index), tint
        )

    def of_theme(self, index: int, tint: float) -> Colour | None:
        return tinted(self.theme[index], tint) if 0 <= index < len(self.theme) else None


def package_colours(package: Package) -> Colours:
    """With the theme of an xlsx or xlsb file. A damaged theme costs only its colours."""
    with suppress(ReadError):
        for part in package.related(package.main_part(), "theme"):
            return Colours(theme=_theme_colours(package.xml(part)))
    return Colours()


def _theme_colours(theme: Element) -> list[Colour | None]:
    found = (theme.find(f"{{*}}themeElements/{{*}}clrScheme/{{*}}{name}/*") for name in _THEME_ORDER)
    return [None if each is None else hex_colour(each.get("lastClr") or each.get("val")) for each in found]


def tinted(colour: Colour | None, tint: float) -> Colour | None:
    """Darker, to black at -1, or lighter, to white at 1."""
    if colour is None or not 0 < abs(tint) <= 1:
        return colour
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour.to_bytes(3)))
    light += tint * (light if tint < 0 else 1 - light)
    return int.from_bytes(bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation)))
