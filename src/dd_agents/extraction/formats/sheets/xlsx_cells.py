"""The two large parts of an xlsx file, cells and shared strings, streamed in pieces.

A piece in the plain form that nearly every program writes is scanned by one regular expression, several times as
fast as any XML parser can hand elements to Python. Any other piece is parsed as XML, to the same result.
"""

import html
import io
import json
import re
from collections.abc import Callable, Iterator
from typing import IO

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.display import Runs
from dd_agents.extraction.formats.sheets.overflow import SharedStrings, keep_strings
from dd_agents.extraction.formats.sheets.sheet import RowColumn, column_letters, parse_area
from dd_agents.extraction.packages.zip_package import Element, local_name, parse_xml

RawCell = tuple[str, str, str, str, str]
"""Column letters, row number, other attributes, the formula's element if it has one, and the value or inline string.
All is as it stands in the XML."""

RunReader = Callable[[Element], Runs]

_PIECE_CHARS = 1 << 18
_DECLARATION = re.compile(r"\A\ufeff?\s*<\?xml[^>]*>")
_CONTROL = re.compile(r"_x([0-9A-Fa-f]{4})_")
_HIDDEN_ROW = re.compile(r' hidden="(?:1|true)"| ht="0(?:\.0*)?"')
_PREFIX = r"((?:[\w.-]+:)?)"


class XmlPieces:
    """The content of one element, cut after whole items."""

    def __init__(self, stream: IO[bytes], container: str, item: str) -> None:
        start = stream.read(200)
        declared = re.match(rb"<\?xml[^>]*encoding=.(iso-8859-\d+|windows-125\d)", start, re.IGNORECASE)
        stream.seek(0)
        encoding = declared[1].decode() if declared else json.detect_encoding(start)
        self._text = io.TextIOWrapper(stream, encoding, "replace")
        self._buffer = ""
        opening = re.compile(rf"<{_PREFIX}{container}(?:\s[^<>]*?)?(/?)>")
        while not (found := opening.search(self._buffer)) and self._read_more():
            pass
        self._has_items = bool(found and not found[2])
        cut = found.end() if found else len(self._buffer)
        self._head, self._buffer = _DECLARATION.sub("", self._buffer[:cut]), self._buffer[cut:]
        self.prefix = found[1] if found else ""
        self._item_end, self._end = f"</{self.prefix}{item}>", f"</{self.prefix}{container}"

    def __iter__(self) -> Iterator[str]:
        while self._has_items:
            end = self._buffer.find(self._end)
            cut = end
            if end < 0:  # the container goes on, so cut after the last whole item
                last = self._buffer.rfind(self._item_end)
                cut = last + len(self._item_end) if last >= 0 else 0
            piece, self._buffer = self._buffer[:cut], self._buffer[cut:]
            self._has_items = end < 0
            yield piece
            if self._has_items and not self._read_more():
                raise ReadError("a part of the file ends early")

    def is_plain(self, piece: str) -> bool:
        """Whether a piece has no comments, CDATA or entities of its own, which only a parser reads right."""
        return "<!" not in piece and "<!DOCTYPE" not in self._head

    def parse(self, piece: str) -> Element:
        """The part's root, with only this piece in the container."""
        root = re.search(r"<([^\s<>?!/]+)[\s>]", self._head)
        closing = f"{self._end}>" + (f"</{root[1]}>" if root and f"</{root[1]}" != self._end else "")
        return parse_xml((self._head + piece + closing).encode())

    def outline(self) -> Element:
        """The part's root with an empty container. Call it after the last piece."""
        return parse_xml((self._head + self._buffer + self._text.read()).encode())

    def _read_more(self) -> bool:
        more = self._text.read(max(_PIECE_CHARS, len(self._buffer)))
        self._buffer += more
        return bool(more)


def unescape(text: str) -> str:
    """Text as it stands in the XML, with its references and Excel's `_x000D_` escapes resolved."""
    return resolve_controls(html.unescape(text) if "&" in text else text).strip()


