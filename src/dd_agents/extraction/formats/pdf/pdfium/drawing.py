"""Everything on a page that is not text: ruling lines, filled areas, pictures and artwork."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count, pairwise
from typing import Any, NamedTuple

from msgspec import Struct

from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    batch_numbers,
    batch_structs,
    constants,
    each,
    pdfium,
    pointer,
    pointers,
)
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.model import Box
from dd_agents.model.geometry import Frame, Transform, area, from_pdf, overlap
from dd_agents.model.words import Rule

_THIN = 3.0  # points: anything thicker is an area and not a line
_RECTANGLE_POINTS = 5  # four corners, and the first again
_BLOT_POINTS = 40  # a filled path with more is lettering or artwork, and hides nothing
_ROUNDED_BAR_POINTS = 110  # unless it is one large figure: a browser draws each round corner as several curves
_PATTERN_COLOUR = 0xBFBFBF  # what PDFium reports for a tiling pattern, which may hold a whole scan
_MAX_DEPTH = 32  # forms within forms, so that the walk ends on any file
_OPAQUE = 200  # of 255: with more alpha, what lies beneath cannot be read
_LARGEST_GLYPH = 20  # points: a smaller filled path is a letter or a dot
_LINE_PICTURE_WIDTH, _LINE_PICTURE_LENGTH = 1.5, 4  # points: some printer drivers draw every line as a picture
_MARKER_PEN = 1.5 * _THIN  # points: a stroke so wide can cover text
_PALE_PEN = 160  # of 255, in every channel: the lines of a watermark or a background are lighter
_MAX_SLANT = 0.5  # points by which the ends of a level or upright line may differ
_SHORTEST_RULE = 1  # point: less is a dot
_SHORTEST_RULE_AMONG_CURVES = 20  # points: a shorter straight piece is only a tangent


Figure = list[tuple[float, float]]
"""The points of one connected line."""

_Pen = tuple[tuple[int, ...], float, tuple[float, ...]]
"""How a path is stroked: red, green, blue and alpha; the width; and the path's matrix, as PDF writes it."""


class DrawnShape(Struct, gc=False):
    """A picture or a path on the page."""

    box: Box
    source: Handle
    colour: int | None = None  # None for a picture
    alpha: int = 255
    points: int = 0
    exact: bool = False  # it fills its whole box

    @property
    def is_picture(self) -> bool:
        return self.colour is None

    @property
    def is_opaque(self) -> bool:
        return self.alpha > _OPAQUE


class DrawnLine(Rule, gc=False):
    """A rule that is a path, or a straight piece of one."""

    source: Handle = 0
    pen_width: float = 0.0  # of a stroke, whose box may have no height
    is_alone: bool = True  # its path has no piece that runs another way, as the side of a box has

    def paint(self) -> tuple[int, int]:
        """Its colour and its alpha."""
        colour_of = bare.FPDFPageObj_GetStrokeColor if self.colour is None else bare.FPDFPageObj_GetFillColor
        (red,), (green,), (blue,), (alpha,) = batch_numbers(colour_of, "I", 4, pointers([self.source]))
        return red << 16 | green << 8 | blue, alpha


class ObjectGroup(NamedTuple):
    """The objects of the page itself, or of a form within it."""

    objects: list[Handle]
    kinds: bytes
    into: Transform
    forms: tuple[Handle, ...]  # those it lies in, outermost first

    def of_kind(self, kind: int) -> list[Handle]:
        if kind not in self.kinds:
            return []
        # A page may have an object for every glyph, so they are sifted in C: the table maps `kind` alone to 1.
        table = bytes(kind) + b"\1" + bytes(255 - kind)
        return list(compress(self.objects, self.kinds.translate(table)))


