"""What is installed for OCR, found without loading any engine."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from dd_agents.config.limits import MAX_OCR_PIXELS, PROGRAM_TIMEOUT_SECONDS
from dd_agents.config.settings import Settings
from dd_agents.errors import MissingToolError
from dd_agents.extraction.writing_systems import scripts_read_by

PP_OCR_SCRIPTS = frozenset({"Latin", "Greek", "Han", "Hiragana", "Katakana"})
BUNDLED_LANGUAGES = ("chi_sim", "jpn")  # PP-OCR reads these, with or without their packs
_NOT_LANGUAGES = frozenset({"osd", "equ", "snum"})

# By package manager: the command, then the packages of Tesseract, of poppler, and of one pack.
_MANAGERS = {
    "apt-get": ("sudo apt-get install", "tesseract-ocr", "poppler-utils", "tesseract-ocr-{dashed}"),
    "dnf": ("sudo dnf install", "tesseract", "poppler-utils", "tesseract-langpack-{pack}"),
    "pacman": ("sudo pacman -S", "tesseract tesseract-data-eng", "poppler", "tesseract-data-{pack}"),
    "apk": ("sudo apk add", "tesseract-ocr tesseract-ocr-data-eng", "poppler-utils", "tesseract-ocr-data-{pack}"),
    "brew": ("brew install", "tesseract", "poppler", "tesseract-lang"),
    "scoop": ("scoop install", "tesseract", "poppler", "tesseract-languages"),
}
# Debian names a script pack by its ISO 15924 code, which is the first four letters unless listed.
_SCRIPT_CODES = {
    "Armenian": "armn", "Canadian_Aboriginal": "cans", "Cyrillic": "cyrl", "Georgian": "geor", "Greek": "grek",
    "Gujarati": "gujr", "Gurmukhi": "guru", "Japanese": "jpan", "Kannada": "knda", "Khmer": "khmr", "Lao": "laoo",
    "Latin": "latn", "Malayalam": "mlym", "Myanmar": "mymr", "Oriya": "orya", "Syriac": "syrc", "Tamil": "taml",
    "Tibetan": "tibt",
}  # fmt: skip


def tesseract_program() -> str | None:
    return shutil.which("tesseract")


def installed_packs() -> dict[str, Path]:
    """Tesseract's packs by name, script packs without their "script/" prefix."""
    folder = pack_folder()
    if folder is None:
        return {}
    return {path.stem: path for place in (folder / "script", folder) for path in sorted(place.glob("*.traineddata"))}


def language_packs() -> list[str]:
    return sorted(installed_packs().keys() - _NOT_LANGUAGES)


def usable_languages(settings: Settings) -> list[str]:
    """The languages that OCR may choose among: those that are named, or else all that are installed or bundled."""
    if settings.named_languages:
        return list(settings.named_languages)
    if settings.ocr_backend == "pytesseract":
        return language_packs()
    return sorted({*(language_packs() or ["eng"]), *BUNDLED_LANGUAGES})  # with no pack, PP-OCR reads Latin too


def pack_folder() -> Path | None:
    program = tesseract_program()
    return _pack_folder(program, os.environ.get("TESSDATA_PREFIX")) if program else None


@cache
def _pack_folder(program: str, prefix: str | None) -> Path | None:
    if prefix and any(Path(prefix).glob("*.traineddata")):
        return Path(prefix)
    if named := re.search(r'"(.+)"', program_output(program, "--list-langs")):
        return Path(named[1])
    # Tesseract 4 does not name its folder.
    return next((Path(program).resolve().parents[1] / "share").glob("tess*/**/osd.traineddata"), Path()).parent


def program_output(*command: str) -> str:
    """What a program prints about itself, or nothing when it cannot run."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=PROGRAM_TIMEOUT_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout + done.stderr


def pp_ocr_model(kind: str) -> Path | None:
    """The detection ("det") or recognition ("rec") model inside the rapidocr wheel."""
    spec = find_spec("rapidocr")
    if spec is None or spec.origin is None:
        return None
    return max(Path(spec.origin).parent.glob(f"models/*PP-OCR*_{kind}_*.onnx"), default=None)


def pp_ocr_reads(languages: Iterable[str]) -> bool:
    scripts = [scripts_read_by([language]) for language in languages]
    return all(read and read <= PP_OCR_SCRIPTS for read in scripts) and all(map(pp_ocr_model, ("det", "rec")))


def require_packs(languages: Sequence[str]) -> dict[str, Path]:
    """The packs of these languages. Tesseract would read on without a missing one, and say nothing."""
    if tesseract_program() is None:
        command = install_command(["tesseract"], [language for language in languages if language != "eng"])
        raise MissingToolError(f"Tesseract is not installed (install it with: {command})")
    packs = installed_packs()
    if missing := [language for language in languages if language not in packs]:
        raise MissingToolError(
            f"Tesseract has no language pack {', '.join(missing)} (install it with: {install_command([], missing)})"
        )
    return {language: packs[language] for language in languages}


def advice() -> list[str]:
    """What a run that needs OCR should say about this machine."""
    if tesseract_program():
        return []
    slow = "Tesseract is not installed, so PP-OCR reads scans alone, about twenty times more slowly"
    return [f"{slow} (install it with: {install_command(['tesseract'])})"]


def install_command(programs: Sequence[str], packs: Sequence[str] = ()) -> str:
    """The command that installs these programs ("tesseract", "pdftotext") and packs on this machine."""
    usual = {"darwin": "brew", "win32": "scoop"}.get(sys.platform)
    manager = usual or next((name for name in _MANAGERS if shutil.which(name)), "apt-get")
    command, tesseract, poppler, template = _MANAGERS[manager]
    packages = [tesseract if program == "tesseract" else poppler for program in programs]
    for pack in packs:
        dashed = pack.replace("_", "-")
        if pack[0].isupper() and manager == "dnf":
            packages.append(f"tesseract-script-{pack.lower()}")
            continue
        if pack[0].isupper():
            dashed = f"script-{_SCRIPT_CODES.get(pack, pack[:4].lower())}{'-vert' * pack.endswith('_vert')}"
        packages.append(template.format(pack=pack, dashed=dashed))
    return " ".join([command, *dict.fromkeys(packages)])


def fingerprint(settings: Settings) -> str:
    """Changes with what is installed or set for the cascade: the languages, the engines and the packs."""
    packs = installed_packs()
    program = tesseract_program()
    languages = settings.named_languages or ("auto", *language_packs())
    files = [
        Path(program) if program else None,
        *(packs.get(name) for name in (*languages, "osd")),
        pp_ocr_model("rec"),
    ]
    sizes = [str(path.stat().st_size) if path and path.exists() else "-" for path in files]
    backend = "pytesseract" if settings.ocr_backend == "pytesseract" else "cascade"
    return ":".join([backend, str(MAX_OCR_PIXELS), "+".join(languages), *sizes])
