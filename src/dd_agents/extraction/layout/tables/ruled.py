"""Tables drawn as a grid. The rules give most of the structure, and the text gives what they leave out."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dd_agents.extraction.layout.lines import Run, find_lines
from dd_agents.extraction.layout.rules import SNAP, Ruling, Stroke, covered
from dd_agents.extraction.layout.tables.aligned import read_whole
from dd_agents.extraction.layout.tables.channels import find_boundaries
from dd_agents.extraction.layout.tables.grid import Cell, Grid, row_cells
from dd_agents.extraction.layout.tables.heads import has_values, head_cells
from dd_agents.extraction.layout.tables.pieces import cut_line, slice_run
from dd_agents.extraction.layout.tables.rows import Extent, TableLine, column_extents, group_rows, place_lines
from dd_agents.extraction.layout.tables.stretches import CAPTION
from dd_agents.extraction.layout.tables.walls import Walls
from dd_agents.model import Box

_NARROWEST_CELL = 4.5  # points
_LINES_OF_A_PAGE = 35


class _Frame(NamedTuple):
    """Strokes that touch one another."""

    box: Box
    across: list[Stroke]
    down: list[Stroke]


def split_ruled(runs: list[Run], ruling: Ruling, widest_gap: float) -> tuple[list[Run], list[Grid]]:
    """The runs outside ruled tables, and those tables. A frame within another is read first."""
    frames = sorted(_frames(ruling), key=lambda frame: (frame.box[2] - frame.box[0]) * (frame.box[3] - frame.box[1]))
    if not frames:
        return runs, []
    downwards = sorted(runs, key=_middle)
    taken: set[int] = set()
    grids = []
    for frame in frames:
        left, top, right, bottom = frame.box
        level = downwards[bisect_right(downwards, top, key=_middle) : bisect_left(downwards, bottom, key=_middle)]
        inside = [run for run in level if 2 * left < run.x0 + run.x1 < 2 * right and id(run) not in taken]
        if len(inside) > 2 and (grid := _read(frame, inside, ruling, widest_gap)):
            grids.append(grid)
            taken.update([id(run) for run in inside if grid.box[1] < _middle(run) <= grid.box[3]])
    return [run for run in runs if id(run) not in taken], grids


def _middle(run: Run) -> float:
    return (run.top + run.bottom) / 2


def _frames(ruling: Ruling) -> Iterator[_Frame]:
    if not ruling.down:
        return
    across = ruling.across
    parents = list(range(len(across)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = index = parents[parents[index]]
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
            yield _Frame((left, top, right, bottom), rails, down)


def _levels(strokes: list[Stroke], low: float, high: float) -> dict[float, list[Stroke]]:
    """The strokes that lie within the frame, by position."""
    levels: dict[float, list[Stroke]] = {}
    last = low
    for stroke in strokes:
        if low + _NARROWEST_CELL < stroke.at < high - _NARROWEST_CELL:
            last = stroke.at if stroke.at - last > _NARROWEST_CELL else last
            levels.setdefault(last, []).append(stroke)
    return levels


def _posts_through(run: Run, down: list[Stroke]) -> list[float]:
    middle = _middle(run)
    crossing = down[bisect_left(down, (run.x0,)) : bisect_left(down, (run.x1,))]
    return [post.at for post in crossing if post.start < middle < post.end]


def _strikes_words(down: list[Stroke], runs: list[Run]) -> bool:
    """The lines of a drawing or a stamp run through words, as those of a table do not."""
    struck = sum(
        any(word.x0 + 3 < x < word.x1 - 3 for x in _posts_through(run, down) for word in run.words) for run in runs
    )
    return struck > max(2, 0.12 * len(runs))


def _cut_at_posts(run: Run, down: list[Stroke]) -> list[Run]:
    if len(run.words) == 1 or run.words[0].turned:
        return [run]
    posts = _posts_through(run, down)
    if not posts:
        return [run]
    columns = [bisect_left(posts, (word.x0 + word.x1) / 2) for word in run.words]
    return slice_run(run, [index for index, (a, b) in enumerate(pairwise(columns), 1) if a != b])


def _read(frame: _Frame, runs: list[Run], ruling: Ruling, widest_gap: float) -> Grid | None:
    left, top, right, bottom = frame.box
    posts, rails = _levels(frame.down, left, right), _levels(frame.across, top, bottom)
    xs, ys = list(posts), list(rails)
    bands: list[list[Run]] = [[] for _ in range(len(ys) + 1)]
    for run in runs:
        bands[bisect_left(ys, _middle(run))].append(run)
    if sum(map(bool, bands)) < 2 or _strikes_words(frame.down, runs):
        return None
    band_lines = [find_lines(band, widest_gap) for band in bands]
    for lines in band_lines:
        for index, line in enumerate(lines):
            line.runs = [part for run in line.runs for part in _cut_at_posts(run, frame.down)]
            lines[index] = cut_line(line, [post.at for post in frame.down if post.start < line.top + 2 < post.end])
    all_lines = [line for lines in band_lines for line in lines]
    boundaries = find_boundaries(all_lines, xs)
    # Where most columns have no rule between them, the frame only shows where the table is.
    if len(boundaries) - len(xs) > max(1, len(xs)) and (grid := read_whole(all_lines, ruling)):
        return Grid(grid.cells, frame.box)

    placed = [place_lines(lines, boundaries) for lines in band_lines]
    cells, edges = _cells(placed, [top, *ys, bottom], boundaries, posts, ruling)
    cells = Walls(posts, rails, [left, *boundaries, right], edges).spread(cells)
    cells, top, bottom = _without_captions(cells, edges, len(boundaries))
    if not _is_table(cells, len(edges) - 1, len(boundaries) + 1):
        return None
    return Grid(cells, (left, top, right, bottom))


def _cells(
    bands: list[list[TableLine]],
    ys: list[float],
    boundaries: list[float],
    posts: dict[float, list[Stroke]],
    ruling: Ruling,
) -> tuple[list[Cell], list[float]]:
    """The cells of the bands that lie between `ys`, and the heights at which their rows meet."""
    extents = column_extents([line for lines in bands for line in lines], boundaries)
    first_values = next((index for index, lines in enumerate(bands) if any(map(has_values, lines))), 0)
    cells: list[Cell] = []
    edges = ys[:1]
    for index, (lines, (top, foot)) in enumerate(zip(bands, pairwise(ys), strict=True)):
        first_row = len(edges) - 1
        is_head = index < min(first_values, 3) and len(lines) > 1 and len(lines[-1].pieces) > 2
        if is_head and any(covered(posts.get(x, ()), top, foot) < 0.8 for x in boundaries):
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


def _band_rows(lines: list[TableLine], extents: list[Extent], ruling: Ruling, bands: int) -> list[list[TableLine]]:
    """What lies between two rules is one row, unless it holds several records."""
    if len(lines) < 2:
        return [lines]
    valued = [line for line in lines if has_values(line)]
    stacked = Counter(column for line in valued for column in line.amounts)
    records = sum(line.label is not None or len(line.amounts) > 1 for line in valued)
    if (records > 1 and max(stacked.values()) > 1 and sum(bool(line.label) for line in lines) != 1) or records > 2:
        return group_rows(lines, extents, ruling)
    if bands <= 3 and len(lines) > 4:
        rows = group_rows(lines, extents, ruling)
        if sum(bool(row[0].label) and not row[0].is_label_only for row in rows) > 2:
            return rows
    blanks = [i for i, (a, b) in enumerate(pairwise(lines), 1) if b.top - a.bottom > 0.6 * b.size and b.label]
    groups = [lines[start:end] for start, end in pairwise([0, *blanks, len(lines)])]
    return groups if sum(bool(group[0].label) and not group[0].is_label_only for group in groups) > 1 else [lines]


def _without_captions(cells: list[Cell], edges: list[float], last_column: int) -> tuple[list[Cell], float, float]:
    """A title or notes are often boxed in with the table. Returns the cells left, and their top and bottom."""
    cells = sorted(cells, key=lambda cell: cell.row)
    top, bottom = edges[0], edges[-1]
    while cells and _is_caption(cells[0], last_column):
        top = edges[cells.pop(0).last_row + 1]
    while cells and _is_caption(cells[-1], last_column):
        bottom = edges[cells.pop().row]
    return cells, top, bottom


def _is_caption(cell: Cell, last_column: int) -> bool:
    if cell.column > 0 or cell.last_column < last_column:
        return False
    return bool(CAPTION.match(cell.lines[0][0].text)) or sum(len(run.words) for run in cell.runs) > 15


def _is_table(cells: list[Cell], height: int, width: int) -> bool:
    """A chart has a grid too, with a few numbers in it, and so has a page with a frame around its columns."""
    counts = Counter(cell.row for cell in cells)
    rows, columns = len(counts), len({cell.column for cell in cells})
    if rows < 2 or (sum(count > 1 for count in counts.values()) < 2 and counts[cells[0].row] < 3):
        return False
    if rows <= 3 and max(len(cell.lines) for cell in cells) > _LINES_OF_A_PAGE:
        return False
    filled = sum((cell.last_row - cell.row + 1) * (cell.last_column - cell.column + 1) for cell in cells)
    has_words = any(not cell.is_amount for cell in cells)
    return len(cells) > (0.2 if has_words else 0.6) * rows * columns and filled > 0.15 * height * width