class Drawing:
    """A page's objects, sorted by what they may mean for its text, and measured in a frame."""

    def __init__(self, page: PdfPage, frame: Frame) -> None:
        self.rules: list[Rule] = []
        self.fills: list[DrawnShape] = []  # may hide text, or be its ground
        self.pictures: list[DrawnShape] = []
        self.art: list[DrawnShape] = []  # may be outlined letters, or a tick
        self.strokes: list[Figure] = []  # slanting or curved, as a pen draws them
        self.squares: set[Box] = set()  # small and outlined, as a tick box is
        self.groups: dict[Handle, ObjectGroup] = {}  # by the page or form that holds them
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
        """Every text object, those in forms too."""
        return [item for group in self.groups.values() for item in group.of_kind(constants.FPDF_PAGEOBJ_TEXT)]

    def within(self, form: Handle) -> set[Handle]:
        """The objects in a form, at any depth."""
        return set(self._flatten(form))

    def _flatten(self, holder: Handle) -> list[Handle]:
        objects = self.groups[holder].objects
        if constants.FPDF_PAGEOBJ_FORM not in self.groups[holder].kinds:
            return objects
        return [leaf for item in objects for leaf in (self._flatten(item) if item in self.groups else (item,))]

    def _walk(self, holder: Handle, objects: list[Handle], into: Transform, forms: tuple[Handle, ...]) -> None:
        kinds = bytes(map(bare.FPDFPageObj_GetType, map(pointer, objects)))
        group = self.groups[holder] = ObjectGroup(objects, kinds, into, forms)
        if paths := group.of_kind(constants.FPDF_PAGEOBJ_PATH):
            self._add_paths(paths, into)
        if images := group.of_kind(constants.FPDF_PAGEOBJ_IMAGE):
            self._add_images(images, into)
        if shadings := group.of_kind(constants.FPDF_PAGEOBJ_SHADING):
            self.fills += map(DrawnShape, _bounds(pointers(shadings), into), shadings)
        if len(forms) >= _MAX_DEPTH:
            return
        for form in group.of_kind(constants.FPDF_PAGEOBJ_FORM):
            children = map(bare.FPDFFormObj_GetObject, each(form), range(pdfium.FPDFFormObj_CountObjects(form)))
            self._walk(form, list(children), matrix_of(form).then(into), (*forms, form))

    def _add_images(self, images: list[Handle], into: Transform) -> None:
        for image, box in zip(images, _bounds(pointers(images), into), strict=True):
            if area(box := overlap(box, self._bounds)):
                self.pictures.append(DrawnShape(box, image))
                short, long = sorted((box[2] - box[0], box[3] - box[1]))
                if short <= _LINE_PICTURE_WIDTH and long > _LINE_PICTURE_LENGTH:
                    self.rules.append(Rule(*box))

    def _add_paths(self, paths: list[Handle], into: Transform) -> None:
        handles = pointers(paths)
        boxes = _bounds(handles, into)
        filled, stroked = batch_numbers(bare.FPDFPath_GetDrawMode, "I", 2, handles)
        colours = zip(*batch_numbers(bare.FPDFPageObj_GetFillColor, "I", 4, handles), strict=True)
        sizes = map(bare.FPDFPath_CountSegments, handles)
        pens = _pens(list(compress(paths, stroked)))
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
                    self.rules.append(DrawnLine(x0, top, x1, bottom, colour=colour, source=path))
                continue
            if fill and alpha:
                shape = DrawnShape(box, path, red << 16 | green << 8 | blue, alpha, points)
                if points <= _RECTANGLE_POINTS:
                    self._add_rectangle(shape)
                else:
                    self._add_filled(shape, into)
            if stroke:
                self._add_stroked(path, box, points, pens[path], into)

    def _add_rectangle(self, shape: DrawnShape) -> None:
        x0, top, x1, bottom = shape.box
        if bottom - top <= _THIN or x1 - x0 <= _THIN:
            self.rules.append(DrawnLine(x0, top, x1, bottom, colour=shape.colour, source=shape.source))
        elif shape.colour == _PATTERN_COLOUR and self._is_pattern(shape.source):
            self.pictures.append(DrawnShape(shape.box, shape.source))
        else:
            shape.exact = True
            self.rules.append(Rule(x0, top, x1, bottom, shape.colour))
            self.fills.append(shape)

    def _is_pattern(self, path: Handle) -> bool:
        if tile := pdfium.FPDFPageObj_GetRenderedFillPattern(self._page.pdf.handle, path):
            pdfium.FPDFBitmap_Destroy(tile)
        return bool(tile)

    def _add_filled(self, shape: DrawnShape, into: Transform) -> None:
        x0, top, x1, bottom = shape.box
        most_points = _BLOT_POINTS
        if max(x1 - x0, bottom - top) > _LARGEST_GLYPH:
            figures = _figures(shape.source, shape.points, matrix_of(shape.source).then(into))
            if len(figures) == 1:
                most_points = _ROUNDED_BAR_POINTS
            if all(len(figure) <= _RECTANGLE_POINTS for figure in figures):
                for figure in figures:
                    xs, ys = zip(*figure, strict=True)
                    box = overlap((min(xs), min(ys), max(xs), max(ys)), self._bounds)
                    if area(box):
                        self._add_rectangle(DrawnShape(box, shape.source, shape.colour, shape.alpha))
                return
        self.art.append(shape)
        if shape.points <= most_points:
            self.fills.append(shape)

    def _add_stroked(self, path: Handle, box: Box, points: int, pen: _Pen, into: Transform) -> None:
        (red, green, blue, alpha), width, matrix = pen
        colour, into = red << 16 | green << 8 | blue, from_pdf(*matrix).then(into)
        shape = DrawnShape(box, path, colour, alpha, points)
        figures = _figures(path, points, into)
        lines = [pair for figure in figures for pair in pairwise(figure)]
        straight = [(*a, *b) for a, b in lines if abs(a[0] - b[0]) < _MAX_SLANT or abs(a[1] - b[1]) < _MAX_SLANT]
        a, b, _, d, e, _ = into
        width *= abs(a * e - b * d) ** 0.5
        if width > _MARKER_PEN and alpha and len(straight) == len(lines) == 1:
            self._add_band(shape, straight[0], width)
            return
        if width > _MARKER_PEN:
            self.fills.append(shape)
        if len(straight) < len(lines):
            self.art.append(shape)
            if shape.is_opaque and width <= _MARKER_PEN and min(red, green, blue) < _PALE_PEN:
                self.strokes += [figure for figure in figures if len(figure) > 1]
        elif alpha and len(lines) == _RECTANGLE_POINTS - 1 and _is_tick_box_sized(box):
            self.squares.add(box)
        if not alpha:
            return
        shortest = _SHORTEST_RULE if len(straight) == len(lines) else _SHORTEST_RULE_AMONG_CURVES
        is_alone = all(abs(start[1] - end[1]) < _MAX_SLANT for start, end in lines)
        for x0, y0, x1, y1 in straight:
            line = overlap((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), self._bounds)
            across, down = line[2] - line[0], line[3] - line[1]
            if min(across, down) >= 0 and max(across, down) > shortest:
                self.rules.append(DrawnLine(*line, source=path, pen_width=width, is_alone=is_alone))

    def _add_band(self, shape: DrawnShape, ends: Box, width: float) -> None:
        """A line so thick is a shaded area: a highlight, a bar or the ground of some words."""
        (x0, x1), (top, bottom) = sorted(ends[::2]), sorted(ends[1::2])
        across, down = (0, width / 2) if x1 - x0 > bottom - top else (width / 2, 0)
        shape.box = overlap((x0 - across, top - down, x1 + across, bottom + down), self._bounds)
        if area(shape.box):
            self._add_rectangle(shape)


