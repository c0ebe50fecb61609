"""Find the lines of text among the blobs of a level page."""

from dataclasses import dataclass, field
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.image.blobs import Blobs, Boxes, chains

Blob = list[int]  # left, top, right, bottom


@dataclass(eq=False)
class Line:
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
    def looks_printed(self) -> bool:
        """Enough letters in good enough order that it is text, whether or not anything can read it."""
        count = len(self.letters)
        orderly = self.evenness >= 0.6 and len(self.attached) < 1.5 * count
        return count >= 5 and orderly and self.width > 4

    @property
    def detected(self) -> bool:
        """It comes from PP-OCR's detector, which sees no letters."""
        return not self.letters

    @property
    def width(self) -> float:
        """In sizes."""
        return (self.x1 - self.x0) / self.size

    def attach(self, blob: Blob) -> None:
        x0, top, x1, bottom = blob
        baseline = self.baseline((x0 + x1) / 2)
        self.x0, self.x1 = min(self.x0, x0), max(self.x1, x1)
        if baseline - top < 1.45 * self.size:
            self.above = max(self.above, baseline - top)
        self.below = max(self.below, min(bottom - baseline, 0.35 * self.size))
        self.attached.append(blob)


def find_lines(blobs: Blobs) -> tuple[list[Line], Boxes]:
    """The lines, and the small blobs that belong to none."""
    found = [fit(chain.tolist()) for chain in chains(blobs.letters, 1.2, 2.6)]
    lines = _without_fragments(sorted(found, key=lambda line: (-len(line.letters), -line.size)))
    loose = blobs.small
    for _ in range(2):  # the second round reaches the quotation mark after a full stop
        loose = _attach_small(lines, loose)
    lines = _joined(lines)
    _size_flat_lines(lines)
    return sorted(lines, key=lambda line: line.baseline(line.x0)), loose


