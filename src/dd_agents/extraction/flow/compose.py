"""Turn a marked flow into a page: every piece of text on its layer, with its place, author and anchor."""

import re
from bisect import bisect_left
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.extraction.flow.items import Aside, AsideMarks, Flow, Grid, Paragraph
from dd_agents.extraction.flow.lines import Line, LineDecoder, Tie
from dd_agents.extraction.flow.numbering import has_english_number
from dd_agents.extraction.reader import Picture, Reading
from dd_agents.model import Block, BlockKind, Change, Flag, Layer, Merge, Page, Table, make_gap, rows_text
from dd_agents.model.placeholders import SIGN_HERE, SIGNATURE

_ENGLISH = re.compile(r"(?i)\b(?:the|and|shall|this|with)\b")
_HEADING_CHARS = 200
_TITLE_WORDS = 8  # with more, words that end in a full stop are a sentence
_PAGE_NUMBER_DIGITS = 3  # four digits in a header are more often a year


class _Inherited(NamedTuple):
    """What the blocks of an aside inherit."""

    layer: Layer = "body"
    place: str | None = None
    author: str | None = None
    date: str | None = None
    anchor: str | None = None
    repeats: bool = False


def compose_section(flow: Flow, marks: AsideMarks, method: str) -> Reading:
    """A file without fixed pages, as one section."""
    composer = _Composer(marks)
    composer.add_page(Page(1, "section", method), flow)
    return composer.finish()


def compose_page(page: Page, flow: Flow) -> Page:
    """Fill a page from a flow without marks."""
    _Composer(AsideMarks()).add_page(page, flow)
    return page


def compose_slides(slides: list[tuple[Page, list[Aside]]], marks: AsideMarks) -> Reading:
    """Each slide from its asides in reading order. One that no method could read is a gap."""
    composer = _Composer(marks)
    for page, asides in slides:
        composer.add_page(page, [Paragraph(marks.at(aside)) for aside in asides])
    reading = composer.finish()
    if damaged := [page.number for page, _ in slides if not page.method]:
        reading.gaps.append(make_gap("damaged_page", "{pages} of the slides could not be read", damaged))
    return reading


class _Composer:
    def __init__(self, marks: AsideMarks) -> None:
        self._marks = marks
        self._reading = Reading()
        self._placed: set[Aside] = set()
        self._furniture: set[str | bytes] = set()
        self._tables = 0
        self._has_english_numbers = False
        self._lines = LineDecoder(marks)

    def add_page(self, page: Page, flow: Flow) -> None:
        self._page = page
        self._reading.pages.append(page)
        self._furniture.clear()
        self._flow(flow, _Inherited(), main=page.kind == "section")

    def finish(self) -> Reading:
        """The reading, with every aside in it.

        An aside whose token the converter swallowed has lost its place, and must not lose its text too.
        """
        for aside in self._marks.tied:
            if aside in self._placed:
                continue
            if aside.unread:
                self._reading.gaps.append(make_gap("unread_content", f"{aside.unread} could not be read"))
            elif self._reading.pages and self._page.kind == "section":  # on slides, any place would be a guess
                self._aside(Tie(aside, 0), _Inherited())
        if self._has_english_numbers and not any(_ENGLISH.search(page.text) for page in self._reading.pages):
            reason = "its clause numbers are words in the document's language, and could be given only in English"
            self._reading.gaps.append(make_gap("unread_content", reason))
        return self._reading

    def _flow(self, flow: Flow, context: _Inherited, main: bool = False) -> None:
        for node in flow:
            if isinstance(node, Grid):
                self._grid(node, context, main)
            else:
                self._paragraph(node, context)

    def _paragraph(self, paragraph: Paragraph, context: _Inherited) -> None:
        line = self._lines.decode(paragraph.text)
        self._has_english_numbers |= len(line.label) > 2 and has_english_number(line.label)
        heading = paragraph.heading if paragraph.heading and _reads_as_title(line.text, line.label) else 0
        if line.text and not self._is_repeated(context, line.text):
            kind: BlockKind = "list_item" if line.label else "paragraph"
            level = line.level
            if heading and context.layer == "body":
                kind, level = "heading", heading
            block = self._add(line.text, kind, context)
            block.level = level if kind != "paragraph" else 0
            self._list_changes(block, line.changes)
        for tie in line.ties:
            self._aside(tie, context)

    def _is_repeated(self, context: _Inherited, content: str | bytes) -> bool:
        """Whether this content of a header or footer is left out.

        Each section of a document has its own copy of the header, and a bare page number says nothing.
        """
        if not context.repeats:
            return False
        seen = content in self._furniture
        self._furniture.add(content)
        return seen or (isinstance(content, str) and _is_page_number(content))

    def _add(self, text: str, kind: BlockKind, context: _Inherited) -> Block:
        layer, place, author, date, anchor, _ = context
        block = Block(text, kind, layer, place=place, author=author, date=date, anchor=anchor)
        self._page.blocks.append(block)
        return block

    def _list_changes(self, block: Block, changes: list[Change]) -> None:
        if not changes or block.layer == "deleted":
            return
        block.changes = changes
        if insertions := [change for change in changes if change.kind == "insertion"]:
            self._reading.flags = [Flag("tracked_changes", [self._page.number])]
            if block.layer == "body" and block.kind != "table":
                block.author, block.date = insertions[-1].author, insertions[-1].date

    def _aside(self, tie: Tie, context: _Inherited) -> None:
        aside = tie.aside
        outer = tie.cover or context
        layer = _combine(_combine(context.layer, outer.layer), aside.layer)
        credit = aside if aside.author or aside.date or aside.layer == "comment" else outer
        is_tied = layer in ("comment", "note", "deleted", "hidden", "unprinted")
        place = aside.place if aside.repeats else _join(context.place, aside.place)
        anchor = (tie.anchor or context.anchor) if is_tied else None
        inner = _Inherited(layer, place, credit.author, credit.date, anchor, aside.repeats or context.repeats)
        if tie.text:
            self._paragraph(Paragraph(tie.text), inner)
            return
        if aside in self._placed and self._page.kind == "section":
            return
        self._placed.add(aside)
        if aside.unread:
            where = "" if self._page.kind == "section" else f" on {self._page.kind} {self._page.number}"
            self._reading.gaps.append(
                make_gap("unread_content", f"{aside.unread}{where} could not be read", [self._page.number])
            )
        if aside.picture and not self._is_repeated(inner, aside.picture):
            if layer == "body" and self._asks_for_signature():
                self._add(SIGNATURE, "paragraph", _Inherited("form"))
            picture = Picture(aside.picture, self._page.number, len(self._page.blocks), layer, _join(place, "picture"))
            self._reading.pictures.append(picture)
        self._flow(aside.flow, inner)

    def _asks_for_signature(self) -> bool:
        last = next((block for block in reversed(self._page.blocks) if block.layer == "body"), None)
        return bool(last and SIGN_HERE.search(last.text))

    def _grid(self, grid: Grid, context: _Inherited, main: bool) -> None:
        filled = [cell for row in grid.rows for cell in row if cell]
        if len(filled) == 1 and len(grid.rows) == 1:  # a frame around ordinary text
            self._flow(filled[0], context, main)
            return
        ties: list[list[Tie]] = [[] for _ in grid.rows]
        cells = [[self._cell(cell, ties[top]) for cell in row] for top, row in enumerate(grid.rows)]
        table = _compact([[cell.text or None for cell in row] for row in cells], grid.merged)
        if main and table.rows:
            self._tables += 1
            context = _Inherited(place=f"table {self._tables}")
        if table.rows and not self._is_repeated(context, text := rows_text(table.rows)):
            block = self._add(text, "table", context)
            block.table = len(self._page.tables)
            if any(cell.changes for row in cells for cell in row):
                self._list_changes(block, _table_changes(cells))
            self._page.tables.append(table)
        for row_ties in ties:
            for tie in row_ties:
                self._aside(tie, context)

    def _cell(self, flow: Flow, ties: list[Tie]) -> Line:
        """A cell's lines as one. Its asides go to `ties`. A table in the cell keeps its grid, after the outer one."""
        cell = Line("")
        for node in flow:
            if isinstance(node, Grid):
                ties.append(Tie(Aside(flow=[node]), 0))
                continue
            line = self._lines.decode(node.text)
            if cell.text and line.text:
                cell.text += "\n"
            if line.changes:
                cell.changes += _shifted(line.changes, len(cell.text))
            cell.text += line.text
            for tie in line.ties:
                last = ties[-1] if ties else None
                if last and last.aside is tie.aside and tie.text and not (line.text or last.anchor):
                    last.text += " " + tie.text  # a deleted row reads as one line
                else:
                    ties.append(tie)
        return cell


