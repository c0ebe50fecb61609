"""A memo's quotations with their citations, read in order, so that "ibid." and short names mean what they should."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dd_agents.citations.words import skeleton
from dd_agents.memos.marked_text import MarkedText
from dd_agents.memos.names import Named, Names, may_be_short_for
from dd_agents.memos.pairing import Pairs
from dd_agents.memos.quotations import Quotation
from dd_agents.memos.references import Reference
from dd_agents.memos.story import Story

_CALLED = re.compile(r"[(,;] ?(?:(?:the|hereinafter|hereafter|nachfolgend|im Folgenden|der|die|das)[ :,]+)*[*_]*$")
_MEANS = re.compile(r"[*_]*(?: means |: |\n| = )(?:the )?[*_`]*")
_SHORT_NAME_REACH = 160  # characters from a document's name, for its date and parties


class CitedQuotation(NamedTuple):
    story: Story
    quotation: Quotation
    references: list[Reference]  # any of them will do
    cited_as: str | None
    context: Named | None  # the document last spoken of, for a quotation whose citation names none

    @property
    def where(self) -> str:
        return self.story.paragraph_at(self.quotation.start).where


def find_cited(story: Story, names: Names) -> list[CitedQuotation]:
    """Every quotation, in the order of reading. Those of a note come at its mark."""
    for one in [story, *(note for _, note in story.notes)]:
        _learn_short_names(MarkedText(one, names), names)
    return list(_Reader(names).read(MarkedText(story, names), in_note=False))


def _learn_short_names(text: MarkedText, names: Names) -> None:
    """`the Supply Agreement with Acme (the “MSA”)`, or `“MSA” means Contracts/msa.pdf`."""
    for term in text.terms:
        short = term.text.strip("*_., ")
        low = max(text.story.paragraph_at(term.start).start, term.start - _SHORT_NAME_REACH)
        for one in text.references_in(low, term.end + _SHORT_NAME_REACH):
            if not one.document or not one.document.paths or term.start <= one.start < term.end:
                continue
            if one.start >= term.end:
                is_meant = bool(_MEANS.fullmatch(text.text, term.end, one.start))
            elif called := _CALLED.search(text.text, low, term.start):
                is_meant = not skeleton(text.text[one.end : called.start()]) or may_be_short_for(
                    short, one.document.name
                )
            else:
                continue
            if is_meant:
                names.add_short_name(short, one.document)


class _Reader:
    """Goes through a memo as a person does, remembering what was cited last."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._last: Reference | None = None  # what "ibid." stands for
        self._last_in_notes: Reference | None = None  # and what it stands for in a note
        self._context: Named | None = None

    def read(self, text: MarkedText, in_note: bool) -> Iterator[CitedQuotation]:
        notes = [(offset, MarkedText(note, self._names)) for offset, note in text.story.notes]
        contexts: dict[Quotation, Named | None] = {}
        found: list[tuple[int, CitedQuotation]] = []
        events: list[tuple[int, Quotation | int | MarkedText]] = [(one.start, one) for one in text.quotations]
        events += [*((one.start, index) for index, one in enumerate(text.references)), *notes]
        for offset, event in sorted(events, key=lambda pair: pair[0]):
            if isinstance(event, Quotation):
                contexts[event] = self._context
            elif isinstance(event, int):
                text.references[event] = self._resolve(text, text.references[event], in_note)
            else:
                found += [(offset, cited) for cited in self.read(event, in_note=True)]
        pairs = Pairs(text, notes)
        for quotation, context in contexts.items():
            cited = CitedQuotation(text.story, quotation, *pairs.citation_of(quotation), context)
            if cited.references or not quotation.is_doubtful:
                found.append((quotation.start, cited))
        yield from (cited for _, cited in sorted(found, key=lambda pair: pair[0]))

    def _resolve(self, text: MarkedText, reference: Reference, in_note: bool) -> Reference:
        last = (self._last_in_notes if in_note else None) or self._last
        if reference.is_same and last:
            place = reference if reference.has_place else last
            document = reference.document or last.document or self._context
            reference = place._replace(start=reference.start, end=reference.end, document=document)
        if reference.has_place or (reference.document and (not last or text.is_set_apart(reference))):
            self._last = reference
            self._last_in_notes = reference if in_note else self._last_in_notes
        if reference.document and reference.document.paths:
            self._context = reference.document
        return reference
