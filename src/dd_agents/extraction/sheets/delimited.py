"""CSV and its kin, told from prose by content alone."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from dd_agents.extraction.reader import Reading
from dd_agents.extraction.sheets.sheet import Sheet, to_reading

METHOD = "csv"

# Among equals the earlier wins: commas also stand inside the numbers and names of files that the others divide.
_DELIMITERS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')  # how exports keep leading zeros
_ONE_NUMBER = re.compile(r"[-+(]?[$€£]?(?:[0-9][0-9.]*,[0-9]{1,2}|[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?)[ %€)]*")
_SAMPLE_CHARS = 200_000
_SAMPLE_ROWS = 500
_SENTENCE_WORDS = 7


def read_delimited(text: str) -> Reading | None:
    """One sheet, or None if the text is no table.

    In doubt it is none: a table read as prose keeps every character, while prose read as a table loses its commas.
    """
    csv.field_size_limit(2**31 - 1)
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        scores = {candidate: _regularity(text[:_SAMPLE_CHARS], candidate) for candidate in _DELIMITERS}
        best = max(scores.values())
        if not best:
            return None
        delimiter = next(candidate for candidate, score in scores.items() if score >= 0.8 * best)
    sheet = Sheet()
    for number, fields in enumerate(_records(text, delimiter), 1):
        sheet.rows[number] = {column: value for column, value in enumerate(map(str.strip, fields), 1) if value}
    if '="' in text:
        for cells in sheet.rows.values():
            cells |= {column: match[1] for column, value in cells.items() if (match := _EXCEL_TEXT.fullmatch(value))}
    return to_reading([sheet], METHOD)


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != " ")


def _regularity(sample: str, delimiter: str) -> float:
    """From 0 to 1: how well `delimiter` divides the sample into rows of one width."""
    if delimiter not in sample or sample.lstrip().startswith(("{", "[{", '["', "[[", "<")):  # JSON and XML
        return 0
    rows = [row for row in islice(_records(sample, delimiter), _SAMPLE_ROWS) if any(map(str.strip, row))]
    divided = [row for row in rows if sum(1 for value in row if value.strip()) > 1]
    if len(divided) < 2:
        return 0
    width, count = Counter(map(len, divided)).most_common(1)[0]
    # Titles above the header and a total or note below the last row do not count against it.
    body = rows[rows.index(divided[0]) :]
    outside = min(len(rows) - len(body), 8) + min(len(body) - len(divided), 2)
    share = max(count, sum(len(row) == width for row in rows) - outside) / (len(rows) - outside)
    ragged = len(divided) >= 0.9 * (len(rows) - outside) and len(divided) > 3
    if (share < 0.6 and not ragged) or _is_prose(sample, delimiter, divided, regular=count == len(rows)):
        return 0
    if delimiter == "," and len(rows[0]) == 1 and all(_ONE_NUMBER.fullmatch(",".join(row)) for row in divided):
        return 0  # one column of amounts under its header
    return min(share, 1)


def _is_prose(sample: str, delimiter: str, rows: list[list[str]], *, regular: bool) -> bool:
    """Punctuation has a space after it, and a tab that follows a clause number has a sentence after it."""
    values = [value for row in rows for value in row if value]
    sentences = sum(len(value.split()) >= _SENTENCE_WORDS for value in values) / len(values)
    if delimiter in "\t|":
        return sentences > 0.3 and all(len(value.split()) <= 2 for value in rows[0][:1]) and not _has_header(rows)
    unquoted = re.sub(r'"[^"]*"', '""', sample)
    spaced = len(re.findall(rf"{delimiter}(?: |\r|\n)", unquoted)) - unquoted.count(delimiter * 2)
    if spaced > 0.5 * unquoted.count(delimiter) and f"{delimiter} " in unquoted:
        return not (regular and len(rows) > 2 and _has_header(rows) and sentences < 0.1)
    # In a sentence, a comma with no space after it is inside a number.
    inside_numbers = len(re.findall(r"[0-9],[0-9]{2,3}\b", unquoted)) if delimiter == "," else 0
    return spaced + inside_numbers >= 0.9 * unquoted.count(delimiter) and not _has_header(rows)


def _has_header(rows: list[list[str]]) -> bool:
    """The first row is short labels, none of them a number or the end of a sentence."""
    labels = [value.strip() for value in rows[0] if value.strip()]
    return all(label[0].isalpha() and len(label.split()) <= 4 and label[-1] not in ".!?" for label in labels)
