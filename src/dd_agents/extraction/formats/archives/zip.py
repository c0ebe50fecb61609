"""The members of a zip.

`zipfile` only lists them: it knows neither AES nor Deflate64, and does not bound what bzip2 and LZMA unpack.
"""

import bz2
import contextlib
import lzma
import mmap
import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from dd_agents.errors import ReadError
from dd_agents.extraction.packages import compression
from dd_agents.extraction.packages.member_names import archive_path, decode_names
from dd_agents.extraction.packages.unpack_limits import (
    CHUNK_BYTES,
    LOCKED,
    check_count,
    check_size,
    link,
    size_gap,
    verified,
)
from dd_agents.extraction.packages.zip_directory import (
    HAS_DESCRIPTOR,
    LOCAL_HEADER,
    LOCAL_MARK,
    ZipEntry,
    extra_field,
    is_every_member,
    listed_entries,
    salvaged_entries,
)
from dd_agents.extraction.reader import Member, Request
from dd_agents.model import make_gap

_ENCRYPTED, _STRONGLY_ENCRYPTED = 0x1, 0x40
_AES_METHOD, _AES_FIELD = 99, 0x9901
_AES_TRAILER_BYTES = 10
# A zip does not say how its password was encoded.
_PASSWORD_ENCODINGS = ("utf-8", "cp850", "cp1252", "cp852", "cp1250", "cp866", "cp1251", "cp932", "gbk", "cp949")
_REPACK = "Unpack it with 7-Zip into the room, or ask the seller for an ordinary zip."


def members(request: Request) -> Iterator[Member]:
    with request.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        listed = listed_entries(request.path, content)
        entries = list(salvaged_entries(content)) if listed is None else listed
        is_whole = listed is not None or is_every_member(entries, content)
        size = len(content)
    check_count(len(entries))
    check_size(sum(entry.size for entry in entries if not size_gap(request, entry.size, min(entry.packed, size))), size)
    return _members(request, entries, size, is_whole)


def _members(request: Request, entries: list[ZipEntry], size: int, is_whole: bool) -> Iterator[Member]:
    passwords = _encodings_of(request.passwords)
    with request.path.open("rb") as file:
        for entry, name in zip(entries, decode_names([entry.name for entry in entries]), strict=True):
            if name.endswith(("/", "\\")) and not entry.size:
                continue
            name = archive_path(name)
            method = _method(entry)
            if entry.is_link:
                yield link(name)
            elif entry.is_cut_off:
                yield Member(name, gap=make_gap("truncated", "the archive ends in the middle of the file"))
            elif gap := size_gap(request, entry.size, min(entry.packed, size)):
                yield Member(name, gap=gap)
            elif entry.flags & _STRONGLY_ENCRYPTED:
                reason = "the file has PKWARE's own encryption, which no reader opens"
                yield Member(name, gap=make_gap("unsupported_format", reason, remedy=_REPACK))
            elif method not in _METHODS:
                reason = f"the file is packed by zip method {method}, which no reader opens"
                yield Member(name, gap=make_gap("unsupported_format", reason, remedy=_REPACK))
            else:
                yield Member(name, _content(file, entry, passwords))
    if not is_whole:
        raise ReadError("the archive's directory is cut off or damaged, so files may be missing from it", "truncated")


def _encodings_of(passwords: Iterable[str]) -> list[bytes]:
    encoded = []
    for password in passwords:
        for encoding in _PASSWORD_ENCODINGS:
            with contextlib.suppress(UnicodeEncodeError):
                encoded.append(password.encode(encoding))
    return list(dict.fromkeys(encoded))


def _method(entry: ZipEntry) -> int:
    if entry.method == _AES_METHOD and len(field := extra_field(entry.extra, _AES_FIELD)) >= 7:
        return int.from_bytes(field[5:7], "little")
    return entry.method


def _content(file: BinaryIO, entry: ZipEntry, passwords: list[bytes]) -> Iterator[bytes]:
    header = b"".join(_stored(file, entry.offset, LOCAL_HEADER.size)) if entry.offset >= 0 else b""
    if not header.startswith(LOCAL_MARK):
        raise ReadError("the file is not where the archive lists it: the archive is damaged, or one part of several")
    _, _, flags, _, time, *_, name_length, extra_length = LOCAL_HEADER.unpack(header)
    start = entry.offset + LOCAL_HEADER.size + name_length + extra_length
    if not entry.flags & _ENCRYPTED:
        yield from _unpacked(entry, _stored(file, start, entry.packed))
    elif entry.method == _AES_METHOD:
        yield from _aes_content(file, entry, start, passwords)
    else:
        check_byte = time >> 8 if flags & HAS_DESCRIPTOR else entry.crc >> 24
        yield from _zipcrypto_content(file, entry, start, passwords, check_byte)


