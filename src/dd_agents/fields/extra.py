"""The libraries that only this feature needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from dd_agents.errors import MissingToolError, how_to_install


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingToolError(f"{error.name} is not installed: {how_to_install('fields')}") from None
