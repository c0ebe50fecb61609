"""Read a PDF with PDFium, and name the pages that need OCR."""

from collections.abc import Hashable
from contextlib import closing
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.extraction.failures import DEFECT, as_defect
from dd_agents.extraction.formats.pdf import attachments
from dd_agents.extraction.formats.pdf.audit import damage
from dd_agents.extraction.formats.pdf.compose import native_page
from dd_agents.extraction.formats.pdf.layers import xfa
from dd_agents.extraction.formats.pdf.page import PageReader
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf, open_pdf, pages_at_once
from dd_agents.extraction.formats.pdf.pdfium.truncation import is_truncated
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.scans import wanted_pages
from dd_agents.model import make_gap


def read(request: Request) -> Reading:
    with open_pdf(request) as pdf:
        count = pdf.page_count
        if count <= 0 and not is_truncated(request.path):
            raise ReadError("the PDF has no pages")
        reading = Reading(page_count=count, metadata=pdf.metadata(), members=attachments.members(request))
        numbers = wanted_pages(request, count)
        if count > request.settings.max_pages:
            raise ReadError(f"the file has {count:,} pages, more than max_pages", "limit_exceeded", final=True)
        step = pages_at_once(pdf, request.path)
        _read_pages(pdf, numbers[:step], request, reading)
        _check_file(pdf, request.path, reading)
    for start in range(step, len(numbers), step):
        with open_pdf(request) as pdf:
            _read_pages(pdf, numbers[start : start + step], request, reading)
    return reading


def ocr_page(request: Request, recogniser: Recogniser) -> Reading:
    """The one page of `request.pages`, whole: its own text and what OCR adds."""
    from dd_agents.extraction.formats.pdf.scanned import recognition

    return recognition.read_page(request, recogniser)


def _read_pages(pdf: Pdf, numbers: list[int], request: Request, reading: Reading) -> None:
    unchecked, broken, empty, pinned = [], [], [], []
    letterheads: dict[Hashable, int] = {}  # the first page that has each
    with closing(PageReader(pdf)) as pages:
        for number in numbers:
            try:
                with pages.read(number) as content:
                    reading.pages.append(native_page(content, request.settings))
            except Exception as error:  # noqa: BLE001  PDFium's failures come as ReadError, so any other is ours
                cause = as_defect(error)
                reading.failed_pages[number] = cause.reason
                if cause.code == DEFECT:
                    reading.gaps.append(make_gap(DEFECT, f"{cause.reason} of {{pages}}", [number]))
                continue
            reading.flags += content.flags
            reading.gaps += content.gaps
            always, letterhead = request.settings.ocr == "always", content.audit.letterhead
            if letterhead and not always and letterheads.setdefault(letterhead, number) != number:
                reading.repeats[number] = letterheads[letterhead]
            elif content.audit.needs_ocr or always:
                reading.needs_ocr.append(number)
            if not content.audit.scan:  # a scan is checked when it is decoded for OCR
                unchecked.append(number)
            if content.audit.damaged:
                broken.append(number)
            if content.drawing.is_empty:
                empty.append(number)
            if content.annotations.has_attachment:
                pinned.append(number)
    broken += damage.broken_pages(pdf, unchecked)
    if empty and (is_truncated(request.path) or damage.has_lost_contents(request.path)):
        broken += empty
    if broken:
        reading.gaps.append(damage.gap(broken))
    if pinned and not attachments.may_pin_files(request.path):
        reading.gaps.append(make_gap("unread_content", "a file pinned to {pages} could not be taken out", pinned))


def _check_file(pdf: Pdf, path: Path, reading: Reading) -> None:
    if is_truncated(path):
        reading.gaps.append(make_gap("truncated", "the file ends early, so pages or parts of them may be missing"))
    elif pdf.mended:
        reading.gaps.append(make_gap("damaged", "the list of pages is damaged, so some may be missing or out of order"))
    if attachments.is_wrapper(pdf):
        reading.gaps.append(make_gap("rights_managed", "the page is only a notice: the content is rights-managed"))
    only_notice, answers = xfa.inspect(pdf)
    if only_notice:
        reading.gaps.append(make_gap("dynamic_xfa", "the page is only a notice: the content is a dynamic XFA form"))
    if reading.pages and reading.pages[0].number == 1:
        reading.pages[0].blocks += answers
