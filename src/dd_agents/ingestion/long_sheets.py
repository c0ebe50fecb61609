"""The pieces of long sheets on their way to the store: in batches, each a file in the scratch folder."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.extraction.assemble import apply_content_choices
from dd_agents.extraction.writing_systems import count_letters
from dd_agents.ingestion.derive import derive_pieces
from dd_agents.ingestion.files import spool
from dd_agents.model import Document, Page
from dd_agents.model.packing import pack
from dd_agents.model.pieces import SheetPiece, cut, is_long_sheet, shell_of
from dd_agents.store import pieces
from dd_agents.store.pieces import StoredPiece, decode_piece
from dd_agents.store.records import DerivedPiece

_PIECES_A_BATCH = 64  # a few seconds of indexing


class _Batch(Struct):
    sheet: Page  # its shell
    before: StoredPiece | None  # the last of the batch before
    pieces: list[StoredPiece]


def take_out(document: Document, rest: Iterable[SheetPiece], folder: Path, settings: Settings) -> list[str]:
    """Leave only the shell of each long sheet in the document. `rest` carries on its last page."""
    batches: list[str] = []
    for index, page in enumerate(document.pages):
        goes_on = bool(rest) and index == len(document.pages) - 1
        if goes_on or is_long_sheet(page):
            own = _with_rest(document, page, rest if goes_on else (), settings)
            document.pages[index] = shell = shell_of(page)
            batches += _spooled(shell, pieces.stored(shell, own), folder)
    return batches


def _with_rest(document: Document, page: Page, rest: Iterable[SheetPiece], settings: Settings) -> Iterator[SheetPiece]:
    """What the assembly did to the page is done here to the rest."""
    yield from cut(page)
    scripts = Counter(document.scripts)
    for piece in rest:
        chosen = Page(page.number, blocks=piece.blocks)
        apply_content_choices(chosen, settings)
        scripts.update(count_letters(chosen.text))
        if chosen.blocks:
            yield SheetPiece(piece.first_block, chosen.blocks, piece.rows if settings.tables else [])
    document.scripts = dict(scripts.most_common())


def _spooled(sheet: Page, records: Iterator[StoredPiece], folder: Path) -> Iterator[str]:
    before = None
    while batch := list(islice(records, _PIECES_A_BATCH)):
        yield spool([pack(_Batch(sheet, before, batch))], folder, Settings()).path
        before = batch[-1]


def derive_batch(path: str) -> str:
    """A task. It leaves its result beside the batch."""
    batch = _read(path)
    before = decode_piece(batch.before.data) if batch.before else None
    found = derive_pieces(batch.sheet, (decode_piece(piece.data) for piece in batch.pieces), before)
    return spool([pack(list(found))], Path(path).parent, Settings()).path


def pieces_in(batches: list[str]) -> Iterator[StoredPiece]:
    return (piece for path in batches for piece in _read(path).pieces)


def derived_in(results: list[str]) -> Iterator[DerivedPiece]:
    decode = msgspec.msgpack.Decoder(list[DerivedPiece]).decode
    return (piece for path in results for piece in decode(Path(path).read_bytes()))


def _read(path: str) -> _Batch:
    return msgspec.msgpack.decode(Path(path).read_bytes(), type=_Batch)
