"""RTF rewritten so that anydoc loses nothing of it and reads no deleted or hidden text as live."""

import binascii
import contextlib
import re
import struct
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from dd_agents.extraction.drawings.metafile import bitmap_file
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import CLOSE, LABEL, Aside, AsideMarks, Paragraph, label_end
from dd_agents.extraction.flow.symbols import symbol_field
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.packages.ole_properties import codec_of, packed_date
from dd_agents.extraction.reader import Reading
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Metadata, make_gap
from dd_agents.model.superscripts import raised_run

_DROPPED = "nonshppict shprslt objdata listpicture themedata datastore xe tc atnid ftnsep ftnsepc aftnsep aftnsepc"
_CONSUMED = "pict info revtbl atnauthor atrfstart atnref atndate ftnalt fldinst"
_UNTOUCHED = "fonttbl colortbl stylesheet listtable listoverridetable bkmkstart bkmkend datafield"
_STORIES = "header[lrf]? footer[lrf]? footnote annotation shptxt dptxbxtext"
_GROUPS = f"{_DROPPED} {_CONSUMED} {_UNTOUCHED} {_STORIES} listtext pntext pn".replace(" ", "|")
_WORDS = "deleted|revised|revauthdel|revauth|revdttmdel|revdttm|v|super|sub|nosupersub|plain|pard|par|cell|nestcell"
_EVENT = re.compile(
    rf"\{{\s*(?:\\\*\s*)?\\(?P<group>{_GROUPS})(?![a-z]) ?|\\(?P<word>{_WORDS}|ilvl|ls|uc|bin|ftnalt)(?![a-z])"
    r"(?P<number>-?[0-9]{1,10})? ?|\{\\sn gtextUNICODE\}\s*\{\\sv (?P<lettering>[^{}]*)\}|[{}]|\\[\\{}]".encode()
)
_BRACE = re.compile(rb"[{}]|\\[\\{}]|\\bin([0-9]{1,10}) ?")
_CHARACTER = rb"\\(?:'..|u-?[0-9]+ ?|[\\{}~_-]|(?:tab|line|e[mn](?:dash|space)|[lr](?:dbl)?quote|bullet)(?![a-z]) ?)"
_TEXT = re.compile(
    rb"(?P<text>(?:[^\\\r\n]|%b)(?:[^\\]|%b)*)|\\(?:[a-zA-Z]+(?:-?[0-9]+)? ?|.)" % (_CHARACTER, _CHARACTER), re.S
)
_UNESCAPED = re.compile(rb"[^\\{}\x00-\x1f\x7f-\xff]+")
_ESCAPE = re.compile(
    rb"\\u(-?[0-9]+) ?(?:\\'..|[^\\{}])?|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])+)|\\([\\{}])|\\[a-z]+-?[0-9]* ?"
)
_TICK_BOX, _UNSET = 1, 25
_PAGES = {"f": "first page ", "l": "even page "}


class _GroupFormat(NamedTuple):
    """The properties that a group restores when it closes."""

    deleted: int = 0
    revised: int = 0
    revauthdel: int = 0
    revauth: int = 0
    revdttmdel: int = 0
    revdttm: int = 0
    v: int = 0
    super: int = 0
    ilvl: int = 0
    uc: int = 1


def read_rtf(data: bytes) -> Reading:
    rewriter = _Rewriter(data)
    marks = rewriter.marks
    flow = marks.hand_out_stories(anydoc.convert(rewriter.rewrite(), "rtf", marks))
    headers, footers = (Paragraph("".join(map(marks.at, asides))) for asides in rewriter.furniture.values())
    reading = compose_section([headers, *flow, footers], marks, anydoc.METHOD)
    reading.metadata = rewriter.metadata
    if rewriter.is_cut_off:
        reading.gaps.append(make_gap("truncated", "the file ends early: extracted text is incomplete"))
    return reading


