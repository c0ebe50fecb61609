"""Read one image: fast first, and slowly only where the fast reading is doubtful."""

from dataclasses import replace

from msgspec.structs import replace as replace_fields
from PIL import Image

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import installed, problems
from dd_agents.extraction.ocr.checks import (
    foreign_script,
    ink_check,
    ink_marks,
    orient,
    reread_page,
    reread_words,
    sideways,
    to_words,
)
from dd_agents.extraction.ocr.engines import program
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader, detect_lines
from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, read_rows, sureness
from dd_agents.extraction.ocr.engines.readers import Readers, readers_for
from dd_agents.extraction.ocr.image.given_image import Source, source_of
from dd_agents.extraction.ocr.image.page_image import Sheet, take_apart
from dd_agents.extraction.ocr.image.pose import Pose, survey
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.model.words import Word

_POOR = 0.92  # a page with a smaller share of sure characters goes to PP-OCR whole
_PROMISING = 0.93  # PP-OCR's share of sure characters on a sample
_SILENT = 0.15  # under this the sample may be of a picture, of another script or of broken letters
_PROGRAM_UPRIGHT, _PROGRAM_SURE = 0.6, 0.9  # Tesseract's mean confidence


def read_image(image: Image.Image, dpi: tuple[float, float] | None, settings: Settings) -> OcrResult:
    """Raises MissingToolError when one of the languages cannot be read on this machine."""
    plain = settings.ocr_backend == "pytesseract"
    if plain:
        installed.require_packs(settings.ocr_languages)
    readers = readers_for(settings.ocr_languages)
    name = "pytesseract" if plain else "tesseract" if installed.tesseract_program() else readers.careful.name
    page = _Page(source_of(image, dpi), readers, name)
    pose = survey(page.source.grey)
    if pose is None:
        return page.source.result(None, [], [], page.steps, [])
    return page.read_by_program(*page.upright(pose)) if plain else page.read(pose)


