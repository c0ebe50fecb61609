"""Line numbers in the margin of a pleading, a bill or a transcript."""

from itertools import pairwise

from dd_agents.extraction.layout.lines import WordRun, find_lines, make_run, middle_value

_MARGIN = 0.2  # of the page's width
_FEWEST = 5  # numbers: fewer may count evenly by chance
_MOST_DIGITS = 4


def split_line_numbers(runs: list[WordRun], width: float, height: float) -> tuple[list[WordRun], list[WordRun]]:
    """The runs without the line numbers, and the line numbers from top to bottom."""
    edge = _MARGIN * width
    for candidates in (
        [run for run in runs if run.words[0].x1 < edge and _is_small_number(run.words[0].text)],
        [run for run in runs if run.x0 > width - edge and len(run.words) == 1 and _is_small_number(run.words[0].text)],
    ):
        if len(candidates) < _FEWEST:
            continue
        centre = middle_value([run.words[0].x1 for run in candidates])
        column = sorted((run for run in candidates if abs(run.words[0].x1 - centre) < run.size), key=lambda r: r.top)
        if not _counts_evenly(column):
            continue
        taken = set(map(id, column))
        numbers = [make_run(run.words[:1], run.order, run.plain) for run in column]
        rest = [run for run in runs if id(run) not in taken]
        rest += [make_run(run.words[1:], run.order, run.plain) for run in column if len(run.words) > 1]
        if _are_line_numbers(numbers, rest, height):
            return rest, numbers
    return runs, []


def _is_small_number(text: str) -> bool:
    return len(text) <= _MOST_DIGITS and text.isdecimal()


_LONGEST_STEP = 10  # some documents number only every fifth or tenth line
_PITCH_DRIFT = 0.15  # the share by which a step may differ from the usual one
_EVEN_SHARE = 0.7  # of the steps
_WIDEST_PITCH = 3  # line heights: more than double spacing


def _counts_evenly(column: list[WordRun]) -> bool:
    """Whether the numbers rise in step with their distance down the page. OCR may lose or misread a few."""
    steps = [(int(b.words[0].text) - int(a.words[0].text), b.top - a.top) for a, b in pairwise(column)]
    pitches = [distance / count for count, distance in steps if 0 < count <= _LONGEST_STEP]
    if len(pitches) < _FEWEST - 1:
        return False
    usual = middle_value(pitches)
    even = sum(abs(pitch - usual) < _PITCH_DRIFT * usual for pitch in pitches)
    return even >= _EVEN_SHARE * len(steps) and usual < _WIDEST_PITCH * column[0].size


_BESIDE = 0.4  # line heights between the baselines of a number and of its line
# Shares of the numbers.
_TABLE_SHARE = 0.6  # with more beside several cells, they number a table's rows
_RUNNING_ON_SHARE = 0.25  # beside a line that starts in the middle of a sentence
_FILLED_SHARE = 0.9  # with fewer beside any text, they count empty lines, as no list does
_FULL_PAGE = 0.6  # the share of the page's height that printed line numbers run down
_FEWEST_ON_PLEADING = 20  # pleading paper numbers more lines than this, from 1 on every page


def _are_line_numbers(numbers: list[WordRun], rest: list[WordRun], height: float) -> bool:
    """Whether numbers that count evenly number the page's lines.

    The first column of a table or of a list counts evenly too, but each of its numbers starts something new.
    """
    left, right = min(run.x0 for run in numbers), max(run.x1 for run in numbers)
    top, bottom = numbers[0].top, numbers[-1].bottom
    beside = [run for run in rest if run.bottom > top and run.top < bottom]
    if sum(run.x0 < right and run.x1 > left for run in beside) > 1:
        return False
    lines = find_lines(beside)
    numbered = [line for line in lines if any(abs(line.bottom - run.bottom) < _BESIDE * run.size for run in numbers)]
    if sum(len(line.runs) > 1 for line in numbered) > _TABLE_SHARE * len(numbers):
        return False
    running_on = sum(line.runs[0].words[0].text[0].islower() for line in numbered)
    if _RUNNING_ON_SHARE * len(numbers) <= running_on < len(numbers):
        return True
    fills_page = bottom - top > _FULL_PAGE * height
    is_pleading = len(numbers) >= _FEWEST_ON_PLEADING and numbers[0].text == "1"
    return fills_page and (len(numbered) < _FILLED_SHARE * len(numbers) or is_pleading)
