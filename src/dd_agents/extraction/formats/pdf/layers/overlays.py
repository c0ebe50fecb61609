"""What is laid over the text and is no part of it: watermarks and margin stamps."""

from collections import Counter
from statistics import median

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextStyle, luma
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap

_MARGIN = 0.09  # of the page's width, unless its upright text reaches further out
_MARGIN_PLAY = 2  # points by which a stamp in the margin may reach into that text
_SIZES_SAMPLED = 50  # words, for the page's usual size
# Multiples of that size.
_LARGER = 1.2  # slanting text no larger may be the heading of a narrow column
_HUGE = 3  # more than most headings


def label_watermarks(words: PageWords, nearby: Nearby) -> None:
    """Label as furniture slanting text, text up the margin, tiled text, and pale or huge text across other words."""
    tokens, width = words.tokens, words.frame.width
    styles = words.text.styles.values()
    if not tokens or (len(styles) < 2 and not (tokens[0].turned or _is_pale(tokens[0].style))):
        return
    usual = median([token.style.size for token in tokens[:: 1 + len(tokens) // _SIZES_SAMPLED]])
    turned = [token for token in tokens if token.turned and token.layer == "body"]
    upright = [token for token in tokens if not token.turned] if turned else []
    left = min([_MARGIN * width, *[token.x0 for token in upright]])
    right = max([(1 - _MARGIN) * width, *[token.x1 for token in upright]])
    for token in turned:
        in_margin = token.x1 < left + _MARGIN_PLAY or token.x0 > right - _MARGIN_PLAY
        if in_margin or (_is_slanting(token.style) and (token.style.size > _LARGER * usual or _is_pale(token.style))):
            token.layer = "furniture"
    for style in styles:
        if style.alpha and (_is_pale(style) or style.size > _HUGE * usual or (style.angle - words.turn) % 90):
            own = [token for token in tokens if token.style is style and token.layer == "body"]
            if own and (_is_laid_over(own, usual, len(tokens), nearby) or _is_tiled(own, words, nearby)):
                for token in own:
                    token.layer = "furniture"


_HUGE_ON_SCAN = 2  # times the height of the scan's usual word
_COVERED_SHARE = 0.5  # of a scanned word's area: an entry typed beside it overlaps it less


def label_watermarks_on_scan(tokens: list[PdfToken], printed: list[Box]) -> None:
    """Label as furniture typed text that slants, or is pale or huge and lies across a scan's words.

    The boxes of those, `printed`, are known only after OCR.
    """
    typed = [token for token in tokens if token.layer == "body" and not token.method]
    usual = median(bottom - top for _, top, _, bottom in printed)
    watermarks = {token.style for token in typed if _is_slanting(token.style)}
    for token in typed:
        style = token.style
        if style not in watermarks and (_is_pale(style) or style.size > _HUGE_ON_SCAN * usual):
            own = box_of(token)
            if any(area(overlap(own, box)) > _COVERED_SHARE * area(box) for box in printed):
                watermarks.add(style)
    for token in typed:
        if token.style in watermarks:
            token.layer = "furniture"


_LEAST_SLANT = 10  # degrees from level or upright: less is only askew


def _is_slanting(style: TextStyle) -> bool:
    return _LEAST_SLANT < style.angle % 90 < 90 - _LEAST_SLANT


_MIN_TILES = 3  # times that each word comes
_TILED_SPREAD = 0.4  # of the page's width and height: more than one column or row
_TILE_REACH = 0.2  # of the font size: a tile that falls just between two lines still lies on the text


def _is_tiled(own: list[PdfToken], words: PageWords, nearby: Nearby) -> bool:
    """Whether the same few words lie all over the page. A table's grey "n/a" does too, but crosses nothing."""
    counts = Counter(token.text for token in own)
    left, top, right, bottom = enclose(map(box_of, own))
    spread = right - left >= _TILED_SPREAD * words.frame.width and bottom - top >= _TILED_SPREAD * words.frame.height
    if min(counts.values()) < _MIN_TILES or not spread:
        return False
    is_alone = len(words.text.styles) == 1  # as on a scan
    beneath = (other for token in own for other in nearby.under(grow(box_of(token), _TILE_REACH * token.style.size)))
    return own[0].turned or is_alone or any(other.style is not own[0].style for other in beneath)


_GHOSTLY_ALPHA, _GHOSTLY_SIZE = 160, 1.8  # of 255, and times the usual size: no heading is both see-through and large
_CROSSINGS_SAMPLED = 60  # words
_CROSSING_SHARE = 0.2  # of those: much of a watermark falls on blank paper


def _is_laid_over(own: list[PdfToken], usual: float, total: int, nearby: Nearby) -> bool:
    """Whether the words of one style are a watermark.

    Most of a page's words are its text, unless they are see-through or turned.
    """
    style, sample = own[0].style, own[:_CROSSINGS_SAMPLED]
    if len(own) >= total / 2 and style.alpha == 255 and not own[0].turned:
        return False
    ghostly = style.alpha < _GHOSTLY_ALPHA and style.size > _GHOSTLY_SIZE * usual
    return ghostly or sum(_crosses_text(token, nearby) for token in sample) / len(sample) > _CROSSING_SHARE


_PALE = 140  # of 255: a tone on white paper that is lighter than text meant to be read


def _is_pale(style: TextStyle) -> bool:
    return 255 - (255 - luma(style.colour)) * style.alpha / 255 > _PALE


_CAPITAL_HEIGHT = 0.65  # of the font size


def _crosses_text(token: PdfToken, nearby: Nearby) -> bool:
    size = token.style.size
    ink = (
        box_of(token) if token.turned else (token.x0, token.baseline - _CAPITAL_HEIGHT * size, token.x1, token.baseline)
    )
    return any(
        other.style is not token.style and other.layer == "body" and holds_centre(ink, other) and len(other.text) > 1
        for other in nearby.under(ink)
    )
