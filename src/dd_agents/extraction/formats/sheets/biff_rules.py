"""The conditional formats of an xls sheet, laid out as in [MS-XLS]."""

import struct
from collections.abc import Iterable
from typing import Any

from dd_agents.extraction.formats.sheets.colours import Colours
from dd_agents.extraction.formats.sheets.conditional import Restyle, Rule, backdrop, comparison, top_left
from dd_agents.extraction.formats.sheets.display import CellStyles
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler
from dd_agents.extraction.formats.sheets.sheet import WHOLE_SHEET, Area
from dd_agents.extraction.number_format.codes import compile_format
from dd_agents.extraction.runs import WHITE

_CELLS, _RULE, _BACKGROUND = 0x1B0, 0x1B1, 0xE9
_NEW_CELLS, _NEW_RULE, _RULE_EXTRAS = 0x879, 0x87A, 0x87B  # what Excel 2007 added
RULE_RECORDS = (_CELLS, _RULE, _BACKGROUND, _NEW_CELLS, _NEW_RULE, _RULE_EXTRAS)
_NEW_HEAD = 12  # bytes
_COMPARISON, _COLOUR_SCALE, _DATA_BAR = 1, 3, 4
_NO_FILL, _SOLID = 0, 1
# The bits that say which parts a restyle has, and which of their fields it leaves alone.
_HAS_NUMBER, _HAS_FONT, _HAS_ALIGNMENT, _HAS_BORDER, _HAS_FILL, _HAS_PROTECTION = (1 << bit for bit in range(25, 31))
_KEEPS_PATTERN, _KEEPS_BACKGROUND, _STRIKE = 1 << 16, 1 << 18, 1 << 7
_FONT_BYTES = 118


class BiffRules:
    """For the sheets of one workbook."""

    def __init__(self, styles: CellStyles, colours: Colours, formulas: Decompiler) -> None:
        self._styles, self._colours, self._formulas = styles, colours, formulas

    def read(self, records: Iterable[tuple[int, bytes]]) -> list[Rule]:
        """From a sheet's `RULE_RECORDS`."""
        groups: list[list[Rule]] = [[]]
        numbered: dict[int, list[Rule]] = {}
        areas: list[Area] = []
        behind = []
        for kind, body in records:
            if kind in (_CELLS, _NEW_CELLS):
                body = body[_NEW_HEAD:] if kind == _NEW_CELLS else body
                corners = struct.iter_unpack("<4H", body[14:])
                areas = [(top + 1, left + 1, bottom + 1, right + 1) for top, bottom, left, right in corners]
                groups.append([])
                numbered[int.from_bytes(body[2:4], "little") >> 1] = groups[-1]
            elif kind == _RULE:
                restyle, size = self._restyle(body[6:])
                groups[-1].append(self._rule(areas, body, restyle, body[6 + size :])._replace(stops=True))
            elif kind == _NEW_RULE:
                restyle, size = self._new_restyle(body[_NEW_HEAD + 6 :])
                groups[-1].append(self._rule(areas, body[_NEW_HEAD:], restyle, body[_NEW_HEAD + 6 + size :]))
            elif kind == _RULE_EXTRAS:
                self._extend(numbered, body[_NEW_HEAD:])
            else:
                behind.append(backdrop([WHOLE_SHEET]))
        return [rule for group in (*groups, behind) for rule in group]

    def _rule(self, areas: list[Area], head: bytes, restyle: Restyle, tokens: bytes) -> Rule:
        kind, operator, first, second = struct.unpack_from("<BBHH", head)
        if kind in (_COLOUR_SCALE, _DATA_BAR):
            return backdrop(areas)
        origin = top_left(areas)
        texts = [self._formulas.text(each, origin) for each in (tokens[:first], tokens[first : first + second])]
        return Rule(areas, comparison(origin, operator, *texts) if kind == _COMPARISON else texts[0], origin, restyle)

    def _extend(self, groups: dict[int, list[Rule]], body: bytes) -> None:
        """An old rule's number format, which Excel 97 would not know, is saved apart."""
        is_for_new_rule, group = struct.unpack_from("<IH", body)
        if is_for_new_rule or group not in groups:
            return
        index, switches, has_restyle = struct.unpack_from("<H4xBB", body, 6)
        rule = groups[group][index]
        restyle = self._new_restyle(body[14:])[0] if has_restyle else rule.restyle
        groups[group][index] = rule._replace(restyle=restyle, stops=bool(switches & 2))

    def _new_restyle(self, body: bytes) -> tuple[Restyle, int]:
        (size,) = struct.unpack_from("<I", body)
        return (self._restyle(body[4:])[0], 4 + size) if size else (Restyle({}), 6)

    def _restyle(self, body: bytes) -> tuple[Restyle, int]:
        """Also its size in bytes."""
        switches, has_code = struct.unpack_from("<IH", body)
        look: dict[str, Any] = {}
        format, offset = None, 6
        if switches & _HAS_NUMBER and has_code & 1:
            size, length, is_wide = struct.unpack_from("<HHB", body, offset)
            code = body[offset + 5 :][: length * (1 + (is_wide & 1))].decode("utf-16-le" if is_wide & 1 else "latin-1")
            format, offset = compile_format(code, self._styles.date1904), offset + size
        elif switches & _HAS_NUMBER:
            format, offset = self._styles.number_format(body[offset + 1]), offset + 2
        if switches & _HAS_FONT:
            effects, colour, kept = struct.unpack_from("<I8xi4xI", body, offset + 68)
            if not kept & _STRIKE:
                look["struck"] = bool(effects & _STRIKE)
            if colour >= 0:
                look["colour"] = self._colours.indexed(colour)
            offset += _FONT_BYTES
        offset += 8 * bool(switches & _HAS_ALIGNMENT) + 8 * bool(switches & _HAS_BORDER)
        if switches & _HAS_FILL:
            pattern, colours = struct.unpack_from("<HH", body, offset)
            if not switches & _KEEPS_PATTERN and pattern >> 10 != _SOLID:
                look["background"] = WHITE if pattern >> 10 == _NO_FILL else None
            elif not switches & _KEEPS_BACKGROUND:
                look["background"] = self._colours.indexed(colours >> 7 & 0x7F)
            offset += 4
        return Restyle(look, format), offset + 2 * bool(switches & _HAS_PROTECTION)
