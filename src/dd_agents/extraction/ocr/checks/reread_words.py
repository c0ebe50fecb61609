"""Read the doubtful words again: with the other languages, framed another way, and at last with PP-OCR."""

import re
from collections.abc import Callable, Sequence

from dd_agents.extraction.ocr.engines.read_lines import Reader, Row, confidence, paired, read_rows, spelling
from dd_agents.extraction.ocr.image.strips import SURE, Token
from dd_agents.extraction.writing_systems import script_of

# A word under its threshold is read again. A wrong digit costs more than a wrong letter, and hides better.
OTHER_LANGUAGE = 0.95
LOOK_AGAIN_WORD, LOOK_AGAIN_NUMBER = 0.85, 0.95
SLOW_WORD, SLOW_NUMBER = 0.6, 0.82
SLOW_WORDS_A_PAGE, SLOW_NUMBERS_A_PAGE = 6, 80
_HOPELESS_WORDS = 20
DISPUTED = 0.55  # the confidence of a number on which two sure readings differ
UNSETTLED = 0.7  # the confidence of a number that may have a point more than it was read with

DIGIT = re.compile(r"\d")
_POINT = re.compile(r"(?<=\d)[.,](?=\d)")
_LOOK_ALIKES = frozenset("ABCEHKMOPTXaceopxyАВСЕНКМОРТХасеорхувнкмтΑΒΕΗΚΜΟΡΤΧο")
_NOT_PLAIN = re.compile(r"[^\w.,%()]")


def _is_number(token: Token, row: Row) -> bool:
    """A digit or two, alone in a cell, is often misread as a letter."""
    return bool(DIGIT.search(token.text)) or (len(token.text) <= 3 and len(row.tokens) == 1)


def _drops_a_point(text: str, other: str) -> bool:
    """Readers often miss a decimal point and hardly ever invent one."""
    return len(other) < len(text) and _POINT.sub("", text) == _POINT.sub("", other)


def _reread(
    rows: Sequence[Row], wanted: Callable[[Token, Row], bool], reader: Reader, again: bool = False
) -> list[tuple[Row, Token, list[Token]]]:
    chosen = [(row, token) for row in rows for token in row.tokens if wanted(token, row)]
    parts = read_rows(reader, [row.strip.part(token.x0, token.x1) for row, token in chosen], again)
    return [(row, token, part.tokens) for (row, token), part in zip(chosen, parts, strict=True)]


def try_other_language(rows: Sequence[Row], first: Reader, other: Reader) -> None:
    """Try the doubtful words. Where one turns out to hold a letter that `first` lacks, try its whole line."""
    foreign = other.letters - first.letters
    lines: dict[Row, None] = {}
    for row, token, new in _reread(rows, lambda token, _: token.confidence < OTHER_LANGUAGE, other):
        if foreign.isdisjoint(spelling(new)):
            if confidence(new) > token.confidence + 0.1 and first.scripts == other.scripts:
                row.put([token], new)
        elif confidence(new) > token.confidence - 0.15:
            lines[row] = None
    for row, rival in zip(lines, read_rows(other, [row.strip for row in lines]), strict=True):
        if first.scripts == other.scripts:
            _take_accents(row, rival, foreign)
        else:
            _take_other_script(row, rival)


def _take_accents(row: Row, rival: Row, foreign: frozenset[str]) -> None:
    for old, new in paired(row.tokens, rival.tokens):
        # The first pack cannot write "ü" at all, so its confidence in "u" says little.
        allowance = -0.1 if foreign.isdisjoint(spelling(new)) else 0.2
        if new and confidence(new) + allowance > confidence(old):
            row.put(old, new)


def _take_other_script(row: Row, rival: Row) -> None:
    """The line is in the script that reads it better. A word of the other script must be sure and not a look-alike."""
    if _mean(rival) > _mean(row):
        row.tokens, row.reader, rival = rival.tokens, rival.reader, Row(row.strip, row.tokens, row.reader)
    for old, new in paired(row.tokens, rival.tokens):
        if confidence(new) > max(SURE, confidence(old) + 0.15) and not _look_alike(spelling(old + new)):
            row.put(old, new)


