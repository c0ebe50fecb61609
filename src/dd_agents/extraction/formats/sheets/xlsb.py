"""Excel's binary workbooks, laid out as in [MS-XLSB]."""

import struct
from collections.abc import Iterator
from functools import partial

from dd_agents.extraction.formats.sheets.book import Book, DefinedName, put_names
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler
from dd_agents.extraction.formats.sheets.pages import to_reading
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet
from dd_agents.extraction.formats.sheets.side_parts import read_attached
from dd_agents.extraction.formats.sheets.xlsb_cells import XlsbCells
from dd_agents.extraction.formats.sheets.xlsb_records import (
    formula_at,
    records,
    string_at,
    string_end,
    strings_at,
)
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

_NAME, _PROPERTIES, _SHEET, _THIS_BOOK, _SHEET_REFERENCES = 39, 153, 156, 357, 362
_BOOKS = (355, _THIS_BOOK, 358, 667)  # that formulas may refer to
_BUILT_IN_NAME = 0x20
_AUTHOR, _COMMENT, _COMMENT_TEXT = 632, 635, 637
_PIVOT_RANGE, _LINKED_NAMES, _LINKED_SHEET, _LINKED_ROW, _LINKED_NUMBER, _LINKED_STRING = 187, 359, 363, 366, 368, 371


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        with damage_means("the workbook's records are damaged"):
            found = list(records(package.read(package.main_part())))
            formulas = _decompiler(found)
            names = list(_defined_names(found, formulas))
            reading = to_reading(_sheets(package, found, formulas, names), METHOD)
            put_names(reading.pages, names)
            reading.gaps += _unread_data(package, {page.label for page in reading.pages})
        reading.metadata = package.metadata()
    return reading


def _sheets(
    package: Package, found: list[tuple[int, bytes]], formulas: Decompiler, names: list[DefinedName]
) -> Iterator[Sheet]:
    main = package.main_part()
    cells = XlsbCells(package, formulas, any(kind == _PROPERTIES and body[0] & 1 for kind, body in found))
    tabs = _tabs(found)
    parts = {name: package.target(main, reference) for reference, name, _ in tabs}
    book = Book({name: partial(cells.stored, part, Sheet(), []) for name, part in parts.items() if part}, names)
    for reference, name, hidden in tabs:
        sheet = Sheet(name, hidden)
        if part := package.target(main, reference):
            with sheet.reading("some cells", "damaged_page"):
                cells.read(sheet, part, book)
            read_attached(sheet, package, part, _notes)
        elif reference:  # without one it is a module of macros
            sheet.cannot_read("the cells", "damaged_page")
        yield sheet
    for part in sorted(package.related(main, "externalLink")):
        yield from (sheet for sheet in _linked_sheets(package.read(part), linked_file(package, part)) if sheet.rows)


def _tabs(found: list[tuple[int, bytes]]) -> list[tuple[str, str, bool]]:
    """Each sheet's reference to its part, its name, and whether it is hidden."""
    sheets = (body for kind, body in found if kind == _SHEET)
    return [(string_at(body, 8), string_at(body, string_end(body, 8)), body[0] != 0) for body in sheets]


def _decompiler(found: list[tuple[int, bytes]]) -> Decompiler:
    tabs = dict(enumerate(name for _, name, _ in _tabs(found)))
    books = [kind for kind, _ in found if kind in _BOOKS]
    references = struct.iter_unpack("<3i", b"".join(body[4:] for kind, body in found if kind == _SHEET_REFERENCES))
    sheets = [
        tabs.get(first) if books[book : book + 1] == [_THIS_BOOK] and first == last else None
        for book, first, last in references
    ]
    return Decompiler(True, sheets, [string_at(body, 9) for kind, body in found if kind == _NAME])


def _defined_names(found: list[tuple[int, bytes]], formulas: Decompiler) -> Iterator[DefinedName]:
    tabs = dict(enumerate(name for _, name, _ in _tabs(found)))
    for kind, body in found:
        if kind == _NAME and not body[0] & _BUILT_IN_NAME:
            tokens, end = formula_at(body, string_end(body, 9))
            sheet = tabs.get(struct.unpack_from("<I", body, 5)[0])
            yield DefinedName(string_at(body, 9), formulas.text(tokens), sheet, string_at(body, end))


def _linked_sheets(data: bytes, book: str) -> list[Sheet]:
    names: list[str] = []
    sheets: list[Sheet] = []
    row = 0
    for kind, body in records(data):
        index = int.from_bytes(body[:4], "little")
        if kind == _LINKED_NAMES:
            names = list(strings_at(body, 4))
        elif kind == _LINKED_SHEET:
            sheets.append(linked_sheet(book, "".join(names[index : index + 1])))
        elif kind == _LINKED_ROW:
            row = index + 1
        elif kind == _LINKED_NUMBER and sheets:
            sheets[-1].put(row, index + 1, general(struct.unpack_from("<d", body, 4)[0]))
        elif kind == _LINKED_STRING and sheets:
            sheets[-1].put(row, index + 1, string_at(body, 4))
    return sheets


def _unread_data(package: Package, sheets: set[str | None]) -> Iterator[Gap]:
    main = package.main_part()
    yield from data_model_gaps(package)
    if package.related(main, "revisionHeaders"):
        yield unread(CHANGES)
    for part in package.related(main, "pivotCacheDefinition"):
        source = next((body for kind, body in records(package.read(part)) if kind == _PIVOT_RANGE), None)
        # The third byte says whether the range is in another file, and whether it names its sheet.
        is_elsewhere = source is None or source[2] & 1 or (source[2] & 2 and string_at(source, 3) not in sheets)
        if is_elsewhere and package.related(part, "pivotCacheRecords"):
            yield unread(PIVOT_DATA)


def _notes(package: Package, part: str) -> Iterator[tuple[RowColumn, str, str | None]]:
    authors: dict[int, str] = {}
    author = row = column = 0
    for kind, body in records(package.read(part)):
        if kind == _AUTHOR:
            authors[len(authors)] = string_at(body, 0)
        elif kind == _COMMENT:
            author, row, _, column = struct.unpack_from("<IIII", body)
        elif kind == _COMMENT_TEXT:
            yield (row + 1, column + 1), string_at(body, 1), authors.get(author)
