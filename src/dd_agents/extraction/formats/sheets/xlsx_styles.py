"""The formatting of an xlsx file: its fonts, fills and number formats, and the conditional formats of its sheets."""

from collections.abc import Iterable, Iterator
from typing import Any

from dd_agents.extraction.formats.sheets.colours import AUTOMATIC, Colours, tinted
from dd_agents.extraction.formats.sheets.conditional import Restyle, Rule, backdrop, comparison, top_left
from dd_agents.extraction.formats.sheets.display import CellStyles, Runs
from dd_agents.extraction.formats.sheets.sheet import Area, parse_area
from dd_agents.extraction.formats.sheets.xlsx_cells import is_on, resolve_controls, rich_text
from dd_agents.extraction.number_format.codes import compile_format
from dd_agents.extraction.packages.zip_package import Element, integer, local_name
from dd_agents.extraction.runs import BLACK, WHITE, Colour, Look, hex_colour

_PAINTING_RULES = ("colorScale", "dataBar")


class XlsxStyles:
    def __init__(self, root: Element | None, colours: Colours, date1904: bool) -> None:
        """`root` is that of the styles part, if there is one."""

        def entries(path: str) -> list[Element]:
            return [] if root is None else root.findall(path)

        palette = [hex_colour(each.get("rgb")) for each in entries("{*}colors/{*}indexedColors/*")]
        self._colours = colours._replace(palette=palette) if palette else colours
        self._date1904 = date1904
        self._restyles = dict(enumerate(entries("{*}dxfs/*")))
        cells = (next(entry.iter("{*}xf"), entry) for entry in entries("{*}cellXfs/*"))
        self.cells = CellStyles(
            [(int(xf.get("numFmtId") or 0), int(xf.get("fontId") or 0), int(xf.get("fillId") or 0)) for xf in cells],
            {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in entries("{*}numFmts/{*}numFmt")},
            [self._font(next(entry.iter("{*}font"), entry)) for entry in entries("{*}fonts/*")],
            list(map(self._fill, entries("{*}fills/*"))),
            date1904,
        )

    def runs(self, string: Element) -> Runs:
        """The runs of a shared or inline string."""
        fonts = ((run, run.find("{*}rPr")) for run in string.iterfind("{*}r"))
        return [
            (resolve_controls(string.findtext("{*}t") or ""), None),
            *((resolve_controls(rich_text(run)), None if font is None else self._font(font)) for run, font in fonts),
        ]

    def rules(self, groups: Iterable[Element]) -> list[Rule]:
        """From a sheet's `conditionalFormatting` elements, which Excel 2010 and later also write in an extension."""
        ranked = [(integer(each.get("priority"), 0), rule) for group in groups for each, rule in self._rules(group)]
        return [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]

    def _rules(self, group: Element) -> Iterator[tuple[Element, Rule]]:
        areas = list(filter(None, map(parse_area, (group.get("sqref") or group.findtext("{*}sqref") or "").split())))
        origin = top_left(areas)
        for each in group.iterfind("{*}cfRule"):
            if each.get("type") in _PAINTING_RULES:
                yield each, backdrop(areas)
                continue
            formulas = [formula.text or "" for formula in each.iterchildren("{*}formula", "{*}f")]
            condition = "".join(formulas[:1])  # Excel also saves "contains" and its kin as a formula
            if each.get("type") == "cellIs":
                condition = comparison(origin, each.get("operator", ""), *formulas[:2])
            dxf = next(each.iterchildren("{*}dxf"), self._restyles.get(integer(each.get("dxfId"), -1)))
            restyle = Restyle({}) if dxf is None else self._restyle(dxf)
            yield each, Rule(areas, condition, origin, restyle, is_on(each.get("stopIfTrue")))

    def _restyle(self, dxf: Element) -> Restyle:
        look: dict[str, Any] = {}
        for strike in dxf.iterfind("{*}font/{*}strike"):
            look["struck"] = is_on(strike.get("val", "1"))
        for colour in dxf.iterfind("{*}font/{*}color"):
            look["colour"] = self._colour(colour, BLACK)
        for fill in dxf.iterfind("{*}fill"):
            # Here a solid fill is the default, and it has the colour that a cell's own fill calls its background.
            if fill.find("{*}patternFill[@patternType='none']") is not None or fill.find("*/*") is not None:
                look["background"] = self._fill(fill, "solid", "bgColor")
        for number in dxf.iterfind("{*}numFmt"):
            if code := number.get("formatCode"):
                return Restyle(look, compile_format(code, self._date1904))
            return Restyle(look, self.cells.number_format(integer(number.get("numFmtId"), 0)))
        return Restyle(look)

    def _font(self, font: Element) -> Look:
        values = {local_name(each): each.get("val", "1") for each in font}
        colour = font.find("{*}color")
        return Look(
            font=values.get("name") or values.get("rFont", ""),
            size=_decimal(values.get("sz")) or None,
            superscript=values.get("vertAlign") == "superscript",
            struck=is_on(values.get("strike")),
            colour=BLACK if colour is None else self._colour(colour, BLACK),
        )

    def _fill(self, fill: Element, usual: str = "none", part: str = "fgColor") -> Colour | None:
        """None for a gradient or hatching, on which text of any colour shows."""
        pattern = fill.find("{*}patternFill")
        if pattern is None:
            return None if len(fill) else WHITE
        kind, colour = pattern.get("patternType", usual), pattern.find(f"{{*}}{part}")
        if kind == "none":
            return WHITE
        return self._colour(colour, None) if kind == "solid" and colour is not None else None

    def _colour(self, colour: Element, automatic: Colour | None) -> Colour | None:
        tint = _decimal(colour.get("tint"))
        if "theme" in colour.attrib:
            return self._colours.of_theme(integer(colour.get("theme"), -1), tint)
        if "rgb" in colour.attrib:
            return tinted(hex_colour(colour.get("rgb")), tint)
        index = integer(colour.get("indexed"), AUTOMATIC)
        return automatic if index == AUTOMATIC else self._colours.indexed(index, tint)


def painted_areas(table: Element) -> list[Area]:
    """The cells of a table or pivot table that its style may fill with a dark colour."""
    area = parse_area(next(table.iterfind("{*}location"), table).get("ref", ""))
    style = next(table.iterfind("{*}tableStyleInfo"), table)
    if not area:
        return []
    has_pale_body = style.get("name", "").startswith(("TableStyleLight", "TableStyleMedium"))
    if not has_pale_body or is_on(style.get("showFirstColumn")) or is_on(style.get("showLastColumn")):
        return [area]
    top, left, bottom, right = area
    return [(row, left, row, right) for row in ((top, bottom) if is_on(table.get("totalsRowCount")) else (top,))]


def _decimal(text: str | None) -> float:
    try:
        return float(text or 0)
    except ValueError:
        return 0
