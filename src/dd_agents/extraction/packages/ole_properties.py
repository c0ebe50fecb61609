"""What Office 97-2003 files share: their summary properties, and Word's packed dates."""

import contextlib
import struct
from datetime import UTC, datetime, timedelta

from dd_agents.errors import ReadError
from dd_agents.extraction.packages.ole_storage import Storage
from dd_agents.model import Metadata

_FIELDS = {2: "title", 3: "subject", 4: "author", 12: "created", 13: "modified", 18: "creator"}
_CODE_PAGE, _TEXT, _WIDE_TEXT, _TIME = 1, 30, 31, 64
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def ole_metadata(storage: Storage) -> Metadata:
    """The file's title, author and dates. Damage to the properties costs only them."""
    found: dict[str, str | None] = {}
    with contextlib.suppress(ReadError, struct.error, LookupError, OverflowError):
        stream = storage.read("\x05SummaryInformation")
        data = stream[struct.unpack_from("<I", stream, 44)[0] :]
        (count,) = struct.unpack_from("<I", data, 4)
        offsets = dict(struct.iter_unpack("<II", data[8 : 8 + 8 * count]))
        code_page = struct.unpack_from("<H", data, offsets[_CODE_PAGE] + 4)[0] if _CODE_PAGE in offsets else 1252
        for id in _FIELDS.keys() & offsets.keys():
            found[_FIELDS[id]] = _property(data[offsets[id] :], code_page)
    return Metadata(**found)


def codec_of(code_page: int) -> str:
    return {0: "cp1252", 1200: "utf-16-le", 10000: "mac-roman", 65001: "utf-8"}.get(code_page, f"cp{code_page}")


def packed_date(value: int) -> str | None:
    """A revision's or comment's time, in its author's own zone, as .doc and RTF save it."""
    try:
        day = 1900 + (value >> 20 & 511), value >> 16 & 15, value >> 11 & 31
        return datetime(*day, value >> 6 & 31, value & 63).isoformat()
    except ValueError:
        return None


def _property(data: bytes, code_page: int) -> str | None:
    kind, size = struct.unpack_from("<II", data)
    if kind == _TIME:
        (ticks,) = struct.unpack_from("<Q", data, 4)
        return f"{_EPOCH + timedelta(microseconds=ticks // 10):%Y-%m-%dT%H:%M:%SZ}" if ticks else None
    if kind not in (_TEXT, _WIDE_TEXT):
        return None
    size, codec = (size, codec_of(code_page)) if kind == _TEXT else (2 * size, "utf-16-le")
    return data[8 : 8 + size].decode(codec, "replace").partition("\x00")[0].strip() or None
