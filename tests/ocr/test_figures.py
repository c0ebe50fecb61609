"""A figure is right, or it is marked."""

import random
import re

import numpy as np
import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, codes, lines_of, read, scan, unicode_font, write
from PIL import ImageDraw, ImageFilter

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.checks.figure_check import FigureCheck
from dd_agents.extraction.ocr.checks.pieces import doubt_pieces
from dd_agents.extraction.ocr.engines.fast import fast_reader
from dd_agents.extraction.ocr.engines.read_lines import read_strips
from dd_agents.extraction.ocr.engines.word_breaks import DOUBTFUL, WordReading
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey
from dd_agents.model.placeholders import ILLEGIBLE

LABELS = ["Revenue", "Licences", "Services", "Hosting", "Support", "Other", "Total"]
RIGHT_ENDS = (200, 280, 360)
PIXELS = 200 / 72  # to the point


def statement(seed):
    """Rows of amounts that add up."""
    rng = random.Random(seed)
    rows = [[rng.randint(1_000, 90_000) for _ in RIGHT_ENDS] for _ in LABELS[:-1]]
    return [[f"{value:,}" for value in row] for row in (*rows, map(sum, zip(*rows, strict=True)))]


def scan_of(rows, font="Times-Roman"):
    def draw(canvas):
        write(canvas, LABELS, font)
        for index, row in enumerate(rows):
            for text, right in zip(row, RIGHT_ENDS, strict=True):
                canvas.drawRightString(right, TOP - LEADING * index, text)

    return scan(draw)


def in_cell(result, row, column):
    middle, right = 200 - TOP + LEADING * row - 3, RIGHT_ENDS[column]
    return [word for word in result.words if word.top < middle < word.bottom and right - 45 < word.x1 < right + 8]


def box_in_cell(row, column, start, end):
    """The pixels between so many points before the cell's right end."""
    foot, right = 200 - TOP + LEADING * row, RIGHT_ENDS[column]
    return [round(PIXELS * edge) for edge in (right - start, foot - 8.5, right - end, foot + 1.5)]


def blot(image, box):
    ImageDraw.Draw(image).ellipse([box[0], box[1] + 6, box[2], box[3] - 7], fill=40)


def smear(image, box):
    image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(4)), box)


@pytest.mark.parametrize("harm", [blot, smear])
@pytest.mark.parametrize(("seed", "font"), [(0, "Times-Roman"), (1, "Helvetica"), (2, "Times-Bold")])
def test_a_spoilt_amount_is_doubtful_and_its_neighbours_are_not(harm, seed, font):
    rows, rng = statement(seed), random.Random(seed)
    image, spoilt = scan_of(rows, font), (rng.randrange(6), rng.randrange(3))
    start = rng.uniform(8, 22)
    harm(image, box_in_cell(*spoilt, start, start - 7))
    result = read(image)
    assert any(word.doubtful for word in in_cell(result, *spoilt))
    for row, column in ((row, column) for row in range(7) for column in range(3) if (row, column) != spoilt):
        assert [(word.text, word.doubtful) for word in in_cell(result, row, column)] == [(rows[row][column], False)]


def test_a_cell_that_is_blotted_out_is_not_empty():
    image = scan_of(statement(0))
    ImageDraw.Draw(image).ellipse(box_in_cell(2, 1, 32, -1), fill=110)
    assert [(word.text, word.doubtful) for word in in_cell(read(image), 2, 1)] == [(ILLEGIBLE, True)]


@pytest.mark.parametrize(
    "printed", [lambda text: text.replace(",", "."), lambda text: text[:-1], lambda text: text[1:]],
    ids=["a point among commas", "a last digit lost", "a first digit lost"],
)  # fmt: skip
def test_a_figure_that_its_table_contradicts_is_doubted_and_not_changed(printed):
    rows = statement(0)
    rows[1][1] = printed(rows[1][1])
    assert [(word.text, word.doubtful) for word in in_cell(read(scan_of(rows)), 1, 1)] == [(rows[1][1], True)]


