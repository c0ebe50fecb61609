"""A document's tables as JSON records and as a workbook."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from dd_agents.exports.spreadsheets import Worksheet, write_xlsx
from dd_agents.model import Document, Page, Table
from dd_agents.model.streamed import StreamedSheet


def numbered_tables(document: Document) -> Iterator[tuple[Page, int, Table]]:
    """Each table with its page and its index on that page, from 1."""
    for page in document.pages:
        for index, table in enumerate(page.tables, 1):
            yield page, index, table


def table_records(document: Document) -> list[dict[str, Any]]:
    """`page`, `index` and `rows`, then whatever else is known of the table."""
    records = []
    for page, index, table in numbered_tables(document):
        details = {
            "merged": table.merged,
            "box": table.box,
            "continues": table.continues,
            "sheet": page.label if page.kind == "sheet" else None,
            "hidden": page.hidden,
            "row_numbers": table.row_numbers,
            "column_letters": table.column_letters,
            "hidden_rows": _hidden_rows(page, index - 1) if table.row_numbers else None,
            "hidden_columns": table.hidden_columns,
            "exact_values": table.exact_values,
        }
        known = {name: value for name, value in details.items() if value}
        records.append({"page": page.number, "index": index, "rows": table.rows, **known})
    return records


def write_workbook(document: Document, out: BinaryIO, folder: Path | None = None) -> None:
    """A worksheet for each table. The rows of a long sheet wait in `folder`, or else the system's temporary one."""
    sheets = (
        Worksheet(f"p{page.number} t{index} {page.label or ''}", table.rows, table.merged)
        for page, index, table in numbered_tables(document)
    )
    is_long = any(isinstance(page, StreamedSheet) for page in document.pages)
    with TemporaryDirectory(prefix=".dd-agents-", dir=folder) if is_long else nullcontext() as scratch:
        write_xlsx(sheets, out, scratch)


def _hidden_rows(page: Page, table: int) -> list[int]:
    blocks = (block for block in page.blocks if block.table == table and block.layer == "hidden")
    return [block.first_row + line for block in blocks for line in range(block.text.count("\n") + 1)]
