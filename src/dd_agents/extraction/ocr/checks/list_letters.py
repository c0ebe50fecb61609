"""Mend the letter of a list's item from those around it. Between brackets, the readers lose an f, a j or an l."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dd_agents.extraction.ocr.checks.clause_numbers import ALIGNED
from dd_agents.extraction.ocr.checks.reread_words import UNSETTLED
from dd_agents.extraction.ocr.engines.read_lines import LineReading, rows_of
from dd_agents.extraction.ocr.engines.word_breaks import WordReading

_BRACKETED = re.compile(r"\((.?)\)")
_MARKER_BLOBS = range(2, 5)  # two brackets, a letter and its dot, of which two may touch
# What each letter is misread as. Any other letter or digit out of turn may be printed so, and is left.
_MISREAD_AS = {"c": "Ce", "e": "c", "f": "itd", "g": "9q", "i": "1lI", "j": "i35", "l": "1iI", "o": "0O", "q": "g9"}
_MISREAD_AS |= {"r": "t", "t": "f1"} | {letter: letter.upper() for letter in "kpsuvwxyz"}


class _Item(NamedTuple):
    reading: LineReading
    letter: str  # empty if none was read

    @property
    def left(self) -> float:
        return self.reading.strip.line.x0


def restore_letters(readings: Sequence[LineReading]) -> None:
    """Mend an item only where those before and after it leave room for just one."""
    items = [item for row in rows_of(readings) if (item := _item(row))]
    for index, item in enumerate(items):
        reach = ALIGNED * item.reading.strip.line.size
        before, after = (
            next((one.letter for one in others if abs(one.left - item.left) < reach), "")
            for others in (reversed(items[:index]), items[index + 1 :])
        )
        if before.islower() and after.islower() and ord(after) - ord(before) == 2:
            letter = chr(ord(before) + 1)
            if not (item.letter.isascii() and item.letter.isalnum()) or item.letter in _MISREAD_AS.get(letter, ""):
                _write(item.reading, f"({letter})")


def _item(row: list[LineReading]) -> _Item | None:
    first = row[0]
    if first.words and (match := _BRACKETED.fullmatch(first.words[0].text)):
        return _Item(first, match[1])
    is_unread = not any(map(str.isalnum, first.text)) and len(first.strip.line.letters) in _MARKER_BLOBS
    return _Item(first, "") if is_unread and len(row) > 1 else None


def _write(reading: LineReading, text: str) -> None:
    line = reading.strip.line
    old = reading.words[:1] if any(map(str.isalnum, reading.text)) else reading.words
    reading.put(old, [WordReading(text, line.x0, old[-1].x1 if old else line.x1, UNSETTLED, len(text))])
