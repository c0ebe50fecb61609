"""Excel 97-2003 workbooks and older ones. xlrd gives the cells and comments, and `biff` what it passes over."""

import io
import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import xlrd

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.biff import MACRO_SHEET, WORKSHEET, BiffStream, has_changes
from dd_agents.extraction.formats.sheets.biff_rules import RULE_RECORDS, BiffRules
from dd_agents.extraction.formats.sheets.book import Book, DefinedName, StoredCell, put_names
from dd_agents.extraction.formats.sheets.colours import AUTOMATIC, Colours
from dd_agents.extraction.formats.sheets.conditional import apply_rules
from dd_agents.extraction.formats.sheets.display import ERRORS, CellStyles, ErrorValue, put_value, split_runs
from dd_agents.extraction.formats.sheets.formulas.tokens import Decompiler
from dd_agents.extraction.formats.sheets.pages import to_reading
from dd_agents.extraction.formats.sheets.sheet import Sheet
from dd_agents.extraction.formats.sheets.xlsx_caches import CHANGES, PIVOT_DATA, unread
from dd_agents.extraction.packages.ole_properties import ole_metadata
from dd_agents.extraction.packages.ole_storage import SIGNATURE, open_storage
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.runs import WHITE, Look
from dd_agents.model import Metadata

METHOD = "xlrd"

_BIFF8 = 80
_NO_FILL, _SOLID = 0, 1
# xlrd checks little, so damage comes out as whatever error it happens to cause.
_DAMAGE = (xlrd.XLRDError, struct.error, AssertionError, LookupError, OverflowError, UnboundLocalError, ValueError)


def read(request: Request) -> Reading:
    data, metadata, revisions = _workbook_stream(request)
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except _DAMAGE as error:
        if isinstance(error, xlrd.XLRDError) and "encrypted" in str(error):
            raise ReadError("the workbook is encrypted", "password_required", final=True) from error
        raise ReadError("the workbook's records are damaged") from error
    stream = BiffStream(data, None if book.biff_version >= _BIFF8 else book.encoding)
    formulas = _decompiler(book)
    names = _defined_names(book, formulas)
    reading = to_reading(_sheets(book, stream, formulas, names), METHOD)
    put_names(reading.pages, names)
    if stream.has_pivot_without_source():
        reading.gaps.append(unread(PIVOT_DATA))
    if has_changes(revisions):
        reading.gaps.append(unread(CHANGES))
    reading.metadata = metadata
    return reading


def _workbook_stream(request: Request) -> tuple[bytes, Metadata, bytes]:
    """The workbook's records, its properties and its log of tracked changes."""
    data = request.path.read_bytes()
    if not data.startswith(SIGNATURE):  # before Excel 5, the stream was the file
        return data, Metadata(), b""
    with open_storage(data) as storage:
        if stream := storage.read("Workbook") or storage.read("Book"):
            return stream, ole_metadata(storage), storage.read("Revision Log")
    raise ReadError("the file holds no workbook")


def _decompiler(book: Any) -> Decompiler:
    tabs = dict(enumerate(book._sheet_names[index] if index >= 0 else None for index in book._all_sheets_map))
    sheets = [
        tabs.get(first) if source == book._supbook_locals_inx and first == last else None
        for source, first, last in book._externsheet_info
    ]
    return Decompiler(False, sheets, [each.name for each in book.name_obj_list])


def _defined_names(book: Any, formulas: Decompiler) -> list[DefinedName]:
    """Before Excel 97 formulas had other tokens, so the text is xlrd's."""
    tabs = dict(enumerate(book.sheet_names()))
    return [
        DefinedName(
            each.name,
            formulas.text(each.raw_formula[: each.basic_formula_len])
            if book.biff_version >= _BIFF8
            else getattr(getattr(each, "result", None), "text", ""),
            tabs.get(each.scope),
        )
        for each in book.name_obj_list
        if not each.builtin
    ]


def _styles(book: Any, colours: Colours) -> CellStyles:
    fonts = [
        Look(
            each.name,
            each.height / 20 or None,
            each.escapement == 1,
            struck=bool(each.struck_out),
            colour=colours.indexed(each.colour_index),
        )
        for each in book.font_list
    ]
    fills = [
        {_NO_FILL: WHITE, _SOLID: colours.indexed(fill.pattern_colour_index)}.get(fill.fill_pattern)
        for fill in (each.background for each in book.xf_list)
    ]
    entries = [(each.format_key, each.font_index, index) for index, each in enumerate(book.xf_list)]
    codes = {entry.format_key: entry.format_str for entry in book.format_list}
    return CellStyles(entries, codes, fonts, fills, bool(book.datemode))


def _sheets(book: Any, stream: BiffStream, formulas: Decompiler, names: list[DefinedName]) -> Iterator[Sheet]:
    palette = map(book.colour_map.get, range(AUTOMATIC))
    colours = Colours([int.from_bytes(bytes(each)) if each else None for each in palette])
    styles = _styles(book, colours)
    stored = Book({each.name: partial(_stored_cells, each, styles) for each in book.sheets()}, names)
    worksheets = iter(book.sheets())
    if not stream.sheets:
        yield from (_add_layout(_fill(Sheet(source.name), source, styles), source) for source in worksheets)
    for entry in stream.sheets:
        sheet = Sheet(entry.name, entry.hidden)
        if entry.kind == WORKSHEET:
            _fill(sheet, source := next(worksheets), styles)
            with sheet.reading("the conditional formats"):
                rules = BiffRules(styles, colours, formulas).read(stream.records_of(entry, RULE_RECORDS))
                apply_rules(sheet, rules, stored, styles.values())
            _add_layout(sheet, source)
        elif entry.kind == MACRO_SHEET:
            sheet.cannot_read("the cells of a macro sheet")
        with sheet.reading("some text boxes or pictures"):
            stream.read_rest(entry, sheet, formulas, styles.fonts)
        yield sheet
    yield from stream.linked_sheets()


def _stored_cells(source: Any, styles: CellStyles) -> Iterator[StoredCell]:
    rich = source.rich_text_runlist_map
    for row in range(source.nrows):
        for column, (kind, value) in enumerate(zip(source.row_types(row), source.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_ERROR:
                value = ErrorValue(ERRORS.get(value, "#N/A"))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kind != xlrd.XL_CELL_TEXT:
                if value == "":
                    continue
                value = float(value)
            elif rich and (starts := rich.get((row, column))):
                value = split_runs(value, starts, styles.fonts)
            yield row + 1, column + 1, value, styles[source.cell_xf_index(row, column)]


def _fill(sheet: Sheet, source: Any, styles: CellStyles) -> Sheet:
    for cell in _stored_cells(source, styles):
        put_value(sheet, *cell)
    return sheet


def _add_layout(sheet: Sheet, source: Any) -> Sheet:
    """Hidden and merged cells, links and comments."""
    for link in source.hyperlink_list:
        target = decode(link.url_or_path) if isinstance(link.url_or_path, bytes) else link.url_or_path or ""
        place = f"#{link.textmark}" if link.textmark else ""
        sheet.put_link((link.frowx + 1, link.fcolx + 1), target + place, link.quicktip or "")
    sheet.hidden_rows = {index + 1 for index, info in source.rowinfo_map.items() if info.hidden}
    sheet.hidden_columns = {index + 1 for index, info in source.colinfo_map.items() if info.hidden or not info.width}
    sheet.merged = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in source.merged_cells]
    for (row, column), note in sorted(source.cell_note_map.items()):
        sheet.comment((row + 1, column + 1), note.text, note.author)
    return sheet
