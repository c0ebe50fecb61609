"""The files embedded in an Office document, the workbooks behind its charts included."""

import mmap
import re
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.compression import inflate
from dd_agents.extraction.packages.odf_objects import odf_object
from dd_agents.extraction.packages.ole_objects import unwrap_object, unwrap_storage
from dd_agents.extraction.packages.ole_storage import SIGNATURE, open_storage
from dd_agents.extraction.packages.unpack_limits import CHUNK_BYTES, check_size, verified
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Member, Request
from dd_agents.model import make_gap

_EMBEDDED_PART = re.compile(r"(?i)(?:^|/)embeddings/(?!_rels/)")
_ODF_OBJECT = re.compile(r"(Obj[^/]*)(/content\.xml)?")
_PPT_RECORD = struct.Struct("<HHI")
_PPT_OBJECT = 0x1011
_RTF_OBJECT = re.compile(rb"\\objdata\b ?")
_RTF_OBJECT_DATA = re.compile(rb"([0-9A-Fa-f\s]+)|\\bin(\d+) ?")
_OLE1_EMBEDDED = 2

Opener = Callable[[], Member | None]


def members(request: Request) -> Iterator[Member]:
    for name, open_member in _FINDERS.get(request.format, _package_objects)(request.path):
        try:
            member = open_member()
        except ReadError as error:
            member = Member(name, gap=make_gap(error.code, error.reason))
        if member:
            yield member


def _package_objects(path: Path) -> Iterator[tuple[str, Opener]]:
    with Package(path) as package:
        for part in sorted(package.names, key=_natural_order):
            if _EMBEDDED_PART.search(part):
                name = part.rpartition("/")[2]
                yield name, partial(_embedded_part, package, part, name)
            elif found := _ODF_OBJECT.fullmatch(part):
                name = found[1]
                if found[2]:
                    yield name, partial(odf_object, package, f"{name}/", name)
                else:
                    yield name, partial(_embedded_part, package, part, name)


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)


def _embedded_part(package: Package, part: str, name: str) -> Member | None:
    def chunks() -> Iterator[bytes]:
        with package.open(part) as stream:
            yield from iter(partial(stream.read, CHUNK_BYTES), b"")

    with package.open(part) as stream:
        is_object = stream.read(len(SIGNATURE)) == SIGNATURE
    return unwrap_object(package.read(part), name.partition(".")[0]) if is_object else Member(name, chunks())


def _ole_objects(path: Path) -> Iterator[tuple[str, Opener]]:
    """The objects in a doc or xls file. Word keeps its objects in one folder, and Excel each in a folder of its own."""
    if not _is_ole(path):
        return
    with open_storage(path) as root:
        pool = root.storage("ObjectPool")
        storages = [pool.storage(name) for name in pool.names()]
        storages += [root.storage(name) for name in root.names() if name.startswith("MBD")]
        for number, storage in enumerate(storages, 1):
            yield f"object {number}", partial(unwrap_storage, storage, f"object {number}")


def _is_ole(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE


def _ppt_objects(path: Path) -> Iterator[tuple[str, Opener]]:
    with open_storage(path) as root:
        records = root.read("PowerPoint Document")
    offset = number = 0
    while offset + _PPT_RECORD.size <= len(records):
        flags, kind, length = _PPT_RECORD.unpack_from(records, offset)
        offset += _PPT_RECORD.size + length
        if kind == _PPT_OBJECT:
            number += 1
            name = f"object {number}"
            yield name, partial(_ppt_object, records[offset - length : offset], bool(flags >> 4), name)


def _ppt_object(data: bytes, is_compressed: bool, name: str) -> Member | None:
    if is_compressed:
        size = int.from_bytes(data[:4], "little")
        check_size(size, len(data))
        data = b"".join(verified(inflate([data[6:]]), size, None))
    return unwrap_object(data, name)


def _rtf_objects(path: Path) -> Iterator[tuple[str, Opener]]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        starts = [found.end() for found in _RTF_OBJECT.finditer(content)]
        for number, start in enumerate(starts, 1):
            yield f"object {number}", partial(_rtf_object, content, start, f"object {number}")


def _rtf_object(content: mmap.mmap, offset: int, name: str) -> Member | None:
    data = bytearray()
    while found := _RTF_OBJECT_DATA.match(content, offset):
        offset = found.end() + int(found[2] or 0)
        digits = b"".join((found[1] or b"").split())
        data += bytes.fromhex(digits[: len(digits) // 2 * 2].decode()) + content[found.end() : offset]
    if int.from_bytes(data[4:8], "little") != _OLE1_EMBEDDED:
        return None
    end = 8
    for _ in ("class", "topic", "item", "content"):
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
    if end > len(data):
        raise ReadError("the embedded file ends early", "truncated")
    return unwrap_object(bytes(data[start:end]), name)


_FINDERS = {"doc": _ole_objects, "xls": _ole_objects, "ppt": _ppt_objects, "rtf": _rtf_objects}
