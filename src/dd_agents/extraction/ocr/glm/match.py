"""Pair the model's words with the fast reader's, whatever order each reads the page in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import TypeVar

from msgspec.structs import replace
from rapidfuzz.fuzz import ratio

from dd_agents.extraction.ocr.glm.answer import MatchToken, split
from dd_agents.model.direction import reads_leftwards
from dd_agents.model.folding import bare_letters
from dd_agents.model.words import Word

T = TypeVar("T")
Pair = tuple[slice, slice]

_RUN_LENGTHS = (12, 5, 3, 1)  # long runs first, so that a common phrase is not taken for another copy of itself
_SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))  # the readings split words differently
_TELLING_RUN, _TELLING_KEY = 3, 4  # tokens; a shorter run pairs only by a word of this many letters that occurs once
# Likeness, from 0 to 100.
_SAME = 100
_MIN_LIKENESS = 65  # one wrong letter in three
_JOINED_LIKENESS = 75  # more is asked to join several words, or to mend one
_MOST_UNEQUAL = 2  # times as many letters, in one reading of the same ink as in the other
_MAX_STRIDE = 2  # unpaired words between two pairs of a chain
_MIN_CHAIN = 4  # pairs; fewer come by chance
_NEAR_LINES = 4  # how far up or down a cell's next word is sought
_ROW_WEIGHT = 20  # times that a step up or down counts more than one sideways, between two cells
_MAX_COMPARISONS = 40_000  # for one opening; the time grows with the product of its two lengths


def page_tokens(words: Sequence[Word]) -> list[MatchToken]:
    """The fast reader's words as tokens, row by row as a table is read. `line` is each word's place in `words`."""
    rows: list[list[tuple[int, Word]]] = []
    level = [(index, word) for index, word in enumerate(words) if not word.turned]
    for index, word in sorted(level, key=lambda item: item[1].top + item[1].bottom):
        if not rows or not on_one_line(rows[-1][0][1], word):
            rows.append([])
        rows[-1].append((index, word))
    rows += [[(index, word)] for index, word in enumerate(words) if word.turned]
    tokens = []
    for row in rows:
        leftwards = reads_leftwards(word for _, word in row)
        for index, word in sorted(row, key=lambda item: item[1].x0, reverse=leftwards):
            pieces = split(word.text)
            for token, part in zip(pieces, share(word, pieces), strict=True):
                token.words, token.line = [part], index
            tokens += pieces
    return tokens


def share(word: Word, tokens: Sequence[MatchToken]) -> Iterator[Word]:
    """The tokens side by side in one word's box."""
    lengths = [len(token.text) + (index > 0 and not token.glued) for index, token in enumerate(tokens)]
    step = (word.x1 - word.x0) / max(sum(lengths), 1)
    right = word.x0
    for token, length in zip(tokens, lengths, strict=True):
        right += step * length
        yield replace(word, text=token.text, x0=right - step * len(token.text), x1=right)


def on_one_line(first: Word, second: Word) -> bool:
    return first.top <= (second.top + second.bottom) / 2 <= first.bottom


