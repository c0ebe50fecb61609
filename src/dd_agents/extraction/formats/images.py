"""Image files, frame by frame, and the pictures inside other documents."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from dd_agents.config.limits import MAX_IMAGE_PIXELS, MAX_OCR_PIXELS
from dd_agents.errors import ReadError
from dd_agents.extraction import lettering, scans
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Gap, Page, make_gap
from dd_agents.model.geometry import Transform

# Not every format that Pillow knows: EPS would start Ghostscript on a stranger's file.
_FORMATS = ("JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP", "JPEG2000", "AVIF", "ICO", "PPM", "PCX", "PSD", "DIB")
_BROKEN = (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, IndexError, struct.error)
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
_SCANNER_DPI = (90, 1300)  # outside this the figure is a default, or nonsense
_ICON_PIXELS = (40, 10)  # the least width and height that hold a word
_GLANCE_PIXELS = 2_500_000
_SMALL_PRINT_PIXELS = 24
_HALF_OPAQUE = 127
_NEARLY_WHITE = 200  # the grey level from which print would not show on white
_STRAY_PIXELS = 1000  # one darker pixel in so many is only smoothing

Image.MAX_IMAGE_PIXELS = None  # MAX_IMAGE_PIXELS is checked for each frame instead


class _Frame(NamedTuple):
    """A frame as a viewer shows it. The image is reduced when the frame is huge."""

    image: Image.Image
    size: tuple[int, int]
    dpi: tuple[float, float] | None  # of the image


def read(request: Request) -> Reading:
    """Only the headers: every frame needs OCR."""
    with _open(request.path) as image:
        sizes, gaps = _frame_sizes(image, request.settings.max_pages)
    numbers = scans.wanted_pages(request, len(sizes))
    pages = [Page(number, width=sizes[number - 1][0], height=sizes[number - 1][1]) for number in numbers]
    return Reading(pages=pages, page_count=len(sizes), needs_ocr=numbers, gaps=gaps)


def ocr_page(request: Request, recogniser: Recogniser) -> Reading:
    assert request.pages
    number = request.pages[0]
    with _open(request.path) as image:
        frame, gaps = _load(image, number, "L")
    reading = _recognise(frame, number, recogniser)
    reading.gaps += gaps
    return reading


def read_picture(data: bytes, recogniser: Recogniser) -> Reading:
    """One page if the picture holds print. An icon, logo, signature or photograph gives none, and is no gap."""
    with _open(io.BytesIO(data)) as image:
        if max(image.size) < _ICON_PIXELS[0] or min(image.size) < _ICON_PIXELS[1]:
            return Reading()
        frame, gaps = _load(image, 1, "L")
    found = _glance(frame)
    if not (found.is_text or found.is_few_words(_SMALL_PRINT_PIXELS)):
        return Reading(gaps=gaps)
    if recogniser.settings.ocr == "never":
        return Reading(needs_ocr=[1])
    reading = _recognise(frame, 1, recogniser, sure=found.is_text, may_be_artwork=found.may_be_artwork)
    reading.gaps += gaps
    return reading


def show(path: Path, number: int, long_edge: int) -> Image.Image:
    with _open(path) as image:
        frame, _ = _load(image, number, "RGB")
    width, height = frame.size
    scale = long_edge / max(width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return frame.image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2).convert("RGB")


@contextmanager
def _open(source: Path | IO[bytes]) -> Iterator[Image.Image]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow remarks on every odd tag
        try:
            try:
                image = Image.open(source, formats=_FORMATS)
            except UnidentifiedImageError:
                import pi_heif

                pi_heif.register_heif_opener()
                image = Image.open(source, formats=("HEIF",))
        except UnidentifiedImageError:
            raise ReadError("the image is damaged, or of a kind that cannot be decoded") from None
        with image:
            yield image


def _seek_pages(image: Image.Image) -> Iterator[None]:
    """Stop at each frame that is a page. The other frames of a GIF, or of a phone's JPEG, are not."""
    index = 0
    while True:
        thumbnail = image.format == "TIFF" and index and image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
        if not thumbnail:
            yield
        if image.format not in ("TIFF", "HEIF"):
            return
        index += 1
        try:
            image.seek(index)
        except EOFError:
            return


