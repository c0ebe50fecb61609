"""The document model, which is versioned and knows no file format, and the rules of text that all packages share.

Exported here: `document`, `page` (with its blocks and tables), `gaps` (what was not read) and `ranges` (sets of page
numbers). The rest is imported by module:

- `words` and `geometry`: what readers hand to layout, and the boxes that they measure in.
- `pieces`: a long sheet cut up and joined again; `streamed` goes through one without holding it.
- `superscripts`: how raised text is written.
- `spacing`: the scripts that have no spaces between words.
- `direction`: the scripts that run from right to left.
- `amounts`: currencies, thousands, years, and what counts as a figure.
- `ordering`: names with numbers in them, sorted as people count.
- `folding`: one form for quotes, dashes, case and accents, for comparing texts.
"""

from dd_agents.model.document import MEMBER_SEPARATOR, SCHEMA_VERSION, Document, Metadata, Status, timestamp
from dd_agents.model.gaps import GAP_KINDS, Action, Flag, FlagCode, Gap, GapKind, make_gap
from dd_agents.model.page import (
    Block,
    BlockKind,
    Box,
    Change,
    Layer,
    Merge,
    Page,
    PageKind,
    Span,
    Table,
    enclose,
    is_ocr,
    rows_text,
)
from dd_agents.model.ranges import PageSelection, format_pages, name_pages

__all__ = [
    "GAP_KINDS",
    "MEMBER_SEPARATOR",
    "SCHEMA_VERSION",
    "Action",
    "Block",
    "BlockKind",
    "Box",
    "Change",
    "Document",
    "Flag",
    "FlagCode",
    "Gap",
    "GapKind",
    "Layer",
    "Merge",
    "Metadata",
    "Page",
    "PageKind",
    "PageSelection",
    "Span",
    "Status",
    "Table",
    "enclose",
    "format_pages",
    "is_ocr",
    "make_gap",
    "name_pages",
    "rows_text",
    "timestamp",
]
