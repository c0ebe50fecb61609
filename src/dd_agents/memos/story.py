"""A memo's text with its paragraphs, table rows and notes, whatever its format."""

from bisect import bisect_right
from typing import Literal, NamedTuple

# `indented` is a block quote only if a citation says so.
Kind = Literal["text", "heading", "block_quote", "indented", "cell"]

_WIDEST_ROW = 60  # paragraphs


class Paragraph(NamedTuple):
    start: int
    end: int
    kind: Kind
    where: str  # for a person to find it by: "line 7", "p. 2", "footnote 3"
    row: int | None = None  # the same for the cells of one row
    header: str = ""  # of a cell's column


class Story:
    """The body of a memo, or one of its notes. Paragraphs are joined by line breaks."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self.paragraphs: list[Paragraph] = []
        self.notes: list[tuple[int, Story]] = []  # each with the offset of its mark, which is not in the text
        self._rows = 0

    @property
    def text(self) -> str:
        if len(self._texts) > 1:
            self._texts = ["\n".join(self._texts)]
        return self._texts[0] if self._texts else ""

    def add(
        self, text: str, kind: Kind, where: str, notes: "list[tuple[int, Story]] | None" = None, header: str = ""
    ) -> Paragraph:
        start = self.paragraphs[-1].end + 1 if self.paragraphs else 0
        self._texts.append(text)
        self.paragraphs.append(
            Paragraph(start, start + len(text), kind, where, self._rows if kind == "cell" else None, header)
        )
        self.notes += [(start + offset, note) for offset, note in notes or ()]
        return self.paragraphs[-1]

    def start_row(self) -> None:
        self._rows += 1

    def index_at(self, offset: int) -> int:
        """Of the paragraph that holds the offset."""
        return bisect_right(self.paragraphs, offset, key=lambda paragraph: paragraph.start) - 1

    def paragraph_at(self, offset: int) -> Paragraph:
        return self.paragraphs[self.index_at(offset)]

    def beside(self, offset: int) -> list[Paragraph]:
        """The other paragraphs of the table row that holds the offset."""
        index = self.index_at(offset)
        own, nearby = self.paragraphs[index], self.paragraphs[max(0, index - _WIDEST_ROW) : index + _WIDEST_ROW]
        return [one for one in nearby if one.row == own.row and one is not own] if own.row is not None else []

    def announces(self, paragraph: Paragraph) -> bool:
        """Whether it ends in a colon."""
        return self.text[paragraph.start : paragraph.end].rstrip(" *_").endswith(":")
