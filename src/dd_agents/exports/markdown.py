"""The one Markdown renderer.

Markers are HTML comments and labels are block quotes. Document text is escaped so that it can become neither, nor a
link, an image or HTML; and no further, so that what is quoted from the Markdown is still the document's text.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from dd_agents.exports.captions import (
    block_label,
    document_gaps,
    gap_text,
    one_line,
    page_title,
    pages_with_gaps,
    printable,
)
from dd_agents.model import Block, Document, Gap, Page, Table, name_pages
from dd_agents.model.pieces import SheetPiece, join
from dd_agents.model.streamed import ANY_BLOCK, StreamedSheet

_INLINE = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|\s|$)"  # a backslash that would escape something
    r"|`"
    r"|[*~](?:(?=\S)|(?<=\S.))"  # one with space on both sides marks nothing
    r"|_(?<![^\W_]_)(?=_{0,200}[^\s_]|_{200})"  # what could open emphasis; snake_case and blanks to fill in cannot
    r"|\((?<=\]\()"
    r"|&(?=[#A-Za-z][A-Za-z0-9]{1,31};)"
)
_TAG = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)")
_MAY_NEED_ESCAPE = "\\`*~_]&<"  # the two patterns above match nothing in a text without one of these
_LINE_START = re.compile(
    r"^(?:[0-9]{1,9}(?=[.)](?:\s|$))|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=_*:|][-=_*:|\s]*$|\[(?:[^\]]*\]:|[^\]]*$)))"
)
_ORDERED = re.compile(r"([0-9]{1,9})([.)])\s+(?=\S)")
_BULLET = re.compile(r"[-*+•·◦▪▫■□●○‣⁃–\uf0a7\uf0b7]\s+")


def to_markdown(document: Document) -> str:
    return "".join(render_markdown(document))


def render_markdown(document: Document) -> Iterator[str]:
    """The document, a stretch at a time."""
    yield _marker(f"document: {document.path}") + "\n\n"
    for gap in document_gaps(document):
        yield _gap(gap) + "\n\n"
    for flag in document.flags:
        if flag.detail:  # the others show in the labels of pages and blocks
            where = f" on {name_pages(flag.pages)}" if flag.pages else ""
            yield f"> **Flag** {flag.code}{where}: {escape(one_line(flag.detail))}\n\n"
    for page, gaps in pages_with_gaps(document):
        if isinstance(page, StreamedSheet):
            yield page_markdown(page.shell, gaps)
            yield from (piece_markdown(page.shell, piece) for piece in page.read(*ANY_BLOCK))
            yield "\n\n"
        else:
            yield page_markdown(page, gaps) + "\n\n"


def page_markdown(page: Page, gaps: Iterable[Gap] = ()) -> str:
    """A page's marker, the given gaps and its blocks. `page.blocks` may be only some of them."""
    parts = [_marker(page_title(page)), *map(_gap, gaps)]
    if page.hidden:
        parts.append(f"> **Hidden {page.kind}**")
    return "\n\n".join(parts + _blocks(page))


def piece_markdown(sheet: Page, piece: SheetPiece) -> str:
    """What a piece adds to the Markdown of its sheet's shell and of the pieces before it."""
    page, first = join(sheet, [piece]), piece.blocks[0]
    text = "".join([f"\n\n{part}" for part in _blocks(page)])
    if first.first_row and any(rows.index == first.table and rows.table.row_numbers for rows in piece.rows):
        return "\n" + text.split("\n", 4)[4]  # the table goes on, so its head is left out
    return text


def _blocks(page: Page) -> list[str]:
    parts = []
    lists = _Lists()
    for index, run in groupby(page.blocks, lambda block: block.table):
        table = page.tables[index] if index is not None and index < len(page.tables) else None
        if table and table.row_numbers:
            parts.append(_sheet(table, run))
            lists = _Lists()
            continue
        for block in run:
            if item := lists.item(block):
                parts.append(item)
            elif block.text.strip():
                parts.append(_block(block))
    return parts


