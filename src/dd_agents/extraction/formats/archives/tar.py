"""The members of a tar, compressed or not, and the one member of any other compressed file."""

import tarfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Self, cast

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.compression import unpack_streams
from dd_agents.extraction.packages.member_names import archive_path, decode_names
from dd_agents.extraction.packages.unpack_limits import CHUNK_BYTES, check_count, check_size, link, metered, size_gap
from dd_agents.extraction.reader import Member, Request

_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 0x4, 0x8
_INPUT_BYTES = 2**17
_MAX_HEADER_BYTES = 2**24  # a long name or extended header, which tarfile reads whole


def members(request: Request) -> Iterator[Member]:
    size = request.path.stat().st_size
    with request.path.open("rb") as file:
        head = file.read(_INPUT_BYTES)
        chunks: Iterator[bytes] = chain([head], iter(partial(file.read, _INPUT_BYTES), b""))
        if request.format == "compressed":
            chunks = metered(unpack_streams(chunks), file.tell)
            start = b""
            while len(start) < tarfile.BLOCKSIZE and (chunk := next(chunks, b"")):
                start += chunk
            chunks = chain([start], chunks)
            if not _is_tar(start):
                yield Member(_gzip_name(head), chunks)
                return
        yield from _tar_members(request, _ChunkFile(chunks), size)


def _is_tar(start: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(start[: tarfile.BLOCKSIZE], "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True


def _gzip_name(head: bytes) -> str:
    """The file name in a gzip header.

    Empty if there is none: the pipeline then names the member after its container.
    """
    if not head.startswith(b"\x1f\x8b") or not head[3] & _GZIP_HAS_NAME:
        return ""
    start = 12 + int.from_bytes(head[10:12], "little") if head[3] & _GZIP_HAS_EXTRA else 10
    name = head[start : start + 1024].partition(b"\0")[0]
    return name.decode() if not name else archive_path(decode_names([name])[0])


class _ChunkFile:
    """Chunks as a file that only moves forward. A fault is raised again on every later read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = memoryview(b"")
        self._position = 0
        self._fault: ReadError | None = None
        self.is_closed_properly = False
        self.has_bad_header = False

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while self._position < position and self._take(position - self._position):
            pass

    def read(self, size: int) -> bytes:
        if size > _MAX_HEADER_BYTES:
            raise ReadError("a header in the archive is damaged")
        pieces = []
        while size and (piece := self._take(size)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _take(self, size: int) -> memoryview:
        if self._fault:
            raise self._fault
        try:
            self._chunk = self._chunk or memoryview(next(self._chunks, b""))
        except ReadError as error:
            self._fault = error
            raise
        piece, self._chunk = self._chunk[:size], self._chunk[size:]
        self._position += len(piece)
        return piece


class _WatchedHeader(tarfile.TarInfo):
    """A header that tells the stream how the archive ended.

    tarfile takes a damaged or missing header for the end of the archive, and says nothing.
    """

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        stream = cast(_ChunkFile, archive.fileobj)
        try:
            header = super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            stream.is_closed_properly |= type(error).__name__ == "EOFHeaderError"
            stream.has_bad_header |= type(error).__name__ == "InvalidHeaderError"
            raise
        stream.is_closed_properly = False
        return header


def _tar_members(request: Request, stream: _ChunkFile, size: int) -> Iterator[Member]:
    total = 0
    try:
        with tarfile.TarFile(
            fileobj=cast(IO[bytes], stream), tarinfo=_WatchedHeader, ignore_zeros=True, encoding="utf-8"
        ) as archive:
            for count, header in enumerate(archive, 1):
                check_count(count)
                name = archive_path(decode_names([header.name.encode("utf-8", "surrogateescape")])[0])
                if header.isdir():
                    continue
                if not header.isreg():
                    yield link(name)
                    continue
                # Even a member that is passed over has to be unpacked.
                check_size(total := total + header.size, size)
                gap = size_gap(request, header.size, size)
                yield Member(name, () if gap else _content(archive, header), gap)
    except tarfile.TarError as error:
        raise ReadError("the archive ends early, so files may be missing from it", "truncated") from error
    if stream.has_bad_header:
        raise ReadError("part of the archive is damaged, so files may be missing from it")
    if not stream.is_closed_properly:
        raise ReadError("the archive ends early, so files may be missing from it", "truncated")


def _content(archive: tarfile.TarFile, header: tarfile.TarInfo) -> Iterator[bytes]:
    try:
        yield from iter(partial(cast(IO[bytes], archive.extractfile(header)).read, CHUNK_BYTES), b"")
    except tarfile.TarError as error:
        raise ReadError("the archive ends in the middle of the file", "truncated") from error
