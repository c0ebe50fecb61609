"""Everything on a page that is not text: ruling lines, filled areas, pictures and artwork."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, count, pairwise
from typing import Any, NamedTuple

from msgspec import Struct

from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    constants,
    each,
    fields,
    pdfium,
    pointer,
    pointers,
    record,
)
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.model import Box
from dd_agents.model.geometry import Frame, Transform, area, from_pdf, overlap
from dd_agents.model.words import Rule

_THIN = 3.0  # points: anything thicker is an area and not a line
_RECTANGLE_POINTS = 5
_BLOT_POINTS = 40  # a filled path with more is lettering or artwork, and hides nothing
_ROUNDED_BAR_POINTS = 110  # unless it is one large figure: a browser draws each round corner as several curves
_PATTERN_COLOUR = 0xBFBFBF  # what PDFium reports for a tiling pattern, which may hold a whole scan
_SQUARE_SIDES = (6, 20)  # points
_MAX_DEPTH = 32


class Shape(Struct, gc=False):
    box: Box
    source: Handle
    colour: int | None = None  # None for a picture
    alpha: int = 255
    points: int = 0
    exact: bool = False  # it fills its whole box


class Group(NamedTuple):
    """The objects of the page itself, or of a form within it."""

    objects: list[Handle]
    kinds: bytes
    into: Transform
    forms: tuple[Handle, ...]  # those it lies in, outermost first

    def of_kind(self, kind: int) -> list[Handle]:
        chosen = bytes(kind) + b"\1" + bytes(255 - kind)
        return list(compress(self.objects, self.kinds.translate(chosen))) if kind in self.kinds else []


class Drawing:
    def __init__(self, page: PdfPage, frame: Frame) -> None:
        self.rules: list[Rule] = []
        self.fills: list[Shape] = []
        self.pictures: list[Shape] = []
        self.art: list[Shape] = []
        self.squares: set[Box] = set()  # small and outlined, as a tick box is
        self.groups: dict[Handle, Group] = {}  # by the page or form that holds them
        self._page = page
        self._bounds = (0.0, 0.0, frame.width, frame.height)
        total = pdfium.FPDFPage_CountObjects(page.handle)
        self.is_empty = total <= 0
        self._walk(page.handle, list(map(bare.FPDFPage_GetObject, each(page.handle), range(total))), frame.into, ())

    @cached_property
    def order(self) -> dict[Handle, int]:
        """When each object is painted."""
        return dict(zip(self._flatten(self._page.handle), count()))

    def texts(self) -> list[Handle]:
        return [item for group in self.groups.values() for item in group.of_kind(constants.FPDF_PAGEOBJ_TEXT)]

    def within(self, form: Handle) -> set[Handle]:
        return set(self._flatten(form))

    def _flatten(self, holder: Handle) -> list[Handle]:
        objects = self.groups[holder].objects
        if constants.FPDF_PAGEOBJ_FORM not in self.groups[holder].kinds:
            return objects
        return [leaf for item in objects for leaf in (self._flatten(item) if item in self.groups else (item,))]

    def _walk(self, holder: Handle, objects: list[Handle], into: Transform, forms: tuple[Handle, ...]) -> None:
        kinds = bytes(map(bare.FPDFPageObj_GetType, map(pointer, objects)))
        group = self.groups[holder] = Group(objects, kinds, into, forms)
        if paths := group.of_kind(constants.FPDF_PAGEOBJ_PATH):
            self._add_paths(paths, into)
        if images := group.of_kind(constants.FPDF_PAGEOBJ_IMAGE):
            self._add_images(images, into)
        if shadings := group.of_kind(constants.FPDF_PAGEOBJ_SHADING):
            self.fills += map(Shape, _bounds(pointers(shadings), into), shadings)
        for form in group.of_kind(constants.FPDF_PAGEOBJ_FORM) if len(forms) < _MAX_DEPTH else ():
            children = map(bare.FPDFFormObj_GetObject, each(form), range(pdfium.FPDFFormObj_CountObjects(form)))
            self._walk(form, list(children), matrix_of(form).then(into), (*forms, form))

    def _add_images(self, images: list[Handle], into: Transform) -> None:
        for image, box in zip(images, _bounds(pointers(images), into), strict=True):
            if area(box := overlap(box, self._bounds)):
                self.pictures.append(Shape(box, image))
                short, long = sorted((box[2] - box[0], box[3] - box[1]))
                if short <= 1.5 and long > 4:  # some printer drivers draw every line as a picture
                    self.rules.append(Rule(*box))

    def _add_paths(self, paths: list[Handle], into: Transform) -> None:
        handles = pointers(paths)
        boxes = _bounds(handles, into)
        filled, stroked = fields(bare.FPDFPath_GetDrawMode, "I", 2, handles)
        colours = zip(*fields(bare.FPDFPageObj_GetFillColor, "I", 4, handles), strict=True)
        sizes = map(bare.FPDFPath_CountSegments, handles)
        _, _, width, height = self._bounds
        for path, box, fill, stroke, (red, green, blue, alpha), points in zip(
            paths, boxes, filled, stroked, colours, sizes, strict=True
        ):
            x0, top, x1, bottom = box
            if x1 < 0 or bottom < 0 or x0 > width or top > height:
                continue
            if x0 < 0 or top < 0 or x1 > width or bottom > height:
                x0, top, x1, bottom = box = overlap(box, self._bounds)
            if bottom - top <= _THIN or x1 - x0 <= _THIN:
                if stroke or (fill and alpha):
                    colour = None if stroke else red << 16 | green << 8 | blue
                    self.rules.append(Rule(x0, top, x1, bottom, colour=colour))
                continue
            if fill and alpha:
                shape = Shape(box, path, red << 16 | green << 8 | blue, alpha, points)
                if points <= _RECTANGLE_POINTS:
                    self._add_rectangle(shape)
                else:
                    self._add_filled(shape, into)
            if stroke:
                self._add_stroked(path, box, points, into)

    def _add_rectangle(self, shape: Shape) -> None:
        x0, top, x1, bottom = shape.box
        if bottom - top <= _THIN or x1 - x0 <= _THIN:
            self.rules.append(Rule(x0, top, x1, bottom, colour=shape.colour))
        elif shape.colour == _PATTERN_COLOUR and self._is_pattern(shape.source):
            self.pictures.append(Shape(shape.box, shape.source))
        else:
            shape.exact = True
            self.rules.append(Rule(x0, top, x1, bottom, shape.colour))
            self.fills.append(shape)

    def _is_pattern(self, path: Handle) -> bool:
        if tile := pdfium.FPDFPageObj_GetRenderedFillPattern(self._page.pdf.handle, path):
            pdfium.FPDFBitmap_Destroy(tile)
        return bool(tile)

    def _add_filled(self, shape: Shape, into: Transform) -> None:
        x0, top, x1, bottom = shape.box
        most_points = _BLOT_POINTS
        if max(x1 - x0, bottom - top) > 20:  # a smaller one is a glyph or a dot
            figures = list(_figures(shape.source, shape.points, into))
            if len(figures) == 1:
                most_points = _ROUNDED_BAR_POINTS
            if all(len(figure) <= _RECTANGLE_POINTS for figure in figures):
                for figure in figures:
                    xs, ys = zip(*figure, strict=True)
                    box = overlap((min(xs), min(ys), max(xs), max(ys)), self._bounds)
                    if area(box):
                        self._add_rectangle(Shape(box, shape.source, shape.colour, shape.alpha))
                return
        self.art.append(shape)
        if shape.points <= most_points:
            self.fills.append(shape)

    def _add_stroked(self, path: Handle, box: Box, points: int, into: Transform) -> None:
        handle = pointers([path])
        (red,), (green,), (blue,), (alpha,) = fields(bare.FPDFPageObj_GetStrokeColor, "I", 4, handle)
        shape = Shape(box, path, red << 16 | green << 8 | blue, alpha, points)
        lines = [pair for figure in _figures(path, points, into) for pair in pairwise(figure)]
        straight = [(*a, *b) for a, b in lines if abs(a[0] - b[0]) < 0.5 or abs(a[1] - b[1]) < 0.5]
        a, b, _, d, e, _ = matrix_of(path).then(into)
        if fields(bare.FPDFPageObj_GetStrokeWidth, "f", 1, handle)[0][0] * abs(a * e - b * d) ** 0.5 > 1.5 * _THIN:
            self.fills.append(shape)  # a marker pen
        if len(straight) < len(lines):
            self.art.append(shape)
        elif alpha and len(lines) == _RECTANGLE_POINTS - 1:
            short, long = sorted((box[2] - box[0], box[3] - box[1]))
            if short > max(_SQUARE_SIDES[0], 0.85 * long) and long < _SQUARE_SIDES[1]:
                self.squares.add(box)
        for x0, y0, x1, y1 in straight if alpha else ():
            line = overlap((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), self._bounds)
            across, down = line[2] - line[0], line[3] - line[1]
            # Among curves, a short straight piece is only a tangent.
            if min(across, down) >= 0 and max(across, down) > (1 if len(straight) == len(lines) else 20):
                self.rules.append(Rule(*line))


def matrix_of(item: Handle) -> Transform:
    return from_pdf(*[column[0] for column in record(bare.FPDFPageObj_GetMatrix, 6, pointers([item]))])


def _bounds(handles: Sequence[Any], into: Transform) -> list[Box]:
    return list(zip(*into.columns(*fields(bare.FPDFPageObj_GetBounds, "f", 4, handles)), strict=True))


def _figures(path: Handle, points: int, into: Transform) -> Iterator[list[tuple[float, float]]]:
    """The points of each connected part of a path."""
    segments = pointers(map(bare.FPDFPath_GetPathSegment, each(path), range(points)))
    xs, ys = fields(bare.FPDFPathSegment_GetPoint, "f", 2, segments)
    places = list(map(matrix_of(path).then(into).point, xs, ys))
    kinds = map(bare.FPDFPathSegment_GetType, segments)
    starts = [index for index, kind in enumerate(kinds) if kind == constants.FPDF_SEGMENT_MOVETO]
    return (places[start:end] for start, end in pairwise([*starts, points]))
