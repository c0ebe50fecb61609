"""Mend a page's words by looking at their neighbours: false gaps, raised marks and doubles."""

from collections import defaultdict
from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.bindings import bare, each
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage, join

_NARROW_GAP = 0.17  # of the font size: narrower than a space
_SPACED_OUT_GAP = 0.5  # of the font size: between the letters of a word that is spaced out
_SHORT_WORD = 2  # characters: a piece so short may be no word at all
_SPACES_SAMPLED = 100
_MAX_MADE_UP_SHARE = 1 / 3  # of a page's spaces: with more, it sets its words apart by gaps alone


def close_false_gaps(tokens: list[PdfToken], text: TextPage) -> list[PdfToken]:
    """Join the pieces of words that are only loosely set.

    PDFium makes up a space at any wide gap. On a page that has real spaces, a narrow one is no end of a word.
    """
    close = [
        index
        for index, (before, after) in enumerate(pairwise(tokens), 1)
        if after.x0 - before.x1 < _NARROW_GAP * after.style.size or len(after.text) == 1 == len(before.text)
        if before.baseline == after.baseline and before.style is after.style and before.end + 1 == after.start
    ]
    if not close:
        return tokens

    def made_up(indexes: list[int]) -> list[int]:
        return list(map(bare.FPDFText_IsGenerated, each(text.handle), indexes))

    false = {
        index
        for index, generated in zip(close, made_up([tokens[index].start - 1 for index in close]), strict=True)
        if generated and tokens[index].style.alpha and _belong_together(tokens[index - 1], tokens[index])
    }
    if not false:
        return tokens
    spaces = [t.end for t in tokens[:-1] if len(t.text) > _SHORT_WORD and text.text[t.end] == " "][:_SPACES_SAMPLED]
    if spaces and sum(made_up(spaces)) / len(spaces) > _MAX_MADE_UP_SHARE:
        return tokens
    mended: list[PdfToken] = []
    for index, token in enumerate(tokens):
        mended.append(join([mended.pop(), token]) if index in false else token)
    return mended


def _belong_together(before: PdfToken, after: PdfToken) -> bool:
    gap = (after.x0 - before.x1) / (after.style.size or 1)
    spaced_out = len(before.text) == 1 == len(after.text) and (before.text + after.text).isalpha()
    return (
        before.text[-1].isalnum()
        and after.text[0].isalnum()
        and 0 <= gap < (_SPACED_OUT_GAP if spaced_out else _NARROW_GAP)
    )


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
            high.superscript = touching or high.style.size < _SMALLER * size


_CELL = 4  # points: two longer words that start in one such cell may be copies
_CELLS_TO_A_ROW = 9973  # more than any page has
_COPY_OFFSET = 0.12  # of the font size: the furthest that a copy lies from the first
_COPY_OFFSET_OF_WIDTH = 0.45  # of the word's width, so that the two letters of "ll" are not taken for copies
_COPIES_SEARCHED = 200  # earlier words of the same text, so that a page of zeros stays quick


def without_overprints(tokens: list[PdfToken]) -> list[PdfToken]:
    """Keep one copy of text that is drawn twice, a hair apart, to look bold or have a shadow.

    PDFium drops only the copies that come at once.
    """
    # Every word of every page passes here, so a cell is one number and not a pair.
    cells = [int(t.x0 / _CELL) + _CELLS_TO_A_ROW * int(t.top / _CELL) for t in tokens if len(t.text) > _SHORT_WORD]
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
