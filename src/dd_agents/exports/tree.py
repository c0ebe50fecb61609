"""A folder that mirrors the room, whatever the room's files are called."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from dd_agents.exports.target import is_inside, make_private_folder, refuse_inside
from dd_agents.model.folding import fold_name

LISTING_PREFIX = ".dd-agents-"

# What Windows, macOS or a terminal would not take in a name.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"\\|?*\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|[. ]\Z|\A\Z')
_DEVICE = re.compile(r"\A(?=(?:con|prn|aux|nul|com[0-9]|lpt[0-9]) *(?:\.|\Z))", re.IGNORECASE)
_MAX_NAME_BYTES = 200
_MAX_FOLDERS_BYTES = 500
_MAX_PATH = 259 if sys.platform == "win32" else sys.maxsize  # Explorer and Office open no longer path
_KEPT_FOR_FILE = 60  # of a path's length, by folders
_MARK_LENGTH = 9


class ExportFolder:
    """Replaces the files of the last export of the same `kind` to this folder, and touches no others.

    They are known from a listing, to which each name is added before its file is written.
    """

    def __init__(self, folder: Path, kind: str, room: Path | None = None) -> None:
        refuse_inside(folder, room)
        self.folder = folder.absolute()
        self.files = 0
        self._room = room
        self._folders: dict[tuple[Path, str], Path] = {}
        self._taken: set[str] = set()
        make_private_folder(self.folder)
        listing = self.folder / f"{LISTING_PREFIX}{kind}"
        remove_listed(listing, room)
        self._listing = _create(listing)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._listing.close()

    def create(self, path: str, suffix: str) -> tuple[Path, BinaryIO]:
        """A new file for the document at `path`. Its own suffix stays, so `a.pdf` and `a.docx` stay apart."""
        *names, name = path.split("/")
        if len("/".join(names).encode(errors="replace")) > _MAX_FOLDERS_BYTES or len(names) > 40:
            names = [names[0], "/".join(names[1:])]
        folder = self.folder
        for part in names:
            if _space_in(folder) <= _KEPT_FOR_FILE + _MARK_LENGTH:
                break  # the file goes into the deepest folder that fits
            folder = self._subfolder(folder, part)
        file = next(place for place in self._free_names(folder, name, suffix) if not os.path.lexists(place))
        self._listing.write(os.fsencode(file.relative_to(self.folder)) + b"\n")
        self._listing.flush()
        self.files += 1
        return file, _create(file)

    def _subfolder(self, parent: Path, name: str) -> Path:
        if (parent, name) not in self._folders:
            names = self._free_names(parent, name, "", _KEPT_FOR_FILE)
            folder = next(place for place in names if self._may_enter(place))
            folder.mkdir(0o700, exist_ok=True)
            self._folders[parent, name] = folder
        return self._folders[parent, name]

    def _may_enter(self, place: Path) -> bool:
        return not os.path.lexists(place) or (
            place.is_dir() and not place.is_symlink() and not is_inside(place, self._room)
        )

    def _free_names(self, folder: Path, name: str, suffix: str, kept: int = 0) -> Iterator[Path]:
        """The name itself if it is safe, then forms marked by its hash. They differ even where case is ignored."""
        safe = _DEVICE.sub("_", _UNSAFE.sub("_", name.replace("/", "_")))
        safe = safe.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        is_usable = safe == name and not name.lower().startswith(LISTING_PREFIX)
        space = _space_in(folder) - kept - len(suffix)
        while safe and _length(safe) + _MARK_LENGTH > space:
            safe = safe[:-1]
        for attempt in count(0 if is_usable and _length(name) <= space else 1):
            mark = hashlib.sha256(f"{attempt}/{name}".encode(errors="surrogatepass")).hexdigest()[:8]
            place = folder / (f"{safe}~{mark}{suffix}" if attempt else name + suffix)
            key = fold_name(str(place))
            if key not in self._taken:
                self._taken.add(key)
                yield place


def _space_in(folder: Path) -> int:
    """How long a name in this folder may be."""
    return _MAX_PATH - _length(str(folder)) - 1


def _length(text: str) -> int:
    """As Windows counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def remove_listed(listing: Path, room: Path | None = None) -> None:
    """Removes the files that an earlier export listed, the folders that this empties, and the listing."""
    root = listing.parent.resolve()
    folders: dict[Path, bool] = {}
    for line in listing.read_bytes().splitlines() if listing.is_file() else []:
        file = root / os.fsdecode(line)
        folder = file.parent
        if folder not in folders:
            folders[folder] = folder.resolve() == folder and folder.is_relative_to(root) and not is_inside(folder, room)
        if folders[folder] and file.is_file():
            file.unlink()
    emptied = {place for folder, ours in folders.items() if ours for place in (folder, *folder.parents)}
    for folder in sorted(emptied - {root, *root.parents}, reverse=True):
        with contextlib.suppress(OSError):  # the user keeps something there
            folder.rmdir()
    listing.unlink(missing_ok=True)


def _create(file: Path) -> BinaryIO:
    return open(file, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
