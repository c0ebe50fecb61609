"""Tables that go on over a page.

A page alone cannot show a column that is empty on it, nor tell two columns that are never both filled on one line, as
"Paid out" and "Paid in" are. So a later part without headings takes the columns of the part before it.
"""

import re
from bisect import bisect_right
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.extraction.layout.markers import ends_clause
from dd_agents.model import Block, Box, Change, Merge, Page, Span, Table, enclose
from dd_agents.model.amounts import AMOUNT, YEAR
from dd_agents.model.page import rows_text

_CONTINUED = re.compile(r"(?i)\b(?:continued|cont['’]?d|cont\.|fortsetzung|suite)(?!\w)")
_LONGEST_CONTINUED = 200  # characters: a table's title, and not a paragraph that has the word
_MOST_CAPTIONS, _LONGEST_CAPTION = 4, 80  # blocks and characters: an account's number, or "carried forward"


def link_tables(pages: list[Page]) -> None:
    """Sets `continues` on each table that carries on the last of the page before, and gives it that one's columns."""
    cells: list[list[_Cell]] = []  # by column, of the parts that are linked so far
    model = None
    for before, page in pairwise(pages):
        if not before.tables or page.number != before.number + 1:
            continue
        (ending, is_last), (opening, is_first) = _outer_table(before.blocks[::-1]), _outer_table(page.blocks)
        if ending is None or ending.table is None:
            continue
        last = before.tables[ending.table]
        if not (last.continues and last is model):
            cells = [[] for _ in last.rows[0]]
        for cell in _cells(last):
            if cell.columns == 1:
                cells[cell.column].append(cell)
        if opening is None or opening.table is None:
            model = _take_lone_row(page, cells) if is_last else None
            continue
        model = first = page.tables[opening.table]
        first.continues = is_last and is_first and _has_same_columns(last, first)
        if not first.continues and (places := _places(_cells(first), cells)):
            _spread(first, opening, places, len(cells))


def _outer_table(blocks: list[Block]) -> tuple[Block | None, bool]:
    """The table with which these blocks begin, past a few captions; and whether each of those says "continued"."""
    captions: list[Block] = []
    for block in blocks:
        if block.layer != "body":
            continue
        if block.table is not None:
            return block, not captions
        if len(block.text) > _LONGEST_CONTINUED or not _CONTINUED.search(block.text):
            captions.append(block)
            if len(captions) > _MOST_CAPTIONS or len(block.text) > _LONGEST_CAPTION or ends_clause(block.text):
                break
    return None, False


def _has_same_columns(first: Table, second: Table) -> bool:
    """Whether two tables have the same headings, or columns at the same places."""
    if len(first.rows[0]) != len(second.rows[0]):
        return False
    if first.rows[0] == second.rows[0]:
        return True
    if not (first.box and second.box and first.cell_boxes and second.cell_boxes):
        return False
    # Facing pages have different margins.
    shifts = (0.0, second.box[0] - first.box[0])
    columns = list(zip(_column_extents(first), _column_extents(second), strict=True))
    return any(all(a[0] + shift < b[1] and b[0] < a[1] + shift for a, b in columns) for shift in shifts)


def _column_extents(table: Table) -> list[tuple[float, float]]:
    columns = [[box for box in column if box] for column in zip(*table.cell_boxes, strict=True)]
    return [(min((b[0] for b in boxes), default=0), max((b[2] for b in boxes), default=0)) for boxes in columns]


class _Cell(NamedTuple):
    row: int
    column: int
    columns: int
    text: str
    box: Box

    @property
    def is_amount(self) -> bool:
        return AMOUNT.fullmatch(self.text) is not None and not re.fullmatch(YEAR, self.text)


def _cells(table: Table) -> list[_Cell]:
    spans = {(merge.row, merge.column): merge.columns for merge in table.merged}
    return [
        _Cell(row, column, spans.get((row, column), 1), text, box)
        for row, (texts, boxes) in enumerate(zip(table.rows, table.cell_boxes, strict=False))
        for column, (text, box) in enumerate(zip(texts, boxes, strict=True))
        if text and box
    ]


_Places = dict[tuple[int, int], int]  # the new column of each cell, by its row and column

_IN_LINE = 2.5  # points by which the edges of two cells of one column may differ
_IN_LINE_SHARE = 0.8  # of the cells: some labels are indented
_CELLS_COMPARED = 60  # at each end of a column, which are its headings and its latest rows


