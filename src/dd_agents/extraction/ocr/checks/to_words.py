"""Turn the rows of a sheet into words and rules for layout, leaving out what is not text."""

from statistics import median

import numpy as np

from dd_agents.extraction.ocr.checks.ink_marks import strikes_through
from dd_agents.extraction.ocr.engines.read_lines import Row, confidence, sureness
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.image.ruling import Stroke
from dd_agents.extraction.ocr.image.strips import Strip
from dd_agents.model.words import Rule, Word

DOUBTFUL = 0.6
SMALLEST = 0.75  # the size of a lone character worth keeping, in heights of the page's small letters
_ASCENT, _DESCENT = 1.35, 0.35  # a line's height, in capitals: 1.15 em in all
_SIGNS = frozenset("$€£¥%§()•=+*&□☐☑☒✓")  # these mean something alone in a cell
_FAINT = 50  # the contrast of print that shows through from the back of the sheet
_BOLD = 1.25  # times the usual width of a stroke


def shows_text(strip: Strip) -> bool:
    """Whether this is plainly a line of text, readable or not."""
    return strip.contrast > _FAINT and (strip.line.looks_printed or (strip.line.detected and strip.line.width > 6))


def text_among(rows: list[Row], unit: float) -> list[Row]:
    """Leave out what was read from a signature, a logo, a stain or a picture."""
    solid = {row for row in rows if _is_solid(row)}
    feet = np.array([_foot(row) for row in solid])
    # A page number may be all there is, but a picture that is full of shapes has a 1 or a 0 somewhere.
    sparse = len(rows) <= 3

    def is_text(row: Row) -> bool:
        line, sure = row.strip.line, confidence(row.tokens)
        if not (SMALLEST * unit < line.size < 4 * unit and row.strip.contrast > _FAINT) and "•" not in row.text:
            return row.text.isdigit() and sure > 0.97 and line.size > unit / 2 and bool(solid)
        beside_text = bool((np.abs(feet - _foot(row)) < 0.5 * max(unit, line.size)).any())
        if not any(map(str.isalnum, row.text)):
            return beside_text and sure > 0.5 and _SIGNS.issuperset(row.text.replace(" ", ""))
        if line.width > 3 * row.length:
            return False
        if beside_text or (solid and any(map(str.isdigit, row.text))):
            return sure > 0.4
        return sure > 0.85 and line.width < 1.4 * row.length and (line.size < 2.2 * unit if solid else sparse)

    return [row for row in rows if row in solid or (row.tokens and is_text(row))]


def _is_solid(row: Row) -> bool:
    letters = sum(2 if character >= "\u2e80" else 1 for character in row.text if character.isalnum())
    return letters > 0.3 * row.strip.inked_width if shows_text(row.strip) else letters >= 3 and sureness([row]) >= 0.5


def _foot(row: Row) -> float:
    line = row.strip.line
    return line.baseline((line.x0 + line.x1) / 2)


def words_of(rows: list[Row], strokes: list[Stroke]) -> list[Word]:
    """Measured in the sheet's pixels."""
    weights = [_stroke_width(row.strip) for row in rows]
    usual = median(weights) if len(rows) >= 5 else float("inf")
    words = []
    for row, weight in zip(rows, weights, strict=True):
        line = row.strip.line
        strikes = strikes_through(line, strokes)
        foot = _foot(row)
        for token in row.tokens:
            # A line that still slopes must not reach into the next, nor its boxes miss their words.
            baseline = foot if abs(line.slope) * (line.x1 - line.x0) < 0.4 * line.size else line.baseline(token.x0)
            struck = sum(max(0, min(token.x1, stroke.end) - max(token.x0, stroke.start)) for stroke in strikes)
            words.append(
                Word(
                    token.text,
                    token.x0,
                    baseline - _ASCENT * line.size,
                    token.x1,
                    baseline + _DESCENT * line.size,
                    bold=bool(weight > _BOLD * usual),
                    layer="deleted" if struck > 0.7 * (token.x1 - token.x0) else "body",
                    superscript=token.raised,
                    confidence=round(token.confidence, 3),
                    doubtful=token.confidence < DOUBTFUL,
                )
            )
    return words


def _stroke_width(strip: Strip) -> float:
    """Over the line's size, measured across the middle of the small letters."""
    size = strip.line.size
    band = strip.ink[max(0, round(strip.baseline - 0.5 * size)) : max(1, round(strip.baseline - 0.2 * size))]
    solid = band > 128
    strokes = np.count_nonzero(solid[:, 1:] > solid[:, :-1])
    return float(band.sum()) / 255 / max(1, int(strokes)) / size


def rules_of(sheet: Sheet, rows: list[Row]) -> list[Rule]:
    """Measured in the sheet's pixels."""
    strikes = {id(stroke) for row in rows for stroke in strikes_through(row.strip.line, sheet.across)}
    return [
        *(Rule(s.start, s.middle, s.end, s.middle) for s in sheet.across if id(s) not in strikes),
        *(Rule(s.middle, s.start, s.middle, s.end) for s in sheet.down),
        *(Rule(x0, (top + low) / 2, x1, (top + low) / 2) for x0, top, x1, low in sheet.dashed.tolist()),
    ]
