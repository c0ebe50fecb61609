"""Builds containers that no library at hand writes, and opens one as the pipeline does."""

import io
import struct
import zipfile
import zlib

import docx
from compressed_rtf import compress

from dd_agents.errors import ReadError
from dd_agents.extraction.chains import CHAINS, OFFICE, load
from dd_agents.extraction.identify import identify
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.extraction.reader import Request

ITSELF = "<the container>"


def request_for(folder, data, passwords=(), **options):
    path = folder / "file"
    path.write_bytes(data)
    return Request(path=path, format=identify(path), passwords=tuple(passwords), **options)


def read(folder, data, passwords=(), **options):
    request = request_for(folder, data, passwords, **options)
    return load(CHAINS[request.format][0].function)(request)


def listed(members):
    """Each member's bytes or the code of its gap, by name. A gap of the container comes under ITSELF."""
    found = {}
    try:
        for member in members() if callable(members) else members:
            try:
                found[member.name] = member.gap.code if member.gap else b"".join(member.chunks)
            except ReadError as error:
                found[member.name] = error.code
    except ReadError as error:
        found[ITSELF] = error.code
    return found


def contents(folder, data, passwords=(), **options):
    request = request_for(folder, data)
    if request.format in OFFICE:
        return listed(load("packages.embedded_files:members")(request))
    return listed(lambda: read(folder, data, passwords, **options).members)


def zipped(files, method=zipfile.ZIP_DEFLATED, stream=None):
    buffer = stream or io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def raw_entry(name, content, stored=None, method=0, flags=0, size=None, extra=b"", mode=0):
    stored = content if stored is None else stored
    fields = (flags, method, 0, 33, zlib.crc32(content), len(stored), len(content) if size is None else size)
    return struct.pack("<HHHHIIIHH", *fields, len(name), len(extra)), name + extra, stored, mode


def raw_zip(*entries):
    body = directory = b""
    for fields, name, stored, mode in entries:
        directory += b"PK\1\2\x14\3\x14\0" + fields + struct.pack("<HHHII", 0, 0, 0, mode << 16, len(body)) + name
        body += b"PK\3\4\x14\0" + fields + name + stored
    end = struct.pack("<4xHHIIH", len(entries), len(entries), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def zipcrypto_entry(name, content, password):
    keys = [0x12345678, 0x23456789, 0x34567890]

    def crc(value, byte):
        return zlib.crc32(bytes([byte]), value ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    def update(byte):
        keys[0] = crc(keys[0], byte)
        keys[1] = ((keys[1] + (keys[0] & 0xFF)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = crc(keys[2], keys[1] >> 24)

    for byte in password:
        update(byte)
    stored = bytearray()
    for byte in b"elevenbytes" + bytes([zlib.crc32(content) >> 24]) + content:
        stored.append(byte ^ (((keys[2] | 2) * ((keys[2] | 2) ^ 1)) >> 8 & 0xFF))
        update(byte)
    return raw_entry(name, content, bytes(stored), flags=1)


def word_file(text="The escrow amount is EUR 410,000."):
    document, buffer = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(buffer)
    return buffer.getvalue()


def with_parts(package, parts):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()} | parts)


class Narrow(bytes):
    """Text in a code page."""


def msg_storage(values, header=8, recipients=(), attachments=()):
    """`values` is by property number. A dict among them is an attached message or object."""
    tree, table = {}, bytes(header)
    for tag, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 0x40 if value >> 32 else 3, tag, value)
        else:
            kind = {str: 0x1F, Narrow: 0x1E, bytes: 0x102, dict: 0x0D}[type(value)]
            tree[f"__substg1.0_{tag:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
    for prefix, items in (("recip", recipients), ("attach", attachments)):
        tree |= {f"__{prefix}_version1.0_#{index:08X}": msg_storage(item) for index, item in enumerate(items)}
    return tree | {"__properties_version1.0": table}


def msg_file(values, **children):
    return write_storage(msg_storage(values, 32, **children))


def packed_rtf(rtf):
    return compress(rtf, compressed=len(rtf) < 120)  # its compressor takes seconds for a page


def packaged_file(name, data):
    """The content of the stream in which Office keeps a file that was dropped into a document."""
    narrow, wide = name.encode("cp1252", "replace") + b"\0", struct.pack("<I", len(name)) + name.encode("utf-16-le")
    return b"\2\0" + narrow * 2 + b"\0\0\3\0" + counted(narrow) + counted(data) + wide * 3


def counted(data):
    return struct.pack("<I", len(data)) + data
