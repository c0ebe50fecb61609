"""How a workbook shows a stored value, by its number format, font and fill; and a print header."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from dd_agents.extraction.formats.sheets.sheet import SetAside, Sheet, ShownCell
from dd_agents.extraction.number_format.codes import BUILT_IN, NumberFormat, compile_format
from dd_agents.extraction.number_format.digits import Shown, general
from dd_agents.extraction.runs import WHITE, Colour, Look, run_layer, run_text
from dd_agents.extraction.symbol_fonts import is_symbol_font

GENERAL, PLAIN = compile_format(None), Look()
BOOLEANS = ("FALSE", "TRUE")
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
UNKNOWN_FORMULA = "=…"

_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f]{2}[-+0-9A-Fa-f][0-9A-Fa-f]{3}|[0-9]+|P[-+][0-9]+|.)')
_PRINT_FIELDS = {"&P": "[page]", "&N": "[pages]", "&D": "[date]", "&T": "[time]", "&F": "[file]", "&Z": "[path]"}


class ErrorValue(str):
    """A cell's `#N/A` or the like, as against the same characters typed as text."""


Runs = list[tuple[str, Look | None]]
"""The pieces of a cell's text, each with its font, or None for the cell's own."""
CellValue = float | str | bool | Runs


@dataclass(frozen=True)
class CellStyle:
    format: NumberFormat = GENERAL
    look: Look = PLAIN

    @cached_property
    def looks(self) -> list[Look]:
        """One for each colour that its number format may give a value."""
        colours = {colour for *_, colour in self.format.colours} | {self.format.text_colour, None}
        return [_in_colour(self.look, colour) for colour in colours]

    @cached_property
    def is_plain(self) -> bool:
        """Whether its cells say just what their number format gives."""
        is_seen = all(run_layer(look) == "body" for look in self.looks)
        return is_seen and not self.look.superscript and not is_symbol_font(self.look.font)


class CellStyles(dict[int, CellStyle]):
    """The styles that a workbook's cells have used so far, by their index. One that the file lacks is plain."""

    def __init__(
        self,
        entries: Sequence[tuple[int, int, int]] = (),
        codes: Mapping[int, str] = {},
        fonts: Sequence[Look] = (),
        fills: Sequence[Colour | None] = (),
        date1904: bool = False,
    ) -> None:
        """An entry has the numbers of a style's format code, font and fill."""
        self._entries, self._codes, self.date1904 = entries, codes, date1904
        self.fonts, self._fills = dict(enumerate(fonts)), dict(enumerate(fills))

    def number_format(self, key: int) -> NumberFormat:
        return compile_format(self._codes.get(key, BUILT_IN.get(key)), self.date1904)

    def __missing__(self, index: int) -> CellStyle:
        code, font, fill = self._entries[index] if 0 <= index < len(self._entries) else (0, -1, -1)
        look = self.fonts.get(font, PLAIN)._replace(background=self._fills.get(fill, WHITE))
        self[index] = style = CellStyle(self.number_format(code), look)
        return style


def split_runs(text: str, starts: Iterable[tuple[int, int]], fonts: Mapping[int, Look]) -> Runs:
    """As xls and xlsb store runs: where each starts, in UTF-16 units, and the number of its font."""
    units = text.encode("utf-16-le", "surrogatepass")
    spans = pairwise([(0, -1), *starts, (len(units), -1)])
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), fonts.get(font))
        for (start, font), (end, _) in spans
    ]


def plain_value(value: CellValue) -> float | str | bool:
    return "".join(text for text, _ in value) if isinstance(value, list) else value


def put_value(sheet: Sheet, row: int, column: int, value: CellValue, style: CellStyle) -> None:
    if style.is_plain and not isinstance(value, list):
        text, exact = _formatted(value, style.format)
        if text:
            sheet.put(row, column, text)
            if exact:
                sheet.put_exact(row, column, exact)
            return
    sheet.put_shown((row, column), show(value, style))


def show(value: CellValue, style: CellStyle) -> ShownCell:
    """What a reader of the sheet sees of a value, and what is there but struck out or not to be seen."""
    format = style.format
    look = _in_colour(style.look, format.colour_of(value) if isinstance(value, float) else format.text_colour)
    if isinstance(value, list):
        runs = [(text, own._replace(background=look.background) if own else look) for text, own in value]
        shown = show_runs(runs)
        if not (format.text and shown.text):
            return shown
        whole = show(shown.text, CellStyle(format))
        return whole._replace(set_aside=whole.set_aside + shown.set_aside)
    text, exact = _formatted(value, format)
    if not text:  # its format blanks it out
        stored = _formatted(value, GENERAL)[0] if value else ""
        return ShownCell("", None, [SetAside("hidden", stored)] if stored else [])
    if look.superscript:  # people also raise a whole cell to make it small, so it counts only if it could be a mark
        look = look._replace(superscript=False, rise=math.inf)
    shown = show_runs([(text, look)])
    if isinstance(value, float) and shown.text != text and is_symbol_font(look.font):
        exact = general(value)
    return shown._replace(exact=exact) if shown.text else shown


def show_runs(runs: Iterable[tuple[str, Look]]) -> ShownCell:
    live = ""
    set_aside: list[SetAside] = []
    for layer, group in groupby(runs, lambda run: run_layer(run[1])):
        text = "".join(run_text(*run) for run in group)
        if layer == "body" or text.isspace():
            live += text.lstrip(" ") if set_aside and live.endswith(" ") else text
        elif text:
            set_aside.append(SetAside(layer, text.strip(), len(" ".join(f"{live}.".split())) - 1))
    return ShownCell(live.strip(), None, set_aside)


def _formatted(value: float | str | bool, format: NumberFormat) -> Shown:
    if isinstance(value, float):
        text, exact = format.number(value)
        return text.strip(), exact
    if not isinstance(value, str):
        return BOOLEANS[value], None
    text = value.strip()
    return format.text(text) if text and format.text and not isinstance(value, ErrorValue) else text, None


def _in_colour(look: Look, colour: Colour | None) -> Look:
    return look if colour is None else look._replace(colour=colour)


def put_print_text(sheet: Sheet, place: str, code: str) -> None:
    """A header or footer: its left, middle and right parts, without the codes for fonts."""
    meanings = {**_PRINT_FIELDS, "&&": "&", "&A": sheet.name or "", **dict.fromkeys(("&L", "&C", "&R"), "\0")}
    parts = _PRINT_CODE.sub(lambda match: meanings.get(match[0][:2], ""), code).split("\0")
    for part in filter(None, map(str.strip, parts)):
        sheet.put_furniture(place, part)
