"""PDFium's characters, with the style and place of each stretch of them."""

import ctypes
import math
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    batch_numbers,
    batch_structs,
    constants,
    each,
    pdfium,
    pointers,
)
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.extraction.formats.pdf.pdfium.fonts import Font, Fonts
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import Transform, box_of
from dd_agents.model.words import Word

LINE_END_HYPHEN = "\ufffe"
ASCENT, DESCENT = 0.9, 0.25  # of the font size; a font's own figures are too often absurd
MID_LETTER = 0.3  # of the font size: from the baseline to the middle of the small letters
_WHITE_TONE = 240  # of 255: anything lighter is lost on paper
_ORDINARY = re.compile("[ -_a-~\r\n\xa0\xa7\u2013\u2014\u2018\u2019\u201c\u201d\u2022\ufffe]*")
_UNPAINTED = (constants.FPDF_TEXTRENDERMODE_INVISIBLE, constants.FPDF_TEXTRENDERMODE_CLIP)
_STROKED = (constants.FPDF_TEXTRENDERMODE_STROKE, constants.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_FILLED_AND_STROKED = constants.FPDF_TEXTRENDERMODE_FILL_STROKE


class TextStyle(Struct, eq=False, gc=False):
    """How some text is drawn. A page has one object for each, so styles are compared by identity."""

    font: Font
    size: float  # in points on the page
    angle: int  # clockwise from the horizontal of the page as shown
    colour: int  # 0xRRGGBB
    alpha: int  # 0 for text that is not painted
    bold: bool

    @property
    def is_white(self) -> bool:
        return luma(self.colour) > _WHITE_TONE


class PdfToken(Word, gc=False):
    """A word, or a single glyph, that remembers where it came from."""

    start: int = 0  # indexes of characters in the text page
    end: int = 0
    style: TextStyle = cast(TextStyle, None)  # always given: it has a default only because it follows fields that do
    baseline: float = 0.0
    source: Handle = 0  # the text object of its first character


_WORD_COLUMNS = 6


def make_tokens(*columns: Iterable[Any]) -> list[PdfToken]:
    """Make a page's tokens in one go, by position, which is far quicker than by keyword.

    The columns are a word's text, the four sides of its box and its boldness, and then a token's own fields.
    """
    defaults = map(repeat, Word.__struct_defaults__[1:])  # for the fields of a word that follow `bold`
    return list(map(PdfToken, *columns[:_WORD_COLUMNS], *defaults, *columns[_WORD_COLUMNS:]))


def join(glyphs: Sequence[PdfToken]) -> PdfToken:
    """One token for several, in the style of the first."""
    x0, top, x1, bottom = enclose(map(box_of, glyphs))
    text = "".join([glyph.text for glyph in glyphs])
    start, end = min(glyph.start for glyph in glyphs), max(glyph.end for glyph in glyphs)
    return replace(glyphs[0], text=text, x0=x0, top=top, x1=x1, bottom=bottom, start=start, end=end)


_LAST_MARKER_CODE = 2  # PDFium gives 0 for a glyph with no code, and 2 for a hyphen at the end of a line
_PALE_FILL = 200  # of 255, in every channel: outlined letters with such a fill are seen by their outline
# Measuring a Type 3 font.
_SAMPLE_REACH = 200  # characters on either side of its first use
_TALL_PERCENTILE = 90  # a capital or an ascender, but not a stray bracket or ornament
_TALL_GLYPH = 0.75  # of the font size: the height of such a glyph
_PLAUSIBLE_LOW, _PLAUSIBLE_HIGH = 0.3, 1.6  # of the stated size: with glyphs in between, that size is believed


class TextPage:
    """A page's characters as one string, and the way from an index in it to a style and a place."""

    def __init__(self, page: PdfPage, fonts: Fonts) -> None:
        self.page = page
        self.fonts = fonts
        self._load()

    def reload(self) -> None:
        self.close()
        self._load()

    def _load(self) -> None:
        self.handle: Handle = pdfium.FPDFText_LoadPage(self.page.handle)
        if not self.handle:
            raise ReadError("PDFium cannot load its text", "damaged_page")
        self.text = self._text()
        self.ordinary = bool(_ORDINARY.fullmatch(self.text))  # then most checks have nothing to find
        self.styles: dict[tuple[float, ...], TextStyle] = {}
        # By text object: its style, and the point where its baseline starts in the page's own space.
        self.placements: dict[Handle, tuple[TextStyle, float, float]] = {}

    def close(self) -> None:
        pdfium.FPDFText_ClosePage(self.handle)

    def _text(self) -> str:
        """One character of the string for each of PDFium's, so that their indexes agree."""
        count = pdfium.FPDFText_CountChars(self.handle)
        if count <= 0:
            return ""
        buffer = ctypes.create_string_buffer(4 << count.bit_length())  # ctypes makes a new type for each size
        written = pdfium.FPDFText_GetText(self.handle, 0, count, buffer) - 1
        text = buffer.raw[: 2 * max(written, 0)].decode("utf-16-le", "surrogatepass")
        if len(text) != count:
            codes = map(bare.FPDFText_GetUnicode, each(self.handle), range(count))
            text = "".join(
                [chr(code) if _LAST_MARKER_CODE < code <= sys.maxunicode else LINE_END_HYPHEN for code in codes]
            )
        index = -1
        while (index := text.find(LINE_END_HYPHEN, index + 1)) >= 0:
            if pdfium.FPDFText_IsHyphen(self.handle, index) != 1:  # the same mark stands for a glyph with no code
                text = f"{text[:index]}\ufffd{text[index + 1 :]}"
        return text

    def sources(self, indexes: Sequence[int]) -> list[Handle]:
        """The text object of each character, which is then in `placements`."""
        sources = list(map(bare.FPDFText_GetTextObject, each(self.handle), indexes))
        places = dict(zip(sources, indexes, strict=True))
        if self.placements:
            places = {source: index for source, index in places.items() if source not in self.placements}
        if places:
            self._describe(places)
        return sources

    def styles_at(self, indexes: Sequence[int]) -> list[TextStyle]:
        """The style of each character."""
        return [self.placements[source][0] for source in self.sources(indexes)]

    def _describe(self, places: dict[Handle, int]) -> None:
        """Enter text objects in `placements`, given the index of a character in each. PDFium is asked in batches."""
        objects, indexes = pointers(places), list(places.values())
        a, b, c, d, x, y = batch_structs(bare.FPDFText_GetMatrix, 6, each(self.handle), indexes)
        keys = list(
            zip(
                map(bare.FPDFTextObj_GetFont, objects),
                map(bare.FPDFText_GetFontSize, each(self.handle), indexes),
                map(bare.FPDFTextObj_GetTextRenderMode, objects),
                *batch_numbers(bare.FPDFPageObj_GetFillColor, "I", 4, objects),
                a,
                b,
                c,
                d,
                strict=True,
            )
        )
        styles = []
        last: tuple[float, ...] = ()
        for key, index in zip(keys, indexes, strict=True):
            if key != last:  # cheaper than a hash, and a style seldom changes
                if key not in self.styles:
                    self.styles[key] = self._style(key, index)
                last, style = key, self.styles[key]
            styles.append(style)
        self.placements.update(zip(places, zip(styles, x, y, strict=True), strict=True))

    def _style(self, key: tuple[float, ...], index: int) -> TextStyle:
        handle, size, mode, red, green, blue, alpha, a, b, c, d = key
        font = self.fonts[int(handle or 0)]
        if mode in _STROKED or (mode == _FILLED_AND_STROKED and (not alpha or min(red, green, blue) > _PALE_FILL)):
            colour = batch_numbers(bare.FPDFText_GetStrokeColor, "I", 4, each(self.handle), [index])
            red, green, blue, alpha = map(itemgetter(0), colour)
        height = self.page.unit * abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
        if font.scale is None:
            font.scale = self._type3_scale(font, height, index)
        return TextStyle(
            font,
            height * font.scale,
            round(self.page.shown.into.angle(a * size, b * size)) % 360,
            int(red) << 16 | int(green) << 8 | int(blue),
            0 if mode in _UNPAINTED else int(alpha),
            font.bold or mode == _FILLED_AND_STROKED,
        )

    def _type3_scale(self, font: Font, height: float, index: int) -> float:
        """The factor from a Type 3 font's stated size to its real one, judged by its tallest glyphs."""
        near = range(max(0, index - _SAMPLE_REACH), min(len(self.text), index + _SAMPLE_REACH))
        handles = map(bare.FPDFTextObj_GetFont, pointers(map(bare.FPDFText_GetTextObject, each(self.handle), near)))
        own = [index for index, handle in zip(near, handles, strict=True) if handle == font.handle]
        sides = sorted(max(box[2] - box[0], box[3] - box[1]) for box in self.ink(own, self.page.shown.into))
        share = sides[len(sides) * _TALL_PERCENTILE // 100] / height if sides and height else 0
        return share / _TALL_GLYPH if share and not _PLAUSIBLE_LOW < share < _PLAUSIBLE_HIGH else 1.0

    def cells(self, indexes: Sequence[int], into: Transform) -> list[list[float]]:
        """The room that each character takes up, as columns of left, top, right and bottom."""
        left, top, right, bottom = batch_structs(bare.FPDFText_GetLooseCharBox, 4, each(self.handle), indexes)
        return into.columns(left, bottom, right, top)

    def ink(self, indexes: Sequence[int], into: Transform) -> list[Box]:
        """The box around what each character paints."""
        left, right, bottom, top = batch_numbers(bare.FPDFText_GetCharBox, "d", 4, each(self.handle), indexes)
        return list(zip(*into.columns(left, bottom, right, top), strict=True))

    def glyphs(self, start: int, end: int, into: Transform) -> list[PdfToken]:
        """A token for each character, measured as if it were upright in the space that `into` leads to."""
        indexes = range(start, end)
        sources = self.sources(indexes)
        left, _, right, _ = self.cells(indexes, into)
        xs, ys = batch_numbers(bare.FPDFText_GetCharOrigin, "d", 2, each(self.handle), indexes)
        glyphs = []
        for index, source, x0, x1, (x, y) in zip(indexes, sources, left, right, map(into.point, xs, ys), strict=True):
            style, *origin = self.placements[source]
            if style.angle % 90:  # the cell of a slanting glyph is the upright box around it, with the same centre
                x0, x1 = x, x0 + x1 - x
                y = into.point(*origin)[1]  # a line that is a little askew is still one line
            text = self.text[index].replace(LINE_END_HYPHEN, "-")
            top, bottom = y - ASCENT * style.size, y + DESCENT * style.size
            glyph = PdfToken(
                text,
                x0,
                top,
                x1,
                bottom,
                style.bold,
                start=index,
                end=index + 1,
                style=style,
                baseline=y,
                source=source,
            )
            glyphs.append(glyph)
        return glyphs


def luma(colour: int) -> float:
    """The tone of a colour, from 0 for black to 255 for white."""
    return 0.299 * (colour >> 16) + 0.587 * (colour >> 8 & 255) + 0.114 * (colour & 255)
