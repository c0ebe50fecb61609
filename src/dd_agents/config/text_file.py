"""Small files that users type: configs, password lists, citations."""

from pathlib import Path

from dd_agents.decoding import decode
from dd_agents.errors import UsageError


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def read_passwords(path: str | None) -> tuple[str, ...]:
    """One password a line, tried as typed and also without the spaces around it."""
    if path is None:
        return ()
    lines = read_text(Path(path)).splitlines()
    return tuple(dict.fromkeys(form for line in lines for form in (line, line.strip()) if form))
