"""Lay out what was read of a page, and place it on the page as a viewer shows it."""

from collections.abc import Sequence

from dd_agents.config.settings import Settings
from dd_agents.extraction import scans
from dd_agents.extraction.formats.pdf.page import PageContent
from dd_agents.extraction.layout.page import lay_out
from dd_agents.model import Block, Box, Page, Table
from dd_agents.model.geometry import Frame
from dd_agents.model.words import Rule, Word

METHOD = "pdfium"
LaidOut = tuple[list[Block], list[Table]]


def native_page(content: PageContent, settings: Settings) -> Page:
    """The page as its own text gives it, without OCR."""
    words, frame = content.readable, content.words.frame
    laid = lay_out(words, content.drawing.rules, frame.width, frame.height, tables=settings.tables)
    return finish_page(content, words, laid)


def lay_out_in(frame: Frame, words: Sequence[Word], rules: Sequence[Rule], settings: Settings) -> LaidOut:
    """Lay out words that are measured in a frame, and bring the boxes back to the space the frame leads from."""
    blocks, tables = lay_out(words, rules, frame.width, frame.height, tables=settings.tables)
    scans.move(blocks, tables, frame.into.inverse())
    return blocks, tables


_LABEL_REACH = 24  # points from a tick box to the words on its right
_LEAST_HEAD_START = 2  # points: a block that starts less far above another's foot is on the next line


def insert(laid: LaidOut, blocks: list[Block], tables: Sequence[Table] = ()) -> None:
    """Put blocks that belong together after the last of the page's that starts above them, in their column."""
    if not blocks:
        return
    page_blocks, page_tables = laid
    position = _position_for(blocks[0].box or (0, 0, 0, 0), page_blocks)
    for block in blocks:
        if block.table is not None:
            block.table += len(page_tables)
    page_blocks[position:position] = blocks
    page_tables.extend(tables)


def _position_for(box: Box, blocks: list[Block]) -> int:
    """Where in reading order something at `box` goes: also after the answers and notes already put there."""
    _, _, right, bottom = box
    above, in_column = [], []
    for index, block in enumerate(blocks):
        if block.box and block.layer != "furniture":
            left, top, _, _ = block.box
            if top < bottom - _LEAST_HEAD_START:
                above.append((top, index))
                if left < right + _LABEL_REACH:
                    in_column.append((top, index))
    if not above:
        return 0
    _, lowest = max(in_column or above)
    position = lowest + 1
    while position < len(blocks) and blocks[position].layer in ("form", "comment"):
        position += 1
    return position


_ROW_HEIGHT = 6  # points: fields of one row are seldom exactly level


def _row_then_column(block: Block) -> tuple[int, float]:
    left, top, _, _ = block.box or (0, 0, 0, 0)
    return round(top / _ROW_HEIGHT), left


def finish_page(content: PageContent, words: Sequence[Word], laid: LaidOut) -> Page:
    """Make the `Page`: add its annotations, turn it as it is shown, and name the method that read most of it.

    `laid` is measured in the frame of the page's words.
    """
    for block in sorted(content.annotations.blocks, key=_row_then_column):
        insert(laid, [block])
    blocks, tables = laid
    blocks += content.unprinted
    shown, frame = content.words.text.page.shown, content.words.frame
    if content.words.turn:
        scans.move(blocks, tables, frame.into.inverse().then(shown.into))
    method = METHOD
    if methods := [word.method for word in words if word.method]:
        if len(methods) > sum(word.layer == "body" and not word.method for word in words):
            method = max(set(methods), key=methods.count)
        for block in blocks:
            own = block.method or METHOD
            block.method = None if own == method else own
    return Page(
        content.number,
        method=method,
        blocks=blocks,
        tables=tables,
        width=round(shown.width, 2),
        height=round(shown.height, 2),
        label=content.label,
    )
