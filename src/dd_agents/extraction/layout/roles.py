"""What a paragraph is: a heading, a list item, a footnote or plain text."""

import re

from dd_agents.extraction.layout.block_text import words_around
from dd_agents.extraction.layout.lines import Line
from dd_agents.extraction.layout.markers import DIVISION, NUMBERED, ends_clause, is_bullet, is_unfinished
from dd_agents.extraction.layout.paragraphs import Paragraph, has_bare_number, is_bold
from dd_agents.extraction.layout.ruling import Ruling
from dd_agents.extraction.layout.tolerances import BLANK, HAIR
from dd_agents.model import Block
from dd_agents.model.spacing import HAN_AND_KANA
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS, raised

_ANCHOR_CHARS = 60  # before a note's mark: enough words to find the place again
_NOTE_MARK = re.compile(r"\(?[0-9]{1,3}[.)]?|[*†‡]{1,3}")
_WORD = re.compile(rf"[^\W\d_]{{3}}|[{HAN_AND_KANA}]{{2}}")
_LABELLED_VALUE = re.compile(r":\s*\S|_{3}|/s/|\.{4}")
_BARE_NUMBER = re.compile(r"[0-9]{1,2}\s+(?=[A-ZА-Я])")


_LONGEST_HEADING = 160  # characters: about two lines
_LONGEST_TAGGED_HEADING = 320  # the file's own tag is trusted further, but not for a whole paragraph
_MOST_HEADING_LINES = 3
_BULLET_LENGTH = 2  # characters, with its space
_DEEPEST_HANG = 6  # line heights from a bare number to its text; further off it is a column of its own


def classify(block: Block, lines: list[Line], body_size: float) -> None:
    """Sets the kind. A heading's level stays 0, for `finish` to set, unless the file's own tags give it."""
    text, first = block.text, lines[0].runs[0].words[0]
    number = NUMBERED.match(text)
    if first.heading and len(text) <= _LONGEST_TAGGED_HEADING:
        block.kind, block.level = "heading", first.heading
    elif is_bullet(first.text) and len(text) > _BULLET_LENGTH:
        block.kind, block.level = "list_item", 1
    elif (
        len(lines) <= _MOST_HEADING_LINES
        and len(text) <= _LONGEST_HEADING
        and _is_heading(text, number, lines, body_size)
    ):
        block.kind = "heading"
    elif number or (has_bare_number(lines[0]) and lines[0].runs[1].x0 - lines[0].x0 < _DEEPEST_HANG * body_size):
        block.kind, block.level = "list_item", 1


_LARGE_TYPE = 1.15  # times the body's size
_LARGE_SCANNED_TYPE = 1.35  # OCR's line heights vary more
# The most words in a heading. The weaker its other signs, the shorter it must be.
_MOST_BOLD_WORDS = 20
_MOST_CAPITAL_WORDS = 12
_MOST_NUMBERED_WORDS = 8
_MOST_STOPPED_WORDS = 4  # in large type, but ending like a sentence
_MOST_CAPITAL_LINES = 2  # more are a disclaimer
_LONGEST_MINOR_WORD = 4  # letters: a title leaves words such as "with" in lower case