def _mean(row: Row) -> float:
    return sum(token.confidence * len(token.text) + token.sure for token in row.tokens) / (row.length + 1)


def _look_alike(text: str) -> bool:
    """Whether the letters are the same ink in two scripts, as those of "TOM" are."""
    letters = set(filter(str.isalpha, text))
    return bool(letters) and letters <= _LOOK_ALIKES


def look_again(rows: Sequence[Row], reader: Reader) -> None:
    def wanted(token: Token, row: Row) -> bool:
        threshold = LOOK_AGAIN_NUMBER if _is_number(token, row) else LOOK_AGAIN_WORD
        return token.confidence < threshold and {c for c in token.text if c.isalpha()} <= reader.letters

    for row, token, new in _reread([row for row in rows if row.reader is reader], wanted, reader, again=True):
        if spelling(new) == token.text:
            # Agreement settles a word. An amount is worth a third opinion.
            doubt = 1 - max(token.confidence, confidence(new))
            token.confidence = 1 - doubt * (1 if len(DIGIT.findall(token.text)) >= 3 else 0.6)
            token.sure = max(token.sure, new[0].sure)
        elif _drops_a_point(token.text, spelling(new)):
            token.confidence = min(token.confidence, UNSETTLED)
        elif confidence(new) > token.confidence:
            # Two readings that differ leave a doubt, however sure one of them is.
            for better in new:
                better.confidence -= token.confidence / (2.5 if _is_number(token, row) else 4)
            row.put([token], new)


def ask_slow_reader(rows: Sequence[Row], reader: Reader) -> bool:
    """Returns whether there was anything to ask."""

    def readable(token: Token, row: Row) -> bool:
        scripts = set(map(script_of, token.text)) - {None}
        return scripts <= reader.scripts and (not scripts or row.reader.scripts <= reader.scripts)

    words: list[Token] = []
    numbers: list[Token] = []
    for row in rows:
        for token in row.tokens:
            is_number = _is_number(token, row)
            if token.confidence < (SLOW_NUMBER if is_number else SLOW_WORD) and readable(token, row):
                (numbers if is_number else words).append(token)
    words.sort(key=lambda token: token.confidence)
    numbers.sort(key=lambda token: -len(DIGIT.findall(token.text)))  # amounts and dates first
    # A page with this many doubtful words keeps its gap whatever is done for a few of them.
    hopeless = len(words) > max(_HOPELESS_WORDS, sum(len(row.tokens) for row in rows) // 10)
    chosen = numbers[:SLOW_WORDS_A_PAGE] if hopeless else numbers[:SLOW_NUMBERS_A_PAGE] + words[:SLOW_WORDS_A_PAGE]
    wanted = {id(token) for token in chosen}

    asked = _reread(rows, lambda token, _: id(token) in wanted, reader)
    for row, token, new in asked:
        if _NOT_PLAIN.sub("", spelling(new)) == _NOT_PLAIN.sub("", token.text) != "" and len(new) == 1:
            if len(new[0].text) != len(token.text) and confidence(new) > 0.9 and new[0].text.isascii():
                token.text = new[0].text  # a speck read as a dash, or a minus sign missed
            token.confidence = token.confidence if token.lacks_point else max(token.confidence, confidence(new))
            token.sure = len(token.text)
        elif _drops_a_point(token.text, spelling(new)):
            token.confidence = min(token.confidence, UNSETTLED)
        elif _drops_a_point(spelling(new), token.text) and confidence(new) > 0.4:
            new[0].confidence = max(new[0].confidence, UNSETTLED)
            row.put([token], new)
        elif confidence(new) > min(0.7, token.confidence):
            row.put([token], new)
        elif new:
            token.confidence = min(token.confidence, DISPUTED)
    return bool(asked)
