"""Ask of each page: is everything visible on it explained by the text we hold?"""

import math
from collections.abc import Hashable
from statistics import median
from typing import TYPE_CHECKING

from msgspec import Struct

from dd_agents.extraction.formats.pdf.audit import ocr_layer
from dd_agents.extraction.formats.pdf.audit.regions import Region, find_regions, signature
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.raster import Raster, draw, fitting_scale, is_undecodable
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.spelling import UNKNOWN
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap

if TYPE_CHECKING:
    from dd_agents.extraction.lettering import Lettering

_MARGIN = 0.11  # of the page's height, at its head and foot: where logos and running heads are
_SMALL_PRINT_POINTS = 13  # running text is no taller, and a brand mostly is
_TALLEST_LINE = 2 * _SMALL_PRINT_POINTS  # a picture of one line of it, with room above and below


class Audit(Struct):
    """What OCR must read."""

    scan: bool = False  # the page as a whole is a picture
    regions: list[Region] = []
    garbled: list[PdfToken] = []  # in a font whose map is missing or wrong
    incomplete: list[PdfToken] = []  # good but for a glyph or two
    poor_layer: list[PdfToken] = []  # a scanner's OCR that is not to be trusted
    damaged: bool = False  # a picture cannot be decoded
    redacted: bool = False  # such a layer has words where the picture is blacked out
    letterhead: Hashable = None  # a key of the regions, when they are all that OCR must read and lie in the margins

    @property
    def needs_ocr(self) -> bool:
        return bool(self.scan or self.regions or self.garbled or self.incomplete)


Glances = dict[Hashable, "Lettering"]
"""The print in pictures already seen, since many come again on every page. Heights are in points."""


_SCAN_SHARE = 0.5  # of the page's area: a picture so large is the page itself
_SMALLEST_LAYER_POINTS = 2.5  # smaller hidden type is no reading of any print
_MIN_LAYER_WORDS = 3  # fewer hidden words may lie on a picture by chance
_DECODES_TRIED = 4  # pictures of a region, as each try decodes one in full
_BANNER_DEPTH = 1 / 3  # of the page's height
_BANNER_LETTERS = 80  # a brand and a title


def audit_page(words: PageWords, drawing: Drawing, stamps: list[Box], glances: Glances) -> Audit:
    """Find what needs OCR, and take a scanner's own OCR as the page's text where it is sound.

    `stamps` are the boxes of annotations that are pictures.
    """
    audit = Audit()
    _find_unreadable(words, audit)
    regions = find_regions(drawing) + [Region(box, [], stamp=True) for box in stamps]
    page_area = words.frame.width * words.frame.height
    for region in regions:
        box = region.box
        large = area(box) >= _SCAN_SHARE * page_area and any(shape.is_picture for shape in region.shapes)
        inside = [token for token in words.tokens if holds_centre(box, token)]
        unseen = [token for token in inside if token.layer == "hidden" and token.style.size > _SMALLEST_LAYER_POINTS]
        # Some scanners paint their reading, and then the picture over it.
        beneath = large and len(unseen) > len(inside) / 2
        layer = [token for token in unseen if beneath or not token.style.alpha]
        typed = sum(token.layer == "body" and not _in_margin(box_of(token), words) for token in inside)
        if len(layer) >= _MIN_LAYER_WORDS and not region.stamp:
            unread = _layer_falls_short(region, layer, words, drawing, audit)
        elif large and not typed:
            unread = True
        else:
            if (key := signature(region)) not in glances:
                glances[key] = _glance(region, words, drawing)
                if not glances[key].letters:
                    tried = region.shapes[:_DECODES_TRIED]
                    audit.damaged |= any(is_undecodable(words.text.page, shape.source) for shape in tried)
            unread = glances[key].is_text or _has_few_words(glances[key], box, words)
            banner = box[3] < _BANNER_DEPTH * words.frame.height and box[1] < _MARGIN * words.frame.height
            region.sure = glances[key].is_text and not (banner and glances[key].letters < _BANNER_LETTERS)
            # A scan with a typed stamp or watermark is still the page itself.
            region.may_be_artwork = (
                glances[key].may_be_artwork and not region.stamp and (not large or typed >= _FEW_WORDS)
            )
        if unread:
            audit.scan |= large
            audit.regions.append(region)
    if audit.regions and not (audit.garbled or audit.incomplete or audit.poor_layer or words.turn):
        audit.letterhead = _letterhead_key(audit.regions, words)
    return audit


