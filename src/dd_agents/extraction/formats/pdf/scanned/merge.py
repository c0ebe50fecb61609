"""Join what OCR read to a page's own words, each in its place and none twice."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction.formats.pdf.compose import LaidOut, finish_page, insert, lay_out_in
from dd_agents.extraction.formats.pdf.layers.overlays import label_watermarks_on_scan
from dd_agents.extraction.formats.pdf.page import PageContent
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken
from dd_agents.extraction.formats.pdf.scanned.bitmaps import Bitmap
from dd_agents.extraction.formats.pdf.scanned.witness import hear_layer
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.spelling import UNKNOWN
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.model import Box, Gap, Page, enclose, make_gap
from dd_agents.model.geometry import Frame, Transform, box_of, grow, holds_centre
from dd_agents.model.words import Rule, Word

_LEVEL_DEGREES = 0.4  # past this, the ends of a long line are half a line apart
_WORD_PLAY = 1  # point by which OCR's box may miss the word that it read again
_WHOLE_PAGE = 1.3  # times a scan's area: a page no larger has no margins but the scan's


class _UprightPart(NamedTuple):
    """Words and rules that are upright together. `frame` leads to them from the frame of the page's own words."""

    words: list[Word]
    rules: list[Rule]
    frame: Frame
    is_chart: bool = False


