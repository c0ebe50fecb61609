"""A formula's text as a tree."""

import re
from functools import lru_cache
from typing import NamedTuple

from dd_agents.extraction.formats.sheets.sheet import MAX_COLUMNS, MAX_ROWS, column_number


class UnknownFormulaError(Exception):
    """A formula uses something that is not worked out here."""


class Coordinate(NamedTuple):
    number: int
    is_fixed: bool  # it has a `$`, so it is the same for every cell that shares the formula


class Reference(NamedTuple):
    sheet: str | None
    top: Coordinate
    left: Coordinate
    bottom: Coordinate
    right: Coordinate


class Name(NamedTuple):
    sheet: str | None
    name: str


class Call(NamedTuple):
    """A function or an operator."""

    function: str
    arguments: "tuple[Node, ...]"


Node = float | str | Reference | Name | Call

SHEET = r"(?:'(?P<quoted>(?:[^']|'')+)'!|(?P<sheet>[\w.]+)!)"
_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_TOKEN = re.compile(
    rf"""\s*(?:"(?P<text>(?:[^"]|"")*)"
    |(?:_xlfn\.)?(?P<function>[A-Za-z][\w.]*)\(
    |{SHEET}?(?:
        (?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.])
        |(?P<name>[^\W0-9][\w.]*))
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?)
    |(?P<sign><=|>=|<>|\S))""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(\$?)([0-9]*)")
_PRECEDENCE = (("=", "<>", "<", "<=", ">", ">="), ("&",), ("+", "-"), ("*", "/"), ("^",))


@lru_cache(maxsize=1024)
def parse(formula: str) -> Node:
    parser = _Parser(formula)
    tree = parser.operation()
    if parser.tokens:
        raise UnknownFormulaError
    return tree


def sheet_name(match: re.Match[str]) -> str | None:
    """From a match of `SHEET`."""
    return match["quoted"].replace("''", "'") if match["quoted"] else match["sheet"]


class _Parser:
    def __init__(self, formula: str) -> None:
        self.tokens = list(_TOKEN.finditer(formula))[::-1]

    def operation(self, level: int = 0) -> Node:
        if level == len(_PRECEDENCE):
            return self._signed()
        tree = self.operation(level + 1)
        while sign := self._take(*_PRECEDENCE[level]):
            tree = Call(sign, (tree, self.operation(level + 1)))
        return tree

    def _signed(self) -> Node:
        if sign := self._take("-", "+"):
            return Call("-", (0.0, self._signed())) if sign == "-" else self._signed()
        tree = self._operand()
        return Call("/", (tree, 100.0)) if self._take("%") else tree

    def _operand(self) -> Node:
        if self._take("("):
            tree = self.operation()
            self._close()
            return tree
        if not self.tokens or (token := self.tokens.pop())["sign"]:
            raise UnknownFormulaError
        if token["function"]:
            return Call(token["function"].upper(), self._arguments())
        if token["area"]:
            return _reference(sheet_name(token), token["area"])
        if name := token["name"]:
            return Call(name.upper(), ()) if name.upper() in ("TRUE", "FALSE") else Name(sheet_name(token), name)
        return float(token["number"]) if token["number"] else token["text"].replace('""', '"')

    def _arguments(self) -> tuple[Node, ...]:
        if self._take(")"):
            return ()
        arguments = [self.operation()]
        while self._take(",", ";"):
            arguments.append(self.operation())
        self._close()
        return tuple(arguments)

    def _close(self) -> None:
        if not self._take(")"):
            raise UnknownFormulaError

    def _take(self, *signs: str) -> str | None:
        return self.tokens.pop()["sign"] if self.tokens and self.tokens[-1]["sign"] in signs else None


def _reference(sheet: str | None, area: str) -> Reference:
    corners = area.split(":")
    return Reference(sheet, *_corner(corners[0], 1, 1), *_corner(corners[-1], MAX_ROWS, MAX_COLUMNS))


def _corner(text: str, row: int, column: int) -> tuple[Coordinate, Coordinate]:
    """`row` and `column` stand for what a whole column (`B:B`) or a whole row leaves out."""
    column_mark, letters, row_mark, digits = _CORNER.findall(text)[0]
    return (
        Coordinate(int(digits), bool(row_mark)) if digits else Coordinate(row, True),
        Coordinate(column_number(letters), bool(column_mark)) if letters else Coordinate(column, True),
    )
