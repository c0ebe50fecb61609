"""A document's pages as coloured runs: how each was read, and where the gaps are."""

from itertools import groupby
from typing import Literal, NamedTuple

from dd_agents.exports.coverage import PageHead, gap_pages
from dd_agents.model import Document, is_ocr

Tone = Literal["text", "ocr", "gap"]
_MOST_BUTTONS = 60
_MOST_SHEET_BUTTONS = 2_000  # a sheet is known by its name, not by its place


class ToneRun(NamedTuple):
    first: int
    length: int
    tone: Tone


class PageButton(NamedTuple):
    head: PageHead
    tone: Tone
    is_flagged: bool


class PageStrip(NamedTuple):
    page_count: int
    runs: list[ToneRun]  # gaps last, so that they are drawn on top
    buttons: list[PageButton]  # none when the pages are too many to number


def make_strip(document: Document, heads: list[PageHead]) -> PageStrip:
    gaps = gap_pages(document)
    flagged = {page for flag in document.flags for page in flag.pages}
    known = {head.number: head for head in heads}

    def button(number: int) -> PageButton:
        head = known.get(number) or PageHead(number)
        tone: Tone = "gap" if number in gaps or not head.method else "ocr" if is_ocr(head.method) else "text"
        return PageButton(head, tone, number in flagged)

    buttons = [button(number) for number in range(1, document.page_count + 1)]
    groups = ((tone, list(group)) for tone, group in groupby(buttons, lambda one: one.tone))
    runs = sorted((ToneRun(group[0].head.number, len(group), tone) for tone, group in groups), key=_drawing_order)
    most = _MOST_SHEET_BUTTONS if heads and heads[0].kind == "sheet" else _MOST_BUTTONS
    return PageStrip(len(buttons), runs, buttons if len(buttons) <= most else [])


def _drawing_order(run: ToneRun) -> int:
    return ("text", "ocr", "gap").index(run.tone)
