"""The values that a clause's number or letter may have."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Series = Literal["1", "a", "A", "i", "I"]

_ROMAN = re.compile(r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщэюя"  # as lists use it
SPELLED = {
    word: value
    for row in (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
        "eighteen nineteen twenty",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
        "primera segunda tercera cuarta quinta sexta séptima octava novena décima undécima duodécima",
    )
    for value, word in enumerate(row.split(), 1)
}
# What OCR, or a typist without a key for 1, puts for a digit or a letter.
AS_DIGITS = str.maketrans("lIOo", "1100")
_MISREAD = {"1": "l", "0": "oO", "l": "1", "I": "l"}


class Value(NamedTuple):
    series: Series
    numbers: tuple[int, ...]  # (8, 2) for 8.2, and (2,) for (b)
    is_slip: bool = False  # only a misreading or a typing slip would give it this value


@lru_cache(maxsize=4096)
def values_of(label: str) -> tuple[Value, ...]:
    """As printed, and then as it may have been meant."""
    slips = [_printed_values(meant)[0]._replace(is_slip=True) for meant in _MISREAD.get(label, "")]
    return *_printed_values(label), *slips


def as_meant(label: str, series: Series) -> str:
    """`l` for the `1` between `(k)` and `(m)`."""
    options = (label, *_MISREAD.get(label, ""))
    return next((one for one in options if any(value.series == series for value in _printed_values(one))), label)


def _printed_values(label: str) -> list[Value]:
    """`i` is the ninth letter or the first numeral, and `8.0` is clause 8."""
    lower, values = label.lower(), []
    if label[0].isdecimal():
        numbers = tuple(int(number) for number in re.findall(r"\d+", label))
        values.append(Value("1", numbers[:-1] if numbers[1:] and not numbers[-1] else numbers))
    elif lower in SPELLED:
        values.append(Value("1", (SPELLED[lower],)))
    else:
        alphabet = _LATIN if lower[0] in _LATIN else _CYRILLIC
        if lower == lower[0] * len(lower) and lower[0] in alphabet:  # after (z) come (aa) and (bb)
            place = alphabet.index(lower[0]) + 1 + len(alphabet) * (len(lower) - 1)
            values.append(Value("a" if label.islower() else "A", (place,)))
        if _ROMAN.fullmatch(lower):
            values.append(Value("i" if label.islower() else "I", (_roman_value(lower),)))
    return values


def _roman_value(numeral: str) -> int:
    digits = [_ROMAN_DIGITS[letter] for letter in numeral]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))


@lru_cache(maxsize=4096)
def clause_key(number: str) -> tuple[str, ...]:
    """The same for all ways of typing a clause's number: `IV` and `4`, `2.01` and `2.1`, `5.C.2` and `5(c)(2)`."""
    steps = re.findall(r"[^\W\d_]+|\d+", number)
    if steps and not number.startswith("("):
        first = next((value for value in values_of(steps[0]) if value.series in "1I" and not value.is_slip), None)
        if first and steps[0] not in ("C", "L"):  # alone, these are letters
            steps[0] = str(first.numbers[0])
    key = [step.lstrip("0").casefold() for step in steps]
    return tuple(filter(None, key))
