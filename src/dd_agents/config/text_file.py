"""Small files that users type: configs, password lists, citations."""

from pathlib import Path

from dd_agents.errors import UsageError


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    # A few short lines are too little to guess among all code pages, so only what editors save is tried, in order.
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, enable_fallback=True).best()
    if best is None:
        raise UsageError(f"{path} is not text: save it as UTF-8")
    return str(best)


def read_passwords(path: str | None) -> tuple[str, ...]:
    """One password a line, tried as typed and also without the spaces around it."""
    if path is None:
        return ()
    lines = read_text(Path(path)).splitlines()
    return tuple(dict.fromkeys(form for line in lines for form in (line, line.strip()) if form))
