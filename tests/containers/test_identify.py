import bz2
import gzip
import io
import lzma
import random
import struct
import tarfile
import zipfile

import pytest
from containers.packing import msg_file, request_for, word_file, zipped
from PIL import Image
from rooms import TRAPS, extract, pdf

from dd_agents.extraction.packages.ole_writer import write_storage

PDF = pdf("Lease")
PROSE = "Der Kaufpreis beträgt 4.100.000 € und ist am 1. März fällig.\n"


def image(format):
    buffer = io.BytesIO()
    Image.new("RGB", (40, 40), "white").save(buffer, format)
    return buffer.getvalue()


def tar_of(data):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        header = tarfile.TarInfo("a.pdf")
        header.size = len(data)
        archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


CASES = {
    "pdf": [
        PDF,
        PDF[:20],
        b"\xef\xbb\xbf\r\n" + PDF,
        b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n" + PDF,
        bytes(128) + PDF,
        b"<br /><b>Warning</b>: headers already sent<br />\n" + PDF,
    ],
    "text": [
        *(PROSE.encode(name) for name in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32")),
        "Договор аренды\n".encode("utf-16"),
        "契約書の写しを添付します。".encode("cp932") * 40,
        b"Every PDF starts with %PDF-1.7 and ends with %%EOF.",
        PROSE.encode() * 30 + PDF[:300].decode("latin-1").encode() + PROSE.encode(),
        b"The escrow\0 amount is EUR 410,000.\n",
        b'<img src="logo.png"> must be on each page. Write to Legal <legal@seller.example>',
        b"<p> starts a paragraph, and <Party> stands for a name.",
        b"BMW AG;MZ GmbH\n1;2\n",
        b"MZ Holding,ID3,BZh\n",
        b"To: The Board\nFrom: Finance\nDate: 3 March\nSubject: Covenants\n\nWe are in breach.",
        b"From:\tLegal <legal@seller.example>\nSent:\tMonday\nTo:\tDeal team\nSubject:\tNotice\n\nText",
        b"From the board minutes of 10:30 today\nResolved: to sell.",
        b'<?xml version="1.0"?><Invoice><Total>5</Total></Invoice>',
        b"Ledger line\r\n\x1a" + bytes(100),
    ],
    "html": [
        b"<table><tr><td>1</td></tr></table>",
        b"<p>One<p>Two",
        b"<div>Terms</div>",
        b'<img src="scan.png">\n',
        b'\r\n<!-- saved -->\n<html xmlns:x="urn:schemas-microsoft-com:office:excel">',
        '<?xml version="1.0"?>\n<!DOCTYPE html><html>'.encode("utf-16"),
        b"<DOCUMENT>\n<TYPE>EX-10.1\n<TEXT>\n<HTML><BODY>",
    ],
    "eml": [
        b"From: a@seller.example\nTo: b@buyer.example\nSubject: Hi\n\nText",
        b"Received: by x;\r\n\tMon\r\nFrom: Legal\r\n\r\n" + PDF,
        b"From a@seller.example Mon Mar  2 09:00:00 2026\nFrom: a@seller.example\nMessage-ID: <1>\n\nOnly one",
        b"X-Pad: " + b"x" * 20_000 + b"\nMIME-Version: 1.0\nSubject: Hi\n\nText",
    ],
    "mbox": [b"From a Mon Mar  2 09:00:00 2026\nFrom: a@seller.example\nMessage-ID: <1>\n\nText\n\n" * 2],
    "mhtml": [b'From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="b"\n\n--b'],
    "msg": [msg_file({0x37: "Hi"})],
    "docx": [word_file(), word_file()[:9000]],
    "zip": [
        zipped({"a.pdf": PDF}, zipfile.ZIP_STORED),
        zipped({}),
        zipped({"word/notes.txt": b"A folder that is called word"}),
        b"MZ" + bytes(900) + zipped({"a.txt": b"Self-extracting"}),
        zipped({"a.docx": word_file()}, zipfile.ZIP_STORED)[:-60],
    ],
    "tar": [tar_of(PDF)],
    "compressed": [gzip.compress(PDF, 0), bz2.compress(PDF), lzma.compress(PDF)],
    "image": [image(format) for format in ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")] + [b"\0\0\0\x18ftypheic"],
    "media": [b"\0\0\0\x18ftypM4A ", b"RIFF\1\2\3\4WAVEfmt ", b"ID3\4\0", b"\xff\xfb\x90\x00" + bytes(400)],
    "rights_managed": [
        write_storage({"EncryptedPackage": b"x", "\6DataSpaces": {"TransformInfo": {"DRMEncryptedTransform": {}}}}),
        write_storage({"WordDocument": b"A notice", "\tDRMContent": b"x"}),
        b"\x76\xe8\x04\x60\xc4\x11\xe3\x86\0\x10",
    ],
    "empty": [b""],
    "unknown": [
        bytes(3000),
        b"\xff" * 3000,
        struct.pack("<500H", *range(1, 501)),
        PROSE.encode() * 2000 + random.Random(1).randbytes(100_000),
        b"\xff\xfe" + random.Random(2).randbytes(4000),
    ],
}


@pytest.mark.parametrize(
    ("kind", "data"),
    [pytest.param(kind, data, id=f"{kind}-{n}") for kind, each in CASES.items() for n, data in enumerate(each)],
)
def test_content_alone_decides(tmp_path, kind, data):
    assert request_for(tmp_path, data).format == kind


def test_random_bytes_are_never_text(tmp_path):
    generator = random.Random(7)
    kinds = {request_for(tmp_path, generator.randbytes(generator.randint(200, 5000))).format for _ in range(300)}
    assert kinds == {"unknown"}


@pytest.mark.parametrize("name", ["legacy.doc", "legacy.xls", "legacy.rtf", "hidden_sheet.xlsx", "nested.zip"])
def test_a_file_that_is_cut_off_keeps_its_kind(tmp_path, name):
    data = (TRAPS / name).read_bytes()
    assert request_for(tmp_path, data[: len(data) * 3 // 4]).format == name.rpartition(".")[2]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"Rar!\x1a\x07\x01\x00", "RAR archive"),
        (b"!BDN\1\2\3\4SM\x17\0", "Outlook mailbox"),
        (b"AC1032\0\0\0", "CAD drawing"),
        (zipped({"Index/Document.iwa": b"x"}), "Apple Pages"),
        (write_storage({"VisioDocument": b"x"}), "Visio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_without_a_reader_is_named_in_its_gap(tmp_path, data, words):
    (gap,) = extract(request_for(tmp_path, data).path).gaps
    assert gap.code == "unsupported_format"
    assert words in gap.reason
