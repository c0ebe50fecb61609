"""Read (i), (ii) and (iii) by their dots. With no word beside them, the networks miscount the strokes or see an @."""

import re
from collections.abc import Sequence

from dd_agents.extraction.ocr.engines.read_lines import LineReading
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.pixels import patches
from dd_agents.extraction.ocr.image.strips import SOLID, Strip

_STROKES = re.compile(r"[(@G0Oil1It!|)]{0,5}")  # all that such ink is read as
_MOST_DOTS = 3
_COUNTED = 0.9  # the confidence of a numeral that was read in this way
# In sizes.
_WIDEST_ITEM = 2.6
_BRACKET_TOP, _BRACKET_HANG = 0.8, 0.1  # over and under the baseline
_DOT_FOOT = 0.6  # over the baseline
_WIDEST_STROKE = 0.5  # with its serifs; a v is wider


def count_dots(readings: Sequence[LineReading]) -> None:
    for reading in readings:
        line = reading.strip.line
        is_alone = line.width < _WIDEST_ITEM
        old = reading.words if is_alone else reading.words[:1]
        if (old or is_alone) and _STROKES.fullmatch("".join(word.text for word in old)):
            x0, x1 = (line.x0, line.x1) if is_alone else (old[0].x0, old[0].x1)
            if dots := _dots_between_brackets(reading.strip.part(x0, x1)):
                text = f"({'i' * dots})"
                reading.put(old, [WordReading(text, x0, x1, _COUNTED, len(text), settled=True)])


def _dots_between_brackets(strip: Strip) -> int:
    """How many dotted strokes stand between two brackets; 0 if the ink is anything else."""
    size, baseline = strip.line.size, strip.baseline
    blobs = sorted(patches((strip.ink > SOLID).view("u1")).tolist())
    boxes = [(x, baseline - y, x + width, baseline - y - height) for x, y, width, height, _ in blobs]  # y runs up
    inside = boxes[1:-1]
    if not inside or any(
        top < _BRACKET_TOP * size or foot > -_BRACKET_HANG * size for _, top, _, foot in (boxes[0], boxes[-1])
    ):
        return 0
    strokes = [box for box in inside if box[3] < _DOT_FOOT * size]
    dots = len(inside) - len(strokes)
    are_small = all(top < _BRACKET_TOP * size and foot > -_BRACKET_HANG * size for _, top, _, foot in strokes)
    width = sum(x1 - x0 for x0, _, x1, _ in strokes)
    return dots if are_small and len(strokes) <= dots <= _MOST_DOTS and 0 < width < _WIDEST_STROKE * size * dots else 0
