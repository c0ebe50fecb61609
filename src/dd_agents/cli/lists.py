"""The deal team's lists: `index` and `clauses`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, BinaryIO

import msgspec
from typer import Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, OutputFile, PathFilter, Quiet
from dd_agents.cli.output import count, note, progress_bar
from dd_agents.cli.reports import Destination, Format, write_lines

if TYPE_CHECKING:
    from dd_agents.lists.report import Report

_TOPICS_HELP = "Topics, with commas between them. Default: eight red flags, from change of control to governing law."

ListFormat = Annotated[Format | None, Option("--format", help="Default: the ending of the -o file, or table.")]


def index(
    out: Out = DEFAULT_STORE,
    path: PathFilter = None,
    party: Annotated[str | None, Option("--party", help="Only the agreements of this party.", metavar="NAME")] = None,
    format: ListFormat = None,
    output: OutputFile = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """List what each document is, with its parties, date and law, and what the seller left out of it.

    Example: dd-agents index --party Brackwater -o index.xlsx
    """
    from dd_agents.exports.coverage import room_name
    from dd_agents.lists.index_report import index_report
    from dd_agents.room import Room

    destination = Destination.of(format, as_json, output, "index.xlsx")
    room = Room.open(out)
    rows = room.index(path, party)
    with destination.open(room.store) as stream:
        if destination.format == "json":
            write_json_lines(rows, stream)
        else:
            write_report(index_report(rows, room_name(room.store)), destination.format, stream)
    if destination.file and not quiet:
        note(f"Wrote the index of {count(len(rows), 'document')} to {destination.file}.")
    elif not (rows or quiet):
        note("No document fits.")


def clauses(
    out: Out = DEFAULT_STORE,
    topics: Annotated[str | None, Option("--topics", help=_TOPICS_HELP, metavar="NAMES")] = None,
    path: PathFilter = None,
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

        write_lines(lines_of(report), stream)
