"""The one process that writes a store."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dd_agents.errors import StoreError
from dd_agents.extraction.assemble import timestamp
from dd_agents.ingestion.files import MemberRecord
from dd_agents.ingestion.recipes import Recipe, code_version
from dd_agents.ingestion.tasks import Finished
from dd_agents.model import Document, Gap
from dd_agents.search import index
from dd_agents.store.reader import decode_document, decode_page, read_meta
from dd_agents.store.schema import BUSY_SECONDS, FORMAT_VERSION, SCHEMA, STORE_NAME, check_format, store_errors

SCRATCH_NAME = ".scratch"
_encode = msgspec.msgpack.encode
_decode_members = msgspec.msgpack.Decoder(list[MemberRecord]).decode


class Content(Struct):
    """A reading of some bytes, wherever they lie in the room."""

    id: int | None
    document: Document  # without a path or pages
    members: list[MemberRecord] = []
    recipe: Recipe | None = None  # None when the next run must read it again


class Root(NamedTuple):
    stamp: str | None
    recipe: str | None


class Writer:
    """Changes last from `commit`, and each method leaves the store whole."""

    def __init__(self, connection: sqlite3.Connection, scratch: Path, indexed: bool = True) -> None:
        self.connection = connection
        self.indexed = indexed
        self.scratch = scratch
        self.run_id = 0

    def commit(self) -> None:
        self.connection.commit()

    def meta(self, key: str) -> str | None:
        return read_meta(self.connection, key)

    def begin_run(self, meta: dict[str, str]) -> None:
        self.connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta.items())
        self.run_id = self.connection.execute("INSERT INTO runs (started_at) VALUES (?)", (timestamp(),)).lastrowid or 0

    def end_run(self, summary: str) -> None:
        self.connection.execute(
            "UPDATE runs SET finished_at = ?, summary = ? WHERE id = ?", (timestamp(), summary, self.run_id)
        )

    def find_content(self, sha256: str, holds: Callable[[str], bool]) -> Content | None:
        rows = self.connection.execute(
            "SELECT id, reusable, run_id, recipe, document, members FROM contents WHERE sha256 = ? ORDER BY id DESC",
            (sha256,),
        )
        for content_id, reusable, run_id, recipe, document, members in rows.fetchall():
            if run_id == self.run_id or (reusable and holds(recipe)):
                kept = json.loads(recipe) if reusable else None
                return Content(content_id, decode_document(document), _decode_members(members), kept)
        return None

    def is_forgotten(self, sha256: str) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM forgotten WHERE sha256 = ?", (sha256,)).fetchone())

    def add_content(self, sha256: str, read: Finished, members: list[MemberRecord], recipe: Recipe | None) -> Content:
        execute = self.connection.execute
        content_id = execute(
            "INSERT INTO contents (sha256, run_id, reusable, recipe, document, members) VALUES (?, ?, ?, ?, ?, ?)",
            (sha256, self.run_id, recipe is not None, json.dumps(recipe), _encode(read.document), _encode(members)),
        ).lastrowid
        insert = "INSERT INTO pages (content_id, number, data) VALUES (?, ?, ?)"
        rows = [(execute(insert, (content_id, n, data)).lastrowid or 0, terms) for n, data, terms in read.pages]
        if self.indexed:
            index.add(self.connection, rows)
        if recipe is not None:
            execute("DELETE FROM parts WHERE sha256 = ?", (sha256,))
        return Content(content_id, read.document, members, recipe)

    def remove_contents(self, content_ids: Iterable[int]) -> None:
        for key in [(content_id,) for content_id in content_ids]:
            pages = self.connection.execute("SELECT id, data FROM pages WHERE content_id = ?", key)
            index.remove(self.connection, ((page_id, decode_page(data)) for page_id, data in pages))
            self.connection.execute("DELETE FROM pages WHERE content_id = ?", key)
            self.connection.execute("DELETE FROM contents WHERE id = ?", key)

    def drop_leftovers(self) -> None:
        """Readings under other settings stay, so that going back to them costs nothing."""
        unused = self.connection.execute(
            """SELECT id FROM contents
            WHERE (instr(recipe, ?) = 0 OR sha256 NOT IN (SELECT sha256 FROM entries WHERE sha256 NOT NULL))
            AND id NOT IN (SELECT content_id FROM entries WHERE content_id NOT NULL)
            AND id NOT IN (SELECT content_id FROM versions WHERE content_id NOT NULL)""",
            (code_version(),),
        )
        self.remove_contents(content_id for (content_id,) in unused)
        self.connection.execute(
            "DELETE FROM parts WHERE sha256 NOT IN (SELECT sha256 FROM entries WHERE root IN "
            "(SELECT root FROM entries WHERE path = root AND recipe IS NULL) AND sha256 NOT NULL)"
        )

    def find_part(self, sha256: str, key: str) -> bytes | None:
        row = self.connection.execute("SELECT data FROM parts WHERE sha256 = ? AND key = ?", (sha256, key)).fetchone()
        return row[0] if row else None

    def add_part(self, sha256: str, key: str, data: bytes) -> None:
        self.connection.execute("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", (sha256, key, data))

    def add_usage(self, path: str, document: Document, seconds: float) -> None:
        self.connection.execute(
            "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?)",
            (self.run_id, path, document.status, document.text_pages, document.ocr_pages, seconds),
        )

    def roots(self) -> dict[str, Root]:
        rows = self.connection.execute("SELECT path, stamp, recipe FROM entries WHERE path = root")
        return {path: Root(stamp, recipe) for path, stamp, recipe in rows}

    def documents(self) -> Iterator[tuple[Document, bool]]:
        """Each document without its pages, and whether it is a member."""
        for data, is_member in self.connection.execute("SELECT document, path != root FROM entries ORDER BY path"):
            yield decode_document(data), is_member

    def set_tree(self, root: str, tree: list[Content], stamp: str | None = None, recipe: Recipe | None = None) -> None:
        """Replace a file and its members, which come after it. An empty tree removes them."""
        self.connection.execute("DELETE FROM entries WHERE root = ?", (root,))
        recipe_text = None if recipe is None else json.dumps(recipe)
        self.connection.executemany(
            "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (d.path, root, content.id, d.sha256, d.status, *own, _encode(d))
                for content in tree
                for d in [content.document]
                for own in [(stamp, recipe_text) if d.path == root else (None, None)]
            ),
        )
        if not tree or tree[0].document.sha256:  # a file that cannot be opened today has not changed
            self._record_versions(root, tree)

    def _record_versions(self, root: str, tree: list[Content]) -> None:
        rows = self.connection.execute(
            "SELECT path, sha256, content_id, max(run_id) FROM versions WHERE root = ? GROUP BY path", (root,)
        )
        latest = {path: (sha256, content_id, run_id) for path, sha256, content_id, run_id in rows}
        changes: list[tuple[str, int, str, str | None, int | None]] = []
        for content in tree:
            path, sha256 = content.document.path, content.document.sha256
            old_sha256, old_id, run_id = latest.get(path, (None, None, 0))
            if sha256 and sha256 != old_sha256:
                changes.append((path, self.run_id, root, sha256, content.id))
            elif sha256 and content.id not in (None, old_id):  # the same bytes, read anew
                changes.append((path, run_id, root, sha256, content.id))
        # Members can only leave a container whose bytes changed.
        if not tree or tree[0].document.sha256 != latest.get(root, (None,))[0]:
            gone = latest.keys() - {content.document.path for content in tree}
            changes += [(path, self.run_id, root, None, None) for path in gone if latest[path][0]]
        self.connection.executemany("INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?)", changes)

    def mark_outdated(self, root: str, gap: Gap) -> None:
        """Keep a changed file's text until it is read again, but not as complete."""
        (data,) = self.connection.execute("SELECT document FROM entries WHERE path = ?", (root,)).fetchone()
        document = decode_document(data)
        if all(old.code != gap.code for old in document.gaps):
            document.gaps.append(gap)
        if document.status == "complete":
            document.status = "incomplete"
        self.connection.execute(
            "UPDATE entries SET document = ?, status = ?, recipe = NULL WHERE path = ?",
            (_encode(document), document.status, root),
        )


def _connect(file: Path | str) -> sqlite3.Connection:
    # Under a notebook's event loop the run itself moves to another thread.
    return sqlite3.connect(file, timeout=BUSY_SECONDS, check_same_thread=False)


def _create(connection: sqlite3.Connection) -> None:
    connection.executescript(f"BEGIN; {SCHEMA} {index.SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


@contextmanager
def passing_writer(scratch: Path) -> Iterator[Writer]:
    """A store in memory, which nobody searches."""
    with closing(_connect(":memory:")) as connection:
        _create(connection)
        yield Writer(connection, scratch, indexed=False)


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """Lock the store in `folder`, creating both if need be. What is not committed when an error arises is dropped."""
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
        raise StoreError(f"another dd-agents process is writing to {folder}: wait until it ends") from None
    except OSError as error:
        lock.release()
        raise StoreError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        with store_errors(file), closing(_connect(file)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create(connection)
            check_format(connection, file)
            # The log lets readers go on while we write. At rest the store is one file again, which can be copied.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            try:
                yield Writer(connection, scratch)
                connection.commit()
            finally:
                with suppress(sqlite3.OperationalError):  # a reader still has it open, or the disk is full
                    connection.rollback()
                    connection.executescript(
                        "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE;"
                    )
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
