"""`dd-agents fields run` and `dd-agents fields show`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from dd_agents.cli import options
from dd_agents.cli.output import count, note, plain, print_json, progress_bar
from dd_agents.errors import UsageError

if TYPE_CHECKING:
    from dd_agents.fields.report import Note, Report

Config = Annotated[Path, Argument(help="A YAML file with a fields_task section.", metavar="CONFIG")]

_LISTED = 20  # failures or gaps in a summary; --json has them all
_SHOWN = ("source_file", "source_page", "extraction_confidence", "values_not_found")
_CELL_WIDTH = 40


def run(
    config: Config,
    dry_run: Annotated[bool, Option("--dry-run", help="Count the pages, say where they would go, and stop.")] = False,
    max_pages: Annotated[
        int | None, Option("--max-pages", help="Send at most this many pages.", metavar="N", min=0)
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", help="The folder for working files. Default: dd-out beside the config.", metavar="DIR"),
    ] = None,
    as_json: options.AsJson = False,
    quiet: options.Quiet = False,
) -> None:
    """Have a model read declared fields into a Delta Lake table. Exit 1 when a document failed.

    Example: dd-agents fields run configs/fields.yaml --dry-run
    """
    from dd_agents.fields.run import run_fields

    try:
        report = run_fields(config, out=out, dry_run=dry_run, max_pages=max_pages, stages=partial(progress_bar, quiet))
    except KeyboardInterrupt:
        note("Stopped. Answers are kept: run the same command to go on.")
        raise Exit(130) from None
    if as_json:
        print_json(report)
    elif not quiet:
        print("\n".join(map(plain, _describe(report))))
    if report.failures and not dry_run:
        raise Exit(1)


def _describe(report: "Report") -> Iterator[str]:
    where = f"{report.model} at {report.destination}, {'OFF' if report.leaves_machine else 'on'} this machine"
    equal = f", and {count(len(report.duplicates), 'duplicate')}" if report.duplicates else ""
    yield f"{count(report.documents, 'document')}{equal}: {report.already_read:,} read before."
    if report.fields_changed:
        yield f"The fields have changed, so that {count(report.fields_changed, 'document')} must be read again."
    if report.pages_kept:
        yield f"{count(report.pages_kept, 'page')} answered in an earlier run."
    if report.dry_run:
        yield f"Would send {count(report.pages_to_send, 'page')} to {where}."
        yield f"Would {report.mode}{' to' * (report.mode == 'append')} {report.table}."
        if report.archive:
            yield f"Would copy the documents to {report.archive}."
    else:
        yield f"Sent {count(report.pages_sent, 'page')} to {where}."
        yield f"Tokens: {report.input_tokens:,} in, {report.output_tokens:,} out."
        written = f"{count(report.rows_written, 'row')} of {count(report.documents_written, 'document')}"
        yield f"Wrote {written} to {report.table}."
    if report.values_not_found:
        yield f"Not found on their page: {count(report.values_not_found, 'value')}. See the column values_not_found."
    if report.pages_over_budget:
        waits = " The table is overwritten once all are read." if report.mode == "overwrite" else ""
        yield f"The budget leaves {count(report.pages_over_budget, 'page')} for a later run.{waits}"
    if report.stopped:
        yield f"Stopped early: {report.stopped}."
    yield from _list("Failed, and tried again next time", report.failures)
    yield from _list("Not read in full", report.gaps)


def _list(title: str, notes: "list[Note]") -> Iterator[str]:
    if notes:
        yield ""
        yield f"{title}{f' ({_LISTED} of {len(notes):,}; --json lists all)' if len(notes) > _LISTED else ''}:"
    for item in notes[:_LISTED]:
        yield f"  {item.path}{f', page {item.page}' if item.page else ''}: {item.reason}"


def show(
    config: Config,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write every column to this .xlsx or .csv file.", metavar="PATH")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print the table of a fields task, or write it to a spreadsheet.

    Example: dd-agents fields show configs/fields.yaml -o invoices.xlsx
    """
    from dd_agents.fields.config import load_config
    from dd_agents.fields.run import open_table

    if output and output.suffix.lower() not in (".xlsx", ".csv"):
        raise UsageError(f"{output} should end in .xlsx or .csv")
    task = load_config(config).task
    table = open_table(task)
    rows = table.rows()
    if output:
        from dd_agents.fields.spreadsheet import write_spreadsheet

        write_spreadsheet(task, table.columns, rows, output)
        note(f"Wrote {count(len(rows), 'row')} to {output}.")
    elif as_json:
        for row in rows:
            print_json(row)
    else:
        _print_table([*table.columns[: table.columns.index(_SHOWN[0])], *_SHOWN], rows)


def _print_table(columns: list[str], rows: list[dict[str, Any]]) -> None:
    from rich.cells import cell_len

    lines = [[plain(name) for name in columns], *([_cell(row[name]) for name in columns] for row in rows)]
    # A longer value pushes its row out of line, since a value that is cut could be misread.
    widths = [min(max(map(cell_len, column)), _CELL_WIDTH) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        )


def _cell(value: Any) -> str:
    return "" if value is None else plain(str(value))
