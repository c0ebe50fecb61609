"""A black bar in the text leaves a mark, and no other black shape does."""

import pytest
from pdf.making import LINES, PROSE, edit, layer, make, paste, prose, read, span
from PIL import Image
from pypdf.annotations import Rectangle

LINE = "The buyer may leave within ninety days by giving notice."


def without(canvas, words, line=LINE, y=180):
    """Draws a line less some words, and returns their place."""
    left, right = span(line, words)
    before, _, after = line.partition(words)
    canvas.drawString(40, y, before)
    canvas.drawString(right, y, after)
    return left, y - 3, right - left, 14


def stroke(canvas, x, y, width, height):
    canvas.setLineWidth(height)
    canvas.line(x, y + height / 2, x + width, y + height / 2)


BARS = {
    "filled": lambda canvas, *box: canvas.rect(*box, stroke=0, fill=1),
    "rounded": lambda canvas, *box: canvas.roundRect(*box, 3, fill=1),
    "stroke": stroke,
    "picture": lambda canvas, *box: paste(canvas, Image.new("L", (8, 2)), *box),
    "in two": lambda canvas, x, y, w, h: [canvas.rect(x + i * w / 2, y, w / 2, h, stroke=0, fill=1) for i in (0, 1)],
}


@pytest.mark.parametrize("kind", BARS)
@pytest.mark.parametrize("words", ["within ninety days", "The buyer", "giving notice.", "by"])
def test_a_bar_leaves_a_mark_where_it_stands(tmp_path, kind, words):
    document = read(tmp_path, make(lambda canvas: (prose(canvas), BARS[kind](canvas, *without(canvas, words)))))
    assert (layer(document), document.gaps) == (f"{PROSE} {LINE.replace(words, '[redacted]')}", [])


def test_a_bar_that_is_an_annotation_leaves_a_mark(tmp_path):
    left, right = span(LINE, "ninety")
    bar = Rectangle((left, 177, right, 191), interior_color="000000")
    data = edit(make(lambda canvas: without(canvas, "ninety")), lambda writer: writer.add_annotation(0, bar))
    assert layer(read(tmp_path, data)) == LINE.replace("ninety", "[redacted]")


@pytest.mark.parametrize(("bars", "height"), [(1, 13), (3, 13), (1, 43)])
def test_whole_lines_that_are_blacked_out_leave_marks(tmp_path, bars, height):
    def draw(canvas):
        prose(canvas, LINES[:1])
        for row in range(bars):
            canvas.rect(40, 235 - 15 * row - height, 280 - 60 * row, height, stroke=0, fill=1)
        prose(canvas, LINES[1:], top=238 - bars * (height + 2) - 13)

    assert layer(read(tmp_path, make(draw))) == " ".join([LINES[0], *["[redacted]"] * bars, *LINES[1:]])


def test_blacked_out_prices_keep_their_cells(tmp_path):
    def draw(canvas):
        for row, (item, width) in enumerate([("Item", 0), ("Bolts", 40), ("Nuts", 55), ("Washers", 32)]):
            y = 240 - 18 * row
            canvas.drawString(40, y, item)
            canvas.drawString(150, y, f"{row}00" if row else "Units")
            canvas.rect(300 - width, y - 3, width, 13, stroke=0, fill=1) if row else canvas.drawRightString(
                300, y, "Price"
            )

    (table,) = read(tmp_path, make(draw)).pages[0].tables
    assert [row[2] for row in table.rows] == ["Price", *["[redacted]"] * 3]


def lying_chart(canvas, values=True):
    for row, (name, length) in enumerate([("North", 180), ("South", 120), ("West", 60)]):
        canvas.drawString(40, 170 - 20 * row, name)
        canvas.rect(80, 167 - 20 * row, length, 13, stroke=0, fill=1)
        if values:
            canvas.drawString(85 + length, 170 - 20 * row, str(length))


def upright_chart(canvas):
    canvas.drawString(40, 102, "10")
    for column, height in enumerate([13, 40, 80]):
        canvas.rect(60 + 50 * column, 100, 40, height, stroke=0, fill=1)


def dark_head(canvas):
    for x in (40, 140):
        canvas.rect(x, 177, 100, 15, stroke=0, fill=1)
    canvas.drawString(40, 162, "Bolts")
    canvas.setFillGray(1)
    canvas.drawString(145, 180, "Price")


def emblem(canvas):
    canvas.rect(40, 175, 50, 18, stroke=0, fill=1)
    canvas.drawString(96, 180, "Norva Limited")
    canvas.setFillGray(1)
    canvas.circle(65, 184, 5, stroke=0, fill=1)


def key(canvas):
    for x, name in ((40, "Sales"), (100, "Costs")):
        canvas.rect(x, 179, 11, 11, stroke=0, fill=1)
        canvas.drawString(x + 15, 180, name)


OTHER_SHAPES = [
    lying_chart,
    lambda canvas: lying_chart(canvas, values=False),
    upright_chart,
    dark_head,
    emblem,
    key,
    lambda canvas: canvas.rect(40, 195, 300, 5, stroke=0, fill=1),
    lambda canvas: canvas.rect(0, 180, 420, 20, stroke=0, fill=1),
    lambda canvas: (canvas.setFillColorRGB(0.1, 0.3, 0.7), canvas.rect(*without(canvas, "ninety"), stroke=0, fill=1)),
]


@pytest.mark.parametrize("shape", OTHER_SHAPES)
def test_rules_charts_dark_heads_and_logos_leave_no_mark(tmp_path, shape):
    assert "[redacted]" not in read(tmp_path, make(lambda canvas: (prose(canvas), shape(canvas)))).pages[0].text
