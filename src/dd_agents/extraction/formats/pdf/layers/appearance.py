"""What an annotation draws for itself."""

from contextlib import closing

from dd_agents.extraction.formats.pdf.pdfium.bindings import Handle, bare, batch_structs, constants, pdfium, pointers
from dd_agents.extraction.formats.pdf.pdfium.document import PdfPage
from dd_agents.extraction.formats.pdf.pdfium.fonts import UNKNOWN_GLYPH, Fonts
from dd_agents.extraction.formats.pdf.pdfium.textpage import LINE_END_HYPHEN, TextPage
from dd_agents.model import Box
from dd_agents.model.geometry import Transform


def rectangle_of(annotation: Handle, into: Transform) -> Box:
    (left,), (top,), (right,), (bottom,) = batch_structs(bare.FPDFAnnot_GetRect, 4, pointers([annotation]))
    return into.box((left, bottom, right, top))


def is_hidden(annotation: Handle) -> bool:
    unseen = constants.FPDF_ANNOT_FLAG_HIDDEN | constants.FPDF_ANNOT_FLAG_NOVIEW
    return bool(pdfium.FPDFAnnot_GetFlags(annotation) & unseen)


def _kinds(annotation: Handle) -> set[int]:
    """The kinds of object that an annotation draws, at any depth."""
    items = [pdfium.FPDFAnnot_GetObject(annotation, i) for i in range(pdfium.FPDFAnnot_GetObjectCount(annotation))]
    for item in items:  # the list grows as forms are opened
        items += [pdfium.FPDFFormObj_GetObject(item, i) for i in range(pdfium.FPDFFormObj_CountObjects(item))]
    return set(map(pdfium.FPDFPageObj_GetType, items))


def is_picture(annotation: Handle) -> bool:
    """Whether it draws something, and no text."""
    kinds = _kinds(annotation)
    return bool(kinds) and constants.FPDF_PAGEOBJ_TEXT not in kinds


def drawn_text(annotation: Handle, page: PdfPage) -> str:
    """The words of a stamp or a signature. PDFium reads text only from pages, so it is flattened into a copy."""
    if constants.FPDF_PAGEOBJ_TEXT not in _kinds(annotation):
        return ""
    own = pdfium.FPDFPage_GetAnnotIndex(page.handle, annotation)
    with page.pdf.copy([page.number]) as copy:
        if copy is None:
            return ""
        with closing(copy.page(1)) as draft:
            for index in reversed(range(draft.annotation_count)):
                if index != own:
                    pdfium.FPDFPage_RemoveAnnot(draft.handle, index)
            if pdfium.FPDFPage_Flatten(draft.handle, constants.FLAT_NORMALDISPLAY) != constants.FLATTEN_SUCCESS:
                return ""
        with closing(copy.page(1)) as flat:
            # Flattening adds one form, after the page's own content.
            for index in range(pdfium.FPDFPage_CountObjects(flat.handle) - 1):
                pdfium.FPDFPageObj_SetIsActive(pdfium.FPDFPage_GetObject(flat.handle, index), False)
            with closing(TextPage(flat, Fonts())) as text:
                return UNKNOWN_GLYPH.sub("\ufffd", " ".join(text.text.replace(LINE_END_HYPHEN, "-").split()))
