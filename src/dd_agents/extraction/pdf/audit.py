"""Ask of each page: is everything visible on it explained by the text we hold?"""

import math
import zlib
from collections.abc import Hashable, Iterable
from statistics import median

from msgspec import Struct

from dd_agents.extraction.pdf import embedded
from dd_agents.extraction.pdf.drawing import Drawing, Shape
from dd_agents.extraction.pdf.geometry import area, box_of, grow, holds_centre, overlap, union
from dd_agents.extraction.pdf.library import Handle, raw_image_data
from dd_agents.extraction.pdf.raster import Raster, draw, fitting_scale
from dd_agents.extraction.pdf.spelling import UNKNOWN
from dd_agents.extraction.pdf.textpage import Token
from dd_agents.extraction.pdf.words import PageWords
from dd_agents.model import Box

_SCAN_SHARE = 0.5  # of the page's area
_MARGIN = 0.11  # of the page's height, at its head and foot
_MIN_WIDTH, _MIN_HEIGHT = 14, 4.5  # points: room for two or three small letters
_MIN_ART_POINTS = 60  # three outlined letters
_SMALL_PRINT_POINTS = 13
_LARGEST_LETTER = 60
_FEW_WORDS = 10
_UNEXPLAINED_LETTERS = 16
_SCALE, _MAX_PIXELS = 2.0, 2_500_000


class Region(Struct):
    """Pictures and artwork that touch, and so may be one picture."""

    box: Box
    shapes: list[Shape]
    stamp: bool = False  # it is an annotation's


class Audit(Struct):
    """What OCR must read."""

    scan: bool = False  # the page as a whole is a picture
    regions: list[Region] = []
    garbled: list[Token] = []  # in a font whose map is missing or wrong
    incomplete: list[Token] = []  # good but for a glyph or two
    poor_layer: list[Token] = []  # a scanner's OCR that is not to be trusted
    redacted: bool = False  # such a layer has words where the picture is blacked out

    @property
    def needs_ocr(self) -> bool:
        return bool(self.scan or self.regions or self.garbled or self.incomplete)


Verdicts = dict[Hashable, bool]
"""Whether a picture holds text, for those that come again on every page."""


def audit_page(words: PageWords, drawing: Drawing, stamps: list[Box], verdicts: Verdicts) -> Audit:
    audit = Audit()
    _find_unreadable(words, audit)
    regions = _regions(drawing) + [Region(box, [], stamp=True) for box in stamps]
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
            key = _signature(region)
            if key is None or key not in verdicts:
                verdicts[key] = _holds_text(region, words, drawing)
            unread = verdicts[key]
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


def _regions(drawing: Drawing) -> list[Region]:
    regions = _cluster(drawing.pictures, 3)
    regions += [r for r in _cluster(drawing.art, 9) if sum(shape.points for shape in r.shapes) >= _MIN_ART_POINTS]
    merged: list[Region] = []
    for region in sorted(regions, key=lambda region: -area(region.box)):
        short, long = sorted((region.box[2] - region.box[0], region.box[3] - region.box[1]))
        if short < _MIN_HEIGHT or long < _MIN_WIDTH:
            continue
        if host := next((r for r in merged if area(overlap(r.box, region.box)) > 0.8 * area(region.box)), None):
            host.shapes += region.shapes
        else:
            merged.append(region)
    return merged


def _cluster(shapes: Iterable[Shape], least: float) -> list[Region]:
    """A sweep down the page, in which a region is closed once the shapes have passed below it."""
    done: list[Region] = []
    active: list[Region] = []
    for shape in sorted(shapes, key=lambda shape: shape.box[1]):
        x0, top, x1, bottom = shape.box
        # Large letters stand further apart.
        reach = max(least, bottom - top) if shape.colour is not None and bottom - top < _LARGEST_LETTER else least
        joined, others = Region(shape.box, [shape]), []
        for region in active:
            if region.box[3] + reach < top:
                done.append(region)
            elif region.box[0] - reach <= x1 and x0 <= region.box[2] + reach:
                small, large = sorted((region.shapes, joined.shapes), key=len)
                large += small
                joined = Region(union((region.box, joined.box)), large)
            else:
                others.append(region)
        active = [*others, joined]
    return done + active


