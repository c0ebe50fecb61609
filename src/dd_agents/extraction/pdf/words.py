"""Cut a page's characters into words.

Most words are measured by their first and last character alone. Those that do not add up are taken glyph by glyph.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise

from msgspec.structs import replace

from dd_agents.extraction.pdf import rtl, tidy
from dd_agents.extraction.pdf.fonts import Font
from dd_agents.extraction.pdf.spelling import respell
from dd_agents.extraction.pdf.textpage import ASCENT, DESCENT, LINE_END_HYPHEN, Style, TextPage, Token, join

# Not \s, which takes in control codes that a font without a map uses for letters.
_SPACE = " \t\r\n\xa0\u2000-\u200a\u2028\u2029\u202f\u3000"
_WORD = re.compile(f"[^{_SPACE}{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN}")
_INNER_DIGIT = re.compile(rf"[0-9][^0-9{_SPACE}]")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}")
_UPRIGHT_DEGREES = 8


class PageWords:
    """The words of a page, in a frame turned so that most of them are upright."""

    def __init__(self, text: TextPage) -> None:
        self.text = text
        matches = list(_WORD.finditer(text.text))
        starts = list(map(re.Match.start, matches))
        lasts = [end - 1 for end in map(re.Match.end, matches)]
        sources = text.sources(starts + lasts)
        self._vertical = self._vertical_fonts()
        self.turn = self._main_direction(sources)
        self.frame = text.page.shown.turned(self.turn)
        self.tokens = self._measure(matches, starts, lasts, sources)
        if not text.text.isascii() and rtl.LETTER.search(text.text):
            self.tokens = rtl.in_logical_order(self.tokens, partial(text.glyphs, into=self.frame.into))
        self.tokens = tidy.close_false_gaps(self.tokens, text)
        tidy.mark_superscripts(self.tokens)
        self._examine_fonts()
        self.tokens, self.has_unknown_glyphs = respell(tidy.without_overprints(self.tokens), text)

    def glyphs(self, token: Token) -> list[Token]:
        glyphs = self.text.glyphs(token.start, token.end, self.frame.into)
        for glyph in glyphs:
            glyph.layer, glyph.superscript = token.layer, token.superscript
        return glyphs

    def relabel(self, chosen: Iterable[Token], label: Callable[[list[Token]], None]) -> None:
        """Let `label` set the layer of each glyph of the chosen words, and split a word where its layer changes."""
        pieces = {}
        for token in chosen:
            glyphs = self.glyphs(token)
            label(glyphs)
            layers = Counter(glyph.layer for glyph in glyphs)
            if len(layers) == 1 or token.turned or len(token.text) != len(glyphs) or rtl.LETTER.search(token.text):
                token.layer = layers.most_common(1)[0][0]
            else:
                pieces[token.start] = [join(list(run)) for _, run in groupby(glyphs, lambda glyph: glyph.layer)]
        if pieces:
            self.tokens = [piece for token in self.tokens for piece in pieces.get(token.start, (token,))]

    def _examine_fonts(self) -> None:
        """Show each font the characters that it has not met yet."""
        by_style: dict[Style, list[Token]] = defaultdict(list)
        for style, run in groupby(self.tokens, lambda token: token.style):
            by_style[style] += run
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
            sources = self.text.sources(list(places.values()))
            styles = [self.text.runs[source][0] for source in sources]
            own = {c: i for (c, i), other in zip(places.items(), styles, strict=True) if other is style}
            if own:
                upright = self.text.page.shown.turned(style.angle).into
                style.font.examine(self.text.handle, own, upright, style.size)

    def _vertical_fonts(self) -> set[Font]:
        """Fonts whose upright glyphs follow one another down the page."""
        if self.text.text.isascii():
            return set()
        firsts = [match.start() for match in _CJK.finditer(self.text.text)]
        sources, following = self.text.sources(firsts), self.text.sources([index + 1 for index in firsts])
        pairs = {self.text.runs[s][0]: i for i, s, other in zip(firsts, sources, following, strict=True) if s == other}
        vertical = set()
        for style, index in pairs.items():
            left, top, _, _ = self.text.cells([index, index + 1], self.text.page.shown.turned(style.angle).into)
            if top[1] - top[0] > 2 * abs(left[1] - left[0]):
                vertical.add(style.font)
        return vertical

    def _direction(self, style: Style) -> int:
        angle = style.angle + 90 * (style.font in self._vertical)
        nearest = round(angle / 90) * 90
        return (nearest if abs(angle - nearest) <= _UPRIGHT_DEGREES else angle) % 360

    def _main_direction(self, sources: Sequence[int]) -> int:
        directions = {style: self._direction(style) for style in self.text.styles.values()}
        if not any(directions.values()):
            return 0
        counts = Counter(directions[self.text.runs[source][0]] for source in sources)
        return max((0, 90, 180, 270), key=counts.__getitem__)

    def _measure(
        self, matches: list[re.Match[str]], starts: list[int], lasts: list[int], sources: list[int]
    ) -> list[Token]:
        text, into, count = self.text, self.frame.into, len(starts)
        left, _, right, _ = text.cells(starts + lasts, into)
        odd = {style for style in text.styles.values() if self._direction(style) != self.turn}
        odd.update(style for style in text.styles.values() if style.font in self._vertical)
        _, _, _, across, down, shift = into
        runs = text.runs
        uneven = self._with_raised_digits(starts, sources)
        tokens: list[Token] = []
        current = style = baseline = None
        words = map(re.Match.group, matches)
        for word, start, last, source, final, x0, x1 in zip(
            words, starts, lasts, sources, sources[count:], left, right[count:], strict=False
        ):
            if source != current:
                current = source
                style, x, y = runs[source]
                baseline = across * x + down * y + shift
                above, below = baseline - ASCENT * style.size, baseline + DESCENT * style.size
                widest, plain = 1.25 * style.size, style not in odd
            assert style is not None and baseline is not None
            even = plain and 0 <= x1 - x0 <= widest * (last + 1 - start) and start not in uneven
            if even and final != source:
                other, x, y = runs[final]
                even = abs(across * x + down * y + shift - baseline) < 0.1 * style.size and (
                    other is style or _alike(style, other)
                )
            if not even:
                tokens += self._by_glyphs(start, last + 1, tokens)
                continue
            if word[-1] == LINE_END_HYPHEN:
                word = word[:-1] + "-"
            tokens.append(
                Token(
                    word, x0, above, x1, below, style.bold,
                    start=start, end=last + 1, style=style, baseline=baseline, source=source,
                )
            )  # fmt: skip
        return tokens

    def _with_raised_digits(self, starts: list[int], sources: list[int]) -> set[int]:
        """The starts of words with a footnote mark inside, as before a comma."""
        digits = [match.start() for match in _INNER_DIGIT.finditer(self.text.text)]
        found = set()
        for index, source in zip(digits, self.text.sources(digits), strict=True):
            word = bisect_right(starts, index) - 1
            if source != sources[word]:
                (style, *origin), (other, *place) = self.text.runs[sources[word]], self.text.runs[source]
                rise = self.frame.into.point(*origin)[1] - self.frame.into.point(*place)[1]
                if abs(rise) > 0.1 * style.size or not _alike(style, other):
                    found.add(starts[word])
        return found

    def _by_glyphs(self, start: int, end: int, earlier: list[Token]) -> list[Token]:
        """The words in one of PDFium's. It may take back the last of `earlier`, if this is more of that word."""
        words: list[Token] = []
        glyphs = self.text.glyphs(start, end, self.frame.into)
        for direction, run in groupby(glyphs, lambda glyph: self._direction(glyph.style)):
            group = list(run)
            if group[0].style.font in self._vertical:
                words.append(self._as_drawn(join(group), turned=direction != self.turn))
            elif direction == self.turn:
                words += map(join, _split(group))
            else:
                own = self.text.page.shown.turned(direction).into
                group = self.text.glyphs(group[0].start, group[-1].end, own)
                pieces = [self._as_drawn(join(part), turned=True) for part in _split(group)]
                # PDFium puts a line break between slanting letters that were drawn one by one.
                if not words and earlier and earlier[-1].style is group[0].style:
                    before = self.text.glyphs(earlier[-1].end - 1, earlier[-1].end, own)[0]
                    if max(abs(group[0].x0 - before.x1), abs(group[0].top - before.top)) < 0.12 * before.style.size:
                        pieces[0] = join([earlier.pop(), pieces[0]])
                words += pieces
        return words

    def _as_drawn(self, token: Token, turned: bool) -> Token:
        left, top, right, bottom = self.text.cells(range(token.start, token.end), self.frame.into)
        return replace(
            token, x0=min(left), top=min(top), x1=max(right), bottom=max(bottom), baseline=max(bottom), turned=turned
        )


def _alike(one: Style, other: Style) -> bool:
    """Whether a word may go from one to the other. A colour may change, unless one of the two may not be seen."""
    return (
        one.angle == other.angle
        and one.alpha == other.alpha
        and 0.45 * one.size < other.size < 2.2 * one.size
        and (one.colour == other.colour or not (one.is_white or other.is_white))
    )


def _split(glyphs: list[Token]) -> list[list[Token]]:
    words = [glyphs[:1]]
    for before, glyph in pairwise(glyphs):
        size = max(before.style.size, glyph.style.size)
        apart = not -1.5 * size < glyph.x0 - before.x1 < 0.6 * size and not rtl.LETTER.search(before.text + glyph.text)
        shifted = abs(glyph.baseline - before.baseline) > 0.15 * size and not rtl.is_mark(before.text, glyph.text)
        # A lowered figure, as in CO2, stays in its word.
        lowered = max(before, glyph, key=lambda g: g.baseline).style.size < size and (
            abs(glyph.baseline - before.baseline) < 0.4 * size
        )
        if apart or (shifted and not lowered) or not _alike(before.style, glyph.style):
            words.append([])
        words[-1].append(glyph)
    return words
