"""Turn the codes that fonts use into the characters that people search for."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from dd_agents.extraction.formats.pdf.pdfium.fonts import UNKNOWN_GLYPH, Font
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage
from dd_agents.extraction.formats.pdf.text.glyph_shapes import sign_at
from dd_agents.extraction.symbol_fonts import ORNAMENT, symbol_text

UNKNOWN = "\ufffd"

_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Radicals that stand for Han characters, ligatures, and the positional forms of Arabic.
_COMPATIBLE = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_HYPHENS = str.maketrans("\xad\u2010\u2011", "---")
# The glyph numbers of Calibri's ligatures, which several makers give as their Unicode.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "Ō": "ft", "ƞ": "tf"}
_CALIBRI_LIGATURE = re.compile("(?<=[a-z])[ƟƩƫŌƞ]|[ƟƩƫƞ](?=[a-z])")

# What may be a symbol font's code in the middle of a word. It keeps the rupee sign at the backtick.
_MAY_BE_CODE = re.compile("[`\xa1-\xff\uf020-\uf0ff]")
# A font that stands in for Symbol, or has lost its name, keeps its codes. These are rare in the other symbol fonts.
_AS_IN_SYMBOL = {code: symbol_text("Symbol", code) for code in "\uf0a3\uf0b0\uf0b1\uf0b3\uf0b4\uf0b8\uf0b9\uf0bb"}
_BARCODE_OR_ICON = re.compile(r"dings|dingbat|awesome|icon|barcode|code ?(?:39|128)|micr\b|opensymbol", re.I)


def respell(tokens: list[PdfToken], text: TextPage) -> tuple[list[PdfToken], bool]:
    """Mend the text of each word. Returns those that show anything, and whether any holds an UNKNOWN glyph."""
    if not text.ordinary:
        text.sources([match.start() for match in _MAY_BE_CODE.finditer(text.text)])  # so that their fonts are known
    special = {style.font for style in text.styles.values() if style.font.has_codes or style.font.unmapped}
    if not special and text.ordinary:
        return tokens, False
    has_unknown = False
    for token in tokens:
        if token.style.font in special or not (token.text.isascii() and token.text.isprintable()) or "`" in token.text:
            if (special or UNKNOWN_GLYPH.search(token.text)) and len(token.text) == token.end - token.start:
                token.text = _as_printed(token, text)
            token.text = _clean(token.text)
            has_unknown |= UNKNOWN in token.text
    tokens = [token for token in tokens if token.text]
    if not has_unknown:
        return tokens, False
    bullets = [one for one, other in pairwise(tokens) if one.text == UNKNOWN and _is_bullet(one, other, text)]
    # Two kinds of them may be a yes and a no.
    if len({(token.style.font, text.text[token.start]) for token in bullets}) == 1:
        for token in bullets:
            token.text = ORNAMENT
    return tokens, any(UNKNOWN in token.text for token in tokens)


def _as_printed(token: PdfToken, text: TextPage) -> str:
    """A word with each character as its font prints it. A sign that has no Unicode value is told by its shape."""
    styles = text.styles_at(range(token.start, token.end))
    printed = [_glyph(c, style.font) if style.alpha else c for c, style in zip(token.text, styles, strict=True)]
    for index, (character, style) in enumerate(zip(printed, styles, strict=True)):
        if character == UNKNOWN and style.alpha and not style.font.garbled:
            is_in_word = any(map(str.isalpha, printed[max(index - 1, 0) : index + 2])) and not style.font.is_symbolic
            sign = None if is_in_word else sign_at(text, token.start + index)
            sign = sign or _AS_IN_SYMBOL.get(token.text[index])
            printed[index] = sign or (ORNAMENT if _BARCODE_OR_ICON.search(style.font.name) else UNKNOWN)
    return "".join(printed)


def _glyph(character: str, font: Font) -> str:
    """What a character means in its font, which may be one of symbols or lack a map."""
    is_code = character in font.unmapped
    if font.has_codes:
        # Where the file maps the font rightly, its characters already say what is printed.
        printed = (
            character if character in _repertoire(font.name) and not is_code else symbol_text(font.name, character)
        )
        return UNKNOWN if UNKNOWN_GLYPH.match(printed) else printed.strip()
    if character == "\uf020":
        return ""
    is_lost = is_code and character not in _CALIBRI and not (font.is_symbolic and character.isalnum())
    return UNKNOWN if is_lost or UNKNOWN_GLYPH.match(character) else character


@cache
def _repertoire(font: str) -> str:
    """All that a symbol font prints. Where it has a minus and a Greek mu, files also map it to their look-alikes."""
    printed = symbol_text(font, "".join(map(chr, range(0xF021, 0xF100))))
    return printed + "-\xb5" if "μ" in printed else printed.replace("`", "")


def _is_bullet(token: PdfToken, following: PdfToken, text: TextPage) -> bool:
    """Whether an unknown sign opens its line and words follow it. Before a figure it may be a currency or a minus."""
    opens_line = not text.text[text.text.rfind("\n", 0, token.start) + 1 : token.start].strip()
    is_level = following.top < token.baseline < following.bottom and following.x0 > token.x0
    return (
        opens_line
        and is_level
        and (following.text[0].isalpha() or following.text[0] in '+“"')
        and not token.style.font.garbled
    )


def _clean(text: str) -> str:
    """A word in ordinary Unicode: without ligatures or characters of no width."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _ZERO_WIDTH.sub("", text).translate(_HYPHENS)
    text = _COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]).replace(" ", ""), text)
    text = _CALIBRI_LIGATURE.sub(lambda match: _CALIBRI[match[0]], text)
    return UNKNOWN_GLYPH.sub(UNKNOWN, unicodedata.normalize("NFC", text))
