"""The words that the prose reader sees in a line, and which of them are so plain that no other reader need look."""

import re
from functools import lru_cache
from itertools import pairwise
from statistics import median

from dd_agents.extraction.ocr.engines import prose
from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.word_breaks import WordReading, words_in
from dd_agents.extraction.ocr.image.strips import Strip

DOUBT = "?"  # stands for a character that may be another, or may not be there


def skim_line(strip: Strip, lexicon: Lexicon) -> list[WordReading]:
    """The words of a strip, with `DOUBT` in place of all that is in doubt."""
    return _with_doubtful_spaces(words_in(strip, _with_doubts(prose.read(strip), strip), None), lexicon)


_BEYOND_DOUBT = 0.9  # the probability that every character of a plain word needs
_FURTHEST_APART = 1.6  # sizes between two characters of a strip, whose blanks are short; more is ink that gave none


def _with_doubts(characters: list[Character], strip: Strip) -> list[Character]:
    """Put `DOUBT` in place of each doubtful character, and where ink gave none."""
    marked = []
    last, reach = 0.0, _FURTHEST_APART * strip.line.size
    for character in characters:
        if character.x - last > reach:
            marked.append(Character(DOUBT, (last + character.x) / 2, 0))
        is_doubtful = character.probability < _BEYOND_DOUBT
        marked.append(Character(DOUBT, character.x, 0) if is_doubtful else character)
        last = character.x
    if len(strip.columns) - last > reach:
        marked.append(Character(DOUBT, last, 0))
    return marked


_NARROW_SPACE = 0.6  # of the line's usual one


def _with_doubtful_spaces(words: list[WordReading], lexicon: Lexicon) -> list[WordReading]:
    """Join the halves of a listed word, as in `impr oved`. A typewriter's letters can stand as far apart as words."""
    spaces = [after.x0 - before.x1 for before, after in pairwise(words)]
    narrow = _NARROW_SPACE * median(spaces or [0])
    joined = words[:1]
    for word, space in zip(words[1:], spaces, strict=True):
        last = joined[-1]
        are_words = _is_listed(last.text, lexicon) and _is_listed(word.text, lexicon)
        if space < narrow and not are_words and _is_listed(last.text + word.text, lexicon):
            joined[-1] = WordReading(last.text + DOUBT + word.text, last.x0, word.x1, 0, 0)
        else:
            joined.append(word)
    return joined


_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]+)"
_OPENING, _CLOSING = r"[(“\"]{0,2}", r"(?:['’]s|(?<=s)['’])?[.,;:)”\"]{0,3}"
WORDS = re.compile(rf"{_OPENING}({_WORD}(?:[-/]{_WORD})*){_CLOSING}")
# A list has these too, and so does not vouch for them.
_MARKER_OR_LETTER = re.compile(r"\W*(?:[ivxlIVXL]+|(\w)\1?[.)]|[^aA])\W*")
# An "I", an "l" and a "1" can be the same ink, and so can an "O" and a "0". A lone letter may be of a spaced word.
_AMBIGUOUS = re.compile(rf"[{prose.OTHER}{DOUBT}]|^\W*l|[a-z]I|^\W*[IO]*\W*$|^.$")
_SURE_UNLISTED = 0.99  # the confidence that a word needs when no list has it
_CACHED_WORDS = 20_000
_LISTED_SHARE = 0.5  # of a line's characters; with fewer, the rest may be look-alikes in another script


def is_prose(words: list[WordReading], lexicon: Lexicon) -> bool:
    listed = sum(len(word.text) for word in words if _is_listed(word.text, lexicon))
    return listed > _LISTED_SHARE * sum(len(word.text) for word in words)


def is_plain(word: WordReading, lexicon: Lexicon) -> bool:
    """Whether the prose reader's reading of a word stands."""
    return _is_listed(word.text, lexicon) or (word.confidence >= _SURE_UNLISTED and not _AMBIGUOUS.search(word.text))


@lru_cache(maxsize=_CACHED_WORDS)
def _is_listed(text: str, lexicon: Lexicon) -> bool:
    """Whether these are listed words, with no more than ordinary punctuation around them."""
    match = WORDS.fullmatch(text)
    if not match or _MARKER_OR_LETTER.fullmatch(text):
        return False
    return all(word in lexicon for word in re.split("[-/]", match[1]))


_QUOTES_ALIKE = str.maketrans("‘’“”", "''\"\"")


def fits(seen: str, text: str) -> bool:
    """Whether another reader's text has all that the prose reader was sure of in a word, and nothing more."""
    text = text.translate(_QUOTES_ALIKE)
    ends = {0}  # of the starts of the text that fit so far
    for one in seen.translate(_QUOTES_ALIKE):
        longer = {end + 1 for end in ends if one in (DOUBT, prose.OTHER, text[end : end + 1])}
        ends = ends | longer if one == DOUBT else longer
    return len(text) in ends
