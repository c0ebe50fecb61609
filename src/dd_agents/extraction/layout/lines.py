"""Words to runs, and runs to lines."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.extraction.layout.tolerances import TOUCHING
from dd_agents.model.words import Word

by_left = attrgetter("x0")


class WordRun(Struct, gc=False):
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

    runs: list[WordRun]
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


def make_run(words: list[Word], order: int = 0, plain: bool = False) -> WordRun:
    # The middle word gives the height, as the first may be a bullet and the last a footnote mark.
    typical = words[len(words) // 2]
    if typical.superscript:
        typical = next((word for word in words if not word.superscript), typical)
    return WordRun(words, words[0].x0, typical.top, words[-1].x1, typical.bottom, order, plain)


def join_runs(left: WordRun, right: WordRun) -> WordRun:
    """One run of two that stand side by side. A raised mark at the start of `right` becomes a superscript."""
    apart = right.x0 - left.x1 > TOUCHING * left.size
    words = left.words + right.words if apart else sorted(left.words + right.words, key=by_left)
    if not apart and is_raised(right.words[0], left.words[-1]):
        words = [replace(word, superscript=True) if word is right.words[0] else word for word in words]
    run = make_run(words, left.order, apart and left.plain and right.plain)
    run.skipped = right.order + right.skipped - left.order - len(left.words)
    run.x1 = max(left.x1, right.x1)
    return run


def make_line(runs: list[WordRun]) -> Line:
    widest = runs[0] if len(runs) == 1 else max(runs, key=lambda run: run.x1 - run.x0)
    return Line(runs, runs[0].x0, widest.top, runs[-1].x1, widest.bottom)


_MARK_SIZE = 0.85  # a raised mark's height is under this share of its neighbour's
_MARK_RISE = 0.25  # line heights: more than smaller type on the same baseline would rise
_LONGEST_MARK = 5  # characters, as in "(iii)"


def is_raised(word: Word, base: Word) -> bool:
    """Whether `word` is a short mark in smaller type that sits above the baseline of its neighbour."""
    size = base.bottom - base.top
    return (
        word.bottom - word.top < _MARK_SIZE * size
        and word.bottom < base.bottom - _MARK_RISE * size
        and len(word.text) <= _LONGEST_MARK
        and word.confidence is None
    )


_RUN_GAP = 0.75  # line heights: a justified space seldom passes this, and a gutter is seldom narrower
_TYPED_GAP = 2.7  # character widths: two typed spaces stay inside a run, and three part it
_MOST_SAMPLED = 48  # words, to keep the test for typewriting cheap
_FEWEST_SAMPLED = 8  # fewer words may be equally wide by chance
_SHORTEST_SAMPLED = 4  # letters, so that the room beside the outer ones matters little
_INK_SHORTFALL = 0.15  # character widths by which a word's ink is narrower than its room
_ODD_PITCHES = 8  # one word in this many is ignored at each extreme
_EVEN_PITCH = 1.02  # widest to narrowest character width in typewriting
_EVEN_SCANNED_PITCH = 1.08  # the same, with OCR's looser boxes


def run_gap(words: Sequence[Word]) -> float:
    """The widest gap inside a run, in line heights. Typewritten text has two or three wide spaces in a sentence."""
    pitch = _typewriter_pitch(words)
    return _RUN_GAP if pitch is None else _TYPED_GAP * pitch


def _typewriter_pitch(words: Sequence[Word]) -> float | None:
    """The width of a character in line heights, if all are equally wide."""
    spread = words[:: len(words) // _MOST_SAMPLED + 1]
    sample = [
        w
        for w in spread
        if len(w.text) >= _SHORTEST_SAMPLED and w.text.isalpha() and w.text.isascii() and w.bottom > w.top
    ]
    if len(sample) < _FEWEST_SAMPLED:
        return None
    if sample[0].confidence is None:
        pitches = [(w.x1 - w.x0) / (len(w.text) * (w.bottom - w.top)) for w in sample]
        even = _EVEN_PITCH
    else:
        # OCR measures ink, which is narrower than the letters' room, and its line heights vary.
        size = middle_value([w.bottom - w.top for w in sample])
        pitches = [(w.x1 - w.x0) / ((len(w.text) - _INK_SHORTFALL) * size) for w in sample]
        even = _EVEN_SCANNED_PITCH
    pitches.sort()
    outliers = len(pitches) // _ODD_PITCHES
    low, high = pitches[outliers], pitches[-1 - outliers]
    return high if high < even * low and high < 1 else None


_KERNING = 0.3  # line heights by which a word may reach back over the one before
_MARK_GAP = 0.3  # line heights: a raised mark stands no more than a space from its word
_SAME_RUN = 0.5  # the share of the smaller word's height that two words of a run have in common


def find_runs(words: Sequence[Word], widest_gap: float) -> list[WordRun]:
    """Runs of words that also come one after another as given. This loop sees every word, so it is kept tight."""
    runs: list[WordRun] = []
    current: list[Word] = []
    plain = True
    start = 0
    top = bottom = right = size = reach = touch = 0.0
    for index, word in enumerate(words):
        gap = word.x0 - right
        if not (touch < gap < reach and word.top == top and word.bottom == bottom):
            shared = min(bottom, word.bottom) - max(top, word.top)
            if current and -_KERNING * size < gap < reach and shared > _SAME_RUN * min(size, word.bottom - word.top):
                if gap < _MARK_GAP * size and is_raised(word, current[-1]):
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
                reach, touch = widest_gap * size, TOUCHING * size
        if word.superscript or word.confidence is not None or word.layer == "deleted" or word.inserted:
            plain = False
        current.append(word)
        right = word.x1
    if current:
        runs.append(make_run(current, start, plain))
    return runs


_SAME_LINE = 0.55  # the share of the smaller run's height that two runs of a line have in common
_SURELY_SAME_LINE = 0.8  # the share of the line's height past which a run cannot be under another


def find_lines(runs: Iterable[WordRun], widest_gap: float = 0.0) -> list[Line]:
    """Lines from top to bottom. Runs that come within `widest_gap` line heights of each other become one."""
    groups: list[list[WordRun]] = []
    group: list[WordRun] = []
    top = bottom = width = 0.0
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        shared = min(bottom, run.bottom) - max(top, run.top)
        smaller = min(bottom - top, run.bottom - run.top)
        if (
            shared > _SAME_LINE * smaller
            and group
            and (shared > _SURELY_SAME_LINE * (bottom - top) or not _stands_under(run, group))
        ):
            group.append(run)
            if run.x1 - run.x0 <= width:
                continue
        else:
            group = [run]
            groups.append(group)
        top, bottom, width = run.top, run.bottom, run.x1 - run.x0
    return [make_line(group if len(group) == 1 else _close_up(group, widest_gap)) for group in groups]


_LOWER_LINE = 0.4  # line heights between the tops of two lines, however tightly they are set
_MOST_COMPARED = 12  # runs, so that a line of very many stays cheap


def _stands_under(run: WordRun, others: list[WordRun]) -> bool:
    """Whether the run is under one of the others, and so on the next line though their boxes overlap."""
    size = run.size
    return any(
        min(run.x1, other.x1) - max(run.x0, other.x0) > size and run.top - other.top > _LOWER_LINE * size
        for other in others[-_MOST_COMPARED:]
    )


_STRETCHED_GAP = 1.8  # line heights: the widest space that justifying a line is taken to make
_EVEN_SPACES = 0.65  # justifying stretches all spaces alike, so those beside a gap are over this share of it


def _close_up(runs: list[WordRun], widest_gap: float) -> list[WordRun]:
    """The runs of one line from left to right, with those joined that only a space parts."""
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


def _is_justified(left: WordRun, right: WordRun, gap: float) -> bool:
    """Whether the gap is one of a line's stretched spaces: as wide as the spaces beside it, and between words."""
    if not (left.words[-1].text[0].isalpha() and right.words[0].text[0].isalpha()):
        return False
    beside = [pair[1].x0 - pair[0].x1 for pair in (left.words[-2:], right.words[:2]) if len(pair) == 2]
    return bool(beside) and min(beside) > _EVEN_SPACES * gap


