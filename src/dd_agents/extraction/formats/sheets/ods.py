"""OpenDocument spreadsheets, which store each cell's text as it is displayed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from lxml import etree

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.opendocument.styles import credit, form_controls, is_struck
from dd_agents.extraction.formats.sheets.drawings import put_picture
from dd_agents.extraction.formats.sheets.sheet import RowColumn, Sheet, TextPieces, address, to_reading
from dd_agents.extraction.formats.sheets.xlsx_caches import deleted_sheets
from dd_agents.extraction.number_format.digits import general
from dd_agents.extraction.packages.zip_package import Element, Package, attributes, local_name
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block

METHOD = "ods"

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_OFFICE, _TABLE, _TEXT, _STYLE, _DRAW = (_ODF % name for name in ("office", "table", "text", "style", "drawing"))
_LINK = "{http://www.w3.org/1999/xlink}href"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_PRINT_FIELDS = {"page-number": "[page]", "page-count": "[pages]", "date": "[date]", "time": "[time]"}
_VALUES = tuple(_OFFICE + name for name in ("value", "date-value", "time-value", "boolean-value", "string-value"))
# A few bytes can repeat a filled cell billions of times.
_MAX_REPEATED_CELLS = 5_000_000


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        with package.open("content.xml") as stream:
            try:
                reading = to_reading(_ContentReader(package).sheets(stream), METHOD)
            except (etree.XMLSyntaxError, ValueError) as error:
                raise ReadError("the workbook's XML is damaged") from error
        reading.metadata = package.metadata()
    return reading


class _ContentReader:
    """One pass over content.xml, which lets go of each row once it is read."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._table_styles: dict[str, Element] = {}
        self._struck_styles: set[str | None] = set()
        self._prompts: dict[str | None, str] = {}
        self._controls: dict[str | None, str] = {}
        self._changes: dict[int, list[Block]] = defaultdict(list)  # by the index of their sheet
        self._count = self._repeated = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = Sheet()
        self._row = self._column = 1

    def sheets(self, stream: IO[bytes]) -> Iterator[Sheet]:
        names = ("table", "table-column", "table-row", "shapes", "content-validation", "tracked-changes")
        tags = [f"{_STYLE}style", f"{_OFFICE}forms", *(_TABLE + name for name in names)]
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False, huge_tree=True):
            name = local_name(element)
            if name == "style":
                if element.get(f"{_STYLE}family") == "table":
                    self._table_styles[element.get(f"{_STYLE}name", "")] = element
                elif any(is_struck(attributes(properties)) for properties in element):
                    self._struck_styles.add(element.get(f"{_STYLE}name"))
                continue
            if name == "table-row":
                self._read_row(element)
            elif name == "table-column":
                repeats = int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if _is_hidden(element):
                    self._sheet.hide_columns(self._column, self._column + repeats - 1)
                self._column += repeats
            elif name == "shapes":
                self._read_drawing(element, None)
            elif name == "forms":
                self._controls = form_controls(element)
            elif name == "content-validation":
                for message in element.iterchildren(f"{_TABLE}help-message"):
                    lines = [message.get(f"{_TABLE}title", ""), *map(_text, message)]
                    self._prompts[element.get(f"{_TABLE}name")] = "\n".join(lines).strip()
            elif name == "tracked-changes":
                self._read_changes(element)
            else:
                yield self._finish_sheet(element)
                self._start_sheet()
            element.clear()
        if self._changes:
            yield deleted_sheets(self._changes.values())

    def _read_changes(self, changes: Element) -> None:
        """Former values. Those of a deleted row or column have no address, and go with the first sheet."""
        for change in changes:
            info = change.find(f"{_OFFICE}change-info")
            author, date = credit(change if info is None else info)
            for cell in change.iter(f"{_TABLE}change-track-table-cell"):
                where = {
                    name: int(text)
                    for each in change.findall("{*}cell-address")
                    for name, text in attributes(each).items()
                }
                place = address(where["row"] + 1, where["column"] + 1) if {"row", "column"} <= set(where) else None
                if text := _cell_text(cell) or _stored(cell):
                    block = Block(text, layer="deleted", place=place, author=author, date=date)
                    self._changes[max(where.get("table", 0), 0)].append(block)

    def _finish_sheet(self, table: Element) -> Sheet:
        sheet = self._sheet
        sheet.blocks += self._changes.pop(self._count, [])
        self._count += 1
        sheet.name = table.get(f"{_TABLE}name")
        if (style := self._table_styles.get(table.get(f"{_TABLE}style-name", ""))) is not None:
            sheet.hidden = any(entry.get(f"{_TABLE}display") == "false" for entry in style)
            with sheet.reading("the print header"):
                self._read_print_text(style.get(f"{_STYLE}master-page-name"))
        return sheet

    def _read_print_text(self, page_style: str | None) -> None:
        pages = self._package.xml("styles.xml").iter(f"{_STYLE}master-page") if "styles.xml" in self._package else ()
        for region in (region for page in pages if page.get(f"{_STYLE}name") == page_style for region in page):
            for field in region.iter(f"{_TEXT}sheet-name", *(_TEXT + name for name in _PRINT_FIELDS)):
                field.text = _PRINT_FIELDS.get(local_name(field), self._sheet.name)
            if region.get(f"{_STYLE}display") != "false":
                for paragraph in region.iter(*_PARAGRAPHS):
                    self._sheet.put_furniture(local_name(region)[:6], _text(paragraph))

    def _read_row(self, element: Element) -> None:
        rows = range(self._row, self._row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
        column = 1
        for cell in element:
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if len(cell) or len(cell.attrib) > 1 or cell.get(f"{_TABLE}formula"):
                self._read_cell(cell, rows, range(column, column + repeats))
            column += repeats
        if _is_hidden(element) and rows.start in self._sheet.rows:
            self._sheet.hidden_rows.update(rows)
        self._row = rows.stop

    def _read_cell(self, cell: Element, rows: range, columns: range) -> None:
        sheet, first = self._sheet, (rows.start, columns.start)
        text, exact, stored = _cell_text(cell), None, _stored(cell)
        if text and self._struck_styles and any(struck for _, struck in self._runs(cell, False)):
            sheet.put_runs(first, self._runs(cell, False))
            text = sheet.rows[rows.start][columns.start]
        if self._prompts and (prompt := self._prompts.pop(cell.get(f"{_TABLE}content-validation-name"), "")):
            sheet.blocks.append(Block(prompt, layer="note", place=address(*first)))
        if text:
            exact = _exact_value(cell, text)
        elif stored and cell.find(f"{_TEXT}p") is None:  # written by a program that does not format
            text = stored
        elif stored not in ("", "0"):
            sheet.blanked[first] = stored
        elif (formula := cell.get(f"{_TABLE}formula")) and cell.find(f"{_TEXT}p") is None:
            text = "=" + formula.partition("=")[2]
            sheet.without_result.append(first)
        if text:
            self._repeated += len(rows) * len(columns) - 1
            if self._repeated > _MAX_REPEATED_CELLS:
                raise ReadError(f"more than {_MAX_REPEATED_CELLS:,} cells are repeats", "limit_exceeded", final=True)
            for row in rows:
                sheet.rows.setdefault(row, {}).update(dict.fromkeys(columns, text))
                if exact:
                    sheet.exact_values.update((address(row, column), exact) for column in columns)
        height, width = cell.get(f"{_TABLE}number-rows-spanned"), cell.get(f"{_TABLE}number-columns-spanned")
        if height or width:
            sheet.merged.append((*first, first[0] + int(height or 1) - 1, first[1] + int(width or 1) - 1))
        for child in cell:
            if child.tag == f"{_OFFICE}annotation":
                note = "\n".join(map(_text, child.iter(*_PARAGRAPHS)))
                sheet.comment(first, note, *credit(child))
            elif str(child.tag).startswith(_DRAW):
                self._read_drawing(child, first)

    def _runs(self, element: Element, struck: bool) -> TextPieces:
        struck = struck or attributes(element).get("style-name") in self._struck_styles
        runs = [(_SPACES.get(element.tag) or element.text or "", struck)]
        for child in element:
            if child.tag in _PARAGRAPHS or not element.tag.startswith(_TABLE):
                runs += [*self._runs(child, struck), ("\n" if child.tag in _PARAGRAPHS else child.tail or "", struck)]
        return runs

    def _read_drawing(self, drawing: Element, cell: RowColumn | None) -> None:
        sheet, place = self._sheet, address(*cell) if cell else None
        lines = [_text(paragraph).strip() for paragraph in drawing.iter(*_PARAGRAPHS)]
        sheet.blocks += [Block(line, place=place) for line in lines if line]
        for control in drawing.iter(f"{_DRAW}control"):
            sheet.put_control(cell, self._controls.get(control.get(f"{_DRAW}control"), ""), None)
        for frame in drawing.iter(f"{_DRAW}frame"):
            # Its later children are only previews of the first.
            shown = next(frame.iterchildren(f"{_DRAW}image", f"{_DRAW}object", f"{_DRAW}object-ole"), None)
            part = "" if shown is None else shown.get(_LINK, "").removeprefix("./").rstrip("/")
            with sheet.reading("a picture or chart"):
                if shown is not None and shown.tag == f"{_DRAW}image":
                    put_picture(sheet, self._package.read(part), cell)
                elif f"{part}/content.xml" in self._package:
                    titles = self._package.xml(f"{part}/content.xml").iterfind(".//{*}chart//{*}p")
                    typed = (each for each in titles if next(each.iterancestors(f"{_TABLE}table"), None) is None)
                    sheet.blocks += [Block(text, place=place) for text in map(_text, typed) if text]


def _cell_text(cell: Element) -> str:
    return "\n".join(map(_text, cell.iterchildren(*_PARAGRAPHS))).strip()


def _stored(cell: Element) -> str:
    return next(filter(None, map(cell.get, _VALUES)), "").strip()


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


def _text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    parts = ((_SPACES.get(child.tag) or _text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(parts)


def _exact_value(cell: Element, text: str) -> str | None:
    """The stored value, if it has digits that the text does not show."""
    shown = re.sub(r"\D", "", text)
    if shown and (value := cell.get(f"{_OFFICE}value")):
        exact = general(float(value))
        return None if re.sub(r"E.*|\D", "", exact).strip("0") in shown else exact
    value = cell.get(f"{_OFFICE}date-value", "").removesuffix("T00:00:00")
    is_whole = len(re.findall(r"\d+|[^\W\d]{3,}", text)) >= 3 and ("T" not in value or ":" in text)
    return None if is_whole else value or None
