"""Telling a model that repeats itself from a page that does. The fast reader's words decide."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from dd_agents.extraction.ocr.glm.answer import MatchToken, split

_REPEATS = 4  # copies that make a loop
_LONG_LINE = 20  # characters; a shorter line, such as "Total", may well repeat
_MANY_SHORT_LINES = 8  # surplus copies that make a loop of a short line too
_SEEN_SHARE = 0.7  # of a copy's words are paired when the page shows it
_LONGEST_PHRASE = 80  # tokens; this bounds the search
_FIRST_CODE = 0x100  # each key of a line is spelt as one character from here on, so that a pattern can find repeats
_PERIODIC = re.compile(rf"(.{{1,{_LONGEST_PHRASE}}}?)\1{{{_REPEATS - 1},}}", re.DOTALL)
# A stream is looping when this share of its last words has been said more often than the page shows them.
_WINDOW_WORDS, _SURPLUS_SHARE = 40, 0.9
_MAX_FENCES = 12  # with no word between them; some servers send nothing else once the answer is done
_MAX_WORDLESS = 2000  # characters; a form's empty cells can take half of that
_OPEN_TAG = re.compile(r"</?[a-zA-Z][^<>\n]{0,80}\Z")  # a longer one is text that happens to hold a "<"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|```\w*")


class LoopWatch:
    """Follows an answer as it streams, so that a loop is stopped long before the token cap."""

    def __init__(self, page: Iterable[MatchToken]) -> None:
        self._on_page = Counter(token.key for token in page)
        self._said: Counter[str] = Counter()
        self._surplus: deque[bool] = deque(maxlen=_WINDOW_WORDS)
        self._pending = ""
        self._wordless = ""

    def is_looping(self, piece: str) -> bool:
        """Take in the next piece of the answer, and say whether to stop."""
        self._pending += piece
        self._wordless += piece
        end = _settled_length(self._pending)
        settled, self._pending = self._pending[:end], self._pending[end:]
        for token in split(_TAG.sub(" ", settled)):
            if any(map(str.isalnum, token.key)):
                self._said[token.key] += 1
                said = self._said[token.key]
                self._surplus.append(said >= _REPEATS and said > self._on_page[token.key])
                self._wordless = ""
        return (
            sum(self._surplus) >= _SURPLUS_SHARE * _WINDOW_WORDS
            or self._wordless.count("```") > _MAX_FENCES
            or len(self._wordless) > _MAX_WORDLESS
        )


def _settled_length(text: str) -> int:
    """How much of it holds only finished words and tags."""
    open_tag = _OPEN_TAG.search(text)
    finished = re.match(r"(?s).*[\s>。，]", text[: open_tag.start() if open_tag else None])
    return finished.end() if finished else 0


def drop_repeats(tokens: list[MatchToken], finished: bool) -> list[MatchToken]:
    """Matched tokens, without the copies of a repeated line that the page does not show."""
    copies: dict[tuple[str, ...], list[list[MatchToken]]] = defaultdict(list)
    for _, line in groupby(tokens, lambda token: token.line):
        for keys, copy in _periods(list(line)):
            copies[keys].append(copy)
    surplus = {keys: _surplus(found, finished) for keys, found in copies.items() if len(found) > 1}
    # An answer that starts again can meet the token cap before its fourth copy.
    is_loop = not finished or any(
        len(copies[keys]) >= _REPEATS
        and extra
        and (len(" ".join(keys)) >= _LONG_LINE or len(extra) >= _MANY_SHORT_LINES)
        for keys, extra in surplus.items()
    )
    dropped = {token for extra in surplus.values() for copy in extra for token in copy} if is_loop else set()
    return [token for token in tokens if token not in dropped]


def _periods(line: list[MatchToken]) -> Iterator[tuple[tuple[str, ...], list[MatchToken]]]:
    """The line, or its parts where a phrase is said again and again within it."""
    keys = tuple(token.key for token in line)
    codes = {key: chr(_FIRST_CODE + index) for index, key in enumerate(keys)}
    spelt, start = "".join(codes[key] for key in keys), 0
    loops = [] if line[0].cell else list(_PERIODIC.finditer(spelt))  # a row's cells may well be alike
    for loop in loops:
        period = len(loop[1])
        if loop.start() > start:
            yield keys[start : loop.start()], line[start : loop.start()]
        start = len(line) if loop[1].startswith(spelt[loop.end() :]) else loop.end()
        for at in range(loop.start(), start, period):
            yield keys[loop.start() : loop.start() + period], line[at : at + period]
    if start < len(line):
        yield keys[start:], line[start:]


def _surplus(copies: list[list[MatchToken]], finished: bool) -> list[list[MatchToken]]:
    """The copies of a line that the page does not show."""
    seen = [copy for copy in copies if sum(token.order is not None for token in copy) >= _SEEN_SHARE * len(copy)]
    if not seen:
        return copies[1:]  # the fast reader may have missed the one that is there
    # A model that sticks on one row of a schedule says it in place of the rows below, which differ only a little.
    fewest = min(sum(token.contradicted for token in copy) for copy in seen)
    others = [copy for copy in seen if sum(token.contradicted for token in copy) > fewest]
    is_stuck = not finished or len(others) >= max(_REPEATS - 1, len(seen) / 2)
    return [copy for copy in copies if copy not in seen or (is_stuck and copy in others)]
