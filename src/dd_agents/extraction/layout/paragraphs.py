"""Lines to paragraphs. A line joins the one above only where that one seems to have wrapped."""

import re
from itertools import pairwise

from msgspec import Struct

from dd_agents.extraction.layout.lines import Line, line_size, make_line
from dd_agents.extraction.layout.markers import BULLET, DIVISION, MARKER, ends_clause, is_unfinished
from dd_agents.extraction.layout.tolerances import HAIR, MOST_NUMBER_WORDS, WIDEST_WORD
from dd_agents.model.words import Word

_INLINE_ITEM = re.compile(r"\((?:[a-z]|[ivx]{2,4})\)")
_PAGE_MARGIN = 0.1  # of the page's height, at its top and at its foot


class Paragraph(Struct, gc=False):
    """Lines that are written as one block."""

    lines: list[Line]
    leftwards: bool
    is_note: bool = False


class _Setting(Struct, gc=False):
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


_BARE_NUMBER_DIGITS = 2  # a longer number is more likely an amount or a year


def has_bare_number(line: Line) -> bool:
    """Whether a number without a full stop hangs in front of the line, as it does in English contracts."""
    if len(line.runs) != 2:
        return False
    number, text = line.runs[0].words, line.runs[1].words[0].text
    return (
        len(number) == 1
        and len(number[0].text) <= _BARE_NUMBER_DIGITS
        and number[0].text.isdecimal()
        and not text[0].isdigit()
    )


def find_paragraphs(lines: list[Line], page_height: float, leftwards: bool) -> list[Paragraph]:
    """The paragraphs of one region, whose lines are given from top to bottom."""
    setting = _setting_of(lines, leftwards)
    paragraphs: list[Paragraph] = []
    for line in lines:
        if paragraphs and _continues(paragraphs[-1].lines, line, setting):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(Paragraph([line], leftwards))
    return [part for paragraph in paragraphs for part in _split_margin_line(paragraph, page_height)]


# A column's last line is full if it is wider than a label, and nearly as wide as its paragraph's first.
_NARROWEST_FULL_LINE = 8  # line heights
_FULL_SHARE = 0.75
_SAME_TYPE = 0.15  # the share by which the line heights of the two columns may differ


def runs_on(paragraph: Paragraph, following: Paragraph) -> bool:
    """Whether a sentence that ends one column goes on at the head of the next."""
    above, below, leftwards = paragraph.lines[-1], following.lines[0], paragraph.leftwards
    if following.leftwards != leftwards:
        return False
    last, first = _last_word(above, leftwards).text, _first_word(below, leftwards).text
    is_full = above.x1 - above.x0 > max(
        _NARROWEST_FULL_LINE * above.size, _FULL_SHARE * (paragraph.lines[0].x1 - paragraph.lines[0].x0)
    )
    if not is_full or below.top >= above.top or ends_clause(last) or MARKER.fullmatch(first):
        return False
    is_wrapped = len(following.lines) > 1 and (is_unfinished(last) or (len(paragraph.lines) > 1 and last.islower()))
    goes_on = is_wrapped or not first[0].isupper()
    return goes_on and abs(above.size - below.size) < _SAME_TYPE * above.size and is_bold(above) == is_bold(below)


_OVERHANGING = 12  # one line in this many may pass each margin
_RAGGED_SHARE = 0.12  # of the text's width, by which a line that wraps may fall short of the margin
# In line heights.
_RAGGED_EDGE = 3  # the same for narrow text: room for a word
_DEFAULT_PITCH = 1.25  # single spacing, where too few lines wrap to measure it
_WIDEST_PITCH = 2.7  # more than double spacing
_NARROWEST_PROSE = 9  # where a sentence is seen to run on
_NARROWEST_UNPROVEN_PROSE = 28  # where none is, as the lines of a list or an address may end level too


