"""Notes, typed-on remarks, stamps and marks, none of which is in a page's own text."""

import re
from html import unescape

from msgspec import Struct

from dd_agents.extraction.formats.pdf.layers import forms, ink
from dd_agents.extraction.formats.pdf.layers.appearance import drawn_text, is_hidden, is_picture, rectangle_of
from dd_agents.extraction.formats.pdf.layers.unprinted import Link, address_of
from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    batch_structs,
    constants,
    each,
    pdfium,
    text_of,
)
from dd_agents.extraction.formats.pdf.pdfium.document import iso_date
from dd_agents.extraction.formats.pdf.pdfium.drawing import Figure
from dd_agents.extraction.formats.pdf.pdfium.textpage import MID_LETTER
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Box
from dd_agents.model.geometry import area, holds_centre, overlap
from dd_agents.model.words import Rule

_SELF_DRAWN = (constants.FPDF_ANNOT_STAMP, constants.FPDF_ANNOT_WATERMARK, constants.FPDF_ANNOT_FREETEXT)
_MAY_COVER = (
    constants.FPDF_ANNOT_SQUARE,
    constants.FPDF_ANNOT_CIRCLE,
    constants.FPDF_ANNOT_POLYGON,
    constants.FPDF_ANNOT_INK,
    constants.FPDF_ANNOT_LINE,
    constants.FPDF_ANNOT_HIGHLIGHT,
    constants.FPDF_ANNOT_REDACT,
    constants.FPDF_ANNOT_STAMP,
    constants.FPDF_ANNOT_FREETEXT,
)


class Annotations(Struct):
    """What a page's annotations say and do. Boxes are in the frame of the page's words."""

    blocks: list[Block] = []
    patches: list[Box] = []  # may hide the text beneath
    strikes: list[Rule] = []
    strokes: list[Figure] = []  # of a pen or a ruler, which may strike words out
    links: list[Link] = []
    pictures: list[Box] = []
    inked: list[Box] = []  # may be signatures
    marked_for_redaction: bool = False  # over text that is still there
    has_attachment: bool = False
    has_handwriting: bool = False


def read_annotations(words: PageWords) -> Annotations:
    """Gather a page's notes and fields as blocks, and the areas that annotations cover, strike out or picture."""
    found = Annotations()
    page = words.text.page
    for annotation, kind in page.annotations():
        if kind == constants.FPDF_ANNOT_POPUP:
            continue
        box = rectangle_of(annotation, words.frame.into)
        if kind == constants.FPDF_ANNOT_LINK:
            found.links.append(Link(box, address_of(annotation, page.pdf)))
            continue
        visible = overlap(box, words.bounds)
        if kind == constants.FPDF_ANNOT_WIDGET:
            block = forms.read_field(annotation, box, words)
        else:
            marked = _marked_areas(annotation, words)
            block = _remark(annotation, kind, box, marked, words)
            found.has_attachment |= kind == constants.FPDF_ANNOT_FILEATTACHMENT
            if kind == constants.FPDF_ANNOT_REDACT:
                found.marked_for_redaction |= bool(_words_in(marked or [box], words))
            if kind in _MAY_COVER and not is_hidden(annotation):
                found.patches += marked or [box]
            if kind in ink.DRAWN_KINDS and not is_hidden(annotation):
                strokes = ink.pen_strokes(annotation, kind, words.frame.into)
                is_ink = kind == constants.FPDF_ANNOT_INK
                if is_ink:
                    found.inked.append(box)
                if strokes and not (is_ink and ink.is_signature(box, words)):
                    found.strokes += filter(None, strokes)
                    found.has_handwriting |= is_ink
            if kind == constants.FPDF_ANNOT_STRIKEOUT and not is_hidden(annotation):
                found.strikes += [rule for area in marked or [box] for rule in _strikes(area, words)]
        if (
            kind == constants.FPDF_ANNOT_STAMP
            and area(visible)
            and not is_hidden(annotation)
            and is_picture(annotation)
        ):
            found.pictures.append(visible)
        if block:
            block.layer = "hidden" if is_hidden(annotation) else block.layer
            found.blocks.append(block)
    return found


def _remark(annotation: Handle, kind: int, box: Box, marked: list[Box], words: PageWords) -> Block | None:
    """The block for what an annotation says, with the words that it is about; None if it says nothing."""

    def get(key: bytes) -> str:
        return text_of(pdfium.FPDFAnnot_GetStringValue, annotation, key)

    text = " ".join((get(b"Contents") or unescape(re.sub(r"<[^>]*>", " ", get(b"RC")))).split())
    if kind in _SELF_DRAWN and not (text and kind == constants.FPDF_ANNOT_FREETEXT):
        shown = drawn_text(annotation, words.text.page)
        text = shown if text in shown else f"{shown} {text}".strip()
    if not text:
        return None
    return Block(
        text,
        layer="furniture" if kind == constants.FPDF_ANNOT_WATERMARK else "comment",
        box=box,
        author=get(b"T") or None,
        date=iso_date(get(b"M")) or iso_date(get(b"CreationDate")),
        anchor=_words_in(marked, words) or None,
    )


def _marked_areas(annotation: Handle, words: PageWords) -> list[Box]:
    """The stretches of text that a highlight, underline or strike-out is on."""
    indexes = range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation))
    quadrilaterals = zip(*batch_structs(bare.FPDFAnnot_GetAttachmentPoints, 8, each(annotation), indexes), strict=True)
    areas = []
    for corners in quadrilaterals:
        xs, ys = corners[::2], corners[1::2]
        areas.append(words.frame.into.box((min(xs), min(ys), max(xs), max(ys))))
    return areas


def _words_in(areas: list[Box], words: PageWords) -> str:
    return " ".join(token.text for box in areas for token in words.tokens if holds_centre(box, token))


def _strikes(box: Box, words: PageWords) -> list[Rule]:
    """A rule through each line of text in the box, wherever a viewer would draw it."""
    left, top, right, bottom = box
    heights = {t.baseline - MID_LETTER * t.style.size for t in words.tokens if t.x0 < right and t.x1 > left}
    return [Rule(left, y, right, y) for y in heights if top < y < bottom]
