"""Read one image: fast first, and slowly only where the fast reading is doubtful."""

from dataclasses import replace

from msgspec.structs import replace as replace_fields
from PIL import Image

from dd_agents.config.settings import Settings
from dd_agents.extraction.ocr import installed, problems
from dd_agents.extraction.ocr.checks import (
    artwork,
    blanks,
    clause_numbers,
    clause_signs,
    columns,
    figure_check,
    foreign_script,
    glued_words,
    ink_check,
    ink_marks,
    list_letters,
    look_alikes,
    orient,
    reread_page,
    reread_words,
    roman_items,
    sideways,
    skim,
    slanted,
    titles,
    to_words,
    unread_ink,
    wordless,
)
from dd_agents.extraction.ocr.engines import program
from dd_agents.extraction.ocr.engines.ppocr import detect_lines
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, read_strips
from dd_agents.extraction.ocr.engines.readers import Readers
from dd_agents.extraction.ocr.image.given_image import GivenImage, given_image_of
from dd_agents.extraction.ocr.image.page_image import PageImage, take_apart
from dd_agents.extraction.ocr.image.pose import Pose, survey
from dd_agents.extraction.ocr.languages import PageLanguages
from dd_agents.extraction.ocr.result import OcrResult, Problem
from dd_agents.model.placeholders import HANDWRITING, ILLEGIBLE
from dd_agents.model.words import Word

# PP-OCR's share of sure characters on a sample of a poor page.
_PROMISING = 0.93  # from this it may well close the gap
_SILENT = 0.15  # under this the sample may be of a picture, of another script or of broken letters

# The mean confidence of the tesseract program.
_PROGRAM_UPRIGHT = 0.6  # above this no other way up is tried
_PROGRAM_SURE = 0.9  # from this no foreign script is looked for
_PROGRAM_LEAD = 0.15  # by which a turned page must read better, since figures read well either way up
_PROGRAM_HANDICAP = 2  # characters, so that a lone speck cannot convince

_MOSTLY_FOREIGN = 0.25  # the share of characters in suspect lines from which the other lines may be junk too
_LONG_LINE = 15  # sizes; a picture seldom has such a row of letter-like shapes
_UNREAD_LINES = 2  # that make a page a failure; one may be a signature or a logo


def read_image(
    image: Image.Image, dpi: tuple[float, float] | None, settings: Settings, may_be_artwork: bool = False
) -> OcrResult:
    """Read an image without GLM-OCR. Raises MissingToolError when a language cannot be read on this machine."""
    program_only = settings.ocr_backend == "pytesseract"
    languages = PageLanguages(settings)
    engine = "tesseract" if installed.tesseract_program() else languages.readers.careful.name
    name = "pytesseract" if program_only else engine
    given = given_image_of(image, dpi)
    pose = survey(given.grey)
    if pose is None:
        return given.result(None, [], [], [name], [])
    cascade = _Cascade(given, languages, name)
    if may_be_artwork and (found := artwork.find_artwork(given.grey, pose, languages.readers)):
        trial, is_chart = found
        result = cascade.read_by_program(trial.page, trial.reader) if program_only else cascade.read_artwork(trial)
        words = artwork.without_stray_marks(result.words)
        return replace_fields(result, words=words, problems=[], is_artwork=True, is_chart=is_chart)
    return cascade.read_by_program(*cascade.upright(pose)) if program_only else cascade.read(pose)


