"""Excel 2003 XML, which many accounting systems export under the name .xls, as an .xlsx."""

import contextlib
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from html import escape
from math import isfinite

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.sheet import MAX_ROWS, column_letters, link_of
from dd_agents.extraction.formats.single_file_xml.excel_2003_styles import XMLNS, Styles, a1_formula
from dd_agents.extraction.packages.zip_package import Element
from dd_agents.extraction.packages.zip_writer import OfficePackage

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_TIP = "{urn:schemas-microsoft-com:office:excel}HRefScreenTip"
_BUILT_IN_NAMES = ("Print_Area", "Print_Titles", "_FilterDatabase")
_MAIN = "xl/workbook.xml"
_DAY_ZERO = datetime(1899, 12, 30)
_STATES = {"SheetHidden": "hidden", "SheetVeryHidden": "veryHidden"}


def to_xlsx(root: Element) -> bytes:
    package = OfficePackage()
    package.add_properties(root)
    styles = Styles(root)
    sheets, names = "", _names(root, "")
    for number, sheet in enumerate(root.iterchildren("{*}Worksheet"), 1):
        part = f"xl/worksheets/sheet{number}.xml"
        markup, comments = _sheet(sheet, styles, partial(package.link, part, "hyperlink", external=True))
        package.add(part, markup, "spreadsheetml.worksheet")
        if comments:
            package.add(f"xl/comments{number}.xml", comments, "spreadsheetml.comments")
            package.link(part, "comments", f"xl/comments{number}.xml")
        state = _STATES.get(sheet.findtext("{*}WorksheetOptions/{*}Visible") or "", "visible")
        name, identifier = escape(_get(sheet, "Name") or f"Sheet{number}"), package.link(_MAIN, "worksheet", part)
        sheets += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="{identifier}"/>'
        names += _names(sheet, f' localSheetId="{number - 1}"')
    package.add("xl/styles.xml", styles.markup(), "spreadsheetml.styles")
    package.link(_MAIN, "styles", "xl/styles.xml")
    workbook = f"<workbook {XMLNS}><sheets>{sheets}</sheets><definedNames>{names}</definedNames></workbook>"
    package.add(_MAIN, workbook, "spreadsheetml.sheet.main")
    package.link("", "officeDocument", _MAIN)
    return package.to_bytes()


def _get(element: Element, name: str) -> str:
    return element.get(_SS + name) or element.get(name) or ""


def _names(holder: Element, scope: str) -> str:
    """Excel's own, such as the print area, have no mark in this format."""
    return "".join(
        f'<definedName name="{escape(name)}"{scope}>{escape(a1_formula(_get(each, "RefersTo"), (1, 1)))}</definedName>'
        for each in holder.iterfind("{*}Names/{*}NamedRange")
        if (name := _get(each, "Name")) not in _BUILT_IN_NAMES
    )


def _numbered(elements: Iterator[Element], span: str) -> Iterator[tuple[int, int, Element]]:
    """Each row, column or cell with its first and last number. It follows the one before unless it has an index."""
    last = 0
    for element in elements:
        first = int(_get(element, "Index") or last + 1)
        last = first + int(_get(element, span) or 0)
        if not 0 < first <= last <= MAX_ROWS:
            raise ReadError("a row or column lies outside any sheet")
        yield first, last, element


def _hidden(element: Element) -> str:
    return ' hidden="1"' if _get(element, "Hidden") == "1" else ""


def _sheet(sheet: Element, styles: Styles, link_to: Callable[[str], str]) -> tuple[str, str]:
    columns = list(_numbered(sheet.iterfind("{*}Table/{*}Column"), "Span"))
    rows, merges, notes, links = [], [], [], []
    for top, _, row in _numbered(sheet.iterfind("{*}Table/{*}Row"), "Span"):
        rows.append(f'<row r="{top}"{_hidden(row)}>')
        for left, right, cell in _numbered(row.iterchildren("{*}Cell"), "MergeAcross"):
            address = f"{column_letters(left)}{top}"
            column_styles = (_get(each, "StyleID") for first, last, each in columns if first <= left <= last)
            rows.append(
                _cell(cell, address, _get(cell, "StyleID") or _get(row, "StyleID") or next(column_styles, ""), styles)
            )
            if (down := int(_get(cell, "MergeDown") or 0)) or right > left:
                merges.append(f'<mergeCell ref="{address}:{column_letters(right)}{top + down}"/>')
            formula = _get(cell, "Formula")
            if target := _get(cell, "HRef") or ("HYPERLINK" in formula and link_of(a1_formula(formula, (top, left)))):
                tip = escape(cell.get(_TIP, ""))
                links.append(f'<hyperlink ref="{address}" r:id="{link_to(target)}" tooltip="{tip}"/>')
            notes += [(address, comment) for comment in cell.iterchildren("{*}Comment")]
        rows.append("</row>")
    widths = "".join(f'<col min="{first}" max="{last}"{_hidden(column)}/>' for first, last, column in columns)
    margins = "".join(
        f"<odd{kind}>{escape(each.get('{urn:schemas-microsoft-com:office:excel}Data', ''))}</odd{kind}>"
        for kind in ("Header", "Footer")
        for each in sheet.iterfind(f"{{*}}WorksheetOptions/{{*}}PageSetup/{{*}}{kind}")
    )
    rules = "".join(map(styles.rules, sheet.iterchildren("{*}ConditionalFormatting")))
    markup = (
        f"<worksheet {XMLNS}><cols>{widths}</cols><sheetData>{''.join(rows)}</sheetData>"
        f"<mergeCells>{''.join(merges)}</mergeCells>{rules}<hyperlinks>{''.join(links)}</hyperlinks>"
        f"<headerFooter>{margins}</headerFooter></worksheet>"
    )
    return markup, _comments(notes) if notes else ""


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _cell(cell: Element, address: str, style: str, styles: Styles) -> str:
    data = cell.find("{*}Data")
    kind, text = ("", "") if data is None else (_get(data, "Type"), _text(data))
    if data is None or not text:
        is_unsaved = _get(cell, "Formula") and kind != "String"
        return f'<c r="{address}"><f>{escape(_get(cell, "Formula")[1:])}</f></c>' if is_unsaved else ""
    with contextlib.suppress(ValueError, TypeError):
        if kind == "DateTime":
            days = (datetime.fromisoformat(text.strip()) - _DAY_ZERO) / timedelta(days=1)
            if days < 61:  # Excel counts a 29 February 1900
                days -= 1
            index = styles.index(style, "yyyy-mm-dd hh:mm:ss" if days % 1 else "yyyy-mm-dd")
            return f'<c r="{address}" s="{index}"><v>{days}</v></c>'
        if kind == "Number" and isfinite(float(text)):
            return f'<c r="{address}" s="{styles.index(style)}"><v>{text.strip()}</v></c>'
    if kind == "Error" or (kind == "Boolean" and text in ("0", "1")):
        return f'<c r="{address}" s="{styles.index(style)}" t="{kind[0].lower()}"><v>{escape(text)}</v></c>'
    return f'<c r="{address}" s="{styles.index(style)}" t="inlineStr"><is>{styles.runs(data, style)}</is></c>'


def _comments(notes: list[tuple[str, Element]]) -> str:
    authors = "".join(f"<author>{escape(_get(note, 'Author'))}</author>" for _, note in notes)
    comments = "".join(
        f'<comment ref="{address}" authorId="{index}"><text><t>{escape(_text(note).strip())}</t></text></comment>'
        for index, (address, note) in enumerate(notes)
    )
    return f"<comments {XMLNS}><authors>{authors}</authors><commentList>{comments}</commentList></comments>"
