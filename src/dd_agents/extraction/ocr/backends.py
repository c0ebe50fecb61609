"""Pick the OCR backend for an image."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import engines
from dd_agents.extraction.ocr.result import OcrResult

if TYPE_CHECKING:
    from PIL import Image


def resolve(settings: Settings) -> Settings:
    """Turn `auto` into the backend that this run will use."""
    return msgspec.structs.replace(settings, ocr_backend="tesseract") if settings.ocr_backend == "auto" else settings


def fingerprint(settings: Settings) -> str:
    return engines.fingerprint(settings)


def read_image(image: Image.Image, dpi: tuple[float, float] | None, settings: Settings) -> OcrResult:
    from dd_agents.extraction.ocr import cascade

    return cascade.read_image(image, dpi, settings)
