"""Which pieces of a long sheet may hold a text. None that does is missed, whatever its spacing, case and accents."""

import sqlite3
from bisect import bisect_right
from collections import Counter
from functools import lru_cache

from dd_agents.citations.document_text import without_hidden_columns
from dd_agents.citations.words import skeleton
from dd_agents.model import Document, Page
from dd_agents.model.folding import NOT_ASCII
from dd_agents.search.query import phrase_of
from dd_agents.search.terms import fold_character
from dd_agents.store import derived, pieces
from dd_agents.store.pieces import PieceKey, PieceNote

_PROBE_BYTES = 64  # of a text, which are enough to tell its place
_MOST_WORDS = 8
_RARE_WORD = 40  # passages. A commoner word says little of where a quote was meant to be.
_LIKELIEST = 2


def letters_of(piece: Page, before: Page | None) -> bytes:
    """A piece's letters and digits in each way that a quote may run, each led by the last of the piece before."""
    leads = _readings(before or Page(0))
    led = [lead[-_PROBE_BYTES:] + own for lead, own in zip(leads, _readings(piece), strict=True)]
    return b"\0".join(dict.fromkeys(led))


def _readings(page: Page) -> list[bytes]:
    """All blocks as they are listed, and the body alone; then both again without the hidden columns."""
    shown = without_hidden_columns(Document(path="", pages=[page]))
    own = _listed_and_body(page)
    return own + (_listed_and_body(shown.pages[0]) if shown else own)


def _listed_and_body(page: Page) -> list[bytes]:
    letters = [(_bare(block.text), block.layer) for block in page.blocks]
    return [b"".join([own for own, _ in letters]), b"".join([own for own, layer in letters if layer == "body"])]


def _bare(text: str) -> bytes:
    letters = skeleton(text)
    if not letters.isascii():
        letters = NOT_ASCII.sub(lambda run: "".join(map(_bare_character, run[0])), letters)
    return letters.encode()


@lru_cache(maxsize=16384)
def _bare_character(character: str) -> str:
    return skeleton(fold_character(character))


def pieces_that_may_hold(connection: sqlite3.Connection, content_id: int | None, text: str) -> list[PieceKey]:
    """The text starts in one of these, or in the piece before one."""
    return pieces.with_letters(connection, content_id, _bare(text)[:_PROBE_BYTES])


def pieces_nearest(connection: sqlite3.Connection, notes: list[PieceNote], text: str) -> list[PieceKey]:
    """Those with the most of the text's rare words."""
    ids = range(notes[0].passage_ids.start, notes[-1].passage_ids.stop)
    votes: Counter[PieceKey] = Counter()
    for word in sorted(set(text.split()), key=lambda word: (-len(word), word))[:_MOST_WORDS]:
        if phrase := phrase_of(word.rstrip("*")):
            found = derived.matches(connection, phrase.expression, ids, _RARE_WORD).split(",")
            at = {bisect_right(notes, int(one), key=lambda note: note.passage_ids.start) - 1 for one in found if one}
            votes.update({notes[index].key: _RARE_WORD // len(found) for index in sorted(at)})
    return [key for key, _ in votes.most_common(_LIKELIEST)]
