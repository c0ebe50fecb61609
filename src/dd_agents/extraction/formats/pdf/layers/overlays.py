"""What is laid over the text and changes its meaning: watermarks, margin stamps and strike-outs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from statistics import median

from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import Style, Token, luma
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap
from dd_agents.model.words import Rule

_PALE = 140  # tone on white paper
_MARGIN = 0.09  # of the page's width
# Between these heights above the baseline, as shares of the font size, a line runs through the small letters.
_STRIKE_LOW, _STRIKE_HIGH = 0.14, 0.52


def label_watermarks(words: PageWords, nearby: Nearby) -> None:
    """Slanting text, text up the margin, tiled text, and pale or huge text that lies across other words."""
    tokens, width = words.tokens, words.frame.width
    styles = words.text.styles.values()
    if not tokens or (len(styles) < 2 and not (tokens[0].turned or _is_pale(tokens[0].style))):
        return
    usual = median([token.style.size for token in tokens[:: 1 + len(tokens) // 50]])
    turned = [token for token in tokens if token.turned and token.layer == "body"]
    upright = [token for token in tokens if not token.turned] if turned else []
    left = min([_MARGIN * width, *[token.x0 for token in upright]])
    right = max([(1 - _MARGIN) * width, *[token.x1 for token in upright]])
    for token in turned:
        in_margin = token.x1 < left + 2 or token.x0 > right - 2
        if in_margin or (_is_slanting(token.style) and (token.style.size > 1.2 * usual or _is_pale(token.style))):
            token.layer = "furniture"
    for style in styles:
        if style.alpha and (_is_pale(style) or style.size > 3 * usual or (style.angle - words.turn) % 90):
            own = [token for token in tokens if token.style is style and token.layer == "body"]
            if own and (_is_laid_over(own, usual, len(tokens), nearby) or _is_tiled(own, words, nearby)):
                for token in own:
                    token.layer = "furniture"


def label_watermarks_on_scan(tokens: list[Token], printed: list[Box]) -> None:
    """A scan's own words are known only after OCR. Typed text across them is a watermark if it is pale or huge."""
    typed = [token for token in tokens if token.layer == "body" and not token.method]
    usual = median(bottom - top for _, top, _, bottom in printed)
    marks = {token.style for token in typed if _is_slanting(token.style)}
    for token in typed:
        style = token.style
        if style not in marks and (_is_pale(style) or style.size > 2 * usual):
            own = box_of(token)
            if any(area(overlap(own, box)) > 0.5 * area(box) for box in printed):
                marks.add(style)
    for token in typed:
        if token.style in marks:
            token.layer = "furniture"


def _is_slanting(style: Style) -> bool:
    return 10 < style.angle % 90 < 80


def _is_tiled(own: list[Token], words: PageWords, nearby: Nearby) -> bool:
    """The same few words all over the page. A table's grey "n/a" is too, but crosses nothing."""
    counts = Counter(token.text for token in own)
    left, top, right, bottom = enclose(map(box_of, own))
    if min(counts.values()) < 3 or right - left < 0.4 * words.frame.width or bottom - top < 0.4 * words.frame.height:
        return False
    is_alone = len(words.text.styles) == 1  # as on a scan
    beneath = (other for token in own for other in nearby.under(grow(box_of(token), 0.2 * token.style.size)))
    return own[0].turned or is_alone or any(other.style is not own[0].style for other in beneath)


def _is_laid_over(own: list[Token], usual: float, total: int, nearby: Nearby) -> bool:
    """For all the words of one style. Most of a page's words are its text, unless they are see-through or turned."""
    style, sample = own[0].style, own[:60]
    if 2 * len(own) >= total and style.alpha == 255 and not own[0].turned:
        return False
    ghostly = style.alpha < 160 and style.size > 1.8 * usual
    return ghostly or 5 * sum(_crosses_text(token, nearby) for token in sample) > len(sample)


def _is_pale(style: Style) -> bool:
    return 255 - (255 - luma(style.colour)) * style.alpha / 255 > _PALE


def _crosses_text(token: Token, nearby: Nearby) -> bool:
    size = token.style.size
    ink = box_of(token) if token.turned else (token.x0, token.baseline - 0.65 * size, token.x1, token.baseline)
    return any(
        other.style is not token.style and other.layer == "body" and holds_centre(ink, other) and len(other.text) > 1
        for other in nearby.under(ink)
    )


def label_strikes(words: PageWords, drawing: Drawing, nearby: Nearby, marked: Iterable[Rule]) -> None:
    """Words with a line through them are deleted, and the line is no longer a rule. `marked` are annotations."""
    flat = [rule for rule in drawing.rules if rule.shade is None and rule.x1 - rule.x0 > rule.bottom - rule.top]
    flat += marked
    if not flat:
        return
    lines = sorted({token.baseline: token.style.size for token in words.tokens}.items())
    struck: dict[int, Token] = {}
    strikes: list[Rule] = []
    for rule in flat:
        y = (rule.top + rule.bottom) / 2
        below = bisect_left(lines, (y + 0.5,))
        if not any(
            _STRIKE_LOW * size < baseline - y < _STRIKE_HIGH * size for baseline, size in lines[below : below + 6]
        ):
            continue
        crossed = [
            t for t in nearby.between(y, y + 40) if t.layer == "body" and not t.turned and _runs_through(rule, t)
        ]
        if crossed and _is_strike(rule, crossed, drawing):
            struck.update((token.start, token) for token in crossed)
            strikes.append(rule)

    def label(glyphs: list[Token]) -> None:
        near = [rule for rule in strikes if glyphs[0].top < rule.top < glyphs[0].bottom]
        for glyph in glyphs:
            middle = (glyph.x0 + glyph.x1) / 2
            if any(rule.x0 <= middle <= rule.x1 and _runs_through(rule, glyph) for rule in near):
                glyph.layer = "deleted"

    if strikes:
        words.relabel(struck.values(), label)
        used = set(map(id, strikes))
        drawing.rules = [rule for rule in drawing.rules if id(rule) not in used]


def _runs_through(rule: Rule, token: Token) -> bool:
    rise = (token.baseline - (rule.top + rule.bottom) / 2) / (token.style.size or 1)
    return _STRIKE_LOW < rise < _STRIKE_HIGH and token.x0 < rule.x1 - 0.5 and token.x1 > rule.x0 + 0.5


def _is_strike(rule: Rule, crossed: list[Token], drawing: Drawing) -> bool:
    """A strike ends about where its words do. A table's border or a chart's grid line runs on past them."""
    size = crossed[0].style.size
    left, right = min(token.x0 for token in crossed), max(token.x1 for token in crossed)
    before, after = left - rule.x0, rule.x1 - right
    inked = sum(min(token.x1, rule.x1) - max(token.x0, rule.x0) for token in crossed)
    # A redline also strikes the tab after a clause number, and the indent.
    if min(before, after) > size or inked < 0.4 * (rule.x1 - rule.x0 - 4 * size):
        return False
    # A label set into a line is drawn on a patch that blots the line out.
    patches = (fill.box for fill in drawing.fills if rule.x0 < fill.box[0] and fill.box[2] < rule.x1)
    return not any(holds_centre(patch, crossed[0]) for patch in patches)
