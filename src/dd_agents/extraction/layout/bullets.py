"""The depth of bulleted items, from their indents. That of numbered ones follows from the clause tree."""

from dd_agents.extraction.layout.markers import is_bullet
from dd_agents.model import Page

_INDENT = 4.0  # points by which a bullet must stand further in to be an inner one


def set_bullet_levels(pages: list[Page]) -> None:
    indents: list[float] = []
    for page in pages:
        blocks = [block for block in page.blocks if block.layer == "body" and block.kind != "table"]
        for index, block in enumerate(blocks):
            if block.kind == "list_item" and block.box and is_bullet(block.text.partition(" ")[0]):
                while indents and indents[-1] > block.box[0] - _INDENT:
                    indents.pop()
                indents.append(block.box[0])
                block.level = len(indents)
            elif index or not block.text[:1].islower():  # an item may run on over a page end
                indents = []