def _places(cells: list[_Cell], columns: list[list[_Cell]]) -> _Places | None:
    """Where in the earlier columns these cells stand, if they all do and have no headings of their own."""
    if len({cell.column for cell in cells}) < 2 or not all(columns):
        return None
    columns = [column[:_CELLS_COMPARED] + column[-_CELLS_COMPARED:] for column in columns]
    extents = [enclose(cell.box for cell in column) for column in columns]
    # Facing pages have different margins.
    for shift in (0.0, min(box[0] for box in extents) - min(cell.box[0] for cell in cells)):
        places, in_line = {}, 0
        for cell in cells:
            left, right = cell.box[0] + shift, cell.box[2] + shift
            under = [index for index, box in enumerate(extents) if box[0] < right and left < box[2]]
            lined_up = [index for index in under if any(_lines_up(left, right, c.box) for c in columns[index])]
            in_line += bool(lined_up)
            if fitting := lined_up or under:
                places[cell.row, cell.column] = fitting[0]
        if len(places) == len(cells) and in_line >= _IN_LINE_SHARE * len(cells):
            keep_order = all(a[0] != b[0] or places[a] < places[b] for a, b in pairwise(places))
            is_headed = any(_is_heading(cell, columns[places[cell.row, cell.column]]) for cell in cells if not cell.row)
            return places if keep_order and not is_headed else None
    return None


def _lines_up(left: float, right: float, box: Box) -> bool:
    return min(abs(left - box[0]), abs(right - box[2]), abs(left + right - box[0] - box[2]) / 2) < _IN_LINE


def _is_heading(cell: _Cell, column: list[_Cell]) -> bool:
    """Whether a cell is no entry of this column: a word or a year among amounts, or the column's own heading."""
    if 2 * sum(other.is_amount for other in column) > len(column):
        return not cell.is_amount
    return cell.text == column[0].text and column[0].row == 0 and cell.text != column[-1].text


def _spread(table: Table, block: Block, places: _Places, width: int) -> None:
    """Moves a table's cells to their places in a grid of this width, and its block's text with them."""
    rows: list[list[str | None]] = [[None] * width for _ in table.rows]
    boxes: list[list[Box | None]] = [[None] * width for _ in table.rows]
    for (row, old), new in places.items():
        rows[row][new], boxes[row][new] = table.rows[row][old], table.cell_boxes[row][old]
    old_starts, new_starts = _starts(table.rows), _starts(rows)

    def moved(offset: int) -> int:
        index = bisect_right(old_starts, offset) - 1
        return offset + new_starts[index] - old_starts[index] if index >= 0 else offset

    marks: list[Span | Change] = [*block.spans, *block.changes]
    for mark in marks:
        mark.start, mark.end = moved(mark.start), moved(mark.end)
    tall = [merge for merge in table.merged if merge.rows > 1 and (merge.row, merge.column) in places]
    table.merged = [Merge(merge.row, places[merge.row, merge.column], merge.rows, 1) for merge in tall]
    table.rows, table.cell_boxes, table.continues = rows, boxes, True
    block.text = rows_text(rows)


def _starts(rows: list[list[str | None]]) -> list[int]:
    """Where each filled cell starts in the table's text."""
    starts, offset = [], 0
    for text in (text for row in rows for text in row):
        if text:
            starts.append(offset)
        offset += len(text or "") + 1
    return starts


def _take_lone_row(page: Page, columns: list[list[_Cell]]) -> Table | None:
    """Makes a table of the line that opens a page, if it is the last row of the table before."""
    body = [block for block in page.blocks if block.layer == "body" and block.box]
    if not body or not (first := body[0].spans):
        return None
    middle = (first[0].box[1] + first[0].box[3]) / 2
    line = list(takewhile(lambda block: all(span.box[1] < middle < span.box[3] for span in block.spans), body))
    spans = [(block, span) for block in line for span in block.spans]
    cells = [
        _Cell(0, index, 1, block.text[span.start : span.end], span.box) for index, (block, span) in enumerate(spans)
    ]
    is_plain = not any(block.changes or block.table is not None for block in line)
    if not (is_plain and any(cell.is_amount for cell in cells) and (places := _places(cells, columns))):
        return None
    table = Table([[cell.text for cell in cells]], box=enclose(cell.box for cell in cells))
    table.cell_boxes = [[cell.box for cell in cells]]
    row = Block(rows_text(table.rows), "table", box=table.box, method=line[0].method, table=0)
    row.spans = [
        replace(span, start=start, end=start + span.end - span.start)
        for (_, span), start in zip(spans, _starts(table.rows), strict=True)
    ]
    _spread(table, row, places, len(columns))
    for block in page.blocks:
        if block.table is not None:
            block.table += 1
    page.tables.insert(0, table)
    taken = set(map(id, line))
    page.blocks = [
        row if block is line[0] else block for block in page.blocks if block is line[0] or id(block) not in taken
    ]
    return table
