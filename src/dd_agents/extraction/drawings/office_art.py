"""OfficeArt, the records in which Office 97-2003 files keep shapes and pictures. PowerPoint's have the same form."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.metafile import bitmap_file
from dd_agents.extraction.drawings.pictures import inflate, picture
from dd_agents.extraction.flow.items import Aside, AsideMarks, Paragraph
from dd_agents.extraction.flow.unprinted import alt_text
from dd_agents.extraction.runs import WHITE, Colour, colour_from_bgr

GROUP, SHAPE, SHAPE_ID, PICTURE_ENTRY = 0xF003, 0xF004, 0xF00A, 0xF007
_PROPERTY_TABLES = (0xF00B, 0xF121, 0xF122)
_METAFILES, _DIB = (0xF01A, 0xF01B, 0xF01C), 0xF01F
_PICTURE, _FILL_TYPE, _FILL_PICTURE, _LETTERING, _SWITCHES = 0x104, 0x180, 0x186, 0xC0, 0x3BF
_DESCRIPTION, _NEWER_FORM = 0x381, 0x3A9
_STRETCHED_PICTURE = 3
_HIDDEN = 0x20002  # the switch, and the bit that says it is set
_FILL_COLOUR, _FILL_OPACITY, _FILL_SWITCHES = 0x181, 0x182, 0x1BF
_FILLED = 0x10
_OPAQUE = 0x10000
_FROM_SCHEME, _NOT_RGB = 0x08, 0x19  # in a colour's top byte
_HEADER = struct.Struct("<HHI")


class ArtRecord(NamedTuple):
    kind: int
    instance: int
    is_container: bool
    body: memoryview

    def children(self, *kinds: int) -> Iterator["ArtRecord"]:
        return (each for each in records(self.body) if not kinds or each.kind in kinds)

    def child(self, kind: int) -> "ArtRecord | None":
        return next(self.children(kind), None)

    def descendants(self, *kinds: int) -> Iterator["ArtRecord"]:
        for each in self.children():
            if each.kind in kinds:
                yield each
            if each.is_container:
                yield from each.descendants(*kinds)

    def number(self, offset: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.body[offset : offset + size], "little")


def records(data: bytes | memoryview) -> Iterator[ArtRecord]:
    view, position = memoryview(data), 0
    while position + _HEADER.size <= len(view):
        options, kind, size = _HEADER.unpack_from(view, position)
        position += _HEADER.size + size
        if position > len(view):
            raise ReadError("a record of the file is damaged")
        yield ArtRecord(kind, options >> 4, options & 15 == 15, view[position - size : position])


def record_at(data: bytes | memoryview, offset: int) -> ArtRecord:
    for record in records(memoryview(data)[offset:]):
        return record
    raise ReadError("a record of the file is missing")


def blip_data(record: ArtRecord, delayed: bytes = b"") -> bytes:
    """The image file in a picture record, or in an entry of the picture store, which may point into `delayed`."""
    if record.kind == PICTURE_ENTRY:
        inline = record.body[36 + record.number(33, 1) :]
        record = record_at(inline, 0) if inline else record_at(delayed, record.number(28))
    body = record.body[32 if record.instance & 1 else 16 :]  # one or two digests
    try:
        if record.kind in _METAFILES:
            return inflate(bytes(body[34:])) if bytes(body[32:33]) == b"\x00" else bytes(body[34:])
        return bitmap_file(bytes(body[1:])) if record.kind == _DIB else bytes(body[1:])
    except (zlib.error, struct.error) as error:
        raise ReadError("a picture is damaged") from error


class Shape:
    def __init__(self, record: ArtRecord) -> None:
        self.values: dict[int, int] = {}
        self._texts: dict[int, memoryview] = {}
        for table in record.children(*_PROPERTY_TABLES):
            position = 6 * table.instance
            for start in range(0, position, 6):
                id, number = table.number(start, 2), table.number(start + 2)
                self.values[id & 0x3FFF] = number
                if id & 0x8000:
                    self._texts[id & 0x3FFF] = table.body[position : position + number]
                    position += number
        self.is_hidden = self.values.get(_SWITCHES, 0) & _HIDDEN == _HIDDEN
        switches = self.values.get(_FILL_SWITCHES, 0)
        self.is_filled = bool(switches & _FILLED) if switches >> 16 & _FILLED else None  # None if it is inherited
        self.newer_form = bytes(self._texts.get(_NEWER_FORM, b""))  # a package, as Office 2007 would save the shape
        self.has_picture = _PICTURE in self.values

    def fill(self, scheme: Sequence[Colour] = ()) -> Colour | None:
        """The one colour that it is filled with, if it is filled. None for a gradient, a picture or a clear fill."""
        if self.values.get(_FILL_TYPE) or self.values.get(_FILL_OPACITY, _OPAQUE) < _OPAQUE:
            return None
        colour = self.values.get(_FILL_COLOUR, WHITE)
        if colour >> 24 == _FROM_SCHEME:
            return scheme[colour & 0xFF] if colour & 0xFF < len(scheme) else None
        return None if colour >> 24 & _NOT_RGB else colour_from_bgr(colour)

    def graphics(self, store: list[ArtRecord], delayed: bytes, marks: AsideMarks) -> Iterator[Aside]:
        """Its picture, its alternative text, and its WordArt, which is also how a watermark is saved."""
        if _LETTERING in self._texts:
            yield Aside(flow=[Paragraph(self._text(_LETTERING))])
        is_stretched = self.values.get(_FILL_TYPE) == _STRETCHED_PICTURE
        if index := self.values.get(_PICTURE) or (is_stretched and self.values.get(_FILL_PICTURE)):
            try:
                yield picture(blip_data(store[index - 1], delayed), marks)
            except (ReadError, IndexError):
                yield Aside(unread="a picture")
        yield from self.alt_text()

    def alt_text(self) -> list[Aside]:
        return alt_text(self._text(_DESCRIPTION))

    def _text(self, id: int) -> str:
        return str(self._texts.get(id, b""), "utf-16-le", "replace")
