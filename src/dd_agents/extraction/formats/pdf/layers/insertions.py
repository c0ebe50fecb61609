"""The words that a redline shows as inserted: underlined in their own colour, or underlined twice."""

import re
from bisect import bisect_left

from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing, DrawnLine
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box
from dd_agents.model.geometry import holds_centre
from dd_agents.model.words import Rule

_ADDRESS = re.compile(r"://|^www\.|\w@\w")
_VIVID = 50  # of 255, between the strongest and the weakest of red, green and blue
_SAME_COLOUR = 30  # of 255, in each of the three


def mark_insertions(words: PageWords, drawing: Drawing, links: list[Box], has_deletions: bool) -> bool:
    """Mark the inserted words, and say whether there are any.

    Links, headings and totals are underlined too. So the page must also show a deletion, or a change bar in the margin
    beside the words, unless they are both in colour and underlined twice.
    """
    if not drawing.rules:
        return False
    coloured = {style for style in words.text.styles.values() if _is_vivid(style.colour)}
    if not (coloured or has_deletions):
        return False
    nearby = Nearby(words.tokens)
    linked = {token.start for link in links for token in nearby.under(link) if holds_centre(link, token)}
    candidates = [t for t in words.tokens if (has_deletions or t.style in coloured) and t.start not in linked]
    lines = [rule for rule in drawing.rules if isinstance(rule, DrawnLine) and _is_level(rule)]
    lines.sort(key=_height)
    underlined = {
        token.start: (token, under)
        for token in candidates
        if token.layer == "body" and not token.turned and (under := _lines_under(token, lines, nearby))
        if not _ADDRESS.search(token.text)
    }
    if not underlined:
        return False
    bars = _change_bars(words, drawing)

    def label(glyphs: list[PdfToken]) -> None:
        token, under = underlined[glyphs[0].start]
        is_redline = has_deletions or any(bar.top < token.baseline and token.top < bar.bottom for bar in bars)
        for glyph in glyphs:
            own = [line for line in under if line.x0 <= (glyph.x0 + glyph.x1) / 2 <= line.x1]
            own = [line for line in own if _are_alike(line.paint()[0], glyph.style.colour)]
            is_double = len({round(_height(line), 1) for line in own}) > 1
            if _is_vivid(glyph.style.colour):
                glyph.inserted = is_double or (is_redline and bool(own))
            else:
                glyph.inserted = is_double and is_redline and _is_in_sentence(token, nearby)

    words.relabel([token for token, _ in underlined.values()], label)
    return any(token.inserted for token in words.tokens)


def _is_vivid(colour: int) -> bool:
    return max(colour.to_bytes(3)) - min(colour.to_bytes(3)) > _VIVID


def _are_alike(one: int, other: int) -> bool:
    return all(abs(a - b) < _SAME_COLOUR for a, b in zip(one.to_bytes(3), other.to_bytes(3), strict=True))


def _is_level(rule: Rule) -> bool:
    return rule.x1 - rule.x0 > rule.bottom - rule.top


def _height(rule: Rule) -> float:
    return (rule.top + rule.bottom) / 2


# Shares of the font size.
_DEEPEST_UNDERLINE = 0.33  # under the baseline
_OVERSHOOT = 1  # an underline ends with its words at one end at least, and a table's rule runs on
_WORD_GAP = 1


def _lines_under(token: PdfToken, lines: list[DrawnLine], nearby: Nearby) -> list[DrawnLine]:
    size = token.style.size
    start = bisect_left(lines, token.baseline, key=_height)
    end = bisect_left(lines, token.baseline + _DEEPEST_UNDERLINE * size, key=_height)
    under = []
    for line in lines[start:end]:
        if line.is_alone and line.x0 < token.x1 and line.x1 > token.x0:
            over = nearby.under((line.x0, token.top, line.x1, token.baseline)) or [token]
            before, after = min(word.x0 for word in over) - line.x0, line.x1 - max(word.x1 for word in over)
            if min(before, after) < _OVERSHOOT * size:
                under.append(line)
    return under


def _is_in_sentence(token: PdfToken, nearby: Nearby) -> bool:
    """Whether it is a word or has one beside it, as the total of a table has not."""
    reach = _WORD_GAP * token.style.size
    beside = nearby.under((token.x0 - reach, token.top, token.x1 + reach, token.baseline))
    return any(word.layer == "deleted" or any(map(str.islower, word.text)) for word in beside)


_BAR_DISTANCE = 5  # points from the text: a nearer line is a table's
_BAR_SHARE = 0.8  # of the text's height: a longer line is the border of the page


def _change_bars(words: PageWords, drawing: Drawing) -> list[Rule]:
    """The upright lines in the margin that stand alone, as no side of a frame does."""
    body = [token for token in words.tokens if token.layer == "body"]
    left, right = min(token.x0 for token in body), max(token.x1 for token in body)
    lines = [rule for rule in drawing.rules if rule.shade is None]
    level = list(filter(_is_level, lines))
    return [
        rule
        for rule in lines
        if not _is_level(rule)
        and (rule.x1 < left - _BAR_DISTANCE or rule.x0 > right + _BAR_DISTANCE)
        and rule.bottom - rule.top < _BAR_SHARE * words.frame.height
        and not any(other.x0 - _BAR_DISTANCE < rule.x0 < other.x1 + _BAR_DISTANCE for other in level)
    ]
