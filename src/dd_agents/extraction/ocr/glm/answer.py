"""GLM-OCR's answer, which is Markdown with HTML tables, as a list of tokens."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from dd_agents.extraction.ocr.glm.html_tables import read_table
from dd_agents.extraction.ocr.glm.latex import without_latex
from dd_agents.model.folding import fold_typography
from dd_agents.model.spacing import HAN_AND_KANA, WIDE_PUNCTUATION
from dd_agents.model.superscripts import raised
from dd_agents.model.words import Word

# Chinese and Japanese have no spaces, so each character is matched as a word is.
_IDEOGRAPHS = HAN_AND_KANA + WIDE_PUNCTUATION
_PIECE = re.compile(rf"[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+")
_TABLE = re.compile(r"(<table\b.*?(?:</table\s*>|\Z)|(?:^[ \t]*\|[^\n]*\|[ \t]*(?:\n|\Z)){2,})", re.I | re.S | re.M)
_MARKUP_LINE = re.compile(r"\s*(```\w*|[-*_=]{3,}|\$\$|!\[[^]]*]\([^)]*\))\s*")
_TAG = re.compile(r"</?(?:b|i|u|p|em|strong|div|span|center|su[bp]|del|img|html|body)(?:\s[^<>]*)?/?>", re.I)


class CellAddress(Struct, frozen=True):
    """Where a cell lies in the answer's tables, and how many rows and columns it covers."""

    table: int
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class MatchToken(Struct, eq=False):
    """What the two readings are matched by: a word of either, or one character of Chinese or Japanese."""

    text: str
    key: str  # what the two readings are compared by
    glued: bool = False  # no space comes before it
    line: int = 0  # of the answer; a table's row is one line
    heading: int = 0
    cell: CellAddress | None = None
    words: list[Word] = []  # where it is on the page, once that is known
    order: int | None = None  # the index of the fast reader's word that it stands for
    contradicted: bool = False  # the fast reader is sure of something else


def split(text: str) -> list[MatchToken]:
    """The tokens of plain text."""
    return [
        MatchToken(piece[0], _key(piece[0]), piece.start() > 0 and not text[piece.start() - 1].isspace())
        for piece in _PIECE.finditer(text)
    ]


def _key(text: str) -> str:
    """A token as it is compared: without case, quotes and closing punctuation, but with a number's whole value."""
    plain = fold_typography(text)
    return plain.lstrip("\"'*_|").rstrip("\"'*_|.,;:!?") or plain[:1]


def parse(answer: str) -> list[MatchToken]:
    """The tokens of an answer, each with its line, heading level and cell."""
    tokens: list[MatchToken] = []
    for number, line in enumerate(_lines(without_latex(answer))):
        for token in line:
            token.line = number
        tokens += line
    return tokens


def _lines(answer: str) -> Iterator[list[MatchToken]]:
    for index, piece in enumerate(_TABLE.split(answer)):
        if index % 2 == 0:
            yield from (_text_line(line) for line in piece.splitlines() if not _MARKUP_LINE.fullmatch(line))
        elif piece.startswith("<"):
            yield from _html_lines(piece, index)
        else:
            yield from _pipe_lines(piece, index)


def _text_line(line: str) -> list[MatchToken]:
    hashes = re.match(r"\s*(#{1,6})\s", line)
    # A bullet is left to the fast reader, which sees which mark the page has. Before a number it may be a sign.
    tokens = split(_unmarked(html.unescape(re.sub(r"^\s*(#{1,6}\s|[-*+]\s+(?=[^\d\s]))", "", line))))
    for token in tokens:
        token.heading = len(hashes[1]) if hashes else 0
    return tokens


def _unmarked(text: str) -> str:
    """Text without its Markdown, tags and dot leaders. A number that is marked as raised stays raised."""
    text = re.sub(r" ?<sup>(\d+)</sup>", lambda match: raised(match[1]), text)
    text = re.sub(r"(\*\*|~~)(?=\w)(.+?)(?<=\S)\1", r"\2", text)
    text = _TAG.sub("", re.sub(r"<br ?/?>|(?:(?:\.|\\?_) ?){5,}", " ", text))
    return re.sub(r"\\([$%&#_*|.\[\]])", r"\1", text)


def _html_lines(markup: str, table: int) -> Iterator[list[MatchToken]]:
    lines, cells = read_table(markup)
    for line in lines:
        yield split(_unmarked(line))
    for _, row in groupby(cells, lambda cell: cell.row):
        tokens = []
        for cell in row:
            tokens += _cell_tokens(cell.text, CellAddress(table, cell.row, cell.column, cell.rows, cell.columns))
        yield tokens


def _pipe_lines(markdown: str, table: int) -> Iterator[list[MatchToken]]:
    lines = [line.strip()[1:-1] for line in markdown.splitlines() if not re.fullmatch(r"[\s|:-]*", line)]
    for row, line in enumerate(lines):
        cells = enumerate(re.split(r"(?<!\\)\|", html.unescape(line)))
        yield [token for column, text in cells for token in _cell_tokens(text, CellAddress(table, row, column))]


def _cell_tokens(text: str, cell: CellAddress) -> list[MatchToken]:
    tokens = split(_unmarked(text))
    for token in tokens:
        token.cell = cell
    return tokens


def whole_lines(answer: str) -> str:
    """An answer without the line or row at which it was cut off, which may end in half a number."""
    ends = [match.end() for match in re.finditer(r"\n|</tr\s*>", answer, re.I)]
    return answer[: ends[-1]] if ends else answer.rpartition(" ")[0]
