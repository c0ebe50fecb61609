"""Read the doubtful words again: with the other languages, framed another way, and at last with PP-OCR."""

import re
from collections.abc import Callable, Sequence

from dd_agents.extraction.ocr.pixels import runs
from dd_agents.extraction.ocr.rows import Reader, Row, confidence, paired, read_rows, spelling, sureness
from dd_agents.extraction.ocr.strips import Strip, Token
from dd_agents.extraction.scripts import script_of

# A word under its threshold is read again. A wrong digit costs more than a wrong letter, and hides better.
OTHER_LANGUAGE = 0.95
LOOK_AGAIN_WORD, LOOK_AGAIN_NUMBER = 0.85, 0.95
SLOW_WORD, SLOW_NUMBER = 0.6, 0.85
SLOW_WORDS_A_PAGE = 8  # numbers have no such cap
_DISPUTED = 0.55  # the confidence of a number on which two sure readings differ
_WIDE = 0.7  # the confidence of a number that takes more room than its digits need
_FAINT_POINT = 25  # of 255

_DIGIT = re.compile(r"\d")
_POINT = re.compile(r"(?<=\d)[.,](?=\d)")
_LOOK_ALIKES = frozenset("ABCEHKMOPTXaceopxyАВСЕНКМОРТХасеорхувнкмтΑΒΕΗΚΜΟΡΤΧο")
_FIGURE = re.compile(r"\d+([.,]\d+)*")
_NOT_PLAIN = re.compile(r"[^\w.,%()]")


def _is_number(token: Token, row: Row) -> bool:
    """A digit or two, alone in a cell, is often misread as a letter."""
    return bool(_DIGIT.search(token.text)) or (len(token.text) <= 3 and len(row.tokens) == 1)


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
        if not foreign.isdisjoint(spelling(new)) and confidence(new) > token.confidence - 0.15:
            lines[row] = None
        elif confidence(new) > token.confidence + 0.1 and not _same_ink(first, other, token.text + spelling(new)):
            row.put([token], new)
    for row, rival in zip(lines, read_rows(other, [row.strip for row in lines]), strict=True):
        leaning = 0.1 if sureness([rival]) > sureness([row]) else -0.1
        for old, new in paired(row.tokens, rival.tokens):
            # The first pack cannot write "ü" at all, so its confidence in "u" says little.
            accented = first.scripts == other.scripts and not foreign.isdisjoint(spelling(new))
            if _same_ink(first, other, spelling(old + new)):
                better = leaning > 0  # "TOM" is the same ink in both scripts, so it follows its line
            else:
                better = confidence(new) + (0.2 if accented else leaning) > confidence(old)
            if new and better:
                row.put(old, new)
        if leaning > 0:
            row.reader = other


def _same_ink(first: Reader, other: Reader, text: str) -> bool:
    letters = set(filter(str.isalpha, text))
    return first.scripts != other.scripts and bool(letters) and letters <= _LOOK_ALIKES


def look_again(rows: Sequence[Row], reader: Reader) -> None:
    def wanted(token: Token, row: Row) -> bool:
        threshold = LOOK_AGAIN_NUMBER if _is_number(token, row) else LOOK_AGAIN_WORD
        return token.confidence < threshold and reader.letters.issuperset(filter(str.isalpha, token.text))

    for row, token, new in _reread([row for row in rows if row.reader is reader], wanted, reader, again=True):
        if spelling(new) == token.text:
            # Agreement settles a word. An amount is worth a third opinion.
            doubt = 1 - max(token.confidence, confidence(new))
            token.confidence = 1 - doubt * (1 if len(_DIGIT.findall(token.text)) >= 3 else 0.6)
            token.sure = max(token.sure, new[0].sure)
        elif _drops_a_point(token.text, spelling(new)):
            token.confidence = min(token.confidence, _WIDE)
        elif confidence(new) > token.confidence:
            # Two readings that differ leave a doubt, however sure one of them is.
            for better in new:
                better.confidence -= token.confidence / (2.5 if _is_number(token, row) else 4)
            row.put([token], new)


