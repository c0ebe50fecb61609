"""The file inside an OLE object, which is how Office and Outlook embed one."""

import io
import re
import struct

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.packages.member_names import file_name
from dd_agents.extraction.packages.odf_objects import odf_object
from dd_agents.extraction.packages.ole_storage import SIGNATURE, Storage, open_storage
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.extraction.packages.zip_package import Package
from dd_agents.extraction.reader import Member
from dd_agents.model import make_gap

_NATIVE = "\x01Ole10Native"
_WHOLE_FILE_STREAMS = ("Package", "package_stream", "CONTENTS", "EmbeddedOdf")
_DOCUMENT_STREAMS = {"WordDocument": ".doc", "Workbook": ".xls", "Book": ".xls", "PowerPoint Document": ".ppt"}
# A button or a check box, and a project of macros. None is a document.
_NOT_FILES = ("\x03OCXNAME", "\x03OCXDATA", "VBA")
_GRAPH_VERSION = b"\x80\x06"  # its stream has the name of a workbook's, and other records
_SUFFIXES = {b"%PDF": ".pdf", b"BM": ".bmp"}
_ZIP_SUFFIXES = {b"word/": ".docx", b"xl/": ".xlsx", b"ppt/": ".pptx"}
_PACKAGED_FILE = re.compile(rb"\x02\x00([^\0]*)\0[^\0]*\0\0\0([\x01\x03])\0", re.DOTALL)


def unwrap_object(data: bytes, name: str) -> Member | None:
    """The file in an OLE object. None if the object holds no file, being a link or a control."""
    try:
        if not data.startswith(SIGNATURE):
            return _packaged_file(data, name)
        with open_storage(data) as storage:
            return unwrap_storage(storage, name, data)
    except ReadError as error:
        return Member(name, gap=make_gap(error.code, error.reason))


def unwrap_storage(storage: Storage, name: str, whole: bytes | None = None) -> Member | None:
    if any(stream in storage for stream in _NOT_FILES) or b"Forms." in storage.read("\x01CompObj"):
        return None
    if _NATIVE in storage:
        return _packaged_file(storage.read(_NATIVE)[4:], name)
    if "Equation Native" in storage:
        return Member(name, gap=make_gap("unread_content", "the object is an equation from the old equation editor"))
    if storage.read("Workbook")[4:6] == _GRAPH_VERSION or b"MSGraph" in storage.read("\x01CompObj"):
        return Member(name, gap=make_gap("unread_content", "the object is the data of a chart from Microsoft Graph"))
    suffix = next((suffix for stream, suffix in _DOCUMENT_STREAMS.items() if stream in storage), "")
    for stream in () if suffix else _WHOLE_FILE_STREAMS:
        if data := storage.read(stream):
            return _member(name, data)
    # Streams whose names start with a control character describe the object and hold nothing of it.
    if all(stream < " " for stream in storage.names()):
        return None
    return Member(name + suffix, [whole or write_storage(storage.tree())])


def _member(name: str, data: bytes) -> Member | None:
    if data.startswith(b"mimetypeapplication/vnd.oasis.opendocument.", 30):
        with Package(io.BytesIO(data)) as package:
            return odf_object(package, "", name)
    suffix = next((suffix for mark, suffix in _SUFFIXES.items() if data.startswith(mark)), "")
    if data.startswith(b"PK"):
        found = re.search(rb"(?s)PK\x03\x04.{26}(word/|xl/|ppt/)", data)
        suffix = _ZIP_SUFFIXES[found[1]] if found else ""
    return Member(name.removesuffix(suffix) + suffix, [data])


def _packaged_file(data: bytes, name: str) -> Member | None:
    """The file in a Packager object.

    A file dropped into a document is stored with its name, its paths and then its name again in Unicode.
    """
    found = _PACKAGED_FILE.match(data)
    if not found:
        return _member(name, data) if data else None
    label = decode(found[1])
    if found[2] == b"\x01":
        return None
    try:
        content, rest = _counted(_counted(data[found.end() :])[1])
    except struct.error:
        return Member(file_name(label, name), gap=make_gap("truncated", "the embedded file ends early"))
    if len(rest) > 8:
        wide = rest[4 + 2 * int.from_bytes(rest[:4], "little") :]
        label = wide[4 : 4 + 2 * int.from_bytes(wide[:4], "little")].decode("utf-16-le", "replace") or label
    return Member(file_name(re.split(r"[/\\]", label)[-1], name), [content])


def _counted(data: bytes) -> tuple[bytes, bytes]:
    (size,) = struct.unpack_from("<I", data)
    if 4 + size > len(data):
        raise struct.error
    return data[4 : 4 + size], data[4 + size :]
