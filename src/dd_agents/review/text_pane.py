"""A page's blocks as the paragraphs and tables of the text pane, cut where highlights begin and end."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from dd_agents.exports.captions import block_label
from dd_agents.model import Block, Box, Page, Table
from dd_agents.model.amounts import AMOUNT
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS
from dd_agents.review.highlights import Highlight

_PART_WEIGHT = 60_000  # characters; a sheet or a Word file can be one page of many megabytes
_CELL_WEIGHT = 8
_LONGEST_FIGURE = 40  # characters; a long rule of dashes would be slow to match
_NO_NOTE_MARKS = str.maketrans("", "", SUPERSCRIPT_DIGITS + "⁽⁾")


class Fragment(NamedTuple):
    text: str
    kinds: str  # of the highlights on it, as CSS classes


class PaneParagraph(NamedTuple):
    block: Block
    label: tuple[str, str] | None
    fragments: list[Fragment]


class PaneCell(NamedTuple):
    fragments: list[Fragment]
    rows: int
    columns: int
    style: str
    exact: str | None


class PaneRow(NamedTuple):
    number: int | None  # in a sheet
    layer: str
    cells: list[PaneCell]


class PaneTable(NamedTuple):
    table: Table
    box: Box | None
    rows: list[PaneRow]


class TextPane(NamedTuple):
    items: list[PaneParagraph | PaneTable]
    part: int
    parts: int
    highlighted_parts: list[int]  # those with the quote or a hit


def make_text_pane(page: Page, highlights: list[Highlight], part: int | None) -> TextPane:
    """Without a `part`, the one that holds the first quote or hit."""
    parts = _parts(page.blocks)
    starts = [blocks.start for blocks in parts]
    sought = (highlight for highlight in highlights if highlight.kind != "doubt")
    highlighted = list(dict.fromkeys(bisect_right(starts, highlight.block) for highlight in sought))
    part = min(part or next(iter(highlighted), 1), len(parts))
    return TextPane(pane_items(page, parts[part - 1], highlights), part, len(parts), sorted(highlighted))


def pane_items(page: Page, shown: range, highlights: list[Highlight]) -> list[PaneParagraph | PaneTable]:
    by_block: dict[int, list[Highlight]] = defaultdict(list)
    for highlight in highlights:
        by_block[highlight.block].append(highlight)
    items: list[PaneParagraph | PaneTable] = []
    for table, group in groupby(shown, lambda index: page.blocks[index].table):
        blocks = [(page.blocks[index], by_block[index]) for index in group]
        if table is None:
            items += [PaneParagraph(one, block_label(one), fragments_of(one.text, own)) for one, own in blocks]
        else:
            items.append(PaneTable(page.tables[table], blocks[0][0].box, list(_rows(page.tables[table], blocks))))
    return items


def fragments_of(text: str, highlights: list[Highlight], start: int = 0, end: int | None = None) -> list[Fragment]:
    end = len(text) if end is None else end
    touching = [highlight for highlight in highlights if highlight.start < end and start < highlight.end]
    edges = (edge for highlight in touching for edge in (highlight.start, highlight.end))
    cuts = sorted({start, end, *(edge for edge in edges if start < edge < end)})
    fragments: list[Fragment] = []
    for left, right in pairwise(cuts):
        kinds = " ".join(sorted({one.kind for one in touching if one.start <= left < one.end}))
        same_before = fragments.pop().text if fragments and fragments[-1].kinds == kinds else ""
        fragments.append(Fragment(same_before + text[left:right], kinds))
    return fragments


def _parts(blocks: list[Block]) -> list[range]:
    starts, weight = [0], 0
    for index, block in enumerate(blocks):
        own = len(block.text) + _CELL_WEIGHT * (block.text.count("\t") + block.text.count("\n") + 1)
        if weight and weight + own > _PART_WEIGHT:
            starts.append(index)
            weight = 0
        weight += own
    return [range(first, stop) for first, stop in pairwise([*starts, len(blocks)])]


def _rows(table: Table, blocks: list[tuple[Block, list[Highlight]]]) -> Iterator[PaneRow]:
    """From the blocks' text and not the table's, since highlights are offsets into that."""
    last = blocks[-1][0]
    shown = range(blocks[0][0].first_row, last.first_row + last.text.count("\n") + 1)
    merges = {(merge.row, merge.column): merge for merge in table.merged if merge.row in shown}
    covered = {
        (row, column)
        for merge in merges.values()
        for row in range(merge.row, min(merge.row + merge.rows, shown.stop))
        for column in range(merge.column, merge.column + merge.columns)
    } - merges.keys()
    for block, highlights in blocks:
        offset = 0
        for row, line in enumerate(block.text.split("\n"), block.first_row):
            number = table.row_numbers[row] if table.row_numbers else None
            in_row = [one for one in highlights if one.start <= offset + len(line) and offset < one.end]
            cells = []
            for column, text in enumerate(line.split("\t")):
                if text or (row, column) not in covered:
                    merge = merges.get((row, column))
                    size = (min(merge.rows, shown.stop - row), merge.columns) if merge else (1, 1)
                    exact = table.exact_values.get(f"{table.column_letters[column]}{number}") if number else None
                    fragments = (
                        fragments_of(block.text, in_row, offset, offset + len(text)) if in_row else [Fragment(text, "")]
                    )
                    cells.append(PaneCell(fragments, *size, _style(text, column in table.hidden_columns), exact))
                offset += len(text) + 1
            yield PaneRow(number, block.layer, cells)


def _style(text: str, is_hidden: bool) -> str:
    """A cell's CSS classes."""
    is_figure = len(text) <= _LONGEST_FIGURE and AMOUNT.fullmatch(text.translate(_NO_NOTE_MARKS))
    return " ".join(name for name, applies in (("figure", is_figure), ("hidden", is_hidden)) if applies)
