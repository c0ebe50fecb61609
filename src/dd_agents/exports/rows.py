"""One record for each document, failed ones too."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec

from dd_agents.exports.captions import gap_text, pages_with_gaps
from dd_agents.exports.origin import file_name, source_of
from dd_agents.model import SCHEMA_VERSION, Document, Gap, Page

PREVIEW_CHARS = 50_000
PAGE_PREVIEW_CHARS = 2_000


def document_row(
    document: Document,
    locations: Mapping[str, str | None] | None = None,
    *,
    source_uri: str | None = None,
    schema_version: str | None = None,
) -> dict[str, Any]:
    """`locations` says where the full `text`, `markdown` and `tables` are; a kind that it lacks gets no field."""
    text, length = _opening(chain.from_iterable(map(_texts, document.pages)), PREVIEW_CHARS)
    gaps = list(map(gap_text, document.gaps))
    failed = document.status == "failed"
    return {
        "schema_version": schema_version or str(SCHEMA_VERSION),
        "source": source_of(document, source_uri),
        "path": document.path,
        "file_name": file_name(document),
        "sha256": document.sha256,
        "size": document.size,
        "format": document.format,
        "status": document.status,
        "page_count": document.page_count,
        "pages_processed": document.text_pages + document.ocr_pages,
        "text_pages": document.text_pages,
        "ocr_pages": document.ocr_pages,
        "table_count": sum(len(page.tables) for page in document.pages),
        "metadata": msgspec.to_builtins(document.metadata),
        "warnings": [] if failed else gaps,
        "error": "; ".join(gaps) if failed else None,
        "extracted_at": document.extracted_at or None,
        "text": text,
        "char_count": length,
        "text_truncated": length > PREVIEW_CHARS,
        "pages": [_page_preview(page, page_gaps) for page, page_gaps in pages_with_gaps(document)],
        **{f"{kind}_path": location for kind, location in (locations or {}).items()},
    }


def _texts(page: Page) -> Iterator[str]:
    """What `page.text` joins."""
    texts = (block.text for block in page.blocks if block.layer != "deleted")
    return chain([next(texts, "")], texts)


def _opening(texts: Iterable[str], most: int) -> tuple[str, int]:
    """The start of the texts, with blank lines between them, and their whole length. A sheet's may be vast."""
    start, length = "", 0
    for number, text in enumerate(texts):
        joined = f"\n\n{text}" if number else text
        start, length = start + joined[: most - len(start)], length + len(joined)
    return start, length


def _page_preview(page: Page, gaps: list[Gap]) -> dict[str, Any]:
    text, length = _opening(_texts(page), PAGE_PREVIEW_CHARS)
    ocr_gaps = [gap.code for gap in gaps if gap.code.startswith("ocr_") or gap.code == "unsupported_script"]
    return {
        "page": page.number,
        "text": text,
        "char_count": length,
        "ocr_status": ocr_gaps[0] if ocr_gaps else "read" if page.has_ocr else "not_used",
    }
