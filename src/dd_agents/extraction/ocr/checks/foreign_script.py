"""Tell from the image that lines are in another script. A reader never says so: it writes look-alike junk."""

import re
from collections.abc import Iterable, Sequence

from dd_agents.extraction.ocr.checks.orient import sample, score
from dd_agents.extraction.ocr.engines import program
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader
from dd_agents.extraction.ocr.engines.read_lines import LineReading, read_strips, sureness
from dd_agents.extraction.ocr.engines.readers import Readers
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.strips import SOLID
from dd_agents.extraction.ocr.installed import PP_OCR_SCRIPTS
from dd_agents.extraction.writing_systems import count_letters, scripts_read_by

UNKNOWN = "Other"

# Shares of a line's characters that are sure.
_SUSPECT = 0.85  # English OCR is sure of 55 to 75% of the letters of Russian
_UNREAD = 0.5  # under this even a short line is suspect, and its junk tells nothing of its script
# Less than these is too little to judge by.
_FEWEST_LETTERS, _FEWEST_UNSURE = 5, 5
_LEAST_INK = 2.5  # sizes


def suspects(readings: Sequence[LineReading]) -> list[LineReading]:
    """Lines long enough to judge and poorly read, the worst first."""
    return sorted(filter(_is_suspect, readings), key=_unread_print, reverse=True)


def _is_suspect(reading: LineReading) -> bool:
    strip = reading.strip
    if (len(strip.line.letters) < _FEWEST_LETTERS and not strip.line.detected) or strip.inked_width <= _LEAST_INK:
        return False
    share = sureness([reading])
    is_poor = share < _UNREAD or (share < _SUSPECT and (1 - share) * reading.length >= _FEWEST_UNSURE)
    return is_poor and sum(map(str.isdigit, reading.text)) <= reading.length / 2


def _unread_print(reading: LineReading) -> float:
    """How much of a line's ink was not read. An uneven line counts for less, as it may be a signature."""
    return (1 - sureness([reading])) * reading.strip.inked_width * reading.strip.line.evenness**2


_SAMPLE_LINES, _SAMPLE_SIZES = 3, 10  # PP-OCR is slow, so it sees only the starts of the worst lines
_SURE_WORD = 0.7  # the share of a word's characters that are sure, for its letters to count
_FEWEST_FOREIGN, _FOREIGN_SHARE = 3, 0.4  # letters, and their share of the line; a stray one is a misreading
_SILENT = 0.5  # letters and digits for each size of ink; Latin print has about 1.6
_GREEK_LETTERS = 4  # different ones; a formula has fewer


def script_of_suspects(readings: Sequence[LineReading], page: PageImage, readers: Readers) -> str | None:
    """The script of these poorly read lines, when it is not one that they were read in."""
    tried = {script for reader in readers.first for script in reader.scripts}
    unexplained = []
    glimpsed = ""
    for reading in readings[:_SAMPLE_LINES]:
        [seen] = read_strips(PpOcrReader(), [reading.strip.start(_SAMPLE_SIZES)])
        sure = "".join(word.text for word in seen.words if word.sure >= _SURE_WORD * len(word.text))
        letters = count_letters(sure)
        others = {script: count for script, count in letters.items() if script not in tried}
        is_foreign = sum(others.values()) >= max(_FEWEST_FOREIGN, _FOREIGN_SHARE * seen.length)
        if is_foreign and (found := _commonest(others, seen, reading)):
            return found
        # PP-OCR falls silent on a script that it lacks, where on poor print it makes mistakes.
        if sum(map(str.isalnum, sure)) < _SILENT * seen.strip.inked_width:
            unexplained.append(reading)
            glimpsed += seen.text
    if script := _by_other_packs(unexplained, readers):
        return script
    # PP-OCR is never sure of running Greek, but it writes those letters for nothing else.
    if "Greek" not in tried and count_letters("".join(set(glimpsed))).get("Greek", 0) >= _GREEK_LETTERS:
        return "Greek"
    return _without_packs(readings, unexplained, page, tried)


_SURE_THROUGHOUT = 0.9  # the share of sure characters


def _commonest(letters: dict[str, int], seen: LineReading, reading: LineReading) -> str | None:
    """The script of the foreign letters that PP-OCR has `seen` in a line, if they can be believed."""
    if kana := letters.keys() & {"Hiragana", "Katakana"}:
        return min(kana)
    script = next(iter(letters))
    # Cyrillic capitals pass for Latin or Greek ones, so those need a reading that is better throughout.
    return script if script == "Han" or sureness([seen]) > max(_SURE_THROUGHOUT, sureness([reading])) else None


_WITNESS_SCORE, _WITNESS_LEAD = 0.6, 0.1  # its share of sure characters, and its lead; any pack reads junk half surely
_WITNESS_LETTERS = 8  # figures read well in every script


def _by_other_packs(readings: Sequence[LineReading], readers: Readers) -> str | None:
    """The script of the installed pack that reads these lines clearly better, if one does."""
    if not readings:
        return None
    best, found = max(_WITNESS_SCORE, score(readings) + _WITNESS_LEAD), None
    for witness in readers.witnesses():
        read = read_strips(witness, [reading.strip for reading in readings])
        letters = count_letters("".join(reading.text for reading in read))
        if score(read) > best and sum(letters.values()) >= _WITNESS_LETTERS:
            best, found = score(read), next(iter(letters))
    return found


