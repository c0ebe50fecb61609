"""Put the letters of right-to-left words in logical order.

PDFium reverses runs of letters by rules of its own, which turn ligatures inside out and fuse a Latin word with the
Arabic one at its other end. The places of the glyphs are the better witness.
"""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, join

LETTER = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u07b1\ufb1d-\ufdff\ufe70-\ufefc]")
_ALEFS = "اأإآ"
_WORD_GAP = 0.21  # of the font size: wide, since a glyph that has replacement text is measured by its ink
_NO_WIDTH = 0.05  # of the font size
_LAM = "ل"
_OPENING = str.maketrans(")]}", "([{")
_CLOSING = str.maketrans("([{", ")]}")
# Over a string with L for each glyph that reads left to right, D for a digit and R for the rest of the letters.
_LEFT_TO_RIGHT = re.compile(r"[$€£#]?[LD](?:[^R]*[LD])?%?")


def is_mark(*characters: str) -> bool:
    """Whether any is a combining mark, such as a vowel sign."""
    return any(unicodedata.category(character[0]) == "Mn" for character in characters)


def in_logical_order(tokens: list[PdfToken], glyphs_of: Callable[[int, int], list[PdfToken]]) -> list[PdfToken]:
    """Rebuild the words of each line that holds right-to-left letters. Layout orders the words themselves."""
    result: list[PdfToken] = []
    for line in _lines(tokens):
        if not any(LETTER.search(token.text) for token in line) or any(token.turned for token in line):
            result += line
            continue
        glyphs = glyphs_of(line[0].start, line[-1].end)
        # The spaces that PDFium makes up have no width.
        glyphs = [
            glyph for glyph in glyphs if not glyph.text.isspace() or glyph.x1 - glyph.x0 > _NO_WIDTH * glyph.style.size
        ]
        letters = sum(glyph.text.isalpha() for glyph in glyphs)
        leftward = sum(bool(LETTER.search(glyph.text)) for glyph in glyphs) >= letters / 2
        words = [replace(join(word), text=_logical(word, leftward)) for word in _words(_clusters(glyphs))]
        result += reversed(words) if leftward else words
    return result


# How far off a line's baseline a token of it may be, in font sizes.
_LETTER_PLAY = 0.3
_MARK_PLAY = 1.2  # a vowel sign stands above or below its letter


def _lines(tokens: list[PdfToken]) -> list[list[PdfToken]]:
    lines: list[list[PdfToken]] = []
    for token in tokens:
        first = lines[-1][0] if lines else None
        play = _MARK_PLAY if is_mark(token.text) else _LETTER_PLAY
        if first and abs(token.baseline - first.baseline) < play * first.style.size:
            lines[-1].append(token)
        else:
            lines.append([token])
    return lines


def _clusters(glyphs: list[PdfToken]) -> list[PdfToken]:
    """The glyphs from left to right, with a ligature, or a letter and its vowel marks, as one."""
    clusters = []
    bases = [glyph for glyph in glyphs if not is_mark(glyph.text)]
    marks = [glyph for glyph in glyphs if is_mark(glyph.text)]
    if not bases:
        bases, marks = marks, []
    for _, run in groupby(bases, lambda glyph: (glyph.x0, glyph.x1)):
        parts = list(run)
        # PDFium reverses a glyph's letters with the line's, unless it took the ligature apart itself.
        in_order = len(parts) == 2 and parts[0].text == _LAM and parts[1].text in _ALEFS
        clusters.append(join(parts[::-1] if LETTER.search(parts[0].text) and not in_order else parts))
    for mark in marks:
        nearest = min(clusters, key=lambda base: abs(base.x0 + base.x1 - mark.x0 - mark.x1))
        nearest.text += mark.text
    return sorted(clusters, key=lambda cluster: cluster.x0 + cluster.x1)


def _words(clusters: list[PdfToken]) -> list[list[PdfToken]]:
    words: list[list[PdfToken]] = [[]]
    for cluster in clusters:
        space = cluster.text[0].isspace()
        if space or (words[-1] and _are_apart(words[-1][-1], cluster)):
            words.append([])
        if not space:
            words[-1].append(cluster)
    return [word for word in words if word]


def _are_apart(left: PdfToken, right: PdfToken) -> bool:
    """Whether a word ends between two neighbouring glyphs.

    A Latin word takes an Arabic prefix on its right, but nothing on its left: there the space was misplaced.
    """
    follows_latin = bool(LETTER.match(left.text)) and right.text.isascii() and right.text.isalpha()
    return follows_latin or right.x0 - left.x1 > _WORD_GAP * right.style.size


def _kind(text: str) -> str:
    """The character that stands for a glyph in `_LEFT_TO_RIGHT`."""
    if LETTER.search(text):
        return "R"
    if text[0].isalpha():
        return "L"
    return "D" if text[0].isdigit() else text[0]


def _logical(word: list[PdfToken], leftward: bool) -> str:
    """A word's text in the order it is read, from its glyphs left to right. Numbers and Latin keep their order."""
    texts = [cluster.text for cluster in word]
    kinds = "".join(map(_kind, texts))
    if not leftward and "R" not in kinds:
        return "".join(texts)
    for run in reversed(list(_LEFT_TO_RIGHT.finditer(kinds))):
        texts[run.start() : run.end()] = ["".join(texts[run.start() : run.end()])]
    # Makers disagree on whether a mirrored bracket is mapped to its shape or to its meaning.
    match = re.fullmatch(r"(\W*)(.*?)(\W*)", "".join(reversed(texts)), re.DOTALL)
    assert match
    before, core, after = match.groups()
    return before.translate(_OPENING) + core + after.translate(_CLOSING) if core else match[0]
