"""Documents written one after another to one stream, as `extract` and `export` print them."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Literal

from dd_agents.config.settings import Settings
from dd_agents.errors import UsageError
from dd_agents.exports.json_stream import document_record, write_line
from dd_agents.model import Document

Format = Literal["text", "markdown", "json", "units", "tables", "rows"]


def require_enabled(kind: str, settings: Settings) -> None:
    """Refuses an export whose content the settings turned off."""
    if (kind == "markdown" and not settings.markdown) or (kind == "tables" and not settings.tables):
        raise UsageError(
            f"{kind} cannot be exported, as the files were read with `{kind}` turned off: "
            f"read them again without --no-{kind}, or set extraction.{kind} to true"
        )


def write_documents(
    documents: Iterable[Document],
    format: Format,
    out: BinaryIO,
    *,
    source_uri: str | None = None,
    schema_version: str | None = None,
) -> int:
    """Returns the number of records: units or tables in those formats, otherwise documents.

    Members are written only if they are among `documents`.
    """
    if format == "units":
        from dd_agents.exports.units import write_units

        return write_units(documents, out, source_uri=source_uri, schema_version=schema_version)
    if format in ("text", "markdown"):
        count = 0
        for document in documents:
            out.writelines(piece.encode("utf-8", "replace") for piece in _render(document, format))
            count += 1
        return count
    if format == "tables":
        from dd_agents.exports.tables import table_records

        return write_lines(({"path": one.path, **table} for one in documents for table in table_records(one)), out)
    if format == "rows":
        from dd_agents.exports.rows import document_row

        rows = (document_row(one, source_uri=source_uri, schema_version=schema_version) for one in documents)
        return write_lines(rows, out)
    return write_lines(map(document_record, documents), out)


def write_lines(records: Iterable[dict[str, Any]], out: BinaryIO) -> int:
    count = 0
    for record in records:
        write_line(record, out)
        count += 1
    return count


def _render(document: Document, format: Format) -> Iterator[str]:
    if format == "markdown":
        from dd_agents.exports.markdown import render_markdown

        return render_markdown(document)
    from dd_agents.exports.text import render_text

    return render_text(document)
