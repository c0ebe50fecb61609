"""Join what OCR read to a page's own words, each in its place and none twice."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction.formats.pdf.compose import Laid, finish_page, insert, lay_out_in
from dd_agents.extraction.formats.pdf.layers.overlays import label_watermarks_on_scan
from dd_agents.extraction.formats.pdf.page import Content
from dd_agents.extraction.formats.pdf.pdfium.textpage import Token
from dd_agents.extraction.formats.pdf.scanned.bitmaps import Bitmap
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.spelling import UNKNOWN
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.model import Box, Gap, Page, enclose, make_gap
from dd_agents.model.geometry import Frame, Transform, box_of, grow, holds_centre
from dd_agents.model.words import Rule, Word

_LEVEL_DEGREES = 0.4  # past this, the ends of a long line are half a line apart
_ASKEW_DEGREES = 12
_STAMP_MARGIN = 0.075  # of the page's height


class _Sheet(NamedTuple):
    """Words and rules that are upright together. `frame` leads to them from the frame of the page's own words."""

    words: list[Word]
    rules: list[Rule]
    frame: Frame


class Merger:
    def __init__(self, content: Content, settings: Settings) -> None:
        self.results: list[OcrResult] = []
        self.gaps: list[Gap] = []
        self._content = content
        self._settings = settings
        self._sheets: list[_Sheet] = []
        self._own = {id(token): token for token in content.words.tokens}
        doubted = set(map(id, (*content.audit.garbled, *content.audit.poor_layer)))
        self._trusted = Nearby(
            t for t in content.words.tokens if id(t) not in doubted and t.layer != "hidden" and not t.turned
        )

    def add_picture(self, result: OcrResult, bitmap: Bitmap) -> None:
        self.results.append(result)
        back = Transform(*result.to_image).then(bitmap.to_frame)
        bounds = bitmap.to_frame.box((0, 0, *bitmap.image.size))
        layer = [token for token in self._content.audit.poor_layer if holds_centre(bounds, token)]
        if layer and _is_better(layer, result):
            return
        self._replace_layer(layer, result)
        words = []
        for word in result.words:
            box = back.box(box_of(word))
            # A slide's text is often drawn again as a picture, for its shadow.
            if any(_same(word, token) for token in self._trusted.under(box)):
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
        return len(boxes) < min(2 * crossing, sum(token.layer == "body" for token in self._own.values()))

    def add_text(self, result: OcrResult, bitmap: Bitmap) -> None:
        """OCR of the page's own words, as they are drawn."""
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
            self._drop([token for token in self._trusted.under(box) if holds_centre(grow(box, 1), token)])
        if audit.garbled and not words and not result.problems:
            self.gaps.append(make_gap("ocr_failed", "OCR read nothing on {pages}", [self._content.number]))
        self._add(words, [], result, back)

    def page(self) -> Page:
        content, frame = self._content, self._content.words.frame
        own: list[Word] = list(self._own.values())
        main = _Sheet([], [], Frame(Transform(), frame.width, frame.height))
        sheets = sorted(self._sheets, key=lambda sheet: -len(sheet.words))
        if sheets and len(sheets[0].words) > sum(word.layer == "body" for word in own):
            main = sheets.pop(0)
            if content.audit.scan and not content.audit.garbled:
                tokens, back = list(self._own.values()), main.frame.into.inverse()
                label_watermarks_on_scan(tokens, [back.box(box_of(word)) for word in main.words])
                _label_stamps(tokens, frame)
        into = main.frame.into
        words = [*main.words, *([_carried(word, into) for word in own] if main.words else own)]
        rules = [*main.rules, *[_carried_rule(rule, into) for rule in content.drawing.rules]]
        apart = []
        for sheet in sheets:
            across = sheet.frame.into.inverse().then(into)
            if abs(across.angle()) < _LEVEL_DEGREES:
                words += [_carried(word, across) for word in sheet.words]
                rules += [_carried_rule(rule, across) for rule in sheet.rules]
            else:
                apart.append(sheet)
        laid: Laid = lay_out_in(main.frame, words, rules, self._settings)
        for sheet in apart:
            insert(laid, *lay_out_in(sheet.frame, sheet.words, sheet.rules, self._settings))
        page = finish_page(content, [*words, *[word for sheet in apart for word in sheet.words]], laid)
        if not page.blocks and self.results:
            page.method = self.results[0].method
        return page

    def _replace_layer(self, layer: list[Token], result: OcrResult) -> None:
        """Painted words that say something else are no reading of the picture, but text that it hides."""
        painted = [token for token in layer if token.style.alpha]
        if painted and not _resembles(painted, result.words):
            for token in painted:
                token.layer, token.method, token.doubtful = "hidden", None, False
        self._drop([token for token in layer if token.method])

    def _drop(self, tokens: Sequence[Token]) -> None:
        for token in tokens:
            self._own.pop(id(token), None)

    def _add(self, words: list[Word], rules: list[Rule], result: OcrResult, back: Transform) -> None:
        for word in words:
            word.method = result.method
        if not words:
            return
        # The frame takes in the whole page, so that layout sees its margins and not the picture's.
        frame = self._content.words.frame
        left, top, right, bottom = back.inverse().box((0, 0, frame.width, frame.height))
        if self._content.audit.scan and (right - left) * (bottom - top) < 1.3 * result.width * result.height:
            self._sheets.append(_Sheet(words, rules, Frame(back.inverse(), result.width, result.height)))
            return
        shift = Transform(c=-left, f=-top)
        moved = [_carried(word, shift) for word in words], [_carried_rule(rule, shift) for rule in rules]
        self._sheets.append(_Sheet(*moved, Frame(back.inverse().then(shift), right - left, bottom - top)))


