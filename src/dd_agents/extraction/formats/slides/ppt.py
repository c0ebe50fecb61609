"""PowerPoint 97-2003, read from its records: anydoc gives neither the slides' bounds nor their tables and pictures."""

import contextlib
import re
import struct
from collections.abc import Callable, Iterator
from datetime import datetime

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.office_art import GROUP, PICTURE_ENTRY, SHAPE, ArtRecord, Shape, record_at
from dd_agents.extraction.flow.compose import compose_slides
from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Grid, Paragraph
from dd_agents.extraction.formats.slides.ppt_looks import DeckLooks, SlideLooks
from dd_agents.extraction.formats.slides.ppt_text import TextBody, auto_numbers, newer_records, text_bodies
from dd_agents.extraction.packages.ole_properties import ole_metadata
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Merge, Page

METHOD = "ppt"

# Record types, by their names in [MS-PPT] and [MS-ODRAW].
_DOCUMENT, _SLIDE, _SLIDE_ATOM, _SLIDE_PERSIST, _SLIDE_SHOW_INFO = 1000, 1006, 1007, 1011, 1017
_DRAWING_GROUP, _DRAWING, _PLACEHOLDER, _OUTLINE_TEXT_REF = 1035, 1036, 3011, 3998
_NEWER_STYLES, _OUTLINE_STYLES, _OUTLINE_HEADER, _CSTRING = 4012, 4014, 4015, 4026
_HEADERS_FOOTERS, _HEADERS_FOOTERS_ATOM, _SLIDE_LIST, _USER_EDIT = 4057, 4058, 4080, 4085
_COMMENT, _COMMENT_ATOM = 12000, 12001
_DG_CONTAINER, _CLIENT_TEXTBOX, _CHILD_ANCHOR, _CLIENT_DATA = 0xF002, 0xF00D, 0xF00F, 0xF011
_FORMER_PLACEHOLDER, _TABLE_PROPERTIES = 1056, 0x39F
_MASTER_SHAPES, _MASTER_SCHEME, _MASTER_BACKGROUND = 1, 2, 4
_FURNITURE_PLACEHOLDERS = (7, 8, 9, 10)
_FURNITURE_SWITCHES = {0: (0x05, "footer"), 1: (0x10, "header"), 2: (0x20, "footer")}
_ENCRYPTED = b"\xdf\xc4\xd1\xf3"

