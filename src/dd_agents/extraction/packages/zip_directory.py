"""What a zip holds: from its directory, or from the header before each member when the directory is lost."""

import mmap
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dd_agents.extraction.packages.unpack_limits import check_count

LOCAL_MARK = b"PK\x03\x04"
LOCAL_HEADER = struct.Struct("<4sHHHHHIIIHH")
HAS_DESCRIPTOR = 0x8
DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, ValueError, RuntimeError, EOFError, struct.error)

_UTF8_NAME = 0x800
_ZIP64_FIELD, _UNICODE_NAME_FIELD = 0x0001, 0x7075
_NEXT_MARK = re.compile(rb"PK(?:\x07\x08|\x03\x04|\x01\x02)")


class ZipEntry(NamedTuple):
    name: bytes  # in UTF-8, or in a code page that the zip does not name
    offset: int  # of its header
    flags: int
    method: int
    crc: int
    packed: int
    size: int
    extra: bytes
    is_link: bool = False
    is_cut_off: bool = False


def extra_field(extra: bytes, wanted: int) -> bytes:
    offset = 0
    while offset + 4 <= len(extra):
        kind, length = struct.unpack_from("<HH", extra, offset)
        if kind == wanted:
            return extra[offset + 4 : offset + 4 + length]
        offset += 4 + length
    return b""


def open_directory(path: Path, head: bytes) -> zipfile.ZipFile:
    """Open a zip by its directory. Raises one of DAMAGE unless the file ends in a directory of its own."""
    archive = zipfile.ZipFile(path)
    # A zip cut off just after a stored zip or Office file ends in that member's directory.
    if head.startswith(LOCAL_MARK) and all(info.header_offset for info in archive.infolist()):
        archive.close()
        raise zipfile.BadZipFile
    return archive


def listed_entries(path: Path, content: mmap.mmap) -> list[ZipEntry] | None:
    # Parsing the directory takes seconds for a million names, so its stated count is checked first.
    end = content.rfind(b"PK\x06\x06", max(len(content) - 200, 0))
    if end >= 0:
        check_count(int.from_bytes(content[end + 32 : end + 40], "little"))
    try:
        with open_directory(path, content[:4]) as archive:
            infos = archive.infolist()
    except DAMAGE:
        return None
    return [
        ZipEntry(
            _best_name(info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437"), info.extra),
            -1 if info.volume != infos[-1].volume else info.header_offset,
            info.flag_bits,
            info.compress_type,
            info.CRC,
            info.compress_size,
            info.file_size,
            info.extra,
            is_link=info.create_system == 3 and info.external_attr >> 28 == 0xA,
        )
        for info in infos
    ]


def _best_name(name: bytes, extra: bytes) -> bytes:
    field = extra_field(extra, _UNICODE_NAME_FIELD)
    return field[5:] if field[5:] and field[1:5] == struct.pack("<I", zlib.crc32(name)) else name


def salvaged_entries(content: mmap.mmap) -> Iterator[ZipEntry]:
    """The members of a zip without a directory, by their own headers.

    Each member's data is stepped over, so that the members of a zip stored inside do not pass for ours.
    """
    offset = count = 0
    while 0 <= (offset := content.find(LOCAL_MARK, offset)) <= len(content) - LOCAL_HEADER.size:
        _, version, flags, method, _, _, crc, packed, size, name_length, extra_length = LOCAL_HEADER.unpack_from(
            content, offset
        )
        name_start = offset + LOCAL_HEADER.size
        start = name_start + name_length + extra_length
        if version & 0xFF > 63 or method > 99 or not 0 < name_length < 4096:
            offset += 4
            continue
        check_count(count := count + 1)
        name, extra = content[name_start : name_start + name_length], content[name_start + name_length : start]
        if packed == 0xFFFFFFFF and len(sizes := extra_field(extra, _ZIP64_FIELD)) >= 16:
            size, packed = struct.unpack_from("<QQ", sizes)
        if flags & HAS_DESCRIPTOR:
            crc, packed, size = _descriptor(content, start) or (0, packed or len(content), 0)
        is_cut_off = start + packed > len(content)
        yield ZipEntry(_best_name(name, extra), offset, flags, method, crc, packed, size, extra, is_cut_off=is_cut_off)
        offset = start + packed


def is_every_member(salvaged: list[ZipEntry], content: mmap.mmap) -> bool:
    """Whether the file's last record counts just these members. One bad name is enough to spoil a directory."""
    last_byte = max(
        (entry.offset + LOCAL_HEADER.size + len(entry.name) + entry.packed for entry in salvaged), default=0
    )
    end = content.rfind(b"PK\x05\x06", last_byte)
    return (
        bool(salvaged) and end == len(content) - 22 and struct.unpack_from("<H", content, end + 10)[0] == len(salvaged)
    )


def _descriptor(content: mmap.mmap, start: int) -> tuple[int, ...] | None:
    """The checksum and sizes that follow the data. The true ones state their own distance from its start."""
    for mark in _NEXT_MARK.finditer(content, start):
        is_own_mark = mark[0] == b"PK\x07\x08"
        for layout in ("<III", "<IQQ"):
            length = struct.calcsize(layout)
            at = mark.end() if is_own_mark else mark.start() - length
            if start <= at <= len(content) - length:
                values = struct.unpack_from(layout, content, at)
                # Read as 32-bit numbers, 64-bit ones give a size of zero, which the checksum or the data belie.
                is_misread = layout == "<III" and not values[2] and (values[0] or values[1] > 64)
                if values[1] == (mark.start() if is_own_mark else at) - start and not is_misread:
                    return values
    return None
