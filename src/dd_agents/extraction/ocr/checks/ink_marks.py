"""What the ink says beside its letters: footnote marks, strike-throughs, bullets and the dashes that mean nil."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, confidence, read_strips
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.ruling import FEWEST_CROSSINGS, Stroke
from dd_agents.extraction.ocr.image.strips import Strip, cut
from dd_agents.extraction.ocr.image.text_lines import Blob, InkLine

BULLET = "•"
_MARK = re.compile(r"\d{1,3}(,\d{1,2})*\)?|(\((\d{1,2}|[a-z])\),?)+|\[\d{1,2}\]")
_SYMBOLS = frozenset("*™®'’‘“”\"")  # raised, and harmless in their line
_ORDINAL = re.compile("st|nd|rd|th")
_GENITIVE = re.compile(r"[sS][.,;:)]?")
_LIKELY_MARK = 0.6  # the confidence from which a reading of raised ink is believed
_SURE_MARK = 0.9  # the confidence from which PP-OCR is not asked as well


def lift_marks(page: PageImage, reader: LineReader, careful: LineReader) -> dict[InkLine, list[WordReading]]:
    """Take bullets and raised marks out of their lines, so that a footnote's number never becomes a digit."""
    lifted: dict[InkLine, list[WordReading]] = {}
    page.ink = page.ink.copy()

    def lift(line: InkLine, blobs: list[Blob], word: WordReading) -> None:
        for x0, top, x1, bottom in blobs:
            page.ink[max(0, top - 1) : bottom + 1, x0 : x1 + 1] = 0
        lifted.setdefault(line, []).append(word)

    found = [(strip.line, group) for strip in page.strips for group in _raised_groups(page, strip)]
    marks = read_strips(reader, [cut(page.ink, _line_of(group)) for _, group in found])
    for (line, group), mark in zip(found, marks, strict=True):
        if not _SYMBOLS.isdisjoint(mark.text) and (len(group) == 1 or confidence(mark.words) > _LIKELY_MARK):
            continue
        if careful is not reader and not (_mark_text(mark) and confidence(mark.words) > _SURE_MARK):
            [mark] = read_strips(careful, [mark.strip])
        if (text := _mark_text(mark)) and confidence(mark.words) > _LIKELY_MARK:
            word = WordReading(text, group[0][0], mark.strip.line.x1, confidence(mark.words), len(text), raised=True)
            lift(line, group, word)
    for strip in page.strips:
        if bullet := _bullet(page, strip.line):
            lift(strip.line, [bullet], WordReading(BULLET, bullet[0], bullet[2], 1.0, 1))
    for index, strip in enumerate(page.strips):
        if strip.line in lifted:
            breaks = tuple((word.x0 + word.x1) / 2 for word in lifted[strip.line])
            page.strips[index] = replace(cut(page.ink, strip.line, strip.contrast), breaks=breaks)
    return lifted


def _line_of(group: list[Blob]) -> InkLine:
    """A line for one mark, fitted to the outline of the whole, since print this small falls into pieces."""
    x0, top, _, _ = map(min, zip(*group, strict=True))
    _, _, x1, bottom = map(max, zip(*group, strict=True))
    return InkLine(x0, x1, bottom, 0.0, bottom - top, bottom - top, 0.0, group)


def _mark_text(mark: LineReading) -> str | None:
    """The footnote mark or the ending of an ordinal that was read, if it is one."""
    text = mark.text.replace(" ", "")
    text = {"l": "1", "I": "1", "(l)": "(1)", "(I)": "(1)"}.get(text, text)
    return text if _MARK.fullmatch(text) or _ORDINAL.fullmatch(text) else None


def put_back(reading: LineReading, lifted: list[WordReading]) -> None:
    """Return lifted marks to their line once it is read. The ending of an ordinal joins its number."""
    for word in lifted:
        before = [other for other in reading.words if other.x0 < word.x0]
        after = reading.words[len(before) :]
        if _ORDINAL.fullmatch(word.text) and before:
            before[-1].text += word.text
            before[-1].x1 = word.x1
        elif word.text == "1" and before and after and _GENITIVE.fullmatch(after[0].text):  # a straight apostrophe
            before[-1].text += f"'{after[0].text}"
            before[-1].x1 = after[0].x1
            reading.put(after[:1], [])
        else:
            reading.put([], [word])


