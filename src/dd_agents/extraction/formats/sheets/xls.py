"""Excel 97-2003 workbooks and older ones. xlrd gives the cells and comments, and `biff` what it passes over."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.biff import MACRO_SHEET, WORKSHEET, BiffStream, has_changes
from dd_agents.extraction.formats.sheets.display import BOOLEANS, ERRORS, CellStyles, put_value
from dd_agents.extraction.formats.sheets.sheet import Sheet, to_reading
from dd_agents.extraction.formats.sheets.xlsx_caches import CHANGES, PIVOT_DATA, unread
from dd_agents.extraction.packages.ole_properties import ole_metadata
from dd_agents.extraction.packages.ole_storage import SIGNATURE, open_storage
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Metadata

METHOD = "xlrd"

_BIFF8 = 80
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
    reading = to_reading(_sheets(book, stream), METHOD)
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


def _sheets(book: Any, stream: BiffStream) -> Iterator[Sheet]:
    struck = {index for index, font in enumerate(book.font_list) if font.struck_out}
    codes = {entry.format_key: entry.format_str for entry in book.format_list}
    styles = CellStyles(((xf.format_key, xf.font_index in struck) for xf in book.xf_list), codes, bool(book.datemode))
    worksheets = iter(book.sheets())
    if not stream.sheets:
        yield from (_fill(Sheet(source.name), source, styles, struck) for source in worksheets)
    for entry in stream.sheets:
        sheet = Sheet(entry.name, entry.hidden)
        if entry.kind == WORKSHEET:
            _fill(sheet, next(worksheets), styles, struck)
        elif entry.kind == MACRO_SHEET:
            sheet.cannot_read("the cells of a macro sheet")
        with sheet.reading("some text boxes or pictures"):
            stream.read_rest(entry, sheet)
        yield sheet
    yield from stream.linked_sheets()


def _fill(sheet: Sheet, source: Any, styles: CellStyles, struck_fonts: set[int]) -> Sheet:
    for index in range(source.nrows):
        row = index + 1
        for column, (kind, value) in enumerate(zip(source.row_types(index), source.row_values(index), strict=True), 1):
            if kind == xlrd.XL_CELL_ERROR:
                sheet.put(row, column, ERRORS.get(value, "#N/A"))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                sheet.put(row, column, BOOLEANS[bool(value)])
            elif struck_fonts and (changes := source.rich_text_runlist_map.get((index, column - 1))):
                starts = [(0, styles[source.cell_xf_index(index, column - 1)].struck)]
                starts += [(start, font in struck_fonts) for start, font in changes]
                spans = pairwise([*starts, (len(value), False)])
                sheet.put_runs((row, column), [(value[start:end], is_struck) for (start, is_struck), (end, _) in spans])
            elif value != "":
                put_value(sheet, row, column, value, styles[source.cell_xf_index(index, column - 1)])
    sheet.hidden_rows = {index + 1 for index, info in source.rowinfo_map.items() if info.hidden}
    sheet.hidden_columns = {index + 1 for index, info in source.colinfo_map.items() if info.hidden or not info.width}
    sheet.merged = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in source.merged_cells]
    for (row, column), note in sorted(source.cell_note_map.items()):
        sheet.comment((row + 1, column + 1), note.text, note.author)
    return sheet
