"""Label the words that are painted and still cannot be seen: under something, or in the colour of their ground.

Geometry names the suspects. The page is then drawn with and without them: a glyph that changes no pixel is hidden.
"""

from collections.abc import Collection
from itertools import repeat
from operator import sub
from statistics import median

from dd_agents.extraction.formats.pdf.layers.visibility import find_twins
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.raster import Raster, draw, fitting_scale
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, luma
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import area, box_of, grow, holds_centre, overlap


def hide_covered(
    words: PageWords, drawing: Drawing, nearby: Nearby, optional: list[PdfToken], patches: list[Box]
) -> list[PdfToken]:
    """Hide such words, and return those that look redacted: hidden by a cover or in a dark bar.

    `optional` are further words that may not show, and `patches` are annotations that may be opaque.
    """
    covered, faint = _suspects(words, drawing, nearby)
    covered += [token for box in patches for token in nearby.under(box)]
    suspects = {token.start: token for token in (*covered, *faint, *optional) if token.layer != "hidden"}
    if not suspects:
        return []
    comparison = _Comparison(words, drawing, suspects.values(), covered, annotations=bool(patches))
    unclear = []
    for token in suspects.values():
        if not comparison.settle_word(token):
            unclear.append(token)
    words.relabel(unclear, comparison.label_glyphs)
    return comparison.redacted()


_CONTRAST = 40  # of 255: text this far in tone from what lies behind it needs no proof


def _suspects(words: PageWords, drawing: Drawing, nearby: Nearby) -> tuple[list[PdfToken], list[PdfToken]]:
    """Words that something was painted over, and words that may not stand out from their ground."""
    tones = {style: luma(style.colour) for style in words.text.styles.values() if style.alpha}
    pale = {style for style, tone in tones.items() if (255 - tone) * style.alpha / 255 < _CONTRAST}
    faint = {token.start: token for token in words.tokens if token.style in pale} if pale else {}
    covered = []
    shapes = [shape for shape in (*drawing.fills, *drawing.pictures) if shape.is_opaque]
    if not shapes:
        return [], list(faint.values())
    order = drawing.order
    for shape in sorted(shapes, key=lambda shape: order[shape.source]):
        painted = order[shape.source]
        tone = None if shape.colour is None else luma(shape.colour)
        merging = {style for style, own in tones.items() if tone is not None and abs(own - tone) < _CONTRAST}
        for token in nearby.under(shape.box):
            if order.get(token.source, painted) < painted:
                covered.append(token)
            elif token.style in merging or (tone is None and _is_bar(shape.box, token)):
                faint[token.start] = token
            elif faint and shape.exact and holds_centre(shape.box, token):
                faint.pop(token.start, None)
    return covered, list(faint.values())


_TALLEST_BAR = 2  # font sizes: one line, with its leading


def _is_bar(box: Box, token: PdfToken) -> bool:
    """Whether a picture behind a word is only as high as its line, and so may be a black bar."""
    return bool(area(box)) and box[3] - box[1] < _TALLEST_BAR * token.style.size


_SCALE, _MAX_PIXELS = 2.0, 4_000_000  # pixels to the point, and in all: enough to show the strokes of small print
_BORDER = 2  # points drawn around the suspects, whose ink may pass their boxes
_FAINTEST = 12  # of 255: the least change of tone that anyone would notice
_DARK = 90  # of 255: the tone of a redaction bar
_CORE_TOP, _CORE_FOOT = 0.5, 0.1  # of the font size, above the baseline: the band that every letter has ink in
_TIPS = 0.3  # of a glyph's height: no more than this shows past a bar
_TONES_SAMPLED = 200  # hidden pieces, which is enough to find a bar
_BLANKED_TO_REPLACED = 4  # where fewer pieces are left blank for each one overwritten, the page was edited


