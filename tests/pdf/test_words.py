"""Native text: the right words, in the right places."""

import random
from itertools import pairwise

import pytest
from pdf.making import (
    HEIGHT,
    LINES,
    PROSE,
    WIDTH,
    edit,
    flags,
    layer,
    make,
    paste,
    picture,
    prose,
    read,
    remap,
    span,
    table,
)
from pypdf.generic import ArrayObject, BooleanObject, FloatObject, NameObject, NumberObject, RectangleObject
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from dd_agents.extraction.reader import Request
from dd_agents.extraction.render import page_words, render_page
from dd_agents.model import enclose


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("slant", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_however_page_and_text_are_turned(tmp_path, rotation, slant):
    def draw(canvas):
        canvas.translate(250, 250)
        canvas.rotate(slant)
        canvas.translate(-200, -120)
        prose(canvas)

    def turn(writer):
        writer.pages[0].rotate(rotation).cropbox = RectangleObject((30, 10, 490, 480))

    document = read(tmp_path, edit(make(draw, size=(500, 500)), turn))
    page = document.pages[0]
    assert layer(document) == PROSE
    assert (page.width, page.height) == ((470, 460) if rotation % 180 else (460, 470))
    image = render_page(Request(path=tmp_path / "document", format="pdf"), 1, 470)
    ink = image.convert("L").point(lambda tone: tone < 200).getbbox()
    assert enclose(block.box for block in page.blocks) == pytest.approx(ink, abs=4)
    texts, boxes = zip(*page_words(Request(path=tmp_path / "document", format="pdf"), 1), strict=True)
    assert (sorted(texts), enclose(boxes)) == (sorted(PROSE.split()), pytest.approx(ink, abs=4))


@pytest.mark.parametrize("seed", range(5))
def test_text_is_the_same_however_it_is_cut_into_objects(tmp_path, seed):
    chance = random.Random(seed)

    def draw(canvas):
        for row, line in enumerate(LINES):
            cuts = sorted({0, len(line), *chance.sample(range(len(line)), chance.randrange(len(line)))})
            for start, end in pairwise(cuts):
                canvas.drawString(40 + canvas.stringWidth(line[:start]), 240 - 15 * row, line[start:end])

    assert layer(read(tmp_path, make(draw))) == PROSE


@pytest.mark.parametrize(("size", "after"), [(7, ""), (7, ", net of cash"), (7, "/year"), (12, "."), (12, " net")])
def test_a_raised_mark_is_no_digit_of_the_amount(tmp_path, size, after):
    def draw(canvas):
        text = canvas.beginText(40, 240)
        text.textOut("Debt is GBP 4,500")
        text.setRise(4)
        text.setFont("Helvetica", size)
        text.textOut("12")
        text.setRise(0)
        text.setFont("Helvetica", 12)
        text.textOut(after)
        canvas.drawText(text)

    assert layer(read(tmp_path, make(draw))) == f"Debt is GBP 4,500¹²{after}"


@pytest.mark.parametrize(("base", "expected"), [("Debt is 4,500", "Debt is 4,500 2"), ("It emits CO", "It emits CO2")])
def test_a_lowered_figure_joins_a_formula_and_not_an_amount(tmp_path, base, expected):
    def draw(canvas):
        canvas.drawString(40, 240, base)
        x = 40 + canvas.stringWidth(base)
        canvas.setFont("Helvetica", 8)
        canvas.drawString(x, 237, "2")

    assert layer(read(tmp_path, make(draw))) == expected


def test_a_paragraph_printed_twice_for_boldness_is_read_once(tmp_path):
    def draw(canvas):
        for _ in range(3):
            prose(canvas, [*LINES, *LINES[::-1], "End of text."])
            canvas.translate(0.3, 0)

    assert layer(read(tmp_path, make(draw))) == " ".join([*LINES, *LINES[::-1], "End of text."])


def test_letters_spaced_out_are_one_word(tmp_path):
    def draw(canvas):
        x = 40
        for letter in "SCHEDULE":
            canvas.drawString(x, 280, letter)
            x += canvas.stringWidth(letter) + 4
        prose(canvas)

    assert layer(read(tmp_path, make(draw))) == f"SCHEDULE {PROSE}"


def test_glyphs_of_a_font_that_nobody_has_are_not_lost(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

    def draw(canvas):
        canvas.setFont("STSong-Light", 12)
        for index, character in enumerate("违约金为五万元"):
            canvas.drawString(40 + 12 * index, 200, character)

    assert layer(read(tmp_path, make(draw))) == "违约金为五万元"


def test_ligatures_with_borrowed_code_points_are_spelled_out(tmp_path):
    def draw(canvas):
        canvas.setFont("Vera", 12)
        prose(canvas, ["On terminabon the proft is shared."])

    data = remap(make(draw), lambda character: {"b": "Ɵ", "f": "ﬁ"}.get(character, character))
    assert layer(read(tmp_path, data)) == "On termination the profit is shared."


def test_right_to_left_words_come_in_logical_order(tmp_path):
    hebrew = dict(zip("abcdefg", "אבגדהוז", strict=True))

    def draw(canvas):
        canvas.setFont("Vera", 12)
        prose(canvas, [".gfe 1,250 (dc) ba"])

    text = layer(read(tmp_path, remap(make(draw), lambda character: hebrew.get(character, character))))
    assert text == "אב (גד) 1,250 הוז."


@pytest.mark.parametrize(
    ("angle", "size", "by_letter"), [(45, 30, False), (30, 30, True), (0, 50, False), (0, 12, False), (90, 40, False)]
)
def test_a_watermark_is_furniture_and_stays_out_of_sentences(tmp_path, angle, size, by_letter):
    def draw(canvas):
        prose(canvas)
        canvas.setFillGray(0.5, alpha=0.3)
        canvas.setFont("Helvetica", size)
        canvas.translate(120, 160 if angle else 222)
        canvas.rotate(angle)
        mark = "DRAFT COPY" if angle != 90 else "DRAFT"
        for index, piece in enumerate(mark if by_letter else [mark]):
            canvas.drawString(canvas.stringWidth(mark[:index]), 0, piece)

    document = read(tmp_path, make(draw))
    assert layer(document) == PROSE
    assert layer(document, "furniture") == ("DRAFT COPY" if angle != 90 else "DRAFT")


def test_grey_text_that_crosses_nothing_is_body(tmp_path):
    def draw(canvas):
        prose(canvas, LINES[:2])
        canvas.setFillGray(0.6)
        prose(canvas, LINES[2:], top=210)

    assert layer(read(tmp_path, make(draw))) == PROSE


@pytest.mark.parametrize("kind", ["line", "bar", "double", "thick"])
@pytest.mark.parametrize(
    ("line", "struck", "live"),
    [("It may not assign.", "not", "It may assign."), ("Pay in thirtysixty days.", "thirty", "Pay in sixty days.")],
)
def test_struck_words_are_deleted(tmp_path, kind, line, struck, live):
    def draw(canvas):
        prose(canvas, [line])
        left, right = span(line, struck)
        canvas.setLineWidth(2 if kind == "thick" else 0.6)
        if kind == "bar":
            canvas.rect(left, 243, right - left, 0.7, stroke=0, fill=1)
        else:
            canvas.lines([(left, y, right, y) for y in ((242.5, 244.5) if kind == "double" else (243.5,))])

    document = read(tmp_path, make(draw))
    assert (layer(document), layer(document, "deleted")) == (live, struck)


@pytest.mark.parametrize("line", [(40, 238, 300, 238), (5, 243.5, 415, 243.5), (60, 200, 60, 260)])
def test_underlines_and_lines_that_run_past_the_text_delete_nothing(tmp_path, line):
    assert layer(read(tmp_path, make(lambda canvas: (prose(canvas), canvas.line(*line))))) == PROSE


def test_a_heading_tag_makes_a_heading_of_ordinary_type(tmp_path):
    def draw(canvas):
        canvas.addLiteral("/H2 <</MCID 0>> BDC")
        canvas.drawString(40, 255, "Price and payment")
        canvas.addLiteral("EMC")
        prose(canvas)

    def tag(writer):
        def node(**entries):
            return writer._add_object(table(**entries))

        root = node(Type=NameObject("/StructTreeRoot"))
        heading = node(S=NameObject("/H2"), P=root, Pg=writer.pages[0].indirect_reference, K=NumberObject(0))
        root.get_object()[NameObject("/K")] = ArrayObject([heading])
        parents = node(Nums=ArrayObject([NumberObject(0), ArrayObject([heading])]))
        root.get_object()[NameObject("/ParentTree")] = parents
        writer.pages[0][NameObject("/StructParents")] = NumberObject(0)
        writer.root_object[NameObject("/StructTreeRoot")] = root
        writer.root_object[NameObject("/MarkInfo")] = node(Marked=BooleanObject(True))

    first = read(tmp_path, edit(make(draw), tag)).pages[0].blocks[0]
    assert (first.text, first.kind) == ("Price and payment", "heading")


def test_labels_and_metadata_are_read(tmp_path):
    def describe(writer):
        writer.set_page_label(0, 1, "/r")
        writer.add_metadata({"/Title": "Übernahme", "/CreationDate": "D:20240229103000+01'00'", "/ModDate": "soon"})

    document = read(tmp_path, edit(make(prose, prose), describe))
    assert [(page.label, page.width, page.height) for page in document.pages] == [
        (n, WIDTH, HEIGHT) for n in ("i", "ii")
    ]
    metadata = document.metadata
    assert (metadata.title, metadata.created, metadata.modified) == ("Übernahme", "2024-02-29T10:30:00+01:00", None)


def tiles(canvas, angle):
    canvas.setFillGray(0.75)
    canvas.rotate(angle)
    for x in range(-200 * bool(angle) + 50, 600 if angle else 300, 170):
        for y in range(-243 if angle else 33, 400 if angle else 300, 46):
            canvas.drawString(x, y, "Viewed by bidder seven")


@pytest.mark.parametrize("angle", [0, 30])
@pytest.mark.parametrize("ground", [prose, lambda canvas: paste(canvas, picture())])
def test_a_tiled_watermark_is_furniture_on_text_and_on_a_scan(tmp_path, angle, ground):
    document = read(tmp_path, make(lambda canvas: (ground(canvas), tiles(canvas, angle))))
    assert (layer(document), flags(document)) == (PROSE, [])
    assert set(layer(document, "furniture").split()) == {"Viewed", "by", "bidder", "seven"}


def test_grey_entries_all_over_a_table_are_no_watermark(tmp_path):
    def draw(canvas):
        for y in range(40, 280, 30):
            canvas.setFillGray(0)
            canvas.drawString(40, y, f"Plant {y}")
            canvas.setFillGray(0.7)
            canvas.drawString(150, y, "n/a")
            canvas.drawString(350, y, "n/a")

    assert layer(read(tmp_path, make(draw))).count("n/a") == 16


@pytest.mark.parametrize(("angle", "grey"), [(0, 0.8), (35, 0.3)])
def test_a_watermark_typed_across_a_scan_stays_out_of_its_sentences(tmp_path, angle, grey):
    def draw(canvas):
        paste(canvas, picture())
        canvas.setFillGray(grey)
        canvas.setFont("Helvetica-Bold", 30)
        canvas.translate(60, 150 if angle else 218)
        canvas.rotate(angle)
        canvas.drawString(0, 0, "BIDDER COPY")

    document = read(tmp_path, make(draw))
    assert (layer(document), layer(document, "furniture")) == (PROSE, "BIDDER COPY")


def test_a_watermark_that_is_a_picture_stays_out_of_sentences(tmp_path):
    mark = "Downloaded by bidder seven on 3 March"
    image = picture(lambda canvas: canvas.drawString(4, 8, mark), (260, 24)).point(lambda tone: 150 + tone * 105 // 255)
    document = read(tmp_path, make(lambda canvas: (paste(canvas, image, 40, 218, 260, 24), prose(canvas))))
    assert (layer(document), layer(document, "furniture")) == (PROSE, mark)


@pytest.mark.parametrize("unit", [0.5, 2, 20])
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_page_with_a_unit_of_its_own_reads_as_one_in_points(tmp_path, unit, rotation):
    def draw(canvas):
        prose(canvas)
        left, right = span(LINES[0], "closing")
        canvas.line(left, 243.5, right, 243.5)

    def describe(writer):
        writer.pages[0].rotate(rotation)[NameObject("/UserUnit")] = FloatObject(unit)

    scaled = make(lambda canvas: (canvas.scale(1 / unit, 1 / unit), draw(canvas)), size=(WIDTH / unit, HEIGHT / unit))
    page = read(tmp_path, edit(scaled, describe)).pages[0]
    plain = read(tmp_path, edit(make(draw), lambda writer: writer.pages[0].rotate(rotation))).pages[0]
    assert (page.width, page.height) == (plain.width, plain.height)
    assert [(b.text, b.layer, b.box) for b in page.blocks] == [
        (b.text, b.layer, pytest.approx(b.box, abs=0.5)) for b in plain.blocks
    ]
