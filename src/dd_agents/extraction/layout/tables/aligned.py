"""Tables without a grid of rules, found by the gaps that their lines share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dd_agents.extraction.layout.lines import Line, Run, join_runs, make_line
from dd_agents.extraction.layout.markers import DIVISION, MARKER, ends_clause
from dd_agents.extraction.layout.rules import Ruling
from dd_agents.extraction.layout.tables.channels import find_boundaries
from dd_agents.extraction.layout.tables.grid import Cell, Grid, box_of, row_cells
from dd_agents.extraction.layout.tables.heads import Extent, count_head_lines, has_values, head_cells
from dd_agents.extraction.layout.tables.pieces import cut_line, has_leader, is_amount, is_year
from dd_agents.extraction.layout.tables.rows import TableLine, group_rows, place_lines

CAPTION = re.compile(
    r"(?i:table|tabelle|tableau|tabla|tabella|exhibit|figure|chart)\s+[A-Z]{0,3}[-.]?[0-9IVX]|(?i:sources?|notes?):"
)
_SIGNING = re.compile(r"(?i)(?:by|name|title|its|date|signature|signed|attn|attention|witness)\s?:|/s/|_{4}|by$")
_CLAUSE_NUMBER = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})*\.?")
_WIDEST_SPACE = 2.6  # line heights between two lines of a table

Gap = tuple[float, float]


def split_tables(lines: list[Line], ruling: Ruling) -> Iterator[list[Line] | Grid]:
    """The region's tables, and the lines before, between and after them."""
    cut = {index: cut_line(line) for index, line in enumerate(lines) if _may_be_row(line)}
    done = 0
    if len(cut) > 1:
        lines_cut = [cut.get(index) or _as_one(line) for index, line in enumerate(lines)]
        for start, end in _stretches(lines_cut):
            if start >= done and (found := _read(lines_cut, done, start, end, ruling)):
                grid, start, end = found
                if start > done:
                    yield lines[done:start]
                yield grid
                done = end
    if done < len(lines):
        yield lines[done:]


def _may_be_row(line: Line) -> bool:
    runs = line.runs
    if len(runs) == 1:
        return has_leader(line)
    is_item = len(runs) == 2 and len(runs[0].words) == 1 and MARKER.fullmatch(runs[0].words[0].text)
    return not is_item or is_amount(runs[1])


def _as_one(line: Line) -> Line:
    return line if len(line.runs) == 1 else make_line([join_runs(*line.runs)])


def _gaps(line: Line) -> list[Gap]:
    return [(left.x1, right.x0) for left, right in pairwise(line.runs)]


