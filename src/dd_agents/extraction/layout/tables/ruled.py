"""Tables drawn as a grid. The rules give most of the structure, and the text gives what they leave out."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.extraction.layout.lines import WordRun, find_lines
from dd_agents.extraction.layout.ruling import SNAP, Ruling, Stroke, covered
from dd_agents.extraction.layout.tables.aligned import read_whole
from dd_agents.extraction.layout.tables.channels import find_boundaries
from dd_agents.extraction.layout.tables.grid import Grid, GridCell, row_cells
from dd_agents.extraction.layout.tables.headings import has_values, head_cells
from dd_agents.extraction.layout.tables.merged_cells import CellSpreader
from dd_agents.extraction.layout.tables.pieces import cut_line, slice_run
from dd_agents.extraction.layout.tables.row_grouping import Extent, TableLine, column_extents, group_rows, place_lines
from dd_agents.extraction.layout.tables.stretches import CAPTION
from dd_agents.extraction.layout.tolerances import BLANK
from dd_agents.model import Box
from dd_agents.model.geometry import area

_NARROWEST_CELL = 4.5  # points: no text fits between closer rules
_FEWEST_RUNS = 3  # in a frame: fewer cannot show both rows and columns
_FEW_ROWS = 3  # so few may be only the head, body and foot of a frame


class _RuledFrame(NamedTuple):
    """Strokes that touch one another."""

    box: Box
    across: list[Stroke]
    down: list[Stroke]


def split_ruled(runs: list[WordRun], ruling: Ruling, widest_gap: float) -> tuple[list[WordRun], list[Grid]]:
    """The runs outside ruled tables, and those tables. A frame within another is read first."""
    frames = sorted(_frames(ruling), key=lambda frame: area(frame.box))
    if not frames:
        return runs, []
    downwards = sorted(runs, key=_middle)
    taken: set[int] = set()
    grids = []
    for frame in frames:
        left, top, right, bottom = frame.box
        level = downwards[bisect_right(downwards, top, key=_middle) : bisect_left(downwards, bottom, key=_middle)]
        inside = [run for run in level if 2 * left < run.x0 + run.x1 < 2 * right and id(run) not in taken]
        if len(inside) >= _FEWEST_RUNS and (grid := _read(frame, inside, ruling, widest_gap)):
            grids.append(grid)
            taken.update([id(run) for run in inside if grid.box[1] < _middle(run) <= grid.box[3]])
    return [run for run in runs if id(run) not in taken], grids


def _middle(run: WordRun) -> float:
    return (run.top + run.bottom) / 2


def _frames(ruling: Ruling) -> Iterator[_RuledFrame]:
    """The groups of strokes that touch, and that have a vertical one inside them."""
    if not ruling.down:
        return
    across = ruling.across
    parents = list(range(len(across)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    posts = []
    for post in ruling.down:
        near = range(bisect_left(across, (post.start - SNAP,)), bisect_right(across, (post.end + SNAP,)))
        touched = [index for index in near if across[index].start - SNAP <= post.at <= across[index].end + SNAP]
        for index in touched[1:]:
            parents[root(index)] = root(touched[0])
        if touched:
            posts.append((touched[0], post))
    groups: dict[int, tuple[list[Stroke], list[Stroke]]] = {}
    for index, post in posts:
        groups.setdefault(root(index), ([], []))[1].append(post)
    for index, stroke in enumerate(across):
        if group := groups.get(root(index)):
            group[0].append(stroke)
    for rails, down in groups.values():
        left, right = min(s.start for s in rails), max(s.end for s in rails)
        top, bottom = min(rails[0].at, *(s.start for s in down)), max(rails[-1].at, *(s.end for s in down))
        if any(left + _NARROWEST_CELL < post.at < right - _NARROWEST_CELL for post in down):
            yield _RuledFrame((left, top, right, bottom), rails, down)


def _levels(strokes: list[Stroke], low: float, high: float) -> dict[float, list[Stroke]]:
    """The strokes that lie within the frame, by position."""
    levels: dict[float, list[Stroke]] = {}
    last = low
    for stroke in strokes:
        if low + _NARROWEST_CELL < stroke.at < high - _NARROWEST_CELL:
            last = stroke.at if stroke.at - last > _NARROWEST_CELL else last
            levels.setdefault(last, []).append(stroke)
    return levels


def _posts_through(run: WordRun, down: list[Stroke]) -> list[float]:
    middle = _middle(run)
    crossing = down[bisect_left(down, (run.x0,)) : bisect_left(down, (run.x1,))]
    return [post.at for post in crossing if post.start < middle < post.end]


_INSIDE_WORD = 3  # points from a word's ends, as text may overrun its cell a little
# The struck runs that a table may have, where text overflows: a count, or a share of all.
_MOST_STRUCK, _STRUCK_SHARE = 2, 0.12


def _strikes_words(down: list[Stroke], runs: list[WordRun]) -> bool:
    """Whether the lines run through words, as those of a drawing or a stamp do and those of a table do not."""
    struck = sum(
        any(
            word.x0 + _INSIDE_WORD < x < word.x1 - _INSIDE_WORD for x in _posts_through(run, down) for word in run.words
        )
        for run in runs
    )
    return struck > max(_MOST_STRUCK, _STRUCK_SHARE * len(runs))


def _cut_at_posts(run: WordRun, down: list[Stroke]) -> list[WordRun]:
    if len(run.words) == 1 or run.words[0].turned:
        return [run]
    posts = _posts_through(run, down)
    if not posts:
        return [run]
    columns = [bisect_left(posts, (word.x0 + word.x1) / 2) for word in run.words]
    return slice_run(run, [index for index, (a, b) in enumerate(pairwise(columns), 1) if a != b])


_INSIDE_LINE = 2  # points under the top of a line's box, which may itself lie above its row's rule


def _read(frame: _RuledFrame, runs: list[WordRun], ruling: Ruling, widest_gap: float) -> Grid | None:
    """The table that the runs in a frame make, if they make one."""
    left, top, right, bottom = frame.box
    posts, rails = _levels(frame.down, left, right), _levels(frame.across, top, bottom)
    xs, ys = list(posts), list(rails)
    bands: list[list[WordRun]] = [[] for _ in range(len(ys) + 1)]
    for run in runs:
        bands[bisect_left(ys, _middle(run))].append(run)
    if sum(map(bool, bands)) < 2 or _strikes_words(frame.down, runs):
        return None
    band_lines = [find_lines(band, widest_gap) for band in bands]
    for lines in band_lines:
        for index, line in enumerate(lines):
            line.runs = [part for run in line.runs for part in _cut_at_posts(run, frame.down)]
            level = line.top + _INSIDE_LINE
            lines[index] = cut_line(line, [post.at for post in frame.down if post.start < level < post.end])
    all_lines = [line for lines in band_lines for line in lines]
    boundaries = find_boundaries(all_lines, xs)
    # Where most columns have no rule between them, the frame only shows where the table is.
    if len(boundaries) - len(xs) > max(1, len(xs)) and (grid := read_whole(all_lines, ruling)):
        return Grid(grid.cells, frame.box)

    placed = [place_lines(lines, boundaries) for lines in band_lines]
    cells, edges = _cells(placed, [top, *ys, bottom], boundaries, posts, ruling)
    cells = CellSpreader(posts, rails, [left, *boundaries, right], edges).spread(cells)
    cells, top, bottom = _without_captions(cells, edges, len(boundaries))
    if not _is_table(cells, len(edges) - 1, len(boundaries) + 1):
        return None
    return Grid(cells, (left, top, right, bottom))


_MOST_HEAD_BANDS = 3
_FULL_POST = 0.8  # the share of a band's height; a shorter post leaves room for a heading over several columns


def _cells(
    bands: list[list[TableLine]],
    ys: list[float],
    boundaries: list[float],
    posts: dict[float, list[Stroke]],
    ruling: Ruling,
) -> tuple[list[GridCell], list[float]]:
    """The cells of the bands that lie between `ys`, and the heights at which their rows meet."""
    extents = column_extents([line for lines in bands for line in lines], boundaries)
    first_values = next((index for index, lines in enumerate(bands) if any(map(has_values, lines))), 0)
    cells: list[GridCell] = []
    edges = ys[:1]
    for index, (lines, (top, foot)) in enumerate(zip(bands, pairwise(ys), strict=True)):
        first_row = len(edges) - 1
        is_head = index < min(first_values, _MOST_HEAD_BANDS) and len(lines) > 1 and len(lines[-1].pieces) > 2
        if is_head and any(covered(posts.get(x, ()), top, foot) < _FULL_POST for x in boundaries):
            head = head_cells(lines, extents, ruling)
            depth = max(cell.last_row for cell in head) + 1
            cells += [replace(cell, row=cell.row + first_row, last_row=cell.last_row + first_row) for cell in head]
            edges += [top + (foot - top) * level / depth for level in range(1, depth)]
        else:
            rows = _band_rows(lines, extents, ruling, len(bands))
            cells += [cell for row, group in enumerate(rows, first_row) for cell in row_cells(row, group)]
            edges += [(above[-1].bottom + below[0].top) / 2 for above, below in pairwise(rows)]
        edges.append(foot)
    return cells, edges


_TALL_BAND = 5  # lines: in a frame with few bands, so many may be rows without rules
_SURE_RECORDS = 3  # two may be one row whose cells wrap


def _band_rows(lines: list[TableLine], extents: list[Extent], ruling: Ruling, bands: int) -> list[list[TableLine]]:
    """The rows between two rules: one, unless the lines hold several records."""
    if len(lines) < 2:
        return [lines]
    valued = [line for line in lines if has_values(line)]
    stacked = Counter(column for line in valued for column in line.amounts)
    records = sum(line.label is not None or len(line.amounts) > 1 for line in valued)
    has_stacked_numbers = records > 1 and max(stacked.values()) > 1
    if records >= _SURE_RECORDS or (has_stacked_numbers and sum(bool(line.label) for line in lines) != 1):
        return group_rows(lines, extents, ruling)
    if bands <= _FEW_ROWS and len(lines) >= _TALL_BAND:
        rows = group_rows(lines, extents, ruling)
        if _count_records(rows) >= _SURE_RECORDS:
            return rows
    blanks = [i for i, (a, b) in enumerate(pairwise(lines), 1) if b.top - a.bottom > BLANK * b.size and b.label]
    groups = [lines[start:end] for start, end in pairwise([0, *blanks, len(lines)])]
    return groups if _count_records(groups) > 1 else [lines]


def _count_records(rows: list[list[TableLine]]) -> int:
    """How many of the rows start with a label and a value."""
    return sum(bool(row[0].label) and not row[0].is_label_only for row in rows)


def _without_captions(
    cells: list[GridCell], edges: list[float], last_column: int
) -> tuple[list[GridCell], float, float]:
    """The cells without a title or notes that are boxed in with the table, and their top and bottom."""
    cells = sorted(cells, key=lambda cell: cell.row)
    top, bottom = edges[0], edges[-1]
    while cells and _is_caption(cells[0], last_column):
        top = edges[cells.pop(0).last_row + 1]
    while cells and _is_caption(cells[-1], last_column):
        bottom = edges[cells.pop().row]
    return cells, top, bottom


_LONGEST_HEADING = 15  # words across the whole table: more are a title or a note


def _is_caption(cell: GridCell, last_column: int) -> bool:
    if cell.column > 0 or cell.last_column < last_column:
        return False
    return bool(CAPTION.match(cell.lines[0][0].text)) or sum(len(run.words) for run in cell.runs) > _LONGEST_HEADING


_FEWEST_LONE_HEADINGS = 3  # cells in the first row, where no other row has several, as on a blank form
_LINES_OF_A_PAGE = 35  # so tall a cell is a column of text
# The share of the rows and columns in use that must be filled. Numbers alone may be a chart's.
_WORDED_DENSITY = 0.2
_NUMERIC_DENSITY = 0.6
_DRAWN_DENSITY = 0.15  # the same for the whole grid as it is drawn


def _is_table(cells: list[GridCell], height: int, width: int) -> bool:
    """Whether the cells make a table. A chart has a grid too, and so has a page with a frame around its columns."""
    counts = Counter(cell.row for cell in cells)
    rows, columns = len(counts), len({cell.column for cell in cells})
    if rows < 2 or (sum(count > 1 for count in counts.values()) < 2 and counts[cells[0].row] < _FEWEST_LONE_HEADINGS):
        return False
    if rows <= _FEW_ROWS and max(len(cell.lines) for cell in cells) > _LINES_OF_A_PAGE:
        return False
    filled = sum((cell.last_row - cell.row + 1) * (cell.last_column - cell.column + 1) for cell in cells)
    has_words = any(not cell.is_amount for cell in cells)
    density = _WORDED_DENSITY if has_words else _NUMERIC_DENSITY
    return len(cells) > density * rows * columns and filled > _DRAWN_DENSITY * height * width
