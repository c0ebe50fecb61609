"""What a memo quotes: the words in quotation marks, less its defined terms, and the paragraphs that it sets off."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from dd_agents.citations.wording import VERB
from dd_agents.citations.words import skeleton
from dd_agents.memos.story import Paragraph, Story

_CLOSERS = {"“": '”"', '"': '"”', "„": '“”"', "”": "”", "«": "»", "»": "«", "「": "」", "‘": "’'", "'": "'’", "‚": "‘’"}
_SINGLE = "‘'‚"
_OPENER = re.compile(r"""[“„「]|«|(?<![^\s(\[:—–*_/>-])(?:["”»](?=\S)|[‘'‚](?!\d\ds?\b(?! \w))(?=[\w\[(…$€£.]))""")
_MARK = re.compile("""["“”„«»「」]""")
_SINGLE_OPENER = re.compile(r"\s[‘'‚]\w")
_SINGLE_CLOSER = re.compile(r"(?<=\S)['’‘](?![^\W_])")
_MOST_PARAGRAPHS = 15  # that one quotation may run over
_MOST_TERM_WORDS = 6
_SMALL_WORDS = frozenset("of the and for in on to de der des und für".split())  # noqa: SIM905
_NAMES_IT = re.compile(
    r"(?i)(?:\(|\b(?:hereinafter|hereafter|referred to as|so-called|the term|definition of|nachfolgend|im folgenden"
    r"|sog\.|together|collectively|each))[\s,:*_]*(?:(?:the|an?|as|der|die|das)[\s*_]+)*$"
)
_DEFINES_IT = re.compile(r"[\s*_]*(?:means|shall mean|is defined|has the meaning|bezeichnet|bedeutet)\b")


class Quotation(NamedTuple):
    start: int  # with its quotation marks
    end: int
    text: str  # without them
    is_term: bool = False  # a defined term or a title, which quotes nothing
    is_block: bool = False
    is_doubtful: bool = False  # a few words, or a mere indent: it is a quotation only if it is cited as one


def find_marked(story: Story) -> Iterator[Quotation]:
    text, position = story.text, 0
    while opener := _OPENER.search(text, position):
        start, mark = opener.start(), opener[0]
        index = story.index_at(start)
        if mark in _SINGLE:
            end = _single_end(text, start, story.paragraphs[index].end)
        else:
            end = _double_end(text, start, _reach(story, index))
        position = opener.end()
        if end is None and mark in '“„"«':  # never closed, which must not keep it from being checked
            end, inner = story.paragraphs[index].end, text[position : story.paragraphs[index].end]
        elif end is None:
            continue
        else:
            inner = text[position : end - 1]
        position = end
        if skeleton(inner):
            inner = re.sub(rf"(?<=\n){mark}", "", inner).strip()  # each paragraph of a long quotation opens again
            yield Quotation(start, end, inner, _is_term(text, start, end, inner), is_doubtful=_is_short(inner))


def find_blocks(story: Story) -> Iterator[list[Paragraph]]:
    """The runs of paragraphs that are set off. A mere indent counts only after a colon."""
    above = None
    for kind, run in groupby(story.paragraphs, key=lambda paragraph: paragraph.kind):
        paragraphs = list(run)
        if kind == "block_quote" or (kind == "indented" and above and story.announces(above)):
            yield paragraphs.copy()
        above = paragraphs[-1]


def _reach(story: Story, index: int) -> int:
    """How far a quotation that opens in this paragraph may run: never out of its cell or over a heading."""
    first, end = story.paragraphs[index], story.paragraphs[index].end
    for paragraph in story.paragraphs[index + 1 : index + _MOST_PARAGRAPHS]:
        if "heading" in (first.kind, paragraph.kind) or (paragraph.row, paragraph.header) != (first.row, first.header):
            break
        end = paragraph.end
    return end


def _double_end(text: str, start: int, limit: int) -> int | None:
    """Marks of the same kind may stand within, as around a defined term."""
    opened = [text[start]]
    for found in _MARK.finditer(text, start + 1, limit):
        mark, before, after = found[0], text[found.start() - 1], text[found.end() : found.end() + 1]
        looks_open = (before.isspace() or before in "([" or found.start() == start + 1) and after.strip(".,;:) \n")
        if before == "\n" and mark == opened[0]:
            continue
        if mark in _CLOSERS[opened[-1]] and not (looks_open and mark in '"“'):
            opened.pop()
            if not opened:
                return found.end()
        elif mark in _CLOSERS and (looks_open or mark in "„「«"):
            opened.append(mark)
    return None


def _single_end(text: str, start: int, limit: int) -> int | None:
    """In `‘30 days’ notice’` the first closing mark is an apostrophe."""
    following = _SINGLE_OPENER.search(text, start + 1, limit)
    end = None
    for closer in _SINGLE_CLOSER.finditer(text, start + 2, following.start() if following else limit):
        if end is not None and re.search(r"[.!?)] [A-Z]", text[end : closer.start()]):
            break
        end = closer.end()
        if not re.match(r"s. \w", text[closer.start() - 1 : closer.end() + 2]):
            break
    return end


def _is_term(text: str, start: int, end: int, inner: str) -> bool:
    words = inner.strip("*_.,; ").split()
    if len(words) > _MOST_TERM_WORDS or re.search(rf"(?i)\b{VERB}", inner) or _is_unspaced_sentence(inner):
        return False
    if _DEFINES_IT.match(text, end):
        return True
    is_named = _NAMES_IT.search(text, max(0, start - 40), start)
    has_capitals = all(word[0].isupper() or word in _SMALL_WORDS for word in words) and words[0][0].isupper()
    return has_capitals or bool(
        is_named and (words[0][0].isupper() or _is_short(inner)) and not re.search(r"\d", inner)
    )


def _is_short(text: str) -> bool:
    return len(text.split()) <= 3 and not _is_unspaced_sentence(text)


def _is_unspaced_sentence(text: str) -> bool:
    return sum(character >= "⺀" for character in text) > 8
