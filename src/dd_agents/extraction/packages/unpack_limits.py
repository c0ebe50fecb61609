"""The limits and checks that every kind of archive shares."""

import zlib
from collections.abc import Callable, Iterable, Iterator

from dd_agents.config import limits
from dd_agents.errors import ReadError
from dd_agents.extraction.reader import Member, Request
from dd_agents.model import Gap, make_gap

CHUNK_BYTES = 2**20
LOCKED = "the file is encrypted, and no password in the list opens it"


def check_count(count: int) -> None:
    if count > limits.MAX_MEMBERS:
        raise ReadError(f"the file holds more than {limits.MAX_MEMBERS:,} files", "limit_exceeded", True)


def check_size(unpacked: int, packed: int) -> None:
    if reason := _why_too_large(unpacked, packed):
        raise ReadError(reason, "limit_exceeded", True)


def size_gap(request: Request, unpacked: int, packed: int) -> Gap | None:
    """The gap for a member that is too large to unpack, if it is. Its refusal costs the others nothing."""
    reason = _why_too_large(unpacked, packed)
    if not reason and unpacked > request.settings.max_file_mb * 2**20:
        reason = f"the file is larger than max_file_mb ({request.settings.max_file_mb:g})"
    return make_gap("limit_exceeded", reason) if reason else None


def _why_too_large(unpacked: int, packed: int) -> str | None:
    if unpacked > limits.MAX_UNPACKED_BYTES:
        return f"the file unpacks to more than {limits.MAX_UNPACKED_BYTES >> 30} GB"
    if unpacked > max(limits.RATIO_FREE_BYTES, packed * limits.MAX_COMPRESSION_RATIO):
        return f"the file unpacks to more than {limits.MAX_COMPRESSION_RATIO} times its size"
    return None


def metered(chunks: Iterable[bytes], consumed: Callable[[], int]) -> Iterator[bytes]:
    """Pass on the chunks of a stream that declares no size, within the limits.

    It is held against the input read so far, to stop a bomb early.
    """
    total = 0
    for chunk in chunks:
        total += len(chunk)
        check_size(total, consumed())
        yield chunk


def verified(chunks: Iterable[bytes], size: int, crc: int | None) -> Iterator[bytes]:
    """Pass on a member's chunks, and check their size and checksum.

    Stops at the declared size, so that a limit checked against it holds.
    """
    total = checksum = 0
    for chunk in chunks:
        total += len(chunk)
        if total > size:
            raise ReadError("the file unpacks to more than the archive declares")
        checksum = zlib.crc32(chunk, checksum)
        yield chunk
    if total < size or crc not in (None, checksum):
        raise ReadError("the file does not match the checksum in the archive")


def link(name: str) -> Member:
    reason = "the entry is a link or a device, and is not followed"
    return Member(name, gap=make_gap("not_a_file", reason, remedy="Ask the seller for the file itself."))
