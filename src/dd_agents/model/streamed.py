"""A long sheet as a page that can be gone through from start to end, without ever being held."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace

from dd_agents.model.page import Page, Table
from dd_agents.model.pieces import SheetPiece

ReadPieces = Callable[[int, int], Iterator[SheetPiece]]
"""Gives the pieces whose first blocks are from one number to another."""
ANY_BLOCK = (0, 2**62)


class Streamed:
    """It stands for a list, but can only be iterated. `runs` gives its items afresh, a list at a time."""

    def __init__(self, runs: Callable[[], Iterable[list[Any]]]) -> None:
        self.runs = runs

    def __iter__(self) -> Iterator[Any]:
        return (item for run in self.runs() for item in run)


class StreamedDict(Streamed):
    """Its runs are dicts, and it stands for their union."""


class StreamedSheet(Page, kw_only=True, gc=False):
    """Its blocks, and the rows, row numbers and exact values of its grids, are `Streamed`."""

    shell: Page
    read: ReadPieces


def streamed(shell: Page, read: ReadPieces) -> Page:
    tables: dict[int, Table] = {}
    reach: dict[int, tuple[int, int]] = {}
    is_empty = True
    for piece in read(*ANY_BLOCK):
        is_empty = False
        for rows in piece.rows:
            table = tables.setdefault(rows.index, rows.table)
            if rows.table.row_numbers:
                reach[rows.index] = reach.get(rows.index, (piece.first_block,))[0], piece.first_block
                table.merged += rows.table.merged if rows.first else []
                table.exact_values = table.exact_values or rows.table.exact_values

    def field_of(index: int, name: str) -> Iterator[list[Any]]:
        return (
            getattr(rows.table, name) for piece in read(*reach[index]) for rows in piece.rows if rows.index == index
        )

    for index in reach:
        lists = {name: Streamed(partial(field_of, index, name)) for name in ("rows", "row_numbers")}
        if tables[index].exact_values:
            lists["exact_values"] = StreamedDict(partial(field_of, index, "exact_values"))
        tables[index] = replace(tables[index], **lists)
    blocks = Streamed(lambda: (piece.blocks for piece in read(*ANY_BLOCK)))
    page = replace(shell, blocks=blocks, tables=[tables[index] for index in sorted(tables)])
    return shell if is_empty else StreamedSheet(**asdict(page), shell=shell, read=read)
