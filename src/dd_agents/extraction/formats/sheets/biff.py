"""What xlrd passes over in an xls stream: print headers, text boxes, controls, pictures, chart titles and linked data.

Records are laid out as in [MS-XLS].
"""

import struct
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from dd_agents.extraction.drawings import office_art
from dd_agents.extraction.flow.items import Aside, AsideMarks, Paragraph
from dd_agents.extraction.formats.sheets.display import (
    BOOLEANS,
    PLAIN,
    UNKNOWN_FORMULA,
    Runs,
    put_print_text,
    show_runs,
    split_runs,
)
from dd_agents.extraction.formats.sheets.drawings import put_asides, put_picture
from dd_agents.extraction.formats.sheets.formulas.tokens import HYPERLINK_CALL, Decompiler
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet, ShownCell, address, link_of
from dd_agents.extraction.formats.sheets.xlsx_caches import linked_sheet
from dd_agents.extraction.number_format.digits import general
from dd_agents.extraction.runs import Look, run_text
from dd_agents.model import Block

_FORMULA, _EOF, _HEADER, _FOOTER, _CONTINUE, _OBJECT, _SHEET = 0x06, 0x0A, 0x14, 0x15, 0x3C, 0x5D, 0x85
_DRAWING_GROUP, _DRAWING, _TEXT, _CALCULATED, _BOF, _MORE_HEADERS = 0xEB, 0xEC, 0x1B6, 0x1C1, 0x809, 0x89C
_OLD_PICTURE, _CHART_TEXT = 0x7F, 0x100D
_PIVOT_KIND, _PIVOT_RANGE, _LINKED_BOOK, _LINKED_SHEET, _LINKED_CELLS = 0xE3, 0x51, 0x1AE, 0x59, 0x5A
_BACKGROUND, _VALIDATION, _CHANGED_CELL, _PRINT_PICTURE = 0xE9, 0x1BE, 0x13B, 0x866
_CHART, _TEXT_BOX, _TICK_BOX, _OPTION_BUTTON, _DROP_DOWN, _NOTE = 5, 6, 0x0B, 0x0C, 0x14, 0x19
_PRINT_PICTURE_HEAD = 14  # bytes before each part of the drawing
_EMBEDDED, _TICKED = 0x09, 0x12  # fields of an object
_ANCHOR, _CLIENT_DATA = 0xF010, 0xF011
WORKSHEET, MACRO_SHEET, _MODULE = 0, 1, 6
# What programs that cannot calculate save as a formula's result: 0, or an empty string.
_PLACEHOLDERS = (bytes(8), b"\x03\0\0\0\0\0\xff\xff")
_PLAIN_CELLS = frozenset((0xBD, 0xBE, 0xFD, 0x201, 0x203, 0x204, 0x205, 0x208, 0x27E))

_Record = tuple[int, bytes, list[bytes], int]
"""Its kind, body, continuations and depth, which is 2 in a chart on the sheet."""


class SheetEntry(NamedTuple):
    name: str
    hidden: bool
    kind: int
    offset: int


@dataclass
class _DrawingObject:
    kind: int
    fields: dict[int, bytes]
    runs: Runs = field(default_factory=list)


