"""What the ink says beside its letters: footnote marks, strike-throughs, bullets and the dashes that mean nil."""

import re
from dataclasses import replace

import numpy as np

from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, confidence, read_rows
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.image.ruling import Stroke
from dd_agents.extraction.ocr.image.strips import Strip, Token, cut
from dd_agents.extraction.ocr.image.text_lines import Blob, Line

_MARK = re.compile(r"\d{1,3}(,\d{1,2})*\)?|(\((\d{1,2}|[a-z])\),?)+|\[\d{1,2}\]")
_SYMBOLS = frozenset("*™®'’‘“”\"")  # raised, and harmless in their line
_ORDINAL = re.compile("st|nd|rd|th")


def lift_marks(sheet: Sheet, reader: Reader, careful: Reader) -> dict[Line, list[Token]]:
    """Take bullets and raised marks out of their lines, so that a footnote's number never becomes a digit."""
    lifted: dict[Line, list[Token]] = {}

    def lift(line: Line, blobs: list[Blob], token: Token) -> None:
        for x0, top, x1, bottom in blobs:
            sheet.ink[max(0, top - 1) : bottom + 1, x0 : x1 + 1] = 0
        lifted.setdefault(line, []).append(token)

    found = [(strip.line, group) for strip in sheet.strips for group in _raised_groups(sheet, strip)]
    marks = read_rows(reader, [cut(sheet.ink, _line_of(group)) for _, group in found])
    for (line, group), mark in zip(found, marks, strict=True):
        if not _SYMBOLS.isdisjoint(mark.text) and (len(group) == 1 or confidence(mark.tokens) > 0.6):
            continue
        if careful is not reader and not (_mark_text(mark) and confidence(mark.tokens) > 0.9):
            [mark] = read_rows(careful, [mark.strip])
        if (text := _mark_text(mark)) and confidence(mark.tokens) > 0.6:
            lift(
                line,
                group,
                Token(text, group[0][0], mark.strip.line.x1, confidence(mark.tokens), len(text), raised=True),
            )
    for strip in sheet.strips:
        if bullet := _bullet(sheet, strip.line):
            lift(strip.line, [bullet], Token("•", bullet[0], bullet[2], 1.0, 1))
    for index, strip in enumerate(sheet.strips):
        if strip.line in lifted:
            breaks = tuple((token.x0 + token.x1) / 2 for token in lifted[strip.line])
            sheet.strips[index] = replace(cut(sheet.ink, strip.line, strip.contrast), breaks=breaks)
    return lifted


def _line_of(group: list[Blob]) -> Line:
    """From the outline of the whole, since print this small falls into pieces."""
    x0, top, _, _ = map(min, zip(*group, strict=True))
    _, _, x1, bottom = map(max, zip(*group, strict=True))
    return Line(x0, x1, bottom, 0.0, bottom - top, bottom - top, 0.0, group)


def _mark_text(mark: Row) -> str | None:
    text = mark.text.replace(" ", "")
    text = {"l": "1", "I": "1", "(l)": "(1)", "(I)": "(1)"}.get(text, text)
    return text if _MARK.fullmatch(text) or _ORDINAL.fullmatch(text) else None


def put_back(row: Row, lifted: list[Token]) -> None:
    for token in lifted:
        before = [other for other in row.tokens if other.x0 < token.x0]
        if _ORDINAL.fullmatch(token.text) and before:
            before[-1].text += token.text
            before[-1].x1 = token.x1
        else:
            row.put([], [token])


def _raised_groups(sheet: Sheet, strip: Strip) -> list[list[Blob]]:
    """Runs of blobs that are well above the baseline and taller than a quotation mark."""
    line, size = strip.line, strip.line.size
    blobs = line.letters + line.attached
    lifts = [line.intercept + line.slope * x0 - bottom for x0, _, _, bottom in blobs]
    raised = sorted(b for b, lift in zip(blobs, lifts, strict=True) if lift > 0.1 * size and b[3] - b[1] < 1.05 * size)
    groups: list[list[Blob]] = []
    for blob in raised:
        middle, foot = (blob[0] + blob[2]) / 2, round(line.baseline(blob[0]))
        if sheet.ink[foot - round(0.15 * size) : foot, int(middle)].max(initial=0) > strip.contrast / 2:
            continue  # the dot of an i, or an accent
        if groups and blob[0] - groups[-1][-1][2] < 0.35 * size:
            groups[-1].append(blob)
        else:
            groups.append([blob])
    return [group for group in groups if len(group) <= 12 and _stands_free(sheet, strip, group)]