class _Comparison:
    """The page drawn with and without its suspect words, and what that has shown so far."""

    def __init__(
        self,
        words: PageWords,
        drawing: Drawing,
        suspects: Collection[PdfToken],
        covered: list[PdfToken],
        annotations: bool,
    ) -> None:
        self._words = words
        text = words.text
        box = overlap(grow(enclose(map(box_of, suspects)), _BORDER), words.bounds)
        self._scale = fitting_scale(box, _SCALE, _MAX_PIXELS)
        objects = set(text.sources([index for token in suspects for index in range(token.start, token.end)]))
        objects.update(find_twins(objects, words, drawing).values())
        self._shown = draw(text.page, words.turn, box, self._scale, annotations=annotations)
        self._bared = draw(text.page, words.turn, box, self._scale, annotations=annotations, without=objects)
        self._under_cover = {token.start for token in covered}
        self._blanked: list[PdfToken] = []  # hidden, with nothing or a dark bar in their place
        self._replaced: list[PdfToken] = []  # hidden, with something else in their place

    def settle_word(self, token: PdfToken) -> bool:
        """Hide a word if none of it shows. False when it takes a look at each glyph to tell."""
        size = token.style.size
        core = (token.x0, token.baseline - _CORE_TOP * size, token.x1, token.baseline - _CORE_FOOT * size)
        shown, bared = self._shown.rows(core), self._bared.rows(core)
        if shown and shown == bared and sum(map(str.isalnum, token.text)) > 1:
            token.layer = "hidden"
            self._note_hidden(token, core, token.start)
            return True
        return _changes_throughout(shown, bared, token, self._scale)

    def label_glyphs(self, glyphs: list[PdfToken]) -> None:
        """Hide those of a word's glyphs that do not show."""
        inks = self._words.text.ink([glyph.start for glyph in glyphs], self._words.frame.into)
        least = _least_change(glyphs[0])
        changes = [1.0, *[_change(self._shown, self._bared, ink, least) for ink in inks], 1.0]
        # A bar often leaves the tips of letters showing, but never hides just one of a word's in that way.
        hidden = [
            own < _TIPS and (not own or min(before, after) < _TIPS or len(inks) == 1)
            for before, own, after in zip(changes, changes[1:], changes[2:], strict=False)
        ]
        # A dot or a hairline can fall between pixels, so it goes with the letters.
        letters = [unseen for glyph, unseen in zip(glyphs, hidden, strict=True) if glyph.text.isalnum()]
        if not any(letters or hidden):
            return
        for glyph, ink, unseen in zip(glyphs, inks, hidden, strict=True):
            if unseen or (letters and all(letters)):
                glyph.layer = "hidden"
                if glyph.text.isalnum():
                    self._note_hidden(glyph, ink, glyphs[0].start)

    def redacted(self) -> list[PdfToken]:
        """The hidden words and glyphs that were blacked or whited out, unless the page was only edited."""
        grounds = (b"".join(self._bared.rows(box_of(piece))) for piece in self._blanked[:_TONES_SAMPLED])
        dark = any(ground and median(ground) < _DARK for ground in grounds)
        return self._blanked if dark or len(self._blanked) > _BLANKED_TO_REPLACED * len(self._replaced) else []

    def _note_hidden(self, piece: PdfToken, ink: Box, word_start: int) -> None:
        if pixels := b"".join(self._bared.rows(ink)):
            blank = max(pixels) - min(pixels) < _FAINTEST and word_start in self._under_cover
            if blank or median(pixels) < _DARK:
                self._blanked.append(piece)
            else:
                self._replaced.append(piece)


def _least_change(token: PdfToken) -> float:
    """The difference of tone that proves a word to be there."""
    return _FAINTEST * (token.style.alpha or 255) / 255  # in grey, PDFium applies the alpha of text twice


_ROW_STEP = 3  # pixels: every third row is enough to meet each letter
_DIGIT_WIDTH = 0.45  # of the font size


def _changes_throughout(one: list[bytearray], other: list[bytearray], token: PdfToken, scale: float) -> bool:
    """Whether no stretch of a word as wide as a digit is the same in both drawings."""
    rows = [map(abs, map(sub, a, b)) for a, b in zip(one[::_ROW_STEP], other[::_ROW_STEP], strict=True)]
    if not rows:
        return False
    # This runs over the pixels of every suspect, so it stays in C: one byte for each column, 1 where it differs.
    differences = map(max, repeat(0), *rows)
    changed = bytes(map(_least_change(token).__lt__, differences))
    unchanged_digit = bytes(max(1, round(_DIGIT_WIDTH * token.style.size * scale)))
    return b"\1" in changed and unchanged_digit not in changed


# The edges of a glyph's box hold the fringe of its neighbours.
_FRINGE_SHARE, _FRINGE_POINTS = 0.25, 0.45  # of its width, and at most


def _change(one: Raster, other: Raster, box: Box, least: float) -> float:
    """The share of a glyph's rows that differ."""
    inset = min(_FRINGE_SHARE * (box[2] - box[0]), _FRINGE_POINTS)
    box = (box[0] + inset, box[1], box[2] - inset, box[3])
    rows = zip(one.rows(box), other.rows(box), strict=True)
    changed = [a != b and max(map(abs, map(sub, a, b))) > least for a, b in rows]
    return sum(changed) / len(changed) if changed else 0.0
