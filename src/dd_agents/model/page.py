"""A page and what is on it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, from the top left of the page as a viewer shows it, in the page's own units."""

Layer = Literal["body", "furniture", "note", "comment", "form", "hidden", "deleted", "unprinted"]
"""Whose words a block holds. `unprinted` is where a link leads, a defined name, or a picture's alternative text: its
`place` ends in `link`, `defined name` or `alt text`, and a link's `anchor` is the text that is clicked."""

BlockKind = Literal["paragraph", "heading", "list_item", "table"]
PageKind = Literal["page", "slide", "sheet", "section"]


def enclose(boxes: Iterable[Box]) -> Box:
    # Most calls have one box or two, for which `min` and `max` take three times as long.
    (left, top, right, bottom), *others = boxes
    for x0, y0, x1, y1 in others:
        left, top = x0 if x0 < left else left, y0 if y0 < top else top
        right, bottom = x1 if x1 > right else right, y1 if y1 > bottom else bottom
    return left, top, right, bottom


def is_ocr(method: str) -> bool:
    """Methods that read pixels are named `ocr:<engine>`; `ocr:embedded` is a scanner's own hidden layer."""
    return method.startswith("ocr:")


class Span(Struct, array_like=True, gc=False):
    """Where `block.text[start:end]` is on the page: one word of OCR, or a run of native text on one line."""

    start: int
    end: int
    box: Box
    confidence: float | None = None  # the OCR engine's, from 0 to 1
    doubtful: bool = False


class Change(Struct, gc=False):
    """An edit that is pending in a block's text: a tracked change, or words that are struck through.

    An insertion is `block.text[start:end]`. A deletion stood at `start`, which is also its `end`, and its words are a
    block on the layer `deleted` too. A paragraph or row that is deleted whole is only such a block.
    """

    kind: Literal["insertion", "deletion"]
    start: int
    end: int
    text: str = ""  # the words of a deletion
    author: str | None = None
    date: str | None = None


class Block(Struct, gc=False):
    """A paragraph, heading, list item or run of table rows. Wrapped lines are joined."""

    text: str  # starts with its clause number or list marker, when it shows one
    kind: BlockKind = "paragraph"
    layer: Layer = "body"
    level: int = 0  # the depth of a heading or list item, from 1
    box: Box | None = None
    spans: list[Span] = []
    place: str | None = None  # how to cite it where the format has structure: a clause path, a cell, "header"
    method: str | None = None  # set when it differs from the page's, as for a picture read by OCR
    table: int | None = None  # an index into `page.tables`; the text is then `rows_text` of some of its rows
    first_row: int = 0  # the row of that table on the block's first line
    author: str | None = None
    date: str | None = None
    anchor: str | None = None  # the text that a comment, note or deletion belongs to
    # Where it starts in the clause tree. The store keeps these apart, and fills them in when it hands a document out.
    clause: str | None = None
    part: str | None = None
    changes: list[Change] = []  # in the order of the text, and none within another


class Merge(Struct, frozen=True, gc=False):
    """A cell that covers several rows or columns, counted from 0. Its text is in the top left cell."""

    row: int
    column: int
    rows: int
    columns: int


class Table(Struct, gc=False):
    """A rectangular grid in which an empty cell is None."""

    rows: list[list[str | None]]
    merged: list[Merge] = []
    box: Box | None = None
    cell_boxes: list[list[Box | None]] = []
    continues: bool = False  # it carries on the last table of the page before
    # A sheet's grid leaves out empty rows and columns, so these give each one's address.
    row_numbers: list[int] = []
    column_letters: list[str] = []
    hidden_columns: list[int] = []  # indexes into a row
    exact_values: dict[str, str] = {}  # by cell address, where the display rounds the value


def rows_text(rows: Iterable[Sequence[str | None]]) -> str:
    """A line for each row and a tab between cells, so that an offset in the text names its cell."""
    return "\n".join("\t".join([" ".join(cell.split()) if cell else "" for cell in row]) for row in rows)


class Page(Struct, gc=False):
    """A page, slide or sheet. A format without fixed pages, such as Word, has sections."""

    number: int  # from 1
    kind: PageKind = "page"
    method: str = ""  # the step that read it: "pdfium", "ocr:tesseract"; empty when none could
    blocks: list[Block] = []
    tables: list[Table] = []
    width: float | None = None  # points for a PDF, pixels for an image
    height: float | None = None
    label: str | None = None  # the printed page label ("ii"), or a sheet's name
    hidden: bool = False  # a hidden sheet or slide

    @property
    def text(self) -> str:
        """Every layer but `deleted`."""
        return "\n\n".join([block.text for block in self.blocks if block.layer != "deleted"])

    @property
    def has_ocr(self) -> bool:
        return is_ocr(self.method) or any(block.method and is_ocr(block.method) for block in self.blocks)

    def layer_of(self, block: Block) -> Layer:
        """The layer in which a reader meets the block: all on a hidden page is hidden, unless it is deleted."""
        return "hidden" if self.hidden and block.layer != "deleted" else block.layer