def escape(text: str) -> str:
    """`text` as it must be written within a line of Markdown to stay text."""
    return _TAG.sub("&lt;", _INLINE.sub(r"\\\g<0>", text))


def _marker(content: str) -> str:
    return f"<!-- {one_line(content).replace('<', '&lt;').replace('>', '&gt;')} -->"


def _gap(gap: Gap) -> str:
    return f"> **Gap** {escape(gap_text(gap))}"


def _block(block: Block) -> str:
    label = block_label(block)
    if block.kind == "table":
        body = _grid([line.split("\t") for line in _escape_cells(block.text)])
    elif block.kind == "heading" and not label:
        title = re.sub(r"#$", r"\\#", escape(one_line(block.text)))
        return f"{'#' * min(max(block.level, 1), 6)} {title}"
    else:
        body = _lines(block.text)
    if not label:
        return body
    name, details = label
    heading = f"**{name.capitalize()}**" + (f" ({escape(details)})" if details else "") + ":"
    return "> " + (heading + ("\n\n" if block.kind == "table" else " ") + body).replace("\n", "\n> ")


def _lines(text: str, indent: str = "") -> str:
    lines = (escape(line.strip()) for line in printable(text).split("\n"))
    return f"  \n{indent}".join(_LINE_START.sub(r"\g<0>\\", line, count=1) for line in lines if line)


class _Lists:
    """Nests list items, and keeps a renderer from numbering them otherwise than the document does."""

    def __init__(self) -> None:
        # For each open item: its level, the indent of its content and the marker that Markdown would give the next.
        self._open: list[tuple[int, str, str | None]] = []

    def item(self, block: Block) -> str | None:
        """The block as a list item. None if it is none, which ends the open lists."""
        text = printable(block.text).strip()
        ordered = _ORDERED.match(text)
        if not text or block_label(block) or not (block.kind == "list_item" or (ordered and block.kind == "paragraph")):
            self._open.clear()
            return None
        level = max(block.level, 1)
        expected = None
        while self._open and self._open[-1][0] >= level:
            expected = self._open.pop()[2]
        indent = self._open[-1][1] if self._open else ""
        if ordered:
            marker, following = ordered[1] + ordered[2], f"{int(ordered[1]) + 1}{ordered[2]}"
        else:
            marker, following = "-", None
        if shown := ordered or _BULLET.match(text):
            text = text[shown.end() :]
        content_indent = indent + " " * (len(marker) + 1)
        self._open.append((level, content_indent, following))
        restart = f"{indent}<!-- -->\n\n" if ordered and expected not in (None, marker) else ""
        return f"{restart}{indent}{marker} {_lines(text, content_indent)}"


def _escape_cells(rows: str) -> list[str]:
    """Most rows of a long sheet need nothing, which is far quicker to see than by the patterns."""
    if not rows.replace("\t", "").replace("\n", "").isprintable():
        rows = printable(rows)
    if any(mark in rows for mark in _MAY_NEED_ESCAPE):
        rows = escape(rows)
    return rows.replace("|", "\\|").split("\n")


def _grid(rows: list[list[str]]) -> str:
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join([f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *rows[1:])])


def _sheet(table: Table, blocks: Iterable[Block]) -> str:
    """One table under the column letters, with the row numbers down its side."""
    hidden = set(table.hidden_columns)
    letters = [f"{name} (hidden)" if index in hidden else name for index, name in enumerate(table.column_letters)]
    lines = [_grid([["Row", *letters]])]
    for block in blocks:
        note = " (hidden)" if block.layer == "hidden" else ""
        for row, line in enumerate(_escape_cells(block.text), block.first_row):
            lines.append(f"| {table.row_numbers[row]}{note}\t{line} |".replace("\t", " | "))
    return "\n".join(lines)
