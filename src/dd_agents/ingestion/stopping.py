"""SIGTERM and a closed terminal, which by default would end the process and leave decrypted files behind."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_folders: "WeakSet[TemporaryDirectory[str]]" = WeakSet()


def private_folder() -> "TemporaryDirectory[str]":
    """A temporary folder for a room's files, which `clean_up_on_signals` knows of."""
    from tempfile import TemporaryDirectory

    folder = TemporaryDirectory(prefix="dd-agents-", ignore_cleanup_errors=True)
    _folders.add(folder)
    return folder


def clean_up_on_signals() -> None:
    """For a process of our own: remove the private folders before a signal ends it."""
    for number in _SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _clean_up_and_end)


@contextmanager
def stopping_as_on_ctrl_c() -> Iterator[None]:
    """Let a signal unwind this block, and only then end the process. A program's own handlers are left alone."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if len(received) > 1:  # a closed terminal sends two, and the second must not stop the clean-up
            return
        if cancel := _canceller():
            cancel()
        else:
            raise KeyboardInterrupt

    # Only the main thread can take signals, and an event loop that is already running there is the caller's.
    is_ours = threading.current_thread() is threading.main_thread() and not _canceller()
    fatal = [one for one in _SIGNALS if is_ours and signal.getsignal(one) in (signal.SIG_DFL, _clean_up_and_end)]
    before = {number: signal.signal(number, interrupt) for number in fatal}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _canceller() -> Callable[[], object] | None:
    """What stops the running event loop's work between two of its steps, when the store is whole."""
    import asyncio

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return None
    return lambda: loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks(loop)])


def _clean_up_and_end(number: int, frame: FrameType | None) -> None:
    for folder in list(_folders):
        folder.cleanup()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
