"""Excel's binary workbooks, laid out as in [MS-XLSB]."""

import struct
from collections.abc import Iterator

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.display import BOOLEANS, ERRORS, CellStyles, put_print_text, put_value
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet, to_reading
from dd_agents.extraction.formats.sheets.side_parts import read_attached
from dd_agents.extraction.formats.sheets.xlsx_caches import (
    CHANGES,
    PIVOT_DATA,
    data_model_gaps,
    linked_file,
    linked_sheet,
    unread,
)
from dd_agents.extraction.number_format.digits import general
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Gap

METHOD = "xlsb"

_ROW, _RK, _ERROR, _BOOLEAN, _REAL, _STRING, _SHARED, _RICH_STRING = 0, 2, 3, 4, 5, 6, 7, 62
_FORMULA_RESULTS = {8: _STRING, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
_SHORT_CELLS = range(12, 19)  # as 1 to 7, in the column after the last
_SHARED_ITEM, _FONT, _FORMAT, _STYLE, _COLUMNS, _END_OF_SHEET = 19, 43, 44, 47, 60, 130
_PROPERTIES, _SHEET, _MERGE, _PRINT_TEXT, _CELL_STYLES = 153, 156, 176, 479, 617
_AUTHOR, _COMMENT, _COMMENT_TEXT = 632, 635, 637
_PIVOT_RANGE, _LINKED_NAMES, _LINKED_SHEET, _LINKED_ROW, _LINKED_NUMBER, _LINKED_STRING = 187, 359, 363, 366, 368, 371
_NO_STRING = 0xFFFFFFFF


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        with damage_means("the workbook's records are damaged"):
            reading = to_reading(_sheets(package), METHOD)
            reading.gaps += _unread_data(package, {page.label for page in reading.pages})
        reading.metadata = package.metadata()
    return reading


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(data):
        kind, position = _varint(data, position)
        size, position = _varint(data, position)
        yield kind, data[position : position + size]
        position += size


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, position


def _strings(body: bytes, offset: int) -> Iterator[str]:
    """The strings that follow one another from `offset`."""
    while offset < len(body):
        (length,) = struct.unpack_from("<I", body, offset)
        end = offset + 4 + (0 if length == _NO_STRING else 2 * length)
        yield body[offset + 4 : end].decode("utf-16-le", "replace")
        offset = end


def _string(body: bytes, offset: int) -> str:
    return next(_strings(body, offset), "")


def _sheets(package: Package) -> Iterator[Sheet]:
    main = package.main_part()
    records = list(_records(package.read(main)))
    date1904 = any(kind == _PROPERTIES and body[0] & 1 for kind, body in records)
    strings = [
        _string(body, 1)
        for part in package.related(main, "sharedStrings")
        for kind, body in _records(package.read(part))
        if kind == _SHARED_ITEM
    ]
    styles = _styles(b"".join(map(package.read, package.related(main, "styles"))), date1904)
    for kind, body in records:
        if kind == _SHEET:
            texts = _strings(body, 8)
            reference, name = next(texts, ""), next(texts, "")
            sheet = Sheet(name, hidden=body[0] != 0)
            if part := package.target(main, reference):
                with sheet.reading("some cells", "damaged_page"):
                    _read_cells(sheet, package.read(part), strings, styles)
                read_attached(sheet, package, part, _notes)
            elif reference:  # without one it is a module of macros
                sheet.cannot_read("the cells", "damaged_page")
            yield sheet
    for part in sorted(package.related(main, "externalLink")):
        yield from (sheet for sheet in _linked_sheets(package.read(part), linked_file(package, part)) if sheet.rows)


def _linked_sheets(data: bytes, book: str) -> list[Sheet]:
    names: list[str] = []
    sheets: list[Sheet] = []
    row = 0
    for kind, body in _records(data):
        index = int.from_bytes(body[:4], "little")
        if kind == _LINKED_NAMES:
            names = list(_strings(body, 4))
        elif kind == _LINKED_SHEET:
            sheets.append(linked_sheet(book, "".join(names[index : index + 1])))
        elif kind == _LINKED_ROW:
            row = index + 1
        elif kind == _LINKED_NUMBER and sheets:
            sheets[-1].put(row, index + 1, general(struct.unpack_from("<d", body, 4)[0]))
        elif kind == _LINKED_STRING and sheets:
            sheets[-1].put(row, index + 1, _string(body, 4))
    return sheets


def _unread_data(package: Package, sheets: set[str | None]) -> Iterator[Gap]:
    main = package.main_part()
    yield from data_model_gaps(package)
    if package.related(main, "revisionHeaders"):
        yield unread(CHANGES)
    for part in package.related(main, "pivotCacheDefinition"):
        source = next((body for kind, body in _records(package.read(part)) if kind == _PIVOT_RANGE), None)
        # The third byte says whether the range is in another file, and whether it names its sheet.
        is_elsewhere = source is None or source[2] & 1 or (source[2] & 2 and _string(source, 3) not in sheets)
        if is_elsewhere and package.related(part, "pivotCacheRecords"):
            yield unread(PIVOT_DATA)


def _styles(data: bytes, date1904: bool) -> CellStyles:
    codes: dict[int, str] = {}
    struck: list[bool] = []
    cells: list[tuple[int, bool]] = []
    for kind, body in _records(data):
        if kind == _FORMAT:
            codes[int.from_bytes(body[:2], "little")] = _string(body, 2)
        elif kind == _FONT:
            struck.append(bool(body[2] & 8))
        elif kind == _CELL_STYLES:
            cells.clear()  # those so far were the named styles
        elif kind == _STYLE:
            code, font = struct.unpack_from("<HH", body, 2)
            cells.append((code, any(struck[font : font + 1])))
    return CellStyles(cells, codes, date1904)


def _read_cells(sheet: Sheet, data: bytes, strings: list[str], styles: CellStyles) -> None:
    row = column = 0
    for kind, body in _records(data):
        if kind in _SHORT_CELLS:
            kind, body = kind - 11, struct.pack("<I", column) + body
        kind = _FORMULA_RESULTS.get(kind, kind)
        if kind == _ROW:
            row, column = struct.unpack_from("<I", body)[0] + 1, 0
            if body[11] & 0x10:
                sheet.hidden_rows.add(row)
        elif kind <= _SHARED or kind == _RICH_STRING:
            column, style = struct.unpack_from("<II", body)
            column += 1
            if kind == _ERROR:
                sheet.put(row, column, ERRORS.get(body[8], "#N/A"))
            elif kind == _BOOLEAN:
                sheet.put(row, column, BOOLEANS[body[8] != 0])
            else:
                put_value(sheet, row, column, _value(kind, body, strings), styles[style & 0xFFFFFF])
        elif kind == _COLUMNS:
            first, last, width, _, flags = struct.unpack_from("<IIIIH", body)
            if flags & 1 or not width:
                sheet.hide_columns(first + 1, last + 1)
        elif kind == _MERGE:
            top, bottom, left, right = struct.unpack_from("<IIII", body)
            sheet.merged.append((top + 1, left + 1, bottom + 1, right + 1))
        elif kind == _PRINT_TEXT:
            for place, code in zip(("header", "footer") * 3, _strings(body, 2), strict=False):
                put_print_text(sheet, place, code)
        elif kind == _END_OF_SHEET:
            return
    raise ReadError("a sheet ends early")


def _value(kind: int, body: bytes, strings: list[str]) -> float | str:
    if kind == _REAL:
        return float(struct.unpack_from("<d", body, 8)[0])
    if kind == _RK:  # 30 bits of an integer or of a double, perhaps times 100
        (packed,) = struct.unpack_from("<i", body, 8)
        number: float = packed >> 2 if packed & 2 else struct.unpack("<d", struct.pack("<Ii", 0, packed & ~3))[0]
        return number / (100 if packed & 1 else 1)
    if kind == _SHARED:
        return strings[int(struct.unpack_from("<I", body, 8)[0])]
    return _string(body, 9 if kind == _RICH_STRING else 8) if kind in (_STRING, _RICH_STRING) else ""


def _notes(package: Package, part: str) -> Iterator[tuple[RowColumn, str, str | None]]:
    authors: dict[int, str] = {}
    author = row = column = 0
    for kind, body in _records(package.read(part)):
        if kind == _AUTHOR:
            authors[len(authors)] = _string(body, 0)
        elif kind == _COMMENT:
            author, row, _, column = struct.unpack_from("<IIII", body)
        elif kind == _COMMENT_TEXT:
            yield (row + 1, column + 1), _string(body, 1), authors.get(author)
