"""The sentence in which a passage stands, with the words that lead in to its list.

A *statement* is a sentence, a table's cell, or one item of a list. A list's sentence holds many statements, of which
only the lead-in and a closing proviso bear on the others.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.citations.wording import VERB
from dd_agents.model import Layer
from dd_agents.model.folding import BULLETS
from dd_agents.structure.lines import is_title, last_mark
from dd_agents.structure.numerals import Value, values_of

_LONGEST_STATEMENT = 3_000  # characters looked at on either side of a passage
_LONGEST_LIST = 30_000  # characters: a credit agreement's covenants run to ten pages
_DEEPEST_LIST = 5
_NEAR = 300  # characters that are scanned first, since most sentences end within them

_LABEL = r"[a-zA-Z]|[ivxIVX]{2,6}|[a-z]{2}|\d{1,2}"
_BRACKETED = rf"\((?P<bracketed>{_LABEL})\)"
_MARKER = (
    rf"(?:{_BRACKETED}|(?P<plain>\d{{1,3}}(?:\.\d{{1,3}})+|(?:{_LABEL})(?=[.)]))[.)]?(?=\s)|[-–*•·{BULLETS}](?=\s))"
)
_ITEM = re.compile(rf"\s*{_MARKER}\s*")
_ANY_ITEM = re.compile(rf"(?<![^\s:])(?:(?<![^\n])|(?=\()){_MARKER}")
_AND = r"(?:and|or|and/or|und|oder|sowie)"
_BREAK = re.compile(rf"""[.!?]["'”’»“)\]*⁰¹²³⁴-⁹]*[ \xa0]+|[。！？]|[\n\t]|;(?: {_AND},?)? (?=\((?:{_LABEL})\) )""")
_ENDS_ITEM = re.compile(rf"(?:[:;—–]|:-|[;,] {_AND},?)\s*$")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w.])(?:[^\W\d]|(?:[^\W\d]{1,2}\.)+[^\W\d]|(?i:inc|ltd|corp|co|nos?|nr|art|secs?|paras?|cl|pp|mrs?|ms|dr"
    r"|prof|st|jr|sr|vs|etc|approx|ca|cf|seq|incl|excl|max|min|jan|feb|aug|sept?|oct|nov|dec|abs|ziff|lit|bzw|gem|ggf"
    r"|inkl|zzgl|vgl|mio|mrd|tsd|usw|sog|str|ff))|\b(?i:am|zum|vom|de[mnrs]|im|ab|bis|per) \d\d?)$"
)
_OPENER = re.compile(
    r"""["“„(]?(?:The|This|These|That|Each|Either|Neither|Any|All|No|Nothing|If|In|It|Such|Upon|Unless|Except"""
    r"|Subject|Notwithstanding|Der|Die|Das|Diese?[rs]?|Eine?|Jede[rs]?|Es|Im|Sofern|Soweit) "
)
_STANDS_ALONE = re.compile(rf"""["“„]?[A-ZÄÖÜ][^;]*?\b(?i:{VERB})""")
_CAPTION = re.compile(r"([^.:\n]{1,80}?)(?::| [-–—]+)\s+")
_ANNOUNCES_LIST = re.compile(r"(?i)\b(?:the following|folgende\w*)\b[^.]{0,60}\.\s*$")
_PROVISO = re.compile(r"(?i)[;,\n]\s*(provided|unless|except|save|in each case|sofern|soweit|es sei denn|jeweils)\b")


class Stretch(NamedTuple):
    start: int
    end: int


class Break(NamedTuple):
    start: int  # where the text before it ends
    end: int  # where the text after it starts
    ends_sentence: bool  # and not only an item of a list


class Prose:
    """All the text of one layer, with a line for each block. Stretches are offsets in it."""

    def __init__(self, source: DocumentText, layer: Layer) -> None:
        self._source = source
        self._blocks = [block for block, own in enumerate(source.layers) if own == layer]
        texts = [source.blocks[block].text for block in self._blocks]
        self.text = "\n".join(texts)
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))

    def stretch(self, first: Segment, last: Segment) -> Stretch:
        start, end = (self._starts[bisect_right(self._blocks, one.block) - 1] for one in (first, last))
        return Stretch(start + first.start, end + last.end)

    def segments(self, stretch: Stretch) -> list[Segment]:
        return [
            Segment(self._blocks[index], max(0, stretch.start - start), min(stretch.end, following - 1) - start)
            for index in range(self._index(stretch.start), self._index(stretch.end) + 1)
            for start, following in [self._starts[index : index + 2]]
        ]

    def statement(self, passage: Stretch) -> Stretch:
        """From the start of the statement in which the passage starts to the end of that in which it ends."""
        start = self._statement_start(passage.start)
        # The passage may hold its own closing marks.
        last_word = passage.start + len(self.text[passage.start : passage.end].rstrip(""".!?;:,。！？"'”’»“)]* \n"""))
        limit = min(len(self.text), passage.end + _LONGEST_STATEMENT)
        after = next(self.breaks(last_word, limit), None)
        return Stretch(start, max(passage.end, after.start if after else limit))

    def breaks(self, start: int, end: int) -> Iterator[Break]:
        # A match may end beyond `end`, and look further still.
        for found in _BREAK.finditer(self.text, start, end + 16):
            if found.start() < end and (ends_sentence := self._judge(found)) is not None:
                yield Break(found.start() + len(found[0].rstrip()), found.end(), ends_sentence)

    def words_start(self, statement: Stretch) -> int:
        """Where the statement's own words start, after any number, bullet or caption."""
        start = statement.start
        while item := _ITEM.match(self.text, start, statement.end):
            start = item.end()
        caption = _CAPTION.match(self.text, start, statement.end)
        is_caption = caption and is_title(caption[1]) and _STANDS_ALONE.match(self.text, caption.end(), statement.end)
        return caption.end() if caption and is_caption else start

    def stands_alone(self, statement: Stretch) -> bool:
        """Whether it is a sentence by itself, as an item of a list may be."""
        return bool(_STANDS_ALONE.match(self.text, self.words_start(statement), statement.end))

    def is_in_table(self, offset: int) -> bool:
        return self._source.blocks[self._blocks[self._index(offset)]].kind == "table"

    def lead_ins(self, start: int) -> list[Stretch]:
        """What introduces the list in which the statement that starts here is an item, outermost first."""
        found: list[Stretch] = []
        while len(found) < _DEEPEST_LIST and (lead_in := self._lead_in(start)):
            found.insert(0, lead_in)
            start = lead_in.start
        return found

    def proviso(self, statement: Stretch) -> Stretch | None:
        """The words after the last item of the statement's list, if they qualify it."""
        last = statement.end
        for one in self.breaks(statement.end - 1, min(len(self.text), statement.end + _LONGEST_LIST)):
            if one.ends_sentence:
                found = _PROVISO.search(self.text, max(statement.end, last - 1), one.start)
                return Stretch(found.start(1), one.start) if found else None
            last = one.end
        found = _PROVISO.search(self.text, max(statement.end, last - 1), last + _LONGEST_STATEMENT)
        return self.statement(Stretch(*found.span(1)))._replace(start=found.start(1)) if found else None

    def _lead_in(self, start: int) -> Stretch | None:
        first = self._first_item(start)
        if (own := self._statement_start(first)) < first and self.text[own:first].strip():
            return Stretch(own, first)  # the list starts within a line
        if (before := self._break_before(first)) is None:
            return None
        lead_in, is_item = Stretch(self._statement_start(before.start - 1), before.start), _ITEM.match(self.text, first)
        if before.ends_sentence:
            return lead_in if is_item and _ANNOUNCES_LIST.search(self.text, *lead_in) else None
        starts_afresh = not is_item and self.text[first : first + 1].isupper() and not self._announces(lead_in)
        return None if starts_afresh or lead_in.start >= start else lead_in

    def _first_item(self, start: int) -> int:
        """Where the list starts to which the statement belongs. If it is in none, that is its own start."""
        item = _ITEM.match(self.text, start) or self._captioned_item(start)
        if item and (label := item["bracketed"] or item["plain"]):
            firsts = (self._count_back(item, value) for value in values_of(label) if not value.is_slip)
            if found := [first for first in firsts if first is not None]:
                return max(found)
        start = first = item.start() if item else start
        while (before := self._break_before(first)) and start - first < _LONGEST_LIST:
            line_start = self._line_start(before.start) if before.ends_sentence else None
            above = Stretch(line_start or self._statement_start(before.start - 1), before.start)
            other = _ITEM.match(self.text, above.start)
            if item and other and not other.lastgroup:  # bullets belong together however they end
                is_sibling = True
            else:
                follows_list = not item and other and self.text[first : first + 1].isupper()
                is_sibling = not (before.ends_sentence or follows_list) and bool(_ENDS_ITEM.search(self.text, *above))
            if self._announces(above) or not is_sibling:
                break
            first = above.start
        return first

    def _announces(self, statement: Stretch) -> bool:
        return self.text[slice(*statement)].rstrip(" -").endswith((":", "—", "–"))

    def _count_back(self, item: re.Match[str], value: Value) -> int | None:
        """From `(c)` to `(b)` to `(a)`."""
        *outer, number = value.numbers
        first = item.start() + len(item[0]) - len(item[0].lstrip())
        if number == 1:  # `(i)` after `(h)` opens no list
            is_letter = value.series in "iI" and re.search(
                r"(?i)\(h\) ", self.text[self._line_start(first - 2) : first]
            )
            return None if is_letter and last_mark(self.text[max(0, first - 4) : first].rstrip()) != ":" else first
        for reach in (_LONGEST_STATEMENT, _LONGEST_LIST):
            wanted = number - 1
            for other in reversed(list(_ANY_ITEM.finditer(self.text, max(0, first - reach), first))):
                label = other[item.lastgroup or 0]
                if label and Value(value.series, (*outer, wanted)) in values_of(label) and not (wanted := wanted - 1):
                    return other.start()
        return None

    def _captioned_item(self, start: int) -> re.Match[str] | None:
        """`(a) Dividends. Pay any dividend.`"""
        item = _ITEM.match(self.text, self._line_start(start), start)
        return item if item and is_title(self.text[item.end() : start].rstrip(". ")) else None

    def _statement_start(self, offset: int) -> int:
        if before := self._break_before(offset):
            return before.end
        low = offset - _LONGEST_STATEMENT
        return (self.text.find(" ", low, offset) + 1 or low) if low > 0 else 0

    def _break_before(self, offset: int) -> Break | None:
        for reach in (_NEAR, _LONGEST_STATEMENT):
            if found := [one for one in self.breaks(max(0, offset - reach), offset) if one.end <= offset]:
                return found[-1]
        return None

    def _judge(self, found: re.Match[str]) -> bool | None:
        """True where a sentence ends, False where only an item does, and None where the text runs on."""
        at, mark = found.start(), found[0][0]
        if mark == "\n":
            return self._judge_line_end(at)
        if mark == "\t":
            return self.is_in_table(at) or None
        if mark == ";":
            return False
        following = self.text[found.end() : found.end() + 20]
        if following[:1].islower() or _ITEM.fullmatch(self.text, self._line_start(at), found.end()):
            return None
        is_abbreviation = mark == "." and _ABBREVIATION.search(self.text, max(0, at - 12), at)
        return None if is_abbreviation and not _OPENER.match(following) else True

    def _judge_line_end(self, at: int) -> bool | None:
        source = self._source
        upper, lower = self._blocks[self._index(at)], self._blocks[self._index(at + 1)]
        line, following = self.text[self._line_start(at) : at].rstrip(), self.text[at + 1 : at + 20].lstrip()
        kinds = source.blocks[upper].kind, source.blocks[lower].kind
        if not line or (upper != lower and source.neighbour(upper, 1) != lower) or kinds[0] == "table":
            return True
        opens_item = _ITEM.match(following)
        runs_on = following[:1].islower() and not opens_item
        if last_mark(line.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")) in ".!?。":
            return None if runs_on and _ABBREVIATION.search(line[-13:-1]) else True
        if _ENDS_ITEM.search(line[-12:]):
            return False
        if runs_on:
            return None
        if "heading" in kinds or "table" in kinds:
            return None if upper == lower else True
        if is_title(_ITEM.sub("", line, count=1) if _ITEM.match(line) else line):
            return True
        if opens_item:
            return False
        is_cut = upper == lower or source.pages[upper] is not source.pages[lower] or line[-1] == ","
        return None if (is_cut and source.pages[upper].kind != "slide") or _ends_in_small_word(line) else True

    def _index(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._blocks)) - 1

    def _line_start(self, offset: int) -> int:
        low = max(0, offset - _LONGEST_STATEMENT)
        return self.text.rfind("\n", low, max(0, offset)) + 1 or low


def _ends_in_small_word(line: str) -> bool:
    word = line.rpartition(" ")[2]
    return word.islower() and (len(word) <= 3 or bool(re.fullmatch(VERB, word)))
