"""The records, strings and areas that every part of an xlsb file is made of."""

import io
import struct
from collections.abc import Iterator
from typing import IO

from dd_agents.extraction.formats.sheets.sheet import Area

_NO_STRING = 0xFFFFFFFF
_CHUNK_BYTES = 2**18
_LONGEST_HEAD = 8  # a record's kind and size


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    return streamed_records(io.BytesIO(data))


def streamed_records(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    data, position, refill_at = b"", 0, 0
    while True:
        if position >= refill_at:
            data, position = data[position:] + stream.read(_CHUNK_BYTES), 0
            refill_at = len(data) - _LONGEST_HEAD
            if not data:
                return
        kind, size = data[position], data[position + 1]
        if kind | size < 0x80:  # as for nearly every cell
            position += 2
        else:
            kind, position = _varint(data, position)
            size, position = _varint(data, position)
        body = data[position : position + size]
        position += size
        yield kind, body if len(body) == size else body + stream.read(size - len(body))


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, position


def strings_at(body: bytes, offset: int) -> Iterator[str]:
    """The strings that follow one another from `offset`."""
    while offset < len(body):
        yield string_at(body, offset)
        offset = string_end(body, offset)


def string_at(body: bytes, offset: int) -> str:
    return body[offset + 4 : string_end(body, offset)].decode("utf-16-le", "replace") if offset < len(body) else ""


def string_end(body: bytes, offset: int) -> int:
    length: int = struct.unpack_from("<I", body, offset)[0]
    return offset + 4 + (0 if length == _NO_STRING else 2 * length)


def area_at(body: bytes, offset: int = 0) -> Area:
    top, bottom, left, right = struct.unpack_from("<4I", body, offset)
    return top + 1, left + 1, bottom + 1, right + 1


def formula_at(body: bytes, offset: int) -> tuple[bytes, int]:
    """A formula's tokens, and the offset after the constants that follow them."""
    end = offset + 4 + struct.unpack_from("<I", body, offset)[0]
    return body[offset + 4 : end], end + 4 + struct.unpack_from("<I", body, end)[0]
