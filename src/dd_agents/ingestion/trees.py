"""Reading a file of the room together with everything inside it."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.config import limits
from dd_agents.errors import ReadError
from dd_agents.extraction.failures import cause_gap
from dd_agents.ingestion import tasks
from dd_agents.ingestion.files import LocalFile, too_many_members
from dd_agents.ingestion.futures import each
from dd_agents.ingestion.reading import FileReading, Run
from dd_agents.ingestion.tasks import Job
from dd_agents.ingestion.workers import perform
from dd_agents.model import MEMBER_SEPARATOR, Document, Gap, make_gap, timestamp
from dd_agents.sources.names import distinct
from dd_agents.sources.source import Entry, Source
from dd_agents.store.records import Content, MemberRecord, Recipe

Advance = Callable[[float], None]
_QUICK_TO_HASH_BYTES = 200_000  # quicker than a task's trip to a worker and back


class _Tree(Struct):
    """What the documents within one file of the room share."""

    uri: str
    members: int = 0
    size: int = 0


def unread(path: str, uri: str, gap: Gap, size: int | None = None, sha256: str | None = None) -> Content:
    return Content(None, Document(path=path, uri=uri, sha256=sha256, size=size, gaps=[gap], extracted_at=timestamp()))


def recipe_of(tree: list[Content]) -> Recipe | None:
    """What the whole tree depends on, or None when some of it must be tried again."""
    if any(content.recipe is None for content in tree):
        return None
    return {facet: value for content in tree for facet, value in (content.recipe or {}).items()}


class TreeReader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._numbers = count()
        self._being_read: dict[str, asyncio.Event] = {}
        # With a budget the order decides what is read, so it must not depend on timing.
        self.at_once = 1 if run.meter.has_budget else run.at_once

    async def read(self, source: Source, entry: Entry, advance: Advance = lambda share: None) -> list[Content]:
        """The file first, then each member, each with its path and its final status."""
        if entry.gap:
            return [unread(entry.path, entry.uri, entry.gap, entry.size)]
        async with self._scratch() as folder:
            fetch = tasks.fetch, source, entry, folder, self._run.recipes.settings
            try:
                if entry.uri.startswith("file:") and (entry.size or 0) <= _QUICK_TO_HASH_BYTES:
                    await asyncio.sleep(0)  # a run of known files must still let commits and Ctrl-C through
                    file, _ = perform(*fetch)
                else:
                    file, _ = await self._run.workers.run(*fetch)
            except ReadError as error:
                return [unread(entry.path, entry.uri, cause_gap(error), entry.size)]
            return await self._read_file(_Tree(entry.uri), entry.path, file, 0, advance)

    async def _read_file(self, tree: _Tree, path: str, file: LocalFile, depth: int, advance: Advance) -> list[Content]:
        run = self._run
        async with self._scratch() as folder:
            job = Job(file, folder, run.recipes.settings, run.passwords, run.writer.indexed)
            try:
                content = await self._content(job, path, advance)
            except ReadError as error:
                return [unread(path, tree.uri, cause_gap(error), file.size, file.sha256)]
            document = content.document = replace(
                content.document, path=path, uri=tree.uri, sha256=file.sha256, size=file.size
            )
            if not content.members:
                return [content]
            tree.members += len(content.members)
            tree.size += sum(member.size or 0 for member in content.members)
            if refusal := _refusal(tree, depth):
                _add_gap(document, refusal, anything_read=False)
                return [content]

            async def read_member(member: MemberRecord) -> list[Content]:
                member_path = f"{path}{MEMBER_SEPARATOR}{member.name or _inner_name(path, content.members)}"
                if member.gap:
                    return [replace(unread(member_path, tree.uri, member.gap), recipe={})]
                local = LocalFile(str(folder / str(member.sha256)), str(member.sha256), member.size or 0)
                share = 1 / len(content.members)
                return await self._read_file(tree, member_path, local, depth + 1, lambda part: advance(part * share))

            run.workers.expect(len(content.members))
            subtrees = await each(content.members, read_member, self.at_once)
        statuses = [subtree[0].document.status for subtree in subtrees]
        if lacking := len(statuses) - statuses.count("complete"):
            gap = make_gap("member_unread", f"not read in full: {lacking} of the {len(statuses)} files inside it")
            _add_gap(document, gap, anything_read=statuses.count("failed") < len(statuses))
        elif document.gaps:
            document.status = "incomplete"
        return [content, *(member for subtree in subtrees for member in subtree)]

    async def _content(self, job: Job, path: str, advance: Advance) -> Content:
        """The reading of these bytes, with any members that are still to be read in the job's folder."""
        run, sha256 = self._run, job.file.sha256
        while duplicate := self._being_read.get(sha256):
            await duplicate.wait()
        if run.writer.is_forgotten(sha256):
            raise ReadError("the file was erased from the store", "forgotten")
        if content := self._find(sha256):
            if self._all_stored(content, {sha256}):
                return content
            # Without the password that once opened it, a container is read again, and says that it is locked.
            if (await run.workers.run(tasks.unpack_again, job))[0] == content.members:
                return content
        done = self._being_read[sha256] = asyncio.Event()
        try:
            return await FileReading(run, job, path, advance).read()
        finally:
            self._being_read.pop(sha256, None)
            done.set()

    def _find(self, sha256: str) -> Content | None:
        return self._run.writer.find_content(sha256, self._run.recipes.holds)

    def _all_stored(self, container: Content, seen: set[str]) -> bool:
        waiting = list(container.members)
        while waiting:
            sha256 = waiting.pop().sha256
            if sha256 and sha256 not in seen:
                seen.add(sha256)
                content = self._find(sha256)
                if content is None:
                    return False
                waiting += content.members
        return True

    @asynccontextmanager
    async def _scratch(self) -> AsyncIterator[Path]:
        """A name for a folder, which a task creates if it has something to put there."""
        folder = self._run.writer.scratch / str(next(self._numbers))
        try:
            yield folder
        finally:
            if folder.exists():
                shutil.rmtree(folder, ignore_errors=True)


def _inner_name(path: str, members: list[MemberRecord]) -> str:
    name = path.rpartition("/")[2]
    return distinct(name.rpartition(".")[0] or name, {member.name for member in members})


def _refusal(tree: _Tree, depth: int) -> Gap | None:
    if depth >= limits.MAX_CONTAINER_DEPTH:
        return make_gap("limit_exceeded", f"files are nested more than {limits.MAX_CONTAINER_DEPTH} deep")
    return too_many_members() if tree.members > limits.MAX_MEMBERS or tree.size > limits.MAX_UNPACKED_BYTES else None


def _add_gap(document: Document, gap: Gap, anything_read: bool) -> None:
    has_own_text = document.status != "failed" and document.page_count > 0
    document.gaps = [*document.gaps, gap]
    document.status = "incomplete" if anything_read or has_own_text else "failed"
