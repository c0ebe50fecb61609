"""OpenDocument spreadsheets, which store each cell's text as it is displayed."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import IO

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.flow.items import AsideMarks
from dd_agents.extraction.flow.unprinted import alt_text
from dd_agents.extraction.formats.opendocument.styles import (
    DRAW,
    OFFICE,
    PARAGRAPHS,
    STYLE,
    TABLE,
    TEXT,
    credit,
    form_controls,
)
from dd_agents.extraction.formats.sheets.book import Book, DefinedName, StoredCell, put_names
from dd_agents.extraction.formats.sheets.conditional import Rule, apply_rules
from dd_agents.extraction.formats.sheets.display import PLAIN, show_runs
from dd_agents.extraction.formats.sheets.drawings import put_asides, put_picture
from dd_agents.extraction.formats.sheets.ods_cells import (
    cell_text,
    plain_text,
    shown_cell,
    stored_text,
    value_and_style,
)
from dd_agents.extraction.formats.sheets.ods_styles import OdsStyles, excel_formula
from dd_agents.extraction.formats.sheets.pages import to_reading
from dd_agents.extraction.formats.sheets.sheet import (
    MAX_COLUMNS,
    Area,
    RowColumn,
    Sheet,
    address,
    link_of,
    packed_if_many,
)
from dd_agents.extraction.formats.sheets.xlsx_caches import deleted_sheets
from dd_agents.extraction.packages.zip_package import Element, Package, attributes, local_name, parent_of
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block

METHOD = "ods"

_LINK = "{http://www.w3.org/1999/xlink}href"
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_DEFAULT_STYLE = f"{TABLE}default-cell-style-name"
_OFFICE_PARTS = ("font-face-decls", "automatic-styles", "forms")
_TABLE_PARTS = (
    "table",
    "table-column",
    "table-row",
    "shapes",
    "content-validation",
    "tracked-changes",
    "named-expressions",
)
_PRINT_FIELDS = {"page-number": "[page]", "page-count": "[pages]", "date": "[date]", "time": "[time]"}
# A few bytes can repeat a filled cell billions of times.
_MAX_REPEATED_CELLS = 5_000_000


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        try:
            content = _ContentReader(package)
            sheets = list(packed_if_many(content.sheets()))  # the names that conditions may use come after the last
            again = cache(lambda: _ContentReader(package, keeps_values=True).stored_cells())
            book = Book({name: partial(lambda name: again()[name], name) for name in content.rules}, content.names)
            for sheet in sheets:
                apply_rules(sheet, content.rules.get(sheet.name or "", []), book, content.styles.values())
        except (etree.XMLSyntaxError, ValueError) as error:
            raise ReadError("the workbook's XML is damaged") from error
        reading = to_reading(sheets, METHOD)
        put_names(reading.pages, content.names)
        reading.metadata = package.metadata()
    return reading


class _ContentReader:
    """One pass over content.xml, which lets go of each row once it is read."""

    def __init__(self, package: Package, keeps_values: bool = False) -> None:
        self._package, self._keeps_values = package, keeps_values
        self._style_roots = [package.xml("styles.xml")] if "styles.xml" in package else []
        self.styles = OdsStyles(self._style_roots)
        self.names: list[DefinedName] = []
        self.rules: dict[str, list[Rule]] = {}  # by sheet
        self._prompts: dict[str | None, str] = {}
        self._controls: dict[str | None, str] = {}
        self._changes: dict[int, list[Block]] = defaultdict(list)  # by the index of their sheet
        self._count = self._repeated = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = Sheet()
        self._row = 1
        self._column_styles: list[str | None] = [None]  # by column, from 1
        self._conditional_areas: dict[str, list[Area]] = defaultdict(list)  # by style
        self._stored: list[StoredCell] = []

    def stored_cells(self) -> dict[str, list[StoredCell]]:
        return {sheet.name or "": self._stored for sheet in self.sheets()}

    def sheets(self) -> Iterator[Sheet]:
        with self._package.open("content.xml") as stream:
            yield from self._read(stream)
        if self._changes:
            yield deleted_sheets(self._changes.values())

    def _read(self, stream: IO[bytes]) -> Iterator[Sheet]:
        tags = [*(OFFICE + name for name in _OFFICE_PARTS), *(TABLE + name for name in _TABLE_PARTS)]
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False, huge_tree=True):
            name = local_name(element)
            if name in ("font-face-decls", "automatic-styles"):
                self._style_roots.append(element)
                self.styles = OdsStyles(self._style_roots)
                continue
            if name == "table-row":
                self._read_row(element)
            elif name == "table-column":
                self._read_columns(element)
            elif name == "named-expressions":
                self.names += _defined_names(element)
            elif name == "shapes":
                self._read_drawing(element, None)
            elif name == "forms":
                self._controls = form_controls(element)
            elif name == "content-validation":
                for message in element.iterchildren(f"{TABLE}help-message"):
                    lines = [message.get(f"{TABLE}title", ""), *map(plain_text, message)]
                    self._prompts[element.get(f"{TABLE}name")] = "\n".join(lines).strip()
            elif name == "tracked-changes":
                self._read_changes(element)
            else:
                yield self._finish_sheet(element)
                self._start_sheet()
            element.clear()

    def _read_columns(self, element: Element) -> None:
        first = len(self._column_styles)
        repeats = min(int(element.get(f"{TABLE}number-columns-repeated", 1)), MAX_COLUMNS + 1 - first)
        self._column_styles += [element.get(_DEFAULT_STYLE)] * repeats
        if _is_hidden(element):
            self._sheet.hide_columns(first, first + repeats - 1)

    def _read_changes(self, changes: Element) -> None:
        """Former values. Those of a deleted row or column have no address, and go with the first sheet."""
        for change in changes:
            info = change.find(f"{OFFICE}change-info")
            author, date = credit(change if info is None else info)
            for cell in change.iter(f"{TABLE}change-track-table-cell"):
                where = {
                    name: int(text)
                    for each in change.findall("{*}cell-address")
                    for name, text in attributes(each).items()
                }
                place = address(where["row"] + 1, where["column"] + 1) if {"row", "column"} <= set(where) else None
                if text := cell_text(cell) or stored_text(cell):
                    block = Block(text, layer="deleted", place=place, author=author, date=date)
                    self._changes[max(where.get("table", 0), 0)].append(block)

    def _finish_sheet(self, table: Element) -> Sheet:
        sheet = self._sheet
        sheet.blocks += self._changes.pop(self._count, [])
        self._count += 1
        sheet.name = table.get(f"{TABLE}name")
        self.rules[sheet.name or ""] = self.styles.rules(table, self._conditional_areas)
        style = self.styles.properties(table.get(f"{TABLE}style-name"))
        sheet.hidden = style.get("display") == "false"
        if page_style := style.get("master-page-name"):
            for page in self._styles_named("master-page", page_style):
                self._read_print_text(page)
                self._read_backgrounds(page)
        return sheet

    def _styles_named(self, kind: str, name: str | None) -> list[Element]:
        return [
            each for root in self._style_roots for each in root.iter(STYLE + kind) if each.get(f"{STYLE}name") == name
        ]

    def _read_backgrounds(self, page: Element) -> None:
        """The pictures behind the printed page, its header and its footer."""
        for layout in self._styles_named("page-layout", page.get(f"{STYLE}page-layout-name")):
            for part in filter(None, (each.get(_LINK) for each in layout.iter(f"{STYLE}background-image"))):
                with self._sheet.reading("a picture"):
                    put_picture(self._sheet, self._package.read(part), None, "furniture")

    def _read_print_text(self, page: Element) -> None:
        for region in page:
            for field in region.iter(f"{TEXT}sheet-name", *(TEXT + name for name in _PRINT_FIELDS)):
                field.text = _PRINT_FIELDS.get(local_name(field), self._sheet.name)
            if region.get(f"{STYLE}display") != "false":
                for paragraph in region.iter(*PARAGRAPHS):
                    self._sheet.put_furniture(local_name(region)[:6], plain_text(paragraph))

    def _read_row(self, element: Element) -> None:
        rows = range(self._row, self._row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
        column, row_style = 1, element.get(_DEFAULT_STYLE)
        for cell in element:
            repeats = int(cell.get(f"{TABLE}number-columns-repeated", 1))
            if len(cell) or len(cell.attrib) > 1 or cell.get(f"{TABLE}formula"):
                self._read_cell(cell, rows, range(column, column + repeats), row_style)
            column += repeats
        if _is_hidden(element) and rows.start in self._sheet.rows:
            self._sheet.hidden_rows.update(rows)
        self._row = rows.stop
        self._sheet.pack_if_long()

    def _read_cell(self, cell: Element, rows: range, columns: range, row_style: str | None) -> None:
        sheet, first = self._sheet, (rows.start, columns.start)
        text, formula = cell_text(cell), cell.get(f"{TABLE}formula", "")
        if self._prompts and (prompt := self._prompts.pop(cell.get(f"{TABLE}content-validation-name"), "")):
            sheet.blocks.append(Block(prompt, layer="note", place=address(*first)))
        if text or stored_text(cell):
            self._repeated += len(rows) * len(columns) - 1
            if self._repeated > _MAX_REPEATED_CELLS:
                raise ReadError(f"more than {_MAX_REPEATED_CELLS:,} cells are repeats", "limit_exceeded", final=True)
            own_style = cell.get(f"{TABLE}style-name") or row_style
            for column in columns:
                of_column = self._column_styles[column] if column < len(self._column_styles) else None
                self._put_value(cell, text, rows, column, own_style or of_column)
        elif formula and cell.find(f"{TEXT}p") is None:
            sheet.put(*first, "=" + formula.partition("=")[2])
            sheet.without_result.append(first)
        if "HYPERLINK" in formula:
            sheet.put_link(first, link_of(excel_formula(formula)))
        height, width = cell.get(f"{TABLE}number-rows-spanned"), cell.get(f"{TABLE}number-columns-spanned")
        if height or width:
            sheet.merged.append((*first, first[0] + int(height or 1) - 1, first[1] + int(width or 1) - 1))
        for child in cell:
            if child.tag in PARAGRAPHS:
                if len(child):
                    self._read_links(child, first)
            elif child.tag == f"{OFFICE}annotation":
                note = "\n".join(map(plain_text, child.iter(*PARAGRAPHS)))
                sheet.comment(first, note, *credit(child))
            elif str(child.tag).startswith(DRAW):
                self._read_drawing(child, first)

    def _put_value(self, cell: Element, text: str, rows: range, column: int, style_name: str | None) -> None:
        sheet, style = self._sheet, self.styles[style_name]
        if style_name in self.styles.conditional:
            self._conditional_areas[style_name].append((rows.start, column, rows.stop - 1, column))
        if self._keeps_values:
            self._stored += [(row, column, *value_and_style(cell, text, style, self.styles)) for row in rows]
            return
        shown = shown_cell(cell, text, style, self.styles)
        for row in rows:
            if shown.text:
                sheet.rows.setdefault(row, {})[column] = shown.text
            if shown.exact:
                sheet.put_exact(row, column, shown.exact)
            if shown.set_aside:
                sheet.set_aside[row, column] = shown.set_aside

    def _read_links(self, holder: Element, cell: RowColumn | None) -> None:
        for link in holder.iter(f"{TEXT}a", f"{DRAW}a"):
            self._sheet.put_link(cell, link.get(_LINK, ""))

    def _read_drawing(self, drawing: Element, cell: RowColumn | None) -> None:
        sheet, place = self._sheet, address(*cell) if cell else None
        for shape in dict.fromkeys(map(parent_of, drawing.iter(*PARAGRAPHS))):
            sheet.put_text_box(cell, show_runs(self.styles.runs(shape, PLAIN)))
        self._read_links(drawing, cell)
        if descriptions := alt_text(*(each.text for each in drawing.iter(f"{_SVG}title", f"{_SVG}desc"))):
            put_asides(sheet, descriptions, AsideMarks(), cell)
        for control in drawing.iter(f"{DRAW}control"):
            sheet.put_control(cell, self._controls.get(control.get(f"{DRAW}control"), ""), None)
        for frame in drawing.iter(f"{DRAW}frame"):
            # Its later children are only previews of the first.
            shown = next(frame.iterchildren(f"{DRAW}image", f"{DRAW}object", f"{DRAW}object-ole"), None)
            part = "" if shown is None else shown.get(_LINK, "").removeprefix("./").rstrip("/")
            with sheet.reading("a picture or chart"):
                if shown is not None and shown.tag == f"{DRAW}image":
                    put_picture(sheet, self._package.read(part), cell)
                elif f"{part}/content.xml" in self._package:
                    titles = self._package.xml(f"{part}/content.xml").iterfind(".//{*}chart//{*}p")
                    typed = (each for each in titles if next(each.iterancestors(f"{TABLE}table"), None) is None)
                    sheet.blocks += [Block(text, place=place) for text in map(plain_text, typed) if text]


def _defined_names(names: Element) -> Iterator[DefinedName]:
    sheet = parent_of(names).get(f"{TABLE}name")
    for each in map(attributes, names):
        formula = each.get("expression") or f"[{each.get('cell-range-address', '#REF!')}]"
        yield DefinedName(each.get("name", ""), excel_formula(formula), sheet)


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
