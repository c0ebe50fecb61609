"""Mend a word in which the readers were sure of a letter's look-alike, as in `Goveming` or `Agrecment`."""

import re
from collections.abc import Iterator, Sequence

from dd_agents.extraction.ocr.engines.read_lines import LineReading

# The same ink on a coarse scan. No typist makes these slips, so a misprint of the document's own is left as it is.
_MEANT = {"m": "rn", "c": "e", "v": "y", "g": "q"}
SIGNED = "/s/"  # a conformed signature
_MISREAD_SIGNED = re.compile(r"^/[5$¢§8]/(?![\d/])")
_LONG_WORD = re.compile(r"[A-Z]?[a-z]{6,}")  # a shorter name is too often one letter from a word


def mend_letters(readings: Sequence[LineReading]) -> None:
    """Change one letter of an unlisted word, if just one such change gives a listed word that is no name."""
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


def _spellings(text: str) -> Iterator[str]:
    return (text[:at] + _MEANT[letter] + text[at + 1 :] for at, letter in enumerate(text) if letter in _MEANT)