def _stored(file: BinaryIO, start: int, length: int) -> Iterator[bytes]:
    for offset in range(start, start + length, CHUNK_BYTES):
        wanted = min(CHUNK_BYTES, start + length - offset)
        file.seek(min(offset, 2**40))
        chunk = file.read(wanted)
        if len(chunk) < wanted:
            raise ReadError("the archive ends in the middle of the file", "truncated")
        yield chunk


def _unpacked(entry: ZipEntry, chunks: Iterator[bytes]) -> Iterator[bytes]:
    has_crc = entry.crc or entry.method != _AES_METHOD  # AES has a stronger check in its place
    return verified(_METHODS[_method(entry)](chunks), entry.size, entry.crc if has_crc else None)


def _zipcrypto_content(
    file: BinaryIO, entry: ZipEntry, start: int, passwords: list[bytes], check_byte: int
) -> Iterator[bytes]:
    if not passwords:
        raise ReadError(LOCKED, "password_required")
    # The only compiled ZipCrypto among our libraries: 70 MB a second, where the Python one in `zipfile` does 1.5.
    from stream_unzip._zipcrypto import zipcrypto_decryptor

    header = b"".join(_stored(file, start, 12))

    def content(password: bytes) -> Iterator[bytes]:
        decrypt = zipcrypto_decryptor(password)
        decrypt(header)
        return _unpacked(entry, map(decrypt, _stored(file, start + 12, entry.packed - 12)))

    for password in passwords:
        if zipcrypto_decryptor(password)(header)[-1] == check_byte:
            # One wrong password in 256 passes the check byte, so only the checksum can tell.
            try:
                deque(content(password), 0)
            except ReadError:
                continue
            yield from content(password)
            return
    raise ReadError(LOCKED, "password_required")


def _aes_content(file: BinaryIO, entry: ZipEntry, start: int, passwords: list[bytes]) -> Iterator[bytes]:
    import hashlib
    import hmac

    from Cryptodome.Cipher import AES
    from Cryptodome.Util import Counter

    key_length = {1: 16, 2: 24}.get(extra_field(entry.extra, _AES_FIELD)[4], 32)
    header = b"".join(_stored(file, start, key_length // 2 + 2))
    start += len(header)
    length = entry.packed - len(header) - _AES_TRAILER_BYTES
    failure = ReadError(LOCKED, "password_required")
    for password in passwords:
        keys = hashlib.pbkdf2_hmac("sha1", password, header[:-2], 1000, 2 * key_length + 2)
        if keys[-2:] != header[-2:]:
            continue
        signature = hmac.new(keys[key_length:-2], digestmod="sha1")
        for chunk in _stored(file, start, length):
            signature.update(chunk)
        if signature.digest()[:_AES_TRAILER_BYTES] != b"".join(_stored(file, start + length, _AES_TRAILER_BYTES)):
            failure = ReadError("the file does not match the checksum in the archive")
            continue
        # The next member most likely has the same password, and each one tried costs a key derivation.
        passwords.insert(0, passwords.pop(passwords.index(password)))
        cipher = AES.new(keys[:key_length], AES.MODE_CTR, counter=Counter.new(128, little_endian=True))
        yield from _unpacked(entry, map(cipher.decrypt, _stored(file, start, length)))
        return
    raise failure


def _unpack_lzma(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    header = first[4:9] + struct.pack("<q", -1)  # the same properties, as an .lzma file of unknown size states them
    return compression.unpack(lzma.LZMADecompressor(lzma.FORMAT_ALONE), chain([header + first[9:]], chunks))


_METHODS: dict[int, Callable[[Iterator[bytes]], Iterator[bytes]]] = {
    0: iter,
    8: compression.inflate,
    9: compression.inflate64,
    12: lambda chunks: compression.unpack(bz2.BZ2Decompressor(), chunks),
    14: _unpack_lzma,
    93: compression.unpack_streams,
    95: compression.unpack_streams,
}
