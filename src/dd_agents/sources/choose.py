"""From what the user named to a source and its files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath, PureWindowsPath
from typing import TypeVar
from urllib.parse import unquote_to_bytes, urlsplit

from msgspec.structs import replace

from dd_agents.config.deal import DataRoom, is_url
from dd_agents.model import MEMBER_SEPARATOR
from dd_agents.sources.folder import FolderSource
from dd_agents.sources.names import distinct, is_litter, matches
from dd_agents.sources.source import Entry, Source

P = TypeVar("P", bound=PurePath)


def local_path(location: str) -> Path | None:
    """The path that a location names on this machine, or None when it is remote."""
    if location.startswith("file://"):
        return path_in_uri(location, Path)
    return None if is_url(location) else Path(location).expanduser()


def path_in_uri(uri: str, kind: type[P]) -> P:
    """The reverse of `as_uri`. The standard library's, before Python 3.13, loses hosts and bytes that are not UTF-8."""
    host, path = (os.fsdecode(unquote_to_bytes(part)) for part in urlsplit(uri)[1:3])
    if not isinstance(kind(), PureWindowsPath):
        return kind(path)
    if host.lower() in ("", "localhost"):
        return kind(re.sub(r"^/(?=[A-Za-z]:)", "", path))
    return kind(host + path if re.match(r"[A-Za-z]:", host) else f"//{host}{path}")


def choose_source(room: DataRoom, out: Path | None = None) -> Source:
    location = room.path or ""
    if room.urls or location.lower().startswith(("http://", "https://")):
        from dd_agents.sources.web import WebSource

        return WebSource(room.urls or [location])
    if path := local_path(location):
        return FolderSource(os.path.realpath(path), os.path.realpath(out) if out else None)
    if location.lower().startswith(("msgd://", "sharepoint://", "onedrive://")):
        from dd_agents.sources.sharepoint import SharePointSource

        return SharePointSource(location, room.storage_options)
    if location.lower().startswith("box://"):
        from dd_agents.sources.box import BoxSource

        return BoxSource(location, room.storage_options)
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
