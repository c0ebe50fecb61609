"""The first reading of a page: plain words by the prose reader, and all else by the fast reader.

Most of a contract is ordinary words, which the pack's word list can vouch for. Figures, signs and whatever
is in the least doubt are left to the pack's own network, and so is the whole of a line that has much of those.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from statistics import median

from dd_agents.extraction.ocr.checks.reread_words import DISPUTED
from dd_agents.extraction.ocr.engines import prose
from dd_agents.extraction.ocr.engines.ctc import Character
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.read_lines import LineReader, LineReading, paired, read_strips, spelling
from dd_agents.extraction.ocr.engines.word_breaks import WordReading, words_in
from dd_agents.extraction.ocr.image.strips import Strip

_FEWEST_LETTERS = 10  # blobs; a shorter line is a cell or a label, and as quickly read once
_SAMPLE_LINES = 8  # after which a page on which none was prose is left to the fast reader


def read_lines(reader: LineReader, strips: Sequence[Strip]) -> list[LineReading]:
    """Read each strip, as `read_strips` does."""
    lexicon = reader.lexicon
    if lexicon is None or "Latin" not in reader.scripts:
        return read_strips(reader, strips)
    skimmed = list(_skimmed(strips, lexicon))
    readings = [LineReading(strip, [], reader) for strip in strips]
    rest: list[tuple[LineReading, list[WordReading], Strip]] = []  # what is read again, with the words it gave so far
    for reading, (words, is_prose) in zip(readings, skimmed, strict=True):
        if is_prose:
            reading.words = words
            rest += [(reading, run, reading.strip.part(run[0].x0, run[-1].x1)) for run in _unplain_runs(words, lexicon)]
        else:
            rest.append((reading, [], reading.strip))
    for (reading, run, _), part in zip(rest, read_strips(reader, [part for _, _, part in rest]), strict=True):
        for old, new in paired(run, part.words) if run else [([], part.words)]:
            if not old or not all(_is_plain(word, lexicon) for word in old):
                reading.put(old, _mended(old, new))
    for reading, (words, _) in zip(readings, skimmed, strict=True):
        _doubt_differences(words, reading.words)
    return readings


_LISTED_SHARE = 0.5  # of a line's characters; with fewer, the rest may be look-alikes in another script


def _skimmed(strips: Sequence[Strip], lexicon: Lexicon) -> Iterator[tuple[list[WordReading], bool]]:
    """For each strip: the words that the prose reader saw, if it looked, and whether they are prose."""
    tried, has_prose = 0, False
    for strip in strips:
        if len(strip.line.letters) < _FEWEST_LETTERS or (tried >= _SAMPLE_LINES and not has_prose):
            yield [], False
            continue
        words = _with_doubtful_spaces(words_in(strip, _with_doubts(prose.read(strip), strip), None), lexicon)
        listed = sum(len(word.text) for word in words if _is_listed(word.text, lexicon))
        is_prose = listed > _LISTED_SHARE * sum(len(word.text) for word in words)
        tried, has_prose = tried + 1, has_prose or is_prose
        yield words, is_prose


_MAY_BE_ACCENTED = 0.9  # a confidence at which a word is tried in the page's other languages
_SEPARATOR = re.compile(f"(?<={prose.OTHER})[.,](?={prose.OTHER})")


def _doubt_differences(skimmed: list[WordReading], read: list[WordReading]) -> None:
    """Doubt what the prose reader saw otherwise. A pack that cannot write "ä" is sure of "a", and may be of "2,16"."""
    for seen in skimmed:
        if prose.OTHER not in seen.text:
            continue
        words = [word for word in read if seen.x0 < (word.x0 + word.x1) / 2 < seen.x1]
        lacks_separator = Counter(_SEPARATOR.findall(seen.text)) - Counter(spelling(words)[1:-1])
        for word in words:
            if lacks_separator:
                word.confidence = min(word.confidence, DISPUTED)
            elif _WORDS.fullmatch(word.text):
                word.confidence = min(word.confidence, _MAY_BE_ACCENTED)


_BEYOND_DOUBT = 0.9  # the probability that every character of a plain word needs
_FURTHEST_APART = 1.6  # sizes between two characters of a strip, whose blanks are short; more is ink that gave none


def _with_doubts(characters: list[Character], strip: Strip) -> list[Character]:
    """Put the sign for anything else in place of each doubtful character, and where ink gave none."""
    marked = []
    last, reach = 0.0, _FURTHEST_APART * strip.line.size
    for character in characters:
        if character.x - last > reach:
            marked.append(Character(prose.OTHER, (last + character.x) / 2, 0))
        is_doubtful = character.probability < _BEYOND_DOUBT
        marked.append(Character(prose.OTHER, character.x, 0) if is_doubtful else character)
        last = character.x
    if len(strip.columns) - last > reach:
        marked.append(Character(prose.OTHER, last, 0))
    return marked


_NARROW_SPACE = 0.6  # of the line's usual one


def _with_doubtful_spaces(words: list[WordReading], lexicon: Lexicon) -> list[WordReading]:
    """Join the halves of a listed word, as in `impr oved`. A typewriter's letters can stand as far apart as words."""
    spaces = [after.x0 - before.x1 for before, after in pairwise(words)]
    narrow = _NARROW_SPACE * median(spaces or [0])
    joined = words[:1]
    for word, space in zip(words[1:], spaces, strict=True):
        last = joined[-1]
        if space < narrow and _is_listed(last.text + word.text, lexicon):
            joined[-1] = WordReading(last.text + prose.OTHER + word.text, last.x0, word.x1, 0, 0)
        else:
            joined.append(word)
    return joined


