"""The records, strings and areas that every part of an xlsb file is made of."""

import struct
from collections.abc import Iterator

from dd_agents.extraction.formats.sheets.sheet import Area

_NO_STRING = 0xFFFFFFFF


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(data):
        kind, position = _varint(data, position)
        size, position = _varint(data, position)
        yield kind, data[position : position + size]
        position += size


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
        end = string_end(body, offset)
        yield body[offset + 4 : end].decode("utf-16-le", "replace")
        offset = end


def string_at(body: bytes, offset: int) -> str:
    return next(strings_at(body, offset), "")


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