_SMALLEST_TICK_BOX, _LARGEST_TICK_BOX = 6, 20  # points: about the size of the text beside it
_SQUARENESS = 0.85  # its short side against its long one


def _is_tick_box_sized(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short > max(_SMALLEST_TICK_BOX, _SQUARENESS * long) and long < _LARGEST_TICK_BOX


def _pens(paths: list[Handle]) -> dict[Handle, _Pen]:
    if not paths:
        return {}
    handles = pointers(paths)
    colours = zip(*batch_numbers(bare.FPDFPageObj_GetStrokeColor, "I", 4, handles), strict=True)
    (widths,) = batch_numbers(bare.FPDFPageObj_GetStrokeWidth, "f", 1, handles)
    matrices = zip(*batch_structs(bare.FPDFPageObj_GetMatrix, 6, handles), strict=True)
    return dict(zip(paths, zip(colours, widths, matrices, strict=True), strict=True))


def matrix_of(item: Handle) -> Transform:
    """The map from an object's own space to that of the page or form that holds it."""
    return from_pdf(*[column[0] for column in batch_structs(bare.FPDFPageObj_GetMatrix, 6, pointers([item]))])


def _bounds(handles: Sequence[Any], into: Transform) -> list[Box]:
    return list(zip(*into.columns(*batch_numbers(bare.FPDFPageObj_GetBounds, "f", 4, handles)), strict=True))


def _figures(path: Handle, points: int, into: Transform) -> list[Figure]:
    """The points of each connected part of a path. `into` leads from the path's own space."""
    segments = pointers(map(bare.FPDFPath_GetPathSegment, each(path), range(points)))
    xs, ys = batch_numbers(bare.FPDFPathSegment_GetPoint, "f", 2, segments)
    places = list(map(into.point, xs, ys))
    kinds = map(bare.FPDFPathSegment_GetType, segments)
    starts = [index for index, kind in enumerate(kinds) if kind == constants.FPDF_SEGMENT_MOVETO]
    return [places[start:end] for start, end in pairwise([*starts, points])]
