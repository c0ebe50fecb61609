"""Check a reading against its ink, for what the networks get wrong with full confidence: points and spaces."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.checks.reread_words import DIGIT, DISPUTED, UNSETTLED
from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, read_rows
from dd_agents.extraction.ocr.image.pixels import runs
from dd_agents.extraction.ocr.image.strips import Strip, Token

_FAINT_POINT = 35  # of 255
_MIXED_SEPARATORS = re.compile(r"\d(,\d{3}\.\d{3}[.,]|\.\d{3},\d{3}[.,])\d")  # as in 4,086.800.50
_OVERHANGING = frozenset("fryvwFPTVWYгтуГРТУ")  # a stop can sit under these
_FIGURE = re.compile(r"\d+([.,]\d+)*")


def restore_spaces(rows: Sequence[Row], reader: Reader) -> None:
    """Part a word at a gap as wide as the spaces around it, if its two halves read the same alone."""
    spaces = {row: [(b.x0 - a.x1) / row.strip.line.size for a, b in pairwise(row.tokens)] for row in rows}
    usual = median([space for found in spaces.values() for space in found] or [0.5])
    found: list[tuple[Row, Token, float, float]] = []
    for row in rows:
        strip = row.strip
        space = median(spaces[row]) if len(spaces[row]) >= 3 else usual
        blanks = strip.columns[runs(~strip.inked).clip(0, len(strip.columns) - 1)]
        wide = blanks[blanks[:, 1] - blanks[:, 0] >= max(0.33, 0.8 * space) * strip.line.size].tolist()
        if row.reader is reader and wide:
            words = [token for token in row.tokens if token.text.isalpha()]
            found += [(row, t, x0, x1) for t in words for x0, x1 in wide if t.x0 < x0 and x1 < t.x1][:2]
    parts = [row.strip.part(*ends) for row, token, x0, x1 in found for ends in ((token.x0, x0), (x1, token.x1))]
    halves = read_rows(reader, parts)
    for (row, token, x0, x1), left, right in zip(found, halves[::2], halves[1::2], strict=True):
        # A letter alone is often misread, so the longer half says where to part the word.
        at = len(left.text) if len(left.text) >= len(right.text) else len(token.text) - len(right.text)
        agrees = token.text[:at] == left.text or token.text[at:] == right.text
        if agrees and 0 < at < len(token.text) and any(token is kept for kept in row.tokens):
            sure = min(at, token.sure)
            first = Token(token.text[:at], token.x0, x0, token.confidence, sure)
            row.put([token], [first, Token(token.text[at:], x1, token.x1, token.confidence, token.sure - sure)])


def drop_invented_marks(rows: Sequence[Row]) -> None:
    """A wide space is sometimes read as a full stop, and the arm of a T as a quotation mark.

    A real stop ends its word with ink that stays low, and a real quotation mark has a gap after it.
    """
    for row in rows:
        strip = row.strip
        upper = strip.ink[: max(0, round(strip.baseline - 0.35 * strip.line.size))]
        for token in row.tokens:
            if token.text[0] in "‘'" and token.text[1:2].isupper():
                start = int(np.searchsorted(strip.columns, token.x0))
                if strip.inked[start : start + round(0.5 * strip.line.size)].all():
                    token.text = token.text[1:]
                    token.sure = min(token.sure, len(token.text))
            if token.text[-1] == "." and token.text[-2:-1].isalpha() and token.text[-2] not in _OVERHANGING:
                end = int(np.searchsorted(strip.columns, token.x1))
                if upper[:, max(0, end - 2) : end].max(initial=0) > 128:
                    token.text = token.text[:-1]
                    token.sure = min(token.sure, len(token.text))


def doubt_lost_points(rows: Sequence[Row]) -> None:
    """The networks drop a decimal point with full confidence, so check each number against its ink."""
    numbers: list[tuple[Token, float]] = []
    for row in rows:
        if not DIGIT.search(row.text):
            continue
        line, points = row.strip.line, _points(row.strip)
        for token, following in zip(row.tokens[-2::-1], row.tokens[:0:-1], strict=True):
            close = following.x0 - token.x1 < 0.7 * line.size
            parted = close and token.text[-1].isdigit() and following.text[0].isdigit()
            if parted and any(token.x1 - 0.3 * line.size < x < following.x0 + 0.3 * line.size for x in points):
                row.put([token, following], [token])
                token.text, token.x1 = f"{token.text}{following.text}", following.x1
        for token in row.tokens:
            if DIGIT.search(token.text):
                inner = sum(token.x0 + 0.4 * line.size < x < token.x1 - 0.4 * line.size for x in points)
                if inner > sum(map(token.text.count, ".,:;!?")):
                    token.confidence = min(token.confidence, DISPUTED)
                    token.lacks_point = token.text.isdigit()
                if _MIXED_SEPARATORS.search(token.text):
                    token.confidence = min(token.confidence, DISPUTED)
                numbers.append((token, line.size))
    _doubt_wide_numbers(numbers)


def _points(strip: Strip) -> list[float]:
    """The xs of the dots on the baseline, those too faint to be blobs included."""
    line = strip.line
    points = [
        (x0 + x1) / 2
        for x0, top, x1, bottom in line.attached
        if top > line.baseline(x0) - 0.35 * line.size
        and abs(bottom - line.baseline(x0)) < 0.3 * line.size
        and 0.06 * line.size < x1 - x0 < 0.35 * line.size
    ]
    foot = strip.ink[max(0, round(strip.baseline - 0.2 * line.size)) : round(strip.baseline) + 1].max(axis=0, initial=0)
    blanks = runs(strip.ink[: max(0, round(strip.baseline - 0.3 * line.size))].max(axis=0, initial=0) < 90)
    for start, end in blanks[blanks[:, 1] - blanks[:, 0] > 0.25 * line.size].tolist():
        shades = foot[start:end].tolist()
        # A point stands out from paper on both sides. A serif has a stem on one.
        rises = [
            shade - max(left, right)
            for shade, left, right in zip(
                shades, accumulate(shades, min), [*accumulate(shades[::-1], min)][::-1], strict=True
            )
        ]
        if max(rises) > _FAINT_POINT:
            peak = rises.index(max(rises))
            x = float(strip.columns[start + peak])
            points += [x] * all(abs(x - other) > 0.3 * line.size for other in points)
    return points


def _doubt_wide_numbers(numbers: list[tuple[Token, float]]) -> None:
    """A point that has run into its digits still takes room, and all digits of a typeface are equally wide."""
    pitches = []
    for token, size in numbers:
        if len(token.text) > 1 and _FIGURE.fullmatch(token.text):
            text = token.text
            room = sum(1 if character.isdigit() else 0.5 for character in text) - 0.1
            room -= 0.15 * (text[0] == "1") + 0.15 * (text[-1] == "1")
            pitches.append(((token.x1 - token.x0) / size / room, room, token))
    if len(pitches) >= 4:
        usual = sorted(pitch for pitch, _, _ in pitches)[len(pitches) // 3]
        for pitch, room, token in pitches:
            if token.text.isdigit() and room < 6 and (pitch / usual - 1) * room > 0.22 + 0.06 * room:
                token.confidence = min(token.confidence, UNSETTLED)
                token.lacks_point = True
