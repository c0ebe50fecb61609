"""A store keeps its settings from run to run, since reading the room with others would change text that is cited."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dd_agents.config.settings import Settings
from dd_agents.store.writer import Writer

# A selection of pages is a trial that the next run completes, and the others describe the machine and not the room.
_FOR_ONE_RUN = ("pages", "text", "workers", "ollama_requests")
_STATED = "stated_in_config"  # a key of the store's `meta`


class Chosen(Struct, frozen=True):
    """The settings that the user gave for this run."""

    values: Settings
    in_config: frozenset[str] | None = None  # the keys that the deal config states; None without one
    as_options: frozenset[str] = frozenset()
    reset: bool = False  # all others return to their defaults


class SettingChange(Struct):
    name: str
    before: Any
    now: Any


def settle(writer: Writer, chosen: Chosen) -> tuple[Settings, dict[str, Any], list[SettingChange]]:
    """This run's settings; those of them that come from earlier runs; and how they differ from the last run's."""
    stored = writer.meta("settings")
    stated_before = set(msgspec.json.decode(writer.meta(_STATED) or "[]"))
    if chosen.in_config is not None:
        writer.set_meta({_STATED: msgspec.json.encode(sorted(chosen.in_config)).decode()})
    if stored is None:
        return chosen.values, {}, []
    before, given = asdict(msgspec.json.decode(stored, type=Settings)), asdict(chosen.values)
    # To take a key out of the config is to change it.
    named = chosen.as_options if chosen.in_config is None else chosen.as_options | chosen.in_config | stated_before
    remembered = {
        name: value
        for name, value in before.items()
        if not chosen.reset and name not in named and name not in _FOR_ONE_RUN and value != given[name]
    }
    if "passwords_file" in remembered and not Path(remembered["passwords_file"]).is_file():
        del remembered["passwords_file"]  # deleting it is how users put the passwords away
    settings = replace(chosen.values, **remembered)
    return settings, remembered, _changes(before, asdict(settings))


def _changes(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[SettingChange]:
    return [
        SettingChange(name, before[name], now[name]) for name in now if name != "workers" and before[name] != now[name]
    ]
