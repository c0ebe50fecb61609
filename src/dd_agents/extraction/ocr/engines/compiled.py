"""The ONNX graphs that we build from installed models, once, and keep in the user's cache."""

import hashlib
import os
import tempfile
from collections.abc import Callable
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
    """The graphs of a Tesseract pack. Raises UnsupportedPackError."""
    return msgspec.msgpack.decode(_cached(pack, _compile), type=CompiledPack)


def compiled_line_model(model: Path) -> bytes:
    """The quicker form of PP-OCR's line model."""
    return _cached(model, _quantise)


def _cached(source: Path, build: Callable[[Path], bytes]) -> bytes:
    """A cache that is damaged or cannot be written only costs the time to build."""
    status = source.stat()
    version = code_version("extraction.ocr.engines.compiled")
    key = hashlib.sha256(os.fsencode(f"{version} {source} {status.st_size} {status.st_mtime_ns}")).hexdigest()
    path = platformdirs.user_cache_path("dd-agents") / "ocr" / f"{source.stem}-{key[:16]}.graphs"
    with suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[_DIGEST_BYTES:]).digest() == data[:_DIGEST_BYTES]:
            return data[_DIGEST_BYTES:]
    data = build(source)
    with suppress(OSError):
        _write_privately(path, hashlib.sha256(data).digest() + data)
    return data


def _compile(pack: Path) -> bytes:
    network = read_network(pack)
    from dd_agents.extraction.ocr.engines import graphs  # onnx takes a third of a second to import

    compiled = CompiledPack(
        network.height,
        len(network.lstms[0][0].scales),
        network.alphabet,
        graphs.columns_graph(network),
        graphs.lines_graph(network),
    )
    return msgspec.msgpack.encode(compiled)


def _quantise(model: Path) -> bytes:
    from dd_agents.extraction.ocr.engines.quantise import quantised

    return quantised(model)


def _write_privately(path: Path, data: bytes) -> None:
    """Write a file that only this user can read. It appears whole or not at all, as other workers build it too."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        draft.replace(path)