def fit(letters: list[Blob]) -> Line:
    xs = [(x0 + x1) / 2 for x0, _, x1, _ in letters]
    feet = [blob[3] for blob in letters]
    tallest = median(bottom - top for _, top, _, bottom in letters)
    slope, half = 0.0, len(letters) // 2
    if half >= 5 and (run := xs[half + half // 2] - xs[half // 2]) > 4 * tallest:
        slopes = sorted((feet[i + half] - feet[i]) / max(1, xs[i + half] - xs[i]) for i in range(half))
        slope = slopes[half // 2] if abs(slopes[half // 2]) * run >= 1 else 0.0
    levels = sorted(foot - slope * x for x, foot in zip(xs, feet, strict=True))
    # Brackets, commas and tails hang below the baseline, and in "(a)" or "(5)" they are the majority.
    standing = [level for level in levels if level > levels[len(levels) // 2] - 0.36 * tallest]
    intercept = standing[int(0.3 * (len(standing) - 1))] if len(letters) > 4 else standing[0]
    heights = sorted(intercept + slope * x - blob[1] for x, blob in zip(xs, letters, strict=True))
    # Most letters may be small ones, and in Cyrillic nearly all are.
    small = heights[len(heights) // 3]
    tall = [height for height in heights if 1.22 * small < height < 1.75 * small]
    size = max(3.0, heights[round(0.88 * (len(heights) - 1))], tall[len(tall) // 2] if tall else 0)
    even = sum(abs(level - intercept) <= 0.13 * size + 0.5 for level in levels) / len(levels)
    above, below = min(heights[-1], 1.5 * size), min(levels[-1] - intercept, 0.5 * size)
    x0, x1 = letters[0][0], max(blob[2] for blob in letters)
    return Line(x0, x1, intercept, slope, max(size, above / 1.2), above, below, letters, [], even, small)


def _table(lines: list[Line]) -> np.ndarray:
    return np.array([(n.x0, n.x1, n.intercept, n.slope, n.size) for n in lines], np.float32).reshape(-1, 5)


def _without_fragments(candidates: list[Line]) -> list[Line]:
    """Commas, raised marks and letters that touch the next line make chains of their own. Give them to their lines."""
    table = _table(candidates)
    x0, x1, intercept, slope, size = table.T
    free = np.zeros(len(candidates), np.bool_)
    # A few letters beside something larger yield to it, so long lines go first and then the large before the small.
    order = sorted(range(len(table)), key=lambda i: (-max(3, len(candidates[i].letters)), -size[i]))
    for index in order:
        line = candidates[index]
        centre = (line.x0 + line.x1) / 2
        top, bottom = line.baseline(centre) - line.above, line.baseline(centre) + line.below
        near = np.flatnonzero(free & (x0 - 0.8 * size < line.x1) & (x1 + 0.8 * size > line.x0))
        feet, sizes = intercept[near] + slope[near] * centre, size[near]
        inside = np.abs((top + bottom) / 2 - (feet - 0.42 * sizes)) < 0.72 * sizes
        hosts = near[inside & (bottom - top < 1.7 * sizes) & ((line.size < 0.85 * sizes) | (len(line.letters) < 3))]
        if len(hosts):
            hosts = hosts[
                [np.abs(intercept[hosts] + slope[hosts] * centre - 0.4 * size[hosts] - (top + bottom) / 2).argmin()]
            ]
        elif len(line.letters) < 3 or line.evenness < 0.6:
            spanned = (top < feet - 0.5 * sizes) & (bottom > feet - 0.2 * sizes) & (bottom - top < 3.6 * sizes)
            hosts = near[spanned & (bottom - top >= 1.7 * sizes)]
        free[index] = not len(hosts)
        for host in hosts.tolist():
            for blob in line.letters:
                candidates[host].attach(blob)
            x0[host], x1[host] = candidates[host].x0, candidates[host].x1
    return [line for line, kept in zip(candidates, free.tolist(), strict=True) if kept]


def _attach_small(lines: list[Line], small: Boxes) -> Boxes:
    if not lines or not len(small):
        return small
    small = small[np.argsort(small[:, 1] + small[:, 3])]
    middles = (small[:, 1] + small[:, 3]) / 2
    best, hosts = np.full(len(small), 0.88), np.full(len(small), -1)
    for index, line in enumerate(lines):
        high, low = sorted((line.baseline(line.x0), line.baseline(line.x1)))
        start, end = np.searchsorted(middles, (high - 1.4 * line.size, low + 0.5 * line.size))
        if start == end:
            continue
        x0, _, x1, _ = small[start:end].T
        gap = np.maximum(line.x0 - x1, x0 - line.x1) / line.size
        offset = np.abs(middles[start:end] - line.intercept - line.slope * x0 + 0.52 * line.size) / line.size
        better = (gap < 0.9) & (offset + 0.2 * np.maximum(gap, 0) < best[start:end]) & (x1 - x0 < 2.5 * line.size)
        best[start:end][better] = (offset + 0.2 * np.maximum(gap, 0))[better]
        hosts[start:end][better] = index
    for blob, host in zip(small.tolist(), hosts.tolist(), strict=True):
        if host >= 0:
            lines[host].attach(blob)
    return small[hosts < 0]


def _joined(lines: list[Line]) -> list[Line]:
    """Join the lines that punctuation or a blot kept apart."""
    lines = sorted(lines, key=lambda line: line.x0)
    _, x1, intercept, slope, size = _table(lines).T
    free = np.zeros(len(lines), np.bool_)
    for index, line in enumerate(lines):
        larger = np.maximum(size, line.size)
        step = np.abs(intercept + slope * line.x0 - line.baseline(line.x0))
        alike = (step < 0.3 * larger) & (larger < 1.7 * np.minimum(size, line.size))
        hosts = np.flatnonzero(free & alike & (line.x0 - x1 < 1.1 * larger))
        free[index] = not len(hosts)
        if len(hosts):
            host = int(hosts[-1])
            both = fit(sorted(lines[host].letters + line.letters))
            for blob in lines[host].attached + line.attached:
                both.attach(blob)
            lines[host] = both
            x1[host], intercept[host], slope[host], size[host] = both.x1, both.intercept, both.slope, both.size
    return [line for line, kept in zip(lines, free.tolist(), strict=True) if kept]


def _size_flat_lines(lines: list[Line]) -> None:
    """A line such as "or", with no tall letter to measure, would be read as capitals."""
    mixed = [line for line in lines if len(line.letters) >= 10 and line.small < 0.85 * line.size]
    if mixed:
        size, small = median(line.size for line in mixed), median(line.small for line in mixed)
        for line in lines:
            if abs(line.size - small) <= 0.09 * small:
                line.size = size