class BiffStream:
    def __init__(self, data: bytes, encoding: str | None) -> None:
        """Before Excel 97 the strings are in `encoding`."""
        self._data = data
        self._encoding = encoding
        self._kept: tuple[SheetEntry | None, list[_Record]] = None, []
        self._globals = list(self._records(0)) if data[:2] == struct.pack("<H", _BOF) else []
        self.sheets = [
            SheetEntry(self._string(body, 7, body[6]), bool(body[4] & 3), body[5], _integer(body[:4]))
            for kind, body, _, _ in self._globals
            if kind == _SHEET and body[5] != _MODULE
        ]

    def records_of(self, entry: SheetEntry, kinds: Container[int]) -> Iterator[tuple[int, bytes]]:
        return ((kind, body) for kind, body, _, depth in self._sheet_records(entry) if kind in kinds and depth == 1)

    def _sheet_records(self, entry: SheetEntry) -> Iterator[_Record]:
        """Without the cells that xlrd has read. The last sheet's are kept, since it takes long to walk past those."""
        if self._kept[0] != entry:
            kept = []
            for record in self._records(entry.offset):
                if record[0] not in _PLAIN_CELLS:
                    kept.append(record)
                    yield record
            self._kept = entry, kept
        else:
            yield from self._kept[1]

    def read_rest(self, entry: SheetEntry, sheet: Sheet, decompiler: Decompiler, fonts: Mapping[int, Look]) -> None:
        formulas: list[bytes] = []
        objects: list[_DrawingObject] = []
        drawing = bytearray()  # one tree of shapes, which the objects and their texts interrupt
        print_shapes = bytearray()
        chart_texts: dict[str, None] = {}
        for kind, body, more, depth in self._sheet_records(entry):
            if kind == _FORMULA:
                formulas.append(body)
                if HYPERLINK_CALL in body[22:] and not self._encoding:
                    sheet.put_link(_cell(body), link_of(decompiler.text(body[22:][: _integer(body[20:22])])))
            elif kind in (_HEADER, _FOOTER) and body and depth == 1:
                width = 1 if self._encoding else 2
                text = self._string(body, width, _integer(body[:width]))
                put_print_text(sheet, "header" if kind == _HEADER else "footer", text)
            elif kind == _MORE_HEADERS and len(body) > 38:
                self._read_more_headers(body, sheet)
            elif kind == _VALIDATION and not self._encoding:
                _read_prompt(body, sheet)
            elif kind == _BACKGROUND:
                put_picture(sheet, _old_picture(body + b"".join(more)), None, "furniture")
            elif kind == _PRINT_PICTURE:
                print_shapes += body[_PRINT_PICTURE_HEAD:] + b"".join(more)
            elif kind == _CHART_TEXT:
                chart_texts[self._string(body, 3, body[2])] = None
            elif kind == _OBJECT and self._encoding:
                if _integer(body[4:6]) == _TEXT_BOX:
                    sheet.cannot_read("a text box")
            elif kind == _OLD_PICTURE:
                put_picture(sheet, _old_picture(body + b"".join(more)), None)
            elif depth > 1:
                if kind == _TEXT:
                    chart_texts[_plain(_text(body, more, fonts)[0])] = None
            elif kind == _DRAWING:
                drawing += body + b"".join(more)
            elif kind == _OBJECT:
                objects.append(_DrawingObject(_integer(body[4:6]), dict(_fields(body))))
                drawing += b"".join(more)
            elif kind == _TEXT and objects:
                objects[-1].runs, rest = _text(body, more, fonts)
                drawing += rest
        if not self._was_calculated and all(body[6:14] in _PLACEHOLDERS for body in formulas):
            for body in formulas:
                sheet.without_result.append(_cell(body))
                sheet.put_shown(_cell(body), ShownCell(UNKNOWN_FORMULA, None, []))
        self._read_objects(objects, bytes(drawing), sheet)
        sheet.blocks += [Block(text, place="chart") for text in map(str.strip, chart_texts) if text]
        for record in _whole(bytes(print_shapes)).descendants(office_art.SHAPE):
            marks = AsideMarks()
            drawn = office_art.Shape(record).graphics(self._print_pictures, b"", marks)
            put_asides(sheet, [Aside("furniture", flow=[Paragraph("".join(map(marks.at, drawn)))])], marks, None)

    def has_pivot_without_source(self) -> bool:
        """Whether a pivot table was made from a database, another workbook or a sheet that is gone."""
        names = {entry.name for entry in self.sheets}
        for kind, body, _, _ in () if self._encoding else self._globals:
            if kind == _PIVOT_KIND and _integer(body) == 2:
                return True
            if kind == _PIVOT_RANGE and self._string(body, 8, _integer(body[6:8]))[1:] not in names:
                return True
        return False

    def linked_sheets(self) -> Iterator[Sheet]:
        """The values that were last fetched from other workbooks."""
        names: list[str] = []
        sheets: list[Sheet] = []
        for kind, body, more, _ in () if self._encoding else self._globals:
            if kind == _LINKED_BOOK:
                names = [text for text, _ in _strings(body + b"".join(more), 2)]
            elif kind == _LINKED_SHEET and names:
                sheets.append(linked_sheet(names[0], "".join(names[1 + _integer(body[2:4]) :][:1])))
            elif kind == _LINKED_CELLS and sheets:
                with sheets[-1].reading("the values of a linked workbook"):
                    _read_linked_cells(body + b"".join(more), sheets[-1])
        return (sheet for sheet in sheets if sheet.rows or sheet.faults)

    def _read_objects(self, objects: list[_DrawingObject], drawing: bytes, sheet: Sheet) -> None:
        """Put a sheet's text boxes, controls and pictures into it.

        The shapes that have client data are the objects, in the same order.
        """
        shapes: list[office_art.ArtRecord] = []
        if any(each.kind not in (_CHART, _NOTE, _DROP_DOWN) for each in objects):
            with sheet.reading("the pictures"):
                shapes = [shape for shape in _whole(drawing).descendants(office_art.SHAPE) if shape.child(_CLIENT_DATA)]
        for each, record in zip_longest(objects, shapes[: len(objects)]):
            anchor = record.child(_ANCHOR) if record else None
            cell = (anchor.number(6, 2) + 1, anchor.number(2, 2) + 1) if anchor else None
            if each.kind in (_TICK_BOX, _OPTION_BUTTON):
                sheet.put_control(cell, _plain(each.runs), any(each.fields.get(_TICKED, b"")[:2]))
            elif each.kind != _NOTE and _EMBEDDED not in each.fields:  # an embedded file's picture is its preview
                marks, shape = AsideMarks(), office_art.Shape(record) if record else None
                shown = show_runs((text, look or PLAIN) for text, look in each.runs)
                sheet.put_text_box(cell, shown, "hidden" if shape and shape.is_hidden else "body")
                put_asides(sheet, shape.graphics(self._pictures, b"", marks) if shape else (), marks, cell)

    @cached_property
    def _pictures(self) -> list[office_art.ArtRecord]:
        return self._picture_store(_DRAWING_GROUP, 0)

    @cached_property
    def _print_pictures(self) -> list[office_art.ArtRecord]:
        return self._picture_store(_PRINT_PICTURE, _PRINT_PICTURE_HEAD)

    def _picture_store(self, holder: int, head: int) -> list[office_art.ArtRecord]:
        pieces = (each for kind, body, more, _ in self._globals if kind == holder for each in (body[head:], *more))
        return list(_whole(b"".join(pieces)).descendants(office_art.PICTURE_ENTRY))

    @property
    def _was_calculated(self) -> bool:
        """Whether the formulas' results are real. Since Excel 2000, the program that calculated a workbook signs it."""
        return bool(self._encoding) or any(kind == _CALCULATED for kind, *_ in self._globals)

    def _records(self, position: int) -> Iterator[_Record]:
        """The records of one sheet."""
        data, depth = self._data, 0
        while True:
            kind, size = struct.unpack_from("<HH", data, position)
            body, more = data[position + 4 : position + 4 + size], []
            position += 4 + size
            if kind == _BOF:
                depth += 1
            elif kind == _EOF:
                depth -= 1
            if depth <= 0:
                return
            while _integer(data[position : position + 2]) == _CONTINUE:
                size = _integer(data[position + 2 : position + 4])
                more.append(data[position + 4 : position + 4 + size])
                position += 4 + size
            yield kind, body, more, depth

    def _string(self, body: bytes, offset: int, length: int) -> str:
        if self._encoding:
            return body[offset : offset + length].decode(self._encoding, "replace")
        return _characters(body[offset:])[:length]

    def _read_more_headers(self, body: bytes, sheet: Sheet) -> None:
        """Read the print headers and footers of even pages and of the first."""
        offset = 38
        for place, length in zip(("header", "footer") * 2, struct.unpack_from("<4H", body, 30), strict=True):
            if length:
                put_print_text(sheet, place, self._string(body, offset + 2, length))
                offset += 3 + length * (1 + (body[offset + 2] & 1))


