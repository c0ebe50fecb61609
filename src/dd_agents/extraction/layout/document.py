"""What only the pages together can tell."""

from itertools import pairwise

from dd_agents.extraction.layout.bullets import set_bullet_levels
from dd_agents.extraction.layout.furniture import mark_furniture
from dd_agents.extraction.layout.heading_levels import set_heading_levels, type_size
from dd_agents.extraction.layout.tables.continued import link_tables
from dd_agents.extraction.layout.tolerances import HAIR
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
    """Drops the line that a page break has clipped off one page and shown on the next, as it hides nothing."""
    for before, page in pairwise(pages):
        _drop_shown(before, page, is_below=True)
        _drop_shown(page, before, is_below=False)


def _drop_shown(page: Page, other: Page, is_below: bool) -> None:
    hidden = [(block, block.box) for block in page.blocks if block.layer == "hidden" and block.box]
    body = [block.box for block in page.blocks if block.layer == "body" and block.box] if hidden else []
    if not body:
        return
    _, top, _, bottom = enclose(body)
    beyond = [block for block, box in hidden if (box[3] > bottom + HAIR if is_below else box[1] < top - HAIR)]
    shown = _letters([block for block in other.blocks if block.layer == "body"])
    if (shown.startswith if is_below else shown.endswith)(_letters(beyond)):
        page.blocks = [block for block in page.blocks if not any(block is double for double in beyond)]


def _letters(blocks: list[Block]) -> str:
    return "".join("".join(block.text for block in blocks).split())
