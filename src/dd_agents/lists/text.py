"""A report's main grid as plain text: a paragraph for each row, since no terminal is as wide as the grid."""

from collections.abc import Iterator
from textwrap import fill

from dd_agents.lists.report import Report

_WIDTH = 120


def lines_of(report: Report) -> Iterator[str]:
    grid = report.grids[0]
    titles = [column.title for column in grid.columns[1:] if not column.is_for_notes]
    width = max(map(len, titles))
    indent = " " * (width + 4)
    yield report.title
    for name, *fields in grid.rows:
        yield from ("", name.text)
        for title, field in zip(titles, fields, strict=True):
            if field.text or field.quotes:
                first, *more = field.text.split("\n")
                yield from (f"  {title:{width}}  {first}".rstrip(), *(indent + line for line in more))
            for place, text in field.quotes:
                yield from fill(f"{place}: {text}", _WIDTH, initial_indent=indent, subsequent_indent=indent).split("\n")
    yield ""
    yield from fill(" ".join(report.notes), _WIDTH).split("\n")
