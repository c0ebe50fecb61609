"""Mend a page's words by looking at their neighbours: raised marks and doubles."""

from collections import defaultdict
from itertools import pairwise
from math import trunc

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken

_LONGEST_SUPERSCRIPT = 8  # characters: a few note numbers, as in "(1)(2)"
# Shares of the size of the text on the baseline.
_MAX_TUCK, _MAX_GAP = 0.4, 0.6  # a superscript may be kerned over its word, or stand a space away
_LEVEL = 0.05  # a smaller rise is rounding
_MIN_RISE, _MAX_RISE = 0.15, 0.75  # less is an uneven line, and more is the line above
_SMALLER = 0.88  # type that is plainly smaller
_TOUCHING, _SAME_SIZE = 0.1, 1.01  # type of the same size is raised only if it touches its word
_MAX_SIZE_RATIO = 2.6  # beside text so many times larger, a word is on a line of its own


def mark_superscripts(tokens: list[PdfToken]) -> None:
    """Mark the short words that are raised beside a neighbour, as note numbers are."""
    for before, after in pairwise(tokens):
        if before.baseline == after.baseline and not before.superscript:
            continue
        low, high = (before, after) if before.baseline > after.baseline else (after, before)
        size, gap = low.style.size, max(after.x0 - before.x1, before.x0 - after.x1)
        if (
            len(high.text) > _LONGEST_SUPERSCRIPT
            or not -_MAX_TUCK * size < gap < _MAX_GAP * size
            or low.turned
            or high.turned
        ):
            continue
        rise = low.baseline - high.baseline
        if before.superscript and abs(rise) < _LEVEL * size and before.style is after.style:
            after.superscript = len(after.text) <= _LONGEST_SUPERSCRIPT
        elif _MIN_RISE * size < rise < _MAX_RISE * size and size < _MAX_SIZE_RATIO * high.style.size:
            touching = gap < _TOUCHING * size and high.style.size < _SAME_SIZE * size
            high.superscript |= touching or high.style.size < _SMALLER * size


_SHORT_WORD = 2  # characters: words so short stand close together by chance
_CELL = 4.0  # points: two longer words that start in one such cell may be copies
_CELLS_TO_A_ROW = 9973  # more than any page has
_COPY_OFFSET = 0.12  # of the font size: the furthest that a copy lies from the first
_COPY_OFFSET_OF_WIDTH = 0.45  # of the word's width, so that the two letters of "ll" are not taken for copies
_COPIES_SEARCHED = 200  # earlier words of the same text, so that a page of zeros stays quick


def without_overprints(tokens: list[PdfToken]) -> list[PdfToken]:
    """Keep one copy of text that is drawn twice, a hair apart, to look bold or have a shadow.

    PDFium drops only the copies that come at once.
    """
    # Every word of every page passes here, so a cell is one number and not a pair, and `trunc` is quicker than `int`.
    cells = [trunc(t.x0 / _CELL) + _CELLS_TO_A_ROW * trunc(t.top / _CELL) for t in tokens if len(t.text) > _SHORT_WORD]
    if len(set(cells)) == len(cells):
        return tokens
    kept: list[PdfToken] = []
    copies: dict[str, list[int]] = defaultdict(list)
    for token in tokens:
        reach = min(_COPY_OFFSET * token.style.size, _COPY_OFFSET_OF_WIDTH * (token.x1 - token.x0))
        for index in copies[token.text][-_COPIES_SEARCHED:]:
            first = kept[index]
            if abs(first.x0 - token.x0) <= reach and abs(first.top - token.top) <= _COPY_OFFSET * token.style.size:
                if token.layer != "hidden":  # the later copy is the one on top
                    emboldened = first.style is token.style and first.x0 != token.x0
                    kept[index] = replace(token, bold=token.bold or emboldened)
                break
        else:
            copies[token.text].append(len(kept))
            kept.append(token)
    return kept
