"""Text as words and the gaps between them.

A text's skeleton is its letters and digits alone, in one case. Equal skeletons find a candidate passage whatever its
typography; the gaps, compared one by one, then decide whether it says the same.
"""

import re
import string
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

import regex

from dd_agents.model.folding import NOT_ASCII
from dd_agents.model.spacing import UNSPACED_LETTERS

# Superscripts and fractions are marks, not digits: `500¹` must never equal `5001`.
LETTER = r"[[\p{L}\p{M}\p{Nd}\p{Nl}]--[ʹʺʻʼـ\u034f\ufe00-\ufe0f]]"
UNSPACED = f"[{UNSPACED_LETTERS}]"
SPACED_LETTER = rf"[{LETTER}--{UNSPACED}]"

_WORD = regex.compile(rf"{SPACED_LETTER}+|{LETTER}\p{{M}}*", regex.V1)
_ASCII_WORD = re.compile(r"[0-9A-Za-z]+")
_LETTER = regex.compile(LETTER, regex.V1)
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        # Case folding turns the Turkish capital İ into an i with a second dot.
        letters = "".join(_LETTER.findall(plain.replace("i\u0307", "i"))) if _LETTER.match(chr(code)) else ""
        self[code] = letters
        return letters


_FOLDING = _Folding()


def skeleton(text: str) -> str:
    kept = text.encode(errors="ignore").translate(_LOWER_CASE, _ASCII_MARKS).decode()
    if kept.isascii():
        return kept
    return NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), kept)


@lru_cache(maxsize=4096)
def _length(word: str) -> int:
    return len(skeleton(word))


class WordSpans:
    """Where each word is, in the text and in its skeleton. In a script without spaces, a character is a word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [word.span() for word in (_ASCII_WORD if text.isascii() else _WORD).finditer(text)]
        if text.isascii():
            lengths = [end - start for start, end in self.spans]
        else:
            lengths = [_length(text[start:end]) for start, end in self.spans]
        self.offsets = list(accumulate(lengths, initial=0))

    def start_of(self, offset: int) -> int | None:
        """The index in the text of the word that starts at this offset of the skeleton, if one does."""
        index = bisect_right(self.offsets, offset) - 1
        return self.spans[index][0] if self.offsets[index] == offset else None

    def end_of(self, offset: int) -> int | None:
        index = bisect_left(self.offsets, offset)
        return self.spans[index - 1][1] if self.offsets[index] == offset else None

    def around(self, offset: int) -> tuple[int, int]:
        """The span of the word that holds this offset of the skeleton."""
        return self.spans[min(bisect_right(self.offsets, offset), len(self.spans)) - 1]

    def gaps(self) -> dict[int, tuple[int, int]]:
        """The span of what stands between each two words, by offset in the skeleton."""
        pairs = zip(self.offsets[1:], self.spans, self.spans[1:], strict=False)
        return {offset: (left[1], right[0]) for offset, left, right in pairs}
