"""Tables without a grid of rules, read from the way in which their text lines up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dd_agents.extraction.layout.lines import Line, WordRun, find_lines
from dd_agents.extraction.layout.markers import is_clause_number, is_unfinished
from dd_agents.extraction.layout.ruling import Ruling
from dd_agents.extraction.layout.tables.channels import find_boundaries
from dd_agents.extraction.layout.tables.grid import Grid, GridCell, box_around, row_cells
from dd_agents.extraction.layout.tables.headings import count_head_lines, has_values, head_cells
from dd_agents.extraction.layout.tables.pieces import cut_line, is_amount
from dd_agents.extraction.layout.tables.row_grouping import Extent, TableLine, column_extents, group_rows, place_lines
from dd_agents.extraction.layout.tables.side_by_side import find_divide
from dd_agents.extraction.layout.tables.stretches import CAPTION, as_pieces, find_stretches, lines_up
from dd_agents.extraction.layout.tolerances import HAIR, RULE_IN_LOWER, RULE_IN_UPPER

_SIGNING = re.compile(
    r"(?i)(?:by|its|signed|witness|per|attn|attention)\s?:|/s/|by$|(?:authori[sz]ed )?signat(?:ure|ory)\b"
)
_SIGNER = re.compile(r"(?i)(?:(?:print(?:ed)? )?name|title|dated?)\s?(?::|$)|_{4}")


def split_tables(lines: list[Line], ruling: Ruling) -> Iterator[list[Line] | Grid]:
    """The region's tables, and the lines before, between and after them."""
    pieces = as_pieces(lines)
    done = 0
    for start, end in find_stretches(pieces):
        if start < done:
            continue
        parts: Sequence[list[Line] | Grid] = ()
        if _is_signature_block(pieces[start:end]):
            parts = _by_party(lines[start:end])
        elif found := _read(pieces, done, start, end, ruling):
            grid, start, end = found
            parts = _as_several(grid, lines[start:end], ruling) or [grid]
        if parts:
            if start > done:
                yield lines[done:start]
            yield from parts
            done = end
    if done < len(lines):
        yield lines[done:]


def _as_several(grid: Grid, lines: list[Line], ruling: Ruling) -> list[list[Line] | Grid]:
    """The parts of each side in turn, if the grid is really tables side by side."""
    if (x := find_divide(grid)) is None:
        return []
    sides = [list(split_tables(side, ruling)) for side in _divided([cut_line(line) for line in lines], x)]
    are_tables = len(sides) == 2 and all(any(isinstance(part, Grid) for part in side) for side in sides)
    return [part for side in sides for part in side] if are_tables else []


def _divided(lines: list[Line], x: float) -> list[list[Line]]:
    """The lines to the left of `x` and those to the right, if there are any."""
    runs = [run for line in lines for run in line.runs]
    sides = [find_lines(run for run in runs if (run.x0 >= x) == is_right) for is_right in (False, True)]
    return [side for side in sides if side]


def read_whole(lines: list[Line], ruling: Ruling) -> Grid | None:
    """The table that these lines, already cut into pieces, make all together."""
    found = _read(lines, 0, 0, len(lines), ruling)
    return found[0] if found else None


_LONGEST_SIGNING = 8  # words in a piece such as "By:" and a name
_SIGNING_SHARE = 0.15  # of the short pieces: few, since the rest are names and titles


def _is_signature_block(lines: list[Line]) -> bool:
    """Whether the lines are where parties sign, which lines up like a table and is none."""
    texts = [run.text for line in lines for run in line.runs if len(run.words) <= _LONGEST_SIGNING]
    signing = sum(_SIGNING.match(text) is not None for text in texts)
    if not signing:
        return False
    signers = sum(_SIGNER.match(text) is not None for text in texts)
    return signing + signers >= max(2, _SIGNING_SHARE * len(texts))


# In line heights.
_NARROWEST_PARTY = 12  # the room that the first party's signature needs
_PARTY_OUTDENT = 2  # by which a party's name may start left of its "By:"


def _by_party(lines: list[Line]) -> list[list[Line]]:
    """Where two parties sign side by side, the lines of each."""
    starts = [
        [run.x0 for run in line.runs if _SIGNING.match(run.text) or (_SIGNER.match(run.text) and run.text[0] != "_")]
        for line in lines
    ]
    seconds = [
        xs[-1] for xs in starts if xs and xs[-1] > min(line.x0 for line in lines) + _NARROWEST_PARTY * lines[0].size
    ]
    if not seconds:
        return []
    return _divided(lines, min(seconds) - _PARTY_OUTDENT * lines[0].size)


