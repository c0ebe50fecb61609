"""Writes an OLE compound file, so that a folder inside one can be read as a document of its own."""

import struct

from dd_agents.extraction.packages.ole_storage import SIGNATURE, Tree

_SECTOR, _MINI_SECTOR, _MINI_LIMIT = 512, 64, 4096
_LINKS_IN_SECTOR, _LINKS_IN_HEADER = 128, 109
_FREE, _END, _IS_TABLE, _IS_INDEX = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD, 0xFFFFFFFC
_STORAGE, _STREAM, _ROOT = 1, 2, 5
_ENTRY = struct.Struct("<64sHBBIII36xIQ")
_HEADER = struct.Struct("<8s16xHHHHH6xIIIIIIIII")


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.links: list[int] = []

    def add(self, data: bytes | bytearray) -> int:
        """The first sector of the new chain."""
        if not data:
            return _END
        first = len(self.links)
        self.data += data
        self.data += bytes(-len(data) % self.size)
        self.links += [*range(first + 1, len(self.data) // self.size), _END]
        return first


def write_storage(tree: Tree) -> bytes:
    sectors, mini = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR)
    entries = [b""]

    def add(items: list[tuple[str, bytes | Tree]]) -> int:
        """Siblings form a search tree. Returns the index of its top."""
        if not items:
            return _FREE
        middle = len(items) // 2
        name, value = items[middle]
        left, right = add(items[:middle]), add(items[middle + 1 :])
        if isinstance(value, bytes):
            start = (mini if len(value) < _MINI_LIMIT else sectors).add(value)
            entries.append(_entry(name, _STREAM, left, right, _FREE, start, len(value)))
        else:
            entries.append(_entry(name, _STORAGE, left, right, add(_in_order(value)), 0, 0))
        return len(entries) - 1

    top = add(_in_order(tree))
    entries[0] = _entry("Root Entry", _ROOT, _FREE, _FREE, top, sectors.add(mini.data), len(mini.data))
    mini_table = _links(mini.links)
    mini_table_start = sectors.add(mini_table)
    directory_start = sectors.add(b"".join(entries))

    # The table of links also lists its own sectors, and those of the index that lists them.
    used, table_count, index_count = len(sectors.links), 0, 0
    while table_count * _LINKS_IN_SECTOR < used + table_count + index_count:
        table_count += 1
        index_count = len(range(_LINKS_IN_HEADER, table_count, _LINKS_IN_SECTOR - 1))
    sectors.data += _links(sectors.links + [_IS_TABLE] * table_count + [_IS_INDEX] * index_count)
    listed = [*range(used, used + table_count), *[_FREE] * _LINKS_IN_SECTOR]
    index_sectors = [*range(used + table_count, used + table_count + index_count), _END]
    for number, following in enumerate(index_sectors[1:]):
        start = _LINKS_IN_HEADER + number * (_LINKS_IN_SECTOR - 1)
        sectors.data += _links([*listed[start : start + _LINKS_IN_SECTOR - 1], following])
    header = _HEADER.pack(
        *(SIGNATURE, 0x3E, 3, 0xFFFE, 9, 6, 0, table_count, directory_start, 0, _MINI_LIMIT),
        *(mini_table_start, len(mini_table) // _SECTOR, index_sectors[0], index_count),
    )
    return (header + _links(listed[:_LINKS_IN_HEADER]))[:_SECTOR] + sectors.data


def _in_order(tree: Tree) -> list[tuple[str, bytes | Tree]]:
    return sorted(tree.items(), key=lambda item: (len(item[0]), item[0].upper()))


def _entry(name: str, kind: int, left: int, right: int, child: int, start: int, size: int) -> bytes:
    encoded = name.encode("utf-16-le", "replace")[:62]
    return _ENTRY.pack(encoded, len(encoded) + 2, kind, 1, left, right, child, start, size)


def _links(links: list[int]) -> bytes:
    return struct.pack(f"<{len(links)}I", *links) + b"\xff" * (-4 * len(links) % _SECTOR)