class Matching:
    """Gives each token that the fast reader also saw its `words` and `order`."""

    def __init__(self, answer: list[MatchToken], page: list[MatchToken]) -> None:
        self.answer, self.page = answer, page
        self.unclaimed = set(range(len(page)))
        self.disputed_numbers = 0
        for length in _RUN_LENGTHS:
            while self._pair_equal_runs(length):
                pass
        for tokens, runs in self._openings():
            self._pair_alike(tokens, [index for run in runs for index in run])
        for _, line in groupby(answer, lambda token: token.line):
            self._pair_nearby(list(line))
        for tokens, runs in self._openings():
            self._pair_by_place(tokens, runs)

    def _pair_equal_runs(self, length: int) -> bool:
        """Pair the equal runs of at least this many tokens. Returns whether there were any."""
        # What is paired already becomes a key that equals no other.
        said = [token.key if token.order is None else f" {index}" for index, token in enumerate(self.answer)]
        seen = [token.key if index in self.unclaimed else f"\n{index}" for index, token in enumerate(self.page)]
        counts = Counter(said + seen)
        before = len(self.unclaimed)
        for at_said, at_seen, size in SequenceMatcher(None, said, seen, autojunk=False).get_matching_blocks():
            keys = said[at_said : at_said + size]
            has_rare_word = any(counts[key] == 2 and len(key) >= _TELLING_KEY for key in keys)  # once in each reading
            if size >= length and (size >= _TELLING_RUN or has_rare_word):
                for offset in range(size):
                    self._pair([self.answer[at_said + offset]], [at_seen + offset])
        return len(self.unclaimed) < before

    def _openings(self) -> Iterator[tuple[list[MatchToken], list[list[int]]]]:
        """Each run of unpaired tokens, with the unclaimed words that follow and precede its paired neighbours."""
        groups = [list(group) for _, group in groupby(self.answer, lambda token: token.order is None)]
        for index, tokens in enumerate(groups):
            if tokens[0].order is None:
                previous = groups[index - 1][-1].order if index else -1
                following = groups[index + 1][0].order if index + 1 < len(groups) else len(self.page)
                after, before = self._unclaimed_from(previous, 1), self._unclaimed_from(following, -1)[::-1]
                yield tokens, [after] if after == before else [after, before]

    def _unclaimed_from(self, order: int | None, step: int) -> list[int]:
        """The run of unclaimed words next to a paired one, forwards or backwards."""
        index = (order or 0) + step
        while 0 <= index < len(self.page) and index not in self.unclaimed and self.page[index].order == order:
            index += step
        run = []
        while index in self.unclaimed:
            run.append(index)
            index += step
        return run

    def _pair_alike(self, tokens: list[MatchToken], indexes: list[int]) -> None:
        """Pair words that are alike, in the way that keeps their order and matches most letters."""
        if not 0 < len(tokens) * len(indexes) <= _MAX_COMPARISONS:
            return
        said, seen = [token.key for token in tokens], [self.page[index].key for index in indexes]
        # From each place on: the most that can be gained, and how many tokens of each side the first step takes.
        best = [[(0.0, 1, 1)] * (len(seen) + 1) for _ in range(len(said) + 1)]
        for i in reversed(range(len(said))):
            for j in reversed(range(len(seen))):
                choices = [(best[i + 1][j][0], 1, 0), (best[i][j + 1][0], 0, 1)]
                for a, b in _SHAPES:
                    if i + a <= len(said) and j + b <= len(seen) and (gain := _gain(said[i : i + a], seen[j : j + b])):
                        choices.append((gain + best[i + a][j + b][0], a, b))
                best[i][j] = max(choices, key=lambda choice: (choice[0], choice[1] * choice[2] == 1))
        pairs, i, j = [], 0, 0
        while i < len(said) and j < len(seen):
            _, a, b = best[i][j]
            if a and b:
                pairs.append((slice(i, i + a), slice(j, j + b)))
            i, j = i + a, j + b
        for left, right in _connected(pairs, len(said), len(seen)):
            self._pair(tokens[left], indexes[right])

    def _pair_nearby(self, line: list[MatchToken]) -> None:
        """Pair tokens with like words near their neighbours', as a cell of several lines is out of the rows' order."""
        forwards = [(token, previous) for previous, token in pairwise(line)]
        backwards = list(pairwise(line))[::-1]
        for likeness in (_SAME, _MIN_LIKENESS):
            for token, neighbour in forwards + backwards:
                if token.order is None and neighbour.words:
                    near = neighbour.words[-1]
                    same_cell = token.cell is not None and token.cell == neighbour.cell
                    found = [
                        (_distance(near, word, same_cell), index)
                        for index in self.unclaimed
                        if abs((word := self.page[index].words[0]).top - near.top) <= _NEAR_LINES * _height(near)
                        and ratio(token.key, self.page[index].key) >= likeness
                    ]
                    if found:
                        index = min(found)[1]
                        # A currency sign often stands apart from its amount.
                        joined = index - 1 in self.unclaimed and token.key.startswith(self.page[index - 1].key)
                        joined = joined and token.key != self.page[index].key
                        self._pair([token], [index - 1, index] if joined else [index])

    def _pair_by_place(self, tokens: list[MatchToken], runs: list[list[int]]) -> None:
        """Pair unlike words that stand in the same place, as they are two readings of the same ink."""
        letters = sum(len(token.key) for token in tokens)
        for run in runs:
            if len(run) == len(tokens):
                for token, index in zip(tokens, run, strict=True):
                    self._pair([token], [index])
                return
            seen_letters = sum(len(self.page[index].key) for index in run)
            if run and 1 / _MOST_UNEQUAL <= letters / seen_letters <= _MOST_UNEQUAL:
                # One word against several is a misreading; several sure words against others may both be there.
                doubtful = sum(self.page[index].words[0].doubtful for index in run)
                if min(len(run), len(tokens)) == 1 or doubtful >= len(run) / 2:
                    parts = min(len(run), len(tokens))
                    for part in range(parts):
                        self._pair(_slice(tokens, part, parts), _slice(run, part, parts))
                    return

    def _pair(self, tokens: Sequence[MatchToken], indexes: Sequence[int]) -> None:
        """Give tokens the boxes of these words of the page, marked as doubtful where the readings disagree."""
        words = [self.page[index].words[0] for index in indexes]
        said, seen = "".join(token.key for token in tokens), _joined([self.page[index].key for index in indexes])
        agree = said in (seen, "".join(self.page[index].key for index in indexes))
        disputed = not agree and _is_number(said, seen)
        self.disputed_numbers += disputed
        # The model may mend a word that the fast reader doubted, but not overrule one that it was sure of.
        mended = any(word.doubtful for word in words) and ratio(said, seen) >= _JOINED_LIKENESS
        # A reader with the wrong language pack leaves accents off, which is no disagreement.
        doubtful = disputed or not (agree or mended or bare_letters(said) == bare_letters(seen))
        line = [word for word in words if on_one_line(words[0], word)]
        if agree and len(words) > 1 and (line != words or len({(w.layer, w.superscript) for w in words}) > 1):
            tokens[0].words = [replace(word, doubtful=False) for word in words]  # only these show the break
        else:
            place = replace(
                words[0],
                x0=min(word.x0 for word in line),
                x1=max(word.x1 for word in line),
                doubtful=doubtful,
                confidence=0.0 if doubtful else words[0].confidence,
            )
            for token, word in zip(tokens, share(place, tokens), strict=True):
                token.words = [word]
        tokens[0].contradicted = doubtful and not any(word.doubtful for word in words)
        for item in (*tokens, *(self.page[index] for index in indexes)):
            item.order = indexes[0]
        self.unclaimed.difference_update(indexes)


