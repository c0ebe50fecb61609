"""Turn a marked flow into a page: every piece of text on its layer, with its place, author and anchor."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from dd_agents.extraction.flow.items import (
    BULLET,
    Aside,
    AsideMarks,
    Flow,
    Grid,
    Paragraph,
    TokenKind,
    has_tokens,
    tokens,
)
from dd_agents.extraction.reader import Picture, Reading
from dd_agents.model import Block, BlockKind, Flag, Layer, Merge, Page, Table, make_gap, rows_text

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffc]")
_HEADING_CHARS = 200
_TITLE_WORDS = 8  # with more, words that end in a full stop are a sentence
_ANCHOR_CHARS = 300
_LEAD_IN_CHARS = 80  # a note is tied to the words just before its mark
_PAGE_NUMBER_DIGITS = 3  # four digits in a header are more often a year
_WINGDINGS_BULLETS = "oØüÜ"


class _Inherited(NamedTuple):
    """What the blocks of an aside inherit."""

    layer: Layer = "body"
    place: str | None = None
    author: str | None = None
    date: str | None = None
    anchor: str | None = None
    repeats: bool = False


@dataclass(slots=True)
class _Tie:
    """An aside, or text cut out of a line, and where in the line it was."""

    aside: Aside
    offset: int
    text: str = ""
    cover: Aside | None = None  # the deletion or hidden text that it stands in
    anchor: str | None = None


@dataclass(slots=True)
class _DecodedLine:
    text: str
    label: str = ""
    level: int = 0
    insertion: Aside | None = None
    ties: list[_Tie] = field(default_factory=list)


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
        # All text since the first anchor that is still open, and where each such anchor starts in it.
        self._trail: list[str] = []
        self._starts: dict[Aside, int] = {}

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
                self._aside(_Tie(aside, 0), _Inherited())
        return self._reading

    def _flow(self, flow: Flow, context: _Inherited, main: bool = False) -> None:
        for node in flow:
            if isinstance(node, Grid):
                self._grid(node, context, main)
            else:
                self._paragraph(node, context)

    def _paragraph(self, paragraph: Paragraph, context: _Inherited) -> None:
        line = self._line(paragraph.text)
        heading = paragraph.heading if paragraph.heading and _reads_as_title(line.text, line.label) else 0
        if line.text and not self._is_repeated(context, line.text):
            kind: BlockKind = "list_item" if line.label else "paragraph"
            level = line.level
            if heading and context.layer == "body":
                kind, level = "heading", heading
            block = self._add(line.text, kind, context)
            block.level = level if kind != "paragraph" else 0
            if line.insertion and context.layer == "body":
                block.author, block.date = line.insertion.author, line.insertion.date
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

    def _aside(self, tie: _Tie, context: _Inherited) -> None:
        aside = tie.aside
        outer = tie.cover or context
        layer = _combine(_combine(context.layer, outer.layer), aside.layer)
        credit = aside if aside.author or aside.date or aside.layer == "comment" else outer
        is_tied = layer in ("comment", "note", "deleted", "hidden")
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
            picture = Picture(aside.picture, self._page.number, len(self._page.blocks), layer, _join(place, "picture"))
            self._reading.pictures.append(picture)
        self._flow(aside.flow, inner)

    def _line(self, marked: str) -> _DecodedLine:
        if not has_tokens(marked):
            if self._starts:
                self._trail += [marked, " "]
            return _DecodedLine(_clean(marked))
        line = _DecodedLine("")
        spans: list[Aside] = []
        live, label_start = "", 0
        for plain, token, argument in tokens(marked):
            cover = next((span for span in spans if span.layer == "deleted"), spans[-1]) if spans else None
            if cover is None:
                live += plain
            elif plain:
                _cut(line.ties, cover, plain, live)
            if self._starts and (cover is None or not live.strip()):
                self._trail.append(plain)
            if token is TokenKind.CLOSE:
                del spans[-1:]
            elif token is TokenKind.LABEL:
                label_start = len(live)
            elif token is TokenKind.LEVEL and live[:label_start].strip():  # a converter has run two paragraphs together
                live = f"{live[:label_start]} {_label(live[label_start:])} "
            elif token is TokenKind.LEVEL:
                line.label, line.level, live = _label(live), argument, ""
            elif token is not None:
                aside = self._marks.asides[argument]
                if token is TokenKind.OPEN:
                    spans.append(aside)
                elif token is TokenKind.FROM:
                    self._starts[aside] = len(self._trail)
                elif token is TokenKind.AT:
                    line.ties.append(_Tie(aside, len(live), cover=cover, anchor=self._anchor(aside)))
                elif token is TokenKind.INSERTED:
                    line.insertion = aside
                    if not self._reading.flags:
                        self._reading.flags.append(Flag("tracked_changes", [self._page.number]))
        if self._starts:
            self._trail.append(" ")
        line.text = _clean(live)
        for tie in line.ties:
            tie.anchor = tie.anchor or _around(live, tie.offset, after=tie.aside.layer != "note")
        if line.label and (line.text or not (line.label == BULLET or any(tie.text for tie in line.ties))):
            line.text = f"{line.label} {line.text}".rstrip()
        return line

    def _anchor(self, aside: Aside) -> str | None:
        if aside not in self._starts:
            return None
        start = self._starts.pop(aside)
        text = "".join(self._trail[start : start + _ANCHOR_CHARS])
        if not self._starts:
            self._trail.clear()
        return _around(text, 0, after=True)

    def _grid(self, grid: Grid, context: _Inherited, main: bool) -> None:
        filled = [cell for row in grid.rows for cell in row if cell]
        if len(filled) == 1 and len(grid.rows) == 1:  # a frame around ordinary text
            self._flow(filled[0], context, main)
            return
        ties: list[list[_Tie]] = [[] for _ in grid.rows]
        cells = [[self._cell(cell, ties[top]) for cell in row] for top, row in enumerate(grid.rows)]
        table = _compact(cells, grid.merged)
        if main and table.rows:
            self._tables += 1
            context = _Inherited(place=f"table {self._tables}")
        if table.rows and not self._is_repeated(context, text := rows_text(table.rows)):
            self._add(text, "table", context).table = len(self._page.tables)
            self._page.tables.append(table)
        for row_ties in ties:
            for tie in row_ties:
                self._aside(tie, context)

    def _cell(self, flow: Flow, ties: list[_Tie]) -> str | None:
        """A cell's text. Its asides go to `ties`. A table within the cell keeps its own grid, after the outer one."""
        texts = []
        for node in flow:
            if isinstance(node, Grid):
                ties.append(_Tie(Aside(flow=[node]), 0))
                continue
            line = self._line(node.text)
            if line.text:
                texts.append(line.text)
            for tie in line.ties:
                last = ties[-1] if ties else None
                if last and last.aside is tie.aside and tie.text and not (line.text or last.anchor):
                    last.text += " " + tie.text  # a deleted row reads as one line
                else:
                    ties.append(tie)
        return "\n".join(texts) or None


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


