"""Words to runs, and runs to lines."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.model.words import Word

by_left = attrgetter("x0")

# Distances are in line heights. A justified space seldom passes this one, and a gutter is seldom narrower.
_RUN_GAP = 0.75
_STRETCHED_GAP = 1.8
_TOUCHING = 0.08
_MONOSPACED_SAMPLE = 48


class Run(Struct, gc=False):
    """Words that follow one another on a line, from left to right, with no wide gap."""

    words: list[Word]
    x0: float
    top: float
    x1: float
    bottom: float
    order: int = 0  # where it came among the page's words
    plain: bool = False  # its text is known to be its words with a space between each two
    skipped: int = 0  # how many other words came between its first and its last

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])


class Line(Struct, gc=False):
    """Runs at one height, from left to right. Top and bottom are those of the widest."""

    runs: list[Run]
    x0: float
    top: float
    x1: float
    bottom: float

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def words(self) -> list[Word]:
        runs = self.runs
        return runs[0].words if len(runs) == 1 else [word for run in runs for word in run.words]


def make_run(words: list[Word], order: int = 0, plain: bool = False) -> Run:
    # The middle word gives the height, as the first may be a bullet and the last a footnote mark.
    typical = words[len(words) // 2]
    if typical.superscript:
        typical = next((word for word in words if not word.superscript), typical)
    return Run(words, words[0].x0, typical.top, words[-1].x1, typical.bottom, order, plain)


def join_runs(left: Run, right: Run) -> Run:
    apart = right.x0 - left.x1 > _TOUCHING * left.size
    words = left.words + right.words if apart else sorted(left.words + right.words, key=by_left)
    if not apart and is_raised(right.words[0], left.words[-1]):
        words = [replace(word, superscript=True) if word is right.words[0] else word for word in words]
    run = make_run(words, left.order, apart and left.plain and right.plain)
    run.skipped = right.order + right.skipped - left.order - len(left.words)
    run.x1 = max(left.x1, right.x1)
    return run


def make_line(runs: list[Run]) -> Line:
    widest = runs[0] if len(runs) == 1 else max(runs, key=lambda run: run.x1 - run.x0)
    return Line(runs, runs[0].x0, widest.top, runs[-1].x1, widest.bottom)


def is_raised(word: Word, base: Word) -> bool:
    """Whether `word` is a short mark in smaller type that sits above the baseline of its neighbour."""
    size = base.bottom - base.top
    return (
        word.bottom - word.top < 0.85 * size
        and word.bottom < base.bottom - 0.25 * size
        and len(word.text) <= 5
        and word.confidence is None
    )


def run_gap(words: Sequence[Word]) -> float:
    """The widest gap inside a run, in line heights. Typewritten text has two or three wide spaces in a sentence."""
    spread = words[:: len(words) // _MONOSPACED_SAMPLE + 1]
    sample = [w for w in spread if len(w.text) > 3 and w.text.isalpha() and w.text.isascii() and w.bottom > w.top]
    if len(sample) < 8:
        return _RUN_GAP
    # OCR measures ink, which is narrower than the letters' room, and its line heights vary.
    is_scanned = sample[0].confidence is not None
    size = middle_value([w.bottom - w.top for w in sample])
    pitches = sorted(
        [
            (w.x1 - w.x0) / ((len(w.text) - 0.15) * size if is_scanned else len(w.text) * (w.bottom - w.top))
            for w in sample
        ]
    )
    low, high = pitches[len(pitches) // 8], pitches[-1 - len(pitches) // 8]
    return 2.7 * high if high < (1.08 if is_scanned else 1.02) * low and high < 1 else _RUN_GAP


def find_runs(words: Sequence[Word], widest_gap: float) -> list[Run]:
    """Runs of words that also come one after another as given. This loop sees every word, so it is kept tight."""
    runs: list[Run] = []
    current: list[Word] = []
    plain = True
    start = 0
    top = bottom = right = size = reach = touch = 0.0
    for index, word in enumerate(words):
        gap = word.x0 - right
        if not (touch < gap < reach and word.top == top and word.bottom == bottom):
            shared = min(bottom, word.bottom) - max(top, word.top)
            if current and -0.3 * size < gap < reach and shared > 0.5 * min(size, word.bottom - word.top):
                if gap < 0.3 * size and is_raised(word, current[-1]):
                    word = replace(word, superscript=True)
                elif len(current) == 1 and is_raised(current[0], word):
                    current[0] = replace(current[0], superscript=True)
                    plain = False
                plain = plain and gap > touch
            else:
                if current:
                    runs.append(make_run(current, start, plain))
                current, start, plain = [], index, True
            if not (word.superscript and current):
                top, bottom = word.top, word.bottom
                size = bottom - top
                reach, touch = widest_gap * size, _TOUCHING * size
        if word.superscript or word.confidence is not None or word.layer == "deleted":
            plain = False
        current.append(word)
        right = word.x1
    if current:
        runs.append(make_run(current, start, plain))
    return runs


def find_lines(runs: Iterable[Run], widest_gap: float = 0.0) -> list[Line]:
    """Lines from top to bottom. Runs that come within `widest_gap` line heights of each other become one."""
    groups: list[list[Run]] = []
    group: list[Run] = []
    top = bottom = width = 0.0
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        shared = min(bottom, run.bottom) - max(top, run.top)
        smaller = min(bottom - top, run.bottom - run.top)
        if shared > 0.55 * smaller and group and (shared > 0.8 * (bottom - top) or not _stands_under(run, group)):
            group.append(run)
            if run.x1 - run.x0 <= width:
                continue
        else:
            group = [run]
            groups.append(group)
        top, bottom, width = run.top, run.bottom, run.x1 - run.x0
    return [make_line(group if len(group) == 1 else _close_up(group, widest_gap)) for group in groups]


def _stands_under(run: Run, others: list[Run]) -> bool:
    size = run.size
    return any(
        min(run.x1, other.x1) - max(run.x0, other.x0) > size and run.top - other.top > 0.4 * size
        for other in others[-12:]
    )


def _close_up(runs: list[Run], widest_gap: float) -> list[Run]:
    runs.sort(key=by_left)
    closed = [runs[0]]
    for run in runs[1:]:
        last = closed[-1]
        gap, size = run.x0 - last.x1, min(last.bottom - last.top, run.bottom - run.top)
        if gap < widest_gap * size or (widest_gap and gap < _STRETCHED_GAP * size and _is_justified(last, run, gap)):
            closed[-1] = join_runs(last, run)
        else:
            closed.append(run)
    return closed


def _is_justified(left: Run, right: Run, gap: float) -> bool:
    """Whether the gap is one of a line's stretched spaces: as wide as the spaces beside it, and between words."""
    if not (left.words[-1].text[0].isalpha() and right.words[0].text[0].isalpha()):
        return False
    beside = [pair[1].x0 - pair[0].x1 for pair in (left.words[-2:], right.words[:2]) if len(pair) == 2]
    return bool(beside) and min(beside) > 0.65 * gap


