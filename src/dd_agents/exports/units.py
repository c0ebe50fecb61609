"""Flat JSON lines, one for each paragraph, that BigQuery and DuckDB load as they are."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from dd_agents.exports.captions import document_gaps, gap_text, pages_with_gaps
from dd_agents.exports.origin import file_name, source_of
from dd_agents.model import SCHEMA_VERSION, Block, Document, Gap, Page


class Unit(Struct, gc=False):
    schema_version: str
    doc_id: str
    source_uri: str
    filename: str
    page_number: int | None
    unit_type: str
    unit_index: int
    text: str
    bbox_x0: float | None
    bbox_y0: float | None
    bbox_x1: float | None
    bbox_y1: float | None
    char_count: int
    word_count: int
    extractor: str | None
    extracted_at: str | None
    warning: str | None
    clause: str | None
    part: str | None


_BIGQUERY_COLUMNS = {
    "schema_version": ("STRING", "REQUIRED", "The version of this record's shape"),
    "doc_id": ("STRING", "REQUIRED", "SHA-256 of the file's bytes, or of its source if they could not be had"),
    "source_uri": ("STRING", "REQUIRED", "Where the file came from; !/ enters an archive, mail or attachment"),
    "filename": ("STRING", "REQUIRED", "The file's own name"),
    "page_number": ("INTEGER", "NULLABLE", "Page, slide, sheet or section, from 1; null for the file as a whole"),
    "unit_type": ("STRING", "REQUIRED", "The kind of a body block, the layer of any other block, or gap"),
    "unit_index": ("INTEGER", "REQUIRED", "Position in the document, from 1"),
    "text": ("STRING", "REQUIRED", "Empty for a gap"),
    "bbox_x0": ("FLOAT", "NULLABLE", "Left edge, from the left of the page"),
    "bbox_y0": ("FLOAT", "NULLABLE", "Top edge, from the top of the page"),
    "bbox_x1": ("FLOAT", "NULLABLE", "Right edge"),
    "bbox_y1": ("FLOAT", "NULLABLE", "Bottom edge"),
    "char_count": ("INTEGER", "REQUIRED", "Characters in the text"),
    "word_count": ("INTEGER", "REQUIRED", "Words in the text"),
    "extractor": ("STRING", "NULLABLE", "The reader or OCR engine that gave the text"),
    "extracted_at": ("TIMESTAMP", "NULLABLE", "When the file was read"),
    "warning": ("STRING", "NULLABLE", "What was not read here, or cannot be relied on"),
    "clause": ("STRING", "NULLABLE", "The number of the clause in which the text starts"),
    "part": ("STRING", "NULLABLE", "The exhibit, schedule or other part in which it starts"),
}


def bigquery_schema() -> list[dict[str, str]]:
    """The content of the schema file for `bq load`."""
    return [
        {"name": name, "type": kind, "mode": mode, "description": description}
        for name, (kind, mode, description) in _BIGQUERY_COLUMNS.items()
    ]


def write_units(
    documents: Iterable[Document], out: BinaryIO, *, source_uri: str | None = None, schema_version: str | None = None
) -> int:
    """Returns the number of records."""
    encoder = msgspec.json.Encoder()
    count = 0
    for document in documents:
        for unit in _units(document, source_of(document, source_uri), schema_version or str(SCHEMA_VERSION)):
            out.write(encoder.encode(unit) + b"\n")
            count += 1
    return count


def _units(document: Document, source: str, schema_version: str) -> Iterator[Unit]:
    doc_id = document.sha256 or hashlib.sha256(source.encode()).hexdigest()
    for index, (page, block, gaps) in enumerate(_entries(document), 1):
        text = block.text if block else ""
        left, top, right, bottom = map(_coordinate, block.box) if block and block.box else (None,) * 4
        yield Unit(
            schema_version,
            doc_id,
            source,
            file_name(document),
            page.number if page else None,
            _unit_type(page, block),
            index,
            text,
            left,
            top,
            right,
            bottom,
            len(text),
            len(text.split()),
            (block and block.method) or (page and page.method) or None,
            document.extracted_at or None,
            "; ".join(map(gap_text, gaps)) or None,
            block.clause if block else None,
            block.part if block else None,
        )


def _entries(document: Document) -> Iterator[tuple[Page | None, Block | None, list[Gap]]]:
    """A block with the gaps of its page, or gaps alone where there is no text to carry them."""
    whole = document_gaps(document)
    # A choice of pages is the user's own doing, so it marks the records and adds none.
    selection = [gap for gap in whole if gap.code == "not_selected" and any(page.text for page in document.pages)]
    for gap in whole:
        if gap not in selection:
            yield None, None, [gap]
    for page, gaps in pages_with_gaps(document):
        block = None
        for block in (one for one in page.blocks if one.layer != "deleted" and one.text.strip()):
            yield page, block, gaps + selection
        if gaps and block is None:
            yield page, None, gaps


def _unit_type(page: Page | None, block: Block | None) -> str:
    if not page or not block:
        return "gap"
    layer = page.layer_of(block)
    return block.kind if layer == "body" else layer


def _coordinate(value: float) -> float:
    return round(float(value), 2)
