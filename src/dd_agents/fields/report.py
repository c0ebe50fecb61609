"""What a run did, or with `dry_run` would do."""

from msgspec import Struct


class Note(Struct, frozen=True):
    path: str
    page: int | None
    reason: str


class Report(Struct, kw_only=True):
    run_id: str
    dry_run: bool
    table: str  # where it is
    mode: str
    model: str  # "provider/name"
    destination: str  # the URL that pages go to
    leaves_machine: bool
    archive: str | None
    documents: int = 0  # that match the pattern and can be read, counting equal files once
    already_read: int = 0
    fields_changed: int = 0  # documents whose rows were made under other field definitions
    pages_to_send: int = 0  # within the budget
    pages_over_budget: int = 0
    pages_kept: int = 0  # answered in an earlier run, which did not get to commit them
    pages_sent: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    documents_written: int = 0  # with or without rows
    rows_written: int = 0
    values_not_found: int = 0
    stopped: str | None = None  # why the run gave up
    failures: list[Note] = []  # these documents are not in the table, and the next run tries again
    gaps: list[Note] = []  # what could not be read of the other documents
    duplicates: dict[str, str] = {}  # a path, and the equal file under whose name its rows stand
