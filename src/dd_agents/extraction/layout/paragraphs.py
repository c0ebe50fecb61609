"""Lines to paragraphs. A line joins the one above only where that one seems to have wrapped."""

import re
from itertools import pairwise

from msgspec import Struct

from dd_agents.extraction.layout.lines import Line, line_size, make_line
from dd_agents.extraction.layout.markers import BULLET, DIVISION, MARKER, ends_clause, is_unfinished
from dd_agents.model.words import Word

_INLINE_ITEM = re.compile(r"\((?:[a-z]|[ivx]{2,4})\)")
_PAGE_MARGIN = 0.1  # of the page's height, at its top and at its foot


class Paragraph(Struct, gc=False):
    lines: list[Line]
    leftwards: bool
    is_note: bool = False


class _Measure(Struct, gc=False):
    """How a region's text is set."""

    left: float
    right: float
    size: float
    pitch: float  # from one line of a paragraph to the next
    has_margin: bool  # enough lines end near `right` to show that text wraps there
    leftwards: bool


def is_bold(line: Line) -> bool:
    words = line.words
    return words[-1].bold and all(word.bold or not word.text[0].isalpha() for word in words)


def has_bare_number(line: Line) -> bool:
    """Whether a number without a full stop hangs in front of the line, as it does in English contracts."""
    if len(line.runs) != 2:
        return False
    number, text = line.runs[0].words, line.runs[1].words[0].text
    return len(number) == 1 and len(number[0].text) < 3 and number[0].text.isdecimal() and not text[0].isdigit()


def find_paragraphs(lines: list[Line], page_height: float, leftwards: bool) -> list[Paragraph]:
    measure = _measure(lines, leftwards)
    paragraphs: list[Paragraph] = []
    for line in lines:
        if paragraphs and _continues(paragraphs[-1].lines, line, measure):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(Paragraph([line], leftwards))
    return [part for paragraph in paragraphs for part in _split_margin_line(paragraph, page_height)]


def runs_on(paragraph: Paragraph, following: Paragraph) -> bool:
    """Whether a sentence that ends one column goes on at the head of the next."""
    above, below, leftwards = paragraph.lines[-1], following.lines[0], paragraph.leftwards
    if following.leftwards != leftwards:
        return False
    last, first = _last_word(above, leftwards).text, _first_word(below, leftwards).text
    is_full = above.x1 - above.x0 > max(8 * above.size, 0.75 * (paragraph.lines[0].x1 - paragraph.lines[0].x0))
    if not is_full or below.top >= above.top or ends_clause(last) or MARKER.fullmatch(first):
        return False
    is_wrapped = len(following.lines) > 1 and (is_unfinished(last) or (len(paragraph.lines) > 1 and last.islower()))
    goes_on = is_wrapped or not first[0].isupper()
    return goes_on and abs(above.size - below.size) < 0.15 * above.size and is_bold(above) == is_bold(below)


