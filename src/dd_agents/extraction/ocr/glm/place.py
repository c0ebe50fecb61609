"""Boxes for the words that only the model read, and ruling lines for its tables, so that layout can take them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from math import ceil, sqrt

from msgspec.structs import replace

from dd_agents.extraction.ocr.glm.answer import CellAddress, MatchToken
from dd_agents.extraction.ocr.glm.match import on_one_line, share
from dd_agents.model import Box
from dd_agents.model.words import Rule, Word

Extent = tuple[float, float]

_LINE_HEIGHT = 12  # points
_MIN_LINE_HEIGHT = 5  # points; that of the smallest print
_WIDEST_STEP = 3 * _LINE_HEIGHT  # from line to line, so that a few lines are not spread down an empty page
_SPACE = 0.25  # of the line's height
_OVERLAP = 0.25  # of the line's height, by which the boxes of two lines may overlap
_LETTER_WIDTH = 0.45  # of the line's height
_MARGIN = 0.08  # of the page's width
_PADDING = 1.5  # points between a cell's words and its edge
_UNSEEN = Word("", 0, 0, 0, 0, confidence=0.0, doubtful=True)


def place_unseen(tokens: list[MatchToken], others: Sequence[Word], width: float, height: float) -> None:
    """Give a box to each token without one: beside a word of its line, or in empty space after the line before."""
    taken = [*others, *_words(tokens)]
    lines = [list(line) for _, line in groupby(tokens, lambda token: token.line)]
    above = 0.0
    for seen, group in groupby(lines, lambda line: any(token.words for token in line)):
        run = list(group)
        if seen:
            for line in run:
                _squeeze_in(line)
        else:
            top, bottom = _empty_band(taken, above, len(run) * _MIN_LINE_HEIGHT, height)
            step = min((bottom - top) / len(run), _WIDEST_STEP)
            for index, line in enumerate(run):
                box = (width * _MARGIN, top + index * step, width * (1 - _MARGIN), top + (index + 1) * step)
                _typeset(line, box)
                taken += _words(line)
        above = max(word.bottom for word in _words(run[-1]))


def _squeeze_in(line: list[MatchToken]) -> None:
    """Place a line's unseen tokens in the gap between their neighbours, or else in a third of one neighbour's box."""
    runs = [list(run) for _, run in groupby(line, lambda token: token.order is None)]
    for index, run in enumerate(runs):
        if run[0].order is not None:
            continue
        before = _words(runs[index - 1])[-1:] if index else []
        after = _words(runs[index + 1])[:1] if index + 1 < len(runs) else []
        host = (before or after)[0]
        size = host.bottom - host.top
        if before and after and on_one_line(host, after[0]) and after[0].x0 - host.x1 > size:
            left = host.x1 + size * _SPACE
            right = min(
                after[0].x0 - size * _SPACE, left + sum(len(token.text) + 1 for token in run) * size * _LETTER_WIDTH
            )
        elif before:
            left, right = (host.x0 + 2 * host.x1) / 3, host.x1
            host.x1 = left - min(size * _SPACE, (left - host.x0) / 2)
        else:
            left, right = host.x0, (2 * host.x0 + host.x1) / 3
            host.x0 = right + min(size * _SPACE, (host.x1 - right) / 2)
        place = replace(_UNSEEN, x0=left, top=host.top, x1=right, bottom=host.bottom, layer=host.layer)
        for token, word in zip(run, share(place, run), strict=True):
            token.words = [word]


def _words(tokens: Iterable[MatchToken]) -> list[Word]:
    return [word for token in tokens for word in token.words]


def _empty_band(taken: Sequence[Word], above: float, needed: float, height: float) -> Extent:
    """The first blank band across the page that lies below `above` and is tall enough, or else the tallest."""
    bands, top = [], 0.0
    for word in sorted(taken, key=lambda word: word.top):
        bands.append((top, word.top))
        top = max(top, word.bottom)
    bands.append((top, max(height, top + 1)))
    fitting = (band for band in bands if band[0] >= above and band[1] - band[0] >= needed)
    return next(fitting, max(bands, key=lambda band: band[1] - band[0]))


def _typeset(tokens: Sequence[MatchToken], box: Box) -> None:
    """Fill a box with lines of these words. A word that has a place already keeps all else."""
    left, top, right, bottom = box
    letters = sum(len(token.text) + 1 for token in tokens)
    size = min(_LINE_HEIGHT, bottom - top, sqrt((right - left) * (bottom - top) / (letters * _LETTER_WIDTH)))
    count = max(1, min(ceil(letters * size * _LETTER_WIDTH / (right - left)), int((bottom - top) / size), len(tokens)))
    for row in range(count):
        line = tokens[row * len(tokens) // count : (row + 1) * len(tokens) // count]
        end = min(right, left + sum(len(token.text) + 1 for token in line) * size * _LETTER_WIDTH)
        place = Word("", left, top + row * size, end, top + (row + 1) * size)
        for token, at in zip(line, share(place, line), strict=True):
            word = token.words[0] if token.words else _UNSEEN
            token.words = [replace(word, text=token.text, x0=at.x0, top=at.top, x1=at.x1, bottom=at.bottom)]


def rule_tables(tokens: list[MatchToken], others: Sequence[Word], rules: list[Rule]) -> list[Rule]:
    """The page's rules, with a full grid in place of those that lie in one of the model's tables."""
    tables: dict[int, dict[CellAddress, list[MatchToken]]] = defaultdict(lambda: defaultdict(list))
    for token in tokens:
        if token.cell:
            tables[token.cell.table][token.cell].append(token)
    for cells in tables.values():
        xs = _edges([(cell.column, cell.columns, _extents(found, down=False)) for cell, found in cells.items()])
        ys = _edges([(cell.row, cell.rows, _extents(found, down=True)) for cell, found in cells.items()])
        area = (min(xs.values()), min(ys.values()), max(xs.values()), max(ys.values()))
        own = {token for found in cells.values() for token in found}
        seen = _words(own)
        foreign = [*others, *_words(token for token in tokens if token not in own)]
        # A row that the model skipped would be joined to its neighbour, so layout finds such a table by itself.
        if any(_holds(area, word) and not any(on_one_line(at, word) for at in seen) for word in foreign):
            continue
        boxes = {c: (xs[c.column], ys[c.row], xs[c.column + c.columns], ys[c.row + c.rows]) for c in cells}
        for cell, (left, top, right, bottom) in boxes.items():
            found = cells[cell]
            if not all(_holds(boxes[cell], word) for word in _words(found)):
                _typeset(found, (left + _PADDING, top + _PADDING, right - _PADDING, bottom - _PADDING))
        rules = [rule for rule in rules if not _touches(area, rule)] + _grid(xs, ys, list(boxes.values()))
    return rules


def _extents(tokens: list[MatchToken], down: bool) -> list[tuple[bool, Extent]]:
    """Each word's extent along one axis, and whether the fast reader saw it there."""
    return [
        (token.order is not None, (word.top, word.bottom) if down else (word.x0, word.x1))
        for token in tokens
        for word in token.words
    ]


