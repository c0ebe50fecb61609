"""Records as MessagePack, whatever odd numbers and characters a reader left in them."""

import re
from typing import Any

import msgspec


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
