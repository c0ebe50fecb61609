"""What a run's look means, whatever the format."""

import pytest

from dd_agents.extraction.runs import BLACK, WHITE, Look, Revision, hex_colour, run_layer, run_text


@pytest.mark.parametrize(
    ("font", "stored", "printed"),
    [
        ("Symbol", "£ 3.5 ³ -2 ± m", "≤ 3.5 ≥ −2 ± μ"),
        ("ABCDEF+SymbolMT", "\uf0a3\uf020\uf0a0\xa0≤", "≤ €\xa0≤"),
        ("Wingdings-Regular", "þo\uf0fd ü\tû J", "☑☐☒ ✓\t✗ ☺"),
        ("Wingdings", "\uf081‚ §Ø•", "①② •••"),
        ("Wingdings 2", "PO£R", "✓✗☐☑"),
        ("Wingdings3", "pq", "▲▼"),
        ("Webdings", "ar", "✓✗"),
        ("Rupee Foradian", "`500 lakh", "₹500 lakh"),
        ("ITF Rupee", "H 500", "₹ 500"),
        ("Segoe UI Symbol", "£5 o", "£5 o"),
        ("Symbola", "£5", "£5"),
    ],
)
def test_symbol_fonts_read_as_they_print(font, stored, printed):
    assert run_text(stored, Look(font=font)) == printed


@pytest.mark.parametrize(
    ("look", "stored", "printed"),
    [
        (Look(superscript=True), "12", "¹²"),
        (Look(rise=3, size=7), "1, 2", "¹, ²"),
        (Look(rise=0.5), "1", "1"),
        (Look(rise=4), "1,500", "1,500"),
        (Look(rise=-3), "2", "2"),
    ],
)
def test_marks_are_raised_and_shifted_amounts_are_not(look, stored, printed):
    assert run_text(stored, look) == printed


@pytest.mark.parametrize(
    ("look", "layer"),
    [
        (Look(inserted=Revision("Buyer")), "body"),
        (Look(deleted=Revision(), hidden=True), "deleted"),
        (Look(struck=True), "deleted"),
        (Look(size=1), "hidden"),
        (Look(colour=hex_colour("FFFEFEFE"), background=WHITE), "hidden"),
        (Look(colour=BLACK, background=BLACK), "hidden"),
        (Look(colour=hex_colour("#D9D9D9"), background=WHITE), "body"),
        (Look(colour=WHITE), "body"),
        (Look(colour=hex_colour("auto"), background=BLACK), "body"),
    ],
)
def test_a_look_decides_the_layer(look, layer):
    assert run_layer(look) == layer
