"""The content of a PKCS #7 signed wrapper: a .p7m file, or mail signed by S/MIME. The signature is not checked."""

import re
from collections.abc import Iterator

from dd_agents.errors import ReadError
from dd_agents.extraction.reader import Member, Request

_SIGNED_DATA = re.compile(rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02", re.DOTALL)
_CONSTRUCTED = 0x20


def members(request: Request) -> Iterator[Member]:
    content = signed_content(request.path.read_bytes())
    if not content:
        raise ReadError("the file is a signature or a certificate, with no document in it", "unsupported_format")
    return iter([Member("", [content])])


def is_signed(data: bytes) -> bool:
    return _SIGNED_DATA.match(data) is not None


def signed_content(data: bytes) -> bytes:
    """Empty for a detached signature."""
    try:
        offset = _inside(data, _after(data, _inside(data, 0)))  # past the type, into the tagged content
        offset = _after(data, _after(data, _inside(data, offset)))  # past the version and the digest algorithms
        start, length = _header(data, offset)
        offset = _after(data, start)  # past the type of the content
        if offset - start == length or data[offset] != 0xA0:
            return b""
        return b"".join(_octets(data, _inside(data, offset)))
    except (IndexError, RecursionError) as error:
        raise ReadError("the signed wrapper is cut off or damaged", "truncated") from error


def _header(data: bytes, offset: int) -> tuple[int, int | None]:
    """Where a BER value's content starts, and its length, or None if two zero bytes end it."""
    first = data[offset + 1]
    if first <= 0x80:
        return offset + 2, None if first == 0x80 else first
    start = offset + 2 + (first & 0x7F)
    return start, int.from_bytes(data[offset + 2 : start])


def _inside(data: bytes, offset: int) -> int:
    return _header(data, offset)[0]


def _children(data: bytes, offset: int) -> Iterator[int]:
    start, length = _header(data, offset)
    child = start
    while data[child] if length is None else child < start + length:
        yield child
        child = _after(data, child)


def _after(data: bytes, offset: int) -> int:
    start, length = _header(data, offset)
    if length is not None:
        return start + length
    last = max(_children(data, offset), default=None)
    return (start if last is None else _after(data, last)) + 2


def _octets(data: bytes, offset: int) -> Iterator[bytes]:
    if data[offset] & _CONSTRUCTED:
        for child in _children(data, offset):
            yield from _octets(data, child)
    elif (end := _after(data, offset)) > len(data):
        raise IndexError
    else:
        yield data[_inside(data, offset) : end]
