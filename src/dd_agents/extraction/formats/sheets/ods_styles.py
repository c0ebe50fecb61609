"""The formatting of an ods file: the styles of its cells and runs, and the conditional formats of its sheets."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dd_agents.extraction.formats.opendocument.looks import styled
from dd_agents.extraction.formats.opendocument.styles import PARAGRAPHS, STYLE, TEXT, OdfStyles
from dd_agents.extraction.formats.sheets.conditional import Restyle, Rule, backdrop
from dd_agents.extraction.formats.sheets.display import CellStyle
from dd_agents.extraction.formats.sheets.ods_numbers import format_code
from dd_agents.extraction.formats.sheets.sheet import Area, address, parse_area
from dd_agents.extraction.number_format.codes import compile_format
from dd_agents.extraction.packages.zip_package import Element, attributes, local_name
from dd_agents.extraction.runs import WHITE, Look

SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}

_NUMBER_STYLES = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}*"
_SHEET = r"\$?(?:'(?:[^']|'')*'|[^'.\s:\[\]]*)\."
_CELLS = re.compile(rf"({_SHEET})([$\w]+)(?::{_SHEET}([$\w]+))?")
_REFERENCE = re.compile(r'"[^"]*"|\[([^\]]*)\]')
_CONDITION = re.compile(r"(?:\w+:)?(?:cell-content(?:\(\)|-is-))?(?:([-a-z]+)(?:\((.*)\))?|([<>!=]+)(.*))", re.DOTALL)
# By their names in the standard and in LibreOffice's extension: formulas of the cell and the condition's arguments.
_CONDITIONS = {
    **dict.fromkeys(("is-true-formula", "formula-is"), "{1}"),
    "between": "AND({0}>=MIN({1}),{0}<=MAX({1}))",
    "not-between": "OR({0}<MIN({1}),{0}>MAX({1}))",
    "contains-text": "ISNUMBER(SEARCH({1},{0}))",
    "not-contains-text": "ISERROR(SEARCH({1},{0}))",
    "begins-with": "LEFT({0},LEN({1}))={1}",
    "ends-with": "RIGHT({0},LEN({1}))={1}",
    "is-error": "ISERROR({0})",
    "is-no-error": "NOT(ISERROR({0}))",
}
_SET_BY = {"colour": "color", "background": "background-color", "struck": "text-line-through"}


class OdsStyles(dict[str | None, CellStyle]):
    """The styles that cells have used so far, by name."""

    def __init__(self, roots: Sequence[Element]) -> None:
        self._all = OdfStyles(roots)
        self._numbers = {each.get(f"{STYLE}name"): each for root in roots for each in root.iter(_NUMBER_STYLES)}
        self._numbers.pop(None, None)
        styles = [each for root in roots for each in root.iter(f"{STYLE}style")]
        self._elements = {each.get(f"{STYLE}{key}", ""): each for key in ("display-name", "name") for each in styles}
        self._elements.pop("", None)
        self._looks: dict[tuple[Look, str], Look] = {}
        self.conditional = {name for name, each in self._elements.items() if each.find(f"{STYLE}map") is not None}

    def __missing__(self, name: str | None) -> CellStyle:
        properties = self.properties(name or "Default")
        format = compile_format(format_code(properties.get("data-style-name"), self._numbers))
        self[name] = style = CellStyle(format, styled(Look(background=WHITE), properties, self._all))
        return style

    def properties(self, name: str | None) -> dict[str, str]:
        return self._all.of(name)

    def runs(self, holder: Element, look: Look) -> Iterator[tuple[str, Look]]:
        """Of the paragraphs in a cell or a shape."""
        for number, paragraph in enumerate(holder.iterchildren(*PARAGRAPHS)):
            yield "\n" if number else "", look
            yield from self._spans(paragraph, look)

    def _spans(self, element: Element, look: Look) -> Iterator[tuple[str, Look]]:
        if name := element.get(f"{TEXT}style-name"):
            if (look, name) not in self._looks:
                self._looks[look, name] = styled(look, self.properties(name), self._all)
            look = self._looks[look, name]
        yield SPACES.get(element.tag) or element.text or "", look
        for child in element:
            yield from self._spans(child, look)
            yield child.tail or "", look

    def rules(self, table: Element, areas_of: Mapping[str, list[Area]]) -> list[Rule]:
        """LibreOffice's own list, or else the conditions of the styles, whose cells `areas_of` gives."""
        found = []
        for group in table.iterfind("{*}conditional-formats/*"):
            targets = _CELLS.finditer(attributes(group).get("target-range-address", ""))
            areas = list(filter(None, (parse_area(f"{each[2]}:{each[3] or ''}") for each in targets)))
            found += [self._rule(areas, each) for each in group if local_name(each) != "icon-set"]
        maps = ((areas, each) for name, areas in areas_of.items() for each in self._elements[name].iter(f"{STYLE}map"))
        return found or [self._rule(*each) for each in maps]

    def _rule(self, areas: list[Area], element: Element) -> Rule:
        if local_name(element) in ("color-scale", "data-bar"):
            return backdrop(areas)
        values = attributes(element)
        base = parse_area(values.get("base-cell-address", "").rpartition(".")[2])
        origin = base[:2] if base else (1, 1)
        condition = _condition(address(*origin), values.get("value") or values.get("condition", ""))
        return Rule(
            areas, condition, origin, self._restyle(values.get("apply-style-name") or values.get("style", "")), True
        )

    def _own(self, name: str) -> dict[str, str]:
        """A style's properties without those that it inherits."""
        holders = self._elements[name].iter() if name in self._elements else ()
        return {key: text for each in holders for key, text in attributes(each).items()}

    def _restyle(self, name: str) -> Restyle:
        own = self._own(name)
        look = styled(Look(background=WHITE), own, self._all)._asdict()
        fields = [field for field, key in _SET_BY.items() if any(each.startswith(key) for each in own)]
        code = format_code(own.get("data-style-name"), self._numbers)
        return Restyle({field: look[field] for field in fields}, compile_format(code) if code else None)


def excel_formula(formula: str) -> str:
    """With references as Excel writes them: `Inputs!$B$1` for `[$Inputs.$B$1]`."""

    def reference(match: re.Match[str]) -> str:
        if not (cells := _CELLS.fullmatch(match[1] or "")):
            return match[0]
        sheet = cells[1].removeprefix("$").removesuffix(".")
        return (sheet and f"{sheet}!") + ":".join(filter(None, cells.groups()[1:]))

    return _REFERENCE.sub(reference, re.sub(r"^(?:\w+:)?=", "", formula))


def _condition(cell: str, text: str) -> str:
    if not (match := _CONDITION.fullmatch(text)):
        return ""
    name, arguments, sign, other = match.groups("")
    if sign:
        return f"{cell}{sign.replace('!=', '<>')}({excel_formula(other)})"
    return _CONDITIONS.get(name, "").format(cell, excel_formula(arguments))
