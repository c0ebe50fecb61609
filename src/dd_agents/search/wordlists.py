"""The word lists in `data/`, which search and its index rest on."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from dd_agents.search.terms import terms_of

DATA = Path(__file__).with_name("data")


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def data_version(*names: str) -> str:
    return hashlib.sha256(b"".join((DATA / f"{name}.toml").read_bytes() for name in names)).hexdigest()[:16]


@cache
def word_list(name: str) -> frozenset[str]:
    """A list of `words.toml`, folded."""
    return frozenset(terms_of(read_data("words")[name]))
