"""Which documents a run must read, judged by their hashes against what the table holds."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from dd_agents.fields.report import Note, Report
from dd_agents.fields.warehouse import FieldsTable
from dd_agents.ingestion.originals import has_page_images
from dd_agents.model import GAP_KINDS, MEMBER_SEPARATOR, Document
from dd_agents.sources.names import matches

_CONTAINERS = ("*.zip", "*.7z", "*.tar", "*.tgz", "*.gz", "*.bz2", "*.xz", "*.eml", "*.msg", "*.mbox")


class Plan(Struct):
    to_read: dict[str, Document] = {}  # by hash
    # The hashes whose rows go when a document lands: its own, and that of the file it has replaced.
    replaces: dict[str, set[str]] = {}
    moved: dict[str, Document] = {}  # their rows stay, under another name or URI
    obsolete: set[str] = set()  # rows of files that changed to something known, or left their container
    present: set[str] = set()  # hashes in the table whose files are still in the source, read or not


def files_to_list(patterns: Sequence[str]) -> tuple[str, ...]:
    """The patterns, and the archives and mails in which a glob could find more."""
    listed = [pattern.partition(MEMBER_SEPARATOR)[0] for pattern in patterns]
    for pattern in listed[:]:
        folder, slash, name = pattern.replace("\\", "/").rpartition("/")
        if re.search(r"[*?]", name):
            listed += [folder + slash + container for container in _CONTAINERS]
    return tuple(listed)


def select(documents: Iterable[Document], patterns: Sequence[str], report: Report) -> list[Document]:
    """Those that match and have pages to ask about. What could not be read is put in the report."""
    flat = [pattern.replace(MEMBER_SEPARATOR, "/") for pattern in patterns]
    chosen = []
    for document in documents:
        gaps = [gap for gap in document.gaps if gap.code != "member_unread"]
        notes = [Note(document.path, None, f"{gap.reason}. {gap.remedy}") for gap in gaps]
        if flat and not matches(document.path.replace(MEMBER_SEPARATOR, "/"), flat):
            report.gaps += notes if _may_hide_files(document) else []
            continue
        # Text that a later run can still get must not count as seen, unless the model sees the page itself.
        kinds = [GAP_KINDS[gap.code] for gap in gaps]
        later = any(
            k.transient or (k.action in ("install", "run_again") and not has_page_images(document)) for k in kinds
        )
        if later or not document.page_count or (document.status == "failed" and not has_page_images(document)):
            report.failures += notes
        else:
            report.gaps += notes
            chosen.append(document)
    return chosen


def _may_hide_files(document: Document) -> bool:
    """A container, or a folder that could not be listed."""
    return MEMBER_SEPARATOR not in document.path or matches(document.path.rpartition("/")[2], _CONTAINERS)


def make_plan(
    everything: Sequence[Document],
    chosen: Sequence[Document],
    table: FieldsTable,
    root: str,
    fields_sha256: str,
    uri_of: Callable[[Document], str],
    report: Report,
) -> Plan:
    plan = Plan()
    landed = {entry.source_sha256: entry for entry in table.landed()}
    # Of equal files, the one that the table names already; otherwise one that is not inside another.
    current: dict[str, Document] = {}
    for document in sorted(chosen, key=lambda document: document.path.count(MEMBER_SEPARATOR)):
        sha256 = str(document.sha256)
        if sha256 not in current or (sha256 in landed and landed[sha256].source_file == document.path):
            current[sha256] = document
    report.documents = len(current)
    report.duplicates = {d.path: current[str(d.sha256)].path for d in chosen if current[str(d.sha256)] is not d}

    for sha256, document in current.items():
        entry = landed.get(sha256)
        changed = entry is not None and entry.fields_sha256 != fields_sha256
        report.fields_changed += changed
        if report.mode == "overwrite" or changed or not (entry or table.gave_no_rows(sha256, fields_sha256)):
            plan.to_read[sha256] = document
            plan.replaces[sha256] = {sha256} if entry else set()
        elif entry and (entry.source_root, entry.source_file, entry.uri) != (root, document.path, uri_of(document)):
            plan.moved[sha256] = document
    report.already_read = len(current) - len(plan.to_read)

    by_path = {document.path: document for document in everything}
    readable = {document.path for document in chosen}
    failed = {note.path for note in report.failures}
    for sha256, entry in landed.items():
        now = by_path.get(entry.source_file) if entry.source_root == root else None
        if sha256 in current or (now and now.path in failed):
            plan.present.add(sha256)
        elif now and now.path in readable and now.sha256 in plan.to_read:
            plan.replaces[str(now.sha256)].add(sha256)
        elif now and now.path in readable:
            plan.obsolete.add(sha256)
        elif not now and entry.source_root == root and (holder := _holder(entry.source_file, by_path)):
            whole = all(gap.code == "member_unread" for gap in holder.gaps)
            (plan.obsolete if whole else plan.present).add(sha256)
    return plan


def _holder(path: str, by_path: dict[str, Document]) -> Document | None:
    """The innermost container on the way to a member that is still there."""
    while path := path.rpartition(MEMBER_SEPARATOR)[0]:
        if path in by_path:
            return by_path[path]
    return None
