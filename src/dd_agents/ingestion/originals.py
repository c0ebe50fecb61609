"""Going back to the files that a store was read from."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from dd_agents.config.deal import DataRoom, load_deal
from dd_agents.config.text_file import read_passwords
from dd_agents.errors import ReadError, UsageError
from dd_agents.extraction.chains import PAGE_OCR
from dd_agents.ingestion import tasks
from dd_agents.ingestion.files import LocalFile, hash_file
from dd_agents.ingestion.stopping import private_folder
from dd_agents.ingestion.tasks import Job
from dd_agents.ingestion.workers import perform
from dd_agents.model import MEMBER_SEPARATOR, Box, Document
from dd_agents.sources.choose import choose_source, list_files, local_path
from dd_agents.sources.folder import stamp_of
from dd_agents.sources.source import Entry, Source
from dd_agents.store.reader import Store

if TYPE_CHECKING:
    from PIL.Image import Image

_CHANGED = "has changed since it was ingested: run ingest again"


class _Shelf:
    """A store's latest download or unpacked container, since pages are mostly asked for in a row."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.root: str | None = None
        self.folder: TemporaryDirectory[str] | None = None
        self.files: dict[str, LocalFile] = {}
        self.listing: tuple[Source, dict[str, Entry]] | None = None
        self.hashes: dict[tuple[Path, str], str] = {}


_shelves: "WeakKeyDictionary[Store, _Shelf]" = WeakKeyDictionary()


def source_changed(store: Store, path: str) -> bool | None:
    """Whether the file that holds this document is gone or has other bytes now. None for a remote file."""
    row = store.root_of(path)
    if row is None:
        return None
    root = store.document(row[0], pages=False)
    file = local_path(root.uri)
    if file is None or root.sha256 is None:
        return None
    hashes = _shelves.setdefault(store, _Shelf()).hashes
    try:
        key = file, stamp_of(file.stat())
        if key[1] == row[1]:
            return False
        if key not in hashes:
            hashes[key] = hash_file(file).sha256 if file.is_file() else ""
    except OSError:
        return True
    return hashes[key] != root.sha256


def has_page_images(document: Document) -> bool:
    return document.format in PAGE_OCR


def page_image(store: Store, path: str, page: int, long_edge: int) -> "Image":
    """A page of a PDF or image, from the very bytes that were read. UsageError says why there is none."""
    document = store.document(path, pages=False)
    if not has_page_images(document):
        raise UsageError(f"{path} has no page images: only PDFs and pictures do")
    if not 1 <= page <= document.page_count:
        raise UsageError(f"{path} has no page {page}: it has {document.page_count}")
    from dd_agents.extraction import render

    with _original(store, path, f"page {page} of {path} cannot be shown") as job:
        return perform(render.render_page, job.request(document.format), page, long_edge)[0]


def page_words(store: Store, path: str, page: int) -> list[tuple[str, Box]]:
    """Where each word of a PDF page's own text is. UsageError says why the file cannot be opened."""
    from dd_agents.extraction import render

    with _original(store, path, f"page {page} of {path} cannot be shown") as job:
        return perform(render.page_words, job.request("pdf"), page)[0]


@contextmanager
def original_file(store: Store, path: str) -> Iterator[Path]:
    """A document's own bytes, a member's too. UsageError says why they cannot be had."""
    with _original(store, path, f"{path} cannot be opened") as job:
        yield Path(job.file.path)


@contextmanager
def _original(store: Store, path: str, failure: str) -> Iterator[Job]:
    shelf = _shelves.setdefault(store, _Shelf())
    with shelf.lock:
        try:
            yield perform(_open, store, shelf, path)[0]
        except ReadError as error:
            raise UsageError(f"{failure}: {error.reason}") from None


def _open(store: Store, shelf: _Shelf, path: str) -> Job:
    root, _ = store.root_of(path) or (path, None)
    settings = store.settings
    if shelf.root != root or shelf.folder is None:
        if shelf.folder:
            shelf.folder.cleanup()
        shelf.root, shelf.folder, shelf.files = root, private_folder(), {}
    folder = Path(shelf.folder.name)
    has_passwords = settings.passwords_file and Path(settings.passwords_file).is_file()
    passwords = read_passwords(settings.passwords_file) if has_passwords else ()
    job = Job(_root_file(store, shelf, store.document(root, pages=False), folder), folder, settings, passwords)
    inside = root
    for name in path.removeprefix(root).split(MEMBER_SEPARATOR)[1:]:
        inside += MEMBER_SEPARATOR + name
        member = store.document(inside, pages=False)
        file = folder / str(member.sha256)
        if not file.exists():
            tasks.unpack_again(job)
        if not file.exists():
            raise ReadError("its container no longer opens. Is the passwords file still there?")
        job = replace(job, file=LocalFile(str(file), file.name, member.size or 0))
    return job


def _root_file(store: Store, shelf: _Shelf, root: Document, folder: Path) -> LocalFile:
    sha256 = str(root.sha256)
    if file := local_path(root.uri):
        if source_changed(store, root.path):
            raise ReadError(f"the file is gone or {_CHANGED}")
        return LocalFile(str(file), sha256, root.size or 0)
    if sha256 not in shelf.files:
        if shelf.listing is None or root.path not in shelf.listing[1]:
            shelf.listing = _list_again(store, root)
        source, entries = shelf.listing
        if root.path not in entries:
            raise ReadError("the file is no longer in the room")
        fetched = tasks.fetch(source, entries[root.path], folder, store.settings)
        if fetched.sha256 != sha256:
            raise ReadError(f"the file {_CHANGED}")
        shelf.files[sha256] = fetched
    return shelf.files[sha256]


def _list_again(store: Store, root: Document) -> tuple[Source, dict[str, Entry]]:
    """Credentials are not in the store, so they come from the config or the environment once more."""
    config = local_path(store.meta("config") or "")
    room = load_deal(config).data_room if config and config.is_file() else None
    if not (room or store.source) and root.uri.startswith(("http://", "https://")):  # a site cannot be listed
        source = choose_source(DataRoom(root.uri))
        return source, {root.path: next(iter(source.entries()))}
    source = store.source or choose_source(room or DataRoom(store.meta("room") or root.uri))
    return source, {entry.path: entry for entry in list_files(source, DataRoom())}
