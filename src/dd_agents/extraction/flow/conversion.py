"""Feed a converter a document of any length, and check that all its text comes back."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy

from lxml import etree

from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, paragraphs_in
from dd_agents.extraction.packages.zip_package import Element

# anydoc refuses a part of two million nodes, and texts count as nodes too.
_PIECE_ELEMENTS = 400_000
# In UTF-8: ASCII but for letters and digits, continuation bytes, and the first bytes of punctuation and of tokens.
_NOT_LETTERS = bytes(code for code in range(0xC0) if not bytes([code]).isalnum()) + b"\xc2\xe2\xef\xf3"


def convert_in_pieces(body: Element, convert: Callable[[], Flow], marks: AsideMarks) -> Flow:
    """The flow of a document of any length.

    Call `convert` with only some of its children in `body` at a time. Numbers are text by now, so none changes.
    """
    given = etree.tostring(body, method="text", encoding="unicode", with_tail=False)
    if _size(body) <= _PIECE_ELEMENTS:
        return check_for_loss(convert(), given, marks)
    flow: Flow = []
    # Beside so large a tree, the converter's copy should be small. Only tables are kept whole up to the limit.
    pending = deque(_pieces([part for child in list(body) for part in _split(child)], _PIECE_ELEMENTS // 8))
    while pending:  # a piece is freed once it is converted
        body[:] = pending.popleft()
        flow += convert()
    return check_for_loss(flow, given, marks)


def check_for_loss(flow: Flow, given: str, marks: AsideMarks) -> Flow:
    """Pass on a converter's flow, and note a gap if it has fewer letters than were `given`.

    Converters skip markup that they do not know, and say nothing.
    """
    if _letters("".join([paragraph.text for paragraph in paragraphs_in(flow)])) < _letters(given):
        marks.tied.append(Aside(unread="some of the text"))
    return flow


def _letters(text: str) -> int:
    return len(text.encode().translate(None, _NOT_LETTERS))


def _size(element: Element) -> int:
    return int(element.xpath("count(descendant-or-self::*)"))  # type: ignore[arg-type]


def _pieces(elements: list[Element], limit: int) -> Iterator[list[Element]]:
    piece: list[Element] = []
    total = 0
    for element in elements:
        size = _size(element)
        if piece and total + size > limit:
            yield piece
            piece, total = [], 0
        piece.append(element)
        total += size
    yield piece


def _split(element: Element) -> Iterator[Element]:
    """A table that is too long by itself, as several."""
    rows = list(element.iterchildren("{*}tr", "{*}table-row"))
    if not rows or _size(element) <= _PIECE_ELEMENTS:
        yield element
        return
    for row in rows:
        element.remove(row)
    for piece in _pieces(rows, _PIECE_ELEMENTS):
        table = deepcopy(element)
        table.extend(piece)
        yield table
