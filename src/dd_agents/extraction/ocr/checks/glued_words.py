"""Part two words that were read as one, as in `Achange` or `SCHEDULEB`, where a serif or a kern narrows the space."""

import re
from collections.abc import Sequence

from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.read_lines import LineReading
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.strips import Strip

_LETTERS = re.compile(r"([A-Za-z]{3,})[.,;:]?")
_LABEL = re.compile(r"[A-Z]|[IVX]+")  # of an article or a schedule
DIVISION = re.compile(r"(?i:article|section|schedule|exhibit|annex|appendix|attachment|addendum)")
_NAMED_DIVISION = re.compile(rf"{DIVISION.pattern}(?P<label>[A-RT-Z]|[IVX]+)")  # an S makes the plural
_HALF_SPACE = 0.15  # sizes
_LEAST_GAP, _GAP_LEAD = 0.15, 1.5  # of a space: in sizes, and times the widest gap between the other letters
_TELLING_LETTERS = 6  # so long a word is not found inside a name by chance
_SMALL_WORDS = frozenset("a all an any by for if of or the to us".split())  # noqa: SIM905
_SLACK = 1  # letter, by which the gap may miss its place, as letters differ in width


def part_glued_words(readings: Sequence[LineReading]) -> None:
    """Part a word at its one wide gap, if that leaves two listed ones for an unlisted one, or a division's name."""
    for reading in readings:
        if not (lexicon := reading.reader.lexicon):
            continue
        for word in list(reading.words):
            match = _LETTERS.fullmatch(word.text)
            if not match:
                continue
            is_listed, named = match[1] in lexicon, _NAMED_DIVISION.fullmatch(match[1])
            cuts = [named.start("label")] if named else [] if is_listed else _cuts(match[1], lexicon)
            if cuts and (gap := _one_wide_gap(reading.strip, word)):
                letters_before = len(match[1]) * (gap[0] - word.x0) / (word.x1 - word.x0 - (gap[1] - gap[0]))
                at = min(cuts, key=lambda cut: abs(cut - letters_before))
                if abs(at - letters_before) < _SLACK:
                    reading.split(word, at, gap)
                    continue
            if named and not is_listed:  # "EXHIBITC" can be nothing else
                x = word.x0 + (word.x1 - word.x0) * cuts[0] / len(match[1])
                half = _HALF_SPACE * reading.strip.line.size
                reading.split(word, cuts[0], (x - half, x + half))


def _cuts(text: str, lexicon: Lexicon) -> list[int]:
    """The places at which a text falls into two words. A list has many short strings, of which any name can be made."""

    def are_words(first: str, second: str) -> bool:
        if text.istitle() and len(first) == 1:
            return second in lexicon
        if {first.lower(), second.lower()} <= _SMALL_WORDS:
            return True
        is_telling = max(len(first), len(second)) >= _TELLING_LETTERS
        return is_telling and all(_LABEL.fullmatch(part) or is_listed(part) for part in (first, second))

    def is_listed(part: str) -> bool:
        return part == "a" or (len(part) > 1 and part.lower() in lexicon)

    return [at for at in range(1, len(text)) if are_words(text[:at], text[at:])]


def _one_wide_gap(strip: Strip, word: WordReading) -> tuple[float, float] | None:
    """The ends of the gap that is much the widest in a word."""
    blanks = strip.part(word.x0, word.x1).gaps.tolist()
    gaps = sorted(((x0, x1) for x0, x1 in blanks if word.x0 < x0 and x1 < word.x1), key=lambda gap: gap[0] - gap[1])
    if not gaps:
        return None
    widest, *others = (x1 - x0 for x0, x1 in gaps)
    return gaps[0] if widest > max(_LEAST_GAP * strip.line.size, _GAP_LEAD * max(others, default=0)) else None
