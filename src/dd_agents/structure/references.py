"""Mentions of clauses and attachments, and what each points to."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from dd_agents.structure.attachments import IDENTIFIER
from dd_agents.structure.body import BodyText
from dd_agents.structure.lines import is_title
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.numerals import clause_key
from dd_agents.structure.outline import Division, Position
from dd_agents.structure.vocabulary import any_of, words

_ITEMS = r"(?: ?\(\w{1,5}\))"
_STEPS = r"(?:\.(?:\d{1,3}|(?:[ivx]+|[A-Za-z])(?!\w)))*"  # ".2", ".d.ii"
_NUMBER = rf"(?:\d{{1,4}}[A-Z]?{_STEPS}[A-Za-z]?|[IVXL]{{1,7}}{_STEPS})(?!\w){_ITEMS}*"
_CAPTION = r"(?: \([^()\n]{6,90}\))?"  # "Section 8.2 (Limits of Liability)"
_ATTACHMENT = any_of("attachment", "attachments")
_OPENING = re.compile(
    rf"(?<![\w-])(?:(?P<attachment>{_ATTACHMENT})|{any_of('article', 'section', 'clause', 'clauses')})\s*"
)
_OPENING_WORDS = words("attachment", "attachments", "article", "section", "clause", "clauses")
_BEFORE_A_NUMBER = re.compile(
    r"""[ §](?=[\d№#]|\(\w{1,5}\)|["“']?(?:[A-ZА-Я]{1,2}\d*|[IVXL]+|No|Nr|One|Two|Three|Four|Five)\b)"""
)
_LONGEST_WORD = 16  # characters
_CLAUSE = re.compile(
    rf"(?P<identifier>{_NUMBER}|{_ITEMS}+)(?: {any_of('paragraph_of')} ?(?P<paragraph>\d{{1,2}}))?(?!\s?%){_CAPTION}"
)
_ATTACHED = re.compile(IDENTIFIER + _CAPTION)
_JOINER = re.compile(rf"(?:,? ?(?P<range>{any_of('to')})|,? ?{any_of('and')}(?: {any_of('and')})?) ?")
_OF_PART = re.compile(rf",? {any_of('of')} (?:{any_of('this')} |the )?(?P<name>{any_of('attachment')} {IDENTIFIER})")
_OF_THIS = re.compile(rf",? (?:{any_of('of')} )?{any_of('this')} (?P<name>\w+)")
_OF_OTHER = re.compile(
    rf"(?:,| et seq\.?)? (?:(?:of|des|der|du|de|de la|del|della|van)(?P<or_to>)|to|zum|zur) "
    r"(?:the |that |such |said |its |het |de )?"
    rf"(?P<name>[^\W_a-z][\w.’'&-]*(?: [^\W_a-z][\w.’'&-]*){{0,6}}|{any_of('law')})"
)
_LAW_AFTER = re.compile(
    r" (?:thereof|thereto|therein|(?:Satz \d |S\. \d |Nr\. \d )?[A-ZА-Я]\w{0,6}(?:G|GB|O|VO|К|BW)\b)|-\d+"
)
_LAW_BEFORE = re.compile(
    r"(?:\b(?:Code|Act|Regulations?|Regs?\.|Rule|Law|Statutes?|IRC|ERISA|FAR)|U\.? ?S\.? ?C\.?|C\.? ?F\.? ?R\.?),? $"
)
_IN_HERE = re.compile(r"(?i)this |hereof|herein|above|below")
_JOINED_WITHIN = 10  # characters between two mentions that share what follows the second
_OWN_NAMES = words("contract")
_AMENDMENT = re.compile(any_of("amendment"))
_TITLE_LINES = 8  # at a document's start, in which it says that it is an amendment
_LONGEST_RANGE = 50  # clauses
_HIGHEST_CLAUSE = 99  # a higher number that is not in the document is a statute's, as 409A is


class Reference(Struct):
    text: str  # the whole mention, such as "Sections 4 to 7 of the Lease"
    start: Position
    end: Position
    kind: Literal["clause", "attachment"]
    name: str  # of this one target, as printed: "8.2(b)", "Schedule 2"
    targets: list[Division]  # several for a range. Empty if it is external, or names what the document lacks.
    is_external: bool = False  # it is to a law or to another agreement


def find_references(body: BodyText, lookup: Lookup, *, only_attachments: bool = False) -> list[Reference]:
    """In order. A mention of several clauses gives a reference for each."""
    outline, text = lookup.outline, body.text
    starts = {division.start for division in outline.divisions}
    is_amendment = any(is_title(line.text) and _AMENDMENT.search(line.text) for line in body.lines[:_TITLE_LINES])
    references: list[Reference] = []
    done = 0
    for opening in _openings(text, words("attachment", "attachments") if only_attachments else _OPENING_WORDS):
        position = body.position(opening.start())
        if opening.start() < done or position in starts or outline.is_contents(position):
            continue
        if named := list(_names(text, opening)):
            mention = _Mention(body, lookup, opening, named[-1][2], is_amendment)
            references += mention.references(named)
            done = mention.end
    for earlier, later in reversed(list(pairwise(references))):  # "Section 13 or Section 16 of the Act"
        if later.is_external and not earlier.targets:
            earlier.is_external |= body.offset(later.start) - body.offset(earlier.end) <= _JOINED_WITHIN
    return references


def _openings(text: str, wanted: frozenset[str]) -> Iterator[re.Match[str]]:
    """The words that open a mention. Looking for what can follow them first is several times faster."""
    for gap in _BEFORE_A_NUMBER.finditer(text):
        end = gap.start() + (gap[0] == "§")
        word = text[max(0, end - _LONGEST_WORD) : end].replace("\n", " ").rpartition(" ")[2].lstrip('(["“')
        if word.lower() in wanted and (opening := _OPENING.match(text, end - len(word))):
            yield opening


def _names(text: str, opening: re.Match[str]) -> Iterator[tuple[str, bool, int]]:
    """Each number of a mention, whether it ends a range, and where it ends in the text."""
    pattern, offset, is_range, last = _ATTACHED if opening["attachment"] else _CLAUSE, opening.end(), False, ""
    while found := pattern.match(text, offset):
        name = found["identifier"].replace(" ", "")
        if pattern is _CLAUSE:
            name += f"({found['paragraph']})" if found["paragraph"] else ""
            if last and name[0] == "(":  # "8.2(a) and (b)"
                if name.count("(") == 1 and not _goes_on(last, name):
                    return
                name = last.rsplit("(", name.count("("))[0] + name
        if last and not _is_alike(last, name, text[found.end() : found.end() + 2], opening[0]):
            return
        yield name, is_range, found.end()
        if not (joiner := _JOINER.match(text, found.end())):
            return
        offset, is_range, last = joiner.end(), bool(joiner["range"]), name


def _goes_on(last: str, item: str) -> bool:
    """Whether the item is a later one of the same list, and not the next of the sentence's own."""
    before, now = last.rpartition("(")[2].rstrip(")"), item[1 : item.index(")")]
    are_numerals = [not one.strip("ivx") for one in (before, now)]
    return last.endswith(")") and are_numerals[0] == are_numerals[1] and (are_numerals[0] or before < now)


def _is_alike(last: str, name: str, after: str, word: str) -> bool:
    """Whether a further number is one of the list: in `Section 4.2, 30 days after`, it is not."""
    if last[0].isdigit() != name[0].isdigit():
        return False
    is_plural = word.strip().lower() in words("clauses", "attachments")
    return is_plural or "." in name or "(" in name or ("." not in last and not after.strip().isalpha())


class _Mention:
    """What the words around a mention say of where to look."""

    def __init__(self, body: BodyText, lookup: Lookup, opening: re.Match[str], end: int, is_amendment: bool) -> None:
        self._body, self._lookup, self._opening, self.end = body, lookup, opening, end
        self._here = lookup.outline.at(body.position(opening.start()))
        own_part = self._here.part if self._here else None
        self._parts: list[str | None] = list(
            dict.fromkeys([own_part, self._here.attachment if self._here else None, None])
        )
        self._is_external = bool(_LAW_BEFORE.search(body.text, max(0, opening.start() - 15), opening.start()))
        if of_part := _OF_PART.match(body.text, end):
            part = lookup.part(of_part["name"], own_part)
            self._parts, self._is_external = [part.part if part else of_part["name"]], part is None
        elif of_this := _OF_THIS.match(body.text, end):
            self._parts = self._parts[::-1] if of_this["name"].lower() in _OWN_NAMES else self._parts
        elif (other := _OF_OTHER.match(body.text, end)) and (opening["attachment"] or other["or_to"] is not None):
            name = other["name"].rstrip(".")
            self._is_external = is_amendment or not self._is_own_name(name)
            self._parts, self.end = self._parts[::-1], other.start("name") + len(name)
        elif law := _LAW_AFTER.match(body.text, end):
            self._is_external, self.end = True, law.end()
        elif is_amendment and not (opening["attachment"] or _IN_HERE.search(body.text, opening.start() - 5, end + 10)):
            self._is_external = not (self._here and self._here.attachment)  # it is to the agreement that is amended

    def _is_own_name(self, name: str) -> bool:
        """`the Agreement`, or the name by which the document calls itself after `this`."""
        return name.lower() in _OWN_NAMES or any(f"{this} {name}" in self._body.text for this in ("this", "This"))

    def references(self, named: list[tuple[str, bool, int]]) -> Iterator[Reference]:
        body, opening = self._body, self._opening
        kind: Literal["clause", "attachment"] = "attachment" if opening["attachment"] else "clause"
        text = " ".join(body.text[opening.start() : self.end].split())
        before: Division | None = None
        for name, is_range, _ in named:
            if opening["attachment"]:
                name = f"{_singular(opening['attachment'])} {name}"
            target = (
                None if self._is_external else self._attachment(name) if opening["attachment"] else self._clause(name)
            )
            targets = self._between(before, target) if is_range and before and target else [target] if target else []
            first = clause_key(name)[0] if kind == "clause" and clause_key(name) else ""
            is_statute = not target and first.isdecimal() and int(first) > _HIGHEST_CLAUSE
            start, end = body.position(opening.start()), body.position(self.end)
            yield Reference(text, start, end, kind, name, targets, self._is_external or is_statute)
            before = target

    def _attachment(self, name: str) -> Division | None:
        return self._lookup.part(name, self._parts[0])

    def _clause(self, name: str) -> Division | None:
        around = [one for one in self._lookup.outline.lineage(self._here) if one.clause]
        # "paragraph (b)" is near by, as is "Section 2" where each Article numbers its own.
        relative = name if name[0] == "(" else re.sub(r"^\w+", r"(\g<0>)", name)
        nearby = (found for one in around for found in self._lookup.clauses(f"{one.clause}{relative}", one.part))
        if name[0] == "(":
            return next(nearby, None) or next(iter(around), None)
        for find in (self._lookup.clauses, lambda *wanted: list(filter(None, [self._lookup.nearest(*wanted)]))):
            for part in self._parts:
                if found := find(name, part):
                    return found[0]
        return next(nearby, None) if "." not in name else None

    def _between(self, first: Division, last: Division) -> list[Division]:
        """Those of a range but for its first, which has a reference of its own."""
        divisions = self._lookup.outline.divisions
        inner = [one for one in divisions if first.start < one.start < last.start and one.parent == last.parent]
        return [*(one for one in inner if one.kind == last.kind), last][-_LONGEST_RANGE:]


@cache
def _singular(word: str) -> str:
    lower = word.lower()
    stem = max(words("attachment"), key=lambda one: (one == lower, _shared_start(one, lower), -len(one)))
    return stem.capitalize()


def _shared_start(one: str, other: str) -> int:
    return next((index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
