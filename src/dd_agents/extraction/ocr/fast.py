"""The fast reader: a Tesseract pack's own network, run by ONNX Runtime on many lines at once."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dd_agents.extraction.ocr.compiled import compiled_pack
from dd_agents.extraction.ocr.ctc import Character, decode
from dd_agents.extraction.ocr.pixels import Pixels
from dd_agents.extraction.ocr.runtime import Session
from dd_agents.extraction.ocr.strips import Framing, Strip
from dd_agents.extraction.ocr.traineddata import UnsupportedPackError
from dd_agents.extraction.scripts import scripts_read_by

_CELL = 3  # pixels each way that the network pools into one
_BATCH_COLUMNS = 4096
_RIBBON_COLUMNS = 240
_FAINT = 48  # ink below this, above the first real ink of a column, is taken for paper
FIRST_LOOK = Framing(ascent=0.46, baseline=0.71, stretch=1.0, margin=0.055)
SECOND_LOOK = Framing(ascent=0.62, baseline=0.77, stretch=0.95, margin=0.055)


class FastReader:
    def __init__(self, pack: Path) -> None:
        compiled = compiled_pack(pack)
        self.name = pack.stem
        self._alphabet = compiled.alphabet
        self.scripts = frozenset(scripts_read_by([pack.stem]))
        self.letters = frozenset(filter(str.isalpha, compiled.alphabet))
        self._blank = len(compiled.alphabet) - 1 - compiled.alphabet[::-1].index("")
        self._height = compiled.height
        self._cells, self._columns, self._lines = map(Session, (compiled.cells, compiled.columns, compiled.lines))
        # The states after 0, 1, 2... cells of bare paper.
        paper = self._cell_features(np.zeros((self._height, _CELL), np.uint8))[:, :1]
        self._paper_states = [[np.zeros((1, 1, compiled.state_size), np.float32)] * 2]
        for _ in range(self._height // _CELL):
            hidden, memory = self._paper_states[-1]
            self._paper_states.append(self._columns.run(cells=paper, hidden=hidden, memory=memory))

    def read(self, strips: Sequence[Strip], again: bool = False) -> list[list[Character]]:
        """With `again`, the lines are framed another way, which gives a partly independent reading."""
        framed = [strip.framed(self._height, SECOND_LOOK if again else FIRST_LOOK, _CELL) for strip in strips]
        ribbons = _ribbons([frame.ink.shape[1] // _CELL for frame in framed])
        read: list[list[Character]] = [[] for _ in strips]
        while ribbons:
            batch = ribbons[: max(1, _BATCH_COLUMNS // ribbons[0][0])]
            del ribbons[: len(batch)]
            lines = [np.hstack([framed[index].ink for index in members]) for _, members in batch]
            for (_, members), steps in zip(batch, self._probabilities(lines), strict=True):
                characters = decode(steps, self._alphabet, self._blank)
                start = 0
                for index in members:
                    end = start + framed[index].ink.shape[1] // _CELL
                    read[index] = framed[index].placed(characters, start, end, _CELL)
                    start = end
        return read

    def _probabilities(self, lines: list[Pixels]) -> list[NDArray[np.float32]]:
        lengths = np.array([line.shape[1] // _CELL for line in lines], np.int32)
        states = self._column_states(np.hstack(lines))
        columns = np.zeros((lengths.max(), len(lines), states.shape[1]), np.float32)
        for index, part in enumerate(np.split(states, np.cumsum(lengths)[:-1])):
            columns[: len(part), index] = part
        [probabilities] = self._lines.run(columns=columns, lengths=lengths)
        return [probabilities[:length, index] for index, length in enumerate(lengths)]

    def _cell_features(self, ink: Pixels) -> NDArray[np.float32]:
        padded = np.zeros((ink.shape[0] + 2, ink.shape[1] + 2), np.uint8)
        padded[1:-1, 1:-1] = ink
        chunk = 256 * _CELL  # its convolution stays in the processor's cache
        pieces = (padded[None, None, :, x : x + chunk + 2] for x in range(0, ink.shape[1], chunk))
        return np.concatenate([self._cells.run(ink=piece.astype(np.float32))[0] for piece in pieces])

    def _column_states(self, ink: Pixels) -> NDArray[np.float32]:
        """Run down each column from its first ink. Nearly half of a line is the paper above that."""
        features = self._cell_features(ink)
        rows = features.shape[1]
        inked = (ink > _FAINT).reshape(rows, _CELL, -1).any(axis=1)
        inked = inked[:, 0::_CELL] | inked[:, 1::_CELL] | inked[:, 2::_CELL]
        first = np.where(inked.any(axis=0), inked.argmax(axis=0), rows)
        states = np.repeat(self._paper_states[rows][0][0], len(first), axis=0)
        for row in range(rows):
            if len(columns := np.flatnonzero(first == row)):
                hidden, memory = (np.repeat(state, len(columns), axis=1) for state in self._paper_states[row])
                cells = np.ascontiguousarray(features[columns, row:].transpose(1, 0, 2))
                states[columns] = self._columns.run(cells=cells, hidden=hidden, memory=memory)[0][0]
        return states


def _ribbons(lengths: list[int]) -> list[tuple[int, list[int]]]:
    """String short lines together, as the length and the members of each ribbon, the longest first.

    The networks were trained on whole lines. They read 96% of lone amounts when strung, and 73% when padded and alone.
    """
    ribbons: list[tuple[int, list[int]]] = []
    total, members = 0, []
    for index, length in enumerate(lengths):
        if length >= _RIBBON_COLUMNS:
            ribbons.append((length, [index]))
            continue
        total += length
        members.append(index)
        if total >= _RIBBON_COLUMNS:
            ribbons.append((total, members))
            total, members = 0, []
    return sorted([*ribbons, (total, members)] if members else ribbons, reverse=True)


@cache
def fast_reader(pack: Path) -> FastReader | None:
    """None for a pack whose network only Tesseract itself can run."""
    try:
        return FastReader(pack)
    except UnsupportedPackError:
        return None
