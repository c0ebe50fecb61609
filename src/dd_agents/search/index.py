"""What the full-text index is given for each page."""

import re

from dd_agents.model import Block, Page
from dd_agents.search.terms import closed_compounds, fold
from dd_agents.store.derived import Terms

_RUN_IN_HEADING = re.compile(r"\S{1,12}\s+([^\sa-z][^.:;]{2,60})[.:]")


def terms_of(page: Page) -> Terms:
    headings = fold(" ".join(filter(None, map(_heading, page.blocks))))
    text = fold(page.text)
    return headings, " ".join([text, *closed_compounds(text)])


def _heading(block: Block) -> str | None:
    if block.layer != "body":
        return None
    if block.kind == "heading":
        return block.text
    caption = _RUN_IN_HEADING.match(block.text) if block.kind == "list_item" else None
    return caption[1] if caption else None
