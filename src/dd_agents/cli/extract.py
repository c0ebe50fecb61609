"""`dd-agents extract`."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from dd_agents.cli import options
from dd_agents.cli.output import count, note, plain


def extract(
    files: Annotated[list[str], Argument(help="Paths or URLs; - reads stdin.", metavar="FILE...")],
    format: Annotated[
        Literal["text", "markdown", "json", "units", "tables", "rows"], Option("--format", help="What to print.")
    ] = "text",
    output: options.OutputFile = None,
    pages: options.Pages = None,
    languages: options.Languages = None,
    ocr: options.Ocr = None,
    ocr_backend: options.Backend = None,
    encoding: options.Encoding = None,
    passwords_file: options.PasswordsFile = None,
    text: options.Text = None,
    tables: options.Tables = None,
    max_pages: options.MaxPages = None,
    max_file_mb: options.MaxFileMb = None,
    max_ocr_pages: options.MaxOcrPages = None,
    workers: options.Workers = None,
    source_uri: options.SourceUri = None,
    schema_version: options.SchemaVersion = None,
    as_json: Annotated[bool, Option("--json", help="Short for --format json.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Read files and print their text, with no store.

    Exits 1 when a file cannot be read at all.

    Example: dd-agents extract msa.pdf --format markdown --pages 1-5,8
    """
    from dd_agents.config.deal import make_settings
    from dd_agents.exports.stream import require_enabled, write_documents
    from dd_agents.exports.target import output_file
    from dd_agents.ingestion.extract import streaming_file, with_members
    from dd_agents.model import Document
    from dd_agents.sources.choose import local_path

    settings = make_settings(
        pages=pages,
        languages=languages,
        ocr=ocr,
        ocr_backend=ocr_backend,
        encoding=encoding,
        passwords_file=passwords_file,
        text=text,
        tables=tables,
        max_pages=max_pages,
        max_file_mb=max_file_mb,
        max_ocr_pages=max_ocr_pages,
        workers=workers,
    )
    format = "json" if as_json else format
    require_enabled(format, settings)
    statuses = []

    def documents() -> Iterator[Document]:
        for file in dict.fromkeys(files):
            # With several files, equal names in different folders must stay apart.
            name = "stdin" if file == "-" else file if len(files) > 1 and local_path(file) else None
            with streaming_file(sys.stdin.buffer.read() if file == "-" else file, settings, name) as document:
                statuses.append(document.status)
                for one in with_members(document):
                    for gap in one.gaps if not quiet or document.status == "failed" else ():
                        note(f"{plain(one.path)}: {plain(gap.reason)} [{gap.code}]. {plain(gap.remedy)}")
                    yield one

    inputs = [Document(path="", uri=path.resolve().as_uri()) for path in map(local_path, files) if path]
    with output_file(output, inputs) if output else nullcontext(sys.stdout.buffer) as stream:
        written = write_documents(documents(), format, stream, source_uri=source_uri, schema_version=schema_version)
    if not quiet and (output or format == "units"):
        noun = {"units": "text unit", "tables": "table"}.get(format, "document")
        note(f"Wrote {count(written, noun)} from {count(len(statuses), 'file')} to {output or 'stdout'}.")
    if "failed" in statuses:
        raise Exit(1)
