"""From what the user named to a source and its files."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from msgspec.structs import replace

from dd_agents.config.deal import DataRoom, is_url
from dd_agents.model import MEMBER_SEPARATOR
from dd_agents.sources.folder import FolderSource
from dd_agents.sources.names import distinct, is_litter, matches
from dd_agents.sources.source import Entry, Source


def local_path(location: str) -> Path | None:
    """The path that a location names on this machine, or None when it is remote."""
    if location.startswith("file://"):
        return Path(os.fsdecode(unquote_to_bytes(urlsplit(location).path)))
    return None if is_url(location) else Path(location).expanduser()


def choose_source(room: DataRoom, out: Path | None = None) -> Source:
    location = room.path or ""
    if room.urls or location.lower().startswith(("http://", "https://")):
        from dd_agents.sources.web import WebSource

        return WebSource(room.urls or [location])
    if path := local_path(location):
        return FolderSource(os.path.realpath(path), os.path.realpath(out) if out else None)
    from dd_agents.sources.remote import RemoteSource

    return RemoteSource(location, room.storage_options)


def list_files(source: Source, room: DataRoom) -> Iterator[Entry]:
    """The files that count, by path. No path repeats, or reads as a member of another."""
    taken: set[str] = set()
    for entry in sorted(source.entries(), key=lambda entry: (entry.path, entry.location)):
        if is_litter(entry.path, entry.size) or matches(entry.path, room.exclude):
            continue
        if room.include and not entry.gap and not matches(entry.path, room.include):
            continue
        path = entry.path
        pieces = path.split(MEMBER_SEPARATOR)
        if any(MEMBER_SEPARATOR.join(pieces[:end]) in taken for end in range(1, len(pieces))):
            path = path.replace(MEMBER_SEPARATOR, "%21/")
        path = distinct(path, taken)
        yield entry if path == entry.path else replace(entry, path=path)
