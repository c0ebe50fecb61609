"""How a room stands after a run."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from dd_agents.facts.record import OmissionCode
from dd_agents.ingestion.remembered import SettingChange
from dd_agents.ingestion.usage import Usage
from dd_agents.model import Document, Gap

_WORST_GAPS = 10


class PlacedGap(Struct):
    path: str
    gap: Gap


class Summary(Struct, kw_only=True):
    files: int = 0
    members: int = 0  # files inside those; the three statuses count both
    pages: int = 0
    ocr_pages: int = 0
    ocr_engines: dict[str, int] = {}  # the pages that each read, the busiest first
    complete: int = 0
    incomplete: int = 0
    failed: int = 0
    gaps: int = 0
    worst_gaps: list[PlacedGap] = []
    omissions: dict[OmissionCode, int] = {}  # documents with each kind
    unchanged: int = 0  # files that this run did not need to open
    removed: int = 0
    seconds: float = 0.0
    usage: Usage = msgspec.field(default_factory=Usage)
    warnings: list[str] = []
    settings_remembered: dict[str, Any] = {}  # those that an earlier run chose, and this one kept
    settings_changed: list[SettingChange] = []  # since the last run


def summarise(documents: Iterable[tuple[Document, bool]]) -> Summary:
    """From each document and whether it is a member."""
    summary = Summary()
    ranked = []
    engines: Counter[str] = Counter()
    for document, is_member in documents:
        summary.members += is_member
        summary.files += not is_member
        summary.pages += document.page_count
        summary.ocr_pages += document.ocr_pages
        engines.update(document.ocr_engines)
        setattr(summary, document.status, getattr(summary, document.status) + 1)
        for gap in document.gaps:
            if gap.code != "member_unread":  # the member's own gap says more
                ranked.append(((document.status != "failed", -len(gap.pages)), PlacedGap(document.path, gap)))
    summary.ocr_engines = dict(engines.most_common())
    summary.gaps = len(ranked)
    summary.worst_gaps = [placed for _, placed in sorted(ranked, key=lambda pair: pair[0])[:_WORST_GAPS]]
    return summary
