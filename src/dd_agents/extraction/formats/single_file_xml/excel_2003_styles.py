"""The formatting of an Excel 2003 XML file as that of an .xlsx: styles, runs and conditional formats."""

import re
from collections.abc import Iterator
from html import escape

from PIL import ImageColor

from dd_agents.extraction.formats.sheets.conditional import top_left
from dd_agents.extraction.formats.sheets.sheet import MAX_COLUMNS, MAX_ROWS, RowColumn, column_letters, parse_area
from dd_agents.extraction.packages.zip_package import Element, attributes, local_name
from dd_agents.extraction.packages.zip_writer import RELATIONSHIPS

XMLNS = f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}"'

_FIRST_CUSTOM_FORMAT = 164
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
_RUN_TAGS = {"S": {"StrikeThrough": "1"}, "Sup": {"VerticalAlign": "Superscript"}}
_OPERATORS = {
    "Between": "between",
    "NotBetween": "notBetween",
    "Equal": "equal",
    "NotEqual": "notEqual",
    "Greater": "greaterThan",
    "Less": "lessThan",
    "GreaterOrEqual": "greaterThanOrEqual",
    "LessOrEqual": "lessThanOrEqual",
}
_COORDINATE = r"(?:\[-?[0-9]{1,7}\]|[0-9]{1,7})?"
_R1C1 = re.compile(rf""""[^"]*"|'[^']*'|(?<![\w.])(?=[RC])(R{_COORDINATE})?(C{_COORDINATE})?(?![\w.(\[!])""")

_Properties = dict[str, str]


class Styles:
    def __init__(self, root: Element) -> None:
        self._parts: dict[str, dict[str, _Properties]] = {}  # by a style's id: its Font, Interior and NumberFormat
        self._indexes: dict[tuple[str, str], int] = {("Default", "General"): 0}
        self._restyles: list[str] = []
        for style in root.iterfind("{*}Styles/{*}Style"):
            own = attributes(style)
            inherited = self._of(own.get("Parent", ""))
            self._parts[own.get("ID", "")] = inherited | {local_name(each): attributes(each) for each in style}

    def index(self, style: str, code: str = "General") -> int:
        """That of a style in the .xlsx. `code` is the number format if the style has none."""
        return self._indexes.setdefault((style, code), len(self._indexes))

    def runs(self, data: Element, style: str) -> str:
        """The content of an inline string."""
        if not len(data):
            return f'<t xml:space="preserve">{escape(data.text or "")}</t>'
        return "".join(
            f'<r><rPr>{_font(font, "rFont")}</rPr><t xml:space="preserve">{escape(text)}</t></r>'
            for text, font in _runs(data, self._of(style).get("Font", {}) | {"StrikeThrough": "0"})
        )

    def rules(self, group: Element) -> str:
        """A `ConditionalFormatting` element's."""
        cells = a1_formula(group.findtext("{*}Range") or "", (1, 1)).split(",")
        origin = top_left(list(filter(None, map(parse_area, cells))))
        rules = ""
        for condition in group.iterchildren("{*}Condition"):
            operator = _OPERATORS.get(condition.findtext("{*}Qualifier") or "")
            values = filter(None, map(condition.findtext, ("{*}Value1", "{*}Value2")))
            formulas = "".join(f"<formula>{escape(a1_formula(each, origin))}</formula>" for each in values)
            kind = f'type="cellIs" operator="{operator}"' if operator else 'type="expression"'
            rules += f'<cfRule {kind} dxfId="{len(self._restyles)}" stopIfTrue="1">{formulas}</cfRule>'
            css = "".join(attributes(each).get("Style", "") for each in condition.iterchildren("{*}Format"))
            self._restyles.append(_restyle(css))
        return f'<conditionalFormatting sqref="{escape(" ".join(cells))}">{rules}</conditionalFormatting>'

    def markup(self) -> str:
        formats = fonts = fills = cells = ""
        for (style, otherwise), index in self._indexes.items():
            parts = self._of(style)
            code = parts.get("NumberFormat", {}).get("Format", "General")
            code = _NAMED_FORMATS.get(code, code)
            code = otherwise if code == "General" else code
            formats += f'<numFmt numFmtId="{_FIRST_CUSTOM_FORMAT + index}" formatCode="{escape(code)}"/>'
            fonts += f"<font>{_font(parts.get('Font', {}), 'name')}</font>"
            fills += _fill(parts.get("Interior", {}))
            cells += f'<xf numFmtId="{_FIRST_CUSTOM_FORMAT + index}" fontId="{index}" fillId="{index}"/>'
        return (
            f"<styleSheet {XMLNS}><numFmts>{formats}</numFmts><fonts>{fonts}</fonts><fills>{fills}</fills>"
            f"<cellXfs>{cells}</cellXfs><dxfs>{''.join(self._restyles)}</dxfs></styleSheet>"
        )

    def _of(self, style: str) -> dict[str, _Properties]:
        return self._parts.get(style) or self._parts.get("Default", {})


