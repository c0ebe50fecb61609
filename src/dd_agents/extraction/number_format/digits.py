"""One section of a number format that shows digits: decimals, percentages, exponents and fractions."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

Shown = tuple[str, str | None]
"""The text of a cell, and its exact value if the text rounds it."""


class FormatSymbol(NamedTuple):
    text: str
    literal: bool = False


_PADDING = {"0": "0", "#": "", "?": " "}
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)
# Excel rounds a value's 15 decimal digits, so 2.675 goes up although the nearest double lies below it.
_NUDGE = 1 + 2**-51
_NOISE = 4e-15
_FLOAT_SAFE = 1e12


def general(value: float) -> str:
    """A number in the General format, with all 15 digits that Excel keeps, whatever the column's width."""
    text = f"{value:.15g}"
    if "e" in text:
        if 1 < abs(value) < 1e20:  # as a rule an account number, of which every saved digit counts
            return f"{Decimal(repr(value)).normalize():f}"
        return f"{Decimal(text):f}" if 1e-10 < abs(value) < 1 else text.upper()
    return text if value else "0"


def show_general(value: float) -> Shown:
    return general(value), None


def number_section(tokens: list[FormatSymbol]) -> Callable[[float], Shown]:
    # One character for each token, so that patterns can find the parts of the section.
    shape = "".join(map(_symbol, tokens))
    if "G" in shape or "9" not in shape:
        return _worded(tokens, shape)
    if fraction := re.search(r"(?:(9[9,]*)(L+))?(9+)L*/L*(9+|N[N9]*)", shape):
        return _fraction(tokens, fraction)
    return _decimal(tokens, shape)


def _symbol(token: FormatSymbol) -> str:
    text = token.text.lower()
    if token.literal:
        return "L"
    if text in _PADDING:
        return "9"
    if text in (".", ",", "%", "/"):
        return text
    if text.isdigit():
        return "N"
    return {"general": "G", "@": "G", "e+": "E", "e-": "E"}.get(text, "L")


def _literals(tokens: list[FormatSymbol]) -> str:
    return "".join(token.text for token in tokens if token != FormatSymbol(","))


def _worded(tokens: list[FormatSymbol], shape: str) -> Callable[[float], Shown]:
    """`General` with words around it, or words alone."""
    if "G" not in shape:
        words = " ".join(_literals(tokens).split())
        return lambda value: (words, general(value) if value else None)
    before, after = _literals(tokens[: shape.index("G")]).lstrip(), _literals(tokens[shape.rindex("G") + 1 :]).rstrip()
    if not before and not after:
        return show_general
    return lambda value: (f"{'-' if value < 0 else ''}{before}{general(abs(value))}{after}", None)


def _round(size: float, decimals: int) -> tuple[str, str, bool]:
    """The digits before and after the point, and whether any were lost."""
    full = Decimal(f"{size:.15g}")
    rounded = full.quantize(Decimal(1).scaleb(-decimals), context=_WIDE)
    whole, _, part = f"{rounded:f}".partition(".")
    return whole.lstrip("0"), part, rounded != full


