"""Memos in Markdown and plain text, and those that our own readers turn into blocks, such as PDF."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt

from dd_agents.memos.story import Kind, Story
from dd_agents.model import Document, Page
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS, raised

_RAISED = rf"[{SUPERSCRIPT_DIGITS}]+"
_MARK = re.compile(rf"\[\^([^\]\s]{{1,40}})\]|\[(\d{{1,3}})\]|({_RAISED})|\^\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")
_TYPED_NOTE = re.compile(rf"^(?:\[\^([^\]\s]{{1,40}})\]:|\[(\d{{1,3}})\]:?\s|({_RAISED}))[ \t]*", re.MULTILINE)
_PRINTED_NOTE = re.compile(rf"\W{{0,2}}(\d{{1,3}}|{_RAISED})[.):\]]?\s*")
_CALL_OUT = re.compile(r"\[!\w+\]|\*\*[^*]{1,30}(?::\*\*|\*\*:)")  # set as a block quote, but the writer's own words
_INDENT_POINTS = 18.0  # a quarter of an inch

Notes = Mapping[str, Story]


def read_markdown(text: str) -> Story:
    """Plain text is read in the same way. Emphasis and links stay, since checking a quote forgives them."""
    notes: dict[str, Story] = {}
    body: list[tuple[list[str], Kind, str, list[str]]] = []
    for cells, kind, line, headers in _markdown_blocks(text):
        own, *typed = _TYPED_NOTE.split(cells[0]) if kind != "cell" else cells[:1]
        for at in range(0, len(typed), 4):
            key = next(filter(None, typed[at : at + 3]))
            notes.setdefault(raised(key), Story()).add(_unwrapped(typed[at + 3]), "text", f"footnote {key}")
        if kind == "text" and own.count("\n") and all("\t" in row.strip() for row in own.strip().split("\n")):
            rows = [row.split("\t") for row in own.strip().split("\n")]  # pasted from a table
            body += [(row, "cell", f"line {number}", rows[0]) for number, row in enumerate(rows, line)]
        elif own.strip() or kind == "cell":
            body.append(([own, *cells[1:]], kind, f"line {line}", headers))
    story = Story()
    for cells, kind, where, headers in body:
        _add(story, list(map(_unwrapped, cells)), kind, where, headers, notes)
    return _with_unmarked(story, list(notes.values()))


def _markdown_blocks(text: str) -> Iterator[tuple[list[str], Kind, int, list[str]]]:
    """Each paragraph as one cell, or a table's row, with its line and its table's header."""
    parser = MarkdownIt("commonmark").enable("table").disable(["reference", "inline", "html_block"])
    depth, line = 0, 1
    row: list[str] | None = None
    headers: list[str] = []
    tokens = parser.parse(text)
    for before, token in pairwise([*tokens[:1], *tokens]):
        line = token.map[0] + 1 if token.map else line
        depth += token.nesting * (token.tag == "blockquote")
        if token.type == "table_open":
            headers = []
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close" and row is not None:
            headers = headers or row
            yield row, "cell", line, headers
            row = None
        elif token.type == "inline" and row is not None:
            row.append(re.sub(r"<br ?/?>", " ", token.content))
        elif token.type in ("code_block", "fence"):
            yield [token.content], "indented", line, []
        elif token.type == "inline" and depth and not _CALL_OUT.match(token.content):
            yield from (([part], "block_quote", line, []) for part in re.split(r"\n(?=(?:[—–]|--) ?\S)", token.content))
        elif token.type == "inline":
            yield [token.content], "heading" if before.type == "heading_open" else "text", line, []


def read_blocks(document: Document) -> Story:
    story, by_page = Story(), [_printed_notes(page) for page in document.pages]
    everywhere = {key: note for notes in by_page for key, note in notes.items()}
    boxes = (block.box for page in document.pages for block in page.blocks if block.layer == "body")
    lefts = Counter(round(box[0]) for box in boxes if box)
    margin = min((left for left, _ in lefts.most_common(3)), default=0)
    for page, own in zip(document.pages, by_page, strict=True):
        notes = everywhere | own  # numbers may start again on each page
        where = f"p. {page.number}" if page.kind != "section" else ""
        for block in (block for block in page.blocks if block.layer == "body"):
            if block.table is not None:
                for line in block.text.split("\n"):
                    headers = [cell or "" for cell in page.tables[block.table].rows[0]]
                    _add(story, line.split("\t"), "cell", where, headers, notes)
            else:
                is_indented = block.kind == "paragraph" and block.box and block.box[0] > margin + _INDENT_POINTS
                kind: Kind = "heading" if block.kind == "heading" else "indented" if is_indented else "text"
                _add(story, [_unwrapped(block.text)], kind, where, [], notes)
    return _with_unmarked(story, [note for notes in by_page for note in notes.values()])


def _printed_notes(page: Page) -> dict[str, Story]:
    notes: dict[str, Story] = {}
    key = ""
    for block in (block for block in page.blocks if block.layer == "note"):
        number = _PRINTED_NOTE.match(block.text)
        key = number[1] if number else key
        text = block.text[number.end() if number else 0 :]
        notes.setdefault(raised(key), Story()).add(_unwrapped(text), "text", f"footnote {key}".strip())
    return notes


def _add(story: Story, cells: list[str], kind: Kind, where: str, headers: Sequence[str], notes: Notes) -> None:
    story.start_row()
    for column, marked in enumerate(cells):
        text, own, done = "", [], 0
        for mark in _MARK.finditer(marked):
            note = notes.get(raised(mark[1] or mark[2] or mark[3] or ""))
            if mark[4]:
                (note := Story()).add(mark[4], "text", where)
            if note:
                text, done = text + marked[done : mark.start()], mark.end()
                own.append((len(text), note))
        story.add(text + marked[done:], kind, where, own, headers[column] if column < len(headers) else "")


def _with_unmarked(story: Story, notes: list[Story]) -> Story:
    """A note to which nothing refers may still hold a quotation."""
    marked = {id(note) for _, note in story.notes}
    for note in notes:
        if id(note) not in marked:
            story.add(note.text, "text", note.paragraphs[0].where)
    return story


def _unwrapped(text: str) -> str:
    return re.sub(r"\\?[ \t]*\n\s*", " ", text.strip())
