"""Read one image: fast first, and slowly only where the fast reading is doubtful."""

from dataclasses import replace

from PIL import Image

from dd_agents.config.settings import Settings
from dd_agents.extraction.layout.words import Word
from dd_agents.extraction.ocr import assemble, engines, foreign, markup, orient, problems, program, rescue, second
from dd_agents.extraction.ocr.pose import Pose, survey
from dd_agents.extraction.ocr.ppocr import PpOcrReader
from dd_agents.extraction.ocr.readers import Readers, readers_for
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.extraction.ocr.rows import Reader, Row, read_rows, sureness
from dd_agents.extraction.ocr.sheet import Sheet, take_apart
from dd_agents.extraction.ocr.source import Source, source_of

POOR = 0.92  # a page with a smaller share of sure characters goes to PP-OCR whole
_PROGRAM_CONVINCING, _PROGRAM_USABLE = 0.75, 0.55  # Tesseract's mean confidence
_CLEAR_OF_JUNK = 0.93


def read_image(image: Image.Image, dpi: tuple[float, float] | None, settings: Settings) -> OcrResult:
    """Raises MissingToolError when one of the languages cannot be read on this machine."""
    plain = settings.ocr_backend == "pytesseract"
    if plain:
        engines.require_packs(settings.ocr_languages)
    readers = readers_for(settings.ocr_languages)
    name = "pytesseract" if plain else "tesseract" if engines.tesseract_program() else readers.careful.name
    page = _Page(source_of(image, dpi), readers, name)
    pose = survey(page.source.grey)
    if pose is None:
        return page.source.result(None, [], [], page.steps, [])
    return page.read_plainly(pose) if plain else page.read(pose)


