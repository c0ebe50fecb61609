"""What only the pages together can tell."""

from dd_agents.extraction.layout.bullets import set_bullet_levels
from dd_agents.extraction.layout.furniture import mark_furniture
from dd_agents.extraction.layout.heading_levels import set_heading_levels, type_size
from dd_agents.extraction.layout.tables.continued import link_tables
from dd_agents.model import Block, Page, enclose


def finish(pages: list[Page]) -> None:
    """Labels headers and footers, gives headings and bullets their levels, and links tables, in place."""
    body_size = type_size([block for page in pages for block in page.blocks if block.layer == "body"])
    mark_furniture(pages, body_size)
    set_heading_levels(pages, body_size)
    set_bullet_levels(pages)
    link_tables(pages)
    _drop_overlaps(pages)


def _drop_overlaps(pages: list[Page]) -> None:
    """Drops the line that is clipped off the head or foot of a page and shown on the next, as it hides nothing."""
    for index, page in enumerate(pages):
        if hidden := [block for block in page.blocks if block.layer == "hidden" and _is_outside(block, page)]:
            around = [
                block for other in pages[max(index - 1, 0) : index + 2] if other is not page for block in other.blocks
            ]
            shown = "".join("".join(block.text for block in around if block.layer in ("body", "furniture")).split())
            doubles = {id(block) for block in hidden if "".join(block.text.split()) in shown}
            page.blocks = [block for block in page.blocks if id(block) not in doubles]


def _is_outside(block: Block, page: Page) -> bool:
    """Whether it lies above or below all of the page's body."""
    body = [other.box for other in page.blocks if other.layer == "body" and other.box]
    if not (body and block.box):
        return False
    _, top, _, bottom = enclose(body)
    return not top < (block.box[1] + block.box[3]) / 2 < bottom
