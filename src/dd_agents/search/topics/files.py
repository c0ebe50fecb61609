"""The data files of the topics. They are named here so that nothing heavy is imported to learn their version."""

import hashlib
from functools import cache
from pathlib import Path

_DATA = Path(__file__).with_name("data")
VOCABULARY, CONCEPTS, WEIGHTS = _DATA / "topics.toml", _DATA / "concepts.toml", _DATA / "weights.npz"
MEASURED = _DATA / "measured.json"


@cache
def model_version() -> str:
    """Changes with the files on which stored scores depend. The vocabulary is read afresh for each query."""
    return hashlib.sha256(CONCEPTS.read_bytes() + WEIGHTS.read_bytes()).hexdigest()[:16]
