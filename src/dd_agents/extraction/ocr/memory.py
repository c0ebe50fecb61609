"""OCR results, kept by the pixels and the engines that gave them, so that no image is recognised twice."""

from __future__ import annotations

import hashlib
import secrets
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import backends
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.model.packing import pack

if TYPE_CHECKING:
    from PIL import Image


class OcrMemory(Struct, frozen=True):
    """A folder with a file for each result. A run's workers share it, and the coordinator fills it from the store."""

    folder: Path
    engines: str  # see `backends.fingerprint`

    def recall(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError, PermissionError):  # Windows locks a file while it is being replaced
            return (self.folder / key).read_bytes()
        return None

    def keep(self, key: str, result: bytes) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        draft = self.folder / f"draft-{secrets.token_hex(8)}"
        draft.write_bytes(result)
        with suppress(PermissionError):  # on Windows, another worker has the same result open
            draft.replace(self.folder / key)

    def drop(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)


class Recogniser:
    """Reads the images of one task, from memory where it can."""

    def __init__(self, settings: Settings, memory: OcrMemory | None = None) -> None:
        self.settings = settings
        self.used: dict[str, bytes] = {}  # the results that the task's reading rests on, for the store to keep
        self.model_failures: list[str] = []  # with any, the reading is a stopgap that no cache may keep
        self._memory = memory

    def read(self, image: Image.Image, dpi: tuple[float, float] | None, may_be_artwork: bool = False) -> OcrResult:
        """`may_be_artwork` is for a picture among typed text: a chart or photograph is then read quickly."""
        if self._memory is None:
            return self._recognise(image, dpi, may_be_artwork)
        digest = hashlib.sha256(repr((self._memory.engines, image.mode, image.size, dpi, may_be_artwork)).encode())
        digest.update(image.tobytes())
        key = digest.hexdigest()
        if (packed := self._memory.recall(key)) is None:
            result = self._recognise(image, dpi, may_be_artwork)
            if result.model_failure:
                return result
            packed = zlib.compress(pack(result))
            self._memory.keep(key, packed)
        self.used[key] = packed
        # A new result is unpacked too, so that a page reads the same the first time as later.
        return msgspec.msgpack.decode(zlib.decompress(packed), type=OcrResult)

    def _recognise(self, image: Image.Image, dpi: tuple[float, float] | None, may_be_artwork: bool) -> OcrResult:
        result = backends.read_image(image, dpi, self.settings, may_be_artwork)
        if result.model_failure:
            self.model_failures.append(result.model_failure)
        return result
