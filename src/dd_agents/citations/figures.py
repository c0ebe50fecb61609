"""Quotes from tables: whether each figure stays in its row and column, and what those are."""

import re
from itertools import pairwise

from dd_agents.citations.answers import Figure, shown
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.fairness import Findings
from dd_agents.citations.labels import TableCell, cells
from dd_agents.citations.quote import QuotePiece
from dd_agents.citations.words import skeleton
from dd_agents.model import Table
from dd_agents.model.amounts import AMOUNT, CURRENCY, CURRENCY_SIGNS, YEAR

_MOST_FIGURES = 12
_MOST_HEADER_ROWS = 6
_BLOCKS_ABOVE = 5  # within which a statement's title gives its unit
_LONGEST_CAPTION = 200  # characters
_YEAR = re.compile(rf"{YEAR}\W*")
_SCALE = r"(?:thousands?|millions?|billions?|tausend|millionen|milliarden|tsd\.?|mio\.?|mrd\.?|['’]?000s?|[kmb]n?)"
_MONEY = rf"(?:(?-i:{CURRENCY})|(?:(?:US|U\.S\.) )?dollars|euros?|pounds)"
_UNIT = re.compile(
    rf"(?i)(?<!\w)(?:(?:{_MONEY} )?in {_SCALE}(?: (?:of )?{_MONEY})?|{_MONEY} ?{_SCALE}|{_SCALE}(?<!0) ?{_MONEY}"
    rf"|(?-i:T(?:EUR|€|CHF|USD))|in {_MONEY})(?![\w,]\d|\w)(?:,? except [^)\n\t]{{1,60}})?"
)
_DIVIDER = re.compile(r"(?<!\\)\||\t")


def figures(source: DocumentText, segments: list[Segment]) -> list[Figure]:
    """The first figures that the passage takes from a table."""
    found: list[Figure] = []
    for segment in segments:
        for cell in cells(source, [segment]):
            if len(found) == _MOST_FIGURES:
                return found
            if _is_figure(cell.text):
                header, unit = _header(source, segment.block, cell), _unit(source, segment.block, cell)
                found.append(Figure(value=cell.text, row=_row_name(cell), column=header, unit=unit))
    return found


def judge_cells(
    source: DocumentText, pieces: list[QuotePiece], matches: list[list[Segment]], findings: Findings
) -> list[int]:
    """Add what is amiss. Returns the pieces before which an ellipsis was judged here, as one between cells."""
    touched = [list(cells(source, segments)) for segments in matches]
    for piece, segments, own in zip(pieces, matches, touched, strict=True):
        if len(own) > 1:
            _judge_piece(source, piece, segments, own, findings)
    judged = []
    for number, (left, right) in enumerate(pairwise(touched), 1):
        if not right or (left and _is_same_row(left[-1], right[0]) and left[-1].column == right[0].column):
            continue
        cell, block = right[0], matches[number][0].block
        if _is_prose(cell.text) and not (left and _is_same_row(left[-1], cell) and _opens(source, matches[number][0])):
            continue
        is_whole = _opens(source, matches[number][0]) and (not left or _closes(source, matches[number - 1][-1]))
        judged += [number] * is_whole  # words left out of a cell are judged as those of a sentence are
        is_under = left and left[-1].table is cell.table and left[-1].row < _header_rows(cell.table)
        if left and (_is_same_row(left[-1], cell) or (is_under and left[-1].column == cell.column)):
            findings.warnings.append(f"An ellipsis leaves out cells: {_place(source, block, cell)}.")
        elif not _opens_row(cell) or _is_figure(cell.text):
            findings.faults.append(f"An ellipsis joins different rows: {_place(source, block, cell)}.")
    return judged


def _judge_piece(
    source: DocumentText, piece: QuotePiece, segments: list[Segment], own: list[TableCell], findings: Findings
) -> None:
    block = next(one.block for one in reversed(segments) if source.blocks[one.block].table is not None)
    gaps = _gaps_between_cells(source, piece, segments)
    for (left, right), gap in zip(pairwise(own), gaps, strict=False):
        if gap is None:
            continue
        if not _is_same_row(left, right):
            if "\n" not in gap and _is_same_row(own[0], left) and not _opens_row(own[0]) and not _is_prose(left.text):
                moves_figure = _is_figure(left.text) and not _is_figure(right.text)
                message = f"The quote runs the end of one row into the next: {_place(source, block, left)}."
                (findings.faults if moves_figure else findings.warnings).append(message)
            continue
        passed = [column for column in range(left.column + 1, right.column) if column not in left.table.hidden_columns]
        drawn = len(_DIVIDER.findall(gap)) - 1
        if drawn in (len(passed), right.column - left.column - 1) and (drawn or not passed):
            continue
        # Signs and spacing take columns of their own in many tables, which nobody types.
        header = _header(source, block, right)
        headed = {_header(source, block, right._replace(column=column)) for column in passed} - {None, header}
        if drawn > len(passed) or (headed and (drawn > 0 or _draws_empty_cells(piece))):
            findings.faults.append(f"The quote moves a cell to another column: {_place(source, block, right)}.")
        elif headed:
            findings.warnings.append(f"The quote passes over an empty cell: {_place(source, block, right)}.")


