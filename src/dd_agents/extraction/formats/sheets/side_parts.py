"""What xlsx and xlsb keep in parts beside a sheet's cells: comments, drawings and form controls."""

import re
from collections.abc import Callable, Iterable, Iterator

from lxml import etree

from dd_agents.extraction.drawings.drawingml import choose_alternates, graphics
from dd_agents.extraction.drawings.shape_text import shape_text
from dd_agents.extraction.flow.items import Aside, AsideMarks
from dd_agents.extraction.formats.sheets.drawings import put_asides, put_picture
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet, parse_area
from dd_agents.extraction.formats.sheets.xlsx_cells import is_on
from dd_agents.extraction.packages.zip_package import Package

NoteReader = Callable[[Package, str], Iterable[tuple[RowColumn, str, str | None]]]
"""The cell, text and author of each note in a part."""

_PRINT_PICTURE = re.compile(rb'shape id="[LCR][HF]')  # left, centre or right; header or footer
_CONTROL = re.compile(rb'ObjectType="(?!Note|Pict)')


def read_attached(sheet: Sheet, package: Package, part: str, notes: NoteReader) -> None:
    with sheet.reading("the comments"):
        threads = {cell for name in _parts(package, part, "threadedComment") for cell in _threads(sheet, package, name)}
        for name in _parts(package, part, "comments"):
            for cell, text, author in notes(package, name):
                if cell not in threads:  # a thread is saved a second time, as a note for older versions of Excel
                    sheet.comment(cell, text, author)
    with sheet.reading("a drawing"):
        for name in _parts(package, part, "drawing"):
            _read_drawing(sheet, package, name)
        # Beside an embedded file, a sheet's own pictures are its previews. Otherwise they are the background.
        has_objects = any(package.related(part, kind) for kind in ("oleObject", "package", "control"))
        backdrops = [] if has_objects else package.related(part, "image")
        for name in package.related(part, "vmlDrawing"):
            shapes = package.read(name)
            _read_controls(sheet, shapes)
            if _PRINT_PICTURE.search(shapes):
                backdrops += package.related(name, "image")
        for name in dict.fromkeys(backdrops):
            put_picture(sheet, package.read(name), None, "furniture")


def _parts(package: Package, part: str, kind: str) -> Iterator[str]:
    """The parts of one kind that `part` refers to.

    Unlike `package.related`, also those that are missing, so that their loss shows.
    """
    return (each.target for each in package.relationships(part).values() if each.kind == kind and not each.external)


def _threads(sheet: Sheet, package: Package, part: str) -> Iterator[RowColumn]:
    people = {
        person.get("id"): person.get("displayName")
        for name in package.related(package.main_part(), "person")
        for person in package.xml(name)
    }
    cells: dict[str | None, RowColumn] = {}
    for comment in package.xml(part).iter("{*}threadedComment"):
        area = parse_area(comment.get("ref", ""))
        cell = cells[comment.get("id")] = area[:2] if area else cells.get(comment.get("parentId"), (1, 1))
        sheet.comment(cell, comment.findtext("{*}text") or "", people.get(comment.get("personId")), comment.get("dT"))
        yield cell


def _read_drawing(sheet: Sheet, package: Package, part: str) -> None:
    root = package.xml(part)
    choose_alternates(root)
    for anchor in root:
        corner, marks = anchor.find("{*}from"), AsideMarks()
        cell = None
        if corner is not None:
            cell = int(corner.findtext("{*}row") or 0) + 1, int(corner.findtext("{*}col") or 0) + 1
        texts = [
            Aside("hidden" if is_on(properties.get("hidden")) else "body", flow=shape_text(shape, marks))
            for shape in anchor.iter("{*}sp")
            if shape.find(".//{*}compatExt") is None  # with it, the shape is the double of a form control
            for properties in shape.iterfind("*/{*}cNvPr")
        ]
        put_asides(sheet, [*texts, *graphics(package, part, anchor, marks)], marks, cell)


def _read_controls(sheet: Sheet, data: bytes) -> None:
    """Tick boxes, buttons and labels. Their VML is often not well-formed, so it is parsed as HTML."""
    if not _CONTROL.search(data):
        return
    for shape in etree.fromstring(data, etree.HTMLParser(encoding="utf-8")).iter():
        fields = {str(each.tag): each for each in shape.iter()} if shape.tag == "v:shape" else {}
        kind = fields["x:clientdata"].get("objecttype") if "x:clientdata" in fields else "Note"
        if kind in ("Note", "Pict"):
            continue
        text = " ".join("".join(map(str, fields["v:textbox"].itertext())).split()) if "v:textbox" in fields else ""
        corner = re.findall(r"\d+", fields["x:anchor"].text or "") if "x:anchor" in fields else []
        ticked = "x:checked" in fields and (fields["x:checked"].text or "").strip() != "0"
        cell = (int(corner[2]) + 1, int(corner[0]) + 1) if len(corner) > 2 else None
        sheet.put_control(cell, text, ticked if kind in ("Checkbox", "Radio") else None)
