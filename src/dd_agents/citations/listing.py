"""What the room holds, and how much of it was read."""

from collections import Counter

from dd_agents.citations.answers import Coverage, Documents, DocumentSummary, next_offset
from dd_agents.citations.catalog import Scope
from dd_agents.model import Document, Status

_GAPS_A_REPLY = 50


def list_documents(scope: Scope, status: Status | None, limit: int, offset: int) -> Documents:
    entries = [entry for entry in scope.entries if status in (None, entry.status)]
    return Documents(
        total=len(entries),
        documents=[_summary(entry.document) for entry in entries[offset : offset + limit]],
        next_offset=next_offset(offset, limit, len(entries)),
    )


def coverage(scope: Scope, offset: int) -> Coverage:
    documents = [entry.document for entry in scope.entries]
    statuses = Counter(document.status for document in documents)
    return Coverage(
        documents=len(documents),
        complete=statuses["complete"],
        incomplete=statuses["incomplete"],
        failed=statuses["failed"],
        pages=sum(document.page_count for document in documents),
        text_pages=sum(document.text_pages for document in documents),
        ocr_pages=sum(document.ocr_pages for document in documents),
        pages_with_gaps=sum(len({page for gap in document.gaps for page in gap.pages}) for document in documents),
        gap_counts=dict(Counter(gap["code"] for gap in scope.gaps)),
        flag_counts=dict(Counter(flag.code for document in documents for flag in document.flags)),
        gaps=[gap.copy() for gap in scope.gaps[offset : offset + _GAPS_A_REPLY]],
        next_offset=next_offset(offset, _GAPS_A_REPLY, len(scope.gaps)),
    )


def _summary(document: Document) -> DocumentSummary:
    return DocumentSummary(
        source_path=document.path,
        format=document.format,
        status=document.status,
        page_count=document.page_count,
        ocr_pages=document.ocr_pages,
        gaps=list(dict.fromkeys(gap.code for gap in document.gaps)),
        flags=list(dict.fromkeys(flag.code for flag in document.flags)),
    )
