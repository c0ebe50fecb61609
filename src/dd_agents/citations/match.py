"""Deciding whether a passage is the quote."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from dd_agents.citations.block_runs import INTERRUPTING_LAYERS, BlockRun, WorkBudget, find_runs, item_letter
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.labels import sheet_rows
from dd_agents.citations.punctuation import Surroundings, same_marks
from dd_agents.citations.quote import QuotePiece
from dd_agents.citations.quote_boundaries import REACH, cuts
from dd_agents.citations.words import WordSpans, skeleton
from dd_agents.model.folding import SOFT_HYPHEN, plain_marks

MAX_OMITTED_LETTERS = 10_000  # about four pages; with no limit, any sentence could be put together from single words

Fault = Literal["cut", "marks", "layers", "deleted"]

_ENDS_SENTENCE = re.compile(r"""[.!?。]['")\]\s]*$""")
_LETTER_SPACING = re.compile(
    r"\s[b-hj-np-tv-xz] [a-z].|.[a-z] [b-hj-np-tv-xz][\s.,:;]|\s[A-Z] [A-Z][\s.,:;]", re.DOTALL
)
_TRACKED_LETTERS = 20
_EDGE_SLACK = 12  # marks that only one side has, such as quote marks and emphasis


class PieceMatch(NamedTuple):
    segments: list[Segment]
    start: int  # positions in the source
    end: int


def segments_of(chain: list[PieceMatch]) -> list[Segment]:
    return [segment for match in chain for segment in match.segments]


class Matcher:
    """One search of one document. It remembers why passages with the right letters were refused."""

    def __init__(self, source: DocumentText) -> None:
        self.source = source
        self._budget = WorkBudget()
        self._absent: set[tuple[str, int, int]] = set()
        self.faults: dict[Fault, int] = {}  # with the first block at which each was met

    def chains(self, pieces: list[QuotePiece], start: int, end: int) -> Iterator[list[PieceMatch]]:
        """Each place at which all the pieces stand in order, in one layer, with as little between them as may be."""
        # A rare piece late in the quote rules out most places of a common first one.
        for count, piece in enumerate(pieces[1:], 1):
            earliest = next(self.matches(piece, start, len(self.source.skeleton)), None)
            if earliest is None:
                return
            reach = sum(2 * len(one.skeleton) + MAX_OMITTED_LETTERS for one in pieces[:count])
            start = max(start, earliest.start - reach)
        held: list[PieceMatch] | None = None
        for first in self.matches(pieces[0], start, end):
            chain = self._complete([first], pieces[1:])
            if chain is None:
                continue
            if held and held[-1] != chain[-1]:
                yield held
            held = chain
        if held:
            yield held

    def matches(self, piece: QuotePiece, start: int, end: int) -> Iterator[PieceMatch]:
        source, reached = self.source, 0
        for run in self._runs(piece.skeleton, start, end):
            position = source.positions[run.blocks[0]] + run.start
            if position < reached:
                continue
            outcome = self._judge(piece, run)
            if isinstance(outcome, str):
                self.faults.setdefault(outcome, run.blocks[0])
            else:
                reached = source.positions[run.blocks[-1]] + run.end
                yield PieceMatch(outcome, position, reached)

    def _runs(self, letters: str, start: int, end: int) -> Iterator[BlockRun]:
        """The ways to read a quote mostly differ in their marks alone, so letters that are absent are sought once."""
        if (letters, start, end) not in self._absent:
            runs = find_runs(self.source, letters, start, end, self._budget)
            if (first := next(runs, None)) is None:
                self._absent.add((letters, start, end))
            else:
                yield first
                yield from runs

    def _complete(self, chain: list[PieceMatch], pieces: list[QuotePiece]) -> list[PieceMatch] | None:
        for piece in pieces:
            last = chain[-1]
            nearby = self.matches(piece, last.end, last.end + MAX_OMITTED_LETTERS)
            following = next((match for match in nearby if self._may_follow(last, match)), None)
            if following is None:
                return None
            chain.append(following)
        return chain

    def _may_follow(self, first: PieceMatch, second: PieceMatch) -> bool:
        source, left, right = self.source, first.segments[-1].block, second.segments[0].block
        same_voice = source.layers[left] == "body" or source.blocks[left].author == source.blocks[right].author
        return source.layers[left] == source.layers[right] and same_voice and not source.unread_between(left, right)

    def _judge(self, piece: QuotePiece, run: BlockRun) -> list[Segment] | Fault:
        source, first, last = self.source, run.blocks[0], run.blocks[-1]
        start, end = source.words(first).start_of(run.start), source.words(last).end_of(run.end)
        if start is None or end is None:
            return "cut"
        self._budget.spend(len(piece.skeleton))
        segments = _trim([source.whole(block) for block in run.blocks], start, end)
        before = source.text(source.before(segments[0], 2 * (REACH + len(piece.head))))
        after = source.text(source.after(segments[-1], 2 * (REACH + len(piece.tail))))
        parts = [self._with_line_ends(self._as_quoted(segment, run)) for segment in segments]
        text, starts = "\n".join(parts), accumulate((len(part) + 1 for part in parts), initial=0)
        items = {at for at, one in zip(starts, segments, strict=False) if self._opens_item(one)}
        footnotes = source.footnotes(first, last)
        head = _head_length(piece.head, before, Surroundings("", text[:REACH], footnotes, 0 in items))
        tail = _tail_length(piece.tail, after, Surroundings((before + text)[-REACH:], "", footnotes))
        if head is None or tail is None or not _same_gaps(piece, before, text, footnotes, items):
            return "marks"
        whole, opening, closing = before + text + after, len(before) - head, len(before) + len(text) + tail
        if any(cuts(whole[:cut], whole[cut:], footnotes) for cut in (opening, closing)):
            return "cut"
        if piece.rows and not piece.rows <= sheet_rows(source, segments):
            return "marks"
        if not run.one_text and not self._keeps_layers_apart(piece, segments):
            return "layers"
        if source.layers[first] == "deleted":
            return "deleted"
        return self._widen(segments, head, tail)

    def _widen(self, segments: list[Segment], head: int, tail: int) -> list[Segment]:
        """Take in the marks that the quote has before its first word and after its last."""
        if head:
            *outer, inner = self.source.before(segments[0], head)
            segments = [*outer, segments[0]._replace(start=inner.start), *segments[1:]]
        if tail:
            inner, *outer = self.source.after(segments[-1], tail)
            segments = [*segments[:-1], segments[-1]._replace(end=inner.end), *outer]
        return segments

    def _opens_item(self, segment: Segment) -> bool:
        return segment.start == 0 and self.source.blocks[segment.block].kind == "list_item"

    def _as_quoted(self, segment: Segment, run: BlockRun) -> Segment:
        letter = item_letter(self.source.blocks[segment.block]) if segment.block in run.unlettered else None
        return segment._replace(start=letter.end()) if letter else segment

    def _with_line_ends(self, segment: Segment) -> str:
        """The segment's text, with a soft hyphen wherever a line ended within a word."""
        block = self.source.blocks[segment.block]
        joins = [
            below.start
            for above, below in pairwise(block.spans)
            if above.end == below.start
            and segment.start < below.start < segment.end
            and below.box[1] != above.box[1]
            and below.box[0] < above.box[2] - (above.box[3] - above.box[1])
        ]
        return SOFT_HYPHEN.join(
            [block.text[start:end] for start, end in pairwise([segment.start, *joins, segment.end])]
        )

    def _keeps_layers_apart(self, piece: QuotePiece, segments: list[Segment]) -> bool:
        """A quote may start or end in a header, footer or note, so long as that finishes no sentence of the body."""
        source = self.source
        if any(source.layers[segment.block] not in ("body", *INTERRUPTING_LAYERS) for segment in segments):
            return False
        offset = 0
        for left, right in pairwise(segments):
            offset += len(skeleton(source.text([left])))
            if source.layers[left.block] == source.layers[right.block] or "\n" in piece.gaps.get(offset, ""):
                continue
            left_block, right_block = source.blocks[left.block], source.blocks[right.block]
            if right_block.text[:1].islower():
                return False
            is_open = left_block.kind in ("paragraph", "list_item") and not _ENDS_SENTENCE.search(
                plain_marks(left_block.text)
            )
            if left_block.layer == "body" and (is_open or left_block.kind == "table"):
                return False
        return True


def _trim(segments: list[Segment], start: int, end: int) -> list[Segment]:
    segments[0] = segments[0]._replace(start=start)
    segments[-1] = segments[-1]._replace(end=end)
    return segments


def _same_gaps(piece: QuotePiece, before: str, text: str, footnotes: set[str], items: set[int]) -> bool:
    words = WordSpans(text)
    gaps = words.gaps()
    spaced_out: list[int] = []
    stray: list[int] = []
    for offset in gaps.keys() | piece.gaps.keys():
        start, end = gaps.get(offset) or (_inside(words, offset),) * 2
        quoted, own = piece.gaps.get(offset, ""), text[start:end]
        if quoted == own:
            continue
        left = (before + text[:start])[-REACH:] if start < REACH else text[start - REACH : start]
        if same_marks(quoted, own, Surroundings(left, text[end : end + REACH], footnotes, end in items)):
            continue
        if quoted + own != " " or not (text[start - 1] + text[end : end + 1]).isalpha():
            return False
        is_plain = (
            _is_letter_spacing(piece.text, *piece.spans[offset]) if quoted else _is_letter_spacing(text, start, end)
        )
        (spaced_out if is_plain else stray).append(offset)
    # A line set with wide tracking is broken up all along by PDF readers, and only some of the breaks are plain to see.
    return all(any(abs(offset - other) <= _TRACKED_LETTERS for other in spaced_out) for offset in stray)


def _is_letter_spacing(text: str, start: int, end: int) -> bool:
    """Whether this gap is a space beside a letter that cannot be a word: `W H E R E A S`, or `w ith`."""
    around = text[max(0, start - 2) : start].rjust(2) + text[start:end] + text[end : end + 2].ljust(2)
    return bool(_LETTER_SPACING.fullmatch(around))


def _inside(words: WordSpans, offset: int) -> int:
    """The index in the text for an offset of the skeleton that lies within a word."""
    start, end = words.around(offset)
    letters = offset - len(skeleton(words.text[:start]))
    return next((index for index in range(start + 1, end) if len(skeleton(words.text[start:index])) >= letters), end)


def _head_length(quoted: str, before: str, surroundings: Surroundings) -> int | None:
    """How many characters before the passage's first word stand for the marks that open the quote."""
    if not quoted:
        return 0
    spans = WordSpans(before).spans
    gap = before[spans[-1][1] :] if spans else before
    starts_line = "\n" in gap or not spans
    fitting = [
        length
        for length in _likely_lengths(quoted, gap[::-1])
        if same_marks(quoted, gap[len(gap) - length :], surroundings, starts_line=starts_line)
    ]
    return min(fitting, key=lambda length: _misfit(quoted, gap[len(gap) - length :]), default=None)


def _tail_length(quoted: str, after: str, surroundings: Surroundings) -> int | None:
    if not quoted:
        return 0
    spans = WordSpans(after).spans
    gap = after[: spans[0][0]] if spans else after
    fitting = [length for length in _likely_lengths(quoted, gap) if same_marks(quoted, gap[:length], surroundings)]
    return min(fitting, key=lambda length: _misfit(quoted, gap[:length]), default=None)


def _likely_lengths(quoted: str, gap: str) -> list[int]:
    wanted = len("".join(plain_marks(quoted).split()))
    ends = [0, *(index for index, mark in enumerate(gap, 1) if plain_marks(mark).strip())]
    return sorted({*ends[:_EDGE_SLACK], *ends[max(0, wanted - _EDGE_SLACK) : wanted + _EDGE_SLACK]})


def _misfit(quoted: str, source: str) -> int:
    """Of the stretches that fit, the best has just the quote's own marks."""
    ours, theirs = (Counter("".join(plain_marks(text).replace("'", '"').split())) for text in (quoted, source))
    return (ours - theirs).total() + (theirs - ours).total()