def _read(lines: list[Line], floor: int, start: int, end: int, ruling: Ruling) -> tuple[Grid, int, int] | None:
    """The table in a stretch, and the stretch with the headings above it and the last of its wrapped cells."""
    boundaries = find_boundaries(lines[start:end])
    if not boundaries:
        return None
    placed = place_lines(lines[start:end], boundaries)
    extents = column_extents(placed, boundaries)
    while start > floor and _is_heading(lines[start - 1], lines[start], extents, ruling):
        start -= 1
        placed[:0] = place_lines([lines[start]], boundaries)
    leading = min([b.top - a.bottom for a, b in pairwise(placed) if len(b.pieces) == 1 and not b.label], default=0.0)
    while end < len(lines) and _is_tail(lines[end], lines[end - 1], extents, ruling, leading):
        placed += place_lines([cut_line(lines[end])], boundaries)
        end += 1
    head = count_head_lines(placed, ruling, extents[0][0], extents[-1][1])
    cells = head_cells(placed[:head], extents, ruling)
    first_row = max([cell.last_row + 1 for cell in cells], default=0)
    rows = group_rows(placed[head:], column_extents(placed[head:], boundaries), ruling)
    body = [cell for row, group in enumerate(rows, first_row) for cell in row_cells(row, group)]
    if not _is_table(cells, body, placed[head:], len(extents)):
        return None
    return Grid(cells + body, box_around(piece.run for line in placed for piece in line.pieces)), start, end


_HEADING_TYPE = 1.3  # times the table's size: larger type is a title's
_LONGEST_HEADING = 12  # words
# In line heights.
_HEADING_SPACE = 1.3  # under a heading: room for a rule or an empty line
_LABEL_HEADING_SPACE = 0.5  # under the labels' heading, which is closer as it could be a title too
_HEADING_SLACK = 2  # by which a heading or its rule may miss the edge or the middle of its columns
_HEADING_OVERHANG = 3  # by which a heading may start left of its narrow numbers
_TOP_RULE_REACH = 1.5  # above a heading, to the rule that opens the table
_TOP_RULE_INSET = 0.3  # by which that rule may lie inside the heading's box


def _is_heading(line: Line, below: Line, extents: list[Extent], ruling: Ruling) -> bool:
    """Whether a line of one piece over the table is a part of its column headings, and not its title."""
    size, space = below.size, below.top - line.bottom
    if (
        len(line.runs) > 1
        or space > _HEADING_SPACE * size
        or line.size > _HEADING_TYPE * size
        or CAPTION.match(line.runs[0].text)
    ):
        return False
    left, values, right = extents[0][0], extents[1][0], extents[-1][1]
    if line.x1 > right + _HEADING_SLACK * size or len(line.words) > _LONGEST_HEADING:
        return False
    under = ruling.between(line.bottom - RULE_IN_UPPER * size, below.top + RULE_IN_LOWER * size)
    over = ruling.between(line.top - _TOP_RULE_REACH * size, line.top + _TOP_RULE_INSET * size)
    is_cut_off = any(stroke.start < left + size and stroke.end > extents[-1][0] for stroke in under)
    is_inside = any(
        left - _HEADING_SLACK * size < stroke.start < line.x0 + HAIR and stroke.end > extents[-1][0] for stroke in over
    )
    if line.x0 < max(extents[0][1], values - _HEADING_OVERHANG * size):
        return is_inside and not is_cut_off and line.x1 < values and space < _LABEL_HEADING_SPACE * size
    middle = (line.x0 + line.x1) / 2
    if is_cut_off:
        return is_inside or abs(middle - (values + right) / 2) < _HEADING_SLACK * size
    is_underlined = any(stroke.start < middle < stroke.end for stroke in under)
    return (
        is_underlined
        or is_inside
        or abs(middle - (left + right) / 2) > size
        or any(lines_up(line.runs[0], run) for run in below.runs)
    )


_TAIL_SPACE = 0.45  # line heights over the rest of a cell, where no other cell shows the spacing
_SAME_TYPE = 0.2  # the share by which its height may differ, so that a note in small type is left out
_TAIL_INDENT = 0.3  # line heights: the least by which the rest of a label is seen to be indented
_UNDER_RULE = 2  # points into the line at which a closing rule is looked for, as it may start a little later


def _is_tail(line: Line, above: Line, extents: list[Extent], ruling: Ruling, leading: float) -> bool:
    """Whether a line under the table is the rest of a cell. `leading` is the space between the lines of a cell."""
    size = above.size
    if (
        len(line.runs) > 1
        or line.top - above.bottom > min(max(_TAIL_SPACE * size, leading + HAIR), size)
        or abs(line.size - size) > _SAME_TYPE * size
    ):
        return False
    strokes = ruling.between(above.bottom - RULE_IN_UPPER * size, line.top + RULE_IN_LOWER * size)
    if any(stroke.start < line.x0 + _UNDER_RULE < stroke.end for stroke in strokes):
        return False
    if line.x0 > extents[0][1]:
        return True
    first = line.runs[0].words[0].text
    is_indented = line.x0 > above.x0 + _TAIL_INDENT * size and line.x1 < extents[0][1] + size
    return (
        line.x1 < extents[1][0]
        and line.x0 > above.x0 - HAIR
        and (first[0].islower() or is_indented or is_unfinished(above.runs[0].words[-1].text))
    )


