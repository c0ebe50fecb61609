"""OLE compound files, the wrapping of legacy Office files, Outlook messages and embedded objects."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import olefile

from dd_agents.errors import ReadError

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_DAMAGE = (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error)

Tree = dict[str, "bytes | Tree"]


class Storage:
    """A folder of streams. Names ignore case, and whatever is absent reads as empty."""

    def __init__(self, file: Any, entry: Any) -> None:
        self._file = file
        self._children: dict[str, Any] = entry.kids_dict if entry else {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._children

    def names(self) -> list[str]:
        return sorted(child.name for child in self._children.values())

    @property
    def is_damaged(self) -> bool:
        """Whether streams may be missing. olefile passes over a part of the directory that it cannot find."""
        return any("index out of range" in message for _, message in self._file.parsing_issues)

    def tree(self) -> Tree:
        return {
            child.name: self.storage(name).tree() if child.entry_type == olefile.STGTY_STORAGE else self.read(name)
            for name, child in self._children.items()
        }

    def storage(self, name: str) -> "Storage":
        return Storage(self._file, self._children.get(name.lower()))

    def read(self, name: str) -> bytes:
        entry = self._children.get(name.lower())
        if entry is None or entry.entry_type != olefile.STGTY_STREAM or not entry.size:
            return b""
        try:
            # olefile's own look-up by path searches each folder from its start, for every stream.
            data: bytes = self._file._open(entry.isectStart, entry.size).getvalue()
        except _DAMAGE as error:
            raise ReadError("a part of the file is damaged") from error
        if len(data) < entry.size:
            raise ReadError("a part of the file ends early", "truncated")
        return data


@contextmanager
def open_storage(source: Path | bytes) -> Iterator[Storage]:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
        try:
            file = olefile.OleFileIO(stream)
        except _DAMAGE as error:
            raise ReadError("the file's directory is damaged or cut off") from error
        yield Storage(file, file.root)
