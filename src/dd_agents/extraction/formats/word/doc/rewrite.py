"""A Word 97-2003 file rewritten so that anydoc loses nothing of it and reads no deleted or hidden text as live.

Its text is a list of pieces, so tokens and the stories that anydoc skips can be spliced in without touching the rest.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.office_art import GROUP, PICTURE_ENTRY, SHAPE, SHAPE_ID, ArtRecord, Shape, record_at
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import CLOSE, Aside, AsideMarks, Paragraph, numbered
from dd_agents.extraction.flow.numbering import LEVELS, ListCounter, NoteCounter
from dd_agents.extraction.flow.symbols import symbol_field
from dd_agents.extraction.formats import anydoc
from dd_agents.extraction.formats.word.doc.lists import note_style, read_lists, read_styles
from dd_agents.extraction.formats.word.doc.looks import RunLooks, is_on
from dd_agents.extraction.formats.word.doc.structures import (
    STYLE,
    DocFile,
    TablePart,
    counted_string,
    number,
)
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.ole_properties import ole_metadata, packed_date
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.reader import Reading
from dd_agents.extraction.runs import WHITE, is_notable, run_text
from dd_agents.extraction.symbol_fonts import symbol, tick_box

# Property codes, the "sprms" of [MS-DOC].
_SYMBOL = 0x6A09
_DATA_OFFSET, _IS_FORM_FIELD = 0x6A03, 0x0806
_LIST, _LIST_LEVEL = 0x460B, 0x260A

_TEXT = re.compile("[^\r\x07\x0c\x13\x14\x15]+")  # between the marks that end paragraphs and cells and bound fields
_INSTRUCTION = re.compile("\x13[^\r\x13\x14\x15]*\x14")
_HEADERS = ("even page header", "header", "even page footer", "footer", "first page header", "first page footer")
_SEPARATORS = 6  # stories for the lines above footnotes come before the first section's headers
_PICTURE = "\x01"
_CHECK_BOX, _MENU, _UNSET = 1, 2, 25


def read_doc(path: Path) -> Reading:
    with open_storage(path) as storage, damage_means("the file's structure is damaged"):
        rewriter, metadata = _Rewriter(DocFile(storage)), ole_metadata(storage)
        rewritten = rewriter.rewrite()
    marks = rewriter.marks
    flow = marks.hand_out_stories(anydoc.convert(rewritten, "doc", marks))
    headers, footers = (Paragraph("".join(map(marks.at, asides))) for asides in rewriter.furniture.values())
    reading = compose_section([headers, *flow, footers], marks, anydoc.METHOD)
    reading.metadata = metadata
    return reading


class _Rewriter:
    def __init__(self, file: DocFile) -> None:
        self.marks = AsideMarks()
        self.furniture: dict[str, list[Aside]] = {"header": [], "footer": []}
        self._file = file
        self._paragraphs = list(file.paragraph_ends())
        self._looks = RunLooks(file, read_styles(file), self._paragraphs, _is_page_white(file.part(TablePart.DRAWINGS)))
        self._before: dict[int, str] = defaultdict(str)  # tokens to put before a position
        self._instead: dict[int, str] = {}  # text to put in place of the character there
        self._deleted: list[tuple[int, int]] = []
        self._stories: list[tuple[Aside, int, int]] = []

    def rewrite(self) -> bytes:
        self._mark_runs()
        self._mark_fields()
        self._mark_paragraphs()
        self._lift_notes("footnote", TablePart.FOOTNOTE_MARKS, TablePart.FOOTNOTES)
        self._lift_notes("endnote", TablePart.ENDNOTE_MARKS, TablePart.ENDNOTES)
        self._lift_comments()
        self._lift_headers()
        self._lift_shapes()
        edits = sorted(self._before.keys() | self._instead.keys())
        content = list(self._edited(edits, *self._file.stories["main"]))
        for aside, start, end in self._stories:
            content += [f"\r{self.marks.story(aside)}\r", *self._edited(edits, start, end)]
        return self._file.rewritten([*content, "\r"])

    def _edited(self, edits: list[int], start: int, end: int) -> Iterator[str | tuple[int, int]]:
        for position in edits[bisect_left(edits, start) : bisect_left(edits, end)]:
            yield start, position
            yield self._before[position] + self._instead.get(position, "")
            start = position + 1 if position in self._instead else position
        yield start, end

    def _story(self, aside: Aside, kind: str, start: int, end: int) -> Aside:
        first, last = self._file.stories[kind]
        self._stories.append((aside, first + start, min(first + end, last)))
        return aside

    def _mark_runs(self) -> None:
        text = self._file.text
        # anydoc finds links by their instructions, which must therefore stay as they are.
        instructions = {at for field in _INSTRUCTION.finditer(text) for at in range(*field.span())}
        for start, end, own, look in self._looks.runs():
            if _SYMBOL in own:
                shown = symbol(self._file.font(own[_SYMBOL]), number(own[_SYMBOL], 2))
                self._instead |= dict.fromkeys(range(start, end), shown)
            elif is_on(own, _IS_FORM_FIELD) and (field_end := text.find("\x15", start, end + 8)) >= 0:
                if shown := _form_value(self._file.data, number(own.get(_DATA_OFFSET, b""), 0, 4)):
                    self._instead |= dict.fromkeys(range(text.rfind("\x13", 0, start), field_end + 1), "")
                    self._instead[field_end] = self.marks.wrap(shown, look)
                continue
            elif text[start] == _PICTURE and _DATA_OFFSET in own and start not in instructions:
                self._before[start] += self.marks.wrap(self._description(number(own[_DATA_OFFSET], 0, 4)), look)
            if not is_notable(look):
                continue
            opening = self.marks.opening(look)
            if look.deleted:
                self._deleted.append((start, end))
                if text[end - 1] == "\r":
                    self._instead[end - 1] = f"{opening}\x0b{CLOSE}"
            for stretch in _TEXT.finditer(text, start, end):
                if stretch.start() in instructions:
                    continue
                if _SYMBOL not in own:
                    printed = enumerate(run_text(stretch[0], look), stretch.start())
                    self._instead |= {at: each for at, each in printed if each != text[at]}
                if opening:
                    self._before[stretch.start()] += opening
                    self._before[stretch.end()] += CLOSE

    def _description(self, offset: int) -> str:
        """Tokens for the alternative text of a picture in the line. anydoc reads the picture itself."""
        data = self._file.data
        try:
            record = record_at(data, offset + number(data, offset + 4))
            return "".join(map(self.marks.at, Shape(record).alt_text())) if record.kind == SHAPE else ""
        except ReadError:  # an old picture, which has no shape
            return ""

    def _mark_fields(self) -> None:
        for field in re.finditer("\x13([^\r\x13\x14\x15]+)\x15", self._file.text):
            if shown := symbol_field(field[1]):
                self._instead |= dict.fromkeys(range(*field.span()), "")
                self._instead[field.start(1)] = shown  # within the tokens of its run

    def _is_deleted(self, position: int) -> bool:
        index = bisect_left(self._deleted, (position + 1, 0))
        return index > 0 and position < self._deleted[index - 1][1]

    def _mark_paragraphs(self) -> None:
        """Put in each paragraph's number.

        anydoc skips the numbers of empty paragraphs and knows few formats, so its labels are overwritten.
        """
        lists, text = read_lists(self._file), self._file.text
        counters: dict[tuple[str, str], ListCounter] = defaultdict(ListCounter)
        start = 0
        for end, own in self._paragraphs:
            if text[end] == "\r" and self._is_deleted(end):
                continue
            look = self._looks.style(own[STYLE]) | own
            found, index = lists.get(number(look.get(_LIST, b""))), number(look.get(_LIST_LEVEL, b"")) % LEVELS
            if found and not (start == end and text[end] == "\x0c") and not self._is_deleted(end):
                story = next((kind for kind, (_, last) in self._file.stories.items() if end < last), "")
                label = found.count(counters[story, found.definition], index)
                self._before[start] = numbered(label, index + 1) + self._before[start]
            start = end + 1

    def _tie(self, position: int, token: str) -> None:
        """Put an aside's token in place of the character that marks it, unless that is the author's own symbol."""
        is_mark = self._file.text[position : position + 1] < " "
        self._instead[position] = token + ("" if is_mark else self._file.text[position])

    def _lift_notes(self, kind: str, marks: TablePart, texts: TablePart) -> None:
        sections, counter = list(self._file.sections()), NoteCounter()
        for (position, _, entry), (start, end, _) in zip(
            self._file.positions(marks, 2), self._file.positions(texts), strict=False
        ):
            shown = ""
            if number(entry) != 0 and not self._is_deleted(position):
                section = bisect_right(sections, position, key=lambda each: each[0])
                style = note_style(self._file, kind, sections[section][1] if section < len(sections) else {})
                shown = counter.next(kind, style, section)
            aside = Aside("note", f"{kind} {shown}".strip())
            self._tie(position, self.marks.at(self._story(aside, kind, start, end)))

    def _lift_comments(self) -> None:
        file = self._file
        names, position = file.part(TablePart.COMMENT_AUTHORS), 0
        authors: dict[int, str] = {}
        while position < len(names):
            authors[len(authors)], position = counted_string(names, position)
        tags = [extra[2:6] for _, extra in file.strings(TablePart.COMMENT_RANGE_TAGS)]
        starts = dict(zip(tags, (each[0] for each in file.positions(TablePart.COMMENT_RANGE_STARTS, 4)), strict=False))
        found = zip(file.positions(TablePart.COMMENT_MARKS, 30), file.positions(TablePart.COMMENTS), strict=False)
        dates = file.part(TablePart.COMMENT_DATES)
        for index, ((position, _, entry), (start, end, _)) in enumerate(found):
            date = packed_date(number(dates, 18 * index, 4))
            aside = self._story(Aside("comment", None, authors.get(number(entry, 20)), date), "comment", start, end)
            self._tie(position, self.marks.at(aside))
            if starts.get(entry[26:30], position) < position:
                self._before[starts[entry[26:30]]] += self.marks.start(aside)

    def _lift_headers(self) -> None:
        for index, (start, end, _) in enumerate(self._file.positions(TablePart.HEADERS)[_SEPARATORS:-1]):
            place = _HEADERS[index % len(_HEADERS)]
            if start < end:
                aside = self._story(Aside("furniture", place, repeats=True), "header", start, end)
                self.furniture[place[-6:]].append(aside)

    def _lift_shapes(self) -> None:
        file = self._file
        boxes = {
            number(entry, 14, 4): self._story(Aside(place="text box"), kind, start, end)
            for kind, part in (("text box", TablePart.TEXT_BOXES), ("header text box", TablePart.HEADER_TEXT_BOXES))
            for start, end, entry in file.positions(part, 22)[:-1]
            if not number(entry, 8)  # a deleted box leaves its entry behind, marked as free
        }
        anchors = {
            number(entry, 0, 4): file.stories[kind][0] + position
            for kind, part in (("main", TablePart.SHAPES), ("header", TablePart.HEADER_SHAPES))
            for position, _, entry in file.positions(part, 26)
        }
        try:
            data = file.part(TablePart.DRAWINGS)
            store = list(record_at(data, 0).descendants(PICTURE_ENTRY)) if anchors else []
            for shapes in _anchored(data) if anchors else ():
                ids = [each.number() for shape in shapes for each in shape.children(SHAPE_ID)]
                if ids and ids[0] in anchors:
                    asides = [boxes.pop(id) for id in ids if id in boxes]
                    asides += [each for shape in shapes for each in Shape(shape).graphics(store, file.main, self.marks)]
                    self._tie(anchors[ids[0]], "".join(map(self.marks.at, asides)))
        except ReadError:
            self.marks.tied.append(Aside(unread="a drawing"))
        self.marks.tied += boxes.values()


def _form_value(data: bytes, offset: int) -> str:
    """What a tick box or a drop-down list shows. Unlike a text field, it has no saved result."""
    start = offset + number(data, offset + 4)
    kind, chosen = number(data, start + 4) & 3, number(data, start + 4) >> 2 & 31
    if number(data, start, 4) != 0xFFFFFFFF or kind not in (_CHECK_BOX, _MENU):
        return ""
    position = counted_string(data, start + 10)[1] + 2
    chosen = number(data, position) if chosen == _UNSET else chosen
    if kind == _CHECK_BOX:
        return tick_box(chosen)
    position += 2
    for _ in ("format", "help", "status", "entry macro", "exit macro"):
        position = counted_string(data, position)[1] + 2
    count, position, entry = number(data, position + 2), position + 6, ""
    for _ in range(chosen + 1 if chosen < count else 0):
        entry, position = counted_string(data, position)
    return entry


def _drawings(data: bytes) -> Iterator[ArtRecord]:
    """The drawings of the body and of the headers, which follow what they have in common."""
    position = 8 + len(record_at(data, 0).body)
    while position + 9 <= len(data):
        drawing = record_at(data, position + 1)  # after a byte that names the body or the headers
        position += 9 + len(drawing.body)
        yield drawing


def _anchored(data: bytes) -> Iterator[list[ArtRecord]]:
    """The shapes of each thing that is anchored in the text, its own first."""
    for group in (each for drawing in _drawings(data) for each in drawing.children(GROUP)):
        for top in group.children(SHAPE, GROUP):
            yield [top] if top.kind == SHAPE else list(top.descendants(SHAPE))


def _is_page_white(data: bytes) -> bool:
    """The page's colour is that of the one shape which is in no group."""
    try:
        pages = [Shape(each) for drawing in (_drawings(data) if data else ()) for each in drawing.children(SHAPE)]
    except ReadError:
        return False
    return all(page.is_filled is False or page.fill() == WHITE for page in pages)
