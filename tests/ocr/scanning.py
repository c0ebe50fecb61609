"""Draw a page, scan it, and read it."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageFilter
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import cascade, installed

WIDTH, HEIGHT, LEFT, TOP, LEADING = 420, 200, 30, 160, 16
CLAUSES = [
    "The Supplier shall deliver the goods within thirty days.",
    "The purchase price is USD 4,086,800.50 payable at closing.",
    "Neither party may assign this Agreement without consent.",
]
RUSSIAN = [
    "Поставщик обязуется передать товар в течение тридцати дней.",
    "Стороны освобождаются от ответственности за неисполнение",
    "обязательств по договору при возникновении обстоятельств.",
]
GREEK = ["Ο προμηθευτής παραδίδει τα προϊόντα εντός τριάντα ημερών.", "Η σύμβαση διέπεται από το ελληνικό δίκαιο."]


@cache
def unicode_font():
    for folder in ("/usr/share/fonts", "/Library/Fonts", "/System/Library/Fonts", "C:/Windows/Fonts"):
        for name in ("DejaVuSans.ttf", "Arial.ttf"):
            for path in Path(folder).rglob(name):
                pdfmetrics.registerFont(TTFont("unicode", path))
                return "unicode"
    return pytest.skip("no font with Cyrillic and Greek")


def needs(*packs):
    if missing := set(packs) - installed.installed_packs().keys():
        pytest.skip(f"Tesseract lacks {missing}")


def write(canvas, lines, font="Times-Roman", top=TOP):
    canvas.setFont(font, 11)
    for row, line in enumerate(lines):
        canvas.drawString(LEFT, top - LEADING * row, line)


def scan(draw=CLAUSES, dpi=200, font="Times-Roman", seed=0, size=(WIDTH, HEIGHT)):
    """`draw` is lines of text, or a function that draws on a canvas."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, size)
    draw(canvas) if callable(draw) else write(canvas, draw, font)
    canvas.showPage()
    canvas.save()
    image = pypdfium2.PdfDocument(buffer.getvalue())[0].render(scale=dpi / 72, grayscale=True).to_pil().convert("L")
    shades = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5))) * 0.95
    return Image.fromarray((shades + np.random.default_rng(seed).normal(0, 4, shades.shape)).clip(0, 255).astype("u1"))


def read(image, languages="eng", dpi=(200, 200), backend="tesseract"):
    return cascade.read_image(image, dpi, Settings(ocr_languages=tuple(languages.split(",")), ocr_backend=backend))


def lines_of(result, keep=lambda word: True):
    lines = []
    for word in sorted(filter(keep, result.words), key=lambda word: word.bottom):
        if not lines or word.bottom - lines[-1][0].bottom > 5:
            lines.append([])
        lines[-1].append(word)
    return [" ".join(word.text for word in sorted(line, key=lambda word: word.x0)) for line in lines]


def codes(result):
    return [problem.code for problem in result.problems]
