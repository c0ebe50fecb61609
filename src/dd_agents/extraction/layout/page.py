"""From the words and rules of one page to its blocks and tables."""

from collections.abc import Iterator, Sequence

from dd_agents.extraction.layout.block_text import BlockWriter
from dd_agents.extraction.layout.columns import Obstacles, find_regions
from dd_agents.extraction.layout.direction import by_direction, has_right_to_left
from dd_agents.extraction.layout.hyphens import Hyphenation
from dd_agents.extraction.layout.line_numbers import split_line_numbers
from dd_agents.extraction.layout.lines import Line, WordRun, find_lines, find_runs, line_size, run_gap, turned_runs
from dd_agents.extraction.layout.margin_notes import MarginNote, split_margin_notes
from dd_agents.extraction.layout.paragraphs import Paragraph, find_paragraphs, runs_on
from dd_agents.extraction.layout.roles import anchor_notes, classify, mark_notes
from dd_agents.extraction.layout.ruling import Ruling, split_typed_rules
from dd_agents.extraction.layout.tables.aligned import split_tables
from dd_agents.extraction.layout.tables.grid import Grid, write_table
from dd_agents.extraction.layout.tables.ruled import split_ruled
from dd_agents.model import Block, Box, Layer, Table
from dd_agents.model.direction import reads_leftwards
from dd_agents.model.words import Rule, Word


def lay_out(
    words: Sequence[Word], rules: Sequence[Rule], width: float, height: float, *, tables: bool = True
) -> tuple[list[Block], list[Table]]:
    """The page's blocks in reading order, and the tables that they refer to.

    Each layer is laid out alone and follows the body, so that none cuts into another's sentence. Struck-out words
    take up room among the body's, and are set aside only when the text is written.
    """
    layers = _by_layer(words)
    blocks: list[Block] = []
    found: list[Table] = []
    for layer, members in layers.items():
        is_body = layer == "body"
        layout = _LayerLayout(members, Ruling(rules if is_body else ()), width, height, layer, tables and is_body)
        blocks += layout.blocks(found)
    return blocks, found


def _by_layer(words: Sequence[Word]) -> dict[Layer, list[Word]]:
    """The words of each layer that has any, the body first. Struck-out words stay with the body."""
    body = [word for word in words if word.layer == "body" and word.text]
    if len(body) == len(words):
        return {"body": body} if body else {}
    layers: dict[Layer, list[Word]] = {"body": []}
    for word in words:
        if word.text:
            layers.setdefault("body" if word.layer == "deleted" else word.layer, []).append(word)
    return {layer: members for layer, members in layers.items() if members}


