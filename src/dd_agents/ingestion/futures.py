"""Small pieces of concurrency that the coordinator and the executors share."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def translate_errors(inner: Future[T], explain: Callable[[BaseException], BaseException]) -> Future[T]:
    """A future that ends as `inner` does, with an executor's own errors turned into ours."""
    outer: Future[T] = Future()

    def settle(done: Future[T]) -> None:
        with suppress(InvalidStateError):  # the run was interrupted, and cancelled it
            if done.cancelled():
                outer.cancel()
            elif error := done.exception():
                outer.set_exception(explain(error))
            else:
                outer.set_result(done.result())

    inner.add_done_callback(settle)
    return outer


async def each(items: Sequence[T], work: Callable[[T], Awaitable[R]], at_once: int) -> list[R]:
    """The results in order. Only `at_once` coroutines exist, however many items there are."""
    results: dict[int, R] = {}
    waiting = enumerate(items)

    async def consume() -> None:
        for position, item in waiting:
            results[position] = await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(at_once, len(items))):
                group.create_task(consume())
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[position] for position in range(len(items))]


def run_to_end(main: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Also where an event loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, main()).result()
    return asyncio.run(main())
