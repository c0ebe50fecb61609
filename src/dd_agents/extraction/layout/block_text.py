"""Runs of words to the text of a block, with the spans that lead back to the page."""

import re
from collections.abc import Sequence

from dd_agents.extraction.layout.direction import logical_order
from dd_agents.extraction.layout.hyphens import Hyphenation
from dd_agents.extraction.layout.lines import WordRun
from dd_agents.extraction.layout.tolerances import HAIR, SMALLEST_SIZE, TOUCHING
from dd_agents.model import Block, Box, Change, Layer, Span, enclose
from dd_agents.model.direction import RIGHT_TO_LEFT
from dd_agents.model.folding import SOFT_HYPHEN
from dd_agents.model.geometry import rounded
from dd_agents.model.spacing import SET_WITHOUT_SPACES
from dd_agents.model.superscripts import raised
from dd_agents.model.words import Word

_UNSPACED = re.compile(f"[{SET_WITHOUT_SPACES}]")
_HYPHENS = "-\u2010" + SOFT_HYPHEN
_SUSPENDED_BEFORE = frozenset(("and", "or", "and/or", "und", "oder", "bzw.", "sowie"))
_ANCHOR_CHARS = 40  # to each side of a deletion: enough words to find the place again


def words_around(text: str, start: int, end: int) -> str:
    """`text[start:end]` without the words that those bounds would cut."""
    start = max(start, 0)
    words = text[start:end].split()
    first = 1 if start and not text[start - 1].isspace() and not text[start].isspace() else 0
    last = -1 if end < len(text) and not text[end].isspace() and not text[end - 1].isspace() else None
    return " ".join(words[first:last] or words)


def _box(item: WordRun | Word) -> Box:
    return rounded(item.x0, item.top, item.x1, item.bottom)


