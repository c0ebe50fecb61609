"""Turn the codes that fonts use into the characters that people search for."""

import re
import unicodedata

from dd_agents.extraction.formats.pdf.pdfium.fonts import UNKNOWN_GLYPH, Font
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage

UNKNOWN = "\ufffd"

_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Radicals that stand for Han characters, ligatures, and the positional forms of Arabic.
_COMPATIBLE = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_HYPHENS = str.maketrans("\xad\u2010\u2011", "---")
# The glyph numbers of Calibri's ligatures, which several makers give as their Unicode.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "Ō": "ft", "ƞ": "tf"}
_CALIBRI_LIGATURE = re.compile("(?<=[a-z])[ƟƩƫŌƞ]|[ƟƩƫƞ](?=[a-z])")

_SYMBOL_FONTS = {
    re.compile(r"wingdings[ -]?2", re.I): {"£": "☐", "R": "☑", "S": "☒", "T": "☒", "Q": "☒", "P": "✓", "O": "✗"},
    re.compile(r"wingdings(?![ -]?[23])", re.I): {
        **dict.fromkeys("o¨pqr", "☐"),
        **dict.fromkeys("xý", "☒"),
        **dict.fromkeys("§nlØv\x9fŸ", "•"),
        "þ": "☑",
        "ü": "✓",
        "û": "✗",
    },
    re.compile(r"(?<![a-z])symbol(?:mt)?\b", re.I): {
        **{character: character for character in "0123456789()[]+=<>%.,:;/!?&#±°"},
        "·": "•",
        "-": "−",
        "£": "≤",
        "³": "≥",
        "´": "×",
        "Ò": "®",
        "â": "®",
        "Ó": "©",
        "ã": "©",
        "Ô": "™",
        "ä": "™",
        "m": "μ",
        "a": "α",
        "b": "β",
        "D": "Δ",
        "¾": "—",
        "*": "*",
    },
}


def respell(tokens: list[PdfToken], text: TextPage) -> tuple[list[PdfToken], bool]:
    """Mend the text of each word. Returns those that show anything, and whether any holds an UNKNOWN glyph."""
    fonts = {style.font for style in text.styles.values()}
    special = {font for font in fonts if font.is_symbolic or font.unmapped}
    if not special and text.ordinary:
        return tokens, False
    symbols = any(font.is_symbolic for font in special)
    for token in tokens:
        if token.style.font in special or not (token.text.isascii() and token.text.isprintable()):
            if (symbols or token.style.font.unmapped) and len(token.text) == token.end - token.start:
                own = text.styles_at(range(token.start, token.end))
                token.text = "".join(
                    [_glyph(c, s.font) if s.alpha else c for c, s in zip(token.text, own, strict=True)]
                )
            token.text = _clean(token.text)
    return [token for token in tokens if token.text], any(UNKNOWN in token.text for token in tokens)


_SYMBOL_OFFSET = 0xF000  # a symbol font's codes are often mapped to the private use area, by adding this


def _glyph(character: str, font: Font) -> str:
    """What a character means in its font, which may be one of symbols or lack a map."""
    if not font.is_symbolic:
        return UNKNOWN if character in font.unmapped and character not in _CALIBRI else character
    private = "\uf020" <= character <= "\uf0ff"
    code = chr(ord(character) - _SYMBOL_OFFSET) if private else character
    for name, table in _SYMBOL_FONTS.items():
        # Symbol is often mapped rightly, and its codes then mean what they say.
        if name.search(font.name) and code in table and (private or "ding" in name.pattern):
            return table[code]
    if code == " ":
        return ""
    return "•" if UNKNOWN_GLYPH.match(character) else character


def _clean(text: str) -> str:
    """A word in ordinary Unicode: without ligatures or characters of no width."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _ZERO_WIDTH.sub("", text).translate(_HYPHENS)
    text = _COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]).replace(" ", ""), text)
    text = _CALIBRI_LIGATURE.sub(lambda match: _CALIBRI[match[0]], text)
    return UNKNOWN_GLYPH.sub(UNKNOWN, unicodedata.normalize("NFC", text))
