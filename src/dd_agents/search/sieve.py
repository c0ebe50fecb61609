"""Which pieces of a long sheet may hold a text. None that does is missed, whatever its spacing, case and accents."""

import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from dd_agents.citations.document_text import without_hidden_columns
from dd_agents.citations.words import skeleton
from dd_agents.model import Document, Page
from dd_agents.model.amounts import CURRENCY_SIGNS
from dd_agents.model.folding import NOT_ASCII
from dd_agents.search.query import phrase_of
from dd_agents.search.terms import fold_character
from dd_agents.store import derived, pieces
from dd_agents.store.pieces import PieceKey, PieceNote

_PROBE_BYTES = 64  # of a text, which are enough to tell its place
_SHORT_RUN, _RUN = 3, 6  # bytes. The short ones are for a text that has few others.
_FILTER_BITS = 17  # of a run's hash. A piece's runs then set about a quarter of its filter.
_SCRAMBLE = 0x9E3779B97F4A7C15  # the multiplier of Fibonacci hashing
_MOST_WORDS = 8
_RARE_WORD = 40  # passages. A commoner word says little of where a quote was meant to be.
_LIKELIEST = 2
_MOST_PASSAGES, _MOST_COMPARED = 2_000, 200  # that have a phrase; and pieces among those. Each takes 20 ms or so.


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
    if not text.isascii():  # a currency sign in every row is far quicker to take out at once
        for sign in CURRENCY_SIGNS:
            text = text.replace(sign, "")
    letters = skeleton(text)
    if not letters.isascii():
        letters = NOT_ASCII.sub(lambda run: "".join(map(_bare_character, run[0])), letters)
    return letters.encode()


@lru_cache(maxsize=16384)
def _bare_character(character: str) -> str:
    return skeleton(fold_character(character))


def filter_of(letters: bytes) -> bytes:
    """A bit for each run of a few letters that the piece has. It rules out most pieces in a third of their bytes."""
    import numpy as np  # a reply need not wait for it

    codes = np.frombuffer(letters, np.uint8).astype(np.uint64)
    runs, bits = codes, np.zeros(2**_FILTER_BITS, np.uint8)
    for length in range(2, _RUN + 1):
        runs = runs[:-1] << np.uint64(8) | codes[length - 1 :]
        if length in (_SHORT_RUN, _RUN):
            bits[(runs * np.uint64(_SCRAMBLE) >> np.uint64(64 - _FILTER_BITS)).view(np.int64)] = 1
    return np.packbits(bits, bitorder="little").tobytes()


def pieces_past_filters(
    connection: sqlite3.Connection, content_id: int | None, notes: list[PieceNote], text: str
) -> list[PieceKey]:
    """All that `pieces_that_may_hold` gives and some others, without a look at any. `notes` are on all the pieces."""
    wanted = _bare(text)[:_PROBE_BYTES]
    lengths = (_RUN,) if len(wanted) >= 2 * _RUN else (_RUN, _SHORT_RUN)
    runs = (int.from_bytes(wanted[start : start + n]) for n in lengths for start in range(len(wanted) - n + 1))
    places = [run * _SCRAMBLE % 2**64 >> 64 - _FILTER_BITS for run in runs]
    return [notes[index].key for index in pieces.with_bits(connection, content_id, len(notes), places)]


def pieces_that_may_hold(
    connection: sqlite3.Connection, content_id: int | None, keys: Iterable[PieceKey], text: str
) -> Iterator[PieceKey]:
    """Of these pieces. The text starts in one of them, or in the piece before one."""
    wanted = _bare(text)[:_PROBE_BYTES]
    return (key for key in keys if wanted in pieces.read_letters(connection, content_id, key))


def pieces_with_phrase(
    connection: sqlite3.Connection, content_id: int | None, notes: list[PieceNote], text: str
) -> list[PieceKey]:
    """Some that have the text's words, whole and in order. Those that have its marks too come first."""
    keys = list(dict.fromkeys(_indexed(connection, notes, text, _MOST_PASSAGES)))[:_MOST_COMPARED]
    return sorted(keys, key=lambda key: not pieces.has_as_typed(connection, content_id, key, text))


def pieces_nearest(connection: sqlite3.Connection, notes: list[PieceNote], text: str) -> list[PieceKey]:
    """Those with the most of the text's rare words."""
    votes: Counter[PieceKey] = Counter()
    for word in sorted(set(text.split()), key=lambda word: (-len(word), word))[:_MOST_WORDS]:
        found = _indexed(connection, notes, word, _RARE_WORD)
        votes.update({key: _RARE_WORD // len(found) for key in found})
    return [key for key, _ in votes.most_common(_LIKELIEST)]


def _indexed(connection: sqlite3.Connection, notes: list[PieceNote], text: str, most: int) -> list[PieceKey]:
    """The piece of each of the first passages that have the phrase."""
    ids, phrase = range(notes[0].passage_ids.start, notes[-1].passage_ids.stop), phrase_of(text.rstrip("*"))
    found = derived.matches(connection, phrase.expression, ids, most).split(",") if phrase else []
    return [
        notes[bisect_right(notes, int(one), key=lambda note: note.passage_ids.start) - 1].key for one in found if one
    ]
