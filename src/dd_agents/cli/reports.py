"""Where a report goes, and in which format, for the commands that write one."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple, Self

from dd_agents.cli.output import plain
from dd_agents.errors import UsageError

if TYPE_CHECKING:
    from dd_agents.store.reader import Store

Format = Literal["table", "json", "xlsx", "html"]

_BY_SUFFIX: dict[str, Format] = {".json": "json", ".jsonl": "json", ".xlsx": "xlsx", ".html": "html", ".htm": "html"}


class Destination(NamedTuple):
    format: Format
    file: Path | None  # None for stdout

    @classmethod
    def of(cls, format: Format | None, as_json: bool, output: Path | None, usual_workbook: str) -> Self:
        file = None if output == Path("-") else output and output.expanduser()
        if as_json and format not in (None, "json"):
            raise UsageError(f"--json and --format {format} ask for different things: give one")
        by_name = _BY_SUFFIX.get(file.suffix.lower() if file else "", "table")
        chosen = cls("json" if as_json else format or by_name, file)
        if chosen.format == "xlsx" and chosen.is_screen:
            raise UsageError(f"name a file for the workbook, as in -o {usual_workbook}")
        return chosen

    @property
    def is_screen(self) -> bool:
        return self.file is None and sys.stdout.isatty()

    def open(self, store: "Store") -> AbstractContextManager[BinaryIO]:
        """Neither the store nor the room is written over."""
        from dd_agents.exports.target import output_file
        from dd_agents.sources.choose import local_path

        if self.file is None:
            return nullcontext(sys.stdout.buffer)
        if self.file.resolve() == store.file.resolve():
            raise UsageError(f"{self.file} is the store itself: name another place with --output")
        identity = store.meta("room")
        return output_file(self.file, room=local_path(identity) if identity else None)


def write_lines(lines: Iterable[str], stream: BinaryIO) -> None:
    stream.writelines(f"{plain(line)}\n".encode() for line in lines)
