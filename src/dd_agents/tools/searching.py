"""Finding every place in one document where some text stands."""

from itertools import islice

from dd_agents.citations import labels
from dd_agents.citations.answers import gap_notes, next_offset, unread_sentence
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.errors import UsageError
from dd_agents.search.locate import literal_pattern, snippet
from dd_agents.search.parsing import check_length
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.search_answers import FileMatch, FileMatches
from dd_agents.tools.sheet_views import END, views_holding

_MOST_COUNTED = 10_000
_VIEWS_COUNTED = 4  # of a long sheet, unless the matches that are asked for lie further on


def search_file(shelf: Shelf, path: str, text: str, case_sensitive: bool, limit: int, offset: int) -> FileMatches:
    check_length(text)
    document, _ = shelf.find(path)
    pattern = literal_pattern(text, case_sensitive)
    if pattern is None:
        raise UsageError("the query is empty")
    live: list[tuple[DocumentText, list[Segment]]] = []
    counted, start = 0, (0, 0, 0)
    for views, (loaded, end) in enumerate(views_holding(shelf, path, text), 1):
        source, haystack = loaded.source, loaded.haystack
        hits = (haystack.segments(*hit.span()) for hit in pattern.finditer(haystack.text) if hit.end() > hit.start())
        own = (one for one in hits if start <= source.locate(one[0].block, one[0].start) < end)
        found = sorted(islice(own, _MOST_COUNTED - counted))
        live += [(source, segments) for segments in found if source.layers[segments[0].block] != "deleted"]
        counted, start = counted + len(found), end
        if counted == _MOST_COUNTED or (views >= _VIEWS_COUNTED and len(live) > offset + limit):
            break
    gaps = gap_notes(document.path, document.gaps)
    notes = [
        "" if live else "No hits." + (unread_sentence(gaps) or " Every page was read."),
        f"Counting stopped at {counted:,}." if counted == _MOST_COUNTED or start != END else "",
        "Deleted text, which is not searched, also holds it." if counted > len(live) else "",
    ]
    return FileMatches(
        source_path=document.path,
        query=text,
        total_matches=len(live),
        matches=[_match(source, segments) for source, segments in live[offset : offset + limit]],
        next_offset=next_offset(offset, limit, len(live)),
        note=" ".join(filter(None, notes)) or None,
        gaps=gaps,
        source_changed=shelf.changed(document.path),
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
