"""From a document's answers to its rows in the table, all of them or none."""

import re
import time
from datetime import UTC, datetime

import msgspec

from dd_agents.errors import UsageError
from dd_agents.exports.origin import source_of
from dd_agents.fields.asking import requests_for
from dd_agents.fields.columns import Row
from dd_agents.fields.evidence import PageChecker
from dd_agents.fields.plan import Plan
from dd_agents.fields.question import Question, Record
from dd_agents.fields.report import Note, Report
from dd_agents.fields.warehouse import FieldsTable, Place
from dd_agents.ingestion.originals import has_page_images, original_file
from dd_agents.model import Document
from dd_agents.model.packing import scrub_text
from dd_agents.store.journal import Journal
from dd_agents.store.reader import Store

_COMMIT_SECONDS = 60  # a commit for each document would leave the table in thousands of small files
_FOUND = ("verified", "elsewhere")


def uri_of(document: Document, archive: Place | None) -> str:
    return f"{archive.uri}/{_archive_name(document)}" if archive else source_of(document)


def _archive_name(document: Document) -> str:
    """With a suffix, by which a viewer knows what to do."""
    suffix = re.search(r"\.[a-z0-9]{1,8}\Z", ".pdf" if document.format == "pdf" else document.path.lower())
    return f"{document.sha256}{suffix[0] if suffix else ''}"


class Landing:
    """Collects finished documents, and commits them: now and then when appending, once when overwriting."""

    def __init__(
        self,
        plan: Plan,
        table: FieldsTable,
        archive: Place | None,
        store: Store,
        journal: Journal,
        question: Question,
        root: str,
        report: Report,
    ) -> None:
        self.plan, self.table, self.archive, self.store = plan, table, archive, store
        self.journal, self.question, self.root, self.report = journal, question, root, report
        self._finished: dict[str, list[Row]] = {}
        self._last_commit = time.monotonic()

    def follow_moves(self) -> None:
        """What needs no model: rows follow a renamed file, and leave with one that became something known."""
        moved = {sha256: document for sha256, document in self.plan.moved.items() if self._archived(document)}
        if self.report.mode == "append" and (moved or self.plan.obsolete):
            rows = [
                row | self._origin(moved[row["source_sha256"]], row["source_page"]) for row in self.table.rows(moved)
            ]
            self.table.commit(self.question.names, rows, {*moved, *self.plan.obsolete})

    def add(self, sha256: str) -> None:
        """Every page of this document is in the journal."""
        document = self.store.document(self.plan.to_read[sha256].path)
        if not self._archived(document):
            return
        answers = self.journal.answers(sha256)
        pages = {page.number: page for page in document.pages}
        checkers: dict[int, PageChecker] = {}
        rows: list[Row] = []
        for request in requests_for(document, self.question, self.report.model):
            for record in self.question.read(answers[request.key]):
                if request.page not in checkers:
                    checkers = {request.page: PageChecker(document, pages[request.page])}
                rows.append(self._row(document, request.page, record, checkers[request.page], len(rows) + 1))
        self._finished[sha256] = rows
        if self.report.mode == "append" and time.monotonic() - self._last_commit > _COMMIT_SECONDS:
            self._append()

    def finish(self) -> None:
        if self.report.mode == "append":
            self._append()
        elif self._finished and not self.report.stopped and not self.report.pages_over_budget:
            self._overwrite()

    def _append(self) -> None:
        if self._finished:
            hashes = list(self._finished)
            self._commit([], {old for sha256 in hashes for old in self.plan.replaces[sha256]})
            self.journal.drop(hashes)

    def _overwrite(self) -> None:
        """A document that failed keeps its old rows. The answers are kept too, so that only it is asked again."""
        done = set(self._finished)
        failed = self.plan.to_read.keys() - done
        kept = (self.plan.present - done).union(*(self.plan.replaces[sha256] for sha256 in failed))
        self._commit(self.table.rows(kept), None)
        if not failed:
            self.journal.drop(done)

    def _commit(self, carried: list[Row], replaced: set[str] | None) -> None:
        rows = [row for found in self._finished.values() for row in found]
        empty = [(sha256, self.question.sha256) for sha256, found in self._finished.items() if not found]
        self.table.commit(self.question.names, rows + carried, replaced, empty)
        self.report.documents_written += len(self._finished)
        self.report.rows_written += len(rows)
        self.report.values_not_found += sum(len((row["values_not_found"] or "").split()) for row in rows)
        self._finished, self._last_commit = {}, time.monotonic()

    def _archived(self, document: Document) -> bool:
        if self.archive:
            try:
                with original_file(self.store, document.path) as file:
                    self.archive.copy_in(file, _archive_name(document))
            except UsageError as error:
                self.report.failures.append(Note(document.path, None, str(error)))
                return False
        return True

    def _origin(self, document: Document, page: int) -> Row:
        uri = uri_of(document, self.archive) + (f"#page={page}" if has_page_images(document) else "")
        return {"source_file": document.path, "source_uri": uri, "source_root": self.root}

    def _row(self, document: Document, page: int, record: Record, checker: PageChecker, number: int) -> Row:
        values = {name: scrub_text(given.value or "").strip() or None for name, given in record.values.items()}
        evidence = {
            name: checker.check(value, scrub_text(record.values[name].quote or "").strip())
            for name, value in values.items()
            if value
        }
        missing = [name for name, found in evidence.items() if found.status not in _FOUND]
        gaps = [gap.reason for gap in document.gaps if gap.code != "member_unread"]
        return (
            values
            | self._origin(document, page)
            | {
                "source_page": page,
                "extraction_confidence": record.confidence,
                "source_sha256": document.sha256,
                "values_not_found": ", ".join(missing) or None,
                "evidence": msgspec.json.encode(evidence).decode(),
                "source_gaps": "; ".join(gaps) or None,
                "record_number": number,
                "fields_sha256": self.question.sha256,
                "extraction_model": self.report.model,
                "extraction_run_id": self.report.run_id,
                "extracted_at": datetime.now(UTC),
            }
        )
