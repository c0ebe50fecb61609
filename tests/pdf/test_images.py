"""Image files, and pictures taken from other documents."""

import struct
import zlib
from pathlib import Path

import pytest
from pdf.making import LINES, PROSE, encoded, gaps, layer, logo, photograph, picture, prose, read, signature
from PIL import Image, ImageOps

from dd_agents.config.settings import Settings
from dd_agents.extraction.formats.images import read_picture
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.reader import Request
from dd_agents.extraction.render import render_page

SETTINGS = Settings(ocr_backend="tesseract")


def on_nothing(tone):
    image = picture()
    return Image.merge("LA", (Image.new("L", image.size, tone), ImageOps.invert(image)))


@pytest.mark.parametrize(
    "data",
    [
        lambda: encoded(on_nothing(0), "PNG"),
        lambda: encoded(on_nothing(255), "PNG"),
        lambda: encoded(picture().convert("I").point(lambda tone: tone * 257).convert("I;16"), "PNG"),
        lambda: encoded(picture().convert("CMYK"), "JPEG"),
        lambda: encoded(picture().convert("P"), "GIF"),
        lambda: encoded(picture(), "WEBP"),
        (Path(__file__).parent / "prose.heic").read_bytes,  # `picture()`: the decoder we use cannot encode
    ],
    ids=["black on nothing", "white on nothing", "16 bits", "CMYK", "palette", "WebP", "HEIC"],
)
def test_every_kind_of_pixel_is_read(tmp_path, data):
    document = read(tmp_path, data())
    assert (layer(document), document.status) == (PROSE, "complete")


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG"])
def test_an_orientation_tag_turns_the_page_its_boxes_and_its_drawing(tmp_path, kind):
    upright, exif = picture(), Image.Exif()
    exif[0x0112] = 6
    data = encoded(upright.rotate(90, expand=True), kind, exif=exif)
    unread, page = read(tmp_path, data, ocr="never").pages[0], read(tmp_path, data).pages[0]
    assert (unread.width, unread.height) == (page.width, page.height) == upright.size
    drawn = render_page(Request(path=tmp_path / "document", format="image"), 1, upright.width)
    ink = drawn.convert("L").point(lambda tone: tone < 128).getbbox()
    assert page.blocks[0].box[:2] == pytest.approx(ink[:2], abs=10)


def fax():
    first, *rest = (picture(lambda canvas, line=line: prose(canvas, [line])).convert("1", dither=0) for line in LINES)
    return encoded(first, "TIFF", save_all=True, append_images=rest, compression="group4", dpi=(200, 200))


def test_every_frame_of_a_tiff_is_a_page(tmp_path):
    assert tuple(page.text for page in read(tmp_path, fax()).pages) == LINES


@pytest.mark.parametrize("data", [fax, lambda: encoded(picture(), "JPEG"), lambda: encoded(picture(), "PNG")])
def test_an_image_cut_short_keeps_what_it_has_and_is_a_gap(tmp_path, data):
    whole = data()
    document = read(tmp_path, whole[: len(whole) * 3 // 4])
    assert LINES[0] in document.text
    assert "truncated" in dict(gaps(document))


def test_an_image_past_the_limit_is_refused_without_being_decoded(tmp_path):
    data = bytearray(encoded(Image.new("1", (8, 8)), "PNG"))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    assert gaps(read(tmp_path, bytes(data))) == [("limit_exceeded", [1])]


@pytest.mark.parametrize(
    "image",
    [
        lambda: Image.new("RGB", (24, 24)),
        photograph,
        lambda: picture(logo, (130, 40)),
        lambda: picture(signature, (130, 40)),
    ],
)
def test_a_picture_without_print_is_dismissed_without_ocr(image):
    reading = read_picture(encoded(image(), "PNG"), Recogniser(SETTINGS))
    assert (reading.pages, reading.gaps, reading.ocr_steps) == ([], [], [])


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image,
        lambda image: image.reduce(2),
        lambda image: image.resize((image.width * 3, image.height * 3)),
        lambda image: image.rotate(90, expand=True),
        lambda image: image.rotate(5, Image.Resampling.BICUBIC, fillcolor=255),
        lambda image: image.point(lambda tone: 170 + tone // 4),
        lambda image: Image.blend(image, Image.linear_gradient("L").resize(image.size), 0.5),
        ImageOps.invert,
        lambda image: image.crop((90, 180, 480, 232)).resize((1170, 156)),
    ],
    ids=["plain", "small", "large", "sideways", "askew", "faint", "uneven light", "light on dark", "one large line"],
)
def test_a_picture_of_print_asks_for_ocr(change):
    assert read_picture(encoded(change(picture()), "BMP"), Recogniser(Settings(ocr="never"))).needs_ocr == [1]


def test_a_picture_of_print_is_read():
    reading = read_picture(encoded(picture(), "PNG"), Recogniser(SETTINGS))
    assert (reading.pages[0].text.split(), bool(reading.ocr_steps)) == (PROSE.split(), True)
