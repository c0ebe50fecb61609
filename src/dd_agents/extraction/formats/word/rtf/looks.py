"""The formatting that is in force at a point of an RTF file, and how a run looks under it.

A style's properties are written out wherever it is used, so the style sheet is not needed.
"""

import re
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from dd_agents.extraction.flow.backdrops import Backdrops
from dd_agents.extraction.formats.word.rtf.syntax import decode, group_end
from dd_agents.extraction.packages.ole_properties import packed_date
from dd_agents.extraction.runs import BLACK, WHITE, Colour, Look, Revision, run_layer

_FONT = re.compile(rb"\\f([0-9]{1,9})([^;{}]*)")
_NOT_A_NAME = re.compile(rb"\{\\\*[^{}]*\}|\\(?!f[0-9])[a-z]+-?[0-9]*")
_COLOUR = re.compile(rb"\\red([0-9]{1,3})\s*\\green([0-9]{1,3})\s*\\blue([0-9]{1,3})")
_CELL_PAINT = re.compile(rb"\\(?:cl|tr)(?:cbpat|shdng)(?:raw)?[1-9]|\\ts[0-9]")
_OF_PARAGRAPH = ("cbpat", "shading", "intbl", "ilvl")
_USUAL_SHIFT = 6  # half-points


class Format(NamedTuple):
    """What a group restores when it closes, by the control words that set it."""

    deleted: int = 0
    revised: int = 0
    revauthdel: int = 0
    revauth: int = 0
    revdttmdel: int = 0
    revdttm: int = 0
    v: int = 0
    super: int = 0
    up: int = 0
    strike: int = 0
    striked: int = 0
    f: int = -1
    fs: int = 0
    cf: int = 0
    highlight: int = 0
    chcbpat: int = 0
    chshdng: int = 0
    # The rest outlast \plain.
    cbpat: int = 0
    shading: int = 0
    intbl: int = 0
    ilvl: int = 0
    uc: int = 1

    def after(self, word: str, number: int | None) -> "Format":
        match word:
            case "plain":
                return Format(**{name: getattr(self, name) for name in (*_OF_PARAGRAPH, "uc")})
            case "pard":
                return self._replace(**dict.fromkeys(_OF_PARAGRAPH, 0))
            case "sub" | "nosupersub":
                return self._replace(super=0)
            case "up" | "dn":
                return self._replace(up=0 if word == "dn" else _USUAL_SHIFT if number is None else number)
            case "cb":
                return self._replace(chcbpat=number or 0)
        return self._replace(**{word: 1 if number is None else number})


WORDS = frozenset((*Format._fields, "plain", "pard", "sub", "nosupersub", "dn", "cb"))


class RunLooks:
    def __init__(self, data: bytes, codec: str) -> None:
        self._data = data
        fonts = _FONT.findall(_NOT_A_NAME.sub(b"", self._table(b"fonttbl")))
        self._fonts = {int(number): entry.decode("latin-1").strip() for number, entry in fonts}
        found = (_COLOUR.search(entry) for entry in self._table(b"colortbl").split(b";"))
        self._colours = {
            index: int(match[1]) << 16 | int(match[2]) << 8 | int(match[3])
            for index, match in enumerate(found)
            if match
        }
        names = (decode(entry, codec).strip() for entry in self._table(b"revtbl").split(b";"))
        self._authors = {index: name for index, name in enumerate(names) if name != "Unknown"}
        self._found: dict[Format, Look] = {}

    def of(self, format: Format, position: int | None) -> Look:
        """`position` is where the run is in the file. Without it, anything may lie behind the run."""
        look = self._found.get(format) or self._found.setdefault(format, self._look(format))
        is_painted = format.highlight or format.chcbpat or format.cbpat or format.chshdng or format.shading
        # What lies behind is slow to find, and matters only for white text.
        if position is None or is_painted or run_layer(on_paper := look._replace(background=WHITE)) == run_layer(look):
            return look
        return on_paper if self._is_on_paper(format, position) else look

    def _look(self, format: Format) -> Look:
        colour = self._colours.get(format.cf)
        background: Colour | None = None
        if format.highlight:  # automatic text turns white on dark shading, but not on a highlight
            background, colour = self._colours.get(format.highlight), BLACK if colour is None else colour
        elif (fill := format.chcbpat or format.cbpat) and not (format.chshdng or format.shading):
            background = self._colours.get(fill)
        return Look(
            font=self._fonts.get(format.f, ""),
            size=format.fs / 2 or None,
            superscript=bool(format.super),
            rise=format.up / 2,
            struck=bool(format.strike or format.striked),
            hidden=bool(format.v),
            colour=colour,
            background=background,
            inserted=self._revision(format.revauth, format.revdttm) if format.revised else None,
            deleted=self._revision(format.revauthdel, format.revdttmdel) if format.deleted else None,
        )

    def _revision(self, author: int, date: int) -> Revision:
        return Revision(self._authors.get(author), packed_date(date))

    def _table(self, name: bytes) -> bytes:
        match = re.search(rb"\\%b(?![a-z])" % name, self._data)
        return self._data[match.end() : group_end(self._data, match.end())] if match else b""

    def _is_on_paper(self, format: Format, position: int) -> bool:
        if self._has_page_colour or self._backdrops.are_near(bisect_left(self._paragraph_ends, position)):
            return False
        if not format.intbl:
            return True
        # A row is described before its cells, after them, or both.
        start = max(self._data.rfind(b"\\trowd", 0, position), 0)
        return not _CELL_PAINT.search(self._data, start, max(self._data.find(b"\\row", position), position))

    @cached_property
    def _has_page_colour(self) -> bool:
        return b"\\background" in self._data

    @cached_property
    def _paragraph_ends(self) -> list[int]:
        return [match.start() for match in re.finditer(rb"\\(?:par|cell)(?![a-z])", self._data)]

    @cached_property
    def _backdrops(self) -> Backdrops:
        shapes = re.finditer(rb"\\(?:shpinst|do)(?![a-z])", self._data)
        return Backdrops(bisect_left(self._paragraph_ends, shape.start()) for shape in shapes)
