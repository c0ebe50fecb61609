"""Text as search sees it. Pages and queries are folded alike, so spelling that varies does not hide a hit.

The index holds what `fold` gives, so it has to be built again when these rules, or those they import, change.
"""

import re
import unicodedata
from functools import lru_cache

from dd_agents.model.amounts import GROUP_MARKS
from dd_agents.model.folding import NOT_ASCII
from dd_agents.model.spacing import UNSPACED_LETTERS

_ASCII_MARKS_TO_SPACES = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
# Each pattern opens with a literal or a small class, which the engine scans for far faster than for a look-behind.
_THOUSANDS = re.compile(
    rf"[{GROUP_MARKS}]"
    r"(?<=[0-9].)(?<![0-9]{4}.)(?<!\b0.)(?=[0-9]{3}(?![0-9])|[0-9]{2},[0-9]{3}(?![0-9]))"
)
_PLURAL_IES = re.compile(r"ies?(?<=[a-z]{4}.)(?![^\W_])")
_PLURAL_S = re.compile(r"s(?<=[a-z]{2}[a-rt-z]s)(?![^\W_])")
_PLURAL_E = re.compile(r"e(?![^\W_])(?:(?<=[cs]he)|(?<=sse)|(?<=[a-z]{2}xe))")

INNER_HYPHEN = re.compile(r"[-‐‑\xad](?<=[^\W\d_].)\s?(?=[^\W\d_])")
"""In `non-compete`, and in `termi- nation` where a line or a page ended."""
_BROKEN_OFF = re.compile(r"\n(?<=[-‐‑\xad]\n)|- (?<=[^\W\d_]- )(?=[a-z])|\n[0-9]{1,3}\n(?=[a-z])")
_STRAY_PAGE_NUMBER = re.compile(r"\n[0-9]{1,3}(?=\n[a-z])")

_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_OPTIONAL_MARKS = ("COMBINING", "ARABIC", "HEBREW", "VARIATION")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th", "ـ": ""}
)
_PUNCTUATION = {"’": "'", "ʼ": "'", "‐": "-", "‑": "-", "٬": ",", "\u200b": ""}


def fold(text: str) -> str:
    """Lower case, without accents, thousands separators or English plurals. What is left outside ASCII is letters."""
    if not text.isascii():
        text = NOT_ASCII.sub(lambda run: _fold_run(run[0]), text)
    text = _THOUSANDS.sub("", text.lower())
    return _PLURAL_E.sub("", _PLURAL_S.sub("", _PLURAL_IES.sub("y", text)))


def fold_character(character: str) -> str:
    """One character as the index holds it, or nothing if it only divides terms."""
    return _fold_character(character).strip()


def terms_of(text: str) -> list[str]:
    """The words and numbers of a text, folded. Each letter of a script without spaces is one."""
    return fold(text).encode().translate(_ASCII_MARKS_TO_SPACES).decode().split()


def is_broken_off(text: str) -> bool:
    """Whether a word in it is cut at the end of a line or a page, or a page's number stands inside a sentence."""
    return bool(_BROKEN_OFF.search(text))


def closed_up(text: str) -> str:
    """Without the hyphens inside words, and without a page's number inside a sentence."""
    return INNER_HYPHEN.sub("", _STRAY_PAGE_NUMBER.sub("", text))


@lru_cache(maxsize=8192)
def _fold_run(run: str) -> str:
    return "".join(map(_fold_character, unicodedata.normalize("NFC", run)))


@lru_cache(maxsize=16384)
def _fold_character(character: str) -> str:
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    category = unicodedata.category(character)
    if category == "Cf" or (category == "Mn" and unicodedata.name(character, "").startswith(_OPTIONAL_MARKS)):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    plain = unicodedata.normalize("NFKC", character)
    if category == "No":  # a footnote marker or a fraction is no part of the word that it touches
        return f" {'' if plain == character else _fold_run(plain)} "
    if category[0] not in "LMN":
        return plain if plain.isascii() and category[0] == "P" else " "
    if plain != character:
        return _fold_run(plain)
    if _UNSPACED.match(character):
        return f" {character} "
    parts = unicodedata.normalize("NFD", character.casefold()).translate(_PLAIN_LETTERS)
    return parts if parts == character else "".join(map(_fold_character, parts))
