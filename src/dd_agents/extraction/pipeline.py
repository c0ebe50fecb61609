"""The one loop that runs a chain of readers and records every attempt."""

import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from dd_agents.decoding import decoding_with
from dd_agents.errors import MissingToolError, ReadError
from dd_agents.extraction.chains import OFFICE, PAGE_OCR, WRAPPERS, Step, chain_for, load
from dd_agents.extraction.failures import DEFECT, as_read_error, cause_gap
from dd_agents.extraction.formats import unreadable
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.part import Part
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Flag, Gap, Page, make_gap, name_pages

_GARBAGE = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
_MAX_GARBAGE_SHARE = 0.2
_MIN_GARBAGE = 8


def read_file(request: Request, first_pages: tuple[int, ...], scratch: Path) -> tuple[Part, Reading]:
    """Identify a file and read it: all of it, or `first_pages` of a format that is read page by page."""
    with decoding_with(request.settings.code_pages) as used:
        part, reading = _unwrap_and_read(request, first_pages, scratch)
    for encoding in dict.fromkeys(used):
        if request.settings.encoding:
            part.chain.append(f"encoding ({encoding}, as set)")
        else:
            part.chain.append(f"encoding ({encoding}, guessed)")
            detail = f"read as {encoding}: if accented letters or currency signs look wrong, name the right --encoding"
            part.flags.append(Flag("encoding_guessed", detail=detail))
    return part, reading


def _unwrap_and_read(request: Request, first_pages: tuple[int, ...], scratch: Path) -> tuple[Part, Reading]:
    from dd_agents.extraction.identify import identify

    request = replace(request, format=identify(request.path))
    unwrapped = []
    if wrapper := WRAPPERS.get(request.format):
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        inner = scratch / "unwrapped"
        try:
            load(wrapper.function)(request, inner)
        except Exception as error:  # noqa: BLE001
            gap = cause_gap(error)
            return Part(format=request.format, chain=[f"{wrapper.name} (failed: {gap.reason})"], gaps=[gap]), Reading()
        request, unwrapped = replace(request, path=inner, format=identify(inner)), [wrapper.name]
        if request.format in PAGE_OCR:  # later tasks open the outer file, so they could not read its pages
            request = replace(request, format="unknown")
    part, reading = run_chain(replace(request, pages=first_pages) if request.format in PAGE_OCR else request)
    part.chain[:0] = unwrapped
    if request.format in OFFICE and part.pages:
        from dd_agents.extraction.packages import embedded_files

        reading.members = chain(reading.members, embedded_files.members(request))
    return part, reading


def run_chain(request: Request) -> tuple[Part, Reading]:
    """Read with the first step that can. The Reading is that step's, for its pictures and members."""
    part = Part(format=request.format)
    first: Reading | None = None
    errors: list[ReadError] = []
    failed: dict[int, str] = {}
    for step in chain_for(request.format, request.settings):
        try:
            reading = _attempt(step, request)
        except MissingToolError as error:
            part.chain.append(f"{step.name} (missing)")
            part.missing_tools.append(str(error))
            continue
        except Exception as error:  # noqa: BLE001
            errors.append(as_read_error(error))
            part.chain.append(f"{step.name} (failed: {errors[-1].reason})")
            if errors[-1].final:
                break
            continue
        first = first or reading
        part.pages += reading.pages
        part.gaps += reading.gaps + _unseen_by(step, request.format, reading)
        part.flags += reading.flags
        part.needs_ocr += reading.needs_ocr
        part.repeats |= {page: source for page, source in reading.repeats.items() if page not in reading.needs_ocr}
        failed = {number: failed.get(number, why) for number, why in reading.failed_pages.items()}
        if not failed:
            part.chain.append(step.name)
            break
        reasons = "; ".join(dict.fromkeys(reading.failed_pages.values()))
        part.chain.append(f"{step.name} (failed on {name_pages(failed)}: {reasons})")
        request = replace(request, pages=tuple(sorted(failed)))

    if first is None:
        # The first reader knows the format best, unless a later one could name the cause.
        cause = next((e for e in errors if e.code not in ("damaged", "unsupported_format")), None)
        cause = cause or next(iter(errors), None)
        if cause:
            part.gaps.append(cause_gap(cause))
        elif part.missing_tools:
            part.gaps.append(make_gap("reader_missing", "no reader for it is installed", remedy=part.missing_tools[0]))
        else:
            part.gaps.append(unreadable.gap_for(part.format))
        return part, Reading()
    part.gaps += [cause_gap(error) for error in errors if error.code == DEFECT]
    for number, why in failed.items():
        part.pages.append(Page(number))
        if not any(gap.code == DEFECT and number in gap.pages for gap in part.gaps):
            part.gaps.append(make_gap("damaged_page", f"{{pages}} could not be read: {why}", [number]))
    part.metadata = first.metadata
    part.page_count = len(first.pages) if first.page_count is None else first.page_count
    return part, first


def _unseen_by(step: Step, format: str, reading: Reading) -> list[Gap]:
    """The gap that says what a step cannot see, on whatever it read."""
    if not (step.loses and reading.pages):
        return []
    numbers = [page.number for page in reading.pages] if format in PAGE_OCR else []
    reason = f"only a fallback reader could read {{pages}}, and it may miss {step.loses}"
    return [make_gap("unread_content", reason, numbers, step.remedy)]


def _attempt(step: Step, request: Request) -> Reading:
    try:
        read = load(step.function)
    except ImportError as error:
        raise MissingToolError(f"{step.name} cannot be loaded ({error}): install dd-agents again") from error
    reading: Reading = read(request)
    if request.format in PAGE_OCR:
        for page in reading.pages:
            if _is_garbage(page.text):
                page.blocks, page.tables = [], []
                reading.needs_ocr = sorted({*reading.needs_ocr, page.number})
    elif _is_garbage("".join(page.text for page in reading.pages)):
        raise ReadError("its text is mostly not characters")
    return reading


def _is_garbage(text: str) -> bool:
    garbage = len(_GARBAGE.findall(text))
    return garbage >= _MIN_GARBAGE and garbage > _MAX_GARBAGE_SHARE * len(text)


def ocr_page(request: Request, number: int, recogniser: Recogniser) -> Part:
    part = _run_ocr(lambda: load(PAGE_OCR[request.format])(replace(request, pages=(number,)), recogniser), number)
    part.ocr_page = number
    return part


def ocr_picture(path: Path, sha256: str, recogniser: Recogniser) -> Part:
    from dd_agents.extraction.formats.images import read_picture

    part = _run_ocr(lambda: read_picture(path.read_bytes(), recogniser), 1)
    part.picture = sha256
    return part


def _run_ocr(read: Callable[[], Reading], number: int) -> Part:
    try:
        reading = read()
    except MissingToolError as error:
        gap = make_gap("ocr_unavailable", "OCR is unavailable", [number], str(error))
        return Part(gaps=[gap], missing_tools=[str(error)], ocr_steps=["unavailable"])
    except Exception as error:  # noqa: BLE001
        cause = as_read_error(error)
        code = "ocr_failed" if cause.code == "damaged" else cause.code
        return Part(gaps=[make_gap(code, cause.reason, [number])], ocr_steps=[f"failed ({cause.reason})"])
    gaps = [replace(gap, pages=gap.pages or [number]) for gap in reading.gaps]
    return Part(
        pages=reading.pages, gaps=gaps, flags=reading.flags, needs_ocr=reading.needs_ocr, ocr_steps=reading.ocr_steps
    )
