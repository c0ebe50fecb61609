"""Small files that users type: configs, password lists, citations."""

import locale
from pathlib import Path

from dd_agents.decoding import code_pages, decode, known_encoding
from dd_agents.errors import UsageError


def read_text(path: Path) -> str:
    return decode_typed(read_bytes(path))


def decode_typed(data: bytes) -> str:
    return decode(data, among=_typed_code_pages())


def read_passwords(path: str | None) -> tuple[str, ...]:
    """One password a line, tried as typed and also without the spaces around it.

    A password is too short to tell its code page by, so a file that is not Unicode is tried in each.
    """
    if path is None:
        return ()
    data = read_bytes(Path(path))
    lines = [line for page in _typed_code_pages() for line in decode(data, page).splitlines() if "\ufffd" not in line]
    return tuple(dict.fromkeys(form for line in lines for form in (line, line.strip()) if form))


def _typed_code_pages() -> tuple[str, ...]:
    """An editor that does not save Unicode saves the code page of its machine, which may be this one."""
    return *code_pages(), known_encoding(locale.getencoding()) or "ascii"


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
