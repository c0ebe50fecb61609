"""The markitdown library, the last step of several chains.

Word, PowerPoint and HTML files reach it marked as they reach anydoc, so this step loses no comment or deletion either.
Each converter is called directly: markitdown's own dispatch guesses formats and returns unknown markup as text.
"""

import io
import logging
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lxml import etree

from dd_agents.errors import MissingToolError, ReadError
from dd_agents.extraction.flow.compose import compose_page, compose_section
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Paragraph
from dd_agents.extraction.flow.markdown import page_flow, shield, shielded_flow
from dd_agents.extraction.formats.html.looks import BLOCKS, HEADINGS
from dd_agents.extraction.formats.html.reader import is_data_table, open_html, table_flow
from dd_agents.extraction.packages.zip_package import Element, empty
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Page, make_gap

if TYPE_CHECKING:
    from pypdf import PageObject, PdfReader

METHOD = "markitdown"

_SCAN_PIXELS = 250_000
_SILENT_ANNOTATIONS = ("/Link", "/Popup")


def read(request: Request) -> Reading:
    if request.format not in _READERS:
        raise ReadError("markitdown does not read this kind of file", "unsupported_format")
    return _READERS[request.format](request)


def _markdown(converter: str, data: bytes) -> str:
    try:
        library = import_module("markitdown")  # this package has turned onnxruntime's telemetry off by now
    except ImportError as error:
        raise MissingToolError("markitdown cannot be loaded: install dd-agents again") from error
    convert = getattr(library.converters, converter)().convert
    try:
        return str(convert(io.BytesIO(data), library.StreamInfo(charset="utf-8")).markdown)
    except library.MissingDependencyException as error:
        raise MissingToolError("a part of markitdown is missing: install dd-agents again") from error
    except library.ResourceLimitExceeded as error:
        raise ReadError("the file is past one of markitdown's limits", "limit_exceeded") from error


def _shield_texts(roots: Iterable[Element]) -> None:
    for root in roots:
        for text in root.iter("{*}t"):
            text.text = shield((text.text or "").replace("\n", " "))


def _docx(request: Request) -> Reading:
    from dd_agents.extraction.formats.word.docx.rewrite import read_docx
    from dd_agents.extraction.formats.word.docx.wordml import become_text

    def convert(body: Element, pack: Callable[[], bytes], marks: AsideMarks) -> Flow:
        etree.strip_elements(body, "{*}tabs", "{*}vMerge")  # Markdown would shift the cells beside a merged one
        for nested in body.iterfind(".//{*}tc/{*}tbl"):
            nested[:] = list(nested.iter("{*}p"))
            nested.tag = "flattened"
        etree.strip_tags(body, "flattened")
        for tab in list(body.iter("{*}tab", "{*}ptab")):
            become_text(tab, " ")
        _shield_texts([body])
        return shielded_flow(_markdown("DocxConverter", pack()), marks)

    return read_docx(request, convert, METHOD)


def _pptx(request: Request) -> Reading:
    from dd_agents.extraction.formats.slides.pptx import read_pptx

    def convert(slides: list[Element], pack: Callable[[], bytes], marks: AsideMarks) -> Flow:
        for properties in (each for slide in slides for each in slide.iter("{*}cNvSpPr")):
            properties.set("txBox", "1")  # markitdown fails on a shape that is of no kind
        _shield_texts(slides)
        return shielded_flow(_markdown("PptxConverter", pack()), marks)

    return read_pptx(request, convert, METHOD)


def _html(request: Request) -> Reading:
    marks = AsideMarks()
    root, metadata = open_html(request.path.read_bytes(), marks)
    tables: dict[str, Flow] = {}
    for table in [table for table in root.iter("table") if is_data_table(table)]:  # Markdown has no merged cells
        content = table_flow(table)
        empty(table)
        table.text = marks.start(Aside())
        tables[table.text] = content
    preformatted = {inner for outer in root.iter("pre") for inner in outer.iter()}
    for element in root.iter():
        element.text = _shield_html(element.text, element in preformatted)
        element.tail = _shield_html(element.tail, element.getparent() in preformatted)
        if element.tag not in HEADINGS and element.tag != "br":
            element.tag = "p" if element.tag in BLOCKS else "span"
        element.attrib.clear()
    flow: Flow = []
    for node in shielded_flow(_markdown("HtmlConverter", etree.tostring(root, encoding="utf-8")), marks):
        if isinstance(node, Paragraph) and node.text.strip() in tables:
            flow += tables.pop(node.text.strip())
        else:
            flow.append(node)
    reading = compose_section([*flow, *(node for table in tables.values() for node in table)], marks, METHOD)
    reading.metadata = metadata
    return reading


def _shield_html(text: str | None, is_preformatted: bool) -> str | None:
    return text and shield(text if is_preformatted else " ".join(re.split("[\r\n]", text)))


def _pdf(request: Request) -> Reading:
    """Read a PDF page by page. markitdown loses the page breaks, so it is given each page as a file of its own."""
    from pypdf import PdfWriter

    with request.path.open("rb") as file:
        document = _open_pdf(file, request.passwords)
        reading = Reading(page_count=len(document.pages))
        for number in request.pages or range(1, len(document.pages) + 1):
            if number > len(document.pages):
                break
            writer, single = PdfWriter(), io.BytesIO()
            try:
                source = document.pages[number - 1]
                writer.add_page(source, excluded_keys=("/Annots", "/B"))
                writer.write(single)
                markdown = _markdown("PdfConverter", single.getvalue())
                has_scan, has_annotations = _has_scan(source), _has_annotations(source)
            except (MissingToolError, MemoryError):
                raise
            except Exception:  # noqa: BLE001  (two parsers that raise anything, and one page must not cost the rest)
                reading.failed_pages[number] = "markitdown cannot read it"
                continue
            is_legible = "(cid:" not in markdown  # what pdfminer writes for a character without a meaning
            page = compose_page(Page(number, "page", METHOD), page_flow(markdown) if is_legible else [])
            reading.pages.append(page)
            if has_scan or not page.blocks:
                reading.needs_ocr.append(number)
            if has_annotations:
                reason = "the comments or form fields on {pages} could not be read"
                reading.gaps.append(make_gap("unread_content", reason, [number]))
    return reading


def _open_pdf(file: io.BufferedReader, passwords: tuple[str, ...]) -> "PdfReader":
    from pypdf import PdfReader

    for name in ("pypdf", "pdfminer"):  # their warnings quote the file
        logging.getLogger(name).setLevel(logging.CRITICAL)
    document = PdfReader(file)
    if document.is_encrypted and not any(map(document.decrypt, ("", *passwords))):
        raise ReadError("the PDF needs a password", "password_required", True)
    if not document.pages:
        raise ReadError("the PDF has no pages")
    return document


def _has_scan(page: "PageObject") -> bool:
    from pypdf.generic import DictionaryObject

    pending, seen, nothing = [page.get_object()], set(), DictionaryObject()
    while pending:
        holder: Any = pending.pop()
        resources = holder.get("/Resources", nothing).get_object()
        for reference in resources.get("/XObject", nothing).get_object().values():
            item = reference.get_object()
            if "/Width" in item and item["/Width"] * item["/Height"] >= _SCAN_PIXELS:
                return True
            if id(item) not in seen:
                seen.add(id(item))
                pending.append(item)
    return False


def _has_annotations(page: "PageObject") -> bool:
    return any(each.get_object().get("/Subtype") not in _SILENT_ANNOTATIONS for each in page.annotations or ())


_READERS = {"pdf": _pdf, "docx": _docx, "pptx": _pptx, "html": _html}
