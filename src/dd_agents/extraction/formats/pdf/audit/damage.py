"""Find damage that PDFium passes over: it shows as much of a broken page as it can, and says nothing."""

import mmap
import re
import zlib
from base64 import a85decode
from collections.abc import Iterator
from pathlib import Path

from dd_agents.extraction.formats.pdf.pdfium.document import Pdf
from dd_agents.model import Gap, make_gap

# PDFium writes a copy in one regular form, decrypted and with each stream's true length.
_LENGTH = re.compile(rb"/Length (\d+)")
_CONTENTS = re.compile(rb"/Contents\s*\[?\s*(\d+)\s+0\s+R")
_FILTER = re.compile(rb"/Filter\s*\[?\s*(/ASCII85Decode\s*)?/FlateDecode")
_NOT_CONTENT = re.compile(rb"/Length1|/Type1C|/CIDFontType0C|/OpenType|/Metadata|/EmbeddedFile|/N \d")
_STREAM_START = b">>stream\r\n"
_STEP = 1 << 16  # bytes unpacked at a time, so that a stream which swells hugely is never held whole


def gap(numbers: list[int]) -> Gap:
    """The gap that reports these pages as damaged."""
    return make_gap("damaged_page", "the content of {pages} is damaged, and some or all of it is lost", numbers)


def broken_pages(pdf: Pdf, numbers: list[int], *, images: bool = False) -> list[int]:
    """The pages with a stream that does not unpack, found by halving."""
    if not numbers or not _has_broken_stream(pdf, numbers, images):
        return []
    if len(numbers) == 1:
        return numbers
    half = len(numbers) // 2
    return broken_pages(pdf, numbers[:half], images=images) + broken_pages(pdf, numbers[half:], images=images)


def _has_broken_stream(pdf: Pdf, numbers: list[int], images: bool) -> bool:
    with pdf.copy(numbers) as copy:
        data = copy.save() if copy else b""
    for head, stream in _streams(data):
        match = _FILTER.search(head)
        wanted = not _NOT_CONTENT.search(head) and (images or b"/Subtype/Image" not in head)
        if match and stream and wanted and not _unpacks(stream, ascii85=bool(match[1])):
            return True
    return False


def _streams(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The dictionary and the bytes of each stream in a file that PDFium wrote."""
    position = 0
    while (start := data.find(_STREAM_START, position)) >= 0:
        head = data[max(position, data.rfind(b" 0 obj\r\n", position, start)) : start]
        length = _LENGTH.search(head)
        body = start + len(_STREAM_START)
        position = body + (int(length[1]) if length else 0)
        yield head, data[body:position]


def _unpacks(stream: bytes, *, ascii85: bool) -> bool:
    unpacker = zlib.decompressobj()
    try:
        if ascii85:
            stream = a85decode(stream.partition(b"~>")[0].removeprefix(b"<~"))
        last = b""
        for start in range(0, len(stream), _STEP):
            last = unpacker.decompress(stream[start : start + _STEP]) or last
    except (zlib.error, ValueError):
        return False
    # Some makers stop at the last operator, without the end mark and checksum.
    return unpacker.eof or last[-1:].isspace() or last.endswith((b"Q", b"ET"))


def has_lost_contents(path: Path) -> bool:
    """Whether some page refers to content that is not in the file. PDFium takes such a page for a blank one."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        wanted = {int(number) for number in _CONTENTS.findall(data)}
        if not wanted or data.find(b"/ObjStm") >= 0:
            return False
        return bool(wanted - {int(match[1]) for match in re.finditer(rb"(?<!\d)(\d{1,9})\s+0\s+obj", data)})
