"""Tell from the image that lines are in another script. A reader never says so: it writes look-alike junk."""

import re
from collections.abc import Sequence

from dd_agents.extraction.ocr.checks.orient import score
from dd_agents.extraction.ocr.engines import program
from dd_agents.extraction.ocr.engines.ppocr import PpOcrReader
from dd_agents.extraction.ocr.engines.read_lines import Row, read_rows, sureness
from dd_agents.extraction.ocr.engines.readers import Readers
from dd_agents.extraction.ocr.image.page_image import Sheet
from dd_agents.extraction.ocr.installed import PP_OCR_SCRIPTS
from dd_agents.extraction.writing_systems import count_letters

UNKNOWN = "Other"
_SUSPECT = 0.85  # English OCR is sure of 55 to 75% of the letters of Russian
_UNSURE_LETTERS = 5
_SAMPLE_LINES, _SAMPLE_SIZES = 3, 10
# Cyrillic small letters look like Latin capitals and digits: "договор" is read as "goroBop".
_CYRILLIC_JUNK = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z][036][A-Za-z]")


def suspects(rows: Sequence[Row]) -> list[Row]:
    """Lines long enough to judge and poorly read, the worst first."""
    poor = [
        row
        for row in rows
        if (len(row.strip.line.letters) >= 5 or row.strip.line.detected)
        and row.strip.inked_width > 2.5
        and (share := sureness([row])) < _SUSPECT
        and (share < 0.5 or (1 - share) * row.length >= _UNSURE_LETTERS)
        and sum(map(str.isdigit, row.text)) <= row.length / 2
    ]
    return sorted(poor, key=lambda row: (sureness([row]) - 1) * row.strip.inked_width * row.strip.line.evenness**2)


def script_of_suspects(rows: Sequence[Row], sheet: Sheet, readers: Readers) -> str | None:
    """The script of these poorly read lines, when it is not one that they were read in."""
    tried = {script for reader in readers.first for script in reader.scripts}
    unexplained = []
    glimpsed = ""
    for row in rows[:_SAMPLE_LINES]:
        [seen] = read_rows(PpOcrReader(), [row.strip.start(_SAMPLE_SIZES)])
        letters = count_letters("".join(t.text for t in seen.tokens if t.sure >= 0.7 * len(t.text)))
        others = {script: count for script, count in letters.items() if script not in tried}
        if sum(others.values()) >= max(3, 0.4 * seen.length) and (found := _commonest(others, seen, row)):
            return found
        # PP-OCR falls silent on a script that it lacks, where on poor print it makes mistakes.
        if sum(letters.values()) < 0.5 * seen.strip.inked_width:
            unexplained.append(row)
            glimpsed += seen.text
    if script := _by_other_packs(unexplained, readers):
        return script
    # PP-OCR is never sure of running Greek, but it writes those letters for nothing else.
    if "Greek" not in tried and count_letters("".join(set(glimpsed))).get("Greek", 0) >= 4:
        return "Greek"
    return _without_packs(rows, unexplained, sheet, tried)


def _commonest(letters: dict[str, int], seen: Row, row: Row) -> str | None:
    if kana := letters.keys() & {"Hiragana", "Katakana"}:
        return min(kana)
    script = next(iter(letters))
    # Cyrillic capitals pass for Latin or Greek ones, so those need a reading that is better throughout.
    return script if script == "Han" or sureness([seen]) > max(0.9, sureness([row])) else None


def _by_other_packs(rows: Sequence[Row], readers: Readers) -> str | None:
    best, found = max(0.6, score(rows) + 0.1), None
    for witness in readers.witnesses() if rows else ():
        read = read_rows(witness, [row.strip for row in rows])
        letters = count_letters("".join(row.text for row in read))
        if score(read) > best and sum(letters.values()) >= 8:
            best, found = score(read), next(iter(letters))
    return found


def _without_packs(rows: Sequence[Row], unexplained: Sequence[Row], sheet: Sheet, tried: set[str]) -> str | None:
    if not unexplained or not tried <= PP_OCR_SCRIPTS:
        return None
    if sureness(rows) > 0.5 and _looks_cyrillic(rows):
        return "Cyrillic"
    # Silence proves little unless the detector vouches that there is text, and not a picture.
    text = [row for row in unexplained if row.strip.line.detected]
    if sum(row.strip.inked_width for row in text) < 12 or 2 * len(text) <= min(len(rows), _SAMPLE_LINES):
        return None
    script = program.detect_script(sheet.grey, sheet.unit)
    if script is not None and script not in tried:
        return script
    return UNKNOWN if _is_crisp(text) else None


def _looks_cyrillic(rows: Sequence[Row]) -> bool:
    """Whether this is what a Latin reader makes of Cyrillic."""
    words = [token.text for row in rows for token in row.tokens if len(token.text) >= 4]
    junk = sum(bool(_CYRILLIC_JUNK.search(word)) for word in words)
    return junk >= max(3, 0.4 * len(words))


def is_clear_of_junk(row: Row) -> bool:
    """On a page that is mostly foreign: figures, or a line too long and too wordlike to have been read by chance."""
    words = re.findall(r"[^\W\d]+", row.text)
    lexicon = row.reader.lexicon
    listed = sum(len(word) for word in words if len(word) > 2 and (lexicon is None or word.lower() in lexicon))
    return sureness([row]) > 0.93 and (not words or listed >= max(12, 0.5 * sum(map(len, words))))


def _is_crisp(rows: Sequence[Row]) -> bool:
    """Sharp print that no engine can read is in another script. Blurred print is merely blurred."""
    solid = sum(int((row.strip.ink > 190).sum()) for row in rows)
    return solid > 0.4 * sum(int((row.strip.ink > 60).sum()) for row in rows)
