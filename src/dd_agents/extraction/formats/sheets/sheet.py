"""A sheet as the readers fill it, and the addresses of its cells."""

import re
from collections.abc import Collection, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.overflow import PackedRows
from dd_agents.extraction.packages.damage import BAD_DATA
from dd_agents.extraction.reader import Picture
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Block, Layer, Table
from dd_agents.model.pieces import LONG_SHEET_CHARS

RowColumn = tuple[int, int]
"""Row and column, both from 1."""
Area = tuple[int, int, int, int]
"""Top, left, bottom and right, from 1 and inclusive."""

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
WHOLE_SHEET = (1, 1, MAX_ROWS, MAX_COLUMNS)

_MOST_LOOSE_CELLS = 1_000_000  # about 130 MB
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")
_LITERAL_LINK = re.compile(r'HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]')
_BUILT_LINK = re.compile(r'HYPERLINK\(\s*(?!"#)')


@cache
def column_letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    return (column_number(letters[:-1]) * 26 if letters[1:] else 0) + ord(letters[-1].upper()) - ord("A") + 1


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def parse_area(reference: str) -> Area | None:
    """The area that a reference such as `B2:D4` or `B2` names; None for anything else."""
    corners = _ADDRESS.findall(reference)
    if not corners:
        return None
    (left, top), (right, bottom) = corners[0], corners[-1]
    return int(top), column_number(left), int(bottom), column_number(right)


def link_of(formula: str) -> str:
    """Where a formula's HYPERLINK leads, or the formula itself if it builds that from other cells; else empty."""
    if literal := _LITERAL_LINK.search(formula):
        return literal[1].replace('""', '"')
    return f"={formula}" if _BUILT_LINK.search(formula) else ""


def area_size(area: Area) -> int:
    return (area[2] - area[0] + 1) * (area[3] - area[1] + 1)


def cells_in(area: Area, cells: Collection[RowColumn]) -> list[RowColumn]:
    """Those of `cells` that lie in the area, which may be a whole sheet."""
    top, left, bottom, right = area
    if area_size(area) > len(cells):
        return [cell for cell in cells if top <= cell[0] <= bottom and left <= cell[1] <= right]
    return [cell for cell in product(range(top, bottom + 1), range(left, right + 1)) if cell in cells]


class SetAside(NamedTuple):
    """Words of a cell that are struck out or cannot be seen."""

    layer: Layer
    text: str
    position: int = 0  # in what is left of the cell's text


class ShownCell(NamedTuple):
    text: str
    exact: str | None
    set_aside: list[SetAside]


@dataclass
class Sheet:
    name: str | None = None
    hidden: bool = False
    rows: MutableMapping[int, dict[int, str]] = field(default_factory=dict)  # the filled cells as displayed
    exact_values: MutableMapping[int, dict[str, str]] = field(default_factory=dict)  # by row and address
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    set_aside: dict[RowColumn, list[SetAside]] = field(default_factory=dict)
    undecided: list[RowColumn] = field(default_factory=list)  # a conditional format may make them read otherwise
    links: list[tuple[RowColumn | None, str]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    without_result: list[RowColumn] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # what is not in a cell: comments, text boxes, print headers
    tables: list[Table] = field(default_factory=list)  # those that `blocks` refer to
    pictures: list[Picture] = field(default_factory=list)  # their page and position are set later
    faults: list[ReadError] = field(default_factory=list)  # their reasons may hold "{pages}"

    def put(self, row: int, column: int, text: str) -> None:
        if text := text.strip():
            self.rows.setdefault(row, {})[column] = text

    def put_exact(self, row: int, column: int, value: str) -> None:
        self.exact_values.setdefault(row, {})[address(row, column)] = value

    def pack_if_long(self) -> None:
        """Call it between rows, when nothing holds on to `rows` or to one of them."""
        rows = self.rows
        if isinstance(rows, dict) and rows and len(rows) * len(rows[next(reversed(rows))]) > _MOST_LOOSE_CELLS:
            self.pack()

    def pack(self) -> None:
        self.rows, self.exact_values = PackedRows(self.rows), PackedRows(self.exact_values)

    def put_shown(self, cell: RowColumn, shown: ShownCell) -> None:
        """Fill a cell, in place of anything that it held."""
        row, column = cell
        if row in self.rows:
            self.rows.setdefault(row, {}).pop(column, None)
        if row in self.exact_values:
            self.exact_values.setdefault(row, {}).pop(address(*cell), None)
        self.set_aside.pop(cell, None)
        self.put(*cell, shown.text)
        if shown.exact:
            self.put_exact(*cell, shown.exact)
        if shown.set_aside:
            self.set_aside[cell] = shown.set_aside

    def put_text_box(self, cell: RowColumn | None, shown: ShownCell, layer: Layer = "body") -> None:
        place = address(*cell) if cell else None
        if shown.text:
            self.blocks.append(Block(shown.text, layer=layer, place=place))
        self.blocks += [
            Block(each.text, layer=each.layer, place=place, anchor=shown.text or None) for each in shown.set_aside
        ]

    def put_link(self, cell: RowColumn | None, target: str, tip: str = "") -> None:
        """Where a link leads, and the tip that pops up over it."""
        self.links += [(cell, text.strip()) for text in (target, tip) if text]

    def text_at(self, cell: RowColumn) -> str | None:
        return self.rows.get(cell[0], {}).get(cell[1])

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(max(first, 1), min(last, MAX_COLUMNS) + 1))

    def comment(self, cell: RowColumn, text: str, author: str | None = None, date: str | None = None) -> None:
        """Add a cell's comment. Call it once the cells are in, so that the comment is tied to its cell's text."""
        if text := text.strip():
            anchor = self.text_at(cell)
            self.blocks.append(
                Block(text, layer="comment", place=address(*cell), author=author or None, date=date, anchor=anchor)
            )

    def put_prompt(self, areas: str, text: str) -> None:
        """The note that pops up when a cell of `areas`, such as `B2:B9 D2`, is selected."""
        if text := text.strip():
            self.blocks.append(Block(text, layer="note", place=areas.partition(" ")[0] or None))

    def put_furniture(self, place: str, text: str) -> None:
        """Add a print header or footer once, though first, odd and even pages may each repeat it."""
        block = Block(text.strip(), layer="furniture", place=place)
        if block.text and block not in self.blocks:
            self.blocks.append(block)

    def put_control(self, cell: RowColumn | None, label: str, ticked: bool | None) -> None:
        box = "" if ticked is None else tick_box(ticked)
        if text := f"{box}{label}".strip():
            self.blocks.append(Block(text, layer="form", place=address(*cell) if cell else None))

    @contextmanager
    def reading(self, what: str, code: str = "unread_content") -> Iterator[None]:
        """Damage met inside the block costs only the rest of `what`."""
        try:
            yield
        except (ReadError, *BAD_DATA) as error:
            if isinstance(error, ReadError) and error.final:
                raise
            self.cannot_read(what, code)

    def cannot_read(self, what: str, code: str = "unread_content") -> None:
        self.faults.append(ReadError(f"{what} on {{pages}} could not be read", code))


def packed_if_many(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    """Packs long sheets that could each be held, once there are too many of them, as with a sheet for each month."""
    held = 0
    for sheet in sheets:
        if isinstance(sheet.rows, dict):
            held += sum(map(len, sheet.rows.values()))
            if held > _MOST_LOOSE_CELLS and _characters(sheet) > LONG_SHEET_CHARS:
                sheet.pack()
        yield sheet


def _characters(sheet: Sheet) -> int:
    return sum(map(len, chain.from_iterable(cells.values() for cells in sheet.rows.values())))
