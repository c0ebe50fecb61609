"""The sheets of an xlsb file: their cells, and the records that lie among them."""

import struct
from collections.abc import Iterator
from itertools import islice

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.book import Book, StoredCell
from dd_agents.extraction.formats.sheets.colours import package_colours
from dd_agents.extraction.formats.sheets.conditional import apply_rules, backdrop
from dd_agents.extraction.formats.sheets.display import (
    ERRORS,
    CellValue,
    ErrorValue,
    Runs,
    put_print_text,
    put_value,
)
from dd_agents.extraction.formats.sheets.formulas.tokens import HYPERLINK_CALL, Decompiler
from dd_agents.extraction.formats.sheets.overflow import keep_strings
from dd_agents.extraction.formats.sheets.sheet import WHOLE_SHEET, Area, Sheet, address, link_of
from dd_agents.extraction.formats.sheets.xlsb_records import (
    area_at,
    formula_at,
    streamed_records,
    string_at,
    string_end,
    strings_at,
)
from dd_agents.extraction.formats.sheets.xlsb_styles import RULE, RULE_CELLS, XlsbStyles
from dd_agents.extraction.packages.zip_package import Package, Relationship

_ROW, _BLANK, _RK, _ERROR, _BOOLEAN, _REAL, _STRING, _SHARED, _TEXT_FORMULA, _RICH_STRING = *range(9), 62
_FORMULA_RESULTS = {_TEXT_FORMULA: _STRING, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
_SHORT_CELLS = range(12, 19)  # as 1 to 7, in the column after the last
_SHARED_ITEM, _COLUMNS, _VALIDATION, _END_OF_SHEET, _MERGE = 19, 60, 64, 130, 176
_PIVOT_PLACE, _TABLE, _PRINT_TEXT, _LINK, _BACKGROUND = 314, 343, 479, 494, 562
_STRINGS_AT_ONCE = 4096


class XlsbCells:
    """Reads the sheets of one workbook."""

    def __init__(self, package: Package, formulas: Decompiler, date1904: bool) -> None:
        styles = b"".join(map(package.read, package.related(package.main_part(), "styles")))
        self._package, self._formulas = package, formulas
        self._styles = XlsbStyles(styles, package_colours(package), date1904)
        self._rich: dict[int, Runs] = {}  # shared strings with fonts of their own, by their index
        strings = self._shared_strings()
        self._strings = keep_strings(iter(lambda: list(islice(strings, _STRINGS_AT_ONCE)), []))

    def _records(self, part: str) -> Iterator[tuple[int, bytes]]:
        with self._package.open(part) as stream:
            yield from streamed_records(stream)

    def _shared_strings(self) -> Iterator[str]:
        parts = self._package.related(self._package.main_part(), "sharedStrings")
        items = (body for part in parts for kind, body in self._records(part) if kind == _SHARED_ITEM)
        for index, body in enumerate(items):
            string = self._styles.rich_string(body, 0)
            if isinstance(string, list):
                self._rich[index], string = string, ""
            yield string

    def read(self, sheet: Sheet, part: str, book: Book) -> None:
        others: list[tuple[int, bytes]] = []
        try:
            for cell in self.stored(part, sheet, others):
                put_value(sheet, *cell)
        finally:
            _read_layout(sheet, others, self._package.relationships(part))
        with sheet.reading("the conditional formats"):
            rules = self._styles.rules((each for each in others if each[0] in (RULE_CELLS, RULE)), self._formulas)
            if sheet.set_aside:
                has_picture = any(kind == _BACKGROUND for kind, _ in others)
                rules.append(backdrop([WHOLE_SHEET] if has_picture else self._table_areas(part)))
            apply_rules(sheet, rules, book, self._styles.cells.values())

    def stored(self, part: str, sheet: Sheet, others: list[tuple[int, bytes]]) -> Iterator[StoredCell]:
        """On the way, `sheet` gets its hidden rows and its formulas' links, and `others` all other records."""
        row = column = 0
        for kind, body in self._records(part):
            if kind in _SHORT_CELLS:
                kind, body = kind - 11, struct.pack("<I", column) + body
            if kind == _TEXT_FORMULA and HYPERLINK_CALL in body:
                tokens, _ = formula_at(body, string_end(body, 8) + 2)
                sheet.put_link((row, body[0] + 256 * body[1] + 1), link_of(self._formulas.text(tokens)))
            kind = _FORMULA_RESULTS.get(kind, kind)
            if kind == _ROW:
                row, column = struct.unpack_from("<I", body)[0] + 1, 0
                sheet.pack_if_long()
                if body[11] & 0x10:
                    sheet.hidden_rows.add(row)
            elif kind <= _SHARED or kind == _RICH_STRING:
                column, style = struct.unpack_from("<II", body)
                column += 1
                if kind != _BLANK:
                    yield row, column, self._value(kind, body), self._styles.cells[style & 0xFFFFFF]
            elif kind == _END_OF_SHEET:
                return
            else:
                others.append((kind, body))
        raise ReadError("a sheet ends early")

    def _value(self, kind: int, body: bytes) -> CellValue:
        if kind == _REAL:
            return float(struct.unpack_from("<d", body, 8)[0])
        if kind == _RK:  # 30 bits of an integer or of a double, perhaps times 100
            (packed,) = struct.unpack_from("<i", body, 8)
            number: float = packed >> 2 if packed & 2 else struct.unpack("<d", struct.pack("<Ii", 0, packed & ~3))[0]
            return number / (100 if packed & 1 else 1)
        if kind == _SHARED:
            index: int = struct.unpack_from("<I", body, 8)[0]
            return self._rich.get(index) or self._strings[index]
        if kind in (_ERROR, _BOOLEAN):
            return ErrorValue(ERRORS.get(body[8], "#N/A")) if kind == _ERROR else body[8] != 0
        return self._styles.rich_string(body, 8) if kind == _RICH_STRING else string_at(body, 8)

    def _table_areas(self, part: str) -> list[Area]:
        """The tables and pivot tables, whose styles fill cells."""
        tables = self._package.related(part, "table") + self._package.related(part, "pivotTable")
        found = (record for table in tables for record in self._records(table))
        return [area_at(body) for kind, body in found if kind in (_TABLE, _PIVOT_PLACE)]


def _read_layout(sheet: Sheet, found: list[tuple[int, bytes]], related: dict[str, Relationship]) -> None:
    for kind, body in found:
        if kind == _COLUMNS:
            first, last, width, _, flags = struct.unpack_from("<IIIIH", body)
            if flags & 1 or not width:
                sheet.hide_columns(first + 1, last + 1)
        elif kind == _MERGE:
            sheet.merged.append(area_at(body))
        elif kind == _PRINT_TEXT:
            for place, code in zip(("header", "footer") * 3, strings_at(body, 2), strict=False):
                put_print_text(sheet, place, code)
        elif kind == _LINK:
            reference, place, tip = islice(strings_at(body, 16), 3)
            target = related[reference].target + (place and f"#{place}") if reference in related else ""
            sheet.put_link(area_at(body)[:2], target, tip)
        elif kind == _VALIDATION:
            strings = 8 + 16 * struct.unpack_from("<I", body, 4)[0]
            _, _, title, prompt = islice(strings_at(body, strings), 4)
            if prompt:
                sheet.put_prompt(address(*area_at(body, 8)[:2]), f"{title}\n{prompt}")
