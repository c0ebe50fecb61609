"""Looking for a quote or a text in a document with long sheets, of which only the pieces that may hold it are read."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from dd_agents.citations.answers import Verification
from dd_agents.citations.claims import Claim
from dd_agents.citations.quote import own_runs
from dd_agents.citations.verify import MAX_QUOTE_CHARS
from dd_agents.citations.words import skeleton
from dd_agents.search.sieve import pieces_nearest, pieces_past_filters, pieces_that_may_hold, pieces_with_phrase
from dd_agents.store.pieces import PieceKey, PieceNote
from dd_agents.structure.outline import Position
from dd_agents.tools.document_cache import Loaded, Shelf

_PIECES_A_VIEW = 6  # beside their neighbours. A view takes some tens of milliseconds to search.
_MOST_VIEWS = 2  # for one quote. The letters of one that fails may stand in every row, which would take minutes.
_MOST_RUNS = 4
_NOT_ALL_COMPARED = (
    "So many rows of this long sheet have the same letters and digits that only the likeliest were compared: "
    "quote more of the row."
)
END: Position = (2**62, 0, 0)


class _Views:
    def __init__(self, shelf: Shelf, loaded: Loaded, content_id: int | None, notes: list[PieceNote]) -> None:
        self._store, self._loaded, self._content_id, self._notes = shelf.store, loaded, content_id, notes
        self._keys = [note.key for note in notes]

    def past_filters(self, text: str) -> list[PieceKey]:
        return pieces_past_filters(self._store.connection, self._content_id, self._notes, text)

    def holding(self, text: str, among: list[PieceKey]) -> Iterator[PieceKey]:
        return pieces_that_may_hold(self._store.connection, self._content_id, among, text)

    def likeliest_first(self, text: str, among: list[PieceKey], claim: Claim) -> Iterator[PieceKey]:
        """A view's worth from the claimed place on, then those that have the words too, and then all the others."""
        holding = self.holding(text, sorted(among, key=partial(_distance, claim)))
        first = list(islice(holding, _PIECES_A_VIEW + 1))
        yield from first
        if len(first) > _PIECES_A_VIEW:
            claimed = [note for note in self._notes if claim.pages and note.key.number in claim.pages]
            worded = pieces_with_phrase(self._store.connection, self._content_id, claimed or self._notes, text)
            yield from (key for key in worded if key not in first)
            yield from (key for key in holding if key not in worded)

    def beside(self, key: PieceKey, step: int) -> PieceKey:
        """The next piece of the same sheet, or failing that this one."""
        other = self._keys[min(max(bisect_left(self._keys, key) + step, 0), len(self._keys) - 1)]
        return other if other.number == key.number else key

    def of(self, keys: Sequence[PieceKey]) -> Loaded:
        """The document with these pieces, their neighbours, and the first of each sheet, which has its header."""
        blocks: dict[int, list[int]] = {}
        for key in keys:
            blocks.setdefault(key.number, [0]).extend(self.beside(key, step).first_block for step in (-1, 0, 1))
        source = self._loaded.source
        pages = [
            self._store.with_blocks(self._content_id, page, blocks[page.number]) if page.number in blocks else page
            for page in source.document.pages
        ]
        return Loaded(replace(source.document, pages=pages), source.outline) if keys else self._loaded


def _in_views(found: Iterator[PieceKey]) -> Iterator[tuple[list[PieceKey], PieceKey | None]]:
    """The pieces of each view, and the first of the next. There is always one."""
    keys = list(islice(found, _PIECES_A_VIEW))
    while following := next(found, None):
        yield keys, following
        keys = [following, *islice(found, _PIECES_A_VIEW - 1)]
    yield keys, None


def views_holding(shelf: Shelf, path: str, text: str) -> Iterator[tuple[Loaded, Position]]:
    """The document, as often as it takes. Each view has all the text's places from the last one's end up to its own."""
    loaded, content_id, notes = shelf.load_with_notes(path)
    views = _Views(shelf, loaded, content_id, notes)
    for keys, following in _in_views(views.holding(text, views.past_filters(text))):
        yield views.of(keys), (*views.beside(following, -1), 0) if following else END


def verify_in(shelf: Shelf, path: str, quote: str, claim: Claim, *, explain: bool = True) -> Verification:
    """Occurrences are counted only in the first view that has any."""
    loaded, content_id, notes = shelf.load_with_notes(path)
    if not notes or len(quote) > MAX_QUOTE_CHARS or not skeleton(quote):
        return loaded.verify(quote, claim, explain=explain)
    views = _Views(shelf, loaded, content_id, notes)
    # Line by line, since a figure that opens a line may be a row's number or a cell.
    runs = {run: len(skeleton(run)) for line in quote.splitlines() if skeleton(line) for run in own_runs(line)}
    possible = {run: views.past_filters(run) for run in sorted(runs, key=lambda run: -runs[run])[:_MOST_RUNS]}
    rarest = min(possible, key=lambda run: len(possible[run]))
    for keys, following in islice(_in_views(views.likeliest_first(rarest, possible[rarest], claim)), _MOST_VIEWS):
        answer = views.of(keys).verify(quote, claim, explain=False)
        is_more_claimed = following and claim.pages and following.number in claim.pages
        if answer["found"] or (answer["occurrences"] and not is_more_claimed):
            return answer
    if explain and not answer["occurrences"]:
        nearest = [key for run, among in possible.items() for key in islice(views.holding(run, among), 1)]
        nearest += pieces_nearest(shelf.store.connection, notes, quote)
        answer = views.of(nearest or [notes[0].key]).verify(quote, claim)
    if following and answer["reason"]:
        answer["reason"] += f" {_NOT_ALL_COMPARED}"
    return answer


def _distance(claim: Claim, key: PieceKey) -> tuple[int, int]:
    if claim.position:
        return abs(key.number - claim.position[0]), abs(key.first_block - claim.position[1])
    return bool(claim.pages and key.number not in claim.pages), 0
