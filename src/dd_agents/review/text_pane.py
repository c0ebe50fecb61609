"""A page's blocks as the paragraphs and tables of the text pane, cut where highlights and tracked changes are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.exports.captions import block_label
from dd_agents.model import Block, Box, Change, Page, Table
from dd_agents.model.amounts import AMOUNT
from dd_agents.model.pieces import PartOfSheet, block_number
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS
from dd_agents.review.highlights import LEADING, SOUGHT, Highlight
from dd_agents.review.sheets import Grid, GridPlace, column_headings

_PART_WEIGHT = 60_000  # characters; a sheet or a Word file can be one page of many megabytes
_CELL_WEIGHT = 8
_LONGEST_FIGURE = 40  # characters; a long rule of dashes would be slow to match
_NO_NOTE_MARKS = str.maketrans("", "", SUPERSCRIPT_DIGITS + "⁽⁾")


class Fragment(NamedTuple):
    text: str
    kinds: str = ""  # of the highlights on it, as CSS classes
    box: Box | None = None  # of a doubtful word
    leads: Highlight | None = None  # where it is a link
    change: Change | None = None  # the tracked change that it is part of


class PaneParagraph(NamedTuple):
    number: int  # of the block
    block: Block
    label: tuple[str, str] | None
    fragments: list[Fragment]


class PaneCell(NamedTuple):
    fragments: list[Fragment]
    start: int  # in its block's text
    rows: int
    columns: int
    style: str
    exact: str | None
    box: Box | None
    notes: Sequence[PaneParagraph]


class PaneRow(NamedTuple):
    number: int | None  # in a sheet
    block: int
    layer: str
    cells: list[PaneCell]


class PaneTable(NamedTuple):
    table: Table
    box: Box | None
    headings: list[str]  # of a sheet's columns
    rows: list[PaneRow]


class TextPane(NamedTuple):
    items: list[PaneParagraph | PaneTable]
    blocks: range  # those of this part
    part: int
    parts: int
    highlighted_parts: list[int]  # those with the quote or a hit
    commented_cells: list[str]  # in all parts


def make_text_pane(
    page: Page,
    highlights: list[Highlight],
    part: int | None,
    links_in: Callable[[int], list[Highlight]] = lambda block: [],
) -> TextPane:
    """Without a `part`, the one that holds the first highlight that was asked for."""
    notes = Grid(page).notes()
    parts = [range(len(page.blocks))] if isinstance(page, PartOfSheet) else _parts(page.blocks, notes)
    part_of = {index: number for number, blocks in enumerate(parts, 1) for index in blocks}
    part_of |= {index: part_of[place.block] for index, place in notes.items()}
    highlighted = list(dict.fromkeys(part_of[one.block] for one in highlights if one.kind in SOUGHT))
    part = min(part or next(iter(highlighted), 1), len(parts))
    layout = _Layout(page, highlights, notes, links_in)
    commented = [page.blocks[index].place or "" for index in notes if page.blocks[index].layer == "comment"]
    items = list(layout.items([index for index in parts[part - 1] if index not in notes]))
    return TextPane(items, parts[part - 1], part, len(parts), sorted(highlighted), list(dict.fromkeys(commented)))


def fragments_of(
    text: str, highlights: Sequence[Highlight], changes: Sequence[Change] = (), start: int = 0, end: int | None = None
) -> list[Fragment]:
    """A deletion is a fragment too, though its words are no part of the text."""
    end = len(text) if end is None else end
    touching = [one for one in highlights if one.start < end and start < one.end]
    changes = [one for one in changes if one.start <= end and start <= one.end]
    if not (touching or changes):
        return [Fragment(text[start:end])]
    edges = {edge for one in touching for edge in (one.start, one.end)}
    edges |= {edge for one in changes for edge in (one.start, one.end)}
    fragments: list[Fragment] = []
    for left, right in pairwise([*sorted({start, end, *(edge for edge in edges if start < edge < end)}), end]):
        fragments += [Fragment(one.text, change=one) for one in changes if one.text and one.start == left]
        over = [one for one in touching if one.start <= left < one.end]
        look = (
            " ".join(sorted({one.kind for one in over if one.kind not in LEADING})),
            next((one.box for one in over if one.box), None),
            next((one for one in over if one.kind in LEADING), None),
            next((one for one in changes if one.start <= left < one.end), None),
        )
        if left < right:
            same_before = fragments.pop().text if fragments and fragments[-1][1:] == look else ""
            fragments.append(Fragment(same_before + text[left:right], *look))
    return fragments


class _Layout:
    def __init__(
        self,
        page: Page,
        highlights: list[Highlight],
        notes: dict[int, GridPlace],
        links_in: Callable[[int], list[Highlight]],
    ) -> None:
        self._page, self._links_in = page, links_in
        self._highlights: dict[int, list[Highlight]] = defaultdict(list)
        for highlight in highlights:
            self._highlights[highlight.block].append(highlight)
        self._repeats = _shown_in_place(page.blocks) - self._highlights.keys()
        self._notes: dict[tuple[int, int], list[tuple[int | None, int]]] = defaultdict(list)
        for index, (block, row, column, _) in notes.items():
            if index not in self._repeats:
                self._notes[block, row].append((column, index))

    def items(self, indexes: list[int]) -> Iterator[PaneParagraph | PaneTable]:
        blocks = self._page.blocks
        for number, group in groupby((one for one in indexes if one not in self._repeats), lambda i: blocks[i].table):
            if number is None:
                yield from map(self._paragraph, group)
            else:
                table, own = self._page.tables[number], list(group)
                yield PaneTable(table, blocks[own[0]].box, column_headings(table), list(self._rows(table, own)))

    def _marks(self, index: int) -> list[Highlight]:
        return [*self._highlights[index], *self._links_in(index)]

    def _paragraph(self, index: int, is_in_cell: bool = False) -> PaneParagraph:
        block = self._page.blocks[index]
        # A label need not quote the cell that it stands in.
        label = block_label(replace(block, anchor=None, date=(block.date or "")[:10]) if is_in_cell else block)
        fragments = fragments_of(block.text, self._marks(index), block.changes)
        return PaneParagraph(block_number(self._page, index), block, label, fragments)

    def _rows(self, table: Table, indexes: list[int]) -> Iterator[PaneRow]:
        """From the blocks' text and not the table's, since highlights are offsets into that."""
        first, last = self._page.blocks[indexes[0]], self._page.blocks[indexes[-1]]
        sizes = _cell_sizes(table, range(first.first_row, last.first_row + last.text.count("\n") + 1))
        for index in indexes:
            block, marks, offset = self._page.blocks[index], self._marks(index), 0
            for row, line in enumerate(block.text.split("\n"), block.first_row):
                number, end = table.row_numbers[row] if table.row_numbers else None, offset + len(line)
                in_row = [one for one in marks if one.start <= end and offset < one.end]
                changes = [one for one in block.changes if one.start <= end and offset <= one.end]
                cells, notes = {}, self._notes.get((index, row), [])
                for column, text in enumerate(line.split("\t")):
                    if size := sizes.get((row, column), (1, 1)) or (text and (1, 1)):
                        cells[column] = PaneCell(
                            fragments_of(block.text, in_row, changes, offset, offset + len(text)),
                            offset,
                            *size,
                            _style(text, column in table.hidden_columns),
                            table.exact_values.get(f"{table.column_letters[column]}{number}") if number else None,
                            table.cell_boxes[row][column] if table.cell_boxes else None,
                            (),
                        )
                    offset += len(text) + 1
                for place, note in notes:
                    column = place if place is not None and place in cells else max(cells, default=0)
                    cell = cells.get(column) or PaneCell([], end, 1, 1, "", None, None, ())
                    cells[column] = cell._replace(notes=[*cell.notes, self._paragraph(note, is_in_cell=True)])
                yield PaneRow(number, block_number(self._page, index), block.layer, list(cells.values()))


def _parts(blocks: list[Block], notes: dict[int, GridPlace]) -> list[range]:
    starts, weight = [0], 0
    for index, block in enumerate(blocks):
        if index not in notes:
            own = len(block.text) + _CELL_WEIGHT * (block.text.count("\t") + block.text.count("\n") + 1)
            if weight and weight + own > _PART_WEIGHT:
                starts.append(index)
                weight = 0
            weight += own
    return [range(first, stop) for first, stop in pairwise([*starts, len(blocks)])]


def _shown_in_place(blocks: list[Block]) -> set[int]:
    """The deleted blocks that only repeat a deletion which the text before them shows where it stood."""
    pending: Counter[str] = Counter()
    repeats = set()
    for index, block in enumerate(blocks):
        if block.changes:
            pending.update("".join(change.text.split()) for change in block.changes if change.text)
        elif block.layer == "deleted" and pending[words := "".join(block.text.split())]:
            pending[words] -= 1
            repeats.add(index)
    return repeats


def _cell_sizes(table: Table, shown: range) -> dict[tuple[int, int], tuple[int, int] | None]:
    """The rows and columns of each merged cell, and None for the cells that it covers."""
    sizes: dict[tuple[int, int], tuple[int, int] | None] = {}
    for merge in (merge for merge in table.merged if merge.row in shown):
        rows = range(merge.row, min(merge.row + merge.rows, shown.stop))
        sizes |= {(row, merge.column + step): None for row in rows for step in range(merge.columns)}
        sizes[merge.row, merge.column] = len(rows), merge.columns
    return sizes


def _style(text: str, is_hidden: bool) -> str:
    """A cell's CSS classes."""
    is_figure = len(text) <= _LONGEST_FIGURE and AMOUNT.fullmatch(text.translate(_NO_NOTE_MARKS))
    return " ".join(name for name, applies in (("figure", is_figure), ("hidden", is_hidden)) if applies)
