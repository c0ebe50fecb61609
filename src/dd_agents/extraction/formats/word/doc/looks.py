"""How each run of a Word 97-2003 file looks, from its own properties, its styles and what it stands in."""

from bisect import bisect_left
from collections.abc import Iterator

from dd_agents.extraction.flow.backdrops import Backdrops
from dd_agents.extraction.formats.word.doc.structures import STYLE, DocFile, Properties, TablePart, number
from dd_agents.extraction.packages.ole_properties import packed_date
from dd_agents.extraction.runs import BLACK, WHITE, Colour, Look, Revision, colour_from_bgr

# Property codes, the "sprms" of [MS-DOC].
HIDDEN, FONT = 0x083C, 0x4A4F
_DELETION, _INSERTION = (0x0800, 0x4863, 0x6864), (0x0801, 0x4804, 0x6805)  # the switch, the author and the date
_CHARACTER_STYLE, _STRIKE, _DOUBLE_STRIKE = 0x4A30, 0x0837, 0x2A53
_SIZE, _SCRIPT, _POSITION = 0x4A43, 0x2A48, 0x4845
_COLOUR, _OLD_COLOUR, _HIGHLIGHT = 0x6870, 0x2A42, 0x2A0C
# Shading, as Word 2000 and as Word 97 write it.
_RUN_SHADING, _PARAGRAPH_SHADING, _ROW_SHADING = (0xCA71, 0x4866), (0xC64D, 0x442D), (0xD612, 0xD609)
_IN_TABLE, _ENDS_ROW, _TABLE_STYLE, _KEPT_ELSEWHERE = 0x2416, 0x2417, 0x563A, 0x6646
_PLAIN_TABLE_STYLE = 11
_AS_THE_STYLE, _UNLIKE_THE_STYLE = 0x80, 0x81
_OLD_COLOURS = {1: BLACK, 8: WHITE}  # nobody hides text in the others
_AUTOMATIC = 0xFF000000
_SOLID = 1


