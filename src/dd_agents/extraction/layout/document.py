"""What only the pages together can tell."""

from dd_agents.model import Page


def finish(pages: list[Page]) -> None:
    for page in pages:
        page.blocks.sort(key=lambda block: block.layer != "body")
