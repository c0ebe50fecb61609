"""What the document view shows for one page."""

from functools import cache, lru_cache
from typing import NamedTuple, get_args

from dd_agents.citations.answers import Verification
from dd_agents.errors import UsageError
from dd_agents.ingestion import originals
from dd_agents.model import Box, Document, Flag, Gap, Page
from dd_agents.review.highlights import (
    BoxedWords,
    Highlight,
    HighlightKind,
    boxes_of,
    doubt_highlights,
    hit_highlights,
    quote_highlights,
)
from dd_agents.review.long_sheet import long_sheet_pane
from dd_agents.review.text_pane import TextPane, make_text_pane
from dd_agents.room import Room
from dd_agents.store.changes import first_of_several

_PAGES_KEPT = 4
_A4 = (595.0, 842.0)  # for a page whose size no reader could tell


class Overlay(NamedTuple):
    """The page's image, and what to draw on it."""

    width: float
    height: float
    boxes: dict[HighlightKind, list[Box]]


class PageView(NamedTuple):
    page: Page
    gaps: list[Gap]
    flags: list[Flag]
    answer: Verification | None
    text_pane: TextPane
    overlay: Overlay | None
    doubtful_words: int
    source_changed: bool | None
    replaced_since: int | None  # a run


def check_quote(room: Room, path: str, quote: str, near: int | None) -> Verification:
    """Of several occurrences, the one on page `near` if there is one."""
    answer = room.verify_citation(path, quote, near)
    return room.verify_citation(path, quote) if answer["occurrences"] and not answer["found"] else answer


def page_of(answer: Verification) -> int | None:
    """Where to look: at the quote, or at what comes closest."""
    return answer["page_number"] or (answer["nearest"]["page_number"] if answer["nearest"] else None)


class DocumentViewer:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._pages = lru_cache(maxsize=_PAGES_KEPT)(self._read_page)

    def _read_page(self, store_identity: str, content_id: int | None, number: int) -> Page:
        return next(iter(self._room.store.shells(content_id, number, number)), Page(number))

    def view(self, document: Document, number: int | None, quote: str, query: str, part: int | None) -> PageView:
        room, path = self._room, document.path
        answer = check_quote(room, path, quote, number) if quote else None
        number = number or (page_of(answer) if answer else None) or 1
        number = min(max(number, 1), max(document.page_count, 1))
        found = room.store.find(path)
        content_id = found[1] if found else None
        page = self._pages(room.store.identity, content_id, number)
        doubts = doubt_highlights(page)
        quoted = self._quote_highlights(answer, page)
        highlights = [*quoted, *(hit_highlights(page, query) if query else []), *doubts]
        has_image = originals.has_page_images(document) and document.page_count > 0
        return PageView(
            page=page,
            gaps=[gap for gap in document.gaps if number in gap.pages or not gap.pages],
            flags=[flag for flag in document.flags if number in flag.pages or not flag.pages],
            answer=answer,
            text_pane=long_sheet_pane(room.store, content_id, page, quoted, query, part)
            or make_text_pane(page, highlights, part),
            overlay=self._overlay(document, page, highlights) if has_image else None,
            doubtful_words=len(doubts),
            source_changed=originals.source_changed(room.store, path),
            replaced_since=first_of_several(room.store, path),
        )

    def _quote_highlights(self, answer: Verification | None, page: Page) -> list[Highlight]:
        if answer is None:
            return []
        if nearest := answer["nearest"]:
            passage = self._room.verify_citation(answer["source_path"], nearest["text"], nearest["page_number"])
            return quote_highlights(passage, page.number, "near")
        return quote_highlights(answer, page.number, "quote")

    def _overlay(self, document: Document, page: Page, highlights: list[Highlight]) -> Overlay:
        @cache
        def words() -> BoxedWords:
            try:
                return (
                    originals.page_words(self._room.store, document.path, page.number)
                    if document.format == "pdf"
                    else []
                )
            except UsageError:  # the image's own place on the page says why
                return []

        boxes = {
            kind: boxes_of(page, (one for one in highlights if one.kind == kind), words)
            for kind in get_args(HighlightKind)
        }
        return Overlay(page.width or _A4[0], page.height or _A4[1], boxes)