def resolve_controls(text: str) -> str:
    if "_x" not in text:
        return text
    text = _CONTROL.sub(lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\r\n", "\n")


def rich_text(element: Element) -> str:
    """The runs of a string, without the phonetic guide that Japanese Excel adds."""
    runs = (child.find("{*}t") if local_name(child) == "r" else child for child in element)
    return "".join(run.text or "" for run in runs if run is not None and local_name(run) == "t")


def shared_strings(stream: IO[bytes], runs: RunReader) -> tuple[SharedStrings, dict[int, Runs]]:
    """The workbook's table of strings. One that has fonts of its own is empty in the list, and given by its index."""
    pieces = XmlPieces(stream, "sst", "si")
    x = re.escape(pieces.prefix)
    plain = re.compile(rf'<{x}si><{x}t(?: xml:space="preserve")?>([^<]*)</{x}t></{x}si>')
    rich: dict[int, Runs] = {}

    def batches() -> Iterator[list[str]]:
        count = 0
        for piece in pieces:
            found = plain.findall(piece)
            if len(found) == piece.count(f"<{pieces.prefix}si") and pieces.is_plain(piece):
                strings = list(map(unescape if "&" in piece or "_x" in piece else str.strip, found))
            else:
                strings = []
                for index, item in enumerate(pieces.parse(piece).iter("{*}si"), count):
                    if _has_fonts(item):
                        rich[index] = runs(item)
                    strings.append("" if index in rich else resolve_controls(rich_text(item)).strip())
            count += len(strings)
            yield strings

    return keep_strings(batches()), rich


def _has_fonts(string: Element) -> bool:
    return next(string.iter("{*}rPr"), None) is not None


class CellScanner:
    """The cells of a worksheet. Its declared size is never consulted."""

    def __init__(self, stream: IO[bytes], runs: RunReader) -> None:
        self._runs = runs
        self.pieces = XmlPieces(stream, "sheetData", "row")
        self.hidden_rows: set[int] = set()
        self.rich: dict[RowColumn, Runs] = {}  # inline strings with fonts of their own, whose cells hold a space
        self._row = 0

    def __iter__(self) -> Iterator[list[RawCell]]:
        prefix = self.pieces.prefix
        x = re.escape(prefix)
        cell = re.compile(
            rf'<{x}c r="([A-Z]{{1,3}}+)([0-9]++)"([^>/]*+)>(|<{x}f[^>/]*+(?:/>|>[^<]*+</{x}f>))'
            rf"<{x}(?:v ?/>|(?:v|is><{x}t[^>/]*+)>([^<]*+)</{x}(?:v|t></{x}is)>)</{x}c>"
        )
        row = re.compile(rf'<{x}row(?: r="([0-9]++)")?([^>]*+)>')
        for piece in self.pieces:
            cells = cell.findall(piece)
            rows = row.findall(piece)
            is_whole = len(cells) == piece.count(f"</{prefix}c") and all(number for number, _ in rows)
            if rows and is_whole and self.pieces.is_plain(piece):
                self.hidden_rows.update(int(number) for number, rest in rows if _HIDDEN_ROW.search(rest))
                self._row = int(rows[-1][0])
                yield cells
            else:
                yield [raw for each in self.pieces.parse(piece).iter("{*}row") for raw in self._parse_row(each)]

    def _parse_row(self, row: Element) -> Iterator[RawCell]:
        """The cells of a row, by the XML parser. A row or cell that gives no address follows the one before."""
        self._row = int(row.get("r") or self._row + 1)
        if is_on(row.get("hidden")) or float(row.get("ht") or 1) == 0:
            self.hidden_rows.add(self._row)
        column = 0
        for cell in row.iterchildren("{*}c"):
            area = parse_area(cell.get("r", "")) if "r" in cell.attrib else None
            number, column = area[:2] if area else (self._row, column + 1)
            formula = value = None
            for child in cell:
                name = local_name(child)
                if name == "f":
                    formula = child.text or ""
                elif name == "is" and _has_fonts(child):
                    self.rich[number, column], value = self._runs(child), " "
                elif name == "is":
                    value = rich_text(child)
                elif name == "v" and not value:
                    value = child.text or ""
            if formula is not None or value:
                # Without a value, the type of a formula's result means nothing.
                names = ("s",) if value is None else ("s", "t", "vm")
                yield (
                    column_letters(column),
                    str(number),
                    "".join([f' {name}="{cell.get(name)}"' for name in names if name in cell.attrib]),
                    "" if formula is None else f"<f>{html.escape(formula)}</f>",
                    (value or "").replace("&", "&amp;"),
                )


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
