"""What a reading depended on, so that a changed setting or engine re-reads only what it touches."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from dd_agents import extraction
from dd_agents.config.settings import Settings
from dd_agents.extraction.chains import CHAINS, PAGE_OCR, SWAPPABLE
from dd_agents.ingestion.files import MemberRecord, max_bytes
from dd_agents.model import Document
from dd_agents.sources.folder import stamp_of

Recipe = dict[str, str]
"""Facets and the values that they had."""

_STEPS = {step.name: step for chain in CHAINS.values() for step in chain}


@cache
def code_version() -> str:
    """Of our own readers, so that a mended reader reaches stores that an earlier one filled."""
    digest = hashlib.sha256()
    for file in sorted(Path(extraction.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


class Recipes:
    """The facets' values in this run. Each is worked out only when some file depends on it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._values: Recipe = {}

    @cached_property
    def ocr_settings(self) -> Settings:
        """With `auto` resolved to a backend, and OCR off when no text is wanted."""
        if self.settings.ocr == "never" or not self.settings.text:
            return replace(self.settings, ocr="never")
        from dd_agents.extraction.ocr import backends

        return backends.resolve(self.settings)

    def of(self, document: Document, members: list[MemberRecord], needed_ocr: bool) -> Recipe:
        tried = {step.partition(" ")[0] for step in document.chain}
        codes = {gap.code for gap in document.gaps} | {member.gap.code for member in members if member.gap}
        facets = {
            "code": True,
            "choices": True,
            f"pages_fit:{document.page_count}": True,
            "ocr_always": document.format in PAGE_OCR,
            "office_backend": document.format in SWAPPABLE,
            "ocr": needed_ocr,
            "passwords": "password_required" in codes,
            "max_file_mb": "limit_exceeded" in codes,
            f"bytes_fit:{max((member.size or 0 for member in members), default=0)}": bool(members),
        } | {f"step:{name}": True for name in tried & _STEPS.keys()}
        return self.now(facet for facet, applies in facets.items() if applies)

    def now(self, facets: Iterable[str]) -> Recipe:
        return {facet: self._value(facet) for facet in facets}

    def holds(self, recipe: str) -> bool:
        """Whether a stored recipe describes this run too."""
        return all(self._value(facet) == value for facet, value in json.loads(recipe).items())

    def _value(self, facet: str) -> str:
        if facet not in self._values:
            self._values[facet] = str(self._work_out(*facet.partition(":")[::2]))
        return self._values[facet]

    def _work_out(self, name: str, argument: str) -> object:
        settings = self.settings
        match name:
            case "code":
                return code_version()
            case "choices":
                return settings.pages, settings.text, settings.tables
            case "pages_fit":
                return int(argument) <= settings.max_pages
            case "bytes_fit":
                return int(argument) <= max_bytes(settings)
            case "max_file_mb":
                return max_bytes(settings)
            case "ocr_always":
                return settings.ocr == "always"
            case "office_backend":
                return settings.office_backend
            case "ocr" if self.ocr_settings.ocr != "never":
                from dd_agents.extraction.ocr import backends

                return settings.max_ocr_pages, backends.fingerprint(self.ocr_settings)
            case "passwords" if settings.passwords_file:
                # Never a hash of the passwords, which could be cracked from the store.
                return stamp_of(Path(settings.passwords_file).stat()).partition(":")[2]
            case "step" if step := _STEPS.get(argument):
                return *map(_library_version, step.libraries), step.program and _program_version(step.program)
        return None


class PassingRecipes(Recipes):
    """For results that are not kept: looking up versions would cost more than reading a short file."""

    def _value(self, facet: str) -> str:
        return ""


def _library_version(name: str) -> str | None:
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name=name)), None)


def _program_version(name: str) -> int | None:
    path = shutil.which(name)
    return Path(path).stat().st_mtime_ns if path else None
