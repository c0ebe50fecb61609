"""RTF rewritten so that anydoc loses nothing of it and reads no deleted or hidden text as live."""

import binascii
import contextlib
import math
import re
import struct
from datetime import datetime
from functools import cached_property

from dd_agents.extraction.drawings.metafile import bitmap_file
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import CLOSE, LABEL, Aside, AsideMarks, Paragraph, label_end
from dd_agents.extraction.flow.numbering import NOTE_FORMATS, NoteCounter, NoteStyle
from dd_agents.extraction.flow.symbols import symbol_field
from dd_agents.extraction.flow.unprinted import alt_text, field_address
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.formats.word.rtf.looks import WORDS, Format, RunLooks
from dd_agents.extraction.formats.word.rtf.syntax import TEXT_OR_WORD, decode, encode, group_end
from dd_agents.extraction.packages.ole_properties import codec_of, packed_date
from dd_agents.extraction.reader import Reading
from dd_agents.extraction.runs import Look, is_notable, run_text
from dd_agents.extraction.symbol_fonts import is_symbol_font, tick_box
from dd_agents.model import Metadata, make_gap

_DROPPED = "nonshppict shprslt objdata listpicture themedata datastore revtbl xe tc atnid a?ftnsepc?"
_CONSUMED = "pict info atnauthor atrfstart atnref atndate ftnalt fldinst"
_UNTOUCHED = "fonttbl colortbl stylesheet listtable listoverridetable bkmkstart bkmkend datafield"
_STORIES = "header[lrf]? footer[lrf]? footnote annotation shptxt dptxbxtext"
_GROUPS = f"{_DROPPED} {_CONSUMED} {_UNTOUCHED} {_STORIES} listtext pntext pn".replace(" ", "|")
_WORDS = "|".join([*sorted(WORDS), "par", "cell", "nestcell", "sect", "ls", "bin", "ftnalt"])
_EVENT = re.compile(
    rf"\{{\s*(?:\\\*\s*)?\\(?P<group>{_GROUPS})(?![a-z]) ?|\\(?P<word>{_WORDS})(?![a-z])"
    r"(?P<number>-?[0-9]{1,10})? ?|\{\\sn (?P<property>gtextUNICODE|wzDescription)\}\s*\{\\sv (?P<value>[^{}]*)\}"
    r"|[{}]|\\[\\{}]".encode()
)
# The star before a style's number means nothing in the middle of a group, and anydoc would skip the rest of the group.
_STARRED_STYLE = re.compile(rb"\\\*\s*(?=\\cs[0-9])")
_DESCRIPTION = re.compile(rb"\{\\sn wzDescription\}\s*\{\\sv ([^{}]*)\}")
_NOTE_FORMATS = {b"ar": "decimal", b"alc": "lowerLetter", b"auc": "upperLetter", b"rlc": "lowerRoman"}
_NOTE_FORMATS |= {b"ruc": "upperRoman", b"chi": "chicago"}
_RESTARTS = {b"restart": "eachSect", b"rstpg": "eachPage"}
_TICK_BOX, _UNSET = 1, 25
_PAGES = {"f": "first page ", "l": "even page "}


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
        self._looks = RunLooks(data, self._codec)
        self._format = Format()
        self._position = 0
        self._level = math.inf  # how high the lowest text of the paragraph so far is set
        self._groups: list[tuple[Format, str]] = []
        self._out: list[bytes] = []
        self._outer: list[tuple[Aside, list[bytes]]] = []  # for each open story, the output that it interrupts
        self._stories: list[bytes] = []
        self._labels: list[int | None] = [None]  # for each open story, where a number waits for its paragraph's level
        self._commenter: str | None = None
        self._ranges: dict[bytes, Aside] = {}
        self._notes = NoteCounter()
        self._section = 0

    def rewrite(self) -> bytes:
        data, start = self._data, max(self._data.find(b"{\\rtf"), 0)
        position = copied = start
        while match := _EVENT.search(data, position):
            position = match.end()
            if match[0][:1] == b"\\" and not match["word"]:
                continue  # an escaped brace is text
            self._position = copied
            self._text(data[copied : match.start()])
            if match["word"]:
                position += self._word(match)
            elif match["group"]:
                position = self._group(match)
            elif match["property"] == b"gtextUNICODE":
                self._tie(Aside(flow=[Paragraph(self._plain(match["value"]))]))
            elif match["property"]:
                self._tie(*alt_text(self._plain(match["value"])))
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
        if b"\\*" in chunk:
            chunk = _STARRED_STYLE.sub(b"", chunk)
        if chunk and is_notable(look := self._look()):
            chunk = TEXT_OR_WORD.sub(lambda match: self._run(match[0], look) if match["text"] else match[0], chunk)
        elif self._level and any(match["text"] for match in TEXT_OR_WORD.finditer(chunk)):
            self._level = 0
        self._out.append(chunk)

    def _look(self) -> Look:
        is_on_page = not self._outer or self._outer[-1][0].layer == "note"
        return self._looks.of(self._format, self._position if is_on_page else None)

    def _run(self, raw: bytes, look: Look) -> bytes:
        self._level = min(self._level, max(look.rise, 0))
        text = decode(raw, "latin-1" if is_symbol_font(look.font) else self._codec, self._format.uc)
        printed = run_text(text, look._replace(rise=look.rise - self._level))
        # Only anydoc knows the code page of each font.
        is_certain = raw.isascii() and b"\\'" not in raw
        if is_symbol_font(look.font) or (printed != text and is_certain):
            raw = encode(printed)
        return self._wrapped(raw, look)

    def _wrapped(self, raw: bytes, look: Look) -> bytes:
        opening = self.marks.opening(look)
        return encode(opening) + raw + encode(CLOSE) if opening else raw

    def _word(self, match: re.Match[bytes]) -> int:
        """Follow a control word, and say how many bytes after it are binary."""
        word, number = match["word"].decode(), int(match["number"]) if match["number"] else None
        if word in WORDS:
            self._format = self._format.after(word, number)
        elif word in ("par", "cell", "nestcell"):
            self._end_paragraph()
            self._level = math.inf
        elif word == "sect":
            self._section += 1
        elif word == "ftnalt" and self._outer:
            self._outer[-1][0].place = "endnote"
        elif word == "bin":
            return max(number or 0, 0)
        self._out.append(b"{}" if word == "ls" and self._has_labels else match[0])
        return 0

    def _end_paragraph(self) -> None:
        if (index := self._labels[-1]) is not None:
            self._out[index] = encode(label_end(min(max(self._format.ilvl, 0), 8) + 1))
            self._labels[-1] = None

    def _group(self, match: re.Match[bytes]) -> int:
        """Act on the start of a named group, and say where to go on."""
        name = match["group"].decode()
        if name in ("listtext", "pntext"):
            self._open("label", encode(LABEL) + b"{")
        elif re.fullmatch(_STORIES.replace(" ", "|"), name):
            self._outer.append((self._aside(name), self._out))
            self._labels.append(None)
            self._out = []
            self._open("story", b"{\\uc%d " % self._format.uc)
            self._format = Format(uc=self._format.uc)
        else:
            end = group_end(self._data, match.end())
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
        self._groups.append((self._format, role))
        self._out.append(text)

    def _close(self) -> None:
        if len(self._groups) <= 1:  # the document's own brace is written after the stories
            self._groups.clear()
            return
        if self._groups[-1][1] == "story":
            self._end_paragraph()
            self._labels.pop()
        self._format, role = self._groups.pop()
        if role == "story":
            content, (aside, self._out) = self._out, self._outer.pop()
            start = b"\\pard\\plain " + encode(self.marks.story(aside)) + b"\\par "
            self._stories += [start, *content, b"\\pard\\par}"]
            if aside.place in NOTE_FORMATS and not self._format.deleted:
                number = self._notes.next(aside.place, self._note_styles[aside.place], self._section)
                aside.place = f"{aside.place} {number}".strip()
            if not aside.repeats:
                self._tie(aside)
            return
        self._out.append(b"}")
        if role == "label":
            self._labels[-1] = len(self._out)
            self._out.append(b"")

    def _tie(self, *asides: Aside) -> None:
        for aside in asides:
            token = encode(self.marks.at(aside))
            token = token if aside.layer == "comment" else self._wrapped(token, self._look())
            self._out.append(b"{\\shppict " + token + b"}")  # the word makes anydoc read it in a shape's properties too

    @cached_property
    def _note_styles(self) -> dict[str, NoteStyle]:
        styles = {}
        for kind, prefix in (("footnote", rb"\\s?ftn"), ("endnote", rb"\\s?aftn")):
            format = re.search(prefix + rb"n(%b)(?![a-z])" % b"|".join(_NOTE_FORMATS), self._data)
            start = re.search(prefix + rb"start([0-9]{1,5})", self._data)
            restart = re.search(prefix + rb"(restart|rstpg)", self._data)
            styles[kind] = NoteStyle(
                format and _NOTE_FORMATS[format[1]], int(start[1]) if start else 1, restart and _RESTARTS[restart[1]]
            )
        return styles

    def _consume(self, name: str, body: bytes) -> None:
        match name:
            case "pict":
                self._tie(self._picture(body), *alt_text(*map(self._plain, _DESCRIPTION.findall(body))))
            case "fldinst" if shown := self._field_text(body):
                self._out.append(self._wrapped(encode(shown), self._look()))
            case "fldinst" if field_address(self._plain(body)):
                self._out[-1] = b"{\\*\\fldinst " + body + b"}"  # anydoc gives the link with its text
            case "info":
                self.metadata = self._info(body)
            case "atnauthor":
                self._commenter = self._plain(body).strip() or None
            case "atrfstart":
                self._ranges[body.strip()] = aside = Aside("comment")
                self._out.append(encode(self.marks.start(aside)))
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
        return decode(raw, self._codec)


def _time(raw: bytes) -> str | None:
    parts = {name: int(number) for name, number in re.findall(rb"\\([a-z]+)([0-9]{1,4})", raw)}
    with contextlib.suppress(ValueError):
        year, month, day, hour, minute = (parts.get(name, 0) for name in (b"yr", b"mo", b"dy", b"hr", b"min"))
        return datetime(year, month, day, hour, minute).isoformat()
    return None
