"""Writing to the terminal. Results go to stdout, everything else to stderr."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

# Control characters drive the terminal, and direction overrides make a name read as another.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, *, lines: bool = False) -> str:
    """Untrusted text made safe for a terminal; on one line, unless `lines`."""
    if not lines:
        text = text.replace("\n", "\\n").replace("\t", " ")
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def print_json(value: Any) -> None:
    """One line of UTF-8 JSON on stdout."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def note(message: str) -> None:
    print(plain(message, lines=True), file=sys.stderr)


@contextmanager
def progress_bar(quiet: bool, noun: str = "files") -> Iterator[Callable[[float, int, int], None] | None]:
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
    with Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=300) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, done, total: bar.update(task, completed=share, description=f"{done:,} of {total:,} {noun}")


def count(number: int, noun: str) -> str:
    """`1 file`, `1,204 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