def _connected(pairs: list[Pair], said: int, seen: int) -> list[Pair]:
    """The pairs that carry on from either end or stand in a row. Any two passages have scattered words alike."""
    first, last = (slice(0, 0), slice(0, 0)), (slice(said, said), slice(seen, seen))
    chains = [[first]]
    for pair in (*pairs, last):
        if max(new.start - old.stop for old, new in zip(chains[-1][-1], pair, strict=True)) > _MAX_STRIDE:
            chains.append([])
        chains[-1].append(pair)
    kept = [chain for chain in chains if len(chain) >= _MIN_CHAIN or chain is chains[0] or chain is chains[-1]]
    return [pair for chain in kept for pair in chain][1:-1]


def _height(word: Word) -> float:
    return word.bottom - word.top


def _distance(first: Word, second: Word, same_cell: bool) -> float:
    """How far apart two words are. Across cells height counts most: the next cell is level, and may be far off."""
    return abs(first.x0 - second.x0) + abs(first.top - second.top) * (1 if same_cell else _ROW_WEIGHT)


def _slice(items: Sequence[T], part: int, parts: int) -> Sequence[T]:
    return items[part * len(items) // parts : (part + 1) * len(items) // parts]


def _joined(keys: Sequence[str]) -> str:
    """The keys as one, without the hyphen of a word that is broken across lines."""
    return "".join(re.sub(r"(?<=[^\W\d])-$", "", key) for key in keys[:-1]) + keys[-1]


def _gain(said: list[str], seen: list[str]) -> float:
    """What pairing these keys is worth: their likeness times their length, or 0 when they are too unlike."""
    left, right = "".join(said), "".join(seen)
    if len(said) == len(seen):
        return ratio(left, right, score_cutoff=_MIN_LIKENESS) * (len(left) + len(right))
    # Words are joined only when each of them is needed, or a skipped word would vanish in its neighbour.
    several, one = (said, right) if len(said) > 1 else (seen, left)
    likeness = ratio(left, right, score_cutoff=_JOINED_LIKENESS)
    if not likeness or likeness <= max(ratio("".join(several[1:]), one), ratio("".join(several[:-1]), one)):
        return 0
    return likeness * (len(left) + len(right))


def _is_number(said: str, seen: str) -> bool:
    """Whether two readings are of a number. A digit that the fast reader put in a word, as in `c0mpany`, is none."""
    return any(map(str.isdigit, said)) or bare_letters(seen).isdigit()
