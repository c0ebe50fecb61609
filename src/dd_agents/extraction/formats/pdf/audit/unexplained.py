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
from dd_agents.extraction.formats.pdf.pdfium.textpage import Token
from dd_agents.extraction.formats.pdf.text.spelling import UNKNOWN
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap

if TYPE_CHECKING:
    from dd_agents.extraction.lettering import Lettering

_SCAN_SHARE = 0.5  # of the page's area
_MARGIN = 0.11  # of the page's height, at its head and foot
_SMALL_PRINT_POINTS = 13
_FEW_WORDS = 10
_BANNER_LETTERS = 80  # a brand and a title
_UNEXPLAINED_LETTERS = 16
_SCALE, _MAX_PIXELS = 2.0, 2_500_000


class Audit(Struct):
    """What OCR must read."""

    scan: bool = False  # the page as a whole is a picture
    regions: list[Region] = []
    garbled: list[Token] = []  # in a font whose map is missing or wrong
    incomplete: list[Token] = []  # good but for a glyph or two
    poor_layer: list[Token] = []  # a scanner's OCR that is not to be trusted
    damaged: bool = False  # a picture cannot be decoded
    redacted: bool = False  # such a layer has words where the picture is blacked out

    @property
    def needs_ocr(self) -> bool:
        return bool(self.scan or self.regions or self.garbled or self.incomplete)


Glances = dict[Hashable, "Lettering"]
"""The print in pictures already seen, since many come again on every page. Heights are in points."""


def audit_page(words: PageWords, drawing: Drawing, stamps: list[Box], glances: Glances) -> Audit:
    audit = Audit()
    _find_unreadable(words, audit)
    regions = find_regions(drawing) + [Region(box, [], stamp=True) for box in stamps]
    page_area = words.frame.width * words.frame.height
    for region in regions:
        box = region.box
        large = area(box) >= _SCAN_SHARE * page_area and any(shape.colour is None for shape in region.shapes)
        inside = [token for token in words.tokens if holds_centre(box, token)]
        unseen = [token for token in inside if token.layer == "hidden" and token.style.size > 2.5]
        # Some scanners paint their reading, and then the picture over it.
        beneath = large and 2 * len(unseen) > len(inside)
        layer = [token for token in unseen if beneath or not token.style.alpha]
        typed = sum(token.layer == "body" and not _in_margin(box_of(token), words) for token in inside)
        if len(layer) >= 3 and not region.stamp:
            unread = _layer_falls_short(region, layer, words, drawing, audit)
        elif large and not typed:
            unread = True
        else:
            if (key := signature(region)) not in glances:
                glances[key] = _glance(region, words, drawing)
                if not glances[key].letters:
                    audit.damaged |= any(is_undecodable(words.text.page, s.source) for s in region.shapes[:4])
            unread = glances[key].is_text or _has_few_words(glances[key], box, words)
            banner = box[3] < words.frame.height / 3 and box[1] < _MARGIN * words.frame.height
            region.sure = glances[key].is_text and not (banner and glances[key].letters < _BANNER_LETTERS)
        if unread:
            audit.scan |= large
            audit.regions.append(region)
    return audit


def _find_unreadable(words: PageWords, audit: Audit) -> None:
    text = words.text
    junk = {style for style in text.styles.values() if style.font.garbled and style.alpha}
    if not junk and not words.has_unknown_glyphs:
        return
    for token in words.tokens:
        styles = {text.runs[source][0] for source in text.sources(range(token.start, token.end))} if junk else ()
        if not junk.isdisjoint(styles):
            audit.garbled.append(token)
        elif UNKNOWN in token.text and token.layer != "hidden" and (junk or any(map(str.isalnum, token.text))):
            audit.incomplete.append(token)
    if len(audit.garbled) > len(words.tokens) / 2:
        audit.garbled, audit.incomplete = audit.garbled + audit.incomplete, []


def _in_margin(box: Box, words: PageWords) -> bool:
    return box[3] < _MARGIN * words.frame.height or box[1] > (1 - _MARGIN) * words.frame.height