def _cut(ties: list[_Tie], span: Aside, text: str, live: str) -> None:
    """Record deleted or hidden text that is taken out of a line.

    Runs that one person deleted in one go are one deletion, even if a live space or the minute divides them.
    """
    last = next((tie for tie in reversed(ties) if tie.text), None)
    between = live[last.offset :] if last else ""
    if last and (last.aside.layer, last.aside.author) == (span.layer, span.author) and not between.strip():
        last.text += between + text
        last.offset = len(live)
    else:
        ties.append(_Tie(span, len(live), text))


def _combine(outer: Layer, inner: Layer) -> Layer:
    if inner == "body" or (outer == "deleted" and inner != "comment") or (outer, inner) == ("hidden", "furniture"):
        return outer
    return inner


def _label(text: str) -> str:
    label = " ".join(_clean(text).split())
    is_bullet = len(label) == 1 and (label in _WINGDINGS_BULLETS or not (label.isalnum() or label in "☐☑☒"))
    return BULLET if is_bullet else label


def _clean(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _around(text: str, offset: int, after: bool) -> str | None:
    """Whole words of `text` near `offset`."""
    start = max(0, offset - (_ANCHOR_CHARS // 2 if after else _LEAD_IN_CHARS))
    end = start + _ANCHOR_CHARS if after else offset
    words = _clean(text[start:end]).split()
    # A word at a cut may be only part of one.
    if start:
        words = words[1:]
    if after and end < len(text):
        words = words[:-1]
    return " ".join(words) or None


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
