"""The passage that a failed quote most resembles, and how the two differ."""

from bisect import bisect_right
from collections import Counter
from difflib import Match, SequenceMatcher
from itertools import accumulate, islice
from typing import NamedTuple

import regex
from rapidfuzz.fuzz import partial_ratio_alignment, ratio
from rapidfuzz.process import extractOne

from dd_agents.citations.answers import Difference
from dd_agents.citations.block_runs import positions_of
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.quote import QuotePiece
from dd_agents.citations.words import UNSPACED, skeleton
from dd_agents.model.folding import OPTIONAL_SPACE, SOFT_HYPHEN, plain_marks

_SAMPLE_LENGTH = 10
_SAMPLES = 12
_HITS_PER_SAMPLE = 200
_LEAST_SIMILARITY = 60  # out of 100
_LONG_QUOTE = 400  # words; past this, matching on the commonest ones too would take seconds
_LONGEST_SCAN = 2_000_000  # letters

_TOKEN = regex.compile(rf"{UNSPACED}|[^\s|{UNSPACED}]+", regex.V1)
_IGNORED_MARKS = str.maketrans("", "", f"'\"*_#•\\{SOFT_HYPHEN}{OPTIONAL_SPACE}")
_LINE_END = regex.compile(r"(?<=\p{L})-\s+(?=\p{L})")
_PUNCTUATION = ".,;:"


class Resemblance(NamedTuple):
    segments: list[Segment]
    differences: list[Difference]


def find_nearest(source: DocumentText, piece: QuotePiece) -> Resemblance | None:
    window = _window(source, piece.skeleton)
    tokens = [
        Segment(block, *token.span())
        for block, start, end in window
        for token in _TOKEN.finditer(source.blocks[block].text, start, end)
        if _key(token[0])
    ]
    theirs = [source.text([token]) for token in tokens]
    ours = [token for token in _TOKEN.finditer(piece.text) if _key(token[0])]
    first, last, changes = _align([_key(token[0]) for token in ours], list(map(_key, theirs)))
    if first >= last or ratio(piece.skeleton, skeleton("".join(theirs[first:last]))) < _LEAST_SIMILARITY:
        return None
    differences = [
        Difference(
            quote=piece.text[ours[start].start() : ours[end - 1].end()] if start < end else "",
            source=source.text(_joined(tokens[low:high]), " "),
        )
        for start, end, low, high in changes
    ]
    return Resemblance(_joined(tokens[first:last]), [one for one in differences if not _is_wrapping(one)])


def _is_wrapping(difference: Difference) -> bool:
    """Whether the two sides are one word, broken at a line end on one of them."""
    quote, source = _key(difference["quote"]), _key(difference["source"])
    return any(_LINE_END.sub(joint, quote) == _LINE_END.sub(joint, source) for joint in ("", "-"))


def _window(source: DocumentText, wanted: str) -> list[Segment]:
    """A stretch of one text that holds the nearest passage, with room to spare."""
    # The body comes first and in one piece, so that headers do not break it up.
    order = [block for block, layer in enumerate(source.layers) if layer == "body"]
    order += [block for block, layer in enumerate(source.layers) if layer not in ("body", "deleted")]
    skeletons = [source.skeletons[block] for block in order]
    letters = "".join(skeletons)
    start = _likeliest_start(wanted, letters)
    if start is None:
        return []
    positions = list(accumulate(map(len, skeletons), initial=0))
    middle = min(max(0, start + len(wanted) // 2), len(letters) - 1)
    index = bisect_right(positions, middle) - 1
    word = Segment(order[index], *source.words(order[index]).around(middle - positions[index]))
    reach = len(wanted) + 100
    *lead, opening = source.before(word, reach)
    closing, *trail = source.after(word, reach)
    return [*lead, Segment(word.block, opening.start, closing.end), *trail]


def _likeliest_start(wanted: str, letters: str) -> int | None:
    if (start := letters.find(wanted)) >= 0:
        return start
    if len(wanted) <= 4 * _SAMPLE_LENGTH and len(letters) <= _LONGEST_SCAN:
        best = partial_ratio_alignment(wanted, letters, score_cutoff=_LEAST_SIMILARITY)
        return best.dest_start if best else None
    # Samples of the quote vote for where it starts. An edit shifts the later ones, so close starts share their votes.
    votes: Counter[int] = Counter()
    for offset in range(0, len(wanted) - _SAMPLE_LENGTH + 1, max(_SAMPLE_LENGTH // 2, len(wanted) // _SAMPLES)):
        sample = wanted[offset : offset + _SAMPLE_LENGTH]
        votes.update({(hit - offset) // 16 for hit in islice(positions_of(sample, letters), _HITS_PER_SAMPLE)})
    return 16 * max(votes, key=lambda at: 2 * votes[at] + votes[at - 1] + votes[at + 1]) if votes else None


def _align(ours: list[str], theirs: list[str]) -> tuple[int, int, list[tuple[int, int, int, int]]]:
    """The stretch of their words that stands for ours, and the spans of both that differ."""
    our_words, their_words = ([key.rstrip(_PUNCTUATION) for key in keys] for keys in (ours, theirs))
    runs = SequenceMatcher(None, our_words, their_words, autojunk=len(ours) > _LONG_QUOTE).get_matching_blocks()[:-1]
    # A common word may match far from the passage.
    while len(runs) > 1 and runs[0].size < 3 and runs[0].size <= runs[1].size and _drift(*runs[:2]) > 3:
        del runs[0]
    while len(runs) > 1 and runs[-1].size < 3 and _drift(*runs[-2:]) > 3:
        del runs[-1]
    if not runs:
        closest = extractOne("".join(ours), theirs, scorer=ratio)
        return (closest[2], closest[2] + 1, [(0, len(ours), closest[2], closest[2] + 1)]) if closest else (0, 0, [])
    first = max(0, runs[0].b - runs[0].a)
    last = min(len(theirs), runs[-1].b + len(ours) - runs[-1].a)
    changes = []
    start, low = 0, first
    for end, high, size in [*runs, (len(ours), last, 0)]:
        while start < end and low < high and ours[start] == theirs[low]:
            start, low = start + 1, low + 1
        if start < end or low < high:
            changes.append((start, end, low, high))
        for own, other in zip(range(end, end + size), range(high, high + size), strict=True):
            # A quote need not take the punctuation that follows it.
            if ours[own] != theirs[other] and (own < len(ours) - 1 or ours[own] != our_words[own]):
                changes.append((own, own + 1, other, other + 1))
        start, low = end + size, high + size
    return first, last, changes


def _drift(first: Match, second: Match) -> int:
    return (second.b - first.b) - (second.a - first.a)


def _joined(tokens: list[Segment]) -> list[Segment]:
    segments: dict[int, Segment] = {}
    for token in tokens:
        segments[token.block] = segments.get(token.block, token)._replace(end=token.end)
    return list(segments.values())


def _key(token: str) -> str:
    if token.isalnum() and token.isascii():
        return token.lower()
    return plain_marks(token).translate(_IGNORED_MARKS).replace("--", "-").casefold()
