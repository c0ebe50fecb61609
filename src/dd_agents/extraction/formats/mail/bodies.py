"""The body of a mail as blocks: plain text, HTML or RTF, and what one version says that another does not."""

import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.text import paragraphs
from dd_agents.extraction.reader import Picture, Reading
from dd_agents.model import Block, Gap, Table, make_gap
from dd_agents.model.amounts import CURRENCY_SIGNS
from dd_agents.model.spacing import HAN_AND_KANA, SOUTHEAST_ASIAN

ALTERNATIVE_PLACE = "other version of the body"

_QUOTE_MARKS = re.compile(r"(?:(?:> ?)*>(?: |$))?")
_UNSEEN = re.compile(r"(?is)<!--.*?(?:-->|$)|<(head|style|script|title|xml)\b.*?(?:</\1|$)")
_PLAIN_SPACE = r"[\s>*_]+"  # with the marks of quoting and of emphasis
_TAG = re.compile(r"<[^<>]*>")
_URL = re.compile(r"(?:https?://|mailto:|tel:)[^\s<>\"()\[\]]*[\w/=]")
# What a mail program adds when it makes plain text of HTML.
_DECORATION = re.compile(
    r"(?m)\[(?:cid|image):[^\]]*\]|\bHYPERLINK\b|^[>\s]*\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)](?=\s)|^[>\s]*o(?=\s\s|\t)"
)
_UNSPACED = HAN_AND_KANA + SOUTHEAST_ASIAN
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:[.,]\d+)*|[{CURRENCY_SIGNS}%]|-(?=\d)")


class Body(NamedTuple):
    kind: Literal["plain", "html", "rtf"]
    text: str
    is_alternative: bool = False  # a mail program shows another version in its place


class BodyContent(Struct):
    blocks: list[Block] = []
    tables: list[Table] = []
    pictures: list[Picture] = []
    gaps: list[Gap] = []

    def extend(self, other: "BodyContent") -> None:
        seen = {picture.data for picture in self.pictures}
        for picture in other.pictures:
            if picture.data not in seen:  # a logo recurs in each mail of a thread
                seen.add(picture.data)
                self.pictures.append(replace(picture, page=1, position=picture.position + len(self.blocks)))
        self.blocks += [
            block if block.table is None else replace(block, table=block.table + len(self.tables))
            for block in other.blocks
        ]
        self.tables += other.tables
        self.gaps += other.gaps


def plain_blocks(text: str) -> list[Block]:
    """The paragraphs of a plain text body.

    A quoted paragraph keeps its ">", but not in the middle of a sentence, where it would defeat a citation.
    """
    blocks = []
    for depth, lines in groupby(text.splitlines(), key=lambda line: _quote_marks(line).count(">")):
        marks = "> " * depth
        for block in paragraphs("\n".join(line[len(_quote_marks(line)) :] for line in lines)):
            blocks.append(replace(block, text=marks + block.text.replace("\n", f"\n{marks}")))
    return blocks


def _quote_marks(line: str) -> str:
    found = _QUOTE_MARKS.match(line)
    return found[0] if found else ""


def html_content(markup: str, files: Callable[[str], bytes | None]) -> BodyContent:
    from dd_agents.extraction.formats.html.reader import read_markup

    return _content(partial(read_markup, markup, files))


def rtf_content(rtf: str) -> BodyContent:
    from dd_agents.extraction.formats.word.rtf.rewrite import read_rtf

    return _content(partial(read_rtf, rtf.encode("latin-1")))


def _content(read: Callable[[], Reading]) -> BodyContent:
    """The blocks and pictures of one body. A body that cannot be read costs neither the headers nor the attachments."""
    try:
        reading = read()
    except ReadError as error:
        return BodyContent(gaps=[make_gap("unread_content", f"the body of the message is unread: {error}")])
    content = BodyContent(gaps=[replace(gap, pages=[1]) for gap in reading.gaps])
    for page in reading.pages:
        pictures = [picture for picture in reading.pictures if picture.page == page.number]
        content.extend(BodyContent(page.blocks, page.tables, pictures))
    return content


def only_in(version: BodyContent, shown: list[Block], source: str) -> BodyContent:
    """The paragraphs of another version of the body whose words, or links, the shown one does not have."""
    texts = [block.text for block in sorted(shown, key=lambda block: block.layer == "unprinted")]
    if any(block.layer in ("deleted", "hidden") for block in shown):
        # Plain text cannot strike words out, and must not bring them back to life.
        texts.append(html.unescape(_TAG.sub(" ", _UNSEEN.sub("", source))))
    words = f" {_words(chr(10).join(texts))} "
    struck = list(_struck_passages(shown))
    links = html.unescape(source)
    kept = BodyContent(pictures=[replace(picture, position=0) for picture in version.pictures], gaps=version.gaps)
    position = 0
    for block in version.blocks:
        wanted = _words(block.text)
        # The versions run in step, so looking on from the last find keeps a long thread from taking quadratic time.
        found = words.find(f" {wanted} ", position)
        position = max(found, position)
        has_words = not wanted or found >= 0 or f" {wanted} " in words
        if not has_words or not all(url.rstrip("/").partition(":")[2] in links for url in _URL.findall(block.text)):
            kind = "paragraph" if block.kind == "table" else block.kind
            kept.blocks += _without_struck(replace(block, kind=kind, table=None, place=ALTERNATIVE_PLACE), struck)
    return kept


def _struck_passages(shown: list[Block]) -> Iterator[re.Pattern[str]]:
    """What finds each deletion in a plain version. Its words count only beside one that they stood next to."""

    def spaced(text: str) -> str:
        return _PLAIN_SPACE.join(map(re.escape, text.split()))

    placed = set()
    for block in shown:
        for change in block.changes:
            if change.kind == "deletion":
                placed.add(change.text)
                words, space = rf"(?P<struck>{spaced(change.text)})", f"(?:{_PLAIN_SPACE})?"
                for before in block.text[: change.start].split()[-1:]:
                    yield re.compile(rf"(?<!\w){re.escape(before)}{space}{words}")
                for after in block.text[change.start :].split()[:1]:
                    yield re.compile(rf"(?<!\w){words}{space}{re.escape(after)}")
    for block in shown:
        if block.layer == "deleted" and block.text not in placed:
            yield re.compile(rf"(?m)^[> ]*(?P<struck>{spaced(block.text)}) *$")


def _without_struck(block: Block, passages: list[re.Pattern[str]]) -> list[Block]:
    """The block without the words that the shown version strikes out. That version has them on their layer."""
    for passage in passages:
        if match := passage.search(block.text):
            before, after = block.text[: match.start("struck")], block.text[match.end("struck") :]
            block.text = before + (after.lstrip(" ") if before[-1:] in ("", " ") else after)
    return [block] if block.text.strip("> \n") else []


def _words(text: str) -> str:
    return " ".join(_TOKEN.findall(_DECORATION.sub(" ", _URL.sub(" ", text)).casefold()))
