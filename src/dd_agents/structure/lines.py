"""A document's body text as lines, each of which could open a clause or a part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from dd_agents.model import Block, BlockKind, Page
from dd_agents.structure.outline import Position

LONGEST_TITLE = 160  # characters: about two printed lines
INDENT_POINTS = 6.0  # less is no difference: facing pages and scans shift by that much
_LONGEST_MINOR_WORD = 4  # letters: a title leaves words such as "with" in lower case
_MOST_SENTENCE_CASE_WORDS = 6  # "Governing law and courts"; with more, only capitals tell a title from a sentence
_VERBS = frozenset("shall will may must is are means mean has have agrees hereby".split())  # noqa: SIM905
_LONG_MINOR_WORDS = frozenset("under against between without after before during among other".split())  # noqa: SIM905
_CLOSERS = "\"'”’“»)]* "
_LIST_END = re.compile(r"[;,.] (?:and|or|and/or|plus|minus|but|und|oder|et|ou|y|o|e|en|of|и|или),?$")
_FEWEST_RUNNING_PAGES = 3
_RUNNING_SHARE = 0.7  # of the pages between its first and its last, since old pages and new ones differ in length
_LEADING_NUMBER = re.compile(r"^(?:[\d.]+|\(?\w{1,5}[.)])\s*")
_PAGE_OF = re.compile(r"(?i)page \d+(?: of \d+)?$")
_PAGE_NUMBER = re.compile(r"(?:Page |-|–)? ?(?:[0-9]{1,3}|[ivx]{1,4}|[A-Z]-[0-9]{1,3}) ?[-–]?")


class Line(Struct, gc=False):
    """A paragraph, a line of one that keeps its line breaks, or a table's row."""

    start: Position
    text: str
    kind: BlockKind
    left: float | None  # its indent in points, where the format has pages
    level: int  # the depth that the file itself gives a heading or an automatic number, or 0
    opens_page: bool = False
    after_unread: bool = False  # pages before it are missing from our text

    def at(self, offset: int) -> Position:
        page, block, start = self.start
        return page, block, start + offset


def lines_of(pages: Sequence[Page]) -> list[Line]:
    lines: list[Line] = []
    expected = 1
    for page in pages:
        if page.kind == "sheet" or not page.method:
            continue
        first = len(lines)
        for index, block in enumerate(page.blocks):
            if block.layer == "body" and block.text:
                lines += _split(block, page, index)
        if len(lines) > first:
            lines[first].opens_page, lines[first].after_unread = True, page.number != expected
        expected = page.number + 1
    return _without_running_heads(lines)


def _without_running_heads(lines: list[Line]) -> list[Line]:
    """A reprinted filing keeps its old headers and footers in the body. The first of each may name an attachment."""
    pages_of: dict[str, list[int]] = defaultdict(list)
    for line in lines:
        if len(line.text) <= LONGEST_TITLE and line.kind in ("paragraph", "heading") and line.text[-1] not in ".:;,":
            pages_of[_PAGE_OF.sub("", line.text) if line.text[-1].isdigit() else line.text].append(line.start[0])
    running = {text for text, pages in pages_of.items() if _is_on_each_page(pages)}
    if not running:
        return lines
    kept, seen, opens_page = [], set(), False
    for line in lines:
        text = _PAGE_OF.sub("", line.text) if line.text[-1].isdigit() else line.text
        opens_page = opens_page or line.opens_page
        if text not in seen or line.after_unread:
            line.opens_page, opens_page = opens_page, False
            kept.append(line)
        if text in running:
            seen.add(text)
    return kept


def _is_on_each_page(pages: list[int]) -> bool:
    span = pages[-1] - pages[0] + 1
    return span >= _FEWEST_RUNNING_PAGES and len(set(pages)) >= _RUNNING_SHARE * max(span, len(pages) / 2)


def _split(block: Block, page: Page, index: int) -> Iterator[Line]:
    left = block.box[0] if block.box else None
    level = block.level if page.kind != "page" or block.kind == "heading" else 0
    if page.kind == "page" and block.kind != "table" and _PAGE_NUMBER.fullmatch(block.text):
        return
    offset = 0
    for text in block.text.split("\n"):
        if stripped := text.lstrip():
            kind = block.kind if block.kind == "table" or not offset else "paragraph"
            start = page.number, index, offset + len(text) - len(stripped)
            yield Line(start, stripped.rstrip(), kind, left, 0 if offset else level)
        offset += len(text) + 1


def last_mark(text: str) -> str:
    """The character with which the text ends, inside any closing quotes and brackets."""
    return text.rstrip(_CLOSERS)[-1:]


def is_finished(line: Line) -> bool:
    """Whether what follows starts afresh, and does not carry on this line's sentence."""
    text = line.text
    if line.kind in ("heading", "table") or last_mark(text) in ".:;!?—–-。" or text[-1] in "]*":
        return True
    return bool(_LIST_END.search(text, max(0, len(text) - 10))) or is_title(_LEADING_NUMBER.sub("", text, 1))


def is_title(text: str) -> bool:
    """Whether the words are set as a title is, and make no sentence."""
    if len(text) > LONGEST_TITLE or not text or text[0].islower() or text[-1] in ",;":
        return False
    words = text.split()
    if not _VERBS.isdisjoint(words) or (text.isupper() and ("SHALL" in words or "WILL" in words)):
        return False
    if len(words) <= _MOST_SENTENCE_CASE_WORDS:
        return len(words[-1]) > _LONGEST_MINOR_WORD - 2 or not words[-1].islower()
    return not any(
        word[0].islower() and len(word) > _LONGEST_MINOR_WORD and word not in _LONG_MINOR_WORDS for word in words
    )