def has_changes(log: bytes) -> bool:
    """Whether a revision log records any change. A shared workbook has a log even if no cell was ever changed."""
    return any(kind == _CHANGED_CELL for kind, _ in _fields(log))


def _read_linked_cells(body: bytes, sheet: Sheet) -> None:
    position = 4
    for column in range(body[1] + 1, body[0] + 2):
        kind, text, end = body[position], "", position + 9
        if kind == 1:
            text = general(struct.unpack_from("<d", body, position + 1)[0])
        elif kind == 2:
            text, end = next(_strings(body, position + 1), ("", end))
        elif kind == 4:
            text = BOOLEANS[body[position + 1] != 0]
        sheet.put(_integer(body[2:4]) + 1, column, text)
        position = end


def _read_prompt(body: bytes, sheet: Sheet) -> None:
    """The note that pops up when the cell is selected. Two formulas stand between it and its cells."""
    (title, _), _, (prompt, _), (_, position) = islice(_strings(body, 4), 4)
    for _ in range(2):
        position += 4 + _integer(body[position : position + 2])
    if text := f"{title}\n{prompt}".replace("\0", "").strip():
        row, _, column = struct.unpack_from("<3H", body, position + 2)
        sheet.blocks.append(Block(text, layer="note", place=address(row + 1, column + 1)))