class _Rewriter:
    def __init__(self, data: bytes) -> None:
        self.marks = AsideMarks()
        self.metadata = Metadata()
        self.furniture: dict[str, list[Aside]] = {"header": [], "footer": []}
        self.is_cut_off = False
        self._data = data
        code_page = re.search(rb"\\ansicpg([0-9]{1,5})", data[:4096])
        self._codec = codec_of(int(code_page[1]) if code_page else 0)
        # The writer has saved each number as it showed it, which is surer than counting again.
        self._has_labels = b"\\listtext" in data or b"\\pntext" in data
        self._look = _GroupFormat()
        self._groups: list[tuple[_GroupFormat, str]] = []
        self._out: list[bytes] = []
        self._outer: list[tuple[Aside, list[bytes]]] = []  # for each open story, the output that it interrupts
        self._stories: list[bytes] = []
        self._labels: list[int | None] = [None]  # for each open story, where a number waits for its paragraph's level
        self._authors: list[str] = []
        self._commenter: str | None = None
        self._ranges: dict[bytes, Aside] = {}
        self._note_counts = {"footnote": 0, "endnote": 0}

    def rewrite(self) -> bytes:
        data, start = self._data, max(self._data.find(b"{\\rtf"), 0)
        position = copied = start
        while match := _EVENT.search(data, position):
            position = match.end()
            if match[0][:1] == b"\\" and not match["word"]:
                continue  # an escaped brace is text
            self._text(data[copied : match.start()])
            if match["word"]:
                position += self._word(match)
            elif match["group"]:
                position = self._group(match)
            elif match["lettering"] is not None:
                self._tie(Aside(flow=[Paragraph(self._plain(match["lettering"]))]))
            elif match[0] == b"{":
                self._open("")
            else:
                self._close()
            copied = position
        if self._groups:
            self.is_cut_off = not data.rstrip(b"\x00\x1a \r\n").endswith(b"}") or len(self._groups) > 1
            self._text(data[copied:])
        while self._groups:
            self._close()
        self._end_paragraph()
        return b"".join([*self._out, b"\\par ", *self._stories, b"}"])

    def _text(self, chunk: bytes) -> None:
        look = self._look
        if look.deleted or look.v or look.revised or look.super:
            chunk = _TEXT.sub(lambda match: self._marked(match[0]) if match["text"] else match[0], chunk)
        self._out.append(chunk)

    def _marked(self, text: bytes) -> bytes:
        look = self._look
        if look.super and _UNESCAPED.fullmatch(text) and not (shown := raised_run(text.decode())).isascii():
            text = _encode(shown)
        if look.deleted:
            opening = self.marks.open("deleted", self._author(look.revauthdel), packed_date(look.revdttmdel))
        elif look.v:
            opening = self.marks.open("hidden")
        elif look.revised:
            return _encode(self.marks.inserted(self._author(look.revauth), packed_date(look.revdttm))) + text
        else:
            return text
        return _encode(opening) + text + _encode(CLOSE)

    def _author(self, index: int) -> str | None:
        name = self._authors[index] if 0 <= index < len(self._authors) else None
        return None if name == "Unknown" else name

    def _word(self, match: re.Match[bytes]) -> int:
        """Follow a control word, and say how many bytes after it are binary."""
        word, number = match["word"].decode(), int(match["number"] or 1)
        if word in _GroupFormat._fields:
            self._look = self._look._replace(**{word: number})
        elif word == "plain":
            self._look = _GroupFormat(ilvl=self._look.ilvl, uc=self._look.uc)
        elif word in ("sub", "nosupersub", "pard"):
            self._look = self._look._replace(ilvl=0) if word == "pard" else self._look._replace(super=0)
        elif word in ("par", "cell", "nestcell"):
            self._end_paragraph()
        elif word == "ftnalt" and self._outer:
            self._outer[-1][0].place = "endnote"
        elif word == "bin":
            return max(number, 0)
        self._out.append(b"{}" if word == "ls" and self._has_labels else match[0])
        return 0

    def _end_paragraph(self) -> None:
        if (index := self._labels[-1]) is not None:
            self._out[index] = _encode(label_end(min(max(self._look.ilvl, 0), 8) + 1))
            self._labels[-1] = None

    def _group(self, match: re.Match[bytes]) -> int:
        """Act on the start of a named group, and say where to go on."""
        name = match["group"].decode()
        if name in ("listtext", "pntext"):
            self._open("label", _encode(LABEL) + b"{")
        elif re.fullmatch(_STORIES.replace(" ", "|"), name):
            self._outer.append((self._aside(name), self._out))
            self._labels.append(None)
            self._out = []
            self._open("story", b"{\\uc%d " % self._look.uc)
            self._look = _GroupFormat(uc=self._look.uc)
        else:
            end = _group_end(self._data, match.end())
            if name in _UNTOUCHED.split() or (name == "pn" and not self._has_labels):
                self._out.append(self._data[match.start() : end])
            else:
                self._out.append(b"{}")
                self._consume(name, self._data[match.end() : end - 1])
            return end
        return match.end()

    def _aside(self, name: str) -> Aside:
        if name[:6] in self.furniture:
            aside = Aside("furniture", _PAGES.get(name[6:], "") + name[:6], repeats=True)
            self.furniture[name[:6]].append(aside)
            return aside
        if name == "annotation":
            author, self._commenter = self._commenter, None
            return Aside("comment", author=author)
        return Aside("note", "footnote") if name == "footnote" else Aside(place="text box")

    def _open(self, role: str, text: bytes = b"{") -> None:
        self._groups.append((self._look, role))
        self._out.append(text)

    def _close(self) -> None:
        if len(self._groups) <= 1:  # the document's own brace is written after the stories
            self._groups.clear()
            return
        if self._groups[-1][1] == "story":
            self._end_paragraph()
            self._labels.pop()
        self._look, role = self._groups.pop()
        if role == "story":
            content, (aside, self._out) = self._out, self._outer.pop()
            start = b"\\pard\\plain " + _encode(self.marks.story(aside)) + b"\\par "
            self._stories += [start, *content, b"\\pard\\par}"]
            if aside.place in self._note_counts:
                self._note_counts[aside.place] += 1
                aside.place += f" {self._note_counts[aside.place]}"
            if not aside.repeats:
                self._tie(aside)
            return
        self._out.append(b"}")
        if role == "label":
            self._labels[-1] = len(self._out)
            self._out.append(b"")

    def _tie(self, aside: Aside) -> None:
        token = _encode(self.marks.at(aside))
        # The word makes anydoc read the token even within a shape's properties.
        self._out.append(b"{\\shppict " + (token if aside.layer == "comment" else self._marked(token)) + b"}")

    def _consume(self, name: str, body: bytes) -> None:
        match name:
            case "pict":
                self._tie(self._picture(body))
            case "fldinst" if shown := self._field_text(body):
                self._out.append(self._marked(_encode(shown)))
            case "info":
                self.metadata = self._info(body)
            case "revtbl":
                self._authors = [self._plain(entry).strip() for entry in body.split(b";")]
            case "atnauthor":
                self._commenter = self._plain(body).strip() or None
            case "atrfstart":
                self._ranges[body.strip()] = aside = Aside("comment")
                self._out.append(_encode(self.marks.start(aside)))
            case "atnref" if self._outer and body.strip() in self._ranges:
                aside = self._ranges.pop(body.strip())
                aside.author = self._outer[-1][0].author
                self._outer[-1] = aside, self._outer[-1][1]
            case "atndate" if self._outer and re.fullmatch(rb"\s*-?[0-9]{1,10}\s*", body):
                self._outer[-1][0].date = packed_date(int(body))
            case "ftnalt" if self._outer:
                self._outer[-1][0].place = "endnote"

    def _field_text(self, body: bytes) -> str | None:
        """What a field without a saved result shows: a symbol, a tick box or the choice from a list."""
        form = {name: int(number) for name, number in re.findall(rb"\\ff(type|res|defres)([0-9]{1,3})", body)}
        chosen = form.get(b"defres", 0) if form.get(b"res", _UNSET) == _UNSET else form[b"res"]
        if form.get(b"type") == _TICK_BOX:
            return tick_box(chosen)
        if b"FORMCHECKBOX" in body:
            return self.marks.unread("whether a box is ticked")
        if entries := re.findall(rb"\\ffl ([^{}]*)", body)[chosen:]:
            return self._plain(entries[0])
        return symbol_field(self._plain(body))

    def _picture(self, body: bytes) -> Aside:
        binary = re.search(rb"\\bin([0-9]{1,10}) ?", body)
        try:
            if binary:
                data = body[binary.end() : binary.end() + int(binary[1])]
            else:
                digits = re.sub(rb"\\[a-z]+-?[0-9]*", b"", body.rpartition(b"}")[2])
                data = binascii.unhexlify(digits.translate(None, b" \t\r\n"))
            return picture(bitmap_file(data) if b"\\dibitmap" in body else data, self.marks) if data else Aside()
        except (binascii.Error, struct.error):
            return Aside(unread="a damaged picture")

    def _info(self, body: bytes) -> Metadata:
        found = dict(re.findall(rb"\{\\([a-z]+) ?([^{}]*)\}", body))
        title, author, subject = (
            self._plain(found.get(name, b"")).strip() or None for name in (b"title", b"author", b"subject")
        )
        created, modified = (_time(found.get(name, b"")) for name in (b"creatim", b"revtim"))
        return Metadata(title, author, subject, created=created, modified=modified)

    def _plain(self, raw: bytes) -> str:
        return "".join(self._pieces(raw)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _pieces(self, raw: bytes) -> Iterator[str]:
        for unicode, encoded, escaped in _ESCAPE.findall(raw):
            if unicode:
                yield chr(int(unicode[:6]) % 0x10000)
            with contextlib.suppress(LookupError):
                data = re.sub(rb"\\'(..)", lambda match: binascii.unhexlify(match[1]), encoded) + escaped
                yield data.decode(self._codec, "replace")


def _encode(text: str) -> bytes:
    return b"{\\uc0" + b"".join(b"\\u%d" % ((ord(each) ^ 0x8000) - 0x8000) for each in text) + b" }"


def _group_end(data: bytes, position: int) -> int:
    depth = 1
    while depth and (match := _BRACE.search(data, position)):
        position = match.end() + int(match[1] or 0)
        depth += {b"{": 1, b"}": -1}.get(match[0], 0)
    return len(data) if depth else position


def _time(raw: bytes) -> str | None:
    parts = {name: int(number) for name, number in re.findall(rb"\\([a-z]+)([0-9]{1,4})", raw)}
    with contextlib.suppress(ValueError):
        year, month, day, hour, minute = (parts.get(name, 0) for name in (b"yr", b"mo", b"dy", b"hr", b"min"))
        return datetime(year, month, day, hour, minute).isoformat()
    return None
