"""Find accents that the ink shows and the reading lacks. A pack that cannot write "ü" is sure of "u" or "ii"."""

import re
import unicodedata
from collections.abc import Sequence

from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, confidence, read_strips
from dd_agents.extraction.ocr.engines.word_breaks import WordReading
from dd_agents.extraction.ocr.image.text_lines import InkLine
from dd_agents.extraction.writing_systems import script_of

_WORD = re.compile(r"\W*[^\W_]*[^\W\d_]{2}[^\W_]*(?:[-'’¢][^\W_]+)*\W*")
# What the English pack makes of letters that it lacks.
_PLAIN_STAND_IN = re.compile(r"[^\Wivx]ii[a-z]|[a-z][aeiou]B(?:e|\b)|[a-z]¢[a-z]")  # ü, ß, ç
_LIKELY_STAND_IN = re.compile(r"^ii[^\Wivx]|é|fi[aeo]")  # ü, ö, ñ; in a word that its list does not have
_DOTS = {"i": 1, "j": 1, "\u0308": 2}
# In sizes.
_SMALLEST_ACCENT = 0.1  # each way; less is a speck
_LOWEST_ACCENT = 0.6  # its foot above the baseline
_FURTHEST_ACCENT = 0.35  # its foot above its letter


def suspects(readings: Sequence[LineReading]) -> list[tuple[LineReading, WordReading]]:
    """The words that seem to have lost an accent."""
    found = []
    for reading in readings:
        if "Latin" in reading.reader.scripts and (lexicon := reading.reader.lexicon):
            marks = _marks_over_letters(reading.strip.line)
            for word in reading.words:
                seen = sum(word.x0 <= x <= word.x1 for x in marks)
                if _lacks_accent(word.text, seen, lexicon) and _WORD.fullmatch(word.text):
                    found.append((reading, word))
    return found


def _lacks_accent(text: str, marks: int, lexicon: Lexicon) -> bool:
    if _PLAIN_STAND_IN.search(text):
        return True
    unexplained = marks and marks - _marks_in(text)
    if unexplained <= 0 and not _LIKELY_STAND_IN.search(text):
        return False
    # On faint print the hook of an f comes off.
    return unexplained > text.count("f") or text.strip(".,;:()") not in lexicon


def _marks_over_letters(line: InkLine) -> list[float]:
    """The x of each dot or accent that stands over a letter."""
    size, marks = line.size, []
    for x0, top, x1, bottom in line.attached:
        x = (x0 + x1) / 2
        if min(x1 - x0, bottom - top) >= _SMALLEST_ACCENT * size and line.baseline(x) - bottom > _LOWEST_ACCENT * size:
            reach = bottom + _FURTHEST_ACCENT * size
            if any(left <= x <= right and bottom <= head <= reach for left, head, right, _ in line.letters):
                marks.append(x)
    return marks


def _marks_in(text: str) -> int:
    return sum(_DOTS.get(one, bool(unicodedata.combining(one))) for one in unicodedata.normalize("NFD", text))


_SURE_OF_ACCENT = 0.7  # PP-OCR's confidence, from which it overrules even a surer reading
_MOST_WORDS = 40  # on a page, as PP-OCR is slow
_MOST_MISSES = 3  # more than it confirmed; the marks on such a page are dirt


def restore(readings: Sequence[LineReading], careful: LineReader) -> list[str]:
    """Have PP-OCR, which knows the accents of every Latin language, mend the suspects. Returns the words it mended."""
    mended: list[str] = []
    for tried, (reading, word) in enumerate(suspects(readings)[:_MOST_WORDS]):
        if tried - 2 * len(mended) >= _MOST_MISSES:
            break
        [seen] = read_strips(careful, [reading.strip.part(word.x0, word.x1)])
        new = [one for one in seen.words if _WORD.fullmatch(one.text)]  # not a neighbour's edge
        is_better = confidence(new) >= min(_SURE_OF_ACCENT, word.confidence)
        if len(new) == 1 and is_better and _adds_accent(word.text, new[0].text):
            word.text, word.confidence, word.sure = new[0].text, new[0].confidence, new[0].sure
            mended.append(word.text)
    return mended


def _adds_accent(old: str, new: str) -> bool:
    added = set(new) - set(old)
    return not any(map(str.isdigit, new)) and any(not one.isascii() and script_of(one) == "Latin" for one in added)
