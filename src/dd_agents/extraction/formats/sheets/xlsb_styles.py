"""The formatting of an xlsb file: its fonts, fills and number formats, and the conditional formats of its sheets."""

import struct
from collections.abc import Iterable
from typing import Any

from dd_agents.extraction.formats.sheets.colours import AUTOMATIC, Colours, tinted
from dd_agents.extraction.formats.sheets.conditional import Restyle, Rule, backdrop, comparison, top_left
from dd_agents.extraction.formats.sheets.display import CellStyles, Runs, split_runs
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler
from dd_agents.extraction.formats.sheets.sheet import Area
from dd_agents.extraction.formats.sheets.xlsb_records import area_at, formula_at, records, string_at, string_end
from dd_agents.extraction.number_format.codes import compile_format
from dd_agents.extraction.runs import BLACK, WHITE, Colour, Look

RULE_CELLS, RULE = 461, 463
_FONT, _FORMAT, _FILL, _STYLE, _PALETTE_ENTRY, _RESTYLE, _CELL_STYLES = 43, 44, 45, 47, 475, 507, 617
_PATTERN, _BACKGROUND, _TEXT_COLOUR, _STRIKE, _FORMAT_CODE, _FORMAT_NUMBER = 0, 2, 5, 0x1D, 0x26, 0x29  # of a restyle
_NO_FILL, _SOLID = 0, 1
_INDEXED, _RGB, _THEME = 1, 2, 3
_COMPARISON, _COLOUR_SCALE, _DATA_BAR = 1, 3, 4
_RULE_HEAD = 42  # bytes


class XlsbStyles:
    def __init__(self, data: bytes, colours: Colours, date1904: bool) -> None:
        found: dict[int, list[bytes]] = {kind: [] for kind in (_FONT, _FORMAT, _FILL, _STYLE, _PALETTE_ENTRY, _RESTYLE)}
        for kind, body in records(data):
            if kind == _CELL_STYLES:
                found[_STYLE].clear()  # those so far were the named styles
            elif kind in found:
                found[kind].append(body)
        palette = [int.from_bytes(body[:3]) for body in found[_PALETTE_ENTRY]]
        self._colours = colours._replace(palette=palette) if palette else colours
        self._date1904 = date1904
        self._restyles = dict(enumerate(found[_RESTYLE]))
        self.cells = CellStyles(
            [struct.unpack_from("<3H", body, 2) for body in found[_STYLE]],
            {int.from_bytes(body[:2], "little"): string_at(body, 2) for body in found[_FORMAT]},
            list(map(self._font, found[_FONT])),
            [{_NO_FILL: WHITE, _SOLID: self._colour(body[4:], None)}.get(body[0]) for body in found[_FILL]],
            date1904,
        )

    def rich_string(self, body: bytes, offset: int) -> str | Runs:
        text = string_at(body, offset + 1)
        if not body[offset] & 1:
            return text
        start = string_end(body, offset + 1) + 4
        (count,) = struct.unpack_from("<I", body, start - 4)
        return split_runs(text, struct.iter_unpack("<HH", body[start : start + 4 * count]), self.cells.fonts)

    def rules(self, found: Iterable[tuple[int, bytes]], formulas: Decompiler) -> list[Rule]:
        """From a sheet's records of the kinds RULE_CELLS and RULE."""
        areas: list[Area] = []
        ranked = []
        for kind, body in found:
            if kind == RULE_CELLS:
                areas = [area_at(body, offset) for offset in range(12, len(body), 16)]
            else:
                ranked.append((struct.unpack_from("<I", body, 12)[0], self._rule(body, areas, formulas)))
        return [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]

    def _rule(self, body: bytes, areas: list[Area], formulas: Decompiler) -> Rule:
        kind, _, restyle, _, operator, switches, *sizes = struct.unpack_from("<5I8xH2I", body)
        if kind in (_COLOUR_SCALE, _DATA_BAR):
            return backdrop(areas)
        origin, offset, texts = top_left(areas), string_end(body, _RULE_HEAD), []
        for _ in filter(None, sizes):
            tokens, offset = formula_at(body, offset)
            texts.append(formulas.text(tokens, origin))
        condition = comparison(origin, operator, *texts) if kind == _COMPARISON else "".join(texts[:1])
        return Rule(areas, condition, origin, self._restyle(self._restyles.get(restyle, b"")), bool(switches & 2))

    def _restyle(self, body: bytes) -> Restyle:
        values, offset = {}, 6
        while offset < len(body):
            kind, size = struct.unpack_from("<HH", body, offset)
            values[kind] = body[offset + 4 : offset + size]
            offset += max(size, 4)
        look: dict[str, Any] = {}
        if _STRIKE in values:
            look["struck"] = any(values[_STRIKE])
        if _TEXT_COLOUR in values:
            look["colour"] = self._colour(values[_TEXT_COLOUR], BLACK)
        if (pattern := values.get(_PATTERN, [_SOLID])[0]) != _SOLID:
            look["background"] = WHITE if pattern == _NO_FILL else None
        elif _BACKGROUND in values:
            look["background"] = self._colour(values[_BACKGROUND], None)
        if _FORMAT_CODE in values:
            return Restyle(look, compile_format(values[_FORMAT_CODE][2:].decode("utf-16-le"), self._date1904))
        if _FORMAT_NUMBER in values:
            return Restyle(look, self.cells.number_format(int.from_bytes(values[_FORMAT_NUMBER], "little")))
        return Restyle(look)

    def _font(self, body: bytes) -> Look:
        twips, switches, _, script = struct.unpack_from("<4H", body)
        colour = self._colour(body[12:], BLACK)
        return Look(string_at(body, 21), twips / 20 or None, script == 1, struck=bool(switches & 8), colour=colour)

    def _colour(self, data: bytes, automatic: Colour | None) -> Colour | None:
        kind, index, tint = data[0] >> 1, data[1], struct.unpack_from("<h", data, 2)[0] / 0x8000
        if kind == _THEME:
            return self._colours.of_theme(index, tint)
        if kind == _RGB:
            return tinted(int.from_bytes(data[4:7]), tint)
        return self._colours.indexed(index, tint) if kind == _INDEXED and index != AUTOMATIC else automatic
