"""The deal team's lists: `clauses`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, BinaryIO

import msgspec
from typer import Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, OutputFile, Quiet
from dd_agents.cli.output import count, note, plain, progress_bar
from dd_agents.cli.reports import Destination, Format

if TYPE_CHECKING:
    from dd_agents.lists.report import Report

_TOPICS_HELP = "Topics, with commas between them. Default: eight red flags, from change of control to governing law."

ListPath = Annotated[str | None, Option("--path", help="Only this file, folder or glob.", metavar="PATH")]
ListFormat = Annotated[Format | None, Option("--format", help="Default: by the output's name, else table.")]


def clauses(
    out: Out = DEFAULT_STORE,
    topics: Annotated[str | None, Option("--topics", help=_TOPICS_HELP, metavar="NAMES")] = None,
    path: ListPath = None,
    format: ListFormat = None,
    output: OutputFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Make the clause table: what each contract says on each topic.

    Example: dd-agents clauses --topics "change of control,assignment" -o clauses.xlsx
    """
    from dd_agents.lists.clause_report import clause_report
    from dd_agents.room import Room

    destination = Destination.of(format, as_json, output, "clauses.xlsx")
    room = Room.open(out)
    table = room.clauses(topics, path)
    with destination.open(room.store) as stream:
        if destination.format == "json":
            with progress_bar(quiet or destination.is_screen, "contracts") as progress:
                write_json_lines((cell for row in table.rows(progress) for cell in row), stream)
        else:
            with progress_bar(quiet, "contracts") as progress:
                report = clause_report(table, progress)
            write_report(report, destination.format, stream)
    if quiet:
        return
    if destination.format == "json":
        note(table.reliability)
    if destination.file:
        note(f"Wrote the clause table of {count(len(table.contracts), 'contract')} to {destination.file}.")


def write_json_lines(records: Iterable[object], stream: BinaryIO) -> None:
    stream.writelines(msgspec.json.encode(record) + b"\n" for record in records)


def write_report(report: "Report", format: Format, stream: BinaryIO) -> None:
    if format == "xlsx":
        from dd_agents.lists.workbook import write_workbook

        write_workbook(report, stream)
    elif format == "html":
        from dd_agents.lists.html import write_html

        write_html(report, stream)
    else:
        from dd_agents.lists.text import lines_of

        stream.writelines(f"{plain(line)}\n".encode() for line in lines_of(report))
