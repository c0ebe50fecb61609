"""Conditional formats, where they change what a cell says: its number format, or whether it is struck out or seen."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from dd_agents.extraction.formats.sheets.book import Book
from dd_agents.extraction.formats.sheets.display import CellStyle, CellValue, show
from dd_agents.extraction.formats.sheets.sheet import Area, RowColumn, Sheet, ShownCell, address, cells_in
from dd_agents.extraction.number_format.codes import NumberFormat
from dd_agents.extraction.runs import run_layer

# In the order in which xls and xlsb number them, from 1.
_OPERATORS = {
    "between": "OR(AND({0}>=({1}),{0}<=({2})),AND({0}<=({1}),{0}>=({2})))",
    "notBetween": "OR(AND({0}<({1}),{0}<({2})),AND({0}>({1}),{0}>({2})))",
    "equal": "{0}=({1})",
    "notEqual": "{0}<>({1})",
    "greaterThan": "{0}>({1})",
    "lessThan": "{0}<({1})",
    "greaterThanOrEqual": "{0}>=({1})",
    "lessThanOrEqual": "{0}<=({1})",
}


class Restyle(NamedTuple):
    look: dict[str, Any]  # those fields of a `Look` that it sets
    format: NumberFormat | None = None


class Rule(NamedTuple):
    areas: Sequence[Area]
    condition: str  # a formula, written for `origin`; empty if it is of a kind that is not worked out
    origin: RowColumn
    restyle: Restyle
    stops: bool = False  # if it holds, no later rule does


def top_left(areas: Sequence[Area]) -> RowColumn:
    """The cell that Excel writes a rule's formula for."""
    return min((area[0] for area in areas), default=1), min((area[1] for area in areas), default=1)


def comparison(origin: RowColumn, operator: str | int, first: str = "", second: str = "") -> str:
    """The condition of a rule that compares a cell's own value."""
    name = dict(enumerate(_OPERATORS, 1)).get(operator, "") if isinstance(operator, int) else operator
    return _OPERATORS.get(name, "").format(address(*origin), first, second)


def backdrop(areas: Sequence[Area]) -> Rule:
    """For what paints behind cells in colours that are not worked out, such as a colour scale or a table's style."""
    return Rule(areas, "TRUE", (1, 1), Restyle({"background": None}))


def apply_rules(sheet: Sheet, rules: Sequence[Rule], book: Book, styles: Collection[CellStyle]) -> None:
    """Show cells as `rules` make them, of which the first counts most. `styles` are those that the cells have."""
    name, distinct = sheet.name or "", set(styles) if rules else set()
    telling = [rule for rule in rules if any(_may_change(style, rule.restyle) for style in distinct)]
    in_doubt = {cell for rule in rules for area in rule.areas for cell in cells_in(area, sheet.set_aside)}
    if not (telling or in_doubt):  # most rules only colour, and then nothing need be read again
        return
    from dd_agents.extraction.formats.sheets.formulas.evaluate import Evaluator  # few workbooks need it

    stored = book.cells(name)
    in_doubt.update(cell for rule in telling for area in rule.areas for cell in cells_in(area, stored))
    in_doubt = in_doubt.intersection(stored).difference(sheet.without_result)
    rules_of: dict[RowColumn, list[Rule]] = defaultdict(list)
    for rule in rules:
        for cell in {cell for area in rule.areas for cell in cells_in(area, in_doubt)}:
            rules_of[cell].append(rule)
    evaluator = Evaluator(book, name)
    for cell, own in sorted(rules_of.items()):
        results = [(rule, evaluator.holds(rule.condition, rule.origin, cell)) for rule in own]
        if all(holds is False for _, holds in results):
            continue
        shown = _shown_under([rule for rule, holds in results if holds], *stored[cell])
        sheet.put_shown(cell, shown)
        for unknown in (rule for rule, holds in results if holds is None):
            if shown != _shown_under([rule for rule, holds in results if holds or rule is unknown], *stored[cell]):
                sheet.undecided.append(cell)
                break
    book.let_go(name)


def _may_change(style: CellStyle, restyle: Restyle) -> bool:
    """Whether a cell in this style that is plain to see could read otherwise."""
    if restyle.format or (style.format.signed and "colour" in restyle.look):
        return True
    looks = [look for look in style.looks if run_layer(look) == "body"]
    return any(run_layer(look._replace(**restyle.look)) != "body" for look in looks)


def _shown_under(rules: Iterable[Rule], value: CellValue, style: CellStyle) -> ShownCell:
    look: dict[str, Any] = {}
    format = None
    for rule in rules:
        look, format = rule.restyle.look | look, format or rule.restyle.format
        if rule.stops:
            break
    format = format or style.format
    if format.signed and "colour" in look:  # the rule's colour may be all that shows the sign
        format = format._replace(number=format.signed)
    if isinstance(value, list):
        value = [(text, own and own._replace(**look)) for text, own in value]
    return show(value, CellStyle(format, style.look._replace(**look)))
