"""Converted content before it becomes blocks, and the tokens that carry through a converter what it would drop."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from dd_agents.extraction.runs import Look, run_layer, run_text
from dd_agents.model import Layer, Merge


@dataclass(slots=True)
class Paragraph:
    text: str  # may hold tokens
    heading: int = 0


@dataclass(slots=True)
class Grid:
    rows: list[list["Flow"]]  # a cell that another covers is empty
    merged: list[Merge] = field(default_factory=list)


Flow = list[Paragraph | Grid]


@dataclass(eq=False, slots=True)
class Aside:
    """Content that stands outside the sentence it is tied to: a note, comment, deletion, text box or picture."""

    layer: Layer = "body"
    place: str | None = None
    author: str | None = None
    date: str | None = None
    flow: Flow = field(default_factory=list)
    repeats: bool = False  # a header or footer: it belongs to no clause, and its copies are left out
    picture: bytes | None = None
    unread: str | None = None  # what could not be read, as "a chart"


class TokenKind(IntEnum):
    """What a token says. Its argument is the index of an aside, unless noted."""

    AT = 0  # the aside belongs here
    FROM = 1  # the text that the aside is about starts here
    STORY = 2  # from this paragraph on, the flow is the aside's content
    OPEN = 3  # text up to CLOSE is on the aside's layer; if that is the body, the aside's author inserted it
    CLOSE = 4
    LABEL = 5  # text up to LEVEL is the paragraph's number or bullet
    LEVEL = 6  # the argument is the label's level


# Unicode's noncharacters, which are for a program's own use: no font or code page maps them, and none is markup.
_DIGITS = "".join(map(chr, range(0xFDD0, 0xFDE0)))
_END = "\ufde0"
_TO_DIGITS = str.maketrans("0123456789abcdef", _DIGITS)
_FROM_DIGITS = str.maketrans(_DIGITS, "0123456789abcdef")
# Random, so that a document cannot imitate a token and move its own text to another layer.
_START = "\ufde1" + os.urandom(4).hex().translate(_TO_DIGITS)
_TOKEN = re.compile(f"{_START}([{_DIGITS}]+){_END}")
_STORY = re.compile(f"{_START}{_DIGITS[TokenKind.STORY]}([{_DIGITS}]+){_END}")

BULLET = "•"


def _token(kind: TokenKind, argument: int = 0) -> str:
    return _START + f"{kind:x}{argument:x}".translate(_TO_DIGITS) + _END


CLOSE, LABEL = _token(TokenKind.CLOSE), _token(TokenKind.LABEL)


def numbered(label: str, level: int) -> str:
    """What goes before the text of a list item or clause. Levels count from 1."""
    return LABEL + label + label_end(level)


def label_end(level: int) -> str:
    return _token(TokenKind.LEVEL, level)


def tokens(text: str) -> Iterator[tuple[str, TokenKind | None, int]]:
    """Each stretch of plain text, with the token after it."""
    pieces = _TOKEN.split(text)
    for plain, code in zip(pieces[::2], pieces[1::2], strict=False):
        digits = code.translate(_FROM_DIGITS)
        yield plain, TokenKind(int(digits[0])), int(digits[1:], 16)
    yield pieces[-1], None, 0


def without_tokens(text: str) -> str:
    return _TOKEN.sub("", text)


def has_tokens(text: str) -> bool:
    return _START in text


def paragraphs_in(flow: Flow) -> Iterator[Paragraph]:
    for node in flow:
        if isinstance(node, Paragraph):
            yield node
        else:
            yield from paragraphs_in([each for row in node.rows for cell in row for each in cell])


def grid_of(rows: list[list[str]]) -> Grid:
    return Grid([[[Paragraph(text)] for text in row] for row in rows])


class AsideMarks:
    """The asides of one file, and the tokens that stand for them."""

    def __init__(self) -> None:
        self.asides: list[Aside] = []
        self.tied: list[Aside] = []  # those that the result must hold, at its end if no token places them
        self._indexes: dict[Aside, int] = {}
        self._spans: dict[tuple[Layer, str | None, str | None], str] = {}

    def at(self, aside: Aside) -> str:
        self.tied.append(aside)
        return self._token(TokenKind.AT, aside)

    def start(self, aside: Aside) -> str:
        return self._token(TokenKind.FROM, aside)

    def story(self, aside: Aside) -> str:
        return self._token(TokenKind.STORY, aside)

    def open(self, layer: Layer, author: str | None = None, date: str | None = None) -> str:
        """Starts text on another layer, up to CLOSE or the end of the paragraph."""
        key = layer, author or None, date or None
        if key not in self._spans:
            self._spans[key] = self._token(TokenKind.OPEN, Aside(layer, None, *key[1:]))
        return self._spans[key]

    def run(self, text: str, look: Look) -> str:
        """A run's text as it prints, marked as its look asks."""
        return self.wrap(run_text(text, look), look)

    def wrap(self, text: str, look: Look) -> str:
        """Each piece is wrapped on its own, so that the tokens stay paired whatever a converter drops."""
        opening = self.opening(look)
        return opening + text + CLOSE if opening else text

    def opening(self, look: Look) -> str:
        """The token before a run that is deleted, hidden or inserted. Other runs need none."""
        layer = run_layer(look)
        if layer == "body":
            return self.open(layer, *look.inserted) if look.inserted else ""
        return self.open(layer, *(look.deleted or ()))

    def unread(self, what: str) -> str:
        return self.at(Aside(unread=what))

    def hand_out_stories(self, flow: Flow) -> Flow:
        """Hand each story in a converter's output to its aside. What precedes the first story is returned."""
        main: Flow = []
        target = main
        for node in flow:
            for paragraph in paragraphs_in([node]):
                if match := _STORY.search(paragraph.text):
                    target = self.asides[int(match[1].translate(_FROM_DIGITS), 16)].flow
                    paragraph.text = _STORY.sub("", paragraph.text)
            target.append(node)
        return main

    def _token(self, kind: TokenKind, aside: Aside) -> str:
        if aside not in self._indexes:
            self._indexes[aside] = len(self.asides)
            self.asides.append(aside)
        return _token(kind, self._indexes[aside])
