"""How Excel's three file formats show a stored value, and a print header."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dd_agents.extraction.formats.sheets.sheet import Sheet, address
from dd_agents.extraction.number_format.codes import BUILT_IN, NumberFormat, compile_format
from dd_agents.extraction.number_format.digits import general

BOOLEANS = ("FALSE", "TRUE")
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
UNKNOWN_FORMULA = "=…"

_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f]{2}[-+0-9A-Fa-f][0-9A-Fa-f]{3}|[0-9]+|P[-+][0-9]+|.)')
_PRINT_FIELDS = {"&P": "[page]", "&N": "[pages]", "&D": "[date]", "&T": "[time]", "&F": "[file]", "&Z": "[path]"}


class CellStyle(NamedTuple):
    format: NumberFormat = compile_format(None)
    struck: bool = False


class CellStyles(dict[int, CellStyle]):
    """A workbook's styles, by the index that a cell gives. An index that the file does not define is plain."""

    def __init__(self, cells: Iterable[tuple[int, bool]], codes: Mapping[int, str], date1904: bool) -> None:
        """`cells` gives each style's number format, and whether its font is struck out."""
        formats = (
            CellStyle(compile_format(codes.get(key, BUILT_IN.get(key)), date1904), struck) for key, struck in cells
        )
        super().__init__(enumerate(formats))

    def __missing__(self, index: int) -> CellStyle:
        return CellStyle()


def put_value(sheet: Sheet, row: int, column: int, value: float | str, style: CellStyle) -> None:
    exact = None
    if isinstance(value, str):
        value = value.strip()
        text = style.format.text(value) if value and style.format.text else value
    else:
        text, exact = style.format.number(value)
    if value and not text:
        sheet.blanked[row, column] = value if isinstance(value, str) else general(value)
    elif text := text.strip():
        sheet.put(row, column, text)
        if exact:
            sheet.exact_values[address(row, column)] = exact
        if style.struck:
            sheet.struck.append((row, column))


def put_print_text(sheet: Sheet, place: str, code: str) -> None:
    """A header or footer: its left, middle and right parts, without the codes for fonts."""
    meanings = {**_PRINT_FIELDS, "&&": "&", "&A": sheet.name or "", **dict.fromkeys(("&L", "&C", "&R"), "\0")}
    parts = _PRINT_CODE.sub(lambda match: meanings.get(match[0][:2], ""), code).split("\0")
    for part in filter(None, map(str.strip, parts)):
        sheet.put_furniture(place, part)
