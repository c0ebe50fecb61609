"""The members of a 7z archive.

py7zr's `extract` writes to paths and stops at the first fault, so its decompressors are driven from here.
"""

import functools
import lzma
import struct
import zlib
from collections import deque
from collections.abc import Iterator
from typing import Any, BinaryIO

import py7zr
import py7zr.compressor
import py7zr.helpers
from py7zr.compressor import SevenZipDecompressor, SupportedMethods
from py7zr.exceptions import ArchiveError, PasswordRequired, UnsupportedCompressionMethodError

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.member_names import archive_path
from dd_agents.extraction.packages.unpack_limits import LOCKED, check_count, check_size, link, size_gap, verified
from dd_agents.extraction.reader import Member, Request

# A wrong password gives noise, on which the parsers fail in any of these ways.
_DAMAGE = (
    *(ArchiveError, lzma.LZMAError, zlib.error, struct.error, EOFError, OSError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)
_SIGNATURE_HEADER_BYTES = 32
# py7zr takes a megabyte of input for each call, however little output is asked for.
_PIECE_BYTES = 2**24

# All blocks of an archive share a key, which takes half a million hashes. py7zr would derive it for each.
vars(py7zr.compressor)["calculate_key"] = functools.lru_cache(4)(py7zr.helpers.calculate_key)


def members(request: Request) -> Iterator[Member]:
    with request.path.open("rb") as file:
        archive = _open(file, request.passwords)
    check_count(len(archive.files))
    # Solid members cannot be passed over, so the archive is refused as a whole.
    check_size(sum(entry.uncompressed for entry in archive.files), request.path.stat().st_size)
    return _members(request, archive)


def _open(file: BinaryIO, passwords: tuple[str, ...]) -> Any:
    start = file.read(_SIGNATURE_HEADER_BYTES).ljust(_SIGNATURE_HEADER_BYTES, b"\xff")
    if _SIGNATURE_HEADER_BYTES + sum(struct.unpack_from("<QQ", start, 12)) > file.seek(0, 2):
        raise ReadError("the archive is cut off before its list of files, or is one part of several", "truncated")
    for password in (None, *passwords):
        file.seek(0)
        try:
            return py7zr.SevenZipFile(file, password=password)
        except PasswordRequired:
            continue
        except _DAMAGE as error:
            if password is None:
                raise ReadError("the archive's list of files is damaged") from error
    raise ReadError(LOCKED, "password_required", True)


def _members(request: Request, archive: Any) -> Iterator[Member]:
    passwords = list(request.passwords)
    with request.path.open("rb") as file:
        blocks = _blocks(file, archive, passwords)
        for entry in archive.files:
            name = archive_path(entry.filename)
            if entry.emptystream:
                if not entry.is_directory:
                    yield Member(name)
                continue
            block = blocks[id(entry.folder)]
            start = block.reserve(entry)
            if entry.is_symlink:
                yield link(name)
            else:
                gap = size_gap(request, entry.uncompressed, entry.uncompressed)
                yield Member(name, () if gap else block.content(entry, start), gap)


def _blocks(file: BinaryIO, archive: Any, passwords: list[str]) -> dict[int, "_PackedStream"]:
    streams = archive.header.main_streams
    if streams is None:
        return {}
    blocks = {}
    index = 0
    for folder in streams.unpackinfo.folders:
        offset = archive.afterheader + streams.packinfo.packpos + streams.packinfo.packpositions[index]
        blocks[id(folder)] = _PackedStream(file, folder, offset, streams.packinfo.packsizes[index], passwords)
        index += len(folder.packed_indices)
    return blocks


class _PackedStream:
    """One compressed stream, holding one file or, in a solid archive, several in a row."""

    def __init__(self, file: BinaryIO, folder: Any, offset: int, packed: int, passwords: list[str]) -> None:
        self._file, self._folder, self._offset, self._packed, self._passwords = file, folder, offset, packed, passwords
        self._first: Any = None
        self._reserved = self._position = 0
        self._decompressor: Any = None
        self._piece = memoryview(b"")
        self._fault: ReadError | None = None

    def reserve(self, entry: Any) -> int:
        """Where the block's next file starts."""
        self._first = self._first or entry
        self._reserved += entry.uncompressed
        return int(self._reserved - entry.uncompressed)

    def content(self, entry: Any, start: int) -> Iterator[bytes]:
        return verified(self._span(start, entry.uncompressed), entry.uncompressed, entry.crc32)

    def _span(self, start: int, length: int) -> Iterator[bytes]:
        if self._fault:
            raise self._fault
        try:
            if self._decompressor is None:
                self._rewind(self._find_password() if SupportedMethods.needs_password(self._folder.coders) else None)
            deque(self._next(start - self._position), 0)
            yield from self._next(length)
        except ReadError as error:
            self._fault = error
            raise
        if self._position == self._folder.get_unpack_size():
            self._decompressor, self._piece = None, memoryview(b"")  # its dictionary may take many megabytes

    def _find_password(self) -> str:
        """Find which of the passwords opens the archive's files.

        7z has no check of a password but the checksum of what it gives.
        """
        for password in self._passwords:
            self._rewind(password)
            try:
                deque(verified(self._next(self._first.uncompressed), self._first.uncompressed, self._first.crc32), 0)
            except ReadError:
                continue
            self._passwords.insert(0, self._passwords.pop(self._passwords.index(password)))
            return password
        raise ReadError(LOCKED, "password_required")

    def _rewind(self, password: str | None) -> None:
        self._file.seek(self._offset)
        self._position, self._piece = 0, memoryview(b"")
        try:
            self._decompressor = SevenZipDecompressor(
                self._folder.coders, self._packed, self._folder.unpacksizes, None, password
            )
        except UnsupportedCompressionMethodError as error:
            raise ReadError("the file is packed by a 7z method that no reader opens", "unsupported_format") from error

    def _next(self, length: int) -> Iterator[bytes]:
        while length:
            while not self._piece:
                self._piece = memoryview(self._decompress())
            chunk, self._piece = bytes(self._piece[:length]), self._piece[length:]
            self._position += len(chunk)
            length -= len(chunk)
            yield chunk

    def _decompress(self) -> bytes:
        before = self._file.tell()
        try:
            wanted = min(_PIECE_BYTES, self._folder.get_unpack_size() - self._position)
            piece: bytes = self._decompressor.decompress(self._file, wanted)
        except _DAMAGE as error:
            raise ReadError("the compressed data is damaged") from error
        if not piece and self._file.tell() == before:
            raise ReadError("the compressed data is damaged")
        return piece
