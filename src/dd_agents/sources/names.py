"""Which files of a room count, and how their names are written."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from dd_agents.model.folding import fold_name

_LITTER = re.compile(
    r"(?i)(?:^|/)(?:__MACOSX/|(?:~\$[^/]*|\._[^/]*|\.~lock\.[^/]*#|\.DS_Store|Thumbs\.db|desktop\.ini)\Z)"
)
_MAX_LITTER_BYTES = 8192


def is_litter(path: str, size: int | None = None) -> bool:
    """What operating systems and Office leave beside documents."""
    is_lock_name = path.rpartition("/")[2].startswith("~$")
    # An Office lock file is tiny. Anything larger under such a name is a document that someone named so.
    return bool(_LITTER.search(path)) and not (is_lock_name and (size or 0) > _MAX_LITTER_BYTES)


def matches(path: str, patterns: Sequence[str]) -> bool:
    """A pattern matches the path or a folder above it; one without a slash matches any name on the way."""
    if not patterns:
        return False
    names = fold_name(path).split("/")
    prefixes = ["/".join(names[: end + 1]) for end in range(len(names))]
    for pattern in patterns:
        pattern = fold_name(pattern).replace("\\", "/").removeprefix("./").rstrip("/")
        candidates = prefixes if "/" in pattern else names
        forms = {pattern.lstrip("/"), pattern.lstrip("/").replace("**/", "")}
        if any(candidate == form or fnmatchcase(candidate, form) for candidate in candidates for form in forms):
            return True
    return False


def distinct(name: str, taken: set[str]) -> str:
    """`name`, or `name (2)` before its suffix when that is taken. The result is added to `taken`."""
    stem, dot, suffix = name.rpartition(".") if "." in name.rpartition("/")[2] else (name, "", "")
    # Doubling and then halving finds a free number quickly among thousands of equal names.
    low, high = 1, 2
    if name in taken:
        while f"{stem} ({high}){dot}{suffix}" in taken:
            low, high = high, high * 2
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if f"{stem} ({middle}){dot}{suffix}" in taken else (low, middle)
        name = f"{stem} ({high}){dot}{suffix}"
    taken.add(name)
    return name
