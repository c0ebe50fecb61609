"""PowerPoint 97-2003, read from its records: anydoc gives neither the slides' bounds nor their tables and pictures."""

import contextlib
import re
import struct
from collections.abc import Iterator
from datetime import datetime

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.office_art import GROUP, PICTURE_ENTRY, SHAPE, ArtRecord, Shape, record_at, records
from dd_agents.extraction.flow.compose import compose_slides
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Grid, Paragraph
from dd_agents.extraction.packages.ole_properties import ole_metadata
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Merge, Page

METHOD = "ppt"

# Record types, by their names in [MS-PPT] and [MS-ODRAW].
_DOCUMENT, _SLIDE, _SLIDE_ATOM, _SLIDE_PERSIST, _SLIDE_SHOW_INFO = 1000, 1006, 1007, 1011, 1017
_DRAWING_GROUP, _DRAWING, _PLACEHOLDER, _OUTLINE_TEXT_REF = 1035, 1036, 3011, 3998
_TEXT_HEADER, _TEXT_CHARS, _TEXT_BYTES, _CSTRING = 3999, 4000, 4008, 4026
_HEADERS_FOOTERS, _HEADERS_FOOTERS_ATOM, _SLIDE_LIST, _USER_EDIT = 4057, 4058, 4080, 4085
_PROG_TAGS, _BINARY_TAG_DATA, _COMMENT, _COMMENT_ATOM = 5000, 5003, 12000, 12001
_DG_CONTAINER, _CLIENT_TEXTBOX, _CHILD_ANCHOR, _CLIENT_DATA = 0xF002, 0xF00D, 0xF00F, 0xF011
_META_CHARACTERS = (4056, 4087, 4088, 4089, 4090, 4117)  # an asterisk that stands for a number, date or footer
_FORMER_PLACEHOLDER, _TABLE_PROPERTIES = 1056, 0x39F
_TITLE_TEXTS = (0, 6)
_FURNITURE_PLACEHOLDERS = (7, 8, 9, 10)
_FURNITURE_SWITCHES = {0: (0x05, "footer"), 1: (0x10, "header"), 2: (0x20, "footer")}
_ENCRYPTED = b"\xdf\xc4\xd1\xf3"

_Entry = tuple[int, list[Flow]]
"""Where a slide is saved, and the text of its placeholders, which is kept apart from it."""


def read(request: Request) -> Reading:
    with open_storage(request.path) as storage:
        user = storage.read("Current User")
        if user[12:16] == _ENCRYPTED:
            raise ReadError("the file needs a password", "password_required", True)
        deck = _Deck(storage.read("PowerPoint Document"), int.from_bytes(user[16:20], "little"))
        with contextlib.suppress(ReadError):  # each picture is then a gap
            deck.pictures = storage.read("Pictures")
        reading = compose_slides(list(deck.slides()), deck.marks)
        reading.metadata = ole_metadata(storage)
    return reading


