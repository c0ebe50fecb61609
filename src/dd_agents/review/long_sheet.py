"""A long sheet, of which each stored piece is a part. A cell's comments are stored last, and are shown with its row."""

import sys
from bisect import bisect_right
from functools import cache, cached_property
from itertools import islice

from msgspec.structs import replace

from dd_agents.model import Page
from dd_agents.model.pieces import PartOfSheet, block_number
from dd_agents.review.sheets import column_headings, row_of, row_of_note
from dd_agents.review.text_pane import PaneTable, TextPane
from dd_agents.search.sieve import pieces_nearest, pieces_past_filters, pieces_that_may_hold
from dd_agents.store.pieces import PieceNote
from dd_agents.store.reader import Store


class LongSheet:
    """Parts count from 1."""

    def __init__(self, store: Store, content_id: int | None, shell: Page, pieces: list[PieceNote]) -> None:
        self._store, self._content_id, self._shell, self._pieces = store, content_id, shell, pieces
        self._starts = [piece.key.first_block for piece in pieces]
        self._last_with_rows = max(
            (part for part, piece in enumerate(pieces, 1) if any(span.first for span in piece.rows)), default=1
        )
        self._first_row = cache(self._read_first_row)

    def parts_with(self, blocks: list[int], cell: str, text: str) -> list[int]:
        """Those that show these blocks or that cell. Failing both, the likeliest for the text."""
        rows = [self._notes[block] for block in blocks if block in self._notes] + [row_of(cell)]
        parts = [bisect_right(self._starts, block) for block in blocks if block not in self._notes]
        parts += [self._part_of_row(row) for row in rows if row is not None]
        if text and not parts:
            commented = [block for block in self._tail.blocks if text in block.text and row_of_note(block)]
            parts = [self._part_of_row(row_of_note(one) or 0) for one in commented[:1]] or self._likeliest(text)
        return list(dict.fromkeys(parts))

    def page(self, part: int) -> Page:
        """The piece's rows, with the notes on them and no others."""
        own = range(self._starts[part - 1], self._starts[part] if part < len(self._starts) else sys.maxsize)
        first = self._first_row(part) if part > 1 else 0
        notes = {block for block, row in self._notes.items() if first <= row < self._first_row(part + 1)}
        page = self._read([own.start, *notes])
        assert isinstance(page, PartOfSheet)
        kept = [
            (number, block)
            for number, block in zip(page.block_numbers, page.blocks, strict=True)
            if number in notes or (number in own and number not in self._notes)
        ]
        return replace(page, blocks=[block for _, block in kept], block_numbers=[number for number, _ in kept])

    def framed(self, pane: TextPane, part: int, highlighted: list[int]) -> TextPane:
        """The pane of one part, with what only the whole sheet knows."""
        top = self._read([0]).tables[:1]
        headings = {tuple(table.column_letters): column_headings(table) for table in top}
        items = [
            item._replace(headings=headings.get(tuple(item.table.column_letters), []))
            if isinstance(item, PaneTable)
            else item
            for item in pane.items
        ]
        cells = (block.place or "" for block in self._tail.blocks if block.layer == "comment" and row_of_note(block))
        return TextPane(items, pane.blocks, part, len(self), sorted(highlighted), list(dict.fromkeys(cells)))

    def __len__(self) -> int:
        return len(self._starts)

    def _read(self, blocks: list[int]) -> Page:
        return self._store.with_blocks(self._content_id, self._shell, blocks)

    @cached_property
    def _tail(self) -> Page:
        return self._read(self._starts[self._last_with_rows - 1 :])

    @cached_property
    def _notes(self) -> dict[int, int]:
        """The row of each block that belongs to a cell."""
        rows = {block_number(self._tail, index): row_of_note(block) for index, block in enumerate(self._tail.blocks)}
        return {block: row for block, row in rows.items() if row is not None}

    def _read_first_row(self, part: int) -> int:
        tables = self._read([self._starts[part - 1]]).tables if part <= self._last_with_rows else []
        return next((table.row_numbers[0] for table in tables if table.row_numbers), sys.maxsize)

    def _part_of_row(self, row: int) -> int:
        return max(bisect_right(range(1, self._last_with_rows + 1), row, key=self._first_row), 1)

    def _likeliest(self, text: str) -> list[int]:
        connection, number = self._store.connection, self._shell.number
        possible = pieces_past_filters(connection, self._content_id, self._store.piece_notes(self._content_id), text)
        holding = pieces_that_may_hold(
            connection, self._content_id, (key for key in possible if key.number == number), text
        )
        keys = list(islice(holding, 1)) or pieces_nearest(connection, self._pieces, text)[:1]
        return [bisect_right(self._starts, key.first_block) for key in keys]
