"""Reading one file's bytes: which tasks it takes, and keeping each one's result as it arrives."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from dd_agents.errors import ReadError
from dd_agents.extraction.chains import PAGE_OCR, chain_for
from dd_agents.extraction.failures import DEFECT, DEFECT_REASON
from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.memory import OcrMemory
from dd_agents.extraction.part import Part
from dd_agents.ingestion import long_sheets, tasks
from dd_agents.ingestion.futures import each
from dd_agents.ingestion.recipes import OCR_FACETS, Recipes, code_facets
from dd_agents.ingestion.tasks import Job, Opened, Spooled
from dd_agents.ingestion.usage import Meter
from dd_agents.ingestion.workers import Workers
from dd_agents.model import GAP_KINDS, make_gap
from dd_agents.store.records import Content, Finished
from dd_agents.store.writer import Writer

T = TypeVar("T")

# Packed results up to this size stay at hand for the whole run: a letterhead recurs, and a page seldom does.
_RECURRING_BYTES = 2_000
_MODEL_FAILED = "GLM-OCR failed ({}). The other engines read those pages, and the next run asks it again."


class Run(msgspec.Struct):
    """What every file of a run is read with."""

    writer: Writer
    workers: Workers
    recipes: Recipes
    meter: Meter
    passwords: tuple[str, ...]
    warn: Callable[[str], None]

    @property
    def at_once(self) -> int:
        return 3 * self.workers.count


class FileReading:
    def __init__(self, run: Run, job: Job, path: str, advance: Callable[[float], None]) -> None:
        self._run = run
        self._job = job
        self._path = path
        self._advance = advance  # by a share of the file's OCR
        self._seconds = 0.0
        self._notes: list[Part] = []  # for the tasks that failed or were not run
        self._large_results: set[str] = set()  # the keys of those in the OCR memory
        self._model_failed = False

    async def read(self) -> Content:
        """Store the reading. ReadError means that there is none to store."""
        run = self._run
        run.meter.admit()
        opened = await self._perform(tasks.open_file, self._job)
        self._warn(opened.missing_tools)
        if isinstance(opened.result, Finished):
            finished, needed_ocr = opened.result, False
            if finished.document.status != "failed":
                run.meter.admit(finished.document.text_pages)
        else:
            finished, needed_ocr = await self._read_rest(opened, opened.result)
        derived = await self._derive_batches(finished.batches) if self._job.indexed else []
        document = finished.document
        gaps = [*document.gaps, *(member.gap for member in opened.members if member.gap)]
        if any(gap.code == DEFECT for gap in gaps):
            run.warn(f"{DEFECT_REASON} of some pages: see the {DEFECT} gaps")
        lasting = not self._model_failed and not any(GAP_KINDS[gap.code].transient for gap in gaps)
        recipe = run.recipes.of(document, opened.members, needed_ocr) if lasting else None
        run.meter.record(document, self._seconds)
        run.writer.add_usage(self._path, document, self._seconds)
        pieces = long_sheets.pieces_in(finished.batches), long_sheets.derived_in(derived)
        return run.writer.add_content(self._job.file.sha256, finished, opened.members, recipe, *pieces)

    async def _derive_batches(self, batches: list[str]) -> list[str]:
        if not batches:
            return []
        self._run.workers.expect(len(batches))
        pairs = list(zip([None, *batches], batches, strict=False))
        return await each(pairs, lambda pair: self._perform(long_sheets.derive_batch, *pair), self._run.at_once)

    async def _read_rest(self, opened: Opened, first: Spooled) -> tuple[Finished, bool]:
        run, job = self._run, self._job
        batches = list(tasks.page_batches(opened.page_count, job.settings))
        later = batches[1:] if opened.format in PAGE_OCR else []
        facets = ["choices", "ocr_always", *code_facets(opened.format, chain_for(opened.format, job.settings))]

        async def read_batch(numbers: tuple[int, ...]) -> Spooled | None:
            lost = Part(gaps=[make_gap("worker_failed", "", numbers)])
            return await self._part(facets, lost, tasks.read_pages, job, opened.format, numbers)

        run.workers.expect(len(later))
        parts = [first, *filter(None, await each(later, read_batch, run.at_once))]
        scans = sorted({number for part in parts for number in part.needs_ocr})
        needed_ocr = bool(scans or opened.pictures)
        page_count = sum(map(len, batches))
        if needed_ocr:
            parts += await self._read_by_ocr(opened, scans, page_count, [*facets, *OCR_FACETS])
        else:
            run.meter.admit(page_count)
        self._notes.sort(key=lambda note: (note.picture or "", note.gaps[0].pages))
        return await self._perform(tasks.finish, job, [part.path for part in parts], self._notes), needed_ocr

    async def _read_by_ocr(self, opened: Opened, scans: list[int], page_count: int, facets: list[str]) -> list[Spooled]:
        run = self._run
        job = replace(self._job, settings=run.recipes.ocr_settings)
        wanted: list[int | str] = [*scans, *opened.pictures]
        is_off = job.settings.ocr == "never"
        allowed = set(wanted[: 0 if is_off else job.settings.max_ocr_pages])
        unread_code = "ocr_off" if is_off else "ocr_page_limit"
        ocr_pages = min(len(allowed), page_count)
        run.meter.admit(page_count - ocr_pages, ocr_pages)
        run.workers.expect(len(allowed))
        if allowed:
            job = replace(job, ocr_memory=self._recall())
            if job.settings.ocr_backend != "pytesseract":
                self._warn(installed.advice())

        async def read_one(item: int | str) -> Spooled | None:
            part = None
            if isinstance(item, str):
                picture_job = job if item in allowed else replace(job, settings=replace(job.settings, ocr="never"))
                lost = Part(gaps=[make_gap("worker_failed", "")], picture=item)
                part = await self._part(facets, lost, tasks.ocr_picture, picture_job, item, unread_code)
            elif item in allowed:
                lost = Part(gaps=[make_gap("worker_failed", "", [item])])
                part = await self._part(facets, lost, tasks.ocr_page, job, opened.format, item)
            else:
                self._notes.append(Part(gaps=[make_gap(unread_code, "OCR did not run", [item])]))
            self._advance(1 / len(wanted))
            return part

        parts = await each(wanted, read_one, run.at_once)
        if job.ocr_memory:
            for key in self._large_results:
                job.ocr_memory.drop(key)
        return list(filter(None, parts))

    def _recall(self) -> OcrMemory:
        """The run's OCR memory, filled with what the store holds for this file. Workers never open the store."""
        writer, recipes = self._run.writer, self._run.recipes
        memory = OcrMemory(writer.scratch / "recognised", recipes.ocr_engines)
        for key, result in writer.recognised(self._job.file.sha256, self._path, recipes.ocr_code):
            memory.keep(key, result)
            self._note_size(key, result)
        return memory

    def _note_size(self, key: str, result: bytes) -> None:
        if len(result) > _RECURRING_BYTES:
            self._large_results.add(key)

    async def _part(
        self, facets: list[str], lost: Part, task: Callable[..., Spooled], job: Job, *arguments: Any
    ) -> Spooled | None:
        """A task's part, from an interrupted run if that got so far. If its worker fails, `lost` is noted instead."""
        writer, sha256 = self._run.writer, job.file.sha256
        description = json.dumps([task.__name__, arguments, self._run.recipes.now(facets)])
        key = hashlib.sha256(description.encode()).hexdigest()
        if data := writer.find_part(sha256, key):
            return tasks.spool_part(job, msgspec.msgpack.decode(data, type=Part))
        try:
            part = await self._perform(task, job, *arguments)
        except ReadError as error:
            if error.code != "worker_failed":
                raise
            self._notes.append(replace(lost, gaps=[replace(lost.gaps[0], reason=f"{{pages}}: {error.reason}")]))
            return None
        self._warn(part.missing_tools)
        self._warn([_MODEL_FAILED.format(why) for why in part.model_failures])
        if part.model_failures:
            self._model_failed = True
        else:
            writer.add_part(sha256, key, part.path.read_bytes())
        if part.recognised:
            writer.add_recognised(sha256, self._run.recipes.ocr_code, part.recognised)
        while part.recognised:  # the part outlives them, until its file is finished
            self._note_size(*part.recognised.popitem())
        return part

    async def _perform(self, task: Callable[..., T], *arguments: Any) -> T:
        value, seconds = await self._run.workers.run(task, *arguments)
        self._seconds += seconds
        return value

    def _warn(self, messages: list[str]) -> None:
        for message in messages:
            self._run.warn(message)
