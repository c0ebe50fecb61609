"""What belongs to a workbook as a whole: its defined names, and the stored cells that conditions refer to."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from dd_agents.config import limits
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.display import CellStyle, CellValue
from dd_agents.extraction.formats.sheets.formulas.syntax import SHEET, UnknownFormulaError, sheet_name
from dd_agents.extraction.formats.sheets.sheet import RowColumn
from dd_agents.model import Block, Page

StoredCell = tuple[int, int, CellValue, CellStyle]
"""Row, column, value and style."""

_SHEET = re.compile(SHEET)
_EXCELS_OWN = re.compile(r"_xl|Z_\w+\.wvu\.")  # the latter are custom views


class DefinedName(NamedTuple):
    name: str
    formula: str
    sheet: str | None = None  # the only one on which it holds
    comment: str = ""


class Book:
    def __init__(self, sheets: dict[str, Callable[[], Iterable[StoredCell]]], names: Iterable[DefinedName]) -> None:
        """`sheets` reads a sheet's cells again. Only a condition or a pivot table asks for that."""
        self._sheets = {name.casefold(): read for name, read in sheets.items()}
        self._formulas = {(each.name.casefold(), (each.sheet or "").casefold()): each.formula for each in names}
        self._cells: dict[str, dict[RowColumn, tuple[CellValue, CellStyle]]] = {}

    def cells(self, sheet: str) -> dict[RowColumn, tuple[CellValue, CellStyle]]:
        if sheet not in self._cells:
            if sheet.casefold() not in self._sheets:
                raise UnknownFormulaError
            stored = islice(self.stream(sheet), limits.MAX_CONDITIONAL_CELLS + 1)
            cells = {(row, column): (value, style) for row, column, value, style in stored}
            if len(cells) > limits.MAX_CONDITIONAL_CELLS:
                raise ReadError("the sheet has too many cells to work out conditions on", "limit_exceeded")
            self._cells[sheet] = cells
        return self._cells[sheet]

    def stream(self, sheet: str) -> Iterable[StoredCell]:
        return self._sheets.get(sheet.casefold(), list)()

    def let_go(self, sheet: str) -> None:
        self._cells.pop(sheet, None)

    def formula_of(self, name: str, sheet: str) -> str:
        """What a name stands for on this sheet; empty if it is not defined."""
        return self._formulas.get((name.casefold(), sheet.casefold())) or self._formulas.get((name.casefold(), ""), "")


def put_names(pages: list[Page], names: Iterable[DefinedName]) -> None:
    """List each name on the sheet that it belongs or refers to, or else on the first that is not hidden.

    Left out are Excel's own, such as the print area, and those that no longer refer to anything.
    """
    by_label = {page.label: page for page in pages}
    first = next((page for page in pages if not page.hidden), pages[0])
    for name, formula, sheet, comment in names:
        if formula and not _EXCELS_OWN.match(name) and "#REF!" not in formula:
            referred_to = _SHEET.search(formula)
            page = by_label.get(sheet or (referred_to and sheet_name(referred_to)), first)
            text = f"{name} = {formula}\n{comment}".strip()
            page.blocks.append(Block(text, layer="unprinted", place="defined name"))