def _is_better(layer: list[Token], result: OcrResult) -> bool:
    """A scanner's poor reading is worth more than none, or than ours of a script that we were not set to read."""
    if not any(problem.code in ("unsupported_script", "ocr_failed") for problem in result.problems):
        return False
    text = "".join(token.text for token in layer)
    return not result.words or sum(c.isalpha() and ord(c) > 0x36F for c in text) > len(text) / 4


def _resembles(layer: Sequence[Word], words: Sequence[Word]) -> bool:
    """By shared words, or by their opening letters where the layer is too poor to share any."""
    read = {word.text for word in words}
    if 5 * sum(len(word.text) > 3 and word.text in read for word in layer) >= len(layer):
        return True
    one, other = ("".join(word.text for word in side)[:400] for side in (layer, words))
    return SequenceMatcher(None, one, other, autojunk=False).ratio() > 0.5


def _confirms(words: list[Word], tokens: list[Token]) -> bool:
    """Whether OCR sees what the file spells: every figure, and nearly every word."""
    read = {word.text for word in words}
    spelled = [token.text for token in tokens if any(map(str.isalnum, token.text))]
    missed = [text for text in spelled if text not in read]
    return 20 * len(missed) < len(spelled) and not any(map(str.isdigit, "".join(missed)))


def _same(word: Word, token: Token) -> bool:
    one, other = (re.sub(r"\W", "", text).casefold() for text in (word.text, token.text))
    return one == other or (min(len(one), len(other)) > 3 and (one in other or other in one))


def _mend(token: Token, seen: list[Word], method: str) -> bool:
    """Fill in a word's unknown glyphs from OCR, if it agrees on all the rest."""
    pattern = "(.{0,3}?)".join(map(re.escape, token.text.split(UNKNOWN)))
    middle = (token.top + token.bottom) / 2
    near = [word for word in seen if word.top < middle < word.bottom and word.x0 < token.x1 and word.x1 > token.x0]
    text = "".join(word.text for word in sorted(near, key=lambda word: word.x0))
    if not re.fullmatch(pattern, text) or any(word.doubtful for word in near):
        return False
    token.text, token.method = text, method
    token.confidence = min((word.confidence for word in near if word.confidence is not None), default=None)
    return True


def _label_stamps(tokens: list[Token], frame: Frame) -> None:
    """Typed text on a scan is a stamp or a legend when it reaches into the margin, and otherwise an entry."""
    typed = sorted((token for token in tokens if token.layer == "body" and not token.method), key=lambda t: t.top)
    groups: list[list[Token]] = []
    for token in typed:
        if not groups or token.top - groups[-1][-1].bottom > 0.8 * token.style.size:
            groups.append([])
        groups[-1].append(token)
    for group in groups:
        _, top, _, bottom = enclose(map(box_of, group))
        in_margin = top < _STAMP_MARGIN * frame.height or bottom > (1 - _STAMP_MARGIN) * frame.height
        for token in group if in_margin and bottom - top < 2 * _STAMP_MARGIN * frame.height else ():
            token.layer = "furniture"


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
