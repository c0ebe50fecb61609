"""JSON of records that may hold the `Streamed` lists of a long sheet, which are written as they are read."""

import secrets
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from dd_agents.model import Document
from dd_agents.model.streamed import Streamed, StreamedDict, StreamedSheet


class _StreamedText(Streamed):
    """It stands for its items joined by blank lines."""


_MARKS = {Streamed: (b"[", b",", b"]"), StreamedDict: (b"{", b",", b"}"), _StreamedText: (b'"', rb"\n\n", b'"')}


def document_record(document: Document) -> dict[str, Any]:
    """`Document.to_dict`, for `write_line`."""
    shells = [page.shell if isinstance(page, StreamedSheet) else page for page in document.pages]
    record = replace(document, pages=shells).to_dict()
    for page, entry in zip(document.pages, record["pages"], strict=True):
        if isinstance(page, StreamedSheet):
            entry.update(blocks=page.blocks, tables=page.tables, text=_text_of(page))
    return record


def _text_of(page: StreamedSheet) -> _StreamedText:
    return _StreamedText(lambda: ([block.text] for block in page.blocks if block.layer != "deleted"))


def write_line(record: object, out: BinaryIO) -> None:
    mark, waiting = secrets.token_hex(), []

    def put_off(value: Streamed) -> str:
        waiting.append(value)
        return mark

    first, *others = msgspec.json.encode(record, enc_hook=put_off).split(f'"{mark}"'.encode())
    out.write(first)
    for value, after in zip(waiting, others, strict=True):
        out.writelines(_encoded(value))
        out.write(after)
    out.write(b"\n")


def _encoded(value: Streamed) -> Iterator[bytes]:
    is_text = isinstance(value, _StreamedText)
    opening, between, closing = _MARKS[type(value)]
    yield opening
    for number, item in enumerate(value if is_text else filter(None, value.runs())):
        yield between * bool(number) + msgspec.json.encode(item)[1:-1]
    yield closing
