"""Outlook's .msg files."""

import re
import struct
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.extraction.formats.mail.mapi import BINARY, OBJECT, MapiItem, Tag, to_mail
from dd_agents.extraction.formats.mail.message import Mail
from dd_agents.extraction.packages.ole_storage import Storage, open_storage
from dd_agents.extraction.packages.ole_writer import write_storage
from dd_agents.model import make_gap

_FIXED_VALUES = "__properties_version1.0"
_VALUE_NAME = re.compile(r"__substg1\.0_([0-9A-F]{4})([0-9A-F]{4})", re.IGNORECASE)
_MESSAGE_HEADER_BYTES, _ATTACHED_HEADER_BYTES, _CHILD_HEADER_BYTES = 32, 24, 8
_FIXED_TYPES = (0x02, 0x03, 0x0B, 0x14, 0x40)  # numbers, booleans and times


def parse_msg(path: Path) -> Mail:
    with open_storage(path) as root:
        message = _item(root, _MESSAGE_HEADER_BYTES)
        for prefix, items in (("__recip_", message.recipients), ("__attach_", message.attachments)):
            names = [name for name in root.names() if name.startswith(prefix)]
            items += [_item(root.storage(name), _CHILD_HEADER_BYTES) for name in names]
        declared = int.from_bytes(root.read(_FIXED_VALUES)[20:24], "little")
        if root.is_damaged or declared > len(message.attachments):
            message.gaps.append(make_gap("damaged", "the message is damaged, so parts of it may be missing"))
    return to_mail(message)


def _item(storage: Storage, header_bytes: int) -> MapiItem:
    item = MapiItem()
    for name in storage.names():
        try:
            if name == _FIXED_VALUES:
                table = storage.read(name)[header_bytes:]
                rows = struct.iter_unpack("<HH4x8s", table[: len(table) // 16 * 16])
                item.values |= {tag: (kind, data) for kind, tag, data in rows if kind in _FIXED_TYPES}
            elif found := _VALUE_NAME.fullmatch(name):
                tag, kind = int(found[1], 16), int(found[2], 16)
                if (tag, kind) == (Tag.DATA, OBJECT):
                    item.values[tag] = (BINARY, _as_file(storage.storage(name)))
                else:
                    item.values[tag] = (kind, storage.read(name))
        except ReadError as error:
            item.gaps.append(make_gap(error.code, error.reason))
    return item


def _as_file(storage: Storage) -> bytes:
    """An attached message or object, which is a folder in the file, as a file of its own."""
    tree = storage.tree()
    if isinstance(table := tree.get(_FIXED_VALUES), bytes):
        header, rows = table[:_ATTACHED_HEADER_BYTES], table[_ATTACHED_HEADER_BYTES:]
        tree[_FIXED_VALUES] = header.ljust(_MESSAGE_HEADER_BYTES, b"\0") + rows
    return write_storage(tree)