class _Cascade:
    """One image on its way through the engines."""

    def __init__(self, given: GivenImage, languages: PageLanguages, name: str) -> None:
        self.given, self.languages, self.steps = given, languages, [name]
        self._remeasured = False
        self._printed = 0  # long lines of print that our finder saw, and that the detector may not
        self._shows_table = False  # that no way up read convincingly; its lines are too short to count as print
        self._turned: list[Word] = []

    @property
    def readers(self) -> Readers:
        return self.languages.readers

    def read(self, pose: Pose) -> OcrResult:
        """Read the page with the first readers, and hand it on to a slower one if it needs that."""
        page, reader = self.upright(pose)
        readers = self.readers
        if readers.needs_program and not readers.are_fast:
            return self.read_by_program(page, reader)
        if not readers.are_fast:
            self._ran(reader.name)
        self._turned, readings = sideways.read_sideways(page, self._first_reading(page, reader), reader)
        stamped, readings = slanted.read_slanted(page, readings, reader)
        self._turned += stamped
        readings = titles.with_titles(page, readings, reader)
        suspects = foreign_script.suspects(readings)
        if readers.needs_program and suspects:
            return self.read_by_program(page, reader)
        script = foreign_script.script_of_suspects(suspects, page, readers)
        if self.languages.add_for_page(readings, script, page):
            return self.read(page.pose)
        if script and script not in readers.scripts:
            return self._without_foreign(page, readings, suspects, script)
        if (script or reread_page.is_poor(readings)) and reread_page.may_replace(readings, reader, readers.careful):
            return self._reread(page, readings, reader, needed=bool(script) or "Han" in readers.scripts)
        return self._finished(page, readings)

    def read_artwork(self, trial: orient.Trial) -> OcrResult:
        """Read the labels of a chart or photograph quickly. Only another script is worth the other engines' time."""
        page, reader, _, _ = self.languages.suit_sample(trial)
        readings = self._first_reading(page, reader)
        suspects = [one for one in foreign_script.suspects(readings) if one.strip.line.looks_printed]
        script = foreign_script.script_of_suspects(suspects, page, self.readers)
        if self.languages.add_for_page(readings, script, page) or script in self.readers.scripts:
            return self.read(page.pose)
        self._turned, readings = sideways.read_sideways(page, readings, reader)
        return self._finished(
            page, [one for one in readings if artwork.is_label(one) and not (script and one in suspects)]
        )

    def upright(self, pose: Pose) -> tuple[PageImage, LineReader]:
        """The page taken apart the right way up, and the reader that suits it best."""
        made = orient.trials(self.given.grey, pose, self.readers)
        self._printed = sum(
            to_words.shows_text(strip) and strip.line.width > _LONG_LINE for strip in made[0].page.strips
        )
        self._shows_table |= len(made) > 1 and artwork.shows_table(made[0].page)
        chosen = self.languages.suit_sample(orient.choose(made, self.readers))
        return chosen.page, chosen.reader

    def _first_reading(self, page: PageImage, reader: LineReader) -> list[LineReading]:
        """Read every line, and mend what the fast readers can mend themselves."""
        lifted = ink_marks.lift_marks(page, reader, self.readers.careful)
        strips = []
        for strip in page.strips:  # a word ends where a strike-through does
            strikes = ink_marks.strikes_through(strip.line, page.across)
            ends = [x for stroke in strikes for x in (stroke.start, stroke.end)]
            strips.append(replace(strip, breaks=(*strip.breaks, *ends)) if ends else strip)
        readings = skim.read_lines(reader, strips)
        if self.readers.are_fast:
            for other in self.readers.first:
                if other is not reader:
                    reread_words.try_other_language(readings, reader, other)
            for each in self.readers.first:
                reread_words.look_again(readings, each)
                ink_check.restore_spaces(readings, each)
                ink_check.restore_lone_capitals(readings, each)
            ink_check.drop_invented_marks(readings)
            ink_check.doubt_lost_points(readings)
        for reading in readings:
            ink_marks.put_back(reading, lifted.get(reading.strip.line, []))
        return readings

    def _reread(self, page: PageImage, readings: list[LineReading], reader: LineReader, needed: bool) -> OcrResult:
        """Give a poor page to PP-OCR, if that is worth its time or is `needed` for a script that only it reads."""
        readers = self.readers
        self._ran(readers.careful.name)
        # A dense page takes PP-OCR ten seconds or more, so a sample must show that it would close the gap.
        promise = 1.0 if needed else reread_page.promise(page, readings, readers.careful)
        if _SILENT < promise < _PROMISING:
            return self._finished(page, readings)
        lines = detect_lines(page.grey, page.unit)
        if not self._remeasured and (pose := reread_page.remeasured(page, lines)):
            self._remeasured = True
            return self.read(pose)
        kept, strips = reread_page.share_out(page, lines, readings)
        read = read_strips(reader, strips, again=not readers.are_fast)
        suspects = foreign_script.suspects(read)
        script = foreign_script.script_of_suspects(suspects, page, readers)
        if self.languages.add_for_script(script, page):
            return self.read(page.pose)
        if script and script not in readers.scripts:
            return self._without_foreign(page, kept + read, suspects, script)
        if promise < _PROMISING and not reread_page.is_affordable(page, strips):
            return self._finished(page, readings)
        if readers.are_fast:  # that reading only served to look for a foreign script
            read = read_strips(readers.careful, strips, again=True)
        return self._finished(page, kept + read)

    def _finished(self, page: PageImage, readings: list[LineReading]) -> OcrResult:
        """Ask PP-OCR about the last doubtful words, and make a result of the lines that are text."""
        careful, smallest = self.readers.careful, to_words.SMALLEST * page.unit
        quickly_read = [one for one in readings if one.reader is not careful and one.strip.line.size > smallest]
        roman_items.count_dots(readings)
        if reread_words.read_passed_over(quickly_read, careful):
            self._ran(careful.name)
        clause_signs.mend_signs(readings)
        figures = figure_check.FigureCheck(page.whole_ink, readings, careful if self.readers.are_fast else None)
        figures.settle()
        if reread_words.ask_slow_reader(quickly_read, careful):
            self._ran(careful.name)
        figures.judge_rest()
        glued_words.part_glued_words(readings)
        look_alikes.mend_letters(readings)
        look_alikes.mend_dollars(readings)
        clause_numbers.restore_points(readings)
        list_letters.restore_letters(readings)
        columns.doubt_misfits(readings)
        text = to_words.text_among(readings, page.unit)
        unread = sum(to_words.shows_text(reading.strip) for reading in set(readings).difference(text))
        text += ink_marks.nil_dashes(page, text)
        text.sort(key=lambda reading: reading.strip.line.baseline(reading.strip.line.x0))
        confidences = [word.confidence for reading in text if reading.reader is not careful for word in reading.words]
        words = unread_ink.with_marks(page, to_words.words_of(text, page.across) + self._turned)
        return self._result(page, words, text, unread, problems.DOUBTFUL if problems.is_uneasy(confidences) else None)

    def read_by_program(self, page: PageImage, reader: LineReader) -> OcrResult:
        """Read the page with the tesseract program. The other engines only tell of a script that it was not given."""
        words, turned = self._program_words(page)
        if self.languages.add_for_words(word.text for word in words if not word.doubtful):
            return self.read_by_program(turned, reader)
        readers, unread = self.readers, 0
        if _mean_confidence(words) < _PROGRAM_SURE:
            readings = read_strips(reader, page.strips if readers.are_fast else orient.sample(page.strips))
            script = foreign_script.script_of_suspects(foreign_script.suspects(readings), page, readers)
            if self.languages.add_for_script(script, page):
                return self.read_by_program(page, reader)
            if script and script not in readers.scripts:
                problem = self.languages.unsupported_script(script)
                return self._result(turned, [word for word in words if not word.doubtful], [], problem=problem)
            unread = max(0, sum(map(to_words.shows_text, page.strips)) - len(words))
        return self._result(turned, words, [], unread)

    def _program_words(self, page: PageImage) -> tuple[list[Word], PageImage]:
        """The program's best reading of the four ways up, stopping at the first that convinces."""
        best: tuple[list[Word], PageImage] = [], page
        for turns in orient.WAYS_UP:
            turned = take_apart(self.given.grey, page.pose.turned(turns)) if turns else page
            try:
                words = program.read_words(255 - turned.unlifted_ink(), turned.unit, self.readers.packs)
            except program.ProgramError as error:
                self._ran(f"pytesseract (failed: {error})")
                break
            self._ran("pytesseract")
            if not turns or _mean_confidence(words) > _mean_confidence(best[0]) + _PROGRAM_LEAD:
                best = words, turned
            is_blank = not turns and not words
            if is_blank or _mean_confidence(words) > _PROGRAM_UPRIGHT:
                break
        return best

    def _without_foreign(
        self, page: PageImage, readings: list[LineReading], suspects: list[LineReading], script: str
    ) -> OcrResult:
        """Report a foreign script, and keep only the lines that were read cleanly: junk would mislead a search."""
        mostly = sum(one.length for one in suspects) > _MOSTLY_FOREIGN * sum(one.length for one in readings)
        readings = to_words.text_among([reading for reading in readings if reading not in suspects], page.unit)
        if mostly:
            readings = [reading for reading in readings if foreign_script.is_clear_of_junk(reading)]
        problem = self.languages.unsupported_script(script)
        return self._result(page, to_words.words_of(readings, page.across), readings, problem=problem)

    def _result(
        self,
        page: PageImage,
        words: list[Word],
        readings: list[LineReading],
        unread: int = 0,
        problem: Problem | None = None,
    ) -> OcrResult:
        """The words with their rules and their problem. `unread` is how many lines are plainly text and gave none."""
        problem = problem or self._shortfall(
            [word for word in words if word.text not in (HANDWRITING, ILLEGIBLE)], unread
        )
        if problem is not None:  # blur looks like a strike-through, and deleting a live word would lose it
            words = [replace_fields(word, layer="body") for word in words]
        words = words + wordless.redactions(page, words) + wordless.tick_boxes(page, words)
        words += blanks.blanks(page, words)
        rules = to_words.rules_of(page, readings) if words else []
        found = [one for one in (self.languages.missing(words), problem) if one]
        result = self.given.result(page, words, rules, self.steps + self.languages.steps, found)
        return replace_fields(result, method=f"ocr:{self.readers.engine_of(readings)}") if words else result

    def _shortfall(self, words: list[Word], unread: int) -> Problem | None:
        """The problem of a page that has text which was not read, or too much that is doubtful."""
        if not words:
            return problems.FAILED if unread or self._shows_table or self._printed >= _UNREAD_LINES else None
        if unread >= _UNREAD_LINES:
            return problems.FAILED
        return problems.DOUBTFUL if problems.doubtful_share(words) > problems.DOUBTFUL_SHARE else None

    def _ran(self, step: str) -> None:
        if step not in self.steps:
            self.steps.append(step)


def _mean_confidence(words: list[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(len(word.text) * (word.confidence or 0) for word in words) / (letters + _PROGRAM_HANDICAP)