def _signature(region: Region) -> Hashable | None:
    if region.stamp:
        return None
    parts = (_checksum(s.source) if s.colour is None else (s.points, s.box) for s in region.shapes)
    return region.box, tuple(parts)


def _checksum(image: Handle) -> int:
    data = raw_image_data(image)
    return zlib.crc32(data) if data else image


def _in_margin(box: Box, words: PageWords) -> bool:
    return box[3] < _MARGIN * words.frame.height or box[1] > (1 - _MARGIN) * words.frame.height


def _draw(region: Region, words: PageWords, drawing: Drawing) -> Raster:
    box = overlap(grow(region.box, 2), (0, 0, words.frame.width, words.frame.height))
    scale = fitting_scale(box, _SCALE, _MAX_PIXELS)
    return draw(words.text.page, words.turn, box, scale, without=drawing.texts(), annotations=region.stamp)


def _holds_text(region: Region, words: PageWords, drawing: Drawing) -> bool:
    from dd_agents.extraction.pdf.lettering import measure

    raster = _draw(region, words, drawing)
    lettering = measure(raster.image())
    if lettering.is_text:
        return True
    if sum(token.layer == "body" for token in words.tokens) < _FEW_WORDS:  # nothing else explains this page
        return lettering.letters >= 12 or lettering.is_few_words(math.inf)
    if not lettering.is_few_words(_SMALL_PRINT_POINTS * raster.into.a):
        return False
    return not _is_letterhead(region.box, words) or (lettering.letters >= 12 and lettering.share > 0.9)


def _is_letterhead(box: Box, words: PageWords) -> bool:
    """At the head or foot of the page, and not part of a line of text."""
    top, bottom = box[1] / words.frame.height, box[3] / words.frame.height
    if not ((top < _MARGIN and bottom < 1.6 * _MARGIN) or (bottom > 1 - _MARGIN and top > 1 - 1.6 * _MARGIN)):
        return False
    beside = (box[0] - 12, box[1], box[2] + 12, box[3])
    return box[3] - box[1] > 2 * _SMALL_PRINT_POINTS or not any(area(overlap(beside, box_of(t))) for t in words.tokens)


def _layer_falls_short(region: Region, layer: list[Token], words: PageWords, drawing: Drawing, audit: Audit) -> bool:
    """Take the invisible words that lie on ink as the picture's text. Those on nothing stay hidden."""
    from dd_agents.extraction.pdf.lettering import measure

    raster = _draw(region, words, drawing)
    image = raster.image()
    lettering = measure(image)
    on_ink = []
    for token in layer:
        pixels = b"".join(raster.rows((token.x0, token.baseline - 0.6 * token.style.size, token.x1, token.baseline)))
        if pixels and max(pixels) - min(pixels) > 40:
            on_ink.append(token)
        elif not any(map(str.isalnum, token.text)):
            token.layer = "furniture"  # a speck that the scanner took for a mark
        elif pixels and median(pixels) < 70:
            audit.redacted = True
    if not lettering.is_text and lettering.letters < 0.25 * sum(len(token.text) for token in on_ink):
        return False  # too little print for these words to be its reading
    paper = image.histogram()
    for token in on_ink:
        token.layer, token.method, token.superscript, token.bold = "body", embedded.METHOD, False, False
        x0, top, x1, bottom = map(round, raster.into.box(grow(box_of(token), 0.15 * token.style.size)))
        image.paste(paper.index(max(paper)), (x0, top, x1, bottom))
    # Painted words may as well be an older page, with a scan of the signed one laid over it.
    sound = not any(token.style.alpha for token in on_ink) and embedded.is_sound([token.text for token in on_ink])
    if sound and measure(image).letters < _UNEXPLAINED_LETTERS:
        return False
    for token in on_ink:
        token.doubtful = True
    audit.poor_layer += on_ink
    return True
