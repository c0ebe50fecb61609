"""Find the lines of text among the blobs of a level page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.image.blobs import Blobs, Boxes, chains

Blob = list[int]  # left, top, right, bottom

# What tells print from the chance shapes of a picture or a signature.
_PRINTED_LETTERS = 5
_PRINTED_WIDTH = 4  # sizes
_PRINTED_EVENNESS = 0.6  # the share of letters on the baseline; tails and brackets hang below it
_PRINTED_ATTACHED = 1.5  # the most small blobs for each letter

# In sizes from the baseline. Ink beyond these belongs to the line above or below.
_HIGHEST_ATTACHED, _LOWEST_ATTACHED = 1.45, 0.35


@dataclass(eq=False)
class InkLine:
    """A stretch of text with no wide gap in it: a line of a paragraph, or of one table cell."""

    x0: int
    x1: int
    intercept: float  # the baseline is at intercept + slope * x
    slope: float
    size: float  # from the baseline to the top of a capital
    above: float  # how far its ink reaches from the baseline
    below: float
    letters: list[Blob] = field(default_factory=list)
    attached: list[Blob] = field(default_factory=list)  # punctuation, accents, raised marks
    evenness: float = 1.0  # the share of its letters that stand on the baseline
    small: float = 0.0  # the height of its smaller letters

    def baseline(self, x: float) -> float:
        return self.intercept + self.slope * x

    @property
    def foot(self) -> float:
        """The baseline at the middle of the line."""
        return self.baseline((self.x0 + self.x1) / 2)

    @property
    def looks_printed(self) -> bool:
        """Enough letters in good enough order that it is text, whether or not anything can read it."""
        count = len(self.letters)
        orderly = self.evenness >= _PRINTED_EVENNESS and len(self.attached) < _PRINTED_ATTACHED * count
        return count >= _PRINTED_LETTERS and orderly and self.width > _PRINTED_WIDTH

    @property
    def detected(self) -> bool:
        """Whether it comes from PP-OCR's detector, which sees no letters."""
        return not self.letters

    @property
    def width(self) -> float:
        """Its length in sizes."""
        return (self.x1 - self.x0) / self.size

    def attach(self, blob: Blob) -> None:
        """Take in a blob that is no letter, and grow to hold it."""
        x0, top, x1, bottom = blob
        baseline = self.baseline((x0 + x1) / 2)
        self.x0, self.x1 = min(self.x0, x0), max(self.x1, x1)
        if baseline - top < _HIGHEST_ATTACHED * self.size:
            self.above = max(self.above, baseline - top)
        self.below = max(self.below, min(bottom - baseline, _LOWEST_ATTACHED * self.size))
        self.attached.append(blob)


SAME_ROW = 0.5  # sizes between two baselines


def level_rows(lines: Iterable[InkLine]) -> list[list[InkLine]]:
    """The lines that stand level with each other, down the page."""
    rows: list[list[InkLine]] = []
    for line in sorted(lines, key=lambda line: line.foot):
        if rows and line.foot - rows[-1][0].foot < SAME_ROW * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


# The widest gap within a line, in heights of the letters beside it. A common baseline vouches for a wider one.
_WORD_GAP, _ALIGNED_GAP = 1.2, 2.6


def find_lines(blobs: Blobs) -> tuple[list[InkLine], Boxes]:
    """The lines, and the small blobs that belong to none."""
    found = [fit(chain.tolist()) for chain in chains(blobs.letters, _WORD_GAP, _ALIGNED_GAP)]
    lines = _without_fragments(sorted(found, key=lambda line: (-len(line.letters), -line.size)))
    loose = blobs.small
    for _ in range(2):  # the second round reaches the quotation mark after a full stop
        loose = _attach_small(lines, loose)
    lines = _joined([_with_feet(line) for line in lines])
    _size_flat_lines(lines)
    _seat_bracketed(lines)
    return sorted(lines, key=lambda line: line.baseline(line.x0)), loose


_TAIL_DEPTH = 0.36  # letter heights; a foot that is this far above the median foot is of a raised mark
_BASELINE_QUANTILE = 0.3  # of the feet from the top, so that hanging letters do not pull the baseline down
_SHORT_LINE = 4  # letters; in "(a)" or "(5)" most hang, so the highest foot is taken
_ON_BASELINE, _ROUNDING = 0.13, 0.5  # sizes and pixels by which a letter may miss the baseline
_HIGHEST_INK, _LOWEST_INK = 1.5, 0.5  # sizes from the baseline; a letter that reaches further touches another line
_ACCENTED = 1.2  # sizes that a capital with its accent reaches; higher ink shows that the size is larger


