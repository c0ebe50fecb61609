"""Writing the outline into a document's blocks, for programs and exports that go through them one by one."""

from collections.abc import Sequence

from dd_agents.model import Block, Page
from dd_agents.structure.outline import NOBODY, Division, Outline, Position

_SEPARATOR = " > "


def division_of(outline: Outline, page: Page, block: Block, position: Position) -> Division | None:
    """A footnote or a comment follows its paragraph in a Word file, but on a printed page it may stand anywhere."""
    if block.layer == "furniture" or (block.layer != "body" and page.kind == "page"):
        return None
    return outline.at(position)


def cite_blocks(pages: Sequence[Page], outline: Outline) -> None:
    """Give each block the clause and part in which it starts, and the first block of a clause the tree's level."""
    if not outline.divisions:
        return
    openers = {one.start: one for one in reversed(outline.divisions) if one.kind != "heading"}
    levels: dict[Position, int] = {}
    for page in pages:
        for index, block in enumerate(page.blocks):
            position = page.number, index, 0
            if division := division_of(outline, page, block, position):
                block.clause, block.part = division.clause, division.part
                block.place = _SEPARATOR.join(filter(None, [_path(division), block.place])) or None
            if (opened := openers.get(position)) and block.kind != "table":
                _set_level(block, opened, outline, levels)


def own_place(block: Block) -> str | None:
    """The place that its reader gave it, such as a cell or a footnote's number, without the clause."""
    return (block.place or "").partition(_SEPARATOR)[2] or None if block.clause or block.part else block.place


def _path(division: Division) -> str:
    is_bare = division.clause and not division.part and division.word in ("clause", "Section")
    return division.clause or "" if is_bare else division.name


def _set_level(block: Block, opened: Division, outline: Outline, levels: dict[Position, int]) -> None:
    text = block.text.rstrip(" .:")
    is_only_a_title = text.casefold() == opened.name.casefold() or text.endswith(opened.heading or "\0")
    is_grand = opened.is_attachment or (opened.clause is not None and "(" not in opened.clause)
    if is_grand and is_only_a_title and "\n" not in text and opened.end[:2] > (opened.start[0], opened.start[1] + 1):
        block.kind = "heading"
    elif block.kind == "paragraph" and opened.clause:
        block.kind = "list_item"
    if block.kind == "heading":
        above = None if opened.parent == NOBODY else levels.get(outline.divisions[opened.parent].start)
        block.level = levels[opened.start] = above + 1 if above else max(block.level, 1)
    elif block.kind == "list_item":
        block.level = sum(one.kind == "clause" for one in outline.lineage(opened)) or 1
