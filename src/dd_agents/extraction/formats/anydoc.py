"""The anydoc library: its document model as a flow, its errors as ours, and the step that uses it alone."""

from itertools import groupby
from typing import cast

import anydoc

from dd_agents.errors import ReadError
from dd_agents.extraction.drawings.pictures import picture
from dd_agents.extraction.flow.compose import compose_section
from dd_agents.extraction.flow.items import BULLET, CLOSE, Aside, AsideMarks, Flow, Grid, Paragraph, numbered
from dd_agents.extraction.flow.numbering import format_number
from dd_agents.extraction.flow.unprinted import alt_text, linked
from dd_agents.extraction.reader import Reading, Request
from dd_agents.extraction.symbol_fonts import tick_box
from dd_agents.model import Merge

METHOD = "anydoc"

_NUMBER_FORMATS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


def read(request: Request) -> Reading:
    """The file as anydoc alone gives it. `chains` says what that loses in each format."""
    marks = AsideMarks()
    format = "xlsx" if request.format in ("xls", "xlsb") else request.format
    return compose_section(convert(request.path.read_bytes(), format, marks), marks, METHOD)


def convert(data: bytes, format: str, marks: AsideMarks) -> Flow:
    try:
        document = anydoc.to_document(data, cast("anydoc.Format", format))
    except anydoc.EncryptedError as error:
        raise ReadError("the file is encrypted in a way that no password here opens", "rights_managed", True) from error
    except anydoc.ResourceLimitError as error:
        raise ReadError(f"the file is past anydoc's limit {error.limit}", "limit_exceeded") from error
    except anydoc.UnsupportedError as error:
        raise ReadError("anydoc does not read this kind of file", "unsupported_format") from error
    except anydoc.ConvertError as error:
        raise ReadError("the file's structure is damaged") from error
    return _Walker(document, marks).flow(document.blocks)


class _Walker:
    def __init__(self, document: anydoc.Document, marks: AsideMarks) -> None:
        self._marks = marks
        self._assets = document.assets
        self._notes = {note.id: note for note in document.notes}
        self._counts = {"footnote": 0, "endnote": 0}

    def flow(self, blocks: list[anydoc.Block], depth: int = 0) -> Flow:
        flow: Flow = []
        for block in blocks:
            if (content := block.content) is not None:
                if text := self._text(content):
                    flow.append(Paragraph(text, block.level or 0))
            elif (items := block.list) is not None:
                flow += self._list(items, depth + 1)
            elif (table := block.table) is not None:
                flow.append(self._grid(table))
            elif (inner := block.blocks) is not None:
                flow += self.flow(inner, depth)
            elif block.text:
                flow += map(Paragraph, block.text.split("\n"))
        return flow

    def _list(self, items: anydoc.List, depth: int) -> Flow:
        flow: Flow = []
        for number, item in enumerate(items.items, items.start):
            label = BULLET
            if items.marker != "bullet":
                label = format_number(number, _NUMBER_FORMATS.get(items.marker, "decimal")) + "."
            blocks = item.blocks
            has_text = bool(blocks) and blocks[0].content is not None
            text = self._text(blocks[0].content or []) if has_text else ""
            flow.append(Paragraph(numbered(item.marker_label or label, depth) + text))
            flow += self.flow(blocks[1:] if has_text else blocks, depth)
        return flow

    def _grid(self, table: anydoc.Table) -> Grid:
        grid = Grid([])
        for top, slots in enumerate(table.grid):
            cells = [slot.cell for slot in slots]
            grid.rows.append([self.flow(cell.blocks) if cell else [] for cell in cells])
            grid.merged += [
                Merge(top, left, cell.row_span, cell.col_span)
                for left, cell in enumerate(cells)
                if cell and cell.row_span * cell.col_span > 1
            ]
        return grid

    def _text(self, inlines: list[anydoc.Inline]) -> str:
        pieces = []
        # A token may come in several inlines, and must not be cut by another.
        for is_struck, run in groupby(inlines, lambda inline: (style := inline.style) is not None and style.strike):
            text = "".join([inline.text or self._special(inline) for inline in run])
            pieces.append(self._marks.open("deleted") + text + CLOSE if is_struck else text)
        return "".join(pieces)

    def _special(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link":
                text, target = self._text(inline.content or []), inline.target
                return linked(text, target.value, self._marks) if target and target.kind != "anchor" else text
            case "line_break":
                return "\n"
            case "checkbox":
                return tick_box(inline.checked)
            case "note_ref" if note := self._notes.pop(inline.note_id or "", None):
                self._counts[note.kind] += 1
                place = f"{note.kind} {self._counts[note.kind]}"
                return self._marks.at(Aside("note", place, flow=self.flow(note.blocks)))
            case "image" if inline.source and inline.source.asset_id is not None:
                asset = self._assets[inline.source.asset_id]
                if asset.media_type != "application/vnd.ms-ole-object":
                    return "".join(map(self._marks.at, [picture(asset.data, self._marks), *alt_text(inline.alt)]))
        return ""
