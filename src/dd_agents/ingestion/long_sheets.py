"""The pieces of long sheets on their way to the store: in batches, each a file in the scratch folder."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dd_agents.config.settings import Settings
from dd_agents.extraction.assemble import apply_content_choices
from dd_agents.extraction.part import SpooledRows
from dd_agents.extraction.reader import MoreRows
from dd_agents.extraction.writing_systems import count_letters
from dd_agents.ingestion.derive import derive_pieces
from dd_agents.ingestion.files import spool
from dd_agents.model import Document, Page
from dd_agents.model.packing import pack
from dd_agents.model.pieces import SheetPiece, cut, decode_piece, is_long_sheet, shell_of
from dd_agents.store import pieces
from dd_agents.store.pieces import StoredPiece
from dd_agents.store.records import DerivedPiece

_PIECES_A_BATCH = 16  # few enough for the workers to share even a sheet of 50,000 rows evenly


class _Batch(Struct):
    sheet: Page  # its shell
    pieces: list[StoredPiece]


def spool_rows(page: Page, more: MoreRows, folder: Path, settings: Settings) -> SpooledRows:
    """What the assembly will do to the page is done here to the rows that it lacks."""
    above = Page(page.number, blocks=page.blocks[: more.position])
    apply_content_choices(above, settings)
    spooled = SpooledRows(page.number, len(above.blocks))
    scripts: Counter[str] = Counter()

    def chosen() -> Iterator[SheetPiece]:
        for piece in more.pieces:
            own = Page(page.number, blocks=piece.blocks)
            apply_content_choices(own, settings)
            scripts.update(count_letters(own.text))
            if own.blocks:
                yield SheetPiece(spooled.position + spooled.blocks, own.blocks, piece.rows if settings.tables else [])
                spooled.blocks += len(own.blocks)

    spooled.batches = _spooled(page, chosen(), folder)
    return replace(spooled, scripts=dict(scripts))


def take_out(document: Document, spooled: list[SpooledRows], folder: Path) -> list[str]:
    """Leave only the shell of each long sheet in the document. Gives the batches of all their pieces, in order."""
    batches: list[str] = []
    by_page = {rows.page: rows for rows in spooled}
    for index, page in enumerate(document.pages):
        if page.number in by_page or is_long_sheet(page):
            rows = by_page.get(page.number) or SpooledRows(page.number, len(page.blocks))
            own = list(cut(page, rows.position))
            above = [piece for piece in own if piece.first_block < rows.position]
            below = [replace(piece, first_block=piece.first_block + rows.blocks) for piece in own[len(above) :]]
            batches += [*_spooled(page, above, folder), *rows.batches, *_spooled(page, below, folder)]
            document.pages[index] = shell_of(page)
            document.scripts = dict((Counter(document.scripts) + Counter(rows.scripts)).most_common())
    return batches


def _spooled(sheet: Page, own: Iterable[SheetPiece], folder: Path) -> list[str]:
    records = pieces.stored(sheet, own)
    batches = iter(lambda: list(islice(records, _PIECES_A_BATCH)), [])
    return [spool([pack(_Batch(shell_of(sheet), batch))], folder, Settings()).path for batch in batches]


def derive_batch(path_before: str | None, path: str) -> str:
    """A task. It leaves its result beside the batch."""
    batch, last = _read(path), _read(path_before).pieces[-1] if path_before else None
    before = decode_piece(last.data) if last and last.number == batch.sheet.number else None
    found = derive_pieces(batch.sheet, (decode_piece(piece.data) for piece in batch.pieces), before)
    return spool([pack(list(found))], Path(path).parent, Settings()).path


def pieces_in(batches: list[str]) -> Iterator[StoredPiece]:
    return (piece for path in batches for piece in _read(path).pieces)


def derived_in(results: list[str]) -> Iterator[DerivedPiece]:
    decode = msgspec.msgpack.Decoder(list[DerivedPiece]).decode
    return (piece for path in results for piece in decode(Path(path).read_bytes()))


def _read(path: str) -> _Batch:
    return msgspec.msgpack.decode(Path(path).read_bytes(), type=_Batch)
