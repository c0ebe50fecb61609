"""Stretches of lines that share gaps, and so may be tables."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from dd_agents.extraction.layout.lines import Line, Run, join_runs, make_line
from dd_agents.extraction.layout.markers import ends_clause, is_clause_number
from dd_agents.extraction.layout.tables.pieces import cut_line, has_leader, is_amount, is_year, slice_run

CAPTION = re.compile(
    r"(?i:table|tabelle|tableau|tabla|tabella|exhibit|figure|chart)\s+[A-Z]{0,3}[-.]?[0-9IVX]|(?i:sources?|notes?):"
)
_WIDEST_SPACE = 2.8  # line heights between two lines of a table
_MOST_LABELS = 6  # lines without values between two rows
_TAB_TOLERANCE = 0.4  # points


def as_pieces(lines: list[Line]) -> list[Line]:
    """The lines cut into pieces, or none if there can be no table among them, as on most pages."""
    cut = {index: cut_line(line) for index, line in enumerate(lines) if _may_be_row(line)}
    if len(cut) < 2:
        return []
    pieces = [cut.get(index) or _as_one(line) for index, line in enumerate(lines)]
    starts = Counter(round(run.x0, 1) for line in cut.values() for run in line.runs[1:] if not is_amount(run))
    if tabs := sorted(x for x, count in starts.items() if count > 1):
        for index in range(max(min(cut) - 3, 0), min(max(cut) + 4, len(lines))):
            if index in cut or not is_clause_number(lines[index].runs[0].text):
                pieces[index] = _cut_at_tabs(pieces[index], tabs)
    return pieces


def _may_be_row(line: Line) -> bool:
    runs = line.runs
    if len(runs) > 1 and not all(len(run.words) < 3 and is_clause_number(run.text) for run in runs[:-1]):
        return not _is_stretched_prose(line)
    return has_leader(line) or (len(runs) > 1 and is_amount(runs[-1]))


def _is_stretched_prose(line: Line) -> bool:
    widest = (2 if len(line.runs) > 2 else 1.3) * line.size
    if any(b.x0 - a.x1 > widest or a.words[-1].bold != b.words[0].bold for a, b in pairwise(line.runs)):
        return False
    words = line.words
    return (
        len(words) > 7
        and sum(word.text.islower() for word in words) > 0.5 * len(words)
        and not is_amount(line.runs[-1])
    )


def _as_one(line: Line) -> Line:
    return line if len(line.runs) == 1 else make_line([reduce(join_runs, line.runs)])


def _cut_at_tabs(line: Line, tabs: list[float]) -> Line:
    """The longest label of a column comes as close to the next column as one word to another."""
    runs = []
    for run in line.runs:
        cuts = []
        if bisect_left(tabs, run.x0 + 1) < bisect_left(tabs, run.x1):
            for index, (left, right) in enumerate(pairwise(run.words), 1):
                tab = bisect_left(tabs, right.x0 - _TAB_TOLERANCE)
                if tab < len(tabs) and tabs[tab] < right.x0 + _TAB_TOLERANCE:
                    space = min(b.x0 - a.x1 for a, b in pairwise(run.words))
                    is_apart = left.bold != right.bold or right.x0 - left.x1 > max(1.4 * space, 0.3 * run.size)
                    if is_apart and not ends_clause(left.text) and not is_clause_number(left.text):
                        cuts.append(index)
        runs += slice_run(run, cuts)
    return line if len(runs) == len(line.runs) else Line(runs, line.x0, line.top, line.x1, line.bottom)


def find_stretches(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Each starts and ends with a line of several pieces."""
    rows = [index for index, line in enumerate(lines) if len(line.runs) > 1 and not _is_caption(line)]
    if not rows:
        return
    start = rows[0]
    for above, below in pairwise(rows):
        if not _are_linked(lines, start, above, below):
            if above > start:
                yield start, above + 1
            start = below
    if rows[-1] > start:
        yield start, rows[-1] + 1


def _is_caption(line: Line) -> bool:
    """Unlike a row of a list of exhibits, a caption is followed by no cell but its own long title."""
    runs = line.runs
    return len(runs) < 3 and CAPTION.match(runs[0].text) is not None and (len(runs) == 1 or len(runs[1].words) > 7)


def _openings(line: Line, left: float) -> list[tuple[float, float]]:
    """The gaps of a line. A heading has nothing over the labels, which is as good as a gap."""
    return [(left, line.x0), *[(a.x1, b.x0) for a, b in pairwise(line.runs)]]


def _are_linked(lines: list[Line], start: int, above: int, below: int) -> bool:
    upper, lower = lines[above], lines[below]
    size = max(upper.size, lower.size)
    spaces = [b.top - a.bottom for a, b in pairwise(lines[above : below + 1])]
    widest = max(spaces)
    if widest > _WIDEST_SPACE * size:
        return False
    recent = [line for line in lines[max(start, above - 6) : below + 1] if len(line.runs) > 1]
    left = min([line.x0 for line in recent])
    theirs = _openings(lower, left)
    shared = [
        (max(a, c), min(b, d)) for a, b in _openings(upper, left) for c, d in theirs if c + 1 < b > a + 1 < d > c + 1
    ]
    if not shared or (widest > 0.9 * size and _starts_anew(upper, lower)):
        return False
    is_far = widest > 1.6 * size or (below > above + 2 and widest > 0.6 * size)
    if is_far and not any(lines_up(a, b) for line in recent[:-1] for a in line.runs[1:] for b in lower.runs[1:]):
        return False
    labels = 0
    for line, space in zip(lines[above + 1 : below], spaces, strict=False):
        if _is_caption(line):
            return False
        if line.x0 > shared[0][0] + 1 and line.x0 > left + 2 * size:
            continue
        labels += 1
        crossed = sum(line.x1 > right for _, right in shared)
        is_long = len(line.words) > 7
        if labels > _MOST_LABELS or (crossed and is_long and (crossed == len(shared) or _is_sentence(line, space))):
            return False
    return True


def lines_up(run: Run, other: Run) -> bool:
    """Whether two pieces share their left edge, their right edge or their middle. A sign may hang past a number."""
    offset = min(abs(run.x0 - other.x0), abs(run.x1 - other.x1), abs(run.x0 + run.x1 - other.x0 - other.x1) / 2)
    return offset < 0.3 * run.size or (offset < 1.3 * run.size and is_amount(run))


def _is_sentence(line: Line, space_above: float) -> bool:
    return space_above > 0.4 * line.size and (ends_clause(line.words[-1].text) or len(line.words) > 14)


def _starts_anew(upper: Line, lower: Line) -> bool:
    """Whether, after a row of numbers, here is the heading of another table."""
    if any(is_amount(run) and not is_year(run) for run in lower.runs[1:]):
        return False
    return sum(is_amount(run) and not is_year(run) for run in upper.runs[1:]) >= max(1, len(upper.runs) / 2)
