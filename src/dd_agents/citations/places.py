"""Where a passage is, and how it was read: its label for a report, its cells and its boxes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.citations.answers import PageBox
from dd_agents.citations.source import Segment, Source
from dd_agents.model import Block, Box, Layer, Page, Span, Table

_BATES = re.compile(r"(?<![\w-])[A-Z][A-Z0-9]{1,15}(?:[-_][A-Z]{1,10}){0,3}(?:[-_]?\d{5,10}| 0\d{4,9})(?![\w-])")
_CLAUSE_PATH = re.compile(r"\d+(?:\.\d+)*\.?(?: ?\(\w{1,5}\))*")
_CLAUSE_NUMBER = re.compile(
    r"(?P<named>(?:Article|ARTICLE|Section|SECTION|Clause|CLAUSE|Artikel|Art\.|§) ?(?:\d{1,3}(?:\.\d{1,3})*|[IVXL]+)\b)"
    r"(?![,;(]|\.?\s+[a-z])"
    r"|(?P<bare>\d{1,3}(?:\.\d{1,2})+|\d{1,2}(?=\.\s))\.?\s*(?![\sa-z\d%,.])"
)
_INLINE_CLAUSE = re.compile(r"(?<=[.:;] )\d{1,3}\.(?:\d{1,2})?\.? [A-Z]")
_LETTERED = re.compile(r"\([a-hj-uwyz]\)")  # (i), (v) and (x) may be numerals of a deeper level
_NEW_PART = re.compile(r"(?i)(?:exhibit|schedule|annex|appendix|attachment|anlage|in witness)\b")
_CLAUSE_REACH = 40  # blocks


class Cell(NamedTuple):
    table: Table
    row: int
    column: int

    @property
    def address(self) -> str:
        return f"{self.table.column_letters[self.column]}{self.table.row_numbers[self.row]}"


def label(source: Source, segments: list[Segment]) -> str:
    """`msa.pdf, p. 12 (printed iv), clause 8.2(a), Bates ACME-000123`."""
    first = segments[0].block
    page, last_page = source.pages[first], source.pages[segments[-1].block]
    parts = [source.document.path, page_name(page, last_page, source.document.page_count), _place(source, segments)]
    return ", ".join(filter(None, [*parts, _voice(source, first), _bates(page)]))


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


def cells(source: Source, segments: list[Segment]) -> Iterator[Cell]:
    """The filled cells that the segments touch."""
    for number, start, end in segments:
        block, page = source.blocks[number], source.pages[number]
        if block.table is None or block.table >= len(page.tables):
            continue
        table = page.tables[block.table]
        row = block.first_row + block.text.count("\n", 0, start)
        column = block.text.count("\t", block.text.rfind("\n", 0, start) + 1, start)
        for line in block.text[start:end].split("\n"):
            yield from (Cell(table, row, index) for index, text in enumerate(line.split("\t"), column) if text.strip())
            row, column = row + 1, 0


def sheet_cells(source: Source, segments: list[Segment]) -> list[Cell]:
    return [cell for cell in cells(source, segments) if cell.table.row_numbers]


def sheet_rows(source: Source, segments: list[Segment]) -> set[int]:
    return {cell.table.row_numbers[cell.row] for cell in sheet_cells(source, segments)}


def layer_of(source: Source, segments: list[Segment]) -> Layer:
    if any(cell.column in cell.table.hidden_columns for cell in sheet_cells(source, segments)):
        return "hidden"
    layers = [source.layers[segment.block] for segment in segments]
    return "body" if "body" in layers else layers[0]


def method_of(source: Source, segments: list[Segment]) -> str:
    methods = (source.blocks[block].method or source.pages[block].method for block, _, _ in segments)
    return ", ".join(dict.fromkeys(methods))


def doubtful_words(source: Source, segments: list[Segment]) -> list[str]:
    return [
        source.blocks[segment.block].text[span.start : span.end]
        for segment in segments
        for span in _spans(source.blocks[segment.block], segment)
        if span.doubtful
    ]


def is_doubtful(source: Source, segments: list[Segment]) -> bool:
    pages = {source.pages[segment.block].number for segment in segments}
    gaps = (gap for gap in source.document.gaps if gap.code in ("ocr_doubtful", "ocr_trimmed", "unsupported_script"))
    return bool(doubtful_words(source, segments)) or any(not pages.isdisjoint(gap.pages) for gap in gaps)


def boxes(source: Source, segments: list[Segment]) -> list[PageBox]:
    """A box for each line or cell. Native text is stored by the run, so a box may reach past the quote on its line."""
    found = []
    for segment in segments:
        block = source.blocks[segment.block]
        areas = _lines([span.box for span in _spans(block, segment)])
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


def _lines(words: list[Box]) -> list[Box]:
    lines: list[Box] = []
    for left, top, right, bottom in words:
        if lines and lines[-1][1] < (top + bottom) / 2 < lines[-1][3]:
            line = lines.pop()
            left, top, right, bottom = min(left, line[0]), min(top, line[1]), max(right, line[2]), max(bottom, line[3])
        lines.append((left, top, right, bottom))
    return lines


def _place(source: Source, segments: list[Segment]) -> str | None:
    first = segments[0]
    page, block = source.pages[first.block], source.blocks[first.block]
    if touched := sheet_cells(source, [one for one in segments if source.pages[one.block] is page]):
        start, end = touched[0].address, touched[-1].address
        return f"cell {start}" if start == end else f"cells {start} to {end}"
    if block.place:
        return f"clause {block.place.rstrip('.')}" if _CLAUSE_PATH.fullmatch(block.place) else block.place
    return _clause(source, first) if page.kind == "page" and block.layer == "body" else None


def _clause(source: Source, segment: Segment) -> str | None:
    """The last clause number printed before the passage. A wrong number is worse than none, so any doubt gives none."""
    number: int | None = segment.block
    item = _LETTERED.match(source.blocks[segment.block].text)
    for _ in range(_CLAUSE_REACH):
        if number is None:
            break
        block = source.blocks[number]
        text = block.text[: segment.start + 12] if number == segment.block else block.text
        if _NEW_PART.match(text) or _INLINE_CLAUSE.search(text) or block.kind == "table":
            break
        if found := _CLAUSE_NUMBER.match(block.text):
            return (found["named"] or f"clause {found['bare']}") + (item[0] if item else "")
        if block.kind == "heading" or text[:1].isdigit():
            break
        if text.startswith(("(i)", "(A)", "(1)")):  # the letter may belong to a list within a list
            item = None
        number = source.neighbour(number, -1)
    return None


def _voice(source: Source, number: int) -> str | None:
    block, layer = source.blocks[number], source.layers[number]
    if layer == "comment":
        return f"comment by {block.author}" if block.author else "comment"
    if layer in ("hidden", "deleted"):
        return f"{layer} text"
    return (
        None
        if block.place
        else {"furniture": "header, footer or stamp", "note": "note", "form": "form field"}.get(layer)
    )


def _bates(page: Page) -> str | None:
    stamps = (_BATES.search(block.text) for block in reversed(page.blocks) if block.layer == "furniture")
    return next((f"Bates {stamp[0]}" for stamp in stamps if stamp), None) if page.kind == "page" else None
