"""The text pane of a long sheet, of which each stored piece is a part."""

from bisect import bisect_right

from dd_agents.model import Page
from dd_agents.model.pieces import block_number
from dd_agents.review.highlights import Highlight, hit_highlights
from dd_agents.review.text_pane import TextPane, pane_items
from dd_agents.search.sieve import pieces_nearest, pieces_that_may_hold
from dd_agents.store.reader import Store


def long_sheet_pane(
    store: Store, content_id: int | None, shell: Page, quoted: list[Highlight], query: str, part: int | None
) -> TextPane | None:
    """None for any other page. Without a `part`, the one that holds the quote, or the likeliest for the query."""
    notes = [note for note in store.piece_notes(content_id) if note.key.number == shell.number]
    if not notes:
        return None
    starts = [note.key.first_block for note in notes]
    marked = [one.block for one in quoted]
    if query and not (part or marked):
        holding = [
            key for key in pieces_that_may_hold(store.connection, content_id, query) if key.number == shell.number
        ]
        marked = [key.first_block for key in holding[:1] or pieces_nearest(store.connection, notes, query)[:1]]
    highlighted = sorted({bisect_right(starts, block) for block in marked})
    part = min(part or next(iter(highlighted), 1), len(starts))
    page = store.with_blocks(content_id, shell, [starts[part - 1]])
    highlights = [one._replace(block=one.block - block_number(page, 0)) for one in quoted]
    highlights += hit_highlights(page, query) if query else []
    return TextPane(pane_items(page, range(len(page.blocks)), highlights), part, len(starts), highlighted)