def _unplain_runs(words: list[WordReading], lexicon: Lexicon) -> list[list[WordReading]]:
    """The words that are not plain, with a neighbour on each side: the fast reader goes wrong without one."""
    near = {index + step for index, word in enumerate(words) if not _is_plain(word, lexicon) for step in (-1, 0, 1)}
    runs = groupby(range(len(words)), near.__contains__)
    return [[words[index] for index in run] for is_near, run in runs if is_near]


_STOPS = ".,;:"


def _mended(old: list[WordReading], new: list[WordReading]) -> list[WordReading]:
    """The fast reader's words for some ink, with the spaces and the last stop that the prose reader was sure of."""
    if not old or len(new) != 1:
        return new
    [word] = new
    text = word.text
    if text[-1] in _STOPS and old[-1].text[-1] in _STOPS:
        text = text[:-1] + old[-1].text[-1]
    ends = list(accumulate(len(one.text) for one in old))
    if len(old) == 1 or ends[-1] != len(text) or any(text[end - 1 : end + 1].isdigit() for end in ends[:-1]):
        return [replace(word, text=text)]
    texts = [text[start:end] for start, end in pairwise([0, *ends])]
    return [
        WordReading(own, one.x0, one.x1, word.confidence, len(own) * word.sure // len(text))
        for own, one in zip(texts, old, strict=True)
    ]


_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]+)"
_OPENING, _CLOSING = r"[(“\"]{0,2}", r"(?:['’]s|(?<=s)['’])?[.,;:)”\"]{0,3}"
_WORDS = re.compile(rf"{_OPENING}({_WORD}(?:[-/]{_WORD})*){_CLOSING}")
# A list has these too, and so does not vouch for them.
_MARKER_OR_LETTER = re.compile(r"\W*(?:[ivxlIVXL]+|(\w)\1?[.)]|[^aA])\W*")
# An "I", an "l" and a "1" can be the same ink, and so can an "O" and a "0". A lone letter may be of a spaced word.
_AMBIGUOUS = re.compile(rf"{prose.OTHER}|^\W*l|[a-z]I|^\W*[IO]*\W*$|^.$")
_SURE_UNLISTED = 0.99  # the confidence that a word needs when no list has it
_CACHED_WORDS = 20_000


def _is_plain(word: WordReading, lexicon: Lexicon) -> bool:
    """Whether the prose reader's reading of a word stands."""
    return _is_listed(word.text, lexicon) or (word.confidence >= _SURE_UNLISTED and not _AMBIGUOUS.search(word.text))


@lru_cache(maxsize=_CACHED_WORDS)
def _is_listed(text: str, lexicon: Lexicon) -> bool:
    """Whether these are listed words, with no more than ordinary punctuation around them."""
    match = _WORDS.fullmatch(text)
    if not match or _MARKER_OR_LETTER.fullmatch(text):
        return False
    return all(word in lexicon for word in re.split("[-/]", match[1]))
