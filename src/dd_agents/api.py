"""The functions that a program calls."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from dd_agents.config.deal import (
    CONFIG_SUFFIXES,
    DEFAULT_OUT,
    DataRoom,
    DealConfig,
    given_settings,
    load_deal,
    make_settings,
    stated_settings,
)
from dd_agents.errors import UsageError
from dd_agents.ingestion.extract import extract_file, with_members
from dd_agents.model import Document
from dd_agents.sources.choose import choose_source, local_path

if TYPE_CHECKING:
    from dd_agents.ingestion.run import Progress
    from dd_agents.ingestion.summary import Summary
    from dd_agents.room import Room
    from dd_agents.sources.source import Source

Location = str | os.PathLike[str]


def extract(
    file: Location | bytes, *, languages: str | Iterable[str] | None = None, name: str | None = None, **settings: Any
) -> Document:
    """Read one file, given as a path, a URL or its bytes. What cannot be read is a gap, not an exception.

    `settings` are the keys of a deal config's `extraction` section. `name` becomes the document's path.
    """
    given = bytes(file) if isinstance(file, bytes | bytearray | memoryview) else os.fspath(file)
    return extract_file(given, make_settings(languages=languages, **settings), name)


def extract_to_jsonl(
    input_path: Location | bytes, output_path: Location, source_uri: str | None = None, **settings: Any
) -> int:
    """Write a record for each paragraph of a file, and return how many."""
    from dd_agents.exports.stream import write_documents
    from dd_agents.exports.target import output_file

    document = extract(input_path, **settings)
    with output_file(Path(output_path), [document]) as stream:
        return write_documents(with_members(document), "units", stream, source_uri=source_uri)


def ingest(
    source: Location | Sequence[str] | DealConfig,
    out: Location | None = None,
    *,
    languages: str | Iterable[str] | None = None,
    room_moved: bool = False,
    reset_settings: bool = False,
    scheduler: str | None = None,
    progress: "Progress | None" = None,
    **settings: Any,
) -> "Room":
    """Read a folder, a file, a deal config, a storage URL or a list of HTTP(S) URLs into a store, and open it.

    `settings` are the keys of a deal config's `extraction` section, and override it. The store remembers them for
    later runs, until they are changed or `reset_settings` returns them to their defaults.
    """
    from dd_agents.ingestion.opening import open_store
    from dd_agents.room import Room

    folder, origin, summary = run_ingest(
        source, out, room_moved, reset_settings, scheduler, progress, languages=languages, **settings
    )
    return Room(open_store(folder, origin), summary)


def run_ingest(
    source: Location | Sequence[str] | DealConfig,
    out: Location | None,
    room_moved: bool,
    reset_settings: bool,
    scheduler: str | None,
    progress: "Progress | None",
    **settings: Any,
) -> "tuple[Path, Source, Summary]":
    from dd_agents.ingestion.remembered import Chosen
    from dd_agents.ingestion.run import ingest_room

    config, config_file = _config_for(source)
    in_config = stated_settings(config, config_file) if config_file or isinstance(source, DealConfig) else None
    config = replace(config, extraction=make_settings(config.extraction, **settings))
    chosen = Chosen(config.extraction, in_config, frozenset(given_settings(settings)), reset_settings)
    named = out or config.output.path
    folder = Path(named or DEFAULT_OUT).expanduser()
    if not named and config_file:
        folder = config_file.parent / folder
    room = local_path(config.data_room.path) if config.data_room.path else None
    if room and folder.resolve().is_relative_to(room.resolve()) and (not named or folder.resolve() == room.resolve()):
        raise UsageError(f"{folder} lies inside the room, which the seller may see: name another folder with --out")
    origin = choose_source(config.data_room, folder)
    summary = ingest_room(
        origin,
        config,
        folder,
        chosen=chosen,
        config_file=config_file,
        room_moved=room_moved,
        scheduler=scheduler,
        progress=progress,
    )
    return folder, origin, summary


def _config_for(source: Location | Sequence[str] | DealConfig) -> tuple[DealConfig, Path | None]:
    if isinstance(source, DealConfig):
        return source, None
    if not isinstance(source, str | os.PathLike):
        if len(source) != 1:
            if not source or not all(str(url).lower().startswith(("http://", "https://")) for url in source):
                raise UsageError("name one folder, file or deal config, or any number of HTTP(S) URLs")
            return DealConfig(DataRoom(urls=tuple(source))), None
        source = source[0]
    location = os.fspath(source)
    if not location:
        raise UsageError("the name of the room is empty")
    path = local_path(location)
    if path and path.suffix.lower() in CONFIG_SUFFIXES and not path.is_dir():
        return load_deal(path), path
    return DealConfig(DataRoom(location)), None
