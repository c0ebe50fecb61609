"""Reading single files with no store: the same run as an ingest, kept in memory."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from dd_agents.config.deal import DataRoom
from dd_agents.config.settings import Settings
from dd_agents.config.text_file import read_passwords
from dd_agents.errors import UsageError
from dd_agents.ingestion.futures import run_to_end
from dd_agents.ingestion.reading import Run
from dd_agents.ingestion.recipes import PassingRecipes
from dd_agents.ingestion.stopping import private_folder, stopping_as_on_ctrl_c
from dd_agents.ingestion.trees import TreeReader
from dd_agents.ingestion.usage import Meter
from dd_agents.ingestion.workers import Workers
from dd_agents.model import MEMBER_SEPARATOR, Document, Page
from dd_agents.sources.choose import choose_source, local_path
from dd_agents.sources.source import Entry, Source
from dd_agents.store.locking import passing_writer
from dd_agents.store.writer import Writer
from dd_agents.structure.cited import cite_blocks
from dd_agents.structure.tree import outline_of


def extract_file(file: str | bytes, settings: Settings, name: str | None = None) -> Document:
    """A path, a URL or a file's bytes, with its members nested inside."""
    with ExitStack() as stack:
        return _extract(file, settings, name, stack, Writer.pages)


@contextmanager
def streaming_file(file: str | bytes, settings: Settings, name: str | None = None) -> Iterator[Document]:
    """The same, for a caller that only goes through each long sheet in order, and does so inside the block."""
    with ExitStack() as stack:
        yield _extract(file, settings, name, stack, Writer.streamed_pages)


def _extract(
    file: str | bytes,
    settings: Settings,
    name: str | None,
    stack: ExitStack,
    pages_of: Callable[[Writer, int | None], list[Page]],
) -> Document:
    """The store stays open on `stack`."""
    passwords = read_passwords(settings.passwords_file)
    with stopping_as_on_ctrl_c(), private_folder() as folder:
        writer = stack.enter_context(passing_writer(Path(folder)))
        if isinstance(file, bytes):
            copy = Path(folder, "document")
            copy.write_bytes(file)
            source, entry = _locate(str(copy))
            entry = replace(entry, uri="")
        else:
            source, entry = _locate(file)
        entry = replace(entry, path=name or entry.path)
        with closing(Workers(settings, start_inline=True)) as workers:
            warn = cache(logging.getLogger("dd_agents").warning)  # each message once
            run = Run(writer, workers, PassingRecipes(settings), Meter(None), passwords, warn)
            tree = run_to_end(partial(TreeReader(run).read, source, entry))
        documents = {
            content.document.path: replace(content.document, pages=pages_of(writer, content.id), members=[])
            for content in tree
        }
    for document in documents.values():
        cite_blocks(document.pages, outline_of(document.pages))
    for path, document in list(documents.items())[1:]:
        documents[path.rpartition(MEMBER_SEPARATOR)[0]].members.append(document)
    return documents[entry.path]


def _locate(location: str) -> tuple[Source, Entry]:
    path = local_path(location)
    if path and not path.exists():
        raise UsageError(f"there is no file {location}")
    if path and path.is_dir():
        raise UsageError(f"{location} is a folder: use ingest for a folder")
    source = choose_source(DataRoom(location))
    entry, *others = source.entries()
    if others:
        raise UsageError(f"{source.identity} is a folder: use ingest for a folder")
    return source, entry


def with_members(document: Document) -> Iterator[Document]:
    """The document, then everything inside it."""
    yield document
    for member in document.members:
        yield from with_members(member)
