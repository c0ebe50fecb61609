"""The words that differ between two versions of a document, wherever its lines and pages break."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from dd_agents.model import Layer, Page, name_pages
from dd_agents.model.spacing import SET_WITHOUT_SPACES
from dd_agents.structure.cited import division_of
from dd_agents.structure.outline import Outline, Position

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
    row: int | None = None  # of a sheet: where the new words are, or else where the old were
    # Where the words start and end, each as a page, a block and an offset. For no words, the word before.
    old_span: tuple[Position, Position] | None = None
    new_span: tuple[Position, Position] | None = None

    @property
    def place(self) -> str:
        """`page 3 (was page 2), clause 8.2`"""
        pages = self.new_pages or self.old_pages
        place = f"sheet {pages[0]}, row {self.row:,}" if self.row else name_pages(pages)
        if self.old and self.new_pages and self.old_pages != self.new_pages:
            place += f" (was {name_pages(self.old_pages)})"
        if clause := (self.new_clause if self.new else self.old_clause):
            is_renumbered = self.old and self.new and self.old_clause not in (None, clause)
            place += f", {clause}" + (f" (was {self.old_clause})" if is_renumbered else "")
        return place if self.layer == "body" else f"{place}, {self.layer}"


class _Stretch(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


class _Origin(NamedTuple):
    """Where a line stands."""

    start: Position
    text: str  # as it is in its block
    row: int | None  # of a sheet


class _Text:
    """One layer of a document."""

    def __init__(self) -> None:
        self.lines: list[str] = []  # paragraphs, sentences of long ones, and table rows
        self.origins: list[_Origin] = []  # of each line
        self.starts = [0]  # each line's first word, and the number of all
        self.words: list[str] = []
        self.pages: list[int] = []  # of each word
        self.clauses: list[str | None] = []  # of each word

    def add(self, origin: _Origin, clause: str | None, is_sheet: bool) -> None:
        # In a sheet, a figure that moved to another column has changed.
        if words := _words(origin.text.rstrip("\t").replace("\t", " | ") if is_sheet else origin.text):
            self.lines.append(" ".join(words))
            self.origins.append(origin._replace(text=origin.text.replace("\t", "|")) if is_sheet else origin)
            self.words += words
            self.starts.append(len(self.words))
            self.pages += [origin.start[0]] * len(words)
            self.clauses += [clause] * len(words)

    def span_of(self, start: int, end: int) -> tuple[Position, Position] | None:
        """Where these words are, or where there are none, the word before."""
        if not self.words:
            return None
        first, last = (start, end - 1) if end > start else (max(0, start - 1),) * 2
        page, block, offset = self._end_of(first)
        return (page, block, offset - len(self.words[first])), self._end_of(last)

    def row_at(self, start: int, end: int) -> int | None:
        return self.origins[bisect_right(self.starts, start) - 1].row if end > start else None

    def _end_of(self, word: int) -> Position:
        line = bisect_right(self.starts, word) - 1
        (page, block, offset), text, _ = self.origins[line]
        reached = 0
        for passed in self.words[self.starts[line] : word + 1]:
            reached = text.index(passed, reached) + len(passed)
        return page, block, offset + reached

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
            rows = page.tables[block.table].row_numbers if block.table is not None else []
            for row, whole in enumerate(block.text.split("\n"), block.first_row):
                is_long = len(whole) > _LONG_LINE and page.kind != "sheet"
                for line in _SENTENCE_END.split(whole) if is_long else [whole]:
                    origin = _Origin((page.number, index, offset), line, rows[row] if rows else None)
                    offset += len(line) + 1
                    # Several clauses may share a block, so each line is placed by its last character.
                    division = division_of(outline, page, block, (page.number, index, max(0, offset - 2)))
                    text.add(origin, (division.name or None) if division else None, page.kind == "sheet")
    return texts


def _words(line: str) -> list[str]:
    """A comma or full stop is a word of its own, so that a figure does not seem to change with it."""
    spaced = (line if line.isascii() else _UNSPACED.sub(r" \g<0> ", line)) + " "
    for mark in ",.;:":
        spaced = spaced.replace(f"{mark} ", f" {mark} ")
    return spaced.split()


def _space(left: str, right: str) -> str:
    return " " if left and right and not _ADDED_SPACE.match(f"{left[-1]} {right[:2]}", 1) else ""


def _edits(layer: Layer, old: _Text, new: _Text) -> Iterator[Edit]:
    # Whole lines are compared first, which leaves little for the slow comparison of words.
    for lines in _differences(old.lines, new.lines, 0):
        old_from, old_to = old.starts[lines.old_start], old.starts[lines.old_end]
        new_from, new_to = new.starts[lines.new_start], new.starts[lines.new_end]
        for words in _differences(old.words[old_from:old_to], new.words[new_from:new_to], _JOINED_WITHIN):
            start, end = new_from + words.new_start, new_from + words.new_end
            old_words = old_from + words.old_start, old_from + words.old_end
            was, now = old.join(*old_words), new.join(start, end)
            before = new.join(max(new_from, start - _CONTEXT_WORDS), start).lstrip(",.;: ")
            after = new.join(end, min(new_to, end + _CONTEXT_WORDS))
            yield Edit(
                layer=layer,
                old_pages=old.pages_of(*old_words),
                new_pages=new.pages_of(start, end),
                before=before + _space(before, now or was),
                old=was,
                new=now,
                after=_space(now or was, after) + after,
                old_clause=old.clause_at(*old_words),
                new_clause=new.clause_at(start, end),
                row=new.row_at(start, end) or old.row_at(*old_words),
                old_span=old.span_of(*old_words),
                new_span=new.span_of(start, end),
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
