"""A long sheet in pieces, so that nobody need hold all of it. Joined, they are the one page that users see."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from string import ascii_uppercase

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dd_agents.model.page import Block, Page, Table

LONG_SHEET_CHARS = 500_000  # a shorter one loads in a few milliseconds
PIECE_CHARS = 50_000  # more than the longest quote, so a piece and its two neighbours hold any that touches it


class Rows(Struct, array_like=True, gc=False):
    """Some rows of one of the sheet's tables. Merges count their rows from the top of the whole table."""

    index: int  # of the table on the page
    first: int
    table: Table


class SheetPiece(Struct, array_like=True, gc=False):
    """A run of a sheet's blocks, just as the whole page has them, with the rows that they show."""

    first_block: int
    blocks: list[Block]
    rows: list[Rows]


class PartOfSheet(Page, kw_only=True, gc=False):
    """A page made of only some of a sheet's pieces. These lists give each thing's number in the whole sheet."""

    block_numbers: list[int]
    table_numbers: list[int]


decode_piece = msgspec.msgpack.Decoder(SheetPiece).decode


def block_number(page: Page, index: int) -> int:
    """The number by which `page.blocks[index]` is known on the whole page."""
    return page.block_numbers[index] if isinstance(page, PartOfSheet) else index


def block_index(page: Page, number: int) -> int:
    """The reverse of `block_number`, for a block that the page has."""
    return bisect_right(page.block_numbers, number) - 1 if isinstance(page, PartOfSheet) else number


def is_long_sheet(page: Page) -> bool:
    return page.kind == "sheet" and sum(len(block.text) for block in page.blocks) > LONG_SHEET_CHARS


def shell_of(page: Page) -> Page:
    """What is left of a sheet once its pieces are taken out."""
    return replace(page, blocks=[], tables=[])


def may_be_shell(page: Page) -> bool:
    return page.kind == "sheet" and not page.blocks


def cut(page: Page, at: int = 0) -> Iterator[SheetPiece]:
    """One of the pieces starts with the block `at`."""
    shown = {block.table for block in page.blocks}
    unshown = [Rows(index, 0, table) for index, table in enumerate(page.tables) if index not in shown]
    details = [TableCutter(table) for table in page.tables]
    first_block = 0
    for blocks in chain(runs_of(page.blocks[:at]), runs_of(page.blocks[at:])):
        by_table = groupby(blocks, lambda block: block.table)
        rows = [details[index].rows_of(index, list(own)) for index, own in by_table if index is not None]
        yield SheetPiece(first_block, blocks, rows if first_block else unshown + rows)
        first_block += len(blocks)


def runs_of(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """The blocks of each piece."""
    run: list[Block] = []
    size = 0
    for block in blocks:
        run.append(block)
        if (size := size + len(block.text)) >= PIECE_CHARS:
            yield run
            run, size = [], 0
    if run:
        yield run


class TableCutter:
    """Gives the rows that some of a table's blocks show, with their merges and exact values."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._merged = sorted(table.merged, key=lambda merge: merge.row)
        self._cells = sorted(table.exact_values, key=_row_of)

    def rows_of(self, index: int, blocks: list[Block]) -> Rows:
        table = self._table
        if not table.row_numbers:  # that of a chart or a picture, which is small
            return Rows(index, 0, table)
        first, stop = blocks[0].first_row, blocks[-1].first_row + blocks[-1].text.count("\n") + 1
        low, high = (bisect_right(self._merged, row - 1, key=lambda merge: merge.row) for row in (first, stop))
        # A row that shows nothing may still have an exact value, which goes with the rows before it.
        start, end = (self._cells_above(row) for row in (first, stop))
        own = replace(
            table,
            rows=table.rows[first:stop],
            row_numbers=table.row_numbers[first:stop],
            merged=self._merged[low:high],
            exact_values={cell: table.exact_values[cell] for cell in self._cells[start:end]},
        )
        return Rows(index, first, own)

    def _cells_above(self, row: int) -> int:
        numbers = self._table.row_numbers
        if row == len(numbers):
            return len(self._cells)
        return bisect_right(self._cells, numbers[row] - 1, key=_row_of) if row else 0


def _row_of(cell: str) -> int:
    return int(cell.lstrip(ascii_uppercase))


def join(shell: Page, pieces: Iterable[SheetPiece]) -> PartOfSheet:
    """Some or all of a sheet's pieces, in their order, as one page whose tables have only their rows."""
    blocks: list[Block] = []
    numbers: list[int] = []
    tables: dict[int, Table] = {}
    for piece in pieces:
        shifts = {}
        for rows in piece.rows:
            own = rows.table
            if not own.row_numbers:
                tables[rows.index], shifts[rows.index] = own, 0
                continue
            table = tables.setdefault(rows.index, replace(own, rows=[], row_numbers=[], merged=[], exact_values={}))
            shift = shifts[rows.index] = len(table.rows) - rows.first
            table.rows += own.rows
            table.row_numbers += own.row_numbers
            table.merged += [replace(merge, row=merge.row + shift) for merge in own.merged]
            table.exact_values |= own.exact_values
        blocks += [
            replace(block, first_row=block.first_row + (0 if block.table is None else shifts[block.table]))
            for block in piece.blocks
        ]
        numbers += range(piece.first_block, piece.first_block + len(piece.blocks))
    places = {number: index for index, number in enumerate(sorted(tables))}
    for block in blocks:
        block.table = None if block.table is None else places[block.table]
    filled = replace(shell, blocks=blocks, tables=[tables[number] for number in places])
    return PartOfSheet(**asdict(filled), block_numbers=numbers, table_numbers=list(places))


def whole(shell: Page, pieces: Iterable[SheetPiece]) -> Page:
    joined = join(shell, pieces)
    return replace(shell, blocks=joined.blocks, tables=joined.tables)
