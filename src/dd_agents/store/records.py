"""The values that the store takes and gives, beside the model's own."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from dd_agents.model import Document, Gap, Page
from dd_agents.store.topics import Topics
from dd_agents.structure.outline import Piece

Recipe = dict[str, str]
"""What a reading depended on: each facet, such as a setting or a reader's code, and the value that it had."""


class MemberRecord(Struct, frozen=True, gc=False):
    """A member as its container's reading remembers it."""

    name: str  # empty when it takes its container's name, as the one file in a .gz does
    sha256: str | None = None
    size: int | None = None
    gap: Gap | None = None


class StoredPassage(Struct, array_like=True, gc=False):
    """A passage without its text, which is the pages'."""

    pieces: list[Piece]
    headings: list[str]
    titles: int


class IndexedPassage(NamedTuple):
    passage: StoredPassage
    words: str  # its terms, in order
    keys: str  # all else by which the index finds it


class Profile(Struct, array_like=True, gc=False):
    """What ranking must know of a whole reading."""

    lengths: bytes  # a byte for each passage
    traits: bytes  # likewise
    year: int | None  # that which it names most often


class Derived(Struct):
    """What is worked out from one reading's pages. It is packed in the worker, so that the writer has little to do."""

    outline: bytes  # an encoded `Outline`
    profile: bytes  # an encoded `Profile`
    passages: list[tuple[str, bytes]]  # the words of each, and an encoded `StoredPassage`
    keys: bytes  # see `derived.pack`
    topics: Topics
    facts: bytes  # encoded `Facts`


class DerivedPiece(Struct):
    """What is worked out from one piece of a long sheet."""

    number: int
    first_block: int
    profile: Profile
    passages: list[tuple[str, bytes]]
    keys: bytes
    letters: bytes  # see `search.sieve`
    filter: bytes  # likewise
    markdown_chars: int
    rows: bytes  # encoded `RowSpan`s


class Finished(Struct):
    """A document as a worker hands it to the store."""

    document: Document  # without its pages
    pages: list[tuple[int, bytes]]  # number and record
    derived: Derived | None = None  # None where nobody will search
    batches: list[str] = []  # files with the pieces of long sheets, of which `pages` has only the shells


class Content(Struct):
    """A reading of some bytes, wherever they lie in the room."""

    id: int | None
    document: Document  # without a path or pages
    members: list[MemberRecord] = []
    recipe: Recipe | None = None  # None when the next run must read it again


class Root(NamedTuple):
    """What tells whether a file of the room must be opened again."""

    stamp: str | None
    recipe: str | None


decode_page = msgspec.msgpack.Decoder(Page).decode
decode_document = msgspec.msgpack.Decoder(Document).decode
decode_members = msgspec.msgpack.Decoder(list[MemberRecord]).decode
