"""Symbol fonts, and signs that have no Unicode value."""

import math

import pytest
from pdf.making import PROSE, edit, gaps, layer, make, prose, read, remap, stream, table
from pypdf.generic import ArrayObject, NameObject, NumberObject, RectangleObject


def in_font(name, before, code, after, mapped_to=None):
    """A line with one character in an embedded font of this name."""

    def draw(canvas):
        prose(canvas)
        text = canvas.beginText(40, 150)
        for font, piece in (("Helvetica", before), ("Vera", code), ("Helvetica", after)):
            text.setFont(font, 12)
            text.textOut(piece)
        canvas.drawText(text)

    def rename(writer):
        for font in (font.get_object() for font in writer.pages[0]["/Resources"]["/Font"].values()):
            if "/FontDescriptor" in font:
                font[NameObject("/BaseFont")] = NameObject(f"/ABCDEF+{name}")

    return edit(remap(make(draw), lambda character: mapped_to or character), rename)


@pytest.mark.parametrize(
    ("name", "mapped_to", "printed"),
    [
        ("SymbolMT", "\uf0a3", "≤"),
        ("SymbolMT", "£", "≤"),
        ("SymbolMT", "≤", "≤"),
        ("Symbol", "\uf0b9", "≠"),
        ("Symbol", "×", "×"),
        ("Symbol", "°", "°"),
        ("Wingdings-Regular", "þ", "☑"),
        ("Wingdings", "\uf0fb", "✗"),
        ("Wingdings2", "\uf052", "☑"),
        ("Webdings", "a", "✓"),
        ("RupeeForadian", "`", "₹"),
        ("OpenSymbol", "\uf0b3", "≥"),
        ("SegoeUISymbol", "£", "£"),
    ],
)
def test_a_symbol_font_is_read_as_it_prints(tmp_path, name, mapped_to, printed):
    document = read(tmp_path, in_font(name, "Ratio ", "a", " 3.5", mapped_to))
    assert (layer(document), document.gaps) == (f"{PROSE} Ratio {printed} 3.5", [])


@pytest.mark.parametrize(("name", "code", "printed"), [("RupeeForadian", "`", "₹"), ("SymbolMT", "£", "≤")])
def test_a_symbol_within_a_word_is_read_too(tmp_path, name, code, printed):
    assert layer(read(tmp_path, in_font(name, "Net (", "a", "500)", code))).endswith(f"Net ({printed}500)")


FRAME = "50 0 700 700 re 110 60 580 580 re f*"
TICK = "90 w 80 330 m 290 60 l 740 690 l S"
CROSS = "90 w 90 40 m 710 660 l 90 660 m 710 40 l S"
DISC = " ".join(
    f"{400 + 170 * math.cos(t / 4):.0f} {330 + 170 * math.sin(t / 4):.0f} {'l' if t else 'm'}" for t in range(26)
)
RUPEE = "60 w 100 680 m 650 680 l 100 520 m 650 520 l 350 680 m 480 520 l 150 340 l 560 0 l S"


def with_glyph(outline, box, before, after):
    """A line with a glyph that has no Unicode value, and is drawn by these operators."""

    def add(writer):
        glyph = stream(writer, f"800 0 {' '.join(map(str, box))} d1 {outline}".encode())
        writer.pages[0]["/Resources"]["/Font"][NameObject("/T3")] = table(
            Type=NameObject("/Font"),
            Subtype=NameObject("/Type3"),
            FontBBox=RectangleObject((0, 0, 800, 800)),
            FontMatrix=ArrayObject(RectangleObject((0.001, 0, 0, 0.001)) + [NumberObject(0)] * 2),
            CharProcs=table(g7=glyph),
            Encoding=table(Differences=ArrayObject([NumberObject(1), NameObject("/g7")])),
            FirstChar=NumberObject(1),
            LastChar=NumberObject(1),
            Widths=ArrayObject([NumberObject(800)]),
        )

    line = f"BT 40 150 Td /F1 12 Tf ({before}) Tj /T3 12 Tf (\\001) Tj /F1 12 Tf ({after}) Tj ET"
    return edit(make(lambda canvas: (prose(canvas), canvas.addLiteral(line))), add)


@pytest.mark.parametrize(
    ("outline", "box", "sign"),
    [
        (TICK, (40, 0, 780, 720), "✓"),
        (CROSS, (50, 0, 750, 700), "✗"),
        (FRAME, (50, 0, 750, 700), "☐"),
        (f"{FRAME} 60 w 110 60 m 690 640 l 110 640 m 690 60 l S", (50, 0, 750, 700), "☒"),
        (f"{FRAME} 70 w 220 340 m 340 190 l 580 530 l S", (50, 0, 750, 700), "☑"),
        ("100 260 600 70 re f", (100, 260, 700, 330), "−"),
        (f"{DISC} f", (230, 160, 570, 500), "•"),
    ],
)
def test_a_lone_sign_without_unicode_is_told_by_its_shape(tmp_path, outline, box, sign):
    document = read(tmp_path, with_glyph(outline, box, "Consent ", " today"), ocr="never")
    assert (layer(document), document.gaps) == (f"{PROSE} Consent {sign} today", [])


def test_a_minus_without_unicode_stays_with_its_amount(tmp_path):
    data = with_glyph("100 260 600 70 re f", (100, 260, 700, 330), "Result ", "4,200")
    assert layer(read(tmp_path, data, ocr="never")).endswith("Result −4,200")


@pytest.mark.parametrize(("before", "after"), [("The fee is ", " 4,200"), ("", " 4,200")])
def test_a_lone_sign_of_another_shape_is_a_gap(tmp_path, before, after):
    document = read(tmp_path, with_glyph(RUPEE, (70, 0, 680, 710), before, after))
    assert gaps(document) == [("unread_content", [1])]


def test_a_sign_of_any_shape_that_opens_an_item_is_a_bullet(tmp_path):
    document = read(tmp_path, with_glyph(RUPEE, (70, 0, 680, 710), "", " Keep records"))
    assert (layer(document), document.gaps) == (f"{PROSE} • Keep records", [])


@pytest.mark.parametrize("pair", ["35", "25", "23", "57", "69", "08"])
def test_a_map_that_swaps_two_digits_is_noticed(tmp_path, pair):
    def draw(canvas):
        canvas.setFont("Vera", 12)
        prose(canvas)

    data = remap(make(draw), lambda character: character.translate(str.maketrans(pair, pair[::-1])))
    assert gaps(read(tmp_path, data, ocr="never")) == [("ocr_off", [1])]
