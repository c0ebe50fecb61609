"""Group the characters that an engine read in a strip into words, and place those on the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.image.pixels import runs
from dd_agents.extraction.ocr.image.strips import Strip

SURE = 0.8  # the probability from which a character is taken to be right
DOUBTFUL = 0.6  # the confidence under which a word is marked as doubtful
_PUNCTUATION = frozenset(".,;:'\"‘’“”„«»")


@dataclass(slots=True)
class WordReading:
    """A word as an engine read it, placed by the page's x."""

    text: str
    x0: float
    x1: float
    confidence: float  # that of its least likely character
    sure: int  # how many of its characters are sure
    raised: bool = False
    lacks_point: bool = False  # its ink shows a decimal point that its text does not
    settled: bool = False  # it was held to the shapes of its ink, and no engine need read it again
    struck: bool = False  # by a stroke too short to be a rule


class _Blanks(NamedTuple):
    """The gaps in a strip's ink."""

    starts: NDArray[np.intp]  # columns of the strip
    ends: NDArray[np.intp]
    widths: NDArray[np.intp]  # on the page, before long ones were shortened


def words_in(strip: Strip, characters: list[Character], lexicon: Lexicon | None) -> list[WordReading]:
    """Group characters into words, and move each word's ends to the gaps in the ink."""
    starts, ends = runs(~strip.inked).T
    widths = strip.columns[np.minimum(ends, len(strip.columns) - 1)] - strip.columns[starts]
    blanks = _Blanks(starts, ends, widths)
    words = _grouped(characters, strip, blanks)
    if not words or not strip.inked.any():
        return []
    return [
        _word(lexicon.settled(word) if lexicon else word, x0, max(x0, x1) + 1)
        for word, x0, x1 in zip(words, *_edges(words, strip, blanks), strict=True)
    ]


_SURE_SPACE = 0.9  # a probability; such a space needs no gap, since italics lean over it
# In sizes.
_PARTING_GAP = 1.2  # a wider blank ends a word, even where no space was read
_NARROWEST_SPACE = 0.2  # the letters of a word stand closer
_SPACE_DRIFT = 0.6  # a network gives a space a little early or late


def _grouped(characters: list[Character], strip: Strip, blanks: _Blanks) -> list[list[Character]]:
    """Part the characters at spaces, at wide blanks and at the strip's own breaks."""
    size = strip.line.size
    starts, ends, widths = blanks
    forced = np.searchsorted(strip.columns, strip.breaks).tolist()
    breaks = sorted(((starts + ends)[widths > _PARTING_GAP * size] / 2).tolist() + forced)

    def has_gap(x: float) -> bool:
        near = (ends > x - _SPACE_DRIFT * size) & (starts < x + _SPACE_DRIFT * size)
        return bool(widths[near].max(initial=0) > _NARROWEST_SPACE * size)

    words: list[list[Character]] = [[]]
    for character in characters:
        while breaks and breaks[0] < character.x:
            del breaks[0]
            words.append([])
        if not character.text.isspace():
            words[-1].append(character)
        elif character.probability > _SURE_SPACE or has_gap(character.x):
            words.append([])
    return [word for word in words if any(character.text for character in word)]


_CHARACTER_DRIFT = 0.1  # sizes by which a character may be read inside the blank beside it


def _edges(words: list[list[Character]], strip: Strip, blanks: _Blanks) -> tuple[list[int], list[int]]:
    """The page's x at which each word starts, and ends. Two words part at the widest blank between them, or halfway."""
    starts, ends, widths = (column.tolist() for column in blanks)
    drift, last_column = _CHARACTER_DRIFT * strip.line.size, len(strip.columns) - 1
    lefts, rights = [int(strip.inked.argmax())], []
    for word, following in pairwise(words):
        low, high = word[-1].x, following[0].x
        if between := range(bisect_right(ends, low - drift), bisect_left(starts, high + drift)):
            widest = max(between, key=widths.__getitem__)
            rights.append(starts[widest] - 1)
            lefts.append(ends[widest])
        else:
            rights.append(int((low + high) / 2))
            lefts.append(rights[-1])
    rights.append(last_column - int(strip.inked[::-1].argmax()))
    return strip.columns.take(lefts, mode="clip").tolist(), strip.columns.take(rights, mode="clip").tolist()


def _word(characters: Sequence[Character], x0: float, x1: float) -> WordReading:
    letters, _, chances, _, _ = zip(*characters, strict=True)
    text = "".join(letters)
    if text[0] in _PUNCTUATION or text[-1] in _PUNCTUATION:
        # Whether a word ends in a comma or a full stop, or which quotation mark it has, is no doubt about the word.
        core = [index for index, letter in enumerate(letters) if letter not in _PUNCTUATION]
        if core:
            opens_number = text[0] in ".," and text[1:2].isdigit()
            first = 0 if opens_number else core[0]
            chances = chances[first : core[-1] + 1]
    confidence = min(chances)
    unsure = 0 if confidence >= SURE else sum(chance < SURE for chance in chances)
    return WordReading(text, x0, x1, confidence, max(0, len(text) - unsure))
