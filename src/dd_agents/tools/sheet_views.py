"""Looking for a quote or a text in a document with long sheets, of which only the pieces that may hold it are read."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from dd_agents.citations.answers import Verification
from dd_agents.citations.claims import Claim
from dd_agents.citations.quote import longest_run
from dd_agents.citations.verify import MAX_QUOTE_CHARS
from dd_agents.citations.words import skeleton
from dd_agents.search.sieve import pieces_nearest, pieces_that_may_hold
from dd_agents.store.pieces import PieceKey, PieceNote
from dd_agents.structure.outline import Position
from dd_agents.tools.document_cache import Loaded, Shelf

_PIECES_A_VIEW = 6  # beside their neighbours. A view takes some tens of milliseconds to search.
END: Position = (2**62, 0, 0)


class _Views:
    def __init__(self, shelf: Shelf, loaded: Loaded, content_id: int | None, notes: list[PieceNote]) -> None:
        self._store, self._loaded, self._content_id = shelf.store, loaded, content_id
        self._keys = [note.key for note in notes]
        self._places = {key: index for index, key in enumerate(self._keys)}

    def holding(self, text: str, claim: Claim | None = None) -> Iterator[tuple[list[PieceKey], PieceKey | None]]:
        """The pieces of each view, and the first of the next. There is always one. The claimed place comes first."""
        order = partial(_distance, claim) if claim else None
        found = pieces_that_may_hold(self._store.connection, self._content_id, text, order)
        keys = list(islice(found, _PIECES_A_VIEW))
        while following := next(found, None):
            yield keys, following
            keys = [following, *islice(found, _PIECES_A_VIEW - 1)]
        yield keys, None

    def beside(self, key: PieceKey, step: int) -> PieceKey:
        """The next piece of the same sheet, or failing that this one."""
        other = self._keys[min(max(self._places[key] + step, 0), len(self._keys) - 1)]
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


def views_holding(shelf: Shelf, path: str, text: str) -> Iterator[tuple[Loaded, Position]]:
    """The document, as often as it takes. Each view has all the text's places from the last one's end up to its own."""
    loaded, content_id, notes = shelf.load_with_notes(path)
    views = _Views(shelf, loaded, content_id, notes)
    for keys, following in views.holding(text):
        yield views.of(keys), (*views.beside(following, -1), 0) if following else END


def verify_in(shelf: Shelf, path: str, quote: str, claim: Claim, *, explain: bool = True) -> Verification:
    """Occurrences are counted only in the first view that has any."""
    loaded, content_id, notes = shelf.load_with_notes(path)
    if not notes or len(quote) > MAX_QUOTE_CHARS or not skeleton(quote):
        return loaded.verify(quote, claim, explain=explain)
    views = _Views(shelf, loaded, content_id, notes)
    # Line by line, since a figure that opens a line may be a row's number or a cell.
    run = max(map(longest_run, filter(skeleton, quote.splitlines())), key=lambda run: len(skeleton(run)))
    for keys, following in views.holding(run, claim):
        answer = views.of(keys).verify(quote, claim, explain=False)
        is_more_claimed = following and claim.pages and following.number in claim.pages
        if answer["found"] or (answer["occurrences"] and not is_more_claimed):
            return answer
    if not explain:
        return answer
    nearest = keys[:1] + pieces_nearest(shelf.store.connection, notes, quote)
    return views.of(nearest or [notes[0].key]).verify(quote, claim)


def _distance(claim: Claim, key: PieceKey) -> tuple[int, int]:
    if claim.position:
        return abs(key.number - claim.position[0]), abs(key.first_block - claim.position[1])
    return bool(claim.pages and key.number not in claim.pages), 0
