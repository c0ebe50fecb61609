"""Have the figure reader look at the words that are or may be figures, and set its reading beside theirs."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.checks.ink_marks import BULLET
from dd_agents.extraction.ocr.checks.reread_words import DIGIT
from dd_agents.extraction.ocr.engines.figures import ALPHABET, FRACTIONS, LETTER, RAISED, Sight, Stretch, look_at
from dd_agents.extraction.ocr.engines.read_lines import LineReading
from dd_agents.extraction.ocr.engines.word_breaks import SURE, WordReading
from dd_agents.extraction.ocr.image.pixels import Pixels, runs
from dd_agents.extraction.ocr.image.text_lines import InkLine

# A digit or two is often misread as letters.
_PLAINLY_A_WORD = re.compile(r"[^\W\d_]{4}")
_SHORT_WORD = re.compile(r"[(\[“‘\"'„«]*[^\W\d_]+(?:[-–—/’'.&][^\W\d_]+)*[)\]”’\"'».,;:?!]*")
_SAME_SHAPE = str.maketrans('–—−‒’‘“”"', "----'''''")
_AS_SEEN = re.compile(f"[^{re.escape(''.join(ALPHABET).replace(RAISED, ''))}]")
NUMBER = re.compile(rf"[$€£¥≤≥±]?[\d{FRACTIONS}](?:[,.]?[\d{FRACTIONS}])*%?")
_STRAY_MARK = re.compile(r"(?<= )[:;'^*]+ ")
_LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")

# In sizes.
_CONTEXT = 1.8  # that the reader is shown on each side of a word
_SLACK = 0.1  # by which a glyph's middle may lie outside its word
_BESIDE = 0.9  # harm within this of a figure may have taken a digit off it
_DEBRIS = 1.5  # the room of two digits and a separator
_THINNEST = 0.1  # of a word; a full stop is wider
_JOINED_GAP = 0.7  # the most room that a lost point leaves between two digits


@dataclass(eq=False)
class Figure:
    """Some ink, as a line reader read it and as the figure reader saw it."""

    reading: LineReading
    words: list[WordReading]  # more than one where the figure reader saw no space between them
    sight: Sight
    damage: float  # the probability of harm in it or beside it
    has_debris: bool  # crumbs or stray marks beside it, as a digit leaves when it is rubbed out

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words if not word.raised)

    @property
    def is_current(self) -> bool:
        """Whether no other reader's words have replaced these."""
        return all(any(word is kept for kept in self.reading.words) for word in self.words)

    def now(self) -> list[WordReading]:
        """The words that stand in its place."""
        x0, x1 = self.words[0].x0, self.words[-1].x1
        return [word for word in self.reading.words if x0 <= (word.x0 + word.x1) / 2 <= x1]

    @cached_property
    def seen(self) -> str:
        return self.sight.text.replace(RAISED, "").strip()

    @property
    def agrees(self) -> bool:
        return same_figures(self.text, self.seen)

    @cached_property
    def certainty(self) -> float:
        """The probability of the least likely digit or sign that was seen."""
        return min((one.probability for one in self.sight.glyphs if one.text not in (LETTER, RAISED, " ")), default=0.0)


def same_figures(text: str, seen: str) -> bool:
    """Whether a reading has the figures that were seen. Among letters, only the numbers are compared."""
    text = _AS_SEEN.sub(LETTER, text.translate(_SAME_SHAPE))
    if LETTER in text:
        return NUMBER.findall(text) == NUMBER.findall(seen)
    return _bare(text) == _bare(seen)


def _bare(text: str) -> str:
    """Without the punctuation of the sentence around it, and without spaces but those between digits."""
    return _LOOSE_SPACE.sub("", text).rstrip(",.;:'*").lstrip("'")


def _may_be_figure(word: WordReading, reading: LineReading) -> bool:
    if DIGIT.search(word.text):
        return True
    if _PLAINLY_A_WORD.search(word.text) or word.text == BULLET:
        return False
    if not _SHORT_WORD.fullmatch(word.text) or word.confidence < SURE:
        return True
    return not any(_PLAINLY_A_WORD.search(other.text) for other in reading.words)  # a cell, or a few


def figures_in(ink: Pixels, readings: Iterable[LineReading], known: Iterable[Figure] = ()) -> list[Figure]:
    """Look at the words of these lines that may be figures, and are neither settled nor `known`."""
    skipped = {id(word) for figure in known for word in figure.words}
    found: list[tuple[LineReading, list[WordReading]]] = []
    for reading in readings:
        for word in reading.words:
            if not word.settled and id(word) not in skipped and _may_be_figure(word, reading):
                if found and found[-1][0] is reading and _are_close(found[-1][1][-1], word, reading):
                    found[-1][1].append(word)
                else:
                    found.append((reading, [word]))
    sights = look_at(ink, [_stretch(reading.strip.line, reading, words) for reading, words in found])
    figures = [
        one for (reading, words), sight in zip(found, sights, strict=True) for one in _parted(reading, words, sight)
    ]
    _look_again(ink, figures)
    return figures


