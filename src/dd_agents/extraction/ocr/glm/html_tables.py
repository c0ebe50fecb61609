"""The cells of an HTML table in the model's answer, which may break off anywhere."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from dd_agents.model.superscripts import raised

_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\ud800-\udfff\ufffe\uffff]|<br\b[^<>]*>", re.I)
_BLOCK_TAG = re.compile(r"(?=</?(?:caption|div|h[1-6]|li|p|table|t[dhr])\b)", re.I)
_SUPERSCRIPT = re.compile(r"<sup>([^<>&]*)", re.I)
_WIDEST_SPAN = 200  # columns; a wider one is made up, and would only cost memory


class HtmlCell(NamedTuple):
    text: str
    row: int
    column: int
    rows: int
    columns: int


def read_table(markup: str) -> tuple[list[str], list[HtmlCell]]:
    """The lines of text outside the cells, such as a caption, and the cells that hold text, row by row.

    A table that only frames its text gives lines and no cells.
    """
    markup = _BLOCK_TAG.sub("\n", _SPACES_AND_CONTROLS.sub(" ", markup))  # so that a line end is the end of a block
    markup = _SUPERSCRIPT.sub(lambda found: raised(found[1]), markup)
    root = etree.fromstring(markup.encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True, no_network=True))
    if root is None:
        return [], []
    rows = list(root.iter("tr"))
    is_grid = any(len(row) > 1 for row in rows) and root.find(".//table//table") is None
    cells = [cell for cell in _cells(rows) if cell.text] if is_grid else []
    if not cells or len(cells) == len(rows) == 1:
        return _lines(root), []
    for row in rows:  # what then remains lies outside the cells
        for element in row.iterchildren("td", "th"):
            element.text = None
            del element[:]
    return _lines(root), cells


def _cells(rows: list[etree._Element]) -> Iterator[HtmlCell]:
    """Each cell at its place in the grid, stepping over those that reach down from the rows above."""
    free_from: dict[int, int] = {}  # by column, the first row that no cell covers
    for top, row in enumerate(rows):
        left = 0
        for cell in row.iterchildren("td", "th"):
            while free_from.get(left, 0) > top:
                left += 1
            height, width = _span(cell.get("rowspan"), len(rows) - top), _span(cell.get("colspan"), _WIDEST_SPAN)
            yield HtmlCell(" ".join(_text(cell).split()), top, left, height, width)
            free_from.update(dict.fromkeys(range(left, left + width), top + height))
            left += width


def _span(attribute: str | None, most: int) -> int:
    number = re.match(r"\s*([1-9][0-9]{0,8})", attribute or "")
    return min(int(number[1]), most) if number else 1


def _lines(element: etree._Element) -> list[str]:
    return [line.strip() for line in _text(element).split("\n") if line.strip()]


def _text(element: etree._Element) -> str:
    return "".join(map(str, element.itertext()))