class RunLooks:
    def __init__(
        self, file: DocFile, styles: list[Properties], paragraphs: list[tuple[int, Properties]], is_page_white: bool
    ) -> None:
        self._file, self._styles, self._paragraphs = file, styles, paragraphs
        self._is_page_white = is_page_white
        self._ends = [end for end, _ in paragraphs]
        self._authors = dict(enumerate(name for name, _ in file.strings(TablePart.REVISION_AUTHORS)))
        anchors = [bisect_left(self._ends, position) for position, _, _ in file.positions(TablePart.SHAPES, 26)]
        self._backdrops = Backdrops(anchors + [0] * bool(file.part(TablePart.HEADER_SHAPES)))
        self._found: dict[tuple[object, ...], Look] = {}

    def runs(self) -> Iterator[tuple[int, int, Properties, Look]]:
        """Each run's positions, its own properties and its look. None reaches past its paragraph."""
        last_paragraph, level = -1, 0.0
        for start, last, own in self._file.character_runs():
            while start < last:
                index = bisect_left(self._ends, start)
                mark, paragraph = self._paragraphs[index] if index < len(self._paragraphs) else (last, {})
                end = min(mark + 1, last)
                key = paragraph.get(STYLE), *own.items()
                look = self._found.get(key) or self._found.setdefault(key, self._look(own, paragraph))
                level = min(level, max(look.rise, 0)) if index == last_paragraph else max(look.rise, 0)
                if level:
                    look = look._replace(rise=look.rise - level)
                if look.colour is not None and look.background is None and not self._is_painted(own):
                    look = look._replace(background=self._behind(index))
                yield start, end, own, look
                start, last_paragraph = end, index

    def style(self, reference: bytes | None) -> Properties:
        return self._styles[number(reference)] if reference and number(reference) < len(self._styles) else {}

    def _look(self, own: Properties, paragraph: Properties) -> Look:
        outer, inner = self.style(paragraph.get(STYLE)), self.style(own.get(_CHARACTER_STYLE))
        found = outer | inner | own

        def is_switched(code: int) -> bool:
            by_style, setting = is_on(outer, code) != is_on(inner, code), number(own.get(code, b"\x80"))
            return {_AS_THE_STYLE: by_style, _UNLIKE_THE_STYLE: not by_style}.get(setting, bool(setting))

        colour = _OLD_COLOURS.get(number(found.get(_OLD_COLOUR, b"")))
        if _COLOUR in found:
            colour = _colour(found[_COLOUR])
        background = next(_fills(found, _RUN_SHADING), None)
        if highlight := number(found.get(_HIGHLIGHT, b"")):
            # Automatic text turns white on dark shading, but not on a highlight.
            background, colour = _OLD_COLOURS.get(highlight), BLACK if colour is None else colour
        return Look(
            font=self._file.font(found.get(FONT)),
            size=number(found.get(_SIZE, b"")) / 2 or None,
            superscript=found.get(_SCRIPT) == b"\x01",
            rise=int.from_bytes(found.get(_POSITION, b""), "little", signed=True) / 2,
            struck=is_switched(_STRIKE) or is_on(found, _DOUBLE_STRIKE),
            hidden=is_switched(HIDDEN),
            colour=colour,
            background=background,
            inserted=self._revision(own, *_INSERTION),
            deleted=self._revision(own, *_DELETION),
        )

    def _revision(self, own: Properties, switch: int, by: int, on: int) -> Revision | None:
        if not is_on(own, switch):
            return None
        return Revision(self._authors.get(number(own.get(by, b""))), packed_date(number(own.get(on, b""), 0, 4)))

    def _is_painted(self, own: Properties) -> bool:
        found = self.style(own.get(_CHARACTER_STYLE)) | own
        return bool(number(found.get(_HIGHLIGHT, b"")) or list(_fills(found, _RUN_SHADING)))

    def _behind(self, index: int) -> Colour | None:
        """What a paragraph stands on."""
        if index >= len(self._paragraphs):
            return None
        end, own = self._paragraphs[index]
        for fill in _fills(self.style(own[STYLE]) | own, _PARAGRAPH_SHADING):
            return fill
        is_in_body = end < self._file.stories["footnote"][1]
        if not is_in_body or not self._is_page_white or self._backdrops.are_near(index):
            return None
        return None if is_on(own, _IN_TABLE) and self._is_row_painted(index) else WHITE

    def _is_row_painted(self, index: int) -> bool:
        """A row's properties are those of the paragraph that ends it."""
        for later in range(index, len(self._paragraphs)):
            own = self._paragraphs[later][1]
            if _KEPT_ELSEWHERE in own or is_on(own, _ENDS_ROW):
                has_style = number(own.get(_TABLE_STYLE, b"")) not in (0, _PLAIN_TABLE_STYLE)
                return _KEPT_ELSEWHERE in own or has_style or any(fill != WHITE for fill in _fills(own, _ROW_SHADING))
        return True


def is_on(properties: Properties, code: int) -> bool:
    return bool(number(properties.get(code, b"")) & 1)


def _colour(data: bytes) -> Colour | None:
    found = number(data, 0, 4)
    return None if found & _AUTOMATIC else colour_from_bgr(found)


def _fills(properties: Properties, codes: tuple[int, int]) -> Iterator[Colour | None]:
    """The colour of each shading that paints anything; None for a pattern. A row has one for each cell."""
    new, old = codes
    if new in properties:
        data = properties[new]
        for start in range(1, len(data) - 9, 10):
            front, back, pattern = _colour(data[start:]), _colour(data[start + 4 :]), number(data, start + 8)
            if pattern not in (0, 0xFFFF):
                yield (front or BLACK) if pattern == _SOLID else None
            elif back is not None and not pattern:
                yield back
    else:
        data = properties.get(old, b"")
        for start in range(len(data) % 2, len(data), 2):
            if (packed := number(data, start)) >> 5 and packed != 0xFFFF:
                yield None if packed >> 10 else _OLD_COLOURS.get(packed >> 5)