def _letterhead_key(regions: list[Region], words: PageWords) -> Hashable:
    """The same for pages with the same pictures in the same places, if each stands apart at the head or foot."""
    for region in regions:
        near = grow(region.box, _LINE_PLAY)
        if not _at_head_or_foot(region.box, words) or any(area(overlap(near, box_of(t))) for t in words.tokens):
            return None
        if _follows_words(region.box, words):
            return None
    return words.bounds, tuple((signature(region), region.box) for region in regions)


def _find_unreadable(words: PageWords, audit: Audit) -> None:
    """Enter in the audit the words that are in a garbled font or hold an unknown glyph."""
    text = words.text
    junk = {style for style in text.styles.values() if style.font.garbled and style.alpha}
    if not junk and not words.has_unknown_glyphs:
        return
    for token in words.tokens:
        styles = text.styles_at(range(token.start, token.end)) if junk else ()
        if not junk.isdisjoint(styles):
            audit.garbled.append(token)
        elif UNKNOWN in token.text and token.layer != "hidden" and (junk or any(map(str.isalnum, token.text))):
            audit.incomplete.append(token)
    if len(audit.garbled) > len(words.tokens) / 2:
        audit.garbled, audit.incomplete = audit.garbled + audit.incomplete, []


def _in_margin(box: Box, words: PageWords) -> bool:
    return box[3] < _MARGIN * words.frame.height or box[1] > (1 - _MARGIN) * words.frame.height


_SCALE, _MAX_PIXELS = 2.0, 2_500_000  # pixels to the point, and in all: enough to count the strokes of small print
_BORDER = 2  # points, so that print at the edge has quiet rows beside it


def _draw(region: Region, words: PageWords, drawing: Drawing) -> Raster:
    box = overlap(grow(region.box, _BORDER), words.bounds)
    scale = fitting_scale(box, _SCALE, _MAX_PIXELS)
    return draw(words.text.page, words.turn, box, scale, without=drawing.texts(), annotations=region.stamp)


def _glance(region: Region, words: PageWords, drawing: Drawing) -> "Lettering":
    """How much print a region seems to hold, without OCR."""
    from dd_agents.extraction.lettering import measure

    raster = _draw(region, words, drawing)
    lettering = measure(raster.image())
    return lettering._replace(height=lettering.height / raster.into.a)


_FEW_WORDS = 10  # a page with fewer has only a number or a stamp
_LINE_LETTERS = 12  # two or three words
_VALUE_LETTERS = 4  # a short amount
_VALUE_SHARE, _LINE_SHARE = 0.8, 0.9  # of a picture's strokes in print: with no words before it, more is asked


def _has_few_words(lettering: "Lettering", box: Box, words: PageWords) -> bool:
    """Whether a picture with little print is still worth reading: an amount or a line of text, and not a logo."""
    if sum(token.layer == "body" for token in words.tokens) < _FEW_WORDS:  # nothing else explains this page
        return lettering.letters >= _LINE_LETTERS or lettering.is_few_words(math.inf)
    if lettering.plain and lettering.letters and lettering.share > _VALUE_SHARE and _follows_words(box, words):
        return True
    # One small line may be a date or an amount. A brand is larger, or has a device beside it.
    is_small_line = lettering.letters >= _VALUE_LETTERS and lettering.height <= _SMALL_PRINT_POINTS
    if is_small_line and lettering.share > _LINE_SHARE:
        return lettering.plain
    return lettering.is_few_words(_SMALL_PRINT_POINTS) and not _is_letterhead(box, words)


_LINE_PLAY = 2  # points by which a picture set into a line may miss its place there


