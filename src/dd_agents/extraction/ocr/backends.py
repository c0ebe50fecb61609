"""Pick the OCR backend for an image. Importing this loads no engine and no HTTP client."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from dd_agents.code_versions import code_version
from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.result import OcrResult
from dd_agents.extraction.ollama import OllamaError, require_model

if TYPE_CHECKING:
    from PIL import Image

# OCR imports these, but no edit to them changes what it sees. The settings and limits that do are in the fingerprint.
_NOT_OCR = ("config.*", "errors", "model", "sources.*")
_WITH_MODEL = ("auto", "glm_ocr")


def resolve(settings: Settings) -> Settings:
    """Turn `auto` into `tesseract`, unless the configured Ollama runs the model itself. A run does this once."""
    if settings.ocr_backend == "auto" and _model_digest(settings) is None:
        return replace(settings, ocr_backend="tesseract")
    return settings


def fingerprint(settings: Settings) -> str:
    """Changes with whatever changes what OCR reads under these resolved settings."""
    cascade = f"{ocr_code_version()}:{installed.fingerprint(settings)}"
    if settings.ocr_backend not in _WITH_MODEL:
        return cascade
    glm_code = code_version("extraction.ocr.glm.reader", without=_NOT_OCR)
    return f"{settings.ocr_backend}:{settings.ollama_model}:{_model_digest(settings)}:{glm_code}:{cascade}"


def ocr_code_version() -> str:
    """Of the code that every backend runs. Nothing under formats/ or layout/ is part of it."""
    return code_version("extraction.ocr.cascade", without=_NOT_OCR)


def read_image(
    image: Image.Image, dpi: tuple[float, float] | None, settings: Settings, may_be_artwork: bool = False
) -> OcrResult:
    """The settings are resolved, so a model that has gone since then is a failure and not a silent change of engine."""
    if settings.ocr_backend in _WITH_MODEL:
        from dd_agents.extraction.ocr.glm import reader

        return reader.read_image(image, dpi, settings, may_be_artwork)
    from dd_agents.extraction.ocr import cascade

    return cascade.read_image(image, dpi, settings, may_be_artwork)


def _model_digest(settings: Settings) -> str | None:
    try:
        return require_model(settings.ollama_host, settings.ollama_model)
    except OllamaError:
        return None