def _stretches(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Each starts and ends with a line of several pieces."""
    rows = [index for index, line in enumerate(lines) if len(line.runs) > 1]
    start = rows[0] if rows else 0
    for above, below in pairwise([*rows, None]):
        if above is not None and (below is None or not _are_linked(lines, start, above, below)):
            if above > start:
                yield start, above + 1
            start = below or 0


def _are_linked(lines: list[Line], start: int, above: int, below: int) -> bool:
    upper, lower, between = lines[above], lines[below], lines[above + 1 : below]
    size = max(upper.size, lower.size)
    spaces = [b.top - a.bottom for a, b in pairwise(lines[above : below + 1])]
    if max(spaces) > _WIDEST_SPACE * size or CAPTION.match(lower.runs[0].text):
        return False
    left = min([line.x0 for line in lines[max(start, above - 6) : below + 1] if len(line.runs) > 1])
    # A heading has nothing over the labels, which is as good as a gap.
    openings = [[(left, line.x0), *_gaps(line)] for line in (upper, lower)]
    shared = [(max(a, c), min(b, d)) for a, b in openings[0] for c, d in openings[1] if min(b, d) - max(a, c) > 1]
    if not shared:
        return False
    if max(spaces) > 0.9 * size and _starts_anew(lines[start : above + 1], lower):
        return False
    labels = 0
    for line, space in zip(between, spaces, strict=False):
        run = line.runs[0]
        if CAPTION.match(run.text):
            return False
        if line.x0 > shared[0][0] + 1 and line.x0 > left + 2 * size:
            continue
        labels += 1
        crossed = sum(line.x1 > right for _, right in shared)
        if labels > 6 or (crossed and len(run.words) > 7 and (crossed == len(shared) or _is_sentence(run, space))):
            return False
    return True


def _is_sentence(run: Run, space_above: float) -> bool:
    return space_above > 0.4 * run.size and (ends_clause(run.words[-1].text) or len(run.words) > 14)


def _starts_anew(earlier: list[Line], line: Line) -> bool:
    """Whether, after rows of numbers, here is the heading of another table."""
    if any(is_amount(run) and not is_year(run) for run in line.runs[1:]):
        return False
    return sum(is_amount(run) and not is_year(run) for run in earlier[-1].runs[1:]) >= max(1, len(earlier[-1].runs) / 2)


def _read(lines: list[Line], floor: int, start: int, end: int, ruling: Ruling) -> tuple[Grid, int, int] | None:
    """The table in a stretch, and the stretch with the headings above it and the last of its wrapped cells."""
    boundaries = find_boundaries(lines[start:end])
    if not boundaries:
        return None
    placed = place_lines(lines[start:end], boundaries)
    extents = _extents(placed, boundaries)
    while start > floor and _is_heading(lines[start - 1], lines[start], extents, ruling):
        start -= 1
        placed[:0] = place_lines([lines[start]], boundaries)
    while end < len(lines) and _is_tail(lines[end], lines[end - 1], extents, ruling):
        placed += place_lines([cut_line(lines[end])], boundaries)
        end += 1
    head = count_head_lines(placed, ruling, extents[0][0], extents[-1][1])
    cells = head_cells(placed[:head], extents, ruling)
    first_row = max([cell.last_row + 1 for cell in cells], default=0)
    rows = group_rows(placed[head:], ruling)
    body = [cell for row, group in enumerate(rows, first_row) for cell in row_cells(row, group)]
    if not _is_table(cells, body, placed[head:], len(extents)):
        return None
    return Grid(cells + body, box_of(piece.run for line in placed for piece in line.pieces)), start, end


def _extents(lines: list[TableLine], boundaries: Sequence[float]) -> list[Extent]:
    columns: list[list[Run]] = [[] for _ in range(len(boundaries) + 1)]
    for line in lines:
        for first, last, run in line.pieces:
            if first == last:
                columns[first].append(run)
    edges = [boundaries[0], *boundaries, boundaries[-1]]
    return [
        (min([run.x0 for run in runs]), max([run.x1 for run in runs])) if runs else (edges[index], edges[index + 1])
        for index, runs in enumerate(columns)
    ]


def _is_heading(line: Line, below: Line, extents: list[Extent], ruling: Ruling) -> bool:
    size, space = below.size, below.top - line.bottom
    if len(line.runs) > 1 or space > 1.3 * size or line.size > 1.3 * size or CAPTION.match(line.runs[0].text):
        return False
    if line.x1 > extents[-1][1] + 2 * size or len(line.words) > 12:
        return False
    is_cut_off = any(
        stroke.start < extents[0][0] + size and stroke.end > extents[-1][0]
        for stroke in ruling.between(line.bottom - 0.3 * size, below.top + 0.4 * size)
    )
    if line.x0 > max(extents[0][1], extents[1][0] - 3 * size):
        off_centre = abs(line.x0 + line.x1 - extents[0][0] - extents[-1][1]) / 2
        return off_centre > 0.5 * size or (not is_cut_off and line.x0 > extents[1][0])
    under_rule = any(
        stroke.start < line.x0 + 1 and stroke.end > extents[-1][0]
        for stroke in ruling.between(line.top - 1.5 * size, line.top + 0.3 * size)
    )
    return under_rule and not is_cut_off and line.x1 < extents[1][0] and space < 0.5 * size


def _is_tail(line: Line, above: Line, extents: list[Extent], ruling: Ruling) -> bool:
    size = above.size
    if len(line.runs) > 1 or line.top - above.bottom > 0.45 * size or abs(line.size - size) > 0.2 * size:
        return False
    if any(s.start < line.x0 + 2 < s.end for s in ruling.between(above.bottom - 0.3 * size, line.top + 0.4 * size)):
        return False
    if line.x0 > extents[0][1]:
        return True
    first = line.runs[0].words[0].text
    is_indented = line.x0 > above.x0 + 0.3 * size
    return line.x1 < extents[1][0] and line.x0 > above.x0 - 1 and (first[0].islower() or is_indented)


def _is_table(head: list[Cell], body: list[Cell], lines: list[TableLine], width: int) -> bool:
    counts = Counter(cell.row for cell in body)
    full_rows = sum(count > 1 for count in counts.values())
    values = [cell for cell in body if cell.column]
    if not full_rows or not _are_aligned(body):
        return False
    if sum(cell.is_amount for cell in values) > 0.5 * len(values):
        is_dense = len(body) > 0.3 * len(counts) * width
        return is_dense and (full_rows >= 2 or (len(head) > 1 and any(map(has_values, lines))))
    if full_rows + bool(head) < 3 or len(body) < 0.45 * len(counts) * width:
        return False
    if sum(bool(_SIGNING.match(line[0].text)) for cell in head + body for line in cell.lines) > 0.2 * len(body):
        return False
    labels = [cell.lines[0][0].text for cell in body if cell.column == 0 and counts[cell.row] > 1]
    numbered = sum(
        bool(MARKER.fullmatch(t) or _CLAUSE_NUMBER.fullmatch(t) or DIVISION.fullmatch(t.rstrip("."))) for t in labels
    )
    if numbered > 0.5 * len(labels) and not head and sum(count > 2 for count in counts.values()) < 0.6 * full_rows:
        return False
    return width > 2 or not _is_given_by_column(body)


def _are_aligned(cells: list[Cell]) -> bool:
    """The stretched spaces of justified text and the labels of a chart leave gaps too, but do not line up."""
    columns: dict[int, list[Run]] = {}
    for cell in cells:
        if cell.column and cell.column == cell.last_column:
            columns.setdefault(cell.column, []).append(cell.lines[0][0])
    aligned = total = 0
    for runs in columns.values():
        for run, below in pairwise(runs):
            offsets = (run.x0 - below.x0, run.x1 - below.x1, (run.x0 + run.x1 - below.x0 - below.x1) / 2)
            aligned += min(map(abs, offsets)) < (0.7 if is_amount(run) else 0.3) * run.size
            total += 1
    return aligned >= 0.6 * total


def _is_given_by_column(cells: list[Cell]) -> bool:
    """Whether the file gives the whole of one side first, as it does two addresses or two lists side by side."""
    left = [cell.lines[0][0] for cell in cells if cell.column == 0]
    right = [cell.lines[0][0] for cell in cells if cell.column]
    is_native = left and left[0].words[0].confidence is None
    return bool(is_native) and max(run.order for run in left) < min(run.order for run in right)
