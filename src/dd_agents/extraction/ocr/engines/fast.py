"""The fast reader: a Tesseract pack's own network, run by ONNX Runtime on many lines at once."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dd_agents.extraction.ocr.engines.compiled import compiled_pack
from dd_agents.extraction.ocr.engines.ctc import Character, decode, placed
from dd_agents.extraction.ocr.engines.lexicon import Lexicon
from dd_agents.extraction.ocr.engines.runtime import Session
from dd_agents.extraction.ocr.engines.traineddata import UnsupportedPackError
from dd_agents.extraction.ocr.image.pixels import Pixels
from dd_agents.extraction.ocr.image.strips import Framed, Framing, Strip
from dd_agents.extraction.writing_systems import scripts_read_by

_CELL = 3  # pixels each way that the network pools into one
_PATCH = 5  # pixels each way that the convolutions of one cell see
_BATCH_COLUMNS = 4096
_SHORTEST_IN_BATCH = 0.75  # of the longest ribbon, to which all are padded
_CHUNK_COLUMNS = 192  # their convolution stays in the processor's cache
_RIBBON_COLUMNS = 240  # shorter lines are strung together
_DRIFT = 3  # columns between a joint and the space that is read there
_WIDE_MARGIN = 0.14  # of the height, for lines that ran together with the usual one
_FAINT = 48  # ink below this, above the first real ink of a column, is taken for paper
FIRST_LOOK = Framing(ascent=0.44, baseline=0.72, stretch=1.0, margin=0.08)
SECOND_LOOK = Framing(ascent=0.62, baseline=0.77, stretch=0.95, margin=0.08)


class FastReader:
    """Reads strips with the network of one pack."""

    def __init__(self, pack: Path) -> None:
        compiled = compiled_pack(pack)
        self.name = pack.stem
        self._alphabet = compiled.alphabet
        self.scripts = frozenset(scripts_read_by([pack.stem]))
        self.letters = frozenset(filter(str.isalpha, compiled.alphabet))
        self.lexicon: Lexicon | None = Lexicon(pack)
        self._blank = max(code for code, character in enumerate(compiled.alphabet) if not character)
        self._height = compiled.height
        self._columns, self._lines = Session(compiled.columns), Session(compiled.lines)
        # The states after 0, 1, 2... cells of bare paper.
        paper = np.zeros((_PATCH * _PATCH, 1, 1), np.uint8)
        self._paper_states = [[np.zeros((1, 1, compiled.state_size), np.float32)] * 2]
        for _ in range(self._height // _CELL):
            hidden, memory = self._paper_states[-1]
            self._paper_states.append(self._columns.run(patches=paper, hidden=hidden, memory=memory))

    def read(self, strips: Sequence[Strip], again: bool = False) -> list[list[Character]]:
        """The characters of each strip. With `again` they are framed another way, for a partly independent reading."""
        framing = SECOND_LOOK if again else FIRST_LOOK
        read: list[list[Character]] = [[] for _ in strips]
        waiting = list(range(len(strips)))
        # A character can be given early or late, so where two lines ran together either may have the other's.
        # Those are strung again further apart, and at last read alone.
        attempts = (framing.margin, _RIBBON_COLUMNS), (_WIDE_MARGIN, _RIBBON_COLUMNS), (framing.margin, 0)
        for margin, length in attempts:
            framed = {i: strips[i].framed(self._height, framing._replace(margin=margin), _CELL) for i in waiting}
            for index, characters in self._read_ribbons(framed, length):
                read[index] = characters
                del framed[index]
            waiting = list(framed)
        return read

    def _read_ribbons(self, framed: dict[int, Framed], length: int) -> list[tuple[int, list[Character]]]:
        """Read lines strung into ribbons. Returns those that came apart cleanly from their neighbours."""
        columns = {index: frame.ink.shape[1] // _CELL for index, frame in framed.items()}
        ribbons = _ribbons(columns, length)
        read = []
        while ribbons:
            longest = ribbons[0][0]
            room = max(1, _BATCH_COLUMNS // longest)
            batch = [ribbon for size, ribbon in ribbons[:room] if size > _SHORTEST_IN_BATCH * longest]
            del ribbons[: len(batch)]
            lines = [np.hstack([framed[index].ink for index in ribbon]) for ribbon in batch]
            for ribbon, steps in zip(batch, self._probabilities(lines), strict=True):
                starts = [0, *accumulate(columns[index] for index in ribbon[:-1])]
                parts = _unstrung(decode(steps, self._alphabet, self._blank), starts[1:])
                for index, start, part in zip(ribbon, starts, parts, strict=True):
                    if part is not None:
                        read.append((index, placed(part, framed[index], start, _CELL)))
        return read

    def _probabilities(self, lines: list[Pixels]) -> list[NDArray[np.float32]]:
        lengths = np.array([line.shape[1] // _CELL for line in lines], np.int32)
        states = self._column_states(np.hstack(lines))
        columns = np.zeros((lengths.max(), len(lines), states.shape[1]), np.float32)
        for index, part in enumerate(np.split(states, np.cumsum(lengths)[:-1])):
            columns[: len(part), index] = part
        [probabilities] = self._lines.run(columns=columns, lengths=lengths)
        return [probabilities[:length, index] for index, length in enumerate(lengths)]

    def _column_states(self, ink: Pixels) -> NDArray[np.float32]:
        """Run down each column from its first ink. Nearly half of a line is the paper above that."""
        rows = self._height // _CELL
        inked = ink.reshape(rows, _CELL, -1).max(axis=1) > _FAINT
        inked = inked[:, 0::_CELL] | inked[:, 1::_CELL] | inked[:, 2::_CELL]
        first = np.where(inked.any(axis=0), inked.argmax(axis=0), rows)
        windows = sliding_window_view(np.pad(ink, 1), (_PATCH, _PATCH))[::_CELL, ::_CELL]
        patches = windows.transpose(2, 3, 0, 1).reshape(_PATCH * _PATCH, rows, -1)
        states = np.repeat(self._paper_states[rows][0][0], len(first), axis=0)
        for row in range(rows):
            columns = np.flatnonzero(first == row)
            for start in range(0, len(columns), _CHUNK_COLUMNS):
                chunk = columns[start : start + _CHUNK_COLUMNS]
                hidden, memory = (state.repeat(len(chunk), axis=1) for state in self._paper_states[row])
                below = patches.take(chunk, axis=2)[:, row:]
                states[chunk] = self._columns.run(patches=below, hidden=hidden, memory=memory)[0][0]
        return states


def _ribbons(columns: dict[int, int], length: int) -> list[tuple[int, list[int]]]:
    """String lines shorter than `length` together. Returns each ribbon's length and members, the longest first.

    The networks were trained on whole lines. They read 96% of lone amounts when strung, and 73% when padded and alone.
    """
    ribbons: list[tuple[int, list[int]]] = []
    total, members = 0, []
    for index, size in columns.items():
        if size >= length:
            ribbons.append((size, [index]))
            continue
        total += size
        members.append(index)
        if total >= length:
            ribbons.append((total, members))
            total, members = 0, []
    return sorted([*ribbons, (total, members)] if members else ribbons, reverse=True)


def _unstrung(characters: list[Character], joints: list[int]) -> list[list[Character] | None]:
    """Cut a ribbon's reading at the space by each joint. A part is None when a joint beside it has no space."""
    spaces = {index: character.x for index, character in enumerate(characters) if character.text == " "}
    cuts: list[int | None] = [-1]
    for joint in joints:
        near = [index for index, x in spaces.items() if abs(x - joint) <= _DRIFT]
        cuts.append(near[0] if len(near) == 1 else None)
    cuts.append(len(characters))
    return [
        None if start is None or end is None or start == end else characters[start + 1 : end]
        for start, end in pairwise(cuts)
    ]


@cache
def fast_reader(pack: Path) -> FastReader | None:
    """The reader of a pack, built once. None for a pack whose network only Tesseract itself can run."""
    try:
        return FastReader(pack)
    except UnsupportedPackError:
        return None
