"""Files inside a PDF: attached to the document or pinned to a page, and the members of a portfolio."""

import mmap
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.pdf.pdfium.bindings import LOCK, Handle, bytes_of, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf, load
from dd_agents.extraction.reader import Member, Request
from dd_agents.model import make_gap

_WRAPPED_NAME = re.compile(r"MicrosoftIRMServices|\.p(?:pdf|file)$", re.IGNORECASE)


def _attached(pdf: Pdf) -> list[Handle]:
    indexes = range(pdfium.FPDFDoc_GetAttachmentCount(pdf.handle))
    return list(filter(None, (pdfium.FPDFDoc_GetAttachment(pdf.handle, index) for index in indexes)))


def _is_locked_payload(attachment: Handle) -> bool:
    relation = text_of(pdfium.FPDFAttachment_GetAFRelationship, attachment)
    return relation == "EncryptedPayload" or bool(_WRAPPED_NAME.search(_name(attachment)))


def _name(attachment: Handle) -> str:
    return re.split(r"[/\\]", text_of(pdfium.FPDFAttachment_GetName, attachment))[-1] or "attachment"


def is_wrapper(pdf: Pdf) -> bool:
    """Whether the file is a one-page notice, with the real document inside it under rights management."""
    return pdf.page_count == 1 and any(map(_is_locked_payload, _attached(pdf)))


def may_pin_files(path: Path) -> bool:
    """Whether any page may have a file pinned to it, judged from the bytes, as loading every page is slow.

    The head of a file's stream is never compressed.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"/EmbeddedFile") >= 0 or data.find(b"/FileAttachment") >= 0


def members(request: Request) -> Iterator[Member]:
    """The files inside the PDF.

    The lock is held for one file at a time, since the caller reads each before it asks for the next.
    """
    with LOCK:
        pdf = load(request)
    try:
        found = _members(pdf, request)
        while True:
            with LOCK:
                member = next(found, None)
            if member is None:
                return
            yield member
    finally:
        with LOCK:
            pdf.close()


def _members(pdf: Pdf, request: Request) -> Iterator[Member]:
    wrapper = is_wrapper(pdf)
    seen = set()
    by_name = cache(partial(_files_by_name, request))
    for attachment in _attached(pdf):
        if not (wrapper and _is_locked_payload(attachment)):
            member = _member(attachment, by_name)
            seen.add((member.name, hash(member.chunks)))
            yield member
    if not may_pin_files(request.path):
        return
    for number in range(1, pdf.page_count + 1):
        pinned: list[Member] = []
        with suppress(ReadError), closing(pdf.page(number)) as page:  # a page that will not load has its own gap
            for annotation, kind in page.annotations():
                is_file = kind == constants.FPDF_ANNOT_FILEATTACHMENT
                if is_file and (file := pdfium.FPDFAnnot_GetFileAttachment(annotation)):
                    pinned.append(_member(file, by_name))
        yield from (member for member in pinned if (member.name, hash(member.chunks)) not in seen)


def _member(attachment: Handle, by_name: Callable[[], dict[str, list[bytes]]]) -> Member:
    data = bytes_of(pdfium.FPDFAttachment_GetFile, attachment)
    if data is None and (alike := by_name().get(text_of(pdfium.FPDFAttachment_GetName, attachment))):
        data = alike.pop(0)
    if data is None:
        return Member(_name(attachment), gap=make_gap("damaged", "the PDF names this file but does not hold it"))
    return Member(_name(attachment), (data,))


def _files_by_name(request: Request) -> dict[str, list[bytes]]:
    """The files that PDFium misses: it finds one only if its name and its bytes stand under the same key."""
    from pypdf import PdfReader

    files: dict[str, list[bytes]] = {}
    with suppress(Exception):  # pypdf fails in many ways on a damaged file, and each missing file has its gap
        reader = PdfReader(request.path)
        if reader.is_encrypted:
            any(map(reader.decrypt, ("", *request.passwords)))
        listed = [file.pdf_object for file in reader.attachment_list]
        pins = [pin.get_object() for page in reader.pages for pin in page.annotations or ()]
        specifications: list[Any] = [*listed, *[pin["/FS"] for pin in pins if "/FS" in pin]]
        for specification in specifications:
            streams = specification.get("/EF", {}) and specification["/EF"]
            names = [key for key in ("/UF", "/F") if specification.get(key)]
            if streams and streams.keys().isdisjoint(names):
                name = str(specification[names[0]]) if names else ""
                files.setdefault(name, []).append(streams[next(iter(streams))].get_data())
    return files
