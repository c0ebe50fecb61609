"""The prose reader takes the plain words, and never one that only looks plain."""

import random

import numpy as np
import pytest
from ocr.scanning import LEFT, TOP, lines_of, read, scan, unicode_font

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.checks import skim
from dd_agents.extraction.ocr.checks.plain_words import fits
from dd_agents.extraction.ocr.engines import prose
from dd_agents.extraction.ocr.engines.fast import FastReader, fast_reader
from dd_agents.extraction.ocr.image.page_image import take_apart
from dd_agents.extraction.ocr.image.pose import survey

PROSE = [
    "Neither party may assign this Agreement without consent.",
    "The Supplier shall not be liable for any indirect loss,",
    "whether in contract or otherwise, unless it is wilful.",
]
WORDS = " ".join(PROSE).split()
FONTS = ["Times-Roman", "Helvetica", "Courier", "Times-BoldItalic"]


def strips_of(lines, **options):
    grey = np.asarray(scan(lines, **options))
    return take_apart(grey, survey(grey)).strips


@pytest.fixture
def english():
    return fast_reader(installed.installed_packs()["eng"])


@pytest.fixture
def widths(monkeypatch):
    """Of the strips that a fast reader is given."""
    seen, own = [], FastReader.read

    def counted(self, strips, again=False):
        seen.extend(len(strip.columns) for strip in strips)
        return own(self, strips, again)

    monkeypatch.setattr(FastReader, "read", counted)
    return seen


@pytest.mark.parametrize("font", FONTS)
def test_plain_words_are_read_without_the_fast_reader(english, widths, font):
    strips = strips_of(PROSE, font=font)
    assert sorted(word.text for one in skim.read_lines(english, strips) for word in one.words) == sorted(WORDS)
    assert sum(widths) < sum(len(strip.columns) for strip in strips) / 3


@pytest.mark.parametrize("seed", range(6))
def test_figures_that_look_like_words_stay_figures(seed):
    chance = random.Random(seed)
    figures = chance.sample(["50", "10", "15", "100", "60", "90", "500", "11", "15,", "5.", "80", "105"], 5)
    lines = [f"The Tenant shall pay within {figure} days after the notice" for figure in figures]
    assert lines_of(read(scan(lines, font=chance.choice(FONTS[:3]), seed=seed))) == lines


@pytest.mark.parametrize("word", ["würde", "résumé", "año", "договор", "€", "50%", "§"])
def test_what_it_has_no_letter_for_is_called_other(word):
    [strip] = strips_of([f"the said {word} of the party"], font=unicode_font())
    words = "".join(character.text for character in prose.read(strip)).split()
    assert words[:2] + words[3:] == ["the", "said", "of", "the", "party"] and prose.OTHER in words[2]


def test_a_word_whose_accent_the_pack_lacks_is_not_taken_as_certain(english):
    [reading] = skim.read_lines(english, strips_of(["Die Haftung ist auf den Preis beschränkt."], font=unicode_font()))
    assert reading.words[-1].confidence < 0.95 < reading.words[2].confidence


def test_a_line_in_another_script_is_left_whole_to_the_fast_reader(english, widths):
    strips = strips_of(["Он не мог, а она на море: вот с тех пор ее нет"], font=unicode_font())
    skim.read_lines(english, strips)
    assert widths == [len(strip.columns) for strip in strips]


def test_a_figure_whose_point_the_fast_reader_takes_for_a_comma_is_doubted(english, monkeypatch):
    own = FastReader.read

    def with_commas(self, strips, again=False):
        return [[one._replace(text=one.text.replace(".", ",")) for one in line] for line in own(self, strips, again)]

    monkeypatch.setattr(FastReader, "read", with_commas)
    [reading] = skim.read_lines(english, strips_of(["The notes bear interest at 2.16% on 1,250 units of stock"]))
    assert [word.text for word in reading.words if word.confidence < 0.6] == ["2,16%"]


def test_a_gap_inside_a_typewritten_word_is_no_space(english):
    def draw(canvas):
        canvas.setFont("Courier", 11)
        canvas.drawString(LEFT, TOP, "the terms may be impr")
        canvas.drawString(LEFT + 6.6 * 21.3, TOP, "oved with a view to")

    [reading] = skim.read_lines(english, strips_of(draw))
    assert reading.text == "the terms may be improved with a view to"


@pytest.mark.parametrize(
    ("seen", "fitting", "other"),
    [
        ("factur#es", "facturées", "factures"),
        ("co?mmerce", "commerce", "comerce"),
        ("shal?", "shall", "shalls"),
        ("“Term”", '"Term"', "Term"),
    ],
)
def test_a_reading_fits_if_it_has_what_was_surely_seen(seen, fitting, other):
    assert fits(seen, fitting) and not fits(seen, other)
