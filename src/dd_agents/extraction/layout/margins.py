"""Line numbers in the margin of a pleading, a bill or a transcript."""

from itertools import pairwise

from dd_agents.extraction.layout.lines import Run, find_lines, make_run, middle_value

_MARGIN = 0.2  # of the page's width
_FEWEST = 5


def split_line_numbers(runs: list[Run], width: float, height: float) -> tuple[list[Run], list[Run]]:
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
        if _number_lines(numbers, rest, height):
            return rest, numbers
    return runs, []


def _is_small_number(text: str) -> bool:
    return len(text) < 5 and text.isdecimal()


def _counts_evenly(column: list[Run]) -> bool:
    """Whether the numbers rise in step with their distance down the page. OCR may lose or misread a few."""
    steps = [(int(b.words[0].text) - int(a.words[0].text), b.top - a.top) for a, b in pairwise(column)]
    pitches = [distance / count for count, distance in steps if 0 < count <= 10]
    if len(pitches) < _FEWEST - 1:
        return False
    usual = middle_value(pitches)
    even = sum(abs(pitch - usual) < 0.15 * usual for pitch in pitches)
    return even >= 0.7 * len(steps) and usual < 3 * column[0].size


def _number_lines(numbers: list[Run], rest: list[Run], height: float) -> bool:
    """The first column of a table or of a list counts evenly too, but each of its numbers starts something new."""
    left, right = min(run.x0 for run in numbers), max(run.x1 for run in numbers)
    top, bottom = numbers[0].top, numbers[-1].bottom
    beside = [run for run in rest if run.bottom > top and run.top < bottom]
    if sum(run.x0 < right and run.x1 > left for run in beside) > 1:
        return False
    lines = find_lines(beside)
    numbered = [line for line in lines if any(abs(line.bottom - run.bottom) < 0.4 * run.size for run in numbers)]
    if sum(len(line.runs) > 1 for line in numbered) > 0.6 * len(numbers):
        return False
    running_on = sum(line.runs[0].words[0].text[0].islower() for line in numbered)
    if 0.25 * len(numbers) <= running_on < len(numbers):
        return True
    fills_page = bottom - top > 0.6 * height
    return fills_page and (len(numbered) < 0.9 * len(numbers) or (len(numbers) >= 20 and numbers[0].text == "1"))
