"""Read text that runs up or down an otherwise level page: a margin stamp, or the heads of narrow columns."""

from collections.abc import Sequence

import numpy as np

from dd_agents.extraction.ocr.checks.to_words import words_of
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips, sureness
from dd_agents.extraction.ocr.image.blobs import LOWEST_LETTER, Blobs, Boxes, chains
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.strips import cut
from dd_agents.extraction.ocr.image.text_lines import find_lines
from dd_agents.model.words import Word

_FEWEST_LETTERS = 5  # in a turned line; fewer stand above each other by chance
_FEWEST_CHARACTERS = _FEWEST_LETTERS - 1  # in its best word
_SURE_TURNED = 0.85  # the share of sure characters that a turned line needs
_SHORT_LINE, _POOR_LINE = 4, 0.7  # a level line with fewer letters, or a smaller sure share, may be of turned ones
_LETTER_GAP = 0.35  # letter heights; letters are packed more tightly than the figures of a column are
_SLACK = 2  # pixels above and below a word's box
_TURNS = (1, 3)  # quarter turns, for text that runs down and up


def read_sideways(
    page: PageImage, readings: Sequence[LineReading], reader: LineReader
) -> tuple[list[Word], list[LineReading]]:
    """The turned words, and the level readings that were not made of their letters."""
    spare = [one for one in readings if len(one.strip.line.letters) < _SHORT_LINE or sureness([one]) < _POOR_LINE]
    blobs = [blob for one in spare for blob in one.strip.line.letters + one.strip.line.attached]
    boxes = np.vstack([np.array(blobs, np.int32).reshape(-1, 4), page.loose])
    boxes = boxes[boxes[:, 2] - boxes[:, 0] > 1]
    is_letter = boxes[:, 2] - boxes[:, 0] >= LOWEST_LETTER * page.unit
    transposed = boxes[is_letter][:, [1, 0, 3, 2]]
    if not any(len(chain) >= _FEWEST_LETTERS for chain in chains(transposed, _LETTER_GAP, _LETTER_GAP)):
        return [], list(readings)
    found = {turns: _read_turned(page, boxes[is_letter], boxes[~is_letter], turns, reader) for turns in _TURNS}
    # Figures read well both ways up, so the way that gave more goes first.
    sure = {turns: sum(word.sure for one in found[turns] for word in one.words) for turns in _TURNS}
    words: list[Word] = []
    for turns in sorted(_TURNS, key=lambda turns: -sure[turns]):
        for reading in found[turns]:
            words += _turned_back(reading, turns, page, words)
    gone = {reading for reading in spare if _is_mostly_covered(reading, words)}
    return words, [reading for reading in readings if reading not in gone]


def _read_turned(page: PageImage, letters: Boxes, small: Boxes, turns: int, reader: LineReader) -> list[LineReading]:
    """The lines that these blobs make on the turned page, where they read convincingly."""
    shape = page.ink.shape
    lines, _ = find_lines(Blobs(_turned(letters, turns, shape), _turned(small, turns, shape), small[:0], small[:0]))
    ink = np.ascontiguousarray(np.rot90(page.ink, turns))
    return [
        reading
        for reading in read_strips(reader, [cut(ink, line) for line in lines if len(line.letters) >= _FEWEST_LETTERS])
        if sureness([reading]) >= _SURE_TURNED
        and any(sum(map(str.isalnum, word.text)) >= _FEWEST_CHARACTERS for word in reading.words)
    ]


def _turned_back(reading: LineReading, turns: int, page: PageImage, taken: list[Word]) -> list[Word]:
    """The words of a turned line in their places on the page, or none if its ink was read the other way up."""
    words = words_of([reading], [])
    boxes = np.array([(word.x0, word.top, word.x1, word.bottom) for word in words], np.int32)
    placed = _turned(boxes, 4 - turns, page.ink.shape[::-1]).tolist()
    if any(_covers(taken, box) for box in placed):
        return []
    for word, box in zip(words, placed, strict=True):
        word.x0, word.top, word.x1, word.bottom = box
        word.turned = True
    return words


def _is_mostly_covered(reading: LineReading, words: list[Word]) -> bool:
    letters = reading.strip.line.letters
    return bool(letters) and sum(_covers(words, letter) for letter in letters) >= len(letters) / 2


def _turned(boxes: Boxes, turns: int, shape: tuple[int, ...]) -> Boxes:
    """Move boxes as `np.rot90` does, for one or three turns of an image of this shape."""
    x0, top, x1, bottom = boxes.T
    height, width = shape
    moved = (top, width - x1, bottom, width - x0) if turns == 1 else (height - bottom, x0, height - top, x1)
    return np.stack(moved, axis=1).astype(np.int32)


def _covers(words: list[Word], box: list[int]) -> bool:
    """Whether the middle of the box lies in one of the words."""
    x0, top, x1, bottom = box
    x, y = (x0 + x1) / 2, (top + bottom) / 2
    return any(word.x0 <= x <= word.x1 and word.top - _SLACK <= y <= word.bottom + _SLACK for word in words)
