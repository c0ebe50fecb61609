"""`dd-agents export`."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

from typer import Argument, Option

from dd_agents.cli.options import DEFAULT_STORE, AsJson, Out, Quiet, SchemaVersion, SourceUri
from dd_agents.cli.output import count, note, print_json
from dd_agents.errors import UsageError

if TYPE_CHECKING:
    from dd_agents.exports.files import FileKind
    from dd_agents.model import Document

Kind = Literal["documents", "text", "markdown", "tables", "units", "rows", "bigquery-schema"]
TableFormat = Literal["json", "csv", "xlsx"]

_STDOUT = Path("-")
_TABLE_FILES: "dict[TableFormat, FileKind]" = {"json": "tables", "csv": "tables-csv", "xlsx": "tables-xlsx"}


def export(
    kind: Annotated[Kind, Argument(help="What to export.", show_default=False)],
    out: Out = DEFAULT_STORE,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A folder for text, markdown and tables (default: exports/KIND in the store's folder), "
            "a file for the others (default: stdout). - is stdout.",
            metavar="PATH",
        ),
    ] = None,
    format: Annotated[TableFormat, Option("--format", help="For tables: the kind of file.")] = "json",
    source_uri: SourceUri = None,
    schema_version: SchemaVersion = None,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Write the room's documents for people, agents or data pipelines.

    Example: dd-agents export units -o units.jsonl --source-uri gs://deals/falcon
    """
    if format != "json" and (kind != "tables" or output == _STDOUT):
        raise UsageError(f"--format {format} is for `export tables` to a folder")
    if (source_uri or schema_version) and kind not in ("units", "rows"):
        raise UsageError("--source-uri and --schema-version are for `export units` and `export rows`")
    if kind == "bigquery-schema":
        _write_schema(output)
        return

    from dd_agents.exports.files import EXPORTS_FOLDER, rows_with_files, write_tree
    from dd_agents.exports.stream import require_enabled, write_documents, write_lines
    from dd_agents.ingestion.opening import open_store
    from dd_agents.sources.choose import local_path

    store = open_store(out.expanduser())
    require_enabled(kind, store.settings)
    identity = store.meta("room")
    room = local_path(identity) if identity else None
    if source_uri and not (room and room.is_file()):
        source_uri = source_uri.removesuffix("/") + "/"
    if output and output.resolve() == store.file.resolve():
        raise UsageError(f"{output} is the store itself: name another place with --output")
    statuses: list[str] = []

    def documents() -> "Iterator[Document]":
        for document in store.streamed_documents():
            statuses.append(document.status)
            yield document

    if kind in ("text", "markdown", "tables") and output != _STDOUT:
        files = _TABLE_FILES[format] if kind == "tables" else kind
        output = output or store.folder / EXPORTS_FOLDER / files
        written, noun = write_tree(documents(), files, output, room=room), "file"
    else:
        with _open(output, room) as stream:
            naming = {"source_uri": source_uri, "schema_version": schema_version}
            if kind == "rows":
                rows = rows_with_files(documents(), store.folder / EXPORTS_FOLDER, store.settings, room, **naming)
                written = write_lines(rows, stream)
            else:
                written = write_documents(documents(), "json" if kind == "documents" else kind, stream, **naming)
        noun = {"units": "unit", "tables": "table"}.get(kind, "record")
    _summarise(written, noun, statuses, None if output == _STDOUT else output, as_json=as_json, quiet=quiet)


def _open(output: Path | None, room: Path | None = None) -> AbstractContextManager[BinaryIO]:
    from dd_agents.exports.target import output_file

    return nullcontext(sys.stdout.buffer) if output in (None, _STDOUT) else output_file(output, room=room)


def _write_schema(output: Path | None) -> None:
    import msgspec

    from dd_agents.exports.units import bigquery_schema

    with _open(output) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(bigquery_schema())) + b"\n")


def _summarise(
    written: int, noun: str, statuses: list[str], output: Path | None, *, as_json: bool, quiet: bool
) -> None:
    with_gaps = len(statuses) - statuses.count("complete")
    if as_json and output:
        print_json({"output": str(output), "written": written, "documents": len(statuses), "with_gaps": with_gaps})
    elif not quiet:
        gaps = f", {with_gaps:,} with gaps" if with_gaps else ""
        note(f"Wrote {count(written, noun)} to {output or 'stdout'} from {count(len(statuses), 'document')}{gaps}.")
