"""What an address says: writing links, and reading the request's arguments."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from flask import request

from dd_agents.structure.outline import Position

_POSITION = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})")


def link(view: str, **arguments: object) -> str:
    query = urlencode({name: value for name, value in arguments.items() if value}, safe="/", doseq=True)
    return f"/{view}?{query}" if query else f"/{view}"


def places(*positions: Sequence[int]) -> str:
    """One place in a document's text, or the two ends of a stretch: `12.3.0-12.3.41`."""
    return "-".join(".".join(map(str, position)) for position in positions)


def text_argument(name: str) -> str:
    return request.args.get(name, "")


def number_argument(name: str) -> int | None:
    value = request.args.get(name, type=int)
    return None if value is None else min(max(value, 0), 2**31)


def places_argument(name: str) -> list[Position]:
    return [(int(page), int(block), int(offset)) for page, block, offset in _POSITION.findall(text_argument(name))]
