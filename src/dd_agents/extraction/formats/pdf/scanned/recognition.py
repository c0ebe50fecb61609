"""Read by OCR what a page's own text leaves unexplained."""

from contextlib import closing
from typing import NamedTuple

from dd_agents.config.settings import Settings
from dd_agents.extraction import scans
from dd_agents.extraction.formats.pdf.audit import damage
from dd_agents.extraction.formats.pdf.audit.regions import Region, merge
from dd_agents.extraction.formats.pdf.page import PageContent, PageReader
from dd_agents.extraction.formats.pdf.pdfium.document import reopen_pdf
from dd_agents.extraction.formats.pdf.pdfium.raster import draw, fitting_scale, is_undecodable
from dd_agents.extraction.formats.pdf.scanned import bitmaps, letterhead
from dd_agents.extraction.formats.pdf.scanned.bitmaps import Bitmap
from dd_agents.extraction.formats.pdf.scanned.merge import Merger
from dd_agents.extraction.ocr.memory import Recogniser
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Box, enclose
from dd_agents.model.geometry import area, box_of, grow, overlap

_MAX_SEPARATE_REGIONS = 8  # each costs a call of the engines, so more are read as one
_SHAPES_CHECKED = 4  # of a region, for damage: a scan cut into more strips than this would be decoded twice over
_EDGE_POINTS = 1.5  # of a covering shape, where its frame or smoothing shows
_GLANCE_SCALE, _GLANCE_PIXELS = 1.5, 250_000  # enough to see a stroke of print
_ONE_TONE = 24  # grey levels, which leave room for a JPEG's noise
_LINE_MARGIN_POINTS = 6  # above and below the lines that are read again, so that no letter is cut


class _Task(NamedTuple):
    bitmap: Bitmap
    region: Region | None  # None when it shows the page's own words, to be read again


def read_page(request: Request, recogniser: Recogniser) -> Reading:
    assert request.pages
    number, always = request.pages[0], request.settings.ocr == "always"
    with reopen_pdf(request) as pdf, closing(PageReader(pdf)) as pages, pages.read(number) as content:
        audit = content.audit
        if always:
            audit.garbled = [t for t in content.words.tokens if t.layer in ("body", "deleted") and not t.doubtful]
            audit.incomplete = []
        regions = audit.regions if len(audit.regions) <= _MAX_SEPARATE_REGIONS else [merge(audit.regions)]
        tasks = [_Task(_picture(content, region), region) for region in regions]
        if audit.garbled or audit.incomplete or (always and not tasks):
            tasks.append(_Task(_text(content), None))
        broken = any(
            bitmaps.is_cut_short(shape) or (not bitmap.own and is_undecodable(content.words.text.page, shape.source))
            for bitmap, region in tasks
            for shape in (region.shapes[:_SHAPES_CHECKED] if region else ())
        )
        broken = broken or bool(damage.broken_pages(pdf, [number], images=True))
    # PDFium is free for others while the engines run.
    results = [_recognise(task, audit.scan, recogniser) for task in tasks]
    if audit.letterhead and not always:
        read = [(result, task.bitmap) for result, task in zip(results, tasks, strict=True)]
        reading = scans.reading_of(letterhead.page_with(content, read, request.settings), results)
    else:
        reading = _merged(content, tasks, results, request.settings)
    reading.flags += content.flags
    if broken:
        reading.gaps.append(damage.gap([number]))
    return reading


def _recognise(task: _Task, is_scan: bool, recogniser: Recogniser) -> OcrResult:
    bitmap, region = task
    result = recogniser.read(bitmap.image, bitmap.dpi, may_be_artwork=bool(region and region.may_be_artwork))
    if region and not region.sure:
        return scans.without_doubt(result)
    return scans.as_picture(result) if region and not is_scan else result


def _merged(content: PageContent, tasks: list[_Task], results: list[OcrResult], settings: Settings) -> Reading:
    merger = Merger(content, settings)
    for (bitmap, region), result in zip(tasks, results, strict=True):
        if region is None:
            merger.add_text(result, bitmap)
        else:
            merger.add_picture(result, bitmap)
    reading = scans.reading_of(merger.page(), merger.results)
    reading.gaps += merger.gaps
    return reading


def _picture(content: PageContent, region: Region) -> Bitmap:
    own = bitmaps.own_pixels(content, region) if content.audit.scan else None
    if own is None:
        return bitmaps.drawn(content, region.box, content.drawing.texts(), region)
    return own._replace(covers=tuple(box for box in own.covers if _is_opaque(content, box)))


def _is_opaque(content: PageContent, box: Box) -> bool:
    """Whether the page shows nothing but one tone there: a highlight or a frame lets the scan through."""
    words = content.words
    box = overlap(grow(box, -_EDGE_POINTS), (0, 0, words.frame.width, words.frame.height))
    if not area(box):
        return False
    scale = fitting_scale(box, _GLANCE_SCALE, _GLANCE_PIXELS)
    pixels = draw(words.text.page, words.turn, box, scale, without=content.drawing.texts(), annotations=True).data
    return max(pixels) - min(pixels) < _ONE_TONE


def _text(content: PageContent) -> Bitmap:
    """The lines that hold the words in doubt, without watermarks and without what is read as a picture."""
    audit, frame = content.audit, content.words.frame
    doubted = [*audit.garbled, *audit.incomplete]
    _, top, _, bottom = enclose(map(box_of, doubted)) if doubted else (0, 0, 0, frame.height)
    kept = {token.source for token in doubted}
    without = {token.source for token in content.words.tokens if token.layer == "furniture"} - kept
    without.update(shape.source for region in audit.regions for shape in region.shapes)
    return bitmaps.drawn(content, (0, top - _LINE_MARGIN_POINTS, frame.width, bottom + _LINE_MARGIN_POINTS), without)
