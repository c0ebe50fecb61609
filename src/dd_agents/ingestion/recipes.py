"""What a reading depended on, so that a changed setting or engine re-reads only what it touches."""

import json
import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from dd_agents.code_versions import code_version
from dd_agents.config.settings import Settings
from dd_agents.extraction.chains import CHAINS, PAGE_OCR, SWAPPABLE, WRAPPERS, Step
from dd_agents.extraction.ocr import backends
from dd_agents.ingestion.files import max_bytes
from dd_agents.model import Document
from dd_agents.sources.folder import stamp_of
from dd_agents.store.records import MemberRecord, Recipe

_STEPS = {step.function: step for chain in (*CHAINS.values(), WRAPPERS.values()) for step in chain}

# Every reading rests on the tasks' code. What they import only for some files has a facet of its own.
_SHARED_CODE = ("ingestion.tasks", "extraction.formats.unreadable")
_NOT_SHARED = ("extraction.formats.*", "extraction.layout*", "extraction.ocr*", "ingestion.derive", "store.*")
_PAGE_LAYOUT = "code:extraction.layout.document"
_PICTURES = "code:extraction.formats.images"


def all_code_version() -> str:
    """Of everything that a task may run."""
    return code_version(*_SHARED_CODE, *(f"extraction.{function.partition(':')[0]}" for function in _STEPS))


def code_facets(format: str, steps: Iterable[Step]) -> list[str]:
    """The code and the libraries with which these steps read a file."""
    facets = ["code"]
    for step in steps:
        facets += [f"code:extraction.{step.function.partition(':')[0]}", f"libraries:{step.function}"]
    return [*facets, _PAGE_LAYOUT] if format in PAGE_OCR else facets


OCR_FACETS = ["ocr", _PICTURES]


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
        return backends.resolve(self.settings)

    @cached_property
    def ocr_engines(self) -> str:
        return backends.fingerprint(self.ocr_settings)

    @property
    def ocr_code(self) -> str:
        return backends.ocr_code_version()

    def of(self, document: Document, members: list[MemberRecord], needed_ocr: bool) -> Recipe:
        tried = {step.partition(" ")[0] for step in document.chain}
        codes = {gap.code for gap in document.gaps} | {member.gap.code for member in members if member.gap}
        steps = [step for step in (*WRAPPERS.values(), *CHAINS.get(document.format, ())) if step.name in tried]
        facets = {
            "choices": True,
            f"pages_fit:{document.page_count}": True,
            "ocr_always": document.format in PAGE_OCR,
            "office_backend": document.format in SWAPPABLE,
            "encoding": "encoding" in tried,
            "passwords": "password_required" in codes,
            "max_file_mb": "limit_exceeded" in codes,
            f"bytes_fit:{max((member.size or 0 for member in members), default=0)}": bool(members),
        } | dict.fromkeys(OCR_FACETS, needed_ocr)
        return self.now([*code_facets(document.format, steps), *(facet for facet in facets if facets[facet])])

    def now(self, facets: Iterable[str]) -> Recipe:
        return {facet: self._value(facet) for facet in facets}

    def holds(self, recipe: str) -> bool:
        """Whether a stored recipe describes this run too."""
        return all(self._value(facet) == value for facet, value in json.loads(recipe).items())

    def is_by_this_code(self, recipe: str) -> bool:
        """Whether a stored recipe could hold again, under other settings."""
        return all(
            self._value(facet) == value for facet, value in json.loads(recipe).items() if facet.startswith("code")
        )

    def _value(self, facet: str) -> str:
        if facet not in self._values:
            self._values[facet] = str(self._work_out(*facet.partition(":")[::2]))
        return self._values[facet]

    def _work_out(self, name: str, argument: str) -> object:
        settings = self.settings
        match name:
            case "code" if argument:
                return code_version(argument, without=("extraction.ocr*",))
            case "code":
                return code_version(*_SHARED_CODE, without=_NOT_SHARED)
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
            case "encoding":
                return settings.code_pages
            case "office_backend":
                return settings.office_backend
            case "ocr" if self.ocr_settings.ocr != "never":
                return settings.max_ocr_pages, self.ocr_engines
            case "passwords" if settings.passwords_file:
                # Never a hash of the passwords, which could be cracked from the store.
                return stamp_of(Path(settings.passwords_file).stat()).partition(":")[2]
            case "libraries" if step := _STEPS.get(argument):
                return *map(_library_version, step.libraries), step.program and _program_version(step.program)
        return None


class PassingRecipes(Recipes):
    """For results that are not kept: looking up versions would cost more than reading a short file."""

    ocr_engines = ocr_code = ""

    def _value(self, facet: str) -> str:
        return ""


def _library_version(name: str) -> str | None:
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name=name)), None)


def _program_version(name: str) -> int | None:
    path = shutil.which(name)
    return Path(path).stat().st_mtime_ns if path else None
