"""Which reference each of a memo's quotations is cited to.

The first of these that there is counts: a reference just after the quotation, its footnote, the references before it
in its sentence, one in brackets later in that sentence, and the other cells of its row. For a block quote, the line
below it and the sentence that announces it count too.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from dd_agents.citations.document_text import DocumentText
from dd_agents.citations.sentences import Prose
from dd_agents.citations.words import skeleton
from dd_agents.memos.names import Named, Names, may_be_short_for
from dd_agents.memos.quotations import Quotation, find_blocks, find_marked
from dd_agents.memos.references import Reference, find_references
from dd_agents.memos.story import Paragraph, Story
from dd_agents.model import Block, Document, Page

_SIGNAL = r"(?i:see(?: also)?|cf\.|per|source:|vgl\.|siehe|so|quelle:)"
_EDITORS_NOTE = r"[(\[](?:emphasis|our emphasis|Hervorhebung)[^)\]]{0,40}[)\]]"
_JUST_AFTER = re.compile(
    rf"[ \xa0.,;:*_]*(?:{_EDITORS_NOTE}[ .,]*)?(?P<opens>[(\[—–]|--?)?[ *_`\[]*"
    rf"(?:(?P<word>{_SIGNAL}|in|under|at|from|gemäß|laut|nach)[ *_]+)?(?:(?:the|de[mr]) )?[“„\"*_`]*"
)
_ENDS_THERE = re.compile(r"""[ *_`”“"]*(?:[.;)\]\n]|$)""")
_SHORT_NAME = re.compile(r"[(,;] ?(?:(?:the|hereinafter|hereafter|nachfolgend|im Folgenden|der|die|das)[ :,]+)*[*_]*$")
_SHORT_NAME_REACH = 120  # characters from a document's name, for its date and parties
_PLACE_COLUMN = re.compile(
    r"(?i)\W*(?:(page|pages|pp?|seite)|(clause|section|article|cl|§|ziffer|klausel|provision))\b\W*(?:no|nr|ref)?\W*"
)


class CitedQuotation(NamedTuple):
    story: Story
    quotation: Quotation
    references: list[Reference]  # any of them will do
    cited_as: str | None
    context: Named | None  # the document last spoken of, for a quotation whose citation names none

    @property
    def where(self) -> str:
        return self.story.paragraphs[self.story.index_at(self.quotation.start)].where


def find_cited(story: Story, names: Names) -> list[CitedQuotation]:
    """Every quotation, in the order of reading. Those of a note come at its mark."""
    for one in [story, *(note for _, note in story.notes)]:
        _Text(one, names).learn_short_names(names)
    return list(_Reader(names).read(_Text(story, names)))


class _Text:
    """One story, with its quotations, references and sentences."""

    def __init__(self, story: Story, names: Names) -> None:
        self.story, self.text = story, story.text
        marked = list(find_marked(story))
        self.terms = [one for one in marked if one.is_term]
        # The name of a sheet or a file may stand in quotation marks too.
        quotations = [one for one in marked if not one.is_term and not self._is_name(one, names)]
        self.references = find_references(_blanked(self.text, quotations), names)
        for block in find_blocks(story):
            if quotation := self._block_quote(block, quotations):
                quotations = [one for one in quotations if not quotation.start <= one.start < quotation.end] + [
                    quotation
                ]
                self.references = [one for one in self.references if not quotation.start <= one.start < quotation.end]
        self.quotations = sorted(quotations)

    def learn_short_names(self, names: Names) -> None:
        """`the Supply Agreement with Acme (the “MSA”)`, or `“MSA” means Contracts/msa.pdf`."""
        documents = [one for one in self.references if one.document and one.document.paths]
        for term in self.terms:
            short = term.text.strip("*_., ")
            before = next((one for one in reversed(documents) if one.start < term.start), None)
            after = next((one for one in documents if one.start > term.end), None)
            if (
                after
                and after.document
                and re.fullmatch(r"[*_]*(?: means |: |\n| = )(?:the )?[*_`]*", self.text[term.end : after.start])
            ):
                names.add_short_name(short, after.document)
            elif before and before.document and _SHORT_NAME.search(self.text, max(0, term.start - 40), term.start):
                gap = _SHORT_NAME.sub("", self.text[min(before.end, term.start) : term.start])
                is_near = len(gap) <= _SHORT_NAME_REACH and "\n" not in gap
                if not skeleton(gap) or (is_near and may_be_short_for(short, before.document.name)):
                    names.add_short_name(short, before.document)

    def between(self, start: int, end: int) -> list[Reference]:
        low, high = (bisect_left(self.references, offset, key=lambda one: one.start) for offset in (start, end))
        return self.references[low:high]

    def paragraph(self, offset: int) -> Paragraph:
        return self.story.paragraphs[self.story.index_at(offset)]

    def sentence_ends(self) -> list[int]:
        """Where the memo's own sentences end. A full stop at the end of a quotation is one of them."""
        inner = [one._replace(start=one.start + 2, end=one.end - 2) for one in self.quotations]
        cited = [Quotation(one.start + 1, one.end - 1, "") for one in self.references]
        text = _blanked(self.text, [*inner, *cited], "x")
        prose = Prose(DocumentText(Document(path="", pages=[Page(1, blocks=[Block(text)])])), "body")
        ends = {one.end for one in prose.breaks(0, len(text)) if one.ends_sentence}
        return sorted(ends | {0} | {one.end + 1 for one in self.story.paragraphs if not self._runs_on(one)})

    def is_only_references(self, paragraph: Paragraph) -> bool:
        own = self.between(paragraph.start, paragraph.end)
        rest = _blanked(
            self.text[paragraph.start : paragraph.end],
            [Quotation(one.start - paragraph.start, one.end - paragraph.start, "") for one in own],
        )
        return bool(own) and not skeleton(re.sub(rf"\b(?:{_SIGNAL}|(?i:the|and|und))(?!\w)|{_EDITORS_NOTE}", "", rest))

    def _runs_on(self, paragraph: Paragraph) -> bool:
        """As over a page end."""
        around = self.text[paragraph.end - 1 : paragraph.end + 2]
        return paragraph.kind == "text" and bool(re.fullmatch(r"[^.:;!?]\n[a-z(]|[a-z,]\n[“„\"]", around))

    def _is_name(self, quotation: Quotation, names: Names) -> bool:
        if re.search(
            r"\b(?:sheet|tab|under) $", self.text[max(0, quotation.start - 8) : quotation.start]
        ) and self.text[max(0, quotation.start - 8) : quotation.start].count(", "):
            return True
        return any(end - start == len(quotation.text) for start, end, _ in names.find(quotation.text[:300]))

    def _block_quote(self, block: range, marked: list[Quotation]) -> Quotation | None:
        """The block without its attribution; unless it stands in quotation marks anyway."""
        paragraphs = [self.story.paragraphs[index] for index in block]
        while paragraphs and self.is_only_references(paragraphs[-1]):
            paragraphs.pop()
        if not paragraphs:
            return None
        start, end = paragraphs[0].start, paragraphs[-1].end
        for last in self.between(start, end)[-1:]:
            opening = re.search(rf"\s(?:[(\[]|[—–] ?|-- )(?:{_SIGNAL} )?(?:the )?$", self.text[start : last.start])
            is_cited = (
                last.document
                or last.is_same
                or last.pages
                or self.text[start : last.start].rstrip(" ([—–").endswith(".")
            )
            if opening and is_cited and not skeleton(self.text[last.end : end]):
                end = start + opening.start()
        text = self.text[start:end]
        quoted = sum(one.end - one.start for one in marked if start <= one.start < end)
        if 2 * quoted > len(text) or not skeleton(text):
            return None
        return Quotation(start, end, text.strip(), is_block=True, is_doubtful=paragraphs[0].kind == "indented")