def test_the_tail_of_a_comma_is_seen_on_a_tinted_row():
    rows = statement(3)
    result = read(scan_of(rows).point(lambda shade: 70 + shade * 0.55))
    assert lines_of(result) == [" ".join([label, *row]) for label, row in zip(LABELS, rows, strict=True)]


@pytest.mark.parametrize("dpi", [200, 300])
def test_fractions_and_signs_that_the_packs_cannot_write_are_read(dpi):
    lines = ["Interest at 3½ per cent, 1¼% over base and 7¾% notes.", "Debt ≤ 3.5 times, cover ≥ 2.0 and ±5% of it."]
    result = read(scan(CLAUSES[:1] + lines, dpi, unicode_font()), dpi=(dpi, dpi))
    assert (lines_of(result)[1:], codes(result)) == (lines, [])


@pytest.mark.parametrize(("font", "old"), [("Times-Roman", "6"), ("Helvetica", "9"), ("Helvetica", "12")])
def test_a_struck_digit_does_not_join_the_one_that_replaces_it(font, old):
    def draw(canvas):
        write(canvas, [*CLAUSES, f"The notice period is {old} 3 months."], font)
        start, y = LEFT + canvas.stringWidth("The notice period is ", font, 11), TOP - 3 * LEADING + 3.5
        canvas.setLineWidth(0.6)
        canvas.line(start - 1, y, start + canvas.stringWidth(old, font, 11) + 1, y)

    result = read(scan(draw))
    assert lines_of(result, lambda word: word.layer == "body")[3] == "The notice period is 3 months."
    assert [word.text for word in result.words if word.layer == "deleted"] == [old]


def test_a_lone_capital_keeps_its_space():
    def draw(canvas):
        write(canvas, CLAUSES, "Helvetica")
        canvas.drawString(LEFT, TOP - 3 * LEADING, "A")
        canvas.drawString(LEFT + 8.8, TOP - 3 * LEADING, "change of control ends it. Another party may not.")

    assert lines_of(read(scan(draw)))[3] == "A change of control ends it. Another party may not."


def cell_read_as(printed, texts):
    """The ink of a cell, and a sure reading of it in which these texts share the ink of its first word."""
    grey = np.asarray(scan([*CLAUSES, printed]))
    page = take_apart(grey, survey(grey))
    [reading] = read_strips(fast_reader(installed.installed_packs()["eng"]), page.strips[-1:])
    first, *rest = reading.words
    edges = np.linspace(first.x0, first.x1, len(texts) + 1)
    reading.words = [WordReading(text, *edges[i : i + 2], 0.95, len(text)) for i, text in enumerate(texts)] + rest
    return page.whole_ink, reading


def test_a_figure_that_is_read_as_letters_beside_a_sign_is_doubtful():
    ink, reading = cell_read_as("0.5  EUR", ["OS"])
    check = FigureCheck(ink, [reading])
    check.settle()
    check.judge_rest()
    assert [word.confidence < DOUBTFUL for word in reading.words] == [True, False]


@pytest.mark.parametrize(
    ("printed", "is_torn"),
    [
        (",765", True),
        ("21)", True),
        ("106,     0", True),
        ("(4     1.1)", True),
        ("$ 1     686", True),
        ("3 «32", True),
        ("1.228.1", True),
        ("1.228,1", False),
        ("(1,204 )", False),
        ("1 686", False),
        ("1)", False),
        ("(4.2)     (1.1)", False),
    ],
)
def test_a_cell_that_no_amount_is_written_as_is_doubtful(printed, is_torn):
    _, reading = cell_read_as("1,204.50", ["1,204.50"])
    letter = reading.strip.line.size / 3  # the width of a space, which is all that matters here
    reading.words = [
        WordReading(m[0], m.start() * letter, m.end() * letter, 0.95, 1) for m in re.finditer(r"\S+", printed)
    ]
    doubt_pieces([reading])
    assert (reading.words[-1].confidence < DOUBTFUL) == is_torn


def test_the_pieces_of_a_cell_are_doubtful_though_its_sign_was_read_as_a_letter():
    _, reading = cell_read_as("(5.7)$", ["(5.", "7)S"])
    doubt_pieces([reading])
    assert all(word.confidence < DOUBTFUL for word in reading.words)
