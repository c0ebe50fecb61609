"""A run over a room: what changed, in what order to read it, and when to commit."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec

from dd_agents.config.deal import DealConfig
from dd_agents.config.text_file import read_passwords
from dd_agents.errors import SourceError, StoreError
from dd_agents.facts.omissions import RoomFacts
from dd_agents.ingestion.futures import each, run_to_end
from dd_agents.ingestion.opening import open_writer
from dd_agents.ingestion.reading import Run
from dd_agents.ingestion.recipes import Recipes
from dd_agents.ingestion.remembered import Chosen, settle
from dd_agents.ingestion.stopping import stopping_as_on_ctrl_c
from dd_agents.ingestion.summary import Summary, summarise
from dd_agents.ingestion.trees import TreeReader, recipe_of, unread
from dd_agents.ingestion.usage import Meter
from dd_agents.ingestion.workers import Workers
from dd_agents.model import make_gap
from dd_agents.search.topics.vocabulary import check_topics
from dd_agents.sources.choose import list_files
from dd_agents.sources.source import Entry, Source
from dd_agents.store.facts import read_room_facts
from dd_agents.store.location import refuse_unsafe
from dd_agents.store.writer import Writer

Progress = Callable[[float, int, int], None]
"""Is told the share of the work that is done, the files done, and the files to read."""

_COMMIT_SECONDS = 0.5
_FILE_WEIGHT = 50_000  # bytes that take about as long to read as the smallest file does

log = logging.getLogger("dd_agents")


def ingest_room(
    source: Source,
    config: DealConfig,
    out: Path,
    *,
    chosen: Chosen | None = None,
    config_file: Path | None = None,
    room_moved: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Bring the store in `out` up to date. Without `chosen`, the config's settings count as they are."""
    start = time.perf_counter()
    read_passwords(config.extraction.passwords_file)  # a wrong name is refused before any store is made
    if config.topics:
        check_topics(config.topics)
    refuse_unsafe(out)  # before a long listing
    entries = list(list_files(source, config.data_room))
    warnings: list[str] = []

    def warn(message: str) -> None:
        if message not in warnings:
            warnings.append(message)
            log.warning(message)

    with stopping_as_on_ctrl_c(), open_writer(out) as writer:
        moved = _check_room(writer, source, entries, out, room_moved)
        settings, remembered, changed_settings = settle(writer, chosen or Chosen(config.extraction, reset=True))
        passwords = read_passwords(settings.passwords_file)
        recipes, cluster = Recipes(settings), None
        if scheduler:
            from dd_agents.ingestion.cluster import ClusterExecutor

            executor = ClusterExecutor(scheduler, writer.scratch, recipes)
            cluster = executor, executor.count
        with closing(Workers(settings, cluster)) as workers:
            run = Run(writer, workers, recipes, Meter(config.usage), passwords, warn)
            meta = {"room": source.identity, "settings": msgspec.json.encode(settings).decode()}
            if chosen is None or chosen.in_config is not None:  # a run without a config keeps the last one's words
                meta["topics"] = msgspec.json.encode(config.topics).decode()
                meta["glossary"] = msgspec.json.encode(config.glossary).decode()
            writer.set_meta(meta | {"config": config_file.absolute().as_uri() if config_file else ""})
            writer.begin_run()
            changed, removed = _plan(run, entries, moved)
            writer.commit()
            if changed:
                run_to_end(lambda: _read_all(run, source, changed, progress))
        if changed or removed:
            writer.drop_leftovers(run.recipes.is_by_this_code)
        summary = summarise(writer.documents())
        facts = RoomFacts(*read_room_facts(writer.connection))
        summary.omissions = facts.counts(facts.facts)
        summary.unchanged, summary.removed = len(entries) - len(changed), removed
        summary.usage, summary.warnings, summary.seconds = run.meter.usage, warnings, time.perf_counter() - start
        summary.settings_remembered, summary.settings_changed = remembered, changed_settings
        # The worst gaps name files, which `forget` could then not erase.
        writer.end_run(msgspec.json.encode(msgspec.structs.replace(summary, worst_gaps=[])).decode())
    return summary


def _check_room(writer: Writer, source: Source, entries: list[Entry], out: Path, room_moved: bool) -> bool:
    """Whether the room is in another place than last time."""
    known = writer.meta("room")
    moved = known not in (None, source.identity)
    if moved and not room_moved:
        raise StoreError(
            f"{out} holds another room, {known}. Give this one its own --out; "
            "if it is the same room in a new place, add --room-moved."
        )
    if not entries and writer.roots():
        raise SourceError(f"{source.identity} shows no files. Is its drive connected? The store is left as it was.")
    return moved


def _plan(run: Run, entries: list[Entry], moved: bool) -> tuple[list[Entry], int]:
    """The files to read, and how many were removed. Until a file is read, the store lists it as a gap."""
    writer = run.writer
    known = writer.roots()
    waiting = make_gap("not_read_yet", "the run has not reached this file")
    outdated = make_gap("not_read_yet", "the file has changed, and the text is that of its earlier version")
    changed = []
    for entry in entries:
        root = known.pop(entry.path, None)
        if root is None:
            writer.set_tree(entry.path, [unread(entry.path, entry.uri, waiting, entry.size)])
        elif entry.stamp and root.stamp and entry.stamp != root.stamp:
            writer.mark_outdated(entry.path, outdated)
        elif entry.stamp and root.stamp and root.recipe and run.recipes.holds(root.recipe) and not moved:
            continue
        if root is None or entry.stamp not in (None, root.stamp):
            writer.record_unhashed(entry.path, entry.stamp)
        changed.append(entry)
    # What lies in a folder that cannot be opened is not known to be gone.
    closed = tuple(f"{entry.path}/" for entry in entries if entry.gap and entry.gap.code == "inaccessible")
    removed = [path for path in known if not path.startswith(closed)]
    for path in removed:
        writer.set_tree(path, [])
    return changed, len(removed)


async def _read_all(run: Run, source: Source, entries: list[Entry], progress: Progress | None) -> None:
    reader, writer = TreeReader(run), run.writer
    if not run.meter.has_budget:
        entries = sorted(entries, key=lambda entry: -(entry.size or 0))  # small files then fill the last gaps
    total = sum((entry.size or 0) + _FILE_WEIGHT for entry in entries)
    done, files_done = 0.0, 0

    async def read(entry: Entry) -> None:
        nonlocal files_done
        weight, left = ((entry.size or 0) + _FILE_WEIGHT) / total, 1.0

        def advance(share: float) -> None:
            nonlocal done, left
            share = min(share, left)
            done, left = done + share * weight, left - share
            if progress:
                progress(done, files_done, len(entries))

        tree = await reader.read(source, entry, advance)
        recipe = recipe_of(tree)
        own = run.recipes.now([f"bytes_fit:{tree[0].document.size or 0}"])
        writer.set_tree(entry.path, tree, entry.stamp, None if recipe is None else recipe | own)
        files_done += 1
        advance(left)

    # Coroutines write only between two awaits, so the store is whole whenever this one has its turn.
    reading = asyncio.ensure_future(each(entries, read, reader.at_once))
    try:
        while not reading.done():
            await asyncio.wait([reading], timeout=_COMMIT_SECONDS)
            if not reading.done():
                writer.commit()
        reading.result()
    except asyncio.CancelledError:  # Ctrl-C, SIGTERM or a closed terminal
        writer.commit()
        raise
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)
