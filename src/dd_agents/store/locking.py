"""Opening a store for writing: its folder, its lock, its format and its log."""

import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dd_agents.errors import StoreError
from dd_agents.store.location import refuse_unsafe
from dd_agents.store.migrate import migrate
from dd_agents.store.schema import (
    BUSY_SECONDS,
    FORMAT_VERSION,
    SCHEMA,
    STORE_NAME,
    check_format,
    read_meta,
    sqlite_uri,
    store_errors,
    write_meta,
)
from dd_agents.store.writer import Writer

SCRATCH_NAME = ".scratch"


class BusyStoreError(StoreError):
    """Another process holds the store's lock."""


@contextmanager
def passing_writer(scratch: Path) -> Iterator[Writer]:
    """A store that nobody searches. It is in memory, and past 64 MB in a temporary file that SQLite removes."""
    with closing(_connect("")) as connection:
        connection.execute("PRAGMA cache_size = -65536")
        _create(connection)
        yield Writer(connection, scratch, indexed=False)


@contextmanager
def locked_writer(folder: Path) -> Iterator[Writer]:
    """Lock the store in `folder`, creating or migrating it if need be. An error drops what is not committed."""
    refuse_unsafe(folder)
    file = folder / STORE_NAME
    with _locked(folder) as scratch, store_errors(file), closing(_connect(file)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            _create(connection)
        check_format(connection, file)
        # The log lets readers go on while we write. At rest the store is one file again, which can be copied.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        try:
            migrate(connection)
            if read_meta(connection, "identity") is None:
                write_meta(connection, {"identity": secrets.token_hex(8)})
                connection.commit()
            yield Writer(connection, scratch)
            connection.commit()
        finally:
            with suppress(sqlite3.OperationalError):  # a reader still has it open, or the disk is full
                connection.rollback()
                connection.executescript(
                    "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE;"
                )


def copy_store(folder: Path, target: Path) -> None:
    """Copy a store into another folder, with whatever its log holds."""
    file = folder.absolute() / STORE_NAME
    with (
        store_errors(file),
        closing(sqlite3.connect(sqlite_uri(file, "ro"), uri=True)) as original,
        closing(_connect(target / STORE_NAME)) as copy,
    ):
        original.backup(copy)


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """Hold the folder's lock, and give a private scratch folder for as long."""
    from filelock import FileLock, Timeout

    file, scratch = folder / STORE_NAME, folder.absolute() / SCRATCH_NAME
    lock = FileLock(folder / ".lock", mode=0o600)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            folder.chmod(0o700)
        lock.acquire(blocking=False)
        if not file.exists():
            file.touch(0o600)
        shutil.rmtree(scratch, ignore_errors=True)  # left by a run that was killed
        scratch.mkdir(0o700)
    except Timeout:
        raise BusyStoreError(f"another dd-agents process is writing to {folder}: wait until it ends") from None
    except OSError as error:
        lock.release()
        raise StoreError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


def _connect(file: Path | str) -> sqlite3.Connection:
    # Under a notebook's event loop the run itself moves to another thread.
    return sqlite3.connect(file, timeout=BUSY_SECONDS, check_same_thread=False)


def _create(connection: sqlite3.Connection) -> None:
    connection.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
