"""Turn the readings of a page's lines into words and rules for layout, leaving out what is not text."""

import re
from statistics import median

import numpy as np

from dd_agents.extraction.ocr.checks.ink_marks import strikes_through
from dd_agents.extraction.ocr.checks.look_alikes import SIGNED
from dd_agents.extraction.ocr.engines.ppocr import FIRST_EAST_ASIAN
from dd_agents.extraction.ocr.engines.read_lines import LineReading, confidence, sureness
from dd_agents.extraction.ocr.engines.word_breaks import DOUBTFUL
from dd_agents.extraction.ocr.image.page_image import PageImage
from dd_agents.extraction.ocr.image.ruling import Stroke
from dd_agents.extraction.ocr.image.strips import SOLID, Strip
from dd_agents.model.amounts import CURRENCY_SIGNS
from dd_agents.model.placeholders import SIGN_HERE
from dd_agents.model.words import Rule, Word

_FAINT = 50  # the contrast of print that shows through from the back of the sheet
_DETECTED_TEXT = 6  # sizes; the detector also marks logos and stamps, which are shorter


def shows_text(strip: Strip) -> bool:
    """Whether this is plainly a line of text, readable or not."""
    line = strip.line
    return strip.contrast > _FAINT and (line.looks_printed or (line.detected and line.width > _DETECTED_TEXT))


# The size of a stray line worth keeping, in units.
SMALLEST, _LARGEST = 0.75, 4
_LARGEST_ALONE = 2.2  # with no text beside it; larger is a logo
_SMALLEST_DIGIT = 0.5  # of a number in small print
# Its width, in sizes for each character that was read. More means ink that gave none.
_WIDEST, _WIDEST_ALONE = 3, 1.4
# The confidence that it needs, which is the higher the less else speaks for it.
_SURE_BESIDE_TEXT, _SURE_SIGN, _SURE_ALONE, _SURE_ODD_SIZE = 0.4, 0.5, 0.85, 0.97
_PALE = 0.5  # of the faintest line's contrast; the corner of a shadow can look like a digit
_SAME_ROW = 0.5  # sizes between two baselines
_SIGNS = frozenset(CURRENCY_SIGNS + "%§()•=+*&□☐☑☒✓")  # these mean something alone in a cell
_LIST_MARKER = re.compile(r"\(\w{1,4}\)")  # it is kept however doubtful, as its clause is cited by it
_SPARSE_LINES = 3  # a page number may be all there is, but a picture that is full of shapes has a 1 or a 0 somewhere


def text_among(readings: list[LineReading], unit: float) -> list[LineReading]:
    """Leave out what was read from a signature, a logo, a stain or a picture."""
    solid = {reading for reading in readings if _is_solid(reading)}
    feet = np.array([reading.strip.line.foot for reading in solid])
    pale = _PALE * min((reading.strip.contrast for reading in solid), default=0)

    def is_stray_text(reading: LineReading) -> bool:
        line, text, sure = reading.strip.line, reading.text, confidence(reading.words)
        is_ordinary = SMALLEST * unit < line.size < _LARGEST * unit and reading.strip.contrast > _FAINT
        if not is_ordinary and "•" not in text:
            return text.isdigit() and sure > _SURE_ODD_SIZE and line.size > _SMALLEST_DIGIT * unit and bool(solid)
        beside_text = bool((np.abs(feet - line.foot) < _SAME_ROW * max(unit, line.size)).any())
        if not any(map(str.isalnum, text)):
            signs = text.replace(" ", "").strip("-–—")  # a dash for nil may have the sign of its column beside it
            return beside_text and sure > _SURE_SIGN and bool(signs) and _SIGNS.issuperset(signs)
        if line.width > _WIDEST * reading.length:
            return False
        if text == SIGNED or SIGN_HERE.fullmatch(text) or (beside_text and _LIST_MARKER.fullmatch(text)):
            return True
        if beside_text and reading.words[0].settled and len(text) > 1 and any(map(str.isdigit, text)):
            return True  # a spoilt figure, however doubtful
        if beside_text or (solid and any(map(str.isdigit, text)) and reading.strip.contrast > pale):
            return sure > _SURE_BESIDE_TEXT
        suits_page = line.size < _LARGEST_ALONE * unit if solid else len(readings) <= _SPARSE_LINES
        return sure > _SURE_ALONE and line.width < _WIDEST_ALONE * reading.length and suits_page

    return [reading for reading in readings if reading in solid or (reading.words and is_stray_text(reading))]


