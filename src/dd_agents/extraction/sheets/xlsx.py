"""Excel's XML workbooks: xlsx, xlsm and their templates."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.office.package import Element, Package, local_name
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.sheets.attached import read_attached
from dd_agents.extraction.sheets.scan import (
    CellScanner,
    RawCell,
    is_on,
    resolve_controls,
    rich_text,
    shared_strings,
    unescape,
)
from dd_agents.extraction.sheets.sheet import Cell, Sheet, column_number, parse_area, to_reading
from dd_agents.extraction.sheets.style import BOOLEANS, UNKNOWN_FORMULA, Style, Styles, put_print_text, put_value
from dd_agents.model import Block

METHOD = "xlsx"

_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")
_STRING, _NUMBER, _OTHER = range(3)


class _Workbook(NamedTuple):
    strings: list[str]
    styles: Styles
    epoch: datetime
    recalculates: bool  # its writer asks Excel to calculate everything on opening it


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        reading = to_reading(_sheets(package), METHOD)
        reading.metadata = package.metadata()
    return reading


def _sheets(package: Package) -> Iterator[Sheet]:
    main = package.main_part()
    root = package.xml(main)
    workbook = _workbook(package, main, root)
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(resolve_controls(entry.get("name", "")), entry.get("state", "visible").lower() != "visible")
        reference = next((str(value) for name, value in entry.items() if str(name).endswith("}id")), None)
        if part := package.target(main, reference):
            with sheet.reading("some cells", "damaged_page"), package.open(part) as stream:
                _read_cells(sheet, CellScanner(stream), workbook)
            read_attached(sheet, package, part, _notes)
        elif reference:  # without one it is a module of macros
            sheet.cannot_read("the cells", "damaged_page")
        yield sheet


def _workbook(package: Package, main: str, root: Element) -> _Workbook:
    def parts(kind: str) -> list[str]:
        return package.related(main, kind) or [name for name in [f"xl/{kind}.xml"] if name in package]

    strings: list[str] = []
    for part in parts("sharedStrings"):
        with package.open(part) as stream:
            strings = shared_strings(stream)
    date1904 = any(is_on(each.get("date1904")) for each in root.iterfind("{*}workbookPr"))
    styles = Styles((), {}, date1904)
    for part in parts("styles"):
        styles = _styles(package.xml(part), date1904)
    recalculates = any(is_on(each.get("fullCalcOnLoad")) for each in root.iterfind("{*}calcPr"))
    return _Workbook(strings, styles, datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30), recalculates)


def _styles(root: Element, date1904: bool) -> Styles:
    codes = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    struck = {
        index
        for index, font in enumerate(root.iterfind("{*}fonts/*"))
        if any(is_on(strike.get("val", "1")) for strike in font.iterfind("{*}strike"))
    }
    cells = (each for entry in root.iterfind("{*}cellXfs/*") for each in [next(entry.iter("{*}xf"), entry)])
    return Styles(
        ((int(xf.get("numFmtId") or 0), int(xf.get("fontId") or 0) in struck) for xf in cells), codes, date1904
    )


def _read_cells(sheet: Sheet, scanner: CellScanner, workbook: _Workbook) -> None:
    sheet.hidden_rows = scanner.hidden_rows
    filler = _Filler(sheet, workbook)
    for cells in scanner:
        filler.fill(cells)
    filler.finish()
    outline = scanner.pieces.outline()
    for column in outline.iterfind("{*}cols/{*}col"):
        if is_on(column.get("hidden")) or float(column.get("width") or 1) == 0:
            sheet.hide_columns(int(column.get("min", 1)), int(column.get("max", 0)))
    sheet.merged += filter(None, (parse_area(each.get("ref", "")) for each in outline.iterfind("{*}mergeCells/*")))
    for rule in outline.iterfind("{*}dataValidations/*[@prompt]"):
        # The note that pops up when the cell is selected.
        if text := resolve_controls(f"{rule.get('promptTitle', '')}\n{rule.get('prompt')}").strip():
            sheet.blocks.append(Block(text, layer="note", place=rule.get("sqref", "").partition(" ")[0] or None))
    for entry in outline.iterfind("{*}headerFooter/*"):
        put_print_text(sheet, local_name(entry)[-6:].lower(), resolve_controls(entry.text or ""))


class _Filler:
    """Puts scanned cells into a sheet."""

    def __init__(self, sheet: Sheet, workbook: _Workbook) -> None:
        self._sheet = sheet
        self._workbook = workbook
        self._kinds: dict[str, tuple[int, Style, dict[str, str]]] = {}
        # Programs that cannot calculate save 0 for every formula. These are the formulas so far, while that holds.
        self._zeros: dict[Cell, str] | None = {} if workbook.recalculates else None

    def fill(self, cells: list[RawCell]) -> None:
        """This loop is most of the time that a large sheet takes, so plain strings and numbers are done in place."""
        rows, exact_values = self._sheet.rows, self._sheet.exact_values
        strings, kinds = self._workbook.strings, self._kinds
        current = ""
        for cell in cells:
            letters, digits, attributes, has_formula, _, _, value = cell
            if digits != current:
                current, row = digits, rows.setdefault(int(digits), {})
            kind, style, _ = kinds.get(attributes) or self._kind(attributes)
            if kind != _OTHER and value and not (has_formula and self._zeros is not None):
                try:
                    text, exact = (strings[int(value)], None) if kind == _STRING else style.format.number(float(value))
                except (ValueError, IndexError):
                    text = ""
                if text:
                    row[column_number(letters)] = text
                    if exact:
                        exact_values[letters + digits] = exact
                    continue
            self._put(cell)

    def finish(self) -> None:
        for place, formula in (self._zeros or {}).items():
            self._put_formula(place, formula)

    def _kind(self, attributes: str) -> tuple[int, Style, dict[str, str]]:
        values = dict(_ATTRIBUTE.findall(attributes))
        style = self._workbook.styles[int(values.get("s") or 0)]
        kind = {"n": _NUMBER, "s": _OTHER if style.format.text else _STRING}.get(values.get("t", "n"), _OTHER)
        self._kinds[attributes] = (_OTHER if style.struck else kind), style, values
        return self._kinds[attributes]

    def _put(self, cell: RawCell) -> None:
        letters, digits, attributes, has_formula, formula, has_value, raw = cell
        _, style, values = self._kinds[attributes]
        kind, place, text = values.get("t", "n"), (int(digits), column_number(letters)), unescape(raw)
        if has_formula and not text and not (has_value and kind in ("str", "inlineStr")):
            self._put_formula(place, formula)
            return
        if has_formula and self._zeros is not None:
            if text == "0" and kind == "n":
                self._zeros[place] = formula
            else:
                self._zeros = None
        if not text:
            return
        if kind == "e":
            self._sheet.put(*place, text)
            if "vm" in values and text == "#VALUE!":
                self._sheet.cannot_read("a picture or linked record inside a cell")
        elif kind == "b":
            self._sheet.put(*place, BOOLEANS[text.lower() in ("1", "true")])
        else:
            put_value(self._sheet, *place, self._value(kind, text), style)

    def _value(self, kind: str, text: str) -> float | str:
        if kind == "s":
            if text.isdecimal() and int(text) < len(self._workbook.strings):
                return self._workbook.strings[int(text)]
            self._sheet.cannot_read("the text of some cells", "damaged_page")
            return ""
        try:
            if kind == "d":
                return (datetime.fromisoformat(text).replace(tzinfo=None) - self._workbook.epoch) / timedelta(days=1)
            return float(text) if kind == "n" else text
        except ValueError:
            return text

    def _put_formula(self, place: Cell, formula: str) -> None:
        self._sheet.without_result.append(place)
        self._sheet.put(*place, f"={unescape(formula).removeprefix('=')}" if formula else UNKNOWN_FORMULA)


def _notes(package: Package, part: str) -> Iterator[tuple[Cell, str, str | None]]:
    root = package.xml(part)
    authors = {str(index): author.text for index, author in enumerate(root.iterfind("{*}authors/*"))}
    for comment in root.iterfind("{*}commentList/{*}comment"):
        area = parse_area(comment.get("ref", ""))
        if not area:
            raise ReadError("a comment has no cell")
        text = "".join(map(rich_text, comment.iterfind("{*}text")))
        yield area[:2], resolve_controls(text), authors.get(comment.get("authorId", ""))
