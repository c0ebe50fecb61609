"""winmail.dat (TNEF), in which Outlook packs a mail's rich text and attachments."""

import struct

from dd_agents.extraction.formats.mail.mapi import (
    BINARY,
    MANY,
    NARROW_TEXT,
    OBJECT,
    WIDE_TEXT,
    MapiItem,
    Tag,
    to_mail,
)
from dd_agents.extraction.formats.mail.message import CUT_OFF, Mail

_ATTRIBUTE = struct.Struct("<BHHI")  # level, name, type, length
_NEW_ATTACHMENT, _MESSAGE_PROPERTIES, _RECIPIENTS, _ATTACHMENT_PROPERTIES = 0x9002, 0x9003, 0x9004, 0x9005
# Attributes from before properties, which a later property of the same meaning overrides.
_ATTRIBUTES = {
    0x8004: (Tag.SUBJECT, NARROW_TEXT),
    0x8008: (Tag.CLASS, NARROW_TEXT),
    0x800C: (Tag.PLAIN_BODY, NARROW_TEXT),
    0x800F: (Tag.DATA, BINARY),
    0x8010: (Tag.SHORT_FILE_NAME, NARROW_TEXT),
    0x9007: (Tag.CODE_PAGE, BINARY),
}
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}  # the others take 4
_GUID_BYTES = 16


class _Cursor:
    def __init__(self, data: bytes, offset: int = 0) -> None:
        self._data, self._offset = data, offset

    @property
    def remaining(self) -> int:
        return len(self._data) - self._offset

    def take(self, size: int, alignment: int = 1) -> bytes:
        if size > self.remaining:
            raise EOFError
        start = self._offset
        self._offset += size + -size % alignment
        return self._data[start : start + size]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")


def parse_tnef(data: bytes) -> Mail:
    message = MapiItem()
    cursor = _Cursor(data, 6)
    try:
        while cursor.remaining > 2:  # a gateway may add a line end
            level, name, _, length = _ATTRIBUTE.unpack(cursor.take(_ATTRIBUTE.size))
            if name == _NEW_ATTACHMENT:
                message.attachments.append(MapiItem())
            item = message.attachments[-1] if level == 2 and message.attachments else message
            _read_attribute(name, cursor.take(length), item)
            cursor.take(min(2, cursor.remaining))  # the checksum, which some writers leave off the last
    except EOFError:
        message.gaps.append(CUT_OFF)
    return to_mail(message)


def _read_attribute(name: int, value: bytes, item: MapiItem) -> None:
    cursor = _Cursor(value)
    if name in _ATTRIBUTES:
        tag, kind = _ATTRIBUTES[name]
        item.values.setdefault(tag, (kind, value))
    elif name in (_MESSAGE_PROPERTIES, _ATTACHMENT_PROPERTIES):
        _read_properties(cursor, item)
    elif name == _RECIPIENTS:
        for _ in range(cursor.number()):
            item.recipients.append(MapiItem())
            _read_properties(cursor, item.recipients[-1])


def _read_properties(cursor: _Cursor, item: MapiItem) -> None:
    for _ in range(cursor.number()):
        kind, tag = cursor.number(2), cursor.number(2)
        if tag >= 0x8000:  # a named property: its family, then a number or a name
            cursor.take(_GUID_BYTES)
            cursor.take(cursor.number() if cursor.number() else 4, 4)
        is_list, kind = kind & MANY, kind & ~MANY
        is_sized = kind in (NARROW_TEXT, WIDE_TEXT, OBJECT, BINARY)
        for _ in range(cursor.number() if is_list or is_sized else 1):
            data = cursor.take(cursor.number() if is_sized else _FIXED_SIZES.get(kind, 4), 4)
            item.values[tag] = (kind, data[_GUID_BYTES:] if kind == OBJECT else data)