_Entry = tuple[int, list[TextBody]]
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
        self._looks = DeckLooks(self._document, self.marks)
        self._number_outlines()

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
        return [(entry.number(12), (entry.number(), text_bodies(texts))) for entry, texts in groups]

    def _number_outlines(self) -> None:
        """Give the placeholders their automatic numbers, which are kept apart for the whole file."""
        slides = dict(self._slides)
        for container in newer_records(self._document, _OUTLINE_STYLES):
            for header, styles in zip(
                container.children(_OUTLINE_HEADER), container.children(_NEWER_STYLES), strict=False
            ):
                for body in slides.get(header.number(), (0, []))[1][header.instance : header.instance + 1]:
                    body.numbers = auto_numbers(styles)

    def _slide(self, page: Page, entry: _Entry) -> list[Aside]:
        slide = self._object(entry[0])
        atom = slide.child(_SLIDE_ATOM)
        if slide.kind != _SLIDE or atom is None:
            raise ReadError("the slide is damaged")
        page.hidden = any(info.number(10, 2) & 4 for info in slide.children(_SLIDE_SHOW_INFO))
        follows, master = atom.number(20, 2), self._master(atom)
        # A title master has no text styles but those of the master behind it.
        styled = (master and self._master(master.child(_SLIDE_ATOM))) or master
        looks = SlideLooks(self._looks, styled, master if follows & _MASTER_SCHEME else slide)
        shown = master if follows & _MASTER_SHAPES else None
        fixed = [shape for shape in _shapes(shown) if _placeholder(shape) is None] if shown else []
        looks.paint(_background(master if master and follows & _MASTER_BACKGROUND else slide), _shapes(slide) + fixed)
        shapes = filter(None, [*_shapes(slide), _background(slide)])
        asides = [aside for shape in shapes for aside in self._shape(shape, entry[1], looks)]
        asides.sort(key=lambda aside: not any(isinstance(node, Paragraph) and node.heading for node in aside.flow))
        asides += _furniture(slide.child(_HEADERS_FOOTERS) or self._default_furniture(3), "")
        members = [each for shape in fixed for each in (shape.descendants(SHAPE) if shape.kind == GROUP else [shape])]
        text = [line for shape in members for line in self._text(shape, [], looks)]
        asides.append(Aside("furniture", "template", flow=text, repeats=True))
        if notes := dict(self._notes).get(atom.number(16)):
            page_of_notes, plain = self._object(notes[0]), SlideLooks(self._looks, None)
            inner = [aside for shape in _shapes(page_of_notes) for aside in self._shape(shape, notes[1], plain)]
            asides.append(Aside("note", "speaker notes", flow=[Paragraph("".join(map(self.marks.at, inner)))]))
            asides += _furniture(page_of_notes.child(_HEADERS_FOOTERS) or self._default_furniture(4), "notes ")
        return asides + list(_comments(slide))

    def _master(self, atom: ArtRecord | None) -> ArtRecord | None:
        entry = atom and dict(self._masters).get(atom.number(12))
        return self._object(entry[0]) if entry else None

    def _default_furniture(self, instance: int) -> ArtRecord | None:
        return next((each for each in self._document.children(_HEADERS_FOOTERS) if each.instance == instance), None)

    def _shape(self, record: ArtRecord, outline: list[TextBody], looks: SlideLooks) -> Iterator[Aside]:
        members = list(record.children(SHAPE, GROUP)) if record.kind == GROUP else [record]
        if not members:
            return
        shape = Shape(members[0])
        aside = Aside("hidden" if shape.is_hidden else "body")
        if record.kind == SHAPE:
            if _placeholder(record) in _FURNITURE_PLACEHOLDERS:
                aside = Aside("furniture", "footer", repeats=True)
            drawn = "".join(map(self.marks.at, shape.graphics(self._store, self.pictures, self.marks)))
            aside.flow = [*self._text(record, outline, looks), Paragraph(drawn)]
        elif shape.values.get(_TABLE_PROPERTIES, 0) & 1:
            aside.flow = [_table(members[1:], lambda cell: self._text(cell, outline, looks))]
        else:
            inner = (each for member in members[1:] for each in self._shape(member, outline, looks))
            aside.flow = [Paragraph(self.marks.at(each)) for each in inner]
        yield aside

    def _text(self, shape: ArtRecord, outline: list[TextBody], looks: SlideLooks) -> Flow:
        box = shape.child(_CLIENT_TEXTBOX)
        if box is None:
            return []
        reference = box.child(_OUTLINE_TEXT_REF)
        flow: Flow = []
        for body in outline[reference.number() :][:1] if reference else text_bodies(box.children()):
            for styles in newer_records(shape, _NEWER_STYLES):
                body.numbers = auto_numbers(styles)
            if not body.strike(Shape(shape).newer_form):
                flow.append(Paragraph(self.marks.unread("which words are struck through")))
            flow += looks.flow(body, shape)
        return flow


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


def _shapes(page: ArtRecord) -> list[ArtRecord]:
    groups = [group for drawing in _drawings(page) for group in drawing.children(GROUP)]
    return [shape for group in groups for shape in list(group.children(SHAPE, GROUP))[1:]]  # the first is the group


def _background(page: ArtRecord) -> ArtRecord | None:
    return next((shape for drawing in _drawings(page) for shape in drawing.children(SHAPE)), None)


def _drawings(page: ArtRecord) -> Iterator[ArtRecord]:
    return (container for drawing in page.children(_DRAWING) for container in drawing.children(_DG_CONTAINER))


def _placeholder(shape: ArtRecord) -> int | None:
    """Which kind of placeholder a shape is.

    PowerPoint 2007 and later save a footer as a plain box, with a note of what it was.
    """
    for data in shape.children(_CLIENT_DATA):
        for each in data.children(_PLACEHOLDER, _FORMER_PLACEHOLDER):
            return each.number(4 if each.kind == _PLACEHOLDER else 0, 1)
    return None


def _table(members: list[ArtRecord], text_of: Callable[[ArtRecord], Flow]) -> Grid:
    """The grid of a table. A table is a group of rectangles, whose edges give the grid."""
    cells = []
    for member in members:
        if (anchor := member.child(_CHILD_ANCHOR)) and len(anchor.body) == 16:
            left, top, right, bottom = struct.unpack("<4i", anchor.body)
            if left < right and top < bottom:
                cells.append((left, top, right, bottom, text_of(member)))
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
    for comment in newer_records(slide, _COMMENT):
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
