"""Choose the languages of one image, where the user named none, and say when one that it needs is missing.

Every image starts with English, and gains a language only on evidence that its own reading gives: a script, a
language's common words, or accents. So packs that a page does not need cost it nothing, and no page depends on another.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import installed, problems
from dd_agents.extraction.ocr.checks import accents, foreign_script, orient
from dd_agents.extraction.ocr.common_words import Sighting, languages_in
from dd_agents.extraction.ocr.engines.read_lines import LineReading
from dd_agents.extraction.ocr.engines.readers import readers_for
from dd_agents.extraction.ocr.engines.traineddata import read_word_graph
from dd_agents.extraction.ocr.engines.word_breaks import SURE
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.result import Problem
from dd_agents.extraction.writing_systems import SCRIPTS, packs_for, script_of
from dd_agents.model.words import Word

# Shares of a page's words that are common words of a language. Its prose has a fifth to two fifths.
_WORTH_A_PACK = 0.02
_PLAINLY_THERE = 0.06
_PLAIN_WORDS = 4  # different ones, for a gap
# Counts of accented words.
_NAMES = 8  # fewer may be only names, which PP-OCR mends alone
_PROSE = 3  # different ones without a capital, which English hardly has


class PageLanguages:
    """The languages that one image is read in, and their readers. Methods that may add one say whether they did."""

    def __init__(self, settings: Settings) -> None:
        """Raises MissingToolError when a language that the user named cannot be read on this machine."""
        self._named = settings.named_languages
        self._usable = installed.usable_languages(settings)
        self._accented: list[str] = []  # mended words, with letters that no pack of the page has
        first = self._named or (self._pack_for("Latin") or next(iter(installed.language_packs()), "eng"),)
        if settings.ocr_backend == "pytesseract":
            installed.require_packs(first)
        self.readers = readers_for(first, bool(self._named))

    @property
    def steps(self) -> list[str]:
        """What a document's chain says of the choice: nothing, unless a language was added."""
        chosen = self.readers.languages
        return [f"languages {'+'.join(chosen)}"] if not self._named and len(chosen) > 1 else []

    def suit_sample(self, trial: orient.Trial) -> orient.Trial:
        """Add what a few lines already show, which spares reading the page twice. Returns the trial to go on with."""
        is_foreign = trial.reader not in self.readers.first
        if is_foreign:
            self.add_for_script(next(iter(trial.letters)), trial.page)
        clear = [seen for seen in languages_in(_sure_words(trial.readings)) if not seen.is_tied]
        if self._add(map(self._pack_of, clear)) or is_foreign:
            return orient.trial_in_each(trial.page, self.readers)
        return trial

    def add_for_page(self, readings: Sequence[LineReading], script: str | None, page: PageImage) -> bool:
        """Add what the whole page shows. Where it has only a few accented words, those are mended in place."""
        if self._named or (script and script not in self.readers.scripts):
            return self.add_for_script(script, page)
        if self.add_for_words(_sure_words(readings)):
            return True
        self._accented = list(filter(self._lacking, accents.restore(readings, self.readers.careful)))
        if len(self._accented) < _NAMES and not self._has_accented_prose:
            return False
        return self._add([self._pack_with(self._lacking("".join(self._accented)))])

    def add_for_script(self, script: str | None, page: PageImage) -> bool:
        if self._named or script is None or script in self.readers.scripts:
            return False
        if script != foreign_script.UNKNOWN:
            return self._add([self._pack_for(script)])
        untried = [one for one in SCRIPTS if one not in {*self.readers.scripts, *installed.PP_OCR_SCRIPTS}]
        return self._add([foreign_script.pack_that_reads(page, filter(None, map(self._pack_for, untried)))])

    def add_for_words(self, words: Iterable[str]) -> bool:
        return self._add([self._pack_of(seen) for seen in languages_in(words) if seen.share >= _WORTH_A_PACK])

    def unsupported_script(self, script: str) -> Problem:
        return problems.unsupported_script(script, self._named)

    def missing(self, words: Sequence[Word]) -> Problem | None:
        """The problem of a page that is plainly in a language whose letters its readers do not have."""
        for seen in languages_in(word.text for word in words if (word.confidence or 0) >= SURE):
            if seen.words >= _PLAIN_WORDS and seen.share >= _PLAINLY_THERE and self._lacking(seen.language.letters):
                return problems.unsupported_language(seen.language.name, seen.language.pack, self._named)
        # The script pack has the letters of every Latin language.
        return problems.unsupported_language("accented", "Latin", self._named) if self._has_accented_prose else None

    @property
    def _has_accented_prose(self) -> bool:
        return sum(word.islower() for word in set(self._accented)) >= _PROSE

    def _add(self, packs: Iterable[str | None]) -> bool:
        new = [pack for pack in dict.fromkeys(packs) if pack and pack not in self.readers.languages]
        if self._named or not new:
            return False
        self.readers = readers_for((*self.readers.languages, *new), are_named=False)
        return True

    def _pack_for(self, script: str) -> str | None:
        return next((pack for pack in packs_for(script, most=None) if pack in self._usable), None)

    def _pack_of(self, seen: Sighting) -> str | None:
        """A language's own pack, or else one that has its letters, as the Danish one has for Norwegian."""
        if seen.language.pack in self._usable:
            return seen.language.pack
        return self._pack_with(set(seen.language.letters)) if self._lacking(seen.language.letters) else None

    def _pack_with(self, letters: set[str]) -> str | None:
        """The likeliest installed pack that writes all of these letters, which are of one script."""
        packs = installed.installed_packs()
        names = packs_for(script_of(min(letters)) or "", most=None)
        return next((name for name in names if name in packs and letters <= _letters_of(packs[name])), None)

    def _lacking(self, text: str) -> set[str]:
        """The letters of a text that none of the page's readers can write."""
        if not self.readers.are_fast:  # PP-OCR has all the letters of its scripts
            return {letter for letter in text if script_of(letter) not in (None, *self.readers.scripts)}
        packs = installed.installed_packs()
        return set(filter(str.isalpha, text)).difference(*(_letters_of(packs[name]) for name in self.readers.packs))


def _sure_words(readings: Sequence[LineReading]) -> list[str]:
    """Junk has many short words that some language has too, but a reader is seldom sure of them."""
    return [word.text for reading in readings for word in reading.words if word.confidence >= SURE]


@cache
def _letters_of(pack: Path) -> frozenset[str]:
    """Read without building the pack's network. A damaged pack has none."""
    try:
        return frozenset(read_word_graph(pack)[1])
    except (OSError, ValueError, struct.error):
        return frozenset()
