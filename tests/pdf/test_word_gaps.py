"""Words end where the page shows them to end, and accents sit on their letters."""

import pytest
from pdf.making import PROSE, layer, make, prose, read


def in_pieces(*pieces, gap=0.0, font="Helvetica"):
    """Draws each piece by itself on one line, `gap` points after the one before."""

    def draw(canvas):
        prose(canvas)
        x = 40
        for piece in pieces:
            face, text = piece if isinstance(piece, tuple) else (font, piece)
            canvas.setFont(face, 12)
            canvas.drawString(x, 150, text)
            x += canvas.stringWidth(text) + gap

    return make(draw)


@pytest.mark.parametrize("gap", [-0.5, 0, 1.2])
@pytest.mark.parametrize("font", ["Helvetica", "Helvetica-Bold"])
@pytest.mark.parametrize(
    ("number", "text"),
    [("15.11", "Choice of law"), ("2.", "DEFINITIONS"), ("(iv)", "“Person” means anyone"), ("3.1(a)", "No waiver")],
)
def test_a_clause_number_set_tight_is_a_word_of_its_own(tmp_path, number, text, font, gap):
    assert layer(read(tmp_path, in_pieces(number, (font, text), gap=gap))) == f"{PROSE} {number} {text}"


@pytest.mark.parametrize(
    "pieces", [("3.1", "A applies"), ("1.5Mbps or more",), ("10.", "Jan.2017"), ("101.", "INS"), ("3", "M Company")]
)
def test_what_only_looks_like_a_tight_number_stays_whole(tmp_path, pieces):
    assert layer(read(tmp_path, in_pieces(*pieces))) == f"{PROSE} {''.join(pieces)}"


@pytest.mark.parametrize("gap", [1.4, 1.9])
@pytest.mark.parametrize("pieces", [("12", "13", "14"), ("2019", "2020"), ("Act of", "1934"), ("2016", "Proxy")])
def test_figures_that_stand_close_do_not_fuse(tmp_path, pieces, gap):
    assert layer(read(tmp_path, in_pieces(*pieces, gap=gap))) == f"{PROSE} {' '.join(pieces)}"


@pytest.mark.parametrize("gap", [0, 1.4])
def test_a_figure_drawn_digit_by_digit_is_one_figure(tmp_path, gap):
    assert layer(read(tmp_path, in_pieces(*"125000", gap=gap))) == f"{PROSE} 125000"


def test_a_narrow_space_after_an_overhanging_letter_is_a_space(tmp_path):
    assert layer(read(tmp_path, in_pieces("Sale of", "the shares", gap=2.6, font="Times-Roman"))).endswith(
        "Sale of the shares"
    )


@pytest.mark.parametrize("order", ["before", "after", "last"])
@pytest.mark.parametrize(
    ("plain", "accents", "expected"),
    [
        ("The Societe Velholt", {8: "´", 10: "´"}, "The Société Velholt"),
        ("Ecole a Lyon", {0: "´", 6: "`"}, "École à Lyon"),
        ("Muller Aviacao", {1: "¨", 11: "¸", 12: "˜"}, "Müller Aviação"),
    ],
)
def test_an_accent_drawn_apart_goes_on_its_letter(tmp_path, plain, accents, expected, order):
    def draw(canvas):
        def accent(index):
            middle = 40 + canvas.stringWidth(plain[:index]) + canvas.stringWidth(plain[index]) / 2
            canvas.drawCentredString(middle, 150 + 2.5 * plain[index].isupper(), accents[index])

        prose(canvas)
        for index, letter in enumerate(plain):
            if index in accents and order == "before":
                accent(index)
            canvas.drawString(40 + canvas.stringWidth(plain[:index]), 150, letter)
            if index in accents and order == "after":
                accent(index)
        for index in accents if order == "last" else ():
            accent(index)

    assert layer(read(tmp_path, make(draw))) == f"{PROSE} {expected}"


def test_an_accent_typed_for_an_apostrophe_stays(tmp_path):
    line = "The seller´s agent d´Orsay pays ~5% of x^y."
    assert layer(read(tmp_path, in_pieces(line))) == f"{PROSE} {line}"
