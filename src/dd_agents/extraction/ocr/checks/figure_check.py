"""Hold each figure to the shapes of its ink: confirm it, mend it, or doubt it.

The line readers guess from context, so they read a blot as a digit, or a comma as a point, with full confidence.
"""

import re
from collections.abc import Sequence
from statistics import median

from dd_agents.extraction.ocr.checks.figure_sights import Figure, figures_in, same_figures
from dd_agents.extraction.ocr.checks.pieces import doubt_pieces
from dd_agents.extraction.ocr.checks.reread_words import DIGIT, DISPUTED, UNSETTLED, drops_a_point
from dd_agents.extraction.ocr.engines.figures import FRACTIONS, LETTER, RAISED
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, confidence, read_strips, spelling
from dd_agents.extraction.ocr.engines.word_breaks import SURE, WordReading
from dd_agents.extraction.ocr.image.pixels import Pixels

# The figure reader's probabilities. Damage makes a figure doubtful the sooner, the less else speaks for it.
_HARMED_THOUGH_PLAIN, _HARMED, _HARMED_AND_DISPUTED = 0.6, 0.35, 0.12
_SPOILT = 0.95  # so surely damaged that PP-OCR could only guess
_CONFIRMS = 0.7  # of each character, to bear out a line reader
_CONTRADICTS = 0.85  # to leave a doubt that PP-OCR cannot lift
_OVERRULES = 0.9  # to change what only shape decides
_SUSPECTS = 0.4  # of a fraction or a stroke, which would change the figure altogether
_STRUCK = 0.7

_CONFIRMED = 0.9  # the confidence of a figure on which two readers agree

# The median damage of a page's numbers, which is about 0.01 in office print.
_ROUGH, _BROKEN = 0.07, 0.25  # from these only what is spoilt stands out, and nothing does
_DUSTY = 0.2  # the share of numbers with crumbs beside them, from which those are dust
_FEWEST_NUMBERS = 6  # to take a median of


class FigureCheck:
    """The figure reader's two looks at a page: before PP-OCR reads the unsure words, and after."""

    def __init__(self, ink: Pixels, readings: Sequence[LineReading], stand_in: LineReader | None = None) -> None:
        """`stand_in` is the reader that is given the lines which are too poor for the first."""
        self._ink, self._readings, self._stand_in = ink, readings, stand_in
        self._open: list[Figure] = []
        self._questioned: list[Figure] = []  # read surely, and seen otherwise
        self._knows_print = True  # to it, a till's dots or blackletter look damaged all over

    def settle(self) -> None:
        """Settle the figures that can be, and leave the rest unsure enough for PP-OCR to be asked."""
        figures = figures_in(self._ink, self._readings)
        numbers = [figure for figure in figures if DIGIT.search(figure.text)]
        usual = median(one.damage for one in numbers) if len(numbers) >= _FEWEST_NUMBERS else 0
        is_dusty = sum(one.has_debris for one in numbers) > max(1, _DUSTY * len(numbers))
        is_poor = 2 * sum(one.reading.reader is self._stand_in for one in numbers) > len(numbers) >= _FEWEST_NUMBERS
        self._knows_print = usual < _ROUGH and not is_poor
        for figure in figures:
            if figure.damage > _SPOILT and usual < _BROKEN:
                _doubt(figure.words)
            elif not self._knows_print:
                _confirm(figure)
            elif figure.has_debris and not is_dusty and DIGIT.search(figure.text):
                _settle(figure)
                _doubt(figure.now())
            elif not _settle(figure):
                self._leave_open(figure)

    def _leave_open(self, figure: Figure) -> None:
        self._open.append(figure)
        if (_is_disputed(figure) and not _differs_by_look_alikes(figure)) or _is_harmed(figure):
            if confidence(figure.words) > SURE:
                self._questioned.append(figure)
            for word in figure.words:
                word.confidence = min(word.confidence, UNSETTLED)

    def judge_rest(self) -> None:
        """Doubt the figures that the ink does not bear out, and those that three readers read in three ways."""
        unchanged = [figure for figure in self._open if figure.is_current]
        for figure in unchanged + figures_in(self._ink, self._readings, unchanged) if self._knows_print else ():
            if not _settle(figure) and (_is_harmed(figure) or _is_contradicted(figure)):
                _doubt(figure.words)
        for figure in self._questioned:
            now = figure.now()
            if not (figure.is_current or any(same_figures(spelling(now), one) for one in (figure.text, figure.seen))):
                _doubt(now)
        doubt_pieces(self._readings)


