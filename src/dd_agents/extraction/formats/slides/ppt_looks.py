"""What the text of a PowerPoint 97-2003 slide inherits from its master, and the marks that follow from how it looks."""

import struct
from collections.abc import Iterator
from itertools import groupby

from dd_agents.extraction.drawings.office_art import GROUP, SHAPE, ArtRecord, Shape
from dd_agents.extraction.drawings.shape_text import with_symbols
from dd_agents.extraction.drawings.stacking import behind
from dd_agents.extraction.flow.items import AsideMarks, Flow, Paragraph
from dd_agents.extraction.flow.unprinted import linked
from dd_agents.extraction.formats.slides.bullets import AutoNumber, Bullet, ListLabels
from dd_agents.extraction.formats.slides.ppt_text import Settings, TextBody, master_levels
from dd_agents.extraction.runs import Colour, Look, colour_from_bgr
from dd_agents.model import Box

_ENVIRONMENT, _OBJECTS, _COLOUR_SCHEME, _MASTER_STYLE, _FONT = 1010, 1033, 2032, 4003, 4023
_CSTRING, _LINK_ID, _LINK, _CLIENT_ANCHOR = 4026, 4051, 4055, 0xF010
_TITLE_KINDS = (0, 6)
_DERIVED_KINDS = {5: 1, 6: 0, 7: 1, 8: 1}  # a subtitle takes after the body, and so on
_ADDRESS, _SLIDE_SCHEME, _OWN_COLOUR = 1, 1, 0xFE


class DeckLooks:
    """What all slides share: fonts and the addresses of links."""

    def __init__(self, document: ArtRecord, marks: AsideMarks) -> None:
        self.marks = marks
        fonts = [font for each in document.children(_ENVIRONMENT) for font in each.descendants(_FONT)]
        self.fonts = {font.instance: str(font.body[:64], "utf-16-le", "replace").partition("\0")[0] for font in fonts}
        self.addresses = {
            id.number(): str(string.body, "utf-16-le", "replace")
            for objects in document.children(_OBJECTS)
            for link in objects.children(_LINK)
            for id in link.children(_LINK_ID)
            for string in link.children(_CSTRING)
            if string.instance == _ADDRESS
        }


class SlideLooks:
    def __init__(self, deck: DeckLooks, master: ArtRecord | None, schemed: ArtRecord | None = None) -> None:
        """`schemed` is the slide or master whose colours hold."""
        self._deck = deck
        self._styles = {each.instance: each for each in master.children(_MASTER_STYLE)} if master else {}
        self._levels: dict[int, list[tuple[Settings, Settings]]] = {}
        schemes = (
            [each for each in schemed.children(_COLOUR_SCHEME) if each.instance == _SLIDE_SCHEME] if schemed else []
        )
        self._scheme = [colour_from_bgr(each.number(4 * index)) for each in schemes[:1] for index in range(8)]
        self._colour_of_slide: Colour | None = None
        self._painted: list[Box | None] = []

    def paint(self, background: ArtRecord | None, shapes: list[ArtRecord]) -> None:
        """Say what is drawn on the slide. Until then, anything may lie behind its text."""
        self._colour_of_slide = Shape(background).fill(self._scheme) if background else None
        self._painted = [_box(shape) for shape in shapes if shape.kind == GROUP or _paints(Shape(shape))]

    def flow(self, body: TextBody, shape: ArtRecord) -> Flow:
        flow: Flow = []
        labels, start = ListLabels(), 0
        background = self._background(shape) if any("colour" in each for each in body.run_settings) else None
        for end in [*(at for at, each in enumerate(body.characters) if each == "\r"), len(body.characters)]:
            if "".join(body.characters[start:end]).strip():
                own = _at(body.paragraph_settings, start)
                paragraph, run = self._inherited(body.kind, own.get("level", 0))
                label = labels.next(min(own.get("level", 0), 8), self._list_mark(paragraph | own, body, start))
                text = "".join(self._links(body, range(start, end), run, background))
                flow.append(Paragraph(label + text.replace("\x0b", "\n"), 2 if body.kind in _TITLE_KINDS else 0))
            start = end + 1
        return flow

    def _links(self, body: TextBody, span: range, inherited: Settings, background: Colour | None) -> Iterator[str]:
        for link, positions in groupby(span, body.links.get):
            text = ""
            for own, run in groupby(positions, lambda at: _at(body.run_settings, at)):
                # A link takes its colour from the scheme.
                look = self._look(inherited | own, None if link else own.get("colour"), background)
                font = self._deck.fonts.get((inherited | own).get("symbol font", -1), "")
                text += self._deck.marks.run(with_symbols("".join([body.characters[at] for at in run]), font), look)
            yield linked(text, self._deck.addresses.get(link or 0, ""), self._deck.marks)

    def _look(self, settings: Settings, colour: int | None, background: Colour | None) -> Look:
        return Look(
            font=self._deck.fonts.get(settings.get("font", -1), ""),
            size=settings.get("size") or None,
            superscript=0 < settings.get("position", 0) <= 100,
            struck=bool(settings.get("struck")),
            colour=None if colour is None else self._colour(colour),
            background=background,
        )

    def _colour(self, packed: int) -> Colour | None:
        return (
            colour_from_bgr(packed) if packed >> 24 == _OWN_COLOUR else dict(enumerate(self._scheme)).get(packed >> 24)
        )

    def _inherited(self, kind: int, level: int) -> tuple[Settings, Settings]:
        paragraph, run = self._inherited(_DERIVED_KINDS[kind], level) if kind in _DERIVED_KINDS else ({}, {})
        if kind not in self._levels:
            self._levels[kind] = master_levels(self._styles[kind]) if kind in self._styles else []
        for own_paragraph, own_run in self._levels[kind][: level + 1][-1:]:
            return paragraph | own_paragraph, run | own_run
        return paragraph, run

    def _list_mark(self, settings: Settings, body: TextBody, start: int) -> Bullet | AutoNumber | None:
        if not settings.get("has bullet"):
            return None
        index = _at(body.run_settings, start).get("number index", 0)
        font = self._deck.fonts.get(settings.get("bullet font", -1), "") if settings.get("has bullet font") else ""
        return dict(enumerate(body.numbers)).get(index) or Bullet(chr(settings.get("bullet", 0)), font)

    def _background(self, record: ArtRecord) -> Colour | None:
        shape = Shape(record)
        if shape.is_filled is False:
            return behind(_box(record), self._painted, self._colour_of_slide)
        return shape.fill(self._scheme) if shape.is_filled else None


def _at(settings: list[Settings], position: int) -> Settings:
    return settings[position] if position < len(settings) else {}


def _paints(shape: Shape) -> bool:
    return shape.has_picture or shape.is_filled is not False


def _box(record: ArtRecord) -> Box | None:
    """Where a shape is on its slide. Those within a group measure otherwise, and have none."""
    own = record.child(SHAPE) if record.kind == GROUP else record
    anchor = own and own.child(_CLIENT_ANCHOR)
    if not anchor or len(anchor.body) not in (8, 16):
        return None
    top, left, right, bottom = struct.unpack("<4h" if len(anchor.body) == 8 else "<4i", anchor.body)
    return left, top, right, bottom
