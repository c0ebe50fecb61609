"""The page of a sheet whose rows come one by one, and are too many to hold."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from dd_agents.extraction.formats.sheets import pages
from dd_agents.extraction.formats.sheets.sheet import Sheet
from dd_agents.extraction.reader import MoreRows, Reading
from dd_agents.model import Page
from dd_agents.model.pieces import SheetPiece, cut

_BLOCKS_AT_ONCE = 100
_SCATTERED_ROWS_AT_ONCE = 10_000


def long_reading(rows: Iterator[tuple[int, dict[int, str]]], columns: list[int] | None, method: str) -> Reading:
    """A sheet of plain cells, from its filled rows. With its `columns`, it is one table however many the rows are."""
    count = _BLOCKS_AT_ONCE * max(1, pages.BLOCK_CELLS // len(columns)) if columns else _SCATTERED_ROWS_AT_ONCE

    def next_page() -> Page:
        return pages.page_of(Sheet(rows=dict(islice(rows, count))), 1, method, columns)[0]

    def rest(tables: int) -> Iterator[SheetPiece]:
        above = count
        while (page := next_page()).blocks:
            shifts = (0, above) if columns else (tables, 0)
            yield from (_shifted(piece, *shifts) for piece in cut(page))
            tables, above = tables + len(page.tables), above + count

    first = next_page()
    return Reading(pages=[first], more_rows={1: MoreRows(len(first.blocks), rest(len(first.tables)))})


def _shifted(piece: SheetPiece, tables: int, rows: int) -> SheetPiece:
    return SheetPiece(
        piece.first_block,
        [replace(one, table=(one.table or 0) + tables, first_row=one.first_row + rows) for one in piece.blocks],
        [replace(one, index=one.index + tables, first=one.first + rows) for one in piece.rows],
    )
