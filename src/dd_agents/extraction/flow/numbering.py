"""Automatic numbering: the counters of a multi-level list, and its numbers as a word processor writes them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from dd_agents.extraction.flow.items import BULLET
from dd_agents.extraction.symbol_fonts import symbol_text

LEVELS = 10
NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}
_TELLING_BULLETS = frozenset("☐☑☒✓✔✗✘✕✖")
_LARGEST_SPELLED = 3999
_PLACEHOLDER = re.compile(r"%(10|[1-9])")
_NUMERALS = {1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL", 10: "X", 9: "IX"}
_NUMERALS |= {5: "V", 4: "IV", 1: "I"}
_UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_UNITS += ["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
_ORDINALS["twelve"] = "twelfth"
_ENGLISH_NUMBER = re.compile(rf"(?i)\b(?:{'|'.join([*_UNITS, *_ORDINALS.values()])}|[0-9]+(?:st|nd|rd|th))\b")
_CHINESE = "〇一二三四五六七八九"


@dataclass(frozen=True, slots=True)
class ListLevel:
    format: str = "decimal"  # as OOXML names it
    pattern: str = ""  # "%1.%2", in which %n is the count of level n
    start: int = 1
    restart_after: int = LEVELS  # only this many of the outermost levels restart it
    legal: bool = False  # shows the outer levels in figures too, so that Article IV has Section 4.1


class ListCounter:
    """The counts of one list. Levels are indexes from 0."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def advance(self, levels: list[ListLevel], index: int, restart_at: int | None = None) -> str:
        """Count a paragraph, and give its label."""
        level, counts = levels[index], self._counts
        for outer in range(index):
            counts.setdefault(outer, levels[outer].start)  # a skipped level counts as used
        counts[index] = counts.get(index, level.start - 1) + 1 if restart_at is None else restart_at
        for inner in [inner for inner in counts if index < inner and index < levels[inner].restart_after]:
            del counts[inner]
        if level.format == "bullet":
            return level.pattern.strip() and shown_bullet(level.pattern.strip())

        def show(match: re.Match[str]) -> str:
            shown = int(match[1]) - 1
            format = levels[shown].format
            if level.legal and format not in ("decimalZero", "none"):
                format = "decimal"
            return format_number(counts.get(shown, levels[shown].start), format)

        return _PLACEHOLDER.sub(show, level.pattern)


@dataclass(eq=False)
class NumberedList:
    """One use of a list definition in a Word file."""

    definition: str  # lists with the same one count together
    levels: list[ListLevel]
    styles: dict[str | None, int] = field(default_factory=dict)  # the level that a paragraph style is tied to
    restarts: dict[int, int] = field(default_factory=dict)  # by level, until first used

    def count(self, counter: ListCounter, index: int) -> str:
        return counter.advance(self.levels, index, self.restarts.pop(index, None))


class NoteStyle(NamedTuple):
    format: str | None = None  # the usual one for its kind of note, if not given
    start: int = 1
    restart: str | None = None  # "eachSect" or "eachPage", as OOXML names them


class NoteCounter:
    """Numbers footnotes and endnotes as a word processor does."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, int | None]] = Counter()

    def next(self, kind: str, style: NoteStyle, section: int) -> str:
        """The next note's number. Pages are not known, so notes that restart on each have none, and not a wrong one."""
        self._counts.update([(kind, None), (kind, section)])
        count = self._counts[kind, section if style.restart == "eachSect" else None]
        number = format_number(style.start + count - 1, style.format or NOTE_FORMATS[kind])
        return "" if style.restart == "eachPage" else number


def shown_bullet(bullet: str) -> str:
    """A box, tick or cross says how its item stands, and so it is kept. All other bullets are alike."""
    if "\uf0fb" <= bullet <= "\uf0fe":  # the font is not always named, but only Wingdings has bullets there
        bullet = symbol_text("Wingdings", bullet)
    return bullet if bullet in _TELLING_BULLETS else BULLET


def has_english_number(label: str) -> bool:
    """Whether it has a number such as `One` or `1st`. A word processor writes those in the text's own language."""
    return _ENGLISH_NUMBER.search(label) is not None


def format_number(number: int, format: str) -> str:
    if format in ("none", "bullet"):
        return ""
    if format == "decimalZero" or format.startswith("0"):
        return str(number).zfill(len(format.partition(",")[0]) if format.startswith("0") else 2)
    return _FORMATS[format](number) if format in _FORMATS and 0 < number <= _LARGEST_SPELLED else str(number)


def _roman(number: int) -> str:
    text = ""
    for value, numeral in _NUMERALS.items():
        times, number = divmod(number, value)
        text += numeral * times
    return text


def _letters(alphabet: str, number: int) -> str:
    """A number written in letters. After "z" come "aa" and "bb"."""
    rounds, index = divmod(number - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)


def _words(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{_words(number // size)} {name}" + (f" {_words(number % size)}" if number % size else "")
    if number < len(_UNITS):
        return _UNITS[number]
    return _TENS[number // 10 - 2] + (f"-{_UNITS[number % 10]}" if number % 10 else "")


def _ordinal_words(number: int) -> str:
    return re.sub(r"\w+$", lambda last: _ORDINALS.get(last[0]) or re.sub("y$", "ie", last[0]) + "th", _words(number))


def _chinese(number: int) -> str:
    text = "".join(
        _CHINESE[int(digit)] + unit if digit != "0" else "零"
        for digit, unit in zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    )
    text = re.sub("零+", "零", text).strip("零")
    return text.removeprefix("一") if 10 <= number < 20 else text


def _enclosed(first: str, count: int, number: int) -> str:
    return chr(ord(first) + number - 1) if number <= count else str(number)


_LATIN = "abcdefghijklmnopqrstuvwxyz"
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "α, β, γ, ...": _GREEK,
    "Α, Β, Γ, ...": _GREEK.upper(),
    "chicago": "*†‡§",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
}
_FORMATS: dict[str, Callable[[int], str]] = {
    **{name: partial(_letters, alphabet) for name, alphabet in _ALPHABETS.items()},
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), _chinese),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), _chinese),
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), partial(_enclosed, "①", 20)),
    "decimalEnclosedParen": partial(_enclosed, "⑴", 20),
    "upperRoman": _roman,
    "lowerRoman": lambda number: _roman(number).lower(),
    "cardinalText": lambda number: _words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_words(number).capitalize(),
    "ordinal": lambda number: f"{number}{_ordinal_words(number)[-2:]}",
    "numberInDash": lambda number: f"- {number} -",
}
