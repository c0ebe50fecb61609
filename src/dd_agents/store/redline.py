"""The words that differ between two versions of a document, wherever its lines and pages break."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from dd_agents.model import Layer, Page
from dd_agents.model.spacing import SET_WITHOUT_SPACES
from dd_agents.structure.cited import division_of
from dd_agents.structure.outline import Outline

_CONTEXT_WORDS = 10
_JOINED_WITHIN = 2  # unchanged words between two edits that read better as one
_MOST_WORD_PAIRS = 10**10  # about a second's work; a longer rewritten stretch is one edit
_LONG_LINE = 500  # characters
_SENTENCE_END = re.compile(r"(?<=[.;]) ")
_CJK = f"[{SET_WITHOUT_SPACES}]"  # each of these counts as a word
_UNSPACED = re.compile(_CJK)
_ADDED_SPACE = re.compile(f" (?={_CJK}|[,.;:](?: |$))|(?<={_CJK}) ")
_LAYERS: tuple[Layer, ...] = ("body", "form", "note", "comment", "hidden", "deleted", "unprinted", "furniture")


class Edit(Struct, kw_only=True):
    """An insertion has no `old`, and its `old_pages` say where it went in. Likewise for a deletion."""

    layer: Layer
    old_pages: list[int]
    new_pages: list[int]
    before: str
    old: str
    new: str
    after: str
    old_clause: str | None = None  # as a label names it: "Exhibit A, clause 8.2(b)"
    new_clause: str | None = None


class _Stretch(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


class _Text:
    """One layer of a document."""

    def __init__(self) -> None:
        self.lines: list[str] = []  # paragraphs, sentences of long ones, and table rows
        self.lengths: list[int] = []
        self.words: list[str] = []
        self.pages: list[int] = []  # of each word
        self.clauses: list[str | None] = []  # of each word

    def add(self, line: str, page: int, clause: str | None) -> None:
        if words := _words(line):
            self.lines.append(" ".join(words))
            self.lengths.append(len(words))
            self.words += words
            self.pages += [page] * len(words)
            self.clauses += [clause] * len(words)

    def join(self, start: int, end: int) -> str:
        return _ADDED_SPACE.sub("", " ".join(self.words[start:end]))

    def clause_at(self, start: int, end: int) -> str | None:
        """That of the first of these words, or where there are none, of the word before."""
        return self.clauses[start if end > start else max(0, start - 1)] if self.clauses else None

    def pages_of(self, start: int, end: int) -> list[int]:
        return sorted(set(self.pages[start:end] or self.pages[max(0, start - 1) : max(1, start)]))


def compare_pages(
    old_pages: Sequence[Page], new_pages: Sequence[Page], outlines: Sequence[Outline] = (Outline(),) * 2
) -> list[Edit]:
    """Body text first. A header or stamp that changed alike on many pages is one edit."""
    old, new = _layers(old_pages, outlines[0]), _layers(new_pages, outlines[1])
    if all(old[layer].words == new[layer].words for layer in _LAYERS):
        return []
    edits = [edit for layer in _LAYERS for edit in _edits(layer, old[layer], new[layer])]
    stamps: dict[tuple[str, str], Edit] = {}
    for edit in (edit for edit in edits if edit.layer == "furniture"):
        first = stamps.setdefault((edit.old, edit.new), edit)
        if first is not edit:
            first.old_pages += [page for page in edit.old_pages if [page] != first.old_pages[-1:]]
            first.new_pages += [page for page in edit.new_pages if [page] != first.new_pages[-1:]]
    return [*(edit for edit in edits if edit.layer != "furniture"), *stamps.values()]


def _layers(pages: Sequence[Page], outline: Outline) -> dict[Layer, _Text]:
    texts: dict[Layer, _Text] = defaultdict(_Text)
    for page in pages:
        for index, block in enumerate(page.blocks):
            text, offset = texts[page.layer_of(block)], 0
            for line in _lines(block.text, page.kind == "sheet"):
                # Several clauses may share a block, so each line is placed by its last character.
                offset = min(offset + len(line) + 1, len(block.text) + 1)
                division = division_of(outline, page, block, (page.number, index, max(0, offset - 2)))
                text.add(line, page.number, (division.name or None) if division else None)
    return texts


def _lines(text: str, is_sheet: bool) -> Iterator[str]:
    for line in text.split("\n"):
        if is_sheet:  # a figure that moved to another column has changed
            yield line.rstrip("\t").replace("\t", " | ")
        else:
            yield from _SENTENCE_END.split(line) if len(line) > _LONG_LINE else [line]


def _words(line: str) -> list[str]:
    """A comma or full stop is a word of its own, so that a figure does not seem to change with it."""
    spaced = (line if line.isascii() else _UNSPACED.sub(r" \g<0> ", line)) + " "
    for mark in ",.;:":
        spaced = spaced.replace(f"{mark} ", f" {mark} ")
    return spaced.split()


def _space(left: str, right: str) -> str:
    return " " if left and right and not _ADDED_SPACE.match(f"{left[-1]} {right[:2]}", 1) else ""


def _edits(layer: Layer, old: _Text, new: _Text) -> Iterator[Edit]:
    old_starts, new_starts = (list(accumulate(text.lengths, initial=0)) for text in (old, new))
    # Whole lines are compared first, which leaves little for the slow comparison of words.
    for lines in _differences(old.lines, new.lines, 0):
        old_from, old_to = old_starts[lines.old_start], old_starts[lines.old_end]
        new_from, new_to = new_starts[lines.new_start], new_starts[lines.new_end]
        for words in _differences(old.words[old_from:old_to], new.words[new_from:new_to], _JOINED_WITHIN):
            start, end = new_from + words.new_start, new_from + words.new_end
            was, now = old.join(old_from + words.old_start, old_from + words.old_end), new.join(start, end)
            before = new.join(max(new_from, start - _CONTEXT_WORDS), start).lstrip(",.;: ")
            after = new.join(end, min(new_to, end + _CONTEXT_WORDS))
            yield Edit(
                layer=layer,
                old_pages=old.pages_of(old_from + words.old_start, old_from + words.old_end),
                new_pages=new.pages_of(start, end),
                before=before + _space(before, now or was),
                old=was,
                new=now,
                after=_space(now or was, after) + after,
                old_clause=old.clause_at(old_from + words.old_start, old_from + words.old_end),
                new_clause=new.clause_at(start, end),
            )


def _differences(old: list[str], new: list[str], joined_within: int) -> list[_Stretch]:
    if old == new:
        return []
    # Numbers, since the library would compare hashes. The hint keeps few edits in a long text quick.
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    most = _MOST_WORD_PAIRS // max(len(old), len(new))
    if most < max(len(old), len(new)) and Levenshtein.distance(left, right, score_cutoff=most, score_hint=64) > most:
        return [_Stretch(0, len(old), 0, len(new))]
    stretches: list[_Stretch] = []
    for step in Levenshtein.opcodes(left, right, score_hint=64):
        if step.tag != "equal":
            stretch = _Stretch(step.src_start, step.src_end, step.dest_start, step.dest_end)
            if stretches and stretch.old_start - stretches[-1].old_end <= joined_within:
                stretch = stretches.pop()._replace(old_end=stretch.old_end, new_end=stretch.new_end)
            stretches.append(stretch)
    return stretches
