"""What the readers lose or misread in clause numbers, lists and words is mended, and nothing else is changed."""

import numpy as np
import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, lines_of, read, scan, write

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.checks.clause_numbers import restore_points
from dd_agents.extraction.ocr.checks.clause_signs import mend_signs
from dd_agents.extraction.ocr.checks.glued_words import part_glued_words
from dd_agents.extraction.ocr.checks.ink_marks import put_back
from dd_agents.extraction.ocr.checks.list_letters import restore_letters
from dd_agents.extraction.ocr.checks.look_alikes import mend_dollars, mend_letters
from dd_agents.extraction.ocr.checks.reread_words import ask_slow_reader
from dd_agents.extraction.ocr.engines.fast import fast_reader
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader
from dd_agents.extraction.ocr.engines.read_lines import read_strips
from dd_agents.extraction.ocr.engines.word_breaks import DOUBTFUL, WordReading
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey


def readings_of(draw):
    grey = np.asarray(scan(draw, dpi=300))
    strips = take_apart(grey, survey(grey)).strips
    readings = read_strips(fast_reader(installed.installed_packs()["eng"]), strips)
    return sorted(readings, key=lambda reading: reading.strip.line.foot)


def numbers_mended(printed, misread, after="Payment of the fees", mend=restore_points):
    """What becomes of the numbers that open some lines, when they have been read in this way."""
    readings = readings_of([f"{number} {after}" for number in printed.split()])
    for reading, text in zip(readings, misread.split(), strict=True):
        reading.words[0].text = text
    mend(readings)
    return " ".join(reading.words[0].text for reading in readings)


@pytest.mark.parametrize(
    ("printed", "misread"),
    [
        ("8.2 8.3 9.", "8.2 83 9."),
        ("6.4 6.5 6.6", "64 6.5 6.6"),
        ("6.9 6.10 6.11", "6.9 610 611"),
        ("2. 2.1 2.2 2.3", "2. 21 22 23"),
        ("4.2.5 4.2.6 4.2.7", "4.2.5 4.26 4.2.7"),
    ],
)
def test_a_clause_number_gets_its_point_back(printed, misread):
    assert numbers_mended(printed, misread) == printed


@pytest.mark.parametrize("printed", ["8.2 83 9.", "2. 21 3.", "19. 20. 21. 22.", "1. 2. 3."])
def test_a_number_that_is_printed_without_a_point_gets_none(printed):
    assert numbers_mended(printed, printed) == printed


def test_the_amounts_of_a_table_are_never_mended_by_their_order():
    assert numbers_mended("8.2 8.3 8.4", "8.2 83 8.4", after="1,200 3,400") == "8.2 83 8.4"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("SCHEDULE", "B", "SCHEDULE B"), ("ARTICLE", "II", "ARTICLE II"), ("KAL", "LO", "KALLO"), ("C", "PDC", "CPDC")],
)
def test_a_narrow_space_parts_two_words_but_not_a_name(first, second, expected):
    def draw(canvas):
        write(canvas, CLAUSES)
        canvas.drawString(LEFT, TOP - 3 * LEADING, first)
        canvas.drawString(LEFT + canvas.stringWidth(first) + 1.6, TOP - 3 * LEADING, second)

    reading = readings_of(draw)[-1]
    reading.words = [WordReading(first + second, reading.words[0].x0, reading.words[-1].x1, 0.95, len(expected))]
    part_glued_words([reading])
    assert reading.text == expected


@pytest.mark.parametrize(
    ("printed", "misread"),
    [("11. 12. B.", "11, 12, B,"), ("11, 12, B,", "11, 12, B,"), ("(ii) (e) (2)", "(ii} {e) (2]")],
)
def test_the_signs_of_a_clause_number_are_those_that_are_printed(printed, misread):
    assert numbers_mended(printed, misread, mend=mend_signs) == printed


@pytest.mark.parametrize(
    ("misread", "expected"),
    [
        ("(e) (£) (g)", "(e) (f) (g)"),
        ("(i) () (k)", "(i) (j) (k)"),
        ("(k) (1) (m)", "(k) (l) (m)"),
        ("(d) (c) (f)", "(d) (e) (f)"),
        ("(a) (a) (c)", "(a) (a) (c)"),  # the drafter's slip
        ("(d) (c) (g)", "(d) (c) (g)"),
    ],
)
def test_an_item_takes_the_letter_that_its_neighbours_leave_for_it(misread, expected):
    assert numbers_mended(expected, misread, mend=restore_letters) == expected


