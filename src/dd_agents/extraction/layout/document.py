"""What only the pages together can tell."""

import re
from itertools import pairwise

from dd_agents.extraction.layout.bullets import set_bullet_levels
from dd_agents.extraction.layout.furniture import mark_furniture
from dd_agents.extraction.layout.heading_levels import set_heading_levels, type_size
from dd_agents.model import Block, Page, Table

_CONTINUED = re.compile(r"(?i)\b(?:continued|cont['’]?d|cont\.|fortsetzung|suite)(?!\w)")
_LONGEST_CONTINUED = 200  # characters: a table's title, and not a paragraph that has the word


def finish(pages: list[Page]) -> None:
    """Labels headers and footers, gives headings and bullets their levels, and links tables, in place."""
    body_size = type_size([block for page in pages for block in page.blocks if block.layer == "body"])
    mark_furniture(pages, body_size)
    set_heading_levels(pages, body_size)
    set_bullet_levels(pages)
    for before, page in pairwise(pages):
        if before.tables and page.tables and page.number == before.number + 1:
            last, first = _outer_table(before, before.blocks[::-1]), _outer_table(page, page.blocks)
            if last and first:
                first.continues = _has_same_columns(last, first)


def _outer_table(page: Page, blocks: list[Block]) -> Table | None:
    """The table with which these blocks begin, past furniture, notes and a line that says "continued"."""
    for block in blocks:
        if block.layer == "body":
            if block.table is not None:
                return page.tables[block.table]
            if len(block.text) > _LONGEST_CONTINUED or not _CONTINUED.search(block.text):
                return None
    return None


def _has_same_columns(first: Table, second: Table) -> bool:
    """Whether two tables have the same headings, or columns at the same places."""
    if len(first.rows[0]) != len(second.rows[0]):
        return False
    if first.rows[0] == second.rows[0]:
        return True
    if not (first.box and second.box and first.cell_boxes and second.cell_boxes):
        return False
    # Facing pages have different margins.
    shifts = (0.0, second.box[0] - first.box[0])
    columns = list(zip(_column_extents(first), _column_extents(second), strict=True))
    return any(all(a[0] + shift < b[1] and b[0] < a[1] + shift for a, b in columns) for shift in shifts)


def _column_extents(table: Table) -> list[tuple[float, float]]:
    columns = [[box for box in column if box] for column in zip(*table.cell_boxes, strict=True)]
    return [(min((b[0] for b in boxes), default=0), max((b[2] for b in boxes), default=0)) for boxes in columns]
