"""Decompression in pieces of bounded size, whatever the ratio."""

import bz2
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.unpack_limits import CHUNK_BYTES

_DEFLATE64_STEP = 2048  # its library has no output cap, and a byte can unpack to 30,000


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def unpack(decompressor: Decompressor, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Decompress up to the end of the compressed stream, or of `chunks`: `decompressor.eof` tells which."""
    for chunk in chunks:
        while True:
            try:
                piece = decompressor.decompress(chunk, CHUNK_BYTES)
            except (zlib.error, OSError, lzma.LZMAError, *_zstd_errors()) as error:
                raise ReadError("the compressed data is damaged") from error
            if piece:
                yield piece
            if decompressor.eof:
                return
            chunk = getattr(decompressor, "unconsumed_tail", b"")  # only zlib hands back what it has not read
            if not chunk and len(piece) < CHUNK_BYTES:
                break


def inflate(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return unpack(zlib.decompressobj(-15), chunks)


def inflate64(chunks: Iterable[bytes]) -> Iterator[bytes]:
    from inflate64 import Inflater

    inflater = Inflater()
    for chunk in chunks:
        for start in range(0, len(chunk), _DEFLATE64_STEP):
            try:
                yield inflater.inflate(chunk[start : start + _DEFLATE64_STEP])
            except ValueError as error:
                raise ReadError("the compressed data is damaged") from error


def zstd() -> Decompressor:
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdDecompressor
    else:
        from backports.zstd import ZstdDecompressor
    return ZstdDecompressor()


def _zstd_errors() -> tuple[type[Exception]]:
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError
    return (ZstdError,)


STREAM_FORMATS: dict[bytes, Callable[[], Decompressor]] = {
    b"\x1f\x8b": lambda: zlib.decompressobj(31),
    b"BZ": bz2.BZ2Decompressor,
    b"\xfd7": lzma.LZMADecompressor,
    b"\x28\xb5": zstd,
}


def unpack_streams(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A gzip, bzip2, xz or Zstandard file, which may be several streams in a row."""
    pending = next(chunks, b"")
    while pending:
        if len(pending) < 2:
            pending += next(chunks, b"")
        if pending[:2] not in STREAM_FORMATS:
            raise ReadError("something else follows the compressed data")
        decompressor = STREAM_FORMATS[pending[:2]]()
        yield from unpack(decompressor, [pending])
        if not decompressor.eof:
            yield from unpack(decompressor, chunks)
        if not decompressor.eof:
            raise ReadError("the compressed data ends early", "truncated")
        pending = decompressor.unused_data.lstrip(b"\0")
        while not pending and (chunk := next(chunks, b"")):
            pending = chunk.lstrip(b"\0")
