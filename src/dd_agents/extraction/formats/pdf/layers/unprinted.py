"""What the file holds and the page does not show: where its links lead, and how it describes its pictures."""

from itertools import groupby
from typing import NamedTuple

from dd_agents.extraction.flow.unprinted import alt_text, link_aside
from dd_agents.extraction.formats.pdf.layers.tags import elements
from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf, PdfPage
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.text.nearby import Nearby
from dd_agents.extraction.formats.pdf.text.tokens import PageWords
from dd_agents.model import Block, Box, enclose
from dd_agents.model.geometry import holds_centre

_TO_A_FILE = (constants.PDFACTION_LAUNCH, constants.PDFACTION_REMOTEGOTO)


class Link(NamedTuple):
    box: Box
    address: str  # empty if it stays within the file


def address_of(annotation: Handle, pdf: Pdf) -> str:
    """The address or the other file that a link annotation leads to."""
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
    kind = pdfium.FPDFAction_GetType(action) if action else None
    if kind == constants.PDFACTION_URI:
        return text_of(pdfium.FPDFAction_GetURIPath, pdf.handle, action, encoding="utf-8").strip()
    return text_of(pdfium.FPDFAction_GetFilePath, action, encoding="utf-8").strip() if kind in _TO_A_FILE else ""


def links(found: list[Link], words: PageWords) -> list[Block]:
    """A block for each link whose words do not spell out its address. A file has one for each line of a link."""
    if not any(link.address for link in found):
        return []
    nearby = Nearby(token for token in words.tokens if token.layer != "hidden")
    blocks = []
    for address, group in groupby((link for link in found if link.address), lambda link: link.address):
        boxes = [link.box for link in group]
        clicked = {token.start: token for box in boxes for token in nearby.under(box) if holds_centre(box, token)}
        anchor = " ".join(clicked[start].text for start in sorted(clicked))
        is_struck = bool(clicked) and all(token.layer == "deleted" for token in clicked.values())
        # An address that is printed over two lines has a space in it.
        if not is_struck and link_aside(address, anchor) and link_aside(address, anchor.replace(" ", "")):
            blocks.append(Block(address, layer="unprinted", box=enclose(boxes), place="link", anchor=anchor or None))
    return blocks


_NO_FIGURE_WITHIN = frozenset({"Span", "TOC", "Figure", "Formula"})


def alt_texts(page: PdfPage, drawing: Drawing) -> list[Block]:
    """A block for each description that the file's tags give to a picture, a chart or a formula."""
    if not (drawing.pictures or drawing.art or drawing.fills) or not pdfium.FPDFCatalog_IsTagged(page.pdf.handle):
        return []
    described = (element for element, kind in elements(page, _NO_FIGURE_WITHIN) if kind in ("Figure", "Formula"))
    texts = dict.fromkeys(" ".join(text_of(pdfium.FPDF_StructElement_GetAltText, one).split()) for one in described)
    return [Block(text, layer="unprinted", place="alt text") for text in texts if alt_text(text)]
