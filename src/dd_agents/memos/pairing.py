"""Which references each of a memo's quotations is cited to.

The first of these that there is counts: a reference just after the quotation, its footnote, the references before it
in its sentence, one in brackets later in that sentence, and the other cells of its row. For a block quote, the line
below it and the sentence that announces it count too.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from dd_agents.memos.marked_text import MarkedText
from dd_agents.memos.quotations import Quotation
from dd_agents.memos.references import SIGNAL, Reference
from dd_agents.memos.story import Paragraph

_JUST_AFTER = re.compile(
    r"[ \xa0.,;:*_]*(?:[(\[](?:emphasis|our emphasis|Hervorhebung)[^)\]]{0,40}[)\]][ .,]*)?"
    r"(?P<opens>[(\[—–]|--?)?[ *_`\[]*(?:[^\[\]\n]{1,80}\]\(<?)?"  # the text of a link
    rf"(?:(?P<word>{SIGNAL}|in|under|at|from|gemäß|laut|nach)[ *_]+)?(?:(?:the|de[mr]) )?[“„\"*_`]*"
)
_AND_ALSO = re.compile(rf"\)?(?:[;,]| and| und) (?:{SIGNAL} )?(?:the )?")
_ATTRIBUTION = re.compile(r"[*_]*(?:[(\[—–]|Source|Quelle)")
_QUOTED_ITEM = re.compile(r"""\W{0,4}["“„‘]""")
_PAGE_COLUMN = re.compile(r"(?i)\W*(?:pages?|pp?|seite)\b\W*(?:no|nr|ref)?\W*")
_CLAUSE_COLUMN = re.compile(
    r"(?i)[^\w§]*(?:(?:clause|section|article|cl|ziffer|klausel|provision)\b|§)\W*(?:no|nr|ref)?\W*"
)


class _Found(NamedTuple):
    text: MarkedText  # the quotation's own, or a note
    references: list[Reference]

    @property
    def has_place(self) -> bool:
        return any(one.has_place for one in self.references)

    @property
    def is_outside_room(self) -> bool:
        """As a statute is."""
        return all(one.document and not (one.document.paths or one.document.is_sure) for one in self.references)

    @property
    def has_document(self) -> bool:
        return any(one.document for one in self.references)


