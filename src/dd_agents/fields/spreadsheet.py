"""The table as a spreadsheet for review."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from dd_agents.exports.spreadsheets import CellValue, Worksheet, write_csv, write_xlsx
from dd_agents.exports.target import output_file
from dd_agents.fields.columns import Row
from dd_agents.fields.config import Task
from dd_agents.sources.choose import local_path


def write_spreadsheet(task: Task, columns: list[str], rows: list[Row], path: Path) -> None:
    """A workbook has a second sheet, with each value beside its quote."""
    grid = [list[CellValue](columns), *([_cell(row[name]) for name in columns] for row in rows)]
    with output_file(path, room=local_path(task.source)) as stream:
        if path.suffix.lower() == ".csv":
            write_csv(grid, stream)
        else:
            name = task.target.table.rpartition(".")[2]
            write_xlsx(
                [Worksheet(name, grid, header=True), Worksheet("evidence", _evidence(rows), header=True)], stream
            )


def _cell(value: CellValue | datetime) -> CellValue:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value


def _evidence(rows: list[Row]) -> Iterator[list[CellValue]]:
    place = ["source_file", "source_page", "record_number"]
    yield [*place, "field", "value", "status", "quote", "doubtful", "layer"]
    for row in rows:
        for name, found in json.loads(row["evidence"] or "{}").items():
            details = (found.get(key) for key in ("status", "quote", "doubtful", "layer"))
            yield [*(row[key] for key in place), name, row.get(name), *details]
