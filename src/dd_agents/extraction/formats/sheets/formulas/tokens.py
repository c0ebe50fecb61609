"""The compiled formulas of xls and xlsb as text. Their tokens differ only in the width of rows, names and strings."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from xlrd.formula import func_defs

from dd_agents.extraction.formats.sheets.display import BOOLEANS, ERRORS
from dd_agents.extraction.formats.sheets.sheet import MAX_COLUMNS, MAX_ROWS, RowColumn, column_letters
from dd_agents.extraction.number_format.digits import general

HYPERLINK_CALL = b"\x67\x01"  # the number of the function, to look for before a formula is worth reading

_OPERATORS = dict(enumerate(("+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"), 0x03))
_AROUND = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_MISSING, _STRING, _ATTRIBUTE, _ERROR, _BOOLEAN, _INTEGER, _NUMBER = 0x16, 0x17, 0x19, 0x1C, 0x1D, 0x1E, 0x1F
_FUNCTION, _VARIABLE_FUNCTION, _NAME = 0x21, 0x22, 0x23
_CHOOSE, _SUM = 0x04, 0x10  # kinds of attribute
_CACHE_SIZES = {0x26: 6, 0x27: 6, 0x29: 2}  # tokens that only speed Excel up
_CELL, _AREA, _LOST_CELL, _LOST_AREA, _OFFSET_CELL, _OFFSET_AREA = 0x24, 0x25, 0x2A, 0x2B, 0x2C, 0x2D
_ON_A_SHEET = {0x3A: _CELL, 0x3B: _AREA, 0x3C: _LOST_CELL, 0x3D: _LOST_AREA}
_RELATIVE_COLUMN, _RELATIVE_ROW = 0x4000, 0x8000


@dataclass
class Decompiler:
    """For the formulas of one workbook."""

    is_xlsb: bool
    sheets: Sequence[str | None] = ()  # as references number them; None for another workbook's
    names: Sequence[str] = ()

    def text(self, tokens: bytes, origin: RowColumn = (1, 1)) -> str:
        """The formula as it reads in the cell `origin`; empty if it has a token that is not known here."""
        try:
            return _Reader(self, tokens, origin).read()
        except (LookupError, ValueError, struct.error):
            return ""


@dataclass
class _Reader:
    workbook: Decompiler
    rest: bytes
    origin: RowColumn
    stack: list[str] = field(default_factory=list)

    def read(self) -> str:
        while self.rest:
            token = self._take("B")
            token = token & 0x1F | 0x20 if token >= 0x20 else token  # the upper bits say how an operand is used
            if token in _CACHE_SIZES:
                self.rest = self.rest[_CACHE_SIZES[token] :]
            elif token == _ATTRIBUTE:
                self._attribute()
            else:
                self.stack.append(self._operand(token))
        (formula,) = self.stack
        return formula

    def _operand(self, token: int) -> str:
        if token in _OPERATORS:
            return _OPERATORS[token].join(self._pop(2))
        if token in _AROUND:
            return _AROUND[token].format(*self._pop(1))
        if token in (_FUNCTION, _VARIABLE_FUNCTION):
            count = self._take("B") & 0x7F if token == _VARIABLE_FUNCTION else None
            name, fixed_count, *_ = func_defs[self._take("H") & 0x7FFF]
            return f"{name}({','.join(self._pop(fixed_count if count is None else count))})"
        if token == _NAME:
            return self.workbook.names[self._take("I") - 1]
        if token in _ON_A_SHEET:
            sheet = self.workbook.sheets[self._take("H")]
            if sheet is None:
                raise LookupError
            quoted = sheet if re.fullmatch(r"[^\W0-9]\w*", sheet) else "'{}'".format(sheet.replace("'", "''"))
            return f"{quoted}!{self._reference(_ON_A_SHEET[token], is_offset=True)}"
        if token in (_CELL, _AREA, _LOST_CELL, _LOST_AREA, _OFFSET_CELL, _OFFSET_AREA):
            return self._reference(token, is_offset=token >= _OFFSET_CELL)
        return self._constant(token)

    def _constant(self, token: int) -> str:
        if token == _STRING:
            length = self._take("H" if self.workbook.is_xlsb else "B")
            width = 2 if self.workbook.is_xlsb or self._take("B") & 1 else 1
            data, self.rest = self.rest[: length * width], self.rest[length * width :]
            return '"{}"'.format(data.decode("utf-16-le" if width == 2 else "latin-1").replace('"', '""'))
        if token in (_INTEGER, _NUMBER):
            return general(self._take("H" if token == _INTEGER else "d"))
        if token in (_BOOLEAN, _ERROR):
            return (BOOLEANS if token == _BOOLEAN else ERRORS)[self._take("B")]
        if token != _MISSING:
            raise LookupError
        return ""

    def _attribute(self) -> None:
        kind, count = self._take("B"), self._take("H")
        if kind & _CHOOSE:
            self.rest = self.rest[2 * (count + 1) :]
        elif kind & _SUM:
            self.stack.append(f"SUM({self.stack.pop()})")

    def _reference(self, token: int, is_offset: bool) -> str:
        corners = range(2 if token in (_AREA, _LOST_AREA, _OFFSET_AREA) else 1)
        rows = [self._take("I" if self.workbook.is_xlsb else "H") for _ in corners]
        columns = [self._take("H") for _ in corners]
        if token in (_LOST_CELL, _LOST_AREA):
            return "#REF!"
        return ":".join(self._corner(row, column, is_offset) for row, column in zip(rows, columns, strict=True))

    def _corner(self, row: int, column: int, is_offset: bool) -> str:
        """The bits above the column say which of the two are relative. As offsets, they go round the sheet's edge."""
        row_mark, column_mark = ("" if column & bit else "$" for bit in (_RELATIVE_ROW, _RELATIVE_COLUMN))
        height, width = (MAX_ROWS, MAX_COLUMNS) if self.workbook.is_xlsb else (2**16, 2**8)
        column %= width
        if is_offset and not row_mark:
            row = (self.origin[0] - 1 + _signed(row, height)) % MAX_ROWS
        if is_offset and not column_mark:
            column = (self.origin[1] - 1 + _signed(column, width)) % MAX_COLUMNS
        return f"{column_mark}{column_letters(column + 1)}{row_mark}{row + 1}"

    def _take(self, layout: str) -> int:
        value: int = struct.unpack_from(f"<{layout}", self.rest)[0]
        self.rest = self.rest[struct.calcsize(layout) :]
        return value

    def _pop(self, count: int) -> list[str]:
        return [self.stack.pop() for _ in range(count)][::-1]


def _signed(offset: int, size: int) -> int:
    return (offset + size // 2) % size - size // 2
