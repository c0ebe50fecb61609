"""CSV and its kin, told from prose by content alone."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from dd_agents.config import limits
from dd_agents.extraction.formats.sheets.pages import is_dense, to_reading
from dd_agents.extraction.formats.sheets.row_stream import long_reading
from dd_agents.extraction.formats.sheets.sheet import Sheet
from dd_agents.extraction.reader import Reading
from dd_agents.model import make_gap
from dd_agents.model.amounts import CURRENCY_SIGNS

METHOD = "csv"

# Among equals the earlier wins: commas also stand inside the numbers and names of files that the others divide.
_DELIMITERS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')  # how exports keep leading zeros
_ONE_NUMBER = re.compile(
    rf"[-+(]?[{CURRENCY_SIGNS}]?"
    r"(?:[0-9][0-9.]*,[0-9]{1,2}|[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?)"
    rf"[ %{CURRENCY_SIGNS})]*"
)
_JSON_OR_XML = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"]|<[?!A-Za-z])')
_LABEL = re.compile(r"[^\W\d]|(?:19|20)[0-9]{2}")
_TITLE_ROWS = 8
_NOTE_ROWS = 2
_SAMPLE_CHARS = 200_000
_SAMPLE_ROWS = 500
_SENTENCE_WORDS = 7


def read_delimited(text: str) -> Reading | None:
    """One sheet, or None if the text is no table.

    In doubt it is none: a table read as prose keeps every character, while prose read as a table loses its commas.
    """
    if (found := _delimiter_of(text)) is None:
        return None
    delimiter, start = found
    return to_reading([Sheet(rows=dict(_filled_rows(_records(text[start:], delimiter))))], METHOD)


def read_long_delimited(stretches: Callable[[], Iterator[str]]) -> Reading | None:
    """The same for a text too long to hold, which is gone through twice: for its columns, and then for its rows."""
    if (found := _delimiter_of(next(stretches(), ""))) is None:
        return None
    delimiter, start = found

    def records() -> Iterator[list[str]]:
        texts = (text[0 if number else start :] for number, text in enumerate(stretches()))
        return _reader(chain.from_iterable(io.StringIO(text, newline="") for text in texts), delimiter)

    columns, count, is_all = _survey(records())
    reading = long_reading(_filled_rows(islice(records(), count)), columns, METHOD)
    if not is_all:
        reason = f"the rows after row {count:,} were not read: a sheet may have {limits.MAX_SHEET_CELLS:,} cells"
        reading.gaps.append(make_gap("limit_exceeded", reason, [1], "Split the file into several."))
    return reading


def _delimiter_of(text: str) -> tuple[str, int] | None:
    """With the offset at which the rows start."""
    csv.field_size_limit(2**31 - 1)
    if hint := _EXCEL_HINT.match(text):
        return hint[1], hint.end()
    scores = {candidate: _regularity(text[:_SAMPLE_CHARS], candidate) for candidate in _DELIMITERS}
    best = max(scores.values())
    return (next(candidate for candidate, score in scores.items() if score >= 0.8 * best), 0) if best else None


def _filled_rows(records: Iterator[list[str]]) -> Iterator[tuple[int, dict[int, str]]]:
    for number, fields in enumerate(records, 1):
        cells = {column: value for column, value in enumerate(map(str.strip, fields), 1) if value}
        if '="' in "".join(fields):
            cells |= {column: match[1] for column, value in cells.items() if (match := _EXCEL_TEXT.fullmatch(value))}
        if cells:
            yield number, cells


def _survey(records: Iterator[list[str]]) -> tuple[list[int] | None, int, bool]:
    """The filled columns, or None if their grid would be mostly air; the rows to read; and whether that is all."""
    filled: set[int] = set()
    known = rows = fields = 0  # the first `known` columns are all filled
    for record in records:
        if fields + len(record) > limits.MAX_SHEET_CELLS:
            is_all = False
            break
        rows, fields = rows + 1, fields + len(record)
        if len(record) > known:
            filled.update(column for column, value in enumerate(record[known:], known + 1) if value.strip())
            while known + 1 in filled:
                known += 1
    else:
        is_all = True
    return sorted(filled) if is_dense(rows, len(filled), fields) else None, rows, is_all


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    return _reader(io.StringIO(text, newline=""), delimiter)


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")


def _regularity(sample: str, delimiter: str) -> float:
    """From 0 to 1: how well `delimiter` divides the sample into rows of one width."""
    if delimiter not in sample or _JSON_OR_XML.match(sample):
        return 0
    rows = [row for row in islice(_records(sample, delimiter), _SAMPLE_ROWS) if any(map(str.strip, row))]
    divided = [row for row in rows if sum(1 for value in row if value.strip()) > 1]
    if len(divided) < 2:
        return 0
    width = Counter(map(len, divided)).most_common(1)[0][0]
    regular = [row for row in rows if len(row) == width]
    # Titles above the header and a note below the last row do not count against it.
    titles, notes = min(rows.index(regular[0]), _TITLE_ROWS), min(rows[::-1].index(regular[-1]), _NOTE_ROWS)
    body_rows = len(rows) - titles - notes
    share = len(regular) / body_rows
    if len(regular) < 2 or (share < 0.6 and (len(divided) < 4 or len(divided) < 0.9 * body_rows)):
        return 0
    if delimiter == "," and len(rows[0]) == 1 and all(_ONE_NUMBER.fullmatch(",".join(row)) for row in divided):
        return 0  # one column of amounts under its header
    values = [value for row in divided for value in row if value]
    sentences = sum(len(value.split()) >= _SENTENCE_WORDS for value in values) / len(values)
    labelled = _is_header(next(row for row in divided if len(row) == width))
    if delimiter in "\t|":  # prose has them after clause numbers
        is_prose = not labelled and sentences > 0.3 and len(values) < 2.5 * len(divided)
    elif labelled and share > 0.9 and sentences < 0.1 and len(regular) > max(2, titles + notes):
        is_prose = False
    else:
        is_prose = _is_punctuation(sample, delimiter, 0.4 if labelled or sentences < 0.15 else 0.05)
    return 0 if is_prose else min(share, 1) * (1 if labelled else 0.7)


def _is_punctuation(sample: str, mark: str, spaced_share: float) -> bool:
    """Whether the delimiter is only the punctuation of prose.

    In a sentence, the mark has a space after it or stands inside a number.
    """
    unquoted = re.sub(r'"[^"]*"', '""', sample)
    marks = len(re.findall(rf"{mark}[^{mark}\r\n]", unquoted))
    spaced = len(re.findall(rf"{mark}[”’)]? \S", unquoted))
    in_numbers = len(re.findall(r"(?<=[0-9]),[0-9]{2,3}\b", unquoted)) if mark == "," else 0
    return spaced > spaced_share * marks or spaced + in_numbers >= 0.95 * marks


def _is_header(row: list[str]) -> bool:
    """Whether a row reads as column titles.

    Short labels or years, none of them the end of a sentence or several fields in one.
    """
    if any(re.search(r"[,;\t]\S", value) for value in row):
        return False
    labels = [value.split() for value in row if value.strip()]
    return all(len(words) <= 4 and _LABEL.match(words[0]) and words[-1][-1] not in ".!?" for words in labels)