class _Reader:
    """Goes through a memo as a person does, remembering what was cited last."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._last: Reference | None = None  # what "ibid." stands for
        self._context: Named | None = None

    def read(self, text: _Text) -> Iterator[CitedQuotation]:
        notes = [(offset, _Text(note, self._names)) for offset, note in text.story.notes]
        contexts: dict[Quotation, Named | None] = {}
        in_notes: list[tuple[int, CitedQuotation]] = []
        events: list[tuple[int, Quotation | int | _Text]] = [(one.start, one) for one in text.quotations]
        events += [*((one.start, index) for index, one in enumerate(text.references)), *notes]
        for offset, event in sorted(events, key=lambda pair: pair[0]):
            if isinstance(event, Quotation):
                contexts[event] = self._context
            elif isinstance(event, int):
                text.references[event] = self._resolve(text, text.references[event])
            else:
                in_notes += [(offset, cited) for cited in self.read(event)]
        pairs = _Pairs(text, notes)
        own = []
        for quotation in text.quotations:
            references, cited_as = pairs.citation_of(quotation)
            if references or not quotation.is_doubtful:
                own.append(
                    (quotation.start, CitedQuotation(text.story, quotation, references, cited_as, contexts[quotation]))
                )
        yield from (cited for _, cited in sorted(own + in_notes, key=lambda pair: pair[0]))

    def _resolve(self, text: _Text, reference: Reference) -> Reference:
        if reference.is_same and (last := self._last):
            place = reference if reference.has_place else last
            reference = place._replace(
                start=reference.start, end=reference.end, document=reference.document or last.document or self._context
            )
        if reference.has_place or (reference.document and (not self._last or _is_set_apart(text, reference))):
            self._last = reference
        if reference.document and reference.document.paths:
            self._context = reference.document
        return reference


class _Pairs:
    def __init__(self, text: _Text, notes: list[tuple[int, _Text]]) -> None:
        self._text, self._notes = text, notes
        self._ends = text.sentence_ends()
        self._after = {one: self._just_after(one) for one in text.quotations}
        self._spoken_for = {reference.start for references in self._after.values() for reference in references}

    def citation_of(self, quotation: Quotation) -> tuple[list[Reference], str | None]:
        text = self._text
        start, end = self._sentence(quotation)
        before = [one for one in text.between(start, quotation.start) if one.start not in self._spoken_for]
        earlier = max((one.end for one in text.quotations if start <= one.start < quotation.start), default=start)
        before_own = [one for one in before if one.start >= earlier] or before
        later = [one for one in text.between(quotation.end, end) if _is_set_apart(text, one)]
        row = self._row(quotation)
        choices = [
            (text, self._after[quotation]),
            self._note(quotation.end - 2, end),
            (text, before_own),
            (text, later[:1]),
            self._note(start, quotation.start),
            (text, row),
        ]
        filled = [(owner, references) for owner, references in choices if references]
        if not filled:
            return [], None
        # "The MSA says “…” (clause 8)": one gives the document, and another the place.
        owner, chosen = next((pair for pair in filled if any(one.has_place for one in pair[1])), filled[0])
        nearest = filled[0][1]
        if nearest is not before_own and all(any(one.document for one in group) for group in (chosen, nearest)):
            owner, chosen = filled[0]
        nearby = [
            *reversed(chosen),
            *(one for _, references in filled for one in reversed(references)),
            *reversed(before),
        ]
        document = next(
            (one.document for one in nearby if one.document and (one.document.paths or not one.has_place)), None
        )
        placed = [one._replace(document=one.document or document) for one in chosen if one.has_place]
        plain = [one for one in chosen if not one.has_place and all(other.document != one.document for other in placed)]
        cited_as = "; ".join(dict.fromkeys(_wording(owner, one) for one in chosen))
        return placed + plain, cited_as

    def _sentence(self, quotation: Quotation) -> tuple[int, int]:
        """For a quotation that opens its paragraph, it starts with the sentence that announces it with a colon."""
        ends, text = self._ends, self._text.text
        index = bisect_right(ends, quotation.start) - 1
        if index and not skeleton(text[ends[index] : quotation.start]):
            first = self._text.story.index_at(quotation.start)
            while first and self._is_quoted_item(self._text.story.paragraphs[first - 1]):
                first -= 1
            lead_in = self._text.story.paragraphs[first - 1] if first else None
            opens = self._text.paragraph(quotation.start).start == ends[index]
            if opens and lead_in and lead_in.row is None and text[: lead_in.end].rstrip(" *_").endswith(":"):
                index = bisect_right(ends, lead_in.end - 1) - 1
        following = bisect_left(ends, quotation.end)
        return ends[index], ends[following] if following < len(ends) else len(text)

    def _is_quoted_item(self, paragraph: Paragraph) -> bool:
        return bool(re.match(r"""\W{0,4}["“„‘]""", self._text.text[paragraph.start : paragraph.start + 6]))

    def _just_after(self, quotation: Quotation) -> list[Reference]:
        text = self._text
        paragraph = text.paragraph(quotation.end - 1)
        following = text.between(quotation.end, paragraph.end + 1)
        if not following and not skeleton(text.text[quotation.end : paragraph.end]) and paragraph.end < len(text.text):
            below = text.paragraph(paragraph.end + 1)
            is_attribution = below.kind not in ("heading", "cell") and text.is_only_references(below)
            is_set_off = quotation.is_block or not skeleton(text.text[paragraph.start : quotation.start])
            is_title = text.text[: below.end].rstrip("*_").endswith(":") or not (
                is_set_off or re.match(r"[(\[—–]|Source|Quelle", text.text[below.start : below.start + 6])
            )
            return text.between(below.start, below.end) if is_attribution and not is_title else []
        gap = _JUST_AFTER.fullmatch(text.text, quotation.end, following[0].start) if following else None
        if not gap:
            return []
        chosen = following[:1]
        for one in following[1:]:
            if not re.fullmatch(
                rf"\)?(?:[;,]| and| und) (?:{_SIGNAL} )?(?:the )?", text.text[chosen[-1].end : one.start]
            ):
                break
            chosen.append(one)
        starts_sentence = bisect_right(self._ends, following[0].start) > bisect_left(self._ends, quotation.end)
        if gap["opens"] or _ENDS_THERE.match(text.text, chosen[-1].end) or text.text[chosen[-1].end - 1] == ".":
            return chosen
        return chosen[:1] if gap["word"] and not starts_sentence and not re.search("[,;]", gap[0]) else []

    def _note(self, start: int, end: int) -> tuple[_Text, list[Reference]]:
        """The first note between these offsets that cites anything for the text, and not for a quotation of its own."""
        for offset, note in self._notes:
            if start < offset < end or (offset == end == len(self._text.text)):
                own_quotation = min(
                    (one.start for one in note.quotations if not one.is_doubtful), default=len(note.text)
                )
                if references := note.between(0, own_quotation):
                    return note, references
        return self._text, []

    def _row(self, quotation: Quotation) -> list[Reference]:
        """What the other cells of the row cite, as one reference where they complete one another."""
        text, own = self._text, self._text.paragraph(quotation.start)
        found: list[Reference] = []
        for cell in text.story.paragraphs if own.row is not None else ():
            if cell.row == own.row and cell != own:
                references = _bare_place(text, cell) or text.between(cell.start, cell.end)
                is_remark = 2 * sum(one.end - one.start for one in references) < cell.end - cell.start
                found += [one for one in references if not is_remark or (one.document and one.has_place)]
        whole = reduce(lambda one, other: one and one.joined(other), found[1:], found[0] if found else None)
        return [whole] if whole else found


