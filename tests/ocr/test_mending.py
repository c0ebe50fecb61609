"""Points and spaces that the readers lose are put back, and no others."""

import numpy as np
import pytest
from ocr.scanning import CLAUSES, LEADING, LEFT, TOP, scan, write

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.checks.clause_numbers import restore_points
from dd_agents.extraction.ocr.checks.glued_words import part_glued_words
from dd_agents.extraction.ocr.engines.fast import fast_reader
from dd_agents.extraction.ocr.engines.read_lines import read_strips
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey


def readings_of(draw):
    grey = np.asarray(scan(draw, dpi=300))
    strips = take_apart(grey, survey(grey)).strips
    readings = read_strips(fast_reader(installed.installed_packs()["eng"]), strips)
    return sorted(readings, key=lambda reading: reading.strip.line.foot)


def numbers_mended(printed, read, after="Payment of the fees"):
    """What becomes of the numbers that open some lines, when they have been read in this way."""
    readings = readings_of([f"{number} {after}" for number in printed.split()])
    for reading, text in zip(readings, read.split(), strict=True):
        reading.words[0].text = text
    restore_points(readings)
    return " ".join(reading.words[0].text for reading in readings)


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("8.2 8.3 9.", "8.2 83 9."),
        ("6.4 6.5 6.6", "64 6.5 6.6"),
        ("6.9 6.10 6.11", "6.9 610 611"),
        ("2. 2.1 2.2 2.3", "2. 21 22 23"),
        ("4.2.5 4.2.6 4.2.7", "4.2.5 4.26 4.2.7"),
    ],
)
def test_a_clause_number_gets_its_point_back(printed, read):
    assert numbers_mended(printed, read) == printed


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
    part_glued_words([reading], reading.reader)
    assert reading.text == expected