def _strings(body: bytes, position: int) -> Iterator[tuple[str, int]]:
    """Strings that follow one another, each with the position after it."""
    while position + 2 < len(body):
        start = position + 2
        position = start + 1 + _integer(body[position:start]) * (1 + (body[start] & 1))
        yield _characters(body[start:position]), position


def _cell(body: bytes) -> RowColumn:
    return _integer(body[:2]) + 1, _integer(body[2:4]) + 1


def _integer(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _characters(data: bytes) -> str:
    """A byte that says how wide they are, then the characters."""
    return data[1:].decode("utf-16-le" if data and data[0] & 1 else "latin-1", "replace")


def _text(body: bytes, more: list[bytes], fonts: Mapping[int, Look]) -> tuple[Runs, bytes]:
    """A shape's text, and what follows its characters and their formatting."""
    length, formatting = struct.unpack_from("<HH", body, 10)
    text, pieces = "", iter(more)
    while len(text.encode("utf-16-le")) < 2 * length and (piece := next(pieces, None)):
        text += _characters(piece)
    rest = b"".join(pieces)
    starts = (struct.unpack_from("<HH", rest, offset) for offset in range(0, min(formatting, len(rest)) - 7, 8))
    return split_runs(text, starts, fonts), rest[formatting:]


def _plain(runs: Runs) -> str:
    return "".join(run_text(text, look or PLAIN) for text, look in runs).strip()


def _fields(description: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(description):
        kind, size = struct.unpack_from("<HH", description, position)
        yield kind, description[position + 4 : position + 4 + size]
        position += 4 + size


def _old_picture(data: bytes) -> bytes:
    """Before Excel 97: a 24-bit bitmap without its file header, or a metafile after its size."""
    return b"BM" + struct.pack("<III", len(data) + 6, 0, 26) + data[8:] if data[0] == 9 else data[16:]


def _whole(data: bytes) -> office_art.ArtRecord:
    return office_art.ArtRecord(0, 0, True, memoryview(data))
