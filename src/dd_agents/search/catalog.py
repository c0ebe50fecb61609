"""The room's current documents and the passages that are theirs, as of one moment."""

import sqlite3
import unicodedata
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from dd_agents.citations.answers import GapNote, gap_notes
from dd_agents.errors import UsageError
from dd_agents.model import MEMBER_SEPARATOR, Document
from dd_agents.search.glossary import Glossary, glossary_with
from dd_agents.search.names import name_wording
from dd_agents.search.topics.vocabulary import Vocabulary, vocabulary_with
from dd_agents.search.wording import Wording
from dd_agents.store.facts import read_room_facts
from dd_agents.store.reader import Store
from dd_agents.store.records import decode_document

if TYPE_CHECKING:
    from dd_agents.facts.omissions import RoomFacts
    from dd_agents.search.pool import Pool


class Entry:
    def __init__(self, path: str, status: str, record: bytes, content_id: int | None, ids: range) -> None:
        self.path, self.status, self.content_id, self.ids = path, status, content_id, ids
        self._record = record

    @property
    def document(self) -> Document:
        """A fresh copy, without its pages."""
        return decode_document(self._record)


class Scope:
    """Some of the room's documents. The passages of replaced files stay in the index, but are in no scope."""

    def __init__(self, connection: sqlite3.Connection, entries: list[Entry]) -> None:
        self._connection = connection
        self.entries = entries

    @cached_property
    def pool(self) -> "Pool":
        from dd_agents.search.pool import Pool  # only a search needs numpy, which is slow to import

        return Pool(self._connection, self.entries)

    @cached_property
    def names(self) -> Wording:
        """The terms of each entry's path."""
        return name_wording([entry.path for entry in self.entries])

    @cached_property
    def gaps(self) -> list[GapNote]:
        """Those of whole files come first. A container's note that a member has a gap would only repeat it."""
        unfinished = (entry.document for entry in self.entries if entry.status != "complete")
        notes = [
            note for one in unfinished for note in gap_notes(one.path, one.gaps) if note["code"] != "member_unread"
        ]
        return sorted(notes, key=lambda note: bool(note["pages"]))

    @cached_property
    def documents_with_gaps(self) -> int:
        return len({note["source_path"] for note in self.gaps})


class Catalog:
    """It belongs to one thread's connection, since SQLite counts changes for each connection."""

    def __init__(self, store: Store) -> None:
        self._connection = store.connection
        self._version = store.data_version
        store.check_derived()
        self.entries = [Entry(*listed) for listed in store.listing()]
        self._own_glossary = store.meta("glossary") or "[]"
        self._own_topics = store.meta("topics") or "[]"
        self.scope = lru_cache(maxsize=16)(self._scope)

    @cached_property
    def glossary(self) -> Glossary:
        return glossary_with(self._own_glossary)

    @cached_property
    def topics(self) -> Vocabulary:
        return vocabulary_with(self._own_topics)

    @cached_property
    def facts(self) -> "RoomFacts":
        from dd_agents.facts.omissions import RoomFacts

        return RoomFacts(*read_room_facts(self._connection))

    def is_current(self, store: Store) -> bool:
        return store.connection is self._connection and store.data_version == self._version

    def similar_paths(self, path: str) -> list[str]:
        from rapidfuzz import fuzz, process

        wanted = _comparable(path[:1000])
        named = [one.path for key, one in self._keyed if key == wanted or key.endswith("/" + wanted.rpartition("/")[2])]
        close = process.extract(wanted, [key for key, _ in self._keyed], scorer=fuzz.ratio, score_cutoff=70, limit=3)
        return list(dict.fromkeys([*named, *(self.entries[index].path for _, _, index in close)]))[:3]

    def _scope(self, path: str | None) -> Scope:
        """A file with its members, a folder, or else a glob."""
        wanted = _comparable(path or "").rstrip("/")
        if wanted in ("", "."):
            return Scope(self._connection, self.entries)
        inside = (wanted + "/", wanted + MEMBER_SEPARATOR)
        entries = [entry for key, entry in self._keyed if key == wanted or key.startswith(inside)]
        if not entries:
            pattern = wanted.replace("**/", "*")
            entries = [entry for key, entry in self._keyed if _fits(key, pattern)]
        if not entries:
            raise UsageError(f"no document's path is {path!r}, lies in that folder or fits that pattern")
        return Scope(self._connection, entries)

    @cached_property
    def _keyed(self) -> list[tuple[str, Entry]]:
        return [(_comparable(entry.path), entry) for entry in self.entries]


def spellings(path: str) -> list[str]:
    """The path as given, and as Windows, macOS or a shell may have written it otherwise."""
    slashed = path.strip().replace("\\", "/").removeprefix("./")
    return list(dict.fromkeys([path, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]))


def _comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/").removeprefix("./")).casefold()


def _fits(path: str, pattern: str) -> bool:
    """A pattern that fits a container takes in its members."""
    return fnmatchcase(path, pattern) or (MEMBER_SEPARATOR in path and fnmatchcase(path, pattern + "!/*"))