def _draw(region: Region, words: PageWords, drawing: Drawing) -> Raster:
    box = overlap(grow(region.box, 2), (0, 0, words.frame.width, words.frame.height))
    scale = fitting_scale(box, _SCALE, _MAX_PIXELS)
    return draw(words.text.page, words.turn, box, scale, without=drawing.texts(), annotations=region.stamp)


def _glance(region: Region, words: PageWords, drawing: Drawing) -> "Lettering":
    from dd_agents.extraction.lettering import measure

    raster = _draw(region, words, drawing)
    lettering = measure(raster.image())
    return lettering._replace(height=lettering.height / raster.into.a)


def _has_few_words(lettering: "Lettering", box: Box, words: PageWords) -> bool:
    if sum(token.layer == "body" for token in words.tokens) < _FEW_WORDS:  # nothing else explains this page
        return lettering.letters >= 12 or lettering.is_few_words(math.inf)
    if lettering.plain and lettering.letters and lettering.share > 0.8 and _follows_words(box, words):
        return True
    whole_line = lettering.letters >= 12 and lettering.share > 0.9 and lettering.height <= _SMALL_PRINT_POINTS
    return lettering.is_few_words(_SMALL_PRINT_POINTS) and (whole_line or not _is_letterhead(box, words))


def _follows_words(box: Box, words: PageWords) -> bool:
    """A picture no taller than a line, with words before it, stands for a value, however short."""
    x0, top, _, bottom = box
    if bottom - top > 2 * _SMALL_PRINT_POINTS or _in_margin(box, words):
        return False
    return any(t.layer == "body" and t.x1 < x0 + 2 and top < t.baseline - 2 < bottom for t in words.tokens)


def _is_letterhead(box: Box, words: PageWords) -> bool:
    """At the head or foot of the page, and not part of a line of text."""
    top, bottom = box[1] / words.frame.height, box[3] / words.frame.height
    if not ((top < _MARGIN and bottom < 1.6 * _MARGIN) or (bottom > 1 - _MARGIN and top > 1 - 1.6 * _MARGIN)):
        return False
    if bottom < _MARGIN / 2 or top > 1 - _MARGIN / 2:
        return True
    beside = (box[0] - 12, box[1], box[2] + 12, box[3])
    return box[3] - box[1] > 2 * _SMALL_PRINT_POINTS or not any(area(overlap(beside, box_of(t))) for t in words.tokens)


def _layer_falls_short(region: Region, layer: list[Token], words: PageWords, drawing: Drawing, audit: Audit) -> bool:
    """Take the invisible words that lie on ink as the picture's text. Those on nothing stay hidden."""
    from dd_agents.extraction.lettering import measure

    raster = _draw(region, words, drawing)
    image = raster.image()
    lettering = measure(image)
    on_ink, specks = [], set()
    for token in layer:
        pixels = b"".join(raster.rows((token.x0, token.baseline - 0.6 * token.style.size, token.x1, token.baseline)))
        if pixels and max(pixels) - min(pixels) > 40:
            on_ink.append(token)
        elif sum(map(str.isalnum, token.text)) < 2:
            specks.add(id(token))  # the scanner took a speck for a mark
        elif pixels and median(pixels) < 70:
            audit.redacted = True
    if not lettering.is_text and lettering.letters < 0.25 * sum(len(token.text) for token in on_ink):
        return False  # too little print for these words to be its reading
    words.tokens = [token for token in words.tokens if id(token) not in specks]
    paper = image.histogram()
    for token in on_ink:
        token.layer, token.method, token.superscript, token.bold = "body", ocr_layer.METHOD, False, False
        x0, top, x1, bottom = map(round, raster.into.box(grow(box_of(token), 0.15 * token.style.size)))
        image.paste(paper.index(max(paper)), (x0, top, x1, bottom))
    # Painted words may as well be an older page, with a scan of the signed one laid over it.
    sound = not any(token.style.alpha for token in on_ink) and ocr_layer.is_sound([token.text for token in on_ink])
    if sound and measure(image).letters < _UNEXPLAINED_LETTERS:
        return False
    for token in on_ink:
        token.doubtful = True
    audit.poor_layer += on_ink
    return True
