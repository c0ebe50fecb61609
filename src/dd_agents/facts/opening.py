"""A document as the finders of facts see it: its body, its outline, and the stretch before its terms begin."""

import re
from functools import cached_property
from typing import NamedTuple

from dd_agents.citations import labels
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.facts.record import Evidence, Fact
from dd_agents.model import Document, Page
from dd_agents.structure.body import BodyText
from dd_agents.structure.lines import LONGEST_TITLE, Line
from dd_agents.structure.outline import RECITALS, SIGNATURES, Outline
from dd_agents.structure.vocabulary import any_of

_OPENING_CHARS = 7_000  # a cover, its legends and a preamble, without the table of contents
_LEGEND = re.compile(
    r"confidential treatment|been omitted|filed separately|been redacted|has been excluded|^source: |"
    r"securities and exchange commission|competitive(?:ly)? harm|rule 24b|rule 406"
)
_RECITAL = re.compile(any_of("recitals"))
_FIRST_PARAGRAPHS = 2
_QUOTE_REACH = 160  # characters on either side of a fact, in which its sentence is quoted


class Found(NamedTuple):
    """A value, and the offsets in the body's text of the words that give it."""

    value: str
    start: int
    end: int


def is_legend(text: str) -> bool:
    """Whether it is a filer's note that explains its redactions, and no part of the document's own words."""
    return bool(_LEGEND.search(text.lower()))  # several times quicker than ignoring case


class Subject:
    def __init__(self, pages: list[Page], outline: Outline) -> None:
        self.pages, self.outline = pages, outline
        self.body = BodyText(pages)
        self.text = self.body.text

    @cached_property
    def source(self) -> DocumentText:
        return DocumentText(Document(path="", pages=self.pages, page_count=self.pages[-1].number), self.outline)

    @cached_property
    def opening(self) -> list[tuple[Line, int]]:
        """The first lines, each with its offset, without the table of contents and the filer's legends."""
        lines, chars = [], 0
        for line, start in zip(self.body.lines, self.body.line_starts, strict=False):
            if chars > _OPENING_CHARS:
                break
            if not self.outline.is_contents(line.start) and not (is_legend(line.text) and "(“" not in line.text):
                lines.append((line, start))
                chars += len(line.text)
        return lines

    @cached_property
    def preamble(self) -> list[tuple[int, int]]:
        """The stretches of the opening that come before the recitals and the first clause."""
        stretches: list[tuple[int, int]] = []
        for line, start in self.opening:
            division = self.outline.at(line.start)
            has_begun = division and (division.part == RECITALS or (division.clause and not division.part))
            if stretches and (has_begun or _RECITAL.match(line.text)):
                break
            joins = stretches and stretches[-1][1] + 1 == start
            stretches.append((stretches.pop()[0] if joins else start, start + len(line.text)))
        return stretches

    @cached_property
    def first_words(self) -> list[tuple[int, int]]:
        """The first paragraphs whatever their structure, for a document that names its parties in its first clause."""
        prose = [(start, start + len(line.text)) for line, start in self.opening if len(line.text) > LONGEST_TITLE]
        return prose[:_FIRST_PARAGRAPHS]

    @cached_property
    def terms_end(self) -> int:
        """The offset at which the signatures or the attachments begin."""
        clauses = [one.start for one in self.outline.divisions if one.clause and not one.part]
        ends = (one.start for one in self.outline.divisions if one.part == SIGNATURES or one.is_attachment)
        end = next((start for start in ends if not clauses or start > clauses[len(clauses) // 2]), None)
        return self.body.offset(end) if end else len(self.text)

    def is_attached(self, offset: int) -> bool:
        division = self.outline.at(self.body.position(offset))
        return bool(division and division.attachment)

    def evidence(self, start: int, end: int, *, in_sentence: bool = False) -> Evidence:
        if in_sentence:
            start, end = self.body.sentence(start, end, _QUOTE_REACH)
        return self.evidence_in(self.source.stretch(self.body.position(start), self.body.position(end)))

    def evidence_in(self, segments: list[Segment]) -> Evidence:
        page = self.source.pages[segments[0].block].number
        return Evidence(self.source.prose(segments), page, labels.label(self.source, segments))

    def fact(self, found: Found | None, *, in_sentence: bool = False) -> Fact | None:
        return Fact(found.value, self.evidence(found.start, found.end, in_sentence=in_sentence)) if found else None
