"""Excel's XML workbooks: xlsx, xlsm and their templates."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.sheets.display import (
    BOOLEANS,
    UNKNOWN_FORMULA,
    CellStyle,
    CellStyles,
    put_print_text,
    put_value,
)
from dd_agents.extraction.formats.sheets.sheet import (
    RowColumn,
    Sheet,
    TextPieces,
    column_number,
    parse_area,
    to_reading,
)
from dd_agents.extraction.formats.sheets.xlsx_caches import (
    cached_sheets,
    data_model_gaps,
    deleted_sheets,
    former_values,
)
from dd_agents.extraction.formats.sheets.xlsx_cells import (
    CellScanner,
    RawCell,
    is_on,
    resolve_controls,
    rich_text,
    shared_strings,
    unescape,
)
from dd_agents.extraction.number_format.digits import Shown, show_general
from dd_agents.extraction.packages.damage import damage_means
from dd_agents.extraction.packages.zip_package import Element, Package, local_name
from dd_agents.extraction.reader import Reading, Request
from dd_agents.model import Block

METHOD = "xlsx"

_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")
_STRING, _INLINE, _GENERAL, _NUMBER, _OTHER = range(5)
_KINDS = {"s": _STRING, "str": _INLINE, "inlineStr": _INLINE, "n": _NUMBER}


class _Workbook(NamedTuple):
    strings: list[str]
    partly_struck: dict[int, TextPieces]  # by the index of the string
    styles: CellStyles
    epoch: datetime
    recalculates: bool  # its writer asks Excel to calculate everything on opening it


def read(request: Request) -> Reading:
    with Package(request.path) as package:
        changes, gaps = former_values(package)
        reading = to_reading(_sheets(package, changes), METHOD)
        reading.gaps += gaps + data_model_gaps(package)
        reading.metadata = package.metadata()
    return reading


def _sheets(package: Package, changes: dict[str, list[Block]]) -> Iterator[Sheet]:
    main = package.main_part()
    root = package.xml(main)
    workbook = _workbook(package, main, root)
    filled_rows: dict[str, int] = {}
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(resolve_controls(entry.get("name", "")), entry.get("state", "visible").lower() != "visible")
        reference = next((str(value) for name, value in entry.items() if str(name).endswith("}id")), None)
        if part := package.target(main, reference):
            with sheet.reading("some cells", "damaged_page"), package.open(part) as stream:
                _read_cells(sheet, CellScanner(stream), workbook)
            if package.relationships(part):
                from dd_agents.extraction.formats.sheets.side_parts import (
                    read_attached,  # it loads all the drawing code
                )

                read_attached(sheet, package, part, _notes)
        elif reference:  # without one it is a module of macros
            sheet.cannot_read("the cells", "damaged_page")
        sheet.blocks += changes.pop(entry.get("sheetId", ""), [])
        filled_rows[entry.get("name", "")] = sum(map(bool, sheet.rows.values()))
        yield sheet
    yield from cached_sheets(package, root, filled_rows)
    if changes:
        yield deleted_sheets(changes.values())


def _workbook(package: Package, main: str, root: Element) -> _Workbook:
    def parts(kind: str) -> list[str]:
        usual = f"xl/{kind}.xml"
        return package.related(main, kind) or ([usual] if usual in package else [])

    strings: list[str] = []
    struck: dict[int, TextPieces] = {}
    for part in parts("sharedStrings"):
        with package.open(part) as stream:
            strings, struck = shared_strings(stream)
    date1904 = any(is_on(each.get("date1904")) for each in root.iterfind("{*}workbookPr"))
    styles = CellStyles((), {}, date1904)
    for part in parts("styles"):
        with damage_means("the workbook's styles are damaged"):
            styles = _styles(package.xml(part), date1904)
    recalculates = any(is_on(each.get("fullCalcOnLoad")) for each in root.iterfind("{*}calcPr"))
    epoch = datetime(1904, 1, 1) if date1904 else datetime(1899, 12, 30)
    return _Workbook(strings, struck, styles, epoch, recalculates)


def _styles(root: Element, date1904: bool) -> CellStyles:
    codes = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    struck = {
        index
        for index, font in enumerate(root.iterfind("{*}fonts/*"))
        if any(is_on(strike.get("val", "1")) for strike in font.iterfind("{*}strike"))
    }
    cells = (next(entry.iter("{*}xf"), entry) for entry in root.iterfind("{*}cellXfs/*"))
    return CellStyles(
        ((int(xf.get("numFmtId") or 0), int(xf.get("fontId") or 0) in struck) for xf in cells), codes, date1904
    )


def _read_cells(sheet: Sheet, scanner: CellScanner, workbook: _Workbook) -> None:
    sheet.hidden_rows = scanner.hidden_rows
    filler = _Filler(sheet, workbook)
    for cells in scanner:
        filler.fill(cells)
    filler.finish()
    for cell, runs in scanner.partly_struck.items():
        sheet.put_runs(cell, runs)
    outline = scanner.pieces.outline()
    if not local_name(outline).endswith("sheet"):
        raise ReadError("the part is not a sheet")
    for column in outline.iterfind("{*}cols/{*}col"):
        if is_on(column.get("hidden")) or float(column.get("width") or 1) == 0:
            sheet.hide_columns(int(column.get("min", 1)), int(column.get("max", 0)))
    sheet.merged += filter(None, (parse_area(each.get("ref", "")) for each in outline.iterfind("{*}mergeCells/*")))
    for rule in outline.iterfind("{*}dataValidations/*[@prompt]"):
        text = f"{rule.get('promptTitle', '')}\n{rule.get('prompt')}"
        sheet.put_prompt(rule.get("sqref", ""), resolve_controls(text))
    for entry in outline.iterfind("{*}headerFooter/*"):
        put_print_text(sheet, local_name(entry)[-6:].lower(), resolve_controls(entry.text or ""))


class _Filler:
    """Puts scanned cells into a sheet."""

    def __init__(self, sheet: Sheet, workbook: _Workbook) -> None:
        self._sheet = sheet
        self._workbook = workbook
        self._columns: dict[str, int] = {}
        # By a cell's attributes: what `fill` needs, and what `_put` needs.
        self._kinds: dict[str, tuple[int, Callable[[float], Shown]]] = {}
        self._descriptions: dict[str, tuple[CellStyle, dict[str, str]]] = {}
        # Programs that cannot calculate save 0 for every formula. These are the formulas so far, while that holds.
        self._zeros: dict[RowColumn, str] | None = {} if workbook.recalculates else None

    def fill(self, cells: list[RawCell]) -> None:
        """Put a batch of cells into the sheet.

        This loop is most of the time that a large sheet takes, so strings and numbers are done in place.
        """
        rows, exact_values = self._sheet.rows, self._sheet.exact_values
        strings, kinds, columns = self._workbook.strings, self._kinds, self._columns
        current = ""
        for letters, digits, attributes, formula, value in cells:
            if digits != current:
                current, row = digits, rows.setdefault(int(digits), {})
            try:
                kind, show = kinds[attributes]
                if formula and self._zeros is not None:
                    text = ""
                elif kind == _STRING:
                    text = strings[int(value)]
                elif (
                    kind == _GENERAL and len(value) < 16 and value[-1] != "0" and "E" not in value and "e" not in value
                ):
                    text = value  # it is written just as it is displayed
                elif kind == _INLINE:
                    text = unescape(value)
                elif kind == _OTHER:
                    text = ""
                else:
                    text, exact = show(float(value))
                    if exact and text:
                        exact_values[letters + digits] = exact
                if text:
                    row[columns[letters]] = text
                    continue
            except (KeyError, ValueError, IndexError):  # the first cell of its style or column, or an odd one
                pass
            self._put(letters, digits, attributes, formula, value)

    def finish(self) -> None:
        for place, formula in (self._zeros or {}).items():
            self._put_formula(place, formula)

    def _describe(self, attributes: str) -> tuple[CellStyle, dict[str, str]]:
        if attributes not in self._descriptions:
            values = dict(_ATTRIBUTE.findall(attributes))
            style = self._workbook.styles[int(values.get("s") or 0)]
            kind = _KINDS.get(values.get("t", "n"), _OTHER)
            if style.struck or (kind != _NUMBER and style.format.text):
                kind = _OTHER
            elif kind == _NUMBER and style.format.number is show_general:
                kind = _GENERAL
            self._kinds[attributes] = kind, style.format.number
            self._descriptions[attributes] = style, values
        return self._descriptions[attributes]

    def _put(self, letters: str, digits: str, attributes: str, formula: str, raw: str) -> None:
        style, values = self._describe(attributes)
        self._columns[letters] = column_number(letters)
        kind, place, text = values.get("t", "n"), (int(digits), self._columns[letters]), unescape(raw)
        if formula and not text and kind not in ("str", "inlineStr"):
            self._put_formula(place, formula)
            return
        if formula and self._zeros is not None:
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
        elif kind == "s" and text.isdecimal() and (runs := self._workbook.partly_struck.get(int(text))):
            self._sheet.put_runs(place, runs)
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

    def _put_formula(self, place: RowColumn, formula: str) -> None:
        self._sheet.without_result.append(place)
        source = unescape(formula.partition(">")[2].partition("<")[0]).removeprefix("=")
        self._sheet.put(*place, f"={source}" if source else UNKNOWN_FORMULA)


def _notes(package: Package, part: str) -> Iterator[tuple[RowColumn, str, str | None]]:
    root = package.xml(part)
    authors = {str(index): author.text for index, author in enumerate(root.iterfind("{*}authors/*"))}
    for comment in root.iterfind("{*}commentList/{*}comment"):
        area = parse_area(comment.get("ref", ""))
        if not area:
            raise ReadError("a comment has no cell")
        text = "".join(map(rich_text, comment.iterfind("{*}text")))
        yield area[:2], resolve_controls(text), authors.get(comment.get("authorId", ""))
