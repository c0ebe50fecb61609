"""Read a poor page with PP-OCR from the start: a till receipt, a photograph, faded or broken print."""

from statistics import median

from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, confidence, read_strips, sureness
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.pose import Pose
from dd_agents.extraction.ocr.image.strips import Strip, cut
from dd_agents.extraction.ocr.image.text_lines import InkLine

_CLEAN = 0.9  # the confidence of a line's weakest word, from which PP-OCR has nothing to add
_FEWEST_LINES = 3  # that the detector finds on a page of text; a picture may give one or two

# Shares of sure characters.
_POOR = 0.92  # a page with less goes to PP-OCR whole
_UNREAD = 0.5  # a line with less was hardly read, and may be no line at all
_WELL_READ = 0.8  # a line with as much is in the script that it was read in
# Counts of letters.
_LONG_LINE = 12  # one such line that was hardly read makes a page poor
_SPECK_LETTERS, _BARE_PAGE = 2, 5  # in a line, and on a page; no more than these is not worth the detector's time


def is_poor(readings: list[LineReading]) -> bool:
    """Whether the fast reader did so badly on a page, or on one long line, that PP-OCR should look."""
    if any(len(one.strip.line.letters) >= _LONG_LINE and sureness([one]) < _UNREAD for one in readings):
        return True
    counts = [len(reading.strip.line.letters) for reading in readings]
    return sureness(readings) < _POOR and sum(count for count in counts if count > _SPECK_LETTERS) > _BARE_PAGE


def may_replace(readings: list[LineReading], first: LineReader, careful: LineReader) -> bool:
    """Whether PP-OCR may read the page again. It must not read over a script that it lacks."""
    return first.scripts <= careful.scripts and all(
        reading.reader.scripts <= careful.scripts or sureness([reading]) < _WELL_READ for reading in readings
    )


# Lengths of line, in sizes. PP-OCR reads about 150 a second.
_SMALL_JOB, _LONGEST_SLIP = 250, 1200
_SLIP_WIDTH = 48  # a page of a contract is about 70 across
_SHORTEST_MEASURED = 3  # a speck in the margin must not widen the slip
_SLIP_SHAPE = 1.75  # height over width; legal paper has 1.65


def is_affordable(page: PageImage, strips: list[Strip]) -> bool:
    """Whether PP-OCR reads these in a second or two, or they make a narrow slip, which nothing else reads well."""
    total = sum(strip.inked_width for strip in strips)
    lines = [strip.line for strip in strips if strip.line.width > _SHORTEST_MEASURED]
    if total <= _SMALL_JOB or not lines:
        return total <= _LONGEST_SLIP
    width = max(line.x1 for line in lines) - min(line.x0 for line in lines)
    rows, columns = page.grey.shape
    narrow = width <= _SLIP_WIDTH * median(line.size for line in lines) or rows > _SLIP_SHAPE * columns
    return narrow and total <= _LONGEST_SLIP


_SAMPLE_LINES, _SAMPLE_SIZES = 4, 8  # PP-OCR is slow, so it sees only the starts of the worst lines


def promise(page: PageImage, readings: list[LineReading], careful: LineReader) -> float:
    """How sure PP-OCR is of the worst lines; 1 when the page is cheap enough to try anyway, 0 when it has no lines."""
    if is_affordable(page, [reading.strip for reading in readings if confidence(reading.words) < _CLEAN]):
        return 1.0
    if sureness(readings) < _UNREAD:
        return 0.0
    worst = sorted(readings, key=lambda reading: sum(word.sure for word in reading.words) - reading.length)[
        :_SAMPLE_LINES
    ]
    return sureness(read_strips(careful, [reading.strip.start(_SAMPLE_SIZES) for reading in worst]))


_UNIT_OF_SIZE = 0.72  # the height of a small letter over that of a capital
_MISMEASURED = 1.6  # times the page's unit; the two measures differ somewhat on any page


def remeasured(page: PageImage, lines: list[InkLine]) -> Pose | None:
    """A better pose, when the detected lines show that broken letters were taken for tiny ones."""
    if len(lines) < _FEWEST_LINES:
        return None
    unit = _UNIT_OF_SIZE * median(line.size for line in lines)
    if unit <= _MISMEASURED * page.unit:
        return None
    return page.pose._replace(units=(unit / page.scale, unit / page.scale))


_FAIRLY_SURE = 0.7  # the share of sure characters that keeps a printed line which the detector missed


def share_out(
    page: PageImage, lines: list[InkLine], readings: list[LineReading]
) -> tuple[list[LineReading], list[Strip]]:
    """The readings worth keeping, and the detected lines that they do not already hold cleanly."""
    clean = {reading for reading in readings if confidence(reading.words) >= _CLEAN}
    inside = {line: {reading for reading in readings if _overlap(line, reading.strip.line)} for line in lines}
    unread = {line for line, own in inside.items() if not (own <= clean and _is_filled(line, own))}
    replaced: set[LineReading] = set()
    # A reading that is replaced in part is replaced whole, or the rest of it would be lost.
    while more := {reading for line in unread for reading in inside[line]} - replaced:
        replaced |= more
        unread |= {line for line, own in inside.items() if own & more}
    seen = {reading for own in inside.values() for reading in own}

    def is_text(reading: LineReading) -> bool:
        # The detector misses a lone digit in a table, and rightly ignores a photograph.
        if reading in seen or (len(lines) >= _FEWEST_LINES and reading in clean):
            return True
        return reading.strip.line.looks_printed and sureness([reading]) > _FAIRLY_SURE

    kept = [reading for reading in readings if reading not in replaced and is_text(reading)]
    ink = page.unlifted_ink()
    return kept, [cut(ink, line) for line in lines if line in unread]


# In sizes.
_DETECTED_MARGINS = 1.6  # by which a detected line may be longer than its ink
_SAME_HEIGHT = 0.6  # between the middles of two lines; the next line is further
_LEAST_OVERLAP = 0.3  # a margin can reach this far into a neighbour


def _is_filled(detected: InkLine, readings: set[LineReading]) -> bool:
    """Whether these readings cover a detected line from end to end."""
    covered = sum(_overlap(detected, reading.strip.line) for reading in readings)
    return bool(readings) and covered >= (detected.width - _DETECTED_MARGINS) * detected.size


def _overlap(detected: InkLine, own: InkLine) -> float:
    """The width that two lines share, if they are at one height."""
    x0, x1 = max(detected.x0, own.x0), min(detected.x1, own.x1)
    middle = (x0 + x1) / 2
    apart = abs(detected.baseline(middle) - detected.size / 2 - own.baseline(middle) + own.size / 2)
    return x1 - x0 if apart < _SAME_HEIGHT * max(detected.size, own.size) and x1 - x0 > _LEAST_OVERLAP * own.size else 0