def _is_heading(text: str, number: re.Match[str] | None, lines: list[Line], body_size: float) -> bool:
    """Whether a short paragraph is a heading, by its wording and then by its size, weight or capitals."""
    division = DIVISION.match(text)
    start = division or number or _BARE_NUMBER.match(text)
    title = text[start.end() :].lstrip(" .:-–—") if start else text
    if division and not title:
        return True
    words = title.split()
    if not _WORD.search(title) or title[0].islower() or title[0] in "([" or is_unfinished(words[-1]):
        return False
    if _LABELLED_VALUE.search(title) or title[-1] == ";" or len(lines[0].runs) > (2 if start else 1):
        return False
    is_sentence = ends_clause(title) and (len(words) > _MOST_NUMBERED_WORDS or not start)
    is_scanned = lines[0].runs[0].words[0].confidence is not None
    is_large = lines[0].size > (_LARGE_SCANNED_TYPE if is_scanned else _LARGE_TYPE) * body_size
    if is_large and not (is_sentence and len(words) > _MOST_STOPPED_WORDS):
        return True
    if is_sentence and title[-1] != ":":
        return False
    if all(map(is_bold, lines)):
        return len(words) <= _MOST_BOLD_WORDS
    if title.isupper():
        is_short = len(lines) <= _MOST_CAPITAL_LINES and len(words) <= _MOST_CAPITAL_WORDS
        return is_short and (bool(start) or not any(map(str.isdigit, title)))
    is_titled = all(word[0].isupper() for word in words if len(word) > _LONGEST_MINOR_WORD)
    is_clause = bool(division) or (number is not None and number[0][0].isdigit())
    return (
        is_clause
        and is_titled
        and len(lines) == 1
        and len(words) <= _MOST_NUMBERED_WORDS
        and not any(map(str.isdigit, title))
    )


_SMALL_TYPE = 0.93  # times the body's size: a point smaller counts
_NOTES_START = 0.6  # the share of the page's height below which a number alone may mark a note


def mark_notes(paragraphs: list[Paragraph], marks: set[str], ruling: Ruling, body_size: float, height: float) -> None:
    """Marks the footnotes among the paragraphs of one column. `marks` are the superscripts on the page."""
    within_notes = False
    for index, paragraph in enumerate(paragraphs):
        line = paragraph.lines[0]
        words = line.words
        is_small = line.size < _SMALL_TYPE * body_size
        if words[0].superscript:
            paragraph.is_note = len(words) > 1 and not is_bullet(words[0].text)
        elif is_small and len(words) > 1:
            above = paragraphs[index - 1].lines[-1] if index else None
            is_marked = words[0].text.strip("().") in marks
            is_last = line.top > _NOTES_START * height and all(
                p.lines[0].size < _SMALL_TYPE * body_size for p in paragraphs[index:]
            )
            goes_on = within_notes and above is not None and line.top - above.bottom < BLANK * line.size
            is_numbered = is_last and _NOTE_MARK.fullmatch(words[0].text) is not None
            paragraph.is_note = is_marked or goes_on or (is_numbered and _is_ruled_off(above, line, ruling))
        within_notes = paragraph.is_note


# The rule over footnotes starts near their margin, and is longer than a dash but short of the page. In line heights.
_NOTE_RULE_OFFSET = 4
_SHORTEST_NOTE_RULE = 3
_LONGEST_NOTE_RULE = 20


def _is_ruled_off(above: Line | None, line: Line, ruling: Ruling) -> bool:
    """Whether the short rule that sets off footnotes lies between the two lines."""
    if above is None:
        return False
    return any(
        abs(rule.start - line.x0) < _NOTE_RULE_OFFSET * line.size
        and _SHORTEST_NOTE_RULE * line.size < rule.end - rule.start < _LONGEST_NOTE_RULE * line.size
        for rule in ruling.between(above.bottom + HAIR, line.top + HAIR)
    )


def anchor_notes(blocks: list[Block]) -> None:
    """Gives each footnote the words that carry its mark."""
    for note in blocks:
        if note.layer != "note" or note.anchor:
            continue
        mark = raised(note.text.split()[0].strip("()."))
        if mark.isascii() and mark.strip("*"):
            continue
        pattern = re.compile(rf"(?<![{SUPERSCRIPT_DIGITS}*]){re.escape(mark)}(?![{SUPERSCRIPT_DIGITS}*])⁾?")
        for block in blocks:
            if block.layer == "body" and (found := pattern.search(block.text)):
                note.anchor = words_around(block.text[: found.end()], found.end() - _ANCHOR_CHARS, found.end())
                break