def usual_size(sizes: list[tuple[float, float]]) -> float:
    """The median of type sizes, each given with how much text is set in it."""
    remaining = sum([amount for _, amount in sizes]) / 2
    for size, amount in sorted(sizes):
        remaining -= amount
        if remaining <= 0:
            return size
    return 0.0


def line_size(lines: Sequence[Line]) -> float:
    """The height of the lines in which most of the text is set."""
    return usual_size([(line.bottom - line.top, line.x1 - line.x0) for line in lines])


def turned_runs(words: Sequence[Word]) -> list[WordRun]:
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
        runs.append(WordRun(stack, left, middle - (right - left) / 2, right, middle + (right - left) / 2))
    return runs


# In widths of the turned type.
_TURNED_GAP = 2  # the widest space inside a turned line
_TURNED_OVERLAP = 0.3  # little, since the words of a slanted line drift sideways


def _goes_on_vertically(last: Word, word: Word) -> bool:
    size = min(word.x1 - word.x0, last.x1 - last.x0)
    is_near = max(word.top - last.bottom, last.top - word.bottom) <= _TURNED_GAP * size
    return is_near and min(word.x1, last.x1) - max(word.x0, last.x0) >= _TURNED_OVERLAP * size


def middle_value(values: list[float]) -> float:
    return sorted(values)[len(values) // 2]
