"""Draw a page of a PDF or an image, showing exactly the area that its boxes measure."""

from contextlib import closing

from PIL import Image

from dd_agents.errors import ReadError
from dd_agents.extraction.reader import Request
from dd_agents.model import Box


def render_page(request: Request, number: int, long_edge: int) -> Image.Image:
    """Draw a page in RGB, `long_edge` pixels long, with its fields and annotations. Safe to call from any thread."""
    if request.format == "image":
        from dd_agents.extraction.formats import images

        return images.show(request.path, number, long_edge)
    if request.format != "pdf":
        raise ReadError("only a PDF or an image has pages to draw", "unsupported_format")
    from dd_agents.extraction.formats.pdf.pdfium.document import open_pdf
    from dd_agents.extraction.formats.pdf.pdfium.raster import draw

    with open_pdf(request) as pdf:
        if not 1 <= number <= pdf.page_count:
            raise ReadError(f"the PDF has no page {number}")
        with closing(pdf.page(number)) as page:
            _, width, height = page.shown
            scale = long_edge / max(width, height)
            return draw(page, 0, (0, 0, width, height), scale, annotations=True, colour=True).image()


def page_words(request: Request, number: int) -> list[tuple[str, Box]]:
    """The words of a PDF page's own text in the order drawn, each with its box on the page as shown."""
    from dd_agents.extraction.formats.pdf.pdfium.document import open_pdf
    from dd_agents.extraction.formats.pdf.pdfium.fonts import Fonts
    from dd_agents.extraction.formats.pdf.pdfium.textpage import TextPage
    from dd_agents.extraction.formats.pdf.text.tokens import PageWords
    from dd_agents.model.geometry import box_of

    with open_pdf(request) as pdf, closing(pdf.page(number)) as page, closing(TextPage(page, Fonts())) as text:
        words = PageWords(text)
    back = words.frame.into.inverse().then(page.shown.into)
    return [(token.text, back.box(box_of(token))) for token in words.tokens]
