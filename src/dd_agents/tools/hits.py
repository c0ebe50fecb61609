"""A stored passage made into a hit, with its text, its label and the place of the matching words."""

from collections.abc import Callable, Iterable, Mapping

from dd_agents.citations import labels
from dd_agents.citations.document_text import DocumentText, Segment
from dd_agents.search.catalog import Entry
from dd_agents.search.excerpts import Excerpts
from dd_agents.search.locate import snippet
from dd_agents.search.marks import best_mark, marks_in, part_of
from dd_agents.search.query import Sought
from dd_agents.store.records import StoredPassage
from dd_agents.tools.budget import size_of
from dd_agents.tools.document_cache import Shelf
from dd_agents.tools.room_index import omissions_within
from dd_agents.tools.search_answers import Hit

_COPIES_LISTED = 20
_COPIES_BYTES = 4_000


class HitMaker:
    """For one reply. It reads only the pages that its hits are on, each once."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._excerpts = Excerpts(shelf.store)

    def hit(
        self,
        entries: list[Entry],
        passage: StoredPassage,
        is_exact: bool,
        weights: Mapping[Sought, float],
        may_be_german: bool = False,
        focus: Callable[[str], tuple[int, int]] | None = None,
    ) -> Hit | None:
        """`entries` are the files with these bytes, and `weights` say which words matter. None if it was forgotten.

        `focus` tells which stretch of the passage's text matters, where that is known otherwise than by its words.
        """
        first, *copies = entries
        excerpt = self._excerpts.of(first, passage)
        if excerpt is None:
            return None
        source, segments, division, text = excerpt
        start, end = focus(text) if focus else (0, len(text))
        marks = [mark for mark in marks_in(text, weights, may_be_german) if start <= mark.start < end]
        if mark := best_mark(marks, weights):
            start, end, _ = mark
        matching = part_of(segments, start, end if mark or focus else 1)
        page = source.pages[matching[0].block]
        # Nobody cites a run of a sheet's rows, and its columns may be hidden or not.
        cited = matching if page.kind == "sheet" else segments
        return Hit(
            source_path=first.path,
            page_number=page.number,
            label=labels.label(source, cited, division),
            clause=division.clause if division else None,
            part=division.part if division else None,
            match="exact" if is_exact else "related",
            heading=passage.headings[-1] if passage.headings else None,
            text=text,
            snippet=source.text(snippet(source, _past_title(source, segments, matching))),
            layer=labels.layer_of(source, cited),
            method=labels.method_of(source, segments),
            doubtful=labels.is_doubtful(source, segments),
            omissions=omissions_within(self._shelf, first.path, first.content_id, *source.bounds(segments)),
            source_changed=self._shelf.changed(first.path),
            copies=len(copies),
            also_in=first_paths(copies, _COPIES_LISTED),
        )


def _past_title(source: DocumentText, segments: list[Segment], matching: list[Segment]) -> list[Segment]:
    """A snippet of a title alone would show nothing of what stands under it."""
    last = matching[-1]
    following = next((segment for segment in segments if segment.block > last.block), None)
    if following is None or source.blocks[last.block].kind != "heading":
        return matching
    return [
        *matching[:-1],
        last._replace(end=source.whole(last.block).end),
        following._replace(end=following.start + 1),
    ]


def first_paths(entries: Iterable[Entry], most: int) -> list[str]:
    """Fewer where they are very long."""
    paths: list[str] = []
    for entry in entries:
        if len(paths) == most or size_of([*paths, entry.path]) > _COPIES_BYTES:
            break
        paths.append(entry.path)
    return paths
