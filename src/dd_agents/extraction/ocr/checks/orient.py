"""Find which way up a page is, and which language reads it best, by reading a few lines."""

from collections.abc import Sequence
from typing import NamedTuple

from dd_agents.extraction.ocr.checks import skim
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips, sureness
from dd_agents.extraction.ocr.engines.readers import Readers
from dd_agents.extraction.ocr.image.page_image import PageImage, take_apart
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.pose import Pose
from dd_agents.extraction.ocr.image.strips import Strip
from dd_agents.extraction.writing_systems import count_letters

WAYS_UP = (0, 2, 1, 3)  # quarter turns from the surveyed pose, the likeliest first
_SAMPLE_LINES, _SAMPLE_SIZES = 4, 14  # a few words of a few lines are enough
_SLOW_SAMPLE_LINES = 3  # for PP-OCR
_LINES_A_LANGUAGE = 2  # and as many again for the way up: choosing a language takes a larger sample
_HANDICAP = 4  # characters, so that a tiny sample cannot convince

# Scores, which are shares of sure characters.
_CONVINCING = 0.85  # text read the wrong way up scores about half
_LEGIBLE = 0.68  # enough, with a clear lead over the other way up
_CLEAR_LEAD = 0.2
_CHANCE = 0.55  # no more than the wrong way up can score
_UPRIGHT_BIAS = 0.08  # added for a page that needs no turning, as most do not
_BIAS_BY_CHANCE = 3 * _UPRIGHT_BIAS  # added instead when no way up scores above chance


class Trial(NamedTuple):
    """One way up, with the reader that read a sample of it best."""

    page: PageImage
    reader: LineReader
    score: float
    readings: list[LineReading]

    @property
    def letters(self) -> dict[str, int]:
        """How many of each script were read, the commonest first."""
        return count_letters("".join(reading.text for reading in self.readings))


def sample(strips: Sequence[Strip], count: int = _SAMPLE_LINES) -> list[Strip]:
    """The starts of a few of the longest lines, spread down the page."""
    printed = [strip for strip in strips if strip.line.looks_printed] or strips
    longest = set(sorted(printed, key=lambda strip: -len(strip.line.letters))[: max(count, len(printed) // 2)])
    spread = [strip for strip in printed if strip in longest]
    step = max(1, len(spread) // count)
    return [strip.start(_SAMPLE_SIZES) for strip in spread[::step][:count]]


def score(readings: Sequence[LineReading]) -> float:
    """How well a sample was read, from 0 to 1."""
    return sureness(readings, _HANDICAP)


def trial(page: PageImage, readers: Sequence[LineReader], count: int = _SAMPLE_LINES) -> Trial:
    """Read a sample of the page with each reader, and keep the one that was sure of most."""
    strips = sample(page.strips, count)
    # Readers are compared by their own confidence. One alone may be helped.
    read = {reader: (read_strips if len(readers) > 1 else skim.read_lines)(reader, strips) for reader in readers}
    chosen = max(read, key=lambda reader: _sure_characters(read[reader]))
    return Trial(page, chosen, score(read[chosen]), read[chosen])


def trial_in_each(page: PageImage, readers: Readers) -> Trial:
    """The trial of the language that suits the page best."""
    count = _LINES_A_LANGUAGE * (1 + len(readers.first)) if readers.are_fast else _SLOW_SAMPLE_LINES
    return trial(page, readers.first, count)


def _sure_characters(readings: Sequence[LineReading]) -> float:
    """Counted by the confidence of their words."""
    return sum(word.confidence * word.sure for reading in readings for word in reading.words)


def trials(grey: Pixels, pose: Pose, readers: Readers) -> list[Trial]:
    """Try each way up in order of likelihood, until one reads convincingly."""
    made = []
    for turns in WAYS_UP:
        made.append(trial_in_each(take_apart(grey, pose.turned(turns)), readers))
        if made[-1].score >= _CONVINCING:
            return made[-1:]
        if turns == 2:  # a clear winner of the first two spares the sideways trials
            if not readers.are_named and (foreign := _in_other_script(made, readers)):
                return [foreign]
            better = best(made)
            if better.score >= max(_LEGIBLE, min(one.score for one in made) + _CLEAR_LEAD):
                return [better]
    if best(made).score < _LEGIBLE:  # a scan can be stored as its mirror image
        for turns in (0, 2):
            mirrored = trial_in_each(take_apart(grey, pose.turned(turns)._replace(mirrored=True)), readers)
            if mirrored.score >= _CONVINCING:
                return [mirrored]
    return made


_FOREIGN_LETTERS = 0.6  # of a sample's characters; figures read well in every script


def _in_other_script(made: Sequence[Trial], readers: Readers) -> Trial | None:
    """The trial of a reader of another script, if it reads the page convincingly and clearly better."""
    attempts = [(own, witness, _SAMPLE_LINES) for own in made for witness in readers.witnesses()]
    if best(made).score < _CHANCE and _is_legible(made[0].page):
        attempts.append((made[0], PpOcrReader(), _SLOW_SAMPLE_LINES - 1))
    for own, witness, count in attempts:
        tried = trial(own.page, [witness], count)
        foreign = sum(number for script, number in tried.letters.items() if script not in readers.scripts)
        is_foreign = foreign > _FOREIGN_LETTERS * sum(reading.length for reading in tried.readings)
        if is_foreign and tried.score >= max(_CONVINCING, own.score + _UPRIGHT_BIAS):
            return tried
    return None


_TELLING_LETTERS = 5  # a page with no line this long cannot show its way up to any reader
_PP_OCR_READS_IT = 0.6  # a lower score may mean a script that PP-OCR lacks


def choose(made: Sequence[Trial], readers: Readers) -> Trial:
    """The trial of the right way up. Where none has a clear lead, other readers are asked."""
    chosen = best(made)
    # Figures half read upside down can lead a sample of another script, so a lead below chance turns no page.
    rivals = [
        one.page
        for one in made
        if one.score > chosen.score - _CLEAR_LEAD or (chosen.score < _CHANCE and not one.page.pose.turns)
    ]
    legible = list(filter(_is_legible, rivals))
    if len(rivals) == 1 or not legible:
        return chosen
    # The page is poor or in another script, and a reader that suits it better may know its way up.
    others = [trial(page, [PpOcrReader()], _SLOW_SAMPLE_LINES) for page in legible]
    if best(others).score < _PP_OCR_READS_IT and (witnesses := readers.witnesses()):
        others += [trial(page, witnesses) for page in legible]
    page = best([chosen, *others]).page
    return next(one for one in made if one.page is page)


def _is_legible(page: PageImage) -> bool:
    return any(len(strip.line.letters) >= _TELLING_LETTERS for strip in page.strips)


def best(made: Sequence[Trial]) -> Trial:
    """The trial with the best score. A page is turned only on real evidence: a lone 6 is not a 9."""
    highest = max(one.score for one in made)
    bias = _UPRIGHT_BIAS if highest > _CHANCE else _BIAS_BY_CHANCE
    return max(made, key=lambda one: one.score if one.page.pose.turns else one.score + bias)
