"""Finding a literal text in a document, and the citable snippet around any hit."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

import regex

from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.quote_boundaries import REACH, cuts
from dd_agents.citations.words import SPACED_LETTER, UNSPACED
from dd_agents.model.amounts import GROUP_MARKS, thousands
from dd_agents.model.folding import OPTIONAL_SPACE, SOFT_HYPHEN, plain_marks
from dd_agents.model.superscripts import SUPERSCRIPT_DIGITS
from dd_agents.search.terms import fold_character

SNIPPET_REACH = 130  # characters on each side of a hit

_NOT_ASCII_CHARACTER = re.compile(r"[^\x00-\x7f]")
_QUERY_PART = re.compile(
    rf"(?P<number>[1-9]\d{{0,2}}(?:[{GROUP_MARKS} ]\d{{3}})+(?!\d)|[1-9]\d{{3,}})|(?P<digits>\d+)|(?P<word>[^\W\d_]+)"
    r"|(?P<space>[\s-]+)|(?P<quote>['\"])|.",
    re.DOTALL,
)
_HYPHEN = r"(?:-\s*)?"
_SEPARATOR = f"[{GROUP_MARKS} ]?"
_BREAK = regex.compile(rf"(?<=\s)(?=\S)|(?<=\S)(?=\s)|(?<={UNSPACED})(?!\p{{M}})|(?={UNSPACED})(?!\p{{M}})", regex.V1)
_STARTS_WORD = regex.compile(SPACED_LETTER, regex.V1)


class Haystack:
    """Blocks as one text without accents or fancy marks. The body runs on over page ends; other blocks stand alone."""

    def __init__(self, source: DocumentText, blocks: range) -> None:
        self._source = source
        body = [block for block in blocks if source.layers[block] == "body"]
        self._order = body + [block for block in blocks if source.layers[block] != "body"]
        texts = [source.blocks[block].text for block in self._order]
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        original = "\0".join(["\n".join(texts[: len(body)])] * bool(body) + texts[len(body) :])
        # Where a character's plain form has another length, and by how much the original is ahead from there on.
        self._marks, self._shifts = [0], [0]
        self.text = _NOT_ASCII_CHARACTER.sub(self._replace, original)

    def _replace(self, character: re.Match[str]) -> str:
        simple = _simplify(character[0])
        if len(simple) != 1:
            self._marks.append(character.start() - self._shifts[-1] + len(simple))
            self._shifts.append(self._shifts[-1] + 1 - len(simple))
        return simple

    def segments(self, start: int, end: int) -> list[Segment]:
        """The blocks' own text for a span of this one."""
        start, end = (index + self._shifts[bisect_right(self._marks, index) - 1] for index in (start, end))
        end = max(end, start + 1)
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        return [
            Segment(block, max(0, start - origin), min(end - origin, len(self._source.blocks[block].text)))
            for block, origin in zip(self._order[first : last + 1], self._starts[first : last + 1], strict=True)
        ]


@lru_cache(maxsize=16384)
def _simplify(character: str) -> str:
    if character in (SOFT_HYPHEN, OPTIONAL_SPACE):
        return ""
    category = unicodedata.category(character)
    if category[0] in "LM" or category == "Nd":
        letters = fold_character(character)
        return letters.upper() if character.isupper() else letters
    if category[0] == "P" and (mark := fold_character(character)):
        return mark
    return "•" if character in SUPERSCRIPT_DIGITS else plain_marks(character).replace("−", "-")


def literal_pattern(query: str, case_sensitive: bool) -> re.Pattern[str] | None:
    """The query's own characters, also within a longer word, whatever the spacing, accents and separators."""
    simple = _NOT_ASCII_CHARACTER.sub(lambda character: _simplify(character[0]), query.strip())
    if len(simple) > 2 and simple[0] == simple[-1] == '"':
        simple = simple[1:-1].strip()
    parts = list(_QUERY_PART.finditer(simple))
    pattern = "".join(_part_pattern(part, index > 0, index < len(parts) - 1) for index, part in enumerate(parts))
    return re.compile(pattern, 0 if case_sensitive else re.IGNORECASE) if simple.strip() else None


def _part_pattern(part: re.Match[str], follows: bool, leads: bool) -> str:
    text = part[0]
    match part.lastgroup:
        case "number":
            groups = thousands(int(re.sub("[^0-9]", "", text)))
            between = _SEPARATOR if len(text.split()) == 1 else rf"[{GROUP_MARKS}\s]?"  # they may be separate cells
            return rf"(?<!\d){between.join(groups)}(?!\d)"
        case "digits":
            return rf"(?<!\d){text}(?!\d)"
        case "word":
            return _letters(text)
        case "space" if follows and leads:
            return r"[\s•-]*" if "-" in text else r"[\s•-]+"
        case "space":  # at either end, a dash is what is sought
            return r"\s*" * follows + "-+" * ("-" in text) + r"\s*" * leads
        case "quote":
            return "['\"]"
    return re.escape(text) + r"\s?" * leads


def _letters(word: str) -> str:
    gaps = [r"\n?" if not _STARTS_WORD.match(letter) else _HYPHEN for letter in word[1:]]
    return "".join(gap + re.escape(letter) for gap, letter in zip(["", *gaps], word, strict=False))


def snippet(source: DocumentText, segments: list[Segment]) -> list[Segment]:
    """The hit with some words around it, cut only where a quote may be cut."""
    first, last = segments[0], segments[-1]
    widened = list(segments)
    widened[0] = widened[0]._replace(start=_cut_near(source, first.block, first.start, -1))
    widened[-1] = widened[-1]._replace(end=_cut_near(source, last.block, last.end, 1))
    return widened


def _cut_near(source: DocumentText, number: int, hit: int, step: int) -> int:
    """The farthest safe cut within reach of the hit, or failing that the nearest beyond."""
    block, whole = source.blocks[number], source.whole(number)
    low, high = max(0, hit - 2 * SNIPPET_REACH), min(len(block.text), hit + 2 * SNIPPET_REACH)
    if block.kind == "table":  # keep to the row
        low = max(low, block.text.rfind("\n", low, hit) + 1)
        high = high if (row_end := block.text.find("\n", hit, high)) < 0 else row_end
    points = {0, len(block.text), *(found.start() for found in _BREAK.finditer(block.text, max(0, low - 1), high + 1))}
    points = {point for point in points if low <= point <= high and (point - hit) * step >= 0}
    for point in sorted(
        points, key=lambda point: (abs(point - hit) > SNIPPET_REACH, abs(abs(point - hit) - SNIPPET_REACH))
    ):
        if block.text[point : point + 1].isspace() if step < 0 else block.text[point - 1 : point].isspace():
            continue
        at = whole._replace(start=point, end=point)
        before, after = source.text(source.before(at, REACH)), source.text(source.after(at, REACH))
        if not cuts(before, after, source.footnotes(number, number)):
            return point
    return hit
