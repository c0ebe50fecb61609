"""The same tasks on a Dask cluster."""

import faulthandler
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.config.threads import use_one_thread
from dd_agents.errors import ReadError, StoreError, UsageError, how_to_install
from dd_agents.extraction.ocr import backends
from dd_agents.ingestion.futures import translate_errors
from dd_agents.ingestion.recipes import Recipes, all_code_version

T = TypeVar("T")
_CONNECT_SECONDS = 30


class _Needs(Struct, frozen=True):
    """Results are stored under the coordinator's code and engines, so each worker must have the same."""

    scratch: Path
    code: str
    ocr_settings: Settings
    ocr_engines: str

    def lack(self) -> str | None:
        """What the worker that calls this lacks."""
        if not self.scratch.is_dir():
            return f"does not see {self.scratch}: let every worker mount the folder of --out"
        if all_code_version() != self.code:
            return "has another version of dd-agents"
        if _ocr_engines(self.ocr_settings) != self.ocr_engines:
            return (
                "has another Tesseract, other language packs or another OCR model than this machine: compare "
                "`dd-agents extraction check` on both, or narrow the run with --languages and --ocr-backend"
            )
        return None


def _ocr_engines(settings: Settings) -> str:
    return "" if settings.ocr == "never" else backends.fingerprint(settings)


class ClusterExecutor(Executor):
    def __init__(self, address: str, scratch: Path, recipes: Recipes) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError(f"--scheduler needs Dask: {how_to_install('cluster')}") from None
        self._seconds = recipes.settings.task_timeout_seconds
        self._needs = _Needs(scratch, all_code_version(), recipes.ocr_settings, _ocr_engines(recipes.ocr_settings))
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        try:
            self.count = self._check_workers()
        except BaseException:
            self.shutdown()
            raise
        self._executor: Executor = self._client.get_executor(pure=False)

    def _check_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            lacks = self._client.run(self._needs.lack)
        except TimeoutError:
            raise UsageError("the Dask scheduler has no workers") from None
        except ImportError:
            raise UsageError("install dd-agents on every Dask worker") from None
        if any(threads > 1 for threads in self._client.nthreads().values()):
            raise UsageError("start the Dask workers with --nthreads 1: PDFium reads on one thread a process")
        for worker, lack in lacks.items():
            if lack:
                raise UsageError(f"the worker {worker} {lack}")
        return len(lacks)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # Packed in one object, since Dask looks inside lists and tuples for tasks of its own.
        return translate_errors(self._executor.submit(_Call(self._needs, self._seconds, fn, args)), _explain)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()


class _Call:
    def __init__(self, needs: _Needs, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._needs, self._seconds, self._function, self._arguments = needs, seconds, function, arguments

    def __call__(self) -> Any:
        use_one_thread()
        _check_once(self._needs)
        # Dask cannot stop a task. This ends the worker even inside native code, and its nanny starts another.
        faulthandler.dump_traceback_later(self._seconds, exit=True, file=2)
        try:
            return self._function(*self._arguments)
        finally:
            faulthandler.cancel_dump_traceback_later()


@cache
def _check_once(needs: _Needs) -> None:
    if lack := needs.lack():
        raise StoreError(f"a Dask worker that joined during the run {lack}")


def _explain(error: BaseException) -> BaseException:
    from distributed import KilledWorker

    if isinstance(error, KilledWorker):
        return ReadError("the task crashed, hung or ran out of memory on every worker that took it", "worker_failed")
    if isinstance(error, ReadError | StoreError):
        return error
    return StoreError(f"the Dask cluster failed: {str(error) or 'its connection was lost'}")
