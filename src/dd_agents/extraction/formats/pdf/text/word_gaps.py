"""Where PDFium's spaces are not the page's: a word that is spaced out, and two words that are set tight."""

import re
from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

from dd_agents.extraction.formats.pdf.pdfium.bindings import bare, each
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage, join
from dd_agents.model.geometry import Transform

_NARROW_GAP = 0.17  # of the font size: narrower than a space
_SPACED_OUT_GAP = 0.5  # of the font size: between the letters of a word that is spaced out
_TIGHTEST_SPACE = 0.1  # of the font size, by which a gap between words is wider than those between their letters
_SHORT_WORD = 2  # characters: a piece so short may be no word at all
_SPACES_SAMPLED = 100
_MAX_MADE_UP_SHARE = 1 / 3  # of a page's spaces: with more, it sets its words apart by gaps alone


def close_false_gaps(tokens: list[PdfToken], text: TextPage, into: Transform) -> list[PdfToken]:
    """Join the pieces of a word that is loosely set.

    PDFium makes up a space at any wide gap. On a page that has real spaces, such a gap is no end of a word.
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
        if generated and tokens[index].style.alpha and _belong_together(tokens[index - 1], tokens[index], text, into)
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


def _belong_together(before: PdfToken, after: PdfToken, text: TextPage, into: Transform) -> bool:
    (gap,), pair = _gaps([before, after]), before.text[-1] + after.text[0]
    if gap < 0 or not pair.isalnum():
        return False
    if len(before.text) == 1 == len(after.text):
        return gap < (_SPACED_OUT_GAP if pair.isalpha() else _NARROW_GAP)
    if not pair.isupper():  # only titles are set loosely, and an "f" may lean over a real space
        return False
    within = [own for piece in (before, after) for own in _gaps(text.glyphs(piece.start, piece.end, into))]
    return gap < _letter_gap(within) + _TIGHTEST_SPACE


def _gaps(pieces: list[PdfToken]) -> list[float]:
    """The space between each two, as a share of the font size."""
    return [(after.x0 - before.x1) / (after.style.size or 1) for before, after in pairwise(pieces)]


def _letter_gap(gaps: list[float]) -> float:
    return max(median_low(gaps), 0) if gaps else 0


_CLAUSE_NUMBER = r"(?:[0-9]{1,2}(?:\.[0-9]{1,2}){0,5}\.?(?:\(\w{1,4}\))*|(?:\(\w{1,4}\))+|[a-zA-Z]\))"
_FIRST_WORD = r"[“\"(\[]?(?:[A-ZÀ-ÝА-Я](?:[a-zß-ÿа-я]|[A-ZÀ-ÝА-Я]{2})[^\s0-9]*|A)(?!\S)"
_BULLET = "[•·▪●☐☑☒✓\uf020-\uf0ff]"
_TIGHT_NUMBER = re.compile(rf"\n *(?:{_CLAUSE_NUMBER}(?={_FIRST_WORD})|{_BULLET}(?=[^\W\d]{{2}}))")
_MAY_BE_TWO = re.compile(r"[0-9](?:[0-9]*[A-Za-z]|[0-9]{3,}|(?<=[a-z].))")
# Shares of the font size.
_APART = 0.04  # more than rounding, between a clause number and its text
_LEFT_CLEAR = 0.12  # after a word that was cut off, so that layout does not take the two for parts of one


def open_tight_gaps(tokens: list[PdfToken], text: TextPage, into: Transform) -> list[PdfToken]:
    """Part a clause number or bullet from its first word, and a figure from its neighbour, where PDFium has not."""
    number_ends = {match.end() - 1 for match in _TIGHT_NUMBER.finditer("\n" + text.text)}
    figures = [match.span() for match in _MAY_BE_TWO.finditer(text.text)]
    before, last = [max(start - 1, 0) for start, _ in figures], [end - 1 for _, end in figures]
    # Only what is drawn in several goes can have a gap that PDFium overlooks.
    firsts = [index + text.text[index].isspace() for index in before]
    pairs = zip(last, text.sources(firsts), text.sources(last), strict=True)
    places = number_ends.union([index for index, one, other in pairs if one != other])
    if not places:
        return tokens
    ordered = sorted(tokens, key=attrgetter("start"))
    starts = [token.start for token in ordered]
    pieces = {}
    for token in [ordered[index] for index in {bisect_right(starts, place) - 1 for place in places}]:
        is_as_drawn = token.text == text.text[token.start : token.end] and not token.turned and token.style.alpha
        if is_as_drawn and (words := _words_of(text.glyphs(token.start, token.end, into), number_ends)):
            pieces[token.start] = words
    if not pieces:
        return tokens
    return [piece for token in tokens for piece in pieces.get(token.start, (token,))]


def _words_of(glyphs: list[PdfToken], number_ends: set[int]) -> list[PdfToken]:
    """The words that these glyphs make, or none if they are one."""
    gaps = _gaps(glyphs)
    widest = _letter_gap(gaps) + _TIGHTEST_SPACE
    cuts = []
    for index, (before, after) in enumerate(pairwise(glyphs)):
        is_drawn_apart = before.source != after.source
        if after.start in number_ends:  # "1.5Mbps" and "3.1A" are whole, but "5.Term" is not
            is_word = after is not glyphs[-1]
            is_cut = (is_drawn_apart and is_word) or gaps[index] > _APART or before.text in ".)"
        else:
            is_figure = (before.text + after.text).isalnum() and (before.text.isdigit() or after.text.isdigit())
            is_cut = is_figure and is_drawn_apart and gaps[index] > widest
        if is_cut:
            cuts.append(index + 1)
    if not cuts:
        return []
    words = [join(glyphs[start:end]) for start, end in pairwise([0, *cuts, len(glyphs)])]
    for word, following in pairwise(words):
        word.x1 = max(word.x0, min(word.x1, following.x0 - _LEFT_CLEAR * word.style.size))
    return words
