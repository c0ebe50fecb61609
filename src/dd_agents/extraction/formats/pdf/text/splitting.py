"""Find the words in a row of glyphs, where PDFium has run several together."""

from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextStyle
from dd_agents.extraction.formats.pdf.text import rtl


def into_words(glyphs: list[PdfToken]) -> list[list[PdfToken]]:
    """The glyphs of each word: one ends at a gap, a step up or down, or a plain change of style."""
    words = [glyphs[:1]]
    for before, glyph in pairwise(glyphs):
        size = max(before.style.size, glyph.style.size)
        if (
            _is_gap(before, glyph, size)
            or _is_step(before, glyph, size)
            or not may_share_word(before.style, glyph.style)
        ):
            words.append([])
        words[-1].append(glyph)
    return words


# Shares of the font size.
_WIDEST_GAP = 0.6  # more than letters are spaced out by
_FURTHEST_BACK = 1.5  # an accent or a ligature steps back over one glyph, and no further


def _is_gap(before: PdfToken, glyph: PdfToken, size: float) -> bool:
    adjoining = -_FURTHEST_BACK * size < glyph.x0 - before.x1 < _WIDEST_GAP * size
    return not adjoining and not rtl.LETTER.search(before.text + glyph.text)


# Shares of the font size.
_PLAY = 0.15  # a greater step may be a note mark
_PLAY_OF_LETTERS = 0.3  # letters in one style are seldom that
_DEEPEST_SUBSCRIPT = 0.4


def _is_step(before: PdfToken, glyph: PdfToken, size: float) -> bool:
    if (before.text + glyph.text).isdigit() and differ_in_size(before.style, glyph.style):
        return True  # a smaller figure is no digit of an amount, however little it is raised or lowered
    step = abs(glyph.baseline - before.baseline)
    letters = before.style is glyph.style and (before.text + glyph.text).isalpha()
    if step <= (_PLAY_OF_LETTERS if letters else _PLAY) * size or rtl.is_mark(before.text, glyph.text):
        return False
    # A lowered figure, as in CO2, stays in its word.
    lower = glyph if glyph.baseline > before.baseline else before
    return not (lower.style.size < size and step < _DEEPEST_SUBSCRIPT * size)


_PLAINLY_SMALLER = 0.85  # times the size of the other type


def differ_in_size(one: TextStyle, other: TextStyle) -> bool:
    return min(one.size, other.size) < _PLAINLY_SMALLER * max(one.size, other.size)


_MIN_SIZE_RATIO, _MAX_SIZE_RATIO = 0.45, 2.2  # room for small capitals and subscripts within a word


def may_share_word(one: TextStyle, other: TextStyle) -> bool:
    """Whether a word may go from one style to the other. Its colour may change, unless one of the two is unseen."""
    return (
        one.angle == other.angle
        and one.alpha == other.alpha
        and _MIN_SIZE_RATIO * one.size < other.size < _MAX_SIZE_RATIO * one.size
        and (one.colour == other.colour or not (one.is_white or other.is_white))
    )


_INITIAL_SIZE = 1.8  # times the size of its text: it stands beside two lines or more


def with_initial(words: list[PdfToken]) -> list[PdfToken]:
    """Join a large initial, which drops beside several lines, to the rest of its word."""
    if len(words) != 2:
        return words
    initial, rest = words
    dropped = initial.style.size > _INITIAL_SIZE * rest.style.size and initial.baseline >= rest.baseline
    capital = len(initial.text) == 1 and initial.text.isupper()
    if dropped and capital and rest.text[:2].isalpha() and rest.style.alpha:
        return [replace(rest, text=initial.text + rest.text, x0=initial.x0, start=initial.start)]
    return words