def _gaps_between_cells(source: DocumentText, piece: QuotePiece, segments: list[Segment]) -> list[str | None]:
    """What the quote has before each filled cell but the first. None beside a cell without letters or digits."""
    gaps: list[str | None] = []
    offset, is_after_word = 0, False
    for segment in segments:
        if source.blocks[segment.block].table is None:
            offset, is_after_word = offset + len(skeleton(source.text([segment]))), False
            continue
        for text in filter(str.strip, re.split(r"[\t\n]", source.text([segment]))):
            letters = len(skeleton(text))
            gaps.append(piece.gaps.get(offset, "") if letters and is_after_word else None)
            offset, is_after_word = offset + letters, bool(letters)
    return gaps[1:]


def _draws_empty_cells(piece: QuotePiece) -> bool:
    return bool(re.search(r"\| *\||\t *\t", piece.text))


def _place(source: DocumentText, block: int, cell: TableCell) -> str:
    row, header = _row_name(cell), _header(source, block, cell)
    names = [f"in the row {shown(row)}" if row else "", f"under {shown(header)}" if header else ""]
    return f"{shown(cell.text)} stands {', '.join(filter(None, names)) or f'in row {cell.row + 1}'}"


def _row_name(cell: TableCell) -> str | None:
    row = [(text or "").strip() for text in cell.table.rows[cell.row][: cell.column]]
    worded = next((text for text in row if any(map(str.isalpha, text)) and not _is_figure(text)), None)
    return " ".join((worded or next(filter(skeleton, row), "")).split()) or None


def _header(source: DocumentText, block: int, cell: TableCell) -> str | None:
    table, _ = _headed_table(source, block, cell.table)
    rows = range(min(_header_rows(table), cell.row if table is cell.table else _MOST_HEADER_ROWS))
    texts = [" ".join(text.split()) for row in rows if (text := _covering(table, row, cell.column))]
    return ", ".join(dict.fromkeys(texts)) or None


def _covering(table: Table, row: int, column: int) -> str | None:
    """The text over this column in that row. A title that is merged over the whole table heads no column."""
    for merge in table.merged:
        if merge.row == row and merge.column <= column < merge.column + merge.columns:
            return table.rows[row][merge.column] if merge.columns < len(table.rows[row]) else None
    return table.rows[row][column]


def _header_rows(table: Table) -> int:
    """Those above the first figure, up to the last that fills more than the first column."""
    top = table.rows[: _MOST_HEADER_ROWS + 1]
    first = next((number for number, row in enumerate(top) if any(_is_figure(text or "") for text in row[1:])), None)
    heading = [number for number, row in enumerate(top[:first]) if any(row[1:])]
    return heading[0 if first is None else -1] + 1 if heading else 0


def _headed_table(source: DocumentText, block: int, table: Table) -> tuple[Table, int]:
    """The table and its first block; or that of an earlier page, which it continues without repeating the header."""
    while True:
        page = source.pages[block]
        block = next(
            one
            for one in source.on_pages(page.number, page.number)
            if source.blocks[one].table == source.blocks[block].table
        )
        earlier = [
            one for one in source.on_pages(page.number - 1, page.number - 1) if source.blocks[one].table is not None
        ]
        if not table.continues or _header_rows(table) or not earlier:
            return table, block
        above = source.pages[earlier[-1]].tables[-1]
        if len(above.rows[0]) != len(table.rows[0]):
            return table, block
        table, block = above, earlier[-1]


def _unit(source: DocumentText, block: int, cell: TableCell) -> str | None:
    """That of the row, the column or the table. A percentage has its own."""
    if "%" in cell.text:
        return None
    table, first = _headed_table(source, block, cell.table)
    top = table.rows[: _header_rows(table)]
    texts = [_row_name(cell), _header(source, block, cell), *(row[0] for row in top)]
    texts += [text for row in top if sum(map(bool, row)) == 1 for text in row]
    for above in reversed(range(max(0, first - _BLOCKS_ABOVE), first)):
        if source.pages[above] is not source.pages[first] or source.blocks[above].kind == "table":
            break
        texts += [source.blocks[above].text] * (len(source.blocks[above].text) <= _LONGEST_CAPTION)
    return next((" ".join(unit[0].split()) for text in texts if text and (unit := _UNIT.search(text))), None)


def _is_figure(text: str) -> bool:
    return any(map(str.isdecimal, text)) and bool(AMOUNT.fullmatch(text.strip())) and not _YEAR.fullmatch(text)


def _is_prose(text: str) -> bool:
    """A contract may be laid out as a table."""
    return len(text.split()) > 12 or (len(text.split()) > 3 and text.endswith((".", ";", ":")))


def _is_same_row(cell: TableCell, other: TableCell) -> bool:
    return cell.table is other.table and cell.row == other.row


def _opens_row(cell: TableCell) -> bool:
    return not any((text or "").strip(CURRENCY_SIGNS + " ") for text in cell.table.rows[cell.row][: cell.column])


def _opens(source: DocumentText, segment: Segment) -> bool:
    return bool(
        re.search(
            r"(?:^|[\t\n])[^\w\t\n]*$", source.blocks[segment.block].text[max(0, segment.start - 9) : segment.start]
        )
    )


def _closes(source: DocumentText, segment: Segment) -> bool:
    return bool(re.match(r"[^\w\t\n]*(?:[\t\n]|$)", source.blocks[segment.block].text[segment.end : segment.end + 9]))
