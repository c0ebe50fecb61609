"""Mend the stops, brackets and numerals that open clauses, without which a scan's clauses cannot be cited."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dd_agents.extraction.ocr.checks.glued_words import DIVISION
from dd_agents.extraction.ocr.engines.read_lines import LineReading, rows_of
from dd_agents.extraction.ocr.engines.word_breaks import DOUBTFUL, WordReading
from dd_agents.extraction.ocr.image.strips import SOLID

_LABEL_AND_COMMA = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4}),")
_MISREAD_NUMERAL = re.compile(r"(?=.*[IVX])[IVXl!|\]]{2,5}[.:]?")
_AS_NUMERAL = str.maketrans("l!|]", "IIII")
_HALF_ROUND = re.compile(r"\((\w{1,4})[}\]]|[{\[](\w{1,4})\)")
_SPOILT_MARKER = re.compile(r"\([^\w*$%+-]?\)|\(?£\)|G[ivx]{1,4}\)")
_UNSURE = 0.9 * DOUBTFUL  # so that PP-OCR is asked


def mend_signs(readings: Sequence[LineReading]) -> None:
    for reading in readings:
        for word in reading.words:
            if match := _HALF_ROUND.fullmatch(word.text):
                word.text = f"({match[1] or match[2]})"
        for before, word in pairwise(reading.words):
            is_in_brackets = "]" in word.text and "[" in reading.text
            if not is_in_brackets and DIVISION.fullmatch(before.text) and _MISREAD_NUMERAL.fullmatch(word.text):
                word.text = word.text.translate(_AS_NUMERAL)
    for row in rows_of(readings):
        words = [(word, reading) for reading in row for word in reading.words]
        if words and DIVISION.fullmatch(words[0][0].text.rstrip("!|")):
            division, _ = words.pop(0)
            if not words:  # the fast reader passes over a numeral such as II
                division.confidence = min(division.confidence, _UNSURE)
        if len(words) > 1:
            (label, reading), (following, _) = words[:2]
            if _SPOILT_MARKER.fullmatch(label.text):
                label.confidence = min(label.confidence, _UNSURE)
            elif (
                _LABEL_AND_COMMA.fullmatch(label.text) and following.text[0].isupper() and _ends_in_stop(label, reading)
            ):
                label.text = label.text[:-1] + "."


# In sizes.
_MARK_WIDTH = 0.3
_TAIL_DEPTH = 0.1  # under the baseline; a comma reaches further, and the blur of a stop does not


def _ends_in_stop(word: WordReading, reading: LineReading) -> bool:
    """Whether the mark that ends a word stays on the line. The detector's baselines are too rough to tell."""
    strip, size = reading.strip, reading.strip.line.size
    end = strip.part(word.x1 - _MARK_WIDTH * size, word.x1)
    return not (strip.line.detected or np.any(end.ink[round(strip.baseline + _TAIL_DEPTH * size) :] > SOLID / 2))
