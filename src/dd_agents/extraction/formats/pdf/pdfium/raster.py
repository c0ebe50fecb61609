"""Draw a page, or part of one, with chosen objects left out."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.model import Box
from dd_agents.model.geometry import Transform, area

if TYPE_CHECKING:
    from PIL import Image


class Raster(NamedTuple):
    """The pixels of a drawing: grey, or blue, green, red and a spare byte."""

    data: bytearray
    width: int
    height: int
    into: Transform  # from the frame that was drawn to pixels

    def image(self) -> Image.Image:
        from PIL import Image

        size = (self.width, self.height)
        if len(self.data) == self.width * self.height:
            return Image.frombytes("L", size, self.data)
        return Image.frombytes("RGB", size, self.data, "raw", "BGRX")

    def rows(self, box: Box) -> list[bytearray]:
        """The grey pixels that a box of the frame touches."""
        x0, top, x1, bottom = self.into.box(box)
        left, right = max(0, int(x0)), min(self.width, math.ceil(x1))
        lines = range(max(0, int(top)), min(self.height, math.ceil(bottom))) if left < right else ()
        return [self.data[y * self.width + left : y * self.width + right] for y in lines]


_PROBE_SCALE, _PROBE_PIXELS = 0.5, 250_000  # pixels to the point, and in all: enough to see if anything is drawn


def is_undecodable(page: PdfPage, item: Handle) -> bool:
    """Whether this is an image that PDFium cannot decode. It draws nothing there, which would pass for a blank."""
    if pdfium.FPDFPageObj_GetType(item) != constants.FPDF_PAGEOBJ_IMAGE:
        return False
    if bitmap := pdfium.FPDFImageObj_GetBitmap(item):
        pdfium.FPDFBitmap_Destroy(bitmap)
        return False
    # An inline image whose colours are named in the page's resources decodes only as a part of that page.
    box = (0, 0, page.shown.width, page.shown.height)
    scale = fitting_scale(box, _PROBE_SCALE, _PROBE_PIXELS)
    return draw(page, 0, box, scale).data == draw(page, 0, box, scale, without=[item]).data


def fitting_scale(box: Box, scale: float, max_pixels: int) -> float:
    """`scale`, lowered if need be so that a drawing of the box has no more than `max_pixels`."""
    return min(scale, math.sqrt(max_pixels / max(area(box), 1)))


def draw(
    page: PdfPage,
    turn: int,
    box: Box,
    scale: float,
    *,
    without: Collection[Handle] = (),
    annotations: bool = False,
    colour: bool = False,
) -> Raster:
    """Draw an area of the page on white, leaving out the objects in `without`.

    `box` is in the frame of the page as shown, turned by `turn`; `scale` is in pixels to the point.
    """
    frame = page.shown.turned(turn)
    across, down = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
    left, top, right, bottom = map(round, Transform(across / frame.width, 0, 0, 0, down / frame.height, 0).box(box))
    width, height = max(1, right - left), max(1, bottom - top)
    depth, kind = (4, constants.FPDFBitmap_BGRx) if colour else (1, constants.FPDFBitmap_Gray)
    data = bytearray(b"\xff") * (width * height * depth)
    memory = (ctypes.c_char * len(data)).from_buffer(data)
    bitmap = pdfium.FPDFBitmap_CreateEx(width, height, kind, memory, width * depth)
    forms = page.forms if annotations and page.annotation_count else None
    flags = constants.FPDF_RENDER_LIMITEDIMAGECACHE | (constants.FPDF_ANNOT if annotations else 0)
    quarter_turns = -turn // 90 % 4
    view = (-left, -top, across, down, quarter_turns, flags)
    for item in without:
        pdfium.FPDFPageObj_SetIsActive(item, False)
    pdfium.FPDF_RenderPageBitmap(bitmap, page.handle, *view)
    if forms:
        pdfium.FPDF_FFLDraw(forms, bitmap, page.handle, *view)
    for item in without:
        pdfium.FPDFPageObj_SetIsActive(item, True)
    pdfium.FPDFBitmap_Destroy(bitmap)
    return Raster(data, width, height, Transform(across / frame.width, 0, -left, 0, down / frame.height, -top))
