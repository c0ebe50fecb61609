"""The structures of a Word 97-2003 file, as [MS-DOC] describes them. Positions count UTF-16 units of its text."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.ole_storage import Storage
from dd_agents.extraction.packages.ole_writer import write_storage

Properties = dict[int, bytes]

STORIES = ("main", "footnote", "header", "macro", "comment", "endnote", "text box", "header text box")
STYLE = 0x4600  # a paragraph's style, filed among its properties

_FIB_TABLE, _FIB_LENGTHS = 0x9A, 0x4C
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_COMPRESSED = 0x40000000
_PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_TABLE_DEFINITION = 0xD608


class TablePart(IntEnum):
    """Indexes into the file's table of contents."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    COMMENT_RANGE_TAGS = 37
    SHAPES = 40
    HEADER_SHAPES = 41
    COMMENT_RANGE_STARTS = 42
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    REVISION_AUTHORS = 51
    TEXT_BOXES = 56
    HEADER_TEXT_BOXES = 58
    LISTS = 73
    LIST_INSTANCES = 74
    COMMENT_DATES = 112


class TextPiece(NamedTuple):
    start: int
    end: int
    offset: int  # in the main stream
    width: int  # bytes for each character
    modifier: int = 0


def number(data: bytes, offset: int = 0, size: int = 2) -> int:
    return int.from_bytes(data[offset : offset + size], "little")