@pytest.mark.parametrize("font", ["Times-Roman", "Helvetica"])
def test_the_letters_of_a_list_are_read_when_they_stand_apart(font):
    letters = "efghijklm"

    def draw(canvas):
        write(canvas, [f"({letter})" for letter in letters], font, top=180)
        for row in range(len(letters)):
            canvas.drawString(LEFT + 45, 180 - LEADING * row, CLAUSES[0])

    assert lines_of(read(scan(draw))) == [f"({letter}) {CLAUSES[0]}" for letter in letters]


@pytest.mark.parametrize("font", ["Times-Roman", "Helvetica", "Courier"])
@pytest.mark.parametrize("dpi", [200, 300])
def test_small_roman_numerals_and_lone_numbers_are_read_when_they_stand_apart(font, dpi):
    labels = ["7.", "(i)", "(ii)", "(iii)", "(iv)", "(v)", "(vi)", "(1)", "11."]

    def draw(canvas):
        write(canvas, labels, font, top=180)
        for row in range(len(labels)):
            canvas.drawString(LEFT + 60, 180 - LEADING * row, "The Supplier shall deliver the goods.")

    assert [line.split()[0] for line in lines_of(read(scan(draw, dpi), dpi=(dpi, dpi)))] == labels


def mended_line(printed, misread, mend):
    reading = readings_of([*CLAUSES, printed])[-1]
    if len(reading.words) != len(misread.split()):
        reading.words = [WordReading(misread, reading.words[0].x0, reading.words[-1].x1, 0.95, len(misread))]
    for word, text in zip(reading.words, misread.split(), strict=True):
        word.text = text
    mend([reading])
    return reading.text


@pytest.mark.parametrize(
    ("misread", "expected", "mend"),
    [
        ("Goveming law", "Governing law", mend_letters),
        ("this Agrecment.", "this Agreement.", mend_letters),
        ("/5/ Michelle", "/s/ Michelle", mend_letters),
        ("on 1/5/2029", "on 1/5/2029", mend_letters),
        ("as reguired", "as required", mend_letters),
        ("Bumside Limited", "Bumside Limited", mend_letters),
        ("to recieve it", "to recieve it", mend_letters),
        ("ARTICLE Ill", "ARTICLE III", mend_signs),
        ("ARTICLE II]", "ARTICLE III", mend_signs),
        ("[see Article II]", "[see Article II]", mend_signs),
        ("Chicago Ill", "Chicago Ill", mend_signs),
        ("EXHIBITC", "EXHIBIT C", part_glued_words),
        ("EXHIBITS", "EXHIBITS", part_glued_words),
        ("SCHEDULED", "SCHEDULED", part_glued_words),
    ],
)
def test_a_word_is_mended_only_where_it_can_be_nothing_else(misread, expected, mend):
    assert mended_line(expected if mend is mend_letters else misread, misread, mend) == expected


@pytest.mark.parametrize(
    ("printed", "expected"), [("Seller s goods", "Seller's goods"), ("Seller sells", "Seller 1 sells")]
)
def test_a_straight_apostrophe_is_no_footnote_mark(printed, expected):
    reading = readings_of([*CLAUSES, printed])[-1]
    end = reading.words[0].x1
    put_back(reading, [WordReading("1", end + 1, end + 4, 0.9, 1, raised=True)])
    assert reading.text == expected


@pytest.mark.parametrize(
    ("other", "misread", "expected"),
    [
        ("$ 2,500", "S 16,440", "$ 16,440"),
        ("$ 2,500", "§16,440", "$16,440"),
        ("£ 2,500", "S 16,440", "S 16,440"),
        ("$ 2,500", "§ 16", "§ 16"),
        ("$ 2,500", "Series S 16,440", "Series S 16,440"),
    ],
)
def test_a_letter_before_an_amount_is_the_dollar_sign_of_its_page(other, misread, expected):
    *_, first, second = readings_of([*CLAUSES, "2,500", "16,440"])
    for reading, text in ((first, other), (second, misread)):
        reading.words = [WordReading(word, 40 * at, 40 * at + 30, 0.9, 1) for at, word in enumerate(text.split())]
    mend_dollars([first, second])
    assert second.text == expected


def test_a_number_whose_edge_is_misplaced_does_not_lose_its_first_digit():
    reading = readings_of([*CLAUSES, "owners of 319,708 shares"])[-1]
    number = reading.words[2]
    number.x0 += (number.x1 - number.x0) / 6
    number.confidence = 0.7
    ask_slow_reader([reading], PpOcrReader())
    assert reading.text == "owners of 319,708 shares" and number.confidence < DOUBTFUL


def test_a_digit_after_a_sign_is_not_lost_in_typewriting():
    lines = [f"§ {number} Integration of the Link into the website" for number in range(1, 10)]
    image = scan(lambda canvas: write(canvas, lines, "Courier", top=180), dpi=300).point(
        lambda shade: 255 * (shade > 160)
    )
    assert lines_of(read(image, dpi=(300, 300))) == lines
