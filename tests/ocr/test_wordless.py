"""What gives no word leaves a mark in its place."""

import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, codes, lines_of, read, scan, write

from dd_agents.model.placeholders import REDACTION_BAR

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
