"""Excel's XML workbooks: xlsx, xlsm and their templates."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import IO

from dd_agents.config import limits
from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.book import Book, DefinedName, StoredCell, put_names
from dd_agents.extraction.formats.sheets.colours import package_colours
from dd_agents.extraction.formats.sheets.conditional import Rule, apply_rules, backdrop
from dd_agents.extraction.formats.sheets.display import (
    Runs,
    put_print_text,
)
from dd_agents.extraction.formats.sheets.overflow import SharedStrings
from dd_agents.extraction.formats.sheets.pages import to_reading
from dd_agents.extraction.formats.sheets.sheet import (
    WHOLE_SHEET,
    RowColumn,
    Sheet,
    parse_area,
)
from dd_agents.extraction.formats.sheets.xlsx_caches import (
    cached_sheets,
    data_model_gaps,
    deleted_sheets,
    former_values,
)
from dd_agents.extraction.formats.sheets.xlsx_cells import (
    CellScanner,
    is_on,
    resolve_controls,
    rich_text,
    shared_strings,
)
from dd_agents.extraction.formats.sheets.xlsx_styles import XlsxStyles, painted_areas
from dd_agents.extraction.formats.sheets.xlsx_values import Filler, Workbook
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.zip_package import Element, Package, R, Relationship, local_name
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block

METHOD = "xlsx"


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        root = package.xml(package.main_part())
        changes, gaps = former_values(package)
        names = defined_names(root)
        reading = to_reading(_sheets(package, root, names, changes), METHOD)
        put_names(reading.pages, names)
        reading.gaps += gaps + data_model_gaps(package)
        reading.metadata = package.metadata()
    return reading


def defined_names(root: Element) -> list[DefinedName]:
    sheets = {str(index): each.get("name") for index, each in enumerate(root.iterfind("{*}sheets/{*}sheet"))}
    return [
        DefinedName(
            each.get("name", ""), each.text or "", sheets.get(each.get("localSheetId", "")), each.get("comment", "")
        )
        for each in root.iterfind("{*}definedNames/*")
    ]


def _sheets(
    package: Package, root: Element, names: list[DefinedName], changes: dict[str, list[Block]]
) -> Iterator[Sheet]:
    main = package.main_part()
    workbook = _workbook(package, main, root)
    references = {
        entry: next((str(value) for name, value in entry.items() if str(name).endswith("}id")), None)
        for entry in root.iterfind("{*}sheets/{*}sheet")
    }
    parts = {_name(entry): package.target(main, reference) for entry, reference in references.items()}
    book = Book({name: partial(_stored_cells, package, part, workbook) for name, part in parts.items() if part}, names)
    filled_rows: dict[str, int] = {}
    for entry, reference in references.items():
        sheet = Sheet(_name(entry), entry.get("state", "visible").lower() != "visible")
        if part := package.target(main, reference):
            with sheet.reading("some cells", "damaged_page"):
                with package.open(part, limits.MAX_UNPACKED_BYTES) as stream:
                    outline = _read_cells(sheet, stream, workbook)
                _read_outline(sheet, outline, package.relationships(part))
                with sheet.reading("the conditional formats"):
                    rules = workbook.styles.rules(outline.iter("{*}conditionalFormatting"))
                    rules += _backdrops(package, part, outline) if sheet.set_aside else []
                    apply_rules(sheet, rules, book, workbook.styles.cells.values())
            if package.relationships(part):
                from dd_agents.extraction.formats.sheets.side_parts import (
                    read_attached,  # it loads all the drawing code
                )

                read_attached(sheet, package, part, _notes)
        elif reference:  # without one it is a module of macros
            sheet.cannot_read("the cells", "damaged_page")
        sheet.blocks += changes.pop(entry.get("sheetId", ""), [])
        filled_rows[_name(entry)] = sum(map(bool, sheet.rows.values()))
        yield sheet
    yield from cached_sheets(package, root, filled_rows, book)
    if changes:
        yield deleted_sheets(changes.values())


def _name(entry: Element) -> str:
    return resolve_controls(entry.get("name", ""))


def _workbook(package: Package, main: str, root: Element) -> Workbook:
    def parts(kind: str) -> list[str]:
        usual = f"xl/{kind}.xml"
        return package.related(main, kind) or ([usual] if usual in package else [])

    date1904 = any(is_on(each.get("date1904")) for each in root.iterfind("{*}workbookPr"))
    with damage_means("the workbook's styles are damaged"):
        styles = XlsxStyles(next(map(package.xml, parts("styles")), None), package_colours(package), date1904)
    strings: SharedStrings = []
    rich: dict[int, Runs] = {}
    for part in parts("sharedStrings"):
        with package.open(part) as stream:
            strings, rich = shared_strings(stream, styles.runs)
    recalculates = any(is_on(each.get("fullCalcOnLoad")) for each in root.iterfind("{*}calcPr"))
    epoch = datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30)
    return Workbook(strings, rich, styles, epoch, recalculates)


def _read_cells(sheet: Sheet, stream: IO[bytes], workbook: Workbook) -> Element:
    """Gives the rest of the sheet's part."""
    scanner = CellScanner(stream, workbook.styles.runs)
    sheet.hidden_rows = scanner.hidden_rows
    filler = Filler(sheet, workbook, scanner.rich)
    for cells in scanner:
        filler.fill(cells)
        sheet.pack_if_long()
        if cells and stream.tell() > limits.MAX_XML_BYTES:
            if sum(len(piece.strip()) for piece in scanner.pieces):  # this passes over them
                reason = f"the rows after row {int(cells[-1][1]):,} on {{pages}} were not read: the sheet is too long"
                sheet.faults.append(ReadError(reason, "limit_exceeded"))
            break
    filler.finish()
    outline = scanner.pieces.outline()
    if not local_name(outline).endswith("sheet"):
        raise ReadError("the part is not a sheet")
    return outline