# In sizes.
_LEAST_LIFT = 0.1  # of a raised blob's foot; a letter on the baseline misses it by less
_TALLEST_RAISED = 1.05  # a mark is set no larger than its line
_STEM_FOOT = 0.15  # above the baseline; ink there, under a blob, is the letter that the blob belongs to
_MARK_GAP = 0.35  # the widest within one mark

_LONGEST_MARK = 12  # blobs; more are a line of their own


def _raised_groups(page: PageImage, strip: Strip) -> list[list[Blob]]:
    """Runs of blobs that are well above the baseline and taller than a quotation mark."""
    line, size = strip.line, strip.line.size
    blobs = line.letters + line.attached
    lifts = [line.intercept + line.slope * x0 - bottom for x0, _, _, bottom in blobs]
    raised = sorted(
        blob
        for blob, lift in zip(blobs, lifts, strict=True)
        if lift > _LEAST_LIFT * size and blob[3] - blob[1] < _TALLEST_RAISED * size
    )
    groups: list[list[Blob]] = []
    for blob in raised:
        middle, foot = (blob[0] + blob[2]) / 2, round(line.baseline(blob[0]))
        if page.ink[foot - round(_STEM_FOOT * size) : foot, int(middle)].max(initial=0) > strip.contrast / 2:
            continue  # the dot of an i, or an accent
        if groups and blob[0] - groups[-1][-1][2] < _MARK_GAP * size:
            groups[-1].append(blob)
        else:
            groups.append([blob])
    return [group for group in groups if len(group) <= _LONGEST_MARK and _stands_free(page, strip, group)]


# In sizes.
_LOWEST_MARK = 0.53  # an apostrophe is shorter
_MARK_TOP, _MARK_FOOT = 0.92, 0.24  # the least height above the baseline of its top, and of its highest foot
_AFTER_TOP, _AFTER_BOTTOM, _AFTER_WIDTH = 0.7, 0.3, 0.3  # the patch after it, which the stroke of "%" would cross

_BLANK_SHARE = 0.22  # of the line's contrast; even the faint stem of a broken letter is darker


def _stands_free(page: PageImage, strip: Strip, group: list[Blob]) -> bool:
    """Whether raised ink is a mark. The bowl of a broken P, the ring of "%" and an apostrophe read as digits too."""
    size = strip.line.size
    x0, x1, baseline = group[0][0], max(blob[2] for blob in group), round(strip.line.baseline(group[0][0]))
    top, feet = min(blob[1] for blob in group), [blob[3] for blob in group]
    bottom = max(feet)
    if bottom - top < _LOWEST_MARK * size:
        return False
    if baseline - top < _MARK_TOP * size or baseline - min(feet) < _MARK_FOOT * size:
        return False
    faint = _BLANK_SHARE * strip.contrast
    below = page.ink[bottom + 1 : baseline + 1, x0 + 1 : x1 - 1]
    rows = slice(max(0, round(baseline - _AFTER_TOP * size)), round(baseline - _AFTER_BOTTOM * size))
    after = page.ink[rows, x1 + 1 : x1 + int(_AFTER_WIDTH * size)]
    opens_line = x0 <= strip.line.x0 + 1
    return bool(below.max(initial=0) <= faint and (opens_line or after.max(initial=0) <= faint))


_SMALLEST_BULLET, _LARGEST_BULLET = 0.4, 1.3  # units; a full stop is smaller
_NARROWEST_BULLET, _WIDEST_BULLET = 0.75, 1.33  # width over height
_BULLET_GAP = 0.6  # of its width, to the text after it; a blotted letter stands closer
_BULLET_LIFT = 0.05  # sizes; a blotted letter stands on the baseline
_BULLET_SHADE = 0.6  # of its darkest pixel, from which a pixel is solid
_BULLET_FILL = 0.6  # the solid share of its box; a disc covers about 0.79


