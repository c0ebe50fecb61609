"""A line with its reading, and how two readings become one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.image.strips import Strip, Token


class Reader(Protocol):
    name: str
    scripts: frozenset[str]
    letters: frozenset[str]
    lexicon: Lexicon | None

    def read(self, strips: Sequence[Strip], again: bool = False) -> list[list[Character]]: ...


@dataclass(eq=False)
class Row:
    strip: Strip
    tokens: list[Token]
    reader: Reader

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def length(self) -> int:
        return sum(len(token.text) for token in self.tokens)

    def put(self, old: list[Token], new: list[Token]) -> None:
        kept = [token for token in self.tokens if not any(token is gone for gone in old)]
        self.tokens = sorted(kept + new, key=lambda token: token.x0)


def read_rows(reader: Reader, strips: Sequence[Strip], again: bool = False) -> list[Row]:
    read = reader.read(strips, again)
    return [
        Row(strip, strip.tokens(characters, reader.lexicon), reader)
        for strip, characters in zip(strips, read, strict=True)
    ]


def sureness(rows: Iterable[Row], handicap: int = 0) -> float:
    """The share of characters that are sure. Ink that gave too few characters counts against it.

    A handicap of some characters keeps a tiny sample from looking perfect.
    """
    sure, total = 0, float(handicap)
    for row in rows:
        sure += sum(token.sure for token in row.tokens)
        total += max(row.length, 0.6 * row.strip.inked_width)
    return sure / total if total else 0.0


def confidence(tokens: Iterable[Token]) -> float:
    return min((token.confidence for token in tokens), default=0.0)


def spelling(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens)


def paired(first: list[Token], second: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """Group the words of two readings that cover the same ink."""
    groups: list[tuple[list[Token], list[Token]]] = []
    end = float("-inf")
    for side, token in sorted(((s, t) for s in (0, 1) for t in (first, second)[s]), key=lambda item: item[1].x0):
        if token.x0 >= end - 1:
            groups.append(([], []))
        groups[-1][side].append(token)
        end = max(end, token.x1)
    return groups
