"""Data that an xlsx file keeps outside its sheets: behind pivot tables, from linked workbooks, and former values."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.book import Book
from dd_agents.extraction.formats.sheets.display import BOOLEANS, plain_value
from dd_agents.extraction.formats.sheets.sheet import Sheet, parse_area
from dd_agents.extraction.formats.sheets.xlsx_cells import XmlPieces, is_on, resolve_controls, rich_text
from dd_agents.extraction.number_format.digits import general
from dd_agents.extraction.packages.zip_package import Element, Package, R, integer, local_name
from dd_agents.model import Block, Gap, make_gap

PIVOT_DATA, CHANGES = "the data behind a pivot table", "the workbook's tracked changes"

_PIVOT_VALUE = re.compile(r'[<:]([ns]) v="([^"]*)"')


def unread(what: str) -> Gap:
    return make_gap("unread_content", f"{what} could not be read")


def data_model_gaps(package: Package) -> list[Gap]:
    """A gap if the workbook has a Power Pivot model, which keeps whole tables in a database of its own."""
    return [unread("the tables of the workbook's data model")] if "xl/model/item.data" in package else []


def linked_sheet(book: str, name: str) -> Sheet:
    file = re.split(r"[/\\\x00-\x08]", unquote(book))[-1]
    return Sheet(f"Linked data: [{file}]{name}", hidden=True)


def deleted_sheets(changes: Iterable[list[Block]]) -> Sheet:
    return Sheet("Changes to deleted sheets", hidden=True, blocks=[block for each in changes for block in each])


def linked_file(package: Package, part: str) -> str:
    return next((link.target for link in package.relationships(part).values()), "")


def cached_sheets(package: Package, workbook: Element, filled_rows: Mapping[str, int], book: Book) -> Iterator[Sheet]:
    """A hidden sheet for each table that the real sheets, whose names and sizes are given, do not have."""
    main = package.main_part()
    for number, part in enumerate(sorted(package.related(main, "pivotCacheDefinition")), 1):
        sheet = Sheet(f"Pivot table data {number}", hidden=True)
        with sheet.reading(PIVOT_DATA):
            cache = package.xml(part)
            # What was deleted or overwritten in the source since the last refresh is still in the cache.
            source_rows = _source_rows(package, workbook, cache, filled_rows)
            is_as_long = source_rows > integer(cache.get("recordCount"), 0)
            longest_first = sorted(filled_rows, key=filled_rows.__getitem__, reverse=True)
            is_current = source_rows > 0 and _are_in_sheets(_pivot_values(package, part, cache), book, longest_first)
            if is_as_long and is_current:
                continue
            _read_pivot(sheet, package, part, cache)
            if is_current and source_rows >= max(len(sheet.rows), 1):  # the other records were empty
                continue
        if sheet.rows or sheet.blocks or sheet.faults:
            yield sheet
    for part in sorted(package.related(main, "externalLink")):
        damaged = Sheet("Linked data", hidden=True)
        with damaged.reading("the values of a linked workbook"):
            yield from _linked_sheets(package.xml(part), linked_file(package, part))
        if damaged.faults:
            yield damaged


def _source_rows(package: Package, workbook: Element, cache: Element, filled_rows: Mapping[str, int]) -> int:
    source = cache.find("{*}cacheSource/{*}worksheetSource")
    if source is None or source.get(f"{R}id"):
        return 0
    sheet = source.get("sheet", "")
    if name := source.get("name", "").casefold():
        tables = (package.xml(part) for part in package.names if re.fullmatch(r"xl/tables/[^/]+", part))
        for table in tables:
            if table.get("displayName", "").casefold() == name and (area := parse_area(table.get("ref", ""))):
                return area[2] - area[0] + 1
        defined = {each.get("name", "").casefold(): each.text or "" for each in workbook.iter("{*}definedName")}
        found = re.search(r"('(?:[^']|'')+'|[^\s(,=]+)!(?!#REF)", defined.get(name, ""))
        sheet = found[1].strip("'").replace("''", "'") if found else ""
    return filled_rows.get(sheet, 0)


def _pivot_values(package: Package, part: str, cache: Element) -> set[str]:
    """The texts and numbers in a pivot table's records."""
    found = {(local_name(item), item.get("v", "")) for item in cache.iterfind("{*}cacheFields/*/{*}sharedItems/*")}
    if records := package.target(part, cache.get(f"{R}id")):
        with package.open(records) as stream:
            for piece in XmlPieces(stream, "pivotCacheRecords", "r"):
                found.update((kind, html.unescape(value)) for kind, value in set(_PIVOT_VALUE.findall(piece)))
    return {_shown(kind, value).strip().casefold() for kind, value in found if kind in ("n", "s")} - {""}


