"""Cells on a grid, and the table and text that they become."""

from collections.abc import Iterable

from msgspec import Struct

from dd_agents.extraction.layout.block_text import BlockWriter
from dd_agents.extraction.layout.hyphens import Hyphenation
from dd_agents.extraction.layout.lines import WordRun
from dd_agents.extraction.layout.tables.pieces import PREFIX, SUFFIX, is_amount
from dd_agents.extraction.layout.tables.row_grouping import TableLine
from dd_agents.model import Block, Box, Merge, Table, enclose
from dd_agents.model.direction import reads_leftwards
from dd_agents.model.geometry import rounded


class GridCell(Struct, gc=False):
    """A cell of a table: its first and last row and column, and its text line by line."""

    row: int
    last_row: int
    column: int
    last_column: int
    lines: list[list[WordRun]]

    @property
    def runs(self) -> list[WordRun]:
        return [run for line in self.lines for run in line]

    @property
    def is_amount(self) -> bool:
        return is_amount(self.lines[0][0])


class Grid(Struct, gc=False):
    """A table that has been found, and not yet written."""

    cells: list[GridCell]  # only those with text
    box: Box


def box_around(runs: Iterable[WordRun]) -> Box:
    return enclose([(run.x0, run.top, run.x1, run.bottom) for run in runs])


def row_cells(row: int, lines: list[TableLine]) -> list[GridCell]:
    """The cells of one row. Pieces that share a column make one."""
    pieces = sorted(
        [(first, index, run.x0, last, run) for index, line in enumerate(lines) for first, last, run in line.pieces],
        key=lambda piece: piece[:3],
    )
    cells: list[GridCell] = []
    for first, index, _, last, run in pieces:
        if cells and cells[-1].column < first <= cells[-1].last_column and (cells[-1].column == 0 or is_amount(run)):
            cells[-1].last_column = first - 1  # it only overhung its column
        if not cells or first > cells[-1].last_column:
            cells.append(GridCell(row, row, first, last, [[] for _ in lines]))
        cells[-1].last_column = max(cells[-1].last_column, last)
        cells[-1].lines[index].append(run)
    if len(lines) > 1:
        for cell in cells:
            cell.lines = [line for line in cell.lines if line]
    return cells


def compact(cells: list[GridCell]) -> tuple[int, int]:
    """Drops the rows and columns in which no cell starts, and returns how many are left of each."""
    rows = _renumbering({cell.row for cell in cells}, max(cell.last_row for cell in cells))
    columns = _renumbering({cell.column for cell in cells}, max(cell.last_column for cell in cells))
    for cell in cells:
        cell.row, cell.last_row = rows[cell.row], rows[cell.last_row]
        cell.column, cell.last_column = columns[cell.column], columns[cell.last_column]
    return rows[-1] + 1, columns[-1] + 1


def _renumbering(used: set[int], last: int) -> list[int]:
    numbers, count = [], -1
    for index in range(last + 1):
        if index in used:
            count += 1
        numbers.append(count)
    return numbers


def write_table(grid: Grid, hyphenation: Hyphenation) -> tuple[Table, list[Block]]:
    """The table, and its block followed by its deletions. Where the text reads leftwards, so do the columns."""
    height, width = compact(grid.cells)
    leftwards = reads_leftwards(word for cell in grid.cells for word in cell.lines[0][0].words)
    starts = {(cell.row, width - 1 - cell.last_column if leftwards else cell.column): cell for cell in grid.cells}
    writer = BlockWriter(hyphenation, "body", leftwards)
    table = Table([], box=rounded(*grid.box))
    for row in range(height):
        boxes: list[Box | None] = []
        for column in range(width):
            if row or column:
                writer.separate("\t" if column else "\n")
            cell = starts.get((row, column))
            boxes.append(rounded(*box_around(cell.runs)) if cell else None)
            if cell is None:
                continue
            _write_cell(writer, cell)
            if cell.last_row > cell.row or cell.last_column > cell.column:
                table.merged.append(Merge(row, column, cell.last_row - row + 1, cell.last_column - cell.column + 1))
        table.cell_boxes.append(boxes)
    blocks = writer.blocks()
    if blocks[0].layer == "body":
        blocks[0].kind, blocks[0].box = "table", table.box
        table.rows = [[text or None for text in line.split("\t")] for line in blocks[0].text.split("\n")]
    return table, blocks


def _write_cell(writer: BlockWriter, cell: GridCell) -> None:
    """Writes a cell's text. An amount is closed up with its signs, however far apart they are printed."""
    run = cell.lines[0][0]
    if len(run.words) == 1 or len(cell.lines) > 1 or len(cell.lines[0]) > 1 or not is_amount(run):
        for line in cell.lines:
            writer.write_line(line)
        return
    last = ""
    for word in run.words:
        is_sign = PREFIX.fullmatch(last) and not last.isalpha()
        writer.write_word(word, attached=bool(is_sign or (last and SUFFIX.fullmatch(word.text))))
        last = word.text