def doubt_lost_points(rows: Sequence[Row]) -> None:
    """The networks drop a decimal point with full confidence, so check each number against its ink."""
    numbers: list[tuple[Token, float]] = []
    for row in rows:
        if not _DIGIT.search(row.text):
            continue
        line, points = row.strip.line, _points(row.strip)
        for token, following in zip(row.tokens[-2::-1], row.tokens[:0:-1], strict=True):
            close = following.x0 - token.x1 < 0.7 * line.size
            parted = close and token.text[-1].isdigit() and following.text[0].isdigit()
            if parted and any(token.x1 - 0.3 * line.size < x < following.x0 + 0.3 * line.size for x in points):
                row.put([token, following], [token])
                token.text, token.x1 = f"{token.text}{following.text}", following.x1
        for token in row.tokens:
            if _DIGIT.search(token.text):
                if sum(token.x0 <= x <= token.x1 for x in points) > sum(map(token.text.count, ".,:;!?")):
                    token.confidence = min(token.confidence, _DISPUTED)
                    inner = (token.x0 + 0.4 * line.size < x < token.x1 - 0.4 * line.size for x in points)
                    token.lacks_point = token.text.isdigit() and any(inner)
                numbers.append((token, line.size))
    _doubt_wide_numbers(numbers)


def _points(strip: Strip) -> list[float]:
    """The xs of the dots on the baseline, those too faint to be blobs included."""
    line = strip.line
    points = [
        (x0 + x1) / 2
        for x0, top, x1, bottom in line.attached
        if top > line.baseline(x0) - 0.35 * line.size
        and abs(bottom - line.baseline(x0)) < 0.3 * line.size
        and 0.06 * line.size < x1 - x0 < 0.35 * line.size
    ]
    foot = strip.ink[max(0, round(strip.baseline - 0.2 * line.size)) : round(strip.baseline) + 1].max(axis=0, initial=0)
    blanks = runs(~strip.inked)
    for start, end in blanks[blanks[:, 1] - blanks[:, 0] > 0.3 * line.size].tolist():
        shades = foot[start:end].tolist()
        peak = max(range(len(shades)), key=lambda x: shades[x] - max(min(shades[: x + 1]), min(shades[x:])))
        if shades[peak] - max(min(shades[: peak + 1]), min(shades[peak:])) > _FAINT_POINT:
            x = float(strip.columns[start + peak])
            points += [x] * all(abs(x - other) > 0.3 * line.size for other in points)
    return points


def _doubt_wide_numbers(numbers: list[tuple[Token, float]]) -> None:
    """A point that has run into its digits still takes room, and all digits of a typeface are equally wide."""
    pitches = []
    for token, size in numbers:
        if len(token.text) > 1 and _FIGURE.fullmatch(token.text):
            text = token.text
            room = sum(1 if character.isdigit() else 0.5 for character in text) - 0.1
            room -= 0.15 * (text[0] == "1") + 0.15 * (text[-1] == "1")
            pitches.append(((token.x1 - token.x0) / size / room, room, token))
    if len(pitches) >= 4:
        usual = sorted(pitch for pitch, _, _ in pitches)[len(pitches) // 3]
        for pitch, room, token in pitches:
            if token.text.isdigit() and room < 6 and (pitch / usual - 1) * room > 0.22 + 0.04 * room:
                token.confidence = min(token.confidence, _WIDE)


def ask_slow_reader(rows: Sequence[Row], reader: Reader) -> bool:
    """Returns whether there was anything to ask."""

    def readable(token: Token, row: Row) -> bool:
        scripts = set(map(script_of, token.text)) - {None}
        return scripts <= reader.scripts and (not scripts or row.reader.scripts <= reader.scripts)

    words = [t for row in rows for t in row.tokens if t.confidence < SLOW_WORD and not _is_number(t, row)]
    worst = {id(token) for token in sorted(words, key=lambda token: token.confidence)[:SLOW_WORDS_A_PAGE]}

    def wanted(token: Token, row: Row) -> bool:
        doubted = token.confidence < SLOW_NUMBER if _is_number(token, row) else id(token) in worst
        return doubted and readable(token, row)

    asked = _reread(rows, wanted, reader)
    for row, token, new in asked:
        if _NOT_PLAIN.sub("", spelling(new)) == _NOT_PLAIN.sub("", token.text) != "" and len(new) == 1:
            if len(new[0].text) != len(token.text) and confidence(new) > 0.9 and new[0].text.isascii():
                token.text = new[0].text  # a speck read as a dash, or a minus sign missed
            token.confidence = token.confidence if token.lacks_point else max(token.confidence, confidence(new))
            token.sure = len(token.text)
        elif _drops_a_point(token.text, spelling(new)):
            token.confidence = min(token.confidence, _WIDE)
        elif _drops_a_point(spelling(new), token.text) and confidence(new) > 0.4:
            new[0].confidence = max(new[0].confidence, _WIDE)
            row.put([token], new)
        elif confidence(new) > min(0.7, token.confidence):
            row.put([token], new)
        elif new:
            token.confidence = min(token.confidence, _DISPUTED)
    return bool(asked)
