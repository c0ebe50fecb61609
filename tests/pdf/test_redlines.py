"""Lines and pen strokes over the text, and the insertions of a redline."""

import random

import pytest
from pdf.making import LINES, PROSE, edit, flags, gaps, layer, make, prose, read, signature, span, table
from pypdf.annotations import Line, Link, Rectangle
from pypdf.generic import ArrayObject, FloatObject, NameObject

LEFT, RIGHT = span(LINES[0], "the price")
UNREAD = [("unread_content", [1])]


def behind(width, colour, alpha=1):
    def draw(canvas):
        canvas.setStrokeColorRGB(*colour, alpha=alpha)
        canvas.setLineWidth(width)
        canvas.line(LEFT, 243.5, RIGHT, 243.5)
        prose(canvas)

    return draw


def box_side(canvas):
    prose(canvas)
    canvas.rect(LEFT, 243.5, RIGHT - LEFT, 40)


def leader(canvas):
    canvas.drawString(100, 100, "Gate")
    canvas.lines([(98, 103.5, 160, 103.5), (160, 60, 160, 140)])


@pytest.mark.parametrize(
    "draw",
    [
        behind(14, (1, 1, 0)),
        behind(8, (0.5, 0.8, 1)),
        behind(4, (1, 0.6, 0.2)),
        behind(1, (0.9, 0.9, 0.9)),
        behind(2, (1, 1, 0)),
        behind(1, (0, 0, 0), alpha=0.1),
        box_side,
        leader,
    ],
)
def test_a_thick_pale_or_passing_line_strikes_nothing(tmp_path, draw):
    document = read(tmp_path, make(draw))
    assert (flags(document), document.gaps) == ([], [])


@pytest.mark.parametrize(("text", "line"), [((0, 0, 0), (1, 0, 0)), ((0.8, 0.8, 0.8), (0.8, 0.8, 0.8))])
def test_a_strike_may_be_red_or_as_pale_as_its_words(tmp_path, text, line):
    draw = behind(0.7, line)
    assert layer(read(tmp_path, make(lambda c: (c.setFillColorRGB(*text), draw(c)))), "deleted") == "the price"


def inked(*strokes, draw=prose, **entries):
    xs, ys = zip(*[point for stroke in strokes for point in stroke], strict=True)
    mark = Rectangle((min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1))
    paths = ArrayObject(ArrayObject(FloatObject(v) for point in stroke for v in point) for stroke in strokes)
    mark.update(table(Subtype=NameObject("/Ink"), InkList=paths, **entries))
    return edit(make(draw), lambda writer: writer.add_annotation(0, mark))


def flattened(*strokes):
    def draw(canvas):
        prose(canvas)
        for first, *rest in strokes:
            path = canvas.beginPath()
            path.moveTo(*first)
            for point in rest:
                path.lineTo(*point)
            canvas.drawPath(path)

    return make(draw)


SLANTING = [(LEFT, 241), (RIGHT, 247)]
WAVY = [(LEFT + (RIGHT - LEFT) * step / 8, 241 + 5 * (step % 2)) for step in range(9)]
CROSS = [(60, 236), (270, 206)], [(62, 207), (268, 235)]


@pytest.mark.parametrize("pen", [inked, flattened])
@pytest.mark.parametrize(
    ("strokes", "deleted"),
    [
        ([SLANTING], "the price"),
        ([WAVY], "the price"),
        (CROSS, " ".join(LINES[1:])),
        ([[(50, 205), (280, 252)]], ""),
        ([[(40, 252), (300, 252), (40, 205), (300, 205)]], ""),
    ],
)
def test_a_pen_stroke_over_the_text_is_a_gap_and_deletes_what_it_plainly_strikes(tmp_path, pen, strokes, deleted):
    document = read(tmp_path, pen(*strokes))
    assert (layer(document, "deleted"), gaps(document)) == (deleted, UNREAD)


def test_a_line_annotation_strikes_out(tmp_path):
    line = Line(p1=(LEFT, 243), p2=(RIGHT, 244), rect=(LEFT, 241, RIGHT, 246))
    document = read(tmp_path, edit(make(prose), lambda writer: writer.add_annotation(0, line)))
    assert layer(document, "deleted") == "the price"


def test_handwriting_in_the_margin_is_a_gap(tmp_path):
    document = read(tmp_path, inked([(340, 230), (345, 245), (350, 230), (355, 245)]))
    assert (layer(document), gaps(document)) == (PROSE, UNREAD)


def chart(canvas):
    prose(canvas)
    canvas.drawString(100, 100, "North 12")
    canvas.lines([(40, 60, 200, 150), (40, 150, 200, 60), (95, 101, 150, 106)])


def signed(canvas):
    prose(canvas)
    canvas.drawString(40, 100, "Name: Ida Marsh")
    canvas.translate(40, 90)
    signature(canvas)