def _follows_words(box: Box, words: PageWords) -> bool:
    """Whether a picture is one line high and has words before it. It then stands for a value, however short."""
    x0, top, _, bottom = box
    if bottom - top > _TALLEST_LINE or _in_margin(box, words):
        return False
    return any(
        t.layer == "body" and t.x1 < x0 + _LINE_PLAY and top < t.baseline - _LINE_PLAY < bottom for t in words.tokens
    )


_LETTERHEAD_DEPTH = 1.6 * _MARGIN  # a logo starts in the margin and may reach past it
_WORD_REACH = 12  # points: a picture this near to a word is part of its line


def _at_head_or_foot(box: Box, words: PageWords) -> bool:
    top, bottom = box[1] / words.frame.height, box[3] / words.frame.height
    return (top < _MARGIN and bottom < _LETTERHEAD_DEPTH) or (bottom > 1 - _MARGIN and top > 1 - _LETTERHEAD_DEPTH)


def _is_letterhead(box: Box, words: PageWords) -> bool:
    """Whether a picture is at the head or foot of the page, and not part of a line of text."""
    if not _at_head_or_foot(box, words):
        return False
    if box[3] < _MARGIN / 2 * words.frame.height or box[1] > (1 - _MARGIN / 2) * words.frame.height:
        return True
    beside = (box[0] - _WORD_REACH, box[1], box[2] + _WORD_REACH, box[3])
    return box[3] - box[1] > _TALLEST_LINE or not any(area(overlap(beside, box_of(t))) for t in words.tokens)


_LETTER_HEIGHT = 0.6  # of the font size: the band above the baseline in which a word's ink is sought
_INK_CONTRAST = 40  # of 255: more than the grain of paper
_BLACKED_OUT = 70  # of 255: an even tone darker than this is a bar
_MIN_PRINT_SHARE = 0.25  # of the layer's letters, that the picture must seem to hold
_ERASER_REACH = 0.15  # of the font size: a scanner's boxes fit their words loosely
_UNEXPLAINED_LETTERS = 16  # left once the layer's words are erased: fewer may be a signature or specks


def _layer_falls_short(region: Region, layer: list[PdfToken], words: PageWords, drawing: Drawing, audit: Audit) -> bool:
    """Whether a picture needs OCR although it has invisible text behind it.

    The invisible words that lie on ink become the picture's text. Those on nothing stay hidden.
    """
    from dd_agents.extraction.lettering import measure

    raster = _draw(region, words, drawing)
    image = raster.image()
    lettering = measure(image)
    on_ink, specks = [], set()
    for token in layer:
        letters = (token.x0, token.baseline - _LETTER_HEIGHT * token.style.size, token.x1, token.baseline)
        pixels = b"".join(raster.rows(letters))
        if pixels and max(pixels) - min(pixels) > _INK_CONTRAST:
            on_ink.append(token)
        elif sum(map(str.isalnum, token.text)) <= 1:
            specks.add(id(token))  # the scanner took a speck for a mark
        elif pixels and median(pixels) < _BLACKED_OUT:
            audit.redacted = True
    if not lettering.is_text and lettering.letters < _MIN_PRINT_SHARE * sum(len(token.text) for token in on_ink):
        return False  # too little print for these words to be its reading
    words.tokens = [token for token in words.tokens if id(token) not in specks]
    checked, is_whole = ocr_layer.checked_figures(on_ink, image, raster.into)
    tones = image.histogram()
    paper = tones.index(max(tones))
    for token in on_ink:
        token.layer, token.method = "body", ocr_layer.METHOD
        token.superscript = token.bold = False
        x0, top, x1, bottom = map(round, raster.into.box(grow(box_of(token), _ERASER_REACH * token.style.size)))
        image.paste(paper, (x0, top, x1, bottom))
    # Painted words may as well be an older page, with a scan of the signed one laid over it.
    sound = not any(token.style.alpha for token in on_ink) and ocr_layer.is_sound([token.text for token in on_ink])
    if sound and is_whole and measure(image).letters < _UNEXPLAINED_LETTERS:
        return False
    for token in on_ink:
        token.doubtful = id(token) not in checked
    audit.poor_layer += on_ink
    return True