_MOST_STACKED_NUMBERS = 2  # in one heading: more are the axis of a chart
# Counts of full rows, which have more than one cell.
_FEWEST_SURE_ROWS = 6  # so many do not line up by chance, however badly they were read
_FEWEST_UNHEADED_ROWS = 3  # of text without headings
# The share of the grid that must be filled. Numbers with labels are the surest sign of a table.
_LABELLED_DENSITY = 0.3
_TEXT_DENSITY = 0.45
_UNLABELLED_DENSITY = 0.6
_NUMERIC_SHARE = 0.5  # of the values, past which it is a table of numbers
_SPANNING_SHARE = 0.2  # of the cells: where more cross a boundary, the columns are not real
_NUMBERED_SHARE = 0.5  # of the labels: where more are clause numbers, it may be a list
_WIDE_ROW_SHARE = 0.6  # of the full rows: such a list is a table if these have more than a number and its text


def _is_table(head: list[GridCell], body: list[GridCell], lines: list[TableLine], width: int) -> bool:
    """Whether the cells make a table, and not a chart, a numbered list or two blocks side by side."""
    counts = Counter(cell.row for cell in body)
    full_rows = sum(count > 1 for count in counts.values())
    values = [cell for cell in body if cell.column]
    is_axis = any(
        len(cell.lines) > _MOST_STACKED_NUMBERS and all(is_amount(line[0]) for line in cell.lines) for cell in head
    )
    if (
        not full_rows
        or is_axis
        or not _are_aligned(body)
        or (full_rows < _FEWEST_SURE_ROWS and _is_half_read(head + body))
    ):
        return False
    if sum(cell.is_amount for cell in values) > _NUMERIC_SHARE * len(values):
        has_labels = any(cell.column == 0 and not cell.is_amount for cell in body)
        is_dense = len(body) > (_LABELLED_DENSITY if has_labels else _UNLABELLED_DENSITY) * len(counts) * width
        return is_dense and (full_rows >= 2 or (len(head) > 1 and any(map(has_values, lines))))
    is_headed = len(head) > 2 or (len(head) == 2 and (full_rows > 1 or head[0].runs[0].words[0].bold))
    if full_rows < (1 if is_headed else _FEWEST_UNHEADED_ROWS) or len(body) < _TEXT_DENSITY * len(counts) * width:
        return False
    if sum(cell.last_column > cell.column for cell in body if counts[cell.row] > 1) > _SPANNING_SHARE * len(body):
        return False
    labels = [cell.lines[0][0].text for cell in body if cell.column == 0 and counts[cell.row] > 1]
    is_numbered = sum(map(is_clause_number, labels)) > _NUMBERED_SHARE * len(labels)
    if is_numbered and len(head) <= 2 and sum(count > 2 for count in counts.values()) < _WIDE_ROW_SHARE * full_rows:
        return False
    return (width > 2 and bool(head)) or not _is_given_by_column(head + body)


_DOUBTFUL_SHARE = 0.2  # of the words: far more than in legible print


def _is_half_read(cells: list[GridCell]) -> bool:
    """Whether OCR doubts many of the words. What it makes of a chart or a photograph falls into rows by chance."""
    words = [word for cell in cells for run in cell.runs for word in run.words]
    return sum(word.doubtful for word in words) > _DOUBTFUL_SHARE * len(words)


_ALIGNED_SHARE = 0.6  # of the cells: most, but not all, since some are indented or centred


def _are_aligned(cells: list[GridCell]) -> bool:
    """Whether the cells line up under each other, as the words of justified text and the labels of a chart do not."""
    columns: dict[int, list[WordRun]] = {}
    for cell in cells:
        if cell.column and cell.column == cell.last_column:
            columns.setdefault(cell.column, []).append(cell.lines[0][0])
    pairs = [lines_up(run, below) for runs in columns.values() for run, below in pairwise(runs)]
    return sum(pairs) >= _ALIGNED_SHARE * len(pairs)


def _is_given_by_column(cells: list[GridCell]) -> bool:
    """Whether the file gives the whole of one side first, as it does two addresses or two lists side by side."""
    left = [cell.lines[0][0] for cell in cells if cell.column == 0]
    right = [cell.lines[0][0] for cell in cells if cell.column]
    is_native = left and left[0].words[0].confidence is None
    return bool(is_native) and max(run.order for run in left) < min(run.order for run in right)
