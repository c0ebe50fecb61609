"""The images that OCR is given: a scan's own pixels where they are all there is, and otherwise a drawing."""

import ctypes
import io
import math
from collections.abc import Collection
from typing import NamedTuple

from PIL import Image

from dd_agents.config.limits import MAX_IMAGE_PIXELS, MAX_OCR_PIXELS
from dd_agents.extraction.formats.pdf.audit.regions import Region
from dd_agents.extraction.formats.pdf.page import Content
from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium, raw_image_data, text_of
from dd_agents.extraction.formats.pdf.pdfium.drawing import Shape, matrix_of
from dd_agents.extraction.formats.pdf.pdfium.raster import draw, fitting_scale
from dd_agents.model import Box
from dd_agents.model.geometry import Transform, area, grow, overlap

_MIN_DPI, _MAX_DPI = 200, 300
_MAX_DRAWN_PIXELS = MAX_OCR_PIXELS // 2
_MODES = {
    constants.FPDFBitmap_Gray: ("L", "L"),
    constants.FPDFBitmap_BGR: ("RGB", "BGR"),
    constants.FPDFBitmap_BGRx: ("RGB", "BGRX"),
}
# By whether the pixels' rows run across the page, and the signs of their two axes there.
_UPRIGHT = {
    (True, False, True): Image.Transpose.FLIP_LEFT_RIGHT,
    (True, True, False): Image.Transpose.FLIP_TOP_BOTTOM,
    (True, False, False): Image.Transpose.ROTATE_180,
    (False, True, True): Image.Transpose.TRANSPOSE,
    (False, False, True): Image.Transpose.ROTATE_270,
    (False, True, False): Image.Transpose.ROTATE_90,
    (False, False, False): Image.Transpose.TRANSVERSE,
}


class Bitmap(NamedTuple):
    image: Image.Image
    to_frame: Transform  # from its pixels
    own: bool = False  # a scan's pixels, and not a drawing
    covers: tuple[Box, ...] = ()  # what is painted over it on the page, and is not in it

    @property
    def dpi(self) -> tuple[float, float]:
        return 72 / self.to_frame.a, 72 / self.to_frame.e


def drawn(content: Content, box: Box, without: Collection[Handle], region: Region | None = None) -> Bitmap:
    """At about the resolution of the region's largest picture."""
    frame = content.words.frame
    box = overlap(grow(box, 4), (0, 0, frame.width, frame.height))
    pictures = [shape for shape in (region.shapes if region else ()) if shape.colour is None]
    own = [72 * math.sqrt(math.prod(_pixels(shape.source)) / area(shape.box)) for shape in pictures]
    scale = fitting_scale(box, min(max([_MIN_DPI, *own]), _MAX_DPI) / 72, _MAX_DRAWN_PIXELS)
    stamp = bool(region and region.stamp)
    raster = draw(content.words.text.page, content.words.turn, box, scale, without=without, annotations=stamp)
    return Bitmap(raster.image(), raster.into.inverse())


def own_pixels(content: Content, region: Region) -> Bitmap | None:
    """Decoding a scan costs a fraction of drawing it, and loses nothing."""
    if len(region.shapes) != 1 or region.shapes[0].colour is not None:
        return None
    shape, drawing = region.shapes[0], content.drawing
    group = next(group for group in drawing.groups.values() if shape.source in group.objects)
    if (
        any(map(_is_clipped, (shape.source, *group.forms)))
        or not 0 < math.prod(_pixels(shape.source)) <= MAX_IMAGE_PIXELS
    ):
        return None
    # An image fills the unit square, with its first row at the top.
    unit = Transform(1, 0, 0, 0, -1, 1).then(matrix_of(shape.source)).then(group.into)
    a, b, _, d, e, _ = unit
    across = abs(a) > abs(b)
    box = unit.box((0, 0, 1, 1))
    if max((abs(b), abs(d)) if across else (abs(a), abs(e))) > 0.5 or area(shape.box) < 0.95 * area(box):
        return None  # askew, or cropped
    image = _decode(shape)
    if image is None:
        return None
    if (turn := _UPRIGHT.get((True, a > 0, e > 0) if across else (False, b > 0, d > 0))) is not None:
        image = image.transpose(turn)
    to_frame = Transform((box[2] - box[0]) / image.width, 0, box[0], 0, (box[3] - box[1]) / image.height, box[1])
    later = [fill for fill in drawing.fills if drawing.order[fill.source] > drawing.order[shape.source]]
    return Bitmap(
        image, to_frame, True, (*[fill.box for fill in later if fill.alpha > 200], *content.annotations.patches)
    )


def _is_clipped(item: Handle) -> bool:
    return bool(pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(item)) > 0)


def _pixels(image: Handle) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    pdfium.FPDFImageObj_GetImagePixelSize(image, ctypes.byref(width), ctypes.byref(height))
    return width.value, height.value


def _is_jpeg(image: Handle) -> bool:
    only = pdfium.FPDFImageObj_GetImageFilterCount(image) == 1
    return only and text_of(pdfium.FPDFImageObj_GetImageFilter, image, 0, encoding="latin-1") == "DCTDecode"


def is_cut_short(shape: Shape) -> bool:
    """PDFium fills the rest of such a JPEG with grey."""
    if shape.colour is not None or not _is_jpeg(shape.source):
        return False
    data = raw_image_data(shape.source)
    return data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda") or b"\xff\xda" not in data


def _decode(shape: Shape) -> Image.Image | None:
    """None when the pixels alone are not what the page shows, as with a mask."""
    image = _decode_jpeg(shape.source) if _is_jpeg(shape.source) else _decode_bitmap(shape.source)
    if image is None:
        return None
    tones = image.resize((64, 64), Image.Resampling.NEAREST).histogram()
    return image if sum(tones[128:]) > sum(tones[:128]) else None


def _decode_jpeg(source: Handle) -> Image.Image | None:
    from PIL import JpegImagePlugin

    try:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(raw_image_data(source)))
        if image.mode == "CMYK":
            return None
        image.draft("L", image.size)  # skips the colour planes
        image.load()
    except (OSError, SyntaxError):
        return None
    return image if image.mode == "L" else image.convert("L")


def _decode_bitmap(source: Handle) -> Image.Image | None:
    bitmap = pdfium.FPDFImageObj_GetBitmap(source)
    if not bitmap:
        return None
    try:
        if not (modes := _MODES.get(pdfium.FPDFBitmap_GetFormat(bitmap))):
            return None
        size = pdfium.FPDFBitmap_GetWidth(bitmap), pdfium.FPDFBitmap_GetHeight(bitmap)
        stride = pdfium.FPDFBitmap_GetStride(bitmap)
        pixels = (ctypes.c_char * (stride * size[1])).from_address(pdfium.FPDFBitmap_GetBuffer(bitmap))
        image = Image.frombytes(modes[0], size, memoryview(pixels), "raw", modes[1], stride)
        return image if image.mode == "L" else image.convert("L")
    finally:
        pdfium.FPDFBitmap_Destroy(bitmap)
