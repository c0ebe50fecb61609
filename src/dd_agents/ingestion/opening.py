"""Opening a store. One that another version wrote is first migrated, and its derived tables are filled again."""

import logging
import os
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dd_agents.ingestion.derive import derive, derive_pieces, derived_version
from dd_agents.ingestion.stopping import private_folder
from dd_agents.model.pieces import may_be_shell
from dd_agents.store import derived, pieces
from dd_agents.store.location import danger_of
from dd_agents.store.locking import BusyStoreError, copy_store, locked_writer
from dd_agents.store.reader import OutdatedStoreError, Store, read_shells
from dd_agents.store.schema import BUSY_SECONDS, STORE_NAME
from dd_agents.store.writer import Writer

if TYPE_CHECKING:
    from dd_agents.sources.source import Source

_COMMIT_SECONDS = 2  # the most work that an interruption loses
_WAIT_SECONDS = 0.1  # between looks at a store that another process is bringing up to date

log = logging.getLogger("dd_agents")


def open_store(folder: Path, source: "Source | None" = None) -> Store:
    """The store in `folder`, for reading. The room itself is not needed."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        with suppress(OutdatedStoreError):
            return Store(folder, derived_version(), source)
        if danger_of(folder) or not (os.access(folder, os.W_OK) and os.access(folder / STORE_NAME, os.W_OK)):
            return _open_copy(folder, source)
        try:
            with open_writer(folder):
                pass
        except BusyStoreError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_WAIT_SECONDS)


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """The store in `folder`, locked for writing, and created if there is none."""
    with locked_writer(folder) as writer:
        if derived.version_of(writer.connection) != derived_version():
            _derive_again(writer)
        yield writer


def _derive_again(writer: Writer) -> None:
    waiting = derived.begin(writer.connection, derived_version())
    committed, has_said = time.monotonic(), False
    for done, content_id in enumerate(waiting, 1):
        pages = read_shells(writer.connection, content_id)
        of_pieces = (
            piece
            for page in filter(may_be_shell, pages)
            for piece in derive_pieces(page, pieces.read_all(writer.connection, content_id, page.number))
        )
        derived.add(writer.connection, content_id, derive(pages), of_pieces)
        if time.monotonic() - committed > _COMMIT_SECONDS:
            writer.commit()
            if not has_said:
                log.warning(
                    f"indexing the store for this version of dd-agents: {len(waiting) - done:,} documents to go"
                )
            committed, has_said = time.monotonic(), True
    derived.end(writer.connection, derived_version())
    writer.commit()


def _open_copy(folder: Path, source: "Source | None") -> Store:
    """A store that may not be written to is brought up to date in a copy, which lasts for as long as it is open."""
    copy = private_folder()
    copy_store(folder, Path(copy.name))
    store = open_store(Path(copy.name), source)
    weakref.finalize(store, copy.cleanup)
    return store