class _LayerLayout:
    """Lays out the words of one layer."""

    def __init__(
        self, words: list[Word], ruling: Ruling, width: float, height: float, layer: Layer, tables: bool
    ) -> None:
        self._height, self._layer, self._tables = height, layer, tables
        self._hyphenation = Hyphenation(words)
        self._has_right_to_left = has_right_to_left(words)
        self._leftwards = self._has_right_to_left and reads_leftwards(words)
        turned = [word for word in words if word.turned]
        upright = [word for word in words if not word.turned] if turned else words
        widest_gap = run_gap(upright)
        runs = find_runs(upright, widest_gap)
        self._line_numbers: list[WordRun] = []
        if layer == "body":
            runs, self._line_numbers = split_line_numbers(runs, width, height)
        self._turned = turned_runs(turned)
        self._ruled: list[Grid] = []
        if tables:
            runs, self._ruled = split_ruled(runs + self._turned, ruling, widest_gap)
            if turned:
                self._turned = [run for run in runs if run.words[0].turned]
                runs = [run for run in runs if not run.words[0].turned]
        self._lines, typed = split_typed_rules(find_lines(runs, widest_gap))
        self._ruling = ruling.plus(typed)
        self._margin_notes: list[MarginNote] = []
        self._body_size = line_size(self._lines)
        raised = (word for line in self._lines for run in line.runs if not run.plain for word in run.words[1:])
        self._marks = {word.text.strip("(),") for word in raised if word.superscript}

    def blocks(self, tables: list[Table]) -> list[Block]:
        """The layer's blocks in reading order. Adds to `tables` those that the blocks refer to."""
        items = self._flow()
        for grid in sorted(self._ruled, key=lambda grid: (grid.box[1], grid.box[0])):
            items.insert(_position(grid.box, items), grid)
        # Those on the right go in from the last, as each comes straight after its paragraph.
        for note in sorted(self._margin_notes, key=lambda note: note.lines[0].top * (1 if note.is_left else -1)):
            items.insert(_beside(note, items), Paragraph(note.lines, self._leftwards, is_note=note.is_small))
        blocks: list[Block] = []
        for item in items:
            if isinstance(item, Paragraph):
                blocks += self._write(item)
                continue
            table, written = write_table(item, self._hyphenation)
            if table.rows:
                written[0].table = len(tables)
                tables.append(table)
            blocks += written
        for group in _turned_paragraphs(self._turned):
            blocks += self._write_lines([[run] for run in group], self._layer)
        if self._line_numbers:
            blocks += self._write_lines([[run] for run in self._line_numbers], "furniture")
        anchor_notes(blocks)
        return blocks

    def _flow(self) -> list[Paragraph | Grid]:
        """The paragraphs and unruled tables in reading order. A sentence that runs into the next column stays whole."""
        items: list[Paragraph | Grid] = []
        open_paragraph = None  # the last of the column before, past its footnotes
        for part in self._parts():
            if isinstance(part, Grid):
                items.append(part)
                open_paragraph = None
                continue
            groups = by_direction(part, self._leftwards) if self._has_right_to_left else [(False, part)]
            paragraphs = [p for leftwards, lines in groups for p in find_paragraphs(lines, self._height, leftwards)]
            if self._layer == "body":
                mark_notes(paragraphs, self._marks, self._ruling, self._body_size, self._height)
            if open_paragraph and runs_on(open_paragraph, paragraphs[0]):
                first = paragraphs.pop(0)
                open_paragraph.lines += first.lines
            items += paragraphs
            open_paragraph = next((p for p in reversed(paragraphs) if not p.is_note), open_paragraph)
        return items

    def _parts(self) -> Iterator[list[Line] | Grid]:
        """The unruled tables, and between them the groups of lines that are each read from top to bottom."""
        obstacles = Obstacles([grid.box for grid in self._ruled], self._ruling)
        for region in find_regions(self._without_notes(self._lines), obstacles, self._leftwards):
            for part in split_tables(region, self._ruling) if self._tables else [region]:
                if isinstance(part, Grid):
                    yield part
                else:
                    lines = self._without_notes(part, any_size=True)
                    yield from find_regions(lines, obstacles, self._leftwards, by_order=True)

    def _without_notes(self, lines: list[Line], any_size: bool = False) -> list[Line]:
        """Sets aside the notes in the margin, to be read beside their paragraphs."""
        if self._layer == "body":
            lines, notes = split_margin_notes(lines, any_size=any_size)
            self._margin_notes += notes
        return lines

    def _write(self, paragraph: Paragraph) -> list[Block]:
        layer = "note" if paragraph.is_note else self._layer
        blocks = self._write_lines([line.runs for line in paragraph.lines], layer, paragraph.leftwards)
        if blocks[0].layer == "body":
            classify(blocks[0], paragraph.lines, self._body_size)
        return blocks

    def _write_lines(self, lines: list[list[WordRun]], layer: Layer, leftwards: bool = False) -> list[Block]:
        writer = BlockWriter(self._hyphenation, layer, leftwards)
        for runs in lines:
            writer.write_line(runs)
        return writer.blocks()


def _turned_paragraphs(runs: list[WordRun]) -> list[list[WordRun]]:
    """Groups the lines of turned text that stand within a line height of each other."""
    groups: list[list[WordRun]] = []
    for run in runs:
        last = groups[-1][-1] if groups else None
        if last is None or max(run.x0 - last.x1, last.x0 - run.x1) > run.size:
            groups.append([])
        groups[-1].append(run)
    return groups


def _beside(note: MarginNote, items: list[Paragraph | Grid]) -> int:
    """Where a margin note is read: before its paragraph if it stands on the left, and otherwise after it."""
    for index, item in enumerate(items):
        if isinstance(item, Paragraph) and any(run is note.beside for line in item.lines for run in line.runs):
            return index if note.is_left else index + 1
    line = note.lines[0]
    return _position((line.x0, line.top, line.x1, line.bottom), items)


_SIDEWAYS_WEIGHT = 3  # distance to the side counts this many times, since text there is likely in another column


def _position(box: Box, items: list[Paragraph | Grid]) -> int:
    """Where among the items a ruled table is read.

    That is after the text just above it or before the text just below it, whichever is nearer.
    """
    left, top, right, bottom = box
    places = []  # the index is negated, so that the later of two equally near places wins
    for index, item in enumerate(items):
        if isinstance(item, Grid):
            boxes = [item.box]
        else:
            boxes = [(line.x0, line.top, line.x1, line.bottom) for line in (item.lines[0], item.lines[-1])]
        for x0, y0, x1, y1 in boxes:
            aside = max(x0 - right, left - x1, 0)
            if y0 + y1 < top + bottom:
                places.append((max(top - y1, 0) + _SIDEWAYS_WEIGHT * aside, -index - 1))
            else:
                places.append((max(y0 - bottom, 0) + _SIDEWAYS_WEIGHT * aside, -index))
    return -min(places)[1] if places else 0