def _are_close(word: WordReading, following: WordReading, reading: LineReading) -> bool:
    return following.x0 - word.x1 < _JOINED_GAP * reading.strip.line.size


def stretch_around(line: InkLine, contrast: int, x0: float, x1: float) -> Stretch:
    return Stretch(line, contrast, x0 - _CONTEXT * line.size, x1 + _CONTEXT * line.size)


def _stretch(line: InkLine, reading: LineReading, words: Sequence[WordReading]) -> Stretch:
    return stretch_around(line, reading.strip.contrast, words[0].x0, words[-1].x1)


def _parted(reading: LineReading, words: list[WordReading], sight: Sight) -> list[Figure]:
    """A figure for each run of these words that was seen without a space."""
    size = reading.strip.line.size
    slack = _SLACK * size
    groups = [words[:1]]
    for before, word in pairwise(words):
        # An engine's word may have been given none of its ink, and its neighbour all of it.
        is_inkless = any(one.x1 - one.x0 < _THINNEST * size for one in (before, word))
        if " " in sight.between(before.x1 - slack, word.x0 + slack).text and not is_inkless:
            groups.append([])
        groups[-1].append(word)
    return [_figure(reading, group, sight) for group in groups if not all(word.raised for word in group)]


def _figure(reading: LineReading, words: list[WordReading], sight: Sight) -> Figure:
    size = reading.strip.line.size
    x0, x1 = words[0].x0, max(word.x1 for word in words)
    first, is_prose = reading.words[0], bool(_PLAINLY_A_WORD.search(reading.text))
    start = first.x1 + 2 * _SLACK * size if first.text == BULLET and is_prose else -math.inf  # it looks like a blot
    harm = sight.between(max(start, x0 - _BESIDE * size), x1 + _BESIDE * size).damage
    prose = [word for word in reading.words if word.text[-2:].isalpha() and word.x1 <= x0]  # an f hangs over its space
    start = max([start, *(word.x1 + 2 * _SLACK * size for word in prose)])
    around = sight.between(max(start, x0 - _DEBRIS * size), x1 + _DEBRIS * size)
    has_debris = bool(around.crumbs.any() or _STRAY_MARK.search(around.text))
    return Figure(reading, words, sight.between(x0 - _SLACK * size, x1 + _SLACK * size), harm, has_debris)


_PLAIN, _UNHARMED = 0.9, 0.1  # probabilities; a figure seen so surely and so whole needs no second look


def _look_again(ink: Pixels, figures: list[Figure]) -> None:
    """Where a sight is unclear, the line may have been measured wrongly. Keep the clearer of it and a second."""
    unclear = [
        (index, line)
        for index, one in enumerate(figures)
        if (DIGIT.search(one.text + one.seen) or one.damage > _UNHARMED)
        and not (one.agrees and one.certainty > _PLAIN and one.damage < _UNHARMED)
        and (
            line := refitted(ink, one.reading.strip.line, one.reading.strip.contrast, one.words[0].x0, one.words[-1].x1)
        )
    ]
    stretches = [_stretch(line, figures[index].reading, figures[index].words) for index, line in unclear]
    for (index, _), sight in zip(unclear, look_at(ink, stretches), strict=True):
        first = figures[index]
        second = _figure(first.reading, first.words, sight)
        figures[index] = max(first, second, key=lambda one: one.sight.clarity)


# In sizes.
_SOUGHT_ABOVE, _SOUGHT_BELOW = 1.4, 0.5  # from the baseline
_LOWEST_DIGIT = 0.55
_BREAK = 0.12  # the highest gap in a broken digit
_MISFIT = 0.05  # less makes no difference to the reader
_INK_SHARE = 0.3  # of the line's contrast


def refitted(ink: Pixels, line: InkLine, contrast: int, x0: float, x1: float) -> InkLine | None:
    """The line that the digits between two xs stand on, measured on their ink alone. None if it is the given one."""
    foot = line.baseline((x0 + x1) / 2)
    top, bottom = (max(0, round(foot + sizes * line.size)) for sizes in (-_SOUGHT_ABOVE, _SOUGHT_BELOW))
    solid = ink[top:bottom, max(0, round(x0)) : max(0, round(x1))] > _INK_SHARE * contrast
    extents = []
    for start, end in runs(solid.sum(axis=0) > 0).tolist():
        rows = np.flatnonzero(solid[:, start:end].any(axis=1))
        digit = max(np.split(rows, np.flatnonzero(np.diff(rows) > 1 + _BREAK * line.size) + 1), key=len)
        if len(digit) > _LOWEST_DIGIT * line.size:
            extents.append((int(digit[0]), int(digit[-1]) + 1))
    if not extents:
        return None
    lowest = min(end - start for start, end in extents)
    digits = [(start, end) for start, end in extents if end - start < (1 + _BREAK) * lowest]  # brackets are taller
    head, new_foot = (top + median(edges) for edges in zip(*digits, strict=True))
    if max(abs(new_foot - foot), abs(new_foot - head - line.size)) < _MISFIT * line.size:
        return None
    return replace(line, intercept=line.intercept + new_foot - foot, size=new_foot - head)
