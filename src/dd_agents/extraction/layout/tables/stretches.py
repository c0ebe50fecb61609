"""Stretches of lines that share gaps, and so may be tables."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from dd_agents.extraction.layout.lines import Line, WordRun, join_runs, make_line
from dd_agents.extraction.layout.markers import ends_clause, is_clause_number
from dd_agents.extraction.layout.tables.pieces import cut_line, has_leader, is_amount, is_year, slice_run
from dd_agents.extraction.layout.tolerances import BLANK, HAIR, IN_LINE, MOST_NUMBER_WORDS, WIDER_THAN_SPACE

CAPTION = re.compile(
    r"(?i:table|tabelle|tableau|tabla|tabella|exhibit|figure|chart)\s+[A-Z]{0,3}[-.]?[0-9IVX]|(?i:sources?|notes?):"
)
_LONGEST_LABEL = 7  # words: more are likely prose or a title
_TAB_REACH = 3  # lines above the first row and below the last that may belong to the table


def as_pieces(lines: list[Line]) -> list[Line]:
    """The lines cut into pieces, or none if there can be no table among them, as on most pages."""
    cut = {index: cut_line(line) for index, line in enumerate(lines) if _may_be_row(line)}
    if len(cut) < 2:
        return []
    pieces = [cut.get(index) or _as_one(line) for index, line in enumerate(lines)]
    starts = Counter(round(run.x0, 1) for line in cut.values() for run in line.runs[1:] if not is_amount(run))
    if tabs := sorted(x for x, count in starts.items() if count > 1):
        for index in range(max(min(cut) - _TAB_REACH, 0), min(max(cut) + _TAB_REACH + 1, len(lines))):
            if index in cut or not is_clause_number(lines[index].runs[0].text):
                pieces[index] = _cut_at_tabs(pieces[index], tabs)
    return pieces


def _may_be_row(line: Line) -> bool:
    """Whether the line has a gap or a leader that neither a clause number nor justified text explains."""
    runs = line.runs
    if len(runs) > 1 and not all(
        len(run.words) <= MOST_NUMBER_WORDS and is_clause_number(run.text) for run in runs[:-1]
    ):
        return not _is_stretched_prose(line)
    return has_leader(line) or (len(runs) > 1 and is_amount(runs[-1]))


# The widest space of a justified line, in line heights. One gap alone is more likely a column's.
_STRETCHED_SPACES = 2
_STRETCHED_SPACE = 1.3
_LOWER_CASE_SHARE = 0.5  # of the words: prose has more, and headings and figures fewer


def _is_stretched_prose(line: Line) -> bool:
    widest = (_STRETCHED_SPACES if len(line.runs) > 2 else _STRETCHED_SPACE) * line.size
    if any(b.x0 - a.x1 > widest or a.words[-1].bold != b.words[0].bold for a, b in pairwise(line.runs)):
        return False
    words = line.words
    return (
        len(words) > _LONGEST_LABEL
        and sum(word.text.islower() for word in words) > _LOWER_CASE_SHARE * len(words)
        and not is_amount(line.runs[-1])
    )


def _as_one(line: Line) -> Line:
    return line if len(line.runs) == 1 else make_line([reduce(join_runs, line.runs)])


_TAB_TOLERANCE = 0.4  # points: tight, so that few words of prose start at a tab by chance
_NARROWEST_TAB = 0.3  # line heights: wider than a space


def _cut_at_tabs(line: Line, tabs: list[float]) -> Line:
    """The line with its runs cut where a word starts at a column's left edge.

    The longest label of a column comes as close to the next column as one word to another.
    """
    runs = []
    for run in line.runs:
        cuts = []
        if bisect_left(tabs, run.x0 + HAIR) < bisect_left(tabs, run.x1):
            for index, (left, right) in enumerate(pairwise(run.words), 1):
                tab = bisect_left(tabs, right.x0 - _TAB_TOLERANCE)
                if tab < len(tabs) and tabs[tab] < right.x0 + _TAB_TOLERANCE:
                    space = min(b.x0 - a.x1 for a, b in pairwise(run.words))
                    is_wide = right.x0 - left.x1 > max(WIDER_THAN_SPACE * space, _NARROWEST_TAB * run.size)
                    is_apart = is_wide or left.bold != right.bold
                    if is_apart and not ends_clause(left.text) and not is_clause_number(left.text):
                        cuts.append(index)
        runs += slice_run(run, cuts)
    return line if len(runs) == len(line.runs) else Line(runs, line.x0, line.top, line.x1, line.bottom)


def find_stretches(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """The ranges of lines that may be tables. Each starts and ends with a line of several pieces."""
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
    """Whether the line is a caption. Unlike a row of a list of exhibits, it has no cell but its own long title."""
    runs = line.runs
    return (
        len(runs) <= 2
        and CAPTION.match(runs[0].text) is not None
        and (len(runs) == 1 or len(runs[1].words) > _LONGEST_LABEL)
    )


def _openings(line: Line, left: float) -> list[tuple[float, float]]:
    """The gaps of a line. A heading has nothing over the labels, which is as good as a gap."""
    return [(left, line.x0), *[(a.x1, b.x0) for a, b in pairwise(line.runs)]]


def _shared_openings(upper: Line, lower: Line, left: float) -> list[tuple[float, float]]:
    """Where a gap of one line lies over a gap of the other."""
    shared = []
    lower_openings = _openings(lower, left)
    for upper_start, upper_end in _openings(upper, left):
        for lower_start, lower_end in lower_openings:
            if lower_start < upper_end and upper_start < lower_end:
                start, end = max(upper_start, lower_start), min(upper_end, lower_end)
                if start + HAIR < end:
                    shared.append((start, end))
    return shared


# The space between two lines, in line heights. The wider it is, the more must show that the table goes on.
_NEW_TABLE_SPACE = 0.9  # after it, a row of headings starts another table
_FAR_SPACE = 1.6  # after it, the cells must line up with those above
_WIDEST_SPACE = 2.8  # after it, the table has ended
_RECENT_LINES = 6  # above a row, in which its columns are looked for
_LABEL_INDENT = 2  # line heights: a line that starts further in may be the rest of a cell
_MOST_LABELS = 6  # lines without values between two rows


def _are_linked(lines: list[Line], start: int, above: int, below: int) -> bool:
    """Whether two lines of several pieces are rows of one table, which began at `start`."""
    upper, lower = lines[above], lines[below]
    size = max(upper.size, lower.size)
    spaces = [b.top - a.bottom for a, b in pairwise(lines[above : below + 1])]
    widest = max(spaces)
    if widest > _WIDEST_SPACE * size:
        return False
    recent = [line for line in lines[max(start, above - _RECENT_LINES) : below + 1] if len(line.runs) > 1]
    left = min([line.x0 for line in recent])
    shared = _shared_openings(upper, lower, left)
    if not shared or (widest > _NEW_TABLE_SPACE * size and _starts_anew(upper, lower)):
        return False
    lines_between = below - above - 1
    is_far = widest > _FAR_SPACE * size or (lines_between > 1 and widest > BLANK * size)
    if is_far and not any(lines_up(a, b) for line in recent[:-1] for a in line.runs[1:] for b in lower.runs[1:]):
        return False
    labels = 0
    for line, space in zip(lines[above + 1 : below], spaces, strict=False):
        if _is_caption(line):
            return False
        if line.x0 > shared[0][0] + HAIR and line.x0 > left + _LABEL_INDENT * size:
            continue
        labels += 1
        crossed = sum(line.x1 > right for _, right in shared)
        is_long = len(line.words) > _LONGEST_LABEL
        if labels > _MOST_LABELS or (crossed and is_long and (crossed == len(shared) or _is_sentence(line, space))):
            return False
    return True


_SIGN_OVERHANG = 1.3  # line heights: room for a bracket and a per cent sign


def lines_up(run: WordRun, other: WordRun) -> bool:
    """Whether two pieces share their left edge, their right edge or their middle. A sign may hang past a number."""
    offset = min(abs(run.x0 - other.x0), abs(run.x1 - other.x1), abs(run.x0 + run.x1 - other.x0 - other.x1) / 2)
    return offset < IN_LINE * run.size or (offset < _SIGN_OVERHANG * run.size and is_amount(run))


_SENTENCE_SPACE = 0.4  # line heights: a closer line may be a label that wraps
_LONGEST_OPEN_LABEL = 14  # words: more are a sentence even without a full stop


def _is_sentence(line: Line, space_above: float) -> bool:
    return space_above > _SENTENCE_SPACE * line.size and (
        ends_clause(line.words[-1].text) or len(line.words) > _LONGEST_OPEN_LABEL
    )


_NUMBER_ROW_SHARE = 0.5  # of the pieces in a row of numbers


def _starts_anew(upper: Line, lower: Line) -> bool:
    """Whether, after a row of numbers, here is the heading of another table."""
    if any(is_amount(run) and not is_year(run) for run in lower.runs[1:]):
        return False
    return sum(is_amount(run) and not is_year(run) for run in upper.runs[1:]) >= max(
        1, _NUMBER_ROW_SHARE * len(upper.runs)
    )
