"""Have an engine read strips, measure how sure it was, and set two readings side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.word_breaks import WordReading, words_in
from dd_agents.extraction.ocr.image.strips import Strip
from dd_agents.extraction.ocr.image.text_lines import level_rows


class LineReader(Protocol):
    """An engine that reads the characters of a strip."""

    name: str
    scripts: frozenset[str]
    letters: frozenset[str]
    lexicon: Lexicon | None

    def read(self, strips: Sequence[Strip], again: bool = False) -> list[list[Character]]: ...


@dataclass(eq=False)
class LineReading:
    """The words that one engine read in one strip."""

    strip: Strip
    words: list[WordReading]
    reader: LineReader

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def length(self) -> int:
        """How many characters it has, without the spaces."""
        return sum(len(word.text) for word in self.words)

    def put(self, old: list[WordReading], new: list[WordReading]) -> None:
        """Replace some words with others, keeping all in order."""
        kept = [word for word in self.words if not any(word is gone for gone in old)]
        self.words = sorted(kept + new, key=lambda word: word.x0)

    def split(self, word: WordReading, at: int, gap: tuple[float, float]) -> None:
        """Make two words of one, before the character `at`. `gap` has the ends of the space between them."""
        first = WordReading(word.text[:at], word.x0, gap[0], word.confidence, min(at, word.sure))
        rest = WordReading(word.text[at:], gap[1], word.x1, word.confidence, word.sure - first.sure)
        self.put([word], [first, rest])


def read_strips(reader: LineReader, strips: Sequence[Strip], again: bool = False) -> list[LineReading]:
    """Read each strip. With `again`, the reader frames them another way, for a second opinion."""
    read = reader.read(strips, again)
    return [
        LineReading(strip, words_in(strip, characters, reader.lexicon), reader)
        for strip, characters in zip(strips, read, strict=True)
    ]


_FEWEST_CHARACTERS = 0.6  # for each size of ink; even wide letters give more


def sureness(readings: Iterable[LineReading], handicap: int = 0) -> float:
    """The share of characters that are sure. Ink that gave too few characters counts against it.

    A handicap of some characters keeps a tiny sample from looking perfect.
    """
    sure, total = 0, float(handicap)
    for reading in readings:
        sure += sum(word.sure for word in reading.words)
        total += max(reading.length, _FEWEST_CHARACTERS * reading.strip.inked_width)
    return sure / total if total else 0.0


def confidence(words: Iterable[WordReading]) -> float:
    """That of the least likely of these words, or 0 for none."""
    return min((word.confidence for word in words), default=0.0)


def spelling(words: Iterable[WordReading]) -> str:
    return " ".join(word.text for word in words)


def paired(first: list[WordReading], second: list[WordReading]) -> list[tuple[list[WordReading], list[WordReading]]]:
    """Group the words of two readings that cover the same ink."""
    groups: list[tuple[list[WordReading], list[WordReading]]] = []
    end = float("-inf")
    both = [(0, word) for word in first] + [(1, word) for word in second]
    for side, word in sorted(both, key=lambda item: item[1].x0):
        if word.x0 >= end - 1:
            groups.append(([], []))
        groups[-1][side].append(word)
        end = max(end, word.x1)
    return groups


def rows_of(readings: Sequence[LineReading]) -> list[list[LineReading]]:
    """The readings of each row, from left to right. A number is often set apart from its text."""
    by_line = {reading.strip.line: reading for reading in readings}
    return [[by_line[line] for line in sorted(row, key=lambda line: line.x0)] for row in level_rows(by_line)]
