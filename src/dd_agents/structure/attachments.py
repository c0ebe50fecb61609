"""The lines that could open an exhibit, a schedule or an annex, and which attachments lie within others."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dd_agents.structure.lines import LONGEST_TITLE, Line, is_finished, is_title
from dd_agents.structure.numerals import SPELLED
from dd_agents.structure.outline import part_key
from dd_agents.structure.vocabulary import any_of

IDENTIFIER = (
    rf"""(?:(?i:no\.?|nr\.?|n°|№|\#)\s*)?["“']?"""
    rf"""(?P<identifier>(?:\d{{1,3}}[A-Za-z]?|[IVXL]{{2,7}}|(?P<letter>[A-ZА-Я])(?P=letter)?\d{{0,2}}|(?i:{"|".join(SPELLED)}))"""
    r"""(?:[.-](?:\d{1,3}|[A-Z](?![a-z])))*(?:\(\w{1,4}\))*)(?!\w)["”']?"""
)
"""What follows the word in `Exhibit A-1` or `Schedule 3.2(b)`."""

_HEADING = re.compile(rf"\[?(?P<word>{any_of('attachment')})(?:[\s-]*{IDENTIFIER})?")
_OWNER = re.compile(rf"{any_of('of')}\s+(?P<word>{any_of('attachment')})\s*(?P<identifier>\w+)")
_OF = re.compile(rf"{any_of('of')}\s")
_PAGE_OF_IT = re.compile(r"(?i)\(?(?:page\b|cont(?:inued|['’]d|\.)|\d+$)")
_SEPARATORS = " \t.:–—-]"
_LEAST_TEXT_BEFORE = 200  # characters of prose. An attachment's name before that is the file's own title.
_TITLE_LINES = 6  # at the start of a file
_FILING_NUMBER = re.compile(r"Exhibit \d+(?:[.(-].*)?")  # under which it was filed, perhaps below a legend
_PROSE = 30  # characters of a line that ends like a sentence


class AttachmentHeading(NamedTuple):
    line: int
    name: str  # "Exhibit A"
    title: str | None
    is_set_off: bool  # it stands alone, in capitals or at the top of a page, as a heading does


def find_attachment_headings(lines: Sequence[Line], skipped: set[int]) -> list[AttachmentHeading]:
    """`skipped` are the lines of tables of contents and of quotations."""
    found, prose = [], 0
    own_names = set()  # which may also head each of its pages
    for index, line in enumerate(lines):
        if index in skipped:
            continue
        if (match := _HEADING.match(line.text)) and (heading := _heading(lines, index, match)):
            if prose < _LEAST_TEXT_BEFORE:
                own_names.update([heading.name] if line.start[0] == 1 and index < _TITLE_LINES else [])
            elif index < _TITLE_LINES and _FILING_NUMBER.fullmatch(heading.name):
                own_names.add(heading.name)
            elif heading.name not in own_names:
                found.append(heading)
        elif len(line.text) > _PROSE and line.text[-1] in ".:;":
            prose += len(line.text)
    return _without_lists(found, lines)


def _heading(lines: Sequence[Line], index: int, match: re.Match[str]) -> AttachmentHeading | None:
    line, word, identifier = lines[index], match["word"], match["identifier"]
    after = line.text[match.end() :]
    rest = after.strip(_SEPARATORS)
    is_capitals = word.isupper()
    is_set_off = line.kind == "heading" or line.opens_page or is_capitals or not after
    if word.islower() or (not identifier and (rest or not (is_capitals or line.kind == "heading"))):
        return None
    if line.kind == "table" and not line.opens_page and line.start[2]:
        return None
    if after[:1] == "," or after == "." or not (is_capitals or line.opens_page or is_finished(lines[index - 1])):
        return None
    if rest and not (is_title(rest) or is_title(_OF.sub("", rest, 1).removeprefix("the "))):
        # Layout may have run the heading into its text.
        if not (is_capitals and rest[0].isupper() and (line.opens_page or not rest[:LONGEST_TITLE].isupper())):
            return None
        rest = ""
    if not rest and index + 1 < len(lines) and is_title(following := lines[index + 1].text):
        rest = "" if following[0].isdigit() or _HEADING.match(following) else following
    name = word.capitalize() + (f" {identifier}" if identifier else "")
    return AttachmentHeading(index, name, None if _PAGE_OF_IT.match(rest) else rest or None, is_set_off)


def _without_lists(found: list[AttachmentHeading], lines: Sequence[Line]) -> list[AttachmentHeading]:
    """Names that follow one another only list the attachments, and a name that heads each page counts once."""
    listed: set[AttachmentHeading] = set()
    for first, second in pairwise(found):
        if _are_listed(first, second, lines):
            # The list may end just above the first attachment itself.
            is_again = any(one.name == second.name for one in listed) and lines[second.line].kind == "heading"
            listed |= {first} if is_again else {first, second}
    kept: list[AttachmentHeading] = []
    for heading in found:
        if heading not in listed and not (kept and _repeats(kept[-1], heading, lines)):
            kept.append(heading)
    return kept


def _are_listed(first: AttachmentHeading, second: AttachmentHeading, lines: Sequence[Line]) -> bool:
    upper, lower = lines[first.line], lines[second.line]
    if first.name == second.name or (lower.opens_page and (lower.kind == "heading" or upper.opens_page)):
        return False
    if _word(first.name) != _word(second.name) and (upper.opens_page or upper.kind == "heading"):
        return False  # an attachment may open with one of its own
    between = lines[first.line + 1 : second.line]
    return not between or (len(between) == 1 and between[0].text == first.title and upper.kind != "heading")


def _repeats(first: AttachmentHeading, second: AttachmentHeading, lines: Sequence[Line]) -> bool:
    """Whether the second only says that the first goes on, or repeats its cover sheet."""
    return first.name == second.name and (first.is_set_off or not second.is_set_off or lines[first.line].opens_page)


def nest(headings: Sequence[AttachmentHeading]) -> list[str]:
    """Each attachment's full name, such as `Exhibit B, Schedule 1`.

    One lies within another when it says so, or when the other's series goes on after it.
    """
    last_of_word = {_word(heading.name): position for position, heading in enumerate(headings)}
    names: list[str] = []
    outer: str | None = None
    inner_words: set[str] = set()
    for position, heading in enumerate(headings):
        word, stated = _word(heading.name), _OWNER.match(heading.title or "")
        if outer and stated and part_key(stated["word"] + " " + stated["identifier"]) == part_key(outer):
            is_inner = True
        else:
            is_inner = bool(outer) and word != _word(outer or "")
            is_inner = is_inner and (word in inner_words or last_of_word[_word(outer or "")] > position)
        if is_inner:
            inner_words.add(word)
            names.append(f"{outer}, {heading.name}")
        else:
            outer = heading.name
            names.append(outer)
    return names


def _word(name: str) -> str:
    return name.partition(" ")[0]
