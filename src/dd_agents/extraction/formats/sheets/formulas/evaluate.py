"""Whether a condition holds for a cell, by the values that the workbook has saved."""

from dd_agents.extraction.formats.sheets.book import Book
from dd_agents.extraction.formats.sheets.display import ErrorValue, plain_value
from dd_agents.extraction.formats.sheets.formulas import functions
from dd_agents.extraction.formats.sheets.formulas.functions import ResultIsError, Value
from dd_agents.extraction.formats.sheets.formulas.syntax import (
    Call,
    Coordinate,
    Name,
    Node,
    Reference,
    UnknownFormulaError,
    parse,
)
from dd_agents.extraction.formats.sheets.sheet import MAX_COLUMNS, MAX_ROWS, Area, RowColumn, area_size, cells_in

# A rule that looks over a whole column for each of its cells can ask for hours of work. A sheet may take some seconds'
# worth of steps, and for each cell as many more as any ordinary condition needs.
_MAX_STEPS, _STEPS_PER_CELL = 5_000_000, 100


class Evaluator:
    """For the conditions of one sheet."""

    def __init__(self, book: Book, sheet: str) -> None:
        self._book, self._sheet = book, sheet
        self._steps = 0
        self._cell = (1, 1)
        self._depends_on_place = False  # on more than the cell's own value and cells that are fixed
        self._by_value: dict[tuple[str, RowColumn, type, Value], bool | None] = {}

    def holds(self, formula: str, origin: RowColumn, cell: RowColumn) -> bool | None:
        """Whether a formula that is written for `origin` is true for `cell`. None if that cannot be told."""
        stored = self._book.cells(self._sheet).get(cell)
        own = stored and plain_value(stored[0])
        key = formula, origin, type(own), own
        if key in self._by_value:
            return self._by_value[key]
        self._cell, self._depends_on_place = cell, False
        self._steps -= _STEPS_PER_CELL
        try:
            result: bool | None = functions.truth(self._value(parse(formula), origin))
        except ResultIsError:
            result = False
        except (UnknownFormulaError, RecursionError):
            result = None
        if not self._depends_on_place:
            self._by_value[key] = result
        return result

    def _value(self, node: Node, origin: RowColumn) -> Value:
        self._spend(1)
        node, origin = self._resolve(node, origin)
        if isinstance(node, Call):
            return self._call(node, origin)
        if not isinstance(node, Reference):
            return node
        top, left, bottom, right = self._area(node, origin)
        if (top, left) != (bottom, right):
            raise UnknownFormulaError
        return self._stored(node.sheet, (top, left))

    def _values(self, node: Node, origin: RowColumn) -> list[Value]:
        node, origin = self._resolve(node, origin)
        if not isinstance(node, Reference):
            return [self._value(node, origin)]
        area, cells = self._area(node, origin), self._book.cells(node.sheet or self._sheet)
        self._spend(min(len(cells), area_size(area)))
        return [self._stored(node.sheet, cell) for cell in cells_in(area, cells)]

    def _call(self, call: Call, origin: RowColumn) -> Value:
        name, arguments = call
        if name == "IF" and len(arguments) in (2, 3):
            chosen = arguments[1:2] if functions.truth(self._value(arguments[0], origin)) else arguments[2:]
            return self._value(chosen[0], origin) if chosen else False
        if name in ("ROW", "COLUMN"):
            return float(self._position(arguments, origin)[name == "COLUMN"])
        if name in functions.TESTS and len(arguments) == 1:
            try:
                return functions.TESTS[name](self._value(arguments[0], origin))
            except ResultIsError as error:
                return functions.TESTS[name](error)
        function = functions.OF_VALUES.get(name) or functions.OF_RANGES.get(name)
        if not function:
            raise UnknownFormulaError
        take = self._values if name in functions.OF_RANGES else self._value
        values = [take(each, origin) for each in arguments]
        try:
            return function(*values)
        except ZeroDivisionError:
            raise ResultIsError from None
        except (TypeError, ValueError, ArithmeticError):  # arguments that the function does not take here
            raise UnknownFormulaError from None

    def _position(self, arguments: tuple[Node, ...], origin: RowColumn) -> RowColumn:
        self._depends_on_place = True
        if not arguments:
            return self._cell
        node, origin = self._resolve(arguments[0], origin)
        if not isinstance(node, Reference):
            raise UnknownFormulaError
        return self._area(node, origin)[:2]

    def _resolve(self, node: Node, origin: RowColumn) -> tuple[float | str | Reference | Call, RowColumn]:
        """What a defined name stands for. Its formula is written for A1."""
        if not isinstance(node, Name):
            return node, origin
        return self._resolve(parse(self._book.formula_of(node.name, node.sheet or self._sheet)), (1, 1))

    def _area(self, reference: Reference, origin: RowColumn) -> Area:
        down, across = self._cell[0] - origin[0], self._cell[1] - origin[1]
        sheet, top, left, bottom, right = reference
        rows = _move(top, down, MAX_ROWS), _move(bottom, down, MAX_ROWS)
        columns = _move(left, across, MAX_COLUMNS), _move(right, across, MAX_COLUMNS)
        is_own_cell = not sheet and (top, left) == (bottom, right) == ((origin[0], False), (origin[1], False))
        if not (is_own_cell or (top.is_fixed and left.is_fixed and bottom.is_fixed and right.is_fixed)):
            self._depends_on_place = True
        return min(rows), min(columns), max(rows), max(columns)

    def _stored(self, sheet: str | None, cell: RowColumn) -> Value:
        value, _ = self._book.cells(sheet or self._sheet).get(cell, (None, None))
        if isinstance(value, ErrorValue):
            raise ResultIsError(value)
        return None if value is None else plain_value(value)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise UnknownFormulaError


def _move(coordinate: Coordinate, by: int, size: int) -> int:
    """A reference goes round the sheet's edge."""
    return coordinate.number if coordinate.is_fixed else (coordinate.number + by - 1) % size + 1
