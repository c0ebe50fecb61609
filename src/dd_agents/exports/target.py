"""Where an export may go: to a file private to the user, and never over what was read."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dd_agents.errors import UsageError
from dd_agents.model import Document
from dd_agents.sources.choose import local_path

_HELD_OPEN = (5, 32)  # Windows' errors for replacing and for deleting a file that a program has open


def is_inside(path: Path, room: Path | None) -> bool:
    """Whether `path` is the room or lies in it, by whatever links or spelling."""
    if room is None or not room.exists():
        return False
    resolved = Path(os.path.realpath(path))
    return any(place.exists() and place.samefile(room) for place in (resolved, *resolved.parents))


def refuse_inside(path: Path, room: Path | None) -> None:
    if is_inside(path, room):
        raise UsageError(f"{path} lies inside the room, which the seller may see: name another place with --output")


def make_private_folder(folder: Path) -> None:
    for place in reversed((folder, *folder.parents)):
        if not place.is_dir():
            place.mkdir(0o700, exist_ok=True)


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        is_held = getattr(error, "winerror", None) in _HELD_OPEN
        advice = ". If it is open in Excel or another program, close it there" if is_held else ""
        raise UsageError(f"cannot write {path}: {error.strerror or error}{advice}") from error


@contextmanager
def output_file(path: Path, documents: Iterable[Document] = (), room: Path | None = None) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` once it is whole. It may not be the file of one of `documents`."""
    with write_errors(path):
        refuse_inside(path, room)
        if any(is_inside(path, local_path(document.uri)) for document in documents if document.uri):
            raise UsageError(f"{path} is a file that is being read: name another for the output")
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        make_private_folder(target.parent)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".dd-agents-")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                yield stream
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
