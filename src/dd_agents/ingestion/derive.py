"""The third stage: all that is worked out from a reading's stored pages, with no need of the file."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TypeVar

from dd_agents.code_versions import code_version
from dd_agents.extraction.failures import as_defect
from dd_agents.facts.record import Facts
from dd_agents.model import Page
from dd_agents.model.packing import encode
from dd_agents.model.pieces import SheetPiece, join
from dd_agents.search.index import index_passages, index_version
from dd_agents.search.topics.files import model_version
from dd_agents.store.derived import pack, pack_passages
from dd_agents.store.records import Derived, DerivedPiece
from dd_agents.store.topics import Nature, Topics
from dd_agents.structure.outline import Outline
from dd_agents.structure.passages import passages_of

T = TypeVar("T")


def derive(pages: list[Page]) -> Derived:
    # These import numpy and compile many patterns, which opening a store need not wait for.
    from dd_agents.facts.find import facts_of
    from dd_agents.search.topics.scoring import topics_of
    from dd_agents.structure.tree import outline_of

    outline = _unless_faulty(lambda: outline_of(pages), Outline())
    facts = _unless_faulty(lambda: facts_of(pages, outline), Facts(has_failed=True))
    passages = passages_of(pages, outline)
    indexed, profile = index_passages(pages, passages)
    terms = [one.words.split() for one in indexed]
    topics = _unless_faulty(lambda: topics_of(pages, passages, terms), Topics(Nature(), []))
    return pack(outline, indexed, profile, topics, encode(facts))


def derive_pieces(
    sheet: Page, pieces: Iterable[SheetPiece], before: SheetPiece | None = None
) -> Iterator[DerivedPiece]:
    """For pieces in a row of one long sheet. A sheet has no clauses, facts or topics."""
    from dd_agents.exports.markdown import piece_markdown  # opening a store need not wait for these
    from dd_agents.search.sieve import filter_of, letters_of

    previous = join(sheet, [before]) if before else None
    for piece in pieces:
        page = join(sheet, [piece])
        passages = passages_of([page], Outline())
        for passage in passages:
            passage.pieces = [one._replace(block=piece.first_block + one.block) for one in passage.pieces]
        indexed, profile = index_passages([page], passages, has_cover=(sheet.number, piece.first_block) == (1, 0))
        letters = letters_of(page, previous)
        yield DerivedPiece(
            sheet.number,
            piece.first_block,
            profile,
            *pack_passages(indexed),
            letters,
            filter_of(letters),
            len(piece_markdown(sheet, piece)),
            encode([(rows.index, rows.first, rows.first + len(rows.table.rows)) for rows in piece.rows]),
        )
        previous = page


def _unless_faulty(work: Callable[[], T], otherwise: T) -> T:
    """A fault in finding clauses or facts must not cost the document's text, nor keep a store from opening."""
    try:
        return work()
    except Exception as error:  # noqa: BLE001
        as_defect(error)
        return otherwise


@cache
def derived_version() -> str:
    """Changes with the code that derives, with its data, and with the tables that hold its results."""
    code = code_version("ingestion.derive", without=("errors", "model.gaps", "store.schema"))
    return f"{code} {index_version()} {model_version()}"
