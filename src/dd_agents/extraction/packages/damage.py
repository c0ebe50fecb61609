"""The guard at the boundary of each parser that we wrote ourselves."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from dd_agents.errors import ReadError

# What an offset past the end, a missing field or a number that is none gives. Any other exception is a defect of ours.
BAD_DATA = (LookupError, OverflowError, ValueError, struct.error)


@contextmanager
def damage_means(reason: str) -> Iterator[None]:
    """Report it as damage when the parser inside trips over the data, so that it need not check each field."""
    try:
        yield
    except BAD_DATA as error:
        raise ReadError(reason) from error
