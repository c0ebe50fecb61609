"""Running tasks so that one which crashes, hangs or grows too large costs only itself."""

import asyncio
import errno
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from typing import Any, TypeVar

from dd_agents.config.settings import Settings
from dd_agents.errors import ReadError, StoreError
from dd_agents.extraction.failures import as_read_error

T = TypeVar("T")
_TASKS_WORTH_A_POOL = 4


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def perform(task: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """The worker boundary: a task's value and seconds, or one of our errors."""
    start = time.perf_counter()
    try:
        return task(*arguments), time.perf_counter() - start
    except ReadError:
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StoreError("the disk is full. Finished work is kept: free space and run again.") from None
        raise ReadError(
            f"the file cannot be read: {error.strerror or 'the system gave no reason'}", "inaccessible"
        ) from None
    except MemoryError:
        raise ReadError("the machine ran out of memory", "worker_failed") from None
    except Exception as error:  # noqa: BLE001
        raise as_read_error(error) from None


class Workers:
    """Local processes, started on first need, or a Dask cluster.

    With `start_inline`, tasks run in this process until a file proves long enough to be worth the processes.
    """

    def __init__(self, settings: Settings, cluster: tuple[Executor, int] | None = None, start_inline: bool = False):
        self._settings = settings
        self._inline = start_inline
        self._executor: Executor | None = cluster[0] if cluster else None
        self.count = cluster[1] if cluster else settings.workers or core_count()
        # A task waits behind each running one, so that no worker idles while the coordinator writes.
        self._slots = asyncio.Semaphore(2 * self.count)

    def expect(self, tasks: int) -> None:
        if tasks >= _TASKS_WORTH_A_POOL and self.count > 1:
            self._inline = False

    def start(self) -> Executor:
        if self._executor is None:
            from dd_agents.ingestion.processes import ProcessExecutor

            self._executor = ProcessExecutor(self.count, self._settings)
        return self._executor

    async def run(self, task: Callable[..., T], *arguments: Any) -> tuple[T, float]:
        if self._inline:
            await asyncio.sleep(0)  # lets Ctrl-C through
            return perform(task, *arguments)
        async with self._slots:
            for _ in range(3):
                executor = self.start()
                try:
                    return await asyncio.wrap_future(executor.submit(perform, task, *arguments))
                except BrokenExecutor:
                    # A worker was killed between tasks, which is no task's fault.
                    if self._executor is executor:
                        self.close()
            raise StoreError("the worker processes keep dying before they start a task. Is worker_memory_mb too low?")

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown(cancel_futures=True)
