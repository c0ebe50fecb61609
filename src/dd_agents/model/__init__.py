"""The document model: typed, versioned, and knowing no file format."""

from dd_agents.model.document import MEMBER_SEPARATOR, SCHEMA_VERSION, Document, Metadata, Status
from dd_agents.model.gaps import GAP_KINDS, Action, Flag, FlagCode, Gap, GapKind, make_gap
from dd_agents.model.page import (
    Block,
    BlockKind,
    Box,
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
]
