"""The engines that read a set of languages on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass

from dd_agents.extraction.ocr import installed
from dd_agents.extraction.ocr.engines.fast import fast_reader
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading
from dd_agents.extraction.writing_systems import packs_for, scripts_read_by

# Our line finder assumes separate letters on a baseline, read from left to right.
_FAST_SCRIPTS = frozenset({"Latin", "Cyrillic", "Greek"})
# A network's confidence tells its script even where we could not put its letters in order.
_RECOGNISED_SCRIPTS = ("Cyrillic", "Latin", "Greek", "Arabic", "Hebrew")


@dataclass
class Readers:
    """The engines for one set of languages."""

    languages: Sequence[str]
    scripts: frozenset[str]
    first: list[LineReader]  # the fast readers, or PP-OCR where there is none
    careful: PpOcrReader
    needs_program: bool  # only Tesseract itself reads one of the languages
    are_named: bool = True  # by the user, so that no other language may be added

    @property
    def are_fast(self) -> bool:
        return self.first[0] is not self.careful

    @property
    def packs(self) -> list[str]:
        """The languages that have a pack, for the tesseract program. It favours the first, so what was found leads."""
        ordered = self.languages if self.are_named else self.languages[::-1]
        return [name for name in ordered if name in installed.installed_packs()]

    def engine_of(self, readings: Sequence[LineReading]) -> str:
        """The engine that read most of a page. Only the tesseract program gives words without lines."""
        if not readings:
            return "pytesseract"
        by_careful = sum(reading.length for reading in readings if reading.reader is self.careful)
        return self.careful.name if by_careful > sum(reading.length for reading in readings) / 2 else "tesseract"

    def witnesses(self) -> list[LineReader]:
        """An installed pack for each script that the fast readers lack, to tell which script a page is in."""
        packs = installed.installed_packs()
        covered = {script for reader in self.first for script in reader.scripts}
        names = [
            next((name for name in packs_for(script) if name in packs), None)
            for script in _RECOGNISED_SCRIPTS
            if script not in covered
        ]
        return [reader for name in names if name and (reader := fast_reader(packs[name]))]


def readers_for(languages: Sequence[str], are_named: bool = True) -> Readers:
    """Choose the engines for these languages. Raises MissingToolError unless every one can be read."""
    scripts = frozenset(scripts_read_by(languages))
    careful = PpOcrReader(scripts)
    if installed.tesseract_program() is None and installed.pp_ocr_reads(languages):
        return Readers(languages, scripts, [careful], careful, needs_program=False, are_named=are_named)
    fast: list[LineReader] = []
    needs_program = False
    needed = [name for name in languages if are_named or name not in installed.BUNDLED_LANGUAGES]
    for name, pack in installed.require_packs(needed).items():
        read = scripts_read_by([name])
        if read and read <= _FAST_SCRIPTS and (reader := fast_reader(pack)):
            fast.append(reader)
        elif "Han" not in read:  # PP-OCR reads Chinese and Japanese
            needs_program = True
    return Readers(languages, scripts, fast or [careful], careful, needs_program, are_named)
