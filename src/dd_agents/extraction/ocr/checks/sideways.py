"""Read text that runs up or down an otherwise level page: a margin stamp, or the heads of narrow columns."""

from collections.abc import Sequence

import numpy as np

from dd_agents.extraction.ocr.checks.to_words import words_of
from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, read_rows, sureness
from dd_agents.extraction.ocr.image.blobs import Blobs, Boxes, chains
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.image.strips import cut
from dd_agents.extraction.ocr.image.text_lines import find_lines
from dd_agents.model.words import Word

_LETTERS = 5


def read_sideways(sheet: Sheet, rows: Sequence[Row], reader: Reader) -> tuple[list[Word], list[Row]]:
    """The turned words, and the rows that were not made of their letters."""
    spare = [row for row in rows if len(row.strip.line.letters) < 4 or sureness([row]) < 0.7]
    blobs = [blob for row in spare for blob in row.strip.line.letters + row.strip.line.attached]
    boxes = np.vstack([np.array(blobs, np.int32).reshape(-1, 4), sheet.loose])
    boxes = boxes[boxes[:, 2] - boxes[:, 0] > 1]
    tall = boxes[:, 2] - boxes[:, 0] >= 0.5 * sheet.unit
    # Letters are packed more tightly than the figures of a column are.
    if not any(len(chain) >= _LETTERS for chain in chains(boxes[tall][:, [1, 0, 3, 2]], 0.35, 0.35)):
        return [], list(rows)
    readings = []
    for turns in (1, 3):
        turned = _turned(boxes, turns, sheet.ink.shape)
        lines, _ = find_lines(Blobs(turned[tall], turned[~tall], turned[:0]))
        ink = np.ascontiguousarray(np.rot90(sheet.ink, turns))
        for row in read_rows(reader, [cut(ink, line) for line in lines if len(line.letters) >= _LETTERS]):
            if sureness([row]) >= 0.85 and any(sum(map(str.isalnum, t.text)) >= _LETTERS - 1 for t in row.tokens):
                readings.append((turns, row, ink.shape))
    # Figures read well both ways up, so the way that gave more goes first.
    sure = {turns: sum(t.sure for way, row, _ in readings if way == turns for t in row.tokens) for turns in (1, 3)}
    readings.sort(key=lambda reading: -sure[reading[0]])
    words: list[Word] = []
    for turns, row, shape in readings:
        found = words_of([row], [])
        placed = _turned(np.array([(w.x0, w.top, w.x1, w.bottom) for w in found], np.int32), 4 - turns, shape)
        if not any(_covers(words, (x0 + x1) / 2, (top + low) / 2) for x0, top, x1, low in placed.tolist()):
            for word, box in zip(found, placed.tolist(), strict=True):
                word.x0, word.top, word.x1, word.bottom = box
                word.turned = True
            words += found
    gone = {
        row
        for row in spare
        if 2 * sum(_covers(words, (a + c) / 2, (b + d) / 2) for a, b, c, d in row.strip.line.letters)
        >= max(1, len(row.strip.line.letters))
    }
    return words, [row for row in rows if row not in gone]


def _turned(boxes: Boxes, turns: int, shape: tuple[int, ...]) -> Boxes:
    """As `np.rot90` moves them, for one or three turns of an image of this shape."""
    x0, top, x1, bottom = boxes.T
    height, width = shape
    moved = (top, width - x1, bottom, width - x0) if turns == 1 else (height - bottom, x0, height - top, x1)
    return np.stack(moved, axis=1).astype(np.int32)


def _covers(words: list[Word], x: float, y: float) -> bool:
    return any(word.x0 <= x <= word.x1 and word.top - 2 <= y <= word.bottom + 2 for word in words)