class _Page:
    def __init__(self, source: Source, readers: Readers, name: str) -> None:
        self.source, self.readers, self.steps = source, readers, [name]

    def read(self, pose: Pose) -> OcrResult:
        readers = self.readers
        sheet, reader = self._upright(pose)
        rows = self._first_reading(sheet, reader)
        suspects = foreign.suspects(rows)
        if readers.needs_program and (suspects or not readers.are_fast):
            words, turned = self._by_program(sheet)
            if _mean_confidence(words) > _PROGRAM_USABLE:
                return self._result(turned, words, [])
        script = foreign.script_of_suspects(suspects, sheet, readers)
        if script and script not in readers.scripts:
            return self._without_foreign(sheet, rows, suspects, script)
        printed = sum(row.strip.line.looks_printed for row in rows)
        if (script or _is_poor(rows)) and all(row.reader.scripts <= readers.careful.scripts for row in rows):
            self._ran(readers.careful.name)
            measured, lines = rescue.remeasured(self.source.grey, sheet)
            rows = rescue.read_detected(measured, lines, rows if measured is sheet else [], readers.careful)
            sheet, printed = measured, sum(line.x1 - line.x0 > 6 * line.size for line in lines)
        if readers.are_fast and second.ask_slow_reader([r for r in rows if r.reader in readers.first], readers.careful):
            self._ran(readers.careful.name)
        rows = [row for row in rows if assemble.is_text(row, sheet.unit)]
        rows += markup.add_nil_dashes(sheet, rows)
        return self._result(sheet, assemble.words_of(rows, sheet), rows, printed)

    def read_plainly(self, pose: Pose) -> OcrResult:
        """Only the program's words are used. The other engines still tell which way is up, and a foreign script."""
        sheet, reader = self._upright(pose)
        words, turned = self._by_program(sheet)
        rows = read_rows(reader, sheet.strips)
        script = foreign.script_of_suspects(foreign.suspects(rows), sheet, self.readers)
        if script and script not in self.readers.scripts:
            problem = problems.unsupported_script(script, self.readers.languages)
            return self._result(turned, [word for word in words if not word.doubtful], [], problem=problem)
        return self._result(turned, words, [], sum(row.strip.line.looks_printed for row in rows))

    def _ran(self, step: str) -> None:
        if step not in self.steps:
            self.steps.append(step)

    def _upright(self, pose: Pose) -> tuple[Sheet, Reader]:
        readers = self.readers
        made = orient.trials(self.source.grey, pose, readers.first, 6 if readers.are_fast else 3)
        chosen = orient.best(made)
        legible = [one.sheet for one in made if any(len(strip.line.letters) >= 5 for strip in one.sheet.strips)]
        if len(made) > 1 and legible:
            # The page is poor or in another script, and a reader that suits it better may know its way up.
            others = [orient.trial(sheet, [PpOcrReader()], 3) for sheet in legible]
            if orient.best(others).score < 0.6 and (witnesses := readers.witnesses()):
                others += [orient.trial(sheet, witnesses) for sheet in legible]
            sheet = orient.best([chosen, *others]).sheet
            chosen = next(one for one in made if one.sheet is sheet)
        return chosen.sheet, chosen.reader

    def _first_reading(self, sheet: Sheet, reader: Reader) -> list[Row]:
        lifted = markup.lift_marks(sheet, reader, self.readers.careful)
        strips = []
        for strip in sheet.strips:
            ends = [x for stroke in markup.strikes_through(strip.line, sheet.across) for x in stroke[:2]]
            strips.append(replace(strip, breaks=(*strip.breaks, *ends)) if ends else strip)
        rows = read_rows(reader, strips)
        if self.readers.are_fast:
            for other in self.readers.first:
                if other is not reader:
                    second.try_other_language(rows, reader, other)
            for each in self.readers.first:
                second.look_again(rows, each)
            second.doubt_lost_points(rows)
        for row in rows:
            markup.put_back(row, lifted.get(row.strip.line, []))
        return rows

    def _by_program(self, sheet: Sheet) -> tuple[list[Word], Sheet]:
        """The best reading of the four ways up, stopping at the first that convinces."""
        readings: list[tuple[list[Word], Sheet]] = []
        for turns in (0, 2, 1, 3):
            turned = take_apart(self.source.grey, sheet.pose.turned(turns)) if turns else sheet
            try:
                words = program.read_words(255 - turned.unlifted_ink(), turned.unit, self.readers.languages)
            except program.ProgramError as error:
                self._ran(f"pytesseract (failed: {error})")
                break
            self._ran("pytesseract")
            readings.append((words, turned))
            if _mean_confidence(words) > _PROGRAM_CONVINCING or not (words or turns):
                break
        return max(readings, key=lambda reading: _mean_confidence(reading[0]), default=([], sheet))

    def _without_foreign(self, sheet: Sheet, rows: list[Row], suspects: list[Row], script: str) -> OcrResult:
        """Look-alike junk would only mislead a search, so only the lines that were read cleanly stay."""
        mostly = sum(row.length for row in suspects) > 0.25 * sum(row.length for row in rows)
        rows = [row for row in rows if row not in suspects and assemble.is_text(row, sheet.unit)]
        if mostly:
            rows = [row for row in rows if sureness([row]) > _CLEAR_OF_JUNK and not foreign.looks_cyrillic([row], 1)]
        problem = problems.unsupported_script(script, self.readers.languages)
        return self._result(sheet, assemble.words_of(rows, sheet), rows, problem=problem)

    def _result(
        self, sheet: Sheet, words: list[Word], rows: list[Row], printed: int = 0, problem: Problem | None = None
    ) -> OcrResult:
        """`printed` is how many lines of text the page visibly has."""
        if problem is None and printed > 1 + len(words):
            problem = problems.FAILED
        elif problem is None and problems.doubtful_share(words) > problems.DOUBTFUL_SHARE:
            problem = problems.DOUBTFUL
        rules = assemble.rules_of(sheet, rows) if words else []
        return self.source.result(sheet, words, rules, self.steps, [problem] if problem else [])


def _is_poor(rows: list[Row]) -> bool:
    """A page with no more than a few specks or a page number is not worth the detector's time."""
    return (
        sureness(rows) < POOR
        and sum(len(row.strip.line.letters) for row in rows if len(row.strip.line.letters) > 2) > 5
    )


def _mean_confidence(words: list[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(len(word.text) * (word.confidence or 0) for word in words) / (letters + 2)