class _Deck:
    def __init__(self, stream: bytes, last_edit: int) -> None:
        self.marks = AsideMarks()
        self.pictures = b""
        self._stream = stream
        self._offsets = dict(reversed(list(_saved_objects(stream, last_edit))))
        self._document = self._object(record_at(stream, last_edit).number(16))
        if self._document.kind != _DOCUMENT:
            raise ReadError("the file's structure is damaged")
        self._store = [
            each for group in self._document.children(_DRAWING_GROUP) for each in group.descendants(PICTURE_ENTRY)
        ]
        self._slides, self._masters, self._notes = map(self._entries, range(3))

    def slides(self) -> Iterator[tuple[Page, list[Aside]]]:
        for number, (_, entry) in enumerate(self._slides, 1):
            page = Page(number, "slide", METHOD)
            try:
                yield page, self._slide(page, entry)
            except ReadError:
                yield Page(number, "slide"), []

    def _object(self, id: int) -> ArtRecord:
        return record_at(self._stream, self._offsets.get(id, len(self._stream)))

    def _entries(self, instance: int) -> list[tuple[int, _Entry]]:
        """The slides, masters or notes pages in order, each with its id."""
        groups: list[tuple[ArtRecord, list[ArtRecord]]] = []
        for listing in self._document.children(_SLIDE_LIST):
            for record in listing.children() if listing.instance == instance else ():
                if record.kind == _SLIDE_PERSIST:
                    groups.append((record, []))
                elif groups:
                    groups[-1][1].append(record)
        return [(entry.number(12), (entry.number(), _texts(texts))) for entry, texts in groups]

    def _slide(self, page: Page, entry: _Entry) -> list[Aside]:
        slide = self._object(entry[0])
        atom = slide.child(_SLIDE_ATOM)
        if slide.kind != _SLIDE or atom is None:
            raise ReadError("the slide is damaged")
        page.hidden = any(info.number(10, 2) & 4 for info in slide.children(_SLIDE_SHOW_INFO))
        asides = [aside for shape in _shapes(slide) for aside in self._shape(shape, entry[1])]
        asides.sort(key=lambda aside: not any(isinstance(node, Paragraph) and node.heading for node in aside.flow))
        asides += _furniture(slide.child(_HEADERS_FOOTERS) or self._default_furniture(3), "")
        if atom.number(20, 2) & 1 and (master := dict(self._masters).get(atom.number(12))):
            fixed = [shape for shape in _shapes(self._object(master[0]), True) if _placeholder(shape) is None]
            text = [line for shape in fixed for line in _text(shape, [])]
            asides.append(Aside("furniture", "template", flow=text, repeats=True))
        if notes := dict(self._notes).get(atom.number(16)):
            page_of_notes = self._object(notes[0])
            inner = [aside for shape in _shapes(page_of_notes) for aside in self._shape(shape, notes[1])]
            asides.append(Aside("note", "speaker notes", flow=[Paragraph("".join(map(self.marks.at, inner)))]))
            asides += _furniture(page_of_notes.child(_HEADERS_FOOTERS) or self._default_furniture(4), "notes ")
        return asides + list(_comments(slide))

    def _default_furniture(self, instance: int) -> ArtRecord | None:
        return next((each for each in self._document.children(_HEADERS_FOOTERS) if each.instance == instance), None)

    def _shape(self, record: ArtRecord, outline: list[Flow]) -> Iterator[Aside]:
        members = list(record.children(SHAPE, GROUP)) if record.kind == GROUP else [record]
        if not members:
            return
        shape = Shape(members[0])
        aside = Aside("hidden" if shape.is_hidden else "body")
        if record.kind == SHAPE:
            if _placeholder(record) in _FURNITURE_PLACEHOLDERS:
                aside = Aside("furniture", "footer", repeats=True)
            drawn = "".join(map(self.marks.at, shape.graphics(self._store, self.pictures, self.marks)))
            aside.flow = [*_text(record, outline), Paragraph(drawn)]
        elif shape.values.get(_TABLE_PROPERTIES, 0) & 1:
            aside.flow = [_table(members[1:], outline)]
        else:
            inner = (each for member in members[1:] for each in self._shape(member, outline))
            aside.flow = [Paragraph(self.marks.at(each)) for each in inner]
        yield aside


def _saved_objects(stream: bytes, offset: int) -> Iterator[tuple[int, int]]:
    """Each object's id and offset, the latest save first."""
    seen = set()
    while offset not in seen:
        seen.add(offset)
        edit = record_at(stream, offset)
        if edit.kind != _USER_EDIT:
            raise ReadError("the file's structure is damaged, or older than PowerPoint 97")
        directory = record_at(stream, edit.number(12))
        numbers = (directory.number(start) for start in range(0, len(directory.body), 4))
        for head in numbers:
            first = head & 0xFFFFF
            yield from zip(range(first, first + (head >> 20)), numbers, strict=False)
        offset = edit.number(8) or offset


def _shapes(page: ArtRecord, flat: bool = False) -> Iterator[ArtRecord]:
    for drawing in page.children(_DRAWING):
        for container in drawing.children(_DG_CONTAINER):
            if flat:
                yield from container.descendants(SHAPE)
                continue
            for group in container.children(GROUP):
                yield from group.children(SHAPE, GROUP)
            yield from container.children(SHAPE)  # the background


