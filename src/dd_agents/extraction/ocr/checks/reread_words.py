"""Read the doubtful words again: with the other languages, framed another way, and at last with PP-OCR."""

import re
from collections.abc import Callable, Sequence

from dd_agents.extraction.ocr.engines.read_lines import (
    LineReader,
    LineReading,
    confidence,
    paired,
    read_strips,
    spelling,
)
from dd_agents.extraction.ocr.engines.word_breaks import SURE, WordReading
from dd_agents.extraction.writing_systems import script_of

DISPUTED = 0.55  # the confidence of a number on which two sure readings differ
UNSETTLED = 0.7  # the confidence of a number that may have a point more than it was read with

DIGIT = re.compile(r"\d")
NOT_A_CELL = re.compile(r"[^\W\d_]{2}")  # two letters; one alone may be a misread sign, as "S" is for "$"
_POINT = re.compile(r"(?<=\d)[.,](?=\d)")
_SHORT_CELL = 3  # characters


def _is_number(word: WordReading, reading: LineReading) -> bool:
    """Whether a word is or may be a number: a digit or two, alone in a cell, is often misread as a letter."""
    return bool(DIGIT.search(word.text)) or (len(word.text) <= _SHORT_CELL and len(reading.words) == 1)


def drops_a_point(text: str, other: str) -> bool:
    """Whether `other` is `text` less a decimal point. Readers often miss one, and hardly ever invent one."""
    return len(other) < len(text) and _POINT.sub("", text) == _POINT.sub("", other)


def _reread(
    readings: Sequence[LineReading],
    wanted: Callable[[WordReading, LineReading], bool],
    reader: LineReader,
    again: bool = False,
) -> list[tuple[LineReading, WordReading, list[WordReading]]]:
    """Read the wanted words again, each alone. Returns each with its line and its new reading."""
    chosen = [(reading, word) for reading in readings for word in reading.words if wanted(word, reading)]
    parts = read_strips(reader, [reading.strip.part(word.x0, word.x1) for reading, word in chosen], again)
    return [(reading, word, part.words) for (reading, word), part in zip(chosen, parts, strict=True)]


_OTHER_LANGUAGE = 0.95  # a word with less confidence is tried
# Differences in confidence. Two packs differ a little on any word, so the other needs a clear lead.
_LEAD, _LEAD_OF_SCRIPT = 0.1, 0.15
# A pack that cannot write "ü" is sure of "u", so a word with such a letter may trail: alone, and in its line.
_TRAIL_ALONE, _TRAIL_IN_LINE = 0.15, 0.2


def try_other_language(readings: Sequence[LineReading], first: LineReader, other: LineReader) -> None:
    """Read the doubtful words in another language. Where one holds a letter that `first` lacks, try its whole line."""
    foreign = other.letters - first.letters
    lines: dict[LineReading, None] = {}
    for reading, word, new in _reread(readings, lambda word, _: word.confidence < _OTHER_LANGUAGE, other):
        if foreign.isdisjoint(spelling(new)):
            if confidence(new) > word.confidence + _LEAD and first.scripts == other.scripts:
                reading.put([word], new)
        elif confidence(new) > word.confidence - _TRAIL_ALONE:
            lines[reading] = None
    for reading, rival in zip(lines, read_strips(other, [reading.strip for reading in lines]), strict=True):
        if first.scripts == other.scripts:
            _take_accents(reading, rival, foreign)
        else:
            _take_other_script(reading, rival)


def _take_accents(reading: LineReading, rival: LineReading, foreign: frozenset[str]) -> None:
    """Take the words that another language of the same script reads better."""
    for old, new in paired(reading.words, rival.words):
        allowance = -_LEAD if foreign.isdisjoint(spelling(new)) else _TRAIL_IN_LINE
        if new and confidence(new) + allowance > confidence(old):
            reading.put(old, new)


