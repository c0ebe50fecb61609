"""What one task read of a file. A document is assembled from its parts."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from dd_agents.model import Flag, Gap, Layer, Metadata, Page


class Slot(Struct):
    """Where a picture's text belongs."""

    sha256: str
    page: int
    position: int
    layer: Layer
    place: str | None


class Part(Struct, kw_only=True):
    pages: list[Page] = []
    gaps: list[Gap] = []
    flags: list[Flag] = []
    chain: list[str] = []
    missing_tools: list[str] = []
    needs_ocr: list[int] = []
    # Only the first part of a file has these.
    format: str = "unknown"
    page_count: int = 0
    metadata: Metadata = msgspec.field(default_factory=Metadata)
    slots: list[Slot] = []
    # Only a part made by OCR has these. It is of one page, or of the picture with this hash.
    ocr_steps: list[str] = []
    ocr_page: int | None = None
    picture: str | None = None


def _plain_number(value: Any) -> Any:
    """OCR measures with numpy, whose numbers pass for floats everywhere but here."""
    return value.item()


encode = msgspec.msgpack.Encoder(enc_hook=_plain_number).encode


def pack(value: Any) -> bytes:
    """MessagePack. Half of a surrogate pair, which a damaged file can yield, becomes the replacement character."""
    try:
        return encode(value)
    except UnicodeEncodeError:
        return encode(_scrub(msgspec.to_builtins(value, enc_hook=_plain_number)))


def scrub_text(text: str) -> str:
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _scrub(value: Any) -> Any:
    if isinstance(value, dict):
        return {_scrub(key): _scrub(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrub(item) for item in value]
    return scrub_text(value) if isinstance(value, str) else value
