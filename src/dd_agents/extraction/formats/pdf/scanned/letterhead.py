"""Read the pictures at the head and foot of a typed page as blocks of their own.

Later pages that have the same pictures then take a copy of those blocks, and need no OCR: see `Reading.repeats`.
"""

from collections.abc import Sequence

from dd_agents.config.settings import Settings
from dd_agents.extraction import scans
from dd_agents.extraction.formats.pdf.compose import insert, native_page
from dd_agents.extraction.formats.pdf.page import PageContent
from dd_agents.extraction.formats.pdf.scanned.bitmaps import Bitmap
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.model import Page


def page_with(content: PageContent, read: Sequence[tuple[OcrResult, Bitmap]], settings: Settings) -> Page:
    page = native_page(content, settings)
    for result, bitmap in read:
        picture = scans.image_page(result, page.number, bitmap.image.size, bitmap.to_frame, settings)
        for block in picture.blocks:
            block.method = result.method
        insert((page.blocks, page.tables), picture.blocks, picture.tables)
    return page
