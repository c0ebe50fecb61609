"""Excel's number formats: a code is compiled once, and then shows each value as the sheet does."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from dd_agents.extraction.number_format.colours import named_colour
from dd_agents.extraction.number_format.dates import date_section, is_date
from dd_agents.extraction.number_format.digits import FormatSymbol, Shown, general, number_section
from dd_agents.extraction.runs import Colour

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
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_ALWAYS, _NEGATIVE = ("<", math.inf), ("<", 0.0)
_SAMPLE = 1_234_567_891.0  # has digits to show in thousands and millions too
_MAX_CODE_CHARS = 255  # Excel's own limit


class NumberFormat(NamedTuple):
    number: Callable[[float], Shown]
    text: Callable[[str], str] | None  # None leaves text as it is
    colours: tuple[tuple[str, float, Colour | None], ...] = ()  # if it names any: each section's condition and colour
    text_colour: Colour | None = None
    signed: Callable[[float], Shown] | None = None  # `number` with the minus that the format leaves out

    def colour_of(self, value: float) -> Colour | None:
        return next((colour for sign, bound, colour in self.colours if COMPARISONS[sign](value, bound)), None)


class _Section(NamedTuple):
    tokens: list[FormatSymbol]
    condition: tuple[str, float] | None
    locale: str
    colour: Colour | None = None


@lru_cache(maxsize=4096)
def compile_format(code: str | None, date1904: bool = False) -> NumberFormat:
    """The functions that show values in the format `code`.

    A format that hides a value, such as `;;;`, shows an empty string. Text has no colour, so where only a colour
    marks a number as negative, as in `0;[Red]0`, it gets a minus.
    """
    sections = _sections(code if code and len(code) <= _MAX_CODE_CHARS else "General")
    text = text_colour = None
    if len(sections) > 3 or FormatSymbol("@") in sections[-1].tokens:
        for_text = sections[min(3, len(sections) - 1)]
        text, text_colour = _text_section(for_text.tokens), for_text.colour
        sections = sections[: min(3, len(sections) - 1)] or _sections("General")
    shows = [
        date_section(section.tokens, section.locale, date1904)
        if is_date(section.tokens)
        else number_section(section.tokens)
        for section in sections
    ]
    conditions = _conditions(sections)
    colours = tuple((*condition, section.colour) for condition, section in zip(conditions, sections, strict=True))
    format = NumberFormat(
        shows[0], text, colours if any(each.colour is not None for each in sections) else (), text_colour
    )
    if len(sections) == 1 and not sections[0].condition:
        return format
    as_written = format._replace(number=_choose(conditions, shows))
    return _with_sign(as_written) if _leaves_out_sign(as_written) else as_written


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
        elif (colour := named_colour(text)) is not None:
            sections[-1] = sections[-1]._replace(colour=colour)
        elif text[0] != "[" or _ELAPSED.fullmatch(text):  # other brackets hold numeral systems
            tokens.append(FormatSymbol(text))
    return sections


def _text_section(tokens: list[FormatSymbol]) -> Callable[[str], str] | None:
    parts = "".join("\0" if token == FormatSymbol("@") else token.text for token in tokens).strip().split("\0")
    return None if parts == ["", ""] else lambda text: text.join(parts)


def _conditions(sections: list[_Section]) -> list[tuple[str, float]]:
    """When each section is used, if none before it is."""
    usual = {1: [_ALWAYS], 2: [(">=", 0.0), _ALWAYS]}.get(len(sections), [(">", 0.0), _NEGATIVE, _ALWAYS])
    conditions = [section.condition or default for section, default in zip(sections, usual, strict=False)]
    return [conditions[0], _NEGATIVE] if conditions == [(">=", 0.0), _ALWAYS] else conditions


def _choose(conditions: list[tuple[str, float]], shows: list[Callable[[float], Shown]]) -> Callable[[float], Shown]:
    """Picks the section for a value. One that is for negative numbers alone writes their sign itself."""
    rules = []
    for (sign, bound), show in zip(conditions, shows, strict=True):
        unsigned = (sign in ("<", "<=") and bound <= 0) or (sign == "=" and bound < 0)
        rules.append((COMPARISONS[sign], bound, unsigned, show))

    def show_by_section(value: float) -> Shown:
        for holds, bound, unsigned, show in rules:
            if holds(value, bound):
                if not unsigned:
                    return show(value)
                text, exact = show(-value)
                return text, exact and "-" + exact
        return general(value), None

    return show_by_section


def _leaves_out_sign(format: NumberFormat) -> bool:
    """Whether a negative number shows no bracket, minus or word that a positive one lacks."""
    positive, negative = (format.number(value)[0] for value in (_SAMPLE, -_SAMPLE))
    marks = [set(re.sub(r"[0-9.,\s]", "", text)) for text in (positive, negative)]
    return (
        all(re.search("[1-9]", text) for text in (positive, negative)) and marks[1] <= marks[0] and negative[0] != "-"
    )


def _with_sign(format: NumberFormat) -> NumberFormat:
    """A sign that the format shows by colour becomes a minus. One that it hides is kept in the exact value."""

    def signed(value: float) -> Shown:
        text, exact = format.number(value)
        return f"-{text}" if value < 0 and re.match("(?!-).*[1-9]", text) else text, exact

    def unsigned(value: float) -> Shown:
        text, exact = format.number(value)
        return text, general(value) if value < 0 else exact

    if format.colour_of(_SAMPLE) != format.colour_of(-_SAMPLE):
        return format._replace(number=signed)
    return format._replace(number=unsigned, signed=signed)
