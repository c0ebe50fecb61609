"""Figures, tables and marks keep their meaning."""

import random

import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, lines_of, read, scan, write

FONTS = ["Times-Roman", "Helvetica"]
TABLE = [
    ["Item", "2024", "2023", "Note"],
    ["Revenue", "1,204.5", "(312.0)", "1"],
    ["Costs", "7", "—", "0"],
    ["Net income", "-45.2", "9.4%", "11"],
]


def table(rows, head=1.0, band=1.0, ruled=False):
    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        for index, row in enumerate(rows):
            y = 170 - 18 * index
            canvas.setFillGray(head if index == 0 else band if index % 2 == 0 else 1)
            for column in range(len(row)):
                canvas.rect(LEFT + 90 * column, y - 5, 90, 18, fill=1, stroke=ruled)
            canvas.setFillGray(index == 0 and head < 0.5)
            for column, cell in enumerate(row):
                canvas.drawString(LEFT + 6 + 90 * column, y, cell)

    return scan(draw)


@pytest.mark.parametrize(("head", "band"), [(1, 1), (0.1, 0.85), (0.4, 0.7)])
def test_dark_heads_shaded_rows_lone_digits_and_nil_dashes_are_read(head, band):
    assert lines_of(read(table(TABLE, head, band, ruled=True))) == [" ".join(row) for row in TABLE]


def test_a_grid_is_returned_as_rules():
    rules = read(table(TABLE, ruled=True)).rules
    assert sorted(rule.top for rule in rules if rule.top == rule.bottom) == pytest.approx([17, 35, 53, 71, 89], abs=2)
    assert sorted(rule.x0 for rule in rules if rule.x0 == rule.x1) == pytest.approx([30, 120, 210, 300, 390], abs=2)


@pytest.mark.parametrize("seed", range(3))
def test_random_amounts_stay_whole_and_in_their_cells(seed):
    chance = random.Random(seed)
    shapes = ["{:,.0f}", "{:,.1f}", "({:,.2f})", "{:.1f}%", "-{:,.0f}"]
    rows = [[chance.choice(shapes).format(10 ** chance.uniform(0, 6)) for _ in range(4)] for _ in range(8)]
    rows[0] = ["Budget", "Actual", "Forecast", "Variance"]
    assert lines_of(read(table(rows))) == [" ".join(row) for row in rows]


def test_leaders_are_not_read_and_a_blank_and_a_page_number_are():
    def draw(canvas):
        write(canvas, ["Definitions " + "." * 80 + " 1", "Payment terms " + ". " * 35 + "17", "Name: " + "_" * 30])
        write(canvas, ["• First item"], top=100)
        canvas.drawString(200, 20, "7")

    assert lines_of(read(scan(draw))) == ["Definitions 1", "Payment terms 17", "Name: ______", "• First item", "7"]


def test_a_small_hyphen_for_nil_is_read_among_figures():
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.setFont("Helvetica", 11)
        for x, text in ((LEFT, "Sales"), (120, "1,029"), (190, "896"), (320, "2,007")):
            canvas.drawString(x, 90, text)
        canvas.rect(265, 92.6, 2.1, 0.9, stroke=0, fill=1)

    assert lines_of(read(scan(draw, dpi=300), dpi=(300, 300)))[-1] == "Sales 1,029 896 - 2,007"


def test_only_an_empty_rule_in_a_line_is_a_blank():
    def draw(canvas):
        write(
            canvas, ["The price is $__________ payable within ______ days.", "The fee is 4,000 a year.", "Total fees"]
        )
        canvas.line(LEFT + 46, TOP - LEADING - 1.5, LEFT + 72, TOP - LEADING - 1.5)  # an underline
        canvas.line(LEFT + 90, TOP - 2 * LEADING - 1.5, LEFT + 160, TOP - 2 * LEADING - 1.5)  # under an empty cell

    expected = ["The price is $ ______ payable within ______ days.", "The fee is 4,000 a year.", "Total fees"]
    assert lines_of(read(scan(draw))) == expected


def test_a_conformed_signature_and_its_label_are_read_when_each_stands_alone():
    assert lines_of(read(scan([*CLAUSES, "", "/s/", "", "By:"])))[3:] == ["/s/", "By:"]


def runs(font, *lines):
    """A run that starts with ~ is struck out, with _ underlined, and with ^ raised."""

    def draw(canvas):
        write(canvas, CLAUSES, font)
        canvas.setLineWidth(0.6)
        for row, line in enumerate(lines):
            x, y = LEFT, 100 - 16 * row
            for run in line:
                text, size = run.lstrip("~_^"), 7 if run[0] == "^" else 11
                canvas.setFont(font, size)
                canvas.drawString(x, y + 4 * (run[0] == "^"), text)
                end = x + canvas.stringWidth(text, font, size)
                if height := {"~": 3, "_": -1.5}.get(run[0]):
                    canvas.line(x, y + height, end, y + height)
                x = end

    return read(scan(draw, 300), dpi=(300, 300))


@pytest.mark.parametrize("font", FONTS)
def test_a_footnote_mark_never_becomes_a_digit(font):
    result = runs(
        font, ["The fee is EUR 1,250,000", "^1", " net."], ["Up 12% to 40,500", "^2", " on 21", "^st", " May"]
    )
    assert [word.text for word in result.words if word.superscript] == ["1", "2"]
    plain = lines_of(result, lambda word: not word.superscript)
    assert plain[3:] == ["The fee is EUR 1,250,000 net.", "Up 12% to 40,500 on 21st May"]


@pytest.mark.parametrize("font", FONTS)
def test_struck_words_are_deleted_and_underlined_ones_are_not(font):
    result = runs(
        font, ["Pay in ", "~30", " 45 days or ", "~USD 5,000", " nothing."], ["It is ", "_not binding", " here."]
    )
    assert [word.text for word in result.words if word.layer == "deleted"] == ["30", "USD", "5,000"]
    live = lines_of(result, lambda word: word.layer == "body")
    assert live[3:] == ["Pay in 45 days or nothing.", "It is not binding here."]


@pytest.mark.parametrize("font", [*FONTS, "Times-Bold"])
def test_letters_that_run_together_are_not_a_strike_through(font):
    lines = ["The farming term agreement sees three fees, 44 and 4444.", "Employees keep between fifteen and sixteen."]
    heavy = scan(lines, font=font).point(lambda shade: 255 * (shade > 200))
    words = read(heavy).words
    assert len(words) >= 15
    assert not [word for word in words if word.layer == "deleted" or word.superscript]


def test_a_faint_decimal_point_is_not_lost():
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.setFont("Helvetica", 11)
        canvas.drawString(LEFT, 90, "Total 116")
        x = LEFT + canvas.stringWidth("Total 116", "Helvetica", 11)
        canvas.drawString(x + 3.06, 90, "28")
        canvas.setFillGray(0.6)
        canvas.drawString(x, 90, ".")

    assert lines_of(read(scan(draw)))[3] == "Total 116.28"
