"""A run of a fields task, from its config to its table."""

import hashlib
import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from dd_agents.config.deal import DataRoom, DealConfig
from dd_agents.errors import StoreError, UsageError
from dd_agents.exports.target import is_inside, make_private_folder, write_errors
from dd_agents.fields import providers
from dd_agents.fields.asking import PageRequest, ask_all, requests_for
from dd_agents.fields.columns import Row
from dd_agents.fields.config import Task, load_config
from dd_agents.fields.landing import Landing, uri_of
from dd_agents.fields.plan import Plan, files_to_list, make_plan, select
from dd_agents.fields.question import Question
from dd_agents.fields.report import Report
from dd_agents.fields.warehouse import FieldsTable, Place
from dd_agents.ingestion.opening import open_store
from dd_agents.ingestion.run import Progress, ingest_room
from dd_agents.model.packing import scrub_text
from dd_agents.sources.choose import choose_source, local_path
from dd_agents.sources.download import public_url
from dd_agents.sources.source import Source
from dd_agents.store.journal import Journal
from dd_agents.store.location import refuse_unsafe
from dd_agents.store.reader import Store

Stages = Callable[[str], AbstractContextManager[Progress | None]]
"""Is entered for reading the "files" and then for sending the "pages", and gives that stage's progress callback."""


def read_fields(config: str | os.PathLike[str]) -> list[Row]:
    """The rows of a config's table, by file and then in the order of the file."""
    return open_table(load_config(Path(config)).task).rows()


def open_table(task: Task) -> FieldsTable:
    table = FieldsTable(task.target)
    if not table.columns:
        raise StoreError(f"there is no table at {task.target.location} yet: run `dd-agents fields run` first")
    return table


def run_fields(
    config: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    max_pages: int | None = None,
    stages: Stages = lambda _: nullcontext(),
) -> Report:
    """Read a config's documents with its model into its table. A page that fails is in the report, not an exception.

    `out` holds the documents' text and the answers that await a commit. `max_pages` overrides the config's budget.
    """
    loaded = load_config(Path(config))
    task = loaded.task
    budget = task.max_pages if max_pages is None else max_pages
    if budget is not None and budget < 0:
        raise UsageError("max_pages must be zero or more")
    folder = Path(out).expanduser() if out else loaded.out
    _check_places(task, folder)
    refuse_unsafe(folder)
    room = DataRoom(task.source, include=files_to_list(task.patterns), storage_options=task.storage_options)
    source = choose_source(room)
    question = Question(task.fields)
    url = providers.base_url(task.model, loaded.extraction)
    archive = Place(task.archive_location, task.target.storage_options) if task.archive_location else None
    report = Report(
        run_id=str(uuid.uuid4()),
        dry_run=dry_run,
        table=task.target.location,
        mode=task.target.mode,
        model=f"{task.model.provider}/{task.model.name}",
        destination=public_url(url),
        leaves_machine=not providers.is_local(url),
        archive=task.archive_location,
    )
    with ExitStack() as stack:
        provider = None if dry_run else stack.enter_context(closing(providers.connect(task.model, url, question)))
        folder = stack.enter_context(_workspace(folder, task, source))
        table = FieldsTable(task.target)
        for place in (table.place, archive):
            if place and not dry_run:
                place.check_writable()
        with stages("files") as progress:
            ingest_room(source, DealConfig(room, extraction=loaded.extraction), folder, progress=progress)
        store = stack.enter_context(closing(open_store(folder, source)))
        journal = stack.enter_context(closing(Journal(folder / "answers.sqlite")))

        documents = list(store.documents(pages=False))
        chosen = select(documents, task.patterns, report)
        if not (chosen or report.failures or report.gaps):
            matching = f" that matches {', '.join(task.patterns)}" if task.patterns else ""
            raise UsageError(f"{source.identity} holds no document{matching}")
        root = _root_name(task, source)
        plan = make_plan(documents, chosen, table, root, question.sha256, lambda d: uri_of(d, archive), report)
        unanswered = _unanswered(plan, store, journal, question, report)
        requests = unanswered[:budget]
        report.pages_to_send, report.pages_over_budget = len(requests), len(unanswered) - len(requests)
        if provider:
            landing = Landing(plan, table, archive, store, journal, question, root, report)
            with stages("pages") as progress:
                _land(landing, unanswered, ask_all(requests, provider, store, journal, report), progress)
    report.failures.sort(key=lambda note: (note.path, note.page or 0))
    return report


def _land(
    landing: Landing,
    unanswered: list[PageRequest],
    outcomes: Iterator[tuple[PageRequest, bool]],
    progress: Progress | None,
) -> None:
    landing.follow_moves()
    left = Counter(request.sha256 for request in unanswered)
    for sha256 in landing.plan.to_read:
        if not left[sha256]:
            landing.add(sha256)
    total = landing.report.pages_to_send
    for done, (request, answered) in enumerate(outcomes, 1):
        left[request.sha256] -= answered
        if not left[request.sha256]:
            landing.add(request.sha256)
        if progress:
            progress(done / total, done, total)
    landing.finish()


def _unanswered(plan: Plan, store: Store, journal: Journal, question: Question, report: Report) -> list[PageRequest]:
    """Pages that failed before go last, or they could use up the budget of every run."""
    waiting = []
    for sha256, document in plan.to_read.items():
        answers, failures = journal.answers(sha256), journal.failures(sha256)
        for request in requests_for(store.streamed_document(document.path), question, report.model):
            if request.key in answers:
                report.pages_kept += 1
            else:
                waiting.append((failures.get(request.key, 0), request))
    return [request for _, request in sorted(waiting, key=lambda item: item[0])]


def _check_places(task: Task, out: Path) -> None:
    room = local_path(task.source)
    if room and not room.exists():
        raise UsageError(f"the source {room} does not exist")
    places = {"target.warehouse": task.target.location, "archive": task.archive_location, "output.path": str(out)}
    for key, location in places.items():
        folder = local_path(location) if location else None
        remotely = not folder and f"{location}/".startswith(f"{task.source.rstrip('/')}/")
        if remotely or (folder and is_inside(folder, room)):
            raise UsageError(f"{location} lies inside the source, which the seller may see: set another {key}")


@contextmanager
def _workspace(out: Path, task: Task, source: Source) -> Iterator[Path]:
    """A folder for this source and table alone, held for the run."""
    digest = hashlib.sha256(os.fsencode(f"{source.identity} {task.target.location}")).hexdigest()[:8]
    folder = out / "fields" / f"{task.target.table}-{digest}"
    lock = FileLock(folder / "fields.lock")
    with write_errors(folder):
        make_private_folder(folder)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            raise StoreError(f"another run is filling {task.target.table}: wait for it to end") from None
    with held:
        yield folder


def _root_name(task: Task, source: Source) -> str:
    """Tells the sources of one table apart. Between two folders it is relative, so that they can move together."""
    room, warehouse = local_path(task.source), local_path(task.target.warehouse)
    if room and warehouse and room.resolve().drive == warehouse.resolve().drive:
        return scrub_text(Path(os.path.relpath(room.resolve(), warehouse.resolve())).as_posix())
    return source.identity
