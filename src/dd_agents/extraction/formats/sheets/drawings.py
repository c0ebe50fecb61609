"""Pictures, charts and shapes on a sheet, read as they are in Word and PowerPoint files."""

from collections.abc import Iterable

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import Aside, AsideMarks, Paragraph
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet, address
from dd_agents.model import Layer


def put_asides(sheet: Sheet, asides: Iterable[Aside], marks: AsideMarks, cell: RowColumn | None) -> None:
    whole = Aside(place=address(*cell) if cell else None, flow=[Paragraph(marks.at(aside)) for aside in asides])
    reading = compose_section([Paragraph(marks.at(whole))], marks, "")
    page = reading.pages[0]
    for block in page.blocks:
        if block.table is not None:
            block.table += len(sheet.tables)
    sheet.blocks += page.blocks
    sheet.tables += page.tables
    sheet.pictures += reading.pictures
    sheet.faults += [ReadError(f"{gap.reason} on {{pages}}", gap.code) for gap in reading.gaps]


def put_picture(sheet: Sheet, data: bytes, cell: RowColumn | None, layer: Layer = "body") -> None:
    marks = AsideMarks()
    put_asides(sheet, [Aside(layer, flow=[Paragraph(marks.at(picture(data, marks)))])], marks, cell)
