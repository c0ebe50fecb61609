"""The many ways in which a PDF can put the same words on a page."""

import re

import pytest
from pdf.making import HEIGHT, LINES, PROSE, WIDTH, edit, flags, layer, make, paste, picture, prose, read, stream, table
from PIL import Image, ImageOps
from pypdf.generic import ArrayObject, BooleanObject, NameObject, NumberObject, RectangleObject


def numbers(*values):
    return ArrayObject(map(NumberObject, values))


def with_resource(kind, name, build, operators):
    def add(writer):
        writer.pages[0]["/Resources"][NameObject(kind)] = table(**{name: build(writer)})

    return edit(make(lambda canvas: canvas.addLiteral(operators)), add)


def stencil(writer):
    image = picture(dpi=300).convert("1", dither=0)
    mask = stream(writer, image.tobytes())
    size = {"Width": NumberObject(image.width), "Height": NumberObject(image.height)}
    mask.get_object().update(table(Subtype=NameObject("/Image"), ImageMask=BooleanObject(True), **size))
    return mask


def tile(writer):
    pattern = stream(writer, b"%d 0 0 %d 0 0 cm /I Do" % (WIDTH, HEIGHT))
    kinds = dict.fromkeys(("PatternType", "PaintType", "TilingType"), NumberObject(1))
    steps = {"XStep": NumberObject(WIDTH), "YStep": NumberObject(HEIGHT), "BBox": numbers(0, 0, WIDTH, HEIGHT)}
    pattern.get_object().update(table(**kinds, **steps, Resources=table(XObject=table(I=stencil(writer)))))
    return pattern


def in_a_form(draw):
    def page(canvas):
        canvas.beginForm("inner")
        canvas.setFont("Helvetica", 12)
        draw(canvas)
        canvas.endForm()
        canvas.translate(20, 10)
        canvas.scale(0.9, 0.9)
        canvas.doForm("inner")

    return make(page)


def as_paths(canvas):
    """Each run of dark pixels becomes part of one filled path."""
    image, path = picture(dpi=288).convert("1", dither=0).convert("L"), canvas.beginPath()
    data = image.tobytes()
    for run in re.finditer(b"\0+", data):
        y, x = divmod(run.start(), image.width)
        path.rect(x / 4, HEIGHT - y / 4, len(run[0]) / 4, 0.26)
    path.circle(40, 260, 0.1)
    canvas.drawPath(path, stroke=0, fill=1, fillMode=1)


def upside_down_twice(canvas):
    canvas.transform(-1, 0, 0, -1, WIDTH, HEIGHT)
    canvas.setFont("Helvetica", -12)
    for row, line in enumerate(LINES):
        canvas.drawString(WIDTH - 40, HEIGHT - 240 + 15 * row, line)


def ink_as_alpha():
    image = picture()
    return Image.merge("RGBA", [Image.new("L", image.size)] * 3 + [ImageOps.invert(image)])


WAYS = {
    "inline image": lambda: make(lambda canvas: canvas.drawInlineImage(picture(), 0, 0, WIDTH, HEIGHT)),
    "stencil": lambda: with_resource("/XObject", "I", stencil, f"{WIDTH} 0 0 {HEIGHT} 0 0 cm /I Do"),
    "pattern": lambda: with_resource("/Pattern", "P", tile, f"/Pattern cs /P scn 0 0 {WIDTH} {HEIGHT} re f"),
    "soft mask": lambda: make(lambda canvas: paste(canvas, ink_as_alpha())),
    "flipped scan": lambda: make(lambda c: (c.transform(1, 0, 0, -1, 0, HEIGHT), paste(c, ImageOps.flip(picture())))),
    "huge scan": lambda: make(lambda canvas: paste(canvas, picture(), 0, 0, 12600, 9600), size=(12600, 9600)),
    "small scan": lambda: make(lambda canvas: paste(canvas, picture(), 100, 600, 210, 160), size=(595, 842)),
    "scan in a form": lambda: in_a_form(lambda canvas: paste(canvas, picture())),
    "text in a form": lambda: in_a_form(prose),
    "paths": lambda: make(as_paths),
    "stroked text": lambda: make(lambda canvas: (canvas.setFillGray(1), prose(canvas, mode=1))),
    "negative size": lambda: make(upside_down_twice),
    "text askew": lambda: make(lambda canvas: (canvas.rotate(3), prose(canvas))),
    "page askew": lambda: make(lambda canvas: (canvas.translate(80, -60), canvas.rotate(20), prose(canvas))),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_words_are_read_however_they_are_drawn(tmp_path, way):
    document = read(tmp_path, WAYS[way]())
    assert (layer(document), document.status, flags(document)) == (PROSE, "complete", [])


def test_a_crop_box_off_the_page_loses_no_text(tmp_path):
    def crop(writer):
        writer.pages[0].cropbox = RectangleObject((900, 900, 950, 950))

    assert read(tmp_path, edit(make(prose), crop)).text.split() == PROSE.split()


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        ([(40, 219, 49, 228), (40, 228, 49, 219)], "☐ Assignment allowed ☒ Assignment barred"),
        ([(41, 224, 44, 220), (44, 220, 50, 230)], "☐ Assignment allowed ☒ Assignment barred"),
        ([], "Assignment allowed Assignment barred"),
    ],
)
def test_a_drawn_tick_box_is_spelled_out(tmp_path, strokes, expected):
    def draw(canvas):
        for y, label in ((240, "Assignment allowed"), (220, "Assignment barred")):
            canvas.rect(40, y - 1, 9, 9)
            canvas.drawString(55, y, label)
        for stroke in strokes:
            canvas.line(*stroke)

    assert layer(read(tmp_path, make(draw))) == expected
