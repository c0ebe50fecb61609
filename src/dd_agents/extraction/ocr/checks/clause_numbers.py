"""Put back the point of a clause number. On a coarse scan it runs into the digits, and the readers see 83 for 8.3."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dd_agents.extraction.ocr.checks.ink_check import POINT_WIDTH, room_of
from dd_agents.extraction.ocr.checks.reread_words import UNSETTLED
from dd_agents.extraction.ocr.engines.read_lines import LineReading, rows_of
from dd_agents.extraction.ocr.engines.word_breaks import WordReading

_NUMBER = re.compile(r"\d{1,4}(?:\.\d{1,2}){0,3}\.?")
_OPENING_WORD = re.compile(r"[“\"]?[^\W\d_]{2}")
ALIGNED = 1  # size, between the left ends of two numbers of one level


class _Number(NamedTuple):
    word: WordReading
    size: float

    @property
    def steps(self) -> list[int]:
        return list(map(int, self.word.text.rstrip(".").split(".")))

    def has_digits_of(self, steps: list[int]) -> bool:
        return self.word.text.replace(".", "") == "".join(map(str, steps))

    def is_under(self, other: "_Number") -> bool:
        return abs(self.word.x0 - other.word.x0) < ALIGNED * self.size


def restore_points(readings: Sequence[LineReading]) -> None:
    """Mend a number that counts on from its neighbour, if the count goes on past it or its ink has room for a point."""
    numbers = list(_opening_numbers(readings))
    for parent, first, second in zip(numbers, numbers[1:], numbers[2:], strict=False):
        if first.has_digits_of([*parent.steps, 1]) and second.has_digits_of([*parent.steps, 2]):
            is_indented = first.word.x0 > parent.word.x1
            if second.is_under(first) and (is_indented or first.is_under(parent)):
                _mend(first.word, [*parent.steps, 1])
    for step, order in ((1, numbers), (-1, numbers[::-1])):
        for index, known in enumerate(order):
            *parents, last = known.steps
            following = [one for one in order[index + 1 :] if one.is_under(known)] if parents else []
            if following and following[0].has_digits_of([*parents, last + step]):
                goes_on = any(one.has_digits_of([*parents, last + 2 * step]) for one in following[1:2])
                if goes_on or _has_room(following[0].word, known.word):
                    _mend(following[0].word, [*parents, last + step])


def _opening_numbers(readings: Sequence[LineReading]) -> Iterator[_Number]:
    """The numbers that start a row and have a word after them, which an amount in a table has not."""
    for row in rows_of(readings):
        words = [word for one in row for word in one.words]
        if len(words) > 1 and _NUMBER.fullmatch(words[0].text) and _OPENING_WORD.match(words[1].text):
            yield _Number(words[0], row[0].strip.line.size)


def _has_room(word: WordReading, sibling: WordReading) -> bool:
    """Whether a number's width, by the digits of its sibling, is nearer to that with a point than to that without."""
    digit = (sibling.x1 - sibling.x0) / room_of(sibling.text)
    return word.lacks_point or (word.x1 - word.x0) / digit > room_of(word.text) + POINT_WIDTH / 2


def _mend(word: WordReading, steps: list[int]) -> None:
    text = ".".join(map(str, steps)) + "." * word.text.endswith(".")
    if len(text) == len(word.text) + 1:
        word.text, word.sure, word.lacks_point = text, len(text), False
        word.confidence = max(word.confidence, UNSETTLED)
