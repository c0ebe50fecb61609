"""The one process that writes a store."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from dd_agents.model import Document, Gap, Page, timestamp
from dd_agents.store import derived, pieces
from dd_agents.store.reader import read_pages, read_shells, stream_sheets
from dd_agents.store.records import (
    Content,
    DerivedPiece,
    Finished,
    MemberRecord,
    Recipe,
    Root,
    decode_document,
    decode_members,
)
from dd_agents.store.schema import UNHASHED, read_meta, write_meta

_encode = msgspec.msgpack.encode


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

    def set_meta(self, values: Mapping[str, str | None]) -> None:
        write_meta(self.connection, values)

    def pages(self, content_id: int | None) -> list[Page]:
        return read_pages(self.connection, content_id)

    def streamed_pages(self, content_id: int | None) -> list[Page]:
        return stream_sheets(self.connection, content_id, read_shells(self.connection, content_id))

    def begin_run(self) -> None:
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
                return Content(content_id, decode_document(document), decode_members(members), kept)
        return None

    def is_forgotten(self, sha256: str) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM forgotten WHERE sha256 = ?", (sha256,)).fetchone())

    def add_content(
        self,
        sha256: str,
        read: Finished,
        members: list[MemberRecord],
        recipe: Recipe | None,
        sheet_pieces: Iterable[pieces.StoredPiece] = (),
        derived_pieces: Iterable[DerivedPiece] = (),
    ) -> Content:
        execute = self.connection.execute
        content_id = execute(
            "INSERT INTO contents (sha256, run_id, reusable, recipe, document, members) VALUES (?, ?, ?, ?, ?, ?)",
            (sha256, self.run_id, recipe is not None, json.dumps(recipe), _encode(read.document), _encode(members)),
        ).lastrowid
        assert content_id
        insert = "INSERT INTO pages (content_id, number, data) VALUES (?, ?, ?)"
        self.connection.executemany(insert, ((content_id, number, data) for number, data in read.pages))
        pieces.add(self.connection, content_id, sheet_pieces)
        if read.derived:
            derived.add(self.connection, content_id, read.derived, derived_pieces)
        if recipe is not None:
            execute("DELETE FROM parts WHERE sha256 = ?", (sha256,))
        return Content(content_id, read.document, members, recipe)

    def remove_contents(self, content_ids: Iterable[int]) -> None:
        for content_id in list(content_ids):
            derived.remove(self.connection, content_id)
            self.connection.execute("DELETE FROM pages WHERE content_id = ?", (content_id,))
            self.connection.execute("DELETE FROM pieces WHERE content_id = ?", (content_id,))
            self.connection.execute("DELETE FROM contents WHERE id = ?", (content_id,))

    def drop_leftovers(self, is_by_this_code: Callable[[str], bool]) -> None:
        """Remove what no run can use again. Readings under other settings stay, so that going back costs nothing."""
        in_room = "IN (SELECT sha256 FROM entries WHERE sha256 NOT NULL)"
        unused = self.connection.execute(
            f"""SELECT id, reusable AND sha256 {in_room}, recipe FROM contents
            WHERE id NOT IN (SELECT content_id FROM entries WHERE content_id NOT NULL)
            AND id NOT IN (SELECT content_id FROM versions WHERE content_id NOT NULL)"""
        )
        self.remove_contents(key for key, usable, recipe in unused if not (usable and is_by_this_code(recipe)))
        self.connection.execute(f"DELETE FROM recognised WHERE sha256 NOT {in_room}")
        self.connection.execute(
            "DELETE FROM parts WHERE sha256 NOT IN (SELECT sha256 FROM entries WHERE root IN "
            "(SELECT root FROM entries WHERE path = root AND recipe IS NULL) AND sha256 NOT NULL)"
        )

    def find_part(self, sha256: str, key: str) -> bytes | None:
        row = self.connection.execute("SELECT data FROM parts WHERE sha256 = ? AND key = ?", (sha256, key)).fetchone()
        return row[0] if row else None

    def add_part(self, sha256: str, key: str, data: bytes) -> None:
        self.connection.execute("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", (sha256, key, data))

    def recognised(self, sha256: str, path: str, code: str) -> Iterator[tuple[str, bytes]]:
        """The key and result of all that this OCR code saw in these bytes, or in a file that had their path before."""
        self.connection.execute("DELETE FROM recognised WHERE sha256 = ? AND code != ?", (sha256, code))
        return self.connection.execute(
            "SELECT key, result FROM recognised"
            " WHERE sha256 IN (SELECT ? UNION SELECT sha256 FROM versions WHERE path = ?) AND code = ?",
            (sha256, path, code),
        )

    def add_recognised(self, sha256: str, code: str, results: Mapping[str, bytes]) -> None:
        rows = ((sha256, key, code, result) for key, result in results.items())
        self.connection.executemany("INSERT OR IGNORE INTO recognised VALUES (?, ?, ?, ?)", rows)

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
        if tree and not (tree[0].document.sha256 or stamp) and self._has_other_size(tree[0].document):
            self.record_unhashed(root, str(tree[0].document.size))  # a source without stamps tells no more
        self.connection.execute("DELETE FROM entries WHERE root = ?", (root,))
        recipe_text = None if recipe is None else json.dumps(recipe)
        for content in tree:
            document = content.document
            of_root = (stamp, recipe_text) if document.path == root else (None, None)
            self.connection.execute(
                "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (document.path, root, content.id, document.sha256, document.status, *of_root, _encode(document)),
            )
        if not tree or tree[0].document.sha256:  # a file that cannot be opened today has not changed
            self._record_versions(root, tree)

    def record_unhashed(self, root: str, stamp: str | None) -> None:
        """Note that a file is new or looks changed, in case it is too large to read or the run never reaches it."""
        mark, latest = UNHASHED + (stamp or ""), self._latest_version(root)
        if not latest or latest[0] != mark:
            self.connection.execute(
                "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, NULL)", (root, self.run_id, root, mark)
            )

    def _latest_version(self, path: str) -> tuple[str | None, int] | None:
        query = "SELECT sha256, run_id FROM versions WHERE path = ? ORDER BY run_id DESC"
        row = self.connection.execute(query, (path,)).fetchone()
        return (row[0], row[1]) if row else None

    def _has_other_size(self, document: Document) -> bool:
        row = self.connection.execute("SELECT document FROM entries WHERE path = ?", (document.path,)).fetchone()
        return bool(row and document.size) and decode_document(row[0]).size not in (None, document.size)

    def _take_unhashed(self, root: str) -> int:
        """The run that first saw the file which has now been read. Its note gives way to the truth."""
        mark, run_id = self._latest_version(root) or (None, 0)
        if not (mark and mark.startswith(UNHASHED)):
            return self.run_id
        self.connection.execute("DELETE FROM versions WHERE path = ? AND run_id = ?", (root, run_id))
        return run_id

    def _record_versions(self, root: str, tree: list[Content]) -> None:
        seen_in = self._take_unhashed(root) if tree else self.run_id
        rows = self.connection.execute(
            "SELECT path, sha256, content_id, max(run_id) FROM versions WHERE root = ? GROUP BY path", (root,)
        )
        latest = {path: (sha256, content_id, run_id) for path, sha256, content_id, run_id in rows}
        changes: list[tuple[str, int, str, str | None, int | None]] = []
        for content in tree:
            path, sha256 = content.document.path, content.document.sha256
            old_sha256, old_id, run_id = latest.get(path, (None, None, 0))
            if sha256 and sha256 != old_sha256:
                changes.append((path, seen_in, root, sha256, content.id))
            elif sha256 and content.id not in (None, old_id):  # the same bytes, read anew
                changes.append((path, run_id, root, sha256, content.id))
        # Members can only leave a container whose bytes changed.
        if not tree or tree[0].document.sha256 != latest.get(root, (None,))[0]:
            gone = latest.keys() - {content.document.path for content in tree}
            changes += [(path, seen_in, root, None, None) for path in gone if latest[path][0]]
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
