"""What to make of a picture: a raster one goes to OCR, and a vector one gives its text directly."""

import struct
import zlib

from dd_agents.config.limits import RATIO_FREE_BYTES
from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.metafile import is_metafile, read_metafile
from dd_agents.extraction.flow.items import Aside, AsideMarks, Paragraph
from dd_agents.extraction.packages.zip_package import parse_xml

_RASTERS = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*\x00", b"MM\x00*", b"RIFF", b"\x00\x00\x01\x00")
_GZIP = b"\x1f\x8b"
_SVG = "{http://www.w3.org/2000/svg}"


def picture(data: bytes, marks: AsideMarks, is_icon: bool = False) -> Aside:
    """An aside for a picture. Of the icon of an embedded file only the caption is worth reading."""
    if data.startswith(_RASTERS) or data[4:8] == b"ftyp":
        return Aside(picture=None if is_icon else data)
    try:
        data = inflate(data) if data.startswith(_GZIP) else data
        if is_metafile(data):
            found = read_metafile(data)
            if is_icon:
                return Aside(place="embedded file", flow=found.lines())
            bitmaps = "".join(marks.at(Aside(picture=bitmap)) for bitmap in dict.fromkeys(found.bitmaps))
            text = Aside(place="picture", flow=found.lines())
            unread = "the text of a vector picture" if found.has_glyphs else None
            return Aside(flow=[Paragraph(marks.at(text) + bitmaps)], unread=unread)
        if b"<svg" in data[:2048]:
            lines = parse_xml(data).iter(f"{_SVG}text", "text")
            return Aside(place="picture", flow=[Paragraph(" ".join(map(str, line.itertext()))) for line in lines])
    except (struct.error, zlib.error, ReadError):
        return Aside(unread="a damaged picture")
    return Aside(unread="a picture in a rare format")


def inflate(data: bytes) -> bytes:
    """The content of a zlib or gzip stream. Raises zlib.error if it is damaged or past the limit."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    content = stream.decompress(data, RATIO_FREE_BYTES)
    if stream.unconsumed_tail:
        raise zlib.error("too large")
    return content