class _Page:
    """One image on its way through the engines."""

    def __init__(self, source: Source, readers: Readers, name: str) -> None:
        self.source, self.readers, self.steps = source, readers, [name]
        self._remeasured = False
        self._printed = 0  # long lines of print that our finder saw, and that the detector may not
        self._turned: list[Word] = []

    def read(self, pose: Pose) -> OcrResult:
        readers = self.readers
        sheet, reader = self.upright(pose)
        if readers.needs_program and not readers.are_fast:
            return self.read_by_program(sheet, reader)
        if not readers.are_fast:
            self._ran(reader.name)
        self._turned, rows = sideways.read_sideways(sheet, self._first_reading(sheet, reader), reader)
        suspects = foreign_script.suspects(rows)
        if readers.needs_program and suspects:
            return self.read_by_program(sheet, reader)
        script = foreign_script.script_of_suspects(suspects, sheet, readers)
        if script and script not in readers.scripts:
            return self._without_foreign(sheet, rows, suspects, script)
        if (script or _is_poor(rows)) and reader.scripts <= readers.careful.scripts and _can_replace(rows, readers):
            return self._rescued(sheet, rows, reader, bool(script) or "Han" in readers.scripts)
        return self._finished(sheet, rows)

    def _rescued(self, sheet: Sheet, rows: list[Row], reader: Reader, needed: bool) -> OcrResult:
        """It is `needed` for a script that only PP-OCR reads."""
        readers = self.readers
        self._ran(readers.careful.name)
        # A dense page takes PP-OCR ten seconds or more, so a sample must show that it would close the gap.
        promise = 1.0 if needed else reread_page.promise(sheet, rows, readers.careful)
        if _SILENT < promise < _PROMISING:
            return self._finished(sheet, rows)
        lines = detect_lines(sheet.grey, sheet.unit)
        if not self._remeasured and (pose := reread_page.remeasured(sheet, lines)):
            self._remeasured = True
            return self.read(pose)
        kept, strips = reread_page.share_out(sheet, lines, rows)
        read = read_rows(reader, strips, again=not readers.are_fast)
        suspects = foreign_script.suspects(read)
        script = foreign_script.script_of_suspects(suspects, sheet, readers)
        if script and script not in readers.scripts:
            return self._without_foreign(sheet, kept + read, suspects, script)
        if promise < _PROMISING and not reread_page.is_affordable(sheet, strips):
            return self._finished(sheet, rows)
        if readers.are_fast:  # that reading only served to look for a foreign script
            read = read_rows(readers.careful, strips, again=True)
        return self._finished(sheet, kept + read)

    def _finished(self, sheet: Sheet, rows: list[Row]) -> OcrResult:
        careful, smallest = self.readers.careful, to_words.SMALLEST * sheet.unit
        quickly_read = [row for row in rows if row.reader is not careful and row.strip.line.size > smallest]
        if reread_words.ask_slow_reader(quickly_read, careful):
            self._ran(careful.name)
        text = to_words.text_among(rows, sheet.unit)
        unread = sum(to_words.shows_text(row.strip) for row in set(rows).difference(text))
        text += ink_marks.add_nil_dashes(sheet, text)
        text.sort(key=lambda row: row.strip.line.baseline(row.strip.line.x0))
        uneasy = problems.is_uneasy([t.confidence for row in text if row.reader is not careful for t in row.tokens])
        words = to_words.words_of(text, sheet.across) + self._turned
        return self._result(sheet, words, text, unread, problems.DOUBTFUL if uneasy else None)

    def read_by_program(self, sheet: Sheet, reader: Reader) -> OcrResult:
        """Only the program's words are used. The other engines still tell of a script that it was not given."""
        words, turned = self._by_program(sheet)
        readers, unread = self.readers, 0
        if _mean_confidence(words) < _PROGRAM_SURE:
            rows = read_rows(reader, sheet.strips if readers.are_fast else orient.sample(sheet.strips))
            script = foreign_script.script_of_suspects(foreign_script.suspects(rows), sheet, readers)
            if script and script not in readers.scripts:
                problem = problems.unsupported_script(script, readers.languages)
                return self._result(turned, [word for word in words if not word.doubtful], [], problem=problem)
            unread = max(0, sum(map(to_words.shows_text, sheet.strips)) - len(words))
        return self._result(turned, words, [], unread)

    def _ran(self, step: str) -> None:
        if step not in self.steps:
            self.steps.append(step)

    def upright(self, pose: Pose) -> tuple[Sheet, Reader]:
        readers = self.readers
        lines = 2 + 2 * len(readers.first) if readers.are_fast else 3  # choosing a language takes a larger sample
        made = orient.trials(self.source.grey, pose, readers.first, lines)
        chosen = orient.best(made)
        self._printed = sum(to_words.shows_text(strip) and strip.line.width > 15 for strip in made[0].sheet.strips)
        rivals = [one for one in made if one.score > chosen.score - 0.2]
        legible = [one.sheet for one in rivals if any(len(strip.line.letters) >= 5 for strip in one.sheet.strips)]
        if len(rivals) > 1 and legible:
            # The page is poor or in another script, and a reader that suits it better may know its way up.
            others = [orient.trial(sheet, [PpOcrReader()], 3) for sheet in legible]
            if orient.best(others).score < 0.6 and (witnesses := readers.witnesses()):
                others += [orient.trial(sheet, witnesses) for sheet in legible]
            sheet = orient.best([chosen, *others]).sheet
            chosen = next(one for one in made if one.sheet is sheet)
        return chosen.sheet, chosen.reader

    def _first_reading(self, sheet: Sheet, reader: Reader) -> list[Row]:
        lifted = ink_marks.lift_marks(sheet, reader, self.readers.careful)
        strips = []
        for strip in sheet.strips:
            ends = [x for stroke in ink_marks.strikes_through(strip.line, sheet.across) for x in stroke[:2]]
            strips.append(replace(strip, breaks=(*strip.breaks, *ends)) if ends else strip)
        rows = read_rows(reader, strips)
        if self.readers.are_fast:
            for other in self.readers.first:
                if other is not reader:
                    reread_words.try_other_language(rows, reader, other)
            for each in self.readers.first:
                reread_words.look_again(rows, each)
                ink_check.restore_spaces(rows, each)
            ink_check.drop_invented_marks(rows)
            ink_check.doubt_lost_points(rows)
        for row in rows:
            ink_marks.put_back(row, lifted.get(row.strip.line, []))
        return rows

    def _by_program(self, sheet: Sheet) -> tuple[list[Word], Sheet]:
        """The best reading of the four ways up, stopping at the first that convinces."""
        best: tuple[list[Word], Sheet] = [], sheet
        for turns in (0, 2, 1, 3):
            turned = take_apart(self.source.grey, sheet.pose.turned(turns)) if turns else sheet
            try:
                words = program.read_words(255 - turned.unlifted_ink(), turned.unit, self.readers.languages)
            except program.ProgramError as error:
                self._ran(f"pytesseract (failed: {error})")
                break
            self._ran("pytesseract")
            if not turns or _mean_confidence(words) > _mean_confidence(best[0]) + 0.15:
                best = words, turned
            if _mean_confidence(words) > _PROGRAM_UPRIGHT or not (words or turns):
                break
        return best

    def _without_foreign(self, sheet: Sheet, rows: list[Row], suspects: list[Row], script: str) -> OcrResult:
        """Look-alike junk would only mislead a search, so only the lines that were read cleanly stay."""
        mostly = sum(row.length for row in suspects) > 0.25 * sum(row.length for row in rows)
        rows = to_words.text_among([row for row in rows if row not in suspects], sheet.unit)
        if mostly:
            rows = [row for row in rows if foreign_script.is_clear_of_junk(row)]
        problem = problems.unsupported_script(script, self.readers.languages)
        return self._result(sheet, to_words.words_of(rows, sheet.across), rows, problem=problem)

    def _result(
        self, sheet: Sheet, words: list[Word], rows: list[Row], unread: int = 0, problem: Problem | None = None
    ) -> OcrResult:
        """`unread` is how many lines are plainly text and gave no words."""
        if problem is None and (unread >= 2 if words else unread or self._printed >= 2):
            problem = problems.FAILED
        elif problem is None and problems.doubtful_share(words) > problems.DOUBTFUL_SHARE:
            problem = problems.DOUBTFUL
        if problem is not None:  # blur looks like a strike-through, and deleting a live word would lose it
            words = [replace_fields(word, layer="body") for word in words]
        rules = to_words.rules_of(sheet, rows) if words else []
        return self.source.result(sheet, words, rules, self.steps, [problem] if problem else [])


def _is_poor(rows: list[Row]) -> bool:
    """A page with no more than a few specks or a page number is not worth the detector's time."""
    letters = [len(row.strip.line.letters) for row in rows]
    lost = any(count >= 12 and sureness([row]) < 0.5 for row, count in zip(rows, letters, strict=True))
    return lost or (sureness(rows) < _POOR and sum(count for count in letters if count > 2) > 5)


def _can_replace(rows: list[Row], readers: Readers) -> bool:
    """PP-OCR must not read over a script that it lacks."""
    return all(row.reader.scripts <= readers.careful.scripts or sureness([row]) < 0.8 for row in rows)


def _mean_confidence(words: list[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(len(word.text) * (word.confidence or 0) for word in words) / (letters + 2)
