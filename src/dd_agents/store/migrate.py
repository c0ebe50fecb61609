"""Bringing a store of an earlier release to the current format, with nothing lost."""

import sqlite3

from dd_agents.store.schema import FORMAT_VERSION, RECOGNISED, format_of

# From each format to the next. Records need none: a field that they lack takes its default.
_STEPS = {
    # Parts hold unfinished work of the old readers, which today's would not take up.
    1: f"{RECOGNISED} DELETE FROM parts;",
}


def migrate(connection: sqlite3.Connection) -> None:
    """Each step is one transaction, so an interruption leaves a whole store of some format."""
    for version in range(format_of(connection), FORMAT_VERSION):
        connection.executescript(f"BEGIN; {_STEPS[version]} PRAGMA user_version = {version + 1}; COMMIT;")
