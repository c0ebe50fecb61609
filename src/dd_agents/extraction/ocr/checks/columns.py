"""Doubt the figures that their table contradicts. No reading is changed here: a table may be odd, or add up wrongly."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from dd_agents.extraction.ocr.checks.reread_words import DISPUTED, NOT_A_CELL
from dd_agents.extraction.ocr.engines.read_lines import LineReading
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.model.amounts import CURRENCY_SIGNS, YEAR

_AMOUNT = re.compile(rf"[{CURRENCY_SIGNS}]?([-–−(]?)[{CURRENCY_SIGNS}]?(\d(?:[\d.,]*\d)?)\)?(%?)\)?[{CURRENCY_SIGNS}]?")
_GARBLED = re.compile(r"(?<!\d),\d|(?:[^\W\d_]|[&@?!{}|])[.,]?\d")

# In sizes.
_ALIGNED = 0.9  # between the right ends of two figures of a column, of which one may have a bracket
_NEXT_ROW = 6  # between two baselines; a heading may come between two rows
_SAME_ROW = 0.5


@dataclass(eq=False)
class _Cell:
    word: WordReading
    foot: float
    size: float
    digits: str  # with their separators
    is_negative: bool
    is_percentage: bool

    @property
    def ending(self) -> str:
        """Its last separator and a 0 for each digit after that: `,000` or `.00`. Empty if it has none."""
        last = re.search(r"[.,]\d+$", self.digits)
        return re.sub(r"\d", "0", last[0]) if last else ""

    @property
    def value(self) -> int:
        """In units of its last digit."""
        return int(re.sub(r"\D", "", self.digits)) * (-1 if self.is_negative else 1)


def doubt_misfits(readings: Sequence[LineReading]) -> None:
    """Doubt each figure that is written unlike those around it, and those of a sum that alone does not add up."""
    cells = list(_cells(readings))
    columns = _columns(cells)
    odd = [cell for column in columns for cell in _written_oddly(column)]
    for cell in [*odd, *_cut_short(cells), *_of_wrong_sums(columns)]:
        cell.word.confidence = min(cell.word.confidence, DISPUTED)
    for word in _garbled(readings, cells):
        word.confidence = min(word.confidence, DISPUTED)


def _garbled(readings: Sequence[LineReading], cells: list[_Cell]) -> Iterator[WordReading]:
    """The words that have digits and stand between two amounts of a column, but are none, as `Q9%` and `,060` are."""
    for reading in readings:
        line = reading.strip.line
        for word in () if NOT_A_CELL.search(reading.text) else reading.words:
            if _GARBLED.search(word.text) and not word.raised:
                aligned = (cell for cell in cells if abs(cell.word.x1 - word.x1) < _ALIGNED * line.size)
                steps = [(cell.foot - line.foot) / line.size for cell in aligned]
                if all(any(_SAME_ROW < way * step < _NEXT_ROW for step in steps) for way in (-1, 1)):
                    yield word


def _cells(readings: Sequence[LineReading]) -> Iterator[_Cell]:
    for reading in readings:
        line = reading.strip.line
        for word in () if NOT_A_CELL.search(reading.text) else reading.words:
            if not word.raised and (match := _AMOUNT.fullmatch(word.text)) and not re.fullmatch(YEAR, word.text):
                yield _Cell(word, line.foot, line.size, match[2], bool(match[1]), "%" in reading.text)


def _columns(cells: list[_Cell]) -> list[list[_Cell]]:
    columns: list[list[_Cell]] = []
    for cell in sorted(cells, key=lambda cell: cell.foot):
        for column in columns:
            last = column[-1]
            is_below = _SAME_ROW < (cell.foot - last.foot) / cell.size < _NEXT_ROW
            if is_below and abs(cell.word.x1 - last.word.x1) < _ALIGNED * cell.size:
                column.append(cell)
                break
        else:
            columns.append([cell])
    return columns


_FEWEST_ALIKE = 3  # figures, to show how a column is written
_SWAPPED = str.maketrans(",.", ".,")


def _written_oddly(column: list[_Cell]) -> Iterator[_Cell]:
    """The figure with a point where the others have a comma, or without the decimals or the groups that they have."""
    for is_percentage in (False, True):
        cells = [cell for cell in column if cell.is_percentage == is_percentage]
        endings = Counter(cell.ending for cell in cells)
        for cell in cells:
            others = [ending for ending in endings if ending != cell.ending]
            if endings[cell.ending] > 1 or not others:
                continue
            if cell.ending:
                is_odd = endings[cell.ending.translate(_SWAPPED)] >= _FEWEST_ALIKE
            else:  # a figure under 1,000 has no separator, and the number of a column or a note stands above them
                is_odd = len(others) == 1 and _decimals(others[0]) > 0 and len(cells) > _FEWEST_ALIKE
                is_odd |= len(cell.digits) > len("000") and endings[",000"] + endings[".000"] >= _FEWEST_ALIKE
                is_odd = is_odd and cell is not column[0] and cell.value != 0
            if is_odd:
                yield cell


def _cut_short(cells: list[_Cell]) -> Iterator[_Cell]:
    """The figures that have lost a digit after the mark which their page sets between thousands, as `10,5` has."""
    for mark in ",.":
        marked = [cell for cell in cells if cell.ending.startswith(mark) and not cell.is_percentage]
        short = [cell for cell in marked if cell.ending != f"{mark}000"]
        if len(marked) > (1 + _FEWEST_ALIKE) * len(short):
            yield from short


def _decimals(ending: str) -> int:
    """Three digits after a separator are taken for a group of thousands."""
    return 0 if len(ending) in (0, len(",000")) else len(ending) - 1


_FEWEST_TERMS, _MOST_TERMS = 2, 16
_LEAST_TOTAL = 100  # in units of the last digit; smaller sums come out by chance


def _of_wrong_sums(columns: list[list[_Cell]]) -> Iterator[_Cell]:
    """The figures that may be to blame where rows add up in one column, and are out by a single digit in another.

    Those are the ones that only one reader vouches for, and those that may have lost their first digit without trace.
    """
    sums = [(column, rows) for column in columns for rows in _sums(column)]
    for column in columns:
        for rows in (rows for other, rows in sums if other is not column):
            cells = [
                cell
                for cell in column
                if rows[0].foot - _SAME_ROW * cell.size < cell.foot < rows[-1].foot + _SAME_ROW * cell.size
            ]
            if len(cells) != len(rows) or not _are_alike(cells):
                continue
            *terms, total = cells
            error = abs(sum(cell.value for cell in terms) - total.value)
            if error > len(terms) and len(str(error).rstrip("0")) == 1:  # more than rounding, and one digit
                place = len(str(error))
                yield from (cell for cell in cells if not cell.word.settled or len(str(abs(cell.value))) == place - 1)


def _sums(column: list[_Cell]) -> Iterator[list[_Cell]]:
    """The runs of figures whose last is the sum of the others."""
    totals = [0, *accumulate(cell.value for cell in column)]
    for end, total in enumerate(column):
        for start in range(max(0, end - _MOST_TERMS), end - _FEWEST_TERMS + 1):
            is_sum = totals[end] - totals[start] == total.value and abs(total.value) >= _LEAST_TOTAL
            if is_sum and _are_alike(column[start : end + 1]):
                yield column[start : end + 1]


def _are_alike(cells: list[_Cell]) -> bool:
    return not any(a.is_percentage or _decimals(a.ending) != _decimals(b.ending) for a, b in pairwise(cells))
