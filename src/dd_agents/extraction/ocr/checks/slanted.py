"""Read text that lies aslant on a level page, as a rubber stamp's does."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from dd_agents.extraction.ocr.checks.figure_check import FigureCheck
from dd_agents.extraction.ocr.checks.to_words import words_of
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips, sureness
from dd_agents.extraction.ocr.image.blobs import find_blobs
from dd_agents.extraction.ocr.image.light import marks_of
from dd_agents.extraction.ocr.image.page_image import PageImage, take_apart
from dd_agents.extraction.ocr.image.pixels import Pixels, morph, patches, pixels
from dd_agents.extraction.ocr.image.pose import survey
from dd_agents.extraction.ocr.image.text_lines import Blob
from dd_agents.model.geometry import Transform, box_of, grow
from dd_agents.model.words import Word

_LEVEL_LETTERS, _LEVEL_SLOPE = 3, 0.05  # a line with fewer letters or more slope may be a piece of a slanted one
_SURE_LEVEL, _SURE_SLANTED = 0.85, 0.8  # shares of sure characters
_LEAST_SLANT = 3  # degrees; a line that slopes less is read where it lies
_FEWEST_LETTERS = 4  # as in PAID and VOID
_LETTER_REACH = 0.45  # of its own height, within which a letter has the next word or line of its stamp
_GRID = 4  # pixels; letters are gathered on a copy this much coarser
_MOST_STAMPS = 4  # tried on a page, the fullest first, as a photograph has heaps of shapes without end
# In units.
_MARGIN, _FRAME_REACH = 2, 6  # around a stamp's letters: what is read with them, and where their frame may lie
_FRAME_SIZE = 2.2  # a piece of a frame makes a line of a larger size than print


def read_slanted(
    page: PageImage, readings: Sequence[LineReading], reader: LineReader
) -> tuple[list[Word], list[LineReading]]:
    """The slanted words, and the level readings that were not made of their letters."""
    level = [reading for reading in readings if _is_level(reading)]
    spare = [reading for reading in readings if reading not in level]
    letters = [blob for one in spare for blob in one.strip.line.letters + one.strip.line.attached]
    words: list[Word] = []
    heaps = slanted_heaps(letters, page.ink.shape, page.unit)
    for box in heaps:
        if found := _read_heap(_without_lines(page.whole_ink, box, level), box, reader):
            words += found
            spare = [reading for reading in spare if not _is_of_stamp(reading, box, page.unit)]
    if not words and (heaps or any(len(one.strip.line.letters) >= _CROSSED_LETTERS for one in spare)):
        words = _read_across_print(page, reader)
    return words, [reading for reading in readings if reading in level or reading in spare]


_CROSSED_LETTERS = 8  # in a line of print that was read badly, and so may have a stamp across it
_PALEST, _DARKEST = 0.2, 0.75  # of the print's shade: the ink of a stamp, if it is to be told from the print
_BROAD = 3  # pixels; the blurred edge of a black letter is as pale, and narrower


def _read_across_print(page: PageImage, reader: LineReader) -> list[Word]:
    """Read a stamp that lies across the text, by its paler ink."""
    shade = median(strip.contrast for strip in page.strips)
    pale = morph(
        pixels(cv2.inRange(page.whole_ink, np.array(_PALEST * shade), np.array(_DARKEST * shade))),
        cv2.MORPH_OPEN,
        _BROAD,
    )
    if not pale.any():
        return []
    # Print that crosses a stroke leaves a gap in it.
    stamp = morph(pale, cv2.MORPH_CLOSE, page.unit / 2) & marks_of(page.whole_ink, page.unit) | pale
    for x0, top, x1, bottom in slanted_heaps(find_blobs(stamp, page.unit).letters.tolist(), stamp.shape, page.unit):
        if words := _read_heap(stamp[top:bottom, x0:x1], [x0, top, x1, bottom], reader):
            return words
    return []


def _is_of_stamp(reading: LineReading, box: Blob, unit: float) -> bool:
    """Whether a level reading was made of a stamp's letters, or of the frame that lies a little outside them."""
    line = reading.strip.line
    is_frame = reading.length <= 2 and (line.size > _FRAME_SIZE * unit or not any(map(str.isalnum, reading.text)))
    x0, top, x1, bottom = grow((box[0], box[1], box[2], box[3]), _FRAME_REACH * unit if is_frame else 0)
    return x0 < (line.x0 + line.x1) / 2 < x1 and top < line.foot <= bottom