def _settle(figure: Figure) -> bool:
    """Decide a figure, if no further reader could change the decision."""
    if figure.damage > _HARMED_THOUGH_PLAIN:
        return False
    return _lift_strike(figure) or _mend_signs(figure) or _confirm(figure) or _mend(figure)


def _is_disputed(figure: Figure) -> bool:
    is_figure = DIGIT.search(figure.text) or (LETTER not in figure.seen and DIGIT.search(figure.seen))
    return bool(is_figure) and not figure.agrees


def _differs_by_look_alikes(figure: Figure) -> bool:
    """Whether it only saw letters for a 0 or a 1, which the line readers tell better by their context."""
    return LETTER in figure.seen and same_figures(
        *(re.sub(f"[01{LETTER}]", "1", one) for one in (figure.text, figure.seen))
    )


def _is_contradicted(figure: Figure) -> bool:
    """Shape alone does not tell an l from a 1, nor show a point that has run into its digits."""
    is_telling = LETTER not in figure.seen and not drops_a_point(figure.text, figure.seen.replace(" ", ""))
    return _is_disputed(figure) and is_telling and figure.certainty > _CONTRADICTS


def _is_harmed(figure: Figure) -> bool:
    if not DIGIT.search(figure.text + figure.seen) and len(figure.reading.words) > len(figure.words):
        return False
    if DIGIT.search(figure.text) and figure.sight.strikes(_SUSPECTS):
        return True
    if _is_disputed(figure):
        return figure.damage > _HARMED_AND_DISPUTED
    return figure.damage > (_HARMED_THOUGH_PLAIN if figure.agrees and figure.certainty > _OVERRULES else _HARMED)


def _doubt(words: list[WordReading]) -> None:
    for word in words:
        word.confidence, word.settled = min(word.confidence, DISPUTED), True


_WELL_FORMED = re.compile(
    rf"[≤≥±<>]?[-+(]?[$€£¥]?[-(]?(\d{{1,3}}(,\d{{3}})+(\.\d+)?|\d{{1,3}}(\.\d{{3}})+(,\d+)?|\d+([.,]\d+)?|(?=[{FRACTIONS}]))"
    rf"[{FRACTIONS}]?%?\)?%?[,.;:]?|[≤≥±]"
)


def _confirm(figure: Figure) -> bool:
    """Take a figure on which both readers agree, with its spaces where they were seen."""
    if not (figure.agrees and DIGIT.search(figure.text) and figure.certainty > _CONFIRMS) or _is_harmed(figure):
        return False
    if any(word.lacks_point for word in figure.words):  # both can miss a point that has run into its digits
        return False
    if RAISED in figure.sight.text and not any(word.raised for word in figure.words):  # as in `21"` for 21st
        return False
    whole = figure.text.replace(" ", "")
    if " " in figure.seen:
        _part_at_spaces(figure)
    elif len(figure.words) > 1 and _WELL_FORMED.fullmatch(whole):
        _replace(figure, whole, _CONFIRMED)
    for word in figure.words:
        if not any(map(str.isalpha, word.text)):
            word.confidence, word.sure, word.settled = max(word.confidence, _CONFIRMED), len(word.text), True
    return True


_NUMBER_AND_WORD = re.compile(r"(\d[\d.,]*)([^\W\d_]{2,}\W?)")
_HALF_SPACE = 0.18  # sizes


def _part_at_spaces(figure: Figure) -> None:
    """Part `10and`, and give each of several words its own ink."""
    glued = _NUMBER_AND_WORD.fullmatch(figure.text)
    texts = list(glued.groups()) if glued else figure.text.split()
    spaces = [glyph.x for glyph in figure.sight.glyphs[1:-1] if glyph.text == " "]
    if len(spaces) != len(texts) - 1 or any(word.raised for word in figure.words):
        return
    half, sure = _HALF_SPACE * figure.reading.strip.line.size, confidence(figure.words)
    starts, ends = [figure.words[0].x0, *(x + half for x in spaces)], [*(x - half for x in spaces), figure.words[-1].x1]
    parts = [WordReading(text, x0, x1, sure, len(text)) for text, x0, x1 in zip(texts, starts, ends, strict=True)]
    figure.reading.put(figure.words, parts)
    figure.words = parts


