"""Excel's number formats: a code is compiled once, and then shows each value as the sheet does."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from dd_agents.extraction.number_format.dates import date_section, is_date
from dd_agents.extraction.number_format.digits import FormatSymbol, Shown, general, number_section

# Those that follow the reader's locale are given in ISO 8601, which cannot be misread.
_DATE, _TIME = "yyyy-mm-dd", "h:mm:ss"
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59), *range(71, 75), 81), _DATE),
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    **dict.fromkeys((21, *range(32, 36), 75, 76), _TIME),
    22: f"{_DATE} h:mm",
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    41: '#,##0;(#,##0);"-"',
    42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
}

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|([ymdhsegb])\1*|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?[0-9]*\.?[0-9]+(?:[Ee][-+]?[0-9]+)?)\s*\]")
_CURRENCY_AND_LOCALE = re.compile(r"\[\$([^-\]]*)-?([^\]]*)\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_MAX_CODE_CHARS = 255  # Excel's own limit


class NumberFormat(NamedTuple):
    number: Callable[[float], Shown]
    text: Callable[[str], str] | None  # None leaves text as it is


class _Section(NamedTuple):
    tokens: list[FormatSymbol]
    condition: tuple[str, float] | None
    locale: str


@lru_cache(maxsize=4096)
def compile_format(code: str | None, date1904: bool = False) -> NumberFormat:
    """The functions that show values in the format `code`.

    A format that hides a value, such as `;;;`, shows an empty string.
    """
    sections = _sections(code if code and len(code) <= _MAX_CODE_CHARS else "General")
    text = None
    if len(sections) > 3 or FormatSymbol("@") in sections[-1].tokens:
        text = _text_section(sections[min(3, len(sections) - 1)].tokens)
        sections = sections[: min(3, len(sections) - 1)] or _sections("General")
    shows = [
        date_section(section.tokens, section.locale, date1904)
        if is_date(section.tokens)
        else number_section(section.tokens)
        for section in sections
    ]
    return NumberFormat(_choose(sections, shows), text)


def _sections(code: str) -> list[_Section]:
    sections = [_Section([], None, "")]
    for match in _TOKEN.finditer(code):
        text = match[0]
        tokens = sections[-1].tokens
        if text == ";":
            sections.append(_Section([], None, ""))
        elif text[0] == '"':
            tokens.append(FormatSymbol(text.strip('"'), literal=True))
        elif len(text) == 2 and text[0] in "\\_*":  # an escape, a space as wide as a character, or a filler
            tokens.append(FormatSymbol({"\\": text[1], "_": " ", "*": ""}[text[0]], literal=True))
        elif condition := _CONDITION.fullmatch(text):
            sections[-1] = sections[-1]._replace(condition=(condition[1], float(condition[2])))
        elif currency := _CURRENCY_AND_LOCALE.fullmatch(text):
            tokens.append(FormatSymbol(currency[1], literal=True))
            sections[-1] = sections[-1]._replace(locale=currency[2])
        elif text[0] != "[" or _ELAPSED.fullmatch(text):  # other brackets hold colours and numeral systems
            tokens.append(FormatSymbol(text))
    return sections


def _text_section(tokens: list[FormatSymbol]) -> Callable[[str], str] | None:
    parts = "".join("\0" if token == FormatSymbol("@") else token.text for token in tokens).strip().split("\0")
    return None if parts == ["", ""] else lambda text: text.join(parts)


def _choose(sections: list[_Section], shows: list[Callable[[float], Shown]]) -> Callable[[float], Shown]:
    """Picks the section for a value. One that is for negative numbers alone writes their sign itself."""
    if len(sections) == 1 and not sections[0].condition:
        return shows[0]
    usual = [(">=", 0.0), None] if len(sections) == 2 else [(">", 0.0), ("<", 0.0), None]
    conditions = [section.condition or default for section, default in zip(sections, usual, strict=False)]
    rules = []
    for index, (condition, show) in enumerate(zip(conditions, shows, strict=True)):
        sign, bound = condition or (("<", 0.0) if index == 1 and conditions[0] == (">=", 0.0) else ("<", math.inf))
        unsigned = (sign in ("<", "<=") and bound <= 0) or (sign == "=" and bound < 0)
        rules.append((_COMPARISONS[sign], bound, unsigned, show))

    def show_by_section(value: float) -> Shown:
        for holds, bound, unsigned, show in rules:
            if holds(value, bound):
                if not unsigned:
                    return show(value)
                text, exact = show(-value)
                return text, exact and "-" + exact
        return general(value), None

    return show_by_section