def _stored_cells(package: Package, part: str, workbook: Workbook) -> Iterator[StoredCell]:
    with package.open(part, limits.MAX_UNPACKED_BYTES) as stream:
        scanner = CellScanner(stream, workbook.styles.runs)
        filler = Filler(Sheet(), workbook, scanner.rich)
        for cells in scanner:
            yield from filler.stored(cells)


def _backdrops(package: Package, part: str, outline: Element) -> list[Rule]:
    """What may lie behind cells that have no fill."""
    if outline.find("{*}picture") is not None:
        return [backdrop([WHOLE_SHEET])]
    tables = package.related(part, "table") + package.related(part, "pivotTable")
    return [backdrop(painted_areas(package.xml(table))) for table in tables]


def _read_outline(sheet: Sheet, outline: Element, related: dict[str, Relationship]) -> None:
    for link in outline.iterfind("{*}hyperlinks/*"):
        area, target = parse_area(link.get("ref", "")), related.get(link.get(f"{R}id", ""))
        place = f"#{link.get('location')}" if link.get("location") else ""
        sheet.put_link(area and area[:2], target.target + place if target else "", link.get("tooltip", ""))
    for column in outline.iterfind("{*}cols/{*}col"):
        if is_on(column.get("hidden")) or float(column.get("width") or 1) == 0:
            sheet.hide_columns(int(column.get("min", 1)), int(column.get("max", 0)))
    sheet.merged += filter(None, (parse_area(each.get("ref", "")) for each in outline.iterfind("{*}mergeCells/*")))
    for rule in outline.iterfind("{*}dataValidations/*[@prompt]"):
        text = f"{rule.get('promptTitle', '')}\n{rule.get('prompt')}"
        sheet.put_prompt(rule.get("sqref", ""), resolve_controls(text))
    for entry in outline.iterfind("{*}headerFooter/*"):
        put_print_text(sheet, local_name(entry)[-6:].lower(), resolve_controls(entry.text or ""))


def _notes(package: Package, part: str) -> Iterator[tuple[RowColumn, str, str | None]]:
    root = package.xml(part)
    authors = {str(index): author.text for index, author in enumerate(root.iterfind("{*}authors/*"))}
    for comment in root.iterfind("{*}commentList/{*}comment"):
        area = parse_area(comment.get("ref", ""))
        if not area:
            raise ReadError("a comment has no cell")
        text = "".join(map(rich_text, comment.iterfind("{*}text")))
        yield area[:2], resolve_controls(text), authors.get(comment.get("authorId", ""))
