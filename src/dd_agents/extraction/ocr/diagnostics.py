"""What `extraction check` finds: the state of each tool, engine and pack, and how a sample file fared."""

import re
import shutil
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ollama import OllamaError, require_model
from dd_agents.extraction.writing_systems import audit, scripts_read_by
from dd_agents.model import Document, Gap

Kind = Literal["tool", "engine", "language"]

_READERS = {
    "pypdfium2": "reads PDFs",
    "firecrawl-anydoc": "reads Word, slides, RTF and ODF",
    "markitdown": "the last resort for PDFs and Office files",
}


class Component(Struct):
    """A tool, engine or language pack, and whether it is there."""

    kind: Kind
    name: str
    present: bool
    needed: bool  # the check fails without it
    detail: str
    install: str | None = None


class FileReport(Struct):
    """How a sample file fared."""

    path: str
    status: str
    chain: list[str]
    gaps: list[Gap]
    scripts: dict[str, int]
    warnings: list[str]


def check_components(settings: Settings) -> list[Component]:
    """Look for everything that reading uses under these settings."""
    program_only = settings.ocr_backend == "pytesseract"
    return [
        *(_library("tool", name, use) for name, use in _READERS.items()),
        _program("tool", "pdftotext", "-v", "a second reader for damaged PDFs", needed=False),
        _program("engine", "tesseract", "--version", "its packs drive the fast reader", needed=program_only),
        _library("engine", "onnxruntime", "runs the fast reader and PP-OCR"),
        _pp_ocr(),
        _library("engine", "pytesseract", "runs the tesseract program"),
        _glm_ocr(settings),
        *([_language(name, program_only) for name in settings.named_languages] or _any_language(settings)),
        _pack("osd", "names a script that no other pack knows", needed=False),
    ]


def _library(kind: Kind, name: str, use: str) -> Component:
    try:
        return Component(kind, name, True, True, f"{version(name)}, {use}")
    except PackageNotFoundError:
        return Component(kind, name, False, True, use, f"pip install {name}")


def _program(kind: Kind, name: str, flag: str, use: str, needed: bool) -> Component:
    path = shutil.which(name)
    if path and (number := re.search(r"\d+\.\d+[\w.]*", installed.program_output(path, flag))):
        return Component(kind, name, True, needed, f"{number[0]}, {use}")
    return Component(
        kind, name, False, needed, f"{path} does not run" if path else use, installed.install_command([name])
    )


def _pp_ocr() -> Component:
    part = _library("engine", "rapidocr", "its PP-OCR models read doubtful words and poor pages")
    if part.present and not all(map(installed.pp_ocr_model, ("det", "rec"))):
        return Component(
            "engine", "rapidocr", False, True, "it has no models", "pip install --force-reinstall rapidocr"
        )
    return part


def _glm_ocr(settings: Settings) -> Component:
    needed = settings.ocr_backend == "glm_ocr"
    if settings.ocr_backend not in ("auto", "glm_ocr"):
        return Component("engine", "glm_ocr", False, False, f"not looked for, as the backend is {settings.ocr_backend}")
    try:
        require_model(settings.ollama_host, settings.ollama_model)
    except OllamaError as error:
        return Component("engine", "glm_ocr", False, needed, f"{error}" if needed else f"optional: {error}")
    return Component("engine", "glm_ocr", True, needed, f"{settings.ollama_model} in Ollama reads scanned pages")


def _pack(name: str, detail: str, needed: bool) -> Component:
    if name in installed.installed_packs():
        return Component("language", name, True, needed, detail)
    programs = [] if installed.tesseract_program() else ["tesseract"]
    return Component("language", name, False, needed, detail, installed.install_command(programs, [name]))


def _language(name: str, program_only: bool) -> Component:
    scripts = ", ".join(sorted(scripts_read_by([name])))
    if pack := installed.installed_packs().get(name):
        return _pack(name, f"{scripts or 'a pack of your own'}, read by {_reader_of(pack, program_only)}", needed=True)
    if not scripts:
        return Component(
            "language", name, False, True, "Tesseract has no pack of this name; names are like eng, deu, chi_sim"
        )
    if installed.tesseract_program() is None and installed.pp_ocr_reads([name]):
        scripts += "; until it is installed PP-OCR reads alone, about twenty times more slowly"
    return _pack(name, scripts, needed=True)


def _any_language(settings: Settings) -> list[Component]:
    """What is there to choose from when no language is named. Every page starts with English."""
    scripts = ", ".join(sorted(scripts_read_by(installed.usable_languages(settings))))
    detail = f"each page chooses among the installed packs and the bundled model, which read {scripts or 'nothing'}"
    return [_language("eng", settings.ocr_backend == "pytesseract"), Component("language", "auto", True, True, detail)]


def _reader_of(pack: Path, program_only: bool) -> str:
    from dd_agents.extraction.ocr.engines.readers import readers_for

    readers = None if program_only else readers_for([pack.stem])
    if readers is None or readers.needs_program:
        return "the tesseract program"
    return "the fast reader" if readers.are_fast else "PP-OCR"


def report_on(document: Document, settings: Settings) -> FileReport:
    """Sum up a sample file, with a warning for each script that the OCR languages do not read."""
    warnings = [str(unread) for unread in audit(document.scripts, installed.usable_languages(settings))]
    # The letters of a misread scan are Latin junk or none, so only its image tells.
    warnings += [f"{gap.reason}. {gap.remedy}" for gap in document.gaps if gap.code == "unsupported_script"]
    return FileReport(document.path, document.status, document.chain, document.gaps, document.scripts, warnings)
