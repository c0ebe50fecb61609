"""Clause numbers, bullets and the other signs by which a line begins or ends something."""

import re

# Shapes and dingbats, and the codes that a symbol font without a Unicode map gives for them.
_BULLET = "[•·‣⁃∙\u25a0-\u27bf\ue000-\uf8ff\ufffd\x01-\x08\x7f-\x9f]"
BULLET = re.compile(_BULLET)
ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_ITEM = rf"(?:[0-9]{{1,3}}|(?i:{ROMAN})|[a-zA-Zа-я]|aa|bb|cc|dd|ee|ff|gg|hh|jj|kk|ll|mm|nn)"
_DECIMAL = r"[0-9]{1,2}(?:\.[0-9]{1,2}){1,5}"
_NUMBER = rf"(?:{_DECIMAL}\.?(?:\({_ITEM}\))*|(?:\({_ITEM}\))+\.?|{_ITEM}[.)]|\[[0-9]{{1,3}}\])"
_DIVISIONS = (
    "article|section|clause|chapter|part|item|note|schedule|exhibit|annex|appendix|attachment"
    "|artikel|abschnitt|anlage|chapitre|annexe|artículo|articolo|статья|раздел|глава"
)

MARKER = re.compile(rf"{_NUMBER}|{_BULLET}|[*–—o-]")
"""A whole word that numbers or bullets an item."""

NUMBERED = re.compile(rf"{_NUMBER}(?=\s)")
LEADING_NUMBER = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,2}){0,5})\.?(?=[\s(])")
DIVISION = re.compile(
    rf"(?i:(?:{_DIVISIONS})\s+|§\s*)(?:[0-9]{{1,3}}(?:\.[0-9]{{1,3}})*[A-Z]?|[IVXL]{{1,7}}|[A-Z])(?![\w(])"
    r"|第\s*[0-9一二三四五六七八九十百]{1,6}\s*[条條章节節]"
)
"""The start of a named division, such as "Article IV" or "§ 3"."""

SIGNING = re.compile(r"(?i)in witness\b|\W*signature pages? follows?|\W*remainder of (?:this |the )?page")
"""The start of the words with which the clauses end and the signatures begin."""

_PLAIN_NUMBER = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})*\.?")
_CLOSERS = "\"'”’)]»"
_STOPS = tuple(".:;!?。：；！？")
_LINKING_WORDS = frozenset(
    "a an and as at by for from in into of on or over per than that the to under with"  # noqa: SIM905
    " de del della des di du e et la le der die und von y".split()
)


def ends_clause(text: str) -> bool:
    """Whether the text ends in a full stop, a colon or the like, inside any closing quotes and brackets."""
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def is_unfinished(word: str) -> bool:
    """Whether no label or sentence ends with this word."""
    if len(word) == 1:  # a capital alone is a name, as in "Exhibit A"
        return word in _LINKING_WORDS or word == "&"
    return (word.lower() if word.isupper() else word) in _LINKING_WORDS or word[-1] in ",&/-"


def is_bullet(text: str) -> bool:
    return BULLET.match(text) is not None or text in ("-", "–", "—", "*")


def is_clause_number(text: str) -> bool:
    """Whether this, standing apart at the head of a line, would number or bullet it."""
    return bool(MARKER.fullmatch(text) or _PLAIN_NUMBER.fullmatch(text) or DIVISION.fullmatch(text.rstrip(".")))
