"""Accents that are drawn apart from their letter, as TeX and older typesetters draw them."""

import re
import unicodedata

from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage, join
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.model.geometry import Transform

_COMBINING = dict(
    zip(
        "`ˋ´ˊˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}\u0300-\u036f]")
# Shares of the font size.
_MOST_LIFT = 0.45  # of an accent over a capital; the line below is further off
_ADJOINING = 0.12  # pieces that are closer belong to one word


def put_on_letters(tokens: list[PdfToken], text: TextPage, into: Transform) -> list[PdfToken]:
    """Join each accent to the letter that it stands over or under. One that stands beside a letter stays as it is."""
    if not _ACCENT.search(text.text):
        return tokens
    nearby = Nearby(token for token in tokens if not token.turned and len(token.text) == token.end - token.start)
    spelled: dict[int, str] = {}  # by index: the letters with their accents, and nothing for the accents themselves
    touched: set[int] = set()
    for token in [token for token in tokens if not token.turned and _ACCENT.search(token.text)]:
        for match in _ACCENT.finditer(text.text, token.start, token.end):
            if found := _letter_under(match.start(), nearby, text, into):
                word, letter = found
                base = spelled.get(letter.start, letter.text.replace("ı", "i"))
                accented = unicodedata.normalize("NFC", base + _COMBINING.get(match[0], match[0]))
                if len(accented) == 1:
                    spelled[letter.start], spelled[match.start()] = accented, ""
                    touched.update((token.start, word.start))
    return _respelled(tokens, touched, spelled, text, into) if touched else tokens


def _letter_under(index: int, nearby: Nearby, text: TextPage, into: Transform) -> tuple[PdfToken, PdfToken] | None:
    """The word and the letter that have the accent at this index in their room."""
    (accent,), ((left, _, right, _),) = text.glyphs(index, index + 1, into), text.ink([index], into)
    middle, lift = (left + right) / 2, _MOST_LIFT * accent.style.size
    for word in nearby.between(accent.baseline - lift, accent.baseline + lift):
        if word.x0 - lift < middle < word.x1 + lift:
            for glyph in text.glyphs(word.start, word.end, into):
                if glyph.x0 < middle < glyph.x1 and glyph.text.isalpha() and glyph.text not in _COMBINING:
                    return word, glyph
    return None


def _respelled(
    tokens: list[PdfToken], touched: set[int], spelled: dict[int, str], text: TextPage, into: Transform
) -> list[PdfToken]:
    """The words with their accents on. PDFium breaks a word at a loose accent, so its pieces are joined again."""
    mended: list[PdfToken] = []
    is_open = False
    for token in tokens:
        is_touched = token.start in touched
        word = token
        if is_touched:
            is_open = True
            glyphs = text.glyphs(token.start, token.end, into)
            for glyph in glyphs:
                glyph.text = spelled.get(glyph.start, glyph.text)
            if not (kept := [glyph for glyph in glyphs if glyph.text]):
                continue
            word = join(kept)
        if is_open and mended and _adjoin(mended[-1], word):
            word = join([mended.pop(), word])
        mended.append(word)
        is_open = is_touched
    return mended


def _adjoin(before: PdfToken, after: PdfToken) -> bool:
    distance = max(abs(after.x0 - before.x1), abs(after.baseline - before.baseline))
    return distance < _ADJOINING * after.style.size
