"""Read a poor page with PP-OCR from the start: a till receipt, a photograph, faded or broken print."""

from statistics import median

from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, confidence, read_rows, sureness
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.image.pose import Pose
from dd_agents.extraction.ocr.image.strips import Strip, cut
from dd_agents.extraction.ocr.image.text_lines import Line

_UNIT_OF_SIZE = 0.72
_CLEAN = 0.9
# Lengths of line, in heights of a capital. PP-OCR reads about 150 a second.
_SMALL_JOB, _LONGEST_SLIP = 250, 1200
_SLIP_WIDTH = 48  # a page of a contract is about 70 across


def is_affordable(sheet: Sheet, strips: list[Strip]) -> bool:
    """Whether PP-OCR reads these in a second or two, or they make a narrow slip, which nothing else reads well."""
    total = sum(strip.inked_width for strip in strips)
    lines = [strip.line for strip in strips if strip.line.width > 3]
    if total <= _SMALL_JOB or not lines:
        return total <= _LONGEST_SLIP
    width = max(line.x1 for line in lines) - min(line.x0 for line in lines)
    rows, columns = sheet.grey.shape
    narrow = width <= _SLIP_WIDTH * median(line.size for line in lines) or rows > 1.75 * columns
    return narrow and total <= _LONGEST_SLIP


def promise(sheet: Sheet, rows: list[Row], careful: Reader) -> float:
    """How sure PP-OCR is of the worst lines; 1 when the page is cheap enough to try anyway, 0 when it has no lines."""
    if is_affordable(sheet, [row.strip for row in rows if confidence(row.tokens) < _CLEAN]):
        return 1.0
    if sureness(rows) < 0.5:
        return 0.0
    worst = sorted(rows, key=lambda row: sum(token.sure for token in row.tokens) - row.length)[:4]
    return sureness(read_rows(careful, [row.strip.start(8) for row in worst]))


def remeasured(sheet: Sheet, lines: list[Line]) -> Pose | None:
    """A better pose, when the detected lines show that broken letters were taken for tiny ones."""
    if len(lines) >= 3 and (unit := _UNIT_OF_SIZE * median(line.size for line in lines)) > 1.6 * sheet.unit:
        return sheet.pose._replace(units=(unit / sheet.scale, unit / sheet.scale))
    return None


def share_out(sheet: Sheet, lines: list[Line], rows: list[Row]) -> tuple[list[Row], list[Strip]]:
    """The rows worth keeping, and the detected lines that they do not already hold cleanly."""
    clean = {row for row in rows if confidence(row.tokens) >= _CLEAN}
    inside = {line: {row for row in rows if _overlap(line, row.strip.line)} for line in lines}
    unread = {
        line
        for line, own in inside.items()
        if not own or own - clean or sum(_overlap(line, r.strip.line) for r in own) < (line.width - 1.6) * line.size
    }
    replaced: set[Row] = set()
    # A row that is replaced in part is replaced whole, or the rest of it would be lost.
    while more := {row for line in unread for row in inside[line]} - replaced:
        replaced |= more
        unread |= {line for line, own in inside.items() if own & more}
    seen = {row for own in inside.values() for row in own}
    on_text = len(lines) >= 3  # the detector misses a lone digit in a table, and rightly ignores a photograph
    kept = [
        row
        for row in rows
        if row not in replaced
        and (row in seen or (on_text and row in clean) or (row.strip.line.looks_printed and sureness([row]) > 0.7))
    ]
    ink = sheet.unlifted_ink()
    return kept, [cut(ink, line) for line in lines if line in unread]


def _overlap(detected: Line, own: Line) -> float:
    """The width that two lines share, if they are at one height."""
    x0, x1 = max(detected.x0, own.x0), min(detected.x1, own.x1)
    middle = (x0 + x1) / 2
    apart = abs(detected.baseline(middle) - detected.size / 2 - own.baseline(middle) + own.size / 2)
    return x1 - x0 if apart < 0.6 * max(detected.size, own.size) and x1 - x0 > 0.3 * own.size else 0
