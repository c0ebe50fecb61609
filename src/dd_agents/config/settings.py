"""The settings that decide how files are read: the `extraction` section of a deal config."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dd_agents.decoding import code_pages

OcrMode = Literal["auto", "always", "never"]
OcrBackend = Literal["auto", "glm_ocr", "tesseract", "pytesseract"]
Positive = Annotated[int, Meta(gt=0)]

AUTO_LANGUAGES = ("auto",)  # each page chooses among all that are installed or bundled


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    ocr: OcrMode = "auto"
    ocr_languages: tuple[str, ...] = AUTO_LANGUAGES  # or Tesseract pack names, without a "script/" prefix
    ocr_backend: OcrBackend = "auto"
    max_ocr_pages: Annotated[int, Meta(ge=0)] | None = None  # for each document
    ollama_host: str = "http://127.0.0.1:11434"
    ollama_model: str = "glm-ocr:latest"
    ollama_requests: Positive = 1  # in flight at once, over all workers of a machine; Ollama serves one by default
    office_backend: Literal["anydoc", "markitdown"] = "anydoc"
    encoding: str | None = None  # of text that is not Unicode and declares none; None: it is guessed
    passwords_file: str | None = None
    pages: str | None = None  # "1-5,8"
    text: bool = True
    tables: bool = True
    markdown: bool = True
    max_pages: Positive = 50_000
    max_file_mb: Annotated[float, Meta(gt=0)] = 8192
    workers: Positive | None = None  # None: one for each core
    task_timeout_seconds: Annotated[float, Meta(gt=0)] = 600
    worker_memory_mb: Positive = 4096

    @property
    def code_pages(self) -> tuple[str, ...]:
        """The encodings that text may be in if it is not Unicode and declares none."""
        return (self.encoding,) if self.encoding else code_pages(self.named_languages)

    @property
    def named_languages(self) -> tuple[str, ...]:
        """The only packs that OCR may use, or none when it chooses for itself."""
        return () if self.ocr_languages == AUTO_LANGUAGES else self.ocr_languages
