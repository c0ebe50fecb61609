"""Turn what OCR found in an image into a page, with its boxes, gaps and flags."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction.layout.page import lay_out
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block, Box, Flag, Page, Table, make_gap
from dd_agents.model.gaps import A_PICTURE
from dd_agents.model.geometry import Transform


def move(blocks: Iterable[Block], tables: Iterable[Table], transform: Transform) -> None:
    """Carry every box into another space."""

    def moved(box: Box) -> Box:
        left, top, right, bottom = transform.box(box)
        return round(left, 2), round(top, 2), round(right, 2), round(bottom, 2)

    for block in blocks:
        block.box = block.box and moved(block.box)
        for span in block.spans:
            span.box = moved(span.box)
    for table in tables:
        table.box = table.box and moved(table.box)
        table.cell_boxes = [[box and moved(box) for box in row] for row in table.cell_boxes]


def image_page(result: OcrResult, number: int, size: tuple[int, int], to_page: Transform, settings: Settings) -> Page:
    """`to_page` leads from the pixels that OCR was given to those of the page."""
    with_tables = settings.tables and not result.is_chart
    blocks, tables = lay_out(result.words, result.rules, result.width, result.height, tables=with_tables)
    move(blocks, tables, Transform(*result.to_image).then(to_page))
    return Page(number, method=result.method, blocks=blocks, tables=tables, width=size[0], height=size[1])


def without_doubt(result: OcrResult) -> OcrResult:
    """For a picture that may be a logo, a signature or a photograph: what OCR cannot read there is not missing."""
    if not result.problems:
        return result
    return replace(result, problems=[], words=[word for word in result.words if not word.doubtful])


def as_picture(result: OcrResult) -> OcrResult:
    """For a picture among typed text: its problems are the picture's, and not the page's."""
    problems = [
        replace(one, reason=one.reason.replace("{pages}", f"{A_PICTURE} on {{pages}}")) for one in result.problems
    ]
    return replace(result, problems=problems)


def reading_of(page: Page, results: Sequence[OcrResult]) -> Reading:
    problems = dict.fromkeys(problem for result in results for problem in result.problems)
    disputed = any(result.disputed_numbers for result in results)
    detail = "two OCR engines read a number differently"
    return Reading(
        pages=[page],
        gaps=[make_gap(problem.code, problem.reason, [page.number], problem.remedy) for problem in problems],
        flags=[Flag("ocr_numbers_disagree", [page.number], detail)] if disputed else [],
        ocr_steps=list(dict.fromkeys(step for result in results for step in result.steps)),
    )


def wanted_pages(request: Request, count: int) -> list[int]:
    return list(range(1, count + 1)) if request.pages is None else [n for n in request.pages if n <= count]
