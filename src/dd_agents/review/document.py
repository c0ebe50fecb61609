"""The view of one page of a document, as it is now or as an earlier run read it."""

import io
from functools import cache, lru_cache, partial
from typing import NamedTuple

from flask import Response

from dd_agents.citations.answers import TextSpan, Verification
from dd_agents.errors import UsageError
from dd_agents.exports.coverage import PageHead
from dd_agents.ingestion import originals
from dd_agents.model import Box, Document, Page
from dd_agents.review import highlights as marks
from dd_agents.review.addresses import link, number_argument, places_argument, text_argument
from dd_agents.review.highlights import BoxedWords, Highlight, HighlightKind
from dd_agents.review.links import Links
from dd_agents.review.long_sheet import LongSheet
from dd_agents.review.outline_pane import outline_entries
from dd_agents.review.page_names import page_named
from dd_agents.review.page_strip import make_strip
from dd_agents.review.quotes import check_quote, page_of
from dd_agents.review.screens import Shown, Stage, lead_to, node_link
from dd_agents.review.sheets import cell_highlights
from dd_agents.review.text_pane import TextPane, make_text_pane
from dd_agents.review.tree import Node
from dd_agents.store.schema import store_errors
from dd_agents.store.versions import Held, first_of_several, held_version, moved_to
from dd_agents.structure.outline import Outline, Position
from dd_agents.tools import clauses

_IMAGE_EDGE = 2200  # pixels: a full-width page on a dense screen
_PAGES_KEPT = 4
_MOST_PAGES_LINKED = 600  # terms and references need the whole document, which for more would keep the reader waiting
_A4 = (595.0, 842.0)  # for a page whose size no reader could tell
_DRAWN: tuple[HighlightKind, ...] = ("spot", "quote", "near", "hit", "doubt")


class Overlay(NamedTuple):
    """The page's image, and what to draw on it."""

    width: float
    height: float
    boxes: dict[HighlightKind, list[Box]]


class Asked(NamedTuple):
    """What the address asks to have marked."""

    quoted: list[TextSpan]
    quoted_as: HighlightKind
    stretch: list[Position]
    cell: str
    words: str
    query: str

    def blocks_on(self, page: int) -> list[int]:
        starts = [*((one["page"], one["block"]) for one in self.quoted), *(end[:2] for end in self.stretch)]
        return [block for number, block in starts if number == page]

    def highlights(self, page: Page) -> list[Highlight]:
        """With the doubtful words, which are always marked."""
        return [
            *marks.quote_highlights(self.quoted, page, self.quoted_as),
            *(cell_highlights(page, self.cell)[0] if self.cell else []),
            *marks.stretch_highlights(page, self.stretch),
            *marks.text_highlights(page, self.words),
            *(marks.hit_highlights(page, self.query) if self.query else []),
            *marks.doubt_highlights(page),
        ]