def _are_in_sheets(values: set[str], book: Book, sheets: Iterable[str]) -> bool:
    for name in sheets:
        if values:
            stored = (plain_value(value) for _, _, value, _ in book.stream(name))
            values = values - {
                general(each) if isinstance(each, float) else str(each).strip().casefold() for each in stored
            }
    return not values


def _read_pivot(sheet: Sheet, package: Package, part: str, cache: Element) -> None:
    fields = [each for each in cache.iterfind("{*}cacheFields/*") if is_on(each.get("databaseField", "1"))]
    names = [resolve_controls(field.get("name", "")) for field in fields]
    items = [[_item(item) for item in field.iterfind("{*}sharedItems/*")] for field in fields]
    if not cache.get(f"{R}id"):  # saved without its records, it still lists what can be filtered by
        lists = ((name, "; ".join(filter(None, values))) for name, values in zip(names, items, strict=True))
        sheet.blocks += [Block(f"{name}: {values}") for name, values in lists if values]
        return
    for column, name in enumerate(names, 1):
        sheet.put(1, column, name)
    with package.open(package.target(part, cache.get(f"{R}id")) or "") as stream:
        pieces = XmlPieces(stream, "pivotCacheRecords", "r")
        for row, record in enumerate((record for piece in pieces for record in pieces.parse(piece)), 2):
            for index, item in enumerate(record):
                is_shared = local_name(item) == "x"
                sheet.put(row, index + 1, items[index][int(item.get("v", 0))] if is_shared else _item(item))


def _item(item: Element) -> str:
    return _shown(local_name(item), item.get("v", ""))


def _shown(kind: str, value: str) -> str:
    """A cached value as text. It is saved without a number format."""
    if value and kind == "n":
        return general(float(value))
    if value and kind == "b":
        return BOOLEANS[is_on(value)]
    return value.removesuffix("T00:00:00") if kind == "d" else resolve_controls(value)


def _linked_sheets(root: Element, book: str) -> Iterator[Sheet]:
    names = {str(index): each.get("val", "") for index, each in enumerate(root.iter("{*}sheetName"))}
    for data in root.iter("{*}sheetData"):
        sheet = linked_sheet(book, names.get(data.get("sheetId", ""), ""))
        for cell in data.iter("{*}cell"):
            if cell.get("t") != "e" and (area := parse_area(cell.get("r", ""))):
                sheet.put(*area[:2], _cell_text(cell))
        if sheet.rows:
            yield sheet


def _cell_text(cell: Element) -> str:
    text = "".join(map(rich_text, cell.iterfind("{*}is"))) or cell.findtext("{*}v") or ""
    formula = cell.findtext("{*}f")
    return f"={formula}" if formula and not text else _shown(cell.get("t", "n"), text).strip()


def former_values(package: Package) -> tuple[dict[str, list[Block]], list[Gap]]:
    """What the tracked changes of a shared workbook replaced or removed, by the id of its sheet."""
    found: dict[str, list[Block]] = defaultdict(list)
    try:
        for part in package.related(package.main_part(), "revisionHeaders"):
            for header in package.xml(part):
                for change in package.xml(package.target(part, header.get(f"{R}id")) or "").iter("{*}rcc"):
                    if block := _former_value(change, header):
                        found[change.get("sId", "")].append(block)
    except (ReadError, ValueError):
        return found, [unread(CHANGES)]
    return found, []


def _former_value(change: Element, header: Element) -> Block | None:
    old, new = change.find("{*}oc"), change.find("{*}nc")
    if local_name(next(change.iterancestors())) != "revisions":
        old, new = new, None  # within a deleted row or a move, it is the change that would undo the loss
    if old is None or not (text := _cell_text(old)):
        return None
    anchor = None if new is None else _cell_text(new) or None
    author, date = header.get("userName"), header.get("dateTime")
    return Block(text, layer="deleted", place=old.get("r"), author=author, date=date, anchor=anchor)
