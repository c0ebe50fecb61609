"""One form for text that can be typed in several, so that it can be compared.

How much may be folded away depends on the question. A quote must keep its accents and signs (`plain_marks`), two
readings of one word need not agree on case or dashes (`fold_typography`), and search drops most (`search/terms.py`).
"""

import re
import unicodedata

SOFT_HYPHEN = "\xad"  # also stands for a line end that the reader closed up
OPTIONAL_SPACE = "\u200b"
BULLETS = "●○◦▪■▫‣➢➤►▶◆◇❖"  # besides `•`
SYMBOL_FONT_BULLETS = range(0xF000, 0xF100)

NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
"""The only stretches of most texts that need folding letter by letter."""

_FAMILIES = {
    "'": "‘’‚‛′‹›´`ʹʻʼ＇",
    '"': "“”„‟″«»ʺ＂「」『』",
    "-": "‐‑‒–⁃﹣－",
    "--": "—―⸺﹘",
    "•": BULLETS,
    "\n": "\r\v\f\x85\u2028\u2029",
    "\t": "|",
    "": "ـ\u034f\ufe0e\ufe0f",
}
_QUOTES_AND_DASHES = str.maketrans(
    {member: plain[0] for plain in ("'", '"', "-", "--") for member in _FAMILIES[plain]} | {"−": "-"}
)


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that works out each character's form when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in f"\n\t{SOFT_HYPHEN}{OPTIONAL_SPACE}™℠" or category == "No":
            plain = character
        elif category in ("Cf", "Cc"):
            plain = ""
        elif code in SYMBOL_FONT_BULLETS:
            plain = "•"
        else:
            plain = unicodedata.normalize("NFKC", character)
        self[code] = plain
        return plain


_PLAIN_FORMS = _PlainForms({ord(member): plain for plain, members in _FAMILIES.items() for member in members})


def plain_marks(text: str) -> str:
    """One form for each family of quote marks, dashes, bullets and spaces. An em dash is `--`.

    Case, accents, superscripts, fractions and the minus sign stay, since each can change what is said.
    """
    return text.translate(_PLAIN_FORMS)


def fold_typography(text: str) -> str:
    """Without case, ligatures or raised digits, with straight quotes, and with `-` for every dash."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES_AND_DASHES)


def bare_letters(text: str) -> str:
    """The letters and digits alone, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text)))


def fold_name(name: str) -> str:
    """A file's name as macOS compares it: in any case, and however its accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()
