"""Read a poor page with PP-OCR from the start: a till receipt, a photograph, faded or broken print."""

from statistics import median

from dd_agents.extraction.ocr.lines import Line
from dd_agents.extraction.ocr.pixels import Pixels
from dd_agents.extraction.ocr.ppocr import detect_lines
from dd_agents.extraction.ocr.rows import Reader, Row, confidence, read_rows, sureness
from dd_agents.extraction.ocr.sheet import Sheet, take_apart
from dd_agents.extraction.ocr.strips import cut

_UNIT_OF_SIZE = 0.72
_CLEAN = 0.9


def remeasured(grey: Pixels, sheet: Sheet) -> tuple[Sheet, list[Line]]:
    """The lines that PP-OCR sees, and the sheet that they are on: a new one if broken letters had been taken for tiny."""
    lines = detect_lines(sheet.grey, sheet.unit)
    if len(lines) >= 3 and (unit := _UNIT_OF_SIZE * median(line.size for line in lines)) > 1.6 * sheet.unit:
        sheet = take_apart(grey, sheet.pose._replace(units=(unit / sheet.scale,) * 2))
        lines = detect_lines(sheet.grey, sheet.unit)
    return sheet, lines


def read_detected(sheet: Sheet, lines: list[Line], rows: list[Row], careful: Reader) -> list[Row]:
    """Read the detected lines, except those that `rows` already has cleanly."""
    clean = [row for row in rows if confidence(row.tokens) >= _CLEAN]
    unread, replaced = [], set()
    for line in lines:
        inside = [row for row in rows if _overlap(line, row.strip.line) > 0]
        covered = sum(_overlap(line, row.strip.line) for row in inside)
        if covered < line.x1 - line.x0 - 1.6 * line.size or any(row not in clean for row in inside) or not inside:
            unread.append(line)
            replaced.update(inside)
    # A line that is replaced in part is replaced whole, or the rest of it would be lost.
    unread += [n for n in lines if n not in unread and any(_overlap(n, row.strip.line) > 0 for row in replaced)]
    ink = sheet.unlifted_ink()
    read = read_rows(careful, [cut(ink, line) for line in unread], again=True)
    kept = [
        row
        for row in rows
        if not any(_overlap(line, row.strip.line) > 0 for line in unread)
        and (row in clean or (row.strip.line.looks_printed and sureness([row]) > 0.7))
    ]
    return sorted(kept + read, key=lambda row: row.strip.line.baseline(row.strip.line.x0))


def _overlap(detected: Line, own: Line) -> float:
    """The width that two lines share, if they are at one height."""
    x0, x1 = max(detected.x0, own.x0), min(detected.x1, own.x1)
    middle = (x0 + x1) / 2
    apart = abs(detected.baseline(middle) - detected.size / 2 - own.baseline(middle) + own.size / 2)
    return x1 - x0 if apart < 0.6 * max(detected.size, own.size) and x1 - x0 > 0.3 * own.size else 0
