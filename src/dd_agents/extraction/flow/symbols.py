"""The characters of symbol fonts that carry meaning in a contract, such as a ticked box."""

import re

_SYMBOL = dict(
    zip(
        b"\xa3\xb3\xb4\xb7\xb8\xb9\xbb\xac\xae\xd2\xd3\xd4\xe2\xe3\xe4\xa0\xa5\xd6\xe5",
        "≤≥×•÷≠≈←→®©™®©™€∞√∑",
        strict=True,
    )
)
_SYMBOL |= zip(b"abgdezhqiklmnxoprstufcywDSW", "αβγδεζηθικλμνξοπρστυφχψωΔΣΩ", strict=True)
_SYMBOL |= {code: chr(code) for code in b" !#%&()*+,-./0123456789:;<=>?[]\xb0\xb1"}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": dict(zip(b" opqr\xa8x\xfd\xfe\xfb\xfc\xe0\xe8\xdf\xe7", " ☐☐☐☐☐☒☒☑✗✓→→←←", strict=True)),
    "wingdings 2": dict(zip(b" \xa3*QSTROP", " ☐☐☒☒☒☑✗✓", strict=True)),
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
    "wp typographicsymbols": dict(zip(b"A@>=BC'&", "“”‘’–—§¶", strict=True)),
}


def symbol(font: str, code: int) -> str:
    """The character for a code in a symbol font.

    Word adds 0xF000 to the codes of symbol fonts. A mere ornament becomes a bullet.
    """
    if (known := _FONTS.get(font.lower())) is not None:
        return known.get(code & 0xFF, "•")
    character = chr(code & (0xFF if code >> 8 == 0xF0 else 0xFFFF))
    return character if character.isprintable() and "dings" not in font.lower() else "•"


def symbol_field(instruction: str) -> str | None:
    """What a SYMBOL or EQ field shows, as neither is saved with a result. None for any other field."""
    if match := re.match(r"(?is)\s*EQ\s(.*)", instruction):
        return _equation(match[1])
    match = re.match(r'\s*SYMBOL\s+([0-9]{1,5})(?:.*\\f\s*"([^"]*)")?', instruction, re.I)
    return match and symbol(match[2] or "", int(match[1]))


def _equation(code: str) -> str:
    """The text of an EQ field.

    Word sets fractions this way, and names with a phonetic guide, which is left out. Other switches stay.
    """
    code = re.sub(r'\\\*\s*(?:"[^"]*"|\w+)', "", code)
    code = re.sub(r"(?i)\\o(?:\\a[a-z])?\(\\s\\up\s*[0-9]+\([^()]*\)[,;]([^()]*)\)", r"\1", code)
    code = re.sub(r"(?i)\\f\s*\(([\w.]+)[,;]([\w.]+)\)", r"\1/\2", code)
    return re.sub(r"(?i)\\f\s*\(([^(),;]*)[,;]([^(),;]*)\)", r"(\1)/(\2)", code).strip()


def tick_box(is_ticked: object) -> str:
    return "☒ " if is_ticked else "☐ "


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def symbol_text(font: str, text: str) -> str:
    """`text` as it looks in a symbol font."""
    return "".join(symbol(font, ord(each)) if ord(each) >> 8 in (0, 0xF0) else each for each in text)