class Pairs:
    def __init__(self, text: MarkedText, notes: list[tuple[int, MarkedText]]) -> None:
        self._text, self._notes = text, notes
        self._after = {one: self._just_after(one) or self._line_below(one) for one in text.quotations}
        self._spoken_for = {reference.start for references in self._after.values() for reference in references}

    def citation_of(self, quotation: Quotation) -> tuple[list[Reference], str | None]:
        """The references of which any will do, and the memo's own words for them."""
        text = self._text
        start, end = self._sentence(quotation)
        before = [one for one in text.references_in(start, quotation.start) if one.start not in self._spoken_for]
        earlier = max((one.end for one in text.quotations_in(start, quotation.start)), default=start)
        in_prose = _Found(text, [one for one in before if one.start >= earlier] or before)
        later = [one for one in text.references_in(quotation.end, end) if text.is_set_apart(one)]
        choices = [
            _Found(text, self._after[quotation]),
            self._note(quotation.end - 2, end),
            in_prose,
            _Found(text, later[:1]),
            self._note(start, quotation.start),
            _Found(text, self._row(quotation)),
        ]
        if not (filled := [one for one in choices if one.references]):
            return [], None
        filled = [one for one in filled if not one.is_outside_room] or filled
        # In "The MSA says “…” (clause 8)" one gives the document, and another the place.
        nearest, chosen = filled[0], next((one for one in filled if one.has_place), filled[0])
        if nearest is not in_prose and nearest.has_document and chosen.has_document:
            chosen = nearest
        around = [*chosen.references[::-1], *(one for found in filled for one in found.references[::-1]), *before[::-1]]
        wordings = dict.fromkeys(_wording(chosen.text, one) for one in chosen.references)
        return _completed(chosen.references, around), "; ".join(wordings)

    def _sentence(self, quotation: Quotation) -> tuple[int, int]:
        """For a quotation that opens its paragraph, it starts with the sentence that announces it with a colon."""
        text, story, starts = self._text, self._text.story, self._text.sentence_starts
        index, inside = story.index_at(quotation.start), quotation.start
        if not text.has_words(story.paragraphs[index].start, quotation.start):
            while index and _QUOTED_ITEM.match(text.text, *story.paragraphs[index - 1][:2]):
                index -= 1
            if index and (above := story.paragraphs[index - 1]).row is None and story.announces(above):
                inside = above.end - 1
        following = bisect_left(starts, quotation.end)
        return starts[bisect_right(starts, inside) - 1], starts[following] if following < len(starts) else len(
            text.text
        ) + 1

    def _just_after(self, quotation: Quotation) -> list[Reference]:
        text = self._text
        following = text.references_in(quotation.end, text.story.paragraph_at(quotation.end - 1).end)
        gap = _JUST_AFTER.fullmatch(text.text, quotation.end, following[0].start) if following else None
        if not gap:
            return []
        chosen = following[:1]
        for one in following[1:]:
            if not _AND_ALSO.fullmatch(text.text, chosen[-1].end, one.start):
                break
            chosen.append(one)
        if gap["opens"] or text.is_closed(chosen[-1]):
            return chosen
        # It may open the next sentence or clause: "“…”, and in clause 9 it says".
        is_parted = re.search("[.,;]", text.text[quotation.end - 2 : chosen[0].start])
        return chosen[:1] if gap["word"] and not is_parted else []

    def _line_below(self, quotation: Quotation) -> list[Reference]:
        text, story = self._text, self._text.story
        last = story.paragraph_at(quotation.end - 1)
        below = story.paragraph_at(last.end + 1)
        if below is last or below.kind in ("heading", "cell") or text.has_words(quotation.end, last.end):
            return []
        is_set_off = not text.has_words(story.paragraph_at(quotation.start).start, quotation.start)
        is_attribution = (is_set_off or _ATTRIBUTION.match(text.text, below.start)) and not story.announces(below)
        return text.references_in(*below[:2]) if is_attribution and text.is_only_references(below) else []

    def _note(self, start: int, end: int) -> _Found:
        """The first note between these offsets that cites anything for the text, and not for a quotation of its own."""
        low, high = (bisect_left(self._notes, offset, key=lambda note: note[0]) for offset in (start + 1, end))
        for _, note in self._notes[low:high]:
            own = next((one.start for one in note.quotations if not one.is_doubtful), len(note.text))
            if references := note.references_in(0, own):
                return _Found(note, references)
        return _Found(self._text, [])

    def _row(self, quotation: Quotation) -> list[Reference]:
        """What the other cells of the row cite, as one reference where they complete one another."""
        text = self._text
        cells = {cell: text.references_in(*cell[:2]) for cell in text.story.beside(quotation.start)}
        found = [
            one for cell, own in cells.items() for one in _bare_place(text, cell) or own * text.is_only_references(cell)
        ]
        # A remark may mention other documents and clauses, so it counts only for what the citing cells lack.
        remarks = [one for own in cells.values() for one in own if one not in found and one.document]
        if not any(one.document for one in found):
            found += [one for one in remarks if not (found and one.has_place)][:1]
        whole = found[0] if found else None
        for other in found[1:]:
            whole = whole and whole.joined(other)
        return [whole] if whole else found


def _completed(chosen: list[Reference], around: list[Reference]) -> list[Reference]:
    """Each place with the nearest document. A document that is named without a place must not excuse a wrong one."""
    named = (one.document for one in around if one.document and (one.document.paths or not one.has_place))
    document = next(named, None)
    placed = [one._replace(document=one.document or document) for one in chosen if one.has_place]
    taken = {path for one in placed if one.document for path in one.document.paths}
    return placed + [
        one
        for one in chosen
        if not one.has_place and one.document not in [other.document for other in placed]
        if not taken or (one.document and one.document.is_sure and taken.isdisjoint(one.document.paths))
    ]


def _bare_place(text: MarkedText, cell: Paragraph) -> list[Reference]:
    """`12` in a column that is headed "Page"."""
    value = text.text[cell.start : cell.end].strip()
    if _PAGE_COLUMN.fullmatch(cell.header) and re.fullmatch(r"\d{1,5}(?: ?[-–] ?\d{1,5})?", value):
        pages = [int(number) for number in re.findall(r"\d+", value)]
        return [Reference(cell.start, cell.end, pages=range(pages[0], max(pages) + 1))]
    is_clause = _CLAUSE_COLUMN.fullmatch(cell.header) and re.fullmatch(r"(?:\d|[IVX]+\b|\()[\w.() ]{0,20}", value)
    return [Reference(cell.start, cell.end, clauses=(value,))] if is_clause else []


def _wording(text: MarkedText, reference: Reference) -> str:
    wording = text.text[reference.start : reference.end]
    if "\n" in wording:  # cells of a row, between which others may stand
        wording = ", ".join(filter(None, [reference.document and reference.document.name, str(reference.claims[0])]))
    return " ".join(wording.split()) + ")" * (wording.count("(") > wording.count(")"))
