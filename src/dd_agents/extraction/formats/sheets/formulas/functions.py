"""The operators and functions that conditional formats commonly use, with Excel's rules for mixed types."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from dd_agents.extraction.formats.sheets.formulas.syntax import UnknownFormulaError
from dd_agents.extraction.number_format.codes import COMPARISONS
from dd_agents.extraction.number_format.digits import general

Value = float | str | bool | None
"""None is an empty cell."""


class ResultIsError(Exception):
    """What Excel shows as `#VALUE!` or the like. It passes up through every function that does not test for it."""


def number(value: Value) -> float:
    try:
        return float(value) if value is not None else 0.0
    except ValueError:
        if any(map(str.isdigit, str(value))):  # Excel may take it for a date or an amount, by its locale
            raise UnknownFormulaError from None
        raise ResultIsError from None


def text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return general(value) if isinstance(value, float) else value or ""


def truth(value: Value) -> bool:
    if isinstance(value, str):
        raise ResultIsError
    return bool(value)


def _rank(value: Value, other: Value) -> tuple[int, float | str]:
    """Numbers sort before text, and text before TRUE and FALSE. An empty cell is of the other's kind."""
    if value is None:
        value = type(other)() if other is not None else 0.0
    if isinstance(value, str):
        return 1, value.casefold()
    return (2, value) if isinstance(value, bool) else (0, float(f"{value:.15g}"))


def _comparison(sign: str) -> Callable[[Value, Value], Value]:
    return lambda left, right: COMPARISONS[sign](_rank(left, right), _rank(right, left))


def _of_numbers(function: Callable[..., float]) -> Callable[..., Value]:
    return lambda *values: float(function(*map(number, values)))


def _round(value: float, decimals: float) -> float:
    return float(Decimal(f"{value:.15g}").quantize(Decimal(1).scaleb(-int(decimals)), ROUND_HALF_UP))


def _literal(pattern: str) -> str:
    if re.search("[*?~]", pattern):
        raise UnknownFormulaError
    return pattern


def _position(part: str, whole: str) -> float:
    if part not in whole:
        raise ResultIsError
    return whole.index(part) + 1.0


def _count_if(values: list[Value], criteria: list[Value]) -> float:
    (wanted,) = criteria
    sign = "="
    if isinstance(wanted, str):
        sign, rest = re.findall("(<=|>=|<>|[<>=])?(.*)", wanted, re.DOTALL)[0]
        wanted = float(rest) if re.fullmatch(r"-?[0-9]+\.?[0-9]*", rest) else _literal(rest)
    if sign == "<>" or wanted == "":  # these count empty cells too, which a range does not list
        raise UnknownFormulaError
    wanted = 0.0 if wanted is None else wanted
    return float(sum(type(each) is type(wanted) and bool(OF_VALUES[sign or "="](each, wanted)) for each in values))


def _numbers(groups: tuple[list[Value], ...]) -> list[float]:
    return [each for group in groups for each in group if isinstance(each, float)]


def _truths(groups: tuple[list[Value], ...]) -> list[bool]:
    return [bool(each) for group in groups for each in group if isinstance(each, float | bool)]


OF_VALUES: dict[str, Callable[..., Value]] = {
    **{sign: _comparison(sign) for sign in COMPARISONS},
    "+": _of_numbers(operator.add),
    "-": _of_numbers(operator.sub),
    "*": _of_numbers(operator.mul),
    "/": _of_numbers(operator.truediv),
    "^": _of_numbers(math.pow),
    "&": lambda left, right: text(left) + text(right),
    "ABS": _of_numbers(abs),
    "INT": _of_numbers(math.floor),
    "MOD": _of_numbers(operator.mod),
    "ROUND": _of_numbers(_round),
    "TRUNC": _of_numbers(math.trunc),
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "NOT": lambda value: not truth(value),
    "ISEVEN": lambda value: int(number(value)) % 2 == 0,
    "ISODD": lambda value: int(number(value)) % 2 == 1,
    "LEN": lambda value: float(len(text(value))),
    "TRIM": lambda value: " ".join(text(value).split()),
    "UPPER": lambda value: text(value).upper(),
    "LOWER": lambda value: text(value).lower(),
    "LEFT": lambda value, count=1.0: text(value)[: int(number(count))],
    "RIGHT": lambda value, count=1.0: text(value)[::-1][: int(number(count))][::-1],
    "EXACT": lambda left, right: text(left) == text(right),
    "FIND": lambda part, whole: _position(text(part), text(whole)),
    "SEARCH": lambda part, whole: _position(_literal(text(part).lower()), text(whole).lower()),
}

# Each argument is a list: the filled cells of a range, or one value.
OF_RANGES: dict[str, Callable[..., Value]] = {
    "AND": lambda *groups: all(_truths(groups)),
    "OR": lambda *groups: any(_truths(groups)),
    "SUM": lambda *groups: math.fsum(_numbers(groups)),
    "MIN": lambda *groups: min(_numbers(groups), default=0.0),
    "MAX": lambda *groups: max(_numbers(groups), default=0.0),
    "AVERAGE": lambda *groups: math.fsum(_numbers(groups)) / len(_numbers(groups)),
    "COUNT": lambda *groups: float(len(_numbers(groups))),
    "COUNTA": lambda *groups: float(sum(map(len, groups))),
    "COUNTIF": _count_if,
}

# These are also given an argument that is an error, as its exception.
TESTS: dict[str, Callable[[Value | ResultIsError], bool]] = {
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, float),
    "ISTEXT": lambda value: isinstance(value, str),
    "ISERROR": lambda value: isinstance(value, ResultIsError),
    "ISERR": lambda value: isinstance(value, ResultIsError) and value.args != ("#N/A",),
    "ISNA": lambda value: isinstance(value, ResultIsError) and value.args == ("#N/A",),
}
