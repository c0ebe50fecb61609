"""Any page's Markdown and rows from some point on. Of a long sheet, only the pieces that one reply needs are read."""

from itertools import islice
from typing import NamedTuple

from dd_agents.exports.markdown import page_markdown, piece_markdown
from dd_agents.model import Gap, Page
from dd_agents.model.pieces import SheetPiece, join
from dd_agents.store import pieces
from dd_agents.store.pieces import PieceNote
from dd_agents.store.reader import Store
from dd_agents.tools.budget import REPLY_BYTES

_PIECES_A_REPLY = 2  # since it may start in the last row of the first


class PageTable(NamedTuple):
    page: Page  # perhaps a shell
    number: int  # on the page, from 0
    row_count: int


class TableSlice(NamedTuple):
    """`page.tables[table]` is the table, but for so many rows above, and perhaps some below."""

    whole: PageTable
    page: Page
    table: int
    above: int


class PageSlices:
    def __init__(self, store: Store, content_id: int | None) -> None:
        self._store, self._content_id = store, content_id
        self._notes: dict[int, list[PieceNote]] = {}
        for note in store.piece_notes(content_id):
            self._notes.setdefault(note.key.number, []).append(note)

    def markdown(self, page: Page, gaps: list[Gap], offset: int) -> str:
        """To the page's end, or to beyond what a reply holds."""
        text = page_markdown(page, gaps)
        position, text = len(text), text[offset:]
        for note in self._notes.get(page.number, ()):
            if len(text) > REPLY_BYTES:
                break
            if position + note.markdown_chars > offset:
                for piece in self._read(page, [note]):
                    text += piece_markdown(page, piece)[max(0, offset - position) :]
            position += note.markdown_chars
        return text

    def tables(self, page: Page) -> list[PageTable]:
        counts = {index: len(table.rows) for index, table in enumerate(page.tables)}
        counts |= {span.table: span.stop for note in self._notes.get(page.number, ()) for span in note.rows}
        return [PageTable(page, index, counts[index]) for index in sorted(counts)]

    def rows_from(self, table: PageTable, first: int) -> TableSlice:
        if table.page.number not in self._notes:
            return TableSlice(table, table.page, table.number, 0)
        spans = ((note, span) for note in self._notes[table.page.number] for span in note.rows)
        later = ((note, span) for note, span in spans if span.table == table.number and span.stop > first)
        taken = list(islice(later, _PIECES_A_REPLY))
        page = join(table.page, self._read(table.page, [note for note, _ in taken]))
        return TableSlice(table, page, page.table_numbers.index(table.number), taken[0][1].first)

    def _read(self, page: Page, notes: list[PieceNote]) -> list[SheetPiece]:
        blocks = [note.key.first_block for note in notes]
        return pieces.read_holding(self._store.connection, self._content_id, page.number, blocks)
