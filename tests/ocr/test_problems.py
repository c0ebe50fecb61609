"""What has no text is no gap, and text that was not read is one."""

import math

import numpy as np
import pytest
from ocr.scanning import CLAUSES, codes, lines_of, read, scan, write
from PIL import Image, ImageFilter

from dd_agents.extraction.ocr import problems


def signature(canvas):
    path = canvas.beginPath()
    path.moveTo(60, 50)
    for t in np.linspace(0, 1, 300):
        path.lineTo(60 + 140 * t + 9 * math.sin(50 * t), 50 + 14 * math.sin(43 * t + 1) * math.cos(7 * t))
    canvas.drawPath(path)


def logo(canvas):
    canvas.circle(300, 50, 22, fill=1)
    canvas.wedge(330, 25, 380, 75, 20, 200, fill=1)


def dust(canvas):
    for x, y, radius in np.random.default_rng(2).uniform((0, 0, 0.1), (420, 200, 0.7), (200, 3)):
        canvas.circle(x, y, radius, stroke=0, fill=1)


def photograph():
    chance = np.random.default_rng(3)
    layers = (Image.fromarray(chance.normal(0, s, (360 // s, 480 // s)).astype("f4")) for s in (2, 6, 20, 60))
    shades = sum(np.asarray(layer.resize((480, 360), Image.Resampling.BICUBIC)) for layer in layers)
    return Image.fromarray((128 + shades).clip(0, 255).astype("u1"))


@pytest.mark.parametrize(
    "image", [lambda: scan([]), *(lambda d=d: scan(d) for d in (signature, logo, dust)), photograph]
)
def test_blank_pages_signatures_logos_dust_and_photographs_give_nothing(image):
    result = read(image())
    assert (result.words, result.problems) == ([], [])


def test_a_signature_and_a_logo_add_nothing_to_a_letter():
    result = read(scan(lambda canvas: (write(canvas, CLAUSES), signature(canvas), logo(canvas))))
    assert (lines_of(result), result.problems) == (CLAUSES, [])


def test_a_lone_six_is_not_turned_into_a_nine():
    assert lines_of(read(scan(["6"]))) == ["6"]


def test_blurred_text_is_doubtful_word_by_word_and_as_a_page():
    result = read(scan().filter(ImageFilter.GaussianBlur(3.3)))
    assert codes(result) == ["ocr_doubtful"] and "pp_ocr" in result.steps
    assert all(word.doubtful == (word.confidence < 0.6) for word in result.words)


def test_illegible_text_is_never_a_blank_page():
    assert codes(read(scan().filter(ImageFilter.GaussianBlur(5)))) in (["ocr_failed"], ["ocr_doubtful"])


def test_evenly_coarse_print_is_doubtful_though_few_words_are_marked():
    assert problems.is_uneasy([0.85] * 40)
    assert not problems.is_uneasy([0.99] * 38 + [0.3] * 2)
    assert not problems.is_uneasy([0.85] * 5)


def test_a_dense_page_of_blur_keeps_its_gap_and_deletes_nothing():
    page = scan([f"{CLAUSES[i % 3]} {CLAUSES[(i + 1) % 3]}" for i in range(9)], size=(620, 200))
    result = read(page.filter(ImageFilter.GaussianBlur(3)))
    assert codes(result) == ["ocr_doubtful"]
    assert {word.layer for word in result.words} == {"body"}
