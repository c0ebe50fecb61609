"""Which format a zip or an OLE file is: both are the wrapping of many."""

import re
import struct
import zipfile
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.zip_directory import DAMAGE, open_directory

# In order of precedence, by the name of a part and then by the content type of the main part.
_OFFICE_KINDS = {
    "xlsb": (rb"xl[/\\][\w/\\]+\.bin(?<=workbook\.bin)", b"sheet.binary"),
    "docx": (rb"word[/\\]", b"wordprocessingml.document.main"),
    "xlsx": (rb"xl[/\\]", b"spreadsheetml.sheet.main"),
    "pptx": (rb"ppt[/\\]", b"presentationml.presentation.main"),
    "visio": (rb"visio[/\\]", b"visio.drawing.main"),
    "xps": (rb"Documents/\d+/Pages/", b"fixeddocumentsequence"),
}
_FIRST_OFFICE_PART = rb"(?i)\[Content_Types\]\.xml|(?:_rels|docProps|customXml|word|xl|ppt)/(?:[\w/.]*\.(?:xml|rels))"
_MIMETYPES = {
    b"opendocument.text": "odt",
    b"opendocument.spreadsheet": "ods",
    b"opendocument.presentation": "odp",
    b"opendocument.graphics": "drawing",
    b"epub+zip": "epub",
}
_OLE_STREAMS = {
    "EncryptedPackage": "encrypted_office",
    "__properties_version1.0": "msg",
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "VisioDocument": "visio",
    "Props14": "project",
    "Props12": "project",
    "Props9": "project",
    "Quill": "publisher",
}
_FIRST_SECTORS = {b"\xec\xa5": "doc", b"\x09\x08": "xls", b"\x0f\x00\xe8\x03": "ppt", b"\xa0\x46\x1d\xf0": "ppt"}
_BIFF_FILEPASS = 0x2F
_PPT_ENCRYPTED_TOKEN = b"\xdf\xc4\xd1\xf3"


def zip_kind(path: Path, head: bytes) -> str:
    try:
        with open_directory(path, head) as archive:
            return _listed_zip_kind(archive)
    except DAMAGE:
        return _damaged_zip_kind(head)


def _listed_zip_kind(archive: zipfile.ZipFile) -> str:
    names = {name.lower(): name for name in archive.namelist()}

    def start_of(name: str) -> bytes:
        with archive.open(names[name]) as part:
            return part.read(2**20)

    if "[content_types].xml" in names:
        listing = "\n".join(["", *names.values()]).encode(errors="replace")
        if kind := _office_kind(listing, b"\n"):
            return kind
        types = start_of("[content_types].xml")
        return next((kind for kind, (_, main) in _OFFICE_KINDS.items() if main in types), "zip")
    if "meta-inf/manifest.xml" in names and b":encryption-data" in start_of("meta-inf/manifest.xml"):
        return "encrypted_office"
    if "mimetype" in names:
        return _mimetype_kind(start_of("mimetype"))
    if "content.xml" in names and "meta-inf/manifest.xml" in names:
        return _mimetype_kind(start_of("meta-inf/manifest.xml"))
    return "iwork" if "index/document.iwa" in names else "zip"


def _damaged_zip_kind(head: bytes) -> str:
    """The format of a zip whose directory is lost, by its first bytes.

    Only the first name is sure to be this file's own: later ones may belong to a document stored inside it.
    """
    if head.startswith(b"mimetype", 30):
        return _mimetype_kind(head[:200])
    if re.match(_FIRST_OFFICE_PART, head[30:300]):
        return _office_kind(head, rb"PK\x03\x04.{26}") or "zip"
    return "zip"


def _office_kind(listing: bytes, before: bytes) -> str | None:
    found = (kind for kind, (part, _) in _OFFICE_KINDS.items() if re.search(before + part, listing, re.S | re.I))
    return next(found, None)


def _mimetype_kind(mimetype: bytes) -> str:
    return next((kind for mark, kind in _MIMETYPES.items() if mark in mimetype), "zip")


def ole_kind(path: Path, head: bytes) -> str:
    from dd_agents.extraction.packages.ole_storage import open_storage

    try:
        with open_storage(path) as root:
            transforms = root.storage("\x06DataSpaces").storage("TransformInfo")
            if "\tDRMContent" in root or any("DRM" in name.upper() for name in transforms.names()):
                return "rights_managed"
            stream = next((name for name in _OLE_STREAMS if name in root), None)
            if stream is None:
                return _damaged_ole_kind(head) if not root.names() else "unknown"
            kind = _OLE_STREAMS[stream]
            if kind in ("doc", "xls", "ppt"):
                start = root.read("Current User" if kind == "ppt" else stream)
                return "encrypted_office" if _is_encrypted(kind, start) else kind
            return kind
    except ReadError:
        return _damaged_ole_kind(head)


def _is_encrypted(kind: str, stream: bytes) -> bool:
    if kind == "doc":
        return len(stream) > 11 and bool(stream[11] & 1)
    if kind == "ppt":
        return stream.startswith(_PPT_ENCRYPTED_TOKEN, 12)
    offset = 0
    for _ in range(3):  # the record follows the first, or a write protection after that
        if offset + 4 > len(stream):
            break
        record, length = struct.unpack_from("<HH", stream, offset)
        if record == _BIFF_FILEPASS:
            return True
        offset += 4 + length
    return False


def _damaged_ole_kind(head: bytes) -> str:
    """The format of an OLE file whose directory is lost, by its first bytes.

    The directory is often at the end, and so the first thing that a cut-off file loses.
    """
    for stream, kind in _OLE_STREAMS.items():
        if f"{stream}\0".encode("utf-16-le") in head:
            return kind
    for offset in range(512, len(head), 512):
        for mark, kind in _FIRST_SECTORS.items():
            if head.startswith(mark, offset):
                return kind
    return "damaged_office"
