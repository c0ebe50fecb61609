import bz2
import gzip
import io
import lzma
import random
import sys
import tarfile
from importlib import import_module

import py7zr
import pytest
from containers.packing import ITSELF, contents, read, request_for, zipped
from rooms import codes, extract, ingest, make_room, pdf, records

from dd_agents.config import limits

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
NOISE = random.Random(3).randbytes(3000)
FILES = {"Verträge/a.txt": b"The cap is GBP 1,331,500.\n" * 40, "empty.txt": b"", "b.bin": NOISE, "c.txt": b"Last"}


def tarred(files, *headers, **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for header in headers:
            archive.addfile(header)
        for name, data in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def seven(files, buffer=None, **options):
    mode, buffer = "a" if buffer else "w", io.BytesIO(buffer or b"")
    with py7zr.SevenZipFile(buffer, mode, **options) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return buffer.getvalue()


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_tar_gives_its_members_directly_however_it_is_compressed(tmp_path, compress):
    assert list(contents(tmp_path, compress(tarred(FILES))).items()) == list(FILES.items())


def test_links_and_devices_are_reported_and_not_followed(tmp_path):
    headers = [tarfile.TarInfo(name) for name in ("soft", "hard", "pipe", "folder")]
    for header, kind in zip(headers, (b"2", b"1", b"6", b"5"), strict=True):
        header.type, header.linkname = kind, str(tmp_path / "file")
    found = contents(tmp_path, tarred({"../a.txt": b"Text"}, *headers))
    assert found == {"soft": "not_a_file", "hard": "not_a_file", "pipe": "not_a_file", "a.txt": b"Text"}


def test_tar_names_in_an_old_code_page(tmp_path):
    data = tarred({"Kündigung.txt": b"Text"}, format=tarfile.GNU_FORMAT, encoding="latin-1")
    assert list(contents(tmp_path, data)) == ["Kündigung.txt"]


def test_a_tar_cut_anywhere_is_a_gap_even_between_members(tmp_path):
    data = tarred(FILES, format=tarfile.GNU_FORMAT)
    for length in range(512, data.index(b"Last") + 513, 256):
        found = contents(tmp_path, data[:length])
        assert found.pop(ITSELF) == "truncated"
        assert all(value in (FILES[name], "truncated") for name, value in found.items())


def test_a_damaged_tar_header_costs_its_member_and_is_a_gap(tmp_path):
    found = contents(tmp_path, tarred(FILES).replace(b"b.bin", b"x.bin"))
    assert (found["c.txt"], found[ITSELF], "b.bin" in found) == (b"Last", "damaged", False)


def test_a_cut_compressed_tar_keeps_its_first_members(tmp_path):
    found = contents(tmp_path, gzip.compress(tarred(FILES))[:-1500])
    assert (found["Verträge/a.txt"], found["b.bin"], found[ITSELF]) == (FILES["Verträge/a.txt"], *["truncated"] * 2)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd.compress])
def test_a_compressed_file_is_one_member_however_many_streams_it_has(tmp_path, compress):
    assert contents(tmp_path, compress(b"First, ") + compress(b"second.") + bytes(8)) == {"": b"First, second."}
    assert contents(tmp_path, compress(NOISE)[:-5]) in ({"": "truncated"}, {ITSELF: "truncated"})


def test_a_gzip_member_has_the_name_in_its_header(tmp_path):
    buffer = io.BytesIO()
    with gzip.GzipFile("Kündigung.txt", "wb", fileobj=buffer) as file:
        file.write(b"Text")
    assert contents(tmp_path, buffer.getvalue()) == {"Kündigung.txt": b"Text"}


def test_bombs_are_stopped_while_they_stream_or_by_their_declared_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RATIO_FREE_BYTES", 2**20)
    filler = b"x" * 2**23
    assert contents(tmp_path, gzip.compress(filler)) == {"": "limit_exceeded"}
    padded = gzip.compress(filler) * 20 + gzip.compress(NOISE) * 200  # as a whole it is within the ratio
    assert contents(tmp_path, padded) == {"": "limit_exceeded"}
    assert contents(tmp_path, gzip.compress(tarred({"a": filler}))) == {ITSELF: "limit_exceeded"}
    assert contents(tmp_path, seven({"a": filler}, filters=[{"id": py7zr.FILTER_DEFLATE}])) == {
        ITSELF: "limit_exceeded"
    }


def test_a_solid_7z_gives_any_member_without_the_earlier_ones_being_read(tmp_path):
    data = seven(FILES)
    assert list(contents(tmp_path, data).items()) == list(FILES.items())
    wanted = (b"".join(member.chunks) for member in read(tmp_path, data).members if member.name == "c.txt")
    assert next(wanted) == b"Last"


@pytest.mark.parametrize("names_hidden", [False, True])
def test_an_encrypted_7z(tmp_path, names_hidden):
    files = {"a.txt": b"First", "b.bin": NOISE}
    data = seven(files, password="secret", header_encryption=names_hidden)
    assert contents(tmp_path, data, ["wrong", "secret"]) == files
    assert contents(tmp_path, data, ["wrong"]) == dict.fromkeys(
        [ITSELF] if names_hidden else files, "password_required"
    )


def test_a_locked_block_of_a_7z_costs_no_other(tmp_path):
    data = seven({"locked.txt": b"Pay"}, seven({"open.txt": b"Handbook"}), password="secret")
    assert contents(tmp_path, data) == {"open.txt": b"Handbook", "locked.txt": "password_required"}


def test_a_cut_7z_says_so(tmp_path):
    assert contents(tmp_path, seven(FILES)[:-30]) == {ITSELF: "truncated"}


@pytest.mark.parametrize("pack", [zipped, tarred, seven, lambda files: gzip.compress(tarred(files), mtime=0)])
def test_random_damage_gives_true_bytes_or_a_gap(tmp_path, pack):
    data, generator = pack(FILES), random.Random(5)
    for _ in range(60):
        damaged = bytearray(data)
        position = generator.randrange(600 if pack is tarred else 8, len(data))
        damaged[position] ^= generator.randrange(1, 256)
        found = contents(tmp_path, damaged)
        has_gap = any(isinstance(value, str) for value in found.values())
        # A tar has no checksum of its content.
        assert has_gap or sorted(found.values()) == sorted(FILES.values()) or (pack is tarred and len(found) == 4)


def test_nested_archives_are_read_to_the_bottom_and_write_nothing_outside_the_store(tmp_path):
    inner = gzip.compress(tarred({"../../lease.pdf": pdf("The rent is EUR 9,100.")}))
    room = make_room(
        tmp_path / "room", {"a.zip": zipped({"b.7z": seven({"c.tgz": inner})}), "d.txt.xz": lzma.compress(b"Hi")}
    )
    ingest(room, tmp_path / "out").close()
    found = records(tmp_path / "out")
    assert found["a.zip!/b.7z!/c.tgz!/lease.pdf"]["pages"][0]["text"] == "The rent is EUR 9,100."
    assert found["d.txt.xz!/d.txt"]["pages"][0]["text"] == "Hi"
    assert {record["status"] for record in found.values()} == {"complete"}
    assert not list(tmp_path.parent.rglob("lease.pdf"))


def test_a_cut_zip_is_incomplete_and_its_whole_members_are_read(tmp_path):
    data = zipped({"a.pdf": pdf("The rent is EUR 9,100."), "b.bin": NOISE})[:-1000]
    document = extract(request_for(tmp_path, data).path)
    assert (document.status, "truncated" in codes(document)) == ("incomplete", True)
    assert [member.text for member in document.members] == ["The rent is EUR 9,100.", ""]
