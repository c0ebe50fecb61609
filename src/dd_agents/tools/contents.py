"""A document's pages and tables, in replies of bounded size."""

from itertools import islice

import msgspec

from dd_agents.citations.answers import (
    PageContent,
    PageText,
    Resume,
    TableRows,
    Tables,
    clip,
    flag_notes,
    gap_notes,
)
from dd_agents.citations.labels import page_name
from dd_agents.errors import UsageError
from dd_agents.model import Document, Layer, Page
from dd_agents.structure.cited import cite_blocks
from dd_agents.tools.budget import REPLY_BYTES, fitting_length, size_of
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.page_slices import PageSlices, TableSlice

_PAGES_A_REPLY = 50
_CELL_CHARS = 2_000
_PAGE_OVERHEAD = 150  # bytes that a page's own details add to a reply
_ENVELOPE = 200  # bytes of a reply's own keys


def page_content(shelf: Shelf, path: str, first: int, last: int | None, offset: int) -> PageContent:
    document, content_id = shelf.find(path)
    _check_pages(document, first, last)
    last = min(last or document.page_count, document.page_count)
    numbers = range(first, min(last, first + _PAGES_A_REPLY - 1) + 1)
    shells = shelf.store.shells(content_id, first, numbers.stop - 1)
    cite_blocks(shells, shelf.store.outline(content_id))
    stored, slices = {page.number: page for page in shells}, PageSlices(shelf.store, content_id)
    pages: list[PageText] = []
    resume = Resume(start_page=numbers.stop, offset=0) if numbers.stop <= last else None
    notes = [
        document.path,
        gap_notes(document.path, document.gaps, first, last),
        flag_notes(document.flags, first, last),
    ]
    room = _room_beside(notes)
    for number in numbers:
        page = stored.get(number) or Page(number)
        text = slices.markdown(page, [gap for gap in document.gaps if number in gap.pages], offset)
        room -= _PAGE_OVERHEAD
        if pages and size_of(text) > room:
            resume = Resume(start_page=number, offset=0)
            break
        length = fitting_length(text, room)
        pages.append(
            PageText(page_number=number, kind=page.kind, label=page.label, method=page.method, text=text[:length])
        )
        if length < len(text):
            resume = Resume(start_page=number, offset=offset + length)
            break
        room, offset = room - size_of(text), 0
    shown = pages[-1]["page_number"] if pages else first
    return PageContent(
        source_path=document.path,
        page_count=document.page_count,
        pages=pages,
        next=resume,
        gaps=gap_notes(document.path, document.gaps, first, shown),
        flags=flag_notes(document.flags, first, shown),
        source_changed=shelf.changed(document.path),
    )


def tables(shelf: Shelf, path: str, number: int | None, offset: int) -> Tables:
    """`offset` counts rows through all the tables, so that a long sheet is paged like many short tables."""
    loaded, content_id = shelf.load(path), shelf.find(path)[1]
    document, slices = loaded.source.document, PageSlices(shelf.store, content_id)
    if number is not None:
        _check_pages(document, number, None)
    found = [table for page in document.pages if number in (None, page.number) for table in slices.tables(page)]
    parts: list[TableRows] = []
    gaps = gap_notes(document.path, document.gaps, number or 1, number)
    room, position, resume = _room_beside([document.path, gaps]), 0, None
    for table in found:
        first = max(0, offset - position)
        if first < table.row_count:
            part = _fitting_rows(document, slices.rows_from(table, first), first, room)
            if size_of(part) > room and parts:
                resume = position + first
                break
            parts.append(part)
            room -= size_of(part) + 1
            if first + len(part["rows"]) < table.row_count:
                resume = position + first + len(part["rows"])
                break
        position += table.row_count
    return Tables(
        source_path=document.path,
        table_count=len(found),
        tables=parts,
        next_offset=resume,
        gaps=gaps,
        source_changed=shelf.changed(document.path),
    )


def _room_beside(notes: object) -> int:
    """The bytes that are left for text. Too many notes are cut later, and never crowd the text out."""
    return max(REPLY_BYTES - _ENVELOPE - size_of(notes), REPLY_BYTES * 2 // 3)


def _check_pages(document: Document, first: int, last: int | None) -> None:
    if first < 1 or (last is not None and last < first):
        raise UsageError("pages count from 1, and a range runs upward")
    if first > document.page_count > 0:  # a file without pages answers with its gaps
        raise UsageError(f"{document.path} has no page {first}: it has {document.page_count}")


def _fitting_rows(document: Document, held: TableSlice, first: int, room: int) -> TableRows:
    """As many rows from `first` on as fit with their details, and at least one."""
    rows: list[list[str | None]] = []
    used = 0
    for row in islice(held.page.tables[held.table].rows, first - held.above, None):
        rows.append([cell and clip(cell, _CELL_CHARS) for cell in row])
        if (used := used + size_of(rows[-1])) > room:
            break
    while (size := size_of(part := _table_rows(document, held, first, rows))) > room and len(rows) > 1:
        rows = rows[: max(1, len(rows) * room // size)]
    return part


def _table_rows(document: Document, held: TableSlice, first: int, rows: list[list[str | None]]) -> TableRows:
    whole, page, index, above = held
    table, shown = page.tables[index], range(first - above, first - above + len(rows))
    blocks = [block for block in page.blocks if block.table == index]
    layers = {page.layer_of(block) for block in blocks}
    usual_layer: Layer = "hidden" if page.hidden else "body"
    place = [document.path, page_name(page, page, document.page_count), f"table {whole.number + 1}"]
    part = TableRows(
        page_number=page.number,
        index=whole.number + 1,
        label=", ".join(filter(None, place)),
        layer=layers.pop() if len(layers) == 1 else usual_layer,
        method=next((block.method for block in blocks if block.method), page.method),
        continues=table.continues,
        row_count=whole.row_count,
        first_row=first,
        rows=rows,
        merged=[
            msgspec.structs.asdict(merge) | {"row": merge.row + above} for merge in table.merged if merge.row in shown
        ],
    )
    if table.row_numbers:
        numbers = part["row_numbers"] = table.row_numbers[shown.start : shown.stop]
        part["column_letters"] = list(table.column_letters)
        part["hidden_columns"] = [table.column_letters[column] for column in table.hidden_columns]
        part["hidden_rows"] = [
            table.row_numbers[row]
            for block in blocks
            if block.layer == "hidden"
            for row in range(block.first_row, block.first_row + block.text.count("\n") + 1)
            if row in shown
        ]
        addresses = (f"{letter}{number}" for number in numbers for letter in table.column_letters)
        part["exact_values"] = {cell: table.exact_values[cell] for cell in addresses if cell in table.exact_values}
    return part