def a1_formula(formula: str, origin: RowColumn) -> str:
    """This format writes references by number, and from the cell `origin`: `R1C[-1]` for `A$1` in column B."""

    def part(text: str, own: int, size: int) -> tuple[str, int]:
        return ("$", int(text[1:])) if text[1:].isdecimal() else ("", (own + int(text[2:-1] or 0) - 1) % size + 1)

    def reference(match: re.Match[str]) -> str:
        row, column = match.groups("")
        if not (row or column):
            return match[0]
        (row_mark, top), (column_mark, left) = part(row, origin[0], MAX_ROWS), part(column, origin[1], MAX_COLUMNS)
        text = (column and column_mark + column_letters(max(left, 1))) + (row and f"{row_mark}{top}")
        is_corner = ":" in (formula[: match.start()][-1:], formula[match.end() :][:1])
        return text if (row and column) or is_corner else f"{text}:{text}"

    return _R1C1.sub(reference, formula).removeprefix("=")


def _runs(element: Element, font: _Properties) -> Iterator[tuple[str, _Properties]]:
    """Runs are marked up as in HTML."""
    name, own = local_name(element), attributes(element)
    font = font | _RUN_TAGS.get(name, {})
    if name == "Font":
        font |= own | ({"FontName": own["Face"]} if "Face" in own else {})
    yield element.text or "", font
    for child in element:
        yield from _runs(child, font)
        yield child.tail or "", font


def _font(font: _Properties, name_tag: str) -> str:
    values = {
        name_tag: font.get("FontName", ""),
        "sz": font.get("Size", ""),
        "strike": font.get("StrikeThrough", "0"),
        "vertAlign": font.get("VerticalAlign", "").lower(),
    }
    return "".join(f'<{tag} val="{escape(value)}"/>' for tag, value in values.items()) + _colour(
        "color", font.get("Color")
    )


def _fill(interior: _Properties) -> str:
    pattern = interior.get("Pattern", "Solid" if "Color" in interior else "None").lower()
    colour = _colour("fgColor", interior.get("Color"))
    return f'<fill><patternFill patternType="{escape(pattern)}">{colour}</patternFill></fill>'


def _restyle(css: str) -> str:
    values = {name: value.strip() for name, value in re.findall(r"([\w-]+)\s*:([^;]*)", css)}
    font = _colour("color", values.get("color"))
    if "text-line-through" in values:
        font += f'<strike val="{int(values["text-line-through"] != "none")}"/>'
    fill = _colour("bgColor", values.get("background"))
    return f"<dxf><font>{font}</font><fill><patternFill>{fill}</patternFill></fill></dxf>"


def _colour(tag: str, name: str | None) -> str:
    """A colour is `#RRGGBB` or has its name from HTML."""
    try:
        return f'<{tag} rgb="{bytes(ImageColor.getrgb(name or "")[:3]).hex()}"/>'
    except ValueError:
        return ""
