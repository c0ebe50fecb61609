"""Bars, tick boxes, handwriting and stamps are not passed over."""

import random

import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, codes, lines_of, read, scan, write

from dd_agents.model.placeholders import HANDWRITING, REDACTION_BAR

ROW = TOP - 3 * LEADING  # the baseline of the line after the clauses


def with_gap(canvas, before, width, after, row=ROW):
    """Write a line with room in it, and return where the room starts."""
    start = LEFT + canvas.stringWidth(before + " ", "Times-Roman", 11)
    canvas.drawString(LEFT, row, before)
    canvas.drawString(start + width + 3, row, after)
    return start


@pytest.mark.parametrize(("width", "height", "dpi"), [(90, 13, 200), (18, 9, 300), (60, 16, 150)])
def test_a_black_bar_is_a_word_of_its_line(width, height, dpi):
    def draw(canvas):
        write(canvas, CLAUSES)
        start = with_gap(canvas, "The Customer may terminate", width, "by giving notice.")
        canvas.rect(start, ROW + 3.5 - height / 2, width, height, stroke=0, fill=1)

    result = read(scan(draw, dpi).rotate(1.5, fillcolor=242), dpi=(dpi, dpi))
    assert lines_of(result)[3:] == [f"The Customer may terminate {REDACTION_BAR} by giving notice."]
    assert not codes(result)


def test_bars_that_touch_over_several_lines_each_leave_a_mark():
    def draw(canvas):
        write(canvas, CLAUSES)
        start = with_gap(canvas, "The fee is", 0, "")
        canvas.rect(start, ROW - 4, 280 - start, LEADING, stroke=0, fill=1)
        canvas.rect(LEFT, ROW - 4 - 2 * LEADING, 280 - LEFT, 2 * LEADING, stroke=0, fill=1)
        canvas.rect(LEFT, ROW - 4 - 3 * LEADING, 80, LEADING, stroke=0, fill=1)
        canvas.drawString(LEFT + 84, ROW - 3 * LEADING, "each year.")

    assert lines_of(read(scan(draw)))[3:] == [
        f"The fee is {REDACTION_BAR}",
        REDACTION_BAR,
        f"{REDACTION_BAR} each year.",
    ]


def test_a_band_a_heavy_rule_a_scanners_edge_and_a_dark_table_head_withhold_nothing():
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.rect(LEFT, TOP + 18, 300, 12, stroke=0, fill=1)
        canvas.rect(LEFT, ROW + 4, 300, 3, stroke=0, fill=1)
        canvas.rect(390, 0, 30, 200, stroke=0, fill=1)
        for x in (LEFT, LEFT + 101, LEFT + 202):
            canvas.rect(x, ROW - 24, 100, 16, stroke=0, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(LEFT + 110, ROW - 20, "Revenue")
        canvas.drawString(LEFT + 210, ROW - 20, "Net profit")

    assert lines_of(read(scan(draw))) == [*CLAUSES, "Revenue Net profit"]


@pytest.mark.parametrize("side", [8, 11, 15])
def test_tick_boxes_are_signs_in_their_line(side):
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.setLineWidth(0.8)
        foot = ROW - 12
        for x, label in ((LEFT, "Approved"), (130, "Rejected"), (230, "Deferred")):
            canvas.rect(x, foot, side, side)
            canvas.drawString(x + side + 6, foot + 2, label)
        canvas.lines([(131, foot + 1, 129 + side, foot + side - 1), (131, foot + side - 1, 129 + side, foot + 1)])
        canvas.lines([(231, foot + side / 2, 234, foot + 2), (234, foot + 2, 231 + side, foot + side + 2)])

    result = read(scan(draw))
    assert (lines_of(result)[3:], result.rules) == (["☐ Approved ☑ Rejected ☑ Deferred"], [])


@pytest.mark.parametrize("font", ["Courier", "Courier-Bold", "Helvetica-Bold", "Times-Bold"])
def test_no_letter_is_a_tick_box(font):
    lines = ["Exhibit D and Part B of Schedule O or H", "a good deed by N and M, option 0 or 8"]
    assert not {"☐", "☑"} & {word.text for word in read(scan(lines, 300, font), dpi=(300, 300)).words}


def scrawl(canvas, x, y, seed):
    rng, path = random.Random(seed), canvas.beginPath()
    path.moveTo(x, y)
    for start in range(round(x), round(x) + 70, 7):
        path.curveTo(*(v for step in (2, 5, 7) for v in (start + step + rng.uniform(-5, 5), y + rng.uniform(-2, 15))))
    canvas.drawPath(path)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("before", "after", "ruled"), [("Date:", "", True), ("Pay within", "days.", True), ("Pay within", "days.", False)]
)
def test_handwriting_that_cannot_be_read_is_marked(before, after, ruled, seed):
    def draw(canvas):
        write(canvas, CLAUSES)
        start = with_gap(canvas, before, 100, after, ROW - 14)
        canvas.setLineWidth(0.7)
        if ruled:
            canvas.line(start + 2, ROW - 15, start + 98, ROW - 15)
        scrawl(canvas, start + 14, ROW - 14, seed)

    result = read(scan(draw))
    assert lines_of(result)[3:] == [f"{before} {HANDWRITING} {after}".strip()]
    assert ([word.text for word in result.words if word.doubtful], codes(result)) == ([HANDWRITING], [])


