"""What the document view shows for one page."""

from functools import cache, lru_cache
from typing import NamedTuple, get_args

from dd_agents.citations.answers import Verification
from dd_agents.errors import UsageError
from dd_agents.ingestion import originals
from dd_agents.model import Box, Document, Flag, Gap, Page
from dd_agents.review.marks import Kind, Mark, Words, boxes_of, doubt_marks, hit_marks, quote_marks
from dd_agents.review.reading import Reading, read_page
from dd_agents.room import Room
from dd_agents.store.changes import first_of_several

_PAGES_KEPT = 4
_A4 = (595.0, 842.0)  # for a page whose size no reader could tell


class Figure(NamedTuple):
    """The page's image, and what to draw on it."""

    width: float
    height: float
    boxes: dict[Kind, list[Box]]


class PageView(NamedTuple):
    page: Page
    gaps: list[Gap]
    flags: list[Flag]
    answer: Verification | None
    reading: Reading
    figure: Figure | None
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


class Viewer:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._pages = lru_cache(maxsize=_PAGES_KEPT)(room.store.pages)

    def view(self, document: Document, number: int | None, quote: str, query: str, part: int | None) -> PageView:
        room, path = self._room, document.path
        answer = check_quote(room, path, quote, number) if quote else None
        number = number or (page_of(answer) if answer else None) or 1
        number = min(max(number, 1), max(document.page_count, 1))
        found = room.store.find(path)
        page = next(iter(self._pages(found and found[1], number, number)), Page(number))
        doubts = doubt_marks(page)
        marks = [*self._quote_marks(answer, page), *(hit_marks(page, query) if query else []), *doubts]
        has_image = originals.has_page_images(document) and document.page_count > 0
        return PageView(
            page=page,
            gaps=[gap for gap in document.gaps if number in gap.pages or not gap.pages],
            flags=[flag for flag in document.flags if number in flag.pages or not flag.pages],
            answer=answer,
            reading=read_page(page, marks, part),
            figure=self._figure(document, page, marks) if has_image else None,
            doubtful_words=len(doubts),
            source_changed=originals.source_changed(room.store, path),
            replaced_since=first_of_several(room.store, path),
        )

    def _quote_marks(self, answer: Verification | None, page: Page) -> list[Mark]:
        if answer is None:
            return []
        if nearest := answer["nearest"]:
            passage = self._room.verify_citation(answer["source_path"], nearest["text"], nearest["page_number"])
            return quote_marks(passage, page.number, "near")
        return quote_marks(answer, page.number, "quote")

    def _figure(self, document: Document, page: Page, marks: list[Mark]) -> Figure:
        @cache
        def words() -> Words:
            try:
                return (
                    originals.page_words(self._room.store, document.path, page.number)
                    if document.format == "pdf"
                    else []
                )
            except UsageError:  # the image's own place on the page says why
                return []

        boxes = {kind: boxes_of(page, (one for one in marks if one.kind == kind), words) for kind in get_args(Kind)}
        return Figure(page.width or _A4[0], page.height or _A4[1], boxes)
