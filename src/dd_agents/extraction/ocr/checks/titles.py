"""Read a title that is so large and heavy that its strokes were taken for tinted paper, as coloured ones are."""

from collections.abc import Sequence

import numpy as np

from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips, sureness
from dd_agents.extraction.ocr.image.blobs import chains, find_blobs
from dd_agents.extraction.ocr.image.light import ink_of, marks_of
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.pixels import enlarged, halved
from dd_agents.extraction.ocr.image.strips import cut
from dd_agents.extraction.ocr.image.text_lines import InkLine, fit

_LARGE = 5  # units; the strokes of a smaller letter are narrow enough to be seen as ink
_SHRINK = 4  # times; at this scale a title is of the size of ordinary print
_FEWEST_LETTERS = 3
_WORD_GAP = 1.2  # heights of a letter
_SURE = 0.85  # the share of sure characters in a line that was read well


def with_titles(page: PageImage, readings: Sequence[LineReading], reader: LineReader) -> list[LineReading]:
    """The readings, with such titles in place of what was made of their pieces."""
    if not any(reading.strip.line.size > _LARGE * page.unit for reading in readings):
        return list(readings)
    ink = ink_of(halved(halved(page.grey)), page.unit)
    letters = find_blobs(marks_of(ink, page.unit), page.unit).letters * _SHRINK
    large = letters[letters[:, 3] - letters[:, 1] > _LARGE * page.unit]
    lines = [fit(chain.tolist()) for chain in chains(large, _WORD_GAP, _WORD_GAP) if len(chain) >= _FEWEST_LETTERS]
    full_size = np.ascontiguousarray(enlarged(ink, _SHRINK, page.ink.shape))
    titles = [one for one in read_strips(reader, [cut(full_size, line) for line in lines]) if sureness([one]) >= _SURE]
    return titles + [one for one in readings if not any(_holds(title.strip.line, one.strip.line) for title in titles)]


def _holds(title: InkLine, line: InkLine) -> bool:
    middle = line.foot - line.size / 2
    return (
        title.x0 < (line.x0 + line.x1) / 2 < title.x1 and title.foot - title.above < middle < title.foot + title.below
    )
