import io
import random
import struct
import zipfile
import zlib

import inflate64
import pytest
import pyzipper
from containers.packing import ITSELF, contents, raw_entry, raw_zip, read, word_file, zipcrypto_entry, zipped

from dd_agents.config import limits
from dd_agents.config.settings import Settings
from dd_agents.errors import ReadError

TEXT = b"The guarantor stands behind debts of up to EUR 653,100.\n" * 50
FILES = {"a.txt": TEXT, "folder/b.txt": TEXT[::-1], "c.txt": b"Short"}


class Pipe(io.BytesIO):
    """Makes the writer put each member's sizes after its data, as a portal's download does."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_members_come_whole_and_in_order(tmp_path, method):
    files = {"z.txt": TEXT * 1000, "folder/": b"", "empty.txt": b"", **FILES}
    found = contents(tmp_path, zipped(files, method))
    assert list(found.items()) == [(name, data) for name, data in files.items() if name != "folder/"]


def test_deflate64_which_windows_uses_for_large_folders(tmp_path):
    content = random.Random(1).randbytes(40_000) * 3
    deflater = inflate64.Deflater()
    entry = raw_entry(b"a.bin", content, deflater.deflate(content) + deflater.flush(), method=9)
    assert contents(tmp_path, raw_zip(entry)) == {"a.bin": content}


def test_an_unknown_method_costs_only_its_member(tmp_path):
    data = raw_zip(raw_entry(b"a.jpg", TEXT, method=96), raw_entry(b"b.txt", TEXT))
    assert contents(tmp_path, data) == {"a.jpg": "unsupported_format", "b.txt": TEXT}


def test_each_member_opens_with_its_own_password_and_a_locked_one_costs_no_other(tmp_path):
    data = raw_zip(
        zipcrypto_entry(b"a.txt", TEXT, b"first"),
        zipcrypto_entry(b"b.txt", TEXT, b"unknown"),
        zipcrypto_entry(b"c.txt", TEXT, "Schlüssel".encode("cp850")),
        raw_entry(b"d.txt", TEXT),
    )
    assert zipfile.ZipFile(io.BytesIO(data)).read("a.txt", b"first") == TEXT
    expected = {"a.txt": TEXT, "b.txt": "password_required", "c.txt": TEXT, "d.txt": TEXT}
    assert contents(tmp_path, data, ["Schlüssel", "first"]) == expected


def test_a_wrong_password_that_passes_the_check_byte_does_not_hide_the_right_one(tmp_path):
    data = raw_zip(zipcrypto_entry(b"a.txt", TEXT, b"right"))
    wrong = [f"wrong{number}" for number in range(2000)]  # about eight of them pass
    assert contents(tmp_path, data, [*wrong, "right"]) == {"a.txt": TEXT}
    assert contents(tmp_path, data, wrong) == {"a.txt": "password_required"}


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_aes(tmp_path, bits):
    buffer = io.BytesIO()
    with pyzipper.AESZipFile(buffer, "w", pyzipper.ZIP_DEFLATED) as archive:
        archive.setencryption(pyzipper.WZ_AES, nbits=bits)
        for name, password in (("a.txt", "sécret"), ("b.txt", "unknown"), ("c.txt", "other")):
            archive.setpassword(password.encode())
            archive.writestr(name, TEXT)
    data = bytearray(buffer.getvalue())
    assert contents(tmp_path, data, ["other", "sécret"]) == {"a.txt": TEXT, "b.txt": "password_required", "c.txt": TEXT}
    data[80] ^= 1
    assert contents(tmp_path, data, ["sécret"])["a.txt"] == "damaged"


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_wherever_a_zip_is_cut_it_is_a_gap_and_keeps_what_came_before(tmp_path, stream):
    data = zipped(FILES, stream=stream())
    third = data.index(b"c.txt")
    for length in range(4, len(data) - 1, 3):
        found = contents(tmp_path, data[:length])
        assert found.pop(ITSELF) == "truncated"
        assert all(value in (FILES.get(name), "truncated") for name, value in found.items())
        if length > third:
            assert [found["a.txt"], found["folder/b.txt"]] == [FILES["a.txt"], FILES["folder/b.txt"]]


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_a_cut_zip_is_not_taken_for_the_document_stored_last_in_it(tmp_path, stream):
    document = word_file()
    data = zipped({"a.txt": TEXT, "b.docx": document}, zipfile.ZIP_STORED, stream())
    cut = data[: data.rindex(b"PK\1\2", 0, -60)]
    assert contents(tmp_path, cut) == {"a.txt": TEXT, "b.docx": document, ITSELF: "truncated"}


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_zip64_with_and_without_its_directory(tmp_path, stream):
    buffer = stream()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in FILES.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(data)
    assert contents(tmp_path, buffer.getvalue()) == FILES
    assert contents(tmp_path, buffer.getvalue()[:-30]) == FILES | {ITSELF: "truncated"}


def test_a_name_that_falsely_claims_to_be_unicode_is_no_gap(tmp_path):
    data = raw_zip(raw_entry("Verträge.txt".encode("cp850"), TEXT, flags=0x800))
    assert contents(tmp_path, data) == {"Verträge.txt": TEXT}


def test_a_changed_byte_never_passes(tmp_path):
    data = zipped(FILES, zipfile.ZIP_STORED).replace(b"653,100", b"953,100", 1)
    assert contents(tmp_path, data) == FILES | {"a.txt": "damaged"}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp437", ["Verträge/Übersicht März.pdf"]),
        ("cp850", ["Größe.txt", "Société Générale.pdf"]),
        ("cp850", ["Straße.pdf"]),
        ("cp852", ["Umowa sprzedaży udziałów.pdf", "Załącznik.pdf"]),
        ("cp1252", ["Verträge/Kündigung.pdf", "Résumé.pdf"]),
        ("cp866", ["Договор аренды.pdf", "Счёт 12.pdf"]),
        ("cp1251", ["Договор аренды.pdf"]),
        ("cp932", ["契約書/売買契約書.pdf", "テスト表.txt"]),
        ("gbk", ["股权转让协议.pdf", "财务报表.xlsx"]),
        ("cp949", ["주식 매매 계약서.pdf"]),
        ("utf-8", ["Verträge/契約.pdf"]),
    ],
)
def test_names_in_an_undeclared_code_page(tmp_path, encoding, names):
    assert list(contents(tmp_path, raw_zip(*(raw_entry(name.encode(encoding), TEXT) for name in names)))) == names


def test_a_unicode_name_beside_the_old_one_is_preferred(tmp_path):
    field = b"\1" + struct.pack("<I", zlib.crc32(b"??.txt")) + "契約.txt".encode()
    entry = raw_entry(b"??.txt", TEXT, extra=struct.pack("<HH", 0x7075, len(field)) + field)
    assert list(contents(tmp_path, raw_zip(entry))) == ["契約.txt"]


def test_names_cannot_leave_the_archive_and_links_are_not_followed(tmp_path):
    entries = [raw_entry(name, TEXT) for name in (b"../../a.txt", b"/etc/b.txt", b"C:\\Deal\\c.txt")]
    found = contents(tmp_path, raw_zip(*entries, raw_entry(b"d.txt", b"../file", mode=0o120777)))
    assert found == {"a.txt": TEXT, "etc/b.txt": TEXT, "Deal/c.txt": TEXT, "d.txt": "not_a_file"}


def test_a_bomb_is_refused_by_its_declared_size_and_its_neighbour_is_read(tmp_path):
    data = raw_zip(raw_entry(b"bomb", TEXT, method=8, size=2**31), raw_entry(b"a.txt", TEXT))
    assert contents(tmp_path, data) == {"bomb": "limit_exceeded", "a.txt": TEXT}


def test_a_bomb_of_many_modest_members_is_refused_before_any_is_unpacked(tmp_path):
    data = raw_zip(*(raw_entry(b"%d" % number, TEXT, method=8, size=2**27) for number in range(9)))
    assert contents(tmp_path, data) == {ITSELF: "limit_exceeded"}


def test_a_member_that_understates_its_size_is_stopped_there(tmp_path):
    data = raw_zip(raw_entry(b"liar", b"", zlib.compress(bytes(2**24), wbits=-15), method=8, size=100))
    members = iter(read(tmp_path, data).members)
    with pytest.raises(ReadError, match="more than the archive declares"):
        next(iter(next(members).chunks))


def test_the_limits_of_count_and_file_size(tmp_path, monkeypatch):
    found = contents(tmp_path, zipped(FILES), settings=Settings(max_file_mb=0.001))
    assert found == {"a.txt": "limit_exceeded", "folder/b.txt": "limit_exceeded", "c.txt": b"Short"}
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    assert contents(tmp_path, zipped(FILES)) == {ITSELF: "limit_exceeded"}
