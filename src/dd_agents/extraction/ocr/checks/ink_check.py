"""Check a reading against its ink, for what the networks get wrong with full confidence: points and spaces."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.checks.reread_words import DIGIT, DISPUTED, UNSETTLED
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.pixels import runs
from dd_agents.extraction.ocr.image.strips import SOLID, Strip

_ORDINARY_SPACE = 0.5  # sizes; for a page with no space to measure
_FEWEST_SPACES = 3  # a line with fewer is judged by the page's
_NARROWEST_SPACE = 0.33  # sizes; the letters of a word stand closer
_SPACE_SHARE = 0.8  # of the usual space, as spaces vary with the letters beside them
_MOST_PARTINGS = 2  # in a line; one with more is letter-spaced


def restore_spaces(readings: Sequence[LineReading], reader: LineReader) -> None:
    """Part a word at a gap as wide as the spaces around it, if its two halves read the same alone."""
    gaps = _gaps_in_words(readings, reader)
    lefts_and_rights = []
    for reading, word, x0, x1 in gaps:
        lefts_and_rights += [reading.strip.part(word.x0, x0), reading.strip.part(x1, word.x1)]
    halves = read_strips(reader, lefts_and_rights)
    for (reading, word, x0, x1), left, right in zip(gaps, halves[::2], halves[1::2], strict=True):
        # A letter alone is often misread, so the longer half says where to part the word.
        at = len(left.text) if len(left.text) >= len(right.text) else len(word.text) - len(right.text)
        agrees = word.text[:at] == left.text or word.text[at:] == right.text
        if agrees and 0 < at < len(word.text) and any(word is kept for kept in reading.words):
            reading.split(word, at, (x0, x1))


def _gaps_in_words(
    readings: Sequence[LineReading], reader: LineReader
) -> list[tuple[LineReading, WordReading, float, float]]:
    """The gaps as wide as a space inside this reader's words: the line, the word and the gap's two ends."""
    spaces = [[(b.x0 - a.x1) / one.strip.line.size for a, b in pairwise(one.words)] for one in readings]
    usual = median([space for own in spaces for space in own] or [_ORDINARY_SPACE])
    gaps: list[tuple[LineReading, WordReading, float, float]] = []
    for reading, own in zip(readings, spaces, strict=True):
        if reading.reader is not reader:
            continue
        strip = reading.strip
        space = median(own) if len(own) >= _FEWEST_SPACES else usual
        narrowest = max(_NARROWEST_SPACE, _SPACE_SHARE * space) * strip.line.size
        blanks = strip.gaps
        wide = blanks[blanks[:, 1] - blanks[:, 0] >= narrowest].tolist()
        words = [word for word in reading.words if word.text.isalpha()]
        inside = [(reading, word, x0, x1) for word in words for x0, x1 in wide if word.x0 < x0 and x1 < word.x1]
        gaps += inside[:_MOST_PARTINGS]
    return gaps


def restore_lone_capitals(readings: Sequence[LineReading], reader: LineReader) -> None:
    """Read a bar before a word as `I`."""
    if not (lexicon := reader.lexicon):
        return
    for reading in (one for one in readings if one.reader is reader):
        for word, following in pairwise(reading.words):
            is_spaced = following.x0 - word.x1 < _ORDINARY_SPACE * 2 * reading.strip.line.size
            if word.text == "|" and is_spaced and following.text.islower() and following.text.rstrip(".,") in lexicon:
                word.text = "I"


_OVERHANGING = frozenset("fryvwFPTVWYгтуГРТУ")  # a stop can sit under these
_POINT_HEIGHT = 0.35  # sizes above the baseline; no stop or decimal point reaches higher
_QUOTE_WIDTH = 0.5  # sizes; a quotation mark and the gap after it lie within this
_LAST_COLUMNS = 2  # pixels; a stop is at least this wide


def drop_invented_marks(readings: Sequence[LineReading]) -> None:
    """Drop a full stop that was read in a wide space, and a quotation mark that was read in the arm of a T.

    A real stop ends its word with ink that stays low, and a real quotation mark has a gap after it.
    """
    for reading in readings:
        strip = reading.strip
        upper = strip.ink[: max(0, round(strip.baseline - _POINT_HEIGHT * strip.line.size))]
        for word in reading.words:
            if word.text[0] in "‘'" and word.text[1:2].isupper():
                start = int(np.searchsorted(strip.columns, word.x0))
                if strip.inked[start : start + round(_QUOTE_WIDTH * strip.line.size)].all():
                    word.text = word.text[1:]
                    word.sure = min(word.sure, len(word.text))
            if word.text[-1] == "." and word.text[-2:-1].isalpha() and word.text[-2] not in _OVERHANGING:
                end = int(np.searchsorted(strip.columns, word.x1))
                if upper[:, max(0, end - _LAST_COLUMNS) : end].max(initial=0) > SOLID:
                    word.text = word.text[:-1]
                    word.sure = min(word.sure, len(word.text))


_MIXED_SEPARATORS = re.compile(r"\d(,\d{3}\.\d{3}[.,]|\.\d{3},\d{3}[.,])\d")  # as in 4,086.800.50
_INSIDE_NUMBER = 0.4  # sizes from either end; a dot nearer than half a digit is not between two digits


def doubt_lost_points(readings: Sequence[LineReading]) -> None:
    """Doubt each number whose ink has more points than its text. The networks drop one with full confidence."""
    numbers: list[tuple[WordReading, float]] = []
    for reading in readings:
        if not DIGIT.search(reading.text):
            continue
        size, points = reading.strip.line.size, _points(reading.strip)
        _join_at_points(reading, points)
        for word in reading.words:
            if DIGIT.search(word.text):
                inner = sum(word.x0 + _INSIDE_NUMBER * size < x < word.x1 - _INSIDE_NUMBER * size for x in points)
                if inner > sum(map(word.text.count, ".,:;!?")):
                    word.confidence = min(word.confidence, DISPUTED)
                    word.lacks_point = word.text.isdigit()
                if _MIXED_SEPARATORS.search(word.text):
                    word.confidence = min(word.confidence, DISPUTED)
                numbers.append((word, size))
    _doubt_wide_numbers(numbers)


# In sizes.
_POINT_GAP = 0.7  # the most room that a point takes between two digits
_POINT_SLACK = 0.3  # by which a point may miss its place, across or down


def _join_at_points(reading: LineReading, points: list[float]) -> None:
    """Join the two halves of a number whose point was read as a space."""
    size = reading.strip.line.size
    slack = _POINT_SLACK * size
    for word, following in reversed(list(pairwise(reading.words))):
        parted = following.x0 - word.x1 < _POINT_GAP * size and word.text[-1].isdigit() and following.text[0].isdigit()
        if parted and any(word.x1 - slack < x < following.x0 + slack for x in points):
            reading.put([word, following], [word])
            word.text, word.x1 = word.text + following.text, following.x1


# In sizes.
_NARROWEST_POINT, _WIDEST_POINT = 0.06, 0.35  # between a speck and a dash
_FOOT_BAND, _CLEAR_FROM = 0.2, 0.3  # above the baseline: a faint point lies under the first, with none over the second
_ROOM_FOR_POINT = 0.25  # digits with no point between them stand closer
# Shades.
_CLEAR = 90  # the blur of the digits beside a gap is fainter
_FAINT_POINT = 35  # above the paper beside it


def _points(strip: Strip) -> list[float]:
    """The xs of the dots on the baseline, those too faint to be blobs included."""
    line, size = strip.line, strip.line.size
    points = [
        (x0 + x1) / 2
        for x0, top, x1, bottom in line.attached
        if top > line.baseline(x0) - _POINT_HEIGHT * size
        and abs(bottom - line.baseline(x0)) < _POINT_SLACK * size
        and _NARROWEST_POINT * size < x1 - x0 < _WIDEST_POINT * size
    ]
    foot = strip.ink[max(0, round(strip.baseline - _FOOT_BAND * size)) : round(strip.baseline) + 1]
    upper = strip.ink[: max(0, round(strip.baseline - _CLEAR_FROM * size))]
    shades, blanks = foot.max(axis=0, initial=0), runs(upper.max(axis=0, initial=0) < _CLEAR)
    for start, end in blanks[blanks[:, 1] - blanks[:, 0] > _ROOM_FOR_POINT * size].tolist():
        rises = _rises(shades[start:end].tolist())
        if max(rises) > _FAINT_POINT:
            x = float(strip.columns[start + rises.index(max(rises))])
            if all(abs(x - other) > _POINT_SLACK * size for other in points):
                points.append(x)
    return points


def _rises(shades: list[int]) -> list[int]:
    """How far each shade stands out from the paper on both its sides. A point does; a serif has a stem on one."""
    lightest_before = accumulate(shades, min)
    lightest_after = reversed(list(accumulate(reversed(shades), min)))
    return [shade - max(a, b) for shade, a, b in zip(shades, lightest_before, lightest_after, strict=True)]


_FIGURE = re.compile(r"\d+([.,]\d+)*")
_FEWEST_FIGURES = 4  # to know the usual width of a digit
# In widths of a digit.
POINT_WIDTH = 0.5
_SIDE_ROOM, _SIDE_ROOM_OF_ONE = 0.1, 0.15  # the blank that a number's ink leaves at its ends, and more beside a 1
_LONGEST_JUDGED = 6  # in a longer number, half a digit is lost in the error of measuring
_EXCESS, _EXCESS_A_DIGIT = 0.22, 0.06  # that error: a part at the ends, and a part that grows with the length


def _doubt_wide_numbers(numbers: list[tuple[WordReading, float]]) -> None:
    """Doubt a number that is too wide for its digits: a point that has run into them still takes room."""
    pitches = []
    for word, size in numbers:
        if len(word.text) > 1 and _FIGURE.fullmatch(word.text):
            room = room_of(word.text)
            pitches.append(((word.x1 - word.x0) / size / room, room, word))
    if len(pitches) < _FEWEST_FIGURES:
        return
    usual = sorted(pitch for pitch, _, _ in pitches)[len(pitches) // 3]  # under the median, which lost points raise
    for pitch, room, word in pitches:
        excess = (pitch / usual - 1) * room
        if word.text.isdigit() and room < _LONGEST_JUDGED and excess > _EXCESS + _EXCESS_A_DIGIT * room:
            word.confidence = min(word.confidence, UNSETTLED)
            word.lacks_point = True


def room_of(figure: str) -> float:
    """How many digits wide a figure's ink should be. All digits of a typeface are equally wide."""
    room = sum(1 if character.isdigit() else POINT_WIDTH for character in figure) - _SIDE_ROOM
    return room - _SIDE_ROOM_OF_ONE * [figure[0], figure[-1]].count("1")