def usual_size(sizes: list[tuple[float, float]]) -> float:
    """The median of type sizes, each given with how much text is set in it."""
    remaining = sum([amount for _, amount in sizes]) / 2
    for size, amount in sorted(sizes):
        remaining -= amount
        if remaining <= 0:
            return size
    return 0.0


def line_size(lines: Sequence[Line]) -> float:
    return usual_size([(line.bottom - line.top, line.x1 - line.x0) for line in lines])


def turned_runs(words: Sequence[Word]) -> list[Run]:
    """A run for each line of turned words. It stands for them as a square at their middle, as wide as the type."""
    stacks: list[list[Word]] = []
    for word in words:
        if not stacks or not _goes_on_vertically(stacks[-1][-1], word):
            stacks.append([])
        stacks[-1].append(word)
    runs = []
    for stack in stacks:
        left, right = min(word.x0 for word in stack), max(word.x1 for word in stack)
        middle = (min(word.top for word in stack) + max(word.bottom for word in stack)) / 2
        runs.append(Run(stack, left, middle - (right - left) / 2, right, middle + (right - left) / 2))
    return runs


def _goes_on_vertically(last: Word, word: Word) -> bool:
    size = min(word.x1 - word.x0, last.x1 - last.x0)
    is_near = max(word.top - last.bottom, last.top - word.bottom) <= 2 * size
    return is_near and min(word.x1, last.x1) - max(word.x0, last.x0) >= 0.3 * size


def middle_value(values: list[float]) -> float:
    return sorted(values)[len(values) // 2]