def _frame_sizes(image: Image.Image, limit: int) -> tuple[list[tuple[int, int]], list[Gap]]:
    sizes = []
    try:
        for _ in _seek_pages(image):
            sizes.append(_shown_size(image))
            if len(sizes) > limit:
                raise ReadError("the image has more frames than max_pages", "limit_exceeded", final=True)
    except _BROKEN:
        if not sizes:
            raise ReadError("the image is damaged") from None
        return sizes, [make_gap("truncated", f"the image breaks off after frame {len(sizes)}")]
    return sizes, []


def _shown_size(image: Image.Image) -> tuple[int, int]:
    """Pillow gives the size of a TIFF already turned. It must decode a PNG to find a late orientation tag."""
    turns_itself = image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info)
    sideways = not turns_itself and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
    return image.size[::-1] if sideways else image.size


def _reduction(size: tuple[int, int], pixels: int) -> int:
    factor = 1
    while size[0] * size[1] > pixels * factor * factor:
        factor += 1
    return factor


def _load(image: Image.Image, number: int, mode: str) -> tuple[_Frame, list[Gap]]:
    if not any(count == number for count, _ in enumerate(_seek_pages(image), 1)):
        raise ReadError(f"the image has no frame {number}")
    width, height = image.size
    if width * height > MAX_IMAGE_PIXELS:
        raise ReadError(f"{{pages}} has more than {MAX_IMAGE_PIXELS:,} pixels", "limit_exceeded", final=True)
    factor = _reduction(image.size, MAX_OCR_PIXELS)
    image.draft(mode, (width // factor, height // factor))  # a JPEG can skip its colour and its detail
    gaps = []
    try:
        image.load()
    except _BROKEN:
        if image.format not in ("JPEG", "MPO", "PNG"):
            raise ReadError("the image of {pages} is damaged", "damaged_page") from None
        ImageFile.LOAD_TRUNCATED_IMAGES = True
        try:
            image.load()
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = False
        gaps.append(make_gap("truncated", "the image of {pages} is damaged or ends early", [number]))
    stated = image.info.get("dpi")
    sideways = image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
    ImageOps.exif_transpose(image, in_place=True)
    if (image.width > image.height) != (width > height):
        width, height = height, width
    flat = _flatten(image, mode)
    flat = flat.reduce(_reduction(flat.size, MAX_OCR_PIXELS))
    dpi = None
    if stated and all(_SCANNER_DPI[0] <= float(value) <= _SCANNER_DPI[1] for value in stated):
        across, down = (float(value) * flat.width / width for value in (stated[::-1] if sideways else stated))
        dpi = across, down
    return _Frame(flat, (width, height), dpi), gaps


def _flatten(image: Image.Image, mode: str) -> Image.Image:
    """Eight bits a channel, on a ground against which the ink shows."""
    if image.mode.startswith(("I", "F")):
        wide = image.convert("F")
        brightest = wide.getextrema()[1]
        assert isinstance(brightest, float)
        return wide.point(lambda value: value * (255 / (brightest or 1))).convert("L")
    if image.has_transparency_data:
        grey, alpha = image.convert("RGBA").convert("LA").split()
        tones = grey.histogram(alpha.point(lambda value: 255 * (value > _HALF_OPAQUE)))
        # White print on nothing was made for a dark slide.
        ground = Image.new(
            mode, image.size, "black" if sum(tones[:_NEARLY_WHITE]) < sum(tones) / _STRAY_PIXELS else "white"
        )
        ground.paste(image.convert("RGBA").convert(mode), mask=alpha)
        return ground
    if image.mode == "LAB":
        return image.getchannel("L")
    return image.convert("L" if image.mode in ("1", "L") else mode)


def _glance(frame: _Frame) -> lettering.Lettering:
    return lettering.measure(frame.image.reduce(_reduction(frame.image.size, _GLANCE_PIXELS)))


def _recognise(
    frame: _Frame, number: int, recogniser: Recogniser, sure: bool = True, may_be_artwork: bool = False
) -> Reading:
    result = recogniser.read(frame.image, frame.dpi, may_be_artwork)
    if result.problems and (not sure or _glance(frame).is_photograph):
        result = scans.without_doubt(result)
    to_page = Transform(frame.size[0] / frame.image.width, 0, 0, 0, frame.size[1] / frame.image.height, 0)
    return scans.reading_of(scans.image_page(result, number, frame.size, to_page, recogniser.settings), [result])