class Merger:
    """Gathers the OCR results of one page, and makes the page from them and its own words."""

    def __init__(self, content: PageContent, settings: Settings) -> None:
        self.results: list[OcrResult] = []
        self.gaps: list[Gap] = []
        self._content = content
        self._settings = settings
        self._parts: list[_UprightPart] = []
        self._own = {id(token): token for token in content.words.tokens}
        doubted = set(map(id, (*content.audit.garbled, *content.audit.poor_layer)))
        self._trusted = Nearby(
            t for t in content.words.tokens if id(t) not in doubted and t.layer != "hidden" and not t.turned
        )

    def add_picture(self, result: OcrResult, bitmap: Bitmap) -> None:
        """Take the OCR of a picture, less the words that the page already has in that place."""
        self.results.append(result)
        back = Transform(*result.to_image).then(bitmap.to_frame)
        bounds = bitmap.to_frame.box((0, 0, *bitmap.image.size))
        layer = [token for token in self._content.audit.poor_layer if holds_centre(bounds, token)]
        if layer and _is_better(layer, result):
            return
        self._replace_layer(layer, result, back)
        words = []
        for word in result.words:
            box = back.box(box_of(word))
            # A slide's text is often drawn again as a picture, for its shadow.
            if any(_is_same_word(word, token) for token in self._trusted.under(box)):
                continue
            if any(holds_centre(cover, Word("", *box)) for cover in bitmap.covers):
                word.layer, self._content.redacted = "hidden", True
            words.append(word)
        if self._lies_across_text([back.box(box_of(word)) for word in words]):
            for word in words:
                word.layer = "furniture" if word.layer == "body" else word.layer
        self._add(words, result.rules, result, back)

    def _lies_across_text(self, boxes: list[Box]) -> bool:
        """Whether a picture's words are a watermark: few, and where the page's own words are."""
        crossing = sum(any(token.layer == "body" for token in self._trusted.under(box)) for box in boxes)
        body = sum(token.layer == "body" for token in self._own.values())
        return crossing > len(boxes) / 2 and len(boxes) < body

    def add_text(self, result: OcrResult, bitmap: Bitmap) -> None:
        """Take the OCR of the page's own words as they are drawn, to mend or replace those in doubt."""
        audit = self._content.audit
        back = Transform(*result.to_image).then(bitmap.to_frame)
        placed = [_carried(word, back) for word in result.words]
        unmended = [token for token in audit.incomplete if not _mend(token, placed, result.method)]
        if any(character.isalnum() for token in unmended for character in token.text):
            reason = "some characters on {pages} have no Unicode value, and OCR could not tell what they are"
            self.gaps.append(make_gap("unread_content", reason, [self._content.number]))
        if audit.incomplete and not audit.garbled:
            self.results.append(replace(result, problems=[]))  # the rest of those lines is known without OCR
            return
        junk = Nearby(audit.garbled)
        words = [
            word
            for word, seen in zip(result.words, placed, strict=True)
            if junk.under(box_of(seen)) or not self._trusted.under(box_of(seen))
        ]
        # A font can be doubted for nothing worse than its looks.
        if self._settings.ocr != "always" and _confirms(words, audit.garbled):
            self.results.append(replace(result, problems=[]))
            return
        self.results.append(result)
        self._drop(audit.garbled)
        for word in words:
            box = back.box(box_of(word))
            self._drop([token for token in self._trusted.under(box) if holds_centre(grow(box, _WORD_PLAY), token)])
        if audit.garbled and not words and not result.problems:
            self.gaps.append(make_gap("ocr_failed", "OCR read nothing on {pages}", [self._content.number]))
        self._add(words, [], result, back)

    def page(self) -> Page:
        """Lay out all the words in the frame that most are upright in. Askew parts and charts are laid out apart."""
        content, frame = self._content, self._content.words.frame
        own: list[Word] = list(self._own.values())
        main = _UprightPart([], [], Frame(Transform(), frame.width, frame.height))
        parts = sorted((part for part in self._parts if not part.is_chart), key=lambda part: -len(part.words))
        if parts and len(parts[0].words) > sum(word.layer == "body" for word in own):
            main = parts.pop(0)
            if content.audit.scan and not content.audit.garbled:
                tokens, back = list(self._own.values()), main.frame.into.inverse()
                label_watermarks_on_scan(tokens, [back.box(box_of(word)) for word in main.words])
                _label_stamps(tokens, frame)
        into = main.frame.into
        words = [*main.words, *([_carried(word, into) for word in own] if main.words else own)]
        rules = [*main.rules, *[_carried_rule(rule, into) for rule in content.drawing.rules]]
        apart = [part for part in self._parts if part.is_chart]
        for part in parts:
            across = part.frame.into.inverse().then(into)
            if abs(across.angle()) < _LEVEL_DEGREES:
                words += [_carried(word, across) for word in part.words]
                rules += [_carried_rule(rule, across) for rule in part.rules]
            else:
                apart.append(part)
        laid: LaidOut = lay_out_in(main.frame, words, rules, self._settings)
        for part in apart:
            settings = replace(self._settings, tables=False) if part.is_chart else self._settings
            insert(laid, *lay_out_in(part.frame, part.words, part.rules, settings))
        page = finish_page(content, [*words, *[word for part in apart for word in part.words]], laid)
        if not page.blocks and self.results:
            page.method = self.results[0].method
        return page

    def _replace_layer(self, layer: list[PdfToken], result: OcrResult, back: Transform) -> None:
        """Drop a scanner's reading for ours. Painted words that say something else stay, as text the picture hides."""
        painted = [token for token in layer if token.style.alpha]
        if painted and not _resembles(painted, result.words):
            for token in painted:
                token.layer, token.method, token.doubtful = "hidden", None, False
        layer = [token for token in layer if token.method]
        kept = set(map(id, hear_layer(result.words, back, layer)))
        self._drop([token for token in layer if id(token) not in kept])

    def _drop(self, tokens: Sequence[PdfToken]) -> None:
        for token in tokens:
            self._own.pop(id(token), None)

    def _add(self, words: list[Word], rules: list[Rule], result: OcrResult, back: Transform) -> None:
        """Keep words that OCR read. `back` leads from their space to the frame of the page's own words."""
        for word in words:
            word.method = result.method
        if not words:
            return
        # The frame takes in the whole page, so that layout sees its margins and not the picture's.
        left, top, right, bottom = back.inverse().box(self._content.words.bounds)
        if self._content.audit.scan and (right - left) * (bottom - top) < _WHOLE_PAGE * result.width * result.height:
            self._parts.append(_UprightPart(words, rules, Frame(back.inverse(), result.width, result.height)))
            return
        shift = Transform(c=-left, f=-top)
        moved = [_carried(word, shift) for word in words], [_carried_rule(rule, shift) for rule in rules]
        frame = Frame(back.inverse().then(shift), right - left, bottom - top)
        self._parts.append(_UprightPart(*moved, frame, result.is_chart))


_LAST_LATIN = 0x36F  # Unicode has Latin and its accents up to here, and then the other scripts
_FOREIGN_SHARE = 0.25  # of the characters: more than stray misreadings give


def _is_better(layer: list[PdfToken], result: OcrResult) -> bool:
    """Whether a scanner's poor reading beats ours: we have none, or the script is one that we were not set to read."""
    if not any(problem.code in ("unsupported_script", "ocr_failed") for problem in result.problems):
        return False
    text = "".join(token.text for token in layer)
    return not result.words or sum(c.isalpha() and ord(c) > _LAST_LATIN for c in text) > _FOREIGN_SHARE * len(text)


_SHORT_WORD = 3  # letters: words no longer than this match by chance
_SHARED_WORDS = 0.2  # of a layer's words: even a poor reading gets so many right
_OPENING_LETTERS = 400  # comparing takes time by the square of the length
_SHARED_LETTERS = 0.5  # of those: unrelated texts share fewer


