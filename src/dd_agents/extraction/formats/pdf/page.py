"""Read one page without OCR: its words with their layers, its rules, its annotations and what is left unexplained."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from msgspec import Struct

from dd_agents.extraction.formats.pdf.audit.unexplained import Audit, Glances, audit_page
from dd_agents.extraction.formats.pdf.layers import bars, insertions, overlays, strikes, unprinted, visibility
from dd_agents.extraction.formats.pdf.layers.annotations import Annotations, read_annotations
from dd_agents.extraction.formats.pdf.layers.covered import hide_covered
from dd_agents.extraction.formats.pdf.layers.signatures import signature_blocks
from dd_agents.extraction.formats.pdf.layers.tags import apply_tags
from dd_agents.extraction.formats.pdf.pdfium.bindings import pointers
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.fonts import Fonts
from dd_agents.extraction.formats.pdf.pdfium.textpage import PdfToken, TextPage
from dd_agents.extraction.formats.pdf.text import blank_glyphs, tickboxes, tidy
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.spelling import UNKNOWN
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Flag, Gap, make_gap

_MAX_HELD_PAGES = 12  # each takes memory; past this, all are closed and their fonts are learnt again


class PageContent(Struct):
    """All that a page holds without OCR, before layout.

    It is measured in `words.frame`. The handles within are good only while the page is open.
    """

    number: int
    label: str | None
    words: PageWords
    drawing: Drawing
    annotations: Annotations
    audit: Audit
    redacted: bool
    unprinted: list[Block]
    has_insertions: bool
    has_pen_marks: bool

    @property
    def readable(self) -> list[PdfToken]:
        """The words, less those that the file spells as junk."""
        junk = set(map(id, self.audit.garbled))
        return [token for token in self.words.tokens if id(token) not in junk] if junk else self.words.tokens

    @property
    def flags(self) -> list[Flag]:
        detail = "text that is covered, or marked for redaction, is still in the file"
        flags = [Flag("failed_redaction", [self.number], detail)] if self.redacted else []
        return [*flags, Flag("tracked_changes", [self.number])] if self.has_insertions else flags

    @property
    def gaps(self) -> list[Gap]:
        """What the page shows that OCR would not read either."""
        reasons = []
        if self.has_pen_marks:
            reasons.append("handwriting or pen strokes on {pages} may change what the print says")
        if self.words.has_unknown_glyphs:
            for_ocr = set(map(id, (*self.audit.garbled, *self.audit.incomplete)))
            if any(UNKNOWN in t.text and t.layer == "body" and id(t) not in for_ocr for t in self.words.tokens):
                reasons.append("a sign on {pages} has no Unicode value, and its shape is not one that is known")
        return [make_gap("unread_content", reason, [self.number]) for reason in reasons]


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
    def read(self, number: int) -> Iterator[PageContent]:
        """The content of a page, which stays open for the length of the `with` block."""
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

    def _content(self, text: TextPage) -> PageContent:
        """Run the passes over a page. They relabel the same words in place, so their order matters.

        1. Words and drawing come first, and again if glyphs were brought back, since that shifts every index.
        2. Annotations and tags name the covers, strikes and optional words that later passes test.
        3. Unpainted words are hidden before overprints go, so that of two copies the visible one is kept.
        4. Watermarks are labelled before strike-outs and the audit, which take only body text for the page's own.
        5. Covered words are hidden before strikes are sought, so that a bar over a word is not taken for a strike.
           Insertions are sought after them, since a deletion shows that the page is a redline.
        6. The audit needs every layer settled: hidden words on a picture's ink are a scanner's OCR, and become body.
        7. Only then can hidden leftovers be dropped. Tick boxes and black bars come last, as their signs have no
           characters in the text page for another pass to look up.
        """
        page = text.page
        words = PageWords(text)
        drawing = Drawing(page, words.frame)
        if blank_glyphs.give_width(text, drawing):
            text.reload()
            words = PageWords(text)
            drawing = Drawing(page, words.frame)
        annotations = read_annotations(words) if page.annotation_count else Annotations()
        holders = [*text.placements, *drawing.groups.keys() - {page.handle}]
        objects = dict(zip(holders, pointers(holders), strict=True))
        optional = apply_tags(page, words.tokens, objects, drawing)
        optional += visibility.hide_unpainted(words, objects, drawing)
        words.tokens = tidy.without_overprints(words.tokens)
        nearby = Nearby(words.tokens)
        overlays.label_watermarks(words, nearby)
        covered = hide_covered(words, drawing, nearby, optional, annotations.patches)
        if covered:  # words that are partly covered have been split
            nearby = Nearby(words.tokens)
        is_struck = strikes.label_strikes(words, drawing, nearby, annotations.strikes)
        has_pen_marks = strikes.label_pen_strokes(words, drawing.strokes, annotations.strokes)
        has_insertions = insertions.mark_insertions(words, drawing, [link.box for link in annotations.links], is_struck)
        audit = audit_page(words, drawing, annotations.pictures, self._glances)
        visibility.drop_hidden_leftovers(words)
        tickboxes.spell_out(words, drawing)
        if not (audit.scan or audit.poor_layer):  # OCR finds the bars on a scan
            bars.mark_redactions(words, drawing, annotations.patches)
            annotations.blocks += signature_blocks(words, drawing, annotations.inked + annotations.pictures)
        if audit.poor_layer:  # it is beneath its picture, not blacked out
            covered = []
        unseen = unprinted.links(annotations.links, words) + unprinted.alt_texts(page, drawing)
        has_pen_marks |= annotations.has_handwriting
        redacted = bool(covered) or audit.redacted or annotations.marked_for_redaction
        return PageContent(
            page.number, page.label, words, drawing, annotations, audit, redacted, unseen, has_insertions, has_pen_marks
        )