def _edges(cells: list[tuple[int, int, list[tuple[bool, Extent]]]]) -> dict[int, float]:
    """Where each row or column starts. One in which no cell starts takes no room."""
    starts = sorted({start for start, _, _ in cells})
    every = _surest([item for _, _, extents in cells for item in extents])
    for outermost in (starts[0], starts[-1]):
        every += _surest([item for start, _, extents in cells if start == outermost for item in extents])
    low, high = min(a for a, _ in every) - _PADDING, max(b for _, b in every) + _PADDING
    cuts = [low]
    for start in starts[1:]:
        before = [item for first, span, extents in cells if first + span <= start for item in extents]
        after = [item for first, _, extents in cells if first >= start for item in extents]
        cuts.append(_cut(sorted(b for _, b in _surest(before)) or [low], sorted(a for a, _ in _surest(after))))
    cuts.append(high)
    if min(b - a for a, b in pairwise(cuts)) < _MIN_LINE_HEIGHT:
        step = max((high - low) / len(starts), _MIN_LINE_HEIGHT)
        cuts = [low + step * index for index in range(len(cuts))]
    last = max(first + span for first, span, _ in cells)
    return {index: cuts[bisect_left(starts, index)] for index in range(starts[0], last + 1)}


def _surest(extents: list[tuple[bool, Extent]]) -> list[Extent]:
    """The extents that the fast reader saw, or all where it saw none."""
    return [extent for seen, extent in extents if seen] or [extent for _, extent in extents]


def _cut(ends: list[float], starts: list[float]) -> float:
    """The middle of the widest gap that leaves the fewest words on the wrong side."""

    def cost(gap: Extent) -> tuple[int, float]:
        middle = sum(gap) / 2
        return len(ends) - bisect_right(ends, middle) + bisect_left(starts, middle), gap[0] - gap[1]

    return sum(min(pairwise(sorted(ends + starts)), key=cost)) / 2


def _holds(box: Box, word: Word) -> bool:
    """Whether a word lies in a box, or nearly."""
    slack = (word.bottom - word.top) * _OVERLAP
    return max(box[0] - word.x0, box[1] - word.top, word.x1 - box[2], word.bottom - box[3]) <= slack


def _touches(box: Box, rule: Rule) -> bool:
    """Whether a rule belongs to the table whose words fill this box.

    Its frame stands a line's height above and below them at most, but a column can be far wider than its words.
    """
    left, top, right, bottom = box
    reach = (right - left) / 2 if rule.bottom - rule.top > rule.x1 - rule.x0 else 0
    across = rule.x1 >= left - reach and rule.x0 <= right + reach
    return across and rule.bottom >= top - _LINE_HEIGHT and rule.top <= bottom + _LINE_HEIGHT


def _grid(xs: dict[int, float], ys: dict[int, float], cells: list[Box]) -> list[Rule]:
    """Every side of every square, except those inside a merged cell."""
    across, down = sorted(set(xs.values())), sorted(set(ys.values()))
    sides = [Rule(left, y, right, y) for y in down for left, right in pairwise(across)]
    sides += [Rule(x, top, x, bottom) for x in across for top, bottom in pairwise(down)]
    return [side for side in sides if not any(_crosses(side, cell) for cell in cells)]


def _crosses(side: Rule, cell: Box) -> bool:
    return cell[0] < (side.x0 + side.x1) / 2 < cell[2] and cell[1] < (side.top + side.bottom) / 2 < cell[3]
