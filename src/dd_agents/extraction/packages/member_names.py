"""The names of members. They are labels only, and never become paths on disk."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dd_agents.decoding import decode

_WORD = re.compile(rb"[A-Za-z\x80-\xff]*[\x80-\xff][A-Za-z\x80-\xff]*")
_DOS_LETTER = re.compile(rb"[\x80-\x9f\xa0-\xa5]|[a-z]\xe1e")
_DOS_PAGES = ("cp850", "cp852")  # Western and Central European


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
    legacy = [name for name, text in decoded.items() if text is None]
    if legacy:
        joined = b"\n".join(name.replace(b"\n", b" ") for name in legacy)
        page = _dos_page(joined)
        lines = (joined.decode(page) if page else decode(b" " * 4 + joined)[4:]).split("\n")
        decoded.update(zip(legacy, lines, strict=False))
    return [decoded[name] or name.decode("cp437") for name in names]


def _utf8(name: bytes) -> str | None:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return None


def _dos_page(names: bytes) -> str | None:
    """The Latin DOS code page that suits the names.

    Windows writes zip names in the DOS code page. Detectors, being made for the web, know no Latin one.
    """
    words = _WORD.findall(names)
    letters = b"".join(words)
    if not _DOS_LETTER.search(letters) or sum(byte > 0x7F for byte in letters) > 0.45 * len(letters):
        return None
    faults = {page: sum(not _is_word(word.decode(page)) for word in words) for page in _DOS_PAGES}
    best = min(faults, key=faults.__getitem__)
    return best if faults[best] <= len(words) // 4 else None


def _is_word(word: str) -> bool:
    if not word.replace("°", "o").replace("§", "s").isalpha() or "ÿ" in word or "ƒ" in word:
        return False
    rising = (a + b for a, b in pairwise(word) if a.islower() and b.isupper() and a != "ß")
    return all(pair.isascii() for pair in rising)
