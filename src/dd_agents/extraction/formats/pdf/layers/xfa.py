"""XFA forms, whose questions and answers are XML that only Adobe's own viewer draws."""

from collections.abc import Iterator
from contextlib import closing

from dd_agents.extraction.formats.pdf.pdfium.bindings import bytes_of, constants, pdfium, text_of
from dd_agents.extraction.formats.pdf.pdfium.document import Pdf
from dd_agents.model import Block

_MAX_STATIC_PAGES = 50  # searched for a filled field, as each must be loaded
_BASE64_RUN = 70  # characters without a space: such a value is a picture


def _widget_values(pdf: Pdf) -> Iterator[str]:
    for number in range(1, min(pdf.page_count, _MAX_STATIC_PAGES) + 1):
        with closing(pdf.page(number)) as page:
            values = [
                text_of(pdfium.FPDFAnnot_GetFormFieldValue, page.forms, widget)
                for widget, kind in page.annotations()
                if kind == constants.FPDF_ANNOT_WIDGET
            ]
        yield from values


def inspect(pdf: Pdf) -> tuple[bool, list[Block]]:
    """Whether the pages are only a notice, and the answers that no field on them shows."""
    kind = pdfium.FPDF_GetFormType(pdf.handle)
    if kind not in (constants.FORMTYPE_XFA_FULL, constants.FORMTYPE_XFA_FOREGROUND):
        return False, []
    values = list(_widget_values(pdf))
    if set(values) - {"", "Off"}:
        return False, []
    only_notice = not values and (kind == constants.FORMTYPE_XFA_FULL or pdf.page_count == 1)
    return only_notice, _answers(pdf)


def _answers(pdf: Pdf) -> list[Block]:
    """A `name: value` block for each entry in the form's data."""
    from xml.etree import ElementTree

    indexes = range(pdfium.FPDF_GetXFAPacketCount(pdf.handle))
    packets = {text_of(pdfium.FPDF_GetXFAPacketName, pdf.handle, index, encoding="latin-1"): index for index in indexes}
    index = packets.get("datasets", packets.get(""))
    data = b"" if index is None else bytes_of(pdfium.FPDF_GetXFAPacketContent, pdf.handle, index) or b""
    try:
        root = ElementTree.fromstring(data)
    except ElementTree.ParseError:
        return []
    answers = []
    for element in root.iterfind(".//{http://www.xfa.org/schema/xfa-data/1.0/}data//*"):
        words = (element.text or "").split()
        if words and max(map(len, words)) < _BASE64_RUN:
            name = element.tag.rpartition("}")[2]
            answers.append(Block(f"{name}: {' '.join(words)}", layer="form"))
    return answers
