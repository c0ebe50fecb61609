"""The names of members. They are labels only, and never become paths on disk."""

import re
from collections.abc import Sequence

from dd_agents.decoding import code_pages, decode

# Windows writes the names in a zip in the DOS code page, and other programs in the Windows one.
_CODE_PAGES = ("cp850", "cp852", "cp866", *code_pages())


def archive_path(name: str) -> str:
    """The folders and the name, without a root, a drive or a step upwards."""
    parts = re.sub(r"^[A-Za-z]:(?=[/\\])", "", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "unnamed"


def file_name(name: str | None, otherwise: str) -> str:
    """The name of an attachment, which has no folders. It may be a subject line."""
    return " ".join(re.sub(r"[/\\]", "_", name or "").replace("\0", " ").split())[:200] or otherwise


def decode_names(names: Sequence[bytes]) -> list[str]:
    """The names in one archive as text.

    Names in an undeclared code page are judged together, as one alone says too little.
    """
    decoded = {name: _utf8(name) for name in names}
    if legacy := [name for name, text in decoded.items() if text is None]:
        joined = b"\n".join(name.replace(b"\n", b" ") for name in legacy)
        decoded.update(zip(legacy, decode(joined, among=_CODE_PAGES).split("\n"), strict=False))
    return [decoded[name] or name.decode("cp437") for name in names]


def _utf8(name: bytes) -> str | None:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return None
