"""The same tasks on a Dask cluster."""

import faulthandler
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any, TypeVar

from dd_agents.config.settings import Settings
from dd_agents.config.threads import use_one_thread
from dd_agents.errors import ReadError, StoreError, UsageError, how_to_install
from dd_agents.ingestion.futures import translate_errors
from dd_agents.ingestion.recipes import all_code_version

T = TypeVar("T")
_CONNECT_SECONDS = 30


class ClusterExecutor(Executor):
    def __init__(self, address: str, scratch: Path, settings: Settings) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError(f"--scheduler needs Dask: {how_to_install('cluster')}") from None
        self._seconds = settings.task_timeout_seconds
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        try:
            self.count = self._check_workers(scratch)
        except BaseException:
            self.shutdown()
            raise
        self._executor: Executor = self._client.get_executor(pure=False)

    def _check_workers(self, scratch: Path) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            reports = self._client.run(_report, scratch)
        except TimeoutError:
            raise UsageError("the Dask scheduler has no workers") from None
        except ImportError:
            raise UsageError("install dd-agents on every Dask worker") from None
        if any(threads > 1 for threads in self._client.nthreads().values()):
            raise UsageError("start the Dask workers with --nthreads 1: PDFium reads on one thread a process")
        for worker, (sees_scratch, version) in reports.items():
            if not sees_scratch:
                raise UsageError(f"the worker {worker} does not see {scratch}: put --out on storage that all share")
            if version != all_code_version():
                raise UsageError(f"the worker {worker} has another version of dd-agents")
        return len(reports)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # Packed in one object, since Dask looks inside lists and tuples for tasks of its own.
        return translate_errors(self._executor.submit(_Call(self._seconds, fn, args)), _explain)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()


class _Call:
    def __init__(self, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._seconds, self._function, self._arguments = seconds, function, arguments

    def __call__(self) -> Any:
        use_one_thread()
        # Dask cannot stop a task. This ends the worker even inside native code, and its nanny starts another.
        faulthandler.dump_traceback_later(self._seconds, exit=True, file=2)
        try:
            return self._function(*self._arguments)
        finally:
            faulthandler.cancel_dump_traceback_later()


def _report(scratch: Path) -> tuple[bool, str]:
    return scratch.is_dir(), all_code_version()


def _explain(error: BaseException) -> BaseException:
    from distributed import KilledWorker

    if isinstance(error, KilledWorker):
        return ReadError("the task crashed, hung or ran out of memory on every worker that took it", "worker_failed")
    if isinstance(error, ReadError | StoreError):
        return error
    return StoreError(f"the Dask cluster failed: {str(error) or 'its connection was lost'}")
