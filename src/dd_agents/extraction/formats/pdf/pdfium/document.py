"""Open a PDF and its pages."""

import ctypes
import os
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.pdf.pdfium.bindings import LOCK, Handle, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.truncation import is_truncated, mend
from dd_agents.extraction.reader import Request
from dd_agents.model import Metadata
from dd_agents.model.geometry import Frame, Transform

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_USER_UNIT = re.compile(rb"/UserUnit\s+([0-9]{0,5}\.?[0-9]+)(?![0-9]|\s+0\s+R)")
_SMALLEST_SHEET, _LARGEST_SHEET = 400, 5000  # units on the long side: a page beyond these may not be measured in points
_SEARCHED_BYTES = 16 << 20  # a larger file takes too long to search whenever it is opened


class Pdf:
    """An open document. Use it under LOCK."""

    def __init__(self, handle: Handle, data: bytes | None = None, names_unit: bool = False) -> None:
        self.handle = handle
        self.names_unit = names_unit  # some page is seen to have a unit of its own
        self.page_count: int = pdfium.FPDF_GetPageCount(handle)
        self._data = data  # PDFium reads from it for as long as the document is open
        self._form_info = constants.FPDF_FORMFILLINFO(version=2)
        self._forms: Handle | None = None

    @property
    def mended(self) -> bool:
        """Whether it was pieced together from a file that would not open."""
        return self._data is not None

    @property
    def forms(self) -> Handle:
        """The form environment. It parses every field, so only a page with annotations asks for it."""
        if self._forms is None:
            self._forms = pdfium.FPDFDOC_InitFormFillEnvironment(self.handle, ctypes.byref(self._form_info))
        return self._forms

    def page(self, number: int) -> "PdfPage":
        handle = pdfium.FPDF_LoadPage(self.handle, number - 1)
        if not handle:
            raise ReadError("PDFium cannot load it", "damaged_page")
        return PdfPage(self, number, handle)

    @contextmanager
    def copy(self, numbers: list[int]) -> Iterator["Pdf | None"]:
        """A document in memory that holds these pages, decrypted; None if they cannot be copied."""
        with Pdf(pdfium.FPDF_CreateNewDocument()) as copy:
            indexes = (ctypes.c_int * len(numbers))(*[number - 1 for number in numbers])
            yield copy if pdfium.FPDF_ImportPagesByIndex(copy.handle, self.handle, indexes, len(numbers), 0) else None

    def unit_of(self, number: int) -> float:
        """The points in one unit of a page's own space. PDFium ignores it, but writes it into a copy of the page."""
        with self.copy([number]) as copy:
            found = _USER_UNIT.search(copy.save()) if copy else None
        return float(found[1]) if found and float(found[1]) > 0 else 1.0

    def save(self) -> bytes:
        """The document's bytes, as PDFium writes it."""
        parts: list[bytes] = []

        def write(_: object, data: int, size: int) -> int:
            parts.append(ctypes.string_at(data, size))
            return 1

        writer = constants.FPDF_FILEWRITE(version=1)
        writer.WriteBlock = type(writer.WriteBlock)(write)
        pdfium.FPDF_SaveAsCopy(self.handle, ctypes.byref(writer), 0)
        return b"".join(parts)

    def metadata(self) -> Metadata:
        def get(key: bytes) -> str | None:
            return text_of(pdfium.FPDF_GetMetaText, self.handle, key).strip() or None

        texts = {name: get(name.title().encode()) for name in ("title", "author", "subject", "creator", "producer")}
        return Metadata(**texts, created=iso_date(get(b"CreationDate")), modified=iso_date(get(b"ModDate")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self.close()

    def close(self) -> None:
        if self._forms:
            pdfium.FPDFDOC_ExitFormFillEnvironment(self._forms)
        pdfium.FPDF_CloseDocument(self.handle)


class PdfPage:
    """An open page. `shown` leads from its own space to the page as a viewer shows it, cropped and rotated."""

    def __init__(self, pdf: Pdf, number: int, handle: Handle) -> None:
        self.pdf = pdf
        self.number = number
        self.handle = handle
        self.annotation_count: int = pdfium.FPDFPage_GetAnnotCount(handle)
        self._forms: Handle | None = None
        self._structure: Handle | None = None
        box = (ctypes.c_float * 4)()
        pdfium.FPDF_GetPageBoundingBox(handle, box)
        left, top, right, bottom = box
        is_odd = not _SMALLEST_SHEET < max(right - left, top - bottom) < _LARGEST_SHEET
        self.unit = unit = pdf.unit_of(number) if is_odd or pdf.names_unit else 1.0
        into = Transform(unit, 0, -left * unit, 0, -unit, top * unit)
        upright = Frame(into, (right - left) * unit, (top - bottom) * unit)
        self.shown = upright.turned(-90 * pdfium.FPDFPage_GetRotation(handle))

    @property
    def forms(self) -> Handle:
        """The form environment, with this page's fields loaded."""
        if self._forms is None:
            self._forms = self.pdf.forms
            pdfium.FORM_OnAfterLoadPage(self.handle, self._forms)
        return self._forms

    @property
    def structure(self) -> Handle | None:
        """The page's part of the structure tree, if it has one. PDFium builds it from the whole document's."""
        if self._structure is None:
            self._structure = pdfium.FPDF_StructTree_GetForPage(self.handle)
        return self._structure

    @property
    def label(self) -> str | None:
        """The page number that the file gives it, such as "iv", if that is not just its position."""
        label = text_of(pdfium.FPDF_GetPageLabel, self.pdf.handle, self.number - 1)
        return label if label and label != str(self.number) else None

    def annotations(self) -> Iterator[tuple[Handle, int]]:
        """Each annotation with its subtype. The handle is good until the next is asked for."""
        for index in range(self.annotation_count):
            if annotation := pdfium.FPDFPage_GetAnnot(self.handle, index):
                try:
                    yield annotation, pdfium.FPDFAnnot_GetSubtype(annotation)
                finally:
                    pdfium.FPDFPage_CloseAnnot(annotation)

    def close(self) -> None:
        if self._structure:
            pdfium.FPDF_StructTree_Close(self._structure)
        if self._forms:
            pdfium.FORM_OnBeforeClosePage(self.handle, self._forms)
        pdfium.FPDF_ClosePage(self.handle)


@contextmanager
def open_pdf(request: Request) -> Iterator[Pdf]:
    """The open document, with LOCK held until it is closed."""
    with LOCK, load(request) as pdf:
        yield pdf


_HELD_BYTES = 96 << 20  # of the file, in memory at once


def pages_at_once(pdf: Pdf, path: Path) -> int:
    """How many pages to read before opening the file afresh, as PDFium keeps every stream until it is closed."""
    return max(1, _HELD_BYTES * pdf.page_count // path.stat().st_size)


class _KeptPdf(NamedTuple):
    key: Hashable
    pdf: Pdf
    uses_left: int


_LONG_PAGES = 300  # a shorter file is quick to open again for each page
_kept: dict[int, _KeptPdf] = {}  # by process, since a forked worker must not share its parent's open file


@contextmanager
def reopen_pdf(request: Request) -> Iterator[Pdf]:
    """`open_pdf` for one page after another. Finding page 5,000 afresh takes 45 ms, so a long file stays open."""
    key = request.path, request.passwords, _version_of(request.path)
    with LOCK:
        kept = _kept.pop(os.getpid(), None)
        if kept and kept.key != key:
            kept.pdf.close()
        if not kept or kept.key != key:
            pdf = load(request)
            kept = _KeptPdf(key, pdf, pages_at_once(pdf, request.path) if pdf.page_count > _LONG_PAGES else 1)
        try:
            yield kept.pdf
        finally:
            if kept.uses_left > 1:
                _kept[os.getpid()] = kept._replace(uses_left=kept.uses_left - 1)
            else:
                kept.pdf.close()


def load(request: Request) -> Pdf:
    """Open the file with whichever password fits, or what can be saved of it. The caller holds LOCK and closes it."""
    for password in (None, *request.passwords):
        secret = None if password is None else password.encode("utf-8", "replace")
        if handle := pdfium.FPDF_LoadDocument(os.fsencode(request.path), secret):
            return Pdf(handle, names_unit=_names_unit(request.path, _version_of(request.path)))
        if (error := pdfium.FPDF_GetLastError()) != constants.FPDF_ERR_PASSWORD:
            break
    if error == constants.FPDF_ERR_PASSWORD:
        raise ReadError("the PDF needs a password", "password_required", final=True)
    if error == constants.FPDF_ERR_SECURITY:
        raise ReadError("the PDF is locked by rights management or a certificate", "rights_managed", final=True)
    return _salvage(request.path)


def _version_of(path: Path) -> Hashable:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=16)
def _names_unit(path: Path, version: Hashable) -> bool:
    """A scan is opened once for each page, so the answer is kept for each `version` of the file."""
    return path.stat().st_size <= _SEARCHED_BYTES and b"/UserUnit" in path.read_bytes()


def _salvage(path: Path) -> Pdf:
    truncated = is_truncated(path)
    if (data := mend(path)) and (handle := pdfium.FPDF_LoadMemDocument64(data, len(data), None)):
        return Pdf(handle, data)
    if truncated:
        # Final, since a later reader that made something of it would not say that the rest is missing.
        raise ReadError("the file ends early, and none of its pages could be recovered", "truncated", final=True)
    raise ReadError("the structure of the PDF is damaged")


def iso_date(text: str | None) -> str | None:
    """A PDF's date, such as D:20240131, in ISO 8601; None if it is no date."""
    if match := _DATE.match(text or ""):
        year, month, day, hour, minute, second, utc, zone, zone_minutes = match.groups("")
        offset = utc or (zone and f"{zone}:{zone_minutes or '00'}")
        clock = f"T{hour}:{minute or '00'}:{second or '00'}{offset}" if hour else ""
        date = f"{year}-{month or '01'}-{day or '01'}{clock}"
        with suppress(ValueError):
            datetime.fromisoformat(date)
            return date
    return None
