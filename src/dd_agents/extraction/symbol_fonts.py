"""What the codes of symbol fonts print as. They draw a tick where others have `ü`, and `≤` where they have `£`."""

import re
from functools import lru_cache
from string import ascii_letters

ORNAMENT = "•"  # stands for a picture that says nothing in a document, such as a flower

_WORD = re.compile("[A-Za-z][a-z]{3,}|[A-Z]{5,}")
_PRIVATE_USE = 0xF000  # Office adds this to the codes of a symbol font, or does not


def _codes(*rows: tuple[int | bytes, str]) -> dict[int, str]:
    """Each row has the codes of its characters, or the first of consecutive codes."""
    table: dict[int, str] = {}
    for codes, characters in rows:
        listed = range(codes, codes + len(characters)) if isinstance(codes, int) else codes
        table.update(zip(listed, characters, strict=True))
    return table


_SYMBOL = _codes(
    (0x21, "!∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"),
    (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
    (0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
    (0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
)
_WINGDINGS = _codes(
    (b"opqr\xa8x\xfd\xfe\xfb\xfc", "☐☐☐☐☐☒☒☑✗✓"),
    (b"()*+CDJKLm\xa1\xa4\xab", "☎☎✉✉👍👎☺😐☹○○◉★"),
    (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘←→↑↓↔↕↖↗↙↘"),
)
_WINGDINGS_2 = _codes(
    (b"\xa3*0QSTROPUV\xcd\xce\xcf\xd0\xd1\xd2\xd3", "☐☐☐☒☒☒☑✗✓⊗⊗✗✗✗✗✗✗✗"),
    (b"'(\x98\x99\x9e\xea", "☎☎●○◉★"),
    (0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
)
_WINGDINGS_3 = _codes(
    (0x21, "←→↑↓↖↗↙↘"),
    (b"12", "↔↕"),
    (0x66, "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷"),
    (0x7C, "◀▶▲"),
    (0x80, "▼▲▼◀▶◀▶▲▼" + "←→↑↓" * 7),
    (0xBD, "←→↑↓" * 3),
    (0xD1, "←→↑↓↖↗↙↘" * 3),
)
_WEBDINGS = _codes((b"acr3456", "✓☐✗◀▶▲▼"))
_ZAPF_DINGBATS = _codes((b"345678opqrstHm", "✓✓✗✗✗✗☐☐☐☐▲▼★○"), (0xAC, "①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿"), (0xD4, "→→↔↕"))
_WORDPERFECT = _codes((b"A@>=BC'&", "“”‘’–—§¶"))

# By a font's name in small letters, without spaces and dashes: its characters, and whether it has no ordinary ones.
_FONTS = (
    (re.compile(r"symbol(mt|ps|psmt)?(regular|bold|italic|identityh|,.*)*$"), _SYMBOL, True),
    (re.compile(r"wingdings2"), _WINGDINGS_2, True),
    (re.compile(r"wingdings3"), _WINGDINGS_3, True),
    (re.compile(r"wingdings"), _WINGDINGS, True),
    (re.compile(r"webdings"), _WEBDINGS, True),
    (re.compile(r"(itc)?zapfdingbats|monotypesorts"), _ZAPF_DINGBATS, True),
    (re.compile(r"wptypographicsymbols"), _WORDPERFECT, True),
    # Fonts from before the rupee sign had a code. One has a design of it on every letter, the others on the backtick.
    (re.compile(r"itfrupee"), dict.fromkeys(f"`{ascii_letters}".encode(), "₹"), False),
    (re.compile(r".*rupee"), {ord("`"): "₹"}, False),
)


def is_symbol_font(font: str) -> bool:
    """`font` is a family's name, or the name in a PDF: `Wingdings 2`, `ABCDEF+SymbolMT`."""
    return _translation(font) is not None


def symbol_text(font: str, text: str) -> str:
    """`text` as it prints in `font`. Characters that the font cannot hold are shown by another, and so stay."""
    translation = _translation(font)
    # Whole words in such a font are a slip or a disguise. Either way their letters say more than their pictures.
    if translation is None or any(
        len(set(word)) > 3 and word.translate(translation) != word for word in _WORD.findall(text)
    ):
        return text
    return text.translate(translation)


def symbol(font: str, code: int) -> str:
    """The character that a file names by font and code. One from a private range of an unknown font is an ornament."""
    if is_symbol_font(font) and code <= 0xFF:
        code += _PRIVATE_USE
    character = symbol_text(font, chr(code & 0xFFFF))
    if ord(character) >> 8 == _PRIVATE_USE >> 8:
        character = chr(code & 0xFF)
    is_unknown_picture = "dings" in font.lower() and not is_symbol_font(font)
    return character if character.isprintable() and not is_unknown_picture else ORNAMENT


def tick_box(is_ticked: object) -> str:
    return "☒ " if is_ticked else "☐ "


@lru_cache(maxsize=1024)
def _translation(font: str) -> dict[int, str] | None:
    name = re.sub(r"^[a-z]{6}\+|[\s_-]", "", font.lower())
    for pattern, characters, has_only_symbols in _FONTS:
        if pattern.match(name):
            return _under_every_code(characters, has_only_symbols)
    return None


def _under_every_code(characters: dict[int, str], has_only_symbols: bool) -> dict[int, str]:
    """A file may hold a code as it is, in the private range, or as the character that Windows has at that code."""
    translation = {_PRIVATE_USE + ord(" "): " "}
    for code in range(0x21, 0x100):
        printed = characters.get(code, ORNAMENT if has_only_symbols else chr(code))
        translation[code] = translation[_PRIVATE_USE + code] = printed
        if has_only_symbols and characters is not _SYMBOL and code != 0x95:  # a typed bullet means a bullet
            translation[ord(bytes([code]).decode("cp1252", "ignore") or chr(code))] = printed
    del translation[0xA0]  # as it is, this is the no-break space
    return translation
