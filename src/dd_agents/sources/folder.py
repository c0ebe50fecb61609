"""A folder, or one file, on this machine."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from dd_agents.errors import ReadError, SourceError
from dd_agents.model import make_gap
from dd_agents.sources.source import Entry

_JUNCTION_TAG = 0xA0000003  # stat.IO_REPARSE_TAG_MOUNT_POINT, which only Windows has


def stamp_of(status: os.stat_result) -> str:
    """`status` must be taken by path: on Windows, `fstat` puts another time in `st_ctime` than `stat` does."""
    # The change time catches a swapped file whose size and date were kept, since no program can set it.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class FolderSource(Struct, frozen=True):
    root: str  # absolute, with links resolved
    skip: str | None = None  # our own output folder

    @property
    def identity(self) -> str:
        return Path(self.root).as_uri()

    def entries(self) -> Iterator[Entry]:
        try:
            status = Path(self.root).stat()
            if not stat.S_ISDIR(status.st_mode):
                yield _file(Path(self.root).name, self.root, status)
                return
            waiting = [("", item) for item in _list(self.root)]
        except OSError as error:
            raise SourceError(f"cannot open the room {self.root}: {error.strerror}") from None
        while waiting:
            prefix, item = waiting.pop()
            path = prefix + item.name
            try:
                if item.is_dir(follow_symlinks=False) and not _is_link(item):
                    if item.path != self.skip:
                        waiting += [(f"{path}/", child) for child in _list(item.path)]
                elif not _is_link(item):
                    yield _file(path, item.path, item.stat())
                elif not Path(os.path.realpath(item.path)).is_relative_to(self.root):
                    yield _entry(path, item.path, "not_a_file", "it is a link that leaves the room")
                elif not item.is_dir():  # a linked folder's files are listed where they really are
                    yield _file(path, item.path, item.stat())
            except OSError as error:
                yield _entry(path, item.path, "inaccessible", f"it cannot be opened: {error.strerror}")

    def fetch(self, entry: Entry, scratch: Path, max_bytes: int) -> Path:
        path = Path(entry.location)
        if not stat.S_ISREG(path.stat().st_mode):
            raise ReadError("it is no longer a file", "not_a_file")
        return path


def _list(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as items:
        return list(items)


def _is_link(item: os.DirEntry[str]) -> bool:
    """A junction leads elsewhere as a link does, though Python takes it for a plain folder."""
    if item.is_dir(follow_symlinks=False):
        return getattr(item.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG
    return item.is_symlink()


def _file(path: str, location: str, status: os.stat_result) -> Entry:
    if not stat.S_ISREG(status.st_mode):
        return _entry(path, location, "not_a_file", "it is a pipe, a socket or a device")
    return Entry(path=_name(path), location=location, uri=_uri(location), size=status.st_size, stamp=stamp_of(status))


def _entry(path: str, location: str, code: str, reason: str) -> Entry:
    return Entry(path=_name(path), location=location, uri=_uri(location), gap=make_gap(code, reason))


def _name(path: str) -> str:
    r"""Bytes of a name that are not UTF-8 are written as `\xe4`."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _uri(location: str) -> str:
    return Path(location).as_uri()
