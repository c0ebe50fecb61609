"""What is known of each font of a document, and whether its text can be trusted."""

import ctypes
import re
from collections.abc import Hashable, Mapping
from itertools import pairwise

from dd_agents.extraction.formats.pdf.pdfium import glyph_check
from dd_agents.extraction.formats.pdf.pdfium.bindings import (
    Handle,
    bare,
    batch_numbers,
    constants,
    each,
    pdfium,
    pointers,
    text_of,
)
from dd_agents.extraction.symbol_fonts import is_symbol_font
from dd_agents.model.geometry import Transform, bounds

UNKNOWN_GLYPH = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")

_BOLD_NAME = re.compile(r"bold|black|heavy|demi(?!light)|cmbx|[-_,.](?:bd|b|bi|bdit)$", re.IGNORECASE)
# Phonetic and archaic letters, where the glyph numbers of a large font land when they are taken for Unicode.
_RARE_LETTER = re.compile("[\u0180-\u02ff\u03d0-\u03ff\u0460-\u048f]")
_FORCE_BOLD = 1 << 18  # a flag of the font descriptor
_BOLD_WEIGHT = 700
_STANDARD_NAME = re.compile(r"(?:Helvetica|Courier|Times)(?:-\w+)?")
_PICTURE_NAME = re.compile(r"dings|dingbat|symbol|awesome|icon|barcode|code ?(?:39|128)|micr\b|math|cmsy|cmex", re.I)


# Shares of the font size.
_FULL_WIDTH = 0.9  # a Han character is about as wide as the font is high
_LEAST_INK = 0.01  # a flatter glyph is blank
_SAME_GLYPH = 0.04  # an outline that differs more in height from the glyph on the page is another's
# A font is garbled when both the count and the share are reached: a sound one may have a few such characters.
_MIN_UNREADABLE, _UNREADABLE_SHARE = 4, 0.5
_MIN_RARE, _RARE_SHARE = 5, 0.25
_OUTLINED = glyph_check.COUNTED_BY_HOLES | glyph_check.COUNTED_BY_SHAPE
_DIGITS_FOR_PROOF = 7  # of the ten: a map can be wrong in its digits alone


