import io
import struct
import zipfile
import zlib

from rooms import TRAPS, codes, ingest, make_room

from dd_agents.config import limits

MEGABYTE = 2**20


def inflated(name, megabytes, start=b"", others=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for other, data in (others or {}).items():
            packed.writestr(other, data)
        with packed.open(name, "w") as member:
            member.write(start)
            for _ in range(megabytes):
                member.write(b" " * MEGABYTE)
    return buffer.getvalue()


def huge_png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(side))) + chunk(b"IEND", b"")


def test_oversized_archives_images_and_xml_are_refused_under_a_memory_cap(tmp_path):
    megabytes = limits.RATIO_FREE_BYTES // MEGABYTE + 10
    with zipfile.ZipFile(TRAPS / "comments.docx") as word:
        parts = {name: word.read(name) for name in word.namelist()}
    body = parts.pop("word/document.xml")
    files = {
        "archive.zip": inflated("spaces.txt", megabytes),
        "picture.png": huge_png(60_000),
        "letter.docx": inflated("word/document.xml", megabytes, body, parts),
    }
    room = ingest(make_room(tmp_path / "room", files), tmp_path / "out", worker_memory_mb=250)
    refusals = {d.path.partition("!/")[0]: codes(d) for d in room.documents()}
    assert refusals == {name: ["limit_exceeded"] for name in files}
