"""Lay out what was read of a page, and place it on the page as a viewer shows it."""

from collections.abc import Sequence

from dd_agents.config.settings import Settings
from dd_agents.extraction import scans
from dd_agents.extraction.formats.pdf.page import Content
from dd_agents.extraction.layout.page import lay_out
from dd_agents.model import Block, Page, Table
from dd_agents.model.geometry import Frame
from dd_agents.model.words import Rule, Word

METHOD = "pdfium"
_LABEL_REACH = 24  # points from a tick box to the words on its right
Laid = tuple[list[Block], list[Table]]


def native_page(content: Content, settings: Settings) -> Page:
    words, frame = content.readable, content.words.frame
    laid = lay_out(words, content.drawing.rules, frame.width, frame.height, tables=settings.tables)
    return finish_page(content, words, laid)


def lay_out_in(frame: Frame, words: Sequence[Word], rules: Sequence[Rule], settings: Settings) -> Laid:
    """Lay out words that are measured in a frame, and bring the boxes back to the space the frame leads from."""
    blocks, tables = lay_out(words, rules, frame.width, frame.height, tables=settings.tables)
    scans.move(blocks, tables, frame.into.inverse())
    return blocks, tables


def insert(laid: Laid, blocks: list[Block], tables: Sequence[Table] = ()) -> None:
    """Put blocks that belong together after the last of the page's that starts above them, in their column."""
    if not blocks:
        return
    box, position = blocks[0].box or (0, 0, 0, 0), 0
    above = [(i, b.box) for i, b in enumerate(laid[0]) if b.box and b.box[1] < box[3] - 2 and b.layer != "furniture"]
    if above:
        in_column = [(i, other) for i, other in above if other[0] < box[2] + _LABEL_REACH]
        position = max(in_column or above, key=lambda entry: (entry[1][1], entry[0]))[0] + 1
        while position < len(laid[0]) and laid[0][position].layer in ("form", "comment"):
            position += 1
    for block in blocks:
        block.table = None if block.table is None else block.table + len(laid[1])
    laid[0][position:position] = blocks
    laid[1].extend(tables)


def finish_page(content: Content, words: Sequence[Word], laid: Laid) -> Page:
    """`laid` is measured in the frame of the page's words."""
    for block in sorted(content.annotations.blocks, key=lambda b: (round(b.box[1] / 6), b.box[0]) if b.box else (0, 0)):
        insert(laid, [block])
    blocks, tables = laid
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
