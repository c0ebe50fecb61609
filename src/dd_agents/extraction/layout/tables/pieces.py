"""Lines cut into pieces, each of which belongs to one cell."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from dd_agents.extraction.layout.lines import Line, Run, join_runs, make_line, make_run
from dd_agents.extraction.layout.markers import BULLET
from dd_agents.model.words import Word

_SIGN = r"(?:[A-Z]{0,3}[$€£¥₹₩]|USD|EUR|GBP|CHF)"
CURRENCY = re.compile(rf"\(?{_SIGN}\(?|\(")
SUFFIX = re.compile(r"\)?%\)?|\)|¢")
_AMOUNT = re.compile(
    rf"[(\[<>≤≥~±+\-–−△▲#† ]*{_SIGN}?[(+\-–− ]*[.,]?[0-9][0-9.,'’ ]*[%)\]*†‡¢€$£x ]*(?:[a-zKMB]|pts?|bps?|mn?|bn)?\)?"
    rf"|{_SIGN}? ?[-–—−‒]{{1,3}} ?%?|(?i:n/?[am]|n\.[am]\.|nil)|[†‡#*]+|\.{{2,3}}|…"
    rf"|{_SIGN}? ?\[[ *•●]{{1,9}}\] ?%?"  # a figure that was withheld
)
_YEAR = re.compile(r"(?:19|20)[0-9]{2}(?:[-–/][0-9]{2,4})?\*?")
_LEADER = re.compile(r"[.·…]{3,}$|…$")
_THOUSANDS = re.compile(r"[0-9]{3}(?:[.,][0-9]+)?\)?%?")


def is_amount(run: Run) -> bool:
    """Whether it is a number, with its signs, or what stands in for one."""
    words = run.words
    if len(words) == 1:
        return _AMOUNT.fullmatch(words[0].text) is not None
    return len(words) < 6 and _AMOUNT.fullmatch(" ".join([w.text for w in words if not w.superscript])) is not None


def is_year(run: Run) -> bool:
    return _YEAR.fullmatch(run.words[0].text) is not None


def has_leader(line: Line) -> bool:
    """Whether dots lead from a label to a number, which leaves no gap between the two."""
    words = line.runs[-1].words
    return not words[-1].text[-1].isalpha() and any(word.text[-2:] in ("..", ".", "……") for word in words[-4:-1])


def cut_line(line: Line, posts: Sequence[float] = ()) -> Line:
    """The line with a run for each cell: leaders left out, close numbers parted and signs put with their number.

    `posts` are the vertical rules that cross it.
    """
    pieces = [piece for run in line.runs for piece in _cut_run(run)]
    return replace(make_line(_attach_signs(pieces, posts)), top=line.top, bottom=line.bottom) if pieces else line


def slice_run(run: Run, cuts: Sequence[int]) -> list[Run]:
    """The parts of a run, cut before the words at these indexes."""
    if not cuts:
        return [run]
    bounds = pairwise([0, *cuts, len(run.words)])
    return [make_run(run.words[a:b], run.order + (a and a + run.skipped), run.plain) for a, b in bounds]


def _cut_run(run: Run) -> list[Run]:
    words = run.words
    if len(words) == 1 and not words[0].text.endswith(("....", "……", ")$", "%$")):
        return [run]
    parts = [run]
    if any(word.text[-1] in ".·…$" and word.text != "$" for word in words):
        parts = [make_run(kept, run.order, run.plain) for kept in _without_leaders(list(_with_signs_freed(words)))]
    return [piece for part in parts for piece in slice_run(part, _between_numbers(part))]


def _without_leaders(words: list[Word]) -> Iterator[list[Word]]:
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
        if not is_spaced_dot and not (leader and len(leader[0]) + leader[0].count("…") > 3):
            kept.append(word)
            continue
        if leader and leader.start():
            width = min(word.x1 - word.x0, 0.45 * (word.bottom - word.top) * leader.start())
            kept.append(replace(word, text=text[: leader.start()], x1=word.x0 + width))
        if kept:
            yield kept
        kept = []
    if kept:
        yield kept


def _between_numbers(run: Run) -> list[int]:
    cuts = []
    for index, (left, right) in enumerate(pairwise(run.words), 1):
        if left.text[-1].isalpha() or right.text[0].isalpha() or right.superscript:
            continue
        if not (_AMOUNT.fullmatch(left.text) or SUFFIX.fullmatch(left.text)):
            continue
        gap = (right.x0 - left.x1) / max(run.size, 1.0)
        if CURRENCY.fullmatch(right.text):
            apart = index == len(run.words) - 1 or gap > 0.3 or (right.text == "$" and left.text[-1] != ",")
        elif _THOUSANDS.fullmatch(right.text) and left.text.lstrip("(+-–−$€£").isdecimal():
            apart = gap > 0.6
        else:
            apart = (gap > 0.36 or left.text == "%") and _AMOUNT.fullmatch(right.text) is not None
        if apart:
            cuts.append(index)
    return cuts


def _with_signs_freed(words: list[Word]) -> Iterator[Word]:
    """In a tight table, the bracket of one number touches the dollar sign of the next."""
    for word in words:
        if len(word.text) > 2 and word.text.endswith((")$", "%$")):
            x = word.x1 - 0.43 * (word.bottom - word.top)
            yield from (replace(word, text=word.text[:-1], x1=x), replace(word, text="$", x0=x))
        else:
            yield word


def _attach_signs(pieces: list[Run], posts: Sequence[float]) -> list[Run]:
    signs_follow = len(pieces) > 1 and _is_currency(pieces[-1]) and is_amount(pieces[-2])
    joined = [pieces[0]]
    for piece in pieces[1:]:
        last, first = joined[-1], piece.words[0]
        if len(last.words) == 1 and BULLET.fullmatch(last.words[0].text) and first.text[0].isalpha():
            attach = piece.x0 - last.x1 < 2.5 * piece.size
        elif _is_currency(last) and not signs_follow:
            attach = is_amount(piece)
        elif len(piece.words) == 1 and (first.superscript or SUFFIX.fullmatch(first.text) or signs_follow):
            is_sign = first.superscript or SUFFIX.fullmatch(first.text) or _is_currency(piece)
            attach = bool(is_sign) and piece.x0 - last.x1 < 2 * last.size and (first.superscript or is_amount(last))
        else:
            attach = False
        if attach and not any(last.x1 - 1 < x < piece.x0 + 1 for x in posts):
            joined[-1] = join_runs(last, piece)
        else:
            joined.append(piece)
    return joined


def _is_currency(run: Run) -> bool:
    return len(run.words) < 3 and all(CURRENCY.fullmatch(word.text) for word in run.words)
