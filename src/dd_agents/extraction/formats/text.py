"""Plain text files, and the paragraphs of any plain text."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from dd_agents.decoding import decode, encoding_of_file
from dd_agents.extraction.formats.sheets.delimited import read_delimited, read_long_delimited
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block, Page, PageKind

METHOD = "text"

_CONTROLS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ufeff]")  # colour codes too
_LIST_MARKER = re.compile(r"(?:[-*•·–]|\(?[0-9]{1,3}[.)]|[0-9]{1,3}(?:\.[0-9]{1,3})+\.?|\(?[a-z]\)|\([ivx]{1,5}\))\s")
_WRAPPED_LINE_CHARS = 40
_MAX_BLOCK_LINES = 200
_LONG_FILE_BYTES = 2_000_000  # a longer table is read a stretch at a time
_STRETCH_CHARS = 2**18


def paragraphs(text: str) -> list[Block]:
    """A block for each run of lines between blank ones, and for each item of a list."""
    return [_block(lines) for _, lines in _line_groups(_CONTROLS.sub("", text))]


def read(request: Request) -> Reading:
    """Delimited values become a sheet. Other text has one section, or pages if it has form feeds."""
    if request.path.stat().st_size > _LONG_FILE_BYTES:
        stretches = partial(_stretches, request.path, encoding_of_file(request.path))
        if reading := read_long_delimited(stretches):
            return reading
    text = _CONTROLS.sub("", decode(request.path.read_bytes()))
    if reading := read_delimited(text):
        return reading
    parts = text.rstrip().split("\f")
    kind: PageKind = "page" if len(parts) > 1 else "section"
    return Reading(
        pages=[
            Page(number, kind, METHOD, [_block(lines, f"line {first}") for first, lines in _line_groups(part)])
            for number, part in enumerate(parts, 1)
        ]
    )


def _stretches(path: Path, encoding: str) -> Iterator[str]:
    """The file's text, cut at the ends of lines."""
    with path.open(encoding=encoding, errors="replace", newline="") as stream:
        while lines := stream.readlines(_STRETCH_CHARS):
            yield _CONTROLS.sub("", "".join(lines))


def _line_groups(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each paragraph's lines, with the number of its first."""
    lines: list[str] = []
    for number, raw in enumerate([*text.splitlines(), ""], 1):
        line = raw.strip()
        if lines and (not line or len(lines) == _MAX_BLOCK_LINES or _starts_item(line, lines[-1])):
            yield number - len(lines), lines
            lines = []
        if line:
            lines.append(line)


def _starts_item(line: str, previous: str) -> bool:
    """Whether a line starts an item of a list.

    A marker starts an item, unless a sentence was wrapped just before it, as in "under clause / 4.2 above".
    """
    if not _LIST_MARKER.match(line):
        return False
    return not (_is_full(previous) and previous[-1].isalpha() and line[0].isdigit() and "." in line[:4])


def _is_full(line: str) -> bool:
    """Whether a line is long enough to have been wrapped, and not set out in columns."""
    return len(line) >= _WRAPPED_LINE_CHARS and "\t" not in line and "   " not in line[8:]


def _block(lines: list[str], place: str | None = None) -> Block:
    # One line that carries on a sentence shows that the paragraph is wrapped prose, and no address or log.
    wrapped = any(_is_full(line) and following[0].islower() for line, following in pairwise(lines))
    text = "".join([line + (" " if wrapped and _is_full(line) else "\n") for line in lines])[:-1]
    if _LIST_MARKER.match(text):
        return Block(text, "list_item", level=1, place=place)
    return Block(text, place=place)
