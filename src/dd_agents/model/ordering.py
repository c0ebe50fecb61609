"""The order in which people expect names."""

import re

_NUMBER = re.compile(r"([0-9]{1,18})")


def natural_order(path: str) -> list[str | int]:
    """A sort key that puts `2 Tax` before `10 Property`, as a room's index does."""
    parts = _NUMBER.split(path.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