def _is_level(reading: LineReading) -> bool:
    line = reading.strip.line
    is_straight = len(line.letters) >= _LEVEL_LETTERS and abs(line.slope) < _LEVEL_SLOPE
    return is_straight and sureness([reading]) >= _SURE_LEVEL and line.evenness > 1 / 2


def slanted_heaps(letters: list[Blob], shape: tuple[int, ...], unit: float) -> list[Blob]:
    """The boxes of groups of letters that lie close together, and not in one level row or one column."""
    letters = [blob for blob in letters if blob[3] - blob[1] > unit]
    if len(letters) < _FEWEST_LETTERS:
        return []
    rows, columns = shape
    near = np.zeros((rows // _GRID + 1, columns // _GRID + 1), np.uint8)
    boxes = np.array(letters)
    reach = _LETTER_REACH * (boxes[:, 2:] - boxes[:, :2]).min(axis=1, keepdims=True).clip(min=unit)
    for x0, top, x1, bottom in ((boxes + reach * [-1, -1, 1, 1]) // _GRID).astype(int).tolist():
        cv2.rectangle(near, (x0, top), (x1, bottom), (1,), cv2.FILLED)
    heaps, margin = [], round(_MARGIN * unit)
    for x, y, width, height, _ in (_GRID * patches(near)).tolist():
        own = boxes[(boxes[:, :2] >= (x, y)).all(axis=1) & (boxes[:, 2:] <= (x + width, y + height)).all(axis=1)]
        if len(own) >= _FEWEST_LETTERS and _is_aslant(own):
            box = [max(0, x - margin), max(0, y - margin), x + width + margin, y + height + margin]
            heaps.append((len(own), box))
    return [box for _, box in sorted(heaps, reverse=True)[:_MOST_STAMPS]]


def _is_aslant(letters: np.ndarray) -> bool:
    """Whether most letters have their nearest neighbour neither beside them nor above them."""
    middles = (letters[:, :2] + letters[:, 2:]) / 2
    steps = middles[None] - middles[:, None]
    distances = np.hypot(*steps.T)
    np.fill_diagonal(distances, np.inf)
    across, down = steps[np.arange(len(steps)), distances.argmin(axis=1)].T
    fourfold = np.exp(4j * np.arctan2(down, across)).mean()  # alike for the four ways along and across a line
    return bool(abs(fourfold) > 1 / 2 and abs(np.angle(fourfold, deg=True)) / 4 > _LEAST_SLANT)


def _read_heap(ink: Pixels, box: Blob, reader: LineReader) -> list[Word]:
    """Read a part of the page as a page of its own, and put its words back in their places."""
    grey = 255 - ink
    pose = survey(grey)
    if pose is None or abs(pose.skew) < _LEAST_SLANT:
        return []
    trials = []
    for turns in (0, 2):
        part = take_apart(grey, pose.turned(turns))
        trials.append((part, [one for one in read_strips(reader, part.strips) if sureness([one]) >= _SURE_SLANTED]))
    part, readings = max(
        trials, key=lambda trial: sum(len(word.text) * word.confidence**2 for one in trial[1] for word in one.words)
    )
    if not any(sum(map(str.isalnum, word.text)) >= _FEWEST_LETTERS for one in readings for word in one.words):
        return []
    readings = [one for one in readings if sum(map(str.isalnum, one.text)) > 1]  # the rest is of the frame
    figures = FigureCheck(part.whole_ink, readings)
    figures.settle()
    figures.judge_rest()
    words = words_of(readings, [])
    back = Transform(*part.to_given.ravel().tolist()).then(Transform(c=box[0], f=box[1]))
    for word in words:
        word.x0, word.top, word.x1, word.bottom = back.box(box_of(word))
        word.turned = True
    return words


def _without_lines(ink: Pixels, box: Blob, level: list[LineReading]) -> Pixels:
    x0, top, x1, bottom = box
    part = ink[top:bottom, x0:x1].copy()
    for line in (reading.strip.line for reading in level):
        corners = (
            (line.x0 - x0, round(line.foot - line.above) - top),
            (line.x1 - x0, round(line.foot + line.below) - top),
        )
        cv2.rectangle(part, *corners, (0,), cv2.FILLED)
    return part