def _bare_place(text: _Text, cell: Paragraph) -> list[Reference]:
    """`12` in a column that is headed "Page"."""
    value, column = text.text[cell.start : cell.end].strip(), _PLACE_COLUMN.fullmatch(cell.header)
    pages = re.fullmatch(r"(\d{1,5})(?: ?[-–] ?(\d{1,5}))?", value)
    if column and column[1] and pages:
        return [Reference(cell.start, cell.end, pages=range(int(pages[1]), max(map(int, pages.groups(pages[1]))) + 1))]
    is_clause = column and column[2] and re.fullmatch(r"(?:\d|[IVX]+\b|\()[\w.() ]{0,20}", value)
    return [Reference(cell.start, cell.end, clauses=(value,))] if is_clause else []


def _is_set_apart(text: _Text, reference: Reference) -> bool:
    """Whether it stands in brackets or by itself, as a citation does, and is not the subject of a sentence."""
    before = text.text[text.paragraph(reference.start).start : reference.start][-30:]
    return bool(
        re.search(rf"(?:^|[(\[])[\s*_`]*(?:{_SIGNAL} )?(?:the )?$", before)
        and _ENDS_THERE.match(text.text, reference.end)
    )


def _wording(text: _Text, reference: Reference) -> str:
    wording = text.text[reference.start : reference.end]
    if reference.document and "\n" in wording:  # cells of a row, between which others may stand
        wording = ", ".join(filter(None, [reference.document.name, str(reference.claims[0])]))
    return " ".join(wording.split()) + ")" * (wording.count("(") > wording.count(")"))


def _blanked(text: str, stretches: list[Quotation], filler: str = "¤") -> str:
    characters = list(text)
    for start, end, *_ in stretches:
        characters[start:end] = filler * len(characters[start:end])
    return "".join(characters)
