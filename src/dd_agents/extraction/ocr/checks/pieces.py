"""Doubt the words that seem to be the pieces of one number, with a point or a digit lost between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dd_agents.extraction.ocr.checks.reread_words import DIGIT, DISPUTED, NOT_A_CELL
from dd_agents.extraction.ocr.engines.read_lines import LineReading, rows_of, spelling
from dd_agents.extraction.ocr.engines.word_breaks import SURE, WordReading

# In sizes.
_TORN_GAP = 0.7  # two cells of a table stand further apart, and two words closer
_WIDEST_SPACE, _LOST_DIGITS = 0.85, 2  # in prose, and the gap that a digit or two leave when they are rubbed out

_ENDS_NUMBER, _OPENS_NUMBER = re.compile(r"\d[.,]?$"), re.compile(r"[.,]?\d")
_GROUP_OF_THREE = re.compile(r"\d{3}(?!\d)")
_SLIVER = re.compile(r"[!{}Il?;:'‘’]")  # what the edge of a digit is read as


def doubt_pieces(readings: Sequence[LineReading]) -> None:
    for reading in readings:
        words = [word for word in reading.words if not word.raised and not word.struck]
        for index, (left, right) in enumerate(pairwise(words)):
            gap = (right.x0 - left.x1) / reading.strip.line.size
            if gap < _LOST_DIGITS and (_has_remnant(left, right, gap) or _are_halves(words, index, gap)):
                left.confidence, right.confidence = min(left.confidence, DISPUTED), min(right.confidence, DISPUTED)
        if not NOT_A_CELL.search(reading.text):
            for word in _misshapen(words, reading.strip.line.size):
                word.confidence = min(word.confidence, DISPUTED)
    for word in _after_remnants(readings):
        word.confidence = min(word.confidence, DISPUTED)


_NO_HEAD = re.compile(r"\W?,\d{3}|\d{2,}[\d.,]*\)%?$")  # ",765", or "21)" where no bracket was opened
_SAME_MARKS = re.compile(r"\W*\d{1,3}([.,])\d{3}\1\d{1,2}\W*")  # for thousands and decimals, as in "1.228.1"
_CRUMBS = re.compile("[«»_]")  # what the grains of a smudge are read as
# Two words that are one amount with its middle rubbed out: "106, 0", "(4 1.1)" and "$ 1 686".
_TORN = re.compile(r"(?:^| )(?:\S*\d, \d{1,2}|\(\d[\d.,]* [\d.,]*\d\)|[$€£] ?\d{1,2} \d{3})$")


def _misshapen(cells: list[WordReading], size: float) -> Iterator[WordReading]:
    """The words of a table's row that no amount is written as."""
    for index, word in enumerate(cells):
        before = spelling(cells[:index])
        if _SAME_MARKS.fullmatch(word.text) or (_NO_HEAD.match(word.text) and before.count("(") <= before.count(")")):
            yield word
        if index and (gap := (word.x0 - cells[index - 1].x1) / size) < _LOST_DIGITS:
            pair = cells[index - 1 : index + 1]
            is_torn = gap > _WIDEST_SPACE and _TORN.search(f"{before} {word.text}")
            if is_torn or (_CRUMBS.search(spelling(pair)) and DIGIT.search(spelling(pair))):
                yield from pair


_REMNANT_SIZE = 0.5  # of a digit's


def _after_remnants(readings: Sequence[LineReading]) -> Iterator[WordReading]:
    """The numbers just after ink that is too low for a digit, and too far off to have joined their line."""
    for row in rows_of(readings):
        for left, right in pairwise(row):
            remnant, line = left.strip.line, right.strip.line
            is_remnant = remnant.size < _REMNANT_SIZE * line.size and line.x0 - remnant.x1 < _LOST_DIGITS * line.size
            if is_remnant and right.words and not NOT_A_CELL.search(right.text) and DIGIT.search(right.words[0].text):
                yield right.words[0]


def _has_remnant(left: WordReading, right: WordReading, gap: float) -> bool:
    """Whether one is a number, and the other what is left of more digits: `$1  !` or `Ja .3`."""
    if _ENDS_NUMBER.search(left.text):
        return gap > _TORN_GAP and bool(_SLIVER.fullmatch(right.text))
    return left.confidence < SURE and right.text[0] in ".," and bool(_OPENS_NUMBER.match(right.text))


def _are_halves(words: list[WordReading], index: int, gap: float) -> bool:
    """Whether this word and the next are numbers that stand too close for cells, or too far apart for a sentence."""
    left, right, *rest = (word.text for word in words[index : index + 3])
    if not (_ENDS_NUMBER.search(left) and _OPENS_NUMBER.match(right)):
        return False
    if left[-1].isdigit() and _GROUP_OF_THREE.match(right):
        return False
    are_bare = left.lstrip("$(").isdigit() and right[0].isdigit()
    is_cell = not any(NOT_A_CELL.search(word.text) for word in words)
    if right[0] in ".," or (is_cell and (gap < _TORN_GAP or (are_bare and len(words) == 2))):
        return True
    return are_bare and gap > _WIDEST_SPACE and bool(rest) and rest[0][0].islower()
