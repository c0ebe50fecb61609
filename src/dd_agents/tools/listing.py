"""What the room holds, and how much of it was read."""

from collections import Counter

import msgspec

from dd_agents.citations.answers import Coverage, Documents, DocumentSummary, next_offset
from dd_agents.facts.omissions import RoomFacts
from dd_agents.model import Document, Status
from dd_agents.search.catalog import Scope

_GAPS_A_REPLY = 50


def list_documents(scope: Scope, status: Status | None, limit: int, offset: int) -> Documents:
    entries = [entry for entry in scope.entries if status in (None, entry.status)]
    return Documents(
        total=len(entries),
        documents=[_summary(entry.document) for entry in entries[offset : offset + limit]],
        next_offset=next_offset(offset, limit, len(entries)),
    )


def coverage(scope: Scope, facts: RoomFacts, offset: int) -> Coverage:
    from dd_agents.exports.coverage import tally

    documents = [entry.document for entry in scope.entries]
    answer = msgspec.structs.asdict(tally(documents)) | {
        "gap_counts": dict(Counter(gap["code"] for gap in scope.gaps)),
        "flag_counts": dict(Counter(flag.code for document in documents for flag in document.flags)),
        "omission_counts": facts.counts(entry.path for entry in scope.entries),
        "gaps": scope.gaps[offset : offset + _GAPS_A_REPLY],
        "next_offset": next_offset(offset, _GAPS_A_REPLY, len(scope.gaps)),
    }
    return msgspec.convert(answer, Coverage)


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