def _decimal(tokens: list[FormatSymbol], shape: str) -> Callable[[float], Shown]:
    mark = shape.index("E") if "E" in shape else len(shape)
    point = shape.index(".") if "." in shape[:mark] else mark
    whole, part, exponent = tokens[:point], tokens[point + 1 : mark], tokens[mark + 1 :]
    whole_digits, decimals = shape[:point].count("9"), shape[point:mark].count("9")
    grouped = bool(re.search("9,+9", shape[:point]))
    thousands = sum(map(len, re.findall(r"(?<=[9.])(,+)(?![9,])", shape[:mark])))
    scale = 100.0 ** min(shape.count("%"), 9) / 1000.0 ** min(thousands, 9)

    def show(value: float) -> Shown:
        size = abs(value) * scale
        if not math.isfinite(size):
            return general(value), None
        tail = ""
        if mark < len(shape):
            size, power = _scientific(size, whole_digits, decimals, tokens[shape.index("9")].text == "#")
            plus = "+" if tokens[mark].text[1] == "+" else ""
            sign = "-" if power < 0 else plus
            tail = tokens[mark].text[0] + sign + _fill_whole(exponent, str(abs(power)), grouped=False)
        before, after, rounds = _round(size, decimals)
        text = _fill_whole(whole, before, grouped=grouped) + ("." + _fill_part(part, after) if point < mark else "")
        minus = "-" if value < 0 and (before + after).strip("0") else ""
        return minus + " ".join((text + tail).split()), general(value) if rounds else None

    plain = re.fullmatch(r"([L%]*)([9,]*9)(\.9+)?,*([L%]*)", shape)
    code = "".join(token.text for token in tokens[plain.end(1) : plain.start(4)]) if plain else ""
    if not plain or not re.fullmatch(r"[#,]*0(\.0+)?,*|0+", code):
        return show
    prefix = re.sub(" +", " ", _literals(tokens[: plain.end(1)])).lstrip()
    suffix = re.sub(" +", " ", _literals(tokens[plain.start(4) :])).rstrip()
    whole_numbers = ",d" if grouped else f"0{code.count('0')}d"
    specification = f"{',' * grouped}.{decimals}f" if decimals else whole_numbers
    unit = 10.0**decimals
    factor = scale * unit
    negative_prefix = "-" + prefix

    def show_plain(value: float) -> Shown:
        """The same, five times as fast, for the formats that fill large sheets."""
        units = abs(value) * factor
        if not units < _FLOAT_SAFE:
            return show(value)
        rounded = int(units * _NUDGE + 0.5)
        digits = format(rounded / unit if decimals else rounded, specification)
        text = (negative_prefix if value < 0 and rounded else prefix) + digits + suffix
        return text, general(value) if abs(rounded - units) > units * _NOISE else None

    return show_plain


def _scientific(size: float, whole_digits: int, decimals: int, engineering: bool) -> tuple[float, int]:
    if not size:
        return 0, 0
    exact = Decimal(f"{size:.15g}")

    def power_for(magnitude: int) -> int:
        return (
            magnitude // whole_digits * whole_digits if engineering and whole_digits else magnitude + 1 - whole_digits
        )

    power = power_for(exact.adjusted())
    if len(_round(float(exact.scaleb(-power)), decimals)[0]) > whole_digits:  # 9.99 went up to 10.0
        power = power_for(exact.adjusted() + 1)
    return float(exact.scaleb(-power)), power


def _fill_whole(tokens: list[FormatSymbol], digits: str, *, grouped: bool) -> str:
    """The digits before the point, in their placeholders.

    Digits go into the placeholders from the right, and the first takes all that are left over.
    """
    places = [index for index, token in enumerate(tokens) if _symbol(token) == "9"]
    if not places:
        return _literals(tokens) + digits
    pieces = [token.text if token != FormatSymbol(",") else "" for token in tokens]
    position = 0
    for index in reversed(places):
        taken = digits if index == places[0] else digits[-1:]
        digits = digits[:-1]
        pieces[index] = ""
        for digit in reversed(taken or _PADDING[tokens[index].text]):
            comma = "," if grouped and position and position % 3 == 0 and digit != " " else ""
            pieces[index] = digit + comma + pieces[index]
            position += 1
    return "".join(pieces)


def _fill_part(tokens: list[FormatSymbol], digits: str) -> str:
    remaining = iter(digits.rstrip("0"))
    return "".join(
        next(remaining, _PADDING[token.text]) if _symbol(token) == "9" else _literals([token]) for token in tokens
    )


def _fraction(tokens: list[FormatSymbol], parts: re.Match[str]) -> Callable[[float], Shown]:
    prefix, suffix = _literals(tokens[: parts.start()]), _literals(tokens[parts.end() :])
    below = _literals(tokens[parts.start(4) : parts.end(4)])
    fixed = int(below) if parts[4][0] == "N" and below.isdecimal() else None
    scale = 100 if "%" in parts.string else 1

    def show(value: float) -> Shown:
        if not math.isfinite(value):
            return general(value), None
        size = Fraction(f"{abs(value):.15g}") * scale
        denominator = fixed or size.limit_denominator(10 ** len(below) - 1).denominator
        numerator = int(size * denominator + Fraction(1, 2))
        whole, above = divmod(numerator, denominator) if parts[1] else (0, numerator)
        before = f"{whole:{',' if ',' in (parts[1] or '') else ''}d}" if whole or (parts[1] and not above) else ""
        after = f"{above}/{denominator}" if above or not parts[1] else ""
        text = " ".join(f"{prefix}{f'{before} {after}'.strip()}{suffix}".split())
        rounds = not math.isclose(numerator / denominator, size, rel_tol=_NOISE)
        return ("-" if value < 0 and numerator else "") + text, general(value) if rounds else None

    return show
