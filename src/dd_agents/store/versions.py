"""What each path held in each run, and the way from an old path to its text or its new place."""

from typing import NamedTuple

from dd_agents.model import MEMBER_SEPARATOR, Document
from dd_agents.store.reader import Store
from dd_agents.store.records import decode_document
from dd_agents.store.schema import UNHASHED

_EVERY_RUN = 2**62


class Version(NamedTuple):
    mark: str  # its hash, or what stands in for one
    content_id: int | None

    @property
    def sha256(self) -> str | None:
        return None if self.mark.startswith(UNHASHED) else self.mark


class Held(NamedTuple):
    """A version that the store has kept."""

    document: Document  # without its pages
    content_id: int | None
    run: int  # that first saw it


State = dict[str, Version]


def is_within(path: str, place: str) -> bool:
    """Whether `path` is that file, or lies in that folder or container."""
    return path == place or path.startswith((f"{place}/", place + MEMBER_SEPARATOR))


def state_after(store: Store, run: int) -> State:
    rows = store.connection.execute(
        "SELECT path, sha256, content_id, max(run_id) FROM versions WHERE run_id <= ? GROUP BY path", (run,)
    )
    return {path: Version(mark, content_id) for path, mark, content_id, _ in rows if mark}


def version_after(store: Store, path: str, run: int | None) -> tuple[Version, int] | None:
    """The last that the path had by then, with the run that first saw it."""
    row = store.connection.execute(
        "SELECT sha256, content_id, run_id FROM versions WHERE path = ? AND run_id <= ? AND sha256 NOT NULL"
        " ORDER BY run_id DESC",
        (path, run or _EVERY_RUN),
    ).fetchone()
    return (Version(row[0], row[1]), row[2]) if row else None


def held_version(store: Store, path: str, run: int | None) -> Held | None:
    """One that was never read, or was forgotten, has no pages."""
    if (found := version_after(store, path, run)) is None:
        return None
    version, first_seen = found
    row = store.connection.execute("SELECT document FROM contents WHERE id = ?", (version.content_id,)).fetchone()
    document = decode_document(row[0]) if row else Document(path=path)
    document.path, document.sha256 = path, version.sha256
    return Held(document, version.content_id, first_seen)


def moved_to(store: Store, path: str) -> str | None:
    """Where the last bytes of a path that has left the room have turned up since, best under the same name."""
    if (found := version_after(store, path, None)) is None or not found[0].sha256:
        return None
    rows = store.connection.execute(
        "SELECT DISTINCT path FROM entries JOIN versions USING (path, sha256) WHERE sha256 = ? AND run_id > ?",
        (found[0].sha256, found[1]),
    )
    return min((home for (home,) in rows), key=lambda home: (name_of(home) != name_of(path), home), default=None)


def first_run_with(store: Store, place: str) -> int | None:
    """The first in which the room had this file or folder."""
    rows = store.connection.execute("SELECT path, run_id FROM versions")
    return min((run for path, run in rows if is_within(path, place)), default=None)


def first_of_several(store: Store, path: str) -> int | None:
    """The run in which a path got its first bytes, if it has had others since."""
    query = "SELECT min(run_id), count(DISTINCT sha256) FROM versions WHERE path = ?"
    run, versions = store.connection.execute(query, (path,)).fetchone()
    return run if versions > 1 else None


def name_of(path: str) -> str:
    return path.rpartition("/")[2]
