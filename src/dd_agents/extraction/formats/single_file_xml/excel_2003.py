"""Excel 2003 XML, which many accounting systems export under the name .xls, as an .xlsx."""

import contextlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from html import escape
from math import isfinite

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.sheet import column_letters
from dd_agents.extraction.packages.zip_package import Element
from dd_agents.extraction.packages.zip_writer import RELATIONSHIPS, OfficePackage

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_XMLNS = f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}"'
_MAIN = "xl/workbook.xml"
_FIRST_CUSTOM_FORMAT = 164
_MAX_ROWS = 2**20
_DAY_ZERO = datetime(1899, 12, 30)
_STATES = {"SheetHidden": "hidden", "SheetVeryHidden": "veryHidden"}
# Excel shows these by the reader's regional settings. Dates are given in the one order that cannot be misread.
_NAMED_FORMATS = {
    "General Number": "General",
    "General Date": "yyyy-mm-dd hh:mm",
    "Long Date": "dddd, d mmmm yyyy",
    "Medium Date": "d-mmm-yy",
    "Short Date": "yyyy-mm-dd",
    "Long Time": "h:mm:ss",
    "Medium Time": "h:mm AM/PM",
    "Short Time": "h:mm",
    "Currency": "#,##0.00",
    "Euro Currency": "[$€] #,##0.00",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}


def to_xlsx(root: Element) -> bytes:
    package = OfficePackage()
    package.add_properties(root)
    styles = _Styles(root)
    sheets = ""
    for number, sheet in enumerate(root.iterchildren("{*}Worksheet"), 1):
        part = f"xl/worksheets/sheet{number}.xml"
        markup, comments = _sheet(sheet, styles)
        package.add(part, markup, "spreadsheetml.worksheet")
        if comments:
            package.add(f"xl/comments{number}.xml", comments, "spreadsheetml.comments")
            package.link(part, "comments", f"xl/comments{number}.xml")
        state = _STATES.get(sheet.findtext("{*}WorksheetOptions/{*}Visible") or "", "visible")
        name, identifier = escape(_get(sheet, "Name") or f"Sheet{number}"), package.link(_MAIN, "worksheet", part)
        sheets += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="{identifier}"/>'
    package.add("xl/styles.xml", styles.markup(), "spreadsheetml.styles")
    package.link(_MAIN, "styles", "xl/styles.xml")
    package.add(_MAIN, f"<workbook {_XMLNS}><sheets>{sheets}</sheets></workbook>", "spreadsheetml.sheet.main")
    package.link("", "officeDocument", _MAIN)
    return package.to_bytes()


def _get(element: Element, name: str) -> str:
    return element.get(_SS + name) or element.get(name) or ""


class _Styles:
    def __init__(self, root: Element) -> None:
        self._formats: dict[str, str] = {}
        self._indexes = {"General": 0}
        for style in root.iterfind("{*}Styles/{*}Style"):
            own = next((_get(each, "Format") or "General" for each in style.iterchildren("{*}NumberFormat")), "")
            inherited = self._formats.get(_get(style, "Parent"), "General")
            self._formats[_get(style, "ID")] = _NAMED_FORMATS.get(own, own) or inherited

    def index(self, style: str, otherwise: str) -> int:
        code = self._formats.get(style, "General")
        return self._indexes.setdefault(otherwise if code == "General" else code, len(self._indexes))

    def markup(self) -> str:
        numbered = list(enumerate(self._indexes, _FIRST_CUSTOM_FORMAT))
        formats = "".join(f'<numFmt numFmtId="{number}" formatCode="{escape(code)}"/>' for number, code in numbered)
        cells = "".join(f'<xf numFmtId="{number}"/>' for number, _ in numbered)
        return f"<styleSheet {_XMLNS}><numFmts>{formats}</numFmts><cellXfs>{cells}</cellXfs></styleSheet>"


def _numbered(elements: Iterator[Element], span: str) -> Iterator[tuple[int, int, Element]]:
    """Each row, column or cell with its first and last number. It follows the one before unless it has an index."""
    last = 0
    for element in elements:
        first = int(_get(element, "Index") or last + 1)
        last = first + int(_get(element, span) or 0)
        if not 0 < first <= last <= _MAX_ROWS:
            raise ReadError("a row or column lies outside any sheet")
        yield first, last, element


def _hidden(element: Element) -> str:
    return ' hidden="1"' if _get(element, "Hidden") == "1" else ""


def _sheet(sheet: Element, styles: _Styles) -> tuple[str, str]:
    columns = list(_numbered(sheet.iterfind("{*}Table/{*}Column"), "Span"))
    rows, merges, notes = [], [], []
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
            notes += [(address, comment) for comment in cell.iterchildren("{*}Comment")]
        rows.append("</row>")
    widths = "".join(f'<col min="{first}" max="{last}"{_hidden(column)}/>' for first, last, column in columns)
    margins = "".join(
        f"<odd{kind}>{escape(each.get('{urn:schemas-microsoft-com:office:excel}Data', ''))}</odd{kind}>"
        for kind in ("Header", "Footer")
        for each in sheet.iterfind(f"{{*}}WorksheetOptions/{{*}}PageSetup/{{*}}{kind}")
    )
    markup = (
        f"<worksheet {_XMLNS}><cols>{widths}</cols><sheetData>{''.join(rows)}</sheetData>"
        f"<mergeCells>{''.join(merges)}</mergeCells><headerFooter>{margins}</headerFooter></worksheet>"
    )
    return markup, _comments(notes) if notes else ""


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _cell(cell: Element, address: str, style: str, styles: _Styles) -> str:
    data = cell.find("{*}Data")
    kind, text = ("", "") if data is None else (_get(data, "Type"), _text(data))
    if not text:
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
            return f'<c r="{address}" s="{styles.index(style, "General")}"><v>{text.strip()}</v></c>'
    if kind == "Boolean":
        text = {"0": "FALSE", "1": "TRUE"}.get(text, text)
    return f'<c r="{address}" t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is></c>'


def _comments(notes: list[tuple[str, Element]]) -> str:
    authors = "".join(f"<author>{escape(_get(note, 'Author'))}</author>" for _, note in notes)
    comments = "".join(
        f'<comment ref="{address}" authorId="{index}"><text><t>{escape(_text(note).strip())}</t></text></comment>'
        for index, (address, note) in enumerate(notes)
    )
    return f"<comments {_XMLNS}><authors>{authors}</authors><commentList>{comments}</commentList></comments>"
