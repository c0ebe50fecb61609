"""Notes and side headings in the margin, which share their lines with the text and are no part of its sentences."""

from itertools import pairwise
from typing import NamedTuple

from dd_agents.extraction.layout.lines import Line, WordRun, find_lines, middle_value
from dd_agents.extraction.layout.markers import ends_clause, is_clause_number
from dd_agents.extraction.layout.tolerances import BLANK


class MarginNote(NamedTuple):
    lines: list[Line]
    beside: WordRun  # the line of the text at which it starts
    is_small: bool  # in smaller type than that

    @property
    def is_left(self) -> bool:
        return self.lines[0].x0 < self.beside.x0


_PROSE_WORDS = 7  # in a line of the text: a note's lines have fewer
_FEWEST_PROSE = 3  # lines
_OVERHANGING = 8  # one line in this many may reach into a margin, as a title does
_SMALL_TYPE = 0.92  # times the text's size
_WIDEST = 0.45  # of the text's width: anything wider is a column
_MOST_LINES = 10  # of one note
_MOST_BESIDE = 0.75  # of the text's lines: with more beside them, it is a column or a table


def split_margin_notes(lines: list[Line], *, any_size: bool) -> tuple[list[Line], list[MarginNote]]:
    """The lines without the notes in their margins, and those notes.

    Notes in the text's own type look like the cells of a table. So they count only with `any_size`, once tables have
    been ruled out, and only if one of them would cut into a sentence.
    """
    runs = [run for line in lines for run in line.runs]
    prose = [run for run in runs if len(run.words) >= _PROSE_WORDS]
    if len(prose) < _FEWEST_PROSE:
        return lines, []
    outliers = len(prose) // _OVERHANGING
    left, right = sorted([run.x0 for run in prose])[outliers], sorted([run.x1 for run in prose])[-1 - outliers]
    notes: list[MarginNote] = []
    for side in ([run for run in runs if run.x1 < left], [run for run in runs if run.x0 > right]):
        if side := [run for run in side if not is_clause_number(run.text)]:
            text = [run for run in runs if run.x1 > left and run.x0 < right]
            notes += _notes_in(side, text, right - left, any_size)
    if not notes:
        return lines, []
    taken = {id(run) for note in notes for line in note.lines for run in line.runs}
    return find_lines(run for run in runs if id(run) not in taken), notes


def _notes_in(side: list[WordRun], text: list[WordRun], width: float, any_size: bool) -> list[MarginNote]:
    """The notes that these runs in one margin make, if that is what they are."""
    size = middle_value([run.size for run in text])
    is_small = middle_value([run.size for run in side]) < _SMALL_TYPE * size
    if not (is_small or any_size) or sum(run.size for run in side) > _MOST_BESIDE * len(text) * size:
        return []
    groups: list[list[Line]] = []
    for line in find_lines(side):
        if not groups or line.top - groups[-1][-1].bottom > BLANK * line.size:
            groups.append([])
        groups[-1].append(line)
    wraps = [(above, below) for above, below in pairwise(text) if _wraps(above, below)]
    notes, is_in_sentence = [], False
    for group in groups:
        top, bottom = group[0].top, group[-1].bottom
        level = [run for run in text if top < (run.top + run.bottom) / 2 < bottom]
        if not any(len(run.words) >= _PROSE_WORDS for run in level):
            continue
        if not _is_note(group, level, width):
            return []
        notes.append(note := MarginNote(group, level[0], is_small))
        is_in_sentence = is_in_sentence or any((below if note.is_left else above) in level for above, below in wraps)
    return notes if is_in_sentence or (is_small and wraps) else []


def _wraps(above: WordRun, below: WordRun) -> bool:
    """Whether a sentence plainly goes on from one line of the text to the next."""
    return (
        len(above.words) >= _PROSE_WORDS
        and above.top + above.size / 2 < below.top < above.bottom + above.size
        and below.words[0].text[0].islower()
        and not ends_clause(above.words[-1].text)
    )


_SHORTEST_WORD = 3  # letters: a note has a word, as an amount or a mark has not


def _is_note(group: list[Line], level: list[WordRun], width: float) -> bool:
    own = [run for run in level if not is_clause_number(run.text)]
    left, right = min(line.x0 for line in group), max(line.x1 for line in group)
    return (
        len(group) <= _MOST_LINES
        and right - left < _WIDEST * width
        and all(len(line.runs) == 1 for line in group)
        and any(sum(map(str.isalpha, word.text)) >= _SHORTEST_WORD for line in group for word in line.words)
        and len(find_lines(own)) == len(own)  # text in several columns is a table
        and not any(run.x0 < right and left < run.x1 for run in level)
    )
