"""The images that OCR is given: a scan's own pixels where they are all there is, and otherwise a drawing."""

import ctypes
import io
import math
from collections.abc import Collection
from typing import NamedTuple

from PIL import Image

from dd_agents.config.limits import MAX_IMAGE_PIXELS, MAX_OCR_PIXELS
from dd_agents.extraction.formats.pdf.audit.regions import Region
from dd_agents.extraction.formats.pdf.page import PageContent
from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium, raw_image_data, text_of
from dd_agents.extraction.formats.pdf.pdfium.drawing import DrawnShape, matrix_of
from dd_agents.extraction.formats.pdf.pdfium.raster import draw, fitting_scale
from dd_agents.model import Box
from dd_agents.model.geometry import Transform, area, grow, overlap

_MIN_DPI, _MAX_DPI = 200, 300  # less blurs small print, and more only slows OCR
_POINTS_TO_AN_INCH = 72
_BORDER = 4  # points drawn around an area, so that no letter touches the edge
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
    """An image for OCR, and where it lies on the page."""

    image: Image.Image
    to_frame: Transform  # from its pixels
    own: bool = False  # a scan's pixels, and not a drawing
    covers: tuple[Box, ...] = ()  # what is painted over it on the page, and is not in it

    @property
    def dpi(self) -> tuple[float, float]:
        return _POINTS_TO_AN_INCH / self.to_frame.a, _POINTS_TO_AN_INCH / self.to_frame.e


def drawn(content: PageContent, box: Box, without: Collection[Handle], region: Region | None = None) -> Bitmap:
    """Draw an area of the page, at about the resolution of the region's sharpest picture."""
    box = overlap(grow(box, _BORDER), content.words.bounds)
    resolutions = [_dpi(shape) for shape in region.shapes if shape.is_picture] if region else []
    dpi = min(max([_MIN_DPI, *resolutions]), _MAX_DPI)
    scale = fitting_scale(box, dpi / _POINTS_TO_AN_INCH, _MAX_DRAWN_PIXELS)
    stamp = bool(region and region.stamp)
    raster = draw(content.words.text.page, content.words.turn, box, scale, without=without, annotations=stamp)
    return Bitmap(raster.image(), raster.into.inverse())


def _dpi(picture: DrawnShape) -> float:
    return _POINTS_TO_AN_INCH * math.sqrt(math.prod(_pixels(picture.source)) / area(picture.box))


_MAX_SKEW = 0.5  # points by which the ends of a picture's edge may differ
_MIN_SHOWN_SHARE = 0.95  # of its area: with less on the page, its pixels hold words that the page does not show


def own_pixels(content: PageContent, region: Region) -> Bitmap | None:
    """A scan's pixels as the file holds them; None if the page shows something else.

    Decoding a scan costs a fraction of drawing it, and loses nothing.
    """
    if len(region.shapes) != 1 or not region.shapes[0].is_picture:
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
    skew = max(abs(b), abs(d)) if across else max(abs(a), abs(e))
    if skew > _MAX_SKEW or area(shape.box) < _MIN_SHOWN_SHARE * area(box):
        return None
    image = _decode(shape)
    if image is None:
        return None
    orientation = (True, a > 0, e > 0) if across else (False, b > 0, d > 0)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    to_frame = Transform((box[2] - box[0]) / image.width, 0, box[0], 0, (box[3] - box[1]) / image.height, box[1])
    later = [fill for fill in drawing.fills if drawing.order[fill.source] > drawing.order[shape.source]]
    covers = (*[fill.box for fill in later if fill.is_opaque], *content.annotations.patches)
    return Bitmap(image, to_frame, own=True, covers=covers)


def _is_clipped(item: Handle) -> bool:
    return bool(pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(item)) > 0)


def _pixels(image: Handle) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    pdfium.FPDFImageObj_GetImagePixelSize(image, ctypes.byref(width), ctypes.byref(height))
    return width.value, height.value


def _is_jpeg(image: Handle) -> bool:
    only = pdfium.FPDFImageObj_GetImageFilterCount(image) == 1
    return only and text_of(pdfium.FPDFImageObj_GetImageFilter, image, 0, encoding="latin-1") == "DCTDecode"


_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"  # the markers before the pixels and after them
# Some makers blank the last few bytes, end marker and all, which costs a corner of a few pixels.
_FEWEST_PADDED, _MOST_PADDED = 8, 0.005  # zero bytes, and their share of all


def is_cut_short(shape: DrawnShape) -> bool:
    """Whether this is a JPEG that ends early. PDFium fills the rest with grey, and says nothing."""
    if not shape.is_picture or not _is_jpeg(shape.source):
        return False
    data = raw_image_data(shape.source)
    if _FEWEST_PADDED <= len(data) - len(data.rstrip(b"\0")) <= _MOST_PADDED * len(data):
        return _JPEG_SCAN not in data
    return data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN) or _JPEG_SCAN not in data


_TONE_SAMPLE = (64, 64)  # pixels: enough to tell whether most of a picture is light, as paper is
_MID_GREY = 128


def _decode(shape: DrawnShape) -> Image.Image | None:
    """A picture in grey; None when its pixels alone may not be what the page shows, as with a mask."""
    image = _decode_jpeg(shape.source) if _is_jpeg(shape.source) else _decode_bitmap(shape.source)
    if image is None:
        return None
    tones = image.resize(_TONE_SAMPLE, Image.Resampling.NEAREST).histogram()
    return image if sum(tones[_MID_GREY:]) > sum(tones[:_MID_GREY]) else None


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
