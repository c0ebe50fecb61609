"""However a page was fed, lit or stored, the same words come out, and their boxes lead back to their ink."""

import random

import msgspec
import numpy as np
import pytest
from ocr.scanning import CLAUSES, HEIGHT, LEADING, LEFT, TOP, WIDTH, lines_of, read, scan, write
from PIL import Image, ImageOps
from reportlab.pdfbase.pdfmetrics import stringWidth

from dd_agents.extraction.ocr.checks import orient
from dd_agents.extraction.ocr.engines.readers import readers_for
from dd_agents.extraction.ocr.image import given_image
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey

PAGE = scan()


def centre_in_image(result, text):
    [word] = [word for word in result.words if word.text == text]
    a, b, c, d, e, f = result.to_image
    x, y = (word.x0 + word.x1) / 2, (word.top + word.bottom) / 2
    return a * x + b * y + c, d * x + e * y + f


def test_a_word_has_a_tight_box_in_points_and_a_confidence():
    result = read(PAGE)
    assert lines_of(result) == CLAUSES
    assert (result.method, result.steps[0], result.problems) == ("ocr:tesseract", "tesseract", [])
    assert (result.width, result.height) == pytest.approx((WIDTH, HEIGHT), abs=3)
    [amount] = [word for word in result.words if word.text == "4,086,800.50"]
    start = LEFT + stringWidth("The purchase price is USD ", "Times-Roman", 11)
    assert (amount.x0, amount.x1) == pytest.approx(
        (start, start + stringWidth(amount.text, "Times-Roman", 11)), abs=1.5
    )
    assert amount.top < HEIGHT - TOP + LEADING - 7 < HEIGHT - TOP + LEADING < amount.bottom
    assert amount.confidence > 0.8 and not amount.doubtful
    assert msgspec.json.encode(result)


@pytest.mark.parametrize("angle", [90, 180, 270, 5, -23, *(random.Random(seed).uniform(0, 360) for seed in range(3))])
def test_a_page_at_any_angle_is_read_and_its_words_map_back(angle):
    spot = Image.new("L", PAGE.size)
    x, y = map(round, centre_in_image(read(PAGE), "purchase"))
    spot.paste(255, (x - 2, y - 2, x + 3, y + 3))
    ys, xs = np.nonzero(spot.rotate(angle, expand=True))
    result = read(PAGE.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=242))
    assert lines_of(result) == CLAUSES
    assert centre_in_image(result, "purchase") == pytest.approx((xs.mean(), ys.mean()), abs=4)


def test_a_fax_with_unequal_resolutions_keeps_its_proportions():
    fax = (
        PAGE.resize((PAGE.width, PAGE.height // 2), Image.Resampling.BOX).point(lambda v: 255 * (v > 170)).convert("1")
    )
    result = read(fax, dpi=(200, 100))
    assert lines_of(result)[1] == CLAUSES[1]
    assert result.height == pytest.approx(HEIGHT, abs=4)
    x, y = centre_in_image(read(PAGE), "purchase")
    assert centre_in_image(result, "purchase") == pytest.approx((x, y / 2), abs=4)


def test_an_image_past_the_pixel_limit_is_scaled_down_and_still_maps_back(monkeypatch):
    monkeypatch.setattr(given_image, "MAX_OCR_PIXELS", PAGE.width * PAGE.height)
    result = read(scan(dpi=500), dpi=(500, 500))
    x, y = centre_in_image(read(PAGE), "purchase")
    assert lines_of(result) == CLAUSES
    assert centre_in_image(result, "purchase") == pytest.approx((2.5 * x, 2.5 * y), abs=8)


def in_shadow(page):
    y, x = np.mgrid[: page.height, : page.width]
    return Image.fromarray((np.asarray(page) * (1 - 0.4 * x / page.width) * np.where(x + y > 700, 0.6, 1)).astype("u1"))


def on_a_desk(page):
    return ImageOps.expand(page, 200, 50).rotate(4, Image.Resampling.BICUBIC, fillcolor=50)


def as_ink_on_glass(page):
    glass = Image.new("RGBA", page.size)
    glass.putalpha(ImageOps.invert(page))
    return glass


@pytest.mark.parametrize(
    "changed",
    [
        pytest.param(ImageOps.invert, id="white on black"),
        pytest.param(lambda page: page.point(lambda v: 180 + v // 4), id="faded"),
        pytest.param(lambda page: Image.fromarray(np.asarray(page).astype(np.uint16) * 257), id="16 bits"),
        pytest.param(lambda page: page.convert("CMYK"), id="CMYK"),
        pytest.param(ImageOps.flip, id="mirrored"),
        in_shadow,
        on_a_desk,
        as_ink_on_glass,
    ],
)
def test_light_and_pixel_format_change_nothing(changed):
    assert lines_of(read(changed(PAGE))) == CLAUSES


def test_text_up_the_margin_is_read_in_order():
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.rotate(90)
        canvas.drawString(20, -400, "Certified true copy 4471")

    result = read(scan(draw))
    assert [word.text for word in result.words if word.turned] == ["Certified", "true", "copy", "4471"]
    assert lines_of(result, lambda word: not word.turned) == CLAUSES


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 2), (40, 40)])
def test_an_image_too_small_for_text_gives_nothing(size):
    noise = np.random.default_rng(1).integers(0, 256, size[::-1], dtype=np.uint8)
    result = read(Image.fromarray(noise), dpi=None)
    assert (result.words, result.problems) == ([], [])


def test_a_lead_below_chance_does_not_turn_a_page():
    """As when one sample is of a script that the reader lacks, and the other is of figures upside down."""
    grey, readers = np.asarray(PAGE), readers_for(["eng"])
    upright, turned = (take_apart(grey, survey(grey).turned(turns)) for turns in (0, 2))
    made = [orient.Trial(page, readers.first[0], score, []) for page, score in ((upright, 0.07), (turned, 0.44))]
    assert orient.choose(made, readers).page is upright