class BlockWriter:
    """Writes one block. Struck-out words are set aside, and follow it as blocks of their own."""

    def __init__(self, hyphenation: Hyphenation, layer: Layer, leftwards: bool = False) -> None:
        self._hyphenation = hyphenation
        self._layer = layer
        self._leftwards = leftwards
        self._parts: list[str] = []
        self._length = 0
        self._spans: list[Span] = []
        self._method: str | None = None
        self._last: Word | None = None  # the word that the next one has to be joined to
        self._wrapped = False
        self._deletions: list[tuple[int, BlockWriter]] = []
        self._insertions: list[Change] = []
        self._deleting = False
        self._bridge: Word | None = None  # the last struck word, while nothing has parted it from the last live one

    def write_line(self, runs: Sequence[WordRun]) -> None:
        self._wrapped = True
        if self._deleting:
            self._deletions[-1][1]._wrapped = True
        texts = [" ".join([word.text for word in run.words]) for run in runs]
        if self._leftwards or any(not text.isascii() and RIGHT_TO_LEFT.search(text) for text in texts):
            for word in logical_order([word for run in runs for word in run.words], self._leftwards):
                self.write_word(word)
            return
        for run, text in zip(runs, texts, strict=True):
            if run.plain and (text.isascii() or not _UNSPACED.search(text)):
                self._deleting = False
                self._add(text, self._joint(run.words[0]), _box(run), run.words[-1])
            else:
                for word in run.words:
                    self.write_word(word)

    def write_word(self, word: Word, attached: bool = False) -> None:
        """Adds a word. With `attached`, no space comes before it."""
        if word.layer == "deleted" and self._layer != "deleted":
            before = self._bridge if self._deleting else self._last
            self._bridge = word if before and _touch(before, word) else None
            if not self._deleting:
                self._deletions.append((self._length, BlockWriter(self._hyphenation, "deleted")))
                self._deleting = True
            self._deletions[-1][1].write_word(word)
            return
        last, wrapped = self._last, self._wrapped or self._deleting
        is_bridged = self._deleting and self._bridge is not None and _touch(self._bridge, word)
        self._deleting = False
        joint = "" if attached or is_bridged else self._joint(word)
        text = raised(word.text) if word.superscript and last else word.text
        self._add(text, joint, _box(word), word)
        if word.inserted and last and last.inserted:
            self._insertions[-1].end = self._length
        elif word.inserted:
            self._insertions.append(Change("insertion", self._length - len(text), self._length))
        # Native words side by side share a span. Each of OCR's keeps its own, for its confidence.
        if last and not wrapped and word.confidence is None and last.confidence is None and _are_neighbours(last, word):
            latest, span = self._spans.pop(), self._spans[-1]
            span.end, span.box = latest.end, enclose((span.box, latest.box))

    def separate(self, separator: str) -> None:
        """Ends a cell or a row."""
        self._parts.append(separator)
        self._length += len(separator)
        self._last = None
        self._deleting = False

    def blocks(self) -> list[Block]:
        """The block, unless all its words are struck out, and then its deletions."""
        text = "".join(self._parts)
        blocks = []
        if self._spans:
            box = enclose([span.box for span in self._spans])
            blocks.append(Block(text, layer=self._layer, box=box, spans=self._spans, method=self._method))
        changes = list(self._insertions)
        for offset, writer in self._deletions:
            (deletion,) = writer.blocks()
            changes.append(Change("deletion", offset, offset, deletion.text))
            deletion.anchor = words_around(text, offset - _ANCHOR_CHARS, offset + _ANCHOR_CHARS) or None
            blocks.append(deletion)
        if self._spans and changes:
            blocks[0].changes = sorted(changes, key=lambda change: (change.start, change.end))
        return blocks

    def _add(self, text: str, joint: str, box: Box, word: Word) -> None:
        start = self._length + len(joint)
        self._length = start + len(text)
        self._parts.append(joint + text)
        self._spans.append(Span(start, self._length, box, word.confidence, word.doubtful))
        self._method = self._method or word.method
        self._last = word
        self._wrapped = False

    def _joint(self, word: Word) -> str:
        """What stands between the last word and this one. A hyphen that only broke a word is taken back."""
        last = self._last
        if last is None:
            return ""
        end, start = last.text[-1], word.text[0]
        if not self._wrapped:
            return "" if _is_attached(last, word) else " "
        if end in _HYPHENS and len(last.text) > 1 and last.text[-2] not in _HYPHENS:
            if word.text in _SUSPENDED_BEFORE or not start.isalnum():
                return " "
            if end == SOFT_HYPHEN or self._hyphenation.is_only_a_break(last.text[:-1], word.text):
                self._parts[-1] = self._parts[-1][:-1]
                self._length -= 1
                self._spans[-1].end -= 1
            return ""
        if (
            end in "–—/"
            and last.text[-2:-1].strip("–—")
            and (end != "/" or "://" in last.text or last.text[-2].isalpha())
        ):
            return ""
        return "" if _UNSPACED.match(end) or _UNSPACED.match(start) else " "


def _gap(last: Word, word: Word) -> float:
    """The space between two words, in line heights, whichever comes first."""
    size = max(last.bottom - last.top, word.bottom - word.top, SMALLEST_SIZE)
    return max(word.x0 - last.x1, last.x0 - word.x1) / size


def _touch(last: Word, word: Word) -> bool:
    """Whether the two are parts of one printed word."""
    return word.confidence is None and abs(_gap(last, word)) < TOUCHING and abs(last.bottom - word.bottom) < HAIR


_WIDEST_SPACE_IN_SPAN = 1  # line heights: a span's box should not take in a blank


def _are_neighbours(last: Word, word: Word) -> bool:
    return _gap(last, word) < _WIDEST_SPACE_IN_SPAN and (
        word.turned or min(last.bottom, word.bottom) > max(last.top, word.top)
    )


# In line heights.
_MARK_GAP = 0.2  # a raised mark that is nearer than a space belongs to its word
_UNSPACED_GAP = 0.6  # in a script without spaces, a smaller gap is only the spacing of its characters


def _is_attached(last: Word, word: Word) -> bool:
    """Whether two words of one line are written with no space between them."""
    gap = _gap(last, word)
    if word.superscript and not last.superscript:
        return gap < _MARK_GAP
    if last.superscript or last.bold != word.bold or last.inserted != word.inserted:
        return gap < TOUCHING and word.confidence is None and not (last.superscript and word.text[0].isalnum())
    return gap < _UNSPACED_GAP and bool(_UNSPACED.match(last.text[-1]) and _UNSPACED.match(word.text[0]))