def _reads_as_title(text: str, label: str) -> bool:
    """Whether a paragraph in a heading style is one. Contracts use those styles to number whole clauses."""
    words = text[len(label) :].split()
    if len(text) > _HEADING_CHARS or not words:
        return len(text) <= _HEADING_CHARS
    ends_like_clause = (
        words[-1][-1] in ",;:" or words[-1] in ("and", "or") or (text[-1] == "." and len(words) > _TITLE_WORDS)
    )
    return not (label and (ends_like_clause or words[0].islower()))


def _is_page_number(text: str) -> bool:
    number = text.strip("-– ")
    return number.isdecimal() and len(number) <= _PAGE_NUMBER_DIGITS


def _shifted(changes: list[Change], by: int) -> list[Change]:
    return [replace(change, start=change.start + by, end=change.end + by) for change in changes]


def _table_changes(cells: list[list[Line]]) -> list[Change]:
    """The cells' changes, placed in the table's text. That leaves out the rows and columns without live text."""
    columns = {index for row in cells for index, cell in enumerate(row) if cell.text}
    changes, offset = [], 0
    for row in (row for row in cells if any(cell.text for cell in row)):
        kept = [cell for index, cell in enumerate(row) if index in columns]
        for cell in kept:
            changes += _shifted(cell.changes, offset)
            offset += len(cell.text) + 1
        offset += len(columns) - len(kept)
    return changes


def _combine(outer: Layer, inner: Layer) -> Layer:
    if inner == "body" or (outer == "deleted" and inner != "comment") or (outer, inner) == ("hidden", "furniture"):
        return outer
    return inner


def _join(outer: str | None, inner: str | None) -> str | None:
    return " > ".join(filter(None, (outer, inner))) or None


def _compact(cells: list[list[str | None]], merged: list[Merge]) -> Table:
    """The table without the empty rows and columns that only space it out."""
    rows = [index for index, row in enumerate(cells) if any(row)]
    columns = sorted({index for row in cells for index, text in enumerate(row) if text})
    table = Table([[cells[row][column] if column < len(cells[row]) else None for column in columns] for row in rows])
    for merge in merged:
        top, left = bisect_left(rows, merge.row), bisect_left(columns, merge.column)
        height = bisect_left(rows, merge.row + merge.rows) - top
        width = bisect_left(columns, merge.column + merge.columns) - left
        if height * width > 1 and cells[merge.row][merge.column]:
            table.merged.append(Merge(top, left, height, width))
    return table