def test_a_typed_entry_on_a_rule_is_not_handwriting():
    def draw(canvas):
        write(canvas, [*CLAUSES, "Name:   Peggy Quigley (paying agent), 14 July 2030"])
        canvas.line(LEFT + 32, ROW - 2, 330, ROW - 2)

    assert not any(word.doubtful for word in read(scan(draw)).words)


@pytest.mark.parametrize(("angle", "size"), [(25, 22), (-12, 14), (45, 26), (-35, 11), (160, 18)])
def test_a_slanted_stamp_is_read(angle, size):
    def draw(canvas):
        write(canvas, CLAUSES * 2, top=370)
        canvas.translate(200, 140)
        canvas.rotate(angle)
        canvas.rect(-4 * size, -1.5 * size, 8 * size, 2.7 * size)
        for text, scale, y in (("TERMINATED", 1, 0), ("14 March 2030", 0.6, -size)):
            canvas.setFont("Helvetica-Bold", scale * size)
            canvas.drawCentredString(0, y, text)

    result = read(scan(draw, size=(420, 400)))
    assert [word.text for word in result.words if word.turned] == ["TERMINATED", "14", "March", "2030"]
    assert (lines_of(result, lambda word: not word.turned), codes(result)) == (CLAUSES * 2, [])


def test_a_pale_stamp_across_the_text_is_read():
    def draw(canvas):
        write(canvas, CLAUSES * 2)
        canvas.translate(170, 115)
        canvas.rotate(20)
        canvas.setFillGray(0.5)
        canvas.setFont("Helvetica-Bold", 26)
        canvas.drawCentredString(0, 0, "TERMINATED")

    assert [word.text for word in read(scan(draw)).words if word.turned] == ["TERMINATED"]


@pytest.mark.parametrize(("size", "font"), [(30, "Helvetica-Bold"), (36, "Helvetica"), (72, "Helvetica-Bold")])
def test_a_large_coloured_title_is_read_and_is_no_handwriting(size, font):
    def draw(canvas):
        write(canvas, CLAUSES * 2)
        canvas.setFillColorRGB(1, 0.6, 0)
        canvas.setFont(font, size)
        canvas.drawString(LEFT, 210, "Term Sheet")

    result = read(scan(draw, size=(460, 300)))
    assert (lines_of(result)[0], [word.text for word in result.words if word.doubtful]) == ("Term Sheet", [])
