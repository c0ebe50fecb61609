"""Find which way up a page is, and which language reads it best, by reading a few lines."""

from collections.abc import Sequence
from typing import NamedTuple

from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, read_rows, sureness
from dd_agents.extraction.ocr.image.page_image import Sheet, take_apart
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.pose import Pose
from dd_agents.extraction.ocr.image.strips import Strip

CONVINCING = 0.85  # text read the wrong way up scores about half
_LEGIBLE = 0.68
_HANDICAP = 4
_UPRIGHT_BIAS = 0.08


class Trial(NamedTuple):
    sheet: Sheet
    reader: Reader
    score: float


def sample(strips: Sequence[Strip], count: int = 4, sizes: int = 14) -> list[Strip]:
    """The starts of a few of the longest lines, spread down the page."""
    printed = [strip for strip in strips if strip.line.looks_printed] or strips
    longest = set(sorted(printed, key=lambda strip: -len(strip.line.letters))[: max(count, len(printed) // 2)])
    spread = [strip for strip in printed if strip in longest]
    return [strip.start(sizes) for strip in spread[:: max(1, len(spread) // count)][:count]]


def score(rows: Sequence[Row]) -> float:
    return sureness(rows, _HANDICAP)


def trial(sheet: Sheet, readers: Sequence[Reader], count: int = 4) -> Trial:
    strips = sample(sheet.strips, count)
    readings = [(reader, read_rows(reader, strips)) for reader in readers]
    reader, rows = max(readings, key=lambda pair: sum(t.confidence * t.sure for row in pair[1] for t in row.tokens))
    return Trial(sheet, reader, score(rows))


def trials(grey: Pixels, pose: Pose, readers: Sequence[Reader], count: int) -> list[Trial]:
    """Each way up in order of likelihood, until one reads convincingly."""
    made = []
    for turns in (0, 2, 1, 3):
        made.append(trial(take_apart(grey, pose.turned(turns)), readers, count))
        if made[-1].score >= CONVINCING:
            return made[-1:]
        if turns == 2 and (better := best(made)).score >= max(_LEGIBLE, min(one.score for one in made) + 0.2):
            return [better]
    if best(made).score < _LEGIBLE:  # a scan can be stored as its mirror image
        for turns in (0, 2):
            mirrored = trial(take_apart(grey, pose.turned(turns)._replace(mirrored=True)), readers, count)
            if mirrored.score >= CONVINCING:
                return [mirrored]
    return made


def best(made: Sequence[Trial]) -> Trial:
    """A page is turned only on real evidence: a lone 6 is not a 9."""
    highest = max(one.score for one in made)
    bias = _UPRIGHT_BIAS if highest > 0.55 else 3 * _UPRIGHT_BIAS
    return max(made, key=lambda one: one.score + bias * (one.sheet.pose.turns == 0))
