"""A page's blocks as the paragraphs and tables of the text pane, cut where marks begin and end."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from dd_agents.exports.labels import block_label
from dd_agents.model import Block, Box, Page, Table
from dd_agents.model.amounts import AMOUNT
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS
from dd_agents.review.marks import Mark

_PART_WEIGHT = 60_000  # characters; a sheet or a Word file can be one page of many megabytes
_CELL_WEIGHT = 8
_LONGEST_FIGURE = 40  # characters; a long rule of dashes would be slow to match
_NO_NOTE_MARKS = str.maketrans("", "", SUPERSCRIPT_DIGITS + "⁽⁾")


class Piece(NamedTuple):
    text: str
    kinds: str  # of the marks on it, as CSS classes


class Paragraph(NamedTuple):
    block: Block
    label: tuple[str, str] | None
    pieces: list[Piece]


class Cell(NamedTuple):
    pieces: list[Piece]
    rows: int
    columns: int
    style: str
    exact: str | None


class Row(NamedTuple):
    number: int | None  # in a sheet
    layer: str
    cells: list[Cell]


class Grid(NamedTuple):
    table: Table
    box: Box | None
    rows: list[Row]


class Reading(NamedTuple):
    items: list[Paragraph | Grid]
    part: int
    parts: int
    marked_parts: list[int]  # those with the quote or a hit


def read_page(page: Page, marks: list[Mark], part: int | None) -> Reading:
    """Without a `part`, the one that holds the first quote or hit."""
    parts = _parts(page.blocks)
    starts = [blocks.start for blocks in parts]
    marked = list(dict.fromkeys(bisect_right(starts, mark.block) for mark in marks if mark.kind != "doubt"))
    part = min(part or next(iter(marked), 1), len(parts))
    by_block: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_block[mark.block].append(mark)
    items: list[Paragraph | Grid] = []
    for table, group in groupby(parts[part - 1], lambda index: page.blocks[index].table):
        blocks = [(page.blocks[index], by_block[index]) for index in group]
        if table is None:
            items += [Paragraph(one, block_label(one), split(one.text, own)) for one, own in blocks]
        else:
            items.append(Grid(page.tables[table], blocks[0][0].box, list(_rows(page.tables[table], blocks))))
    return Reading(items, part, len(parts), sorted(marked))


def split(text: str, marks: list[Mark], start: int = 0, end: int | None = None) -> list[Piece]:
    end = len(text) if end is None else end
    touching = [mark for mark in marks if mark.start < end and start < mark.end]
    cuts = {start, end, *(min(max(edge, start), end) for mark in touching for edge in (mark.start, mark.end))}
    pieces = (
        (text[left:right], " ".join(sorted({mark.kind for mark in touching if mark.start <= left < mark.end})))
        for left, right in pairwise(sorted(cuts))
    )
    return [Piece("".join(one[0] for one in run), kinds) for kinds, run in groupby(pieces, lambda one: one[1])]


def _parts(blocks: list[Block]) -> list[range]:
    starts, weight = [0], 0
    for index, block in enumerate(blocks):
        own = len(block.text) + _CELL_WEIGHT * (block.text.count("\t") + block.text.count("\n") + 1)
        if weight and weight + own > _PART_WEIGHT:
            starts.append(index)
            weight = 0
        weight += own
    return [range(first, stop) for first, stop in pairwise([*starts, len(blocks)])]


def _rows(table: Table, blocks: list[tuple[Block, list[Mark]]]) -> Iterator[Row]:
    """From the blocks' text and not the table's, since marks are offsets into that."""
    last = blocks[-1][0]
    shown = range(blocks[0][0].first_row, last.first_row + last.text.count("\n") + 1)
    merges = {(merge.row, merge.column): merge for merge in table.merged if merge.row in shown}
    covered = {
        (row, column)
        for merge in merges.values()
        for row in range(merge.row, min(merge.row + merge.rows, shown.stop))
        for column in range(merge.column, merge.column + merge.columns)
    } - merges.keys()
    for block, marks in blocks:
        offset = 0
        for row, line in enumerate(block.text.split("\n"), block.first_row):
            number = table.row_numbers[row] if table.row_numbers else None
            in_row = [mark for mark in marks if mark.start <= offset + len(line) and offset < mark.end]
            cells = []
            for column, text in enumerate(line.split("\t")):
                if text or (row, column) not in covered:
                    merge = merges.get((row, column))
                    size = (min(merge.rows, shown.stop - row), merge.columns) if merge else (1, 1)
                    exact = table.exact_values.get(f"{table.column_letters[column]}{number}") if number else None
                    pieces = split(block.text, in_row, offset, offset + len(text)) if in_row else [Piece(text, "")]
                    cells.append(Cell(pieces, *size, _style(text, column in table.hidden_columns), exact))
                offset += len(text) + 1
            yield Row(number, block.layer, cells)


def _style(text: str, is_hidden: bool) -> str:
    """A cell's CSS classes."""
    is_figure = len(text) <= _LONGEST_FIGURE and AMOUNT.fullmatch(text.translate(_NO_NOTE_MARKS))
    return " ".join(name for name, applies in (("figure", is_figure), ("hidden", is_hidden)) if applies)
