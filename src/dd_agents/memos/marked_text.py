"""One story with its quotations, references and sentences marked."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.sentences import Prose
from dd_agents.citations.words import skeleton
from dd_agents.memos.names import Names
from dd_agents.memos.quotations import Quotation, find_blocks, find_marked
from dd_agents.memos.references import SIGNAL, Reference, find_references
from dd_agents.memos.story import Paragraph, Story
from dd_agents.model import Block, Document, Page

_NAMES_A_PLACE = re.compile(r", (?:sheet|tab|under) $")  # as our own labels do, with the name in quotation marks
_OPENS_CITATION = re.compile(rf"(?:^|[(\[])[\s*_`]*(?:{SIGNAL} )?(?:the )?$")
_OPENS_ATTRIBUTION = re.compile(rf"\s(?:[(\[]|[—–] ?|-- )(?:{SIGNAL} )?(?:the )?$")
_CLOSES_CITATION = re.compile(r"""[ *_`”“">]*(?:[.;)\]\n]|$)""")
_FILLER = re.compile(rf"(?i)\b(?:{SIGNAL}|the|and|und|(?:our )?emphasis(?: added)?)(?!\w)")
_LONGEST_OPENING = 30  # characters
_LONGEST_NAME = 300


class MarkedText:
    def __init__(self, story: Story, names: Names) -> None:
        self.story, self.text = story, story.text
        marked = list(find_marked(story))
        self.terms = [one for one in marked if one.is_term]
        self.quotations = [one for one in marked if not one.is_term and not self._is_name(one, names)]
        self.references = find_references(_blanked(self.text, (one[:2] for one in self.quotations)), names)
        for block in filter(None, [self._block_quote(paragraphs) for paragraphs in find_blocks(story)]):
            self.quotations[_within(self.quotations, block.start, block.end)] = [block]
            del self.references[_within(self.references, block.start, block.end)]

    def references_in(self, start: int, end: int) -> list[Reference]:
        return self.references[_within(self.references, start, end)]

    def quotations_in(self, start: int, end: int) -> list[Quotation]:
        return self.quotations[_within(self.quotations, start, end)]

    def has_words(self, start: int, end: int) -> bool:
        return bool(skeleton(self.text[start:end]))

    @cached_property
    def sentence_starts(self) -> list[int]:
        """Of the memo's own sentences. A full stop at the end of a quotation ends one too."""
        insides = [(one.start + 2, one.end - 2) for one in self.quotations]
        insides += [(one.start + 1, one.end - 1) for one in self.references]
        text = _blanked(self.text, insides, "x")
        prose = Prose(DocumentText(Document(path="", pages=[Page(1, blocks=[Block(text)])])), "body")
        starts = {one.end for one in prose.breaks(0, len(text)) if one.ends_sentence}
        return sorted(starts | {0} | {one.start for one in self.story.paragraphs if not self._runs_on(one)})

    def is_only_references(self, paragraph: Paragraph) -> bool:
        start, end = paragraph[:2]
        own = [(one.start - start, one.end - start) for one in self.references_in(start, end)]
        return bool(own) and not skeleton(_FILLER.sub("", _blanked(self.text[start:end], own)))

    def is_set_apart(self, reference: Reference) -> bool:
        """Whether it stands in brackets or by itself, as a citation does, and is not the subject of a sentence."""
        start = max(self.story.paragraph_at(reference.start).start, reference.start - _LONGEST_OPENING)
        return bool(_OPENS_CITATION.search(self.text[start : reference.start])) and self.is_closed(reference)

    def is_closed(self, reference: Reference) -> bool:
        """Whether a bracket or a sentence ends with it."""
        return self.text[reference.end - 1] == "." or bool(_CLOSES_CITATION.match(self.text, reference.end))

    def _runs_on(self, paragraph: Paragraph) -> bool:
        """Whether it only goes on with the sentence of the page before."""
        above = self.story.paragraph_at(max(0, paragraph.start - 1))
        turns_page = above.where != paragraph.where and paragraph.where.startswith("p. ")
        return turns_page and above.kind == "text" and self.text[above.end - 1 : above.end] not in ".:;!?"

    def _is_name(self, quotation: Quotation, names: Names) -> bool:
        if _NAMES_A_PLACE.search(self.text, max(0, quotation.start - _LONGEST_OPENING), quotation.start):
            return True
        return any(end - start == len(quotation.text) for start, end, _ in names.find(quotation.text[:_LONGEST_NAME]))

    def _block_quote(self, paragraphs: list[Paragraph]) -> Quotation | None:
        """The block without its attribution; unless it stands in quotation marks anyway."""
        while paragraphs and self.is_only_references(paragraphs[-1]):
            paragraphs.pop()
        if not paragraphs:
            return None
        start, end = paragraphs[0].start, paragraphs[-1].end
        for last in self.references_in(start, end)[-1:]:
            opening = _OPENS_ATTRIBUTION.search(self.text, start, last.start)
            if opening and not self.has_words(last.end, end):
                # The source's own sentence may end in "(Section 5)".
                is_ours = last.document or last.is_same or last.pages or self.text[opening.start() - 1] == "."
                end = opening.start() if is_ours else end
        quoted = sum(one.end - one.start for one in self.quotations_in(start, end))
        if 2 * quoted > end - start or not self.has_words(start, end):
            return None
        is_doubtful = paragraphs[0].kind == "indented"
        return Quotation(start, end, self.text[start:end].strip(), is_block=True, is_doubtful=is_doubtful)


def _within(marked: list[Quotation] | list[Reference], start: int, end: int) -> slice:
    """Those that start between the offsets."""
    return slice(*(bisect_left(marked, offset, key=lambda one: one[0]) for offset in (start, end)))


def _blanked(text: str, stretches: Iterable[tuple[int, int]], filler: str = "¤") -> str:
    characters = list(text)
    for start, end in stretches:
        characters[start:end] = filler * len(characters[start:end])
    return "".join(characters)