_LEAST_SILENT_INK = 12  # sizes; a logo has less


def _without_packs(
    readings: Sequence[LineReading], unexplained: Sequence[LineReading], page: PageImage, tried: set[str]
) -> str | None:
    """The script of lines that no installed pack reads, from the look of the junk or from the `osd` pack."""
    if not unexplained or not tried <= PP_OCR_SCRIPTS:
        return None
    if sureness(readings) > _UNREAD and _looks_cyrillic(readings):
        return "Cyrillic"
    # Silence proves little unless the detector vouches that there is text, and not a picture.
    text = [reading for reading in unexplained if reading.strip.line.detected]
    are_most = len(text) > min(len(readings), _SAMPLE_LINES) / 2
    if not are_most or sum(reading.strip.inked_width for reading in text) < _LEAST_SILENT_INK:
        return None
    script = program.detect_script(page.grey, page.unit)
    # Blur joins Latin letters, and `osd` is then sure of Arabic.
    if script is not None and script not in tried and (script != "Arabic" or _is_crisp(text)):
        return script
    return UNKNOWN if _is_crisp(text) else None


_BAND = 3  # sizes above and below a long line, which make a sample for the tesseract program
_PROGRAM_READS_IT = 0.35  # the share of that sample's characters that are sure letters of the pack's script
_PROGRAM_SURE = 0.8  # a word's confidence


def pack_that_reads(page: PageImage, packs: Iterable[str]) -> str | None:
    """The first of these packs with which the tesseract program reads a sample of a page in an unknown script."""
    for strip in sample(page.strips, 1):
        foot, reach = strip.line.foot, _BAND * strip.line.size
        band = page.grey[max(0, round(foot - reach)) : round(foot + reach)]
        for pack in packs:
            try:
                words = program.read_words(band, page.unit, [pack])
            except program.ProgramError:
                continue
            sure = count_letters("".join(word.text for word in words if (word.confidence or 0) >= _PROGRAM_SURE))
            own = sum(sure.get(script, 0) for script in scripts_read_by([pack]) - {"Latin"})
            if own > max(_WITNESS_LETTERS, _PROGRAM_READS_IT * sum(len(word.text) for word in words)):
                return pack
    return None


# Cyrillic small letters look like Latin capitals and digits: "договор" is read as "goroBop".
_CYRILLIC_JUNK = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z][036][A-Za-z]")
_JUNK_LENGTH = 4  # characters; a shorter word seldom shows it
_FEWEST_JUNK, _JUNK_SHARE = 3, 0.4  # words, and their share; a name such as "McKay" fits the pattern too


def _looks_cyrillic(readings: Sequence[LineReading]) -> bool:
    """Whether this is what a Latin reader makes of Cyrillic."""
    words = [word.text for reading in readings for word in reading.words if len(word.text) >= _JUNK_LENGTH]
    junk = sum(bool(_CYRILLIC_JUNK.search(word)) for word in words)
    return junk >= max(_FEWEST_JUNK, _JUNK_SHARE * len(words))


_CLEAR = 0.93  # the share of sure characters
_CHANCE_WORD = 2  # letters; junk this short is often in the word list
_FEWEST_LISTED, _LISTED_SHARE = 12, 0.5  # letters in listed words, and their share of all


def is_clear_of_junk(reading: LineReading) -> bool:
    """Whether a line of a mostly foreign page can stay: it is figures, or too wordlike to have been read by chance."""
    words = re.findall(r"[^\W\d]+", reading.text)
    lexicon = reading.reader.lexicon
    listed = [word for word in words if len(word) > _CHANCE_WORD and (lexicon is None or word.lower() in lexicon)]
    is_wordlike = sum(map(len, listed)) >= max(_FEWEST_LISTED, _LISTED_SHARE * sum(map(len, words)))
    return sureness([reading]) > _CLEAR and (not words or is_wordlike)


_CORE, _EDGE = 190, 60  # the shades of a stroke's core, and of its blurred edge
_CRISP_SHARE = 0.4  # of the ink is core; faded print has less
_CRISP_EDGE = 0.055  # sizes; a scan at 100 dpi has 0.05, and print too blurred to read has more


def _is_crisp(readings: Sequence[LineReading]) -> bool:
    """Whether the print is sharp. If no engine reads it even so, it is in another script, and not merely blurred."""
    core = sum(int((reading.strip.ink > _CORE).sum()) for reading in readings)
    if core <= _CRISP_SHARE * sum(int((reading.strip.ink > _EDGE).sum()) for reading in readings):
        return False
    blurred = outline = 0.0
    for reading in readings:
        ink = reading.strip.ink
        solid = ink > SOLID
        blurred += ((ink > _EDGE) & (ink < _CORE)).sum() / reading.strip.line.size
        outline += (solid[:, 1:] != solid[:, :-1]).sum() + (solid[1:] != solid[:-1]).sum()
    return bool(blurred < _CRISP_EDGE * outline)
