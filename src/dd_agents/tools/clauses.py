"""A document's outline, its clauses and its definitions, in replies of bounded size."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from dd_agents.citations import labels
from dd_agents.citations.answers import gap_notes, unread_sentence
from dd_agents.citations.document_text import DocumentText
from dd_agents.errors import UsageError
from dd_agents.structure.lines import last_mark
from dd_agents.structure.lookup import Lookup
from dd_agents.structure.numerals import clause_key
from dd_agents.structure.outline import Division, Position
from dd_agents.structure.vocabulary import any_of
from dd_agents.tools.budget import REPLY_BYTES, fitting_length, size_of
from dd_agents.tools.clause_answers import (
    ClauseText,
    DefinedTerm,
    DocumentOutline,
    Excerpt,
    OutlineEntry,
    ReferredClause,
    TermDefinitions,
)
from dd_agents.tools.document_cache import Loaded, Shelf
from dd_agents.tools.room_index import omissions_within

if TYPE_CHECKING:
    from dd_agents.structure.definitions import Definition
    from dd_agents.structure.references import Reference

_CLAUSE_BYTES = REPLY_BYTES * 2 // 3  # the rest is for what the clause leans on
_REFERRED_BYTES, _DEFINITION_BYTES, _MENTION_BYTES = 3_000, 1_200, 500  # of each, beside a clause
_LEAD_IN_CHARS = 600
_PARAGRAPH_OF = re.compile(rf" *{any_of('paragraph_of')} *(\d+)")
_MOST_NAMED = 30  # of the references that lead nowhere
_CLAUSE_WORD = rf"{any_of('article', 'section', 'clause', 'clauses', 'report')}|(?i:recital|cl\.)"
_NAMED_CLAUSE = re.compile(rf"(?:(?P<part>.+?),? )??(?:{_CLAUSE_WORD})\s*(?P<number>.+)")


def outline(shelf: Shelf, path: str, depth: int | None, offset: int) -> DocumentOutline:
    document, content_id = shelf.find(path)
    tree = shelf.store.outline(content_id)
    entries = [
        OutlineEntry(
            clause=one.clause if one.kind == "clause" else None,
            part=one.part,
            heading=one.heading,
            page_number=one.start[0],
            level=tree.depth(one),
        )
        for one in tree.divisions
        if depth is None or tree.depth(one) <= depth
    ]
    answer = DocumentOutline(
        source_path=document.path,
        clauses=[],
        total=len(entries),
        next_offset=None,
        gaps=gap_notes(document.path, document.gaps),
        source_changed=shelf.changed(document.path),
    )
    room = REPLY_BYTES - size_of(answer)
    for index in range(offset, len(entries)):
        if (room := room - size_of(entries[index]) - 1) < 0 and answer["clauses"]:
            answer["next_offset"] = index
            break
        answer["clauses"].append(entries[index])
    return answer


def clause(shelf: Shelf, path: str, number: str, part: str | None, offset: int) -> ClauseText:
    loaded = shelf.load(path)
    source, document = loaded.source, loaded.source.document
    division, notes = _find(loaded.lookup, number.strip(), part, document.path)
    segments = source.stretch(division.start, division.end)
    whole = source.prose(segments)
    text = whole[offset : offset + fitting_length(whole[offset:], _CLAUSE_BYTES)]
    first, last = (source.pages[segment.block].number for segment in (segments[0], segments[-1]))
    own = [one for one in loaded.references if division.holds(one.start) and one.text in " ".join(text.split())]
    answer = ClauseText(
        source_path=document.path,
        clause=division.clause,
        part=division.part,
        heading=division.heading,
        label=labels.label(source, segments, division),
        page_number=first,
        end_page_number=last,
        lead_in=_lead_in(source, division),
        text=text,
        next_offset=offset + len(text) if offset + len(text) < len(whole) else None,
        doubtful=labels.is_doubtful(source, segments),
        omissions=omissions_within(shelf, document.path, shelf.find(path)[1], *source.bounds(segments)),
        definitions=[],
        references=[],
        external_references=_distinct(one.text for one in own if one.is_external),
        unresolved_references=_distinct(_wording(one) for one in own if not (one.targets or one.is_external)),
        referred_to_by=[],
        note=None,
        gaps=gap_notes(document.path, document.gaps, first, last),
        source_changed=shelf.changed(document.path),
    )
    notes += _add_context(answer, loaded, division, own)
    answer["note"] = " ".join(notes) or None
    return answer


def definition(shelf: Shelf, path: str, term: str) -> TermDefinitions:
    loaded = shelf.load(path)
    document, found = loaded.source.document, loaded.definitions.of(term[:200])
    gaps = gap_notes(document.path, document.gaps)
    answer = TermDefinitions(
        source_path=document.path,
        term=term[:200],
        definitions=[],
        note=None,
        gaps=gaps,
        source_changed=shelf.changed(document.path),
    )
    for one in found:
        room = REPLY_BYTES - _MENTION_BYTES - size_of(answer)
        if room < _DEFINITION_BYTES:
            answer["note"] = f"It is defined in {len(found)} places. search_in_file finds the others."
            break
        answer["definitions"].append(_defined(loaded.source, one, min(room - _MENTION_BYTES, _CLAUSE_BYTES)))
    if not found:
        answer["note"] = f"No definition of it was found.{_similar_terms(loaded, term[:200])}{unread_sentence(gaps)}"
    elif all(one.is_pointer for one in found):
        answer["note"] = "The document only says where the term is defined, which may be in another agreement."
    return answer


def _find(lookup: Lookup, number: str, part: str | None, path: str) -> tuple[Division, list[str]]:
    """The division that is meant, and what the caller should know of the choice."""
    if not part and (whole := lookup.part(number)):
        return whole, []
    if named := _NAMED_CLAUSE.fullmatch(number):
        number, part = named["number"], part or named["part"] or ("Recitals" if "recital" in number.lower() else None)
    number = _PARAGRAPH_OF.sub(r"(\1)", number)
    within = lookup.part(part) if part else None
    if within and not number:
        return within, []
    part = within.part if within else part
    if found := lookup.clauses(number, part) or ([] if part else lookup.anywhere(number)):
        first, *others = found
        places = "; ".join(f"{one.name} on page {one.start[0]}" for one in others[:5])
        return first, [f"This number also stands for: {places}."] * bool(others)
    if above := lookup.nearest(number, part):
        return above, [f"{number} is no clause of its own, so this is {above.clause}."]
    divisions = lookup.outline.divisions
    if titled := [one for one in divisions if (one.heading or "").casefold() == number.casefold() != ""]:
        return titled[0], []
    where = f" in {part[:80]}" if part else ""
    raise UsageError(f"{path} has no clause {number[:80]!r}{where}: get_outline lists its clauses and parts")


def _lead_in(source: DocumentText, division: Division) -> str | None:
    """`(b) assign the Lease` means little without `The Tenant shall not:`."""
    divisions, texts = source.outline.divisions, []
    for above in list(source.outline.lineage(division))[1:]:
        if above.kind == "clause":
            end = min(one.start for one in divisions if one.start > above.start or one is division)
            text = source.prose(source.stretch(above.start, min(end, division.start)))
            if last_mark(text) in ":,—–-" or (text[-1:].islower() and not text.endswith(above.heading or "\0")):
                texts.append(text if len(text) <= _LEAD_IN_CHARS else "… " + text[-_LEAD_IN_CHARS:].partition(" ")[2])
    return "\n".join(reversed(texts)) or None


def _add_context(answer: ClauseText, loaded: Loaded, division: Division, own: list[Reference]) -> list[str]:
    """Name all that the clause leans on, and then fill in the texts for as long as there is room."""
    source = loaded.source
    targets = {one.start: (one, mention) for mention in own for one in mention.targets if not _nested(one, division)}
    answer["references"] = [
        ReferredClause(
            mention=mention.text, heading=one.heading, **_excerpt(source, one.start, one.end, _REFERRED_BYTES, one)
        )
        for one, mention in targets.values()
    ]
    definitions = (loaded.definitions.of(term)[0] for term in loaded.definitions.used_in(answer["text"]))
    answer["definitions"] = [
        _defined(source, one, _DEFINITION_BYTES) for one in definitions if not division.holds(one.start)
    ]
    answer["referred_to_by"] = [
        _excerpt(source, *span, _MENTION_BYTES) for span in dict.fromkeys(_mentions(loaded, division))
    ]
    excerpts: list[Excerpt] = [*answer["references"], *answer["definitions"], *answer["referred_to_by"]]
    excess = size_of(answer) + _MENTION_BYTES - REPLY_BYTES
    notes = ["Some texts did not fit: get_clause and get_definition give them."] * (excess > 0)
    for excerpt in reversed(excerpts):
        if excess > 0:
            excess -= size_of(excerpt["text"]) - len('"",')
            excerpt["text"], excerpt["is_whole"] = "", False
    dropped = 0
    lists: list[list[Any]] = [answer["references"], answer["definitions"], answer["referred_to_by"]]
    while excess > 0 and (longest := max(lists, key=len)):
        excess, dropped = excess - size_of(longest.pop()), dropped + 1
    return notes + [f"{dropped} more entries are left out: ask for a sub-clause."] * bool(dropped)


def _nested(target: Division, division: Division) -> bool:
    """Whether it is the clause itself, within it or around it, as in `this Section 8`."""
    return division.holds(target.start) or target.holds(division.start)


def _mentions(loaded: Loaded, division: Division) -> Iterator[tuple[Position, Position]]:
    """The sentences elsewhere that refer to the clause, to something within it, or to the clause around it."""
    body = loaded.body
    direct = [one for one in loaded.references if any(division.holds(target.start) for target in one.targets)]
    wider = [
        one
        for one in loaded.references
        if any(target.clause and target.holds(division.start) and not target.holds(one.start) for target in one.targets)
    ]
    for reference in (*direct, *wider):
        if not division.holds(reference.start):
            start, end = body.sentence(body.offset(reference.start), body.offset(reference.end), _MENTION_BYTES // 3)
            yield body.position(start), body.position(end)


def _excerpt(
    source: DocumentText, start: Position, end: Position, room: int, division: Division | None = None
) -> Excerpt:
    segments = source.stretch(start, end)
    division, text = division or labels.division_at(source, segments), source.prose(segments)
    length = fitting_length(text, room)
    return Excerpt(
        clause=division.clause if division else None,
        part=division.part if division else None,
        label=labels.label(source, segments, division),
        page_number=start[0],
        text=text[:length].rstrip(),
        is_whole=length == len(text),
    )


def _defined(source: DocumentText, found: Definition, room: int) -> DefinedTerm:
    return DefinedTerm(term=found.term, **_excerpt(source, found.start, found.end, room))


def _wording(reference: Reference) -> str:
    return (
        reference.name
        if reference.kind == "attachment" or not clause_key(reference.name)
        else f"clause {reference.name}"
    )


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))[:_MOST_NAMED]


def _similar_terms(loaded: Loaded, term: str) -> str:
    from rapidfuzz import process

    terms = list(dict.fromkeys(one.term for one in loaded.definitions.all))
    close = [name for name, _, _ in process.extract(term, terms, processor=str.casefold, score_cutoff=80, limit=5)]
    return f" Defined terms like it: {', '.join(close)}." if close else ""