class DocFile:
    def __init__(self, storage: Storage) -> None:
        self.main = storage.read("WordDocument")
        if number(self.main) != 0xA5EC or number(self.main, 2) < 0xC0:
            raise ReadError("the file is damaged, or older than Word 97", "unsupported_format")
        if number(self.main, 0x0A) & _ENCRYPTED:
            raise ReadError("the file needs a password", "password_required", True)
        self._table_name = "1Table" if number(self.main, 0x0A) & _SECOND_TABLE else "0Table"
        self.table, self.data = storage.read(self._table_name), storage.read("Data")
        self._modifiers, self._pieces = self._read_pieces()
        self._starts = [piece.start for piece in self._pieces]
        self.text = "".join(map(self._decode, self._pieces))
        ends = list(accumulate(struct.unpack_from("<8I", self.main, _FIB_LENGTHS)))
        if ends[-1] > len(self.text):
            raise ReadError("the file ends early", "truncated")
        self.stories = dict(zip(STORIES, zip([0, *ends], ends, strict=False), strict=True))

    def locate(self, part: TablePart) -> tuple[int, int]:
        if part >= number(self.main, _FIB_TABLE - 2):
            return 0, 0
        start, size = struct.unpack_from("<II", self.main, _FIB_TABLE + 8 * part)
        return start, start + size

    def part(self, part: TablePart) -> bytes:
        return self.table[slice(*self.locate(part))]

    def positions(self, part: TablePart, size: int = 0) -> list[tuple[int, int, bytes]]:
        """A table of ranges, each with `size` bytes about it."""
        return _ranges(self.part(part), size)

    def strings(self, part: TablePart) -> Iterator[tuple[str, bytes]]:
        """A table of strings, each with the bytes that follow it."""
        data, position = self.part(part), 6
        for _ in range(number(data, 2)):
            text, position = counted_string(data, position)
            end = position + number(data, 4)
            yield text, data[position:end]
            position = end

    def font(self, reference: bytes | None) -> str:
        return "".join(self._fonts[number(reference) :][:1]) if reference else ""

    @cached_property
    def _fonts(self) -> list[str]:
        data, position, names = self.part(TablePart.FONTS), 4, []
        while position < len(data):
            end = position + 1 + data[position]
            names.append(data[position + 40 : end].decode("utf-16-le", "replace").partition("\x00")[0])
            position = end
        return names

    def sections(self) -> Iterator[tuple[int, Properties]]:
        """Where each section ends, and its properties."""
        for _, end, entry in self.positions(TablePart.SECTIONS, 12):
            start = number(entry, 2, 4) + 2
            yield end, properties(self.main[start : start + number(self.main, start - 2)])

    def character_runs(self) -> Iterator[tuple[int, int, Properties]]:
        for page, index, start, end in self._formatted(TablePart.CHARACTER_PAGES):
            offset = 2 * page[4 * page[-1] + 4 + index]
            yield start, end, properties(page[offset + 1 : offset + 1 + page[offset]]) if offset else {}

    def paragraph_ends(self) -> Iterator[tuple[int, Properties]]:
        """The position and properties of each paragraph mark, in order."""
        for page, index, start, end in self._formatted(TablePart.PARAGRAPH_PAGES):
            offset = 2 * page[4 * page[-1] + 4 + 13 * index]
            size, offset = (2 * page[offset] - 1, offset + 1) if page[offset] else (2 * page[offset + 1], offset + 2)
            data = page[offset : offset + size] if offset > 2 else b""
            found = {STYLE: data[:2], **properties(data[2:])}
            yield from ((start + mark.start(), found) for mark in re.finditer("[\r\x07\x0c]", self.text[start:end]))

    def rewritten(self, content: list[str | tuple[int, int]]) -> bytes:
        """A file whose body is these new texts and ranges of the old, which keep their formatting."""
        main, pieces = bytearray(self.main + bytes(len(self.main) % 2)), []
        for item in content:
            if isinstance(item, str):
                encoded = item.encode("utf-16-le", "replace")
                pieces.append(TextPiece(0, len(encoded) // 2, len(main), 2))
                main += encoded
            else:
                pieces += self._within(*item)
        pieces = [piece for piece in pieces if piece.end > piece.start]
        bounds = list(accumulate((piece.end - piece.start for piece in pieces), initial=0))
        listing = struct.pack(f"<{len(bounds)}I", *bounds) + b"".join(
            struct.pack("<HIH", 0, each.offset if each.width == 2 else 2 * each.offset | _COMPRESSED, each.modifier)
            for each in pieces
        )
        listing = self._modifiers + struct.pack("<BI", 2, len(listing)) + listing
        struct.pack_into("<8I", main, _FIB_LENGTHS, bounds[-1], *[0] * 7)
        struct.pack_into("<II", main, _FIB_TABLE + 8 * TablePart.PIECES, len(self.table), len(listing))
        # The new texts stand for these.
        for part in (TablePart.FOOTNOTE_MARKS, TablePart.ENDNOTE_MARKS, TablePart.LIST_INSTANCES):
            struct.pack_into("<II", main, _FIB_TABLE + 8 * part, 0, 0)
        return write_storage({"WordDocument": bytes(main), self._table_name: self.table + listing, "Data": self.data})

    def _read_pieces(self) -> tuple[bytes, list[TextPiece]]:
        data, position = self.part(TablePart.PIECES), 0
        while data[position : position + 1] == b"\x01":
            position += 3 + number(data, position + 1)
        pieces, total = [], 0
        for start, end, entry in _ranges(data[position + 5 : position + 5 + number(data, position + 1, 4)], 8):
            offset = number(entry, 2, 4)
            offset, width = ((offset - _COMPRESSED) // 2, 1) if offset & _COMPRESSED else (offset, 2)
            if start != total or not start <= end <= len(self.main) or offset + (end - start) * width > len(self.main):
                raise ReadError("the file's text is damaged or cut off")
            pieces.append(TextPiece(start, end, offset, width, number(entry, 6)))
            total = end
        return data[:position], pieces

    def _decode(self, piece: TextPiece) -> str:
        raw = self.main[piece.offset : piece.offset + (piece.end - piece.start) * piece.width]
        if piece.width == 1:
            return raw.decode("cp1252", "replace")
        return re.sub("[^\x00-\uffff]", "??", raw.decode("utf-16-le", "surrogatepass"))  # keeps the positions true

    def _within(self, start: int, end: int) -> Iterator[TextPiece]:
        for index in range(max(bisect_right(self._starts, start) - 1, 0), bisect_right(self._starts, end)):
            piece = self._pieces[index]
            first = max(start, piece.start)
            offset = piece.offset + (first - piece.start) * piece.width
            yield TextPiece(first, min(end, piece.end), offset, piece.width, piece.modifier)

    def _formatted(self, part: TablePart) -> Iterator[tuple[bytes, int, int, int]]:
        """Each stretch of one formatting, in order: its page, its index there, and its positions.

        Formatting goes by offsets in the stream, and not by positions.
        """
        runs = []
        for _, _, entry in self.positions(part, 4):
            first = (number(entry, 0, 4) & 0x3FFFFF) * _PAGE
            page = self.main[first : first + _PAGE]
            bounds = struct.unpack_from(f"<{page[-1] + 1}I", page)
            runs += [(bounds[index], bounds[index + 1], index, page) for index in range(page[-1])]
        runs.sort()
        ends = [run[1] for run in runs]
        for piece in self._pieces:
            last = piece.offset + (piece.end - piece.start) * piece.width
            for found in range(bisect_right(ends, piece.offset), len(runs)):
                low, high, index, page = runs[found]
                if low >= last:
                    break
                start = piece.start + (max(low, piece.offset) - piece.offset) // piece.width
                yield page, index, start, piece.start + (min(high, last) - piece.offset) // piece.width


def counted_string(data: bytes, position: int) -> tuple[str, int]:
    """A string that starts with its length, and the position after it."""
    end = position + 2 + 2 * number(data, position)
    return data[position + 2 : end].decode("utf-16-le", "replace"), end


@lru_cache(maxsize=4096)
def properties(data: bytes) -> Properties:
    found, position = {}, 0
    while position + 2 < len(data):
        code = number(data, position)
        size, position = _OPERAND_SIZES[code >> 13], position + 2
        if not size:
            size = 1 + (number(data, position) if code == _TABLE_DEFINITION else data[position])
        found[code] = data[position : position + size]
        position += size
    return found


def _ranges(data: bytes, size: int) -> list[tuple[int, int, bytes]]:
    if (count := (len(data) - 4) // (4 + size)) <= 0:
        return []
    bounds, entries = struct.unpack_from(f"<{count + 1}I", data), data[4 * count + 4 :]
    return [(bounds[index], bounds[index + 1], entries[size * index : size * (index + 1)]) for index in range(count)]
