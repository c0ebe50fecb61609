"""GLM-OCR's answer, which is Markdown with HTML tables, as a list of words."""

import html
import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from dd_agents.model import Table
from dd_agents.model.words import Word

# Chinese and Japanese have no spaces, so each character is matched as a word is.
_IDEOGRAPHS = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f"
_PIECE = re.compile(rf"[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+")
_PLAIN_MARKS = str.maketrans("‘’‚“”„‐‑–—−", "'''\"\"\"-----")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_TABLE = re.compile(r"(<table\b.*?(?:</table\s*>|\Z)|(?:^[ \t]*\|[^\n]*\|[ \t]*(?:\n|\Z)){2,})", re.I | re.S | re.M)
_MARKUP_LINE = re.compile(r"\s*(```\w*|[-*_=]{3,}|\$\$|!\[[^]]*]\([^)]*\))\s*")
_TAG = re.compile(r"</?(?:b|i|u|p|em|strong|div|span|center|su[bp]|del|img|html|body)(?:\s[^<>]*)?/?>", re.I)


class CellAddress(Struct, frozen=True):
    table: int
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class MatchToken(Struct, eq=False):
    """A word of either reading."""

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
    return [
        MatchToken(piece[0], _key(piece[0]), piece.start() > 0 and not text[piece.start() - 1].isspace())
        for piece in _PIECE.finditer(text)
    ]


def _key(text: str) -> str:
    """Without case, quotes and closing punctuation, but with all that gives a number its value."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_MARKS)
    return plain.lstrip("\"'*_|").rstrip("\"'*_|.,;:!?") or plain[:1]


def parse(answer: str) -> list[MatchToken]:
    tokens: list[MatchToken] = []
    for number, line in enumerate(_lines(answer)):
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
            yield from _table_lines(_pipe_table(piece), index)


def _text_line(line: str) -> list[MatchToken]:
    hashes = re.match(r"\s*(#{1,6})\s", line)
    # A bullet is left to the fast reader, which sees which mark the page has. Before a number it may be a sign.
    tokens = split(_unmarked(html.unescape(re.sub(r"^\s*(#{1,6}\s|[-*+]\s+(?=[^\d\s]))", "", line))))
    for token in tokens:
        token.heading = len(hashes[1]) if hashes else 0
    return tokens


def _unmarked(text: str) -> str:
    text = re.sub(r" ?(?:\$ ?\^\{?(\d+)\}? ?\$|<sup>(\d+)</sup>)", lambda m: (m[1] or m[2]).translate(_RAISED), text)
    text = re.sub(r"(\*\*|~~)(?=\w)(.+?)(?<=\S)\1", r"\2", text)
    text = _TAG.sub("", re.sub(r"<br ?/?>|(?:(?:\.|\\?_) ?){5,}", " ", text))
    return re.sub(r"\\([$%&#_*|.\[\]])", r"\1", text)


def _html_lines(markup: str, number: int) -> Iterator[list[MatchToken]]:
    from dd_agents.extraction.formats.html.reader import read_markup

    page = read_markup(markup).pages[0]
    for block in page.blocks:
        if block.table is None:
            yield split(_unmarked(block.text))
        elif block.first_row == 0:
            yield from _table_lines(page.tables[block.table], hash((number, block.table)))


def _pipe_table(markdown: str) -> Table:
    lines = [line.strip()[1:-1] for line in markdown.splitlines() if not re.fullmatch(r"[\s|:-]*", line)]
    return Table([list(re.split(r"(?<!\\)\|", html.unescape(line))) for line in lines])


def _table_lines(table: Table, number: int) -> Iterator[list[MatchToken]]:
    spans = {(merge.row, merge.column): (merge.rows, merge.columns) for merge in table.merged}
    for row, texts in enumerate(table.rows):
        line: list[MatchToken] = []
        for column, text in enumerate(texts):
            for token in split(_unmarked(text or "")):
                token.cell = CellAddress(number, row, column, *spans.get((row, column), (1, 1)))
                line.append(token)
        yield line


def whole_lines(answer: str) -> str:
    """Without the line or row at which it was cut off, which may end in half a number."""
    ends = [match.end() for match in re.finditer(r"\n|</tr\s*>", answer, re.I)]
    return answer[: ends[-1]] if ends else answer.rpartition(" ")[0]
