"""Erasing documents from a store, so that neither its tables nor its free space hold their text."""

import hashlib
import json
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dd_agents.errors import StoreError, UsageError
from dd_agents.model import MEMBER_SEPARATOR, Document, make_gap
from dd_agents.sources.choose import local_path
from dd_agents.store import derived
from dd_agents.store.changes import containers
from dd_agents.store.records import decode_document, decode_members
from dd_agents.store.schema import UNHASHED
from dd_agents.store.versions import is_within, name_of
from dd_agents.store.writer import Writer

_EMPTY = hashlib.sha256().hexdigest()  # says nothing, and is shared by every failed upload
_PENDING = "scrub_pending"
_IS_HASH = f"sha256 NOT LIKE '{UNHASHED}%'"
_AMONG = "IN (SELECT value FROM json_each(?))"


class Kept(Struct):
    """A file that was inside an erased one, or at its path before it, and that the room holds elsewhere."""

    name: str
    still_at: list[str]


class Plan(Struct):
    hashes: set[str]
    paths: list[str]  # every path that has, or once had, those bytes
    kept: list[Kept]


class _Version(NamedTuple):
    run: int
    sha256: str | None


class _History:
    """The versions of each path, and the runs in which bytes left one path for another."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.rows: dict[str, list[_Version]] = defaultdict(list)
        self._left: dict[tuple[int, str | None], list[str]] = defaultdict(list)
        self._came: set[tuple[int, str | None]] = set()
        query = f"SELECT path, run_id, sha256 FROM versions WHERE sha256 IS NULL OR {_IS_HASH} ORDER BY run_id"
        for path, run, sha256 in connection.execute(query):
            if self.rows[path]:
                self._left[run, self.rows[path][-1].sha256].append(path)
            self._came.add((run, sha256))
            self.rows[path].append(_Version(run, sha256))

    def lineage(self, path: str) -> tuple[set[str], set[str]]:
        """A document's versions, back through its moves; and other documents that only had its path before it.

        Those moved on when it came, as files do when a room is renumbered.
        """
        own: set[str] = set()
        others: set[str] = set()
        waiting, seen = [(path, sys.maxsize)], set()
        while waiting:
            seen.add(place := waiting.pop())
            path, until = place
            is_first = True
            for run, sha256 in reversed([row for row in self.rows.get(path, []) if row.run < until]):
                if sha256 and sha256 != _EMPTY:
                    if not is_first and (until, sha256) in self._came:
                        others.add(sha256)
                        break
                    own.add(sha256)
                    is_first = False
                    sources = self._left.get((run, sha256), [])
                    if sources[1:]:  # of several files with the same bytes, the one that kept its name
                        sources = [source for source in sources if name_of(source) == name_of(path)]
                    waiting += [(source, run) for source in sources if (source, run) not in seen]
                until = run
        return own, others - own


def plan_erasure(writer: Writer, places: Iterable[str], keep_current: bool = False) -> Plan | None:
    """None if the store knows none of these spellings of a file or folder."""
    execute = writer.connection.execute
    current: dict[str, str | None] = dict(execute("SELECT path, sha256 FROM entries"))
    history = _History(writer.connection)
    known = current.keys() | history.rows.keys()
    named = next(filter(None, ({path for path in known if is_within(path, place)} for place in places)), None)
    if named is None:
        return None
    outermost = {path for path in named if named.isdisjoint(containers(path))}
    lineages = {path: history.lineage(path) for path in outermost}
    hashes = {current.get(path) for path in outermost}.union(*(own for own, _ in lineages.values()))
    if keep_current:
        hashes -= {current.get(path) for path in outermost}
    else:
        hashes |= {_unread_hash(writer, path) for path in outermost & current.keys()}
    own = {sha256 for sha256 in hashes if sha256 and sha256 != _EMPTY}

    gone = {path for path, sha256 in current.items() if sha256 in own}
    homes: dict[str, list[str]] = defaultdict(list)
    for path, sha256 in current.items():
        if sha256 and path not in gone and gone.isdisjoint(containers(path)):
            homes[sha256].append(path)
    erased, kept = _with_members(writer, own, homes)
    moved_on = ((path, sha256) for path, (_, others) in sorted(lineages.items()) for sha256 in others - erased)
    kept += [Kept(f"the file that was at {path} before", homes[sha256]) for path, sha256 in moved_on if sha256 in homes]
    paths = gone | {path for path, rows in history.rows.items() if any(row.sha256 in erased for row in rows)}
    paths |= {path for path in current if not gone.isdisjoint(containers(path))}
    return Plan(erased, sorted(paths if keep_current else paths | named), kept)


def _unread_hash(writer: Writer, path: str) -> str | None:
    """The bytes of a file that no run has finished, of which the store may hold parts all the same."""
    document = _entry(writer, path)
    if MEMBER_SEPARATOR in path or (document.sha256 and all(gap.code != "not_read_yet" for gap in document.gaps)):
        return None
    if (file := local_path(document.uri)) is None:
        raise UsageError(f"{path} has not been downloaded in full: run ingest first, or exclude it in the deal config")
    if all(gap.code != "not_a_file" for gap in document.gaps) and file.is_file():
        with suppress(OSError), file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def _with_members(writer: Writer, hashes: set[str], homes: dict[str, list[str]]) -> tuple[set[str], list[Kept]]:
    """An ordinary contract does not become privileged by being attached to advice, so it stays where else it is."""
    erased, waiting, kept = set(hashes), list(hashes), {}
    while waiting:
        rows = writer.connection.execute("SELECT members FROM contents WHERE sha256 = ?", (waiting.pop(),)).fetchall()
        for member in (member for (data,) in rows for member in decode_members(data)):
            if member.sha256 is None or member.sha256 in erased or member.sha256 == _EMPTY:
                continue
            if member.sha256 in homes:
                kept[member.sha256] = Kept(member.name, sorted(homes[member.sha256]))
            else:
                erased.add(member.sha256)
                waiting.append(member.sha256)
    return erased, sorted(kept.values(), key=lambda one: one.name)


def erase(writer: Writer, hashes: set[str]) -> None:
    """In one transaction. A file that is still in the room stays listed, as a gap. `scrub` must follow."""
    execute, listed = writer.connection.execute, (json.dumps(sorted(hashes)),)
    execute("PRAGMA secure_delete = ON")
    writer.set_meta({_PENDING: ""})
    execute("INSERT OR IGNORE INTO forgotten SELECT value FROM json_each(?)", listed)
    _erase_history(writer.connection, hashes)
    rows = execute(f"SELECT path FROM entries WHERE sha256 {_AMONG} ORDER BY path", listed)
    gone = {path for (path,) in rows}
    for path in sorted(gone):
        if gone.isdisjoint(containers(path)):
            _leave_gap(writer, path)
    writer.remove_contents(row[0] for row in execute(f"SELECT id FROM contents WHERE sha256 {_AMONG}", listed))
    for table in ("parts", "recognised"):
        execute(f"DELETE FROM {table} WHERE sha256 {_AMONG}", listed)
    writer.commit()


def _erase_history(connection: sqlite3.Connection, hashes: set[str]) -> None:
    """A path that also held other bytes keeps its rows, without the text, so that its history stays true."""
    held: dict[str, set[str]] = defaultdict(set)
    for path, sha256 in connection.execute(f"SELECT path, sha256 FROM versions WHERE {_IS_HASH}"):
        held[path].add(sha256)
    whole = {path for path, own in held.items() if own <= hashes}
    whole |= {path for path in held if not whole.isdisjoint(containers(path))}
    whole.update(
        path
        for path, sha256 in connection.execute("SELECT path, sha256 FROM entries")
        if sha256 in hashes and path not in held
    )
    touched = whole | {path for path, own in held.items() if own & hashes}
    connection.execute(f"DELETE FROM versions WHERE path {_AMONG}", (json.dumps([*whole]),))
    connection.execute(f"DELETE FROM usage WHERE path {_AMONG}", (json.dumps([*touched]),))
    connection.execute(f"UPDATE versions SET content_id = NULL WHERE sha256 {_AMONG}", (json.dumps([*hashes]),))


def _entry(writer: Writer, path: str) -> Document:
    return decode_document(
        writer.connection.execute("SELECT document FROM entries WHERE path = ?", (path,)).fetchone()[0]
    )


def _leave_gap(writer: Writer, path: str) -> None:
    execute, inside = writer.connection.execute, path + MEMBER_SEPARATOR
    old = _entry(writer, path)
    gap = make_gap("forgotten", "the file was erased from the store")
    stub = Document(path=path, uri=old.uri, sha256=old.sha256, size=old.size, gaps=[gap], extracted_at=old.extracted_at)
    for table in ("entries", "usage"):
        execute(f"DELETE FROM {table} WHERE path >= ? AND path < ?", (inside, inside[:-1] + chr(ord(inside[-1]) + 1)))
    execute("UPDATE entries SET content_id = NULL WHERE path = ?", (path,))
    _rewrite(writer, stub)
    for outer in containers(path):
        container = _entry(writer, outer)
        if container.status == "complete":
            container.status = "incomplete"
            container.gaps.append(make_gap("member_unread", "a file inside it was erased from the store"))
        _rewrite(writer, container)


def _rewrite(writer: Writer, document: Document) -> None:
    """Without a recipe, the next run looks at the file again."""
    writer.connection.execute(
        "UPDATE entries SET document = ?, status = ?, recipe = NULL WHERE path = ?",
        (msgspec.msgpack.encode(document), document.status, document.path),
    )


def scrub(writer: Writer) -> bool:
    """Rewrite the index, the file and its log if an erasure is waiting for that, and say whether one was."""
    if writer.meta(_PENDING) is None:
        return False
    connection = writer.connection
    derived.purge(connection)
    connection.commit()
    connection.execute("VACUUM")
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise StoreError(
            "another program is in the middle of reading the store, so its file still holds the erased text: "
            "let that end, and run forget again"
        )
    writer.set_meta({_PENDING: None})
    connection.commit()
    return True