@pytest.mark.parametrize(
    "data",
    [
        inked([(70, 100), (90, 120), (130, 98)], draw=lambda c: (prose(c), c.drawString(40, 100, "By: ________"))),
        inked([(LEFT, 243), (RIGHT, 244)], CA=FloatObject(0.4)),
        flattened([(LEFT, 237), (RIGHT, 238)]),
        make(lambda canvas: (prose(canvas), canvas.ellipse(LEFT - 6, 235, RIGHT + 6, 253))),
        make(lambda canvas: (prose(canvas), canvas.roundRect(30, 200, 320, 60, 8))),
        make(chart),
        make(signed),
    ],
    ids=["signature", "highlighter", "underline", "ring", "frame", "chart", "drawn signature"],
)
def test_other_strokes_change_nothing(tmp_path, data):
    document = read(tmp_path, data)
    assert (layer(document, "deleted"), document.gaps) == ("", [])


RED, BLUE, BLACK = (0.8, 0, 0), (0, 0, 1), (0, 0, 0)


def redline(*runs, change_bar=False):
    """Each run is its text, its colour, and the heights of the lines along it."""

    def draw(canvas):
        prose(canvas)
        canvas.setLineWidth(0.5)
        if change_bar:
            canvas.line(20, 146, 20, 161)
        x = 40
        for text, colour, heights in runs:
            canvas.setFillColorRGB(*colour)
            canvas.setStrokeColorRGB(*colour)
            canvas.drawString(x, 150, text)
            for height in heights:
                canvas.line(x, 150 + height, x + canvas.stringWidth(text), 150 + height)
            x += canvas.stringWidth(text)

    return make(draw)


def changes(document):
    blocks = document.pages[0].blocks
    return [
        (c.kind, c.text or b.text[c.start : c.end], b.text[: c.start][-7:].strip()) for b in blocks for c in b.changes
    ]


START, END = ("Pay within ", BLACK, ()), (" days.", BLACK, ())
ONCE, TWICE, THROUGH = (-1.5,), (-1, -2.5), (3.5,)


@pytest.mark.parametrize(("colour", "lines"), [(RED, ONCE), (BLUE, ONCE), (BLUE, TWICE), (BLACK, TWICE)])
def test_a_redline_gives_its_insertions_and_the_places_of_its_deletions(tmp_path, colour, lines):
    document = read(tmp_path, redline(START, ("thirty", RED, THROUGH), ("ninety working", colour, lines), END))
    assert layer(document).endswith("Pay within ninety working days.")
    assert changes(document) == [("deletion", "thirty", "within"), ("insertion", "ninety working", "within")]


@pytest.mark.parametrize(("lines", "change_bar"), [(TWICE, False), (ONCE, True)])
def test_an_insertion_needs_no_deletion_on_its_page(tmp_path, lines, change_bar):
    document = read(tmp_path, redline(START, ("ninety", BLUE, lines), END, change_bar=change_bar))
    assert (changes(document), flags(document)) == ([("insertion", "ninety", "within")], ["tracked_changes"])


def test_part_of_a_word_may_be_inserted(tmp_path):
    document = read(tmp_path, redline(("It is ", BLACK, ()), ("un", BLUE, TWICE), ("limited.", BLACK, ())))
    assert (layer(document), changes(document)[0][:2]) == (f"{PROSE} It is unlimited.", ("insertion", "un"))


@pytest.mark.parametrize(("colour", "lines"), [(BLUE, ONCE), (BLACK, ONCE), (BLACK, TWICE), (RED, ())])
def test_underlined_or_coloured_words_alone_are_no_insertion(tmp_path, colour, lines):
    document = read(tmp_path, redline(START, ("ninety", colour, lines), END))
    assert (changes(document), flags(document)) == ([], [])


def test_a_link_in_a_redline_is_no_insertion(tmp_path):
    data = redline(("Old", RED, THROUGH), (" ", BLACK, ()), ("the terms", BLUE, ONCE))
    link = Link(rect=(60, 146, 120, 162), url="https://files.example/terms")
    document = read(tmp_path, edit(data, lambda writer: writer.add_annotation(0, link)))
    assert [kind for kind, *_ in changes(document)] == ["deletion"]


@pytest.mark.parametrize("seed", range(30))
def test_any_scribble_and_any_annotation_shape_can_be_read(tmp_path, seed):
    chance = random.Random(seed)

    def point():
        return chance.choice([40, chance.uniform(-50, 450)]), chance.choice([243, chance.uniform(190, 260)])

    strokes = [[point() for _ in range(chance.randint(1, 5))] for _ in range(chance.randint(1, 6))]
    data = chance.choice([inked, flattened])(*strokes)
    flat = Rectangle((*point(), *point()), interior_color="000000")
    document = read(tmp_path, edit(data, lambda writer: writer.add_annotation(0, flat)), ocr="never")
    assert {code for code, _ in gaps(document)} <= {"unread_content", "ocr_off"}
    assert document.pages[0].blocks