_LETTERS_A_SIZE = 0.3  # of ink, in a line that looks printed; Latin print has about 1.6
_FEWEST_LETTERS, _SURE_SHARE = 3, 0.5  # for a line that does not, whose reading must then speak for it


def _is_solid(reading: LineReading) -> bool:
    """Whether a line is text whatever stands around it. An East Asian character counts as two letters."""
    letters = sum(2 if character >= FIRST_EAST_ASIAN else 1 for character in reading.text if character.isalnum())
    if shows_text(reading.strip):
        return letters > _LETTERS_A_SIZE * reading.strip.inked_width
    return letters >= _FEWEST_LETTERS and sureness([reading]) >= _SURE_SHARE


_ASCENT, _DESCENT = 1.35, 0.35  # a line's height, in sizes: 1.15 em in all
_LEVEL_RISE = 0.4  # sizes from end to end, under which all the words of a line get one baseline
_BOLD = 1.25  # times the usual width of a stroke
_FEWEST_FOR_BOLD = 5  # lines, to know the usual width
_STRUCK_SHARE = 0.7  # of a word's width; a strike often runs a little into the next word


def words_of(readings: list[LineReading], strokes: list[Stroke]) -> list[Word]:
    """The words of these lines, in the page's pixels. `strokes` are the rules that may strike them out."""
    weights = [_stroke_width(reading.strip) for reading in readings]
    usual = median(weights) if len(readings) >= _FEWEST_FOR_BOLD else float("inf")
    words = []
    for reading, weight in zip(readings, weights, strict=True):
        line = reading.strip.line
        strikes = strikes_through(line, strokes)
        # A line that still slopes must not reach into the next, nor its boxes miss their words.
        is_level = abs(line.slope) * (line.x1 - line.x0) < _LEVEL_RISE * line.size
        foot = line.foot
        for word in reading.words:
            baseline = foot if is_level else line.baseline(word.x0)
            struck = sum(max(0, min(word.x1, stroke.end) - max(word.x0, stroke.start)) for stroke in strikes)
            words.append(
                Word(
                    word.text,
                    word.x0,
                    baseline - _ASCENT * line.size,
                    word.x1,
                    baseline + _DESCENT * line.size,
                    bold=bool(weight > _BOLD * usual),
                    layer="deleted" if word.struck or struck > _STRUCK_SHARE * (word.x1 - word.x0) else "body",
                    superscript=word.raised,
                    confidence=round(word.confidence, 3),
                    doubtful=word.confidence < DOUBTFUL,
                )
            )
    return words


_BAND_TOP, _BAND_BOTTOM = 0.5, 0.2  # sizes above the baseline: the middle of the small letters, clear of serifs


def _stroke_width(strip: Strip) -> float:
    """The mean width of a line's strokes, in sizes."""
    size = strip.line.size
    top, bottom = round(strip.baseline - _BAND_TOP * size), round(strip.baseline - _BAND_BOTTOM * size)
    band = strip.ink[max(0, top) : max(1, bottom)]
    solid = band > SOLID
    strokes = np.count_nonzero(solid[:, 1:] > solid[:, :-1])
    return float(band.sum()) / 255 / max(1, int(strokes)) / size


def rules_of(page: PageImage, readings: list[LineReading]) -> list[Rule]:
    """The page's ruling lines, in its pixels, without those that strike out words."""
    strikes = {id(stroke) for reading in readings for stroke in strikes_through(reading.strip.line, page.across)}
    return [
        *(Rule(s.start, s.middle, s.end, s.middle) for s in page.across if id(s) not in strikes),
        *(Rule(s.middle, s.start, s.middle, s.end) for s in page.down),
        *(Rule(x0, (top + low) / 2, x1, (top + low) / 2) for x0, top, x1, low in page.dashed.tolist()),
    ]
