"""Keep the characters that PDFium drops because no font on this machine draws them.

It skips a text object that has no width, and a lone glyph without an outline has none.
"""

from dd_agents.extraction.formats.pdf.pdfium.bindings import bare, batch_numbers, constants, pdfium, pointers
from dd_agents.extraction.formats.pdf.pdfium.drawing import Drawing
from dd_agents.extraction.formats.pdf.pdfium.textpage import TextPage

_SAMPLE = 48  # objects of a page or form whose font is looked at: asking for all would slow every page
_NO_WIDTH = 0.01  # points


def give_width(text: TextPage, drawing: Drawing) -> bool:
    """Give a width to the text objects that have none. True if there were any, and the text must be loaded again."""
    sample = []
    for group in drawing.groups.values():
        step = 1 + len(group.objects) // _SAMPLE
        pairs = zip(group.objects[::step], group.kinds[::step], strict=True)
        sample += [item for item, kind in pairs if kind == constants.FPDF_PAGEOBJ_TEXT and item not in text.placements]
    fonts = [text.fonts[handle] for handle in set(map(bare.FPDFTextObj_GetFont, pointers(sample)))]
    if not any(font.may_be_blank for font in (*fonts, *[style.font for style in text.styles.values()])):
        return False
    objects = drawing.texts()
    left, _, right, _ = batch_numbers(bare.FPDFPageObj_GetBounds, "f", 4, pointers(objects))
    blank = [item for item, x0, x1 in zip(objects, left, right, strict=True) if x1 - x0 < _NO_WIDTH]
    for item in blank:
        # Bounds take in the width of a stroke, and are worked out again on any transform.
        mode = pdfium.FPDFTextObj_GetTextRenderMode(item)
        pdfium.FPDFTextObj_SetTextRenderMode(item, constants.FPDF_TEXTRENDERMODE_STROKE)
        pdfium.FPDFPageObj_SetStrokeWidth(item, 1.0)
        pdfium.FPDFPageObj_Transform(item, 1, 0, 0, 1, 0, 0)
        pdfium.FPDFTextObj_SetTextRenderMode(item, mode)
    return bool(blank)