def _take_other_script(reading: LineReading, rival: LineReading) -> None:
    """Give the line to the script that reads it better. A word of the other must be sure, and no look-alike."""
    if _merit(rival) > _merit(reading):
        reading.words, rival.words = rival.words, reading.words
        reading.reader, rival.reader = rival.reader, reading.reader
    for old, new in paired(reading.words, rival.words):
        if confidence(new) > max(SURE, confidence(old) + _LEAD_OF_SCRIPT) and not _look_alike(spelling(old + new)):
            reading.put(old, new)


def _merit(reading: LineReading) -> float:
    """A reading's mean confidence plus its share of sure characters."""
    return sum(word.confidence * len(word.text) + word.sure for word in reading.words) / (reading.length + 1)


_LOOK_ALIKES = frozenset("ABCEHKMOPTXaceopxyАВСЕНКМОРТХасеорхувнкмтΑΒΕΗΚΜΟΡΤΧο")


def _look_alike(text: str) -> bool:
    """Whether the letters are the same ink in two scripts, as those of "TOM" are."""
    letters = set(filter(str.isalpha, text))
    return bool(letters) and letters <= _LOOK_ALIKES


# A word with less confidence is read again. A wrong digit costs more than a wrong letter, and hides better.
_LOOK_AGAIN_WORD, _LOOK_AGAIN_NUMBER = 0.85, 0.95
_DOUBT_LEFT = 0.6  # the share of a word's doubt that remains when two readings agree
_AMOUNT_DIGITS = 3  # an amount keeps all its doubt, as it is worth a third opinion
# Two readings that differ leave a doubt, however sure one is: the loser's confidence over this comes off the winner's.
_DISSENT_WORD, _DISSENT_NUMBER = 4, 2.5


def look_again(readings: Sequence[LineReading], reader: LineReader) -> None:
    """Read the doubtful words again with the same reader, framed another way."""

    def wanted(word: WordReading, reading: LineReading) -> bool:
        threshold = _LOOK_AGAIN_NUMBER if _is_number(word, reading) else _LOOK_AGAIN_WORD
        return word.confidence < threshold and set(filter(str.isalpha, word.text)) <= reader.letters

    own = [reading for reading in readings if reading.reader is reader]
    for reading, word, new in _reread(own, wanted, reader, again=True):
        if spelling(new) == word.text:
            doubt = 1 - max(word.confidence, confidence(new))
            is_amount = len(DIGIT.findall(word.text)) >= _AMOUNT_DIGITS
            word.confidence = 1 - (doubt if is_amount else doubt * _DOUBT_LEFT)
            word.sure = max(word.sure, new[0].sure)
        elif drops_a_point(word.text, spelling(new)) or _lacks_an_end(reading, word, spelling(new)):
            word.confidence = min(word.confidence, UNSETTLED)
        elif confidence(new) > word.confidence:
            for better in new:
                better.confidence -= word.confidence / (_DISSENT_NUMBER if _is_number(word, reading) else _DISSENT_WORD)
            reading.put([word], new)


_WIDEST_PASSED_OVER = 3  # sizes
_MOST_PASSED_OVER = 6  # on a page; more are the shapes of a picture
_LABEL = re.compile(r"\d{1,3}\.?|\(\w{1,3}\)")


def read_passed_over(readings: Sequence[LineReading], reader: LineReader) -> bool:
    """Have PP-OCR read the short lines that gave no word, such as a lone "7.". Returns whether there were any."""
    empty = [one for one in readings if not one.words and one.strip.line.width < _WIDEST_PASSED_OVER]
    if len(empty) > _MOST_PASSED_OVER or 2 * len(empty) > len(readings):
        return False
    for reading, again in zip(empty, read_strips(reader, [one.strip for one in empty]), strict=True):
        if _LABEL.fullmatch(again.text) and confidence(again.words) > SURE:
            reading.words = again.words
    return bool(empty)


