"""Exports that give each document files of its own."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

from dd_agents.config.settings import Settings
from dd_agents.exports.json_stream import write_line
from dd_agents.exports.rows import document_row
from dd_agents.exports.spreadsheets import write_csv
from dd_agents.exports.stream import write_documents
from dd_agents.exports.tables import numbered_tables, table_records, write_workbook
from dd_agents.exports.target import is_inside, write_errors
from dd_agents.exports.tree import ExportFolder
from dd_agents.model import Document

FileKind = Literal["text", "markdown", "tables", "tables-csv", "tables-xlsx"]

EXPORTS_FOLDER = "exports"  # in the store's folder


def write_tree(documents: Iterable[Document], kind: FileKind, folder: Path, *, room: Path | None = None) -> int:
    """Returns the number of files. `room` is a folder to keep out of."""
    with write_errors(folder), ExportFolder(folder, kind, room) as tree:
        for document in documents:
            _write_files(document, kind, tree)
    return tree.files


def rows_with_files(
    documents: Iterable[Document], folder: Path, settings: Settings, room: Path | None, **naming: str | None
) -> Iterator[dict[str, Any]]:
    """A row for each document. Its full text, Markdown and tables are written on the way, so its paths are true."""
    wanted: dict[FileKind, bool] = {"text": settings.text, "markdown": settings.markdown, "tables": settings.tables}
    kinds = [kind for kind, is_on in wanted.items() if is_on and not is_inside(folder, room)]
    with write_errors(folder), ExitStack() as stack:
        trees = {kind: stack.enter_context(ExportFolder(folder / kind, kind, room)) for kind in kinds}
        for document in documents:
            files = {kind: _write_files(document, kind, tree) for kind, tree in trees.items()}
            yield document_row(document, {kind: str(file) if file else None for kind, file in files.items()}, **naming)


def _write_files(document: Document, kind: FileKind, tree: ExportFolder) -> Path | None:
    """Returns the last file written. A document without tables gets no file of tables."""
    file = None
    if kind == "text" or kind == "markdown":
        file, stream = tree.create(document.path, ".txt" if kind == "text" else ".md")
        with stream:
            write_documents([document], kind, stream)
    elif kind == "tables-csv":
        for page, index, table in numbered_tables(document):
            file, stream = tree.create(document.path, f".p{page.number}.t{index}.csv")
            with stream:
                write_csv(table.rows, stream)
    elif any(page.tables for page in document.pages):
        file, stream = tree.create(document.path, ".tables.json" if kind == "tables" else ".tables.xlsx")
        with stream:
            if kind == "tables":
                write_line(table_records(document), stream)
            else:
                write_workbook(document, stream, file.parent)
    return file
