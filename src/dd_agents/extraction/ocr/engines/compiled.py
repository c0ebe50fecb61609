"""A pack as ONNX graphs, built once and kept in the user's cache."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from dd_agents.code_versions import code_version
from dd_agents.extraction.ocr.engines.traineddata import read_network

_DIGEST_BYTES = 32


class CompiledPack(msgspec.Struct):
    height: int
    state_size: int
    alphabet: list[str]
    columns: bytes
    lines: bytes


def compiled_pack(pack: Path) -> CompiledPack:
    """The graphs of a pack, from the cache or newly built. Raises UnsupportedPackError.

    A cache that is damaged or cannot be written only costs the time to build.
    """
    status = pack.stat()
    version = code_version("extraction.ocr.engines.compiled")
    key = hashlib.sha256(os.fsencode(f"{version} {pack} {status.st_size} {status.st_mtime_ns}")).hexdigest()
    path = platformdirs.user_cache_path("dd-agents") / "ocr" / f"{pack.stem}-{key[:16]}.graphs"
    with suppress(OSError, msgspec.DecodeError):
        data = path.read_bytes()
        if hashlib.sha256(data[_DIGEST_BYTES:]).digest() == data[:_DIGEST_BYTES]:
            return msgspec.msgpack.decode(data[_DIGEST_BYTES:], type=CompiledPack)
    compiled = _compile(pack)
    data = msgspec.msgpack.encode(compiled)
    with suppress(OSError):
        _write_privately(path, hashlib.sha256(data).digest() + data)
    return compiled


def _compile(pack: Path) -> CompiledPack:
    network = read_network(pack)
    from dd_agents.extraction.ocr.engines import graphs  # onnx takes a third of a second to import

    return CompiledPack(
        network.height,
        len(network.lstms[0][0].scales),
        network.alphabet,
        graphs.columns_graph(network),
        graphs.lines_graph(network),
    )


def _write_privately(path: Path, data: bytes) -> None:
    """Write a file that only this user can read. It appears whole or not at all, as other workers build it too."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        draft.replace(path)
