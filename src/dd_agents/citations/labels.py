"""Where a passage is, and how it was read: its label for a report, its cells and its boxes."""

import re
from collections.abc import Iterable, Iterator
from textwrap import shorten
from typing import NamedTuple

from dd_agents.citations.answers import InClause, PageBox, TextSpan
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.model import Block, Box, Layer, Page, Span, Table, enclose
from dd_agents.model.geometry import area
from dd_agents.model.page import is_ocr
from dd_agents.structure.cited import division_of, own_place
from dd_agents.structure.outline import Division

# Padded with zeros and different on each page, unlike the VAT or company number in a letterhead.
_BATES = re.compile(r"(?<![\w-])(?<!: )[A-Z][A-Z0-9]{0,15}?[A-Z](?:[-_][A-Z]{1,10}){0,3}[-_ ]?0\d{3,9}$", re.MULTILINE)
_JOINED_UP_TO = 1.35  # times the boxes' own area
_HEADING_CHARS = 80


class TableCell(NamedTuple):
    table: Table
    row: int
    column: int

    @property
    def text(self) -> str:
        return " ".join((self.table.rows[self.row][self.column] or "").split())

    @property
    def address(self) -> str:
        return f"{self.table.column_letters[self.column]}{self.table.row_numbers[self.row]}"


def label(source: DocumentText, segments: list[Segment], division: Division | None = None) -> str:
    """`msa.pdf, p. 12 (printed iv), Exhibit A, clause 8.2(a), Bates ACME-000123`.

    It names the innermost clause that holds the passage, unless `division` is given.
    """
    first = segments[0].block
    page, last_page = source.pages[first], source.pages[segments[-1].block]
    division = division or division_at(source, segments)
    parts = [
        source.document.path,
        page_name(page, last_page, source.document.page_count),
        division.name if division else None,
    ]
    if division and division.kind == "heading" and not division.clause and page.kind == "section":
        parts.append(
            f"under “{shorten(division.heading or '', _HEADING_CHARS, placeholder='…')}”"
        )  # there is no page to go by
    parts += [_place(source, segments, division), _voice(source, first), _bates(source, page)]
    return ", ".join(filter(None, parts))


def division_at(source: DocumentText, segments: list[Segment]) -> Division | None:
    """The innermost clause or part that holds the passage."""
    (block, start, _), last = segments[0], segments[-1]
    first = source.locate(block, start)
    if division_of(source.outline, source.pages[block], source.blocks[block], first) is None:
        return None
    return source.outline.around(first, source.locate(last.block, max(last.start, last.end - 1)))


def clause_and_part(source: DocumentText, segments: list[Segment]) -> InClause:
    division = division_at(source, segments)
    return InClause(clause=division.clause if division else None, part=division.part if division else None)


def page_name(page: Page, last: Page, page_count: int) -> str | None:
    if page.kind == "sheet":
        names = dict.fromkeys(f"“{one.label}”" if one.label else str(one.number) for one in (page, last))
        return "sheet " + " to ".join(names)
    if page.kind == "section":  # a Word section's number would be taken for a clause
        return f"part {page.number} of {page_count}" if page_count > 1 else None
    several = last.number != page.number
    name = {"page": ("p.", "pp."), "slide": ("slide", "slides")}[page.kind][several]
    name += f" {page.number}-{last.number}" if several else f" {page.number}"
    if page.kind == "page" and page.label and page.label != str(page.number):
        name += f" (printed {page.label}{f' to {last.label}' if several and last.label else ''})"
    return name


def cells(source: DocumentText, segments: list[Segment]) -> Iterator[TableCell]:
    """The filled cells that the segments touch."""
    for number, start, end in segments:
        block, page = source.blocks[number], source.pages[number]
        if block.table is None or block.table >= len(page.tables):
            continue
        table = page.tables[block.table]
        row = block.first_row + block.text.count("\n", 0, start)
        column = block.text.count("\t", block.text.rfind("\n", 0, start) + 1, start)
        for line in block.text[start:end].split("\n"):
            yield from (
                TableCell(table, row, index) for index, text in enumerate(line.split("\t"), column) if text.strip()
            )
            row, column = row + 1, 0


def sheet_cells(source: DocumentText, segments: list[Segment]) -> list[TableCell]:
    return [cell for cell in cells(source, segments) if cell.table.row_numbers]


def sheet_rows(source: DocumentText, segments: list[Segment]) -> set[int]:
    return {cell.table.row_numbers[cell.row] for cell in sheet_cells(source, segments)}


