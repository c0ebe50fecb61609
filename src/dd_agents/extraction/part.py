"""What one task read of a file. A document is assembled from its parts."""

import msgspec
from msgspec import Struct

from dd_agents.model import Flag, Gap, Layer, Metadata, Page


class Slot(Struct):
    """Where a picture's text belongs."""

    sha256: str
    page: int
    position: int
    layer: Layer
    place: str | None


class SpooledRows(Struct):
    """A reader's `MoreRows`, left in the scratch folder."""

    page: int
    position: int
    blocks: int = 0  # how many
    batches: list[str] = []
    scripts: dict[str, int] = {}


class Part(Struct, kw_only=True):
    pages: list[Page] = []
    gaps: list[Gap] = []
    flags: list[Flag] = []
    chain: list[str] = []
    missing_tools: list[str] = []
    needs_ocr: list[int] = []
    repeats: dict[int, int] = {}  # see `Reading`
    # Only the first part of a file has these.
    format: str = "unknown"
    page_count: int = 0
    metadata: Metadata = msgspec.field(default_factory=Metadata)
    slots: list[Slot] = []
    more_rows: list[SpooledRows] = []
    # Only a part made by OCR has these. It is of one page, or of the picture with this hash.
    ocr_steps: list[str] = []
    ocr_page: int | None = None
    picture: str | None = None
