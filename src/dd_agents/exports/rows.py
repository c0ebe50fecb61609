"""One record for each document, failed ones too."""

from collections.abc import Mapping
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
    text = document.text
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
        "text": text[:PREVIEW_CHARS],
        "char_count": len(text),
        "text_truncated": len(text) > PREVIEW_CHARS,
        "pages": [_page_preview(page, page_gaps) for page, page_gaps in pages_with_gaps(document)],
        **{f"{kind}_path": location for kind, location in (locations or {}).items()},
    }


def _page_preview(page: Page, gaps: list[Gap]) -> dict[str, Any]:
    text = page.text
    ocr_gaps = [gap.code for gap in gaps if gap.code.startswith("ocr_") or gap.code == "unsupported_script"]
    return {
        "page": page.number,
        "text": text[:PAGE_PREVIEW_CHARS],
        "char_count": len(text),
        "ocr_status": ocr_gaps[0] if ocr_gaps else "read" if page.has_ocr else "not_used",
    }