def _stands_free(sheet: Sheet, strip: Strip, group: list[Blob]) -> bool:
    """Not the bowl of a broken P, the ring of "%" or an apostrophe, all of which can be read as digits."""
    size = strip.line.size
    x0, x1, baseline = group[0][0], max(blob[2] for blob in group), round(strip.line.baseline(group[0][0]))
    top, bottom = min(blob[1] for blob in group), max(blob[3] for blob in group)
    if bottom - top < 0.53 * size or baseline - top < 0.92 * size or baseline - min(b[3] for b in group) < 0.24 * size:
        return False
    faint = 0.22 * strip.contrast
    below = sheet.ink[bottom + 1 : baseline + 1, x0 + 1 : x1 - 1]
    after = sheet.ink[
        max(0, round(baseline - 0.7 * size)) : round(baseline - 0.3 * size), x1 + 1 : x1 + int(0.3 * size)
    ]
    opens_line = x0 <= strip.line.x0 + 1
    return bool(below.max(initial=0) <= faint and (opens_line or after.max(initial=0) <= faint))


def _bullet(sheet: Sheet, line: Line) -> Blob | None:
    """A solid, roundish blob that opens a line or stands alone."""
    first, *rest = sorted(line.letters + line.attached) or [[0, 0, 0, 0]]
    x0, top, x1, bottom = first
    width, height = x1 - x0, bottom - top
    if not (0.4 * sheet.unit < height < 1.3 * sheet.unit and 0.75 < width / height < 1.33):
        return None
    if rest and (rest[0][0] - x1 < 0.6 * width or line.baseline(x0) - bottom < 0.05 * line.size):
        return None
    patch = sheet.ink[top:bottom, x0:x1]
    solid = patch > 0.6 * patch.max()
    core = solid[height // 4 : height - height // 4, width // 4 : width - width // 4]
    return first if core.all() and solid.mean() > 0.6 else None


def strikes_through(line: Line, strokes: list[Stroke]) -> list[Stroke]:
    """A rule through the middle of the small letters. One that runs on past the text belongs to a form or a table."""
    return [
        stroke
        for stroke in strokes
        if stroke.crossings >= 2
        and line.x0 - 1.5 * line.size < stroke.start < stroke.end < line.x1 + 1.5 * line.size
        and 0.2 * line.size < line.baseline((stroke.start + stroke.end) / 2) - stroke.middle < 0.58 * line.size
    ]


def add_nil_dashes(sheet: Sheet, rows: list[Row]) -> list[Row]:
    """A dash alone in a table cell is too small to make a line, so it borrows that of a neighbour in its row."""
    x0, top, x1, bottom = sheet.loose.T
    dashes = sheet.loose[(x1 - x0 > 1.8 * (bottom - top)) & (x1 - x0 > 0.45 * sheet.unit)]
    anchors = [row for row in rows if row.tokens]
    if not len(dashes) or not anchors:
        return []
    lines = [row.strip.line for row in anchors]
    feet, sizes, starts, ends = np.array([(n.baseline((n.x0 + n.x1) / 2), n.size, n.x0, n.x1) for n in lines]).T
    found = []
    for left, high, right, low in dashes.tolist():
        height = (feet - (high + low) / 2) / sizes
        distance = np.maximum(starts - right, left - ends)
        level = np.flatnonzero((height > 0.15) & (height < 0.65) & (right - left < 2 * sizes))
        if len(level) and distance[level].min() > 0:
            index = level[distance[level].argmin()]
            anchor = anchors[index]
            if sheet.ink[high:low, left:right].max() > 0.5 * anchor.strip.contrast:
                line = replace(anchor.strip.line, x0=left, x1=right, intercept=float(feet[index]), slope=0.0)
                token = Token("—" if right - left > line.size else "-", left, right, 1.0, 1)
                found.append(Row(replace(anchor.strip, line=line), [token], anchor.reader))
    return found