def _bullet(page: PageImage, line: InkLine) -> Blob | None:
    """A solid, roundish blob that opens a line or stands alone."""
    blobs = sorted(line.letters + line.attached)
    if not blobs:
        return None
    first, *rest = blobs
    x0, top, x1, bottom = first
    width, height = x1 - x0, bottom - top
    if not _SMALLEST_BULLET * page.unit < height < _LARGEST_BULLET * page.unit:
        return None
    if not _NARROWEST_BULLET < width / height < _WIDEST_BULLET:
        return None
    if rest and (rest[0][0] - x1 < _BULLET_GAP * width or line.baseline(x0) - bottom < _BULLET_LIFT * line.size):
        return None
    patch = page.ink[top:bottom, x0:x1]
    solid = patch > _BULLET_SHADE * patch.max()
    middle_half = solid[height // 4 : height - height // 4, width // 4 : width - width // 4]
    return first if middle_half.all() and solid.mean() > _BULLET_FILL else None


# In sizes.
_STRIKE_OVERHANG = 1.5  # a rule that runs further past the text belongs to a form or a table
_LOWEST_STRIKE, _HIGHEST_STRIKE = 0.2, 0.58  # above the baseline: the middle of the small letters


def strikes_through(line: InkLine, strokes: list[Stroke]) -> list[Stroke]:
    """The strokes that strike out some of this line."""
    left, right = line.x0 - _STRIKE_OVERHANG * line.size, line.x1 + _STRIKE_OVERHANG * line.size
    lowest, highest = _LOWEST_STRIKE * line.size, _HIGHEST_STRIKE * line.size
    return [
        stroke
        for stroke in strokes
        if stroke.crossings >= FEWEST_CROSSINGS
        and left < stroke.start < stroke.end < right
        and lowest < line.baseline((stroke.start + stroke.end) / 2) - stroke.middle < highest
    ]


class _Dash(NamedTuple):
    """The least that a dash has."""

    shape: float  # width over height
    length: float  # in units; a speck is shorter
    shade: float  # of its neighbour's contrast; fainter is dirt


_ANYWHERE = _Dash(1.8, 0.45, 0.5)
_AMONG_FIGURES = _Dash(1.5, 0.3, 0.35)  # a hyphen or a hairline, too far from any figure to pass for its minus
_FEWEST_FIGURES, _OWN_CELL = 2, 2  # in its row; and sizes from the nearest line
_LONGEST_DASH = 2  # sizes; longer is a rule
_LOWEST_DASH, _HIGHEST_DASH = 0.15, 0.65  # sizes above the baseline; lower is an underline


def nil_dashes(page: PageImage, readings: list[LineReading]) -> list[LineReading]:
    """Read the dashes that stand alone in table cells. Too small to make a line, each borrows a neighbour's."""
    x0, top, x1, bottom = page.loose.T
    dashes = page.loose[x1 - x0 > np.maximum(_AMONG_FIGURES.shape * (bottom - top), _AMONG_FIGURES.length * page.unit)]
    anchors = [reading for reading in readings if reading.words]
    if not len(dashes) or not anchors:
        return []
    lines = [reading.strip.line for reading in anchors]
    feet, sizes, starts, ends = np.array([(line.foot, line.size, line.x0, line.x1) for line in lines]).T
    found = []
    for left, high, right, low in dashes.tolist():
        height = (feet - (high + low) / 2) / sizes
        distance = np.maximum(starts - right, left - ends)
        is_level = (height > _LOWEST_DASH) & (height < _HIGHEST_DASH)
        level = np.flatnonzero(is_level & (right - left < _LONGEST_DASH * sizes))
        if len(level) and distance[level].min() > 0:
            index = level[distance[level].argmin()]
            anchor = anchors[index]
            figures = sum(anchors[one].text.strip("$(%) ")[-1:].isdigit() for one in level)
            is_cell = figures >= _FEWEST_FIGURES and distance[index] > _OWN_CELL * sizes[index]
            least = _AMONG_FIGURES if is_cell else _ANYWHERE
            is_long = right - left > max(least.shape * (low - high), least.length * page.unit)
            if is_long and page.ink[high:low, left:right].max() > least.shade * anchor.strip.contrast:
                line = replace(anchor.strip.line, x0=left, x1=right, intercept=float(feet[index]), slope=0.0)
                word = WordReading("—" if right - left > line.size else "-", left, right, 1.0, 1)
                found.append(LineReading(replace(anchor.strip, line=line), [word], anchor.reader))
    return found
