"""The markitdown library: the last step of several chains."""

from dd_agents.extraction.html import read_markup
from dd_agents.model import Block, Table


def html_blocks(html: str) -> tuple[list[Block], list[Table]]:
    """The blocks of a piece of HTML. It does not load markitdown, whose import alone takes seconds."""
    page = read_markup(html).pages[0]
    return page.blocks, page.tables
