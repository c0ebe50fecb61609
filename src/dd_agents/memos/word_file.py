"""A Word memo as a story, in which every character can be traced to its run, so that a comment can be put on it.

It is read as it would stand with all tracked changes accepted.
"""

import io
import re
from collections.abc import Iterator

from dd_agents.extraction.packages.zip_package import MC, Element, Package, integer, parent_of
from dd_agents.memos.story import Kind, Story

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{W}tab": " ", f"{W}br": " ", f"{W}cr": " ", f"{W}noBreakHyphen": "-"}
_LEFT_OUT = (f"{W}del", f"{W}moveFrom", f"{MC}Fallback")
_NOTE_KINDS = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_QUOTE_STYLE = re.compile(r"(?i)quot|zitat|block ?text|extract")
_HEADING_STYLE = re.compile(r"(?i)heading|title|überschrift")
_INDENT_TWIPS = 360  # a quarter of an inch


class WordFile:
    """Raises ReadError for a file that is no Word document."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.package = package = Package(io.BytesIO(data))
        self.main = package.main_part()
        self.root = package.xml(self.main)
        self._notes: dict[tuple[str, str], Element] = {}
        for kind in _NOTE_KINDS.values():
            for part in package.related(self.main, f"{kind}s"):
                self._notes |= {(kind, note.get(f"{W}id", "")): note for note in package.xml(part)}
        styles = (
            style for part in package.related(self.main, "styles") for style in package.xml(part).iter(f"{W}style")
        )
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self._counts = dict.fromkeys(_NOTE_KINDS.values(), 0)
        self.elements: list[Element] = []  # those of the body's paragraphs
        self.marks: dict[Story, Element] = {}  # where the body refers to each note
        self.story = self._read(self.root, None)

    def _read(self, root: Element, note_name: str | None) -> Story:
        story, last_row = Story(), None
        elements = [] if note_name else self.elements
        for paragraph in root.iter(f"{W}p"):
            if next(paragraph.iterancestors(*_LEFT_OUT), None) is not None:
                continue
            text, notes = "", []
            for node, characters in text_nodes(paragraph):
                text += characters
                kind = None if note_name else _NOTE_KINDS.get(node.tag)
                if kind and (note := self._notes.pop((kind, node.get(f"{W}id", "")), None)) is not None:
                    self._counts[kind] += 1
                    notes.append((len(text), self._read(note, f"{kind} {self._counts[kind]}")))
                    self.marks[notes[-1][1]] = node
            if not (text.strip() or notes):
                continue
            where = note_name or f"paragraph {len(elements) + 1}"
            cell, row = (next(paragraph.iterancestors(f"{W}{tag}"), None) for tag in ("tc", "tr"))
            if row is not last_row:
                story.start_row()
            if cell is not None and row is not None and len(row.findall(f"{W}tc")) > 1:
                story.add(text, "cell", where, notes, _header(cell, row))
            else:
                story.add(text, self._kind(paragraph), where, notes)
            elements.append(paragraph)
            last_row = row
        return story

    def _kind(self, paragraph: Element) -> Kind:
        style = self._styles.get(_value(paragraph, f"{W}pPr/{W}pStyle"))
        name = "" if style is None else _value(style, f"{W}name")
        if _QUOTE_STYLE.search(name):
            return "block_quote"
        if _HEADING_STYLE.search(name):
            return "heading"
        owners = [paragraph] if style is None else [paragraph, style]
        if any(owner.find(f"{W}pPr/{W}numPr") is not None for owner in owners):
            return "text"
        lefts = (_value(owner, f"{W}pPr/{W}ind", side) for owner in owners for side in ("left", "start"))
        return "indented" if integer(next(filter(None, lefts), None), 0) >= _INDENT_TWIPS else "text"


def text_nodes(paragraph: Element) -> Iterator[tuple[Element, str]]:
    """The children of the paragraph's own runs, each with the characters that it shows."""
    for run in paragraph.iter(f"{W}r"):
        if next(run.iterancestors(f"{W}p", *_LEFT_OUT)) is paragraph:
            for node in run:
                yield (
                    node,
                    (node.text or "").replace("\n", " ") if node.tag == f"{W}t" else _CHARACTERS.get(node.tag, ""),
                )


def _header(cell: Element, row: Element) -> str:
    headers = next(parent_of(row).iter(f"{W}tr")).findall(f"{W}tc")
    cells = row.findall(f"{W}tc")
    if len(headers) != len(cells) or cell not in cells:
        return ""
    return "".join(node.text or "" for node in headers[cells.index(cell)].iter(f"{W}t"))


def _value(owner: Element, path: str, attribute: str = "val") -> str:
    found = owner.find(path)
    return "" if found is None else found.get(f"{W}{attribute}", "")
