"""The units of work. Each is picklable, runs in any worker, and returns values: none touches the store."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction import pipeline
from dd_agents.extraction.assemble import assemble
from dd_agents.extraction.chains import PAGE_OCR
from dd_agents.extraction.ocr.memory import OcrMemory, Recogniser
from dd_agents.extraction.part import Part, Slot
from dd_agents.extraction.reader import Reading, Request
from dd_agents.ingestion import long_sheets
from dd_agents.ingestion.derive import derive
from dd_agents.ingestion.files import LocalFile, check_size, hash_file, max_bytes, spool, unpack
from dd_agents.model import Page, PageSelection, make_gap
from dd_agents.model.packing import encode, pack
from dd_agents.sources.source import Entry, Source
from dd_agents.store.records import Finished, MemberRecord, decode_document, decode_page

PAGES_PER_TASK = 100


class Job(Struct, frozen=True):
    """What all tasks on one file share."""

    file: LocalFile
    folder: Path  # private scratch space, removed when the file and its members are done
    settings: Settings
    passwords: tuple[str, ...]
    indexed: bool = True  # whether the pages will be searched
    ocr_memory: OcrMemory | None = None

    def __repr__(self) -> str:  # keeps the passwords out of a scheduler's logs
        return f"Job({self.file.sha256})"

    def request(self, format: str, pages: tuple[int, ...] | None = None) -> Request:
        path = Path(self.file.path)
        return Request(path=path, format=format, settings=self.settings, passwords=self.passwords, pages=pages)


class Spooled(Struct):
    """A part left in the scratch folder, and what the coordinator must know of it."""

    path: Path
    needs_ocr: list[int]
    missing_tools: list[str]
    recognised: dict[str, bytes] = {}  # the OCR results that it rests on
    model_failures: list[str] = []  # why the OCR model did not answer, if it was asked and did not


class Opened(Struct, kw_only=True):
    format: str
    page_count: int
    members: list[MemberRecord]
    missing_tools: list[str]
    pictures: list[str] = []  # hashes, which are their names in the job's folder
    result: Finished | Spooled  # finished when no more tasks are needed


def fetch(source: Source, entry: Entry, folder: Path, settings: Settings) -> LocalFile:
    check_size(entry.size, settings)
    if not entry.uri.startswith("file:"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = hash_file(source.fetch(entry, folder, max_bytes(settings)))
    check_size(file.size, settings)
    return file


def page_batches(count: int, settings: Settings) -> Iterator[tuple[int, ...]]:
    """The selected pages of a file, a task's worth at a time."""
    numbers = PageSelection.parse(settings.pages).within(count) if settings.pages else iter(range(1, count + 1))
    while batch := tuple(islice(numbers, PAGES_PER_TASK)):
        yield batch


def open_file(job: Job) -> Opened:
    """Identify a file, read it or its first pages, and spool its members and pictures."""
    settings = job.settings
    part, reading = _read_start(job)
    if part.page_count > settings.max_pages:
        reason = f"the file has {part.page_count:,} pages, more than max_pages ({settings.max_pages:,})"
        refusal = Part(format=part.format, chain=part.chain, gaps=[make_gap("limit_exceeded", reason)])
        finished = _finish([refusal], job)
        finished.document.page_count = part.page_count
        return Opened(format=part.format, page_count=part.page_count, members=[], missing_tools=[], result=finished)
    if settings.pages:
        selection = PageSelection.parse(settings.pages)
        part.pages = [page for page in part.pages if page.number in selection]
    numbers = {page.number for page in part.pages}
    for picture in reading.pictures if settings.text else ():
        if picture.page in numbers:
            sha256 = spool([picture.data], job.folder, settings).sha256
            part.slots.append(Slot(sha256, picture.page, picture.position, picture.layer, picture.place))
    members, gaps = unpack(reading.members, job.folder, settings)
    part.gaps += gaps
    for page in part.pages:
        if more := reading.more_rows.pop(page.number, None):
            part.more_rows.append(long_sheets.spool_rows(page, more, job.folder, settings))
    job.file.check_unchanged()
    has_more_pages = part.format in PAGE_OCR and len(list(page_batches(part.page_count, settings))) > 1
    return Opened(
        format=part.format,
        page_count=part.page_count,
        members=members,
        missing_tools=part.missing_tools,
        pictures=list(dict.fromkeys(slot.sha256 for slot in part.slots)),
        result=spool_part(job, part) if has_more_pages or part.needs_ocr or part.slots else _finish([part], job),
    )


def _read_start(job: Job) -> tuple[Part, Reading]:
    first_pages = next(page_batches(job.settings.max_pages, job.settings), ())
    return pipeline.read_file(job.request("unknown"), first_pages, job.folder)


def unpack_again(job: Job) -> list[MemberRecord]:
    """Spool the members of a container whose own reading is already stored."""
    members, _ = unpack(_read_start(job)[1].members, job.folder, job.settings)
    job.file.check_unchanged()
    return members


def read_pages(job: Job, format: str, numbers: tuple[int, ...]) -> Spooled:
    part, _ = pipeline.run_chain(job.request(format, numbers))
    # Gaps of the whole file came with its first pages.
    part.gaps = [gap for gap in part.gaps if gap.pages] if part.pages else part.gaps
    part.gaps = [replace(gap, pages=gap.pages or list(numbers)) for gap in part.gaps]
    return spool_part(job, part)


def ocr_page(job: Job, format: str, number: int) -> Spooled:
    recogniser = Recogniser(job.settings, job.ocr_memory)
    part = pipeline.ocr_page(job.request(format), number, recogniser)
    return replace(spool_part(job, part), recognised=recogniser.used, model_failures=recogniser.model_failures)


def ocr_picture(job: Job, sha256: str, unread_code: str) -> Spooled:
    """With OCR off, a picture that may hold text is a gap with `unread_code`."""
    recogniser = Recogniser(job.settings, job.ocr_memory)
    part = pipeline.ocr_picture(job.folder / sha256, sha256, recogniser)
    if part.needs_ocr:
        part.gaps.append(make_gap(unread_code, "OCR did not run", part.needs_ocr))
    return replace(spool_part(job, part), recognised=recogniser.used, model_failures=recogniser.model_failures)


def finish(job: Job, spooled: list[Path], notes: list[Part]) -> Finished:
    """Assemble spooled parts, and the coordinator's `notes` on the tasks that were not done."""
    decode = msgspec.msgpack.Decoder(Part).decode
    return _finish([decode(path.read_bytes()) for path in spooled] + notes, job)


def spool_part(job: Job, part: Part) -> Spooled:
    job.file.check_unchanged()
    file = spool([pack(part)], job.folder, Settings())
    return Spooled(Path(file.path), part.needs_ocr, part.missing_tools)


def _finish(parts: list[Part], job: Job) -> Finished:
    document = assemble(parts, job.settings)
    batches = long_sheets.take_out(document, parts[0].more_rows, job.folder)
    stored = [_as_stored(page) for page in document.pages]
    return Finished(
        document=decode_document(pack(replace(document, pages=[]))),
        pages=[(page.number, data) for page, data in stored],
        derived=derive([page for page, _ in stored]) if job.indexed else None,
        batches=batches,
    )


def _as_stored(page: Page) -> tuple[Page, bytes]:
    """The page as the store will give it back, which is what must be derived from, and its record."""
    try:
        return page, encode(page)
    except UnicodeEncodeError:
        data = pack(page)
        return decode_page(data), data
