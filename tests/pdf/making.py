"""Draw small PDFs and pictures, and read them as a user would."""

import io
import math
import random
from itertools import pairwise
from pathlib import Path

import pypdf
import pypdfium2
import reportlab
import rooms
from PIL import Image, ImageFilter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 420, 320
LINES = (
    "The buyer shall pay the price on the closing date.",
    "Each party keeps proper records of its work.",
    "Liability is capped at EUR 1,234,567,890 in all.",
)
PROSE = " ".join(LINES)
pdfmetrics.registerFont(TTFont("Vera", Path(reportlab.__file__).parent / "fonts/Vera.ttf"))


def make(*pages, size=(WIDTH, HEIGHT), **options):
    """Each page is a function that draws on a canvas."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size, invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 12)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def prose(canvas, lines=LINES, top=240, **options):
    for row, line in enumerate(lines):
        canvas.drawString(40, top - 15 * row, line, **options)


def span(line, words, left=40):
    """Where some words of a line start and end."""
    start = left + pdfmetrics.stringWidth(line[: line.index(words)], "Helvetica", 12)
    return start, start + pdfmetrics.stringWidth(words, "Helvetica", 12)


def picture(draw=prose, size=(WIDTH, HEIGHT), dpi=200):
    return pypdfium2.PdfDocument(make(draw, size=size))[0].render(scale=dpi / 72, grayscale=True).to_pil()


def paste(canvas, image, x=0, y=0, width=WIDTH, height=HEIGHT):
    canvas.drawImage(ImageReader(image), x, y, width, height, mask="auto")


def logo(canvas):
    canvas.circle(20, 20, 18, fill=1)
    canvas.setFont("Helvetica-Bold", 28)
    canvas.drawString(44, 10, "Norva")


def signature(canvas):
    points = [(8 + t + 7 * math.cos(t / 2.3), 20 + 14 * math.sin(t / 2.3) * math.cos(t / 17)) for t in range(115)]
    canvas.lines([(*a, *b) for a, b in pairwise(points)])


def photograph():
    noise = Image.frombytes("L", (60, 40), random.Random(1).randbytes(2400))
    return noise.resize((600, 400), Image.Resampling.BICUBIC).filter(ImageFilter.GaussianBlur(2))


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def edit(data, change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    change(writer)
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def table(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def stream(writer, data):
    content = DecodedStreamObject()
    content.set_data(data)
    return writer._add_object(content)


def remap(data, change):
    """Give the embedded font a Unicode map in which each ASCII character is `change` of itself."""

    def apply(writer):
        pairs = "".join(f"<{c:02X}> <{change(chr(c)).encode('utf-16-be').hex()}>\n" for c in range(32, 127))
        cmap = f"1 begincodespacerange <00> <FF> endcodespacerange\n95 beginbfchar\n{pairs}endbfchar\n"
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            if "/ToUnicode" in font.get_object():
                font.get_object()[NameObject("/ToUnicode")] = stream(writer, cmap.encode())

    return edit(data, apply)


def read(folder, data, **settings):
    path = folder / "document"
    path.write_bytes(data)
    return rooms.extract(path, **settings)


def layer(document, name="body", page=1):
    return " ".join(" ".join(b.text for b in document.pages[page - 1].blocks if b.layer == name).split())


def flags(document):
    return [flag.code for flag in document.flags]


def gaps(document):
    return [(gap.code, gap.pages) for gap in document.gaps]
