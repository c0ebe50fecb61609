"""A document's defined terms, and where each is defined."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from dd_agents.structure.body import BodyText
from dd_agents.structure.lines import is_title
from dd_agents.structure.outline import Outline, Position
from dd_agents.structure.references import Reference
from dd_agents.structure.vocabulary import any_of

_MEANS = any_of("means")
_QUOTED = re.compile(r"""(?<![\w])(?:["“„«]|[‘'](?=[A-Z]))\s?([^"“”„«»\n]{1,90}?)[ ,.:]*(?:["”“»]|[’'](?!\w))""")
_MORE_TERMS = r"""(?:\)?,? (?:or |and |and/or |\()?(?:the |an? )?["“„«][^"“”„«»\n]{1,90}["”“»]\)?)*"""
_THEN_MEANS = re.compile(rf"""{_MORE_TERMS}(?:[^.;:\n"“]{{0,110}}?[ ,])?{_MEANS}""")
_THEN_DASH = re.compile(rf"""{_MORE_TERMS}\s*(?:[:\t–—-]|is\b|are\b|shall\b|will\b)""")
_NAMING = re.compile(rf"{any_of('named')}[ ,:]*(?:\w+ ){{0,4}}$")
_CLOSES_BRACKET = re.compile(r"""[^()\n]{0,160}\)""")
_EXAMPLE = re.compile(r"(?i)e\.g\.|such as|including|marked|see |entitled|words? ")
_NUMBER = r"(?:\[?(?:Section )?(?:\d[\d.]*|\(?\w{1,5}[.)]|[•●·-])\s*)?"
_BEFORE_ENTRY = re.compile(rf"{_NUMBER}\[?(?:(?:The|A|An) (?:terms? )?)?$")
_UNQUOTED = re.compile(
    rf"{_NUMBER}(?:The term )?(?P<term>[^\W\d_a-z][^\t\n.:;,“”\"]{{1,70}}?)"
    rf"(?:(?P<means>[:,]?\s+(?:[-–] )?{_MEANS})|\s*[:\t]|\s[-–—]\s|\.\s)"
)
_UNQUOTED_NAME = re.compile(
    rf"\((?:{any_of('named')}[ ,:]*(?:[a-z]+ ){{0,4}}|the )([A-Z][\w&-]*(?: [A-Z][\w&-]*){{0,4}})\)"
)
_GOES_ON = re.compile(r"\(?\w{1,5}[.)]\s|[a-z•●·-]")
_POINTS = re.compile(any_of("meaning"))
_DEFINITIONS = re.compile(any_of("definitions"))
_BRACKET_CHARS = 200  # before a term, in which its bracket opens
_SENTENCE_REACH = 900  # characters on either side: a preamble's sentence is long
_LEAST_CONTEXT = 120  # characters before a bracket, since an address is full of full stops
_LONGEST_POINTER = 300  # characters of an entry that only says where the term is defined
_MOST_TERM_WORDS = 8


class Definition(Struct):
    term: str
    start: Position
    end: Position
    is_entry: bool  # it defines in so many words, where the other kind names a thing in passing: (the "Buyer")
    points_to: Reference | None = None  # for "has the meaning given in Section 4.2"
    is_pointer: bool = False  # also where it points to the preamble, or to another agreement


class _Found(NamedTuple):
    offset: int
    end: int
    term: str
    is_entry: bool
    opens_line: bool


class Definitions:
    def __init__(self, body: BodyText, outline: Outline, references: list[Reference]) -> None:
        self._body, self._outline, self._references = body, outline, references
        found = sorted([*self._quoted(), *self._unquoted()])
        self._entry_lines = {body.line_at(one.offset) for one in found if one.opens_line}
        self.all = [self._definition(one) for one in found if not outline.is_contents(body.position(one.offset))]
        self._by_term: dict[str, list[Definition]] = defaultdict(list)
        for definition in self.all:
            for form in _forms(definition.term):
                self._by_term[_key(form)].append(definition)

    def of(self, term: str) -> list[Definition]:
        """Where the term is really defined, and after that any entries that point there."""
        found = self._named(term)
        real = [one for one in found if not one.is_pointer]
        pointers = [one for one in found if one.is_pointer]
        targets = [target for one in pointers if one.points_to for target in one.points_to.targets]
        # A clause may give a term its meaning without putting it in quotation marks.
        unmarked = [target for target in targets if not any(target.holds(one.start) for one in real)]
        followed = [
            Definition(pointers[0].term, target.start, target.end, False) for target in unmarked[:1] if not real
        ]
        return [*sorted(real, key=lambda one: not one.is_entry), *followed, *pointers]

    def _named(self, term: str) -> list[Definition]:
        return next((self._by_term[key] for key in _numbers(_key(term)) if key in self._by_term), [])

    def used_in(self, text: str) -> list[str]:
        """The defined terms in a passage, each once, in order."""
        terms = (self._named(use[0])[0].term for use in self.uses(text))
        return list(dict.fromkeys(terms))

    def uses(self, text: str) -> Iterator[re.Match[str]]:
        """Each use of a defined term."""
        return self._pattern.finditer(text) if self.all else iter(())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        forms = {form for one in self.all for form in _forms(one.term)}
        forms |= {form.title() for form in forms if form.isupper()}
        forms = {number for form in forms for number in _numbers(form)}
        known = sorted(
            filter(self._named, forms | {form.upper() for form in forms}), key=lambda form: (-len(form), form)
        )
        return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, known))})(?![\w-])")

    def _quoted(self) -> Iterator[_Found]:
        body, text = self._body, self._body.text
        entry_end = 0  # of the words that lead to "means", which may hold further terms
        for quoted in _QUOTED.finditer(text):
            term, start, end = " ".join(quoted[1].split()), quoted.start(), quoted.end()
            if len(term.split()) > _MOST_TERM_WORDS or not any(map(str.isalpha, term)):
                continue
            line_start = body.line_starts[body.line_at(start)]
            opens_line = bool(_BEFORE_ENTRY.match(text, line_start, start))
            before = text[max(0, start - _BRACKET_CHARS) : start]
            bracket = before[before.rfind("(") :] if before.rfind("(") > before.rfind(")") else None
            is_named = _NAMING.search(before[-60:]) or (
                bracket is not None and _CLOSES_BRACKET.match(text, end) and not _EXAMPLE.search(bracket[-30:])
            )
            means = _THEN_MEANS.match(text, end) or (opens_line and _THEN_DASH.match(text, end))
            if start < entry_end or (means and (opens_line or not is_named)):
                entry_end = means.end() if means else entry_end
                yield _Found(start, end, term, True, opens_line)
            elif opens_line and self._is_among_definitions(start):
                yield _Found(start, end, term, True, True)
            elif is_named and not term.islower():
                yield _Found(start, end, term, False, False)

    def _unquoted(self) -> Iterator[_Found]:
        """Terms that are set in bold, or stand in the first column of a table."""
        body = self._body
        for line, start in zip(body.lines, body.line_starts, strict=False):
            found = _UNQUOTED.match(line.text)
            if not found or not is_title(found["term"]) or len(found["term"].split()) > _MOST_TERM_WORDS:
                continue
            is_entry = found["means"] and "mean" in found["means"].lower()
            has_text = found.end() < len(line.text) and not _DEFINITIONS.search(found["term"])
            if is_entry or (has_text and self._is_among_definitions(start + found.end())):
                yield _Found(start + found.start("term"), start + found.end("term"), found["term"].strip(), True, True)
        for named in _UNQUOTED_NAME.finditer(body.text):
            yield _Found(named.start(1), named.end(1), named[1], False, False)

    def _is_among_definitions(self, offset: int) -> bool:
        around = self._outline.lineage(self._outline.at(self._body.position(offset)))
        return any(_DEFINITIONS.search(one.heading or "") for one in around)

    def _definition(self, found: _Found) -> Definition:
        body = self._body
        start, end = body.sentence(found.offset, found.end, _SENTENCE_REACH)
        index = body.line_at(found.offset)
        if found.opens_line or (found.is_entry and index in self._entry_lines and start <= body.line_starts[index]):
            start, end = body.line_starts[index], self._entry_end(index)
        elif found.is_entry and body.text[end - 1] == ":":
            end = self._entry_end(body.line_at(end - 1))
        elif not found.is_entry and found.offset - start < _LEAST_CONTEXT and body.text[start - 1 : start] == " ":
            start = body.sentence(start - 2, start - 2, _SENTENCE_REACH)[0]
        definition = Definition(found.term, body.position(start), body.position(end), found.is_entry)
        if found.is_entry and end - found.end <= _LONGEST_POINTER:
            own = (one for one in self._references if body.position(found.end) <= one.start < definition.end)
            rest, reference = body.text[found.end : end].strip(" \t.;"), next(own, None)
            if _POINTS.search(rest) or (reference and rest == reference.text):
                definition.is_pointer, definition.points_to = True, reference
        return definition

    def _entry_end(self, index: int) -> int:
        """An entry takes in its own list, and stops at the next entry or with its clause."""
        body = self._body
        owner = self._outline.at(body.lines[index].start)
        is_own_clause = owner is not None and owner.start == body.lines[index].start
        limit = body.offset(owner.end) if owner else len(body.text)
        last = index
        while last + 1 < len(body.lines) and body.line_starts[last + 1] < limit:
            following = body.lines[last + 1]
            runs_on = body.text[body.line_starts[last + 1] - 1] == " " or body.lines[last].text[-1] == ":"
            if last + 1 in self._entry_lines and not (is_own_clause and _GOES_ON.match(following.text)):
                break
            if not (is_own_clause or runs_on or _GOES_ON.match(following.text) or last + 2 in self._entry_lines):
                break
            last += 1
        return min(limit, body.line_starts[last + 1] - 1)


def _forms(term: str) -> list[str]:
    """`Maximum Daily Quantity (MDQ)` defines two names, and `Product(s)` one."""
    found = re.fullmatch(r"(.+?) ?\((\w+)\)", term)
    return [term] if not found else [term, found[1], found[2]] if found[2].isupper() else [term, found[1]]


def _key(term: str) -> str:
    """The same in any case, and with or without quotation marks."""
    return " ".join(re.findall(r"\w+", term.casefold())).removeprefix("the ")


def _numbers(term: str) -> list[str]:
    """The term itself, and what it may be in the singular or the plural."""
    singulars = [term.removesuffix("s"), term.removesuffix("es"), re.sub("ies$", "y", term)]
    return list(dict.fromkeys([term, *singulars, f"{term}s", f"{term}es", re.sub("y$", "ies", term)]))
