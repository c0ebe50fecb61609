"""The first reading of a page: plain words by the prose reader, and all else by the fast reader.

Most of a contract is ordinary words, which the pack's word list can vouch for. Figures, signs and whatever
is in the least doubt are left to the pack's own network, and so is the whole of a line that has much of those.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from dd_agents.extraction.ocr.checks.plain_words import DOUBT, WORDS, fits, is_plain, is_prose, skim_line
from dd_agents.extraction.ocr.checks.reread_words import DIGIT, DISPUTED
from dd_agents.extraction.ocr.engines import prose
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, paired, read_strips, spelling
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.strips import Strip

_FEWEST_LETTERS = 10  # blobs; a shorter line is a cell or a label, and as quickly read once
_SAMPLE_LINES = 8  # after which a page on which none was prose is left to the fast reader


def read_lines(reader: LineReader, strips: Sequence[Strip]) -> list[LineReading]:
    """Read each strip, as `read_strips` does."""
    lexicon = reader.lexicon
    if lexicon is None or "Latin" not in reader.scripts:
        return read_strips(reader, strips)
    skimmed = _skimmed(strips, lexicon)
    readings = {
        strip: LineReading(strip, words, reader) for strip, words in skimmed.items() if is_prose(words, lexicon)
    }
    _read_unplain(list(readings.values()), reader, lexicon)
    readings |= {one.strip: one for one in read_strips(reader, [strip for strip in strips if strip not in readings])}
    for strip, words in skimmed.items():
        _doubt_differences(words, readings[strip].words)
    return [readings[strip] for strip in strips]


def _skimmed(strips: Sequence[Strip], lexicon: Lexicon) -> dict[Strip, list[WordReading]]:
    """What the prose reader saw in each strip that it looked at."""
    skimmed = {}
    for strip in strips:
        if len(strip.line.letters) >= _FEWEST_LETTERS:
            skimmed[strip] = skim_line(strip, lexicon)
            if len(skimmed) == _SAMPLE_LINES and not any(is_prose(words, lexicon) for words in skimmed.values()):
                break
    return skimmed


def _read_unplain(readings: list[LineReading], reader: LineReader, lexicon: Lexicon) -> None:
    """Have the fast reader read the words of these lines that are not plain."""
    runs = [(reading, run) for reading in readings for run in _unplain_runs(reading.words, lexicon)]
    parts = read_strips(reader, [reading.strip.part(run[0].x0, run[-1].x1) for reading, run in runs])
    missed: list[tuple[LineReading, WordReading]] = []
    short: dict[LineReading, None] = {}
    for (reading, run), part in zip(runs, parts, strict=True):
        for old, new in paired(run, part.words):
            unplain = [word for word in old if not is_plain(word, lexicon)]
            if spelling(new) == spelling(word for word in old if word not in unplain):
                missed += [(reading, word) for word in unplain]
            elif unplain or not old:
                reading.put(old, _mended(old, new))
                if prose.OTHER in spelling(old) and _length(new) < _length(old):
                    short[reading] = None
    # The fast reader can pass over a lone digit, as in "Schedule 2", and seldom does so twice.
    alone = read_strips(reader, [reading.strip.part(word.x0, word.x1) for reading, word in missed], again=True)
    for (reading, word), part in zip(missed, alone, strict=True):
        reading.put([word], [one for one in part.words if any(map(str.isalnum, one.text))])
    # It can also run a digit into the sign before it, as in "§ 4", which it does not in a whole line.
    for reading, whole in zip(short, read_strips(reader, [reading.strip for reading in short]), strict=True):
        for old, new in paired(reading.words, whole.words):
            if len(DIGIT.findall(spelling(new))) > len(DIGIT.findall(spelling(old))):
                reading.put(old, new)


def _length(words: list[WordReading]) -> int:
    """The characters that are surely there."""
    return sum(len(word.text) - word.text.count(DOUBT) for word in words)


def _unplain_runs(words: list[WordReading], lexicon: Lexicon) -> list[list[WordReading]]:
    """The words that are not plain, with a neighbour on each side: the fast reader goes wrong without one."""
    near = {index + step for index, word in enumerate(words) if not is_plain(word, lexicon) for step in (-1, 0, 1)}
    runs = groupby(range(len(words)), near.__contains__)
    return [[words[index] for index in run] for is_near, run in runs if is_near]


_STOPS = ".,;:"
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d{1,3}(?!\d)")  # but not before the year of a date


def _mended(old: list[WordReading], new: list[WordReading]) -> list[WordReading]:
    """The fast reader's words for some ink, with the spaces and the last stop that the prose reader was sure of."""
    if len(new) > 1 and [len(word.text) for word in old] == [len(word.text) for word in new]:
        # The fast reader tells of a character late, and may so put the edge of a number after its first digit.
        return [replace(word, x0=seen.x0, x1=seen.x1) for seen, word in zip(old, new, strict=True)]
    if not old or len(new) != 1:
        return new
    [word] = new
    text = word.text
    if text[-1] in _STOPS and old[-1].text[-1] in _STOPS:
        text = text[:-1] + old[-1].text[-1]
    ends = list(accumulate(len(one.text) for one in old))
    if len(old) == 1 or ends[-1] != len(text) or any(_INSIDE_NUMBER.match(text, end) for end in ends[:-1]):
        return [replace(word, text=text)]
    texts = [text[start:end] for start, end in pairwise([0, *ends])]
    return [
        WordReading(own, one.x0, one.x1, word.confidence, len(own) * word.sure // len(text))
        for own, one in zip(texts, old, strict=True)
    ]


# The confidences at which a word is tried in the page's other languages, and is read again in its own.
_MAY_BE_ACCENTED, _READ_OTHERWISE = 0.9, 0.8
_SEPARATOR = re.compile(f"(?<={prose.OTHER})[.,](?={prose.OTHER})")


def _doubt_differences(skimmed: list[WordReading], read: list[WordReading]) -> None:
    """Doubt what the prose reader saw otherwise. A pack that cannot write "ä" is sure of "a", and may be of "2,16"."""
    kept = set(map(id, read))
    for seen in skimmed:
        if id(seen) in kept:
            continue
        words = [word for word in read if seen.x0 < (word.x0 + word.x1) / 2 < seen.x1]
        text = spelling(words)
        if Counter(_SEPARATOR.findall(seen.text)) - Counter(text[1:-1]):
            most = DISPUTED
        elif len(words) == 1 and not DIGIT.search(text) and not fits(seen.text, text):
            most = _READ_OTHERWISE
        else:
            most = _MAY_BE_ACCENTED if prose.OTHER in seen.text and WORDS.fullmatch(text) else 1
        for word in words:
            word.confidence = min(word.confidence, most)
