"""The cells that `xlsx_cells` scans, as the values and text of a sheet."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from dd_agents.extraction.formats.sheets.book import StoredCell
from dd_agents.extraction.formats.sheets.display import (
    UNKNOWN_FORMULA,
    CellStyle,
    CellValue,
    ErrorValue,
    Runs,
    put_value,
)
from dd_agents.extraction.formats.sheets.overflow import SharedStrings
from dd_agents.extraction.formats.sheets.sheet import (
    RowColumn,
    Sheet,
    ShownCell,
    column_number,
    link_of,
)
from dd_agents.extraction.formats.sheets.xlsx_cells import (
    RawCell,
    unescape,
)
from dd_agents.extraction.formats.sheets.xlsx_styles import XlsxStyles
from dd_agents.extraction.number_format.digits import Shown, show_general

_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")
_STRING, _INLINE, _GENERAL, _NUMBER, _OTHER = range(5)
_KINDS = {"s": _STRING, "str": _INLINE, "inlineStr": _INLINE, "n": _NUMBER}


class Workbook(NamedTuple):
    strings: SharedStrings
    rich: dict[int, Runs]  # strings with fonts of their own, by their index
    styles: XlsxStyles
    epoch: datetime
    recalculates: bool  # its writer asks Excel to calculate everything on opening it


class Filler:
    """Puts scanned cells into a sheet."""

    def __init__(self, sheet: Sheet, workbook: Workbook, inline: dict[RowColumn, Runs]) -> None:
        self._sheet = sheet
        self._inline = inline
        self._workbook = workbook
        self._columns: dict[str, int] = {}
        # By a cell's attributes: what `fill` needs, and what `_put` needs.
        self._kinds: dict[str, tuple[int, Callable[[float], Shown]]] = {}
        self._descriptions: dict[str, tuple[CellStyle, dict[str, str]]] = {}
        # Programs that cannot calculate save 0 for every formula. These are the formulas so far, while that holds.
        self._zeros: dict[RowColumn, str] | None = {} if workbook.recalculates else None

    def fill(self, cells: list[RawCell]) -> None:
        """Put a batch of cells into the sheet.

        This loop is most of the time that a large sheet takes, so strings and numbers are done in place.
        """
        rows, exact_values = self._sheet.rows, self._sheet.exact_values
        strings, kinds, columns = self._workbook.strings, self._kinds, self._columns
        current = ""
        for letters, digits, attributes, formula, value in cells:
            if digits != current:
                current, number = digits, int(digits)
                row = rows.setdefault(number, {})
            try:
                kind, show = kinds[attributes]
                if formula and (self._zeros is not None or "HYPERLINK" in formula):
                    text = ""
                elif kind == _STRING:
                    text = strings[int(value)]
                elif (
                    kind == _GENERAL and len(value) < 16 and value[-1] != "0" and "E" not in value and "e" not in value
                ):
                    text = value  # it is written just as it is displayed
                elif kind == _INLINE:
                    text = unescape(value)
                elif kind == _OTHER:
                    text = ""
                else:
                    text, exact = show(float(value))
                    if exact and text:
                        exact_values.setdefault(number, {})[letters + digits] = exact
                if text:
                    row[columns[letters]] = text
                    continue
            except (KeyError, ValueError, IndexError):  # the first cell of its style or column, or an odd one
                pass
            self._put(letters, digits, attributes, formula, value)

    def stored(self, cells: list[RawCell]) -> Iterator[StoredCell]:
        """The values themselves, for conditional formats to test."""
        for letters, digits, attributes, _, raw in cells:
            style, values = self._describe(attributes)
            place = int(digits), column_number(letters)
            yield *place, self._inline.get(place) or self._value(values.get("t", "n"), unescape(raw)), style

    def finish(self) -> None:
        for place, formula in (self._zeros or {}).items():
            self._put_formula(place, formula)

    def _describe(self, attributes: str) -> tuple[CellStyle, dict[str, str]]:
        if attributes not in self._descriptions:
            values = dict(_ATTRIBUTE.findall(attributes))
            style = self._workbook.styles.cells[int(values.get("s") or 0)]
            kind = _KINDS.get(values.get("t", "n"), _OTHER)
            if not style.is_plain or (kind != _NUMBER and style.format.text):
                kind = _OTHER
            elif kind == _NUMBER and style.format.number is show_general:
                kind = _GENERAL
            self._kinds[attributes] = kind, style.format.number
            self._descriptions[attributes] = style, values
        return self._descriptions[attributes]

    def _put(self, letters: str, digits: str, attributes: str, formula: str, raw: str) -> None:
        style, values = self._describe(attributes)
        self._columns[letters] = column_number(letters)
        kind, place, text = values.get("t", "n"), (int(digits), self._columns[letters]), unescape(raw)
        if formula and not text and kind not in ("str", "inlineStr"):
            self._put_formula(place, formula)
            return
        if formula and self._zeros is not None:
            if text == "0" and kind == "n":
                self._zeros[place] = formula
            else:
                self._zeros = None
        if "HYPERLINK" in formula:
            self._sheet.put_link(place, link_of(_source(formula)))
        if kind == "e" and "vm" in values and text == "#VALUE!":
            self._sheet.cannot_read("a picture or linked record inside a cell")
        if text or place in self._inline:
            put_value(self._sheet, *place, self._inline.get(place) or self._value(kind, text), style)

    def _value(self, kind: str, text: str) -> CellValue:
        if kind == "e":
            return ErrorValue(text)
        if kind == "b":
            return text.lower() in ("1", "true")
        if kind == "s":
            if text.isdecimal() and int(text) < len(self._workbook.strings):
                return self._workbook.rich.get(int(text)) or self._workbook.strings[int(text)]
            self._sheet.cannot_read("the text of some cells", "damaged_page")
            return ""
        try:
            if kind == "d":
                return (datetime.fromisoformat(text).replace(tzinfo=None) - self._workbook.epoch) / timedelta(days=1)
            return float(text) if kind == "n" else text
        except ValueError:
            return text

    def _put_formula(self, place: RowColumn, formula: str) -> None:
        self._sheet.without_result.append(place)
        source = _source(formula)
        self._sheet.put_shown(place, ShownCell(f"={source}" if source else UNKNOWN_FORMULA, None, []))


def _source(formula: str) -> str:
    """The text of a formula's element."""
    return unescape(formula.partition(">")[2].partition("<")[0]).removeprefix("=")
