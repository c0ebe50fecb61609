"""Lines cut into pieces, each of which belongs to one cell."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.layout.lines import Line, WordRun, join_runs, make_line, make_run
from dd_agents.extraction.layout.markers import BULLET
from dd_agents.extraction.layout.tolerances import HAIR, SMALLEST_SIZE
from dd_agents.model.amounts import AMOUNT, CURRENCY, CURRENCY_SIGNS, YEAR
from dd_agents.model.words import Word

# The signs that may be printed apart from their number, before it and after it.
PREFIX = re.compile(rf"\(?{CURRENCY}\(?|\(")
SUFFIX = re.compile(r"\)?%\)?|\)|¢")
_YEAR = re.compile(rf"{YEAR}(?:[-–/][0-9]{{2,4}})?\*?")
_LEADER = re.compile(r"[.·…]{3,}$|…$")
_THOUSANDS = re.compile(r"[0-9]{3}(?:[.,][0-9]+)?\)?%?")


_MOST_AMOUNT_WORDS = 5  # a number in groups of thousands, with its signs


def is_amount(run: WordRun) -> bool:
    """Whether it is a number, with its signs, or what stands in for one."""
    words = run.words
    if len(words) == 1:
        return _spells_amount(words[0].text)
    return len(words) <= _MOST_AMOUNT_WORDS and _spells_amount(" ".join([w.text for w in words if not w.superscript]))


@lru_cache(maxsize=4096)  # each step of reading a table asks this of every cell
def _spells_amount(text: str) -> bool:
    return AMOUNT.fullmatch(text) is not None


def is_year(run: WordRun) -> bool:
    return _YEAR.fullmatch(run.words[0].text) is not None


_LEADER_REACH = 3  # words before the last, as the number may have signs before it


def has_leader(line: Line) -> bool:
    """Whether dots lead from a label to a number, which leaves no gap between the two."""
    words = line.runs[-1].words
    return not words[-1].text[-1].isalpha() and any(
        word.text[-2:] in ("..", ".", "……") for word in words[-1 - _LEADER_REACH : -1]
    )


def cut_line(line: Line, posts: Sequence[float] = ()) -> Line:
    """The line with a run for each cell: leaders left out, close numbers parted and signs put with their number.

    `posts` are the vertical rules that cross it.
    """
    pieces = [piece for run in line.runs for piece in _cut_run(run)]
    return replace(make_line(_attach_signs(pieces, posts)), top=line.top, bottom=line.bottom) if pieces else line


def slice_run(run: WordRun, cuts: Sequence[int]) -> list[WordRun]:
    """The parts of a run, cut before the words at these indexes."""
    if not cuts:
        return [run]
    parts = []
    for start, end in pairwise([0, *cuts, len(run.words)]):
        order = run.order + start + run.skipped if start else run.order
        parts.append(make_run(run.words[start:end], order, run.plain))
    return parts


def _cut_run(run: WordRun) -> list[WordRun]:
    words = run.words
    if len(words) == 1 and not words[0].text.endswith(("....", "……", ")$", "%$")):
        return [run]
    parts = [run]
    if any(word.text[-1] in ".·…$" and word.text != "$" for word in words):
        parts = [make_run(kept, run.order, run.plain) for kept in _without_leaders(list(_with_signs_freed(words)))]
    return [piece for part in parts for piece in slice_run(part, _between_numbers(part))]


_ELLIPSIS = 3  # dots: more make a leader
_LETTER_WIDTH = 0.45  # line heights: a guess, for a word whose box takes in its leader


def _without_leaders(words: list[Word]) -> Iterator[list[Word]]:
    """The groups of words that the leaders part."""
    kept: list[Word] = []
    for index, word in enumerate(words):
        text = word.text
        if text[-1] not in ".·…":
            kept.append(word)
            continue
        is_spaced_dot = text == "." and any(
            w.text == "." for w in words[max(index - 1, 0) : index + 2] if w is not word
        )
        leader = _LEADER.search(text)
        if not is_spaced_dot and not (leader and len(leader[0]) + leader[0].count("…") > _ELLIPSIS):
            kept.append(word)
            continue
        if leader and leader.start():
            width = min(word.x1 - word.x0, _LETTER_WIDTH * (word.bottom - word.top) * leader.start())
            kept.append(replace(word, text=text[: leader.start()], x1=word.x0 + width))
        if kept:
            yield kept
        kept = []
    if kept:
        yield kept


# The gap after a number that ends its cell, in line heights. It depends on what follows.
_GAP_BEFORE_SIGN = 0.3  # wider than a space
_GAP_BEFORE_NUMBER = 0.36
_GAP_BEFORE_THOUSANDS = 0.6  # a space may group the digits of one number


def _between_numbers(run: WordRun) -> list[int]:
    """The indexes of the words that start another number, and so another cell."""
    cuts = []
    for index, (left, right) in enumerate(pairwise(run.words), 1):
        if left.text[-1].isalpha() or right.text[0].isalpha() or right.superscript:
            continue
        if not (_spells_amount(left.text) or SUFFIX.fullmatch(left.text)):
            continue
        gap = (right.x0 - left.x1) / max(run.size, SMALLEST_SIZE)
        if PREFIX.fullmatch(right.text):
            apart = (
                index == len(run.words) - 1 or gap > _GAP_BEFORE_SIGN or (right.text == "$" and left.text[-1] != ",")
            )
        elif _THOUSANDS.fullmatch(right.text) and left.text.lstrip("(+-–−" + CURRENCY_SIGNS).isdecimal():
            apart = gap > _GAP_BEFORE_THOUSANDS
        else:
            apart = (gap > _GAP_BEFORE_NUMBER or left.text == "%") and _spells_amount(right.text)
        if apart:
            cuts.append(index)
    return cuts


_DOLLAR_WIDTH = 0.43  # line heights: about that of a digit


def _with_signs_freed(words: list[Word]) -> Iterator[Word]:
    """The words, with a dollar sign cut from the bracket or per cent sign that it touches in a tight table."""
    for word in words:
        if len(word.text) > 2 and word.text.endswith((")$", "%$")):
            x = word.x1 - _DOLLAR_WIDTH * (word.bottom - word.top)
            yield from (replace(word, text=word.text[:-1], x1=x), replace(word, text="$", x0=x))
        else:
            yield word


# How far these may stand from what they belong to, in line heights. Further off they are a column of their own.
_BULLET_REACH = 2.5
_SUFFIX_REACH = 2


def _attach_signs(pieces: list[WordRun], posts: Sequence[float]) -> list[WordRun]:
    """Joins each bullet, currency sign, closing bracket and note mark to its piece, unless a rule parts them."""
    signs_follow = len(pieces) > 1 and _is_currency(pieces[-1]) and is_amount(pieces[-2])
    joined = [pieces[0]]
    for piece in pieces[1:]:
        last, first = joined[-1], piece.words[0]
        if len(last.words) == 1 and BULLET.fullmatch(last.words[0].text) and first.text[0].isalpha():
            attach = piece.x0 - last.x1 < _BULLET_REACH * piece.size
        elif _is_currency(last) and not signs_follow:
            attach = is_amount(piece)
        elif len(piece.words) == 1 and (first.superscript or SUFFIX.fullmatch(first.text) or signs_follow):
            is_sign = first.superscript or SUFFIX.fullmatch(first.text) or _is_currency(piece)
            attach = (
                bool(is_sign)
                and piece.x0 - last.x1 < _SUFFIX_REACH * last.size
                and (first.superscript or is_amount(last))
            )
        else:
            attach = False
        if attach and not any(last.x1 - HAIR < x < piece.x0 + HAIR for x in posts):
            joined[-1] = join_runs(last, piece)
        else:
            joined.append(piece)
    return joined


_MOST_SIGN_WORDS = 2  # a currency and an opening bracket


def _is_currency(run: WordRun) -> bool:
    return len(run.words) <= _MOST_SIGN_WORDS and all(PREFIX.fullmatch(word.text) for word in run.words)
