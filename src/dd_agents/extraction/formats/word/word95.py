"""Word 6 and 95, which anydoc refuses: their plain text only."""

import re
import struct

from dd_agents.decoding import decode
from dd_agents.errors import ReadError
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import AsideMarks, Flow, Paragraph
from dd_agents.extraction.packages.ole_properties import ole_metadata
from dd_agents.extraction.packages.ole_storage import open_storage
from dd_agents.extraction.reader import Reading, Request

METHOD = "word95"

_VERSIONS = range(101, 106)
_FAST_SAVED, _ENCRYPTED = 0x4, 0x100
_INSTRUCTION = re.compile("\x13[^\x13\x14\x15\r]*[\x14\x15]")


def read(request: Request) -> Reading:
    with open_storage(request.path) as storage:
        stream, metadata = storage.read("WordDocument"), ole_metadata(storage)
    version, switches, start, end = struct.unpack_from("<2xH6xH12xII", stream.ljust(32))
    if version not in _VERSIONS or not start <= end <= len(stream):
        raise ReadError("the file is not from Word 6 or 95", "unsupported_format")
    if switches & _ENCRYPTED:
        raise ReadError("the file is encrypted in a way that no password here opens", "rights_managed")
    if switches & _FAST_SAVED:  # its stream holds old and new text out of order
        raise ReadError("the file was fast-saved by Word 6 or 95", "unsupported_format")
    text = _INSTRUCTION.sub("", decode(stream[start:end].replace(b"\x00", b"")))
    text = text.replace("\x07\x07", "\r").replace("\x0b", "\n").replace("\x1e", "-").replace("\x07", " ")
    flow: Flow = [Paragraph(line) for line in re.split("[\r\x0c]", text)]
    reading = compose_section(flow, AsideMarks(), METHOD)
    reading.metadata = metadata
    return reading