def ask_slow_reader(readings: Sequence[LineReading], reader: LineReader) -> bool:
    """Have PP-OCR read the most doubtful words. Returns whether there was anything to ask."""
    wanted = {id(word) for word in _most_doubtful(readings, reader)}
    asked = _reread(readings, lambda word, _: id(word) in wanted, reader)
    for reading, word, new in asked:
        _settle(reading, word, new)
    return bool(asked)


_SLOW_WORD, _SLOW_NUMBER = 0.6, 0.82  # one with less confidence is worth PP-OCR's time
_SLOW_WORDS_A_PAGE, _SLOW_NUMBERS_A_PAGE = 6, 80
# A page with more doubtful words than both this count and one in so many keeps its gap, whatever is done for a few.
_HOPELESS_WORDS, _HOPELESS_ONE_IN = 20, 10


def _most_doubtful(readings: Sequence[LineReading], reader: LineReader) -> list[WordReading]:
    """The words that the slow reader can read and has time for."""

    def readable(word: WordReading, reading: LineReading) -> bool:
        scripts = set(map(script_of, word.text)) - {None}
        return scripts <= reader.scripts and (not scripts or reading.reader.scripts <= reader.scripts)

    words: list[WordReading] = []
    numbers: list[WordReading] = []
    for reading in readings:
        for word in reading.words:
            is_number = _is_number(word, reading)
            is_unsure = word.confidence < (_SLOW_NUMBER if is_number else _SLOW_WORD) and not word.settled
            if is_unsure and readable(word, reading):
                (numbers if is_number else words).append(word)
    words.sort(key=lambda word: word.confidence)
    numbers.sort(key=lambda word: -len(DIGIT.findall(word.text)))  # amounts and dates first
    if len(words) > max(_HOPELESS_WORDS, sum(len(reading.words) for reading in readings) // _HOPELESS_ONE_IN):
        return numbers[:_SLOW_WORDS_A_PAGE]
    return numbers[:_SLOW_NUMBERS_A_PAGE] + words[:_SLOW_WORDS_A_PAGE]


_NOT_PLAIN = re.compile(r"[^\w.,%()]")
# The confidence that PP-OCR needs to change a word.
_TO_CHANGE_SIGN = 0.9  # as the readings otherwise agree
_TO_ADD_POINT = 0.4  # as a point is hardly ever invented
_TO_OVERRULE = 0.7  # even against a surer first reading, as it is the better reader


def _lacks_an_end(reading: LineReading, word: WordReading, other: str) -> bool:
    """Whether `other` is the number less a first or last digit, whose ink may have been given to the next word."""
    digits, others = ("".join(DIGIT.findall(one)) for one in (word.text, other))
    cut = [digits[1:]] * (word is not reading.words[0]) + [digits[:-1]] * (word is not reading.words[-1])
    return bool(others) and others in cut and other.strip(".,") in word.text


def _settle(reading: LineReading, word: WordReading, new: list[WordReading]) -> None:
    """Decide between a word and the slow reader's reading of it."""
    plain = _NOT_PLAIN.sub("", word.text)
    if plain and len(new) == 1 and _NOT_PLAIN.sub("", new[0].text) == plain:
        if len(new[0].text) != len(word.text) and confidence(new) > _TO_CHANGE_SIGN and new[0].text.isascii():
            word.text = new[0].text  # a speck read as a dash, or a minus sign missed
        if not word.lacks_point:
            word.confidence = max(word.confidence, confidence(new))
        word.sure = len(word.text)
    elif drops_a_point(word.text, spelling(new)):
        word.confidence = min(word.confidence, UNSETTLED)
    elif drops_a_point(spelling(new), word.text) and confidence(new) > _TO_ADD_POINT:
        new[0].confidence = max(new[0].confidence, UNSETTLED)
        reading.put([word], new)
    elif _lacks_an_end(reading, word, spelling(new)):
        word.confidence = min(word.confidence, DISPUTED)
    elif confidence(new) > min(_TO_OVERRULE, word.confidence):
        reading.put([word], new)
    elif new:
        word.confidence = min(word.confidence, DISPUTED)