def _placeholder(shape: ArtRecord) -> int | None:
    """Which kind of placeholder a shape is.

    PowerPoint 2007 and later save a footer as a plain box, with a note of what it was.
    """
    for data in shape.children(_CLIENT_DATA):
        for each in data.children(_PLACEHOLDER, _FORMER_PLACEHOLDER):
            return each.number(4 if each.kind == _PLACEHOLDER else 0, 1)
    return None


def _text(shape: ArtRecord, outline: list[Flow]) -> Flow:
    box = shape.child(_CLIENT_TEXTBOX)
    if box is None:
        return []
    if reference := box.child(_OUTLINE_TEXT_REF):
        return [line for text in outline[reference.number() : reference.number() + 1] for line in text]
    return [line for text in _texts(list(box.children())) for line in text]


def _texts(run: list[ArtRecord]) -> list[Flow]:
    found: list[tuple[bool, list[str]]] = []
    for record in run:
        if record.kind == _TEXT_HEADER:
            found.append((record.number() in _TITLE_TEXTS, []))
        elif found and record.kind in (_TEXT_CHARS, _TEXT_BYTES):
            found[-1][1].extend(str(record.body, "utf-16-le" if record.kind == _TEXT_CHARS else "latin-1", "replace"))
        elif found and record.kind in _META_CHARACTERS and found[-1][1][record.number() : record.number() + 1] == ["*"]:
            found[-1][1][record.number()] = ""
    return [
        [Paragraph(line.replace("\x0b", "\n"), 2 if is_title else 0) for line in "".join(characters).split("\r")]
        for is_title, characters in found
    ]


def _table(members: list[ArtRecord], outline: list[Flow]) -> Grid:
    """The grid of a table. A table is a group of rectangles, whose edges give the grid."""
    cells = []
    for member in members:
        if (anchor := member.child(_CHILD_ANCHOR)) and len(anchor.body) == 16:
            left, top, right, bottom = struct.unpack("<4i", anchor.body)
            if left < right and top < bottom:
                cells.append((left, top, right, bottom, _text(member, outline)))
    lefts, tops = sorted({cell[0] for cell in cells}), sorted({cell[1] for cell in cells})
    grid = Grid([[[] for _ in lefts] for _ in tops])
    for left, top, right, bottom, text in cells:
        row, column = tops.index(top), lefts.index(left)
        grid.rows[row][column] += text
        # Neighbours may overlap by a rounding error.
        height = sum(top <= each < bottom - (bottom - top) // 50 for each in tops)
        width = sum(left <= each < right - (right - left) // 50 for each in lefts)
        if height * width > 1:
            grid.merged.append(Merge(row, column, height, width))
    return grid


def _furniture(container: ArtRecord | None, prefix: str) -> Iterator[Aside]:
    atom = container and container.child(_HEADERS_FOOTERS_ATOM)
    for string in container.children(_CSTRING) if container and atom else ():
        switches, place = _FURNITURE_SWITCHES.get(string.instance, (-1, ""))
        if atom and atom.number(2, 2) & switches == switches:
            yield Aside("furniture", prefix + place, flow=[Paragraph(_string(string))], repeats=True)


def _comments(slide: ArtRecord) -> Iterator[Aside]:
    blobs = [blob for tags in slide.children(_PROG_TAGS) for blob in tags.descendants(_BINARY_TAG_DATA)]
    for blob in (blob for blob in blobs if _COMMENT.to_bytes(2, "little") in bytes(blob.body)):
        for comment in (each for each in records(blob.body) if each.kind == _COMMENT):
            strings = {each.instance: _string(each) for each in comment.children(_CSTRING)}
            lines: Flow = [Paragraph(line) for line in re.split(r"[\r\n]+", strings.get(1, ""))]
            yield Aside("comment", None, strings.get(0), _date(comment.child(_COMMENT_ATOM)), lines)


def _date(atom: ArtRecord | None) -> str | None:
    with contextlib.suppress(ValueError, struct.error):
        year, month, _, *rest = struct.unpack_from("<7H", atom.body if atom else b"", 4)
        return datetime(year, month, *rest).isoformat()
    return None


def _string(record: ArtRecord) -> str:
    return str(record.body, "utf-16-le", "replace")
