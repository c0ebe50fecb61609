"""Read one page without OCR: its words with their layers, its rules, its annotations and what is left unexplained."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from msgspec import Struct

from dd_agents.extraction.formats.pdf.audit.unexplained import Audit, Glances, audit_page
from dd_agents.extraction.formats.pdf.layers import overlays, visibility
from dd_agents.extraction.formats.pdf.layers.annotations import Annotations, read_annotations
from dd_agents.extraction.formats.pdf.layers.tags import apply_marks
from dd_agents.extraction.formats.pdf.pdfium.bindings import pointers
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.fonts import Fonts
from dd_agents.extraction.formats.pdf.pdfium.textpage import TextPage, Token
from dd_agents.extraction.formats.pdf.text import blank_glyphs, tickboxes, tidy
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Flag

_MAX_HELD_PAGES = 12


class Content(Struct):
    """Measured in `words.frame`. The handles within are good only while the page is open."""

    number: int
    label: str | None
    words: PageWords
    drawing: Drawing
    annotations: Annotations
    audit: Audit
    redacted: bool

    @property
    def readable(self) -> list[Token]:
        """The words, less those that the file spells as junk."""
        junk = set(map(id, self.audit.garbled))
        return [token for token in self.words.tokens if id(token) not in junk] if junk else self.words.tokens

    @property
    def flags(self) -> list[Flag]:
        detail = "text that is covered, or marked for redaction, is still in the file"
        return [Flag("failed_redaction", [self.number], detail)] if self.redacted else []


class PageReader:
    """Reads pages of one document, remembering its fonts and pictures from page to page."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._fonts = Fonts()
        self._glances: Glances = {}
        self._held = ExitStack()  # pages kept open because they brought in a font, whose handle must stay its own
        self._held_count = 0

    def close(self) -> None:
        self._held.close()
        self._fonts.clear()
        self._held_count = 0

    @contextmanager
    def read(self, number: int) -> Iterator[Content]:
        if self._held_count >= _MAX_HELD_PAGES:
            self.close()
        known = len(self._fonts)
        page = self._pdf.page(number)
        try:
            with closing(TextPage(page, self._fonts)) as text:
                yield self._content(text)
        finally:
            if len(self._fonts) > known:
                self._held.callback(page.close)
                self._held_count += 1
            else:
                page.close()

    def _content(self, text: TextPage) -> Content:
        page = text.page
        words = PageWords(text)
        drawing = Drawing(page, words.frame)
        if blank_glyphs.revive(text, drawing):
            text.reload()
            words = PageWords(text)
            drawing = Drawing(page, words.frame)
        annotations = read_annotations(words) if page.annotation_count else Annotations()
        holders = [*text.runs, *drawing.groups.keys() - {page.handle}]
        objects = dict(zip(holders, pointers(holders), strict=True))
        optional = apply_marks(page, words.tokens, objects, drawing)
        optional += visibility.hide_unpainted(words, objects, drawing)
        words.tokens = tidy.without_overprints(words.tokens)
        nearby = Nearby(words.tokens)
        overlays.label_watermarks(words, nearby)
        covered = visibility.hide_covered(words, drawing, nearby, optional, annotations.patches)
        overlays.label_strikes(words, drawing, Nearby(words.tokens) if covered else nearby, annotations.strikes)
        audit = audit_page(words, drawing, annotations.pictures, self._glances)
        visibility.drop_hidden_marks(words)
        tickboxes.spell_out(words, drawing)
        if audit.poor_layer:  # it is beneath its picture, not blacked out
            covered = []
        redacted = bool(covered) or audit.redacted or annotations.marked_for_redaction
        return Content(page.number, page.label, words, drawing, annotations, audit, redacted)