def _setting_of(lines: list[Line], leftwards: bool) -> _Setting:
    """Measures a region's margins and line spacing, from the lines that seem to wrap."""
    size = line_size(lines)
    starts, ends = sorted([line.x0 for line in lines]), sorted([line.x1 for line in lines])
    outliers = len(lines) // _OVERHANGING
    left, right = starts[outliers], ends[-1 - outliers]
    setting = _Setting(left, right, size, _DEFAULT_PITCH * size, False, leftwards)
    slack = max(_RAGGED_SHARE * (right - left), _RAGGED_EDGE * size)
    wraps = [
        (below.top - above.top, _first_word(below, leftwards).text[0])
        for above, below in pairwise(lines)
        if _room_left(above, setting) < slack
        and below.top - above.top < _WIDEST_PITCH * size
        and not ends_clause(_last_word(above, leftwards).text)
    ]
    if len(wraps) >= 2:
        setting.pitch = sorted(wraps)[(len(wraps) - 1) // 2][0]
        runs_on = any(letter.isalpha() and not letter.isupper() for _, letter in wraps)
        setting.has_margin = right - left > (_NARROWEST_PROSE if runs_on else _NARROWEST_UNPROVEN_PROSE) * size
    return setting


def _room_left(line: Line, setting: _Setting) -> float:
    return line.x0 - setting.left if setting.leftwards else setting.right - line.x1


def _first_word(line: Line, leftwards: bool) -> Word:
    return line.runs[-1].words[-1] if leftwards else line.runs[0].words[0]


def _last_word(line: Line, leftwards: bool) -> Word:
    return line.runs[0].words[0] if leftwards else line.runs[-1].words[-1]


# Shares of a line's height by which the next line of its paragraph may differ, in height or in spacing.
_DRIFT = 0.12
_SCANNED_DRIFT = 0.3  # OCR's boxes vary more
_MID_SENTENCE_DRIFT = 0.35  # of height alone: an open sentence outweighs a change of font
_PITCH_DRIFT = 0.05  # of spacing alone, on top of the others
# Times the region's type size.
_LARGER_TYPE = 1.2  # its lines are spaced in proportion
_TITLE_TYPE = 1.3  # a title wraps though no other lines show a margin
# In line heights.
_MID_SENTENCE_PITCH = 2.3  # an open sentence goes on across double spacing
_TITLE_PITCH = 2.6  # a title may stand an empty line under its "ARTICLE 5"
_INDENT = 0.8  # the least that is meant as one
_DEEPEST_INDENT = 12  # a line that starts further in is something else, such as a signature
_LONG_LINE = 18  # a line this long is prose, if it also has `_LONG_SHARE` of the region's width
_LONG_SHARE = 0.55
_LONGEST_LABEL = 3  # words: so short a line may end on "to" or a comma and still be whole


def _continues(paragraph: list[Line], line: Line, setting: _Setting) -> bool:
    """Whether the line goes on with the paragraph: by type and spacing first, then by numbers, wording and width."""
    above = paragraph[-1]
    last, first = _last_word(above, setting.leftwards), _first_word(line, setting.leftwards)
    size, pitch = above.bottom - above.top, line.top - above.top
    tolerance = _DRIFT if first.confidence is None else _SCANNED_DRIFT
    if line.x0 > above.x1 or line.x1 < above.x0 or last.heading != first.heading or first.superscript:
        return False
    closed = ends_clause(last.text)
    mid_sentence = not closed and (first.text[0].islower() or is_unfinished(last.text))
    change = min(abs(line.bottom - line.top - size), abs(first.bottom - first.top - last.bottom + last.top))
    if change > (_MID_SENTENCE_DRIFT if mid_sentence else tolerance) * size:
        return False
    usual_pitch = setting.pitch
    if size > _LARGER_TYPE * setting.size > 0:
        usual_pitch *= size / setting.size
    if pitch > usual_pitch + (_PITCH_DRIFT + tolerance) * size:
        is_header = len(paragraph) == 1 and is_bold(above) and not first.bold
        if is_header or not (mid_sentence and pitch < _MID_SENTENCE_PITCH * size):
            return len(paragraph) == 1 and pitch < _TITLE_PITCH * size and _titles_division(above, line)

    word_width = first.x1 - first.x0 if first.text.isascii() else min(first.x1 - first.x0, WIDEST_WORD * size)
    full = _room_left(above, setting) < word_width + size
    if _starts_item(paragraph, line, first, last, full):
        return False
    indent = above.x1 - line.x1 if setting.leftwards else line.x0 - above.x0
    if _is_spread(above) and _is_spread(line):
        return False
    if mid_sentence:
        return first.text[0].islower() or (
            (full or len(above.words) > _LONGEST_LABEL) and indent < _DEEPEST_INDENT * size
        )
    if first.heading or (len(paragraph) == 1 and _titles_division(above, line)):
        return True
    if last.bold != first.bold and is_bold(above if last.bold else line):
        return False
    if len(paragraph) > 1 and abs(indent) > _INDENT * size and abs(line.x0 + line.x1 - above.x0 - above.x1) > size:
        return False
    if closed:
        return full and (setting.has_margin or len(paragraph) > 1) and (indent < _INDENT * size or _hangs(above))
    if _is_spread(above) or _is_spread(line):
        return False
    is_long = above.x1 - above.x0 > max(_LONG_LINE * size, _LONG_SHARE * (setting.right - setting.left))
    if full and (setting.has_margin or is_long or size > _TITLE_TYPE * setting.size):
        return True
    # An indented quotation wraps short of the margin.
    return is_long and above.x1 + word_width + size > max(line.x1, paragraph[0].x1)


_SPREAD_GAP = 4  # line heights: more than the tab after a clause number usually is
_LONGEST_VALUE = 6  # words: more after a number are an item's text


def _is_spread(line: Line) -> bool:
    """Whether the line is a label and a value, or an entry of a list of contents, and not a part of a sentence."""
    return len(line.runs) > 1 and line.runs[-1].x0 - line.runs[-2].x1 > _SPREAD_GAP * line.size and not _is_item(line)


def _is_item(line: Line) -> bool:
    return (
        len(line.runs) == 2
        and len(line.runs[0].words) == 1
        and len(line.runs[1].words) > _LONGEST_VALUE
        and _hangs(line)
    )


def _hangs(line: Line) -> bool:
    """Whether the line starts with a clause number or a bullet."""
    return bool(MARKER.fullmatch(line.runs[0].words[0].text))


_LONGEST_TITLE = 12  # words: more make a sentence in capitals


def _titles_division(above: Line, line: Line) -> bool:
    """Whether the line is the title under a bare "ARTICLE 5"."""
    if len(above.words) > MOST_NUMBER_WORDS or not DIVISION.fullmatch(
        " ".join([word.text for word in above.words]).rstrip(".:")
    ):
        return False
    title = " ".join([word.text for word in line.words])
    is_title = (title.isupper() or is_bold(line)) and len(line.words) <= _LONGEST_TITLE and not ends_clause(title)
    return is_title and not _hangs(line) and not DIVISION.match(title)


_TAB_GAP = 0.9  # line heights: a gap after a number that is too wide for a space
_FLUSH = 2  # points within which two lines start level
_OWN_NUMBER_WORDS = 2  # at a paragraph's head, which number it and no list inside it


def _starts_item(paragraph: list[Line], line: Line, first: Word, last: Word, full: bool) -> bool:
    """Whether the line opens a clause or an item of a list.

    A number that a wrap has brought to the head of a line, as in "thirty / (30) days", starts nothing.
    """
    if BULLET.match(first.text) or has_bare_number(line):
        return True
    closed = ends_clause(last.text)
    if not MARKER.fullmatch(first.text):
        is_capital = closed and (first.text[0].isupper() or first.text[0] in "§第")
        return is_capital and (first.bold or not full) and bool(DIVISION.match(line.runs[0].text))
    words = line.words
    if len(words) == 1:
        return closed
    if not full or (words[0] is first and words[1].x0 - first.x1 > _TAB_GAP * line.size):
        return True
    before = paragraph[-1].words
    if not closed and not (last.text in ("and", "or") and len(before) > 1 and before[-2].text[-1] in ";,"):
        return (
            _hangs(paragraph[0])
            and len(paragraph) == 1
            and abs(line.x0 - paragraph[0].x0) < HAIR
            and not last.text.islower()
        )
    earlier = [word.text for above in paragraph for word in above.words][_OWN_NUMBER_WORDS:]
    is_flush = abs(line.x0 - paragraph[-1].x0) < _FLUSH
    return not (is_flush and _INLINE_ITEM.fullmatch(first.text) and any(map(_INLINE_ITEM.fullmatch, earlier)))


def _split_margin_line(paragraph: Paragraph, page_height: float) -> list[Paragraph]:
    """Parts a header or footer into its left, middle and right, which have nothing to do with each other."""
    line = paragraph.lines[0]
    if len(paragraph.lines) > 1 or not _is_spread(line):
        return [paragraph]
    if _PAGE_MARGIN * page_height < line.top and line.bottom < (1 - _PAGE_MARGIN) * page_height:
        return [paragraph]
    parts = [[line.runs[0]]]
    for left, right in pairwise(line.runs):
        if right.x0 - left.x1 > _SPREAD_GAP * line.size:
            parts.append([])
        parts[-1].append(right)
    return [Paragraph([make_line(runs)], paragraph.leftwards) for runs in parts]