class Font:
    """A font, and the evidence on whether its characters are true, which grows with each page that shows new ones."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        names = [
            text_of(function, handle, encoding="latin-1")
            for function in (pdfium.FPDFFont_GetBaseFontName, pdfium.FPDFFont_GetFamilyName)
        ]
        self.name = names[0] or names[1]
        flags = pdfium.FPDFFont_GetFlags(handle)
        # Any other weight is PDFium's guess from the stem width, which makers fill in at random.
        self.bold = any(map(_BOLD_NAME.search, names)) or pdfium.FPDFFont_GetWeight(handle) == _BOLD_WEIGHT
        self.bold |= flags > 0 and bool(flags & _FORCE_BOLD)
        self.has_codes = is_symbol_font(self.name)  # it prints something else for ordinary characters
        self.is_symbolic = self.has_codes or bool(_PICTURE_NAME.search(self.name))
        embedded = pdfium.FPDFFont_GetIsEmbedded(handle) == 1
        size = ctypes.c_size_t()
        pdfium.FPDFFont_GetFontData(handle, None, 0, ctypes.byref(size))
        self.is_type3 = embedded and not size.value  # its glyphs are drawings, in units of its own
        self.scale: float | None = None if self.is_type3 else 1.0
        # What stands in for an absent font says nothing about the map.
        self._own_glyphs = embedded or bool(_STANDARD_NAME.fullmatch(self.name))
        # East Asian fonts are often left out of a file, and the machine may have nothing to draw them with.
        (width,) = batch_numbers(bare.FPDFFont_GetGlyphWidth, "f", 1, each(handle), [ord("一")], [ctypes.c_float(1)])
        self.may_be_blank = not embedded and width[0] > _FULL_WIDTH
        self.seen: set[str] = set()
        self.garbled = self.proved = False
        self.unmapped: set[str] = set()  # bare character codes, which PDFium gives for want of a map
        self.signs: dict[Hashable, str | None] = {}  # what such glyphs have been seen to be
        self._inks: dict[str, glyph_check.Ink] = {}
        self._holes: dict[str, bool] = {}
        self._misshapen = 0  # digits

    def examine(self, text_page: Handle, places: Mapping[str, int], upright: Transform, size: float) -> None:
        """Learn from characters not seen before, each given with an index at which the page shows it at `size`."""
        self.seen.update(places)
        indexes = list(places.values())
        errors = map(bare.FPDFText_HasUnicodeMapError, each(text_page), indexes)
        self.unmapped.update(character for character, error in zip(places, errors, strict=False) if error == 1)
        if self.is_symbolic:
            return
        if self._own_glyphs:
            left, right, bottom, top = batch_numbers(bare.FPDFText_GetCharBox, "d", 4, each(text_page), indexes)
            origins = zip(*batch_numbers(bare.FPDFText_GetCharOrigin, "d", 2, each(text_page), indexes), strict=True)
            boxes = zip(*upright.columns(left, bottom, right, top), strict=True)
            for character, box, origin in zip(places, boxes, origins, strict=True):
                baseline = upright.point(*origin)[1]
                if box[3] - box[1] > _LEAST_INK * size:
                    self._inks[character] = glyph_check.Ink((baseline - box[3]) / size, (baseline - box[1]) / size)
                if character in _OUTLINED and not self.is_type3:
                    self._look_at_outline(character, (box[3] - box[1]) / size)
        self._judge()

    def _look_at_outline(self, character: str, height: float) -> None:
        # The heights of the lower case already vouch for the capitals.
        if character.isalpha() and any(map(str.islower, self.seen)):
            return
        outline = _outline(self.handle, character)
        contours = list(map(bounds, outline))
        # PDFium finds the outline through the map backwards, which may lead to another glyph.
        if contours and abs(max(c[3] for c in contours) - min(c[1] for c in contours) - height) < _SAME_GLYPH:
            if character in glyph_check.COUNTED_BY_HOLES:
                self._holes[character] = glyph_check.has_hole(contours)
            if character in glyph_check.COUNTED_BY_SHAPE:
                self._misshapen += glyph_check.is_misshapen(character, outline)

    def _judge(self) -> None:
        """Decide from all that has been seen whether the font is garbled, proved sound, or as yet neither."""
        fit = glyph_check.fit_heights(self._inks)
        unknown = {character for character in self.seen if UNKNOWN_GLYPH.match(character)}
        if fit.right:
            # Many old files number their glyphs by ASCII and never say so.
            self.unmapped = {character for character in self.unmapped if not character.isascii()}
        unreadable = len(unknown | self.unmapped)
        mostly_unreadable = unreadable >= _MIN_UNREADABLE and unreadable > _UNREADABLE_SHARE * len(self.seen)
        rare = len(_RARE_LETTER.findall("".join(self.seen)))
        outlandish = rare >= _MIN_RARE and rare > _RARE_SHARE * sum(map(str.isalpha, self.seen))
        wrong_digits = self._misshapen >= glyph_check.MIN_MISSHAPEN or glyph_check.holes_misfit(self._holes)
        self.garbled = fit.wrong or mostly_unreadable or outlandish or wrong_digits
        self.proved = fit.right and not self.garbled and sum(map(str.isdigit, self.seen)) >= _DIGITS_FOR_PROOF


_MIN_CONTOUR_POINTS = 3  # fewer enclose nothing


def _outline(font: Handle, character: str) -> glyph_check.Outline:
    path = pdfium.FPDFFont_GetGlyphPath(font, ord(character), 1.0)
    count = pdfium.FPDFGlyphPath_CountGlyphSegments(path) if path else 0
    if count <= 0:
        return []
    segments = pointers(map(bare.FPDFGlyphPath_GetGlyphPathSegment, each(path), range(count)))
    xs, ys = batch_numbers(bare.FPDFPathSegment_GetPoint, "f", 2, segments)
    kinds = map(bare.FPDFPathSegment_GetType, segments)
    starts = [index for index, kind in enumerate(kinds) if kind == constants.FPDF_SEGMENT_MOVETO]
    spans = [slice(start, end) for start, end in pairwise([*starts, count]) if end - start >= _MIN_CONTOUR_POINTS]
    return [list(zip(xs[span], ys[span], strict=True)) for span in spans]


class Fonts(dict[Handle, Font]):
    """A document's fonts by handle, each made on first use.

    PDFium frees a font with the last page that uses it, so clear this when such a page is closed.
    """

    def __missing__(self, handle: Handle) -> Font:
        font = self[handle] = Font(handle)
        return font