def _resembles(layer: Sequence[Word], words: Sequence[Word]) -> bool:
    """Whether two readings are of one text: by shared words, or by their opening letters if they share too few."""
    read = {word.text for word in words}
    shared = sum(len(word.text) > _SHORT_WORD and word.text in read for word in layer)
    if shared / len(layer) >= _SHARED_WORDS:
        return True
    one, other = ("".join(word.text for word in side)[:_OPENING_LETTERS] for side in (layer, words))
    return SequenceMatcher(None, one, other, autojunk=False).ratio() > _SHARED_LETTERS


_MAX_MISSED_SHARE = 0.05  # of the words: OCR makes slips of its own


def _confirms(words: list[Word], tokens: list[PdfToken]) -> bool:
    """Whether OCR sees what the file spells: every figure, and nearly every word."""
    read = {word.text for word in words}
    spelled = [token.text for token in tokens if any(map(str.isalnum, token.text))]
    missed = [text for text in spelled if text not in read]
    return (
        bool(spelled) and len(missed) / len(spelled) < _MAX_MISSED_SHARE and not any(map(str.isdigit, "".join(missed)))
    )


def _is_same_word(word: Word, token: PdfToken) -> bool:
    one, other = (re.sub(r"\W", "", text).casefold() for text in (word.text, token.text))
    return one == other or (min(len(one), len(other)) > _SHORT_WORD and (one in other or other in one))


_UNKNOWN_LETTERS = "(.{0,3}?)"  # one glyph may be a ligature of three letters, as "ffi" is


def _mend(token: PdfToken, seen: list[Word], method: str) -> bool:
    """Fill in a word's unknown glyphs from OCR, if it agrees on all the rest."""
    pattern = _UNKNOWN_LETTERS.join(map(re.escape, token.text.split(UNKNOWN)))
    middle = (token.top + token.bottom) / 2
    near = [word for word in seen if word.top < middle < word.bottom and word.x0 < token.x1 and word.x1 > token.x0]
    text = "".join(word.text for word in sorted(near, key=lambda word: word.x0))
    if not re.fullmatch(pattern, text) or any(word.doubtful for word in near):
        return False
    token.text, token.method = text, method
    token.confidence = min((word.confidence for word in near if word.confidence is not None), default=None)
    return True


_STAMP_MARGIN = 0.075  # of the page's height, at its head and foot
_TALLEST_STAMP = 2 * _STAMP_MARGIN  # a taller block is text that runs on into the margin
_BLANK_LINE = 0.8  # of the font size: a wider gap ends a block


def _label_stamps(tokens: list[PdfToken], frame: Frame) -> None:
    """Label typed text on a scan as furniture where it reaches into the margin. Elsewhere it is an entry."""
    typed = sorted((token for token in tokens if token.layer == "body" and not token.method), key=lambda t: t.top)
    groups: list[list[PdfToken]] = []
    for token in typed:
        if not groups or token.top - groups[-1][-1].bottom > _BLANK_LINE * token.style.size:
            groups.append([])
        groups[-1].append(token)
    for group in groups:
        _, top, _, bottom = enclose(map(box_of, group))
        in_margin = top < _STAMP_MARGIN * frame.height or bottom > (1 - _STAMP_MARGIN) * frame.height
        if in_margin and bottom - top < _TALLEST_STAMP * frame.height:
            for token in group:
                token.layer = "furniture"


_ASKEW_DEGREES = 12  # a greater turn is meant, and no slip of the paper in a scanner


def _carried(word: Word, transform: Transform) -> Word:
    """The word in another frame. A slight turn moves it and leaves it upright."""
    if abs(transform.angle()) > _ASKEW_DEGREES:
        x0, top, x1, bottom = transform.box(box_of(word))
        return replace(word, x0=x0, top=top, x1=x1, bottom=bottom, turned=True)
    x, y = transform.point((word.x0 + word.x1) / 2, (word.top + word.bottom) / 2)
    across = math.hypot(transform.a, transform.d) * (word.x1 - word.x0) / 2
    down = math.hypot(transform.b, transform.e) * (word.bottom - word.top) / 2
    return replace(word, x0=x - across, top=y - down, x1=x + across, bottom=y + down)


def _carried_rule(rule: Rule, transform: Transform) -> Rule:
    word = _carried(Word("", rule.x0, rule.top, rule.x1, rule.bottom), transform)
    return Rule(*box_of(word), rule.shade, rule.colour)
