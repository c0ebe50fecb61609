"""What annotations draw with a pen or a ruler. Handwriting is not read, so it must be reported."""

import ctypes
from typing import Any

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium
from dd_agents.extraction.formats.pdf.pdfium.drawing import Figure
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import Transform, area, box_of, grow, overlap
from dd_agents.model.placeholders import SIGN_HERE

DRAWN_KINDS = (constants.FPDF_ANNOT_INK, constants.FPDF_ANNOT_LINE, constants.FPDF_ANNOT_POLYLINE)

_MARKER_WIDTH = 5  # points: a pen is finer
_SEE_THROUGH = 0.7  # a marker has less opacity


def pen_strokes(annotation: Handle, kind: int, into: Transform) -> list[Figure]:
    """The strokes of an annotation of one of the `DRAWN_KINDS`. A highlighter has none, as it changes no word."""
    radius, width, opacity = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(1)
    pdfium.FPDFAnnot_GetBorder(annotation, ctypes.byref(radius), ctypes.byref(radius), ctypes.byref(width))
    pdfium.FPDFAnnot_GetNumberValue(annotation, b"CA", ctypes.byref(opacity))
    if width.value > _MARKER_WIDTH or opacity.value < _SEE_THROUGH:
        return []
    if kind == constants.FPDF_ANNOT_INK:
        count = pdfium.FPDFAnnot_GetInkListCount(annotation)
        return [_points(into, pdfium.FPDFAnnot_GetInkListPath, annotation, index) for index in range(count)] or [[]]
    if kind == constants.FPDF_ANNOT_POLYLINE:
        return [_points(into, pdfium.FPDFAnnot_GetVertices, annotation)]
    start, end = constants.FS_POINTF(), constants.FS_POINTF()
    has_ends = pdfium.FPDFAnnot_GetLine(annotation, ctypes.byref(start), ctypes.byref(end))
    return [[into.point(start.x, start.y), into.point(end.x, end.y)]] if has_ends else []


def _points(into: Transform, function: Any, *arguments: Any) -> Figure:
    points = (constants.FS_POINTF * function(*arguments, None, 0))()
    function(*arguments, points, len(points))
    return [into.point(point.x, point.y) for point in points]


_SIGNATURE_WIDTH, _SIGNATURE_HEIGHT = 260, 80  # points
_LABEL_REACH = 24  # points from a signature to the word that asks for it


def is_signature(box: Box, words: PageWords) -> bool:
    """Whether ink is where the page asks for a signature, and no larger than one."""
    if box[2] - box[0] > _SIGNATURE_WIDTH or box[3] - box[1] > _SIGNATURE_HEIGHT:
        return False
    around = grow(box, _LABEL_REACH)
    return any(SIGN_HERE.match(token.text) and area(overlap(around, box_of(token))) for token in words.tokens)
