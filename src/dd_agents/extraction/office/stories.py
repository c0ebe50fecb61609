"""Feed a converter a document of any length."""

from collections.abc import Callable, Iterator
from copy import deepcopy

from dd_agents.extraction.office.flow import Flow
from dd_agents.extraction.office.package import Element, local_name

# anydoc refuses a part of two million nodes, and texts count as nodes too.
_PIECE_ELEMENTS = 400_000
_ROWS = ("tr", "table-row")


def convert_in_pieces(body: Element, convert: Callable[[], Flow]) -> Flow:
    """Call `convert` with only some of its children in `body` at a time. Numbers are text by now, so none changes."""
    if _size(body) <= _PIECE_ELEMENTS:
        return convert()
    flow: Flow = []
    whole = list(body)
    body[:] = []
    for piece in _pieces([part for child in whole for part in _split(child)]):
        body[:] = piece
        flow += convert()
    return flow


def _size(element: Element) -> int:
    return int(element.xpath("count(descendant-or-self::*)"))  # type: ignore[arg-type]


def _pieces(elements: list[Element]) -> Iterator[list[Element]]:
    piece: list[Element] = []
    total = 0
    for element in elements:
        size = _size(element)
        if piece and total + size > _PIECE_ELEMENTS:
            yield piece
            piece, total = [], 0
        piece.append(element)
        total += size
    yield piece


def _split(element: Element) -> Iterator[Element]:
    """A table that is too long by itself, as several."""
    rows = [child for child in element if local_name(child) in _ROWS]
    if not rows or _size(element) <= _PIECE_ELEMENTS:
        yield element
        return
    for row in rows:
        element.remove(row)
    for piece in _pieces(rows):
        table = deepcopy(element)
        table.extend(piece)
        yield table