def _measure(lines: list[Line], leftwards: bool) -> _Measure:
    size = line_size(lines)
    starts, ends = sorted([line.x0 for line in lines]), sorted([line.x1 for line in lines])
    outliers = len(lines) // 12
    left, right = starts[outliers], ends[-1 - outliers]
    measure = _Measure(left, right, size, 1.25 * size, False, leftwards)
    slack = max(0.12 * (right - left), 3 * size)
    wraps = [
        (below.top - above.top, _first_word(below, leftwards).text[0])
        for above, below in pairwise(lines)
        if _room_left(above, measure) < slack
        and below.top - above.top < 2.7 * size
        and not ends_clause(_last_word(above, leftwards).text)
    ]
    if len(wraps) >= 2:
        measure.pitch = sorted(wraps)[(len(wraps) - 1) // 2][0]
        runs_on = any(letter.isalpha() and not letter.isupper() for _, letter in wraps)
        measure.has_margin = right - left > (9 if runs_on else 28) * size
    return measure


def _room_left(line: Line, measure: _Measure) -> float:
    return line.x0 - measure.left if measure.leftwards else measure.right - line.x1


def _first_word(line: Line, leftwards: bool) -> Word:
    return line.runs[-1].words[-1] if leftwards else line.runs[0].words[0]


def _last_word(line: Line, leftwards: bool) -> Word:
    return line.runs[0].words[0] if leftwards else line.runs[-1].words[-1]


def _continues(paragraph: list[Line], line: Line, measure: _Measure) -> bool:
    above = paragraph[-1]
    last, first = _last_word(above, measure.leftwards), _first_word(line, measure.leftwards)
    size, pitch = above.bottom - above.top, line.top - above.top
    tolerance = 0.12 if first.confidence is None else 0.3
    if line.x0 > above.x1 or line.x1 < above.x0 or last.heading != first.heading or first.superscript:
        return False
    closed = ends_clause(last.text)
    mid_sentence = not closed and (first.text[0].islower() or is_unfinished(last.text))
    change = min(abs(line.bottom - line.top - size), abs(first.bottom - first.top - last.bottom + last.top))
    if change > (0.35 if mid_sentence else tolerance) * size:
        return False
    usual_pitch = measure.pitch * (size / measure.size if size > 1.2 * measure.size > 0 else 1)
    if pitch > usual_pitch + (0.05 + tolerance) * size:
        is_header = len(paragraph) == 1 and is_bold(above) and not first.bold
        if is_header or not (mid_sentence and pitch < 2.3 * size):
            return len(paragraph) == 1 and pitch < 2.6 * size and _titles_division(above, line)

    word_width = first.x1 - first.x0 if first.text.isascii() else min(first.x1 - first.x0, 6 * size)
    full = _room_left(above, measure) < word_width + size
    if _starts_item(paragraph, line, first, last, full):
        return False
    indent = above.x1 - line.x1 if measure.leftwards else line.x0 - above.x0
    if _is_spread(above) and _is_spread(line):
        return False
    if mid_sentence:
        return first.text[0].islower() or ((full or len(above.words) > 3) and indent < 12 * size)
    if first.heading or (len(paragraph) == 1 and _titles_division(above, line)):
        return True
    if last.bold != first.bold and is_bold(above if last.bold else line):
        return False
    if len(paragraph) > 1 and abs(indent) > 0.8 * size and abs(line.x0 + line.x1 - above.x0 - above.x1) > size:
        return False
    if closed:
        return full and (measure.has_margin or len(paragraph) > 1) and (indent < 0.8 * size or _hangs(above))
    if _is_spread(above) or _is_spread(line):
        return False
    # An indented quotation wraps short of the margin.
    widest = max(line.x1, paragraph[0].x1)
    is_long = above.x1 - above.x0 > max(18 * size, 0.55 * (measure.right - measure.left))
    return (full and (measure.has_margin or is_long or size > 1.3 * measure.size)) or (
        is_long and above.x1 + word_width + size > widest
    )


def _is_spread(line: Line) -> bool:
    """Whether the line is a label and a value, or an entry of a list of contents, and not a part of a sentence."""
    return len(line.runs) > 1 and line.runs[-1].x0 - line.runs[-2].x1 > 4 * line.size and not _is_item(line)


def _is_item(line: Line) -> bool:
    return len(line.runs) == 2 and len(line.runs[0].words) == 1 and len(line.runs[1].words) > 6 and _hangs(line)


def _hangs(line: Line) -> bool:
    return bool(MARKER.fullmatch(line.runs[0].words[0].text))


def _titles_division(above: Line, line: Line) -> bool:
    """Whether the line is the title under a bare "ARTICLE 5"."""
    if len(above.words) > 2 or not DIVISION.fullmatch(" ".join([word.text for word in above.words]).rstrip(".:")):
        return False
    title = " ".join([word.text for word in line.words])
    is_title = (title.isupper() or is_bold(line)) and len(line.words) <= 12 and not ends_clause(title)
    return is_title and not _hangs(line) and not DIVISION.match(title)


def _starts_item(paragraph: list[Line], line: Line, first: Word, last: Word, full: bool) -> bool:
    """A number that a wrap has brought to the head of a line, as in "thirty / (30) days", starts nothing."""
    if BULLET.match(first.text) or has_bare_number(line):
        return True
    closed = ends_clause(last.text)
    if not MARKER.fullmatch(first.text):
        is_capital = closed and (first.text[0].isupper() or first.text[0] in "§第")
        return is_capital and (first.bold or not full) and bool(DIVISION.match(line.runs[0].text))
    words = line.words
    if len(words) == 1:
        return closed
    if not full or (words[0] is first and words[1].x0 - first.x1 > 0.9 * line.size):
        return True
    before = paragraph[-1].words
    if not closed and not (last.text in ("and", "or") and len(before) > 1 and before[-2].text[-1] in ";,"):
        return (
            _hangs(paragraph[0])
            and len(paragraph) == 1
            and abs(line.x0 - paragraph[0].x0) < 1
            and not last.text.islower()
        )
    earlier = [word.text for above in paragraph for word in above.words][2:]
    is_flush = abs(line.x0 - paragraph[-1].x0) < 2
    return not (is_flush and _INLINE_ITEM.fullmatch(first.text) and any(map(_INLINE_ITEM.fullmatch, earlier)))


def _split_margin_line(paragraph: Paragraph, page_height: float) -> list[Paragraph]:
    """The left, middle and right parts of a header or footer have nothing to do with each other."""
    line = paragraph.lines[0]
    if len(paragraph.lines) > 1 or not _is_spread(line):
        return [paragraph]
    if _PAGE_MARGIN * page_height < line.top and line.bottom < (1 - _PAGE_MARGIN) * page_height:
        return [paragraph]
    parts = [[line.runs[0]]]
    for left, right in pairwise(line.runs):
        if right.x0 - left.x1 > 4 * line.size:
            parts.append([])
        parts[-1].append(right)
    return [Paragraph([make_line(runs)], paragraph.leftwards) for runs in parts]
