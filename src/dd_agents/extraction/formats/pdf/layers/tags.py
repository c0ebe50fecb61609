"""What a file's own tags say of its text: headings, watermarks, running heads and optional layers."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, repeat
from typing import Any

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, bare, bytes_of, pdfium, pointers, text_of
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import Token

_FURNITURE = ("Watermark", "Header", "Footer")
_HEADING = re.compile(r"H([1-6]?)|Title")
_NO_HEADING_WITHIN = frozenset({"P", "Table", "TOC", "Figure", "Span", "Link", "Note", "Form"})
_MAX_ELEMENTS = 5000
_MAX_HEADING_WORDS = 25  # a word processor tags a whole numbered clause by its outline level


def apply_marks(page: PdfPage, tokens: list[Token], objects: dict[Handle, Any], drawing: Drawing) -> list[Token]:
    """Label headings and furniture, and return the words on optional layers, which may be switched off."""
    furniture: set[Handle] = set()
    optional: set[Handle] = set()
    meanings: dict[Handle, set[Handle] | None] = {}
    for item, mark in _marks(objects):
        if mark not in meanings:
            name = _text(bytes_of(pdfium.FPDFPageObjMark_GetName, mark))
            subtype = name == "Artifact" and _text(
                bytes_of(pdfium.FPDFPageObjMark_GetParamStringValue, mark, b"Subtype")
            )
            meanings[mark] = optional if name == "OC" else furniture if subtype in _FURNITURE else None
        if (found := meanings[mark]) is not None:
            found.update(drawing.within(item) if item in drawing.groups else (item,))
    for token in tokens if furniture else ():
        if token.source in furniture:
            token.layer = "furniture"
    if meanings and pdfium.FPDFCatalog_IsTagged(page.pdf.handle) and (headings := _headings(page)):
        _label_headings(tokens, headings)
    return [token for token in tokens if token.source in optional] if optional else []


def _marks(objects: dict[Handle, Any]) -> Iterator[tuple[Handle, Handle]]:
    handles = objects.values()
    counts = list(map(bare.FPDFPageObj_CountMarks, handles))
    for depth in range(max(counts, default=0)):
        deep = [count > depth for count in counts]
        marks = map(bare.FPDFPageObj_GetMark, compress(handles, deep), repeat(depth))
        yield from zip(compress(objects, deep), marks, strict=True)


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-16-le", "replace").rstrip("\0")


def _label_headings(tokens: list[Token], headings: list[tuple[int, set[int]]]) -> None:
    ids = list(map(bare.FPDFPageObj_GetMarkedContentID, pointers([token.source for token in tokens])))
    for level, own in headings:
        words = list(compress(tokens, map(own.__contains__, ids)))
        for token in words if len(words) <= _MAX_HEADING_WORDS else ():
            token.heading = level


def _headings(page: PdfPage) -> list[tuple[int, set[int]]]:
    """The level of each heading on the page, with the numbers of its marked content."""
    tree = pdfium.FPDF_StructTree_GetForPage(page.handle)
    if not tree:
        return []
    count = pdfium.FPDF_StructTree_CountChildren(tree)
    pending = list(filter(None, (pdfium.FPDF_StructTree_GetChildAtIndex(tree, index) for index in range(count))))
    headings = []
    for element in pending:
        kind = text_of(pdfium.FPDF_StructElement_GetType, element)
        if match := _HEADING.fullmatch(kind):
            headings.append((int(match[1] or 1), _content([element, *_children(element)])))
        elif kind not in _NO_HEADING_WITHIN and len(pending) < _MAX_ELEMENTS:
            pending += _children(element)
    pdfium.FPDF_StructTree_Close(tree)
    return headings


def _children(element: Handle) -> list[Handle]:
    indexes = range(pdfium.FPDF_StructElement_CountChildren(element))
    return list(filter(None, map(pdfium.FPDF_StructElement_GetChildAtIndex, repeat(element), indexes)))


def _content(elements: Iterable[Handle]) -> set[int]:
    return {
        pdfium.FPDF_StructElement_GetChildMarkedContentID(element, index)
        for element in elements
        for index in range(pdfium.FPDF_StructElement_CountChildren(element))
    } - {-1}