def layer_of(source: DocumentText, segments: list[Segment]) -> Layer:
    if any(cell.column in cell.table.hidden_columns for cell in sheet_cells(source, segments)):
        return "hidden"
    layers = [source.layers[segment.block] for segment in segments]
    return "body" if "body" in layers else layers[0]


def method_of(source: DocumentText, segments: list[Segment]) -> str:
    methods = (source.blocks[block].method or source.pages[block].method for block, _, _ in segments)
    return ", ".join(dict.fromkeys(methods))


def doubtful_words(source: DocumentText, segments: list[Segment]) -> list[str]:
    return [
        source.blocks[segment.block].text[span.start : span.end]
        for segment in segments
        for span in _spans(source.blocks[segment.block], segment)
        if span.doubtful
    ]


_DOUBTFUL_GAPS = ("ocr_doubtful", "ocr_trimmed", "unsupported_script", "unsupported_language")


def is_doubtful(source: DocumentText, segments: list[Segment]) -> bool:
    """The doubt of a page is about what OCR read there, and not about typed text beside it."""
    read = ((source.pages[segment.block], source.blocks[segment.block]) for segment in segments)
    pages = {page.number for page, block in read if is_ocr(block.method or page.method)}
    gaps = (gap for gap in source.document.gaps if gap.code in _DOUBTFUL_GAPS)
    return bool(doubtful_words(source, segments)) or any(not pages.isdisjoint(gap.pages) for gap in gaps)


def text_spans(source: DocumentText, segments: list[Segment]) -> list[TextSpan]:
    return [
        TextSpan(page=page, block=source.locate(block, 0)[1], start=start, end=end)
        for block, start, end in segments
        for page in [source.pages[block].number]
    ]


def boxes(source: DocumentText, segments: list[Segment]) -> list[PageBox]:
    """Over the quote's lines or cells. Native text is stored by the run, so a box may reach past the quote."""
    found = []
    for segment in segments:
        block = source.blocks[segment.block]
        areas = list(joined(span.box for span in _spans(block, segment)))
        if not areas:
            touched = (cell for cell in cells(source, [segment]) if cell.table.cell_boxes)
            areas = [box for table, row, column in touched if (box := table.cell_boxes[row][column])]
        page = source.pages[segment.block].number
        found += [
            PageBox(page=page, box=[round(edge, 1) for edge in box]) for box in areas or filter(None, [block.box])
        ]
    return found


def _spans(block: Block, segment: Segment) -> list[Span]:
    return [span for span in block.spans if span.start < segment.end and segment.start < span.end]


def joined(boxes: Iterable[Box]) -> Iterator[Box]:
    """Neighbours become one box where that takes in little else, whichever way the text runs."""
    line: Box | None = None
    for box in boxes:
        if line and area(both := enclose([line, box])) <= _JOINED_UP_TO * (area(line) + area(box)):
            line = both
            continue
        if line:
            yield line
        line = box
    if line:
        yield line


def _place(source: DocumentText, segments: list[Segment], division: Division | None) -> str | None:
    page, place = source.pages[segments[0].block], own_place(source.blocks[segments[0].block])
    if touched := sheet_cells(source, [one for one in segments if source.pages[one.block] is page]):
        start, end = touched[0].address, touched[-1].address
        return f"cell {start}" if start == end else f"cells {start} to {end}"
    is_line_number = place is not None and place.startswith("line ")
    return None if is_line_number and division and division.name else place


def _voice(source: DocumentText, number: int) -> str | None:
    block, layer = source.blocks[number], source.layers[number]
    if layer == "comment":
        return f"comment by {block.author}" if block.author else "comment"
    if layer in ("hidden", "deleted", "unprinted"):
        return f"{layer} text"
    return (
        None
        if own_place(block)
        else {"furniture": "header, footer or stamp", "note": "note", "form": "form field"}.get(layer)
    )


def may_have_bates(page: Page) -> bool:
    return page.kind == "page" and any(
        block.layer == "furniture" and _BATES.search(block.text) for block in page.blocks
    )


def _bates(source: DocumentText, page: Page) -> str | None:
    nearby = source.on_pages(page.number - 1, page.number + 1) if page.kind == "page" else ()
    stamps = [
        (source.pages[block] is page, stamp[0])
        for block in nearby
        if source.layers[block] == "furniture" and source.blocks[block].text.isupper()
        for stamp in _BATES.finditer(source.blocks[block].text)
    ]
    return next((f"Bates {stamp}" for own, stamp in stamps if own and (False, stamp) not in stamps), None)
