"""Searching the room through its index, and one document through its text."""

from itertools import islice

from dd_agents.citations import labels
from dd_agents.citations.answers import (
    FileMatch,
    FileMatches,
    Hit,
    SearchResults,
    Unread,
    gap_notes,
    next_offset,
    unread_sentence,
)
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.errors import UsageError
from dd_agents.search.catalog import Scope
from dd_agents.search.locate import best_place, literal_pattern, snippet
from dd_agents.search.query import Query, check_length, parse
from dd_agents.search.ranking import MOST_RANKED, rank
from dd_agents.tools.document_cache import Shelf

_GAPS_SHOWN = 10
_COPIES_SHOWN = 5
_MOST_COUNTED = 10_000
_NO_WORDS = "The query has no word or number. search_in_file also finds symbols."


def search_room(shelf: Shelf, text: str, path: str | None, limit: int, offset: int) -> SearchResults:
    query, scope = parse(text), shelf.catalog.scope(path)
    ranked, overflows = rank(shelf.store.connection, query, scope, offset + limit + 1)
    note = _room_note(scope, bool(ranked), overflows) if query.alternatives else _NO_WORDS
    hits = (_hit(shelf, scope, page_id, query) for page_id in ranked[offset : offset + limit])
    return SearchResults(
        query=text,
        hits=[hit for hit in hits if hit],
        next_offset=next_offset(offset, limit, len(ranked)),
        note=note,
        unread=Unread(documents=scope.documents_with_gaps, gaps=[gap.copy() for gap in scope.gaps[:_GAPS_SHOWN]]),
    )


def search_file(shelf: Shelf, path: str, text: str, case_sensitive: bool, limit: int, offset: int) -> FileMatches:
    check_length(text)
    loaded = shelf.load(path)
    source, document = loaded.source, loaded.source.document
    pattern = literal_pattern(text, case_sensitive)
    if pattern is None:
        raise UsageError("the query is empty")
    hits = islice(pattern.finditer(loaded.haystack.text), _MOST_COUNTED)
    found = sorted(loaded.haystack.segments(*hit.span()) for hit in hits if hit.end() > hit.start())
    live = [segments for segments in found if source.layers[segments[0].block] != "deleted"]
    gaps = gap_notes(document.path, document.gaps)
    notes = [
        "" if live else "No hits." + (unread_sentence(gaps) or " Every page was read."),
        f"Counting stopped at {_MOST_COUNTED:,}." if len(found) == _MOST_COUNTED else "",
        "Deleted text, which is not searched, also holds it." if len(found) > len(live) else "",
    ]
    return FileMatches(
        source_path=document.path,
        query=text,
        total_matches=len(live),
        matches=[_match(source, segments) for segments in live[offset : offset + limit]],
        next_offset=next_offset(offset, limit, len(live)),
        note=" ".join(filter(None, notes)) or None,
        gaps=gaps,
        source_changed=shelf.changed(document.path),
    )


def _room_note(scope: Scope, has_hits: bool, overflows: bool) -> str | None:
    if overflows:
        return (
            f"More than {MOST_RANKED:,} pages match. Only that many were ranked, those with the words in a heading "
            "first. Add words or a path to reach the others."
        )
    if has_hits:
        return None
    if not scope.gaps:
        return "No hits. Every page in scope was read."
    shown = [f"{gap['source_path']}{' page ' + gap['pages'] if gap['pages'] else ''}" for gap in scope.gaps[:3]]
    more = "; and more, listed by get_coverage" if len(scope.gaps) > 3 else ""
    return f"No hits. It may be in what could not be read in full: {'; '.join(shown)}{more}."


def _hit(shelf: Shelf, scope: Scope, page_id: int, query: Query) -> Hit | None:
    first, *copies = scope.owners(page_id)
    page = shelf.store.page(page_id)
    if page is None:  # forgotten since the index was asked
        return None
    document = first.document
    document.pages = [page]
    if page.kind == "page":  # a word may be broken over a page end, and a stamp repeated there is no Bates number
        beside = [other for other in (page_id - 1, page_id + 1) if other in first.ids]
        document.pages += filter(None, map(shelf.store.page, beside))
        document.pages.sort(key=lambda one: one.number)
    source = DocumentText(document, shelf.store.outline(first.content_id))
    phrases = [*filter(None, [query.as_typed]), *query.phrases]
    found = _match(source, best_place(source, source.on_pages(page.number, page.number), phrases))
    return Hit(
        source_path=first.path,
        page_number=page.number,
        label=found["label"],
        clause=found["clause"],
        part=found["part"],
        snippet=found["snippet"],
        layer=found["layer"],
        method=found["method"],
        doubtful=found["doubtful"],
        source_changed=shelf.changed(first.path),
        also_in=[copy.path for copy in copies[:_COPIES_SHOWN]],
    )


def _match(source: DocumentText, segments: list[Segment]) -> FileMatch:
    around = snippet(source, segments)
    return FileMatch(
        page_number=source.pages[segments[0].block].number,
        label=labels.label(source, segments),
        matched_text=source.text(segments),
        snippet=source.text(around),
        layer=labels.layer_of(source, around),
        method=labels.method_of(source, around),
        doubtful=labels.is_doubtful(source, around),
        **labels.clause_and_part(source, segments),
    )
