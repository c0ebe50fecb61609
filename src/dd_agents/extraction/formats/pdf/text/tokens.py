"""Cut a page's characters into words.

Most words are measured by their first and last character alone. Those that do not add up are taken glyph by glyph.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, compress, groupby
from operator import add, attrgetter
from typing import Any

from msgspec.structs import replace

from dd_agents.extraction.formats.pdf.pdfium.fonts import Font
from dd_agents.extraction.formats.pdf.pdfium.textpage import (
    ASCENT,
    DESCENT,
    LINE_END_HYPHEN,
    PdfToken,
    TextPage,
    TextStyle,
    join,
    make_tokens,
)
from dd_agents.extraction.formats.pdf.text import accents, rtl, splitting, tidy, word_gaps
from dd_agents.extraction.formats.pdf.text.spelling import respell
from dd_agents.model.spacing import HAN_AND_KANA

_RARE_SPACE = re.compile("[\t\u2000-\u200a\u2028\u2029\u202f\u3000]")
_LAST_DIGIT = re.compile(r"[0-9](?![,.]?[0-9])")
_CJK = re.compile(f"[{HAN_AND_KANA}]{{2}}")
_UPRIGHT_DEGREES = 8  # text that slants no more is only askew, as a scanner's OCR often is
_STEEP = 2  # glyphs that advance so many times further down than across are set vertically
# Shares of the font size.
_WIDEST_LETTER = 1.25  # a word that is wider for each letter holds a gap
_UNEVEN_FEET = 0.12  # a word whose first and last letter differ so much in level is not on one line
_RAISED = 0.1  # a character so far off its word's baseline may be a note mark
_ADJOINING = 0.12  # slanting letters that are closer belong to one word

_standing = attrgetter("layer", "inserted")


class PageWords:
    """The words of a page, in a frame turned so that most of them are upright."""

    def __init__(self, text: TextPage) -> None:
        self.text = text
        words, starts = _cut(text)
        sources = text.sources(starts)
        self._vertical = self._vertical_fonts()
        self.turn = self._main_direction(sources)
        self.frame = text.page.shown.turned(self.turn)
        self.bounds = (0, 0, self.frame.width, self.frame.height)
        self.tokens = self._measure(words, starts, sources)
        if not text.ordinary and rtl.LETTER.search(text.text):
            self.tokens = rtl.in_logical_order(self.tokens, partial(text.glyphs, into=self.frame.into))
        self.tokens = word_gaps.open_tight_gaps(self.tokens, text, self.frame.into)
        self.tokens = accents.put_on_letters(self.tokens, text, self.frame.into)
        self.tokens = word_gaps.close_false_gaps(self.tokens, text, self.frame.into)
        tidy.mark_superscripts(self.tokens)
        self._examine_fonts()
        self.tokens, self.has_unknown_glyphs = respell(self.tokens, text)

    def glyphs(self, token: PdfToken) -> list[PdfToken]:
        """A token for each character of a word, in its layer."""
        glyphs = self.text.glyphs(token.start, token.end, self.frame.into)
        for glyph in glyphs:
            glyph.layer, glyph.superscript, glyph.inserted = token.layer, token.superscript, token.inserted
        return glyphs

    def relabel(self, chosen: Iterable[PdfToken], label: Callable[[list[PdfToken]], None]) -> None:
        """Let `label` set each glyph's layer, or mark it as inserted, and split a chosen word where that changes."""
        pieces = {}
        for token in chosen:
            glyphs = self.glyphs(token)
            label(glyphs)
            layers = Counter(map(_standing, glyphs))
            if len(layers) == 1 or token.turned or len(token.text) != len(glyphs) or rtl.LETTER.search(token.text):
                token.layer, token.inserted = layers.most_common(1)[0][0]
            else:
                pieces[token.start] = [join(list(run)) for _, run in groupby(glyphs, _standing)]
        if pieces:
            self.tokens = [piece for token in self.tokens for piece in pieces.get(token.start, (token,))]

    def _examine_fonts(self) -> None:
        """Show each font the characters that it has not met yet."""
        # A font that has proved itself can still lack the map of an odd glyph.
        by_style: dict[TextStyle, list[PdfToken]] = {
            style: [] for style in self.text.styles.values() if not (style.font.proved and self.text.ordinary)
        }
        if not by_style:
            return
        for token in self.tokens:
            if token.style in by_style:
                by_style[token.style].append(token)
        for style, tokens in by_style.items():
            new = set("".join([token.text for token in tokens])) - style.font.seen
            if not new or not style.alpha or not style.size or style.angle % 90:
                continue
            places = {}
            for token in tokens:
                for character in new.intersection(token.text):
                    if (index := self.text.text.find(character, token.start, token.end)) >= 0:
                        places[character] = index
                        new.remove(character)
                if not new:
                    break
            styles = self.text.styles_at(list(places.values()))
            own = {c: i for (c, i), other in zip(places.items(), styles, strict=True) if other is style}
            if own:
                upright = self.text.page.shown.turned(style.angle).into
                style.font.examine(self.text.handle, own, upright, style.size)

    def _vertical_fonts(self) -> set[Font]:
        """Fonts whose upright glyphs follow one another down the page."""
        if self.text.ordinary:
            return set()
        firsts = [match.start() for match in _CJK.finditer(self.text.text)]
        sources, following = self.text.sources(firsts), self.text.sources([index + 1 for index in firsts])
        pairs = {
            self.text.placements[s][0]: i for i, s, other in zip(firsts, sources, following, strict=True) if s == other
        }
        vertical = set()
        for style, index in pairs.items():
            left, top, _, _ = self.text.cells([index, index + 1], self.text.page.shown.turned(style.angle).into)
            if top[1] - top[0] > _STEEP * abs(left[1] - left[0]):
                vertical.add(style.font)
        return vertical

    def _direction(self, style: TextStyle) -> int:
        """The way that text of this style runs, in degrees clockwise."""
        angle = style.angle + 90 * (style.font in self._vertical)
        nearest = round(angle / 90) * 90
        return (nearest if abs(angle - nearest) <= _UPRIGHT_DEGREES else angle) % 360

    def _main_direction(self, sources: Sequence[int]) -> int:
        """The right angle at which most words run."""
        directions = {style: self._direction(style) for style in self.text.styles.values()}
        if not any(directions.values()):
            return 0
        counts = Counter(directions[self.text.placements[source][0]] for source in sources)
        return max((0, 90, 180, 270), key=counts.__getitem__)

    def _measure(self, words: list[str], starts: list[int], sources: list[int]) -> list[PdfToken]:
        """Make a token of each word, with its box and style.

        This runs for every word of every page, so it works column by column, in `map` and `zip` where it can.
        """
        if not words:
            return []
        text, count = self.text, len(words)
        ends = list(map(add, starts, map(len, words)))
        # Feet are only compared with each other, so on most pages no coordinate needs mapping.
        level = self.frame.into.e == -1
        into = self.frame.into._replace(e=1, f=0) if level else self.frame.into
        # Each column holds all the first characters, and then all the last ones.
        left, low, right, high = text.cells(starts + [end - 1 for end in ends], into)
        feet = low if level else high
        _, _, _, across, down, shift = self.frame.into
        # What the words of one text object share is worked out once, then dealt out to them as columns.
        lines = {
            source: (style, style.size, style.bold, base, base - ASCENT * style.size, base + DESCENT * style.size)
            for source, (style, x, y) in text.placements.items()
            for base in [across * x + down * y + shift]
        }
        flat: list[Any] = list(chain.from_iterable(map(lines.__getitem__, sources)))
        styles, sizes, bolds, baselines, tops, bottoms = (flat[column::6] for column in range(6))
        tokens = make_tokens(words, left, tops, right[count:], bottoms, bolds, starts, ends, styles, baselines, sources)
        uneven = {
            index
            for index, x0, x1, first, last, size, word in zip(
                range(count), left, right[count:], feet, feet[count:], sizes, words, strict=False
            )
            if not (0 <= x1 - x0 <= _WIDEST_LETTER * size * len(word) and abs(first - last) < _UNEVEN_FEET * size)
        }
        if odd := {s for s in text.styles.values() if self._direction(s) != self.turn or s.font in self._vertical}:
            uneven.update(compress(range(count), map(odd.__contains__, styles)))
        uneven.update(self._mixed(tokens, starts))
        if not uneven:
            return tokens
        mended: list[PdfToken] = []
        done = 0
        for index in sorted(uneven):
            mended += tokens[done:index]
            mended += self._by_glyphs(starts[index], ends[index], mended)
            done = index + 1
        return mended + tokens[done:]

    def _mixed(self, tokens: list[PdfToken], starts: list[int]) -> Iterator[int]:
        """Words in which a figure is raised, as a footnote mark before a comma is, or which are partly unseen."""
        text = self.text
        probes = [match.start() for match in _LAST_DIGIT.finditer(text.text)]
        if unseen := {style for style in text.styles.values() if style.is_white or not style.alpha}:
            for index in [index for index, token in enumerate(tokens) if token.style in unseen]:
                probes += tokens[index].end - 1, tokens[index - 1].end - 1
        for probe, source in zip(probes, text.sources(probes), strict=True):
            index = bisect_right(starts, probe) - 1
            token = tokens[index]
            if source != token.source:
                style, x, y = text.placements[source]
                rise = token.baseline - self.frame.into.point(x, y)[1]
                is_alike = style is token.style or (
                    splitting.may_share_word(style, token.style) and not splitting.differ_in_size(style, token.style)
                )
                if abs(rise) > _RAISED * style.size or not is_alike:
                    yield index

    def _by_glyphs(self, start: int, end: int, earlier: list[PdfToken]) -> list[PdfToken]:
        """The words in one of PDFium's. It may take back the last of `earlier`, if this is more of that word."""
        words: list[PdfToken] = []
        glyphs = self.text.glyphs(start, end, self.frame.into)
        for direction, run in groupby(glyphs, lambda glyph: self._direction(glyph.style)):
            group = list(run)
            if group[0].style.font in self._vertical:
                words.append(self._as_drawn(join(group), turned=direction != self.turn))
            elif direction == self.turn:
                words += splitting.with_initial(list(map(join, splitting.into_words(group))))
            else:
                own = self.text.page.shown.turned(direction).into
                group = self.text.glyphs(group[0].start, group[-1].end, own)
                pieces = [self._as_drawn(join(part), turned=True) for part in splitting.into_words(group)]
                # PDFium puts a line break between slanting letters that were drawn one by one.
                if not words and earlier and earlier[-1].style is group[0].style:
                    before = self.text.glyphs(earlier[-1].end - 1, earlier[-1].end, own)[0]
                    distance = max(abs(group[0].x0 - before.x1), abs(group[0].top - before.top))
                    if distance < _ADJOINING * before.style.size:
                        pieces[0] = join([earlier.pop(), pieces[0]])
                words += pieces
        return words

    def _as_drawn(self, token: PdfToken, turned: bool) -> PdfToken:
        """The token with the box that its characters take up in the frame, for text that does not run along it."""
        left, top, right, bottom = self.text.cells(range(token.start, token.end), self.frame.into)
        return replace(
            token, x0=min(left), top=min(top), x1=max(right), bottom=max(bottom), baseline=max(bottom), turned=turned
        )


def _cut(text: TextPage) -> tuple[list[str], list[int]]:
    """The words and their starts. Not by `split()`, which also cuts at codes that a font may use for letters."""
    plain = text.text.replace("\r", " ").replace("\n", " ").replace("\xa0", " ")
    lines = (plain if text.ordinary else _RARE_SPACE.sub(" ", plain)).replace(LINE_END_HYPHEN, "-\n").split("\n")
    words: list[str] = []
    starts: list[int] = []
    offset = 0
    for line in lines:
        parts = line.split(" ")
        # A part starts after the earlier parts and one space for each; the empty parts are left out.
        # This too runs for every word, so the loop is left to C.
        starts += compress(map(add, accumulate(map(len, parts), initial=offset), range(len(parts))), parts)
        words += filter(None, parts)
        offset += len(line)
    return words, starts
