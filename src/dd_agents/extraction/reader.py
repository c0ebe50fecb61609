"""What a reader is given and what it returns."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from dd_agents.config.settings import Settings
from dd_agents.model import Flag, Gap, Layer, Metadata, Page
from dd_agents.model.pieces import SheetPiece


class Request(Struct, frozen=True, kw_only=True):
    path: Path  # a local file, whose name says nothing of its content
    format: str  # from `identify`
    settings: Settings = Settings()
    passwords: tuple[str, ...] = ()
    # For formats read page by page (PDF, images): the pages to read, ascending; those past the end are ignored.
    # None means all. Other readers return every page, and the pipeline selects.
    pages: tuple[int, ...] | None = None

    def __repr__(self) -> str:  # keeps the passwords out of logs and tracebacks
        return f"Request({self.path}, {self.format})"


class Member(Struct):
    """A file inside another. The pipeline makes equal names distinct; no name becomes a path on disk."""

    name: str
    # Consumed before the next member is asked for. It may raise ReadError, which costs this member alone.
    chunks: Iterable[bytes] = ()
    gap: Gap | None = None  # why its bytes cannot be had


class Picture(Struct):
    """A raster image in an Office file or mail. The pipeline reads it by OCR and puts any text in place."""

    data: bytes
    page: int
    position: int  # its text goes before this index of `page.blocks`
    layer: Layer = "body"
    place: str | None = None


class MoreRows(Struct):
    """The rows of a sheet that is too long to hold, after the first few, which its page has."""

    position: int  # they go before this index of `page.blocks`
    pieces: Iterable[SheetPiece]  # lazy; their blocks are numbered later


class Reading(Struct, kw_only=True):
    pages: list[Page] = []
    page_count: int | None = None  # of the whole file, when `pages` may be only some of them
    metadata: Metadata = msgspec.field(default_factory=Metadata)
    # Gaps of one code and reason are merged over tasks. Write "{pages}" in a reason for "page 3" or "pages 3, 4".
    gaps: list[Gap] = []
    # Comments, deletions, hidden blocks and hidden pages are flagged by the pipeline; these are the others.
    flags: list[Flag] = []
    # Pages that need OCR. Each is also in `pages`, with the text that can be trusted without it.
    needs_ocr: list[int] = []
    # Pages that need OCR only for a letterhead, each with the page in `needs_ocr` that has the same one.
    repeats: dict[int, int] = {}
    failed_pages: dict[int, str] = {}  # not in `pages`, with why; the chain's next step is asked for them
    pictures: list[Picture] = []
    # May be lazy. A ReadError raised on the way becomes a gap, and the members so far are kept.
    members: Iterable[Member] = ()
    more_rows: dict[int, MoreRows] = {}  # by page
    ocr_steps: list[str] = []  # from an OCR step: the engines that ran, in order, a failed one with why


Reader = Callable[[Request], Reading]
"""Returns what it read, or raises ReadError or MissingToolError."""
