"""What every kind of source provides."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from dd_agents.model import Gap


class Entry(Struct, frozen=True, kw_only=True, gc=False):
    """One file of a room."""

    path: str  # relative to the room, with forward slashes; unique in a listing
    location: str  # what `fetch` needs; it may hold a secret, so it is never stored or shown
    uri: str  # where the file is, fit to store and show
    size: int | None = None
    stamp: str | None = None  # changes whenever the bytes may have; None when only reading them can tell
    gap: Gap | None = None  # why it cannot be read at all

    def __repr__(self) -> str:
        return f"Entry({self.path!r})"


class Source(Protocol):
    """A room. It is picklable and small, since it travels to a worker with each file."""

    @property
    def identity(self) -> str:
        """Tells this room from another in a store. It holds no secret."""

    def entries(self) -> Iterator[Entry]:
        """Every file, or SourceError when the listing cannot be trusted."""

    def fetch(self, entry: Entry, scratch: Path, max_bytes: int) -> Path:
        """The file on this machine, downloaded to a new file in `scratch` if need be. Raises ReadError."""