def fit(letters: list[Blob]) -> InkLine:
    """The line that these letters, given from left to right, stand on."""
    xs = [(x0 + x1) / 2 for x0, _, x1, _ in letters]
    feet = [blob[3] for blob in letters]
    letter_height = median(bottom - top for _, top, _, bottom in letters)
    slope = _slope(xs, feet, letter_height)
    levels = sorted(foot - slope * x for x, foot in zip(xs, feet, strict=True))
    standing = [level for level in levels if level > levels[len(levels) // 2] - _TAIL_DEPTH * letter_height]
    intercept = standing[int(_BASELINE_QUANTILE * (len(standing) - 1))] if len(letters) > _SHORT_LINE else standing[0]
    heights = sorted(intercept + slope * x - blob[1] for x, blob in zip(xs, letters, strict=True))
    small, size = _letter_heights(heights)
    even = sum(abs(level - intercept) <= _ON_BASELINE * size + _ROUNDING for level in levels) / len(levels)
    above, below = min(heights[-1], _HIGHEST_INK * size), min(levels[-1] - intercept, _LOWEST_INK * size)
    x0, x1 = letters[0][0], max(blob[2] for blob in letters)
    return InkLine(x0, x1, intercept, slope, max(size, above / _ACCENTED), above, below, letters, [], even, small)


# A slope measured on less than this would be that of the letters' tails.
_SLOPE_PAIRS = 5
_SLOPE_RUN = 4  # letter heights between the two of a pair


def _slope(xs: list[float], feet: list[int], letter_height: float) -> float:
    """The median slope between letters half a line apart. It is 0 unless that makes a pixel's difference."""
    half = len(xs) // 2
    run = xs[half + half // 2] - xs[half // 2]
    if half < _SLOPE_PAIRS or run <= _SLOPE_RUN * letter_height:
        return 0.0
    slopes = sorted((feet[i + half] - feet[i]) / max(1, xs[i + half] - xs[i]) for i in range(half))
    slope = slopes[half // 2]
    return slope if abs(slope) * run >= 1 else 0.0


_LOWEST_CAPITAL, _TALLEST_CAPITAL = 1.22, 1.75  # in heights of a small letter; typefaces differ
_CAPITAL_QUANTILE = 0.88  # of the heights; short of the top, where brackets and blots are
_LEAST_SIZE = 3.0  # pixels; much is divided by the size


def _letter_heights(heights: list[float]) -> tuple[float, float]:
    """The height of a small letter and of a capital, from a line's sorted heights."""
    small = heights[len(heights) // 3]  # the lowest third are small ones in any ordinary line
    # In Cyrillic nearly all are, so the few capitals are also sought by their proportion.
    tall = [height for height in heights if _LOWEST_CAPITAL * small < height < _TALLEST_CAPITAL * small]
    by_rank = heights[round(_CAPITAL_QUANTILE * (len(heights) - 1))]
    return small, max(_LEAST_SIZE, by_rank, tall[len(tall) // 2] if tall else 0)


def _measures(lines: list[InkLine]) -> np.ndarray:
    """The x0, x1, intercept, slope and size of the lines, an array of each, to compare one line with all at once."""
    measures = [(line.x0, line.x1, line.intercept, line.slope, line.size) for line in lines]
    return np.array(measures, np.float32).reshape(-1, 5).T


_FEWEST_LETTERS = 3  # a chain of fewer may be a fragment whatever its size
# In sizes of the line that takes a fragment in.
_FRAGMENT_GAP = 0.8  # past either end
_BAND_MIDDLE, _BAND_REACH = 0.42, 0.72  # above the baseline, and to each side of that: from commas to raised marks
_LINE_MIDDLE = 0.4  # above the baseline; of two lines, the one whose middle is nearer takes it
_SMALLER_TYPE = 0.85  # a raised mark is under this
_ONE_LINE, _TWO_LINES = 1.7, 3.6  # the height of ink within one line, and of letters that touch across two
_SPAN_TOP, _SPAN_BOTTOM = 0.5, 0.2  # above the baseline; ink that covers this band has a letter in the line


def _without_fragments(candidates: list[InkLine]) -> list[InkLine]:
    """Give to their lines the chains that commas, raised marks and letters that touch the next line make."""
    x0, x1, intercept, slope, size = _measures(candidates)
    free = np.zeros(len(candidates), np.bool_)
    # A few letters beside something larger yield to it, so long lines go first and then the large before the small.
    order = sorted(range(len(candidates)), key=lambda i: (-max(_FEWEST_LETTERS, len(candidates[i].letters)), -size[i]))
    for index in order:
        line = candidates[index]
        is_short = len(line.letters) < _FEWEST_LETTERS
        centre = (line.x0 + line.x1) / 2
        top, bottom = line.baseline(centre) - line.above, line.baseline(centre) + line.below
        middle, height = (top + bottom) / 2, bottom - top
        near = np.flatnonzero(free & (x0 - _FRAGMENT_GAP * size < line.x1) & (x1 + _FRAGMENT_GAP * size > line.x0))
        feet, sizes = intercept[near] + slope[near] * centre, size[near]
        inside = (np.abs(middle - (feet - _BAND_MIDDLE * sizes)) < _BAND_REACH * sizes) & (height < _ONE_LINE * sizes)
        hosts = near[inside & ((line.size < _SMALLER_TYPE * sizes) | is_short)]
        if len(hosts):
            distances = np.abs(intercept[hosts] + slope[hosts] * centre - _LINE_MIDDLE * size[hosts] - middle)
            hosts = hosts[[distances.argmin()]]
        elif is_short or line.evenness < _PRINTED_EVENNESS:
            spanned = (top < feet - _SPAN_TOP * sizes) & (bottom > feet - _SPAN_BOTTOM * sizes)
            hosts = near[spanned & (height >= _ONE_LINE * sizes) & (height < _TWO_LINES * sizes)]
        free[index] = not len(hosts)
        for host in hosts.tolist():
            for blob in line.letters:
                candidates[host].attach(blob)
            x0[host], x1[host] = candidates[host].x0, candidates[host].x1
    return [line for line, kept in zip(candidates, free.tolist(), strict=True) if kept]


# Where a line's punctuation and accents lie, in sizes.
_SMALL_ABOVE, _SMALL_BELOW = 1.4, 0.5  # from the baseline
_SMALL_MIDDLE, _SMALL_REACH = 0.52, 0.88  # above the baseline, and the greatest distance from there
_SMALL_GAP = 0.9  # past either end
_WIDEST_SMALL = 2.5  # wider than a dash is a rule
_GAP_WEIGHT = 0.2  # a gap counts for little in the distance, since punctuation does stand past a line's end


def _attach_small(lines: list[InkLine], small: Boxes) -> Boxes:
    """Give each small blob to the nearest line. Returns those that are near none."""
    if not lines or not len(small):
        return small
    small = small[np.argsort(small[:, 1] + small[:, 3])]
    middles = (small[:, 1] + small[:, 3]) / 2
    best, hosts = np.full(len(small), _SMALL_REACH), np.full(len(small), -1)
    for index, line in enumerate(lines):
        high, low = sorted((line.baseline(line.x0), line.baseline(line.x1)))
        start, end = np.searchsorted(middles, (high - _SMALL_ABOVE * line.size, low + _SMALL_BELOW * line.size))
        if start == end:
            continue
        x0, _, x1, _ = small[start:end].T
        gap = np.maximum(line.x0 - x1, x0 - line.x1) / line.size
        offset = np.abs(middles[start:end] - line.intercept - line.slope * x0 + _SMALL_MIDDLE * line.size) / line.size
        distance = offset + _GAP_WEIGHT * np.maximum(gap, 0)
        better = (gap < _SMALL_GAP) & (distance < best[start:end]) & (x1 - x0 < _WIDEST_SMALL * line.size)
        best[start:end][better] = distance[better]
        hosts[start:end][better] = index
    for blob, host in zip(small.tolist(), hosts.tolist(), strict=True):
        if host >= 0:
            lines[host].attach(blob)
    return small[hosts < 0]


_FOOT_GAP = 0.3  # sizes between a letter and a foot that has broken off it


def _with_feet(line: InkLine) -> InkLine:
    """Fit a short line again if its letters have lost their feet, as a 2 does whose hairline is too faint to show."""
    if len(line.letters) > _MIXED_LETTERS or not line.attached:
        return line
    letters, rest = [], list(line.attached)
    lowest = max(blob[3] for blob in line.letters)
    for x0, top, x1, bottom in line.letters:
        under = (one for one in rest if x0 < (one[0] + one[2]) / 2 < x1 and bottom - _FOOT_GAP * line.size < one[1])
        foot = next(
            (one for one in under if one[1] < bottom + _FOOT_GAP * line.size and bottom < one[3] <= lowest + 1), None
        )
        if foot:
            rest.remove(foot)
        letters.append([min(x0, foot[0]), top, max(x1, foot[2]), foot[3]] if foot else [x0, top, x1, bottom])
    if len(rest) == len(line.attached):
        return line
    whole = fit(letters)
    for blob in rest:
        whole.attach(blob)
    return whole


_JOIN_STEP, _JOIN_GAP = 0.3, 1.1  # sizes between two baselines and two ends; a wider gap parts a table's cells
_JOIN_UNEQUAL = 1.7  # one size over the other, since a part without capitals measures small


def _joined(lines: list[InkLine]) -> list[InkLine]:
    """Join the lines that punctuation or a blot kept apart."""
    lines = sorted(lines, key=lambda line: line.x0)
    _, x1, intercept, slope, size = _measures(lines)
    free = np.zeros(len(lines), np.bool_)
    for index, line in enumerate(lines):
        larger = np.maximum(size, line.size)
        step = np.abs(intercept + slope * line.x0 - line.baseline(line.x0))
        alike = (step < _JOIN_STEP * larger) & (larger < _JOIN_UNEQUAL * np.minimum(size, line.size))
        hosts = np.flatnonzero(free & alike & (line.x0 - x1 < _JOIN_GAP * larger))
        free[index] = not len(hosts)
        if len(hosts):
            host = int(hosts[-1])
            both = fit(sorted(lines[host].letters + line.letters))
            for blob in lines[host].attached + line.attached:
                both.attach(blob)
            lines[host] = both
            x1[host], intercept[host], slope[host], size[host] = both.x1, both.intercept, both.slope, both.size
    return [line for line, kept in zip(lines, free.tolist(), strict=True) if kept]


_MARKER_BLOBS = 6  # "(iii)" has five
# In sizes of the text.
_MARKER_REACH = 10  # from a list's marker to its text
_LEAST_HANG, _MOST_HANG = 0.12, 0.45  # of a bracket under the baseline
_SAME_TOP = 0.25


def _seat_bracketed(lines: list[InkLine]) -> None:
    """Give a marker such as "(j)" the baseline of the text after it. All of it hangs, so it shows none of its own."""
    texts = [line for line in lines if len(line.letters) > _MARKER_BLOBS]
    x0, _, intercept, slope, size = _measures(texts)
    feet = intercept + slope * x0
    for line in lines:
        if 1 < len(line.letters) <= _MARKER_BLOBS:
            top, hang, gap = line.foot - line.above, (line.foot - feet) / size, (x0 - line.x1) / size
            is_beside = (gap > 0) & (gap < _MARKER_REACH) & (np.abs(feet - size - top) < _SAME_TOP * size)
            for host in np.flatnonzero(is_beside & (hang > _LEAST_HANG) & (hang < _MOST_HANG))[:1]:
                rise = line.foot - float(feet[host])
                line.intercept, line.size = line.intercept - rise, texts[host].size
                line.above, line.below = line.above - rise, line.below + rise


_MIXED_LETTERS = 10  # enough for both heights to be measured
_MIXED_CASE = 0.85  # sizes; small letters are under this, and in a line of capitals none is
_SAME_HEIGHT = 0.09  # as a share; smaller type differs by more


def _size_flat_lines(lines: list[InkLine]) -> None:
    """Give the page's usual size to a line with no tall letter, such as "or", which would be read as capitals."""
    mixed = [line for line in lines if len(line.letters) >= _MIXED_LETTERS and line.small < _MIXED_CASE * line.size]
    if mixed:
        size, small = median(line.size for line in mixed), median(line.small for line in mixed)
        for line in lines:
            if abs(line.size - small) <= _SAME_HEIGHT * small:
                line.size = size
