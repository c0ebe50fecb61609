"""Mend what the readers took for its look-alike, as in `Goveming`, `/5/` or `S 16,440`."""

import re
from collections.abc import Iterator, Sequence

from dd_agents.extraction.ocr.checks.reread_words import NOT_A_CELL
from dd_agents.extraction.ocr.engines.read_lines import LineReading, rows_of

# The same ink on a coarse scan. Typists hardly ever make these slips, so other misprints are left as they are.
_MEANT = {"m": "rn", "c": "e", "v": "y", "g": "q"}
SIGNED = "/s/"  # a conformed signature
_MISREAD_SIGNED = re.compile(r"^/[5$¢§8]/(?![\d/])")
_LONG_WORD = re.compile(r"[A-Z]?[a-z]{6,}")  # a shorter name is too often one letter from a word


def mend_letters(readings: Sequence[LineReading]) -> None:
    """Mend `/s/`, and one letter of an unlisted word if just one such change gives a listed word that is no name."""
    for reading in readings:
        for word in reading.words:
            word.text = _MISREAD_SIGNED.sub(SIGNED, word.text)
        if not (lexicon := reading.reader.lexicon):
            continue
        for word in reading.words:
            match = _LONG_WORD.search(word.text)
            if match and match[0] not in lexicon:
                listed = [one for one in _spellings(match[0]) if one.lower() in lexicon]
                if len(listed) == 1:
                    word.text = word.text.replace(match[0], listed[0], 1)


_LIKE_DOLLAR = re.compile(r"^[S§](?=$|\(?\d{1,3}(?:,\d{3})+\b)")
_GROUPED_AMOUNT = re.compile(r"[S§]?\(?\d{1,3}(?:,\d{3})+(?:\.\d+)?\)?")


def mend_dollars(readings: Sequence[LineReading]) -> None:
    """Read an S or a § that opens an amount's cell as the dollar sign that the page has elsewhere."""
    if not any("$" in reading.text for reading in readings):
        return
    for row in rows_of(readings):
        cells = [word for reading in row for word in reading.words if not NOT_A_CELL.search(reading.text)]
        for word, following in zip(cells, [*cells[1:], None], strict=False):
            amount = word if len(word.text) > 1 else following
            if amount and _GROUPED_AMOUNT.fullmatch(amount.text):
                word.text = _LIKE_DOLLAR.sub("$", word.text)


def _spellings(text: str) -> Iterator[str]:
    return (text[:at] + _MEANT[letter] + text[at + 1 :] for at, letter in enumerate(text) if letter in _MEANT)
