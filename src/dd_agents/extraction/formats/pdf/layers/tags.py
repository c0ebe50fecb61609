"""What a file's own tags say of its text: headings, watermarks, running heads and optional layers."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import compress, repeat
from typing import Any, Literal

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, bare, bytes_of, pdfium, pointers, text_of
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken

_FURNITURE = ("Watermark", "Header", "Footer")
_HEADING = re.compile(r"H([1-6]?)|Title")
_NO_HEADING_WITHIN = frozenset({"P", "Table", "TOC", "Figure", "Span", "Link", "Note", "Form"})
_MAX_ELEMENTS = 5000  # of the structure tree, so that a huge one does not slow its page
_MAX_HEADING_WORDS = 25  # a word processor tags a whole numbered clause by its outline level


def apply_tags(page: PdfPage, tokens: list[PdfToken], objects: dict[Handle, Any], drawing: Drawing) -> list[PdfToken]:
    """Label headings and furniture, and return the words on optional layers, which may be switched off."""
    furniture: set[Handle] = set()
    optional: set[Handle] = set()
    tagged = {"furniture": furniture, "optional": optional}
    meanings: dict[Handle, str | None] = {}
    for item, mark in _marks(objects):
        if mark not in meanings:
            meanings[mark] = _meaning(mark)
        if meaning := meanings[mark]:
            tagged[meaning].update(drawing.within(item) if item in drawing.groups else (item,))
    if furniture:
        for token in tokens:
            if token.source in furniture:
                token.layer = "furniture"
    if meanings and pdfium.FPDFCatalog_IsTagged(page.pdf.handle) and (headings := _headings(page)):
        _label_headings(tokens, headings)
    return [token for token in tokens if token.source in optional] if optional else []


def _meaning(mark: Handle) -> Literal["optional", "furniture"] | None:
    name = _text(bytes_of(pdfium.FPDFPageObjMark_GetName, mark))
    if name == "OC":
        return "optional"
    if name != "Artifact":
        return None
    subtype = _text(bytes_of(pdfium.FPDFPageObjMark_GetParamStringValue, mark, b"Subtype"))
    return "furniture" if subtype in _FURNITURE else None


def _marks(objects: dict[Handle, Any]) -> Iterator[tuple[Handle, Handle]]:
    """Each object with each of the tags around it, which PDFium calls marks. They are fetched in batches, by depth."""
    handles = objects.values()
    counts = list(map(bare.FPDFPageObj_CountMarks, handles))
    for depth in range(max(counts, default=0)):
        deep = [count > depth for count in counts]
        marks = map(bare.FPDFPageObj_GetMark, compress(handles, deep), repeat(depth))
        yield from zip(compress(objects, deep), marks, strict=True)


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-16-le", "replace").rstrip("\0")


def _label_headings(tokens: list[PdfToken], headings: list[tuple[int, set[int]]]) -> None:
    ids = list(map(bare.FPDFPageObj_GetMarkedContentID, pointers([token.source for token in tokens])))
    for level, own in headings:
        words = list(compress(tokens, map(own.__contains__, ids)))
        if len(words) <= _MAX_HEADING_WORDS:
            for token in words:
                token.heading = level


def _headings(page: PdfPage) -> list[tuple[int, set[int]]]:
    """The level of each heading on the page, with the numbers of its marked content."""
    return [
        (int(match[1] or 1), _content_numbers([element, *_children(element)]))
        for element, kind in elements(page, _NO_HEADING_WITHIN)
        if (match := _HEADING.fullmatch(kind))
    ]


def elements(page: PdfPage, closed: Container[str]) -> Iterator[tuple[Handle, str]]:
    """The page's part of the structure tree: each element and its kind, but none within those of the `closed` kinds."""
    tree = page.structure
    if not tree:
        return
    count = pdfium.FPDF_StructTree_CountChildren(tree)
    pending = list(filter(None, (pdfium.FPDF_StructTree_GetChildAtIndex(tree, index) for index in range(count))))
    for element in pending:
        kind = text_of(pdfium.FPDF_StructElement_GetType, element)
        yield element, kind
        if kind not in closed and len(pending) < _MAX_ELEMENTS:
            pending += _children(element)


def _children(element: Handle) -> list[Handle]:
    indexes = range(pdfium.FPDF_StructElement_CountChildren(element))
    return list(filter(None, map(pdfium.FPDF_StructElement_GetChildAtIndex, repeat(element), indexes)))


def _content_numbers(holders: Iterable[Handle]) -> set[int]:
    return {
        pdfium.FPDF_StructElement_GetChildMarkedContentID(element, index)
        for element in holders
        for index in range(pdfium.FPDF_StructElement_CountChildren(element))
    } - {-1}  # which stands for a child that is another element
