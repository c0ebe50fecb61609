"""Read a whole due-diligence data room on your own machine, and cite it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dd_agents.api import extract, extract_to_jsonl, ingest
    from dd_agents.errors import DDAgentsError, SourceError, StoreError, UsageError
    from dd_agents.fields.run import read_fields, run_fields
    from dd_agents.forgetting import forget
    from dd_agents.model import Block, Document, Gap, Page, Table
    from dd_agents.room import Room

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "api": ("extract", "extract_to_jsonl", "ingest"),
    "forgetting": ("forget",),
    "errors": ("DDAgentsError", "SourceError", "StoreError", "UsageError"),
    "fields.run": ("read_fields", "run_fields"),
    "room": ("Room",),
    "model": ("Block", "Document", "Gap", "Page", "Table"),
}

__all__ = [
    "Block",
    "DDAgentsError",
    "Document",
    "Gap",
    "Page",
    "Room",
    "SourceError",
    "StoreError",
    "Table",
    "UsageError",
    "extract",
    "extract_to_jsonl",
    "forget",
    "ingest",
    "read_fields",
    "run_fields",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