class DocumentScreen:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._store = stage, stage.room.store
        self._pages = lru_cache(maxsize=_PAGES_KEPT)(self._read_page)

    def document(self) -> Shown:
        """`run` asks for the version that a run saw. A path that has left the room shows its last."""
        tree, path, run = self._stage.tree, text_argument("path"), number_argument("run")
        current = self._store.find(path) if path in tree else None
        if path in tree and not (current or run):
            return lead_to(node_link(tree.node(path)))
        if not (current or run) and (home := moved_to(self._store, path)):
            kept = {name: text_argument(name) for name in ("page", "quote", "at", "mark", "q")}
            return lead_to(link("document", path=home, was=path, **kept))
        held = held_version(self._store, path, run) if run or not current else None
        if held and not (current and current[1] == held.content_id):
            return self._show(Node(path, tree.root, held.document), held.content_id, held)
        return self._show(tree.node(path), current[1] if current else None, None)

    def image(self) -> Response:
        with store_errors(self._store.file):
            image = originals.page_image(self._store, text_argument("path"), number_argument("page") or 1, _IMAGE_EDGE)
        data = io.BytesIO()
        image.convert("RGB").save(data, "JPEG", quality=88)
        return Response(data.getvalue(), mimetype="image/jpeg")

    def definition(self) -> str:
        answer = clauses.definition(self._stage.shelf, text_argument("path"), text_argument("term"))
        return self._stage.render("definition.html", answer=answer)

    def _show(self, node: Node, content_id: int | None, earlier: Held | None) -> str:
        document, store = node.document or Document(path=node.path), self._store
        quote, typed = "" if earlier else text_argument("quote").strip(), text_argument("page").strip()
        at, marked = next(iter(places_argument("at")), None), places_argument("mark")
        number = page_named(typed, document.page_count, partial(store.shells, content_id)) if typed else None
        problems = [f"This document has no page “{typed}”."] * bool(typed and not number and document.page_count)
        number = number or number_argument("from") or (marked[0][0] if marked else None)
        answer = check_quote(self._stage.room, node.path, quote, number, at) if quote else None
        number = min(number or (page_of(answer) if answer else None) or 1, max(document.page_count, 1))
        words = text_argument("find") or (text_argument("quote") if earlier else "")
        asked = Asked(*self._quoted(answer), marked, text_argument("cell").strip(), words, text_argument("q").strip())
        page, highlights, pane, links = self._lay_out(node, content_id, number, asked, is_current=not earlier)
        if asked.cell and not cell_highlights(page, asked.cell)[1]:
            problems.append(f"This sheet has nothing at “{asked.cell}”.")
        has_image = not earlier and originals.has_page_images(document) and document.page_count > 0
        is_seen_at_a_glance = page.kind == "page" and document.page_count == 1
        outline = Outline() if is_seen_at_a_glance else store.outline(content_id)
        sought = (one for one in highlights if one.kind in marks.SOUGHT and one.block in pane.blocks)
        opens_at = next(((number, one.block, one.start) for one in sought), (number, pane.blocks.start, 0))
        return self._stage.render(
            "document.html",
            node=node,
            earlier=earlier,
            page=page,
            strip=make_strip(document, self._heads(content_id)) if earlier else self._stage.tree.strip(node),
            gaps=[gap for gap in document.gaps if number in gap.pages or not gap.pages],
            flags=[flag for flag in document.flags if number in flag.pages or not flag.pages],
            problems=problems,
            was=text_argument("was"),
            quote=quote,
            at=text_argument("at"),
            query=asked.query,
            answer=answer,
            pane=pane,
            outline=outline_entries(outline, opens_at, pane.blocks, links.opening_words),
            terms=links.terms,
            overlay=self._overlay(document, page, highlights) if has_image else None,
            turn=(number_argument("turn") or 0) % 4,
            doubtful_words=sum(one.kind == "doubt" for one in highlights),
            source_changed=not earlier and originals.source_changed(store, node.path),
            replaced_since=first_of_several(store, node.path),
        )

    def _lay_out(
        self, node: Node, content_id: int | None, number: int, asked: Asked, is_current: bool
    ) -> tuple[Page, list[Highlight], TextPane, Links]:
        """Of a long sheet, the page has only the part that is shown."""
        page, part = self._pages(self._store.identity, content_id, number), number_argument("part")
        if pieces := [piece for piece in self._store.piece_notes(content_id) if piece.key.number == number]:
            sheet = LongSheet(self._store, content_id, page, pieces)
            highlighted = sheet.parts_with(asked.blocks_on(number), asked.cell, asked.words or asked.query)
            part = min(part or next(iter(highlighted), 1), len(sheet))
            page = sheet.page(part)
            highlights = asked.highlights(page)
            pane = sheet.framed(make_text_pane(page, highlights, None), part, highlighted)
            return page, highlights, pane, Links(node, page, None)
        page_count = node.document.page_count if node.document else 0
        is_linked = is_current and page.kind != "sheet" and 0 < page_count <= _MOST_PAGES_LINKED
        links = Links(node, page, self._stage.shelf.load(node.path) if is_linked else None)
        highlights = asked.highlights(page)
        return page, highlights, make_text_pane(page, highlights, part, links.in_block), links

    def _read_page(self, store_identity: str, content_id: int | None, number: int) -> Page:
        return next(iter(self._store.shells(content_id, number, number)), Page(number))

    def _heads(self, content_id: int | None) -> list[PageHead]:
        pages = self._store.shells(content_id)
        return [PageHead(page.number, page.kind, page.method, page.label, page.hidden) for page in pages]

    def _quoted(self, answer: Verification | None) -> tuple[list[TextSpan], HighlightKind]:
        if answer and (nearest := answer["nearest"]):
            passage = self._stage.room.verify_citation(answer["source_path"], nearest["text"], nearest["page_number"])
            return passage["segments"], "near"
        return answer["segments"] if answer else [], "quote"

    def _overlay(self, document: Document, page: Page, highlights: list[Highlight]) -> Overlay:
        @cache
        def words() -> BoxedWords:
            try:
                return originals.page_words(self._store, document.path, page.number) if document.format == "pdf" else []
            except UsageError:  # the image's own place on the page says why
                return []

        boxes = {kind: marks.boxes_of(page, (one for one in highlights if one.kind == kind), words) for kind in _DRAWN}
        return Overlay(page.width or _A4[0], page.height or _A4[1], boxes)