_UNKNOWN_TO_LINE_READERS = re.compile(f"[{FRACTIONS}≤≥±]")
_SEPARATORS = re.compile("[,._ ]")
_SPACE_AFTER_SIGN = re.compile("(?<=[$€£¥≤≥±]) ")
_OPENING_QUOTE, _ENDING = re.compile("^[“‘\"']*"), re.compile(r"[^\d%/ ]*$")
_LIKE_FIVE = str.maketrans("$§", "55")
_LONE_SIGN = re.compile("^[$§] ")


def _mend_signs(figure: Figure) -> bool:
    """Write the fractions and signs that the other readers have no characters for, and read as digits or `<`."""
    seen = _SPACE_AFTER_SIGN.sub("", figure.seen)
    if not _UNKNOWN_TO_LINE_READERS.search(seen) or figure.certainty < _SUSPECTS or figure.damage > _HARMED:
        return False
    core = seen.lstrip("'").partition(LETTER)[0].partition("'")[0]
    if _WELL_FORMED.fullmatch(core) and not DIGIT.search(seen.partition(core)[2]):
        before = _OPENING_QUOTE.findall(figure.text)[0] if seen[0] == "'" else ""
        after = "" if seen.endswith(core) else _ENDING.findall(figure.text)[0]
        figure.reading.put([word for word in figure.words if word.raised], [])  # a numerator passes for a mark
        _replace(figure, before + core + after, figure.certainty if figure.certainty > _CONFIRMS else DISPUTED)
    elif DIGIT.search(figure.text):
        _doubt(figure.words)
    else:
        return False
    return True


def _mend(figure: Figure) -> bool:
    """Take the figure reader's word on separators, on `$` or `5`, and on a sign that was read twice."""
    seen = _SPACE_AFTER_SIGN.sub("", figure.seen)
    if figure.agrees or figure.certainty < _OVERRULES or figure.damage > _HARMED or not _WELL_FORMED.fullmatch(seen):
        return False
    text = _LONE_SIGN.sub("", figure.text) if len(figure.words) > 1 and seen[0].isdigit() else figure.text
    read, other = (_SEPARATORS.sub("", one).translate(_LIKE_FIVE) for one in (text, seen))
    loses_point = len(_SEPARATORS.findall(seen)) < len(re.findall(r"[,.]\d", text))
    if loses_point or not same_figures(read, other):
        return False
    _replace(figure, seen, figure.certainty)
    return True


def _replace(figure: Figure, text: str, certainty: float) -> None:
    old = [word for word in figure.words if not word.raised] or figure.words
    sure = min(certainty, _CONFIRMED)
    figure.reading.put(old, [WordReading(text, old[0].x0, old[-1].x1, sure, len(text), settled=True)])


_STRIKE_OVERHANG = 0.3  # sizes by which a stroke runs on past where it is plain


def _lift_strike(figure: Figure) -> bool:
    """Part a struck digit from the figure beside it. Its stroke is too short to have been lifted as a rule."""
    strikes = figure.sight.strikes(_STRUCK)
    if not strikes:
        return False
    strip, overhang = figure.reading.strip, _STRIKE_OVERHANG * figure.reading.strip.line.size
    start, end = strikes[0][0] - overhang, strikes[-1][1] + overhang
    struck = figure.sight.between(start, end).text.strip(" -")
    if not DIGIT.search(struck) or LETTER in struck:
        return False
    x0, x1 = figure.words[0].x0, figure.words[-1].x1
    parts = [strip.part(a, b) for a, b in ((x0, start), (end, x1)) if b - a > overhang]
    kept = [word for part in read_strips(figure.reading.reader, parts) for word in part.words]
    for word in kept:
        word.text, word.confidence, word.settled = word.text.strip("-–—~"), min(word.confidence, DISPUTED), True
    gone = WordReading(struck, max(x0, start), min(x1, end), DISPUTED, 0, settled=True, struck=True)
    figure.reading.put(figure.words, [gone, *(word for word in kept if word.text)])
    return True
