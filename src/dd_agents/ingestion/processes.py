"""Worker processes on this machine, through pebble, which can fail one task without failing the rest."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar, cast

from pebble import CONSTS, ProcessExpired, ProcessPool

from dd_agents.config.settings import Settings
from dd_agents.config.threads import use_one_thread
from dd_agents.errors import ReadError
from dd_agents.extraction.failures import is_debugging
from dd_agents.ingestion.futures import translate_errors

T = TypeVar("T")
_OVER_MEMORY_EXIT = 86
_WATCH_SECONDS = 0.1

CONSTS.sleep_unit = 0.02  # pebble's polling step, which a short run would wait out when it ends
CONSTS.term_timeout = 0.2  # a worker stuck in native code ignores SIGTERM, and has nothing to save


class _Process(SpawnProcess):
    def start(self) -> None:
        # A spawned process imports the main script again, and one without a main guard would run twice.
        main = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _Context(SpawnContext):
    Process = _Process


class ProcessExecutor(Executor):
    def __init__(self, count: int, settings: Settings) -> None:
        self._settings = settings
        arguments = (settings.worker_memory_mb,)
        self._pool = ProcessPool(count, initializer=_prepare, initargs=arguments, context=cast(Any, _Context()))

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        try:
            future = self._pool.schedule(fn, args, kwargs, self._settings.task_timeout_seconds)
        except RuntimeError as error:
            raise BrokenExecutor from error
        return translate_errors(future, self._explain)

    def _explain(self, error: BaseException) -> BaseException:
        if isinstance(error, TimeoutError):
            reason = f"reading took longer than task_timeout_seconds ({self._settings.task_timeout_seconds:g})"
        elif isinstance(error, ProcessExpired) and error.exitcode == _OVER_MEMORY_EXIT:
            reason = f"reading needed more than worker_memory_mb ({self._settings.worker_memory_mb})"
        elif isinstance(error, ProcessExpired):
            reason = f"the worker crashed (exit code {error.exitcode})"
        else:
            return error
        return ReadError(reason, "worker_failed")

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.stop()
        self._pool.join()


def _prepare(memory_mb: int) -> None:
    use_one_thread()
    os.umask(0o077)
    gc.set_threshold(20_000)  # a page makes thousands of objects, and almost no cycles
    if not is_debugging():
        # Libraries print warnings that may quote a document, and stdout belongs to the results.
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
    threading.Thread(target=_watch, args=(memory_mb,), daemon=True).start()


def _watch(memory_mb: int) -> None:
    """End this worker when it passes the memory cap or its coordinator is gone."""
    import psutil

    process, coordinator = psutil.Process(), parent_process()
    # Not by the parent's process id, which on Windows stays the same when the parent ends.
    while coordinator and coordinator.is_alive() and process.memory_info().rss <= memory_mb * 2**20:
        time.sleep(_WATCH_SECONDS)
    for program in process.children(recursive=True):
        program.kill()
    os._exit(_OVER_MEMORY_EXIT)
